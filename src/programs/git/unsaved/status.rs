//! The files below a path that may hold unsaved work, found as `git status` finds them.
//!
//! gitoxide's own status would run the repository's filter programs, and a scan runs nothing. So this
//! uses its index and its ignore rules, and leaves comparing contents to whoever judges a candidate.

use std::path::{Path, PathBuf};

use super::super::view::on_disk;
use super::super::words::unknown;
use super::super::{Index, Repository};
use super::Worktree;
use super::worth::{is_disposable_directory, is_disposable_file, is_precious, may_be_source};
use crate::answer::{Known, Truth};
use crate::world::{Child, Context, Entry};

/// How many directories that hold nothing tracked are listed in one search.
const MAX_UNTRACKED_DIRECTORIES: usize = 5_000;

pub(super) enum Candidate {
    File(PathBuf),
    /// The top of another repository, or of a submodule.
    Repository(PathBuf),
}

impl Worktree<'_> {
    /// The changed, staged and untracked files at or below `roots`, and the precious ignored ones.
    ///
    /// Several roots are siblings, and then other tracked files of their directory are listed too.
    /// If the command `keeps_index`, a file that is staged as it is has a copy, and is left out.
    pub fn candidates(
        &self,
        roots: &[PathBuf],
        keeps_index: bool,
    ) -> impl Iterator<Item = Known<Candidate>> + use<'_> {
        let (view, context) = (self.view, self.view.context());
        let scope = match roots {
            [only] => only,
            [first, ..] => first.parent().unwrap_or(first),
            [] => self.here.git_dir(),
        };
        let name = scope.strip_prefix(self.top).unwrap_or(Path::new(""));
        let index = Index::open(self.here, context);
        let head = on_disk(view.git, |view| view.head_id());
        let changed = index.clone().map(|index| index.touched(name, self.top));
        let staged = match keeps_index && view.state.stagings(self.here.git_dir()).next().is_none()
        {
            true => Ok(Vec::new()),
            false => index.clone().and_then(|index| index.staged(name, head.clone()?)),
        };
        // After `git reset HEAD~1`, what that commit changed is uncommitted again.
        let undone = match (head, view.head_id()) {
            (Ok(Some(old)), Ok(new)) if new != Some(old) && view.state.has_moved_refs() => {
                let changes = view.objects().and_then(|objects| objects.changes(new, old));
                changes.map(|all| {
                    all.into_iter().map(|it| it.0).filter(|it| it.starts_with(name)).collect()
                })
            }
            _ => {
                let stagings: Vec<_> = view.state.stagings(self.here.git_dir()).collect();
                let mut since_commit =
                    stagings.iter().rev().take_while(|it| it.new_commits().is_none());
                let is_tracked = |index: &Index| {
                    name == "" || index.has_below(name) || index.id(name) != Ok(None)
                };
                match since_commit.find_map(|it| it.lost_base()) {
                    Some(reason) if index.as_ref().is_ok_and(is_tracked) => Err(reason.clone()),
                    _ => Ok(Vec::new()),
                }
            }
        };
        let mut tracked = Vec::new();
        let mut errors = Vec::new();
        for names in [changed, staged, undone] {
            names.map_or_else(|reason| errors.push(Err(reason)), |names| tracked.extend(names));
        }
        tracked.sort();
        tracked.dedup();
        let tracked = tracked.into_iter().map(|name| Ok(Candidate::File(self.top.join(name))));
        let others = index.ok().map(|index| untracked(roots, Some((self, index)), context));
        tracked.chain(others.into_iter().flatten()).chain(errors)
    }
}

/// The files at or below the sibling `roots` that are work and that the index lacks, if there is one.
pub(super) fn untracked<'a>(
    roots: &[PathBuf],
    repository: Option<(&'a Worktree<'a>, Index<'a>)>,
    context: &'a Context,
) -> impl Iterator<Item = Known<Candidate>> + use<'a> {
    let worktree = repository.as_ref().map(|it| it.0);
    let tracking = repository.clone();
    let is_tracked = move |path: &Path, is_directory: bool| {
        let Some((worktree, index)) = &repository else { return false };
        let name = path.strip_prefix(worktree.top).unwrap_or(path);
        if is_directory { name == "" || index.has_below(name) } else { index.id(name) != Ok(None) }
    };
    let is_ignored =
        move |path: &Path| worktree.is_some_and(|it| it.file(path).is_ignored() == Truth::Yes);
    // No ordinary pattern matches this name, so only its directory can make it ignored.
    let is_all_ignored = move |directory: &Path| is_ignored(&directory.join("\u{1}"));
    let is_output = move |path: &Path| {
        is_disposable_directory(path)
            && (worktree.is_none() || !may_be_source(path, context) || is_all_ignored(path))
    };
    // Names above the worktree, the home or the starting directory say nothing about what is in them.
    let bounds = [
        worktree.map(|it| it.top.to_owned()),
        context.home(),
        context.directory().map(PathBuf::from),
    ];
    let is_inside = |above: &&Path| !bounds.iter().flatten().any(|bound| bound.starts_with(above));
    let mut above =
        roots.iter().take(1).flat_map(|root| root.ancestors().skip(1)).take_while(is_inside);
    let is_disposable = above.any(|above| is_output(above) && !is_tracked(above, true));
    let is_plain = |root: &&PathBuf| {
        !is_disposable && context.link(root).is_none() && context.entry(root) != Ok(None)
    };
    let start =
        |root: &PathBuf| (root.clone(), context.entry(root) == Ok(Some(Entry::Directory)), false);
    let mut pending: Vec<_> = roots.iter().rev().filter(is_plain).map(start).collect();
    let mut listed = 0;
    std::iter::from_fn(move || {
        while let Some((path, is_directory, is_below_ignored)) = pending.pop() {
            let has_tracked = is_tracked(&path, is_directory);
            if !is_directory {
                let is_work = || is_precious(&path) || !(is_below_ignored || is_ignored(&path));
                let is_empty =
                    || context.world().read(&path, 0..1).is_ok_and(|start| start.is_empty());
                if !has_tracked && !is_disposable_file(&path) && is_work() && !is_empty() {
                    return Some(Ok(Candidate::File(path)));
                }
                continue;
            }
            if !has_tracked && is_output(&path) && context.entry(&path.join(".git")) == Ok(None) {
                continue;
            }
            listed += usize::from(!has_tracked);
            if listed > MAX_UNTRACKED_DIRECTORIES {
                pending.clear();
                return Some(Err(unknown("there are too many directories to look through")));
            }
            let children = match context.children(&path) {
                Ok(children) => children.unwrap_or_default(),
                Err(reason) => return Some(Err(reason)),
            };
            let has = |name| children.iter().any(|child| child.name == name);
            let is_repository = has(".git") || has("HEAD") && has("objects") && has("refs");
            let opens = || {
                let found = Repository::containing(&path, context).ok().flatten();
                found.is_some_and(|it| it.work_tree().unwrap_or(it.git_dir()) == path)
            };
            if is_repository && !has_tracked && opens() {
                return Some(Ok(Candidate::Repository(path)));
            }
            if !has_tracked && (has("CACHEDIR.TAG") || has("pyvenv.cfg")) {
                continue;
            }
            let is_ignored = !has_tracked && (is_below_ignored || is_all_ignored(&path));
            let tracked = tracking.as_ref().filter(|_| has_tracked).map(|(worktree, index)| {
                index.files_in(path.strip_prefix(worktree.top).unwrap_or(&path))
            });
            let is_tracked_file = |child: &Child| {
                child.is_directory == Some(false)
                    && tracked.as_ref().is_some_and(|it| it.contains(child.name.as_bytes()))
            };
            // A symbolic link, whose type a listing leaves open, holds no work.
            let plain = children.iter().filter(|it| it.name != ".git" && !is_tracked_file(it));
            pending.extend(
                plain.filter_map(|it| Some((path.join(&it.name), it.is_directory?, is_ignored))),
            );
        }
        None
    })
}
