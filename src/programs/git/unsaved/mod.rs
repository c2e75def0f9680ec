//! Work of which a command would leave no copy in a file, an index, a ref or a stash entry.
//!
//! Both questions, what a git command discards and what a removal takes, go the same way. First
//! `status` lists the files below the paths concerned that differ from `HEAD` on disk. Each is then
//! judged after the earlier commands of the text, which may have staged, committed or stashed it.
//! Refs that go are judged by `commits` and `rewrites`. A clean tree has no candidates, so it costs
//! only the listing.

mod commits;
mod rewrites;
mod stash;
mod status;
mod worth;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use gix_hash::ObjectId;
pub(crate) use worth::{is_disposable_directory, is_precious};

use self::stash::Stashes;
use self::status::Candidate;
use self::worth::{is_lock_file, whole_of};
use super::argv::{GitAction, Invocation};
use super::config::boolean;
use super::view::{View, on_each_path};
use super::words::unknown;
use super::worktree::{File, Update, Version, enters_nested_repositories, updates};
use super::{Index, Repository};
use crate::answer::{Known, Truth};
use crate::call::Call;
use crate::names::is_among;

/// The search of one tree stops after this many losses.
pub(crate) const MAX_LOSSES: usize = 20;

/// One thing that would be lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Loss {
    /// The top of its worktree, or the repository's own directory. `None` outside any repository.
    pub repository: Option<PathBuf>,
    pub item: Unsaved,
}

/// Some work that exists only once.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unsaved {
    /// The uncommitted changes to the tracked file at this path.
    Changes(PathBuf),
    /// A file that git does not track, or that is in no repository.
    Untracked(PathBuf),
    /// An ignored file that cannot be made again, such as `.env` or a database.
    Ignored(PathBuf),
    /// The commits that only this branch, tag or reflog entry holds.
    Commits(String),
    /// The stash entry with this number.
    Stash(usize),
}

/// Says whether a command removes the file at a real path.
pub(crate) type Selects<'a> = &'a dyn Fn(&Path) -> Truth;

/// What the git command `call` discards, apart from the paths that its effects delete.
///
/// A file counts only if it `is_unique`, which it is not after an earlier command has copied it.
pub(crate) fn discarded(call: &Call, is_unique: Selects) -> Vec<Known<Loss>> {
    const DISCARDING: &str = "checkout switch restore reset clean stash branch tag update-ref reflog \
                              read-tree checkout-index rm submodule worktree rebase filter-branch";
    let git = Invocation::acting(call);
    let has = |word: &str| git.rest.iter().any(|own| own.is(word));
    let is_discarding = |name: &&str| match *name {
        "fetch" | "pull" => {
            git.rest.iter().any(|it| it.marked().contains([':', 'P']) || it.is("--prune-tags"))
        }
        "push" => has("."),
        _ => is_among(name, DISCARDING),
    };
    // It keeps no backup, and without `--force` runs only in a fresh clone.
    if git.name() == Some("filter-repo") && (has("--force") || has("-f")) && !has("--dry-run") {
        return in_repository(&git, |it| it.any_refs("it is not known what the filter removes"));
    }
    let action = git.name().filter(is_discarding).and_then(|_| git.action());
    let Some(action) = action.filter(|it| !git.only_helps() && it.may_change() && may_discard(it))
    else {
        return Vec::new();
    };
    // A directory such as mktemp's holds only what the text puts there.
    if git.made_up_directory().is_some() {
        return Vec::new();
    }
    in_repository(&git, |worktree| worktree.discarded(&action, is_unique))
}

/// Whether the git command `call` would discard a file that the text has put at the real path `path`.
pub(crate) fn takes_new_file(call: &Call, path: &Path) -> Truth {
    let git = Invocation::acting(call);
    let on_path = |view: &View| {
        let here = view.repository().ok()??;
        let file =
            File::new(view, here, here.work_tree().filter(|top| path.starts_with(top))?, path);
        let takes = |it: &Update| Truth::from(it.may_discard()).and(|| it.changes(&file));
        Some(Truth::any(updates(view).iter().map(takes)))
    };
    Truth::any(on_each_path(&git, on_path).into_iter().flatten())
}

/// A test that spares the everyday forms any look at the disk.
fn may_discard(action: &GitAction) -> bool {
    let is_forced = action.has_any(&["--force", "-B", "-C", "--discard-changes"]);
    match action.name {
        "stash" => matches!(action.verb(), "drop" | "clear" | ""),
        "branch" | "rm" | "submodule" | "worktree" | "filter-branch" => is_forced,
        "rebase" => action.has_any(&["--onto", "--skip", "--strategy", "-i", "--edit-todo"]),
        "tag" => is_forced || action.args.has("--delete"),
        "reset" if action.has_any(&["--soft", "--mixed"]) => false,
        "reset" => action.has_any(&["--hard", "--keep", "--merge"]) || action.args.open.is_some(),
        "checkout" | "switch" if action.has_any(&["-b", "-c"]) => {
            is_forced || action.operand(0).is_some()
        }
        _ => true,
    }
}

/// What is lost when `call` removes the files that it `selects` at or below `roots`.
///
/// The roots are real paths in `directory`, or are that directory itself.
pub(crate) fn removed(
    call: &Call,
    directory: &Path,
    roots: &[PathBuf],
    selects: Selects,
) -> Vec<Known<Loss>> {
    let context = call.context();
    let outside = |candidate| match candidate {
        Ok(Candidate::Repository(top)) => removed_repository(call, &top, selects),
        Ok(Candidate::File(path)) => {
            let is_lost = selects(&path);
            Vec::from_iter(judged(
                is_lost,
                Loss { repository: None, item: Unsaved::Untracked(path) },
            ))
        }
        Err(reason) => vec![Err(reason)],
    };
    match Repository::containing(directory, context) {
        Ok(None) => {
            status::untracked(roots, None, context).flat_map(outside).take(MAX_LOSSES).collect()
        }
        Ok(Some(here)) => {
            let mut there = Call::new(Vec::new(), context);
            there.cwd = here.work_tree().unwrap_or(here.git_dir()).into();
            there.history = call.history.clone();
            in_repository(&Invocation::plain(&there), |it| it.removed(call, roots, selects))
        }
        Err(reason) => vec![Err(reason)],
    }
}

fn removed_repository(call: &Call, top: &Path, selects: Selects) -> Vec<Known<Loss>> {
    removed(call, top, &[top.into()], selects)
}

/// What `look` finds in the repository of `git` on any path through the text.
fn in_repository(
    git: &Invocation,
    look: impl Fn(&Worktree) -> Vec<Known<Loss>>,
) -> Vec<Known<Loss>> {
    let on_path = |view: &View| match view.repository() {
        Ok(Some(here)) => {
            let top = here.work_tree().unwrap_or(here.git_dir());
            let mut worktree = Worktree { view, here, top, stashes: Stashes::default() };
            worktree.stashes = Stashes::after_earlier_commands(&worktree);
            look(&worktree)
        }
        Ok(None) => Vec::new(),
        Err(reason) => vec![Err(reason)],
    };
    let mut all = Vec::new();
    for loss in on_each_path(git, on_path).into_iter().flatten() {
        if !all.contains(&loss) {
            all.push(loss);
        }
    }
    all
}

fn judged(is_lost: Truth, loss: Loss) -> Option<Known<Loss>> {
    match is_lost {
        Truth::Yes => Some(Ok(loss)),
        Truth::Unknown(reason) => Some(Err(reason)),
        Truth::No => None,
    }
}

/// One worktree, on one path through the text.
struct Worktree<'a> {
    view: &'a View<'a>,
    here: &'a Repository,
    top: &'a Path,
    stashes: Stashes,
}

impl Worktree<'_> {
    fn loss(&self, item: Unsaved) -> Loss {
        Loss { repository: Some(self.top.into()), item }
    }

    fn discarded(&self, action: &GitAction, is_unique: Selects) -> Vec<Known<Loss>> {
        const ONLY_REFS: &str =
            "branch tag update-ref reflog worktree rebase filter-branch fetch pull push";
        let (view, call) = (self.view, self.view.git.call);
        let needs_force =
            || view.config().text("clean.requireforce").ok().flatten().and_then(boolean);
        let updates = match action.name {
            "stash" => return self.dropped_stashes(action),
            "clean"
                if !action.has_any(&["--force", "--interactive"])
                    && needs_force() != Some(false) =>
            {
                return Vec::new();
            }
            "rm" if !action.args.has("--cached") => vec![Update::removing(view, action)],
            name if is_among(name, ONLY_REFS) => Vec::new(),
            _ => updates(view),
        };
        let enters_nested =
            enters_nested_repositories(view.git) && action.has_any(&["--force", "--hard"]);
        let mut losses = self.dropped_refs(action);
        let mut scopes: Vec<_> = updates
            .iter()
            .filter(|update| update.may_discard() || enters_nested)
            .flat_map(|update| update.paths.scopes(self.top, view.context()))
            .collect();
        scopes.sort();
        scopes.dedup_by(|later, earlier| later.starts_with(earlier));
        let selects = |path: &Path| {
            Truth::any(updates.iter().map(|it| it.paths.select(path, self.top, view.context())))
        };
        let discards = |file: &File| {
            Truth::any(updates.iter().map(|it| it.discards(file))).and(|| is_unique(file.path))
        };
        let nested = |top: &Path| {
            if enters_nested { removed_repository(call, top, &selects) } else { Vec::new() }
        };
        let keeps_index =
            updates.iter().all(|update| update.keeps_index() || !update.may_discard());
        let candidates = scopes.chunks(1).flat_map(|scope| self.candidates(scope, keeps_index));
        losses.extend(self.lost_files(candidates, &discards, &nested, true));
        if !scopes.is_empty() {
            losses.extend(self.popped(&selects, action.name == "clean"));
        }
        losses
    }

    fn removed(&self, call: &Call, roots: &[PathBuf], selects: Selects) -> Vec<Known<Loss>> {
        let goes = |name: &str| selects(&self.here.common_dir().join(name));
        // `git worktree remove` takes the worktree's index too, and refuses to take changes unless forced.
        let by_git = Invocation::acting(call).action();
        let is_careful = by_git.as_ref().is_some_and(|action| !action.args.has("--force"));
        let keeps_objects = goes("objects/pack") == Truth::No;
        let is_lost = |file: &File| {
            let is_staged = || {
                Truth::from(keeps_objects && by_git.is_none()).and(|| file.matches(&Version::Index))
            };
            let is_refused =
                || Truth::from(is_careful).and(|| file.is_tracked().or(|| !file.is_ignored()));
            Truth::from(file.exists())
                .and(|| selects(file.path))
                .and(|| !file.matches(&Version::Head))
                .and(|| !is_staged().or(is_refused))
        };
        let takes_top = roots.iter().any(|root| root == self.top);
        let mut losses = self.removed_refs(&goes, by_git.is_some() && takes_top);
        let in_worktree: Vec<_> =
            roots.iter().filter(|it| !it.starts_with(self.here.git_dir())).cloned().collect();
        let nested = |top: &Path| removed_repository(call, top, selects);
        let candidates = self.candidates(&in_worktree, keeps_objects && by_git.is_none());
        losses.extend(self.lost_files(candidates, &is_lost, &nested, keeps_objects));
        // Globs and copies were worked out on the disk, which lacks the files that a pop brings.
        let may_match = |path: &Path| {
            let is_beside =
                roots.first().and_then(|it| it.parent()).is_some_and(|it| path.starts_with(it));
            let is_new = || self.view.context().entry(path) == Ok(None);
            let is_moved = || self.view.state.keeps(path) != Ok(true);
            let is_below = roots.iter().any(|root| path.starts_with(root));
            Truth::from(
                call.whole_globs.is_some() && is_beside && is_new() || is_below && is_moved(),
            )
            .and(|| Truth::Unknown(unknown("it may remove what `git stash pop` brings")))
        };
        losses.extend(self.popped(&|path| selects(path).or(|| may_match(path)), false));
        losses
    }

    /// The `candidates` that a command `takes`, unless the text has stashed them or a branch has a copy.
    fn lost_files(
        &self,
        candidates: impl Iterator<Item = Known<Candidate>>,
        takes: &dyn Fn(&File) -> Truth,
        in_nested: &dyn Fn(&Path) -> Vec<Known<Loss>>,
        keeps_refs: bool,
    ) -> Vec<Known<Loss>> {
        let tips = LazyCell::new(|| if keeps_refs { self.likely_holders(&[]) } else { Vec::new() });
        let stopped = LazyCell::new(|| {
            Index::open(self.here, self.view.context()).ok().filter(Index::has_conflicts)
        });
        // What a stopped merge has written can be had again by merging again.
        let is_merged = |file: &File| {
            stopped.as_ref().is_some_and(|index| {
                index.has_conflict_in(file.name)
                    || file.differs_on_disk(&Version::Index, &Version::Worktree) == Ok(false)
            })
        };
        let judge = |candidate| match candidate {
            Ok(Candidate::File(path)) if keeps_refs && self.stashes.holds(&path) => Vec::new(),
            Ok(Candidate::File(path)) => {
                let file = File::new(self.view, self.here, self.top, &path);
                // Where the staged version is the one at stake, the file's own tells nothing.
                let has_copy = |tip: &ObjectId| {
                    file.matches(&Version::Commit(*tip)) == Truth::Yes
                        && file.matches(&Version::Head) != Truth::Yes
                };
                let is_spare =
                    || is_lock_file(&path) || is_merged(&file) || tips.iter().any(has_copy);
                let is_lost = takes(&file).and(|| (!is_spare()).into());
                if is_lost == Truth::No {
                    return Vec::new();
                }
                let item = match file.is_tracked() {
                    Truth::No if file.is_ignored() == Truth::Yes => Unsaved::Ignored,
                    Truth::No => Unsaved::Untracked,
                    _ => Unsaved::Changes,
                };
                judged(is_lost, self.loss(item(whole_of(&path).into()))).into_iter().collect()
            }
            Ok(Candidate::Repository(top)) => in_nested(&top),
            Err(reason) => vec![Err(reason)],
        };
        candidates.flat_map(judge).take(MAX_LOSSES).collect()
    }
}
