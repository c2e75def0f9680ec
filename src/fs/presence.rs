//! Whether a file, a directory or nothing is at a path.
//!
//! In `mkdir out; cd out; git push`, the push is in `out` only if `mkdir` has worked. So the answer
//! is a set of possibilities. It starts from what the disk has. A change that is certain to work
//! replaces the set, and any other change adds to it.

use std::path::Path;

use super::effect::Needs;
use super::overlay::Record;
use super::paths::{is_all_found, parent};
use super::view::{Moment, Relevant};
use super::{Kind, View};
use crate::answer::{Cause, Truth};
use crate::call::Outcome;
use crate::names::is_among;
use crate::word::{HoleKind, Word};
use crate::world::Entry;

/// What may be at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Presence {
    pub nothing: bool,
    pub file: bool,
    pub directory: bool,
    /// Something that no command names: what an archive holds, or what cannot be looked at.
    pub unnamed: bool,
}

impl Presence {
    const EMPTY: Presence =
        Presence { nothing: false, file: false, directory: false, unnamed: false };
    const NOTHING: Presence = Presence { nothing: true, ..Presence::EMPTY };
    const FILE: Presence = Presence { file: true, ..Presence::EMPTY };
    const DIRECTORY: Presence = Presence { directory: true, ..Presence::EMPTY };
    const UNKNOWN: Presence = Presence { unnamed: true, ..Presence::NOTHING };

    pub fn may_be_directory(self) -> bool {
        self.directory || self.unnamed
    }

    pub fn clashes_with(self, other: Presence) -> bool {
        self.file && other.directory || self.directory && other.file
    }

    /// After an attempt to make `new`, which takes the place only of nothing.
    fn making(self, new: Presence, has_worked: bool) -> Presence {
        let is_sure = has_worked && !new.nothing;
        Presence {
            nothing: self.nothing && !is_sure,
            file: self.file || self.nothing && new.file,
            directory: self.directory || self.nothing && new.directory,
            unnamed: self.unnamed && !is_sure || self.nothing && new.unnamed,
        }
    }
}

impl View<'_> {
    /// Whether anything is at `path`, whichever of the earlier commands may have failed.
    pub fn exists(&self, path: &Word) -> Truth {
        match Moment::now(|now| self.presence(path, now)) {
            Presence::NOTHING => Truth::No,
            Presence { nothing: false, .. } => Truth::Yes,
            _ => Truth::Unknown(Cause::File.because(format!("whether {path} exists is not known"))),
        }
    }

    /// Whether it is certain, and quick to see, that nothing is at or below `path`.
    pub fn is_empty_at(&self, path: &Word) -> bool {
        let is_missing = |path: &str| self.context.entry(Path::new(path)) == Ok(None);
        matches!(self.overlay(), Ok(None)) && path.known().is_some_and(is_missing)
    }

    /// Whether `path` is a directory, if that is certain either way.
    pub fn is_directory(&self, path: &Word) -> Option<bool> {
        match Moment::now(|now| self.presence(path, now)) {
            Presence::DIRECTORY => Some(true),
            presence => (!presence.may_be_directory()).then_some(false),
        }
    }

    /// Whether the call that this view follows is certain to succeed, if all that it does is to
    /// remove paths, make directories and copy trees. `knows_all` says that no program has run that
    /// may have made files without naming them.
    pub fn has_last_call_worked(&self, before: &View, knows_all: bool) -> bool {
        let (Ok(Some(overlay)), Ok(earlier)) = (self.overlay(), before.overlay()) else {
            return false;
        };
        let works = |record: &Record, now: Moment| {
            let was = || self.presence(&record.path, now.before(record));
            let is_new = record.path.known().is_none();
            let was_free = || (knows_all || is_new) && was() == Presence::NOTHING;
            let has_worked = || self.has_worked(record, now);
            match &record.kind {
                _ if record.path.has_open_hole() => false,
                _ if record.is_implied => true,
                Kind::Removes(_) => has_worked(),
                Kind::MakesDirectory(Needs::Nothing) => has_worked() && !was().file,
                _ if record.path.holes().iter().any(|hole| hole.kind() == HoleKind::Unique)
                    && record.path.file_name().is_none() =>
                {
                    has_worked()
                }
                Kind::MakesDirectory(_) => has_worked() && was_free(),
                Kind::Mirrors(..) => was_free() && self.is_directory(&record.path) == Some(true),
                // The files of a clone, which come with its directory.
                Kind::WritesBelow(_) => {
                    self.is_directory(&record.path) == Some(true) && overlay.newest.len() > 1
                }
                _ => false,
            }
        };
        overlay.len > earlier.map_or(0, |earlier| earlier.len)
            && overlay.newest.iter().all(|record| Moment::now(|now| works(record, now)))
    }

    pub(super) fn presence(&self, path: &Word, moment: Moment) -> Presence {
        let Ok(records) = self.records(path, moment) else { return Presence::UNKNOWN };
        let on_disk = match self.on_disk(path).map(|path| self.context.entry(&path)) {
            Some(Ok(None)) => Presence::NOTHING,
            Some(Ok(Some(Entry::Directory))) => Presence::DIRECTORY,
            Some(Ok(Some(_))) => Presence::FILE,
            None if path.holes().iter().any(|hole| hole.kind() == HoleKind::Unique) => {
                Presence::NOTHING
            }
            _ => Presence::UNKNOWN,
        };
        records.iter().fold(on_disk, |presence, relevant| self.after(presence, relevant, moment))
    }

    fn after(
        &self,
        was: Presence,
        Relevant { record, rest }: &Relevant,
        moment: Moment,
    ) -> Presence {
        let has_worked = || self.has_worked(record, moment);
        // Two made-up names that look the same, as from two calls of mktemp, may differ.
        let is_known = record.path.known().is_some();
        let Some(rest) = rest else {
            return match record.kind {
                Kind::Removes(_) if is_all_found(&record.path) => Presence { nothing: true, ..was },
                // `rm -rf "$tmp"; cd src` is taken to find `src`.
                Kind::Removes(_) => Presence { nothing: was.nothing || was.file, ..was },
                Kind::ChangesMode => was,
                _ => was.making(Presence::UNKNOWN, false),
            };
        };
        match (&record.kind, rest.is("")) {
            (Kind::Removes(_), _) if is_known && has_worked() => Presence::NOTHING,
            (Kind::Removes(_), _) => Presence { nothing: true, ..was },
            (Kind::MakesDirectory(_), true)
                if record.outcome == Outcome::Succeeded || !is_known && has_worked() =>
            {
                Presence::DIRECTORY
            }
            (Kind::MakesDirectory(_), true) => was.making(Presence::DIRECTORY, has_worked()),
            (Kind::Touches | Kind::Writes(Some(_)) | Kind::Appends(Some(_)), true) => {
                was.making(Presence::FILE, has_worked())
            }
            // `curl -o x` makes nothing when it fails.
            (Kind::Writes(None) | Kind::Appends(None), true) => {
                was.making(Presence::FILE, record.outcome == Outcome::Succeeded)
            }
            (Kind::Mirrors(origin, _), _) => {
                was.making(self.presence(&origin.then(rest), moment.before(record)), has_worked())
            }
            (Kind::WritesBelow(_), _) => was.making(Presence::UNKNOWN, false),
            _ => was,
        }
    }

    /// Whether `record` is certain to have done its work. Permissions are not looked at.
    fn has_worked(&self, record: &Record, moment: Moment) -> bool {
        let was = |path: &Word| self.presence(path, moment.before(record));
        let needs = match &record.kind {
            Kind::Removes(needs) | Kind::MakesDirectory(needs) => needs,
            _ => &Needs::Parent,
        };
        *record.has_worked.get_or_init(|| match (record.outcome, needs) {
            (Outcome::Succeeded, _) => true,
            (Outcome::MaybeRan, _) | (_, Needs::More) => false,
            _ if self.may_be_blocked(&record.path) => false,
            (_, Needs::Nothing) => true,
            (_, Needs::Parent) => was(&parent(&record.path)) == Presence::DIRECTORY,
            (_, Needs::NoDirectory) => !was(&record.path).directory,
            (_, Needs::Source(source)) => was(source) == Presence::DIRECTORY,
        })
    }

    /// Whether a file, or a directory that only root may change, stands in the way of `path`.
    fn may_be_blocked(&self, path: &Word) -> bool {
        // With its holes, so that `/tmp/$$` has `/tmp` above it.
        let above = Path::new(path.marked()).ancestors().skip(1);
        let mut known = above.filter(|above| above.as_os_str().len() <= path.prefix().len());
        let nearest = known.find_map(|above| Some((above, self.context.entry(above).ok()??)));
        nearest.is_some_and(|(above, entry)| entry != Entry::Directory || needs_root(above))
    }
}

/// Whether, as systems are usually set up, only root can make something in `directory`.
fn needs_root(directory: &Path) -> bool {
    const TOPS: &str =
        "/ /home /Users /Volumes /opt /srv /mnt /var /var/lib /var/log /var/www /run";
    directory.to_str().is_some_and(|path| is_among(path, TOPS))
        || ["/usr", "/etc", "/Library"].iter().any(|tree| directory.starts_with(tree))
}
