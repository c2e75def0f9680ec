//! Finds the repository that a git call acts on, by git's rules.
//!
//! `gix-discover` looks only at the real disk. Here the repository may be one that an earlier
//! `git clone` in the text has yet to make, or that an earlier `rm -r` will have removed.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use super::Repository;
use super::config::Config;
use super::view::View;
use crate::answer::{Cause, Known, Truth};
use crate::fs::{self, Version};
use crate::word::Word;
use crate::world::Entry;

impl View<'_> {
    pub(super) fn discover(&self) -> Known<Option<Repository>> {
        if let Some(word) = self.git.globals.open {
            return Err(word.reason());
        }
        let bare = self.git.globals.has("--bare").then(|| Word::from("."));
        let found = match self.git.option_or_variable("--git-dir", "GIT_DIR").or(bare) {
            Some(git_dir) => self.open(&self.path(&git_dir)?)?.map(|repository| {
                let work_tree = self.start().ok().filter(|_| !self.is_bare(&repository));
                Repository { work_tree, ..repository }
            }),
            None => self.search(&self.start()?)?,
        };
        let Some(mut repository) = found else { return Ok(None) };
        if let Some(work_tree) = self.git.option_or_variable("--work-tree", "GIT_WORK_TREE") {
            repository.work_tree = self.path(&work_tree).ok();
        }
        if let Some(common_dir) = self.git.call.env.get("GIT_COMMON_DIR") {
            repository.common_dir = self.path(&common_dir)?;
        }
        Ok(Some(repository))
    }

    fn start(&self) -> Known<PathBuf> {
        let directory = self.git.directory();
        let path = directory.known().ok_or_else(|| {
            Cause::Directory.because(match directory == *self.context().start() {
                true => "the starting directory is not known".into(),
                false => format!("the directory {directory} is not known"),
            })
        })?;
        self.real_path(Path::new(path))
    }

    /// The nearest repository at or above the real path `start`.
    pub fn search(&self, start: &Path) -> Known<Option<Repository>> {
        // Git cannot start in a directory that is not there.
        if !self.is_directory(start)? {
            return Ok(None);
        }
        let ceilings = self.git.call.env.get("GIT_CEILING_DIRECTORIES").unwrap_or_default();
        ceilings.require()?;
        let ceilings = fs::paths::directories_of(&ceilings).into_iter().filter(Word::is_absolute);
        let ceilings = ceilings
            .map(|path| self.real_path(Path::new(path.marked())))
            .collect::<Known<Vec<_>>>()?;
        let is_below_ceiling = |directory: &&Path| {
            *directory == start || !ceilings.iter().any(|ceiling| ceiling == directory)
        };
        for directory in start.ancestors().take_while(is_below_ceiling) {
            if let Some(repository) = self.repository_at(directory)? {
                return Ok(Some(repository));
            }
        }
        Ok(None)
    }

    /// Whether the real path `directory` exists. It is unknown if it is new and may hold a repository.
    pub fn is_directory(&self, directory: &Path) -> Known<bool> {
        let is_made = self.state.made().any(|made| {
            let top = made.work_tree().unwrap_or(&made.git_dir);
            top.starts_with(directory) || directory.starts_with(top)
        });
        if is_made {
            return Ok(true);
        }
        let (path, call) = (Word::from(directory), self.git.call);
        let files = LazyCell::new(|| self.state.has_file_changes().then(|| call.files()));
        let is_new_and_empty = |files: &fs::View| {
            matches!(files.version(&path), Ok(Version::Directory))
                || files.unchanged(&path).is_some() && files.is_directory(&path) == Some(true)
        };
        match self.entry(directory) {
            Ok(Some(_)) => Ok(true),
            _ if files.iter().any(is_new_and_empty) => Ok(true),
            Err(reason) => Err(reason),
            _ if call.follows_program || files.iter().any(|it| it.exists(&path) != Truth::No) => {
                Err(Cause::File.because(format!(
                    "{path} does not exist yet, and an earlier command may make it"
                )))
            }
            _ => Ok(false),
        }
    }

    /// The repository whose worktree or own directory is exactly the real path `directory`.
    pub fn repository_at(&self, directory: &Path) -> Known<Option<Repository>> {
        match self.open(&directory.join(".git"))? {
            Some(repository) => {
                Ok(Some(Repository { work_tree: Some(directory.to_owned()), ..repository }))
            }
            None => self.open_directory(directory),
        }
    }

    /// The repository that `path` holds, or points to with a `gitdir:` line.
    fn open(&self, path: &Path) -> Known<Option<Repository>> {
        if let Some(made) = self.state.made_at(path) {
            return Ok(Some(made.clone()));
        }
        match self.entry(path)? {
            None | Some(Entry::Special) => Ok(None),
            Some(Entry::Directory) => self.open_directory(&self.real_path(path)?),
            Some(_) => {
                match self.line(path)?.as_deref().and_then(|line| line.strip_prefix("gitdir: ")) {
                    Some(target) => {
                        self.open_directory(&self.real_path(&path.with_file_name("").join(target))?)
                    }
                    None => Ok(None),
                }
            }
        }
    }

    fn open_directory(&self, git_dir: &Path) -> Known<Option<Repository>> {
        if let Some(made) = self.state.made_at(git_dir) {
            return Ok(Some(Repository { work_tree: None, ..made.clone() }));
        }
        // A write to HEAD leaves it the same repository, so only the directory has to be as it was.
        if !self.state.keeps(git_dir)? || self.context().entry(&git_dir.join("HEAD"))?.is_none() {
            return Ok(None);
        }
        let common_dir = match self.line(&git_dir.join("commondir"))? {
            Some(relative) => self.real_path(&git_dir.join(relative))?,
            None => git_dir.to_owned(),
        };
        let is_complete = self.context().entry(&common_dir.join("refs"))? == Some(Entry::Directory);
        Ok(is_complete.then(|| Repository {
            work_tree: None,
            git_dir: git_dir.to_owned(),
            common_dir,
        }))
    }

    pub fn is_bare(&self, repository: &Repository) -> bool {
        Config(self.settings_in(&repository.common_dir.join("config"))).is_true("core.bare")
            == Ok(true)
    }

    /// The linked worktree whose path ends in `name`, which is how `git worktree remove` finds one.
    pub fn worktree_named(&self, name: &Word) -> Option<Word> {
        let linked = self.repository().ok()??.common_dir.join("worktrees");
        let top = |own: &String| {
            let file = self.line(&linked.join(own).join("gitdir")).ok()??;
            Some(self.real_path(&linked.join(own).join(file)).ok()?.parent()?.to_owned())
        };
        let (name, all) = (name.known()?, self.context().list(&linked).ok()??);
        all.iter().filter_map(top).find(|top| top.ends_with(name)).map(|top| (*top).into())
    }

    /// The paths of the submodules, from the top of the worktree.
    pub fn submodules(&self) -> Known<Vec<Word>> {
        let Some(top) = self.repository()?.and_then(Repository::work_tree) else {
            return Ok(Vec::new());
        };
        let modules = Config(self.settings_in(&top.join(".gitmodules")));
        modules.matching("submodule.*.path").map(|found| Ok(found?.1.clone())).collect()
    }
}
