//! Work of which a command would leave no copy in a file, an index, a ref or a stash entry.
//!
//! Both questions, what a git command discards and what a removal takes, go the same way. First
//! `status` lists the files below the paths concerned that differ from `HEAD` on disk. Each is then
//! judged after the earlier commands of the text, which may have staged, committed or stashed it.
//! Refs that go are judged by `commits` and `rewrites`. A clean tree has no candidates, so it costs
//! only the listing.

mod commits;
mod copies;
mod rewrites;
mod stash;
mod status;
mod worth;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

pub(crate) use copies::SAVED;
pub(crate) use worth::{is_disposable_directory, is_precious};

use self::stash::Stashes;
use self::status::Candidate;
use self::worth::{is_lock_file, whole_of};
use super::argv::{GitAction, Invocation};
use super::config::boolean;
use super::view::{View, on_disk, on_each_path};
use super::words::unknown;
use super::worktree::{File, Update, Version, enters_nested_repositories, updates};
use super::{Index, Repository};
use crate::answer::{Known, Truth};
use crate::call::Call;
use crate::names::is_among;
use crate::registry::Role;
use crate::word::Word;

/// The search of one tree stops after this many losses.
pub(crate) const MAX_LOSSES: usize = 100;
/// Outside any repository it stops sooner, since the tree may be the whole disk.
const MAX_OUTSIDE: usize = 20;

/// One thing that would be lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Loss {
    /// The top of its worktree, or the repository's own directory. `None` outside any repository.
    pub repository: Option<PathBuf>,
    pub item: Unsaved,
    /// If it is a file, `git stash` would save it as things are now.
    pub can_stash: bool,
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

impl Unsaved {
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Unsaved::Changes(path) | Unsaved::Untracked(path) | Unsaved::Ignored(path) => {
                Some(path)
            }
            Unsaved::Commits(_) | Unsaved::Stash(_) => None,
        }
    }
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
    // A directory such as mktemp's holds only what the text puts there.
    if git.only_helps() || git.made_up_directory().is_some() {
        return Vec::new();
    }
    let action = git.name().filter(is_discarding).and_then(|_| git.action());
    let mut losses = action
        .filter(|action| action.may_change() && may_discard(action))
        .map(|action| in_repository(&git, |worktree| worktree.discarded(&action, is_unique)))
        .unwrap_or_default();
    losses.extend(overwritten_ignored(&git, is_unique));
    losses
}

/// The precious ignored files that `git` replaces with those of another commit.
///
/// A switch or a merge refuses to overwrite other local files, but not ignored ones. To keep it fast,
/// only the trees that differ from `HEAD` are read, and the worktree is not listed.
fn overwritten_ignored(git: &Invocation, is_unique: Selects) -> Vec<Known<Loss>> {
    let action = git.entry().filter(|it| it.implies(Role::Rewrites)).and_then(|_| git.action());
    if action.is_none_or(|action| action.negates("--overwrite-ignore")) {
        return Vec::new();
    }
    let incoming = |view: &View| {
        let top = view.repository().ok()??.work_tree()?;
        let head = on_disk(git, |view| view.head_id()).ok()?;
        let commits = updates(view).into_iter().filter_map(|update| update.merged_commit());
        let files = commits.flat_map(|id| view.objects()?.changes(head, id)).flatten();
        let paths = files.map(|(name, _)| top.join(name)).filter(|path| is_precious(path));
        Some(paths.filter(|path| view.context().entry(path) != Ok(None)).collect::<Vec<_>>())
    };
    let paths: Vec<_> = on_each_path(git, incoming).into_iter().flatten().flatten().collect();
    if paths.is_empty() {
        return Vec::new();
    }
    in_repository(git, |worktree| {
        let updates = updates(worktree.view);
        let takes = |file: &File| {
            (!file.is_tracked())
                .and(|| file.is_ignored())
                .and(|| Truth::any(updates.iter().map(|update| update.changes(file))))
                .and(|| is_unique(file.path))
        };
        let candidates = paths.iter().map(|path| Ok(Candidate::File(path.clone())));
        worktree.lost_files(candidates, &takes, &|_| Vec::new(), true)
    })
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
            let stays = |copy: &Path| selects(copy) == Truth::No;
            let is_lost =
                selects(&path).and(|| (!copies::exists(call, &path, None, &stays)).into());
            let loss = Loss { repository: None, item: Unsaved::Untracked(path), can_stash: false };
            Vec::from_iter(judged(is_lost, loss))
        }
        Err(reason) => vec![Err(reason)],
    };
    match Repository::containing(directory, context) {
        Ok(None) => {
            status::untracked(roots, None, context).flat_map(outside).take(MAX_OUTSIDE).collect()
        }
        Ok(Some(here)) => {
            let there = call.instead(Vec::new(), here.work_tree().unwrap_or(here.git_dir()).into());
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
        Loss { repository: Some(self.top.into()), item, can_stash: true }
    }

    fn file<'f>(&'f self, path: &'f Path) -> File<'f> {
        File::new(self.view, self.here, self.top, path)
    }

    fn discarded(&self, action: &GitAction, is_unique: Selects) -> Vec<Known<Loss>> {
        const ONLY_REFS: &str =
            "branch tag update-ref reflog worktree rebase filter-branch fetch pull push";
        let view = self.view;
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
        let mut losses = self.dropped_refs(action);
        let mut scopes: Vec<_> = updates
            .iter()
            .filter(|update| update.may_discard() || action.name == "submodule")
            .flat_map(|update| update.paths.scopes(self.top, view.context()))
            .collect();
        scopes.sort();
        scopes.dedup_by(|later, earlier| later.starts_with(earlier));
        let selects = |path: &Path| {
            Truth::any(updates.iter().map(|it| it.paths.select(path, self.top, view.context())))
        };
        let discards = |file: &File| {
            Truth::from(file.path.starts_with(self.top))
                .and(|| Truth::any(updates.iter().map(|it| it.discards(file))))
                .and(|| is_unique(file.path))
        };
        let nested = |top: &Path| self.lost_in_nested(action, top, &selects, is_unique);
        let keeps_index =
            updates.iter().all(|update| update.keeps_index() || !update.may_discard());
        let candidates = scopes.chunks(1).flat_map(|scope| self.candidates(scope, keeps_index));
        losses.extend(self.lost_files(candidates, &discards, &nested, true));
        if !scopes.is_empty() {
            losses.extend(self.popped(&selects, action.name == "clean"));
        }
        losses
    }

    /// What `action` discards in the repository at `top`, which is inside this one.
    fn lost_in_nested(
        &self,
        action: &GitAction,
        top: &Path,
        selects: Selects,
        is_unique: Selects,
    ) -> Vec<Known<Loss>> {
        let call = self.view.git.call;
        let is_submodule = self.file(top).is_tracked() != Truth::No;
        let is_reached = selects(top) != Truth::No
            && is_submodule != (action.name == "clean")
            && (action.name == "rm" || enters_nested_repositories(self.view));
        if !is_reached {
            Vec::new()
        } else if matches!(action.name, "clean" | "rm") || action.verb() == "deinit" {
            // A submodule's commits are kept outside its directory, so they stay.
            let goes = |path: &Path| Truth::from(path.starts_with(top)).and(|| selects(path));
            removed_repository(call, top, &|path| goes(path).and(|| is_unique(path)))
        } else {
            let reset = ["git", "reset", "--hard", "--recurse-submodules"].map(Word::from);
            discarded(&call.instead(reset.into(), top.into()), is_unique)
        }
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

    /// The `candidates` that a command `takes`, unless the text has stashed them or a copy stays.
    fn lost_files(
        &self,
        candidates: impl Iterator<Item = Known<Candidate>>,
        takes: &dyn Fn(&File) -> Truth,
        in_nested: &dyn Fn(&Path) -> Vec<Known<Loss>>,
        keeps_refs: bool,
    ) -> Vec<Known<Loss>> {
        let tips = LazyCell::new(|| self.likely_holders(&[]));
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
                let file = self.file(&path);
                // Where the staged version is the one at stake, the file's own tells nothing.
                let has_copy = || {
                    file.matches(&Version::Head) != Truth::Yes
                        && (keeps_refs && self.is_committed(&file, &tips)
                            || self.is_copied(&file, &|it| takes(&self.file(it)) == Truth::No))
                };
                let is_spare = || is_lock_file(&path) || is_merged(&file) || has_copy();
                let is_lost = takes(&file).and(|| (!is_spare()).into());
                if is_lost == Truth::No {
                    return Vec::new();
                }
                let item = match file.is_tracked() {
                    Truth::No if file.is_ignored() == Truth::Yes => Unsaved::Ignored,
                    Truth::No => Unsaved::Untracked,
                    _ => Unsaved::Changes,
                };
                let loss = self.loss(item(whole_of(&path).into()));
                Vec::from_iter(judged(is_lost, Loss { can_stash: self.can_stash(&path), ..loss }))
            }
            Ok(Candidate::Repository(top)) => in_nested(&top),
            Err(reason) => vec![Err(reason)],
        };
        candidates.flat_map(judge).take(MAX_LOSSES).collect()
    }
}
