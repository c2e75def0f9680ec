//! Running a script file in the current shell.

use super::Evaluator;
use super::idioms;
use super::locate::{Wanted, missing};
use super::program::Ran;
use super::state::{Flow, State};
use crate::answer::{Cause, Truth};
use crate::call::Call;
use crate::programs::{Route, Surroundings, Via};
use crate::scan::Command;
use crate::span::Span;
use crate::word::Word;

impl Evaluator<'_> {
    /// Runs the file that `source` or `BASH_ENV` names in the current shell.
    pub(super) fn source(&mut self, name: &Word, span: Span, mut state: State) -> Flow {
        let call = self.here(&mut state);
        // zsh's `source` looks in the directory first.
        let is_here = |this: &Self| {
            this.may_be_zsh(&state) && this.files(&call).exists(&call.path(name)) == Truth::Yes
        };
        let on_path = if name.marked().contains('/') {
            None
        } else {
            self.search_path(name, &call, Wanted::AnyFile)
        };
        let path = on_path
            .filter(|path| !idioms::is_installed(path.marked()))
            .filter(|_| !is_here(self) || self.combinations.choose(2) != Some(1))
            .unwrap_or_else(|| call.path(name));
        // bash reads the whole of a sourced file first.
        let reads_as_it_goes = self.expects_zsh(&state);
        let via = Via::new(
            Route::Script,
            format!("source {}", name.known().or(name.file_name()).unwrap_or("…")),
        );
        let innermost = self.active.innermost.replace(name.clone());
        let flow = self.enter(via, span, state, |this, state| {
            this.returnable(state, |this, state| this.run_file(name, &path, &call, span, state))
        });
        self.active.innermost = innermost;
        if reads_as_it_goes {
            self.check_unchanged(name, &path, &call, span, &flow);
        }
        flow
    }

    /// Runs the file at `path`, which the text calls `name`, as `call` finds it.
    pub(super) fn run_file(
        &mut self,
        name: &Word,
        path: &Word,
        call: &Call,
        span: Span,
        mut state: State,
    ) -> Flow {
        self.past.scripts.push((path.clone(), self.place.origin.locate(span)));
        self.note_script(path, call);
        let (mut text, files) = (self.inputs(call, &state.stdin).read(path), self.files(call));
        let unchanged = files.unchanged(path);
        let is_quiet =
            idioms::is_boilerplate(name, path, text.as_ref().ok().and_then(Option::as_ref), call)
                && !path.file_name().is_some_and(|name| files.has_written(name));
        // After a checkout, the script is most likely the one that is there now.
        let mut doubt = None;
        if let Err(reason) = &text
            && reason.cause() == Cause::OutOfSight
            && !is_quiet
            && let Ok(Some(present)) = files.before_checkouts().read(path)
        {
            self.gap(span, reason.clone());
            (doubt, text) = (Some(reason.clone()), Ok(Some(present)));
        }
        let text = match text {
            Ok(Some(text)) => text,
            Ok(None) if self.past.ran == Ran::Nothing || state.detours > 0 || is_quiet => {
                return Flow::fails(state);
            }
            other => {
                if !is_quiet {
                    let reason = other.err().unwrap_or_else(|| missing(name));
                    self.gap(span, self.why_script_is_unread(reason, path));
                }
                return Flow::prints_anything(state);
            }
        };
        self.place.chain =
            self.place.chain.in_script(name.known().or(name.file_name()).unwrap_or("…"), unchanged);
        // With CRLF line ends bash would see `push\r`, but Git Bash and a repaired file would not.
        let text =
            if text.marked().contains("\r\n") { text.replace("\r\n", &"\n".into()) } else { text };
        let run = |this: &mut Self, state| {
            let script = if this.is_powershell() { path } else { name };
            this.in_script(Some(script.clone()), |this| this.run_code(&text, span, state))
        };
        // A file that sources itself again, behind a guard that is not decided, is at last walked
        // with nothing known. That covers any further round.
        match self.active.scripts.iter().filter(|&active| *active == text).count() {
            0 | 1 => {}
            2 => self.forget_values(&mut state),
            _ => return Flow::either(state),
        }
        self.active.scripts.push(text.clone());
        let flow = match doubt {
            _ if is_quiet => self.quietly(state, run),
            None => run(self, state),
            // Another version may leave the shell as it is, print anything, and end either way.
            Some(_) => {
                let walked = self.doubting(doubt, |this| this.returnable(state.clone(), run));
                state.join(walked.merged());
                Flow::prints_anything(state)
            }
        };
        self.active.scripts.pop();
        flow
    }

    /// Walks a launcher or an activation script on a small budget, and reports only what is plain in it.
    fn quietly(&mut self, mut state: State, walk: impl FnOnce(&mut Self, State) -> Flow) -> Flow {
        const STEPS: usize = 20_000;
        let (commands, gaps) = (self.commands.len(), self.gaps.len());
        let reserve = self.budget.steps.get().saturating_sub(STEPS);
        self.spend(reserve);
        let process = std::mem::take(&mut self.process);
        let after = self.returnable(state.clone(), walk).merged();
        self.process = process;
        self.budget.steps.set(self.budget.steps.get() + reserve);
        let is_whole = !self.budget.is_spent;
        self.budget.is_spent &= reserve == 0;
        if !self.budget.is_spent {
            self.gaps.truncate(gaps);
        }
        let is_plain = |command: &Command| {
            let needed = if command.program() == Some("git") { 2 } else { usize::MAX };
            command.argv().iter().take(needed).all(|word| word.known().is_some())
                && command.call.redirections.iter().all(|file| file.path.known().is_some())
        };
        let inner = self.commands.split_off(commands);
        self.commands.extend(inner.into_iter().filter(is_plain));
        // Its own functions stand for the tool that it sets up, which is judged by its name.
        let functions = state.shell.functions.clone();
        if is_whole
            && after.shell.env.inheritance() == state.shell.env.inheritance()
            && after.shell.cwd == state.shell.cwd
        {
            let small = after.shell.functions.len() <= functions.len() + idioms::MAX_OWN_FUNCTIONS;
            state.shell = after.shell;
            if !small {
                state.shell_mut().functions = functions;
            }
        }
        Flow::prints_anything(state)
    }
}
