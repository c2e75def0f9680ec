//! What one path through the earlier text has changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::super::Repository;
use super::super::config::{Edit, Setting};
use super::super::disk::RefTarget;
use super::super::view::Head;
use super::super::words::{STASH, unknown};
use super::super::worktree::Staging;
use crate::answer::{Cause, Known, Reason};
use crate::call::Call;
use crate::word::Word;

/// Changes over the disk, oldest first. All paths are real paths.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    changes: Vec<Arc<Change>>,
    /// Those of them that replace or remove files, which every look at the disk must go through.
    to_files: Vec<Arc<Change>>,
}

/// One change. A `git_dir`, `store` or `file` of `None` is not known, and so may be any repository's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Head {
        git_dir: Option<PathBuf>,
        head: Known<Head>,
    },
    Ref {
        store: Option<PathBuf>,
        name: Word,
        change: RefChange,
    },
    Config {
        file: Option<PathBuf>,
        edit: Edit,
    },
    Staged {
        git_dir: Option<PathBuf>,
        staging: Staging,
    },
    /// Some ref may have moved on from the commit that it is known to have had.
    Moved,
    /// The commits of this revision have been pushed or merged, and so exist elsewhere too.
    Kept(Word),
    /// The ref with the full name `to` now points where the revision `from` does.
    Copied {
        from: Word,
        to: Word,
    },
    /// A branch was renamed.
    Renamed,
    /// A new repository or worktree.
    Made(Repository),
    /// What one command does to some paths, and to all below them.
    Files(Arc<HashMap<PathBuf, Fate>>),
    /// Nothing on disk can be relied on.
    Lost(Reason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Removed,
    /// It may not be as the disk shows.
    Changed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RefChange {
    Set(RefTarget),
    Deleted,
    /// Refs that fit the name may have appeared. If it `moves` them, they may point anywhere.
    Unsure {
        reason: Reason,
        moves: bool,
    },
}

impl Change {
    /// Nothing at or below `path` need be as the disk shows.
    pub fn replaced(path: PathBuf) -> Change {
        Change::Files(Arc::new([(path, Fate::Changed)].into_iter().collect()))
    }

    /// Whether it is worth keeping apart the states with it and without it.
    pub fn is_worth_a_state(&self) -> bool {
        match self {
            Change::Head { head, .. } => head.is_ok(),
            Change::Ref { name, change, .. } => {
                !matches!(change, RefChange::Unsure { .. }) && !name.is(STASH)
            }
            Change::Config { edit, .. } => edit.setting().is_none_or(|it| it.value.is_ok()),
            other => matches!(other, Change::Made(_)),
        }
    }

    /// The same change, when it is not known whether it happens.
    pub fn uncertain(&self, reason: &Reason) -> Change {
        match self.clone() {
            Change::Head { git_dir, head } => {
                Change::Head { git_dir, head: head.and(Err(reason.clone())) }
            }
            unsure @ Change::Ref { change: RefChange::Unsure { .. }, .. } => unsure,
            // Whatever reads the stash allows for a `git stash` that did nothing.
            Change::Ref { name, .. } if name.is(STASH) => self.clone(),
            Change::Ref { store, name, .. } => {
                let change =
                    RefChange::Unsure { reason: reason.clone(), moves: name.known().is_some() };
                Change::Ref { store, name, change }
            }
            Change::Staged { git_dir, mut staging } => {
                staging.doubt = Some(reason.clone());
                Change::Staged { git_dir, staging }
            }
            Change::Config { file, edit }
                if edit.setting().is_none_or(|setting| setting.value.is_ok()) =>
            {
                Change::Config { file, edit: edit.uncertain(reason) }
            }
            Change::Kept(_) => Change::Kept(Word::unknown("a revision that may have been pushed")),
            Change::Copied { to, .. } => {
                Change::Copied { from: Word::unknown("a revision that may have been copied"), to }
            }
            Change::Made(made) => {
                Change::replaced(made.work_tree.map_or(made.git_dir, |top| top.join(".git")))
            }
            other => other,
        }
    }

    /// Whether it leaves the disk's `path` as it is, or removes it. `None` if it does not concern it.
    fn keeps(&self, path: &Path) -> Option<Known<bool>> {
        match self {
            Change::Lost(reason) => Some(Err(reason.clone())),
            // Hashing each of the directories above a path takes far longer than this test.
            Change::Files(fates)
                if fates.len() < 8 && !fates.keys().any(|it| mentions(path, it)) =>
            {
                None
            }
            Change::Files(fates) => path.ancestors().find_map(|above| match fates.get(above)? {
                Fate::Removed => Some(Ok(false)),
                Fate::Changed => Some(Err(changed(above))),
            }),
            Change::Made(made) if path.starts_with(&made.git_dir) => Some(Ok(false)),
            _ => None,
        }
    }

    fn place(&self) -> Option<&Path> {
        match self {
            Change::Head { git_dir: place, .. }
            | Change::Staged { git_dir: place, .. }
            | Change::Ref { store: place, .. }
            | Change::Config { file: place, .. } => place.as_deref(),
            _ => None,
        }
    }
}

/// Whether the text of `path` holds the end of `other`, as it must if it is at or below `other`.
fn mentions(path: &Path, other: &Path) -> bool {
    let [path, other] = [path, other].map(|it| it.as_os_str().as_encoded_bytes());
    let name = &other[memchr::memrchr2(b'/', b'\\', other).map_or(0, |slash| slash + 1)..];
    name.first().is_none_or(|&first| {
        memchr::memchr_iter(first, path).any(|at| path[at..].starts_with(name))
    })
}

fn changed(path: &Path) -> Reason {
    Cause::File.because(format!("an earlier command changes {}", path.display()))
}

impl State {
    /// The state before any earlier command is taken into account.
    pub fn before(call: &Call) -> State {
        if call.elsewhere {
            State::lost(unknown("the repository is on another machine or in a container"))
        } else {
            State::default()
        }
    }

    pub fn lost(reason: Reason) -> State {
        State::default().with([Change::Lost(reason)])
    }

    pub fn push(&mut self, change: Change) {
        if let Change::Made(made) = &change {
            self.changes.retain(|earlier| {
                !earlier.place().is_some_and(|place| place.starts_with(&made.git_dir))
            });
        }
        if change != Change::Moved || !self.changes().any(|earlier| *earlier == change) {
            self.add(change.into());
        }
    }

    fn add(&mut self, change: Arc<Change>) {
        if matches!(*change, Change::Files(_)) {
            // The newest change decides, so a repeated one need be looked at only once.
            self.to_files.retain(|earlier| *earlier != change);
        }
        if matches!(*change, Change::Files(_) | Change::Made(_) | Change::Lost(_)) {
            self.to_files.push(change.clone());
        }
        self.changes.push(change);
    }

    pub fn with(&self, changes: impl IntoIterator<Item = Change>) -> State {
        let mut state = self.clone();
        changes.into_iter().for_each(|change| state.push(change));
        state
    }

    /// One state that stands for all `states`. Only the changes that they all start with stay certain.
    pub fn merged(states: &[State]) -> State {
        let doubt = unknown("it depends on whether earlier commands run and succeed");
        let Some(first) = states.first() else { return State::default() };
        let is_shared = |at: &usize| {
            states.iter().all(|state| state.changes.get(*at) == first.changes.get(*at))
        };
        let shared = (0..first.changes.len()).take_while(is_shared).count();
        let mut rest = Vec::new();
        for change in states.iter().flat_map(|state| &state.changes[shared..]) {
            let change = change.uncertain(&doubt);
            if !rest.contains(&change) {
                rest.push(change);
            }
        }
        let mut start = State::default();
        first.changes[..shared].iter().for_each(|change| start.add(change.clone()));
        start.with(rest)
    }

    pub fn may_change_settings(&self) -> bool {
        !self.to_files.is_empty() || self.changes().any(|it| matches!(it, Change::Config { .. }))
    }

    pub fn changes(&self) -> impl DoubleEndedIterator<Item = &Change> + ExactSizeIterator {
        self.changes.iter().map(Arc::as_ref)
    }

    /// Whether what the disk has at `path` is still there. `false` means that nothing of it is.
    pub fn keeps(&self, path: &Path) -> Known<bool> {
        self.to_files.iter().rev().find_map(|change| change.keeps(path)).unwrap_or(Ok(true))
    }

    /// Whether any earlier command changes files, apart from what git does to its own.
    pub fn has_file_changes(&self) -> bool {
        self.to_files.iter().any(|change| matches!(**change, Change::Files(_)))
    }

    pub fn made(&self) -> impl Iterator<Item = &Repository> {
        self.to_files
            .iter()
            .filter_map(|change| if let Change::Made(made) = &**change { Some(made) } else { None })
    }

    /// The new repository whose own directory, or whose `.git` file, is `path`.
    pub fn made_at(&self, path: &Path) -> Option<&Repository> {
        self.to_files.iter().rev().find_map(|change| match &**change {
            Change::Made(made)
                if made.git_dir == path
                    || made.work_tree().is_some_and(|top| top.join(".git") == path) =>
            {
                Some(Some(made))
            }
            other => other.keeps(path).map(|_| None),
        })?
    }

    /// The values that the text gave to a `HEAD`, newest first.
    pub fn heads<'a>(&'a self, wanted: &'a Path) -> impl Iterator<Item = Known<Head>> + 'a {
        let file = wanted.join("HEAD");
        self.changes().rev().filter_map(move |change| match change {
            Change::Head { git_dir, head } => {
                git_dir.as_ref().is_none_or(|own| own == wanted).then(|| head.clone())
            }
            other => other.keeps(&file)?.err().map(Err),
        })
    }

    /// The changes to the refs of a repository, oldest first.
    pub fn refs<'a>(
        &'a self,
        wanted: &'a Path,
    ) -> impl DoubleEndedIterator<Item = (&'a Word, &'a RefChange)> {
        self.changes().filter_map(move |change| match change {
            Change::Ref { store, name, change }
                if store.as_ref().is_none_or(|own| own == wanted) =>
            {
                Some((name, change))
            }
            _ => None,
        })
    }

    /// Whether the text deletes a ref with the full name `wanted`.
    pub fn deletes(&self, wanted: &Word) -> bool {
        self.changes().any(|change| match change {
            Change::Ref { name, change: RefChange::Deleted, .. } => name == wanted,
            _ => false,
        })
    }

    /// What the text does to the index and `HEAD` of a worktree, oldest first.
    pub fn stagings<'a>(&'a self, wanted: &'a Path) -> impl Iterator<Item = &'a Staging> {
        self.changes().filter_map(move |change| match change {
            Change::Staged { git_dir, staging }
                if git_dir.as_ref().is_none_or(|own| own == wanted) =>
            {
                Some(staging)
            }
            _ => None,
        })
    }

    /// Whether the text changes the file at `path` before it comes to `staging`, one of its own.
    pub fn changes_before(&self, path: &Path, staging: &Staging) -> bool {
        let is_it = |change: &Change| matches!(change, Change::Staged { staging: own, .. } if std::ptr::eq(own, staging));
        self.changes().take_while(|change| !is_it(change)).any(|it| it.keeps(path).is_some())
    }

    /// How many commits the text adds to `HEAD`, if it is sure to make them and moves it in no other way.
    pub fn commits_made(&self, git_dir: &Path) -> Option<usize> {
        let is_other = |change: &Change| matches!(change, Change::Moved | Change::Head { .. });
        let count =
            |it: &Staging| it.new_commits().map(|count| it.doubt.is_none().then_some(count));
        let made: Option<usize> = self.stagings(git_dir).filter_map(count).sum();
        made.filter(|_| !self.changes().any(is_other))
    }

    /// Whether some ref may be ahead of the commit that it is known to have had.
    pub fn has_moved_refs(&self) -> bool {
        self.changes().any(|change| match change {
            Change::Staged { staging, .. } => staging.new_commits().is_some(),
            other => *other == Change::Moved,
        })
    }

    /// Whether some reflog may have entries that the disk lacks.
    pub fn has_touched_refs(&self) -> bool {
        self.has_moved_refs()
            || self
                .changes()
                .any(|change| matches!(change, Change::Head { .. } | Change::Ref { .. }))
    }

    /// Turns the `settings` that the disk has in the file `path` into those that it will have.
    pub fn edit_settings(&self, path: &Path, settings: &mut Vec<Setting>) {
        let is_replaced = self.keeps(path) != Ok(true);
        for change in self.changes() {
            match (change, is_replaced.then(|| change.keeps(path)).flatten()) {
                (Change::Config { file: Some(file), edit }, _) if file == path => {
                    edit.apply(settings)
                }
                (_, Some(kept)) => {
                    *settings = kept.err().map(Setting::anything).into_iter().collect()
                }
                _ => {}
            }
        }
    }

    /// What was written to configuration files that are not known.
    pub fn stray_settings(&self) -> impl Iterator<Item = Setting> {
        self.changes().filter_map(|change| match change {
            Change::Config { file: None, edit } => edit.setting().cloned(),
            _ => None,
        })
    }
}
