//! Runners that keep commands under the keys of a TOML, YAML, JSON or INI file.
//!
//! The entry's [`TaskFormat`] says which files to look for ([`files`]), where tasks are defined in
//! them ([`definitions`]), what each key of a task means ([`keys`], [`steps`]) and what a placeholder
//! stands for ([`template`]). This file goes from the words of a call to the tasks that they name
//! ([`names`]).

mod definitions;
mod files;
mod keys;
mod names;
mod scripts;
mod steps;
mod template;

use std::rc::Rc;

use serde_json::Value;

use super::plan::{Plan, Planner, Site, not_followed};
use crate::answer::{Cause, Known, Reason, Truth};
use crate::programs::command_line::split_words;
use crate::programs::invocation::Invocation;
use crate::registry::tasks::{TaskFormat, TaskTrait};
use crate::registry::{Handler, Role, Runs, with_roles};
use crate::word::Word;

/// One call of a runner.
struct Runner<'p, 'a, 'i> {
    plan: &'p mut Plan<'a>,
    format: &'p TaskFormat,
    invocation: &'p Invocation<'i>,
    /// Those that win come first.
    tasks: Vec<Rc<Task>>,
    /// What a task has for the keys that it lacks, and a name without a task has for all.
    base: Option<Task>,
    /// The files' own list of the tasks that run if none is named.
    defaults: Vec<Word>,
    /// `NAME=VALUE` among the words. They replace the variables at the top of a file.
    assignments: Vec<(String, Word)>,
    /// The packages of a monorepo, and whether the call selects each.
    packages: Vec<(String, Truth)>,
    /// The files whose includes are being followed, outermost first.
    including: Vec<Word>,
    /// Whether a placeholder has used the arguments in the line in hand.
    has_placed_args: bool,
}

#[derive(Clone)]
struct Task {
    name: String,
    value: Value,
    kind: Kind,
    /// What its file has set up, with the task's own group.
    scope: Scope,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Table,
    /// An executable in a directory of tasks.
    Script,
    /// A script of `package.json`.
    PackageScript,
}

/// What is in effect at one place in a file.
#[derive(Clone)]
struct Scope {
    site: Site,
    document: Rc<Value>,
    /// The directory of the file.
    root: Word,
    /// The directory of the file that includes it, or the root of the monorepo.
    top: Word,
    /// The directory that its commands run in, unless a task names another from there.
    base: Word,
    /// What the names of an included file's tasks start with: `docs:`.
    namespace: String,
    /// The package or the environment whose tasks are meant.
    group: Option<Word>,
    /// The task in hand, as it was named, and its arguments.
    name: Word,
    args: Vec<Word>,
    /// Text that is added to each of its commands.
    pasted: Word,
    /// The arguments for a task that the table in hand names.
    next_args: Vec<Word>,
    /// The directory and environment for a task that is named here, in place of its file's.
    inherited: Option<Site>,
    /// The values for templates. The last of a name counts.
    vars: imbl::Vector<(String, Word)>,
    /// In a table inside a task: how many `vars` precede its own, which a task that it names gets.
    outer_vars: Option<usize>,
    /// In a loop, a name that nothing sets may be the loop's variable.
    is_in_loop: bool,
}

/// As [`not_followed`], with a cause that a policy lets pass by default. Such a task is the
/// project's own code, and no more suspect than a script in another language.
fn out_of_sight(what: &str) -> Reason {
    not_followed(what).with_cause(Cause::OutOfSight)
}

/// Plans the tasks that `invocation` names, and says whether there is one in place of its command.
pub(super) fn plan(plan: &mut Plan, invocation: &Invocation) -> Known<Truth> {
    let (program, entry) = (invocation.program, invocation.entry);
    // `turbo build` is short for `turbo run build`.
    if let Some((at, _)) = invocation.unlisted_subcommand.filter(|_| entry.implies(Role::Task))
        && entry.subcommand("run").is_some_and(|run| run.implies(Role::Task))
    {
        let words = [&invocation.words[..at], &["run".into()], &invocation.words[at..]].concat();
        return self::plan(plan, &Invocation::read(program, &words));
    }
    let events =
        entry.implied_value(Role::Lifecycle).filter(|_| !invocation.has_role(Role::NoHooks));
    let runs_tasks = entry.implies(Role::Task) || events.is_some();
    if !runs_tasks || invocation.has_role(Role::NoRun) || invocation.only_helps() {
        return Ok(Truth::No);
    }
    let Some(format) = program.task_format() else { return Ok(Truth::No) };
    let (mut names, args) = words(invocation, &format);
    if names.first().is_some_and(|name| names_file(name, invocation)) {
        return Ok(Truth::No);
    }
    let is_assignment = |name: &mut Word| name.prefix().contains('=');
    let assignments = names.extract_if(.., is_assignment).filter_map(|word| word.split_once('='));
    let assignments = assignments.map(|(name, value)| (name.marked().into(), value)).collect();
    let mut runner = Runner {
        plan,
        format: &format,
        invocation,
        assignments,
        tasks: Vec::new(),
        base: None,
        defaults: Vec::new(),
        packages: Vec::new(),
        including: Vec::new(),
        has_placed_args: false,
    };
    let is_task = runner.run(names, &args, events.unwrap_or(""))?;
    // In `pixi run 'test && ls'`, the rest may still reach a shell.
    let is_code = |word: &&Word| word.marked().contains([';', '&', '|', '(', '`', '>', '\n']);
    let code = invocation.rest.first().copied().filter(is_code);
    Ok(is_task.and(|| code.is_none().into()))
}

/// The names of the tasks, and their arguments.
fn words(invocation: &Invocation, format: &TaskFormat) -> (Vec<Word>, Vec<Word>) {
    let mut words: Vec<_> = match invocation.unlisted_subcommand {
        Some((at, _)) => invocation.words[at..].to_vec(),
        None => invocation.rest.iter().copied().cloned().collect(),
    };
    let entry = invocation.entry;
    let has_role = |roles| Role::all(roles).any(|role| role == Role::Task);
    let options = entry.spec().definitions().filter_map(|option| option.role());
    if !entry.implies(Role::Task) {
        return Default::default();
    } else if options.chain(entry.operands().map(|(_, roles)| roles)).any(has_role) {
        let after_dashes = invocation.words.splitn(2, |word| word.is("--")).nth(1);
        let args = after_dashes.unwrap_or_default().to_vec();
        return (invocation.role_values(Role::Task).cloned().collect(), args);
    } else if with_roles(&format.variables).any(|(_, roles)| has_role(roles)) {
        return (Vec::new(), invocation.words.to_vec());
    }
    // `pixi run 'test -x'` is `pixi run test -x`.
    if let ([only], Runs::Either) = (&words[..], entry.runs()) {
        words = split_words(only);
    }
    let args = words.split_off(words.len().min(1));
    (words, args)
}

/// Whether `name` is the path of a program or a script, so that no file of tasks need be read.
fn names_file(name: &Word, invocation: &Invocation) -> bool {
    let is_deno_run = invocation.entry.path() == "deno run";
    invocation.entry.runs() != Runs::Nothing && name.marked().contains('/')
        || is_deno_run && (name.marked().contains(['.', '/']) || name.is("-"))
}

impl<'a> Planner<'a> for Runner<'_, 'a, '_> {
    fn plan(&mut self) -> &mut Plan<'a> {
        self.plan
    }
}

impl Runner<'_, '_, '_> {
    fn run(&mut self, mut names: Vec<Word>, args: &[Word], events: &str) -> Known<Truth> {
        if names.is_empty() {
            names.extend(self.setting(Role::Task));
        }
        if names.is_empty() && events.is_empty() && self.format.default.is_none() {
            return Ok(Truth::No);
        }
        let scope = self.load(args)?;
        self.note_changes(&names, &scope);
        for event in events.split_whitespace() {
            self.run_event(&event.into(), &scope)?;
        }
        if self.invocation.has_role(Role::AnyTask) {
            names.push(Word::unknown("the tasks that the options select"));
        }
        if names.is_empty() && self.invocation.entry.implies(Role::Task) {
            names = std::mem::take(&mut self.defaults);
            let default = self.format.default.as_deref().filter(|_| names.is_empty());
            names.extend(default.map(Word::from));
        }
        // mise takes several tasks, each with its arguments: `mise run a -x ::: b`.
        let is_mise = self.invocation.handler() == Some(Handler::Mise);
        let mut parts = args.split(|word| is_mise && word.is(":::"));
        let first = parts.next().unwrap_or_default();
        let names = self.listed(names);
        let calls =
            names.iter().map(|name| (name, first)).chain(parts.filter_map(<[_]>::split_first));
        let mut found = Truth::No;
        for (name, args) in calls {
            let drops = self.format.has(TaskTrait::DropsDashes);
            let args = args.strip_prefix(&["--".into()]).filter(|_| drops).unwrap_or(args);
            let is_task = self.run_named(name, &Scope { args: args.to_vec(), ..scope.clone() })?;
            found = found.or(|| is_task);
        }
        Ok(found)
    }

    /// The value of the option with `role`, or else of the runner's variable with it.
    fn setting(&self, role: Role) -> Option<Word> {
        let mut variables = with_roles(&self.format.variables).filter(|it| it.1 == role.name());
        let given = self.invocation.role_value(role).cloned();
        given.or_else(|| variables.find_map(|(name, _)| self.plan.call.env.get(name)))
    }

    /// Leaves a gap for each option or variable that changes the tasks in a way that is not followed.
    fn note_changes(&mut self, names: &[Word], scope: &Scope) {
        let options = self.invocation.with_role(Role::OtherTasks).map(|it| it.definition.name());
        for option in options {
            self.plan.add_gap(out_of_sight(&format!("the option {option}")), &scope.site);
        }
        let task = names.first().map_or("", Word::marked).to_uppercase().replace('-', "_");
        for (name, role) in with_roles(&self.format.variables) {
            let name = name.replace('*', &task);
            let what = format!("the variable {name}");
            match Role::named(role).filter(|_| self.plan.call.env.get(&name).is_some()) {
                Some(Role::OtherTasks) => self.plan.add_gap(out_of_sight(&what), &scope.site),
                Some(Role::Hidden) => self.plan.add_gap(not_followed(&what), &scope.site),
                _ => {}
            }
        }
    }
}
