//! The credential files among those that `find` or `grep -l` hands to another command.

use std::path::Path;

use super::{Flow, reads};
use crate::answer::Truth;
use crate::call::Port;
use crate::classes::secret::{Secret, Source, files, filters};
use crate::fs::paths::{is_all_found, is_every_file};
use crate::names::is_among;
use crate::programs::{self, find};
use crate::registry::Handler;
use crate::scan::{Command, Search};
use crate::word::Word;

impl Flow<'_> {
    /// The secrets in the first such file from which `command` prints one.
    ///
    /// The scan has only a hole for these files. So the command that lists them is tried on each
    /// credential file, and then the filters that the list goes through.
    pub(super) fn in_found_files(&self, command: &Command) -> Vec<Secret> {
        // A path with a known end, such as `*.py`, is judged by that.
        let is_open = |path: &&Word| is_all_found(path) && path.suffix().is_empty();
        let open: Vec<_> = reads(command).map(|it| &it.effect.path).filter(is_open).collect();
        let reader = match open.last().map(|_| Search::of(command)) {
            Some(Some((search, _))) if command.searches().is_empty() => search,
            Some(None) if programs::handler(&command.call) != Some(Handler::Search) => {
                Search::default()
            }
            _ => return Vec::new(),
        };
        let (call, reader) = (&*command.call, Search { skips_hidden: false, ..reader });
        // From `command` back to the one that lists the files.
        let mut sieves: Vec<_> =
            std::iter::successors(Some(command), |it| self.feeder(it)).collect();
        let is_sieve =
            |it: &&Command| it.program().is_some_and(|it| is_among(it, "grep sort uniq"));
        let lister =
            sieves.iter().skip(1).position(|it| !is_sieve(it) || reads(it).next().is_some());
        sieves.truncate(lister.map_or(1, |at| at + 2));
        let lister = lister.and_then(|_| sieves.pop());
        let is_shown = |file: &Path, listed: &Path| {
            let name = listed.to_string_lossy();
            let line = || vec![Secret::new(Source::File((*name).into()), &name, &name)];
            let passes = sieves[1..].iter().all(|it| !filters::apply(it, line()).is_empty());
            Truth::from(passes && reader.admits(listed, false))
                .and(|| files::prints_secret(&reader, file, call))
        };
        let below = |search: &Search, start: &Path, is_listed: &dyn Fn(&Path, &Path) -> bool| {
            let top = call.files().real(&search.directory);
            files::first(search, call, |file| {
                let name = file.strip_prefix(top.marked()).unwrap_or(file);
                Truth::from(is_listed(file, name)).and(|| is_shown(file, &start.join(name)))
            })
        };
        let all_in = |directory| Search { directory, ..Search::default() };
        let mut secrets = Vec::new();
        if let Some(lister) = lister.filter(|it| it.program() == Some("find")) {
            let args = lister.call.args();
            for start in find::starts(args).iter().filter_map(Word::known) {
                let is_listed = |_: &Path, name: &Path| find::selects(args, start, name);
                let search = all_in(lister.call.path(&start.into()));
                secrets.extend(below(&search, start.as_ref(), &is_listed));
            }
        } else if let Some(searches @ [_, ..]) = lister.map(Search::listing_files).as_deref() {
            for search in searches {
                let text = |file: &Path| files::text_of(&file.into(), call).unwrap_or_default();
                let is_listed =
                    |file: &Path, _: &Path| search.prints_from(&text(file)) == Truth::Yes;
                secrets.extend(below(search, ".".as_ref(), &is_listed));
            }
        } else {
            for path in open.iter().filter(|it| it.split('/').last().is_some_and(is_every_file)) {
                secrets.extend(below(&all_in(path.prefix().into()), ".".as_ref(), &|_, _| true));
            }
        }
        let advice = "Leave that file out of the list: `! -name '.env*'` does that for find, \
            and `--exclude='.env*'` for grep.";
        secrets.into_iter().map(|it| it.advised(advice)).collect()
    }

    /// The command from which `command` gets its input or its arguments.
    fn feeder(&self, command: &Command) -> Option<&Command> {
        let mut earlier = self.commands[..self.commands.element_offset(command)?].iter();
        match &command.call.ports.input {
            _ if command.via().iter().any(|via| via.name().starts_with("find -")) => {
                earlier.rfind(|it| it.program() == Some("find"))
            }
            pipe @ Port::Pipe(_) => earlier.rfind(|it| it.call.ports.output == *pipe),
            _ => {
                earlier.next_back().filter(|it| matches!(it.call.ports.output, Port::Expansion(_)))
            }
        }
    }
}
