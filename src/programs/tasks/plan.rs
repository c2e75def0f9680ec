//! What every task runner shares: the launches found so far, and the budget.

use std::collections::HashSet;

use super::script;
use super::values::Choice;
use crate::answer::{Cause, Known, Reason, Truth};
use crate::call::{Call, program_name};
use crate::programs::command_line::split_words;
pub(super) use crate::programs::launch::not_followed;
use crate::programs::{Code, EnvChange, Launch, Route, Shell, Surroundings, Via};
use crate::registry::{self, Entry, Handler};
use crate::word::Word;
use crate::world::Limits;

/// What one call of a task runner will run.
pub(super) struct Plan<'a> {
    pub call: &'a Call,
    pub disk: &'a dyn Surroundings,
    pub choices: Vec<Choice>,
    pub launches: Vec<Launch>,
    /// Why what is launched from now on may not be run.
    doubt: Option<Reason>,
    /// The commands whose output was asked for, each with its directory and whether in doubt.
    pub captured: HashSet<(Word, Word, bool)>,
    /// The tasks that were reached, each with whether that was in doubt.
    visited: HashSet<(Vec<Word>, bool)>,
    depth: usize,
}

/// Where and how the lines of one task run.
#[derive(Clone, Debug)]
pub(super) struct Site {
    pub via: Via,
    pub directory: Word,
    pub env: Vec<EnvChange>,
    pub shell: Shell,
    /// The words before the text, when they start something other than a shell.
    pub interpreter: Vec<Word>,
}

impl Site {
    /// `name` is what a person would call the task: `make test`.
    pub fn new(name: &str, directory: Word) -> Site {
        let via = Via::new(Route::Task, name.to_owned());
        Site { via, directory, env: Vec::new(), shell: Shell::default(), interpreter: Vec::new() }
    }

    pub fn renamed(&self, name: &str) -> Site {
        Site { via: Via::new(Route::Task, name.to_owned()), ..self.clone() }
    }

    pub fn set(&mut self, name: &str, value: impl Into<Word>) {
        self.env.push(EnvChange::Set(name.into(), value.into()));
    }

    /// The value that the lines find under `name`.
    pub fn variable(&self, name: &str, call: &Call) -> Option<Word> {
        let set = self.env.iter().rev().find_map(|change| match change {
            EnvChange::Set(own, value) if own == name => Some(value.clone()),
            _ => None,
        });
        set.or_else(|| call.env.get(name))
    }

    /// Gives the shell `args` as `$1` and so on.
    pub fn pass(&mut self, args: &[Word]) {
        self.shell.args = std::iter::once("sh".into()).chain(args.iter().cloned()).collect();
    }

    /// Has `command` run the lines. One that is not known is taken to be a shell.
    pub fn interpret_with(&mut self, command: Vec<Word>) {
        let is_shell = |word: &Word| {
            let handler = |name| registry::find(name).and_then(Entry::handler);
            program_name(word).is_none_or(|name| handler(name) == Some(Handler::Shell))
        };
        // With `sh ./wrapper` or `sh -c 'code'`, the shell runs something else than the line.
        let is_option = |pair: &[Word]| {
            pair[1].prefix().starts_with(['-', '+'])
                || pair[1].known().is_none()
                || pair[0].marked().ends_with(['o', 'O'])
        };
        let shell = command.iter().position(is_shell);
        let is_plain = shell.is_some_and(|at| {
            command[at..].windows(2).all(is_option) || command[at].known().is_none()
        });
        self.interpreter = if is_plain { Vec::new() } else { command };
    }
}

/// A plan, or a runner that holds one beside its own state.
pub(super) trait Planner<'a>: Sized {
    fn plan(&mut self) -> &mut Plan<'a>;

    /// Does `work` one level deeper.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Known<T>) -> Known<T> {
        let plan = self.plan();
        let limit = plan.call.context().limits().nesting;
        plan.spend(0)?;
        if plan.depth >= limit {
            return Err(Limits::exceeded("nesting", limit));
        }
        plan.depth += 1;
        let result = crate::stack::with_room(plan.depth, || work(self));
        self.plan().depth -= 1;
        result
    }

    /// Does `work` unless `runs` is false. Where that is unknown, what it launches is in doubt.
    fn run_if(&mut self, runs: Truth, work: impl FnOnce(&mut Self) -> Known<()>) -> Known<()> {
        match runs {
            Truth::No => Ok(()),
            Truth::Yes => work(self),
            Truth::Unknown(reason) => {
                let outer = self.plan().doubt.replace(reason);
                let result = work(self);
                self.plan().doubt = outer;
                result
            }
        }
    }

    /// Applies `function` to each text that `text` may be.
    fn map_variants(
        &mut self,
        text: &Word,
        mut function: impl FnMut(&mut Self, &Word) -> Known<Word>,
    ) -> Known<Word> {
        let texts = self.plan().variants(text)?;
        let results: Known<Vec<_>> = texts.iter().map(|text| function(self, text)).collect();
        Ok(self.plan().either(results?))
    }
}

impl<'a> Planner<'a> for Plan<'a> {
    fn plan(&mut self) -> &mut Plan<'a> {
        self
    }
}

impl<'a> Plan<'a> {
    pub fn new(call: &'a Call, disk: &'a dyn Surroundings) -> Plan<'a> {
        let (choices, launches, doubt, captured, visited, depth) = Default::default();
        Plan { call, disk, choices, launches, doubt, captured, visited, depth }
    }

    /// Has `runner` fill in the plan, and adds that to `launches`. An error becomes a gap.
    pub fn finish<T>(
        mut self,
        runner: impl FnOnce(&mut Self) -> Known<T>,
        launches: &mut Vec<Launch>,
    ) -> Option<T> {
        let result = runner(&mut self);
        let result = result.map_err(|why| self.add_gap(why, &Site::new(self.runner(), "".into())));
        launches.append(&mut self.launches);
        result.ok()
    }

    /// The name of the runner's program.
    pub fn runner(&self) -> &'a str {
        self.call.program().unwrap_or_default()
    }

    /// The registry's entry for the runner.
    pub fn entry(&self) -> Known<Entry<'static>> {
        registry::find(self.runner()).ok_or_else(|| not_followed("this task runner"))
    }

    /// Counts one step that handles `bytes` of text.
    pub fn spend(&self, bytes: usize) -> Known<()> {
        let limit = self.call.context().limits().steps;
        if self.disk.spend(1 + bytes / 16) { Ok(()) } else { Err(Limits::exceeded("steps", limit)) }
    }

    pub fn is_in_doubt(&self) -> bool {
        self.doubt.is_some()
    }

    /// Whether the task that `key` names, with its arguments, has yet to run. Each runs once.
    pub fn is_first_visit(&mut self, key: Vec<Word>) -> bool {
        !self.visited.contains(&(key.clone(), false))
            && self.visited.insert((key, self.is_in_doubt()))
    }

    pub fn launch(&mut self, code: Code, site: &Site) -> &mut Launch {
        self.launches.push_mut(Launch {
            directory: Some(site.directory.clone()),
            env: site.env.clone(),
            doubt: self.doubt.clone(),
            ..Launch::new(code, site.via.clone())
        })
    }

    /// Launches `argv` unless `runs` is false.
    pub fn start(&mut self, runs: Truth, argv: Vec<Word>, site: &Site) -> Known<()> {
        self.spend(0)?;
        self.run_if(runs, |plan| {
            plan.launch(Code::Argv(argv), site);
            Ok(())
        })
    }

    /// Leaves a gap for one line or task that could not be followed.
    pub fn add_gap(&mut self, reason: Reason, site: &Site) {
        let code = Code::Hidden(reason);
        if self.launches.last().is_none_or(|last| last.code != code) {
            self.launches.push(Launch::new(code, site.via.clone()));
        }
    }

    /// Turns an error into a gap so that the work can go on, unless a limit was reached.
    pub fn recover(&mut self, reason: Reason, site: &Site) -> Known<()> {
        if reason.cause() == Cause::Limit {
            return Err(reason);
        }
        self.add_gap(reason, site);
        Ok(())
    }

    /// Has a shell run each text that `text` may be.
    pub fn run(&mut self, text: &Word, site: &Site) -> Known<()> {
        for text in self.variants(text)?.iter().filter(|text| !text.marked().trim().is_empty()) {
            self.spend(text.marked().len() + 16 * site.env.len())?;
            let mut site = site.clone();
            let code = if site.interpreter.is_empty() {
                Code::Text(script::code(text, self, &mut site.env), site.shell.clone())
            } else {
                Code::Argv([&site.interpreter[..], &[self.plain(text)]].concat())
            };
            self.launch(code, &site);
        }
        Ok(())
    }

    /// Runs `text` as a script, which may name its interpreter on a `#!` line.
    pub fn run_script(&mut self, text: &Word, site: &Site) -> Known<()> {
        let Some((line, body)) = text.strip_prefix("#!").and_then(|text| text.split_once('\n'))
        else {
            return self.run(text, site);
        };
        let mut site = site.clone();
        site.interpret_with(split_words(&self.plain(&line)));
        if site.interpreter.is_empty() {
            return self.run(&body, &site);
        }
        let body = self.plain(&body);
        let argv = [&site.interpreter[..], &["/dev/stdin".into()]].concat();
        self.launch(Code::Argv(argv), &site).stdin = Some(body);
        Ok(())
    }
}
