//! The stash after the earlier commands of the text, and what dropping an entry loses.

use std::path::{Path, PathBuf};

use gix_hash::ObjectId;

use super::super::argv::GitAction;
use super::super::view::on_disk;
use super::super::words::{STASH, unknown};
use super::super::worktree::{File, StashStep, Version, stash_position};
use super::status::Candidate;
use super::{Loss, Selects, Unsaved, Worktree, is_precious, judged};
use crate::answer::{Known, Reason, Truth};

#[derive(Default)]
pub(super) struct Stashes {
    /// Newest first.
    entries: Vec<Entry>,
    /// The files of popped entries that the text has not saved again. Only the worktree has them.
    popped: Vec<Popped>,
    /// Why the entries may be others.
    doubt: Option<Reason>,
}

struct Popped {
    /// The entry on disk that it comes from.
    id: ObjectId,
    path: PathBuf,
    is_untracked: bool,
    is_staged: bool,
}

struct Entry {
    contents: Contents,
    is_applied: bool,
    /// A `git stash pop` that may have failed has come to it.
    may_be_gone: bool,
}

enum Contents {
    OnDisk(ObjectId),
    /// The files that the text has stashed.
    Files(Vec<PathBuf>),
}

impl Stashes {
    pub fn after_earlier_commands(worktree: &Worktree) -> Stashes {
        let Worktree { view, here, top, .. } = *worktree;
        let entry = |contents| Entry { contents, is_applied: false, may_be_gone: false };
        let on_disk = view.head().and_then(|_| view.reflog(STASH));
        let entries = on_disk.iter().flatten().map(|id| entry(Contents::OnDisk(*id))).collect();
        let mut all = Stashes { entries, popped: Vec::new(), doubt: on_disk.err() };
        for (count, staging) in view.state.stagings(here.git_dir()).enumerate() {
            let takes = |popped: &Popped| {
                let file = File::after(view, here, top, &popped.path, 0);
                staging.takes_later_change(&file, popped.is_untracked && !popped.is_staged)
            };
            match staging.stash_step() {
                None if staging.new_commits().is_some() => {
                    all.popped.retain(|it| !(it.is_staged && takes(it)))
                }
                None => all.popped.iter_mut().for_each(|it| it.is_staged |= takes(it)),
                // A push that may not happen saves nothing for certain.
                Some(StashStep::Push { .. }) if staging.doubt.is_some() => {
                    all.doubt = staging.doubt.clone()
                }
                Some(StashStep::Push { .. }) => {
                    let is_taken = |path: &PathBuf| {
                        let file = File::after(view, here, top, path, count);
                        !all.hides(path) && staging.stashes(&file) == Truth::Yes
                    };
                    let files = worktree.candidates(&[top.into()], false).filter_map(|candidate| {
                        match candidate {
                            Ok(Candidate::File(path)) => Some(path).filter(is_taken),
                            _ => None,
                        }
                    });
                    let files: Vec<_> = files.collect();
                    let mut again: Vec<_> =
                        all.popped.extract_if(.., |it| takes(it)).map(|it| it.id).collect();
                    again.dedup();
                    let again = again.into_iter().map(Contents::OnDisk);
                    let new = (!files.is_empty()).then_some(Contents::Files(files));
                    all.entries.splice(..0, new.into_iter().chain(again).map(entry));
                }
                Some(&StashStep::Take { position: Some(at), applies, drops })
                    if at < all.entries.len() =>
                {
                    let is_sure = staging.doubt.is_none();
                    let entry = &mut all.entries[at];
                    entry.is_applied |= applies && is_sure;
                    entry.may_be_gone |= drops;
                    if let Contents::OnDisk(id) = entry.contents
                        && drops
                        && (applies || entry.is_applied)
                    {
                        let files = worktree.stashed_files(id).into_iter().flatten();
                        all.popped.extend(files.map(|(name, commit)| Popped {
                            id,
                            path: top.join(name),
                            is_untracked: commit != id,
                            is_staged: false,
                        }));
                    }
                    if drops && is_sure {
                        all.entries.remove(at);
                    } else if drops && at + 1 < all.entries.len() {
                        all.doubt = staging.doubt.clone();
                    }
                }
                Some(StashStep::Take { position: Some(_), .. }) => {}
                Some(StashStep::Take { position: None, .. }) => {
                    all.entries.retain(|entry| matches!(entry.contents, Contents::OnDisk(_)));
                    all.doubt = Some(unknown("it is not known which stash entries are left"));
                }
            }
        }
        all
    }

    /// Whether an entry that the text has made holds the file at `path`.
    pub fn holds(&self, path: &Path) -> bool {
        self.entries.iter().any(|entry| entry.holds(path))
    }

    /// Whether the text has stashed the file at `path` and not brought it back.
    fn hides(&self, path: &Path) -> bool {
        self.entries.iter().any(|entry| !entry.is_applied && entry.holds(path))
    }
}

impl Entry {
    fn holds(&self, path: &Path) -> bool {
        !self.may_be_gone
            && matches!(&self.contents, Contents::Files(files) if files.iter().any(|it| it == path))
    }
}

impl Worktree<'_> {
    /// Whether `git stash push -u`, run before the text, would save the file at `path`.
    ///
    /// A secret or a database does not belong in git's objects.
    pub fn can_stash(&self, path: &Path) -> bool {
        on_disk(self.view.git, |view| {
            let file = File::new(view, self.here, self.top, path);
            let differs = |version| file.differs(&Version::Head, version) == Truth::Yes;
            !is_precious(path)
                && matches!(view.head_id(), Ok(Some(_)))
                && file
                    .index_on_disk()
                    .is_ok_and(|it| !it.has_conflicts() && !it.has_intent_to_add())
                && (differs(&Version::Worktree) || differs(&Version::Index))
                && file.is_tracked().or(|| !file.is_ignored()) == Truth::Yes
        })
    }

    /// `git stash drop` and `git stash clear`.
    pub fn dropped_stashes(&self, action: &GitAction) -> Vec<Known<Loss>> {
        let doubt = self.stashes.doubt.clone().map(Err);
        match (action.verb(), stash_position(action.operand(0))) {
            ("clear", _) => self.all_stashes(true),
            ("drop", Some(at)) => self.lost_entry(at, true).into_iter().chain(doubt).collect(),
            _ => {
                let any = self.all_stashes(true).into_iter().take(1);
                any.map(|_| Err(unknown("it is not known which stash entry is dropped"))).collect()
            }
        }
    }

    /// An entry that the text has applied is no loss as long as the worktree `stays`.
    pub fn all_stashes(&self, stays: bool) -> Vec<Known<Loss>> {
        let lost = (0..self.stashes.entries.len()).flat_map(|at| self.lost_entry(at, stays));
        lost.take(super::MAX_LOSSES).chain(self.stashes.doubt.clone().map(Err)).collect()
    }

    /// An entry is no loss if a tag holds it, or if `HEAD` has all its files.
    fn lost_entry(&self, at: usize, stays: bool) -> Vec<Known<Loss>> {
        let entry = self.stashes.entries.get(at).filter(|entry| !(entry.is_applied && stays));
        let Some(entry) = entry else { return Vec::new() };
        let has_copy = |(name, commit): &(PathBuf, ObjectId)| {
            let (path, stashed) = (self.top.join(name), Version::Commit(*commit));
            let file = self.file(&path);
            file.differs(&Version::Head, &stashed) == Truth::No
        };
        let id = match &entry.contents {
            Contents::OnDisk(id) => *id,
            // The entry does not exist yet, so the work is in its files.
            Contents::Files(files) => {
                return files
                    .iter()
                    .map(|it| Ok(self.loss(Unsaved::Changes(it.clone()))))
                    .collect();
            }
        };
        let is_lost = Truth::from(!self.holders(&[STASH.into()]).contains(&id))
            .and(|| self.stashed_files(id).map(|files| !files.iter().all(has_copy)).into());
        let on_disk = self.view.reflog(STASH).unwrap_or_default().iter().position(|it| *it == id);
        Vec::from_iter(judged(is_lost, self.loss(Unsaved::Stash(on_disk.unwrap_or(at)))))
    }

    /// The name of each file in the entry `id`, with the commit that has it. Untracked ones have their own.
    fn stashed_files(&self, id: ObjectId) -> Known<Vec<(PathBuf, ObjectId)>> {
        let objects = self.view.objects()?;
        let parents = objects.parents(id)?;
        let mut files = Vec::new();
        for (base, commit) in
            [(parents.first().copied(), id)].into_iter().chain(parents.get(2).map(|it| (None, *it)))
        {
            files
                .extend(objects.changes(base, commit)?.into_iter().map(|(name, _)| (name, commit)));
        }
        Ok(files)
    }

    /// The files that an earlier `git stash pop` brings, of those that a command `selects`.
    pub fn popped(&self, selects: Selects, only_untracked: bool) -> Vec<Known<Loss>> {
        let is_exposed = |it: &&Popped| !only_untracked || it.is_untracked && !it.is_staged;
        let paths = self.stashes.popped.iter().filter(is_exposed).map(|it| it.path.clone());
        paths.filter_map(|path| judged(selects(&path), self.loss(Unsaved::Changes(path)))).collect()
    }
}
