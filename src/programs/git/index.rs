//! The files that git tracks, from the index as gitoxide reads it, split or sparse ones included.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::{BString, ByteSlice};
use foldhash::HashSet;
use gix_hash::ObjectId;
use gix_index::entry::{Flags, Stat};
use gix_index::extension::Tree;

use super::Repository;
use super::disk::Disk;
use super::objects::{MAX_ALLOCATION, Objects};
use crate::answer::{Cause, Known};
use crate::world::{Context, Entry};

/// One worktree's index as it is on disk. Names are paths from the top of the worktree.
#[derive(Clone)]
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

    /// Whether git has been told not to look at the file `name` in the worktree, in either way.
    pub(super) fn is_assumed_unchanged(&self, name: &Path) -> bool {
        let flags = Flags::SKIP_WORKTREE | Flags::ASSUME_VALID;
        self.entry(&bytes(name, "")).is_some_and(|entry| entry.flags.intersects(flags))
    }

    /// The names of the tracked files that are `wanted`.
    pub(super) fn names_where(&self, wanted: fn(&[u8]) -> bool) -> Vec<PathBuf> {
        let names = self.file.entries().iter().map(|entry| entry.path(&self.file));
        names.filter(|name| wanted(name)).map(|name| name.to_path_lossy().into_owned()).collect()
    }

    /// Whether a merge, or its like, has stopped at a conflict in any file.
    pub(super) fn has_conflicts(&self) -> bool {
        self.file.entries().iter().any(|entry| entry.stage_raw() > 0)
    }

    /// Whether `git add -N` has announced a file.
    pub(super) fn has_intent_to_add(&self) -> bool {
        self.file.entries().iter().any(|entry| entry.flags.contains(Flags::INTENT_TO_ADD))
    }

    pub(super) fn has_conflict_in(&self, name: &Path) -> bool {
        self.entry(&bytes(name, "")).is_some_and(|entry| entry.stage_raw() > 0)
    }

    pub(super) fn has_below(&self, directory: &Path) -> bool {
        directory != "" && !self.below(directory).is_empty()
    }

    /// The names of the tracked files that are in `directory` itself.
    pub(super) fn files_in(&self, directory: &Path) -> HashSet<&[u8]> {
        let start = if directory == "" { 0 } else { bytes(directory, "/").len() };
        let names = self.below(directory).iter().map(|it| it.path(&self.file)[start..].as_bytes());
        names.filter(|name| !name.contains(&b'/')).collect()
    }

    /// The tracked files at or below `scope` whose size or times are not as the index has noted them.
    pub(super) fn touched(&self, scope: &Path, top: &Path) -> Vec<PathBuf> {
        const FILES_PER_THREAD: usize = 5_000;
        let (file, options) =
            (&*self.file, gix_index::entry::stat::Options { use_nsec: true, ..Default::default() });
        let touched = |entries: &[gix_index::Entry]| -> Vec<PathBuf> {
            let name_if_touched = |entry: &gix_index::Entry| {
                let name = entry.path(file).to_path_lossy();
                let metadata =
                    gix_index::fs::Metadata::from_path_no_follow(&top.join(&name)).ok()?;
                let is_same =
                    Stat::from_fs(&metadata).is_ok_and(|stat| entry.stat.matches(&stat, options));
                // A file that was written as late as the index may have changed within the same tick.
                let is_touched = !is_same || entry.stat.is_racy(file.timestamp(), options);
                (is_touched && !metadata.is_dir()).then(|| name.into_owned())
            };
            entries.iter().filter_map(name_if_touched).collect()
        };
        let entries = self.entry(&bytes(scope, "")).map_or(self.below(scope), std::slice::from_ref);
        if entries.len() <= FILES_PER_THREAD {
            return touched(entries);
        }
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        std::thread::scope(|scope| {
            let parts = entries.chunks(entries.len().div_ceil(threads));
            let started: Vec<_> = parts
                .map(|part| {
                    (part, std::thread::Builder::new().spawn_scoped(scope, || touched(part)))
                })
                .collect();
            let finish =
                |(part, thread): (_, std::io::Result<std::thread::ScopedJoinHandle<_>>)| {
                    thread.ok().and_then(|it| it.join().ok()).unwrap_or_else(|| touched(part))
                };
            started.into_iter().flat_map(finish).collect()
        })
    }

    /// The files at or below `scope` of which the index has another version than the commit `head`.
    pub(super) fn staged(&self, scope: &Path, head: Option<ObjectId>) -> Known<Vec<PathBuf>> {
        if self.file.entries().is_empty() {
            Ok(Vec::new())
        } else {
            Ok(self.compare(scope, head)?.0)
        }
    }

    /// The files that the commit `head` has and the index lacks.
    pub(super) fn removed(&self, head: Option<ObjectId>) -> Known<Vec<PathBuf>> {
        head.map_or(Ok(Vec::new()), |_| Ok(self.compare(Path::new(""), head)?.1))
    }

    /// The files that are [staged](Index::staged), and those that are [removed](Index::removed).
    fn compare(&self, scope: &Path, head: Option<ObjectId>) -> Known<(Vec<PathBuf>, Vec<PathBuf>)> {
        let (mut staged, mut removed) = (Vec::new(), Vec::new());
        let objects = Objects::open(self.repository, self.context)?;
        let root = head.map_or(Ok(None), |commit| objects.file(commit, Path::new("")))?;
        let mut pending = vec![(PathBuf::new(), root, self.file.tree())];
        while let Some((directory, tree, cached)) = pending.pop() {
            // The index caches the id of each directory in which nothing has been staged.
            if cached.is_some_and(|cached: &Tree| {
                cached.num_entries.is_some() && Some(cached.id) == tree
            }) {
                continue;
            }
            let (mut committed, mut rest) = (objects.entries(tree)?, self.below(&directory));
            let start = if directory == Path::new("") { 0 } else { bytes(&directory, "/").len() };
            while let Some(entry) = rest.first() {
                let tail = &entry.path(&self.file)[start..];
                let (name, is_directory) =
                    tail.split_once_str("/").map_or((tail.as_bytes(), false), |it| (it.0, true));
                let path = directory.join(name.to_path_lossy());
                let old = committed
                    .remove(name.as_bstr())
                    .filter(|it| it.1.is_tree() == is_directory)
                    .map(|it| it.0);
                rest = rest
                    .get(if is_directory { self.below(&path).len().max(1) } else { 1 }..)
                    .unwrap_or_default();
                if is_directory && (path.starts_with(scope) || scope.starts_with(&path)) {
                    let child =
                        cached.and_then(|it| it.children.iter().find(|child| *child.name == *name));
                    pending.push((path, old, child));
                } else if path.starts_with(scope)
                    && old != Some(entry.id)
                    && !name.is_empty()
                    && !entry.mode.is_submodule()
                {
                    staged.push(path);
                }
            }
            for (name, (id, mode)) in committed {
                match directory.join(name.to_path_lossy()) {
                    path if mode.is_tree() => pending.push((path, Some(id), None)),
                    path => removed.push(path),
                }
            }
        }
        Ok((staged, removed))
    }

    fn below(&self, directory: &Path) -> &[gix_index::Entry] {
        let prefix = bytes(directory, if directory == "" { "" } else { "/" });
        self.file.prefixed_entries(prefix.as_bstr()).unwrap_or_default()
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
