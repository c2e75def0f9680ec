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

use std::sync::Arc;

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

const MAX_STATES: usize = 16;
/// Each git command that is followed reads the disk.
const MAX_STEPS: usize = 100;
/// In all states together.
const MAX_CHANGES: usize = 10_000;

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

/// Where a run of calls leads. Two are equal only if they are the same one.
#[derive(Clone)]
struct Point {
    states: Arc<[State]>,
    /// How many git commands were followed to get here.
    steps: usize,
}

impl PartialEq for Point {
    fn eq(&self, other: &Point) -> bool {
        Arc::ptr_eq(&self.states, &other.states)
    }
}

/// The states in which `call` may start. There is at least one.
pub(super) fn replay(call: &Call, disk: &Disk) -> Arc<[State]> {
    if call.elsewhere || call.history.is_empty() {
        return [State::before(call)].into();
    }
    follow(call, disk).unwrap_or_else(|reason| [State::lost(reason)].into())
}

fn follow(call: &Call, disk: &Disk) -> Known<Arc<[State]>> {
    let calls = call.history.calls(call.context().limits())?;
    let mut point: Option<Point> = None;
    for &earlier in calls.iter().filter(|earlier| !earlier.call.elsewhere) {
        // Each later command has much the same history, so each step is taken once for all of them.
        let key = (point.clone(), earlier.outcome);
        point = Some(earlier.call.memo.cached(key, || advance(point.as_ref(), earlier, disk))?);
    }
    Ok(point.map_or_else(|| [State::default()].into(), |point| point.states))
}

fn advance(from: Option<&Point>, earlier: Earlier, disk: &Disk) -> Known<Point> {
    let too_much = || Cause::Limit.because("too many changes to repositories come before it");
    let Earlier { call, outcome } = earlier;
    let (mut states, steps) =
        from.map_or((vec![State::default()], 0), |from| (from.states.to_vec(), from.steps));
    let git = as_git(call);
    let moves = git.as_ref().is_some_and(only_moves_refs).then_some(Change::Moved);
    let effects = files::effects(call);
    for state in &mut states {
        effects.iter().for_each(|effect| files::apply(effect, call, outcome, state));
        moves.iter().for_each(|change| state.push(change.clone()));
    }
    if states.iter().map(|state| state.changes().len()).sum::<usize>() > MAX_CHANGES {
        return Err(too_much());
    }
    let Some(git) = git.filter(|_| moves.is_none()) else {
        return Ok(Point { states: states.into(), steps });
    };
    if steps == MAX_STEPS {
        return Err(too_much());
    }
    let may_fork = states.len() * 2 <= MAX_STATES;
    let mut next = Vec::new();
    for state in states {
        let (changes, prospect) = Step::take(&View::new(&git, disk, &state));
        if changes.len() > MAX_CHANGES {
            return Err(too_much());
        }
        for state in successors(state, changes, prospect, outcome, may_fork) {
            if !next.contains(&state) {
                next.push(state);
            }
        }
    }
    Ok(Point { states: next.into(), steps: steps + 1 })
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
