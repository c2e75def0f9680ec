//! The few ways in which git changes the worktree, and whether each changes a given file.

use gix_hash::ObjectId;

use super::super::argv::GitAction;
use super::super::pathspec::Pathspecs;
use super::super::view::View;
use super::file::{File, Version};
use super::ignore::is_ignored;
use super::sparse::Sparse;
use crate::answer::{Reason, Truth};
use crate::word::Word;

/// One way in which a command changes the files that `paths` select.
#[derive(Debug)]
pub struct Update {
    pub kind: Kind,
    pub paths: Pathspecs,
    /// Why it may not happen.
    pub doubt: Option<Reason>,
}

#[derive(Debug)]
pub enum Kind {
    /// Each file becomes as `source` has it, whatever it holds: `git restore`, `git reset --hard`.
    /// A tracked file that `source` lacks is removed, unless this is an `overlay`.
    Restore {
        source: Version,
        overlay: bool,
        keeps_index: bool,
    },
    /// What differs from `base` to `theirs` is brought in. For `git switch`, the base is `HEAD`.
    Merge {
        base: Version,
        theirs: Version,
    },
    Clean(Clean),
    Sparse(Sparse),
}

/// Files that git does not track are removed: `git clean`, `git stash -u`.
#[derive(Debug, Default)]
pub struct Clean {
    pub keeps_ignored: bool,
    pub only_ignored: bool,
    /// Patterns that count as ignore rules.
    pub excludes: Vec<Word>,
    /// It stays out of the directories in which nothing is tracked.
    pub is_shallow: bool,
}

impl Update {
    /// Whether what it takes from a file is in no commit.
    pub fn takes_uncommitted(&self) -> bool {
        match &self.kind {
            Kind::Restore { source, .. } => matches!(source, Version::Index | Version::Head),
            Kind::Merge { base, .. } => *base == Version::Index,
            Kind::Clean(_) => true,
            Kind::Sparse(_) => false,
        }
    }

    /// `git rm --force`.
    pub fn removing(view: &View, action: &GitAction) -> Update {
        let kind = Kind::Restore { source: Version::Missing, overlay: false, keeps_index: false };
        Update { paths: Pathspecs::new(view, action, &action.args.operands), ..kind.into() }
    }

    /// Whether it goes ahead over local changes. A merge or a switch refuses to.
    pub fn may_discard(&self) -> bool {
        matches!(self.kind, Kind::Restore { .. }) || self.takes_uncommitted()
    }

    /// The commit whose files it brings in, if it is a merge and that is known.
    pub fn merged_commit(&self) -> Option<ObjectId> {
        if let Kind::Merge { theirs: Version::Commit(id), .. } = self.kind {
            Some(id)
        } else {
            None
        }
    }

    pub fn keeps_index(&self) -> bool {
        matches!(self.kind, Kind::Restore { keeps_index: true, .. } | Kind::Clean(_))
    }

    /// Whether it takes contents of `file` that neither `HEAD` nor, afterwards, the index has.
    pub fn discards(&self, file: &File) -> Truth {
        let keeps_index = self.keeps_index();
        let is_unsaved = || {
            let is_staged = || Truth::from(keeps_index).and(|| file.matches(&Version::Index));
            Truth::from(file.exists()).and(|| !file.matches(&Version::Head).or(is_staged))
        };
        // A staged version counts by itself unless the file holds a newer one.
        let takes_staged = || {
            Truth::from(!keeps_index)
                .and(|| Truth::from(!file.exists()).or(|| file.matches(&Version::Head)))
                .and(|| file.is_tracked())
                .and(|| file.differs(&Version::Index, &Version::Head))
                .and(|| self.paths.select(file.path, file.top, file.view.context()))
        };
        Truth::from(self.may_discard())
            .and(|| is_unsaved().and(|| self.changes(file)).or(takes_staged))
    }

    /// Whether it removes `file` or gives it other contents.
    pub fn changes(&self, file: &File) -> Truth {
        let is_other = |version| file.differs(version, &Version::Worktree);
        // Git refuses to overwrite an untracked file, so only a tracked one is in doubt.
        let if_tracked = |truth| match truth {
            Truth::Unknown(_) => truth.and(|| file.is_tracked()),
            certain => certain,
        };
        let changes = || match &self.kind {
            Kind::Restore { source, overlay, .. } => {
                let writes = || match file.current(source) {
                    Version::Worktree => Truth::No,
                    _ => file.differs(source, &Version::Missing),
                };
                let removes = || Truth::from(!overlay).and(|| file.is_tracked());
                let differs = is_other(source).and(|| writes().or(removes));
                let is_spared = || file.is_skipped().and(|| !file.differs(source, &Version::Index));
                let differs = differs.and(|| !is_spared());
                if *source == Version::Head { if_tracked(differs) } else { differs }
            }
            // Finding a merge base costs the most, so it comes last.
            Kind::Merge { base: base @ Version::MergeBase(..), theirs } => {
                if_tracked(is_other(theirs).and(|| file.differs(base, theirs)))
            }
            Kind::Merge { base, theirs } => {
                if_tracked(file.differs(base, theirs).and(|| is_other(theirs)))
            }
            Kind::Clean(clean) => (!file.is_tracked()).and(|| clean.takes(file)),
            Kind::Sparse(sparse) => sparse.removes(file),
        };
        let happens = self.doubt.clone().map_or(Truth::Yes, Truth::Unknown);
        happens.and(|| self.paths.select(file.path, file.top, file.view.context())).and(changes)
    }
}

impl From<Kind> for Update {
    fn from(kind: Kind) -> Update {
        Update { kind, paths: Pathspecs::default(), doubt: None }
    }
}

impl Clean {
    fn takes(&self, file: &File) -> Truth {
        let ignored = is_ignored(file, &self.excludes, self.keeps_ignored || self.only_ignored);
        let is_entered = || {
            let is_in_start = file.view.path(&".".into()).ok().as_deref() == file.path.parent();
            let has_tracked = || {
                let directory = file.name.parent().unwrap_or(file.name);
                file.index_on_disk().map(|index| index.has_below(directory)).into()
            };
            Truth::from(!self.is_shallow || is_in_start).or(has_tracked)
        };
        (if self.only_ignored { ignored } else { !ignored }).and(is_entered)
    }
}
