//! Replays the earlier commands of the text, to learn what a later git call finds.
//!
//! In `git switch main && git push`, the disk still shows the old branch when the push is judged. So
//! each earlier command is turned into a list of [`Change`]s, which a `View` lays over the disk. This
//! is the only replay of git commands, and it runs only when a question needs the repository.
//!
//! A command that may have failed, as in `git switch main; git push`, leaves two possible states. Only
//! a few are kept: beyond that they are merged into one, in which what they disagree on is unknown.

mod branches;
mod checkout;
mod files;
mod remotes;
mod repositories;
mod state;
mod step;

use std::sync::Arc;

pub(super) use repositories::new_directory;
pub(super) use state::{Change, RefChange, State};

use self::step::{Prospect, Step};
use super::argv::Invocation;
use super::disk::Disk;
use super::view::View;
use super::words::unknown;
use crate::answer::{Cause, Known};
use crate::call::{Call, Earlier, Outcome};
use crate::names::is_among;
use crate::programs;

const MAX_STATES: usize = 4;
/// How many commands that change refs or settings are followed. Each of them reads the disk.
const MAX_STEPS: usize = 100;
/// In all states together.
const MAX_CHANGES: usize = 10_000;

/// The commands that change only the index or the stash, or make a commit.
const STAGING: &str = "add stage commit rm restore update-index read-tree apply";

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

/// The possible states after some calls. Equality is identity, which makes it a cheap cache key.
#[derive(Clone)]
struct Point {
    states: Arc<[State]>,
    /// How many commands that count toward [`MAX_STEPS`] were followed to get here.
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
    let Earlier { call, outcome } = earlier;
    let (mut states, mut steps) =
        from.map_or((vec![State::default()], 0), |from| (from.states.to_vec(), from.steps));
    let by_files = files::changes(earlier, &states);
    for state in &mut states {
        by_files.iter().for_each(|change| state.push(change.clone()));
    }
    if let Some(git) = as_git(call) {
        steps += usize::from(!git.name().is_some_and(|name| is_among(name, STAGING)));
        let step = |states: &[State]| -> Vec<State> {
            states
                .iter()
                .flat_map(|state| successors(&View::new(&git, disk, state), outcome))
                .collect()
        };
        let next = step(&states);
        states = if next.len() > MAX_STATES { step(&[State::merged(&states)]) } else { next };
    }
    let changes: usize = states.iter().map(|state| state.changes().len()).sum();
    if steps > MAX_STEPS || changes > MAX_CHANGES {
        return Err(Cause::Limit.because("earlier commands make too many changes to repositories"));
    }
    Ok(Point { states: states.into(), steps })
}

/// `call`, if it may change a repository.
fn as_git(call: &Call) -> Option<Invocation<'_>> {
    match call.program()? {
        name if super::is_listed(name) => Some(Invocation::of(call)).filter(|git| {
            let stages = |name| name == "stash" || is_among(name, STAGING);
            let may_change = git.name().is_some_and(stages) || git.may_change_refs();
            may_change && super::may_change_state(call)
        }),
        _ => programs::unsettles(call).map(|_| Invocation::plain(call)),
    }
}

/// The one or two states that the command of `view` can lead to.
fn successors(view: &View, outcome: Outcome) -> Vec<State> {
    let (changes, prospect) = Step::take(view);
    match (outcome, prospect) {
        (Outcome::Succeeded, _) | (Outcome::Ran, Prospect::Succeeds) => {
            vec![view.state.with(changes)]
        }
        (_, Prospect::Fails) => vec![view.state.clone()],
        _ if changes.iter().any(Change::is_worth_a_state) => {
            vec![view.state.with(changes), view.state.clone()]
        }
        _ => {
            let doubt = unknown("it depends on whether earlier commands run and succeed");
            vec![view.state.with(changes.iter().map(|change| change.uncertain(&doubt)))]
        }
    }
}
