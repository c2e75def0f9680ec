//! Packages and workspaces, as `package.json` and `pnpm-workspace.yaml` describe them.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::answer::{Cause, Known, Truth};
use crate::fs::paths::parent;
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
    pub name: Value,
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
        let Some(text) = plan.read(&path)? else { return Ok(None) };
        let document = Format::of(name).and_then(|format| format.parse(&text));
        let package = document.and_then(|it| serde_json::from_value(it).ok());
        Ok(Some(Package { directory: directory.clone(), ..package.ok_or_else(|| invalid(&path))? }))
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

    /// Whether any of `selectors` picks this package, or there is none, and none after a `!` does.
    pub fn is_picked_by_all(&self, selectors: &[Word], start: &Word) -> Truth {
        let picked = |selector: &Word| self.is_picked_by(selector, start);
        let mut wanted = selectors.iter().filter(|it| !it.prefix().starts_with('!')).peekable();
        let unwanted = selectors.iter().filter_map(|selector| selector.strip_prefix("!"));
        Truth::from(wanted.peek().is_none())
            .or(|| Truth::any(wanted.map(picked)))
            .and(|| !Truth::any(unwanted.map(|selector| picked(&selector))))
    }

    /// Whether a selector of `--filter` or `--workspace`, given in `start`, picks this package.
    pub fn is_picked_by(&self, selector: &Word, start: &Word) -> Truth {
        let Some(selector) = selector.known() else { return Truth::Unknown(selector.reason()) };
        let bare = selector.trim_start_matches("...").trim_end_matches("...");
        let graph = || {
            let text = format!("the packages that `{selector}` selects are not known");
            Truth::Unknown(Cause::Value.because(text))
        };
        if bare.contains(['[', '^']) || bare.contains('{') && !bare.starts_with('{') {
            return graph();
        }
        let name = self.name.as_str().unwrap_or("");
        let path = normalized(join(start, bare.trim_matches(['{', '}'])).prefix());
        let is_named = Word::from(name).matches(bare) == Truth::Yes
            || name.split_once('/').is_some_and(|(_, unscoped)| matches(bare, unscoped));
        let is_there = [&self.directory, &parent(&self.directory)]
            .iter()
            .any(|directory| matches(&path, directory.prefix()));
        Truth::from(is_named || is_there).or(|| if bare == selector { Truth::No } else { graph() })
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
                let path = join(&root, "pnpm-workspace.yaml");
                let text = plan.read(&path)?;
                let document =
                    text.map(|text| Format::Yaml.parse(&text).ok_or_else(|| invalid(&path)));
                document.transpose()?.map(|document| strings(&document["packages"]))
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
        directories
            .into_iter()
            .filter_map(|path| Package::at(path.into(), plan).transpose())
            .collect()
    }
}
