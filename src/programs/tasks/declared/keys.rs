//! What the keys of a task do, by their roles.

use serde_json::{Map, Value};

use super::files::select;
use super::{Kind, Runner, Scope, Task, out_of_sight};
use crate::answer::{Known, Truth};
use crate::programs::command_line::split_words;
use crate::programs::document::items;
use crate::programs::tasks::packages;
use crate::programs::tasks::plan::Planner;
use crate::programs::tasks::values::{data, doubtful};
use crate::registry::Role;
use crate::registry::tasks::{KeyRole, KeyRoles};
use crate::word::Word;

impl<'p> Runner<'p, '_, '_> {
    pub(super) fn run_task(&mut self, task: &Task, mut scope: Scope) -> Known<()> {
        if task.kind == Kind::PackageScript {
            return packages::run_in(&task.name, &scope.args, &scope.root, self.plan);
        }
        let name = format!("{} {}", self.invocation.entry.path(), scope.name);
        scope.site = scope.site.renamed(&name);
        if self.invocation.has_role(Role::PackageBin) {
            scope.site.env.extend(packages::path_with_dependencies(&scope.root, self.plan));
        }
        self.export(&mut scope)?;
        let short = if task.value.is_array() { &self.format.list } else { &self.format.string };
        let mut table = match &task.value {
            Value::Object(table) => table.clone(),
            Value::Null => Map::new(),
            value => Map::from_iter([(short.clone(), value.clone())]),
        };
        for (key, value) in self.base.iter().filter_map(|base| base.value.as_object()).flatten() {
            table.entry(key).or_insert_with(|| value.clone());
        }
        self.run_table(&table.into(), scope)
    }

    /// Runs a task, or a table inside one. A key that is not listed leaves a gap.
    pub(super) fn run_table(&mut self, table: &Value, mut scope: Scope) -> Known<()> {
        for key in table.as_object().into_iter().flat_map(Map::keys) {
            let is_it = |path: &str| matches!(path.split('.').next(), Some(own) if own == key || own == "*");
            if !self.format.keys().any(|(path, _)| is_it(path)) {
                self.plan.add_gap(out_of_sight(&format!("the key `{key}` of a task")), &scope.site);
            }
        }
        self.apply_keys(table, self.format.keys(), &mut scope)
    }

    /// The values of the keys of `table` that have `role`.
    pub(super) fn values_with<'v>(
        &self,
        role: KeyRole,
        table: &'v Value,
    ) -> impl Iterator<Item = &'v Value> + use<'v, 'p> {
        let keys = self.format.keys();
        let keys = keys.filter(move |(key, roles)| table.get(key).is_some() && roles.has(role));
        keys.flat_map(move |(key, _)| items(&table[key]))
    }

    /// Puts each of `keys` that `table` has into effect, in their order.
    pub(super) fn apply_keys<'k>(
        &mut self,
        table: &Value,
        keys: impl Iterator<Item = (&'k str, KeyRoles<'k>)>,
        scope: &mut Scope,
    ) -> Known<()> {
        for (path, roles) in keys.filter(|(_, roles)| !roles.0.is_empty()) {
            let mut found = select(table, path);
            // What the default environment sets holds in the others too, unless they set it.
            let own =
                |group: &str| scope.group.as_ref().is_none_or(|it| it.equals(group) != Truth::No);
            found.retain(|it| it.group.is_none_or(|group| group == "default" || own(group)));
            found.sort_by_key(|it| it.group != Some("default"));
            for value in found.iter().map(|it| it.value) {
                self.plan.spend(0)?;
                let doubt = || doubtful(format!("it is not known whether `{path}` applies"));
                let runs = Truth::from(!roles.has(KeyRole::Maybe)).or(doubt);
                let applied = self.run_if(runs, |runner| runner.apply(path, roles, value, scope));
                applied.or_else(|reason| self.plan.recover(reason, &scope.site))?;
            }
        }
        Ok(())
    }

    fn apply(
        &mut self,
        path: &str,
        roles: KeyRoles,
        value: &Value,
        scope: &mut Scope,
    ) -> Known<()> {
        use KeyRole::*;
        match roles.all().next() {
            Some(Shell | Argv | Subcommand | File | Task | Output) => {
                self.run_steps(roles, value, scope)?
            }
            Some(Hidden) => return Err(out_of_sight(&format!("the key `{path}`"))),
            Some(Dir) => {
                let directory = self.plan.call.expand_home(self.value(value, scope)?);
                scope.site.directory = directory.path_from(&scope.base);
            }
            Some(Env | Vars) => {
                items(value).iter().try_for_each(|it| self.assign(roles, it, scope))?
            }
            Some(Path) => {
                for item in items(value).iter().rev() {
                    let directory = self.value(item, scope)?.path_from(&scope.root);
                    let others = scope.site.variable("PATH", self.plan.call).unwrap_or_default();
                    scope.site.set("PATH", directory.then(":").then(others));
                }
            }
            Some(Interpreter) if value.is_string() && value != "posix" => {
                let mut command = split_words(&self.value(value, scope)?);
                command.extend((command.len() == 1).then(|| "-c".into()));
                scope.site.interpret_with(command);
            }
            Some(Parameters) if scope.outer_vars.is_none() => self.bind(value, scope)?,
            Some(Parameters | Arguments) if scope.outer_vars.is_some() => {
                let args = items(value).iter().map(|arg| self.value(arg, scope));
                scope.next_args = args.collect::<Known<_>>()?;
            }
            Some(Loop) => {
                let each = items(value).iter().map(|item| self.variable(item, scope));
                let each = each.collect::<Known<Vec<_>>>()?;
                let item =
                    if value.is_array() { self.plan.either(each) } else { data("a loop's item") };
                scope.vars.push_back(("ITEM".into(), item));
                scope.is_in_loop = true;
            }
            _ => {}
        }
        Ok(())
    }

    /// Sets the variables of a table, or of lines of `NAME=VALUE`.
    pub(super) fn assign(
        &mut self,
        roles: KeyRoles,
        variables: &Value,
        scope: &mut Scope,
    ) -> Known<()> {
        let lines =
            variables.as_str().map(|text| self.lines_that_apply(text, scope)).unwrap_or_default();
        let pairs = lines.lines().filter_map(|line| line.split_once('='));
        let pairs: Map<_, _> =
            pairs.map(|(name, value)| (name.trim().into(), value.trim().into())).collect();
        for (name, value) in variables.as_object().unwrap_or(&pairs) {
            let value = self.variable(value, scope)?;
            if roles.has(KeyRole::Vars) {
                let is_at_top = scope.name.is("");
                let given = self.assignments.iter().rfind(|(own, _)| own == name && is_at_top);
                scope.vars.push_back(given.cloned().unwrap_or((name.clone(), value)));
            } else if !roles.has(KeyRole::Fallback) || self.plan.call.env.get(name).is_none() {
                scope.site.set(name, self.plan.plain(&value));
            }
        }
        Ok(())
    }

    /// The value of a variable, which may be a command's output: `{ sh: git describe }`.
    fn variable(&mut self, value: &Value, scope: &Scope) -> Known<Word> {
        let command = self.values_with(KeyRole::Output, value).next();
        let text = self.text(command.unwrap_or(value), scope)?;
        if command.is_some() { self.plan.capture(&text, &scope.site) } else { Ok(text) }
    }

    /// Gives a task's named parameters their values. Those are unknown if it is given any option.
    fn bind(&mut self, parameters: &Value, scope: &mut Scope) -> Known<()> {
        let by_name =
            parameters.as_object().into_iter().flatten().map(|(name, it)| (Some(&**name), it));
        let listed = parameters.as_array().into_iter().flatten();
        let listed =
            listed.map(|it| (it.as_str().or(it["name"].as_str()).or(it["arg"].as_str()), it));
        let end = scope.args.iter().position(|word| word.is("--"));
        let own: Vec<_> = scope.args.drain(..end.map_or(scope.args.len(), |end| end + 1)).collect();
        let parameters: Vec<_> = by_name.chain(listed).collect();
        // poe marks its positional parameters, and pixi has no others.
        let has_marks = parameters.iter().any(|(_, it)| it.get("positional").is_some());
        let is_operand = |word: &Word| word.known().is_some_and(|text| !text.starts_with('-'));
        let is_plain =
            own.iter().all(is_operand) && parameters.iter().all(|(_, it)| it["multiple"].is_null());
        let mut operands = own.iter();
        for (name, parameter) in parameters {
            let name = name.unwrap_or_default().replace('-', "_");
            let is_positional = !has_marks
                || parameter.get("positional").is_some_and(|it| it != false && it != "false");
            let value = match is_positional.then(|| operands.next()).flatten() {
                _ if !is_plain && !own.is_empty() => self.plan.computed_from(&name, &own),
                Some(operand) => operand.clone(),
                None => self.value(&parameter["default"], scope)?,
            };
            scope.site.set(&name, &value);
            scope.vars.push_back((name, value));
        }
        Ok(())
    }
}
