//! Commands that take back local changes as `git restore` does, but by other means.
//!
//! The main one is a patch of the worktree's own diff, as in `git diff | git apply -R`. That discards
//! the changes unless the patch stays in a file.

use std::path::Path;

use crate::answer::{Cause, Reason};
use crate::call::Call;
use crate::classes::inputs::{self, Input};
use crate::fs::effect::Access;
use crate::programs::{self, git::Unsettled};
use crate::registry::{Handler, Role};
use crate::scan::Command;
use crate::word::Word;

/// Each `git restore` that does what `command` does with a part of its patch, and why it may not.
pub(super) fn as_restores(command: &Command) -> Vec<(Call, Option<Reason>)> {
    let call = &*command.call;
    let is_patch = programs::handler(call) == Some(Handler::Patch);
    let applies = is_patch || is_git(command, "apply");
    let Some(all) = command.siblings.as_ref().filter(|_| applies) else { return Vec::new() };
    let Some(parsed) = command.program().and_then(|name| programs::read(name, call)) else {
        return Vec::new();
    };
    let own = parsed.args;
    let only_reports = own.has_role(Role::ReadOnly) && !own.has("--apply");
    if only_reports || own.has_role(Role::Dry) || own.has("--cached") || own.has("--output") {
        return Vec::new();
    }
    let files = own.operands.iter().copied().skip(is_patch.into()).chain(own.value("--input"));
    let inputs = inputs::of(command, &files.cloned().collect::<Vec<_>>(), &all.commands);
    if inputs.copies.iter().any(|copy| !is_removed(copy, &all.commands)) {
        return Vec::new();
    }
    let is_reversed = own.has("--reverse");
    let staged = (own.has("--index") || own.has("--3way")).then_some("--staged");
    let restore = |git: &Call, verb: usize, paths: &[Word]| {
        let words = ["restore", "--worktree"].into_iter().chain(staged).chain(["--"]);
        let words: Vec<_> = words.map(Word::from).collect();
        let argv = [&["git".into()], &git.argv[1..verb], &words, paths].concat();
        Call { argv, history: call.history.clone(), ..git.clone() }
    };
    let as_restore = |input| match input {
        Input::Text(_) => None,
        Input::Output(diff, _) if diff.git().is_some() => {
            // `patch --batch` turns a patch around if it looks applied already.
            let undoes = has(diff, "-R") != is_reversed || own.has("--batch");
            let has_copy = (has(diff, "--cached") || has(diff, "--staged")) && staged.is_none();
            let top = |it: &Command| Some(it.git()?.repository().ok()??.work_tree()?.to_owned());
            let is_elsewhere = top(diff).zip(top(command)).is_some_and(|(one, other)| one != other);
            let (verb, paths) = compared_paths(diff)?;
            (undoes && !has_copy && !is_elsewhere)
                .then(|| (restore(&diff.call, verb, &paths), None))
        }
        Input::Output(_, reason) | Input::Unseen(reason) => {
            let verb = call.argv.iter().position(|word| !is_patch && word.is("apply"));
            // Nearly every patch that is applied forward brings something new.
            let forward = || Cause::OutOfSight.because("the patch may take back local changes");
            let doubt = if is_reversed { reason } else { forward() };
            Some((restore(call, verb.unwrap_or(1), &[":/".into()]), Some(doubt)))
        }
    };
    inputs.parts.into_iter().filter_map(as_restore).collect()
}

/// The `git reset --hard` that `gh pr checkout --force` runs if the branch exists, and that doubt.
pub(super) fn as_reset(command: &Command) -> Option<(Call, Option<Reason>)> {
    let call = &*command.call;
    let is_forced = programs::unsettles(call) == Some(Unsettled::Branches)
        && programs::read("gh", call)?.args.has("--force");
    let doubt =
        || Cause::Value.because("gh resets the pull request's branch if that is here already");
    let reset = || ["git", "reset", "--hard"].map(Word::from).into();
    is_forced.then(|| (call.instead(reset(), call.cwd.clone()), Some(doubt())))
}

fn is_git(command: &Command, name: &str) -> bool {
    command.git().is_some_and(|git| git.subcommand().is_some_and(|it| it.is(name)))
}

fn has(command: &Command, word: &str) -> bool {
    command.argv().iter().any(|own| own.is(word))
}

/// Whether one of `commands` deletes the file at the real path `file`.
fn is_removed(file: &Word, commands: &[Command]) -> bool {
    let mut targets = commands.iter().flat_map(|it| it.targets().unwrap_or_default());
    targets.any(|target| {
        target.effect.access == Access::Delete
            && Path::new(file.marked()).starts_with(target.real.marked())
    })
}

/// If `diff` shows uncommitted changes: where its subcommand is, and the paths that it compares.
fn compared_paths(diff: &Command) -> Option<(usize, Vec<Word>)> {
    let name = ["diff", "diff-files", "diff-index"].into_iter().find(|it| is_git(diff, it))?;
    let args = programs::read("git", &diff.call)?.args;
    let (before, after) =
        args.operands.split_at(args.before_double_dash.unwrap_or(args.operands.len()));
    let (mut paths, revisions): (Vec<_>, Vec<_>) = before.iter().copied().partition(|word| {
        let is_missing = |path: &str| diff.call.context().entry(path.as_ref()) == Ok(None);
        word.marked().contains('*') || !diff.call.path(word).known().is_some_and(is_missing)
    });
    paths.extend(after);
    let is_of_commits =
        revisions.len() > 1 || revisions.iter().any(|it| it.marked().contains(".."));
    let paths =
        if paths.is_empty() { vec![":/".into()] } else { paths.into_iter().cloned().collect() };
    let verb = diff.argv().iter().position(|word| word.is(name))?;
    (!is_of_commits && !args.has("--no-index")).then_some((verb, paths))
}
