//! The changes of earlier calls, indexed by path.
//!
//! A text may change 100,000 paths and then ask about as many, so a question must not go through
//! every change. It may also have hundreds of commands with nearly the same history, so the index
//! must not be built again for each. An overlay is therefore a persistent map: it is the overlay
//! before a call plus that call's changes, and is cached on the call.

use std::sync::{Arc, OnceLock};

use imbl::{OrdMap, OrdSet, Vector};
use smol_str::SmolStr;

use super::effect::Needs;
use super::paths::parent;
use super::{Change, Kind, Transfer, View, Writer};
use crate::answer::Known;
use crate::call::{Call, Earlier, History, Outcome};
use crate::platform;
use crate::word::Word;
use crate::world::Limits;

/// Lists what a call changes. The knowledge of programs lives above this module.
pub(crate) type Describe = fn(&Call) -> Vec<Change>;

/// A change in its place in the history.
pub(super) struct Record {
    /// Without links, as far as it is known.
    pub path: Word,
    pub kind: Kind,
    pub writer: Writer,
    pub outcome: Outcome,
    /// How many records come before it.
    pub order: usize,
    /// It is a directory above the one that `mkdir -p` is given.
    pub is_implied: bool,
    /// The answer of [`View::has_worked`].
    pub has_worked: OnceLock<bool>,
}

#[derive(Clone, Default)]
pub(super) struct Overlay {
    /// By the marked text of their path, [folded](platform::folded) like the other keys here, oldest first.
    pub by_path: OrdMap<SmolStr, Vec<Arc<Record>>>,
    /// Those whose path has holes, and so may be other paths too.
    pub with_holes: Vector<Arc<Record>>,
    /// Each directory, without its last slash, with each name that may have been made in it.
    pub names_made: OrdSet<(SmolStr, SmolStr)>,
    /// The last name of each file that has been written or touched.
    pub names_written: OrdSet<SmolStr>,
    /// The records of the last call.
    pub newest: Arc<[Arc<Record>]>,
    /// Some link may have been made or removed, or some file moved.
    pub may_redirect: bool,
    pub len: usize,
}

/// An overlay as a cache key: equal only to itself. `None` has no changes.
#[derive(Clone)]
struct Identity(Option<Arc<Overlay>>);

impl PartialEq for Identity {
    fn eq(&self, other: &Identity) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

/// A change whose path has been followed through links.
struct Located {
    change: Change,
    is_implied: bool,
}

impl Overlay {
    /// The changes of `history`. `None` means that there are none.
    pub fn of(
        history: &History,
        limits: &Limits,
        describe: Describe,
    ) -> Known<Option<Arc<Overlay>>> {
        let build = || {
            let mut overlay = None;
            for Earlier { call, outcome } in history.calls(limits)? {
                let changes = call.memo.cached((), || locate(call, describe))?;
                if !changes.is_empty() {
                    let key = (Identity(overlay.clone()), outcome);
                    let extend =
                        || Arc::new(Overlay::extended(overlay.as_deref(), &changes, outcome));
                    overlay = Some(call.memo.cached(key, extend));
                }
            }
            Ok(overlay)
        };
        history.cached(build)
    }

    /// The records of the path with this marked text.
    pub fn at(&self, path: &str) -> Option<&Vec<Arc<Record>>> {
        self.by_path.get(&*platform::folded(path))
    }

    fn extended(before: Option<&Overlay>, changes: &[Located], outcome: Outcome) -> Overlay {
        let mut overlay = before.cloned().unwrap_or_default();
        let add = |Located { change, is_implied }: &Located| {
            let record = Arc::new(Record {
                path: change.path.clone(),
                kind: change.kind.clone(),
                writer: change.writer,
                outcome: if change.is_doubtful { Outcome::MaybeRan } else { outcome },
                order: overlay.len,
                is_implied: *is_implied,
                has_worked: OnceLock::new(),
            });
            overlay.insert(&record);
            record
        };
        overlay.newest = changes.iter().map(add).collect();
        overlay
    }

    fn insert(&mut self, record: &Arc<Record>) {
        let Record { path, kind, .. } = &**record;
        self.len += 1;
        self.by_path.entry(path.folded().marked().into()).or_default().push(record.clone());
        if path.known().is_none() {
            self.with_holes.push_back(record.clone());
        }
        self.may_redirect |=
            !kind.follows_link() || matches!(kind, Kind::Mirrors(_, Transfer::CopyWithLinks));
        if kind.gives_contents() || matches!(kind, Kind::Touches) {
            self.names_written.extend(path.folded().file_name());
        }
        if matches!(kind, Kind::Removes(_) | Kind::ChangesMode) {
            return;
        }
        let mut rest = path.marked();
        while let Some((directory, name)) = rest.rsplit_once('/')
            && self.names_made.insert((platform::folded(directory).into(), name.into())).is_none()
        {
            rest = directory;
        }
    }
}

/// The changes of `call`, each at the places that its path leads to when the call starts.
fn locate(call: &Call, describe: Describe) -> Known<Arc<[Located]>> {
    let mut located = Vec::new();
    let changes = if call.elsewhere { Vec::new() } else { describe(call) };
    let view = View::of(call, describe);
    let mut parents = foldhash::HashSet::default();
    for Change { path, kind, is_doubtful, writer } in changes {
        let places = view.places(&path, kind.follows_link(), Transfer::Link)?;
        // Links that the text has changed may send it to one of several places.
        let is_doubtful = is_doubtful
            || places.len() > 1
            || view.may_be_refused(&path)
            || matches!(&kind, Kind::Mirrors(origin, _) if view.may_be_refused(origin));
        for path in places {
            if let Kind::MakesDirectory(needs) = &kind {
                let first = located.len();
                let mut above = parent(&path);
                while above.marked().len() > platform::root(above.marked()).len().max(1)
                    && parents.insert(above.clone())
                    && view.is_directory(&above) != Some(true)
                {
                    let needs = if matches!(needs, Needs::Parent) { &Needs::More } else { needs };
                    let next = parent(&above);
                    let change = Change {
                        path: above,
                        kind: Kind::MakesDirectory(needs.clone()),
                        is_doubtful,
                        writer,
                    };
                    located.push(Located { change, is_implied: true });
                    above = next;
                }
                located[first..].reverse();
            }
            let change = Change { path, kind: kind.clone(), is_doubtful, writer };
            located.push(Located { change, is_implied: false });
        }
    }
    Ok(located.into())
}
