//! What `git status` would say of a file, from the index and the ignore files.

use std::path::Path;

use bstr::ByteSlice;
use gix_glob::pattern::Case;

use crate::answer::Known;
use crate::call::Call;
use crate::programs::git::{self, Index, Repository};
use crate::world::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// It is as the index has it. A change that is staged cannot be told from one that is committed.
    Unchanged,
    Changed,
    Untracked,
    Ignored,
}

/// A worktree as it is now. Names are paths from its top.
pub(super) struct Worktree<'a> {
    repository: &'a Repository,
    top: &'a Path,
    context: &'a Context,
    index: Index,
}

impl<'a> Worktree<'a> {
    pub fn open(repository: &'a Repository, top: &'a Path, context: &'a Context) -> Known<Self> {
        Ok(Worktree { repository, top, context, index: Index::of(repository, context)? })
    }

    pub fn status(&self, name: &Path) -> Known<Status> {
        let Some(tracked) = self.index.find(name) else {
            return Ok(if self.ignores(name) { Status::Ignored } else { Status::Untracked });
        };
        let file = self.top.join(name);
        if tracked.is_skipped || self.context.world().read_link(&file).is_ok() {
            return Ok(Status::Unchanged);
        }
        let contents = self.context.read(&file)?.unwrap_or_default();
        let is_same = tracked.holds(&contents) || tracked.holds(&contents.replace("\r\n", "\n"));
        Ok(if is_same { Status::Unchanged } else { Status::Changed })
    }

    pub fn tracks_below(&self, directory: &Path) -> bool {
        self.index.has_below(directory)
    }

    fn ignores(&self, name: &Path) -> bool {
        let mut rules = gix_ignore::Search::default();
        let mut add = |file: &Path, top: Option<&Path>| {
            if let Ok(Some(bytes)) = self.context.read(file) {
                _ = rules.add_patterns_buffer(&bytes, file, top, Default::default());
            }
        };
        self.users_ignore_file().iter().for_each(|file| add(file, None));
        add(&self.repository.common_dir().join("info/exclude"), None);
        for directory in name.ancestors().skip(1).collect::<Vec<_>>().into_iter().rev() {
            add(&self.top.join(directory).join(".gitignore"), Some(self.top));
        }
        name.ancestors().filter(|path| *path != "").any(|path| {
            let text = path.as_os_str().as_encoded_bytes().as_bstr();
            let rule =
                rules.pattern_matching_relative_path(text, Some(path != name), Case::Sensitive);
            rule.is_some_and(|rule| !rule.pattern.is_negative())
        })
    }

    fn users_ignore_file(&self) -> Option<std::path::PathBuf> {
        let argv = ["git", "config", "core.excludesFile"].map(Into::into);
        let mut call = Call::new(argv.into(), self.context);
        call.cwd = self.top.into();
        let Some(setting) = git::output(&call) else {
            return Some(super::config_home(self.context)?.join("git/ignore"));
        };
        Some(self.top.join(self.context.expand_home(setting).known()?.trim_end()))
    }
}
