//! What a subcommand that does not come with git runs: a `git-NAME` program, or an alias.

use std::path::Path;

use super::argv::Invocation;
use super::config::boolean;
use super::launches::{add_new, in_shell};
use super::table;
use super::view::{View, on_each_path};
use super::words::{prefixed, unknown};
use crate::answer::{Known, Truth};
use crate::options::Spec;
use crate::programs::command_line::split_strictly;
use crate::programs::{Code, Launch, Route, Via};
use crate::word::Word;
use crate::world::Entry;

/// Real chains have two or three links.
const MAX_CHAIN_LENGTH: usize = 100;

pub(super) fn launches(git: &Invocation, subcommand: &Word, launches: &mut Vec<Launch>) {
    let found = on_each_path(git, |view| match subcommand.known() {
        Some(name) => expand(view, name),
        None => any_shell_alias(view, subcommand),
    });
    add_new(launches, found.into_iter().flatten());
}

/// The text of the alias `name`.
pub(super) fn lookup<'a>(view: &'a View, name: &str) -> Known<Option<&'a Word>> {
    definitions(view, name).next_back().transpose()
}

fn definitions<'a>(view: &'a View, name: &str) -> impl DoubleEndedIterator<Item = Known<&'a Word>> {
    let config = view.config();
    config
        .all(format!("alias.{name}.command"))
        .chain(config.all(format!("alias.{}", name.to_ascii_lowercase())))
}

/// Whether `git-NAME` is on `PATH`.
pub(super) fn program_exists(view: &View, name: &str) -> Known<bool> {
    if view.git.extension().is_some() && view.git.name() == Some(name) {
        return Ok(true);
    }
    let search = view.git.call.env.get("PATH").unwrap_or_default();
    let exec_path = view.git.option_or_variable("--exec-path", "GIT_EXEC_PATH");
    for directory in exec_path
        .into_iter()
        .chain(search.split(':'))
        .filter(|directory| directory.known().is_some())
    {
        let path = directory.path_from(&view.git.call.cwd).then(format!("/git-{name}"));
        if view.entry(Path::new(path.require()?))? == Some(Entry::Executable) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the subcommand `name` is an alias, and not a program.
pub(super) fn is_alias(view: &View, name: &str) -> Known<bool> {
    Ok(program_exists(view, name) != Ok(true) && lookup(view, name)?.is_some())
}

fn expand(view: &View, first: &str) -> Vec<Launch> {
    let git = view.git;
    let via = Via::new(Route::Alias, format!("git {first}"));
    let launch = |code, via: &Via| Launch { transparent: true, ..Launch::new(code, via.clone()) };
    let mut found = Vec::new();
    let mut options = git.own_words().to_vec();
    let mut words: Vec<Word> = [first.into()].into_iter().chain(git.rest.iter().cloned()).collect();
    let mut seen = Vec::new();
    while let Some(name) = words.first().and_then(Word::known).map(str::to_owned) {
        if table::command(&name).is_some() {
            break;
        }
        let is_program = program_exists(view, &name) == Ok(true);
        if let Some(reason) = lookup(view, &name).err().filter(|_| !is_program) {
            found.push(launch(Code::Hidden(reason), &via));
        }
        // One that an unknown layer may override is still worth showing.
        let Some(text) = definitions(view, &name).flatten().next_back().filter(|_| !is_program)
        else {
            if !seen.is_empty() {
                break;
            }
            if !is_program && let Some(reason) = autocorrection(view, &name) {
                found.push(launch(Code::Hidden(reason), &via));
            }
            words[0] = prefixed("git-", &words[0]);
            let program = launch(Code::Argv(words), &Via::new(Route::Wrapper, "git"));
            found.push(Launch {
                directory: Some(git.directory()),
                env: git.passed_on(),
                ..program
            });
            return found;
        };
        view.note_config_as_input();
        if let Some(script) = text.strip_prefix("!") {
            // Options that an alias put before this one take effect through the next call.
            if options.len() > git.own_words().len() {
                break;
            }
            found.push(Launch { transparent: true, ..in_shell(view, &script, &words[1..], via) });
            return found;
        }
        if text.starts_with('!') != Truth::No {
            found.push(launch(Code::Hidden(text.reason()), &via));
            return found;
        }
        // Git gives up on a loop, and on an alias that is empty or badly quoted.
        let Some(mut expansion) = split_strictly(text).filter(|_| !seen.contains(&name)) else {
            return found;
        };
        let own = expansion.len()
            - Spec::new(table::global()).stop_at_operand().parse(&expansion).operands.len();
        options.extend(expansion.drain(..own));
        if expansion.is_empty() {
            return found;
        }
        words.splice(..1, expansion);
        seen.push(name);
        if seen.len() == MAX_CHAIN_LENGTH {
            break;
        }
    }
    let argv = [git.call.argv[0].clone()].into_iter().chain(options).chain(words).collect();
    found.push(launch(Code::Argv(argv), &via));
    found
}

/// Why git may run another command in place of the misspelt `name`.
fn autocorrection(view: &View, name: &str) -> Option<crate::Reason> {
    let setting = view.config().text("help.autocorrect").ok()??;
    let corrects = !matches!(setting, "never" | "show") && boolean(setting) != Some(false);
    corrects.then(|| unknown(format!("`help.autocorrect` lets git guess what `{name}` means")))
}

/// A subcommand that is not known may be an alias that runs anything.
fn any_shell_alias(view: &View, subcommand: &Word) -> Vec<Launch> {
    let may_be_it = |alias: Known<(&super::config::Setting, &Word)>| {
        alias.map_or(true, |(setting, text)| {
            let name = setting.key.marked().trim_start_matches("alias.");
            text.starts_with('!') != Truth::No && subcommand.equals(name) != Truth::No
        })
    };
    let hides = subcommand.may_split() || view.config().matching("alias.*").any(may_be_it);
    let gap = || Launch::new(Code::Hidden(subcommand.reason()), Via::new(Route::Alias, "git"));
    hides.then(gap).into_iter().collect()
}
