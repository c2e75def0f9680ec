//! What a subcommand that does not come with git runs: a `git-NAME` program, or an alias.
//!
//! An alias is expanded by one step, into a new call of git. If that is an alias too, the scan comes
//! back here for it.

use std::path::Path;

use super::argv::Invocation;
use super::config::{Setting, boolean};
use super::launches::{add_new, hidden, in_shell};
use super::table;
use super::view::{View, on_each_path};
use super::words::{prefixed, unknown};
use crate::answer::{Known, Reason, Truth};
use crate::programs::command_line::split_strictly;
use crate::programs::{Code, Launch, Route, Via};
use crate::word::Word;
use crate::world::Entry;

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
        .chain(crate::fs::paths::directories_of(&search))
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

/// What `git NAME` runs: a `git-NAME` program, or else one step of the alias.
fn expand(view: &View, name: &str) -> Vec<Launch> {
    let (git, via) = (view.git, Via::new(Route::Alias, format!("git {name}")));
    let as_program = || {
        let argv = [&[prefixed("git-", &name.into())], git.rest].concat();
        let launch = Launch::new(Code::Argv(argv), Via::new(Route::Wrapper, "git"));
        Launch { directory: Some(git.directory()), env: git.passed_on(), ..launch }
    };
    let mut found = Vec::new();
    if program_exists(view, name) == Ok(true) {
        found.push(as_program());
    } else {
        let gap = |reason| Launch::new(Code::Hidden(reason), via.clone());
        found.extend(lookup(view, name).err().map(gap));
        // A definition that an unknown layer may override is still worth showing.
        match definitions(view, name).flatten().next_back() {
            Some(_) if is_loop(view, name) => {}
            Some(text) => found.extend(run_alias(view, text, via.clone())),
            None => {
                found.extend(autocorrection(view, name).map(gap).into_iter().chain([as_program()]))
            }
        }
    }
    found.into_iter().map(|launch| Launch { transparent: true, ..launch }).collect()
}

/// What the alias `text` runs. `None` if it is empty or badly quoted, which git refuses.
fn run_alias(view: &View, text: &Word, via: Via) -> Option<Launch> {
    let git = view.git;
    view.note_config_as_input();
    if let Some(script) = text.strip_prefix("!") {
        return Some(in_shell(view, &script, git.rest, via));
    } else if text.starts_with('!') != Truth::No {
        return Some(Launch::new(Code::Hidden(text.reason()), via));
    }
    let words = split_strictly(text)?;
    table::global_options().parse(&words).operands.first()?;
    let argv = [&git.call.argv[..1], git.own_words(), &words, git.rest].concat();
    Some(Launch::new(Code::Argv(argv), via))
}

/// Whether the alias `name` leads back to itself, as with `a = b` and `b = a`. Git refuses that.
fn is_loop(view: &View, name: &str) -> bool {
    const MAX_STEPS: usize = 10;
    let next = |name: &String| {
        let words = split_strictly(lookup(view, name).ok()??)?;
        let is_next = |it: &&str| table::command(it).is_none() && is_alias(view, it) == Ok(true);
        words.first()?.known().filter(is_next).map(str::to_owned)
    };
    std::iter::successors(next(&name.into()), next).take(MAX_STEPS).any(|later| later == name)
}

/// Why git may run another command in place of the misspelt `name`.
fn autocorrection(view: &View, name: &str) -> Option<Reason> {
    let setting = view.config().text("help.autocorrect").ok()??;
    let corrects = !matches!(setting, "never" | "show") && boolean(setting) != Some(false);
    corrects.then(|| unknown(format!("`help.autocorrect` lets git guess what `{name}` means")))
}

/// A subcommand that is not known may be an alias that runs anything.
fn any_shell_alias(view: &View, subcommand: &Word) -> Vec<Launch> {
    let may_be_it = |alias: Known<(&Setting, &Word)>| {
        alias.map_or(true, |(setting, text)| {
            let name = setting.key.marked().trim_start_matches("alias.");
            text.starts_with('!') != Truth::No && subcommand.equals(name) != Truth::No
        })
    };
    let hides = subcommand.may_split() || view.config().matching("alias.*").any(may_be_it);
    hides.then(|| hidden(subcommand.reason())).into_iter().collect()
}
