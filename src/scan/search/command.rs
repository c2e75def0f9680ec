//! The searches that a command makes: `grep -r`, `rg`, `git grep` and their kin.

use std::path::Path;

use super::{Reach, Search, Syntax};
use crate::fs::effect::Access;
use crate::fs::paths::is_every_file;
use crate::options::Parsed;
use crate::programs;
use crate::registry::{self, Handler, Role};
use crate::scan::Command;
use crate::word::Word;

/// The options with which a search prints no line of a file.
const NO_LINES: [&str; 7] = [
    "--files-with-matches",
    "--files-without-match",
    "--name-only",
    "--count",
    "--count-matches",
    "--quiet",
    "--files",
];

impl Search {
    /// What `command` searches for, without a directory, if it is a search that prints lines.
    pub fn of(command: &Command) -> Option<(Search, Parsed<'_>)> {
        Search::read(command).filter(|(_, args)| !NO_LINES.iter().any(|option| args.has(option)))
    }

    fn read(command: &Command) -> Option<(Search, Parsed<'_>)> {
        let program = command.program()?;
        let is_git_grep = || command.subcommand().is_some_and(|name| name.is("grep"));
        let entry = registry::find(program)?;
        let has = |option| entry.spec().find(option).is_some();
        let (syntax, reach) = match entry.handler() {
            Some(Handler::Git) if is_git_grep() => (Syntax::Basic, Reach::Tracked),
            Some(Handler::Search) if program == "fgrep" => (Syntax::Fixed, Reach::All),
            Some(Handler::Search) if has("--basic-regexp") && program != "egrep" => {
                (Syntax::Basic, Reach::All)
            }
            Some(Handler::Search) if has("--no-ignore") => (Syntax::Extended, Reach::NotIgnored),
            Some(Handler::Search) => (Syntax::Extended, Reach::All),
            _ => return None,
        };
        let (skips_hidden, ignores_case) = (has("--hidden"), entry.implies(Role::AnyCase));
        let parsed = programs::read(program, &command.call).filter(|it| !it.only_helps)?;
        let search = Search { syntax, skips_hidden, ignores_case, reach, ..Search::default() };
        Some((search.with_options(&parsed.args), parsed.args))
    }

    /// One search for each directory whose lines `command` may print.
    pub(in crate::scan) fn all_of(command: &Command) -> Vec<Search> {
        Search::in_each_directory(Search::of(command), command)
    }

    /// The same for a `command` that prints the names of the files with a match: `grep -rl`.
    pub fn listing_files(command: &Command) -> Vec<Search> {
        let search = Search::read(command).filter(|(_, args)| args.has("--files-with-matches"));
        Search::in_each_directory(search, command)
    }

    fn in_each_directory(search: Option<(Search, Parsed)>, command: &Command) -> Vec<Search> {
        let Some((search, args)) = search.filter(|_| !command.is_elsewhere()) else {
            return Vec::new();
        };
        let (args, is_git, entry) =
            (&args, command.git().is_some(), command.program().and_then(registry::find));
        let is_recursive = entry.is_some_and(|entry| entry.implies(Role::Here))
            || is_git
            || args.has("--recursive")
            || args.value("--directories").is_some_and(|action| action.is("recurse"));
        let reads = command.effects().iter().filter(|effect| effect.access == Access::Read);
        let mut directories: Vec<_> =
            reads.filter_map(|effect| directory(&effect.path, is_recursive)).collect();
        let names_no_path = args.operands.len() <= usize::from(!has_pattern_option(args));
        let has_input = command.call.is_fed && !is_git;
        if is_recursive && names_no_path && !has_input {
            directories.push(start(command));
        }
        directories.dedup();
        directories.into_iter().map(|directory| Search { directory, ..search.clone() }).collect()
    }

    fn with_options(self, args: &Parsed) -> Search {
        let any = |options: &[&str]| options.iter().any(|option| args.has(option));
        let values = |option| args.values(option).cloned().collect::<Vec<_>>();
        let unrestricted = args.options.iter().filter(|it| it.definition.is("--unrestricted"));
        let unrestricted = unrestricted.count();
        let patterns = match has_pattern_option(args) {
            // Every line may be printed, for all that is known here.
            _ if any(&["-f", "--invert-match", "--not", "--passthru"]) => Vec::new(),
            true => values("-e"),
            false => args.operands.first().copied().cloned().into_iter().collect(),
        };
        let globs = args.options.iter().flat_map(|given| {
            let (option, glob) = (given.definition, given.value.clone().unwrap_or_default());
            match ["--include", "--glob", "--iglob", "--exclude"].map(|name| option.is(name)) {
                [false, false, false, false] => Vec::new(),
                // It leaves out files, and no directory of that name.
                [.., true] => vec![Word::from("!").then(&glob), glob.then("/")],
                _ => vec![glob],
            }
        });
        let skipped = args.values("--exclude-dir").map(|glob| Word::from("!").then(glob).then("/"));
        Search {
            patterns,
            syntax: match () {
                () if any(&["--fixed-strings"]) => Syntax::Fixed,
                () if any(&["--extended-regexp", "--perl-regexp"]) => Syntax::Extended,
                () => self.syntax,
            },
            ignores_case: self.ignores_case || any(&["--ignore-case", "--smart-case"]),
            whole_words: any(&["--word-regexp"]),
            has_context: any(&["-A", "-B", "-C", "-NUM", "-z", "--after", "--before"]),
            globs: globs.chain(skipped).collect(),
            types: values("--type"),
            skips_hidden: self.skips_hidden && !any(&["--hidden"]) && unrestricted < 2,
            reach: match () {
                () if any(&["--no-index"]) && any(&["--exclude-standard"]) => Reach::NotIgnored,
                () if any(&["--untracked"]) && args.negates("--exclude-standard") => Reach::All,
                () if unrestricted > 0 || any(&["--no-ignore", "--no-index"]) => Reach::All,
                () if any(&["--untracked"]) => Reach::NotIgnored,
                () => self.reach,
            },
            ..self
        }
    }
}

/// Where a search without paths starts. `git -C` may lead into another repository.
fn start(command: &Command) -> Word {
    let repository = command.git().and_then(|git| git.repository().ok()?);
    let is_elsewhere = |top: &&Path| !Path::new(command.cwd().marked()).starts_with(top);
    let top = repository.as_ref().and_then(|it| it.work_tree()).filter(is_elsewhere);
    top.map_or_else(|| command.cwd().clone(), Word::from)
}

fn has_pattern_option(args: &Parsed) -> bool {
    args.has("-e") || args.has("-f")
}

/// The directory that is searched for the operand `path`. That may also be every file that
/// `find . -type f` has found below one.
fn directory(path: &Word, is_recursive: bool) -> Option<Word> {
    let mut segments = path.split('/');
    match segments.pop().filter(is_every_file) {
        Some(_) => Some(Word::join(&segments, "/")),
        None => is_recursive.then(|| path.clone()),
    }
}
