//! Lists and compound commands.

use super::Evaluator;
use super::state::{Flow, State};
use super::stream::Stream;
use crate::answer::Answer;
use crate::call::Value;
use crate::syntax::{
    self, Arm, ArmEnd, Branch, Command, Connector, Kind, List, Pipeline, Statement,
};

impl Evaluator<'_> {
    pub(super) fn list(&mut self, list: &List, state: State) -> Flow {
        self.statements(&list.statements, state)
    }

    pub(super) fn statements(&mut self, statements: &[Statement], mut state: State) -> Flow {
        let Some((last, others)) = statements.split_last() else {
            return Flow::succeeds(state);
        };
        for statement in others {
            state = self.statement(statement, state).merged();
            if self.budget.is_spent {
                break;
            }
        }
        self.statement(last, state)
    }

    fn statement(&mut self, statement: &Statement, mut state: State) -> Flow {
        if !statement.background {
            return self.and_or(&statement.pipelines, state);
        }
        let first_script = self.past.scripts.len();
        let job =
            self.subshell(state.clone(), |this, state| this.and_or(&statement.pipelines, state));
        self.past.background_scripts.extend(self.past.scripts.drain(first_script..));
        // What follows may start before the job has done anything.
        state.join(job.merged());
        Flow::succeeds(state)
    }

    fn and_or(&mut self, pipelines: &[Pipeline], state: State) -> Flow {
        let run = |this: &mut Self, at: usize, state| {
            let is_tested = at + 1 < pipelines.len() || pipelines[at].negated;
            if is_tested {
                this.tested(|this| this.pipeline(&pipelines[at], state))
            } else {
                this.untested(&pipelines[at], state)
            }
        };
        let mut flow = run(self, 0, state);
        for (at, pipeline) in pipelines.iter().enumerate().skip(1) {
            let is_or = pipeline.connector == Some(Connector::Or);
            let Flow { ok: goes_on, failed: skips } = if is_or { flow.negated() } else { flow };
            flow = run(self, at, goes_on);
            if is_or { flow.ok.join(skips) } else { flow.failed.join(skips) }
        }
        flow
    }

    /// Runs `walk` as a condition, where `set -e` does not apply.
    pub(super) fn tested(&mut self, walk: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = std::mem::replace(&mut self.active.in_condition, true);
        let flow = walk(self);
        self.active.in_condition = outer;
        flow
    }

    /// Runs a pipeline whose failure ends the shell under `set -e`.
    fn untested(&mut self, pipeline: &Pipeline, state: State) -> Flow {
        let exits =
            if self.active.in_condition { Answer::No } else { state.shell.options.get("errexit") };
        let mut flow = self.pipeline(pipeline, state);
        // Any other compound command fails through a command in it, which has had its turn.
        let has_own_status = |kind: &Kind| {
            matches!(
                kind,
                Kind::Simple { .. } | Kind::Subshell(_) | Kind::Test(_) | Kind::Arithmetic(_)
            )
        };
        if exits != Answer::No
            && (pipeline.stages.len() > 1 || has_own_status(&pipeline.stages[0].kind))
        {
            self.may_exit(&flow.failed);
            if exits == Answer::Yes {
                flow.failed = flow.failed.left_behind();
            }
        }
        flow
    }

    pub(super) fn command(&mut self, command: &Command, state: State) -> Flow {
        self.spend(4);
        if self.is_spent(command.span) {
            return Flow::either(state);
        }
        match &command.kind {
            Kind::Simple { assignments, words } if self.is_powershell() => self
                .each_choice(state, |this, state| {
                    this.powershell_command(command, assignments, words, state)
                }),
            Kind::Simple { assignments, words } => {
                let state =
                    if self.process.traps.is_empty() { state } else { self.interrupt(state) };
                self.each_choice(state, |this, state| {
                    this.simple(command, assignments, words, state)
                })
            }
            _ => self.nested_command(command, state),
        }
    }

    #[inline(never)]
    fn nested_command(&mut self, command: &Command, state: State) -> Flow {
        let skipped = state.clone();
        let flow = self.deeper(command.span, |this| {
            if command.redirects.is_empty() {
                return this.compound(command, state);
            }
            this.each_choice(state, |this, state| this.redirected_compound(command, state))
        });
        self.without_last_argument(flow.unwrap_or_else(|| Flow::either(skipped)))
    }

    /// Forgets `$_`, on which shells disagree after anything but a simple command.
    pub(super) fn without_last_argument(&self, flow: Flow) -> Flow {
        match self.past.reads_last_argument {
            true => flow.each_shell(|shell| shell.env.remove("_")),
            false => flow,
        }
    }

    pub(super) fn compound(&mut self, command: &Command, mut state: State) -> Flow {
        match &command.kind {
            Kind::Simple { .. } => self.command(command, state),
            Kind::Group(list) => self.list(list, state),
            Kind::Subshell(list) => self.subshell(state, |this, state| this.list(list, state)),
            Kind::If { branches, otherwise } => self.branches(branches, otherwise.as_ref(), state),
            Kind::While(branch) => self.conditional_loop(branch, false, state),
            Kind::Until(branch) => self.conditional_loop(branch, true, state),
            Kind::For { name, words, body, select } => {
                self.for_loop(name, words.as_deref(), body, *select, state)
            }
            Kind::ArithmeticFor { header, body } => self.arithmetic_loop(header, body, state),
            Kind::Case { subject, arms } => self.case(subject, arms, state),
            Kind::Test(words) => self.test(words, state),
            Kind::Arithmetic(expression) => {
                self.arithmetic_command(expression, &mut state);
                Flow::either(state)
            }
            Kind::Function { name, body } => {
                let flow = self.define_function(name, body, state);
                self.note_hook_function(name, command.span, &flow.ok);
                flow
            }
            Kind::Coproc { name, body } => self.coprocess(name.as_deref(), body, state),
            Kind::Try { body, handlers, finally } => self.attempt(body, handlers, finally, state),
            Kind::Invalid(commands) => self.unordered(commands, state),
        }
    }

    #[inline(never)]
    fn branches(
        &mut self,
        branches: &[Branch],
        otherwise: Option<&List>,
        mut state: State,
    ) -> Flow {
        let mut taken = None;
        for branch in branches {
            let condition = self.tested(|this| this.list(&branch.condition, state));
            self.list(&branch.body, condition.ok).add_to(&mut taken);
            state = condition.failed;
        }
        let mut flow = self.list(otherwise.unwrap_or(&List::default()), state);
        flow.join_any(taken);
        flow
    }

    #[inline(never)]
    fn case(&mut self, subject: &syntax::Word, arms: &[Arm], mut state: State) -> Flow {
        self.expand_for_effects(subject, &mut state);
        let (mut ends, mut falls_in) = (None, None::<State>);
        let mut may_match_none = true;
        for arm in arms {
            arm.patterns.iter().for_each(|pattern| self.expand_for_effects(pattern, &mut state));
            let mut entry = state.clone();
            if let Some(earlier) = falls_in.take() {
                entry.join(earlier);
            }
            let flow = self.list(&arm.body, entry);
            match arm.end {
                ArmEnd::Stop => {
                    may_match_none &=
                        !arm.patterns.iter().any(|pattern| pattern.bare() == Some("*"))
                }
                ArmEnd::FallThrough => falls_in = Some(flow.clone().merged()),
                ArmEnd::KeepTesting => state.join(flow.clone().merged()),
            }
            flow.add_to(&mut ends);
        }
        let mut flow = Flow::succeeds(if may_match_none { state } else { state.impossible() });
        flow.join_any(ends);
        flow
    }

    #[inline(never)]
    fn test(&mut self, words: &[syntax::Word], mut state: State) -> Flow {
        let is_negated = words.first().is_some_and(|word| word.bare() == Some("!"));
        if let [flag, path] = &words[usize::from(is_negated)..]
            && let Some(flag @ ("-L" | "-h" | "-e" | "-f" | "-s")) = flag.bare()
        {
            let path = self.without_choices(|this| this.expand_text(path, &mut state));
            let flow = self.test_file(flag, &path, state);
            return if is_negated { flow.negated() } else { flow };
        }
        let is_arithmetic = |word: &syntax::Word| {
            matches!(word.bare(), Some("-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge" | "-v"))
        };
        for (at, word) in words.iter().enumerate() {
            // A later test may be skipped, and with it whatever its expansions assign.
            let mut expanded = state.clone();
            let neighbours = [at.checked_sub(1).map(|at| &words[at]), words.get(at + 1)];
            if neighbours.into_iter().flatten().any(is_arithmetic)
                && !matches!(word.bare(), Some("!" | "&&" | "||" | "("))
            {
                self.arithmetic_command(word, &mut expanded);
            } else {
                self.expand_for_effects(word, &mut expanded);
            }
            state.join(expanded);
        }
        Flow::either(state)
    }

    #[inline(never)]
    fn coprocess(&mut self, name: Option<&str>, body: &Command, mut state: State) -> Flow {
        let piped = State { stdin: Stream::Unknown, stdout: Stream::Ignored, ..state.clone() };
        let job = self.subshell(piped, |this, state| this.command(body, state)).merged();
        state.history.join(&job.history);
        self.assign(name.unwrap_or("COPROC"), Value::unknown_list(), &mut state);
        Flow::succeeds(state)
    }

    /// The commands of a statement that is not valid: each may or may not run.
    #[inline(never)]
    fn unordered(&mut self, commands: &[Command], mut state: State) -> Flow {
        for command in commands {
            state.join(
                self.command(command, State { stdin: Stream::Unknown, ..state.clone() }).merged(),
            );
        }
        Flow::either(state)
    }
}
