//! The tasks that a file defines or includes, and the settings that they start with.

use super::files::{Found, Source, select};
use super::{Kind, Runner, Scope, Task, out_of_sight};
use crate::answer::Known;
use crate::programs::document::items;
use crate::programs::tasks::disk::join;
use crate::programs::tasks::plan::Planner;
use crate::registry::tasks::{KeyRole, KeyRoles, TaskTrait};
use crate::word::Word;
use serde_json::Value;
use std::rc::Rc;

impl Runner<'_, '_, '_> {
    /// Has the commands of `scope` run beside `source`, or else in `start`.
    pub(super) fn set_directory(&self, source: &Source, start: &Word, scope: &mut Scope) {
        let stays =
            self.format.has(TaskTrait::InCurrentDirectory) || self.format.has(TaskTrait::InRoot);
        scope.base = if stays { start } else { &source.root }.clone();
        scope.site.directory = scope.base.clone();
        scope.top = scope.base.clone();
    }

    /// Puts the directory of `source` and the settings at its top into effect.
    pub(super) fn enter(&mut self, source: &Source, start: &Word, scope: &mut Scope) -> Known<()> {
        self.set_directory(source, start, scope);
        self.apply_top(source, scope)
    }

    fn apply_top(&mut self, source: &Source, scope: &mut Scope) -> Known<()> {
        (scope.document, scope.root) = (source.document.clone(), source.root.clone());
        self.apply_keys(&source.document, self.format.top(), scope)
    }

    /// Adds the tasks of `source`, and of the files that it includes.
    pub(super) fn define(&mut self, source: &Source, scope: &Scope) -> Known<()> {
        let task = |name: &str, value: &Value, kind| Task {
            name: format!("{}{name}", scope.namespace),
            value: value.clone(),
            kind,
            scope: scope.clone(),
        };
        let scripts = source.scripts.iter().map(|(name, value)| task(name, value, Kind::Script));
        self.tasks.extend(scripts.map(Rc::new));
        for (path, roles) in self.format.top() {
            for Found { name, group, value } in select(&source.document, path) {
                self.plan.spend(64 + 16 * scope.site.env.len())?;
                match roles.all().next() {
                    Some(role @ (KeyRole::Tasks | KeyRole::PackageScripts)) => {
                        let kind =
                            if role == KeyRole::Tasks { Kind::Table } else { Kind::PackageScript };
                        let mut task = task(name, value, kind);
                        task.scope.group = group.map(Word::from).or(task.scope.group);
                        // turbo.json has tasks for one package: `web#build`.
                        if let (Some('#'), Some((group, name))) =
                            (self.format.separator, name.split_once('#'))
                        {
                            (task.scope.group, task.name) = (Some(group.into()), name.into());
                        }
                        self.tasks.push(task.into());
                    }
                    Some(KeyRole::Base) => self.base = Some(task("", value, Kind::Table)),
                    Some(KeyRole::Default) => {
                        for item in items(value) {
                            let name = self.value(item, scope)?;
                            self.defaults.push(name);
                        }
                    }
                    Some(KeyRole::Include) => {
                        for item in items(value) {
                            let included = self.nested(|runner| runner.include(name, item, scope));
                            included.or_else(|reason| self.plan.recover(reason, &scope.site))?;
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Adds the tasks of the file that `entry` names, as `name:task` if there is a `name`.
    fn include(&mut self, name: &str, entry: &Value, outer: &Scope) -> Known<()> {
        let path = self.values_with(KeyRole::Include, entry).next().unwrap_or(entry);
        let path = self.value(path, outer)?;
        if path.is_url() || path.known().is_none_or(|path| path.contains('*')) {
            return Err(out_of_sight(&format!("the include of {path}")));
        }
        let path = self.plan.call.expand_home(path).path_from(&outer.root);
        let Some(source) = self.source_at(&path, &outer.root)? else { return Ok(()) };
        // Two files may include each other.
        let file = join(&source.root, path.file_name().unwrap_or(""));
        if self.including.contains(&file) {
            return Ok(());
        }
        let mut scope = outer.clone();
        // The entry may give the directory and variables, which the file's own may need.
        scope.base = outer.root.clone();
        let is_for_includes = |roles: KeyRoles| roles.has(KeyRole::Dir) || roles.has(KeyRole::Vars);
        let keys = self.format.keys().filter(|(_, roles)| is_for_includes(*roles));
        self.apply_keys(entry, keys, &mut scope)?;
        scope.base = scope.site.directory.clone();
        let given = scope.vars.skip(outer.vars.len());
        self.apply_top(&source, &mut scope)?;
        scope.vars.append(given);
        let is_flat =
            name.is_empty() || self.values_with(KeyRole::Flatten, entry).any(|it| it == "true");
        let aliases = self.values_with(KeyRole::Alias, entry).filter_map(Value::as_str);
        let names: Vec<_> = aliases.chain([name]).collect();
        self.including.push(file);
        let result = names.into_iter().try_for_each(|name| {
            let own = if is_flat { String::new() } else { format!("{name}:") };
            self.define(
                &source,
                &Scope { namespace: outer.namespace.clone() + &own, ..scope.clone() },
            )
        });
        self.including.pop();
        result
    }

    /// Runs `name` among the tasks of another `directory`, as for wireit's `../lib:build`.
    pub(super) fn run_elsewhere(
        &mut self,
        directory: &Word,
        name: &Word,
        outer: &Scope,
    ) -> Known<()> {
        let directory = self.plan.directory([directory])?;
        let own = std::mem::take(&mut self.tasks);
        let mut scope = outer.clone();
        let result = self.sources_in(&directory, &|_| true).and_then(|sources| {
            for source in sources {
                self.enter(&source, &directory, &mut scope)?;
                self.define(&source, &scope)?;
            }
            self.run_named(name, &scope).map(drop)
        });
        self.tasks = own;
        result
    }
}
