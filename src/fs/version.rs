//! Which contents a file has, after what earlier commands have changed.
//!
//! The newest change that gives the file contents decides. A removal that may have failed is passed
//! over, so that `rm x.sh; sh x.sh` is judged by what `x.sh` would run.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::view::{Moment, Relevant};
use super::{Kind, Transfer, View, Writer};
use crate::answer::{Cause, Known, Reason};
use crate::call::Outcome;
use crate::word::Word;
use crate::world::{Entry, Input, Limits};

/// What a path leads to, after the changes.
#[derive(Clone, Debug)]
pub(crate) enum Version {
    /// Whatever the disk has now at this path, which for a copy is the origin's.
    OnDisk {
        path: PathBuf,
        mode_may_differ: bool,
    },
    Missing,
    /// A directory that the text makes.
    Directory,
    /// A file whose text the commands spell out.
    Text(Word),
    /// A file that may have been written.
    UnknownText(Reason),
}

impl View<'_> {
    pub fn version(&self, path: &Word) -> Known<Version> {
        Moment::now(|now| self.version_at(path, now))
    }

    /// What may be at `path`. A file that the text may have made counts, and may be run.
    /// [`View::exists`] tells that apart from one that is certain to be there.
    pub fn entry(&self, path: &Word) -> Known<Option<Entry>> {
        Ok(match self.version(path)? {
            Version::Missing => None,
            Version::Directory => Some(Entry::Directory),
            Version::Text(_) | Version::UnknownText(_) => Some(Entry::Executable),
            Version::OnDisk { path, mode_may_differ } => match self.context.entry(&path)? {
                Some(Entry::File) if mode_may_differ => Some(Entry::Executable),
                entry => entry,
            },
        })
    }

    /// A file's text, without a byte-order mark. It has holes where the text wrote unknown values.
    pub fn read(&self, path: &Word) -> Known<Option<Word>> {
        self.text_of(self.version(path)?)
    }

    /// The real path of the file at `path`, if it is as the disk has it now.
    pub fn unchanged(&self, path: &Word) -> Option<PathBuf> {
        let Ok(Version::OnDisk { path: file, .. }) = self.version(path) else { return None };
        let real = self.context.real_path(&file);
        (real == self.context.real_path(Path::new(path.known()?))).then_some(real)
    }

    /// Whether an earlier command changes or removes the file at `path`, and is known to.
    pub fn is_named_by_change(&self, path: &Word) -> bool {
        self.has_record(path, |it| {
            it.rest.is_some() && !matches!(it.record.kind, Kind::WritesBelow(_))
        })
    }

    /// The lines that the file at `path` can be counted on to have. `read` reads a file of the disk.
    ///
    /// The lines on the disk stay, unless an earlier command names the file and may replace it.
    pub fn lines_left(
        &self,
        path: &Path,
        read: impl Fn(&Path) -> Known<Option<String>>,
    ) -> Known<Option<String>> {
        let replaces = |Relevant { record, rest }: &Relevant| {
            rest.as_ref().is_some_and(|rest| rest.is(""))
                && record.writer == Writer::Text
                && matches!(record.kind, Kind::Writes(_) | Kind::Removes(_) | Kind::Mirrors(..))
        };
        let kept = if self.has_record(&path.into(), replaces) { None } else { read(path)? };
        Ok(match self.version(&path.into()) {
            Ok(Version::OnDisk { path: origin, .. }) if origin != path => read(&origin)?,
            Ok(Version::Text(text)) => Some(kept.unwrap_or_default() + "\n" + text.marked()),
            Ok(Version::Missing) => None,
            _ => kept,
        })
    }

    fn has_record(&self, path: &Word, test: impl Fn(&Relevant) -> bool) -> bool {
        Moment::now(|now| self.records(path, now)).is_ok_and(|records| records.iter().any(test))
    }

    /// The path of which the text last made `path` a copy.
    pub fn origin(&self, path: &Word) -> Option<Word> {
        let records = Moment::now(|now| self.records(path, now)).ok()?;
        let Relevant { record, rest } = records.iter().rfind(|found| found.record.is_write())?;
        if let Kind::Mirrors(origin, _) = &record.kind {
            Some(origin.then(rest.as_ref()?))
        } else {
            None
        }
    }

    fn text_of(&self, version: Version) -> Known<Option<Word>> {
        let path = match version {
            Version::Missing | Version::Directory => return Ok(None),
            Version::Text(text) => return Ok(Some(text)),
            Version::UnknownText(reason) => return Err(reason),
            Version::OnDisk { path, .. } => path,
        };
        let Some(bytes) = self.context.read(&path)? else { return Ok(None) };
        self.context.note_input(Input::File(path));
        self.spend(20 + bytes.len() / 64)?;
        // Windows PowerShell saves its scripts as UTF-16.
        if let Some(units) = bytes.strip_prefix(b"\xff\xfe") {
            return Ok(Some(crate::platform::from_utf16(units).into()));
        }
        Ok(Some(bytes.to_str_lossy().trim_start_matches('\u{feff}').into()))
    }

    pub(super) fn version_at(&self, path: &Word, moment: Moment) -> Known<Version> {
        let records = self.records(path, moment)?;
        // Once a link on the way is gone, later changes to its old target say nothing about the path.
        let unlinks = |found: &Relevant| {
            !found.record.kind.follows_link() && self.is_link_on_disk(&found.record.path)
        };
        if records.iter().rev().skip(1).any(unlinks) {
            return Ok(Version::UnknownText(changed(path, Writer::Text)));
        }
        let (mut version, mut is_touched) = (None, false);
        for (at, relevant) in records.iter().enumerate().rev() {
            is_touched |= matches!(relevant.record.kind, Kind::ChangesMode);
            version = self.left_by(relevant, &records[..at], path, moment)?;
            if version.is_some() {
                break;
            }
        }
        Ok(match version {
            Some(Version::OnDisk { path, mode_may_differ }) => {
                Version::OnDisk { path, mode_may_differ: mode_may_differ || is_touched }
            }
            Some(version) => version,
            None => {
                let path = self.on_disk(path).ok_or_else(|| unknown_place(path))?;
                Version::OnDisk { path, mode_may_differ: is_touched }
            }
        })
    }

    /// What a record leaves at `path`. `None` leaves it to the `earlier` ones, and to the disk.
    fn left_by(
        &self,
        Relevant { record, rest }: &Relevant,
        earlier: &[Relevant],
        path: &Word,
        moment: Moment,
    ) -> Known<Option<Version>> {
        let (before, changed) =
            (moment.before(record), || Version::UnknownText(changed(path, record.writer)));
        let (has_run, is_known) = (record.outcome >= Outcome::Ran, record.path.known().is_some());
        // Two made-up names that look the same, as from two calls of mktemp, may differ.
        let is_twin = |other: &Relevant| {
            other.record.path == record.path && matches!(other.record.kind, Kind::Writes(_))
        };
        let is_sure = has_run && (is_known || !earlier.iter().any(is_twin));
        let was = LazyCell::new(|| self.presence(path, before));
        let is_there = || was.file || was.directory;
        Ok(Some(match (&record.kind, rest.as_ref().map(|rest| rest.is(""))) {
            (Kind::Removes(_), Some(_)) if record.outcome == Outcome::Succeeded && is_known => {
                Version::Missing
            }
            (Kind::MakesDirectory(_), Some(true))
                if !was.file && !self.is_on_disk(self.version_at(path, before)) =>
            {
                Version::Directory
            }
            (Kind::Touches, Some(true)) if !is_there() => {
                if was.unnamed {
                    changed()
                } else {
                    Version::Text(Word::default())
                }
            }
            // To write to a directory is an error.
            (Kind::Writes(_) | Kind::Appends(_), Some(true)) if was.directory => {
                return Ok(was.file.then(changed));
            }
            (Kind::Writes(Some(text)), Some(true)) if is_sure => Version::Text(text.clone()),
            (Kind::Appends(Some(text)), Some(true)) if has_run => {
                self.appended(path, text, before)?
            }
            (Kind::Writes(_) | Kind::Appends(_), Some(true)) => changed(),
            (Kind::Mirrors(origin, transfer), Some(is_whole)) => {
                let is_link = *transfer == Transfer::Link || self.is_link_on_disk(origin);
                let origin = origin.then(rest.clone().unwrap_or_default());
                // Through a link, the origin's later changes show too.
                let is_later =
                    |later: &Relevant| later.record.order > record.order && later.record.is_write();
                match self.version_at(&origin, before)? {
                    _ if is_link && self.records(&origin, moment)?.iter().any(is_later) => {
                        changed()
                    }
                    Version::Missing => return Ok(None),
                    Version::OnDisk { path, .. } if self.context.entry(&path)?.is_none() => {
                        return Ok(is_whole.then(changed));
                    }
                    // `ln` fails if something is in its way.
                    _ if record.is_link() && record.outcome == Outcome::Ran && is_there() => {
                        changed()
                    }
                    // A file and a directory do not replace each other.
                    _ if !record.is_link() && was.clashes_with(self.presence(&origin, before)) => {
                        changed()
                    }
                    // If the origin is missing, the old file stays.
                    _ if is_there() && self.presence(&origin, before).nothing => changed(),
                    version if is_sure => version,
                    _ => changed(),
                }
            }
            (Kind::WritesBelow(_), _) | (_, None) if record.is_write() && !was.directory => {
                changed()
            }
            _ => return Ok(None),
        }))
    }

    fn is_on_disk(&self, version: Known<Version>) -> bool {
        matches!(version, Ok(Version::OnDisk { path, .. }) if matches!(self.context.entry(&path), Ok(Some(_))))
    }

    fn appended(&self, path: &Word, text: &Word, before: Moment) -> Known<Version> {
        let earlier = match self.version_at(path, before) {
            Ok(Version::UnknownText(_)) | Err(_) => {
                Word::unknown("the rest of the file").then("\n")
            }
            Ok(version) => self.text_of(version)?.unwrap_or_default(),
        };
        let (length, most) =
            (earlier.marked().len() + text.marked().len(), self.context.limits().text_bytes);
        self.spend(length / 32)?;
        if length > most {
            Err(Limits::exceeded("text_bytes", most))
        } else {
            Ok(Version::Text(earlier.then(text)))
        }
    }
}

fn changed(path: &Word, writer: Writer) -> Reason {
    let name = path.file_name().unwrap_or("a file");
    let cause = if writer == Writer::Text { Cause::File } else { Cause::OutOfSight };
    cause.because(format!("{name} may be changed by an earlier command"))
}

fn unknown_place(path: &Word) -> Reason {
    match path.file_name().filter(|_| path.prefix().is_empty()) {
        Some(name) => {
            Cause::Directory.because(format!("{}, so {name} cannot be found", path.reason()))
        }
        None => path.reason(),
    }
}
