//! Which tasks a name stands for.

use std::rc::Rc;

use serde_json::Value;

use super::{Kind, Runner, Scope, Task};
use crate::answer::{Known, Truth};
use crate::names::expand_braces;
use crate::programs::tasks::disk::selects;
use crate::programs::tasks::packages::Monorepo;
use crate::programs::tasks::plan::Planner;
use crate::programs::tasks::values::doubtful;
use crate::registry::tasks::{KeyRole, TaskTrait};
use crate::word::Word;

/// The group that stands for every package of a monorepo.
pub(super) const ANY_PACKAGE: &str = "*";

impl Runner<'_, '_, '_> {
    /// `names` one by one, if each may be a list such as `py{38,39},lint`.
    pub(super) fn listed(&self, names: Vec<Word>) -> Vec<Word> {
        let split = |list: Word| match list.known() {
            _ if !self.format.has(TaskTrait::Lists) => vec![list],
            Some(text) if text != "ALL" && !has_range(text) => {
                let lists: Vec<_> = text.lines().flat_map(expand_braces).collect();
                lists.iter().flat_map(|list| list.split(',')).map(|it| it.trim().into()).collect()
            }
            _ => vec![Word::unknown("a list of tasks")],
        };
        names.into_iter().flat_map(split).filter(|name| !name.is("")).collect()
    }

    /// Runs the tasks that `wanted` may stand for, and says whether there are any.
    pub(super) fn run_named(&mut self, wanted: &Word, caller: &Scope) -> Known<Truth> {
        // `web:build` is the task of a package, and nx may add a configuration: `web:build:ci`.
        if let Some(separator) = self.format.separator
            && let Some((package, name)) = wanted.split_once(separator)
            && self.packages.iter().any(|(own, _)| package.equals(own) != Truth::No)
        {
            let caller = Scope { group: Some(package), ..caller.clone() };
            for name in name.split_once(separator).map(|it| it.0).into_iter().chain([name]) {
                self.run_found(&name, &caller)?;
            }
        }
        self.run_found(wanted, caller)
    }

    fn run_found(&mut self, wanted: &Word, caller: &Scope) -> Known<Truth> {
        let mut found = self.find(wanted, caller.group.as_ref())?;
        let is_task = Truth::any(found.iter().map(|(_, truth)| truth.clone()));
        found.extend(self.base.clone().map(|base| (base.into(), !is_task.clone())));
        for (task, truth) in found {
            // An unknown name is the task's own, and a name that only the base has stays as it is.
            let is_own = task.name.is_empty() || task.name.contains(['*', '{']);
            let name = if is_own { wanted.clone() } else { task.name.as_str().into() };
            let hooks = self.format.hooks.iter().flatten();
            let hooks: Vec<Word> = hooks.map(|hook| hook.replace('*', &task.name).into()).collect();
            self.run_if(truth, |runner| {
                hooks.first().map_or(Ok(()), |before| runner.run_event(before, caller))?;
                runner.run_once(&task, &name, caller)?;
                hooks.last().map_or(Ok(()), |after| runner.run_event(after, caller))
            })?;
        }
        Ok(is_task)
    }

    /// Runs the tasks that have exactly this name, which the runner starts by itself.
    pub(super) fn run_event(&mut self, name: &Word, caller: &Scope) -> Known<()> {
        let caller = Scope { args: Vec::new(), ..caller.clone() };
        let mut found = self.find(name, caller.group.as_ref())?;
        found.retain(|(task, _)| caller.group.is_none() || task.scope.group == caller.group);
        found.into_iter().try_for_each(|(task, truth)| {
            self.run_if(truth, |runner| runner.run_once(&task, name, &caller))
        })
    }

    fn run_once(&mut self, task: &Task, name: &Word, caller: &Scope) -> Known<()> {
        let vars = caller.vars.skip(caller.outer_vars.unwrap_or(caller.vars.len()));
        let group = task.scope.group.clone().or(caller.group.clone());
        let mut key = vec![task.scope.root.clone(), task.value.to_string().into(), name.clone()];
        key.extend([task.name.as_str().into(), group.clone().unwrap_or_default()]);
        key.extend(caller.args.iter().chain([&caller.pasted]).cloned());
        key.extend(vars.iter().map(|(_, value)| value.clone()));
        self.plan.spend(key.iter().map(|word| 16 + word.marked().len()).sum())?;
        if !self.plan.is_first_visit(key) {
            return Ok(());
        }
        let (args, pasted) = (caller.args.clone(), caller.pasted.clone());
        let mut scope = Scope { name: name.clone(), args, pasted, group, ..task.scope.clone() };
        scope.vars.append(vars);
        if let Some(site) = &caller.inherited {
            scope.site = site.clone();
        }
        // A task that an environment inherits still names the tasks of that environment.
        if self.packages.is_empty() {
            scope.group = caller.group.clone();
        }
        self.nested(|runner| runner.run_task(task, scope))
    }

    /// The definitions of `wanted` that may run for `group`.
    fn find(&mut self, wanted: &Word, group: Option<&Word>) -> Known<Vec<(Rc<Task>, Truth)>> {
        self.plan.spend(16 * self.tasks.len())?;
        let all = |test: &dyn Fn(&Task) -> Truth| -> Vec<_> {
            let all = self.tasks.iter().map(|task| (task.clone(), test(task)));
            all.filter(|(_, truth)| *truth != Truth::No).collect()
        };
        let mut found = all(&|task| match self.format.has(TaskTrait::Globs) {
            true => selects(wanted, &task.name),
            false => wanted.equals(&task.name),
        });
        if found.iter().all(|(_, truth)| *truth != Truth::Yes) {
            found.extend(all(&|task| self.has_other_name(task, wanted)));
        }
        let in_group = |task: &Task| match (&task.scope.group, group) {
            (None, _) => Truth::Yes,
            // turbo runs a script of the root only if its settings have `//#name`.
            (Some(own), _) if own.is(Monorepo::ROOT) && !self.is_set_up(task) => Truth::No,
            (Some(_), Some(group)) if group.is(ANY_PACKAGE) => Truth::Yes,
            (Some(own), Some(group)) => group.equals(own.marked()),
            (Some(own), None) => {
                let packages = self.packages.iter().filter(|(name, _)| own.is(name));
                Truth::any(packages.map(|(_, is_selected)| is_selected.clone()))
            }
        };
        let doubt = || doubtful(format!("it is not known which definition of {wanted} applies"));
        // An environment that lacks the task may inherit it, mostly from the default one.
        let inherits = self.packages.is_empty()
            && group.is_some_and(|group| !group.is("default"))
            && found.iter().all(|(task, _)| in_group(task) != Truth::Yes);
        let is_only = found.len() == 1;
        let mut chosen: Vec<(Rc<Task>, Truth)> = Vec::new();
        for (task, truth) in found {
            let is_default = task.scope.group.as_ref().is_some_and(|own| own.is("default"));
            let truth = truth.and(|| match in_group(&task) {
                _ if inherits => Truth::from(is_only && is_default).or(doubt),
                _ if self.format.has(TaskTrait::Chooses) && !is_only => doubt(),
                truth => truth,
            });
            // mise runs a script beside the table of its name.
            let is_replaced = chosen.iter().any(|(first, truth)| {
                (&first.name, &first.scope.group) == (&task.name, &task.scope.group)
                    && *truth == Truth::Yes
                    && (task.kind != Kind::Script || first.scope.root != task.scope.root)
            });
            if truth != Truth::No && (self.format.has(TaskTrait::Merges) || !is_replaced) {
                self.plan.spend(chosen.len())?;
                chosen.push((task, truth));
            }
        }
        Ok(chosen)
    }

    /// Whether a table has the name and the group of `script`.
    fn is_set_up(&self, script: &Task) -> bool {
        let mut tables = self.tasks.iter().filter(|task| task.kind == Kind::Table);
        tables.any(|task| (&task.name, &task.scope.group) == (&script.name, &script.scope.group))
    }

    /// Whether `wanted` is an alias of `task`, fits a name such as `start:*` or `py{38,39}`, or is
    /// the namespace whose default it is.
    fn has_other_name(&self, task: &Task, wanted: &Word) -> Truth {
        let Some(text) = wanted.known() else {
            let is_pattern = task.name.contains(['*', '{']);
            return if is_pattern { Truth::Unknown(wanted.reason()) } else { Truth::No };
        };
        let short = text.strip_prefix(&task.scope.namespace);
        let mut aliases = self.values_with(KeyRole::Alias, &task.value).filter_map(Value::as_str);
        Truth::from(aliases.any(|alias| short == Some(alias)))
            .or(|| (task.name.strip_suffix(":default") == Some(text)).into())
            .or(|| fits(&task.name, |name| wanted.matches(name)))
    }
}

/// Whether `test` holds for any of the texts that the braces in `pattern` stand for.
pub(super) fn fits(pattern: &str, test: impl Fn(&str) -> Truth) -> Truth {
    if has_range(pattern) {
        return doubtful(format!("the range in {pattern} is not expanded"));
    }
    Truth::any(expand_braces(pattern).iter().map(|text| test(text)))
}

/// Whether `text` has braces such as those of `py3{9-13}`.
fn has_range(text: &str) -> bool {
    let is_range = |choices: &str| choices.contains('-') && !choices.contains(char::is_alphabetic);
    text.split('{').skip(1).filter_map(|rest| rest.split('}').next()).any(is_range)
}
