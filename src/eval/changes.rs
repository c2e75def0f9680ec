//! What earlier commands have done to files.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use smol_str::SmolStr;

use super::Evaluator;
use crate::answer::Known;
use crate::call::{Call, History, Mode, Outcome};
use crate::programs::effect::{Access, Makes, Needs};
use crate::programs::{self, git};
use crate::word::Word;
use crate::world::Limits;

#[derive(Debug)]
pub(super) struct Change {
    pub path: Word,
    /// `path` through links, found when it is first compared.
    real: OnceCell<Word>,
    pub kind: Kind,
}

#[derive(Debug)]
pub(super) enum Kind {
    Removes(Needs),
    MakesDirectory(Needs),
    ChangesMode,
    /// `None` is unknown text.
    Writes(Option<Word>),
    Appends(Option<Word>),
    /// It is now a copy of, or a link to, this path.
    Mirrors(Word),
    /// Anything below it may be written, or only what has a name that matches the glob.
    WritesBelow(Option<SmolStr>),
    /// Any file may be written whose name, or whose directory's, one of these texts spells.
    WritesSpelled(Vec<String>),
    /// The files that git tracks below it may be replaced.
    ChecksOut,
}

/// The changes of each call that has been asked about.
#[derive(Debug, Default)]
pub(super) struct Changes {
    /// By the call's address, which stays its own while `calls` keeps it alive.
    by_call: RefCell<BTreeMap<*const Call, Vec<Rc<Change>>>>,
    calls: RefCell<Vec<Arc<Call>>>,
    /// How many copies and appends deep the search for a version is.
    pub depth: Cell<usize>,
}

pub(super) type Log = [(Rc<Change>, Outcome)];

impl Change {
    pub fn real(&self, evaluator: &Evaluator) -> &Word {
        self.real.get_or_init(|| evaluator.real(&self.path))
    }

    pub fn writes_name(&self, name: &str) -> bool {
        matches!(self.kind, Kind::Writes(_) | Kind::Appends(_) | Kind::Mirrors(_))
            && self.path.file_name() == Some(name)
    }

    fn all_of(call: &Call) -> Vec<Rc<Change>> {
        let mut changes = Vec::new();
        let mut add =
            |path: Word, kind| changes.push(Rc::new(Change { path, real: OnceCell::new(), kind }));
        // A command's redirections follow it in the history as a call of their own, which has the text.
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
                (Access::Delete, ..) => Kind::Removes(programs::needs(call)),
                (_, Makes::Directory, _) => Kind::MakesDirectory(programs::needs(call)),
                (_, Makes::SameContents, _) => Kind::ChangesMode,
                (_, _, Some(origin)) if effect.named.is_none() && effect.skipped.is_empty() => {
                    Kind::Mirrors(origin)
                }
                _ if let Some(texts) = programs::inline::spellings(call, &effect.path) => {
                    Kind::WritesSpelled(texts)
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
        git::rewritten_worktree(call).into_iter().for_each(|root| add(root, Kind::ChecksOut));
        if call.program().is_some_and(git::is_listed)
            && let Some(directory) = git::made_directory(call)
        {
            add(directory.clone(), Kind::WritesBelow(None));
            add(directory, Kind::MakesDirectory(programs::needs(call)));
        }
        changes
    }
}

impl Evaluator<'_> {
    /// Every change in `history`, oldest first.
    pub(super) fn changes_in(&self, history: &History) -> Known<Vec<(Rc<Change>, Outcome)>> {
        let mut log = Vec::new();
        for earlier in history.calls(self.context.limits())? {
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

    /// How many changes `call` makes, once a history that has it has been read.
    pub(super) fn count_changes(&self, call: &Call) -> usize {
        self.changes.by_call.borrow().get(&std::ptr::from_ref(call)).map_or(0, Vec::len)
    }

    /// `path` without links, if it is known.
    pub(super) fn real(&self, path: &Word) -> Word {
        self.spend(8);
        path.known().map_or_else(
            || path.clone(),
            |path| self.context.real_path(Path::new(path)).as_path().into(),
        )
    }

    /// The names that earlier commands have made directly in `directory`.
    pub(super) fn names_made_in(&self, directory: &Word, history: &History) -> Known<Vec<String>> {
        let inside = self.real(directory).then("/");
        let log = self.changes_in(history)?;
        let made = log
            .iter()
            .filter(|(change, _)| !matches!(change.kind, Kind::Removes(_) | Kind::ChecksOut));
        let name = |(change, _): &(Rc<Change>, Outcome)| {
            let below = change.real(self).strip_prefix(inside.marked())?;
            Some(below.split('/').first()?.known()?.to_owned())
        };
        Ok(made.filter_map(name).collect())
    }
}
