//! What an argv means. Everything here reads a [`Call`] and describes it; nothing here evaluates.

mod arguments;
mod command_line;
mod contents;
pub(crate) mod effect;
pub mod gh;
pub mod git;
pub(crate) mod inline;
mod launch;
pub(crate) mod paths;
mod tasks;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod tools;
pub(crate) mod wrappers;
mod yaml;

pub(crate) use arguments::ParsedArguments;
pub(crate) use launch::{Code, EnvChange, Launch, Shell, Surroundings};
pub use launch::{Route, Via};

use self::effect::{Effect, Needs};
use crate::answer::Truth;
use crate::call::Call;
use crate::word::Word;
use crate::world::Context;

/// Whether some table describes the program `name`.
///
/// A listed program is taken at its word. Any other is looked up on `PATH` in case it is a script,
/// and may run its arguments.
pub(crate) fn is_listed(name: &str, context: &Context) -> bool {
    git::is_listed(name)
        || tools::is_listed(name)
        || gh::is_listed(name)
        || tasks::is_listed(name)
        || inline::is_listed(name)
        || wrappers::is_listed(name, context)
}

/// What `call` goes on to run, in order.
pub(crate) fn launches(call: &Call, surroundings: &dyn Surroundings) -> Vec<Launch> {
    let mut launches = Vec::new();
    match call.program() {
        Some(name) if git::is_listed(name) => git::launches(call, &mut launches),
        Some(name) if gh::is_listed(name) => gh::launches(call, surroundings, &mut launches),
        Some(name) => {
            wrappers::launches(name, call, surroundings, &mut launches);
            tasks::launches(name, call, surroundings, &mut launches);
            inline::launches(name, call, surroundings, &mut launches);
        }
        None => {}
    }
    launches
}

/// Whether `call`, apart from its redirections, may change files or a repository.
///
/// Such calls join the history of later ones. It is asked of every call, so it must be quick, and may
/// err toward `true`.
pub(crate) fn may_change_state(call: &Call) -> bool {
    match call.program() {
        Some(name) if git::is_listed(name) => git::may_change_state(call),
        Some(name) if gh::is_listed(name) => gh::may_change_state(call),
        Some(name) => tools::may_change_files(name, call),
        None => false,
    }
}

/// What it takes for `call` to make the directories, or remove the paths, that it names.
pub(crate) fn needs(call: &Call) -> Needs {
    match call.program().unwrap_or_default() {
        name if git::is_listed(name) => git::needs(call),
        name => tools::needs(name, call),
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
        name => tools::output(name, call, surroundings),
    }
}

/// The files that `call` reads, writes or deletes, its redirections included.
pub(crate) fn effects(call: &Call) -> Vec<Effect> {
    let mut effects: Vec<_> = call.redirections.iter().flat_map(Effect::of_redirection).collect();
    match call.program() {
        Some(name) if git::is_listed(name) => git::effects(call, &mut effects),
        Some(name) if gh::is_listed(name) => gh::effects(call, &mut effects),
        Some(name) => {
            tools::effects(name, call, &mut effects);
            if !tools::describes_files(name) {
                tasks::effects(name, call, &mut effects);
                wrappers::effects(name, call, &mut effects);
            }
        }
        None => {}
    }
    effects
}

/// The subcommand, options and operands of `call`, whose program is `name`.
pub(crate) fn read<'a>(name: &str, call: &'a Call) -> Option<ParsedArguments<'a>> {
    match name {
        _ if git::is_listed(name) => Some(git::read(call)),
        _ if gh::is_listed(name) => Some(gh::read(call)),
        _ => tools::read(name, call),
    }
}

/// Whether `call` has the effect of the option `wanted`, where that takes more than spelling it:
/// `git push +main` forces, and `gh api -f a=b` is a POST. `None` leaves it to the spelling.
pub(crate) fn has_effect_of(
    wanted: &crate::options::Given,
    call: &Call,
    reading: &ParsedArguments,
) -> Option<Truth> {
    match call.program()? {
        name if git::is_listed(name) => git::has_effect_of(wanted, call),
        name if gh::is_listed(name) => gh::has_effect_of(wanted, call, reading),
        _ => None,
    }
}

/// The arguments of `call` whose meaning no table gives. Any of them may name a file.
pub(crate) fn unexplained_words(call: &Call) -> Vec<&Word> {
    let Some(name) = call.program() else { return Vec::new() };
    let is_explained = git::is_listed(name)
        || gh::is_listed(name)
        || tools::describes_files(name)
        || tasks::is_listed(name)
        || wrappers::is_listed(name, call.context()) && tools::read(name, call).is_none();
    if is_explained { Vec::new() } else { call.args().iter().collect() }
}
