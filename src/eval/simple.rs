//! Simple commands: expanding them, and finding what their name stands for.

use std::cell::Cell;
use std::sync::Arc;

use smol_str::SmolStr;

use super::Evaluator;
use super::builtins::{self, Invocation, zsh};
use super::program::Ran;
use super::state::{Flow, State};
use super::stream::{Source, Stream};
use super::zsh::Difference;
use crate::answer::Answer;
use crate::call::{
    Call, Choices, Environment, Export, History, Mode, Port, Redirection, Value, Variable,
};
use crate::names::is_among;
use crate::programs;
use crate::scan::Role;
use crate::span::Span;
use crate::syntax::{self, Assignment, Command};
use crate::word::Word;

/// A simple command after expansion.
#[derive(Clone, Debug, Default)]
pub(super) struct Expanded {
    pub argv: Vec<Word>,
    /// The arrays in `declare name=(...)`, by their place in `argv`.
    pub arrays: Vec<(usize, Value)>,
    pub redirections: Vec<Redirection>,
    pub span: Span,
}

/// What `$_` is after `command`. It is unknown while the command runs.
#[cold]
fn last_argument(command: &Expanded, state: &mut State) -> Variable {
    let is_plain = command.arrays.is_empty() && state.shell.aliases.is_empty();
    state.shell_mut().env.remove("_");
    let last = Some(command.argv.last().cloned().unwrap_or_default())
        .filter(|last| is_plain && last.is_single());
    Variable::new(last.map_or(Value::Unknown, Value::Text), Export::No)
}

impl Evaluator<'_> {
    pub(super) fn simple(
        &mut self,
        command: &Command,
        assignments: &[Assignment],
        words: &[syntax::Word],
        mut state: State,
    ) -> Flow {
        let mut expanded = self.expand_command(words, &mut state);
        expanded.span = command.span;
        let last = self.past.reads_last_argument.then(|| last_argument(&expanded, &mut state));
        let flow = if assignments.is_empty()
            && command.redirects.is_empty()
            && !expanded.argv.is_empty()
        {
            self.named(expanded, words.first(), state)
        } else {
            self.prepared(command, assignments, words, expanded, state)
        };
        match last {
            Some(last) => flow.each_shell(|shell| shell.env.insert("_".into(), last.clone())),
            None => flow,
        }
    }

    /// Runs a command with its assignments and redirections in force.
    #[inline(never)]
    fn prepared(
        &mut self,
        command: &Command,
        assignments: &[Assignment],
        words: &[syntax::Word],
        mut expanded: Expanded,
        mut state: State,
    ) -> Flow {
        if expanded.argv.is_empty() {
            self.streams.substitution_may_fail = false;
            for assignment in assignments {
                self.assignment(assignment, &mut state);
                self.check_writable(&assignment.name, &state);
            }
            if words.is_empty()
                && command.redirects.is_empty()
                && !self.streams.substitution_may_fail
            {
                return Flow::succeeds(state);
            }
        }
        let mut opened = self.open(&command.redirects, &mut state);
        expanded.redirections = opened.files.clone();
        // With only redirections, zsh runs `cat`. `$(< file)` is the same in both shells.
        if words.is_empty()
            && assignments.is_empty()
            && (opened.has_input() || state.stdin != Stream::Unfed)
            && !matches!(self.streams.ports.output, Port::Expansion(_))
            && self.as_zsh(Difference::Language, &state)
        {
            expanded.argv.push("cat".into());
        }
        if expanded.argv.is_empty() {
            return self
                .redirected(opened, state, |this, state| this.only_redirections(expanded, state));
        }
        if expanded.argv.len() == 1 && expanded.argv[0].is("exec") {
            opened.make_permanent(&mut state);
        }
        let saved = self.export_for_command(assignments, &mut state);
        let name = expanded.argv[0].clone();
        let walk = |this: &mut Self, state| {
            this.redirected(opened, state, |this, state| this.named(expanded, words.first(), state))
        };
        if saved.is_empty() {
            walk(self, state)
        } else {
            self.restoring(&saved, &name, state, walk)
        }
    }

    /// Runs `walk` for the command `name`, and then undoes its prefix assignments where the shell does.
    fn restoring(
        &mut self,
        saved: &[(SmolStr, Variable)],
        name: &Word,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        // They may outlast these builtins, and others too after zsh's `emulate sh`.
        let may_last = is_among(name.marked(), "export readonly declare typeset : set unset shift")
            || state.shell.options.get("zsh") == Answer::Unknown;
        let is_function = state.shell.functions.contains_key(name.marked());
        let (first, is_redeclared) = (self.commands.len(), Cell::new(false));
        let walk = |this: &mut Self| {
            let flow = walk(this, state);
            is_redeclared.set(is_function && this.has_redeclared(saved, first));
            flow
        };
        self.scoped(walk, |shell| {
            for (name, variable) in saved.iter().rev() {
                let (mut variable, now) = (variable.clone(), shell.variable(name));
                if may_last || is_redeclared.get() || now.attribute.may_refuse() {
                    variable.join(&now);
                }
                if is_redeclared.get() {
                    variable.values.join(&Choices::one(Value::Unknown), || Value::Unknown);
                }
                shell.restore(name, &variable);
            }
        })
    }

    /// Whether a command from `first` on has exported, declared or unset one of `variables`. In bash,
    /// `x=1 f` then changes `x` for good.
    fn has_redeclared(&self, variables: &[(SmolStr, Variable)], first: usize) -> bool {
        let commands = self.commands.get(first..).unwrap_or_default();
        self.spend(commands.len() / 4 * variables.len());
        let is_one = |arg: &Word| {
            variables.iter().any(|(name, _)| arg.prefix().split('=').next() == Some(name))
        };
        !self.has_steps()
            || commands.iter().any(|it| {
                matches!(
                    it.program(),
                    Some("export" | "readonly" | "declare" | "typeset" | "unset")
                ) && it.argv().iter().any(is_one)
            })
    }

    /// Performs prefix assignments, and gives the variables as they were.
    fn export_for_command(
        &mut self,
        assignments: &[Assignment],
        state: &mut State,
    ) -> Vec<(SmolStr, Variable)> {
        let export = |assignment: &Assignment| {
            let name =
                state.shell.referent(&assignment.name).unwrap_or_else(|| assignment.name.clone());
            let before = state.shell.variable(&name);
            self.assignment(assignment, state);
            let export = if before.attribute.may_refuse() { Export::Unknown } else { Export::Yes };
            let mut variable = Variable { export, ..state.shell.variable(&name) };
            if let Some(Value::List(words)) = variable.values.only() {
                variable.values =
                    Choices::one(words.first().cloned().map_or(Value::Unknown, Value::Text));
            }
            state.shell_mut().env.insert(name.clone(), variable);
            (name, before)
        };
        assignments.iter().map(export).collect()
    }

    fn only_redirections(&mut self, expanded: Expanded, mut state: State) -> Flow {
        if !expanded.redirections.is_empty() {
            let call = self.call(Vec::new(), expanded.redirections, &mut state);
            // `$(< file)`
            if let [Redirection { mode: Mode::Read, path, .. }] = &call.redirections[..] {
                state.stdout.push(|| Stream::new(Source::File(call.clone(), path.clone())));
            }
            self.record(call, expanded.span, Role::Program);
        }
        Flow::either(state)
    }

    /// Runs what the command's name stands for. `written` is that name before expansion.
    fn named(&mut self, expanded: Expanded, written: Option<&syntax::Word>, state: State) -> Flow {
        if !state.shell.aliases.is_empty()
            && let Some(alias) = written.and_then(|written| self.alias(written, &state))
        {
            return self.run_alias(&alias, expanded, false, state);
        }
        let as_defined = self.as_user_defined(&expanded, written, &state);
        let mut flow = self.unaliased(expanded, state);
        flow.join_any(as_defined);
        flow
    }

    pub(super) fn unaliased(&mut self, expanded: Expanded, mut state: State) -> Flow {
        if !state.shell.functions.is_empty()
            && let Some(function) = self.function(&expanded.argv[0], expanded.span, &state)
        {
            let call = self.call(expanded.argv, expanded.redirections, &mut state);
            self.record(call.clone(), expanded.span, Role::Function);
            return self.call_function(&function, &call.argv[0], call.args(), expanded.span, state);
        }
        self.builtin_or_program(expanded, state)
    }

    pub(super) fn builtin_or_program(&mut self, expanded: Expanded, mut state: State) -> Flow {
        let name = expanded.argv.first().and_then(Word::known);
        let builtin = name.and_then(builtins::find).or_else(|| {
            name.and_then(zsh::find).filter(|_| self.as_zsh(Difference::Language, &state))
        });
        let call = self.call(expanded.argv, expanded.redirections, &mut state);
        let Some(builtin) = builtin else {
            if !state.shell.functions.is_empty() {
                self.handle_if_missing(&call, expanded.span, &mut state);
            }
            return self.program(call, expanded.span, state);
        };
        self.record(call.clone(), expanded.span, Role::Builtin);
        let invocation = Invocation {
            call: &call,
            args: call.args(),
            arrays: &expanded.arrays,
            span: expanded.span,
        };
        zsh::check_options(self, &invocation, &state);
        let is_refused = zsh::refuses(&invocation) && self.expects_zsh(&state);
        let refused = is_refused.then(|| {
            let mut state = state.clone();
            let missing = call.argv[usize::from(call.argv[0].is("command"))..].to_vec();
            self.handle_if_missing(
                &Call { argv: missing, ..Call::clone(&call) },
                expanded.span,
                &mut state,
            );
            Flow::fails(state)
        });
        let mut flow = builtin(self, &invocation, state);
        flow.join_any(refused);
        flow
    }

    /// `argv` as the shell in `state` would start it.
    pub(super) fn call(
        &mut self,
        argv: Vec<Word>,
        redirections: Vec<Redirection>,
        state: &mut State,
    ) -> Arc<Call> {
        let (cwd, path) = (self.cwd(state), self.tied_list("PATH", state));
        let mut env = state.shell.env.clone();
        if path.is_some() {
            env.put("PATH", path);
        }
        // zsh's `cdpath` changes `CDPATH`, which a child shell may find.
        if env.variable("cdpath").is_some()
            && (env.get("CDPATH").is_some() || state.shell.options.get("allexport") != Answer::No)
        {
            env.put("CDPATH", Some(Word::variable("CDPATH")));
        }
        self.call_in(argv, redirections, cwd, env, state)
    }

    /// A call of nothing, which stands for the shell's directory, environment and history.
    pub(super) fn here(&mut self, state: &mut State) -> Arc<Call> {
        self.call(Vec::new(), Vec::new(), state)
    }

    pub(super) fn call_in(
        &self,
        mut argv: Vec<Word>,
        redirections: Vec<Redirection>,
        cwd: Word,
        env: Environment,
        state: &State,
    ) -> Arc<Call> {
        // Git Bash runs `'C:\tools\git.exe'` too.
        if let Some(program) =
            argv.first_mut().filter(|it| cfg!(windows) && it.marked().contains('\\'))
        {
            *program = program.with_text(crate::platform::spelling(program.marked())).into_owned();
        }
        let mut call = Call {
            argv,
            cwd,
            env,
            redirections,
            input: state.stdin.given(),
            is_fed: state.stdin != Stream::Unfed,
            ports: self.streams.ports.clone(),
            is_traced: state.shell.options.get("xtrace") == Answer::Yes,
            follows_program: self.past.ran == Ran::Anything && state.detours == 0,
            whole_globs: self.past.whole_globs.clone(),
            found_missing: state.shell.found_missing.clone(),
            history: state.history.clone(),
            elsewhere: self.place.elsewhere,
            memo: Default::default(),
        };
        if call.is_fed && call.input.is_none() && crate::programs::forms::has_language(&call) {
            let text = self.text_of(&state.stdin, "standard input");
            call.input = Some(text).filter(|text| *text != Word::unknown("standard input"));
        }
        Arc::new(call)
    }

    /// The history once `call` has run.
    pub(super) fn history_with(&mut self, call: &Arc<Call>) -> History {
        if call.program() != Some("git") {
            let paths = call.args().iter().chain(call.redirections.iter().map(|file| &file.path));
            self.past.program_name_written |= paths
                .filter_map(Word::file_name)
                .any(|name| programs::is_listed(name, self.context));
        }
        self.past.calls += 1;
        History::after(call, self.past.calls)
    }
}
