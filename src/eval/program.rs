//! External programs, and whatever they go on to run.

use std::sync::Arc;

use super::Evaluator;
use super::function::Function;
use super::idioms;
use super::state::{Flow, State};
use super::stream::{Source, Stream};
use crate::answer::Cause;
use crate::call::{Call, Environment, History, Inheritance, Port, program_name};
use crate::programs::{self, Code, EnvChange, Launch, Route, Via};
use crate::scan::Role;
use crate::span::Span;
use crate::word::Word;

/// A launch in its own directory and environment.
#[derive(Debug)]
pub(super) struct Start {
    pub cwd: Word,
    pub env: Environment,
    pub span: Span,
}

/// A program that has started others and not yet ended.
#[derive(Debug)]
pub(super) struct Running {
    call: Arc<Call>,
    state: State,
}

impl Running {
    fn has_input_of(&self, other: &Running) -> bool {
        (&self.call.argv, &self.call.cwd, &self.state.stdin)
            == (&other.call.argv, &other.call.cwd, &other.state.stdin)
    }

    /// Task runners add to `PATH` at each level, so that does not count as a difference.
    fn has_environment_of(&self, other: &Running) -> bool {
        self.call.env.differences(&other.call.env).all(|name| name == "PATH")
            && self.exported().eq(other.exported())
    }

    fn exported(&self) -> impl Iterator<Item = &Function> {
        self.state.shell.functions.values().flatten().flatten().filter(|function| function.exported)
    }
}

/// What has run so far, of the programs that may make files which no effect names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Ran {
    #[default]
    Nothing,
    /// Only git, of which it is known which directories it makes.
    Git,
    Anything,
}

impl Evaluator<'_> {
    pub(super) fn program(&mut self, call: Arc<Call>, span: Span, mut state: State) -> Flow {
        self.record(call.clone(), span, Role::Program);
        self.follow_downloads(&call, &state.stdin);
        if let Some(launches) = idioms::as_python(&call) {
            return self.launch_all(launches, &call, span, state);
        }
        let Some(name) = call.program() else {
            let reason = call.argv.first().map_or_else(|| Word::default().reason(), Word::reason);
            let reason = format!("{reason}, and that decides which program runs");
            self.gap(span, Cause::Value.because(reason));
            return Flow::prints_anything(state);
        };
        let is_listed = programs::is_listed(name, self.context);
        let mut launches = self.script_launches(&call, is_listed, &state);
        if launches.is_empty() && is_listed {
            launches = self.listed_launches(&call, &state.stdin);
            if launches.is_empty() && programs::inline::runs_file(&call) {
                launches = self.argument_launches(&call);
            }
        }
        // What an alias changes is done by its expansion, which joins the history itself.
        let is_alias =
            matches!(&launches[..], [only] if only.via.route() == Route::Alias && only.transparent);
        let changes_state = !is_alias && programs::may_change_state(&call);
        if changes_state {
            state.history = self.history_with(&call);
        }
        let flow = if launches.is_empty() {
            let works =
                changes_state && self.active.in_condition && self.will_work(&call, &state.history);
            let Flow { ok, failed } = self.leaf(&call, changes_state, state);
            Flow { ok, failed: if works { failed.impossible() } else { failed } }
        } else {
            self.launch_all(launches, &call, span, state)
        };
        if self.past.ran != Ran::Anything
            && !idioms::makes_only_named_files(name)
            && !self.is_missing_script(&call)
        {
            self.past.ran = if name == "git" { Ran::Git } else { Ran::Anything };
        }
        flow
    }

    /// Whether `call`, which is the last of `history`, cannot fail.
    fn will_work(&self, call: &Call, history: &History) -> bool {
        let has = |words: &[&str]| call.args().iter().any(|arg| words.contains(&arg.marked()));
        let is_simple = match call.program() {
            Some("mkdir" | "mktemp" | "rm") => true,
            Some("cp") => has(&["-r", "-R", "-a", "-rf", "-Rf", "-rp", "-Rp"]),
            Some("git") => has(&["init", "clone"]),
            _ => false,
        };
        let is_plain = || !call.args().iter().any(|arg| arg.has_open_hole() || arg.is(""));
        if !is_simple || !call.redirections.is_empty() || !is_plain() {
            return false;
        }
        let next = Call {
            history: history.clone(),
            elsewhere: call.elsewhere,
            ..Call::new(Vec::new(), call.context())
        };
        self.files(&next).has_last_call_worked(&self.files(call), self.past.ran != Ran::Anything)
    }

    /// Pays for reading the repository of a git command, and replaying the history on it.
    pub(super) fn spend_on_repository(&self, call: &Call) {
        if call.program().is_some_and(programs::git::is_listed) {
            self.spend(100 + 20 * call.history.len().min(self.context.limits().history));
        }
    }

    fn leaf(&mut self, call: &Arc<Call>, is_in_history: bool, mut state: State) -> Flow {
        let stdin = state.stdin.used();
        let stdin = std::mem::replace(&mut state.stdin, stdin);
        state.stdout.push(|| Stream::new(Source::Program(call.clone(), stdin)));
        let mut flow = Flow::either(state);
        if is_in_history {
            flow.ok.history = std::mem::take(&mut flow.ok.history).succeeded();
        }
        flow
    }

    #[inline(never)]
    fn launch_all(
        &mut self,
        mut launches: Vec<Launch>,
        call: &Arc<Call>,
        span: Span,
        mut state: State,
    ) -> Flow {
        self.spend(self.running.len() / 4);
        self.spend_on_repository(call);
        let running = Running { call: call.clone(), state: state.clone() };
        if self.ends_repetition(&running, span) {
            return self.leaf(call, false, state);
        }
        self.running.push(running);
        let flow = match launches.pop() {
            Some(only) if launches.is_empty() && only.transparent && only.doubt.is_none() => {
                let Flow { ok, failed } = self.launch(only, call, span, state);
                // The wrapper itself may fail, even if what it starts cannot.
                if failed.detours > ok.detours { Flow::either(ok) } else { Flow { ok, failed } }
            }
            last => {
                let is_in_history = programs::may_change_state(call);
                let before = state.history.clone();
                for launch in launches.into_iter().chain(last) {
                    let unheard = State { stdout: Stream::Ignored, ..state.clone() };
                    state.history.join(&self.launch(launch, call, span, unheard).merged().history);
                }
                let is_last_in_history = is_in_history && state.history.is_same(&before);
                self.leaf(call, is_last_in_history, state)
            }
        };
        self.running.pop();
        flow
    }

    /// Whether a program has started itself often enough. What may then be missed is a gap.
    fn ends_repetition(&mut self, again: &Running, span: Span) -> bool {
        const MAX_ROUNDS: usize = 6;
        let rounds: Vec<_> =
            self.running.iter().filter(|earlier| earlier.has_input_of(again)).collect();
        let is_changing =
            match rounds.iter().filter(|earlier| earlier.has_environment_of(again)).nth(1) {
                // As in a loop, two rounds show what the first changed, unless the code itself is new.
                Some(same) => {
                    let files = self.files(&again.call);
                    !same.call.history.is_same(&again.call.history)
                        && self.past.scripts.iter().any(|(path, _)| {
                            path.file_name().is_some_and(|name| files.has_written(name))
                        })
                }
                None if rounds.len() < MAX_ROUNDS => return false,
                None => true,
            };
        if is_changing {
            self.hidden_code(span, format!("{} calls itself recursively", again.call.argv[0]));
        }
        true
    }

    /// Runs what `caller` starts. The shell of `state` is left as it was.
    fn launch(&mut self, launch: Launch, caller: &Call, span: Span, mut state: State) -> Flow {
        self.spend(4);
        if self.is_spent(span) {
            return Flow::either(state);
        }
        let start = start(&launch, caller, span);
        let outer = state.clone();
        state.stdin = launch.stdin.clone().map_or(state.stdin, Stream::text);
        let was_elsewhere = self.place.elsewhere;
        self.place.elsewhere |= launch.elsewhere;
        let output = &mut self.streams.ports.output;
        let output = launch.is_captured.then(|| std::mem::replace(output, Port::Nothing));
        let Launch { code, via, doubt, .. } = launch;
        let run = |this: &mut Self, state| this.run(code, start, state);
        let flow = self.doubting(doubt, |this| this.enter(via, span, state, run));
        self.place.elsewhere = was_elsewhere;
        if let Some(output) = output {
            self.streams.ports.output = output;
        }
        flow.each(|state| {
            (state.shell, state.stdin) = (outer.shell.clone(), outer.stdin.used());
            if launch.elsewhere {
                state.history = outer.history.clone();
            }
        })
    }

    fn run(&mut self, code: Code, start: Start, mut state: State) -> Flow {
        match code {
            Code::Argv(argv) if argv.is_empty() => Flow::either(state),
            Code::Argv(argv) => {
                self.spend(argv.len());
                let call = self.call_in(argv, Vec::new(), start.cwd, start.env, &state);
                self.program(call, start.span, state)
            }
            Code::Text(text, shell) => self.shell_with_text(&text, &shell, start, state),
            Code::File(path, shell) => self.shell_with_file(&path, &shell, start, state),
            Code::Stdin(_) if state.stdin == Stream::Unfed => Flow::either(state),
            Code::Stdin(mut shell) => {
                let stdin = std::mem::take(&mut state.stdin);
                let text = self.pick_text(&stdin, &Word::unknown("standard input"));
                shell.args.insert(0, Word::unknown("$0"));
                self.shell_with_text(&text, &shell, start, state)
            }
            Code::Hidden(reason) => {
                self.gap(start.span, reason);
                Flow::prints_anything(state)
            }
        }
    }

    /// A program without a table may be a wrapper: its arguments, from each known program on.
    pub(super) fn argument_launches(&self, call: &Call) -> Vec<Launch> {
        const MAX_GUESSES: usize = 4;
        let is_program = |word: &Word| {
            let is_path =
                word.known().is_none_or(|text| text.contains('/') && !text.contains("bin/"));
            !is_path
                && program_name(word).is_some_and(|name| programs::is_listed(name, self.context))
        };
        let (name, args) = (call.program().unwrap_or_default(), call.args());
        let launch = |first: usize| Launch {
            doubt: Some(
                Cause::Unlisted
                    .because(format!("{name} is not a known program, and may run its arguments")),
            ),
            ..Launch::new(Code::Argv(args[first..].to_vec()), Via::new(Route::Arguments, name))
        };
        let starts = (0..args.len()).filter(|&at| is_program(&args[at]));
        starts
            .enumerate()
            .filter(|&(count, at)| count < MAX_GUESSES || args[at].is("git"))
            .map(|(_, at)| launch(at))
            .take(2 * MAX_GUESSES)
            .collect()
    }
}

fn start(launch: &Launch, caller: &Call, span: Span) -> Start {
    let mut env = caller.env.clone();
    let mut cwd = caller.cwd.clone();
    if launch.elsewhere {
        env.reset(Inheritance::Unknown);
        cwd = Word::unknown("a directory elsewhere");
    }
    for change in &launch.env {
        match change {
            EnvChange::Set(name, value) => env.put(name, Some(value.clone())),
            EnvChange::Unset(name) => env.put(name, None),
            EnvChange::Clear => env.reset(Inheritance::Nothing),
            EnvChange::Unknown => env.reset(Inheritance::Unknown),
        }
    }
    if let Some(directory) = &launch.directory {
        cwd = directory.path_from(&cwd);
        env.remove("PWD");
    }
    Start { cwd, env, span }
}
