//! Tools that put a file or a directory in another place: `cp`, `mv`, `ln`, `rsync`, `scp`.

use std::path::Path;

use super::files::{Files, skipped};
use crate::answer::{Cause, Truth};
use crate::fs::effect::{Access, Effect, Makes};
use crate::fs::paths::{each_found, found, inside, last_segment};
use crate::programs::invocation::Invocation;
use crate::registry::{Handler, Role};
use crate::word::Word;

impl Files<'_> {
    /// Adds the effects of copying, moving or linking the operands. `docs/programs.md` has the roles.
    pub(super) fn place(&mut self, kind: Handler, args: &Invocation) {
        let here = Word::from(".");
        let (destination, sources) = match (args.role_value(Role::Into), args.operands.split_last())
        {
            (Some(directory), _) => (directory, &args.operands[..]),
            // A word that splits may be both the sources and the destination.
            (None, Some((&only, []))) if only.may_split() => (only, &args.operands[..]),
            (None, Some((_, []))) if kind == Handler::Link => (&here, &args.operands[..]),
            (None, Some((&last, sources))) => (last, sources),
            (None, None) => return,
        };
        let is_remote =
            |path: &Word| matches!(kind, Handler::Transfer | Handler::Rsync) && is_on_host(path);
        let is_rsync = kind == Handler::Rsync;
        let enters = match sources {
            _ if is_remote(destination) => Some(true),
            _ if args.has_role(Role::Onto) => Some(false),
            _ if args.has_role(Role::Replace)
                && self.call.files().is_link(&self.call.path(destination)) =>
            {
                Some(false)
            }
            [_] if !args.has_role(Role::Into) => self.is_directory(destination),
            _ => Some(true),
        };
        let is_link = kind == Handler::Link
            || kind == Handler::Copy
                && (args.has_role(Role::Link) || args.has_role(Role::Symbolic));
        for &source in sources {
            let recursive = kind == Handler::Move || args.has_role(Role::Recursive);
            let is_tree =
                recursive && (is_remote(source) || self.is_directory(source) != Some(false));
            let path = source.split_once(':').filter(|_| is_remote(source)).map(|(_, path)| path);
            let name = match path.as_ref().unwrap_or(source) {
                path if args.has_role(Role::Parents) => path.clone(),
                _ if args.has_role(Role::Contents) => here.clone(),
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
                    Some(slash)
                        if args.has_role(Role::Symbolic) && !args.has_role(Role::Relative) =>
                    {
                        source.path_from(&self.call.path(place).slice(..=slash))
                    }
                    _ => self.call.path(source),
                };
                let is_spared = spares_files(args)
                    && !is_tree
                    && self.call.files().exists(&self.call.path(place)) != Truth::No;
                let effect = self.add(Access::Write, place);
                if is_spared {
                    effect.doubt = Some(Cause::File.because("a file that is there already stays"));
                }
                effect.recursive = is_tree;
                effect.makes = if is_link { Makes::Link } else { Makes::Contents };
                effect.origin =
                    Some(origin).filter(|_| !is_remote(source) && !args.has_role(Role::Mirror));
                effect.skipped = skipped(args);
                if is_tree && args.has_role(Role::Mirror) {
                    let is_alone = sources.len() == 1 && !is_remote(source);
                    self.mirror(Some(source).filter(|_| is_alone), place, args);
                }
            }
            // This comes second, so that a move's origin is still there when it is written.
            if !is_remote(source) {
                let is_whole = !self.is_file(source)
                    || kind == Handler::Move && self.may_empty_directory(source, destination);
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
    fn mirror(&mut self, source: Option<&Word>, place: &Word, args: &Invocation) {
        let (call, top) = (self.call, self.call.path(place));
        let names = |path: &Word| call.files().list(&call.path(path), &|_| true).ok();
        let skipped = if args.has("--delete-excluded") { Vec::new() } else { skipped(args) };
        let whole = Effect { skipped, ..Effect::new(Access::Delete, top.clone()).recursively() };
        let removal = |rest: &Word| Effect { path: inside(&top, rest), ..whole.clone() };
        let may_protect = args.has_role(Role::Keep) || args.has("--exclude-from");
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
        self.effects.extend(effects);
    }

    /// Adds what happens to a source.
    fn take(&mut self, source: &Word, kind: Handler, is_tree: bool, args: &Invocation) {
        match kind {
            Handler::Link | Handler::Move => {}
            _ if args.has_role(Role::Symbolic) => {}
            _ if is_tree => self.read_tree(source, args),
            _ => drop(self.add(Access::Read, source)),
        }
        if kind == Handler::Move || args.has_role(Role::Remove) {
            self.add(Access::Delete, source).recursive = is_tree;
        }
    }

    /// Whether `path` is there, and is not a directory.
    pub(super) fn is_file(&self, path: &Word) -> bool {
        self.is_directory(path) == Some(false)
            && self.call.files().exists(&self.call.path(path)) == Truth::Yes
    }

    /// Whether `path` is a directory when the call starts, if that is known.
    pub(super) fn is_directory(&self, path: &Word) -> Option<bool> {
        match last_segment(path).marked() {
            "." | ".." => Some(true),
            _ => self.call.files().is_directory(&self.call.path(path)),
        }
    }
}

/// Whether scp and rsync take `path` for `host:path`.
fn is_on_host(path: &Word) -> bool {
    path.marked().split('/').next().is_some_and(|first| first.contains(':'))
}

/// Whether it leaves alone a file that is in its way, as `cp -n` does.
fn spares_files(args: &Invocation) -> bool {
    let is_none = |mode: &Word| mode.prefix().starts_with("none");
    args.has("--no-clobber") && !args.has("--force") || args.value("--update").is_some_and(is_none)
}
