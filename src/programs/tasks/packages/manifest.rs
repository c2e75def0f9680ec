//! Packages and workspaces, as `package.json` and `pnpm-workspace.yaml` describe them.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::answer::Known;
use crate::programs::document::{Format, items};
use crate::programs::tasks::disk::{ancestors, invalid, join, matches, normalized};
use crate::programs::tasks::plan::Plan;
use crate::registry::Handler;
use crate::word::Word;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Package {
    #[serde(skip)]
    pub directory: Word,
    name: Value,
    pub version: Value,
    pub bin: Value,
    pub nx: Value,
    package_manager: Value,
    scripts: Option<Map<String, Value>>,
    workspaces: Value,
}

impl Package {
    pub fn at(directory: Word, plan: &mut Plan) -> Known<Option<Package>> {
        let path = join(&directory, "package.json");
        let Some(text) = plan.read(&path)? else {
            return Package::in_other_format(&directory, plan);
        };
        let package = serde_json::from_str(&text).map_err(|_| invalid(&path))?;
        Ok(Some(Package { directory, ..package }))
    }

    /// pnpm also takes a manifest in JSON5 or YAML.
    pub fn in_other_format(directory: &Word, plan: &mut Plan) -> Known<Option<Package>> {
        let is_pnpm = plan.entry().is_ok_and(|entry| entry.handler() == Some(Handler::Pnpm));
        let mut names = ["package.json5", "package.yaml"].into_iter().filter(|_| is_pnpm);
        names.find_map(|name| Package::from_file(directory, name, plan).transpose()).transpose()
    }

    fn from_file(directory: &Word, name: &str, plan: &mut Plan) -> Known<Option<Package>> {
        let path = join(directory, name);
        let format = Format::of(name).unwrap_or(Format::Json);
        let Some(document) = plan.document(&path, format)? else { return Ok(None) };
        let package = serde_json::from_value(document).map_err(|_| invalid(&path))?;
        Ok(Some(Package { directory: directory.clone(), ..package }))
    }

    /// The package in `directory`, under the name that nx gives it if it has the file `project`.
    pub fn or_project(directory: Word, project: &str, plan: &mut Plan) -> Known<Package> {
        let project = Package::from_file(&directory, project, plan)?.unwrap_or_default();
        let package = Package::at(directory.clone(), plan)?.unwrap_or_default();
        let names = [&project.name, &package.nx["name"], &package.name];
        let name = names.into_iter().find_map(Value::as_str).or(directory.file_name()).into();
        Ok(Package { directory, name, ..package })
    }

    pub fn nearest(start: &Word, plan: &mut Plan) -> Known<Option<Package>> {
        ancestors(start).find_map(|directory| Package::at(directory, plan).transpose()).transpose()
    }

    pub fn name(&self) -> &str {
        self.name.as_str().unwrap_or("")
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.scripts.as_ref()?.get(name)?.as_str()
    }

    /// In the order of the file.
    pub fn script_names(&self) -> impl Iterator<Item = &str> {
        self.scripts.iter().flat_map(Map::keys).map(String::as_str)
    }

    /// Whether yarn is version 2 or later here.
    pub fn uses_modern_yarn(&self, plan: &Plan) -> bool {
        match self.package_manager.as_str().and_then(|name| name.strip_prefix("yarn@")) {
            Some(version) => !version.starts_with("1."),
            None => ancestors(&self.directory)
                .any(|directory| plan.exists(&join(&directory, ".yarnrc.yml")) == Ok(true)),
        }
    }
}

/// A root, and the packages that it lists.
pub(super) struct Workspace {
    pub root: Word,
    patterns: Vec<String>,
}

impl Workspace {
    /// The workspace that `start` lies in.
    pub fn around(start: &Word, is_pnpm: bool, plan: &mut Plan) -> Known<Option<Workspace>> {
        let strings = |list: &Value| {
            items(list).iter().filter_map(Value::as_str).map(str::to_owned).collect()
        };
        for root in ancestors(start) {
            let patterns = if is_pnpm {
                let document = plan.document(&join(&root, "pnpm-workspace.yaml"), Format::Yaml)?;
                document.map(|document| strings(&document["packages"]))
            } else {
                Package::at(root.clone(), plan)?.and_then(|Package { workspaces, .. }| {
                    let list = workspaces.get("packages").unwrap_or(&workspaces);
                    list.is_array().then(|| strings(list))
                })
            };
            if let Some(patterns) = patterns {
                return Ok(Some(Workspace { root, patterns }));
            }
        }
        Ok(None)
    }

    /// Its packages, without the root.
    pub fn members(&self, plan: &mut Plan) -> Known<Vec<Package>> {
        let absolute = |path: &str| normalized(join(&self.root, path).prefix());
        let mut directories = std::collections::BTreeSet::new();
        for pattern in &self.patterns {
            plan.spend(16 * directories.len())?;
            if let Some(excluded) = pattern.strip_prefix('!').map(absolute) {
                directories.retain(|directory: &String| !matches(&excluded, directory));
                continue;
            }
            let manifests = format!("{}/package.*", pattern.trim_end_matches('/'));
            let found = plan.glob(&manifests, &self.root)?;
            directories.extend(found.iter().map(|path| absolute(&format!("{path}/.."))));
        }
        directories.remove(self.root.prefix());
        let package = |path: String| Package::at(path.into(), plan).transpose();
        directories.into_iter().filter_map(package).collect()
    }
}
