//! Script files: finding them, and running them in a new shell or the current one.

use super::Evaluator;
use super::disk::{Disk, Program};
use super::idioms;
use super::program::Start;
use super::state::{Flow, State, unknown_words};
use super::stream::Stream;
use super::variables::hides_command;
use crate::answer::{Cause, Known, Reason};
use crate::call::{Call, Choices, Value, program_name};
use crate::programs::{self, Code, Launch, Route, Shell, Surroundings, Via};
use crate::scan::Command;
use crate::span::Span;
use crate::word::{HOLE, Shape, Word};
use crate::world::Entry;

/// What a search of `PATH` looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    Executable,
    AnyFile,
}

impl Evaluator<'_> {
    /// What runs in place of `call` if its program is a script, a link, or one that no table has.
    #[inline]
    pub(super) fn script_launches(
        &self,
        call: &Call,
        is_listed: bool,
        state: &State,
    ) -> Vec<Launch> {
        let word = &call.argv[0];
        let is_path = word.marked().contains('/');
        // A listed program is taken at its word unless the text points at a file of its own.
        if is_listed
            && (if is_path {
                idioms::is_installed(word.marked())
            } else {
                call.env.variable("PATH").is_none() && !self.program_name_written
            })
        {
            return Vec::new();
        }
        match self.file_launch(call, is_path, is_listed, state) {
            Some(launch) => vec![Launch { transparent: true, ..launch }],
            None if is_listed => Vec::new(),
            None => self.argument_launches(call),
        }
    }

    #[inline(never)]
    fn file_launch(
        &self,
        call: &Call,
        is_path: bool,
        is_listed: bool,
        state: &State,
    ) -> Option<Launch> {
        let (word, disk) = (&call.argv[0], Disk::new(self, call, &Stream::Unknown));
        let name = call.program()?;
        let via = Via::new(Route::Script, word.known().unwrap_or(name));
        let path = match is_path {
            true => call.path(word),
            false if is_listed => self.shadowing(word, call)?,
            false => self.search_path(word, call, Wanted::Executable).ok()??,
        };
        let hidden = |reason| {
            Some(Launch::new(Code::Hidden(reason), via.clone())).filter(|_| state.detours == 0)
        };
        match disk.program(&path) {
            Ok(Program::Binary(real)) => {
                let real_name = program_name(&real).filter(|&real| {
                    !is_listed && real != name && programs::is_listed(real, self.context)
                })?;
                let argv = [Word::from(real_name)]
                    .into_iter()
                    .chain(call.args().iter().cloned())
                    .collect();
                Some(Launch::new(Code::Argv(argv), Via::new(Route::Wrapper, name)))
            }
            Ok(Program::Text { real, first_line, is_unchanged }) => {
                if is_unchanged && idioms::is_installed(real.marked()) {
                    return None;
                }
                let shell = Shell {
                    args: call.args().to_vec(),
                    options: idioms::shell_options(&first_line)?,
                };
                Some(Launch::new(Code::File(if is_path { word.clone() } else { path }, shell), via))
            }
            Ok(Program::Missing) if self.program_ran && idioms::is_shell_script(name) => {
                hidden(missing(word))
            }
            Ok(Program::Missing) => None,
            Err(_) if is_listed || idioms::is_not_shell(&path) => None,
            Err(reason) => hidden(reason),
        }
    }

    /// The file that the text has put on `PATH` under the name of a listed program.
    fn shadowing(&self, name: &Word, call: &Call) -> Option<Word> {
        let disk = Disk::new(self, call, &Stream::Unknown);
        let inherited = call.env.inherited("PATH").unwrap_or_default();
        if call.env.variable("PATH").is_none() && !disk.has_written(name.marked()) {
            return None;
        }
        let found = self.search_path(name, call, Wanted::Executable).ok()??;
        let was_on_path =
            inherited.split(':').iter().any(|directory| name.path_from(directory) == found);
        (!was_on_path || disk.has_written(name.marked())).then_some(found)
    }

    /// The first file called `name` in the directories of `PATH` that are known.
    pub(super) fn search_path(
        &self,
        name: &Word,
        call: &Call,
        wanted: Wanted,
    ) -> Known<Option<Word>> {
        const STEPS_PER_LOOK: usize = 4;
        let disk = Disk::new(self, call, &Stream::Unknown);
        let directories = call.env.get("PATH").unwrap_or_default();
        for directory in directories
            .marked()
            .split(':')
            .filter(|directory| !directory.contains(HOLE) && !directories.is(""))
        {
            self.spend(STEPS_PER_LOOK);
            let path = call.path(
                &[
                    if directory.is_empty() { "." } else { directory.trim_end_matches('/') },
                    name.require()?,
                ]
                .join("/")
                .into(),
            );
            match disk.entry(&path) {
                Ok(Some(Entry::Executable)) => return Ok(Some(path)),
                Ok(Some(Entry::File)) if wanted == Wanted::AnyFile => return Ok(Some(path)),
                Err(reason) if self.steps.get() == 0 => return Err(reason),
                _ => {}
            }
        }
        Ok(None)
    }

    /// What `which NAME` prints.
    pub(super) fn which(&self, call: &Call) -> Option<Word> {
        let ([name], Some("which")) = (call.args(), call.program()) else { return None };
        self.location(name, call).map(|path| path.then("\n"))
    }

    /// Where the program `name` is. If it is not here, it may be in any directory.
    pub(super) fn location(&self, name: &Word, call: &Call) -> Option<Word> {
        if name.known()?.contains('/') || name.prefix().starts_with('-') {
            return Some(name.clone()).filter(|name| !name.prefix().starts_with('-'));
        }
        let found = self.search_path(name, call, Wanted::Executable).ok().flatten();
        Some(found.unwrap_or_else(|| {
            Word::from("/")
                .then(Word::hole("a directory on PATH", Shape::Name))
                .then("/bin/")
                .then(name)
        }))
    }

    /// A new shell runs `text`. `shell.args` starts at `$0`.
    pub(super) fn shell_with_text(
        &mut self,
        text: &Word,
        shell: &Shell,
        start: Start,
        state: State,
    ) -> Flow {
        let span = start.span;
        self.in_new_shell(shell, start, state, |this, state| {
            this.in_script(None, |this| this.run_code(text, span, state))
        })
    }

    /// A new shell runs the file at `path`. `shell.args` starts at `$1`.
    pub(super) fn shell_with_file(
        &mut self,
        path: &Word,
        shell: &Shell,
        start: Start,
        state: State,
    ) -> Flow {
        let span = start.span;
        let call =
            self.call_in(Vec::new(), Vec::new(), start.cwd.clone(), start.env.clone(), &state);
        let shell = Shell {
            args: [path].into_iter().chain(&shell.args).cloned().collect(),
            options: shell.options.clone(),
        };
        let mut found = call.path(path);
        if !path.marked().contains('/')
            && matches!(Disk::new(self, &call, &Stream::Unknown).entry(&found), Ok(None))
        {
            found = self.search_path(path, &call, Wanted::AnyFile).ok().flatten().unwrap_or(found);
        }
        self.in_new_shell(&shell, start, state, |this, state| {
            this.run_file(path, &found, &call, span, state)
        })
    }

    fn in_new_shell(
        &mut self,
        shell: &Shell,
        start: Start,
        mut state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let (name, parameters) = match shell.args.split_first() {
            // If the first argument may split, every parameter may have moved.
            Some((name, _)) if !name.is_single() => {
                (Word::unknown("$0"), &[unknown_words("$@")][..])
            }
            Some((name, parameters)) => (name.clone(), parameters),
            None => ("sh".into(), &[][..]),
        };
        let startup = start.env.set_by_text("BASH_ENV");
        state.shell = self.new_shell(&state.shell, &start.env, start.cwd, shell, parameters);
        let outer = (
            self.shell_name.replace(name),
            std::mem::take(&mut self.frames),
            std::mem::take(&mut self.in_condition),
        );
        let started = (std::mem::take(&mut self.expanding), std::mem::take(&mut self.scripts));
        let flow = self.process(state, |this, mut state| {
            if let Some(file) = startup.filter(|file| !file.is("")) {
                if hides_command(&file) {
                    this.gap(
                        start.span,
                        Cause::Code.because("the shell runs the substitutions in BASH_ENV"),
                    );
                }
                state = this.source(&file, start.span, state).merged();
            }
            walk(this, state)
        });
        (self.shell_name, self.frames, self.in_condition) = outer;
        (self.expanding, self.scripts) = started;
        flow
    }

    /// Runs the file that `source` or `BASH_ENV` names in the current shell.
    pub(super) fn source(&mut self, name: &Word, span: Span, mut state: State) -> Flow {
        let call = self.call(Vec::new(), Vec::new(), &mut state);
        let on_path = if name.marked().contains('/') {
            None
        } else {
            self.search_path(name, &call, Wanted::AnyFile).ok().flatten()
        };
        let path = on_path
            .filter(|path| !idioms::is_installed(path.marked()))
            .unwrap_or_else(|| call.path(name));
        let skipped = state.clone();
        let via = Via::new(
            Route::Script,
            format!("source {}", name.known().or(name.file_name()).unwrap_or("…")),
        );
        let flow = self.through(via, span, |this| {
            this.returnable(state, |this, state| this.run_file(name, &path, &call, span, state))
        });
        flow.unwrap_or_else(|| Flow::either(skipped))
    }

    /// Runs the file at `path`, which the text calls `name`, as `call` finds it.
    fn run_file(
        &mut self,
        name: &Word,
        path: &Word,
        call: &Call,
        span: Span,
        mut state: State,
    ) -> Flow {
        let disk = Disk::new(self, call, &state.stdin);
        let (text, unchanged) = (disk.read(path), disk.unchanged(path));
        let is_quiet =
            idioms::is_boilerplate(name, path, text.as_ref().ok().and_then(Option::as_ref), call)
                && !disk.is_written(path);
        let text = match text {
            Ok(Some(text)) => text,
            Ok(None) if !self.program_ran || state.detours > 0 || is_quiet => {
                return Flow::fails(state);
            }
            other => {
                if !is_quiet {
                    self.gap(span, other.err().unwrap_or_else(|| missing(name)));
                }
                state.stdout.push_unknown();
                return Flow::either(state);
            }
        };
        self.trail =
            self.trail.in_script(name.known().or(name.file_name()).unwrap_or("…"), unchanged);
        // With CRLF line ends bash would see `push\r`, but Git Bash and a repaired file would not.
        let text =
            if text.marked().contains("\r\n") { text.replace("\r\n", &"\n".into()) } else { text };
        let run = |this: &mut Self, state| {
            this.in_script(Some(name.clone()), |this| this.run_code(&text, span, state))
        };
        // A file that sources itself again, behind a guard that is not decided, is at last walked
        // with nothing known. That covers any further round.
        match self.scripts.iter().filter(|&active| *active == text).count() {
            0 | 1 => {}
            2 => {
                self.forget_own_variables(&mut state);
                state.shell_mut().parameters = Choices::one(Value::Unknown);
            }
            _ => return Flow::either(state),
        }
        self.scripts.push(text.clone());
        let flow = if is_quiet { self.quietly(state, run) } else { run(self, state) };
        self.scripts.pop();
        flow
    }

    /// Walks a launcher or an activation script on a small budget, and reports only what is plain in it.
    fn quietly(&mut self, mut state: State, walk: impl FnOnce(&mut Self, State) -> Flow) -> Flow {
        const STEPS: usize = 20_000;
        let (commands, gaps) = (self.commands.len(), self.gaps.len());
        let reserve = self.steps.get().saturating_sub(STEPS);
        self.spend(reserve);
        let process = std::mem::take(&mut self.process);
        let after = self.returnable(state.clone(), walk).merged();
        self.process = process;
        self.steps.set(self.steps.get() + reserve);
        let is_whole = !self.out_of_steps;
        self.out_of_steps &= reserve == 0;
        self.drop_gaps_since(gaps);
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
            let small = after.shell.functions.len() <= functions.len() + idioms::MOST_OWN_FUNCTIONS;
            state.shell = after.shell;
            if !small {
                state.shell_mut().functions = functions;
            }
        }
        state.stdout.push_unknown();
        Flow::either(state)
    }
}

fn missing(name: &Word) -> Reason {
    Cause::File.because(format!("{name} does not exist yet, and an earlier command may make it"))
}
