//! Replays the earlier commands of the text, to learn what a later git call finds.
//!
//! A command that may or may not have worked forks the state. Past a few states, what it changes
//! becomes unknown instead.

mod branches;
mod checkout;
mod files;
mod repositories;
mod state;
mod step;

pub(super) use repositories::new_directory;
pub(super) use state::{Change, RefChange, State};

use self::step::{Prospect, Step};
use super::argv::Invocation;
use super::disk::Disk;
use super::table::Does;
use super::view::View;
use super::words::unknown;
use crate::answer::{Cause, Known};
use crate::call::{Call, Earlier, Outcome};
use crate::programs;

const MOST_STATES: usize = 16;
/// Each git command that is followed reads the disk.
const MOST_STEPS: usize = 100;
const MOST_CHANGES: usize = 5000;

/// What another program may change in a repository, in a way that is not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unsettled {
    Refs,
    /// The refs, `HEAD` and the upstreams.
    Branches,
    Remotes,
    /// The setting of this name, of any remote.
    RemoteSetting(&'static str),
}

/// The states in which `call` may start. There is at least one.
pub(super) fn replay(call: &Call, disk: &Disk) -> Vec<State> {
    if call.elsewhere || call.past.is_empty() {
        return vec![State::before(call)];
    }
    follow(call, disk).unwrap_or_else(|reason| vec![State::lost(reason)])
}

fn follow(call: &Call, disk: &Disk) -> Known<Vec<State>> {
    let too_much = || Cause::Limit.because("too many changes to repositories come before it");
    let mut calls = call.past.calls(call.context().limits())?;
    calls.retain(|earlier| !earlier.call.elsewhere);
    let gits: Vec<_> = calls.iter().map(|earlier| as_git(earlier.call)).collect();
    if gits.iter().flatten().filter(|git| !only_moves_refs(git)).count() > MOST_STEPS {
        return Err(too_much());
    }
    let mut states = vec![State::default()];
    for (&Earlier { call, outcome }, git) in calls.iter().zip(gits) {
        let moves = git.as_ref().is_some_and(only_moves_refs).then_some(Change::Moved);
        let git = git.filter(|_| moves.is_none());
        let effects = files::effects(call);
        for state in &mut states {
            effects.iter().for_each(|effect| files::apply(effect, call, outcome, state));
            moves.iter().for_each(|change| state.push(change.clone()));
        }
        if states.iter().any(|state| state.changes().len() > MOST_CHANGES) {
            return Err(too_much());
        }
        let Some(git) = git else { continue };
        let may_fork = states.len() * 2 <= MOST_STATES;
        let mut next = Vec::new();
        for state in states {
            let (changes, prospect) = Step::take(&View::new(&git, disk, &state));
            if changes.len() > MOST_CHANGES {
                return Err(too_much());
            }
            for state in successors(state, changes, prospect, outcome, may_fork) {
                if !next.contains(&state) {
                    next.push(state);
                }
            }
        }
        states = next;
    }
    Ok(states)
}

/// Whether `git` leaves every ref's name, and `HEAD`'s branch, as they are.
fn only_moves_refs(git: &Invocation) -> bool {
    matches!(git.name(), Some("commit" | "merge" | "reset" | "cherry-pick" | "revert" | "am"))
}

/// `call`, if it may change a repository.
fn as_git(call: &Call) -> Option<Invocation<'_>> {
    match call.program()? {
        name if super::is_listed(name) => Some(Invocation::of(call)).filter(|git| {
            let may_change = match git.action() {
                Some(action) => !matches!(action.row.does, Does::Read | Does::Store),
                None => git.extension().is_none_or(|does| does == Does::Change),
            };
            may_change && super::may_change_state(call)
        }),
        _ => programs::unsettles(call).map(|_| Invocation::plain(call)),
    }
}

fn successors(
    before: State,
    changes: Vec<Change>,
    prospect: Prospect,
    outcome: Outcome,
    may_fork: bool,
) -> Vec<State> {
    let doubt = unknown("it depends on whether earlier commands run and succeed");
    let blurred: Vec<_> = changes.iter().map(|change| change.blurred(&doubt)).collect();
    let after = |changes: Vec<Change>| {
        let mut after = before.clone();
        changes.into_iter().for_each(|change| after.push(change));
        after
    };
    match (outcome, prospect) {
        (Outcome::Succeeded, _) | (Outcome::Ran, Prospect::Succeeds) => vec![after(changes)],
        (_, Prospect::Fails) => vec![before],
        _ if may_fork && blurred != changes => vec![after(changes), before],
        _ => vec![after(blurred)],
    }
}
