//! Where a repository is on disk.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use super::Url;
use super::argv::Invocation;
use super::view::{View, on_disk, on_every_path};
use crate::answer::Known;
use crate::call::{Call, Inheritance};
use crate::word::Word;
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

/// A worktree, and what is checked out in it.
pub(crate) struct Checkout {
    pub repository: Repository,
    /// `None` if `HEAD` is detached.
    pub branch: Known<Option<Word>>,
}

impl Checkout {
    /// The one that holds the real `path` when `call` starts, after the earlier commands of the text.
    pub fn holding(path: &Path, call: &Call) -> Known<Option<Checkout>> {
        let git = Invocation::plain(call);
        let find = |view: &View| {
            let is_directory = |path: &&Path| view.is_directory(path) != Ok(false);
            view.search(path.ancestors().find(is_directory).unwrap_or(path))
        };
        Ok(on_every_path(&git, find)?.map(|repository| {
            let head = on_every_path(&git, |view| view.head_in(&repository.git_dir));
            Checkout { branch: head.map(|head| head.branch().cloned()), repository }
        }))
    }
}

impl Repository {
    /// The repository that git finds from `path`. A relative path starts at the context's directory.
    ///
    /// The path may be a file's, and need not exist yet.
    pub fn containing(path: &Path, context: &Context) -> Known<Option<Repository>> {
        let mut call = Call::new(Vec::new(), context);
        call.cwd = call.path(&path.into());
        // The question is about the path, whatever the environment points git to.
        call.env.reset(Inheritance::Nothing);
        on_disk(&Invocation::plain(&call), |view| {
            let start = view.path(&".".into())?;
            let is_there = |path: &&Path| context.entry(path) != Ok(None);
            view.search(start.ancestors().find(is_there).unwrap_or(&start))
        })
    }

    /// Its remotes, in the order of the configuration.
    pub fn remotes(&self, context: &Context) -> Known<Vec<Remote>> {
        let mut call = Call::new(Vec::new(), context);
        call.cwd = self.work_tree().unwrap_or(&self.git_dir).into();
        call.env.put("GIT_DIR", Some(self.git_dir().into()));
        on_disk(&Invocation::plain(&call), |view| view.remotes())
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

    /// The top of the main worktree, or for a bare repository its own directory.
    pub(crate) fn main_work_tree(&self) -> &Path {
        let shared = self.common_dir();
        shared.parent().filter(|_| shared.ends_with(".git")).unwrap_or(shared)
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
