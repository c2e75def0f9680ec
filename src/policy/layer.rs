//! One policy file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;

use super::document::{self, Checked, Table};
use super::index::Index;
use super::rule::{OnUnknown, Rule};
use super::scope::Scope;
use super::{PROJECT_FILE, PolicyError, STARTER};
use crate::world::{Context, Wrapper, is_missing};

/// Far more than any policy, and little enough that a stranger's file cannot run out the hook's time.
const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(super) struct Layer {
    pub origin: Origin,
    /// For the built-in rules, where the project's file would be.
    pub file: PathBuf,
    /// Where its relative paths start.
    pub base: PathBuf,
    pub on_unknown: Option<OnUnknown>,
    pub context_files: Vec<SmolStr>,
    /// The names in `disable`, each with the byte at which it stands.
    pub disabled: Vec<(SmolStr, usize)>,
    pub rules: Vec<Rule>,
    pub index: Index,
    pub scopes: Vec<Scope>,
    pub wrappers: Vec<Wrapper>,
    text: Arc<std::borrow::Cow<'static, str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    BuiltIn,
    /// The user's file, or one that the user named.
    User,
    /// It may come from a stranger's clone, so it can only tighten.
    Project,
}

impl Layer {
    /// `None` means that there is no such file.
    pub fn load(
        file: &Path,
        origin: Origin,
        project: &Path,
        context: &Context,
    ) -> Result<Option<Layer>, PolicyError> {
        let broken = |message: String| PolicyError::new(file, None, message);
        let bytes = match context.world().read(file, 0..MAX_BYTES + 1) {
            Ok(bytes) if bytes.len() > MAX_BYTES => Err(broken("it is larger than 1 MiB".into())),
            Err(error) if is_missing(&error) => {
                return match context.world().read_link(file) {
                    Ok(_) => Err(broken("it is a link to a file that does not exist".into())),
                    Err(_) => Ok(None),
                };
            }
            read => read.map_err(|error| broken(format!("it cannot be read: {error}"))),
        };
        let text = String::from_utf8(bytes?).map_err(|error| {
            let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
            PolicyError::new(file, Some(line), "it is not UTF-8; save it in that encoding")
        })?;
        Layer::parse(text.into(), file, origin, &[project]).map(Some)
    }

    /// The built-in rules, for an agent that started in `project`, in the repository at `top`.
    pub fn built_in(project: &Path, top: &Path) -> Layer {
        let projects: &[&Path] = if top == project { &[project] } else { &[project, top] };
        Layer::parse(STARTER.into(), &project.join(PROJECT_FILE), Origin::BuiltIn, projects)
            .expect("the built-in rules are valid")
    }

    /// `$PROJECT` stands for each of `projects`, of which there is at least one.
    pub fn parse(
        text: std::borrow::Cow<'static, str>,
        file: &Path,
        origin: Origin,
        projects: &[&Path],
    ) -> Result<Layer, PolicyError> {
        let text = Arc::new(text);
        let mut layer = Layer {
            origin,
            file: file.into(),
            base: file.parent().unwrap_or(file).into(),
            on_unknown: None,
            context_files: Vec::new(),
            disabled: Vec::new(),
            rules: Vec::with_capacity(memchr::memchr_iter(b'[', text.as_bytes()).count() / 2),
            index: Index::default(),
            scopes: Vec::new(),
            wrappers: Vec::new(),
            text: text.clone(),
        };
        match document::read(&text, &mut |table| layer.add(table, projects)) {
            Ok(()) => Ok(Layer { index: Index::of(&layer.rules), ..layer }),
            Err(error) => Err(PolicyError::new(file, Some(layer.line(error.at)), error.message)),
        }
    }

    fn add(&mut self, table: &Table, projects: &[&Path]) -> Checked {
        match &*table.name.text {
            "" => return self.add_settings(table),
            "rule" => self.rules.push(Rule::read(table, projects)?),
            "scope" => self.scopes.push(Scope::read(table, projects[0])?),
            "wrapper" => self.wrappers.push(wrapper(table)?),
            _ => return Err(table.name.unknown("table", "rule scope wrapper")),
        }
        Ok(())
    }

    fn add_settings(&mut self, table: &Table) -> Checked {
        for field in &table.fields {
            match &*field.key.text {
                "on_unknown" => self.on_unknown = Some(OnUnknown::read(field)?),
                "context_files" => {
                    self.context_files =
                        field.list()?.iter().map(|file| (*file.text).into()).collect();
                }
                "disable" => {
                    let names = field.list()?.iter();
                    self.disabled = names.map(|name| ((*name.text).into(), name.at)).collect();
                }
                "rule" | "scope" | "wrapper" if field.values.is_empty() => {}
                "name" | "match" | "decision" | "rule" => {
                    return Err(field.key.error("a rule starts with the line `[[rule]]`"));
                }
                _ => return Err(field.key.unknown("setting", "on_unknown context_files disable")),
            }
        }
        Ok(())
    }

    /// The same file with `rule` as its one rule.
    pub fn with_only(&self, rule: Rule) -> Layer {
        let rules = vec![rule];
        Layer { index: Index::of(&rules), rules, ..self.clone() }
    }

    /// Removes the rules that are `unwanted`, and returns them.
    pub fn take_rules(&mut self, unwanted: impl Fn(&Rule) -> bool) -> Vec<Rule> {
        let taken: Vec<_> = self.rules.extract_if(.., |rule| unwanted(rule)).collect();
        if !taken.is_empty() {
            self.index = Index::of(&self.rules);
        }
        taken
    }

    pub fn disables(&self, rule: &str) -> bool {
        self.disabled.iter().any(|(name, _)| name == rule)
    }

    pub fn is_trusted(&self) -> bool {
        self.origin != Origin::Project
    }

    /// The line that holds the byte `at`.
    pub fn line(&self, at: usize) -> usize {
        line_at(self.text.as_bytes(), at)
    }

    /// The absolute path that `path` stands for in this file.
    pub fn locate(&self, path: &str, context: &Context) -> PathBuf {
        self.base.join(context.expand_home(path).known().unwrap_or(path)).components().collect()
    }
}

fn line_at(text: &[u8], at: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..at.min(text.len())]).count()
}

fn wrapper(table: &Table) -> Checked<Wrapper> {
    let mut wrapper = Wrapper::default();
    for field in &table.fields {
        if !Wrapper::KEYS.contains(&&*field.key.text) {
            return Err(field.key.unknown("key", &Wrapper::KEYS.join(" ")));
        }
        let values: Vec<_> = field.values.iter().map(|value| &*value.text).collect();
        wrapper.set(&field.key.text, &values).map_err(|problem| field.key.error(problem))?;
    }
    if wrapper.name.is_empty() {
        return Err(table.lacks("name", "\"with-secrets\""));
    }
    wrapper.validate().map_err(|error| table.name.error(error))?;
    Ok(wrapper)
}
