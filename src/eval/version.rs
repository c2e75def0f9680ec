//! Which version of a file a command finds, after what earlier ones have changed.

use std::path::{Path, PathBuf};

use super::Evaluator;
use super::changes::{Change, Kind, Log};
use crate::answer::{Answer, Cause, Known, Reason};
use crate::call::{History, Outcome};
use crate::programs::git::{Index, Repository};
use crate::programs::paths::{inside, is_all_found};
use crate::word::{HOLE, Shape, Word};
use crate::world::{Entry, Limits};

/// How long a chain of copies, appends or new directories is followed.
pub(super) const MAX_DEPTH: usize = 32;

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

impl Evaluator<'_> {
    pub(super) fn version(&self, path: &Word, history: &History) -> Known<Version> {
        self.version_after(
            path,
            &if history.is_empty() { Vec::new() } else { self.changes_in(history)? },
        )
    }

    pub(super) fn is_directory(&self, path: &Path) -> bool {
        matches!(self.context.entry(path), Ok(Some(Entry::Directory)))
    }

    /// Looks from the newest change back, for the first that decides what is at `path`.
    fn version_after(&self, path: &Word, log: &Log) -> Known<Version> {
        let real = if log.is_empty() { path.clone() } else { self.real(path) };
        let mut is_touched = false;
        let mut version = None;
        for (at, (change, _)) in log.iter().enumerate().rev() {
            let below = below(&real, change.real(self));
            is_touched |= below.is_some() && matches!(change.kind, Kind::ChangesMode);
            version = match below {
                Some(below) => self.changed_at_or_above(&real, &below, log, at)?,
                None => self.changed_beside(&real, log, at)?,
            };
            if version.is_some() {
                break;
            }
        }
        match version {
            Some(Version::OnDisk { path, is_touched: before }) => {
                Ok(Version::OnDisk { path, is_touched: is_touched || before })
            }
            Some(version) => Ok(version),
            None => Ok(Version::OnDisk {
                path: path.known().ok_or_else(|| unknown_place(path))?.into(),
                is_touched,
            }),
        }
    }

    /// What `log[at]` leaves at `path`, which lies at `below` from the path that it names.
    fn changed_at_or_above(
        &self,
        path: &Word,
        below: &Word,
        log: &Log,
        at: usize,
    ) -> Known<Option<Version>> {
        let ((change, outcome), before) = (&log[at], &log[..at]);
        let (has_run, is_known) = (*outcome >= Outcome::Ran, change.path.known().is_some());
        // Two unknown names that look the same, as from two calls of mktemp, may differ.
        let has_twin = || {
            before.iter().any(|(other, _)| {
                other.path == change.path && matches!(other.kind, Kind::Writes(_))
            })
        };
        let is_sure = has_run && (is_known || !has_twin());
        Ok(Some(match (&change.kind, below.is("")) {
            // A removal that may have failed leaves the old file, which is the safe guess.
            (Kind::Removes(_), _) if *outcome == Outcome::Succeeded && is_known => Version::Missing,
            (Kind::MakesDirectory(_), true) if is_sure => self.directory_after(path, before)?,
            (Kind::MakesDirectory(_), true) if !self.exists(Path::new(path.marked())) => {
                return Err(changed(path));
            }
            (Kind::Writes(Some(text)), true) if is_sure => Version::Text(text.clone()),
            (Kind::Appends(Some(text)), true) if has_run => self.appended_to(path, text, before)?,
            (Kind::Writes(_) | Kind::Appends(_), true) => Version::UnknownText(changed(path)),
            (Kind::Mirrors(origin), is_whole) => {
                let origin = origin.then(below);
                // Through a link, the origin's later changes show too.
                let is_rewritten = log[at + 1..].iter().any(|(later, _)| {
                    origin.file_name().is_some_and(|name| later.writes_name(name))
                });
                match self.deep_version(&origin, before)? {
                    _ if is_rewritten => Version::UnknownText(changed(path)),
                    Version::Missing => return Ok(None),
                    Version::OnDisk { path: file, .. } if !self.exists(&file) && !is_whole => {
                        return Ok(None);
                    }
                    Version::OnDisk { path: file, .. } if !self.exists(&file) => {
                        Version::UnknownText(changed(path))
                    }
                    version if is_sure => version,
                    _ => Version::UnknownText(changed(path)),
                }
            }
            (Kind::WritesBelow(_) | Kind::ChecksOut, _) if self.may_cover(change, path) => {
                Version::UnknownText(changed(path))
            }
            _ => return Ok(None),
        }))
    }

    /// What `log[at]` leaves at `path`, which is not certain to be at or below the path that it names.
    fn changed_beside(&self, path: &Word, log: &Log, at: usize) -> Known<Option<Version>> {
        let (change, outcome) = &log[at];
        let target = change.real(self);
        match change.kind {
            // `mkdir -p` makes the parents too.
            Kind::MakesDirectory(_)
                if *outcome >= Outcome::Ran && below(target, path).is_some() =>
            {
                self.directory_after(path, &log[..at]).map(Some)
            }
            Kind::Removes(_) | Kind::MakesDirectory(_) | Kind::ChangesMode => Ok(None),
            _ => Ok((target.known().is_none() && self.may_cover(change, path))
                .then(|| Version::UnknownText(changed(path)))),
        }
    }

    pub(super) fn exists(&self, path: &Path) -> bool {
        matches!(self.context.entry(path), Ok(Some(_)))
    }

    /// As [`Evaluator::version_after`], with a bound on chains of copies and appends.
    fn deep_version(&self, path: &Word, log: &Log) -> Known<Version> {
        let depth = self.changes.depth.replace(self.changes.depth.get() + 1);
        self.spend(log.len() / 2);
        let version = if depth < MAX_DEPTH && self.steps.get() > 0 {
            self.version_after(path, log)
        } else {
            Err(Limits::exceeded("history", MAX_DEPTH))
        };
        self.changes.depth.set(depth);
        version
    }

    fn directory_after(&self, path: &Word, before: &Log) -> Known<Version> {
        Ok(match self.deep_version(path, before) {
            Ok(Version::OnDisk { path, is_touched }) if self.exists(&path) => {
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
        let target = change.real(self);
        // What a search finds is below its start, whatever blanks the names hold.
        let start = target.prefix().rfind('/').filter(|_| is_all_found(target));
        let found = start.map(|slash| {
            let rest = target.slice(slash + 1..).with_open_holes(Shape::Text);
            inside(&self.real(&target.slice(..=slash)), &rest)
        });
        let target = found.as_ref().unwrap_or(target);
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
        let covers = match &change.kind {
            Kind::WritesBelow(glob) => glob.as_deref().is_none_or(is_named) && is_at_or_below(),
            Kind::WritesSpelled(texts) => texts.iter().any(|text| spells(text, known)),
            Kind::ChecksOut => is_at_or_below() && self.may_be_tracked(Path::new(known)),
            Kind::Mirrors(_) => is_at_or_below(),
            _ => target.equals(known).answer() != Answer::No,
        };
        covers && !self.is_directory(Path::new(known))
    }

    fn may_be_tracked(&self, file: &Path) -> bool {
        let tracks = |repository| Index::tracks(&repository, file, self.context);
        let repository = Repository::containing(file.parent().unwrap_or(file), self.context);
        repository.and_then(|repository| repository.map_or(Ok(false), tracks)).unwrap_or(true)
    }
}

/// Whether `text` ends in the name of `file`, a glob for it, its extension or a directory above it.
fn spells(text: &str, file: &str) -> bool {
    let last = text.trim_end_matches('/').rsplit('/').next().unwrap_or("").replace(HOLE, "*");
    let (directories, name) = file.rsplit_once('/').unwrap_or(("", file));
    !last.is_empty()
        && (Word::from(name).matches(&last).answer() != Answer::No
            || last.starts_with('.') && name.ends_with(&last)
            || directories.split('/').any(|directory| directory == last))
}

/// The rest of `path` after `directory`, if it is certain to be there or below.
pub(super) fn below(path: &Word, directory: &Word) -> Option<Word> {
    let rest = path.strip_prefix(directory.marked())?;
    let is_whole_name = rest.is("") || rest.prefix().starts_with('/') || directory.is("/");
    (is_whole_name && path.holes().starts_with(directory.holes()) && !directory.has_open_hole())
        .then_some(rest)
}

fn changed(path: &Word) -> Reason {
    Cause::File.because(format!(
        "{} may be changed by an earlier command",
        path.file_name().unwrap_or("a file")
    ))
}

fn unknown_place(path: &Word) -> Reason {
    match path.file_name().filter(|_| path.prefix().is_empty()) {
        Some(name) => {
            Cause::Directory.because(format!("{}, so {name} cannot be found", path.reason()))
        }
        None => path.reason(),
    }
}
