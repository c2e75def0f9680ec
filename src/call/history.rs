//! The state-changing calls that lead up to a point in the text.
//!
//! The disk shows the world before the text runs. Whatever consults it first asks the history what
//! has changed since. Nothing is worked out until then, so recording a call costs one pointer.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use foldhash::HashSet;

use super::{Call, Memo};
use crate::answer::Known;
use crate::world::Limits;

#[derive(Clone, Default)]
pub(crate) struct History {
    last: Option<Last>,
}

/// `length` counts the links on the way here as far as it can, and never falls along a path. It is
/// small so that the evaluator's states stay cheap to move.
#[derive(Clone)]
enum Last {
    /// `order` is when the call was evaluated, and is the same for every link to it.
    Call {
        call: Arc<Call>,
        order: u32,
        succeeded: bool,
        length: u16,
    },
    Either {
        meeting: Arc<Meeting>,
        length: u16,
    },
}

/// Where two paths through the text come together.
struct Meeting {
    paths: [History; 2],
    memo: Memo,
}

/// A call that comes before another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Earlier<'a> {
    pub call: &'a Arc<Call>,
    pub outcome: Outcome,
}

/// How sure it is that an earlier call has done its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    /// Some paths run it and some do not.
    MaybeRan,
    /// Every path runs it, as in `a; b`. It may have failed.
    Ran,
    /// Every path runs it and sees it succeed, as in `a && b`.
    Succeeded,
}

impl History {
    /// The history once `call` has run, whether or not it succeeded. `order` must grow from call to call.
    pub fn after(call: &Arc<Call>, order: u32) -> History {
        let length = call.history.length().saturating_add(1);
        History { last: Some(Last::Call { call: call.clone(), order, succeeded: false, length }) }
    }

    /// The same history, on the path where its last call succeeded.
    pub fn succeeded(mut self) -> History {
        if let Some(Last::Call { succeeded, .. }) = &mut self.last {
            *succeeded = true;
        }
        self
    }

    /// About how many calls it has, which is what replaying it costs.
    pub fn len(&self) -> usize {
        self.length().into()
    }

    fn length(&self) -> u16 {
        match self.last {
            Some(Last::Call { length, .. } | Last::Either { length, .. }) => length,
            None => 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.last.is_none()
    }

    /// Whether both end in the same call or meeting of paths.
    pub fn is_same(&self, other: &History) -> bool {
        match (&self.last, &other.last) {
            (None, None) => true,
            (Some(Last::Call { order: one, .. }), Some(Last::Call { order: another, .. })) => {
                one == another
            }
            (
                Some(Last::Either { meeting: one, .. }),
                Some(Last::Either { meeting: another, .. }),
            ) => Arc::ptr_eq(one, another),
            _ => false,
        }
    }

    /// Takes in the history of another path through the text.
    pub fn join(&mut self, other: &History) {
        if !self.is_same(other) {
            let length = self.length().max(other.length());
            let meeting = Arc::new(Meeting {
                paths: [std::mem::take(self), other.clone()],
                memo: Memo::default(),
            });
            self.last = Some(Last::Either { meeting, length });
        } else if let Some(Last::Call { succeeded, .. }) = &mut self.last {
            *succeeded &= matches!(other.last, Some(Last::Call { succeeded: true, .. }));
        }
    }

    /// What `work_out` gives, which must depend on nothing but this history.
    pub fn cached<T: Any + Clone + Send>(&self, work_out: impl FnOnce() -> T) -> T {
        match &self.last {
            None => work_out(),
            Some(Last::Call { call, succeeded, .. }) => call.memo.cached(*succeeded, work_out),
            Some(Last::Either { meeting, .. }) => meeting.memo.cached((), work_out),
        }
    }

    /// The earlier calls, oldest first.
    pub fn calls(&self, limits: &Limits) -> Known<Vec<Earlier<'_>>> {
        let too_long = || Limits::exceeded("history", limits.history);
        if self.len() > limits.history {
            return Err(too_long());
        }
        // Sweeps from the newest call back. One that is alone on the frontier lies on every path.
        let mut frontier: Vec<(u32, &Arc<Call>, bool)> = Vec::new();
        let mut reaches_start = false;
        let mut seen = HashSet::default();
        let mut pending = vec![self];
        let mut calls = Vec::with_capacity(self.len());
        loop {
            while let Some(history) = pending.pop() {
                match &history.last {
                    None => reaches_start = true,
                    Some(Last::Either { meeting, .. }) if seen.insert(Arc::as_ptr(meeting)) => {
                        pending.extend(&meeting.paths)
                    }
                    Some(Last::Either { .. }) => {}
                    Some(Last::Call { call, order, succeeded, .. }) => {
                        match frontier.binary_search_by_key(order, |&(order, ..)| order) {
                            Ok(at) => frontier[at].2 &= succeeded,
                            Err(at) => frontier.insert(at, (*order, call, *succeeded)),
                        }
                    }
                }
            }
            let Some((_, call, succeeded)) = frontier.pop() else { break };
            let outcome = match (frontier.is_empty() && !reaches_start, succeeded) {
                (true, true) => Outcome::Succeeded,
                (true, false) => Outcome::Ran,
                (false, _) => Outcome::MaybeRan,
            };
            calls.push(Earlier { call, outcome });
            if calls.len() > limits.history {
                return Err(too_long());
            }
            pending.push(&call.history);
        }
        calls.reverse();
        Ok(calls)
    }
}

/// Unlinks in a loop, because a chain of 100,000 commands would overflow the stack.
impl Drop for History {
    #[inline]
    fn drop(&mut self) {
        if self.last.is_some() {
            self.unlink();
        }
    }
}

impl History {
    fn unlink(&mut self) {
        let mut next = self.last.take();
        let mut others = Vec::new();
        while let Some(last) = next.take().or_else(|| others.pop()) {
            match last {
                Last::Call { call, .. } => {
                    next = Arc::into_inner(call).and_then(|mut call| call.history.last.take())
                }
                Last::Either { meeting, .. } => others.extend(
                    Arc::into_inner(meeting)
                        .into_iter()
                        .flat_map(|meeting| meeting.paths)
                        .filter_map(|mut history| history.last.take()),
                ),
            }
        }
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("History").field("length", &self.len()).finish_non_exhaustive()
    }
}
