//! `git diff | git apply -R`, which discards changes as `git restore` does, and keeps no patch.

use crate::call::{Call, Port};
use crate::programs;
use crate::scan::Command;
use crate::word::Word;

/// The `git restore` that does the same, if `command` takes back the worktree's own diff.
pub(super) fn as_restore(command: &Command) -> Option<Call> {
    let input = Some(&command.call.ports.input).filter(|it| matches!(it, Port::Pipe(_)))?;
    let is_git = |command: &Command, name| {
        command.git().is_some_and(|git| git.subcommand().is_some_and(|it| it.is(name)))
    };
    if command.program() != Some("patch") && !is_git(command, "apply") {
        return None;
    }
    let own = programs::read(command.program()?, &command.call)?.args;
    if !own.has("--reverse") || ["--cached", "--check", "--dry-run"].iter().any(|it| own.has(it)) {
        return None;
    }
    let all = &command.siblings.as_ref()?.commands;
    let diff = &all.iter().find(|it| it.call.ports.output == *input && is_git(it, "diff"))?.call;
    let at = diff.argv.iter().position(|word| word.is("diff"))?;
    let operands = diff.argv[at + 1..].iter().filter(|word| !word.prefix().starts_with('-'));
    let (paths, revisions): (Vec<_>, Vec<_>) = operands.cloned().partition(|word| {
        let is_missing = |path: &str| diff.context().entry(path.as_ref()) == Ok(None);
        word.marked().contains('*') || !diff.path(word).known().is_some_and(is_missing)
    });
    let is_of_commits = revisions.len() > 1
        || revisions.iter().any(|word| word.marked().contains(".."))
        || diff.argv.iter().any(|word| word.is("--cached") || word.is("--staged"));
    let paths = if paths.is_empty() { vec![":/".into()] } else { paths };
    let argv = [&diff.argv[..at], &["restore", "--"].map(Word::from), &paths].concat();
    (!is_of_commits).then(|| Call { argv, ..Call::clone(diff) })
}
