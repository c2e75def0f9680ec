//! Tools that put a file or a directory in another place: `cp`, `mv`, `ln`, `rsync`, `scp`.

use std::path::Path;

use super::files::{Files, skipped};
use super::tool::Operands;
use crate::call::{Call, Outcome};
use crate::options::Parsed;
use crate::programs::effect::{Access, Effect, Makes};
use crate::programs::paths::{each_found, found, inside, last_segment};
use crate::word::Word;
use crate::world::Entry;

impl Files<'_> {
    /// Besides the common roles: `into` names the directory, `onto` and `replace` say that the last
    /// operand is not to be entered, `link` and `symbolic` make links, `parents` keeps the sources'
    /// directories, `remove` removes the sources, and `mirror` removes what they lack.
    pub(super) fn place(&mut self, kind: Operands, args: &Parsed) {
        let here = Word::from(".");
        let (destination, sources) = match (args.role_value("into"), args.operands.split_last()) {
            (Some(directory), _) => (directory, &args.operands[..]),
            // A word that splits may be both the sources and the destination.
            (None, Some((&only, []))) if only.may_split() => (only, &args.operands[..]),
            (None, Some((_, []))) if kind == Operands::Link => (&here, &args.operands[..]),
            (None, Some((&last, sources))) => (last, sources),
            (None, None) => return,
        };
        let is_remote = |path: &Word| {
            matches!(kind, Operands::Transfer | Operands::TransferTree) && is_on_host(path)
        };
        let is_rsync = self.call.program() == Some("rsync");
        let enters = match sources {
            _ if is_remote(destination) => Some(true),
            _ if args.has_role("onto") => Some(false),
            _ if args.has_role("replace") && self.is_link(destination) => Some(false),
            [_] if !args.has_role("into") => self.is_directory(destination),
            _ => Some(true),
        };
        let is_link = kind == Operands::Link
            || kind == Operands::Copy && (args.has_role("link") || args.has_role("symbolic"));
        for &source in sources {
            let recursive = matches!(kind, Operands::Move | Operands::TransferTree)
                || args.has_role("recursive");
            let is_tree =
                recursive && (is_remote(source) || self.is_directory(source) != Some(false));
            let path = source.split_once(':').filter(|_| is_remote(source)).map(|(_, path)| path);
            let name = match path.as_ref().unwrap_or(source) {
                path if args.has_role("parents") => path.clone(),
                path if is_rsync && path.suffix().ends_with('/') => here.clone(),
                path => last_segment(path),
            };
            // What is not there is made: as a copy of a directory, or by rsync to hold one.
            let enters = match enters {
                Some(false) if is_rsync && is_tree => Some(true),
                Some(false) if destination.suffix().ends_with('/') => Some(!is_tree),
                decided => decided,
            };
            let within =
                if name.is(".") { destination.clone() } else { inside(destination, &name) };
            let places = [(Some(false), &within), (Some(true), destination)];
            for (_, place) in places.into_iter().filter(|(unless, _)| enters != *unless) {
                if is_remote(destination) {
                    break;
                }
                let origin = match self.call.path(place).marked().trim_end_matches('/').rfind('/') {
                    Some(slash) if args.has_role("symbolic") && !args.has_role("relative") => {
                        source.path_from(&self.call.path(place).slice(..=slash))
                    }
                    _ => self.call.path(source),
                };
                let effect = self.add(Access::Write, place);
                effect.recursive = is_tree;
                effect.makes = if is_link { Makes::Link } else { Makes::Contents };
                effect.origin =
                    Some(origin).filter(|_| !is_remote(source) && !args.has_role("mirror"));
                effect.skipped = skipped(args);
                if is_tree && args.has_role("mirror") {
                    let is_alone = sources.len() == 1 && !is_remote(source);
                    self.mirror(Some(source).filter(|_| is_alone), place, args);
                }
            }
            // This comes second, so that a move's origin is still there when it is written.
            if !is_remote(source) {
                let is_whole = !self.is_file(source)
                    || kind == Operands::Move && self.may_empty_directory(source, destination);
                self.take(source, kind, recursive && is_whole, args);
            }
        }
    }

    /// Whether a glob such as `*` is moved, and `source` leaves its directory for `destination`.
    fn may_empty_directory(&self, source: &Word, destination: &Word) -> bool {
        let (source, destination) = (self.call.path(source), self.call.path(destination));
        let below = Path::new(source.marked())
            .parent()
            .and_then(|above| Path::new(destination.marked()).strip_prefix(above).ok());
        self.call.whole_globs.is_some() && below.is_none_or(|rest| rest.starts_with(".."))
    }

    /// Adds the removal of what `place` has and its only `source` lacks.
    fn mirror(&mut self, source: Option<&Word>, place: &Word, args: &Parsed) {
        let (call, top) = (self.call, self.call.path(place));
        let names = |path: &Word| {
            call.context()
                .list(Path::new(call.path(path).known().filter(|_| !call.elsewhere)?))
                .ok()
        };
        let skipped = if args.has("--delete-excluded") { Vec::new() } else { skipped(args) };
        let whole = Effect { skipped, ..Effect::new(Access::Delete, top.clone()).recursively() };
        let removal = |rest: &Word| Effect { path: inside(&top, rest), ..whole.clone() };
        let may_protect = args.has_role("keep") || args.has("--exclude-from");
        let source = source.filter(|_| !may_protect).and_then(names);
        let mut effects = Vec::new();
        match (source, names(place)) {
            (Some(Some(kept)), Some(Some(present))) => {
                let (top, mut is_emptied) = (Path::new(top.marked()), true);
                for text in &present {
                    let (file, name) = (top.join(text), Word::from(&**text));
                    let (is_skipped, is_kept) =
                        (whole.skips(&file, &name, top), kept.binary_search(text).is_ok());
                    // `rm -r *` leaves the hidden names too.
                    is_emptied &= !is_skipped && !is_kept || text.starts_with('.');
                    if !is_skipped {
                        let rest = if is_kept { inside(&name, &found()) } else { name };
                        effects.push(removal(&rest));
                    }
                }
                effects.extend(is_emptied.then(|| removal(&each_found())));
            }
            // A source that an earlier command makes may well be empty.
            (Some(None), _) if whole.skipped.is_empty() => effects.push(removal(&each_found())),
            _ => effects.push(removal(&found())),
        }
        self.extend(effects);
    }

    /// Adds what happens to a source.
    fn take(&mut self, source: &Word, kind: Operands, is_tree: bool, args: &Parsed) {
        match kind {
            Operands::Link | Operands::Move => {}
            _ if args.has_role("symbolic") => {}
            _ if is_tree => self.read_tree(source, args),
            _ => drop(self.add(Access::Read, source)),
        }
        if kind == Operands::Move || args.has_role("remove") {
            self.add(Access::Delete, source).recursive = is_tree;
        }
    }

    /// Whether `path` is there, and is not a directory.
    pub(super) fn is_file(&self, path: &Word) -> bool {
        let entry = |path: &str| self.call.context().entry(Path::new(path));
        self.is_directory(path) == Some(false)
            && matches!(self.call.path(path).known().map(entry), Some(Ok(Some(_))))
    }

    fn is_link(&self, path: &Word) -> bool {
        let world = self.call.context().world();
        self.call.path(path).known().is_some_and(|path| world.read_link(Path::new(path)).is_ok())
    }

    /// Whether `path` is a directory when the call starts, if that is known.
    pub(super) fn is_directory(&self, path: &Word) -> Option<bool> {
        let (call, name) = (self.call, last_segment(path));
        if name.is(".") || name.is("..") {
            return Some(true);
        }
        // Going through the history for each of very many operands would take too long.
        const MAX_WORDS: usize = 256;
        let can_tell = !call.elsewhere && (call.history.is_empty() || call.argv.len() <= MAX_WORDS);
        let path = call.path(path);
        let path = Path::new(path.known().filter(|_| can_tell)?);
        let on_disk = call.context().entry(path).ok()? == Some(Entry::Directory);
        let makes = |earlier: &Call| {
            let is_below = |word: &Word| Path::new(earlier.path(word).marked()).starts_with(path);
            earlier.program() == Some("mkdir") && earlier.args().iter().any(is_below)
        };
        for earlier in call.history.calls(call.context().limits()).ok()?.iter().rev() {
            let mut words = earlier.call.args().iter();
            if on_disk {
                let removes = matches!(earlier.call.program(), Some("rm" | "rmdir" | "mv"));
                if removes && words.any(|word| last_segment(word) == name) {
                    return None;
                }
            } else if words.any(|word| word.marked().contains(name.marked())) {
                return (earlier.outcome >= Outcome::Ran && makes(earlier.call)).then_some(true);
            }
        }
        Some(on_disk)
    }
}

/// Whether scp and rsync take `path` for `host:path`.
fn is_on_host(path: &Word) -> bool {
    path.marked().split('/').next().is_some_and(|first| first.contains(':'))
}
