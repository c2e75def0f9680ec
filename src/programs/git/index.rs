//! The files that git tracks, from the index as gitoxide reads it, split or sparse ones included.

use std::path::Path;
use std::sync::Arc;

use bstr::{BString, ByteSlice};
use gix_hash::ObjectId;
use gix_index::entry::Flags;

use super::Repository;
use super::disk::Disk;
use super::objects::{MAX_ALLOCATION, Objects};
use crate::answer::{Cause, Known};
use crate::world::{Context, Entry};

/// One worktree's index as it is on disk. Names are paths from the top of the worktree.
pub(crate) struct Index<'a> {
    file: Arc<gix_index::File>,
    repository: &'a Repository,
    context: &'a Context,
}

impl<'a> Index<'a> {
    pub(super) fn open(repository: &'a Repository, context: &'a Context) -> Known<Index<'a>> {
        let path = repository.git_dir().join("index");
        let read = || {
            let hash = Disk::new(context).object_format(repository)?;
            let options = gix_index::decode::Options {
                thread_limit: Some(1),
                alloc_limit_bytes: Some(MAX_ALLOCATION),
                ..Default::default()
            };
            // Opening a FIFO would block. The checksum is skipped, as git itself does.
            let file = (context.entry(&path)? != Some(Entry::Special))
                .then(|| gix_index::File::at_or_default(&path, hash, true, options).ok());
            file.flatten()
                .map(Arc::new)
                .ok_or_else(|| Cause::File.because("git's index cannot be read"))
        };
        Ok(Index { file: context.cached(&path, read)?, repository, context })
    }

    /// Whether `repository` tracks the file at the real path `file`, or one below it.
    pub fn tracks(repository: &Repository, file: &Path, context: &Context) -> Known<bool> {
        let name = repository.work_tree().and_then(|top| file.strip_prefix(top).ok());
        let Some(name) = name else { return Ok(false) };
        let index = Index::open(repository, context)?;
        Ok(index.has_below(name) || index.id(name)?.is_some())
    }

    /// The id of the staged contents of the file `name`. `None` if it is not tracked.
    pub(super) fn id(&self, name: &Path) -> Known<Option<ObjectId>> {
        if let Some(entry) = self.entry(&bytes(name, "")) {
            return Ok(Some(entry.id));
        }
        // A sparse index has one entry for a whole directory that is not checked out.
        let in_directory = |directory: &Path| {
            Some((self.entry(&bytes(directory, "/"))?.id, name.strip_prefix(directory).ok()?))
        };
        match name.ancestors().skip(1).find_map(in_directory) {
            Some((tree, rest)) => Objects::open(self.repository, self.context)?.file(tree, rest),
            None => Ok(None),
        }
    }

    /// Whether `git update-index --skip-worktree` has told git to leave the file `name` alone.
    pub(super) fn skips(&self, name: &Path) -> bool {
        self.entry(&bytes(name, "")).is_some_and(|entry| entry.flags.contains(Flags::SKIP_WORKTREE))
    }

    pub(super) fn has_below(&self, directory: &Path) -> bool {
        directory != "" && self.file.prefixed_entries(bytes(directory, "/").as_bstr()).is_some()
    }

    /// A file with a conflict has several entries, and any of them will do.
    fn entry(&self, name: &BString) -> Option<&gix_index::Entry> {
        self.file.entries().get(self.file.entry_index_by_path(name.as_bstr()).ok()?)
    }
}

/// `path` and `suffix` as the index spells them, with forward slashes.
pub(super) fn bytes(path: &Path, suffix: &str) -> BString {
    let mut name = bstr::join("/", path.iter().map(|part| part.as_encoded_bytes()));
    name.extend(suffix.as_bytes());
    name.into()
}
