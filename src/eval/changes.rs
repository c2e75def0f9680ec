//! What earlier commands have done to files, and so which version of a file a later one finds.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use smol_str::SmolStr;

use super::Evaluator;
use crate::answer::{Answer, Cause, Known, Reason};
use crate::call::{Call, Mode, Outcome, Past};
use crate::programs;
use crate::programs::effect::{Access, Makes};
use crate::programs::git::{self, Index, Repository};
use crate::word::Word;
use crate::world::{Entry, Limits};

/// What a path leads to, after the changes.
#[derive(Clone, Debug)]
pub(super) enum Version {
    /// Whatever the disk has at this path now. If `is_touched`, its mode may have changed.
    OnDisk {
        path: PathBuf,
        is_touched: bool,
    },
    Missing,
    Directory,
    Text(Word),
    UnknownText(Reason),
}

#[derive(Debug)]
pub(super) struct Change {
    path: Word,
    /// `path` through links, found when it is first compared.
    real: OnceCell<Word>,
    kind: Kind,
}

#[derive(Debug)]
enum Kind {
    Removes,
    MakesDirectory,
    ChangesMode,
    /// `None` is unknown text.
    Writes(Option<Word>),
    Appends(Option<Word>),
    /// It is now a copy of, or a link to, this path.
    Mirrors(Word),
    /// Anything below it may be written, or only what has a name that matches the glob.
    WritesBelow(Option<SmolStr>),
    /// The files that git tracks below it may be replaced.
    ChecksOut,
}

/// The changes of each call that has been asked about.
#[derive(Debug, Default)]
pub(super) struct Changes {
    /// By the call's address, which stays its own while `calls` keeps it alive.
    by_call: RefCell<BTreeMap<*const Call, Vec<Rc<Change>>>>,
    calls: RefCell<Vec<Arc<Call>>>,
    depth: Cell<usize>,
}

type Log = [(Rc<Change>, Outcome)];

impl Change {
    pub fn writes_name(&self, name: &str) -> bool {
        matches!(self.kind, Kind::Writes(_) | Kind::Appends(_) | Kind::Mirrors(_))
            && self.path.file_name() == Some(name)
    }

    fn all_of(call: &Call) -> Vec<Rc<Change>> {
        let mut changes = Vec::new();
        let mut add =
            |path: Word, kind| changes.push(Rc::new(Change { path, real: OnceCell::new(), kind }));
        // A command's redirections follow it in the past as a call of their own, which has the text.
        if call.argv.is_empty() {
            for file in &call.redirections {
                add(
                    file.path.clone(),
                    if file.mode == Mode::Append {
                        Kind::Appends(file.written.clone())
                    } else {
                        Kind::Writes(file.written.clone())
                    },
                );
            }
            return changes;
        }
        for effect in programs::effects(&Call { redirections: Vec::new(), ..call.clone() }) {
            let kind = match (effect.access, effect.makes, effect.origin) {
                (Access::Read, ..) => continue,
                (Access::Delete, ..) if effect.named.is_some() => continue,
                (Access::Delete, ..) => Kind::Removes,
                (_, Makes::Directory, _) => Kind::MakesDirectory,
                (_, Makes::SameContents, _) => Kind::ChangesMode,
                (_, _, Some(origin)) if effect.named.is_none() && effect.skipped.is_empty() => {
                    Kind::Mirrors(origin)
                }
                _ if effect.recursive => Kind::WritesBelow(effect.named),
                _ if call.program() == Some("tee")
                    && call.args().iter().all(|arg| !arg.prefix().starts_with('-')) =>
                {
                    Kind::Writes(call.input.clone())
                }
                _ => Kind::Writes(None),
            };
            add(effect.path, kind);
        }
        if call.program().is_some_and(git::is_listed) {
            git::rewritten_worktree(call).into_iter().for_each(|root| add(root, Kind::ChecksOut));
            if let Some(directory) = git::made_directory(call) {
                add(directory.clone(), Kind::WritesBelow(None));
                add(directory, Kind::MakesDirectory);
            }
        }
        changes
    }
}

impl Evaluator<'_> {
    /// Every change in `past`, oldest first.
    pub(super) fn changes_in(&self, past: &Past) -> Known<Vec<(Rc<Change>, Outcome)>> {
        let mut log = Vec::new();
        for earlier in past.calls(self.context.limits())? {
            let mut known = self.changes.by_call.borrow_mut();
            let changes = known.entry(Arc::as_ptr(earlier.call)).or_insert_with(|| {
                self.changes.calls.borrow_mut().push(earlier.call.clone());
                Change::all_of(earlier.call)
            });
            log.extend(changes.iter().map(|change| (change.clone(), earlier.outcome)));
        }
        self.spend(log.len() / 2);
        if self.steps.get() == 0 {
            Err(Limits::exceeded("steps", self.context.limits().steps))
        } else {
            Ok(log)
        }
    }

    pub(super) fn version(&self, path: &Word, past: &Past) -> Known<Version> {
        self.version_after(path, &if past.is_empty() { Vec::new() } else { self.changes_in(past)? })
    }

    /// `path` without links, if it is known.
    pub(super) fn real(&self, path: &Word) -> Word {
        self.spend(8);
        path.known().map_or_else(
            || path.clone(),
            |path| self.context.real_path(Path::new(path)).as_path().into(),
        )
    }

    fn version_after(&self, path: &Word, log: &Log) -> Known<Version> {
        let real = if log.is_empty() { path.clone() } else { self.real(path) };
        let changed = || {
            Cause::File.because(format!(
                "{} may be changed by an earlier command",
                path.file_name().unwrap_or("a file")
            ))
        };
        let mut is_touched = false;
        for (at, (change, outcome)) in log.iter().enumerate().rev() {
            let (before, target) =
                (&log[..at], change.real.get_or_init(|| self.real(&change.path)));
            let is_sure = *outcome >= Outcome::Ran;
            let below = real
                .marked()
                .strip_prefix(target.marked())
                .filter(|rest| rest.is_empty() || rest.starts_with('/') || target.is("/"));
            let is_same_unknown =
                real.holes().starts_with(target.holes()) && !target.has_open_hole();
            let Some(below) = below.filter(|_| is_same_unknown) else {
                match change.kind {
                    // `mkdir -p` makes the parents too.
                    Kind::MakesDirectory
                        if is_sure
                            && target
                                .marked()
                                .strip_prefix(real.marked())
                                .is_some_and(|rest| rest.starts_with('/'))
                            && real.known().is_some() =>
                    {
                        return self.directory_after(&real, before);
                    }
                    Kind::Removes | Kind::MakesDirectory | Kind::ChangesMode => {}
                    _ if target.known().is_none() && self.may_cover(change, &real) => {
                        return Ok(Version::UnknownText(changed()));
                    }
                    _ => {}
                }
                continue;
            };
            // Two unknown names that look the same, as from two calls of mktemp, may differ.
            let is_sure = is_sure
                && (target.known().is_some()
                    || !before.iter().any(|(other, _)| {
                        other.path == change.path && matches!(other.kind, Kind::Writes(_))
                    }));
            match (&change.kind, below) {
                // A removal that may have failed leaves the old file, which is the safe guess.
                (Kind::Removes, _)
                    if *outcome == Outcome::Succeeded && target.known().is_some() =>
                {
                    return Ok(Version::Missing);
                }
                (Kind::ChangesMode, _) => is_touched = true,
                (Kind::MakesDirectory, "") if is_sure => {
                    return self.directory_after(&real, before);
                }
                (Kind::MakesDirectory, "")
                    if !matches!(self.context.entry(Path::new(real.marked())), Ok(Some(_))) =>
                {
                    return Err(changed());
                }
                (Kind::Writes(Some(text)), "") if is_sure => {
                    return Ok(Version::Text(text.clone()));
                }
                (Kind::Appends(Some(text)), "")
                    if is_sure || target.known().is_none() && *outcome >= Outcome::Ran =>
                {
                    return self.appended_to(&real, text, before);
                }
                (Kind::Writes(_) | Kind::Appends(_), "") => {
                    return Ok(Version::UnknownText(changed()));
                }
                (Kind::Mirrors(origin), _) => {
                    let origin = origin.then(real.slice(real.marked().len() - below.len()..));
                    // Through a link, the origin's later changes show too.
                    if log[at + 1..].iter().any(|(later, _)| {
                        origin.file_name().is_some_and(|name| later.writes_name(name))
                    }) {
                        return Ok(Version::UnknownText(changed()));
                    }
                    match self.deep_version(&origin, before)? {
                        Version::Missing => {}
                        Version::OnDisk { path, .. }
                            if self.context.entry(&path)?.is_none() && !below.is_empty() => {}
                        Version::OnDisk { path, .. }
                            if is_sure && self.context.entry(&path)?.is_some() =>
                        {
                            return Ok(Version::OnDisk { path, is_touched });
                        }
                        version @ (Version::Text(_) | Version::Directory) if is_sure => {
                            return Ok(version);
                        }
                        _ => return Ok(Version::UnknownText(changed())),
                    }
                }
                (Kind::WritesBelow(_) | Kind::ChecksOut, _) if self.may_cover(change, &real) => {
                    return Ok(Version::UnknownText(changed()));
                }
                _ => {}
            }
        }
        let path = path.known().ok_or_else(|| {
            if path.prefix().is_empty() && path.file_name().is_some() {
                unknown_place(path)
            } else {
                path.reason()
            }
        })?;
        Ok(Version::OnDisk { path: path.into(), is_touched })
    }

    /// As [`Evaluator::version_after`], with a bound on chains of copies and appends.
    fn deep_version(&self, path: &Word, log: &Log) -> Known<Version> {
        const MOST_DEPTH: usize = 32;
        let depth = self.changes.depth.replace(self.changes.depth.get() + 1);
        self.spend(log.len() / 2);
        let version = if depth < MOST_DEPTH && self.steps.get() > 0 {
            self.version_after(path, log)
        } else {
            Err(Limits::exceeded("history", MOST_DEPTH))
        };
        self.changes.depth.set(depth);
        version
    }

    fn directory_after(&self, path: &Word, before: &Log) -> Known<Version> {
        Ok(match self.deep_version(path, before) {
            Ok(Version::OnDisk { path, is_touched }) if self.context.entry(&path)?.is_some() => {
                Version::OnDisk { path, is_touched }
            }
            _ => Version::Directory,
        })
    }

    fn appended_to(&self, path: &Word, text: &Word, before: &Log) -> Known<Version> {
        let earlier = match self.deep_version(path, before) {
            Ok(Version::OnDisk { path, .. }) => self.read_file(&path)?.unwrap_or_default(),
            Ok(Version::Text(earlier)) => earlier,
            Ok(Version::Missing | Version::Directory) => Word::default(),
            Ok(Version::UnknownText(_)) | Err(_) => {
                Word::unknown("the rest of the file").then("\n")
            }
        };
        Ok(Version::Text(self.concat([&earlier, text], "")))
    }

    /// Whether a change that does not name `path` exactly may replace the file there.
    fn may_cover(&self, change: &Change, path: &Word) -> bool {
        let target = change.real.get().unwrap_or(&change.path);
        let Some(known) = path.known() else {
            return path.has_open_hole() || target.has_open_hole() || target.known().is_some();
        };
        let is_named = |glob: &str| {
            Word::from(path.file_name().unwrap_or("")).matches(glob).answer() != Answer::No
        };
        let is_at_or_below = || {
            Path::new(known)
                .ancestors()
                .any(|above| target.equals(&above.to_string_lossy()).answer() != Answer::No)
        };
        let is_directory =
            || matches!(self.context.entry(Path::new(known)), Ok(Some(Entry::Directory)));
        let covers = match &change.kind {
            Kind::WritesBelow(glob) => glob.as_deref().is_none_or(is_named) && is_at_or_below(),
            Kind::ChecksOut => is_at_or_below() && self.may_be_tracked(Path::new(known)),
            Kind::Mirrors(_) => is_at_or_below(),
            _ => target.equals(known).answer() != Answer::No,
        };
        covers && !is_directory()
    }

    fn may_be_tracked(&self, file: &Path) -> bool {
        let tracks = |repository| Index::tracks(&repository, file, self.context);
        let repository = Repository::containing(file.parent().unwrap_or(file), self.context);
        repository.and_then(|repository| repository.map_or(Ok(false), tracks)).unwrap_or(true)
    }

    /// The names that earlier commands have made directly in `directory`.
    pub(super) fn names_made_in(&self, directory: &Word, past: &Past) -> Known<Vec<String>> {
        let inside = self.real(directory).then("/");
        let log = self.changes_in(past)?;
        let made = log
            .iter()
            .filter(|(change, _)| !matches!(change.kind, Kind::Removes | Kind::ChecksOut));
        let name = |(change, _): &(Rc<Change>, Outcome)| {
            let below = change
                .real
                .get_or_init(|| self.real(&change.path))
                .strip_prefix(inside.marked())?;
            Some(below.split('/').first()?.known()?.to_owned())
        };
        Ok(made.filter_map(name).collect())
    }
}

fn unknown_place(path: &Word) -> Reason {
    Cause::Directory.because(format!(
        "where {} is cannot be told: {}",
        path.file_name().unwrap_or("it"),
        path.reason()
    ))
}
