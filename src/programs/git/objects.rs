//! Commits, tags and trees, read by gitoxide.
//!
//! gitoxide opens the files itself, so it is used only when the world is the real disk. An object
//! that cannot be read is an error and never "absent": partial and shallow clones lack many.

use std::collections::BinaryHeap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::{BString, ByteSlice};
use foldhash::HashMap;
use gix_hash::{ObjectId, Prefix};
use gix_object::tree::EntryMode;
use gix_object::{FindExt, Kind};
use gix_odb::{HandleArc, Store};

use super::Repository;
use super::disk::Disk;
use super::words::unknown;
use crate::answer::{Known, Reason};
use crate::world::Context;

/// The largest object, or part of an index, that is loaded.
pub(super) const MAX_ALLOCATION: usize = 256 << 20;
/// How many commits are read in search of a merge base or an ancestor.
const MAX_COMMITS: usize = 5_000;

/// The object database of one repository, with its packs and alternates.
pub(super) struct Objects(HandleArc);

impl Objects {
    pub fn open(repository: &Repository, context: &Context) -> Known<Objects> {
        let directory = repository.common_dir().join("objects");
        let open = || {
            let disk = Disk::new(context);
            let hash = disk.object_format(repository)?;
            let replaced = disk.ref_names(repository.common_dir(), "refs/replace/");
            // Where refs cannot be read, `HEAD` is unknown too, and so is any comparison with it.
            if replaced.is_ok_and(|names| !names.is_empty()) {
                return Err(unknown("the repository has `git replace` refs"));
            }
            let options = gix_odb::store::init::Options {
                alloc_limit_bytes: Some(MAX_ALLOCATION),
                current_dir: Some(directory.clone()),
                ..Default::default()
            };
            Store::at_opts(directory.clone(), hash, &mut std::iter::empty(), options)
                .map(Arc::new)
                .map_err(|_| unknown(format!("{} cannot be read", directory.display())))
        };
        Ok(Objects(context.cached(&directory, open)?.to_cache_arc()))
    }

    /// The one object whose id starts with the hexadecimal digits `prefix`.
    pub fn find_prefix(&self, prefix: &str) -> Known<Option<ObjectId>> {
        let found =
            Prefix::from_hex(prefix).ok().and_then(|it| self.0.lookup_prefix(it, None).ok());
        let id = found.and_then(|found| found.transpose().ok());
        id.ok_or_else(|| unknown(format!("it is not known which object {prefix} is")))
    }

    /// What the annotated tag `id` points to in the end, or `id` itself if it is not a tag.
    pub fn peel(&self, mut id: ObjectId) -> Known<ObjectId> {
        const MAX_NESTED_TAGS: usize = 8;
        let mut buffer = Vec::new();
        for _ in 0..MAX_NESTED_TAGS {
            let object = self.0.find(&id, &mut buffer).map_err(|_| unreadable(id))?;
            let Some(tag) = object.try_into_tag_iter() else { return Ok(id) };
            id = tag.target_id().map_err(|_| unreadable(id))?;
        }
        Err(unreadable(id))
    }

    /// The time at which the commit `id` was made, and its parents.
    fn commit(&self, id: ObjectId) -> Known<(i64, Vec<ObjectId>)> {
        let mut buffer = Vec::new();
        let commit = self.0.find_commit(&id, &mut buffer).map_err(|_| unreadable(id))?;
        Ok((commit.time().map_or(0, |time| time.seconds), commit.parents().collect()))
    }

    pub fn parents(&self, id: ObjectId) -> Known<Vec<ObjectId>> {
        Ok(self.commit(id)?.1)
    }

    /// The commit `id` and then its first parents, nearest first, as far as they can be read.
    pub fn ancestors(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(id), |id| self.parents(*id).ok()?.first().copied())
            .take(MAX_COMMITS)
    }

    /// The id of the file `name` in the commit or tree `root`. `None` if it has no such file.
    pub fn file(&self, root: ObjectId, name: &Path) -> Known<Option<ObjectId>> {
        let mut buffer = Vec::new();
        let object = self.0.find(&root, &mut buffer).map_err(|_| unreadable(root))?;
        let (mut id, mut kind) = match object.try_into_commit_iter() {
            Some(mut commit) => (commit.tree_id().map_err(|_| unreadable(root))?, Kind::Tree),
            None => (root, object.kind),
        };
        // gitoxide's own `lookup_entry` takes a tree that is missing for one without the file.
        for part in name {
            if kind != Kind::Tree {
                return Ok(None);
            }
            let tree = self.0.find_tree(&id, &mut buffer).map_err(|_| unreadable(id))?;
            let entry = tree.entries.iter().find(|it| it.filename == part.as_encoded_bytes());
            let Some(entry) = entry else { return Ok(None) };
            id = entry.oid.to_owned();
            kind = if entry.mode.is_tree() { Kind::Tree } else { Kind::Blob };
        }
        Ok(Some(id))
    }

    /// The contents of the file whose id is `id`.
    pub fn blob(&self, id: ObjectId) -> Known<Vec<u8>> {
        Ok(self.0.find_blob(&id, &mut Vec::new()).map_err(|_| unreadable(id))?.data.to_vec())
    }

    /// The entries of a tree, or of a commit's tree, by name. `None` has no entries.
    pub fn entries(&self, id: Option<ObjectId>) -> Known<HashMap<BString, (ObjectId, EntryMode)>> {
        let Some(id) = id else { return Ok(HashMap::default()) };
        let mut buffer = Vec::new();
        let id = self.file(id, Path::new(""))?.unwrap_or(id);
        let tree = self.0.find_tree(&id, &mut buffer).map_err(|_| unreadable(id))?;
        Ok(tree.entries.iter().map(|it| (it.filename.into(), (it.oid.into(), it.mode))).collect())
    }

    /// The name and id of each file that the commit or tree `new` has, and `old` lacks or has otherwise.
    pub fn changes(&self, old: Option<ObjectId>, new: ObjectId) -> Known<Vec<(PathBuf, ObjectId)>> {
        let (mut changes, mut pending) = (Vec::new(), vec![(PathBuf::new(), old, new)]);
        while let Some((directory, old, new)) = pending.pop() {
            let before = self.entries(old)?;
            for (name, (id, mode)) in self.entries(Some(new))? {
                let (path, old) = (directory.join(name.to_path_lossy()), before.get(&name));
                match old.is_some_and(|old| old.0 == id) {
                    false if mode.is_tree() => {
                        pending.push((path, old.filter(|it| it.1.is_tree()).map(|it| it.0), id))
                    }
                    false => changes.push((path, id)),
                    true => {}
                }
            }
        }
        Ok(changes)
    }

    /// The commits that `tip` reaches and none of `others` does, newest first: `git rev-list tip ^others`.
    pub fn only_reached_by(&self, tip: ObjectId, others: &[ObjectId]) -> Known<Vec<ObjectId>> {
        let mut is_shared: HashMap<ObjectId, bool> = HashMap::default();
        let mut reached: Vec<_> =
            others.iter().map(|id| (*id, true)).chain([(tip, false)]).collect();
        let (mut queue, mut own, mut oldest) = (BinaryHeap::new(), Vec::new(), i64::MAX);
        for _ in 0..MAX_COMMITS {
            for (id, shared) in reached.drain(..) {
                if is_shared.get(&id).is_none_or(|known| shared && !known) {
                    is_shared.insert(id, shared);
                    // A tag may point to a blob, and a shallow clone ends somewhere.
                    let commit = self
                        .commit(id)
                        .map(Some)
                        .or_else(|why| if shared { Ok(None) } else { Err(why) })?;
                    queue.extend(commit.map(|(time, parents)| (time, shared, id, parents)));
                }
            }
            // A commit of the same second as one of ours may yet turn out to be its child.
            let is_live = queue.iter().any(|(time, _, id, _)| !is_shared[id] || *time >= oldest);
            let Some((time, _, id, parents)) = queue.pop().filter(|_| is_live) else {
                own.retain(|id| !is_shared[id]);
                return Ok(own);
            };
            if !is_shared[&id] {
                own.push(id);
                oldest = oldest.min(time);
            }
            reached.extend(parents.into_iter().map(|parent| (parent, is_shared[&id])));
        }
        Err(unknown("the history is too long to tell which commits another ref holds"))
    }

    /// The newest commits that both `one` and `other` descend from, as `git merge-base --all` finds.
    ///
    /// It walks back from both, newest commit first, and marks each commit with the sides that reach
    /// it. Whatever lies behind a common commit is stale, and the walk ends when all the rest is.
    pub fn merge_bases(&self, one: ObjectId, other: ObjectId) -> Known<Vec<ObjectId>> {
        const BOTH: u8 = 0b11;
        const STALE: u8 = 0b100;
        let mut marks: HashMap<ObjectId, u8> = HashMap::default();
        let (mut queue, mut reached) = (BinaryHeap::new(), vec![(one, 0b01), (other, 0b10)]);
        let mut missing = None;
        for order in 0..MAX_COMMITS {
            for (id, new) in reached.drain(..) {
                let mark = marks.entry(id).or_default();
                if *mark | new != *mark {
                    *mark |= new;
                    match self.commit(id) {
                        Ok((time, parents)) => queue.push((time, !order, id, parents)),
                        // A shallow clone ends here, and git goes on with what it has too.
                        Err(reason) => missing = Some(reason),
                    }
                }
            }
            let is_live = queue.iter().any(|(_, _, id, _)| marks[id] & STALE == 0);
            let Some((_, _, id, parents)) = queue.pop().filter(|_| is_live) else {
                marks.retain(|_, mark| *mark == BOTH);
                let missing = missing.filter(|_| marks.is_empty());
                return missing.map_or_else(|| Ok(marks.into_keys().collect()), Err);
            };
            let mark = if marks[&id] == BOTH { BOTH | STALE } else { marks[&id] };
            reached.extend(parents.into_iter().map(|parent| (parent, mark)));
        }
        Err(unknown("the merge base is too far back"))
    }
}

fn unreadable(id: ObjectId) -> Reason {
    unknown(format!("git's object {} is missing or cannot be read", id.to_hex_with_len(7)))
}
