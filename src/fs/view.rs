//! The view itself, and how it finds the changes that bear on a path.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use super::links::Visit;
use super::overlay::{Describe, Overlay, Record};
use super::paths::is_all_found;
use super::{Kind, Writer};
use crate::answer::{Cause, Known};
use crate::call::Call;
use crate::platform;
use crate::word::{Shape, Word};
use crate::world::{Context, Entry, Limits};

/// The file system at one point of the text. Paths are absolute, as `Call::path` gives them.
pub(crate) struct View<'a> {
    pub(super) context: &'a Context,
    /// An error if the history is too long, or if the call runs on another machine.
    pub(super) overlay: Known<Option<Arc<Overlay>>>,
    /// What is left of the scan's budget, while the scan lasts.
    steps: Option<&'a Cell<usize>>,
    /// See [`View::before_checkouts`].
    skips_checkouts: bool,
}

/// A point in the overlay from which one question looks back.
///
/// To read a copy is to read its origin as it was before the copy, so one question may lead to
/// others at earlier moments. They share an allowance of work.
#[derive(Clone, Copy)]
pub(super) struct Moment<'q> {
    /// How many records have happened.
    order: usize,
    depth: usize,
    work: &'q Cell<usize>,
}

/// A record that bears on a path.
pub(super) struct Relevant<'o> {
    pub record: &'o Record,
    /// What follows the record's path in the path: nothing, or text that starts with a slash.
    /// `None` if the record's path has holes, and only may be the path or a directory above it.
    pub rest: Option<Word>,
}

impl Moment<'_> {
    /// Runs a `question` about the moment after every change.
    pub fn now<T>(question: impl FnOnce(Moment) -> T) -> T {
        const MAX_WORK: usize = 20_000;
        question(Moment { order: usize::MAX, depth: 0, work: &Cell::new(MAX_WORK) })
    }

    /// The same moment, for a question that another leads to.
    pub fn deeper(self) -> Self {
        Moment { depth: self.depth + 1, ..self }
    }

    pub fn before(self, record: &Record) -> Self {
        Moment { order: record.order, ..self.deeper() }
    }
}

impl<'a> View<'a> {
    /// The disk as it is now.
    pub fn of_disk(context: &'a Context) -> View<'a> {
        View::with(context, None)
    }

    pub(super) fn with(context: &'a Context, overlay: Option<Arc<Overlay>>) -> View<'a> {
        View { context, overlay: Ok(overlay), steps: None, skips_checkouts: false }
    }

    /// What `call` finds when it starts.
    pub fn of(call: &'a Call, describe: Describe) -> View<'a> {
        let context = call.context();
        let overlay = match call.elsewhere {
            true => {
                Err(Cause::OutOfSight.because("the file is on another machine or in a container"))
            }
            false => Overlay::of(&call.history, context.limits(), describe),
        };
        View { context, overlay, steps: None, skips_checkouts: false }
    }

    /// The same view, which takes the cost of each question from `steps`.
    pub fn paid_from(self, steps: &'a Cell<usize>) -> View<'a> {
        View { steps: Some(steps), ..self }
    }

    /// The same view, in which a pull, a checkout or a stash leaves each file as it finds it.
    pub fn before_checkouts(self) -> View<'a> {
        View { skips_checkouts: true, ..self }
    }

    /// Whether an earlier command has written or touched a file of this name, in any directory.
    pub fn has_written(&self, name: &str) -> bool {
        matches!(self.overlay(), Ok(Some(overlay)) if overlay.names_written.contains(&*platform::folded(name)))
    }

    pub(super) fn overlay(&self) -> Known<Option<&Overlay>> {
        self.overlay.as_ref().map(Option::as_deref).map_err(Clone::clone)
    }

    pub(super) fn spend(&self, cost: usize) -> Known<()> {
        let Some(steps) = self.steps else { return Ok(()) };
        steps.set(steps.get().saturating_sub(cost));
        if steps.get() > 0 {
            Ok(())
        } else {
            Err(Limits::exceeded("steps", self.context.limits().steps))
        }
    }

    /// The records before `moment` that bear on `path`, oldest first.
    pub(super) fn records(&self, path: &Word, moment: Moment) -> Known<Vec<Relevant<'_>>> {
        /// How long a chain of copies, appends or new directories is followed.
        const MAX_DEPTH: usize = 32;
        let Some(overlay) = self.overlay()? else { return Ok(Vec::new()) };
        let (mut found, mut work) = (Vec::new(), overlay.with_holes.len());
        let visit: &mut Visit = &mut |place, rest| {
            let records = overlay.at(place).map_or(&[][..], Vec::as_slice);
            work += records.len();
            if records.is_empty() || work > moment.work.get() {
                return;
            }
            let rest = rest();
            // `a/../b` is not below `a`, unless `a` is a link.
            let leaves = rest.marked().split('/').any(|name| name == "..");
            let is_above = |record: &&Arc<Record>| {
                path.holes().starts_with(record.path.holes())
                    && !record.path.has_open_hole()
                    && (!leaves || record.is_link())
            };
            let relevant = |record| Relevant { record, rest: Some(rest.clone()) };
            found.extend(records.iter().filter(is_above).map(|record| relevant(&**record)));
        };
        let real = self.walk(path, true, Some(visit));
        self.spend(4 + work / 2)?;
        moment.work.set(moment.work.get().saturating_sub(8 + work));
        if moment.work.get() == 0 || moment.depth > MAX_DEPTH {
            return Err(Cause::Limit.because("earlier commands change one file too many times"));
        }
        let earlier = overlay.with_holes.iter().take_while(|record| record.order < moment.order);
        let may_match = earlier.filter(|record| record.may_reach(&real));
        found.extend(may_match.map(|record| Relevant { record, rest: None }));
        found.retain(|relevant| relevant.record.order < moment.order);
        if self.skips_checkouts {
            found.retain(|relevant| relevant.record.writer != Writer::Checkout);
        }
        found.sort_by_key(|relevant| relevant.record.order);
        found.dedup_by(|next, one| {
            next.record.order == one.record.order && (next.rest.is_none() || next.rest == one.rest)
        });
        let is_written = |Relevant { record, .. }: &Relevant| match (&record.kind, real.known()) {
            (Kind::WritesBelow(filter), Some(file)) => {
                self.context.entry(Path::new(file)) == Ok(Some(Entry::Directory)) || filter(file)
            }
            _ => true,
        };
        found.retain(is_written);
        Ok(found)
    }
}

impl Record {
    pub(super) fn is_link(&self) -> bool {
        matches!(self.kind, Kind::Mirrors(_, super::Transfer::Link))
    }

    /// Whether it may give some file new contents.
    pub(super) fn is_write(&self) -> bool {
        self.kind.gives_contents() || matches!(self.kind, Kind::WritesBelow(_))
    }

    /// Whether its path, which has holes, may be the real `path`, or a tree that holds it.
    fn may_reach(&self, path: &Word) -> bool {
        let Some(known) = path.known() else {
            return path.has_open_hole() || self.path.has_open_hole();
        };
        let start = platform::folded(self.path.prefix());
        if !self.path.may_split() && !platform::folded(known).starts_with(&*start) {
            return false;
        }
        // What a search finds is below its start, whatever blanks the names hold.
        let is_found = is_all_found(&self.path) && self.path.prefix().contains('/');
        let own = if is_found { &self.path.with_open_holes(Shape::Text) } else { &self.path };
        let is_tree =
            matches!(self.kind, Kind::WritesBelow(_) | Kind::Mirrors(..) | Kind::Removes(_));
        let (own, known) = (own.folded(), platform::folded(known));
        let root = platform::root(&known).len();
        let mut above =
            memchr::memrchr_iter(b'/', known.as_bytes()).map(|at| &known[..at.max(root)]);
        own.may_equal(&known) || is_tree && above.any(|above| own.may_equal(above))
    }
}
