//! Starting a new shell: its arguments, and what it runs before its own code.

use super::locate::Wanted;
use super::program::Start;
use super::state::{self, Flow, State, list, unknown_words};
use super::variables::hides_command;
use super::{Active, Evaluator};
use crate::answer::{Answer, Cause};
use crate::call::{Attribute, Call, Environment, Export, Value, Variable};
use crate::programs::{Route, Shell, Via};
use crate::scan::Role;
use crate::span::Span;
use crate::word::Word;

/// The files in the home that a login shell, an interactive one or zsh reads.
const STARTUP_FILES: &str = ".bash_profile .bash_login .profile .bashrc .zshenv .zprofile .zshrc";

impl Evaluator<'_> {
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
        if !path.marked().contains('/') && matches!(self.files(&call).entry(&found), Ok(None)) {
            found = self.search_path(path, &call, Wanted::AnyFile).unwrap_or(found);
        }
        let flow = self.in_new_shell(&shell, start, state, |this, state| {
            this.run_file(path, &found, &call, span, state)
        });
        self.check_unchanged(path, &found, &call, span, &flow);
        flow
    }

    /// A shell reads its script as it goes, so it also runs what the script adds to itself.
    pub(super) fn check_unchanged(
        &mut self,
        name: &Word,
        path: &Word,
        call: &Call,
        span: Span,
        flow: &Flow,
    ) {
        let history = flow.clone().merged().history;
        if !history.is_same(&call.history) {
            let after = Call { history, ..call.clone() };
            let (before, after) = (self.files(call), self.files(&after));
            if path.file_name().is_some_and(|name| after.has_written(name))
                && after.read(path) != before.read(path)
            {
                self.gap(span, Cause::File.because(format!("{name} changes itself while it runs")));
            }
        }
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
            None => (Word::unknown("$0"), &[][..]),
        };
        state.shell = self.new_shell(&state.shell, &start.env, start.cwd, shell, parameters).into();
        let active = Active { shell_name: Some(name), ..Active::default() };
        let outer = std::mem::replace(&mut self.active, active);
        let flow = self.process(state, |this, mut state| {
            match shell.options.iter().any(|option| option == "powershell") {
                true => this.start_powershell(parameters, &mut state),
                false => state = this.start_up(&start.env, start.span, state),
            }
            walk(this, state)
        });
        self.active = outer;
        flow
    }

    /// The shell that a program with the environment `env` starts. `parameters` are `$1` and on.
    fn new_shell(
        &self,
        parent: &state::Shell,
        env: &Environment,
        cwd: Word,
        start: &Shell,
        parameters: &[Word],
    ) -> state::Shell {
        self.spend(env.variables().len() + parent.functions.len());
        let mut shell = state::Shell::new(env.clone(), cwd, list(parameters));
        for (name, variable) in env.variables() {
            match passed_on(name, variable, env) {
                Some(passed) if passed == *variable => {}
                Some(passed) => shell.env.insert(name.clone(), passed),
                None => shell.env.remove(name),
            }
        }
        if !self.place.elsewhere {
            for (name, definitions) in &parent.functions {
                let exported: Vec<_> = definitions
                    .iter()
                    .map(|function| function.clone().filter(|function| function.exported))
                    .collect();
                if exported.iter().any(Option::is_some) {
                    shell.functions.insert(name.clone(), exported);
                }
            }
        }
        for option in &start.options {
            if shell.options.get("zsh") == Answer::No || !shell.options.set_for_zsh(option, true) {
                shell.options.set(option, true);
            }
        }
        shell
    }

    /// Runs what the text has arranged for a new shell to run first. The user's own files are left out.
    fn start_up(&mut self, env: &Environment, span: Span, mut state: State) -> State {
        let exported = env.variables().filter_map(|(name, _)| {
            Some(
                Word::from(name.strip_prefix("BASH_FUNC_")?.strip_suffix("%%")?)
                    .then(env.get(name)?),
            )
        });
        for definition in exported {
            state = self.run_code(&definition, span, state).merged();
        }
        if let Some(file) = env.set_by_text("BASH_ENV") {
            state = self.read_at_start(file, span, state);
        }
        let mut files = Vec::from_iter(
            env.set_by_text("ENV").filter(|file| file.marked().contains(['/', '.'])),
        );
        if let Some(directory) = env.set_by_text("ZDOTDIR").filter(|_| self.may_be_zsh(&state)) {
            files.extend(
                [".zshenv", ".zprofile", ".zshrc"].map(|name| directory.then("/").then(name)),
            );
        }
        if !state.history.is_empty() {
            let call = self.without_choices(|this| this.here(&mut state));
            let (files_now, home) = (self.files(&call), env.get("HOME").unwrap_or_default());
            files.extend(
                STARTUP_FILES
                    .split(' ')
                    .filter(|name| files_now.has_written(name))
                    .map(|name| home.then("/").then(name)),
            );
        }
        let prompt = env.set_by_text("PROMPT_COMMAND");
        if files.is_empty() && prompt.is_none() {
            return state;
        }
        self.doubting(
            Some(Cause::Code.because("it is start-up code, which only some shells run")),
            |this| {
                for file in files {
                    state.join(this.read_at_start(file, span, state.clone()));
                }
                if let Some(text) = prompt {
                    let via = Via::new(Route::Shell, "PROMPT_COMMAND");
                    state.join(this.run_text(&text, via, span, state.clone()).merged());
                }
                state
            },
        )
    }

    fn read_at_start(&mut self, file: Word, span: Span, mut state: State) -> State {
        if file.is("") {
            return state;
        }
        if hides_command(&file) {
            self.hidden_code(
                span,
                "a new shell runs the substitutions in the name of its start-up file",
            );
        }
        let call = self.without_choices(|this| {
            this.call(vec!["source".into(), file.clone()], Vec::new(), &mut state)
        });
        self.record(call, span, Role::Builtin);
        self.source(&file, span, state).merged()
    }
}

/// A variable as a new shell finds it. `None` leaves it to what the context's environment has.
fn passed_on(name: &str, variable: &Variable, env: &Environment) -> Option<Variable> {
    let is_array = variable.values.all().iter().any(|value| matches!(value, Value::List(_)));
    let mut passed = Variable { attribute: Attribute::Plain, ..variable.clone() };
    match env.export_of(name, variable) {
        _ if name == "IFS" || name == "OLDPWD" => return None,
        Export::No if variable.export == Export::IfInherited => return None,
        Export::No => passed = Variable::new(Value::Unset, Export::No),
        _ if is_array || matches!(variable.attribute, Attribute::Reference(_)) => {
            passed = Variable::new(Value::Unknown, Export::Unknown)
        }
        Export::Yes => {}
        Export::Unknown | Export::IfInherited => passed.join(&Variable::untouched()),
    }
    Some(passed)
}
