//! Finds and reads a runner's files.

use std::rc::Rc;

use serde_json::Value;

use super::scripts;
use super::{Runner, Scope, out_of_sight};
use crate::answer::Known;
use crate::fs::paths::parent;
use crate::programs::document::Format;
use crate::programs::tasks::disk::{ancestors, file_argument, join};
use crate::programs::tasks::packages::Monorepo;
use crate::programs::tasks::plan::Site;
use crate::registry::tasks::{KeyRole, Search, TaskTrait};
use crate::registry::{Handler, Role};
use crate::word::Word;

/// A file of tasks, or a directory of scripts.
pub(super) struct Source {
    /// The directory that its paths start from.
    pub root: Word,
    pub document: Rc<Value>,
    pub scripts: Vec<(String, Value)>,
}

/// A value that a path such as `envs.%.scripts.*` leads to.
#[derive(Clone, Copy)]
pub(super) struct Found<'v> {
    /// What the last `*` stands for.
    pub name: &'v str,
    /// What the `%` stands for.
    pub group: Option<&'v str>,
    pub value: &'v Value,
}

/// The values at `path`, whose parts are keys, or have a `*` or `%` that stands for any text.
pub(super) fn select<'v>(value: &'v Value, path: &str) -> Vec<Found<'v>> {
    let step = |all: Vec<Found<'v>>, part: &str| {
        let mut next = Vec::new();
        for outer in all {
            let Some(start) = part.strip_suffix(['*', '%']) else {
                next.extend(outer.value.get(part).map(|value| Found { value, ..outer }));
                continue;
            };
            for (key, value) in outer.value.as_object().into_iter().flatten() {
                next.extend(key.strip_prefix(start).map(|name| match part.ends_with('%') {
                    true => Found { group: Some(name), value, ..outer },
                    false => Found { name, value, ..outer },
                }));
            }
        }
        next
    };
    path.split_terminator('.').fold(vec![Found { name: "", group: None, value }], step)
}

impl Runner<'_, '_, '_> {
    /// Reads the files, and gives the scope in which the call names its tasks.
    pub(super) fn load(&mut self, args: &[Word]) -> Known<Scope> {
        let start = self.plan.directory(self.invocation.role_values(Role::Dir))?;
        let mut scope = Scope {
            site: Site::new(self.plan.runner(), start.clone()),
            document: Rc::default(),
            root: start.clone(),
            top: start.clone(),
            namespace: String::new(),
            group: self.setting(Role::Prefix),
            name: Word::default(),
            args: args.to_vec(),
            pasted: Word::default(),
            next_args: Vec::new(),
            inherited: None,
            base: start.clone(),
            vars: imbl::Vector::new(),
            outer_vars: None,
            is_in_loop: false,
        };
        if self.format.top.contains('%') {
            scope.group.get_or_insert_with(|| "default".into());
        }
        if self.format.has(TaskTrait::Errexit) {
            scope.site.shell.options.push("errexit".into());
        }
        if self.format.search == Search::Workspace {
            return self.load_monorepo(&start, &scope).map(|()| scope);
        }
        let sources = match self.setting(Role::Project) {
            None => self.search(&start)?,
            Some(path) => match file_argument(&path).path_from(&start) {
                path if !path.is("/dev/stdin") && self.plan.is_directory(&path)? => {
                    self.search(&self.plan.directory([&path])?)?
                }
                path => self.source_at(&path, &start)?.into_iter().collect(),
            },
        };
        // The settings of all files apply to the tasks of each.
        for source in sources.iter().rev() {
            self.enter(source, &start, &mut scope)?;
        }
        scope.vars.extend(self.assignments.iter().cloned());
        for source in &sources {
            let (document, root) = (source.document.clone(), source.root.clone());
            let mut scope = Scope { document, root, ..scope.clone() };
            if self.format.search == Search::All {
                self.set_directory(source, &start, &mut scope);
            }
            self.define(source, &scope)?;
        }
        Ok(scope)
    }

    fn load_monorepo(&mut self, start: &Word, scope: &Scope) -> Known<()> {
        let monorepo = Monorepo::around(start, &self.format.files, self.invocation, self.plan)?;
        for (directory, package) in monorepo.places {
            let group = package.as_ref().map(|(name, _)| name.as_str().into());
            self.packages.extend(package);
            // A package has its own tasks, and the root has the settings for all.
            let is_wanted = |file: &str| {
                directory != monorepo.root || Monorepo::is_manifest(file) == group.is_some()
            };
            for source in self.sources_in(&directory, &is_wanted)? {
                let mut scope = Scope { group: group.clone(), ..scope.clone() };
                self.enter(&source, &monorepo.root, &mut scope)?;
                self.define(&source, &scope)?;
            }
        }
        Ok(())
    }

    /// The files that count, from `start` upward and then under variables such as `$HOME`.
    fn search(&mut self, start: &Word) -> Known<Vec<Source>> {
        let mut sources = Vec::new();
        for directory in ancestors(start) {
            sources.extend(self.sources_in(&directory, &|_| true)?);
            if !sources.is_empty() && self.format.search != Search::All {
                return Ok(sources);
            }
        }
        for file in self.format.files.split_whitespace() {
            if let Some((name, rest)) = file.strip_prefix('$').and_then(|it| it.split_once('/'))
                && let Some(directory) = self.plan.call.env.get(name)
            {
                let home = self.plan.call.env.get("HOME").unwrap_or_else(|| directory.clone());
                self.read_matches(&directory, rest, &home, &mut sources)?;
            }
        }
        Ok(sources)
    }

    /// The files in `directory` that are wanted.
    pub(super) fn sources_in(
        &mut self,
        directory: &Word,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Known<Vec<Source>> {
        let (mut sources, mut missing) = (Vec::new(), None);
        for file in self.format.files.split_ascii_whitespace().filter(|it| !it.starts_with('$')) {
            // One look at `.config` rules out all the files in it.
            let top = file.split_once(['/']).map(|(top, _)| top).filter(|it| !it.contains('*'));
            if let Some(name) = top
                && (top == missing || self.plan.call.files().is_empty_at(&join(directory, name)))
            {
                missing = top;
            } else if is_wanted(file) {
                self.read_matches(directory, file, directory, &mut sources)?;
            }
            if !sources.is_empty() && self.format.search == Search::First {
                break;
            }
        }
        Ok(sources)
    }

    /// Adds what `file`, which is one of the format's `files`, names in `directory`.
    fn read_matches(
        &mut self,
        directory: &Word,
        file: &str,
        root: &Word,
        sources: &mut Vec<Source>,
    ) -> Known<()> {
        let (name, table) = file.split_once('#').unwrap_or((file, ""));
        let names =
            if name.contains('*') { self.plan.glob(name, directory)? } else { vec![name.into()] };
        for name in names.iter().rev() {
            let source = self.read(&join(directory, name), table, root)?;
            // A pyproject.toml may have nothing for this runner.
            let has_keys = |source: &Source| {
                self.format.top().any(|(path, _)| !select(&source.document, path).is_empty())
            };
            sources.extend(source.filter(|source| !source.scripts.is_empty() || has_keys(source)));
        }
        Ok(())
    }

    /// The file that an option or an include names, or the one in that directory.
    pub(super) fn source_at(&mut self, path: &Word, start: &Word) -> Known<Option<Source>> {
        if self.invocation.handler() == Some(Handler::Mise) {
            let is_scripts = self.plan.is_directory(path)?;
            return match is_scripts || !self.plan.exists(path)? {
                true => self.read(&path.then("/"), "", start),
                false => Err(out_of_sight("a file of tasks that mise includes")),
            };
        } else if self.plan.is_directory(path)? {
            let directory = self.plan.directory([path])?;
            return Ok(self.sources_in(&directory, &|_| true)?.into_iter().next());
        }
        let files = self.format.files.split_whitespace().filter_map(|file| file.split_once('#'));
        let tables = files.filter(|(name, _)| Format::of(name) == Format::of(path.marked()));
        let is_input = path.is("/dev/stdin");
        let root = if is_input { start.clone() } else { self.plan.directory([&parent(path)])? };
        for table in tables.map(|(_, table)| table).chain([""]) {
            if let Some(source) = self.read(path, table, &root)? {
                return Ok(Some(source));
            }
        }
        Ok(None)
    }

    /// The `table` of the file at `path`. With a final slash, that is a directory of scripts.
    fn read(&mut self, path: &Word, table: &str, root: &Word) -> Known<Option<Source>> {
        let source = Source { root: root.clone(), document: Rc::default(), scripts: Vec::new() };
        if let Some(directory) = path.known().and_then(|path| path.strip_suffix('/')) {
            let exists = self.plan.is_directory(&directory.into())?;
            let scripts = exists.then(|| scripts::tasks_in(&directory.into(), self.plan));
            return Ok(scripts.transpose()?.map(|scripts| Source { scripts, ..source }));
        }
        let usual = || self.format.files.split([' ', '\n', '#']).find_map(Format::of);
        let format = Format::of(path.marked()).or_else(usual).unwrap_or(Format::Toml);
        let Some(whole) = self.plan.document(path, format)? else { return Ok(None) };
        let Some(mut document) = select(&whole, table).pop().map(|it| it.value.clone()) else {
            return Ok(None);
        };
        for (key, _) in self.format.top().filter(|(_, roles)| roles.has(KeyRole::Ini)) {
            document =
                document[key].as_str().and_then(|it| Format::Ini.parse(it)).unwrap_or(document);
        }
        Ok(Some(Source { document: document.into(), ..source }))
    }
}
