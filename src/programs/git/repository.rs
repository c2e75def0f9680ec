//! Where a repository is on disk.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use super::Url;
use crate::answer::{Cause, Known};
use crate::world::Context;

/// A repository on this machine. All its worktrees, and all paths to them, compare equal.
#[derive(Clone, Debug)]
pub struct Repository {
    pub(super) work_tree: Option<PathBuf>,
    pub(super) git_dir: PathBuf,
    pub(super) common_dir: PathBuf,
}

/// A remote in a repository's configuration.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remote {
    /// Its name, such as `origin`.
    pub name: String,
    /// Where it fetches from.
    pub url: Url,
    /// Where it pushes to.
    pub push_urls: Vec<Url>,
    /// The value of `remote.NAME.gh-resolved`, which `gh repo set-default` writes.
    pub gh_resolved: Option<String>,
}

impl Repository {
    /// The repository that git finds from `path`. A relative path starts at the context's directory.
    pub fn containing(_path: &Path, _context: &Context) -> Known<Option<Repository>> {
        Err(Cause::Repository.because("not resolved yet"))
    }

    /// Its remotes, in the order of the configuration.
    pub fn remotes(&self, _context: &Context) -> Known<Vec<Remote>> {
        Err(Cause::Repository.because("not resolved yet"))
    }

    /// The top of the worktree through which it was found. A bare repository has none.
    pub fn work_tree(&self) -> Option<&Path> {
        self.work_tree.as_deref()
    }

    /// The directory that holds that worktree's `HEAD`.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The directory that all its worktrees share, without symbolic links. It is its identity.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }
}

impl PartialEq for Repository {
    fn eq(&self, other: &Repository) -> bool {
        self.common_dir == other.common_dir
    }
}

impl Eq for Repository {}

impl Hash for Repository {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.common_dir.hash(state);
    }
}
