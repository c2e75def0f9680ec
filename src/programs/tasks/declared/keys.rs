//! What the keys of a task do, by their roles.

use serde_json::{Map, Value};

use super::files::select;
use super::names::ANY_PACKAGE;
use super::{Kind, Runner, Scope, Task, not_understood};
use crate::answer::{Cause, Known, Truth};
use crate::fs::paths::parent;
use crate::programs::Code;
use crate::programs::command_line::{single_quoted, split_strictly, split_words};
use crate::programs::document::items;
use crate::programs::tasks::packages;
use crate::programs::tasks::plan::Planner;
use crate::programs::tasks::script::with_arguments;
use crate::programs::tasks::values::{data, trimmed};
use crate::registry::Role;
use crate::registry::tasks::{KeyRole, KeyRoles};
use crate::word::{Word, WordBuilder};

impl<'p> Runner<'p, '_, '_> {
    pub(super) fn run_task(&mut self, task: &Task, mut scope: Scope) -> Known<()> {
        let runner = self.plan.call.program().unwrap_or_default();
        if task.kind == Kind::PackageScript {
            return packages::run_in(runner, &task.name, &scope.args, &scope.root, self.plan);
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
    fn run_table(&mut self, table: &Value, mut scope: Scope) -> Known<()> {
        for key in table.as_object().into_iter().flat_map(Map::keys) {
            let is_it = |path: &str| matches!(path.split('.').next(), Some(own) if own == key || own == "*");
            if !self.format.keys().any(|(path, _)| is_it(path)) {
                self.plan.hide(not_understood(&format!("the key `{key}` of a task")), &scope.site);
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
        let keys = self
            .format
            .keys()
            .filter(move |(key, roles)| table.get(key).is_some() && roles.has(role));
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
                let doubt =
                    || Cause::Value.because(format!("it is not known whether `{path}` applies"));
                let runs =
                    if roles.has(KeyRole::Maybe) { Truth::Unknown(doubt()) } else { Truth::Yes };
                let applied = self.given(runs, |runner| runner.apply(path, roles, value, scope));
                applied.or_else(|reason| self.plan.isolate(reason, &scope.site))?;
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
            Some(Hidden) => return Err(not_understood(&format!("the key `{path}`"))),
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
                scope.given = args.collect::<Known<_>>()?;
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
    fn assign(&mut self, roles: KeyRoles, variables: &Value, scope: &mut Scope) -> Known<()> {
        let lines =
            variables.as_str().map(|text| self.lines_that_apply(text, scope)).unwrap_or_default();
        let pairs = lines.lines().filter_map(|line| line.split_once('='));
        let pairs: Map<_, _> =
            pairs.map(|(name, value)| (name.trim().into(), value.trim().into())).collect();
        for (name, value) in variables.as_object().unwrap_or(&pairs) {
            let value = self.variable(value, scope)?;
            if roles.has(KeyRole::Vars) {
                let given =
                    self.assignments.iter().rfind(|(own, _)| own == name && scope.name.is(""));
                scope
                    .vars
                    .push_back((name.clone(), given.map_or(value, |(_, given)| given.clone())));
            } else if !roles.has(KeyRole::Fallback) || self.plan.call.env.get(name).is_none() {
                scope.site.set(name, self.plan.plain(&value));
            }
        }
        Ok(())
    }

    /// The value of a variable, which may be a command's output: `{ sh: git describe }`.
    fn variable(&mut self, value: &Value, scope: &Scope) -> Known<Word> {
        match self.values_with(KeyRole::Output, value).next() {
            Some(command) => {
                let command = self.text(command, scope)?;
                self.plan.capture(&command, &scope.site)
            }
            None => self.text(value, scope),
        }
    }

    /// Gives a task's named parameters their defaults, or unknown values if it has arguments.
    fn bind(&mut self, parameters: &Value, scope: &mut Scope) -> Known<()> {
        let by_name =
            parameters.as_object().into_iter().flatten().map(|(name, it)| (Some(&**name), it));
        let listed = parameters.as_array().into_iter().flatten();
        let listed =
            listed.map(|it| (it.as_str().or(it["name"].as_str()).or(it["arg"].as_str()), it));
        let end = scope.args.iter().position(|word| word.is("--"));
        let own: Vec<_> = scope.args.drain(..end.map_or(scope.args.len(), |end| end + 1)).collect();
        for (name, parameter) in by_name.chain(listed) {
            let name = name.unwrap_or_default().replace('-', "_");
            let value = match own.is_empty() {
                true => self.value(&parameter["default"], scope)?,
                false => self.plan.computed_from(&name, &own),
            };
            scope.site.set(&name, &value);
            scope.vars.push_back((name, value));
        }
        Ok(())
    }

    /// Runs each command in `value`: a string, a table of further keys, or a list of those.
    fn run_steps(&mut self, roles: KeyRoles, value: &Value, scope: &mut Scope) -> Known<()> {
        let has_words = roles.has(KeyRole::Words) || roles.has(KeyRole::Joined);
        let is_one_command = has_words && value[0].is_string();
        let steps = if is_one_command { std::slice::from_ref(value) } else { items(value) };
        for (index, step) in steps.iter().enumerate() {
            self.has_placed_args = false;
            let text = match step {
                Value::Object(_) => {
                    let inner = Scope { outer_vars: Some(scope.vars.len()), ..scope.clone() };
                    self.nested(|runner| runner.run_table(step, inner))?;
                    continue;
                }
                Value::Array(words) if has_words => self.joined(roles, words, scope)?,
                Value::Array(_) => {
                    self.nested(|runner| runner.run_steps(roles, step, scope))?;
                    continue;
                }
                _ => {
                    let line = step.as_str().unwrap_or_default().trim_start();
                    let prefixes = self.format.prefixes.iter().rev();
                    match prefixes
                        .filter_map(|(old, new)| Some((new, line.strip_prefix(old)?)))
                        .next()
                    {
                        Some((new, rest)) if new == "@env" => {
                            self.assign(KeyRoles("env"), &rest.into(), scope)?;
                            continue;
                        }
                        Some((new, rest)) => self.text(&format!("{new}{rest}").into(), scope)?,
                        None => self.text(step, scope)?,
                    }
                }
            };
            let takes_args = roles.has(KeyRole::Args)
                || roles.has(KeyRole::LastArgs) && index + 1 == steps.len();
            let args = if takes_args && !self.has_placed_args { &scope.args[..] } else { &[] };
            let text = if scope.pasted.is("") {
                text
            } else {
                trimmed(&text).then(" ").then(&scope.pasted)
            };
            for line in if roles.has(KeyRole::Lines) { text.split('\n') } else { vec![text] } {
                self.run_line(roles, &trimmed(&line), args, scope)?;
            }
        }
        Ok(())
    }

    /// A list of words as one line. The arguments and a table may each become several words, and
    /// a word for a shell is quoted only if it has a blank.
    fn joined(&mut self, roles: KeyRoles, words: &[Value], scope: &Scope) -> Known<Word> {
        let (mut line, mut has_placed_args) = (WordBuilder::default(), false);
        for word in words {
            let text = self.text(word, scope)?;
            let has_args = std::mem::take(&mut self.has_placed_args);
            let is_syntax = roles.has(KeyRole::Shell) && !text.marked().contains(' ');
            let is_bare = has_args || word.is_object() || is_syntax || roles.has(KeyRole::Joined);
            line.push(&if is_bare { text } else { single_quoted(&text) }.then(" "));
            has_placed_args |= has_args;
        }
        self.has_placed_args = has_placed_args;
        Ok(line.finish())
    }

    fn run_line(
        &mut self,
        roles: KeyRoles,
        line: &Word,
        args: &[Word],
        scope: &Scope,
    ) -> Known<()> {
        if roles.has(KeyRole::Output) {
            return self.plan.capture(line, &scope.site).map(drop);
        }
        for line in self.plan.variants(line)?.iter().filter(|line| !line.is("")) {
            // A command whose program is not known is not taken for a task.
            let may_name_task = roles.has(KeyRole::Task)
                && (roles.all().next() == Some(KeyRole::Task) || !line.prefix().is_empty());
            let is_task = match may_name_task {
                true => self.run_reference(roles, &self.plan.plain(line), args, scope)?,
                false => Truth::No,
            };
            let runs = (!is_task).and(|| (!self.invocation.has_role(Role::Dry)).into());
            self.given(runs, |runner| runner.run_command(roles, line, args, scope))?;
        }
        Ok(())
    }

    fn run_command(
        &mut self,
        roles: KeyRoles,
        line: &Word,
        args: &[Word],
        scope: &Scope,
    ) -> Known<()> {
        let mut site = scope.site.clone();
        let argv = match roles.all().next() {
            Some(KeyRole::Shell) if line.prefix().starts_with("#!") => {
                site.pass(args);
                return self.plan.run_script(line, &site);
            }
            Some(KeyRole::Shell) => return self.plan.run(&with_arguments(line, args), &site),
            Some(KeyRole::Argv) => {
                let text = without_shell(&self.plan.plain(line));
                return self.plan.run(&with_arguments(text, args), &site);
            }
            Some(KeyRole::File) if line.is_url() => return Err(not_understood("a remote task")),
            Some(KeyRole::File) => {
                let path = self.plan.plain(line).path_from(&scope.root);
                site.set("MISE_TASK_DIR", parent(&path));
                vec![path]
            }
            Some(KeyRole::Subcommand) => {
                [&self.plan.call.argv[..1], &split_words(&self.plan.plain(line))].concat()
            }
            _ => return Ok(()),
        };
        self.plan.launch(Code::Argv([&argv, args].concat()), &site);
        Ok(())
    }

    /// Runs the task that `line` starts with, and says whether there is one.
    fn run_reference(
        &mut self,
        roles: KeyRoles,
        line: &Word,
        args: &[Word],
        scope: &Scope,
    ) -> Known<Truth> {
        let is_whole = self.tasks.iter().any(|task| line.is(&task.name));
        let words = if is_whole { vec![line.clone()] } else { split_words(line) };
        let Some((name, own)) = words.split_first() else { return Ok(Truth::No) };
        let is_only_task = roles.all().next() == Some(KeyRole::Task);
        if is_only_task && name.prefix().contains('=') {
            return Err(not_understood("a dependency with variables"));
        }
        let mut caller = scope.clone();
        if roles.has(KeyRole::Pastes) {
            caller.pasted = line.split_once(' ').filter(|_| !is_whole).unwrap_or_default().1;
        } else {
            // poe fills in variables here.
            let filled = |word: &Word| {
                if word.marked().contains('$') { data(word.marked()) } else { word.clone() }
            };
            caller.args = own.iter().map(filled).chain([&scope.given, args].concat()).collect();
        }
        if roles.has(KeyRole::Inherits) {
            caller.handed_down.get_or_insert_with(|| scope.site.clone());
        }
        if name.prefix().starts_with('.')
            && is_only_task
            && let Some((path, name)) = name.split_once(':')
        {
            self.run_elsewhere(&path.path_from(&scope.root), &name, &caller)?;
            return Ok(Truth::Yes);
        }
        // In a monorepo, `^build` is the task of the packages that this one depends on.
        if name.prefix().starts_with('^') || roles.has(KeyRole::Anywhere) {
            let name = name.strip_prefix("^").unwrap_or(name.clone());
            let doubt = Cause::Value.because("the packages that it depends on are not known");
            caller.group = Some(ANY_PACKAGE.into());
            self.given(Truth::Unknown(doubt), |runner| runner.run_named(&name, &caller).map(drop))?;
            return Ok(Truth::Yes);
        }
        // In an included file, `:build` is a task of the file that includes it.
        let name = name
            .strip_prefix(":")
            .unwrap_or_else(|| Word::from(scope.namespace.as_str()).then(name));
        self.run_named(&name, &caller)
    }
}

/// Shell code for a command that its runner splits into words itself. Such runners fill in
/// variables and some expand globs, so a word without other syntax is left to the shell.
fn without_shell(line: &Word) -> Word {
    const MAX_HASHES: usize = 8;
    let without_comment = |line: Word| {
        let starts = line.marked().match_indices('#').map(|(at, _)| line.slice(..at));
        let is_before_comment = |start: &Word| {
            start.marked().chars().last().is_none_or(char::is_whitespace)
                && split_strictly(start).is_some()
        };
        starts.take(MAX_HASHES).find(is_before_comment).unwrap_or(line.clone())
    };
    let lines: Vec<_> = line.split('\n').into_iter().map(without_comment).collect();
    let is_plain =
        |text: &str| text.chars().all(|c| c.is_alphanumeric() || "$_{}*?/.-=:".contains(c));
    let words = split_words(&Word::join(&lines, " "));
    // tox ignores the exit status after a `-`, and inverts it after a `!`.
    let words = words.iter().skip_while(|word| word.is("-") || word.is("!"));
    let words = words.enumerate().map(|(index, word)| match word.known() {
        Some(known) if is_plain(known) && index == 0 => known.trim_start_matches('-').into(),
        Some(known) if is_plain(known) && !known.is_empty() => word.clone(),
        _ => with_arguments("", std::slice::from_ref(word)),
    });
    Word::join(&words.collect::<Vec<_>>(), " ")
}
