//! mise's tasks: those of its configuration files, and the files in its task directories.

mod config;
mod template;

use std::collections::HashSet;

use toml::Value;

use self::config::{Level, Task, items};
use self::template::{Template, scalar};
use super::disk::{join, matches};
use super::plan::{Plan, Planner, Site};
use super::script::with_arguments;
use crate::answer::{Cause, Known, Truth};
use crate::names::is_among;
use crate::programs::command_line::split_words;
use crate::programs::paths::parent;
use crate::programs::{Code, EnvChange, Shell};
use crate::registry::Role;
use crate::word::Word;

/// The commands that run no task. Any other word is a task's name.
const COMMANDS: &str = "activate alias b backends bin-paths cache cfg completion config current \
    deactivate direnv doctor dr e edit en env exec fmt gen generate github global help hook-env \
    hook-not-found i implode install install-into latest link list ln local lock ls ls-remote mcp \
    outdated p plugin plugins prep prepare prune registry remove reshim rm search self-update set \
    settings sh shell shell-alias sync t task tasks test-tool tool tool-alias tool-stub trust u \
    uninstall unset unuse up upgrade usage use v version where which x";

struct Mise<'p, 'a> {
    plan: &'p mut Plan<'a>,
    levels: &'p [Level],
}

pub(super) fn plan(plan: &mut Plan) -> Known<()> {
    let mise = plan.entry()?;
    let (spec, words) =
        (mise.subcommand("run").unwrap_or(mise).spec().stop_at_operand(), plan.call.args());
    let mut args = spec.parse(words);
    let length = match args.operands.iter().take(2).map(|word| word.marked()).collect::<Vec<_>>()[..]
    {
        ["tasks" | "task" | "t", "run" | "r"] => 2,
        ["run" | "r" | "watch" | "w", ..] => 1,
        [name, ..] if !is_among(name, COMMANDS) => 0,
        _ => return Ok(()),
    };
    let rest = &words[words.len() - args.operands.len() + length..];
    let more = spec.parse(rest);
    let rest = &rest[rest.len() - more.operands.len()..];
    args.options.extend(more.options);
    if args.has_role(Role::NoRun) {
        return Ok(());
    }
    let start = plan.directory(args.value("--cd"))?;
    let profiles =
        args.values("--env").cloned().chain(plan.call.env.get("MISE_ENV")).collect::<Vec<_>>();
    let levels = config::levels(&start, Word::join(&profiles, ",").require()?, plan)?;
    plan.skips_dependencies = args.has("--skip-deps");
    let mut mise = Mise { plan, levels: &levels };
    rest.split(|word| word.is(":::")).try_for_each(|words| match words {
        [] => mise.run_named(&"default".into(), &[]),
        [name, separator, args @ ..] if separator.is("--") => mise.run_named(name, args),
        [name, args @ ..] => mise.run_named(name, args),
    })
}

impl<'a> Planner<'a> for Mise<'_, 'a> {
    fn plan(&mut self) -> &mut Plan<'a> {
        self.plan
    }
}

impl Mise<'_, '_> {
    fn run_named(&mut self, name: &Word, args: &[Word]) -> Known<()> {
        if name.prefix().starts_with("//") {
            return Err(Cause::Unlisted.because("the tasks of a mise monorepo are not followed"));
        }
        let name = name.strip_prefix(":").unwrap_or_else(|| name.clone());
        for (task, is_meant) in self.find(&name)? {
            self.given(is_meant, |mise| mise.nested(|mise| mise.run_task(&task, args)))?;
        }
        Ok(())
    }

    /// The tasks that `name` may stand for: by name or glob, or else by alias.
    fn find(&mut self, name: &Word) -> Known<Vec<(Task, Truth)>> {
        let is_meant = |own: &str| match name.known() {
            Some(glob) if glob.contains('{') => {
                Truth::Unknown(Cause::Value.because(format!("`{glob}` is not expanded")))
            }
            Some(glob) if matches(&glob.replace(':', "/"), &own.replace(':', "/")) => Truth::Yes,
            Some(glob)
                if Word::from(own).matches(glob) == Truth::Yes
                    || glob.strip_suffix(":**") == Some(own) =>
            {
                Truth::Unknown(
                    Cause::Value
                        .because(format!("what `{glob}` matches depends on mise's version")),
                )
            }
            Some(_) => Truth::No,
            None => name.equals(own),
        };
        let prefix = if name.may_split() { "" } else { name.prefix() };
        let prefix = prefix.split(['*', '?', '[', '{']).next().unwrap_or("");
        let mut found: Vec<(Task, Truth)> = Vec::new();
        for level in self.levels {
            let nearer: HashSet<_> = found.iter().map(|(task, _)| task.name.clone()).collect();
            let wanted = |own: &str| !nearer.contains(own) && is_meant(own) != Truth::No;
            for task in level.tasks(prefix, &wanted, self.plan)? {
                let truth = is_meant(&task.name);
                found.push((task, truth));
            }
        }
        for level in self.levels {
            if !found.is_empty() {
                break;
            }
            let tasks = level.tasks("", &|_| true, self.plan)?.into_iter();
            let has_alias = |task: &Task| {
                let mut aliases =
                    items(task.fields.get("alias")).chain(items(task.fields.get("aliases")));
                aliases.any(|alias| alias.as_str().is_some_and(|alias| name.is(alias)))
            };
            found.extend(tasks.filter(has_alias).map(|task| (task, Truth::Yes)));
        }
        Ok(found)
    }

    fn run_task(&mut self, task: &Task, args: &[Word]) -> Known<()> {
        let key = format!("{} {}", task.name, task.fields.contains_key("file"));
        if !self.plan.is_first_visit([&[key.into()], args].concat()) {
            return Ok(());
        }
        if task.fields.contains_key("extends") {
            return Err(Cause::Unlisted.because("mise's task templates are not followed"));
        }
        let site = self.site(task)?;
        let template = Template { levels: self.levels, task, site: &site };
        self.run_dependencies("depends", &template)?;
        if let Some(file) = task.fields.get("file").and_then(Value::as_str) {
            let path = template.render(file, self.plan)?;
            let argv = [&[self.plan.plain(&path).path_from(&task.root)], args].concat();
            let remote =
                || Code::Hidden(Cause::File.because(format!("the task is fetched from {file}")));
            self.plan.launch(if file.contains("://") { remote() } else { Code::Argv(argv) }, &site);
        }
        let steps = items(task.fields.get("run")).as_slice();
        let takes_own = task.fields.contains_key("usage")
            || (steps.iter().filter_map(Value::as_str)).any(|text| {
                text.contains("{{")
                    && ["arg(", "option(", "flag("].iter().any(|call| text.contains(call))
            });
        for (index, step) in steps.iter().enumerate() {
            let Some(text) = step.as_str() else {
                let mut tasks = items(step.get("tasks").or(Some(step)));
                tasks.try_for_each(|other| self.run_reference(other, &template))?;
                continue;
            };
            // The arguments go to the last command, or to a script as its parameters.
            let args = if takes_own || index + 1 < steps.len() { &[] } else { args };
            let text = template.render(text.trim_start(), self.plan)?;
            if text.marked().starts_with("#!") {
                let mut site = site.clone();
                site.pass(args);
                self.plan.run_script(&text, &site)?;
            } else {
                self.plan.run(&with_arguments(text, args), &site)?;
            }
        }
        self.run_dependencies("depends_post", &template)
    }

    fn run_dependencies(&mut self, key: &str, template: &Template) -> Known<()> {
        let dependencies = template.task.fields.get(key).filter(|_| !self.plan.skips_dependencies);
        items(dependencies).try_for_each(|other| self.run_reference(other, template))
    }

    /// Runs `"name args"`, `["name", "args"]` or `{ task = "name", args = […] }`.
    fn run_reference(&mut self, reference: &Value, template: &Template) -> Known<()> {
        let parts =
            items(reference.get("task").or(Some(reference))).chain(items(reference.get("args")));
        let mut words = Vec::new();
        for part in parts.filter_map(Value::as_str) {
            let text = template.render(part, self.plan)?;
            let word = self.plan.plain(&text);
            words.extend(if words.is_empty() { split_words(&word) } else { vec![word] });
        }
        let is_assignment = |word: &&Word| word.prefix().contains('=');
        let Some((name, args)) =
            words[words.iter().take_while(is_assignment).count()..].split_first()
        else {
            return Ok(());
        };
        self.run_named(name, args)
    }

    fn site(&mut self, task: &Task) -> Known<Site> {
        let mut site = Site::new(&format!("mise run {}", task.name), task.root.clone());
        site.shell.options.push("errexit".into());
        for name in ["MISE_PROJECT_ROOT", "MISE_CONFIG_ROOT"] {
            site.set(name, &task.root);
        }
        site.set("MISE_ORIGINAL_CWD", &self.plan.call.cwd);
        site.set("MISE_TASK_NAME", task.name.as_str());
        if let Some(file) = task.fields.get("file").and_then(Value::as_str) {
            site.set("MISE_TASK_FILE", join(&task.root, file));
            site.set("MISE_TASK_DIR", parent(&join(&task.root, file)));
        }
        let files = self
            .levels
            .iter()
            .rev()
            .flat_map(|level| level.files.iter().rev().map(|file| (&level.root, file)));
        for (root, table) in files.chain([(&task.root, &task.fields)]) {
            let owner =
                Task { name: String::new(), root: root.clone(), fields: toml::Table::new() };
            for (name, value) in items(table.get("env")).filter_map(Value::as_table).flatten() {
                self.set_variable(name, value, &owner, &mut site)?;
            }
        }
        if let Some(directory) = task.fields.get("dir") {
            site.directory = self.render(directory, task, &site)?.path_from(&task.root);
        }
        if let Some(shell) = task.fields.get("shell") {
            site.interpret_with(split_words(&self.render(shell, task, &site)?));
        }
        Ok(site)
    }

    /// One entry of an `env` table. `_.path` adds to `PATH`, and `_.source` runs a script.
    fn set_variable(
        &mut self,
        name: &str,
        value: &Value,
        owner: &Task,
        site: &mut Site,
    ) -> Known<()> {
        if name != "_" {
            match value {
                Value::Boolean(false) => site.env.push(EnvChange::Unset(name.into())),
                _ if value.get("required").is_some() && scalar(value).is_none() => {}
                _ => site.set(name, self.render(value, owner, site)?),
            }
            return Ok(());
        }
        let mut paths = |key, site: &Site| -> Known<Vec<Word>> {
            let entries =
                items(value.get(key)).flat_map(|entry| items(entry.get("path").or(Some(entry))));
            entries
                .map(|entry| Ok(self.render(entry, owner, site)?.path_from(&owner.root)))
                .collect()
        };
        let (mut programs, scripts) = (paths("path", site)?, paths("source", site)?);
        if !programs.is_empty() {
            programs.extend(site.variable("PATH", self.plan.call));
            site.set("PATH", Word::join(&programs, ":"));
        }
        for script in scripts {
            self.plan.launch(Code::File(script, Shell::default()), site);
        }
        Ok(())
    }

    fn render(&mut self, value: &Value, task: &Task, site: &Site) -> Known<Word> {
        let Some(text) = scalar(value) else { return Ok(Word::unknown("a value of mise's")) };
        let text = Template { levels: self.levels, task, site }.render(&text, self.plan)?;
        Ok(self.plan.plain(&text))
    }
}
