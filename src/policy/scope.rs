//! Scopes: which repositories may be touched, and how far. What is not listed is closed.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use smol_str::SmolStr;

use super::document::{any_number, one};
use super::layer::Layer;
use crate::answer::Known;
use crate::programs::git::Repository;
use crate::world::{Context, Entry};

/// How far an agent may go in a scope, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// It may be read.
    Read,
    /// It may also be edited and committed to.
    WriteLocal,
    /// It may also be pushed from, but not to a protected branch, and have pull requests opened.
    WritePush,
}

impl Level {
    /// The name that a policy gives it.
    pub fn code(self) -> &'static str {
        match self {
            Level::Read => "read",
            Level::WriteLocal => "write-local",
            Level::WritePush => "write-push",
        }
    }
}

/// One `[[scope]]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scope {
    #[serde(deserialize_with = "one")]
    pub path: SmolStr,
    #[serde(rename = "access")]
    pub level: Level,
    #[serde(default = "main_branches", deserialize_with = "any_number")]
    pub protected: Vec<SmolStr>,
    /// The byte at which it starts in its file.
    #[serde(skip)]
    pub at: usize,
}

fn main_branches() -> Vec<SmolStr> {
    vec!["main".into(), "master".into()]
}

/// A scope, and where it is without links.
pub(super) type Located<'a> = (PathBuf, &'a Scope);

/// One file's scopes, placed on the disk.
pub(super) struct ScopeSet<'a> {
    layer: &'a Layer,
    pub context: &'a Context,
    scopes: OnceCell<Vec<Located<'a>>>,
}

/// What the scopes make of a path.
pub(super) enum Coverage<'t> {
    Listed(&'t Located<'t>),
    /// It is in this repository, which no scope lists.
    Foreign(PathBuf),
    Temporary,
    Other,
}

impl<'a> ScopeSet<'a> {
    pub fn new(layer: &'a Layer, context: &'a Context) -> ScopeSet<'a> {
        ScopeSet { layer, context, scopes: OnceCell::new() }
    }

    pub fn scopes(&self) -> &[Located<'a>] {
        let place = |scope: &'a Scope| {
            (self.context.real_path(&self.layer.locate(&scope.path, self.context)), scope)
        };
        self.scopes.get_or_init(|| self.layer.scopes.iter().map(place).collect())
    }

    /// `path` is absolute and without links.
    pub fn coverage(&self, path: &Path) -> Known<Coverage<'_>> {
        let repository = self.repository_of(path)?;
        let mut listed = self.deepest(path);
        if let Some(repository) = &repository
            && let Some(top) =
                repository.work_tree().filter(|_| repository.git_dir() != repository.common_dir())
            && listed.is_none_or(|(listed, _)| !listed.starts_with(top))
        {
            let below = path.strip_prefix(top).unwrap_or(Path::new(""));
            listed = self.deepest(&repository.main_work_tree().join(below));
        }
        Ok(match (listed, repository) {
            (Some(listed), _) => Coverage::Listed(listed),
            (None, Some(own)) if self.repository_of(&self.layer.base)?.as_ref() == Some(&own) => {
                Coverage::Other
            }
            (None, Some(repository)) => Coverage::Foreign(top_of(&repository).into()),
            (None, None) if self.is_temporary(path) || self.is_agents_note(path) => {
                Coverage::Temporary
            }
            (None, None) => Coverage::Other,
        })
    }

    /// Of two scopes for one path, the stricter decides.
    fn deepest(&self, path: &Path) -> Option<&Located<'a>> {
        let around = self.scopes().iter().filter(|(listed, _)| path.starts_with(listed));
        around.max_by_key(|(listed, scope)| {
            (listed.as_os_str().len(), std::cmp::Reverse(scope.level))
        })
    }

    /// A repository of dotfiles at the top of the home does not make every path its own.
    pub fn repository_of(&self, path: &Path) -> Known<Option<Repository>> {
        let is_directory = |path: &&Path| self.context.entry(path) == Ok(Some(Entry::Directory));
        let Some(directory) = path.ancestors().find(is_directory) else { return Ok(None) };
        let repository = Repository::containing(directory, self.context)?;
        Ok(repository.filter(|found| self.home().is_none_or(|home| top_of(found) != home)))
    }

    fn home(&self) -> Option<PathBuf> {
        self.context.home().map(|home| self.context.real_path(&home))
    }

    /// Whether `path` is among the plans or the memory that Claude Code has its agent write.
    fn is_agents_note(&self, path: &Path) -> bool {
        let usual = || Some(self.home()?.join(".claude"));
        let own = self.context.directory_in("CLAUDE_CONFIG_DIR").or_else(usual);
        let below = own.and_then(|it| path.strip_prefix(self.context.real_path(&it)).ok());
        below.is_some_and(|it| {
            it.starts_with("plans")
                || it.starts_with("projects") && it.iter().nth(2) == Some("memory".as_ref())
        })
    }

    pub fn is_temporary(&self, path: &Path) -> bool {
        let named = ["TMPDIR", "TEMP"].map(|name| self.context.world().variable(name));
        let roots =
            named.iter().flatten().map(String::as_str).chain(["/tmp", "/var/tmp", "/dev/shm"]);
        let roots = roots.map(Path::new).filter(|root| root.has_root());
        let home = self.home().filter(|home| path.starts_with(home));
        // A home inside the temporary directory is still a home.
        roots.map(|root| self.context.real_path(root)).any(|root| {
            path.starts_with(&root) && home.as_ref().is_none_or(|home| !home.starts_with(&root))
        })
    }

    /// The scope, in words for the agent.
    pub fn statement(&self) -> String {
        let mut text = String::from(
            "The user has limited this work to these paths, and cmdscan enforces it:\n",
        );
        for (path, scope) in self.scopes() {
            let is_directory = self.context.entry(path) == Ok(Some(Entry::Directory));
            let may = match (scope.level, &scope.protected[..]) {
                (Level::Read, _) => "may be read, but not changed".into(),
                (Level::WriteLocal, _) if !is_directory => "may be edited".into(),
                (Level::WriteLocal, _) => {
                    "may be edited and committed to, with no push and no pull request".into()
                }
                (Level::WritePush, []) => {
                    "may be edited, committed to and pushed, with pull requests".into()
                }
                (Level::WritePush, branches) => format!(
                    "may be edited, committed to and pushed, with pull requests, but not to {}",
                    branches.join(" or ")
                ),
            };
            let line = format!("- {} ({}): {may}", path.display(), scope.level.code());
            text.extend([&crate::printable(&line), "\n"]);
        }
        text + "Other git repositories are closed, even to reading. Other paths may only be read, \
                apart from temporary files.\nA push can be judged when it is written as \
                `git -C <absolute path> push <remote> <branch>`.\n"
    }
}

impl Coverage<'_> {
    /// `None` means that it may not even be read.
    pub fn level(&self) -> Option<Level> {
        match self {
            Coverage::Listed((_, scope)) => Some(scope.level),
            Coverage::Foreign(_) => None,
            Coverage::Temporary => Some(Level::WriteLocal),
            Coverage::Other => Some(Level::Read),
        }
    }
}

pub(super) fn top_of(repository: &Repository) -> &Path {
    repository.work_tree().unwrap_or(repository.git_dir())
}
