//! Ways out of a command other than its end: `exit`, `return`, `break`, `continue` and errors.
//!
//! The walk never really leaves a command, since code after `exit` is reported too. A jump puts its
//! state aside, and the construct that it leads to (a loop, a function, a process) joins that state
//! with its own when it ends.

use std::rc::Rc;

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
    /// To the end of the text, script or `eval`, where zsh goes on after most errors.
    Abort,
    /// To the handlers of PowerShell's `try`.
    Throw,
    /// PowerShell's `exit` in a script.
    EndOfScript,
}

/// The jumps that have not landed yet.
#[derive(Clone, Debug, Default)]
pub(super) struct Jumps(Vec<Pending>);

#[derive(Clone, Debug)]
struct Pending {
    jump: Jump,
    ok: Gathered,
    failed: Gathered,
}

/// The join of many states. Under `set -e` every command adds one, so adding must not compare every variable.
#[derive(Clone, Debug)]
struct Gathered {
    all: State,
    newest: Rc<Shell>,
}

impl Gathered {
    fn new(state: State) -> Gathered {
        Gathered { newest: state.shell.clone(), all: state }
    }

    /// Joins in what differs from the newest state, and says how many variables that is.
    fn add(&mut self, mut state: State) -> usize {
        if state.detours != self.all.detours {
            if state.detours < self.all.detours {
                *self = Gathered::new(state);
            }
            return 0;
        }
        let previous = std::mem::replace(&mut self.newest, state.shell.clone());
        let shell = state.shell_mut();
        shell.env = self.all.shell.env.clone();
        shell.env.set_inheritance(self.newest.env.inheritance());
        let changed: Vec<_> = self.newest.env.differences(&previous.env).collect();
        changed.iter().for_each(|name| shell.restore(name, &self.newest.variable(name)));
        self.all.join(state);
        changed.len()
    }
}

impl Pending {
    fn into_flow(self) -> Flow {
        Flow { ok: self.ok.all, failed: self.failed.all }
    }
}

impl Jumps {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each jump, with the states that it was made in.
    pub fn drain(&mut self) -> impl Iterator<Item = (Jump, Flow)> {
        self.0.drain(..).map(|pending| (pending.jump, pending.into_flow()))
    }

    fn take(&mut self, jump: Jump) -> Option<Pending> {
        let at = self.0.iter().position(|pending| pending.jump == jump)?;
        Some(self.0.swap_remove(at))
    }
}

impl Evaluator<'_> {
    pub(super) fn jump(&mut self, jump: Jump, Flow { ok, failed }: Flow) {
        let pending = match self.process.jumps.take(jump) {
            Some(mut earlier) => {
                self.spend(earlier.ok.add(ok) + earlier.failed.add(failed));
                earlier
            }
            None => Pending { jump, ok: Gathered::new(ok), failed: Gathered::new(failed) },
        };
        self.process.jumps.0.push(pending);
    }

    /// Notes an error that may end the shell here.
    pub(super) fn may_exit(&mut self, state: &State) {
        const STEPS_PER_JOIN: usize = 20;
        self.spend(STEPS_PER_JOIN);
        self.jump(Jump::Exit, Flow::fails(state.clone()));
    }

    /// Notes an error after which bash may go on with the next line. Other shells exit.
    pub(super) fn may_drop_line(&mut self, state: &State) {
        self.jump(Jump::NextLine, Flow::fails(state.clone()));
        self.may_exit(state);
        self.may_abort(state);
    }

    /// Notes an error that only zsh may have here.
    pub(super) fn may_abort(&mut self, state: &State) {
        if self.expects_zsh(state) {
            self.jump(Jump::Abort, Flow::fails(state.clone()));
        }
    }

    /// Runs `walk` as what `jump` leads to the end of.
    pub(super) fn landing(&mut self, jump: Jump, walk: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = self.process.jumps.take(jump);
        let mut flow = walk(self);
        flow.join_any(self.process.jumps.take(jump).map(Pending::into_flow));
        self.process.jumps.0.extend(outer);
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
        for (jump, flow) in std::mem::replace(&mut self.process.jumps, outer).drain() {
            let flow = finish(self, Some(jump), flow);
            self.jump(jump, flow);
        }
        finish(self, None, flow)
    }

    /// Runs `walk`, and then `restore` however it ends. bash's `EXIT` trap sees the shell as it was left.
    pub(super) fn scoped(
        &mut self,
        walk: impl FnOnce(&mut Self) -> Flow,
        restore: impl Fn(&mut Shell),
    ) -> Flow {
        self.finally(walk, |this, jump, flow| match jump {
            Some(Jump::Exit) if !this.expects_zsh(&flow.ok) => flow,
            // zsh runs the trap before it restores anything after an error, and afterwards after `exit`.
            Some(Jump::Exit | Jump::Abort) => {
                this.jump(Jump::Exit, flow.clone());
                flow.each_shell(&restore)
            }
            _ => flow.each_shell(&restore),
        })
    }
}
