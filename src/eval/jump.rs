//! Ways out of a command other than its end: `exit`, `return`, `break`, `continue` and errors.

use super::Evaluator;
use super::state::{Flow, Shell, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Jump {
    Exit,
    Return,
    /// Out of the loop that has this many others around it.
    Break(usize),
    Continue(usize),
    /// To the next line of the text, script or `eval`, where bash goes on after most errors.
    NextLine,
}

/// The jumps that have not landed yet, each with the states that it was made in.
#[derive(Clone, Debug, Default)]
pub(super) struct Jumps(pub Vec<(Jump, Flow)>);

impl Jumps {
    pub fn add(&mut self, jump: Jump, flow: Flow) {
        match self.0.iter_mut().find(|(other, _)| *other == jump) {
            Some((_, earlier)) => earlier.join(flow),
            None => self.0.push((jump, flow)),
        }
    }

    fn take(&mut self, jump: Jump) -> Option<Flow> {
        let at = self.0.iter().position(|(other, _)| *other == jump)?;
        Some(self.0.swap_remove(at).1)
    }
}

impl Evaluator<'_> {
    pub(super) fn jump(&mut self, jump: Jump, flow: Flow) {
        // Joining it to the earlier ones compares their variables.
        self.spend(flow.ok.shell.env.variables().len() / 16);
        self.process.jumps.add(jump, flow);
    }

    /// Notes an error that may end the shell here.
    pub(super) fn may_exit(&mut self, state: &State) {
        self.jump(Jump::Exit, Flow::fails(state.clone()));
    }

    /// Notes an error after which bash may go on with the next line. Other shells exit.
    pub(super) fn may_drop_line(&mut self, state: &State) {
        self.jump(Jump::NextLine, Flow::fails(state.clone()));
        self.may_exit(state);
    }

    /// Runs `walk` as what `jump` leads to the end of.
    pub(super) fn landing(&mut self, jump: Jump, walk: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = self.process.jumps.take(jump);
        let mut flow = walk(self);
        flow.join_any(self.process.jumps.take(jump));
        self.process.jumps.0.extend(outer.map(|outer| (jump, outer)));
        flow
    }

    /// Runs `walk`, and then `finish` on its end and on each jump out of it.
    pub(super) fn finally(
        &mut self,
        walk: impl FnOnce(&mut Self) -> Flow,
        mut finish: impl FnMut(&mut Self, Option<Jump>, Flow) -> Flow,
    ) -> Flow {
        let outer = std::mem::take(&mut self.process.jumps);
        let flow = walk(self);
        for (jump, flow) in std::mem::replace(&mut self.process.jumps, outer).0 {
            let flow = finish(self, Some(jump), flow);
            self.jump(jump, flow);
        }
        finish(self, None, flow)
    }

    /// Runs `walk`, and then `restore` however it ends. An `EXIT` trap sees the shell as it was left.
    pub(super) fn scoped(
        &mut self,
        walk: impl FnOnce(&mut Self) -> Flow,
        restore: impl Fn(&mut Shell),
    ) -> Flow {
        self.finally(walk, |_, jump, flow| match jump {
            Some(Jump::Exit) => flow,
            _ => flow.each_shell(&restore),
        })
    }
}
