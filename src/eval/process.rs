//! Shell processes and subshells, and the traps that run when they end.

use super::Evaluator;
use super::jump::Jumps;
use super::state::{Flow, State};
use crate::programs::{Route, Via};
use crate::span::Span;
use crate::word::Word;

/// What belongs to one shell process, and does not depend on the path through its text.
#[derive(Debug, Default)]
pub(super) struct Process {
    pub jumps: Jumps,
    pub exits: Exits,
    pub traps: Vec<Trap>,
}

/// What `break` and `return` can leave.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Exits {
    pub loops: usize,
    /// A function or a sourced file is running.
    pub can_return: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Trap {
    pub handler: Word,
    /// Already located in the scanned text.
    pub span: Span,
    /// It is set for `DEBUG`, `ERR` or `RETURN`, and so may run between any two commands.
    pub interrupts: bool,
    /// It is set in a function, so zsh may run it when that returns.
    pub ends_function: bool,
    /// It is a function of zsh's such as `TRAPEXIT`, which a subshell keeps.
    pub is_function: bool,
}

impl Evaluator<'_> {
    /// Runs `walk` as a process of its own, to its end and through its traps.
    pub(super) fn process(
        &mut self,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let outer = std::mem::take(&mut self.process);
        let mut flow = walk(self, state);
        self.process.jumps.drain().for_each(|(_, left)| flow.join(left));
        let mut done = Vec::new();
        while let Some(trap) = self.process.traps.pop() {
            if !done.contains(&trap) {
                flow = Flow::either(self.run_trap(&trap, flow.merged()));
                done.push(trap);
            }
        }
        self.process = outer;
        flow
    }

    /// Runs `walk` in a copy of the shell, whose changes are lost.
    pub(super) fn subshell(
        &mut self,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let parent = state.shell.clone();
        self.fork(state, walk).each(|state| state.shell = parent.clone())
    }

    /// As [`Evaluator::process`], with the traps that a copy of this shell keeps.
    pub(super) fn fork(
        &mut self,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let kept = self.process.traps.iter().filter(|trap| trap.is_function).cloned().collect();
        self.process(state, |this, state| {
            this.process.traps = kept;
            walk(this, state)
        })
    }

    /// The state after a trap that may or may not have run.
    pub(super) fn run_trap(&mut self, trap: &Trap, mut state: State) -> State {
        let others = std::mem::take(&mut self.process.traps);
        let after = self.located(trap.span, |this| {
            this.run_text(&trap.handler, Via::new(Route::Trap, "trap"), trap.span, state.clone())
        });
        let added = std::mem::replace(&mut self.process.traps, others);
        self.process.traps.extend(added);
        state.join(after.merged());
        state
    }

    /// Runs the traps that may come before any command.
    pub(super) fn interrupt(&mut self, mut state: State) -> State {
        for trap in
            self.process.traps.iter().filter(|trap| trap.interrupts).cloned().collect::<Vec<_>>()
        {
            state = self.run_trap(&trap, state);
        }
        state
    }

    /// Has the shell run `handler` for each of `signals`. zsh's `zshexit` is the signal after `EXIT`.
    pub(super) fn set_trap(
        &mut self,
        handler: &Word,
        signals: &[&Word],
        is_function: bool,
        span: Span,
        state: &State,
    ) {
        let named = |wanted: &[&str]| {
            let is_it =
                |signal: &Word| wanted.iter().any(|it| signal.marked().eq_ignore_ascii_case(it));
            signals.iter().filter(|signal| is_it(signal)).count()
        };
        let trap = Trap {
            handler: handler.clone(),
            span: self.place.origin.locate(span),
            interrupts: named(&["DEBUG", "ERR", "ZERR", "RETURN"]) > 0,
            is_function,
            ends_function: !self.active.functions.is_empty() && self.may_be_zsh(state),
        };
        // A signal may come at once, as well as at the end.
        if named(&["EXIT", "0", "zshexit"]) < signals.len() {
            self.run_trap(&trap, state.clone());
        }
        self.spend(self.process.traps.len());
        if !self.process.traps.contains(&trap) {
            // They run from the last to the first.
            let place = if named(&["zshexit"]) > 0 { 0 } else { self.process.traps.len() };
            self.process.traps.insert(place, trap);
        }
    }
}
