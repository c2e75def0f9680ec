//! What an argv means. Everything here reads a [`Call`] and describes it; nothing here evaluates.

mod arguments;
mod command_line;
mod contents;
mod document;
mod fetch;
pub(crate) mod find;
pub(crate) mod forms;
pub mod gh;
pub mod git;
pub(crate) mod inline;
mod invocation;
mod launch;
mod pushes;
pub(crate) mod read_only;
pub(crate) mod readings;
mod shorthands;
mod tasks;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod tools;
mod unexplained;
pub(crate) mod wrappers;

pub(crate) use arguments::ParsedArguments;
pub(crate) use fetch::Fetch;
pub(crate) use launch::{Code, EnvChange, Launch, Shell, Surroundings};
pub use launch::{Route, Via};

use self::invocation::Invocation;
use crate::answer::Truth;
use crate::call::Call;
use crate::fs::effect::{Effect, Needs};
use crate::registry::{self, Entry};
use crate::word::Word;
use crate::world::Context;

/// Whether some table describes the program `name`.
///
/// A listed program is taken at its word. Any other is looked up on `PATH` in case it is a script,
/// and may run its arguments.
pub(crate) fn is_listed(name: &str, context: &Context) -> bool {
    entries(name, context).next().is_some() || git::is_listed(name)
}

/// The built-in entry of the program `name`, and then the user's. Both count.
fn entries<'a>(name: &'a str, context: &'a Context) -> impl Iterator<Item = Entry<'a>> {
    registry::find(name).into_iter().chain(context.additions().find(name))
}

/// Whether an entry of the program of `call` has the trait `wanted`.
pub(crate) fn has_trait(call: &Call, wanted: registry::Trait) -> bool {
    entries(call.program().unwrap_or_default(), call.context()).any(|entry| entry.has(wanted))
}

/// The code that covers the program of `call`, if it has any.
pub(crate) fn handler(call: &Call) -> Option<registry::Handler> {
    registry::find(call.program()?)?.handler()
}

/// Where the script is in the argv of `call`, if a shell or an interpreter is given one to run.
/// That is 2 for `bash -e deploy.sh prod`.
pub(crate) fn script_position(call: &Call) -> Option<usize> {
    let script = match call.program()? {
        "source" | "." => call.args().iter().find(|word| !word.is("--"))?.clone(),
        name if handler(call) == Some(registry::Handler::Shell) => {
            wrappers::shell_script(name, call.args())?
        }
        _ => match inline::source_of(call)? {
            inline::Source::File(script) => script?,
            _ => return None,
        },
    };
    Some(1 + call.args().iter().position(|word| *word == script)?)
}

/// What `call` goes on to run, in order.
pub(crate) fn launches(call: &Call, surroundings: &dyn Surroundings) -> Vec<Launch> {
    let mut launches = Vec::new();
    match call.program() {
        Some(name) if git::is_listed(name) => git::launches(call, &mut launches),
        Some(name) if gh::is_listed(name) => gh::launches(call, surroundings, &mut launches),
        Some(name) => {
            for entry in entries(name, call.context()) {
                launches.extend(wrappers::launches(entry, call, surroundings));
                pushes::launches(entry, call, &mut launches);
            }
            inline::launches(name, call, surroundings, &mut launches);
        }
        None => {}
    }
    launches
}

/// Whether an entry of the program of `call` has tasks in a file called `file`.
pub(crate) fn keeps_tasks_in(call: &Call, file: &str) -> bool {
    let entries = entries(call.program().unwrap_or_default(), call.context());
    entries.filter_map(Entry::task_format).any(|format| {
        format.files.split([' ', '\n', '#', '/']).any(|own| own.eq_ignore_ascii_case(file))
    })
}

/// Whether `call`, apart from its redirections, may change files or a repository.
///
/// Such calls join the history of later ones. It is asked of every call, so it must be quick, and may
/// err toward `true`.
pub(crate) fn may_change_state(call: &Call) -> bool {
    match call.program() {
        Some(name) if git::is_listed(name) => git::may_change_state(call),
        Some(name) if gh::is_listed(name) => gh::may_change_state(call),
        Some(name) => {
            entries(name, call.context()).any(|entry| tools::may_change_files(entry, call))
                || inline::may_change_files(name, call)
        }
        None => false,
    }
}

/// What it takes for `call` to make the directories, or remove the paths, that it names.
pub(crate) fn needs(call: &Call) -> Needs {
    match call.program().unwrap_or_default() {
        name if git::is_listed(name) => git::needs(call),
        name => registry::find(name).map_or(Needs::More, |entry| tools::needs(entry, call)),
    }
}

/// What `call`, which is not git, may change in the repository of its directory.
pub(crate) fn unsettles(call: &Call) -> Option<git::Unsettled> {
    gh::Gh::of(call)?.unsettles()
}

/// All that `call` prints when it succeeds, final newline included, if anything is known about it.
pub(crate) fn output(call: &Call, surroundings: &dyn Surroundings) -> Option<Word> {
    match call.program()? {
        name if git::is_listed(name) => git::output(call),
        name => tools::output(registry::find(name)?, call, surroundings),
    }
}

/// The files that `call` reads, writes or deletes, its redirections included.
pub(crate) fn effects(call: &Call) -> Vec<Effect> {
    let mut effects: Vec<_> = call.redirections.iter().flat_map(Effect::of_redirection).collect();
    match call.program() {
        Some(name) if git::is_listed(name) => git::effects(call, &mut effects),
        Some(name) if gh::is_listed(name) => gh::effects(call, &mut effects),
        Some(name) => {
            effects.extend(inline::effects(name, call));
            for entry in entries(name, call.context()) {
                effects.extend(tools::effects(entry, call));
                tasks::effects(entry, call, &mut effects);
            }
        }
        None => {}
    }
    effects
}

/// The subcommand, options and operands of `call`, whose program is `name`.
pub(crate) fn read<'a>(name: &'a str, call: &'a Call) -> Option<ParsedArguments<'a>> {
    read_expecting(name, call, false)
}

/// As [`read`], and if the caller `expects_subcommand`, a wrapper's command is taken for one.
pub(crate) fn read_expecting<'a>(
    name: &'a str,
    call: &'a Call,
    expects_subcommand: bool,
) -> Option<ParsedArguments<'a>> {
    match name {
        _ if git::is_listed(name) => Some(git::read(call)),
        _ if gh::is_listed(name) => Some(gh::read(call)),
        _ => {
            let invocation = Invocation::read(entries(name, call.context()).next()?, call.args());
            Some(ParsedArguments::of(invocation, expects_subcommand))
        }
    }
}

/// Whether `call` has the effect of the option `wanted`, where that takes more than spelling it:
/// `git push +main` forces, and `gh api -f a=b` is a POST. `None` leaves it to the spelling.
pub(crate) fn has_effect_of(
    wanted: &crate::options::Given,
    call: &Call,
    parsed: &ParsedArguments,
) -> Option<Truth> {
    match call.program()? {
        name if git::is_listed(name) => git::has_effect_of(wanted, call),
        name if gh::is_listed(name) => gh::has_effect_of(wanted, call, parsed),
        _ => None,
    }
}

/// The arguments of `call` whose meaning no table gives. Any of them may name a file.
pub(crate) fn unexplained_words(call: &Call) -> Vec<&Word> {
    let Some(name) = call.program() else { return Vec::new() };
    match entries(name, call.context()).next() {
        _ if git::is_listed(name) => git::unexplained_words(call),
        Some(entry) if gh::is_listed(name) => {
            let invocation = Invocation::read(entry, call.args());
            invocation.unlisted_subcommand.map(|_| invocation.unexplained()).unwrap_or_default()
        }
        Some(entry) => Invocation::read(entry, call.args()).unexplained(),
        None => call.args().iter().collect(),
    }
}
