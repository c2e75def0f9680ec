//! The versions that git has of one file.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use gix_hash::ObjectId;

use super::super::view::{View, on_disk};
use super::super::words::unknown;
use super::super::{Index, Repository};
use crate::answer::{Known, Reason, Truth};
use crate::call::Memo;
use crate::word::Word;

/// Where some version of a file is kept. Nothing is read until two versions are compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Version {
    Worktree,
    Index,
    Head,
    /// In this commit or tree.
    Commit(ObjectId),
    /// In the newest commit that these two both descend from.
    MergeBase(ObjectId, ObjectId),
    /// There is no such file.
    Missing,
    Unknown(Reason),
}

impl Version {
    /// The version in the commit `revision`. `None` if there is no such commit, so that git fails.
    pub fn at(view: &View, revision: &Word) -> Option<Version> {
        let is_checked_out = view.head().is_ok_and(|head| head.branch() == Some(revision));
        match revision.is("HEAD") || revision.is("@") || is_checked_out {
            true => Some(Version::Head),
            false => Version::of(view.resolve(revision)),
        }
    }

    pub fn of(commit: Known<Option<ObjectId>>) -> Option<Version> {
        commit.map_or_else(|reason| Some(Version::Unknown(reason)), |id| id.map(Version::Commit))
    }
}

/// One file of a worktree, when a command starts.
pub struct File<'a> {
    pub view: &'a View<'a>,
    pub repository: &'a Repository,
    pub top: &'a Path,
    pub path: &'a Path,
    /// The path from `top`.
    pub name: &'a Path,
    /// What earlier commands have left in the index and in `HEAD`. In these two fields,
    /// [`Version::Index`] and [`Version::Head`] stand for what the disk has.
    pub index: Version,
    pub head: Version,
    /// The ids that have been looked up for this file, by any command of the text.
    ids: OnceCell<Arc<Memo>>,
    is_gone: OnceCell<bool>,
}

impl<'a> File<'a> {
    /// The file at the real path `path`, which is below `top`.
    pub fn new(
        view: &'a View<'a>,
        repository: &'a Repository,
        top: &'a Path,
        path: &'a Path,
    ) -> File<'a> {
        File::after(view, repository, top, path, usize::MAX)
    }

    /// The same file, after only the first `count` of the changes that the text stages.
    pub fn after(
        view: &'a View<'a>,
        repository: &'a Repository,
        top: &'a Path,
        path: &'a Path,
        count: usize,
    ) -> File<'a> {
        let name = path.strip_prefix(top).unwrap_or(path);
        // Other programs may have removed or overwritten git's own files.
        let at_start = |name, version| match view.entry(&repository.git_dir().join(name)) {
            Ok(entry) => entry.map_or(Version::Missing, |_| version),
            Err(reason) => Version::Unknown(reason),
        };
        let index = at_start("index", Version::Index);
        let head = match view.keeps_refs(repository.common_dir()) {
            Ok(_) => at_start("HEAD", Version::Head),
            Err(reason) => Version::Unknown(reason),
        };
        let (ids, is_gone) = Default::default();
        let mut file = File { view, repository, top, path, name, index, head, ids, is_gone };
        view.state
            .stagings(repository.git_dir())
            .take(count)
            .for_each(|staging| staging.apply(&mut file));
        if view.git.call.env.get("GIT_INDEX_FILE").is_some() {
            file.index = Version::Unknown(unknown("GIT_INDEX_FILE names another index"));
        }
        file
    }

    /// `version`, with the index and `HEAD` replaced by what earlier commands have put there.
    pub fn current(&self, version: &Version) -> Version {
        match version {
            Version::Index => self.index.clone(),
            Version::Head => self.head.clone(),
            other => other.clone(),
        }
    }

    /// Whether two versions differ when the command starts.
    pub fn differs(&self, one: &Version, other: &Version) -> Truth {
        if one == other && !matches!(one, Version::Unknown(_)) {
            return Truth::No;
        }
        self.differs_on_disk(&self.current(one), &self.current(other)).into()
    }

    pub fn differs_on_disk(&self, one: &Version, other: &Version) -> Known<bool> {
        match (one, other) {
            (Version::Unknown(reason), _) | (_, Version::Unknown(reason)) => Err(reason.clone()),
            _ if one == other => Ok(false),
            (Version::Worktree, stored) | (stored, Version::Worktree) => {
                self.id(stored)?.map_or(Ok(true), |id| Ok(!self.holds(id)?))
            }
            _ => Ok(self.id(one)? != self.id(other)?),
        }
    }

    pub fn exists(&self) -> bool {
        let context = self.view.context();
        context.link(self.path).is_some() || context.entry(self.path) != Ok(None)
    }

    /// Whether it is on the disk now, and an earlier command may have moved or removed it.
    pub fn is_gone(&self) -> bool {
        *self.is_gone.get_or_init(|| {
            self.view.state.keeps(self.path) != Ok(true)
                && self.exists()
                && self.view.git.call.files().exists(&self.path.into()) != Truth::Yes
        })
    }

    /// Whether the file in the worktree is `version`.
    pub fn matches(&self, version: &Version) -> Truth {
        !self.differs(version, &Version::Worktree)
    }

    pub fn is_ignored(&self) -> Truth {
        super::ignore::is_ignored(self, &[], true)
    }

    pub fn is_tracked(&self) -> Truth {
        match self.index {
            Version::Worktree => Truth::Yes,
            _ => self.differs(&Version::Index, &Version::Missing),
        }
    }

    pub fn is_in_head(&self) -> Truth {
        self.differs(&Version::Head, &Version::Missing)
    }

    /// Whether git is told to leave it alone. A sparse checkout ignores that for a file that is there.
    pub fn is_skipped(&self) -> Truth {
        let is_marked = self.index_on_disk().map(|index| index.skips(self.name));
        Truth::from(self.index == Version::Index)
            .and(|| is_marked.into())
            .and(|| !Truth::from(self.view.config().is_true("core.sparsecheckout")))
    }

    pub fn index_on_disk(&self) -> Known<Index<'a>> {
        Index::open(self.repository, self.view.disk.context)
    }

    /// The id of a version that git has stored.
    pub fn id(&self, version: &Version) -> Known<Option<ObjectId>> {
        let memo = self.ids.get_or_init(|| {
            self.view.context().cached(&self.repository.git_dir().join(self.name), Arc::default)
        });
        memo.cached(version.clone(), || self.read_id(version))
    }

    fn read_id(&self, version: &Version) -> Known<Option<ObjectId>> {
        let in_commit = |id| self.view.objects()?.file(id, self.name);
        match version {
            Version::Index => self.index_on_disk()?.id(self.name),
            Version::Head => {
                let head = on_disk(self.view.git, |view| view.head_id())?;
                head.map_or(Ok(None), in_commit)
            }
            Version::Commit(id) => in_commit(*id),
            Version::MergeBase(one, other) => {
                let bases = self.view.objects()?.merge_bases(*one, *other)?;
                let mut ids = bases.into_iter().map(in_commit).collect::<Known<Vec<_>>>()?;
                ids.dedup();
                match ids[..] {
                    [] => Ok(None),
                    [id] => Ok(id),
                    _ => Err(unknown("the merge has several bases")),
                }
            }
            Version::Unknown(reason) => Err(reason.clone()),
            Version::Missing | Version::Worktree => Ok(None),
        }
    }

    /// Whether the file in the worktree is the blob `id`, apart from its line ends.
    pub fn holds(&self, id: ObjectId) -> Known<bool> {
        #[derive(Clone)]
        struct Compared(Arc<Memo>);
        let Compared(memo) = self.view.context().cached(self.path, || Compared(Arc::default()));
        memo.cached(id, || self.hashes_to(id))
    }

    fn hashes_to(&self, id: ObjectId) -> Known<bool> {
        let context = self.view.context();
        let contents = match context.link(self.path) {
            Some(target) => target.into_os_string().into_encoded_bytes(),
            None => context.read(self.path)?.unwrap_or_default(),
        };
        let has_id = |bytes: &[u8]| {
            gix_object::compute_hash(id.kind(), gix_object::Kind::Blob, bytes).ok() == Some(id)
        };
        Ok(has_id(&contents) || has_id(&contents.replace("\r\n", "\n")))
    }
}
