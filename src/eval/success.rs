//! Whether the disk shows that making a directory, or removing a path, works.

use std::path::Path;
use std::rc::Rc;

use super::changes::{Change, Kind, Log};
use super::program::Ran;
use super::version::{MAX_DEPTH, below};
use super::{Evaluator, idioms};
use crate::call::{Call, History, Outcome};
use crate::programs::effect::Needs;
use crate::programs::paths::parent;
use crate::word::{HoleKind, Word};

impl Evaluator<'_> {
    /// Whether `call`, which is the last of `history`, cannot fail.
    pub(super) fn will_work(&self, call: &Call, history: &History) -> bool {
        let has = |words: &[&str]| call.args().iter().any(|arg| words.contains(&arg.marked()));
        let is_simple = match call.program() {
            Some("mkdir" | "mktemp" | "rm") => true,
            Some("cp") => has(&["-r", "-R", "-a", "-rf", "-Rf", "-rp", "-Rp"]),
            Some("git") => has(&["init", "clone"]),
            _ => false,
        };
        let is_plain = || !call.args().iter().any(|arg| arg.has_open_hole() || arg.is(""));
        if !is_simple || call.elsewhere || !call.redirections.is_empty() || !is_plain() {
            return false;
        }
        let Ok(log) = self.changes_in(history) else { return false };
        let first = log.len().saturating_sub(self.count_changes(call));
        let works = |at: usize| {
            let (change, before) = (&log[at].0, &log[..at]);
            let (path, has_worked) =
                (change.real(self), |needs| self.has_worked(needs, &log, at, 0));
            match &change.kind {
                _ if path.has_open_hole() => false,
                Kind::Removes(needs) => has_worked(needs),
                _ if call.program() == Some("mktemp") => has_worked(&Needs::Parent),
                Kind::MakesDirectory(Needs::Nothing) => {
                    let (file, name) = (Path::new(path.marked()), path.file_name().unwrap_or(""));
                    has_worked(&Needs::Nothing)
                        && (!self.exists(file) || self.is_directory(file))
                        && !before.iter().any(|(other, _)| other.writes_name(name))
                }
                // A clone's files are listed before its directory.
                Kind::MakesDirectory(needs @ Needs::Source(_)) => {
                    has_worked(needs) && self.is_absent(path, &log[..first])
                }
                Kind::WritesBelow(_) => call.program() == Some("git") && at + 1 < log.len(),
                Kind::MakesDirectory(needs) => has_worked(needs) && self.is_absent(path, before),
                Kind::Mirrors(_) => {
                    self.is_absent(path, before) && self.has_directory(path, &log, 0)
                }
                _ => false,
            }
        };
        first < log.len() && (first..log.len()).all(works)
    }

    /// Whether nothing is at the real `path` after `log`.
    fn is_absent(&self, path: &Word, log: &Log) -> bool {
        self.spend(log.len() / 2);
        let decides = |(at, (change, _)): (usize, &(Rc<Change>, Outcome))| {
            let target = change.real(self);
            let is_above = below(path, target).is_some();
            match &change.kind {
                Kind::Removes(needs) => {
                    (is_above && self.has_worked(needs, log, at, 0)).then_some(true)
                }
                _ if target.has_open_hole() || below(target, path).is_some() => Some(false),
                Kind::MakesDirectory(_) => None,
                _ => is_above.then_some(false),
            }
        };
        log.iter().enumerate().rev().find_map(decides).unwrap_or_else(|| match path.known() {
            Some(path) => self.ran != Ran::Anything && !self.exists(Path::new(path)),
            None => path.holes().iter().any(|hole| hole.kind() == HoleKind::Unique),
        })
    }

    /// Whether `log[at]`, which has these `needs`, has left its path as it was to.
    fn has_worked(&self, needs: &Needs, log: &Log, at: usize, depth: usize) -> bool {
        let (target, outcome) = (log[at].0.real(self), log[at].1);
        let had = |path: &Word| self.has_directory(path, &log[..at], depth + 1);
        match (outcome, needs) {
            (Outcome::Succeeded, _) => true,
            (Outcome::MaybeRan, _) | (_, Needs::More) => false,
            _ if self.may_be_blocked(target) => false,
            (_, Needs::Parent) => had(&parent(target)),
            (_, Needs::NoDirectory) => !had(target),
            (_, Needs::Nothing) => true,
            (_, Needs::Source(source)) => had(source),
        }
    }

    /// Whether a directory that [`Evaluator::version`] shows may have been removed, or never made.
    pub(super) fn may_be_missing(&self, directory: &Word, history: &History) -> bool {
        !history.is_empty()
            && !self.changes_in(history).is_ok_and(|log| self.has_directory(directory, &log, 0))
    }

    /// Whether `path` is a directory after `log`, whichever of its commands may have failed.
    fn has_directory(&self, path: &Word, log: &Log, depth: usize) -> bool {
        self.spend(log.len() / 2);
        if depth > MAX_DEPTH || self.steps.get() == 0 {
            return false;
        }
        let real = self.real(path);
        let decides = |(at, (change, _)): (usize, &(Rc<Change>, Outcome))| {
            let target = change.real(self);
            let had = |path: &Word| self.has_directory(path, &log[..at], depth + 1);
            let has_worked = |needs| self.has_worked(needs, log, at, depth);
            match &change.kind {
                Kind::Removes(_) => below(&real, target).map(|_| false),
                Kind::MakesDirectory(needs) => {
                    (below(target, &real).is_some() && has_worked(needs)).then_some(true)
                }
                Kind::Mirrors(origin) => {
                    let origin = origin.then(below(&real, target)?);
                    (has_worked(&Needs::Parent) && had(&origin)).then_some(true)
                }
                _ => None,
            }
        };
        let on_disk = || real.known().is_some_and(|path| self.is_directory(Path::new(path)));
        log.iter().enumerate().rev().find_map(decides).unwrap_or_else(on_disk)
    }

    /// Whether a file, or a directory that needs root, stands in the way of making `path`.
    fn may_be_blocked(&self, path: &Word) -> bool {
        // With its holes, so that `/tmp/$$` has `/tmp` above it.
        let mut above = Path::new(path.marked()).ancestors().skip(1);
        let nearest = above
            .find(|above| path.prefix().len() >= above.as_os_str().len() && self.exists(above));
        nearest.is_some_and(|above| !self.is_directory(above) || idioms::needs_root(above))
    }
}
