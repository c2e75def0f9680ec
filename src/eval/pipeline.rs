//! Pipelines, and the shell that each stage runs in.

use std::rc::Rc;

use super::Evaluator;
use super::jump::Jumps;
use super::state::{Flow, Shell, State};
use super::stream::Stream;
use crate::answer::Answer;
use crate::call::Port;
use crate::span::Span;
use crate::syntax::{Command, Pipeline};

/// Where the last stage of a pipeline runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum LastStage {
    Subshell,
    CurrentShell,
    /// bash's `lastpipe`, which holds only while job control is off.
    Either,
    /// The shell may be bash or zsh.
    Unknown,
}

impl Evaluator<'_> {
    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, state: State) -> Flow {
        let flow = match &pipeline.stages[..] {
            [only] => self.command(only, state),
            stages if self.is_powershell() => self.powershell_stages(stages, state),
            stages => self.stages(stages, state),
        };
        if pipeline.negated { flow.negated() } else { flow }
    }

    #[inline(never)]
    fn stages(&mut self, stages: &[Command], mut state: State) -> Flow {
        let Some(last) = stages.last() else { return Flow::either(state) };
        let (stdin, stdout) =
            (state.stdin.used(), std::mem::replace(&mut state.stdout, Stream::Empty));
        let was_copied = self.streams.stdout_is_copied;
        let (outer, outer_redirect) = (self.streams.ports.clone(), self.streams.stage_redirect);
        for (stage, next) in stages.iter().zip(&stages[1..]) {
            self.streams.numbered_pipes += 1;
            let pipe = Port::Pipe(self.streams.numbered_pipes);
            self.streams.ports.output = pipe.clone();
            // `|&` sends errors down the pipe too.
            self.streams.stdout_is_copied |=
                self.written(Span::new(stage.span.end(), next.span.start())).contains('&');
            self.streams.stage_redirect = stage.redirects.first().map(|first| first.span);
            state = match self.is_powershell() {
                true => self.powershell_stage(stage, state),
                false => self.subshell(state, |this, state| this.command(stage, state)).merged(),
            };
            state.stdin = std::mem::replace(&mut state.stdout, Stream::Empty);
            self.streams.ports.input = pipe;
        }
        self.streams.ports.output = outer.output;
        self.streams.stdout_is_copied = was_copied;
        state.stdout = stdout;
        self.streams.stage_redirect = last.redirects.first().map(|first| first.span);
        let mut flow = if self.is_powershell() {
            self.command(last, state)
        } else {
            self.last_stage(last, state)
        };
        (self.streams.ports.input, self.streams.stage_redirect) = (outer.input, outer_redirect);
        // With `pipefail`, the last stage can succeed in a pipeline that fails.
        flow.failed.join(flow.ok.clone());
        self.without_last_argument(flow).each(|state| state.stdin = stdin.clone())
    }

    /// From the second object on, a block or a function may see what later stages have assigned.
    fn powershell_stages(&mut self, stages: &[Command], state: State) -> Flow {
        let mut flow = self.stages(stages, state.clone());
        let has_block = |stage: &Command| self.written(stage.span).contains('{');
        let runs_code =
            stages.iter().rev().skip(1).any(has_block) || !state.shell.functions.is_empty();
        if runs_code && !flow.ok.shell.is_same(&state.shell) {
            let mut again = State { shell: flow.ok.shell.clone(), ..state.clone() };
            again.shell_mut().widen(&state.shell);
            flow.join(self.stages(stages, again));
        }
        flow
    }

    /// PowerShell's stages share one shell and take turns, so a later one may see any value that
    /// `stage` assigns on its way.
    fn powershell_stage(&mut self, stage: &Command, state: State) -> State {
        let before = state.shell.clone();
        let (flow, midway) = self.with_every_state(state, |this, state| this.command(stage, state));
        let mut after = flow.merged();
        if !Rc::ptr_eq(&before, &midway.shell) {
            after.shell_mut().join(&midway.shell);
            after.shell_mut().widen(&before);
        }
        after
    }

    /// Walks `stage` once, as a process, and then keeps what the current shell may see of it.
    fn last_stage(&mut self, stage: &Command, state: State) -> Flow {
        let (before, exits) = (state.shell.clone(), self.process.exits);
        let (mut jumps, mut traps) = (Jumps::default(), Vec::new());
        let flow = self.fork(state, |this, state| {
            this.process.exits = exits;
            let flow = this.command(stage, state);
            (jumps, traps) = (this.process.jumps.clone(), this.process.traps.clone());
            flow
        });
        traps.retain(|trap| !self.process.traps.contains(trap));
        if !traps.is_empty() && self.place_of_last_stage(&before) != LastStage::Subshell {
            self.process.traps.extend(traps);
        }
        let is_unchanged = |state: &State| Rc::ptr_eq(&state.shell, &before);
        if jumps.is_empty() && is_unchanged(&flow.ok) && is_unchanged(&flow.failed) {
            return flow;
        }
        let place = self.place_of_last_stage(&before);
        let keep = |flow: Flow| flow.each(|state| state.shell = place.kept(&before, &state.shell));
        if place != LastStage::Subshell {
            jumps.drain().for_each(|(jump, flow)| self.jump(jump, keep(flow)));
        }
        keep(flow)
    }

    fn place_of_last_stage(&self, shell: &Shell) -> LastStage {
        match self.is_zsh(shell) {
            Answer::Yes => LastStage::CurrentShell,
            _ if shell.options.get("ksh") == Answer::Yes => LastStage::CurrentShell,
            _ if shell.options.get("lastpipe") != Answer::No => LastStage::Either,
            Answer::No => LastStage::Subshell,
            Answer::Unknown => LastStage::Unknown,
        }
    }
}

impl LastStage {
    /// The current shell, once a last stage that started with `before` has ended with `after`.
    fn kept(self, before: &Rc<Shell>, after: &Rc<Shell>) -> Rc<Shell> {
        let before_or = |other: &Shell| {
            let mut either = Shell::clone(before);
            either.join(other);
            either
        };
        match self {
            LastStage::Subshell => before.clone(),
            LastStage::CurrentShell => after.clone(),
            LastStage::Either => before_or(after).into(),
            LastStage::Unknown => {
                let mut changed = before_or(after);
                changed.widen(before);
                before_or(&changed).into()
            }
        }
    }
}
