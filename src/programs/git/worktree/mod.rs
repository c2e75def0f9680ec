//! Which files of the worktree a git command removes or replaces without naming them.
//!
//! Git keeps three versions of a file: in `HEAD`, in the index and in the worktree. `git stash`,
//! `git switch`, `git clean` and the like come down to a few kinds of [`Update`], each
//! of which compares some of those versions and may put another one in the worktree. So the question
//! is asked file by file, and only the trees on the way to that file are read, however large the
//! repository is.
//!
//! The file in the worktree is taken to be as the disk has it now. What earlier commands have staged or
//! committed comes from the replay in `history`. What a fetch has yet to bring is not seen.

mod commands;
mod file;
mod ignore;
mod sparse;
mod staging;
mod update;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

pub(super) use commands::{enters_nested_repositories, updates};
pub(super) use file::{File, Version};
pub(crate) use ignore::{Status, status};
pub(super) use staging::{Staging, StashStep, stash_position};
pub(super) use update::Update;

use super::argv::Invocation;
use super::view::{View, on_disk, on_each_path};
use super::words::unknown;
use super::{Repository, Unsettled};
use crate::answer::{Known, Reason, Truth};
use crate::call::Call;
use crate::fs::effect::Effect;
use crate::programs;
use crate::registry::Role;
use crate::world::Context;

/// A file that a git command removes or replaces, or may.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Replacement {
    pub file: PathBuf,
    pub truth: Truth,
    /// The contents that go are in no commit, as with `git clean`, and unlike with `git switch`.
    pub is_uncommitted: bool,
}

/// What `call` does to `files` on each path through the text. They are real paths of existing files.
pub(crate) fn replacements(call: &Call, files: impl FnOnce() -> Vec<PathBuf>) -> Vec<Replacement> {
    let git = Invocation::acting(call);
    if !may_update(&git) && !checks_out_pull_request(call) {
        return Vec::new();
    }
    let files = LazyCell::new(files);
    let on_path = |view: &View| match view.repository() {
        Ok(None) => Vec::new(),
        Ok(Some(here)) => match &updates(view)[..] {
            [] => Vec::new(),
            updates => files.iter().flat_map(|file| judge(view, updates, file, here)).collect(),
        },
        Err(reason) => in_unknown_repository(&git, &reason, &files),
    };
    on_each_path(&git, on_path).into_iter().flatten().collect()
}

/// A test for the effects of `call` of which [`replacements`] tells all that they change.
///
/// The effect of `git restore .` or `git clean` names a directory, of which git picks some files.
pub(crate) fn picks_by_status(call: &Call) -> fn(&Effect) -> bool {
    let git = Invocation::acting(call);
    let Some(action) = may_update(&git).then(|| git.action()).flatten() else { return |_| false };
    let names_commit = action.args.has("--source")
        || action.name == "checkout" && action.args.before_double_dash != Some(0);
    match action.name {
        "clean" => |effect| effect.path.known().is_none() && effect.path.is_absolute(),
        "restore" | "checkout" | "stash" if !names_commit => |effect| effect.named.is_some(),
        _ => |_| false,
    }
}

/// A quick test that every command with an [`Update`] passes.
fn may_update(git: &Invocation) -> bool {
    !git.only_helps()
        && (git.entry().is_some_and(|entry| entry.implies(Role::Rewrites))
            || matches!(git.name(), Some("clean" | "restore" | "submodule" | "filter-repo")))
}

fn checks_out_pull_request(call: &Call) -> bool {
    programs::unsettles(call) == Some(Unsettled::Branches)
        && call.args().iter().any(|word| word.is("checkout") || word.is("co"))
}

fn judge(view: &View, updates: &[Update], path: &Path, here: &Repository) -> Vec<Replacement> {
    let Some(top) = here.work_tree().filter(|top| path.starts_with(top)) else { return Vec::new() };
    let found = |truth, is_uncommitted| Replacement { file: path.into(), truth, is_uncommitted };
    let mut all = match is_nested(path, top, view.context()) {
        Ok(false) => {
            let file = File::new(view, here, top, path);
            updates.iter().map(|it| found(it.changes(&file), it.takes_uncommitted())).collect()
        }
        Ok(true) if !enters_nested_repositories(view) => Vec::new(),
        nested => {
            let reason =
                nested.err().unwrap_or(unknown("it may change a repository inside this one"));
            vec![found(Truth::Unknown(reason), false)]
        }
    };
    all.retain(|replacement| replacement.truth != Truth::No);
    all
}

/// Whether `file` belongs to a submodule or another repository below `top`.
fn is_nested(file: &Path, top: &Path, context: &Context) -> Known<bool> {
    for directory in file.ancestors().skip(1).take_while(|directory| *directory != top) {
        if context.entry(&directory.join(".git"))?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The `files` that may change when the repository cannot be read, or earlier commands have changed it
/// beyond what is followed. Where the directory is not known or is new, nothing points to any file.
fn in_unknown_repository(git: &Invocation, reason: &Reason, files: &[PathBuf]) -> Vec<Replacement> {
    let context = git.call.context();
    let start = on_disk(git, |view| view.path(&".".into())).ok().filter(|_| !git.call.elsewhere);
    let Some(start) = start.filter(|start| context.entry(start) != Ok(None)) else {
        return Vec::new();
    };
    let top = match Repository::containing(&start, context) {
        Ok(repository) => repository.and_then(|repository| repository.work_tree),
        Err(_) => start.ancestors().last().map(PathBuf::from),
    };
    let acts = on_disk(git, |view| !updates(view).is_empty());
    let inside = files.iter().filter(|file| acts && top.iter().any(|top| file.starts_with(top)));
    let truth = Truth::Unknown(reason.clone());
    inside
        .map(|file| Replacement { file: file.clone(), truth: truth.clone(), is_uncommitted: false })
        .collect()
}
