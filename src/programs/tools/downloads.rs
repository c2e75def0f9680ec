//! The files that `curl` and `wget` send and save.

use super::files::Files;
use crate::fs::effect::Access;
use crate::fs::paths::{inside, last_segment};
use crate::programs::invocation::Invocation;
use crate::registry::Role;
use crate::word::Word;

impl Files<'_> {
    pub(super) fn curl(&mut self, args: &Invocation) {
        for given in args.with_role(Role::Data) {
            let file = given.value.as_ref().and_then(|value| sent(given.definition.name(), value));
            self.each(Access::Read, &file);
        }
        let urls = || args.operands.iter().copied().chain(args.values("--url"));
        // curl expands `{a,b}` and `[1-9]` in a URL, and `#1` in a file's name repeats the choice.
        let has_glob =
            !args.has("--globoff") && urls().any(|url| url.marked().contains(['{', '[']));
        let named = urls().filter(|_| args.has("-O")).map(name_in);
        let named = named.map(|name| if args.has("-J") { chosen_by_server() } else { name });
        let saved = args.with_role(Role::Save).filter_map(|given| given.value.clone());
        for name in saved.chain(named).filter(|name| !name.is("-")) {
            let choice = name.marked().find(['#', '{', '[']).filter(|_| has_glob);
            let rest = Word::member("a choice in the URL");
            let name = choice.map_or(name.clone(), |at| name.slice(..at).then(rest));
            let within = args.value("--output-dir").map(|directory| inside(directory, &name));
            self.add(Access::Write, &within.unwrap_or(name));
        }
        for path in urls().filter_map(|url| url.strip_prefix("file://")) {
            self.add(if args.has("-T") { Access::Write } else { Access::Read }, &path);
        }
    }

    pub(super) fn wget(&mut self, args: &Invocation) {
        let directory = args.value("-P").cloned().unwrap_or(".".into());
        for url in args.operands.iter().filter(|_| !args.has("-O")) {
            let name =
                if args.has_role(Role::Recursive) { chosen_by_server() } else { name_in(url) };
            self.add(Access::Write, &inside(&directory, &name));
        }
    }
}

fn chosen_by_server() -> Word {
    Word::member("a name that the server gives")
}

/// The name under which `url` is saved.
fn name_in(url: &Word) -> Word {
    let url = url.slice(..url.marked().find(['?', '#']).unwrap_or(url.marked().len()));
    let has_path = url.marked().rsplit("://").next().is_some_and(|rest| rest.contains('/'));
    match url.has_open_hole() || has_path && !url.suffix().ends_with('/') {
        true => last_segment(&url),
        false => "index.html".into(),
    }
}

/// The file that the `value` of one of curl's options names: `@file`, or `field=@file;type=x`.
fn sent(option: &str, value: &Word) -> Option<Word> {
    match option {
        "--form" => {
            let (_, content) = value.split_once('=')?;
            let path = content.strip_prefix("@").or_else(|| content.strip_prefix("<"))?;
            path.split(';').into_iter().next()
        }
        "--cookie" => Some(value.clone()).filter(|value| !value.marked().contains('=')),
        "--data-urlencode" | "--url-query" | "--variable" => value
            .split_once('@')
            .filter(|(name, _)| !name.marked().contains('='))
            .map(|(_, path)| path),
        _ => value.strip_prefix("@"),
    }
}
