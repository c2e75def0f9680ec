//! mise's tasks: those of its configuration files, and the files in its task directories.

mod config;

use toml::Value;

use self::config::{Config, Source, items};
use super::disk::selects;
use super::plan::{Plan, Planner, Site, not_followed};
use super::script::with_arguments;
use crate::answer::{Known, Truth};
use crate::fs::paths::parent;
use crate::names::is_among;
use crate::programs::Code;
use crate::programs::command_line::split_words;
use crate::registry::Role;
use crate::word::{Word, WordBuilder};

/// The commands that run no task. Any other word is a task's name.
const COMMANDS: &str = "activate alias b backends bin-paths cache cfg completion config current \
    deactivate direnv doctor dr e edit en env exec fmt gen generate github global help hook-env \
    hook-not-found i implode install install-into latest link list ln local lock ls ls-remote mcp \
    outdated p plugin plugins prep prepare prune registry remove reshim rm search self-update set \
    settings sh shell shell-alias sync t task tasks test-tool tool tool-alias tool-stub trust u \
    uninstall unset unuse up upgrade usage use v version where which x";

struct Mise<'p, 'a> {
    plan: &'p mut Plan<'a>,
    config: &'p Config,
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
    if args.has("--env") || args.has("--skip-deps") || plan.call.env.get("MISE_ENV").is_some() {
        return Err(not_followed("mise with a profile or --skip-deps"));
    }
    let config = Config::load(&plan.directory(args.value("--cd"))?, plan)?;
    let mut mise = Mise { plan, config: &config };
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
    /// Runs the tasks that `wanted` may stand for: by name or glob, or else by alias.
    fn run_named(&mut self, wanted: &Word, args: &[Word]) -> Known<()> {
        if wanted.prefix().starts_with(['/', ':']) {
            return Err(not_followed("a task of a mise monorepo"));
        }
        let tasks = &self.config.tasks;
        self.plan.spend(16 * tasks.len())?;
        let is_alias = tasks.iter().all(|(name, _)| !wanted.is(name));
        for (index, (name, task)) in tasks.iter().enumerate() {
            let aliases = ["alias", "aliases", "file_name"].map(|key| items(task.fields.get(key)));
            let mut aliases = aliases.into_iter().flatten().filter_map(Value::as_str);
            let is_meant = Truth::from(is_alias && aliases.any(|alias| wanted.is(alias)));
            self.given(is_meant.or(|| selects(wanted, name)), |mise| {
                let is_new = mise.plan.is_first_visit([&[index.to_string().into()], args].concat());
                if is_new { mise.nested(|mise| mise.run_task(name, task, args)) } else { Ok(()) }
            })?;
        }
        Ok(())
    }

    fn run_task(&mut self, name: &str, task: &Source, args: &[Word]) -> Known<()> {
        let field = |key| task.fields.get(key);
        if field("extends").is_some() {
            return Err(not_followed("a template of mise tasks"));
        }
        let mut site = self.site(name, task)?;
        self.run_references(field("depends"), task, &site)?;
        if let Some(file) = field("file") {
            let path = self.render(file, task, &site)?;
            if path.marked().contains("://") {
                return Err(not_followed("a remote task"));
            }
            let path = path.path_from(&task.root);
            site.set("MISE_TASK_DIR", parent(&path));
            self.plan.launch(Code::Argv([&[path], args].concat()), &site);
        }
        let steps = items(field("run"));
        for (index, step) in steps.iter().enumerate() {
            let Some(source) = step.as_str() else {
                self.run_references(step.get("tasks").or(Some(step)), task, &site)?;
                continue;
            };
            // The arguments go to the last command, or to a script as its parameters.
            let takes_own = field("usage").is_some()
                || source.contains("{{")
                    && ["arg(", "option(", "flag("].iter().any(|call| source.contains(call));
            let args = if takes_own || index + 1 < steps.len() { &[] } else { args };
            let text = self.render(&source.trim_start().into(), task, &site)?;
            if text.marked().starts_with("#!") {
                site.pass(args);
                self.plan.run_script(&text, &site)?;
            } else {
                self.plan.run(&with_arguments(text, args), &site)?;
            }
        }
        self.run_references(field("depends_post"), task, &site)
    }

    /// Runs each `"name args"` or `{ task = "name", args = […] }` in `list`.
    fn run_references(&mut self, list: Option<&Value>, task: &Source, site: &Site) -> Known<()> {
        for reference in items(list) {
            let name = reference.get("task").unwrap_or(reference);
            let mut words = split_words(&self.render(name, task, site)?);
            for arg in items(reference.get("args")) {
                words.push(self.render(arg, task, site)?);
            }
            match words.split_first() {
                Some((name, args)) if !name.marked().contains('=') => self.run_named(name, args)?,
                _ => return Err(not_followed("a dependency with variables")),
            }
        }
        Ok(())
    }

    fn site(&mut self, name: &str, task: &Source) -> Known<Site> {
        let mut site = Site::new(&format!("mise run {name}"), task.root.clone());
        site.shell.options.push("errexit".into());
        site.set("MISE_PROJECT_ROOT", &task.root);
        site.set("MISE_CONFIG_ROOT", &task.root);
        for source in self.config.files.iter().rev().chain([task]) {
            let tables = items(source.fields.get("env")).iter().filter_map(Value::as_table);
            for (name, value) in tables.flatten() {
                if name != "_" {
                    site.set(name, self.render(value, source, &site)?);
                } else if value.get("source").is_some() {
                    return Err(not_followed("a script that mise sources"));
                }
                // `_.path` adds to `PATH`.
                for entry in items(value.get("path")).iter().rev() {
                    let directory = self.render(entry, source, &site)?.path_from(&source.root);
                    let others = site.variable("PATH", self.plan.call).unwrap_or_default();
                    site.set("PATH", directory.then(":").then(others));
                }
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

    /// A string with each `{{ … }}` filled in. Any other value is unknown.
    fn render(&mut self, value: &Value, source: &Source, site: &Site) -> Known<Word> {
        let Some(mut rest) = value.as_str() else {
            return Ok(Word::unknown("a value that mise computes"));
        };
        if rest.contains("{%") && rest.contains("%}") || rest.contains("{#") && rest.contains("#}")
        {
            return Err(not_followed("a template with statements or comments"));
        }
        let mut text = WordBuilder::default();
        while let Some((before, after)) = rest.split_once("{{")
            && let Some((tag, after)) = after.split_once("}}")
        {
            let tag = tag.trim();
            let value = match tag.split_once('.').unwrap_or((tag, "")) {
                _ if tag.contains("exec(") => return Err(not_followed("a template with exec()")),
                ("config_root", "") => Some(source.root.clone()),
                ("cwd", "") => Some(self.plan.call.cwd.clone()),
                ("env", name) => site.variable(name, self.plan.call),
                ("vars", name) => {
                    let mut sources = [source].into_iter().chain(&self.config.files);
                    let value = sources.find_map(|own| own.fields.get("vars")?.get(name));
                    value.map(|it| self.nested(|mise| mise.render(it, source, site))).transpose()?
                }
                _ => None,
            };
            // In a template, `|` only applies a filter.
            let texts = [tag.replace('|', " ").into()];
            let value = value.unwrap_or_else(|| self.plan.computed_from(tag, &texts));
            self.plan.spend(value.marked().len())?;
            text.push(&Word::from(before).then(value));
            rest = after;
        }
        Ok(text.finish().then(rest))
    }
}
