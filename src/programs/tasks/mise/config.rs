//! Finds mise's configuration files, and the tasks that they and the task directories define.

use toml::{Table, Value};

use crate::answer::Known;
use crate::programs::tasks::disk::{ancestors, invalid, join};
use crate::programs::tasks::plan::{Plan, not_followed};
use crate::word::Word;
use crate::world::Entry;

/// The files in a project's root. The one that wins comes first.
const FILES: [&str; 4] = ["mise.local.toml", ".mise.local.toml", "mise.toml", ".mise.toml"];
const TASK_DIRECTORIES: [&str; 2] = ["mise-tasks", ".mise-tasks"];
/// The directories that may hold `config.toml`, `conf.d` and `tasks`.
const FOLDERS: [&str; 3] = ["mise", ".mise", ".config/mise"];

/// A table of settings, and the directory that its paths start from.
#[derive(Clone)]
pub(super) struct Source {
    pub root: Word,
    pub fields: Table,
}

/// All that applies in one directory. What wins comes first.
#[derive(Default)]
pub(super) struct Config {
    pub files: Vec<Source>,
    pub tasks: Vec<(String, Source)>,
}

impl Config {
    pub fn load(start: &Word, plan: &mut Plan) -> Known<Config> {
        let (mut config, env) = (Config::default(), &plan.call.env);
        for root in ancestors(start) {
            let files = FILES.iter().chain(&[".config/mise.local.toml", ".config/mise.toml"]);
            files.into_iter().try_for_each(|name| config.add(&join(&root, name), &root, plan))?;
            FOLDERS.iter().try_for_each(|it| config.add_folder(&join(&root, it), &root, plan))?;
            for name in TASK_DIRECTORIES {
                config.add_usual_scripts(&join(&root, name), &root, plan)?;
            }
        }
        if let Some(home) = env.get("HOME") {
            let base = env.get("XDG_CONFIG_HOME").unwrap_or_else(|| join(&home, ".config"));
            let global = env.get("MISE_CONFIG_DIR").unwrap_or_else(|| join(&base, "mise"));
            config.add_folder(&global, &home, plan)?;
        }
        Ok(config)
    }

    fn add_folder(&mut self, folder: &Word, root: &Word, plan: &mut Plan) -> Known<()> {
        if !plan.is_directory(folder)? || !plan.is_first_visit(vec![folder.clone()]) {
            return Ok(());
        }
        let more =
            plan.disk.list_where(&join(folder, "conf.d"), &|name| name.ends_with(".toml"))?;
        let more = more.into_iter().flatten().rev().map(|name| format!("conf.d/{name}"));
        for name in ["config.local.toml".into(), "config.toml".into()].into_iter().chain(more) {
            self.add(&join(folder, &name), root, plan)?;
        }
        self.add_usual_scripts(&join(folder, "tasks"), root, plan)
    }

    fn add(&mut self, path: &Word, root: &Word, plan: &mut Plan) -> Known<()> {
        let Some(text) = plan.read(path)? else { return Ok(()) };
        let fields: Table = text.parse().map_err(|_| invalid(path))?;
        let settings = fields.get("task_config");
        if settings.is_some_and(|it| it.get("dir").is_some()) {
            return Err(not_followed("mise's task_config.dir"));
        }
        let includes = items(settings.and_then(|it| it.get("includes")));
        for name in includes.iter().filter_map(Value::as_str) {
            if name.contains(['*', '{', ':']) || name.ends_with(".toml") {
                return Err(not_followed(&format!("mise's include of {name}")));
            }
            self.add_scripts(&join(root, name), root, plan)?;
        }
        for (name, value) in fields.get("tasks").and_then(Value::as_table).into_iter().flatten() {
            let short = || Table::from_iter([("run".to_owned(), value.clone())]);
            let fields = value.as_table().cloned().unwrap_or_else(short);
            plan.spend(self.tasks.len())?;
            if self.tasks.iter().all(|(nearer, _)| nearer != name) {
                self.tasks.push((name.clone(), Source { root: root.clone(), fields }));
            }
        }
        self.files.push(Source { root: root.clone(), fields });
        Ok(())
    }

    /// `task_config.includes` replaces the usual task directories.
    fn add_usual_scripts(&mut self, directory: &Word, root: &Word, plan: &mut Plan) -> Known<()> {
        let mut files = self.files.iter().filter(|file| file.root == *root);
        let includes = files.find_map(|file| file.fields.get("task_config")?.get("includes"));
        if includes.is_some() { Ok(()) } else { self.add_scripts(directory, root, plan) }
    }

    /// Each executable below `directory` is a task: `lint/go.sh` is `lint:go` and `lint:go.sh`.
    fn add_scripts(&mut self, directory: &Word, root: &Word, plan: &mut Plan) -> Known<()> {
        if !plan.is_directory(directory)? || !plan.is_first_visit(vec![directory.clone()]) {
            return Ok(());
        }
        for file in plan.glob("**/*", directory)? {
            let (path, full) = (join(directory, &file), file.replace('/', ":"));
            let stem = full.rsplit_once('.').filter(|(_, end)| !end.contains(':'));
            let name = stem.map_or(&*full, |(stem, _)| stem).trim_end_matches(":_default");
            let is_hidden = self.tasks.iter().any(|(own, task)| own == name && task.root != *root);
            if !is_hidden && plan.disk.entry(&path)? == Some(Entry::Executable) {
                let mut fields = header(&plan.read(&path)?.unwrap_or_default());
                fields.insert("file".into(), path.prefix().into());
                fields.insert("file_name".into(), full.as_str().into());
                self.tasks.push((name.to_owned(), Source { root: root.clone(), fields }));
            }
        }
        Ok(())
    }
}

/// What the `#MISE` comments of a script say.
fn header(text: &str) -> Table {
    let settings = text.lines().filter_map(|line| {
        let comment = ["#", "//", "::"].iter().find_map(|sign| line.strip_prefix(sign))?;
        ["MISE ", " [MISE] ", "[MISE] ", " mise "].iter().find_map(|tag| comment.strip_prefix(tag))
    });
    let one_by_one = settings.clone().filter_map(|line| line.parse::<Table>().ok()).flatten();
    settings.collect::<Vec<_>>().join("\n").parse().unwrap_or_else(|_| one_by_one.collect())
}

/// The items of a list, or a single value as the only one.
pub(super) fn items(value: Option<&Value>) -> &[Value] {
    match value {
        Some(Value::Array(items)) => items,
        one => one.map(std::slice::from_ref).unwrap_or_default(),
    }
}
