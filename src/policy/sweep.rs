//! Git commands that take files away, or put other versions in their place, without naming them.

use std::path::{Path, PathBuf};

use super::repository_top;
use super::status::{Status, Worktree};
use crate::answer::{Known, Truth};
use crate::names::is_among;
use crate::options::Parsed;
use crate::programs::git::{self, Arrival, Repository};
use crate::programs::{self, ParsedArguments, effect::Access};
use crate::scan::{Command, Target};
use crate::word::Word;
use crate::world::Context;

/// One `git stash`, `clean`, `restore`, `checkout`, `switch` or `reset`.
pub(super) struct Sweep<'a> {
    command: &'a Command,
    reading: ParsedArguments<'a>,
    repository: Repository,
    takes: &'static [Status],
    takes_staged: bool,
}

impl<'a> Sweep<'a> {
    pub fn of(command: &'a Command) -> Option<Sweep<'a>> {
        use Status::{Changed, Ignored, Untracked};
        let git = command.git()?;
        let name = git.subcommand()?.known().filter(|name| {
            matches!(*name, "stash" | "clean" | "restore" | "checkout" | "switch" | "reset")
        })?;
        let reading = programs::read("git", &command.call).filter(|it| !it.only_helps)?;
        let has = |option| reading.args.has(option);
        let takes: &[Status] = match name {
            "stash" if !reading.subcommand.get(1)?.is("push") => return None,
            "stash" if has("--staged") => &[],
            "stash" if has("--all") => &[Changed, Untracked, Ignored],
            "stash" if has("--include-untracked") => &[Changed, Untracked],
            "stash" => &[Changed],
            "clean" if has("--dry-run") => return None,
            "clean" if has("-x") => &[Untracked, Ignored],
            "clean" if has("-X") => &[Ignored],
            "clean" => &[Untracked],
            _ if has("--hard") || has("--force") || has("--discard-changes") => &[Changed],
            _ if command.effects().iter().any(|effect| effect.recursive) => &[Changed],
            _ => return None,
        };
        let takes_staged = match name {
            "stash" => !has("--keep-index"),
            "restore" => has("--staged"),
            "clean" => false,
            _ => !command.effects().iter().any(|effect| effect.recursive),
        };
        // In a repository that is unknown, nothing points to any file.
        Some(Sweep { command, repository: git.repository().ok()??, reading, takes, takes_staged })
    }

    /// Whether `target` is a whole directory, of which [`Sweep::first_taken`] tells all that changes.
    pub fn accounts_for(&self, target: &Target) -> bool {
        let args = &self.reading.args;
        let names_commit =
            args.has("--source") || self.is("checkout") && args.before_double_dash != Some(0);
        self.directory(target).is_some()
            && (target.real.known().is_none() || target.effect.named.is_some() && !names_commit)
            && target.effect.recursive
    }

    /// The first of `files` that it takes. They exist, and no directory above them is a link.
    pub fn first_taken(&self, files: Vec<PathBuf>, earlier: &[Command]) -> Known<Option<PathBuf>> {
        let (context, repository) = (self.command.call.context(), &self.repository);
        let Some(top) = repository.work_tree() else { return Ok(None) };
        let mut reached = files.into_iter().filter_map(|file| {
            let name = name_below(top, &file, context)?;
            let start =
                self.start_for(&file, top).filter(|_| !spares(&self.reading.args, &name))?;
            Some((file, name, start))
        });
        let Some(first) = reached.next() else { return Ok(None) };
        let worktree = Worktree::open(repository, top, context)?;
        for (file, name, start) in [first].into_iter().chain(reached) {
            let is_entered = self.enters_untracked_directories()
                || file.parent() == Some(start)
                || name.parent().is_some_and(|directory| worktree.tracks_below(directory));
            let status = worktree.status(&name)?;
            let is_staged =
                || progress(self.command, earlier, top, &name, status) == Progress::Staged;
            if is_entered && self.takes.contains(&status) || self.takes_staged && is_staged() {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// The directory from which it comes to `file`: one of its paths, or `top` if it has none.
    fn start_for<'p>(&'p self, file: &Path, top: &'p Path) -> Option<&'p Path> {
        let targets = self.command.targets().ok()?.iter();
        let mut trees =
            targets.filter(|it| it.effect.recursive && it.effect.access != Access::Read).peekable();
        if trees.peek().is_none() {
            return Some(top);
        }
        trees.filter_map(|tree| self.directory(tree)).find(|start| file.starts_with(start))
    }

    /// The path of `target`, or for `git clean` the directory of the unknown files that it deletes.
    fn directory<'t>(&self, target: &'t Target) -> Option<&'t Path> {
        let path = &target.real;
        let is_whole = path.known().is_some()
            || self.is("clean") && path.prefix().ends_with('/') && path.suffix().is_empty();
        Some(Path::new(path.prefix())).filter(|start| is_whole && start.has_root())
    }

    fn enters_untracked_directories(&self) -> bool {
        let args = &self.reading.args;
        !self.is("clean") || args.has("-d") || !args.operands.is_empty()
    }

    fn is(&self, subcommand: &str) -> bool {
        self.reading.subcommand.first().is_some_and(|name| name.is(subcommand))
    }
}

/// The first of the `files` of which `command` brings another committed version, or none at all.
pub(super) fn first_replaced(
    command: &Command,
    earlier: &[Command],
    files: impl Fn() -> Vec<PathBuf>,
) -> Option<PathBuf> {
    let context = command.git().map(|_| command.call.context())?;
    Arrival::of(&command.call).iter().find_map(|arrival| {
        let top = arrival.repository.work_tree()?;
        let is_newer = |name: &Path| {
            let status = || Worktree::open(&arrival.repository, top, context)?.status(name);
            earlier.iter().any(is_commit)
                && status().is_ok_and(|status| {
                    progress(command, earlier, top, name, status) == Progress::Committed
                })
        };
        let is_picked = |file: &Path| {
            let targets = command.targets().unwrap_or_default().iter();
            let mut paths = targets.filter(|it| it.effect.recursive).peekable();
            paths.peek().is_none() || paths.any(|path| holds(path, file))
        };
        files().into_iter().filter(|file| is_picked(file)).find(|file| {
            name_below(top, file, context)
                .is_some_and(|name| arrival.replaces(&name, is_newer(&name), context))
        })
    })
}

pub(super) fn is_commit(command: &Command) -> bool {
    is_git(command, "commit")
}

fn is_git(command: &Command, subcommands: &str) -> bool {
    command.git().is_some_and(|git| {
        git.subcommand().is_some_and(|name| is_among(name.marked(), subcommands))
    })
}

/// How far a file's uncommitted contents have come when a command starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Unstaged,
    Staged,
    Committed,
}

/// What the `earlier` commands make of the file `name`, which has `status` now.
fn progress(
    command: &Command,
    earlier: &[Command],
    top: &Path,
    name: &Path,
    status: Status,
) -> Progress {
    let start =
        if git::is_staged(&command.call, name) { Progress::Staged } else { Progress::Unstaged };
    let is_here = |other: &Command| {
        let repository = other.git().and_then(|git| git.repository().ok()?);
        repository.is_some_and(|own| own.work_tree() == Some(top))
    };
    let steps = earlier.iter().filter(|other| is_git(other, "add commit reset restore rm"));
    steps.fold(start, |progress, other| {
        let Some(ParsedArguments { subcommand, args, .. }) = programs::read("git", &other.call)
        else {
            return progress;
        };
        let is_addable = match status {
            Status::Unchanged => false,
            Status::Changed => true,
            Status::Untracked => !args.has("--update"),
            Status::Ignored => args.has("--force"),
        };
        let covers = || {
            let targets = other.targets().unwrap_or_default().iter();
            let mut paths = targets.filter(|it| it.effect.access == Access::Read).peekable();
            match paths.peek() {
                None => args.has("--all") || args.has("--update"),
                Some(_) => paths.any(|path| holds(path, &top.join(name))),
            }
        };
        let next = match (subcommand.first().map_or("", Word::marked), progress) {
            _ if args.has("--dry-run") => progress,
            ("add", Progress::Unstaged) if is_addable && covers() && !spares(&args, name) => {
                Progress::Staged
            }
            ("commit", Progress::Staged) => Progress::Committed,
            ("commit", _) if status == Status::Changed && args.has("--all") => Progress::Committed,
            ("reset" | "restore" | "rm", Progress::Staged) => Progress::Unstaged,
            _ => progress,
        };
        if next != progress && is_here(other) { next } else { progress }
    })
}

/// Whether `file` is at or below the path of `target`.
fn holds(target: &Target, file: &Path) -> bool {
    target.real.known().is_some_and(|path| file.starts_with(path))
}

/// The name of `file` in the worktree at `top`, unless it is in another repository.
fn name_below(top: &Path, file: &Path, context: &Context) -> Option<PathBuf> {
    let name = file.strip_prefix(top).ok()?;
    (repository_top(file.parent()?, context) == top).then(|| name.to_owned())
}

/// Whether a pathspec such as `:!name`, or `git clean -e name`, leaves `name` out.
fn spares(args: &Parsed, name: &Path) -> bool {
    let mut pathspecs = args.operands.iter().filter_map(|word| {
        [":!", ":^", ":(exclude)"].iter().find_map(|magic| word.known()?.strip_prefix(magic))
    });
    let mut excluded = args.values("--exclude").filter(|_| !args.has("-X")).filter_map(Word::known);
    let matches = |path: &Path, glob: &str| {
        Word::from(path).matches(glob.trim_start_matches("./").trim_matches('/')) == Truth::Yes
    };
    let by_path = |glob: &str| name.ancestors().any(|path| matches(path, glob));
    let by_name = |glob: &str| name.iter().any(|part| matches(part.as_ref(), glob));
    pathspecs.any(by_path) || excluded.any(|it| by_path(it) || by_name(it))
}
