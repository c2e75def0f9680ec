//! One policy file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;
use toml::Spanned;

use super::document::{Document, WrapperTable};
use super::index::Index;
use super::on_unknown::OnUnknown;
use super::rule::{Rule, in_project};
use super::scope::Scope;
use super::{PROJECT_FILE, PolicyError};
use crate::registry::Program;
use crate::world::{Context, Wrapper, is_missing};

/// Far more than any policy, and little enough that a stranger's file cannot run out the hook's time.
pub(super) const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Layer {
    pub origin: Origin,
    /// For the built-in rules, where the project's file would be.
    pub file: PathBuf,
    /// Where its relative paths start.
    pub base: PathBuf,
    pub on_unknown: OnUnknown,
    pub context_files: Vec<SmolStr>,
    /// The names in `disable`, and the byte at which they start.
    pub disabled: Vec<SmolStr>,
    pub disabled_at: usize,
    /// The paths in `include`, and the byte at which they start.
    pub includes: Vec<SmolStr>,
    pub includes_at: usize,
    /// Whether it is here because another file includes it.
    pub is_included: bool,
    pub rules: Vec<Rule>,
    pub index: Index,
    pub scopes: Vec<Scope>,
    /// Its `[[program]]` and `[[wrapper]]` tables, each with the byte at which it starts.
    pub programs: Vec<(Program, usize)>,
    text: Arc<str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Origin {
    #[default]
    BuiltIn,
    /// The user's file, or one that the user named.
    User,
    /// It may come from a stranger's clone, so it can only tighten until the user trusts it.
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
        Layer::parse(&text, file, origin, project).map(Some)
    }

    /// The built-in rules, for an agent that started in `project`, in the repository at `top`.
    pub fn built_in(project: &Path, top: &Path) -> Layer {
        let projects: &[&Path] = if top == project { &[project] } else { &[project, top] };
        let mut rules = super::built_in::rules();
        rules.iter_mut().for_each(|rule| rule.expand_project(projects));
        Layer {
            origin: Origin::BuiltIn,
            file: project.join(PROJECT_FILE),
            base: project.into(),
            index: Index::of(&rules),
            rules,
            ..Layer::default()
        }
    }

    pub fn parse(
        text: &str,
        file: &Path,
        origin: Origin,
        project: &Path,
    ) -> Result<Layer, PolicyError> {
        let invalid = |at, message: String| {
            PolicyError::new(file, Some(line_at(text.as_bytes(), at)), message)
        };
        let document = Document::parse(text).map_err(|error| invalid(error.at, error.message))?;
        let rule = |table: Spanned<Rule>| {
            let mut rule = Rule { at: table.span().start, ..table.into_inner() };
            rule.expand_project(&[project]);
            rule.check().map_err(|error| invalid(rule.at, error.to_string()))?;
            Ok(rule)
        };
        let scope = |table: Spanned<Scope>| {
            let (at, path) = (table.span().start, in_project(&table.get_ref().path, project));
            Scope { at, path, ..table.into_inner() }
        };
        let wrapper = |table: Spanned<WrapperTable>| {
            let (at, wrapper) = (table.span().start, Wrapper::from(table.into_inner()));
            wrapper.validate().map_err(|error| invalid(at, error.to_string()))?;
            Ok((wrapper.into(), at))
        };
        let program = |table: Spanned<Program>| {
            let at = table.span().start;
            table.get_ref().validate().map_err(|error| invalid(at, error.to_string()))?;
            Ok((table.into_inner(), at))
        };
        let programs = document.program.into_iter().map(program);
        let programs = programs.chain(document.wrapper.into_iter().map(wrapper));
        let rules: Vec<_> = document.rule.into_iter().map(rule).collect::<Result<_, _>>()?;
        let includes = document.include.iter().flat_map(|names| &names.get_ref().0);
        Ok(Layer {
            includes: includes.map(|path| in_project(path, project)).collect(),
            includes_at: document.include.map_or(0, |names| names.span().start),
            is_included: false,
            origin,
            file: file.into(),
            base: file.parent().unwrap_or(file).into(),
            on_unknown: document.on_unknown,
            context_files: document.context_files,
            disabled_at: document.disable.as_ref().map_or(0, |names| names.span().start),
            disabled: document.disable.map_or_else(Vec::new, |names| names.into_inner().0),
            index: Index::of(&rules),
            rules,
            scopes: document.scope.into_iter().map(scope).collect(),
            programs: programs.collect::<Result<_, _>>()?,
            text: text.into(),
        })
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

    pub fn is_projects(&self) -> bool {
        self.origin == Origin::Project
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where `rule` is defined, in words for a message.
    pub fn place_of(&self, rule: &Rule) -> String {
        match self.origin {
            Origin::BuiltIn => "cmdscan's built-in rules".into(),
            _ => format!("{}:{}", self.file.display(), self.line(rule.at)),
        }
    }

    /// The line that holds the byte `at`.
    pub fn line(&self, at: usize) -> usize {
        line_at(self.text.as_bytes(), at)
    }

    /// The absolute path that `path` stands for in this file.
    pub fn locate(&self, path: &str, context: &Context) -> PathBuf {
        let expanded = context.expand_home(path);
        let path = crate::platform::spelling(expanded.known().unwrap_or(path));
        self.base.join(&*path).components().collect()
    }
}

fn line_at(text: &[u8], at: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..at.min(text.len())]).count()
}
