//! Finds mise's configuration files, and the tasks that they and the task directories define.

use toml::{Table, Value};

use crate::answer::{Cause, Known};
use crate::programs::tasks::disk::{DISK_ACCESS, ancestors, invalid, join};
use crate::programs::tasks::plan::Plan;
use crate::word::Word;
use crate::world::Entry;

/// What one directory contributes.
pub(super) struct Level {
    pub root: Word,
    /// The file that wins comes first.
    pub files: Vec<Table>,
    task_directories: Vec<Word>,
}

#[derive(Clone)]
pub(super) struct Task {
    pub name: String,
    pub root: Word,
    pub fields: Table,
}

/// The levels that apply in `start`, nearest first. `profiles` are the names in `MISE_ENV`.
pub(super) fn levels(start: &Word, profiles: &str, plan: &mut Plan) -> Known<Vec<Level>> {
    let mut levels = Vec::new();
    let mut add = |root: &Word, folder: &Word, place: &str, plan: &mut Plan| {
        let mut level =
            Level { root: root.clone(), files: Vec::new(), task_directories: Vec::new() };
        level.search(folder, place, profiles, plan)?;
        level.follow_includes(plan)?;
        levels.extend(
            (!level.files.is_empty() || !level.task_directories.is_empty()).then_some(level),
        );
        Known::Ok(())
    };
    ancestors(start).try_for_each(|root| add(&root, &root, "", plan))?;
    let variable = |name| plan.call.env.get(name);
    if let Some(home) = variable("HOME") {
        let usual = join(&home, ".config/mise");
        let global = variable("MISE_CONFIG_DIR")
            .or_else(|| Some(join(&variable("XDG_CONFIG_HOME")?, "mise")));
        let global = global.unwrap_or_else(|| usual.clone());
        if global != usual || !ancestors(start).any(|root| root == home) {
            add(&home, &global, ".config/mise", plan)?;
        }
    }
    Ok(levels)
}

impl Level {
    /// Takes what `folder` holds, with one listing. `place` is where it lies below the root.
    fn search(&mut self, folder: &Word, place: &str, profiles: &str, plan: &mut Plan) -> Known<()> {
        let may_matter = |name: &str| {
            !place.is_empty()
                || name == ".config"
                || name.starts_with("mise")
                || name.starts_with(".mise")
        };
        let mut names = plan.disk.list_where(folder, &may_matter)?.unwrap_or_default();
        // A listing cannot show what an earlier clone or unpacking has made.
        if place.is_empty()
            && !plan.call.history.is_empty()
            && !names.iter().any(|name| name == "mise.toml")
        {
            names.push("mise.toml".into());
        }
        let stems: &[&str] = match place {
            "" => &[".mise", "mise"],
            ".config" => &["mise"],
            _ => &["config"],
        };
        let rank = |name: &str| {
            let name = name.strip_suffix(".toml")?;
            if place.ends_with("conf.d") {
                return Some((false, None));
            }
            let rest = stems.iter().find_map(|stem| name.strip_prefix(stem))?;
            let (is_local, rest) =
                rest.strip_suffix(".local").map_or((false, rest), |rest| (true, rest));
            let profile =
                profiles.split(',').position(|profile| rest.strip_prefix('.') == Some(profile));
            (rest.is_empty() || profile.is_some()).then_some((is_local, profile))
        };
        let mut files: Vec<_> = names.iter().filter_map(|name| Some((rank(name)?, name))).collect();
        files.sort_unstable();
        for (_, name) in files.into_iter().rev() {
            self.files.extend(table(&join(folder, name), plan)?);
        }
        for name in &names {
            match (place, name.as_str()) {
                ("", "mise-tasks" | ".mise-tasks")
                | ("mise" | ".mise" | ".config/mise", "tasks") => {
                    self.task_directories.push(join(folder, name))
                }
                ("", "mise" | ".mise" | ".config")
                | (".config", "mise")
                | ("mise" | ".mise" | ".config/mise", "conf.d") => {
                    let place = format!("{place}/{name}");
                    self.search(&join(folder, name), place.trim_start_matches('/'), profiles, plan)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// `task_config.includes` replaces the usual task directories, and may name files of tasks.
    fn follow_includes(&mut self, plan: &mut Plan) -> Known<()> {
        let Some(includes) = self.setting("includes").cloned() else { return Ok(()) };
        self.task_directories.clear();
        for pattern in items(Some(&includes)).filter_map(Value::as_str) {
            if pattern.contains("::") || pattern.contains("{{") {
                return Err(Cause::File.because(format!("mise takes tasks from {pattern}")));
            }
            for path in plan.glob(pattern, &self.root)?.iter().map(|path| join(&self.root, path)) {
                if !path.suffix().ends_with(".toml") {
                    self.task_directories.push(path);
                } else if let Some(tasks) = table(&path, plan)? {
                    self.files.push(Table::from_iter([("tasks".to_owned(), tasks.into())]));
                }
            }
        }
        Ok(())
    }

    fn setting(&self, name: &str) -> Option<&Value> {
        self.files.iter().find_map(|file| file.get("task_config")?.get(name))
    }

    /// The tasks that are `wanted` by name. Only files whose name may start with `prefix` are seen.
    pub fn tasks(
        &self,
        prefix: &str,
        wanted: &dyn Fn(&str) -> bool,
        plan: &mut Plan,
    ) -> Known<Vec<Task>> {
        let mut tasks: Vec<Task> = Vec::new();
        let mut seen = std::collections::HashSet::new();
        for (name, value) in
            self.files.iter().filter_map(|file| file.get("tasks")?.as_table()).flatten()
        {
            plan.spend(0)?;
            if wanted(name) && seen.insert(name) {
                let fields = value.as_table().cloned();
                let fields =
                    fields.unwrap_or_else(|| Table::from_iter([("run".to_owned(), value.clone())]));
                tasks.push(self.task(name, fields));
            }
        }
        let mut pending: Vec<_> =
            self.task_directories.iter().map(|path| (path.clone(), String::new())).collect();
        while let Some((directory, group)) = pending.pop() {
            for file in plan.disk.list(&directory)?.unwrap_or_default() {
                plan.spend(DISK_ACCESS + group.len())?;
                let stem = file.rsplit_once('.').map_or(&*file, |(stem, _)| stem);
                let name = if stem == "_default" {
                    group.trim_end_matches(':').to_owned()
                } else {
                    format!("{group}{stem}")
                };
                if file.starts_with('.') || !prefix.starts_with(&name) && !name.starts_with(prefix)
                {
                    continue;
                }
                let path = join(&directory, &file);
                match plan.disk.entry(&path)? {
                    Some(Entry::Directory) => pending.push((path, format!("{group}{file}:"))),
                    Some(Entry::Executable) if wanted(&name) => {
                        tasks.push(self.task(&name, header(&path, plan)?))
                    }
                    // A task also answers to its file's full name.
                    Some(Entry::Executable) if prefix == format!("{group}{file}") => {
                        tasks.push(self.task(prefix, header(&path, plan)?))
                    }
                    _ => {}
                }
            }
        }
        Ok(tasks)
    }

    fn task(&self, name: &str, mut fields: Table) -> Task {
        if let Some(directory) = self.setting("dir") {
            fields.entry("dir").or_insert_with(|| directory.clone());
        }
        Task { name: name.to_owned(), root: self.root.clone(), fields }
    }
}

fn table(path: &Word, plan: &mut Plan) -> Known<Option<Table>> {
    plan.read(path)?.map(|text| text.parse().map_err(|_| invalid(path))).transpose()
}

/// The fields of a task file: its path, and what its `#MISE` comments say.
fn header(path: &Word, plan: &mut Plan) -> Known<Table> {
    let text = plan.read(path)?.unwrap_or_default();
    let settings = text.lines().filter_map(|line| {
        let comment = ["#", "//", "::"].iter().find_map(|sign| line.strip_prefix(sign))?;
        ["MISE ", " [MISE] ", "[MISE] ", " mise "].iter().find_map(|tag| comment.strip_prefix(tag))
    });
    let settings: Vec<_> = settings.collect();
    let one_by_one =
        || settings.iter().filter_map(|line| line.parse::<Table>().ok()).flatten().collect();
    let mut fields: Table = settings.join("\n").parse().unwrap_or_else(|_| one_by_one());
    fields.insert("file".into(), path.prefix().into());
    Ok(fields)
}

/// The items of a list, or a single value as the only one.
pub(super) fn items(value: Option<&Value>) -> std::slice::Iter<'_, Value> {
    match value {
        Some(Value::Array(items)) => items.iter(),
        Some(one) => std::slice::from_ref(one).iter(),
        None => [].iter(),
    }
}
