//! Looking through a directory on the disk, for effects that reach whatever is there.

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::path::Path;

use super::glob::SPECIAL;
use super::paths::{Doubt, Extent, Paths};
use crate::answer::{Cause, Known, Truth};
use crate::programs::effect::{Access, Effect};
use crate::programs::paths::is_found;
use crate::scan::{Disk, Target, segments};
use crate::word::{HOLE, Word};

/// How many names are looked at before the answer is unknown.
const MOST_NAMES: usize = 50_000;

/// What an effect does with a path that a search comes to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    /// It leaves the path and all below it alone.
    Skips,
    /// It leaves the path alone, but maybe not what is below it.
    Passes,
    Touches,
    /// It touches the path and all below it.
    Sweeps,
}

impl Paths<'_> {
    /// Whether `effect` reaches something below `source` that would match if `source` were at `path`.
    pub(super) fn has_match_below(
        &self,
        source: &Path,
        path: &[Word],
        effect: &Effect,
        extent: Extent,
    ) -> Known<bool> {
        self.search(source, path, extent, |file, name| match &effect.named {
            _ if is_skipped(effect, file, name, source) => Visit::Skips,
            Some(glob) if name.matches(glob) != Truth::Yes => Visit::Passes,
            _ => Visit::Touches,
        })
    }

    /// No, if the holes of `target` stand for paths that exist and none of those matches.
    pub(super) fn may_be_found(&self, target: &Target, extent: Extent) -> Truth {
        let (path, effect) = (&target.real, &target.effect);
        let is_existing = self.doubt == Doubt::Matters
            && target.disk == Disk::Current
            && effect.access != Access::Write
            && path.known().is_none()
            && path.holes().iter().all(is_found)
            && !path.marked().contains(SPECIAL)
            && !path.marked().contains("/..");
        let Some((top, _)) = path.prefix().rsplit_once('/').filter(|_| is_existing) else {
            return Truth::Yes;
        };
        // A hole that is a whole segment may be no directory at all.
        let (top, outline) =
            (Word::from(top).then("/"), path.marked().replace("/\0/", "/\0").replace(HOLE, "*"));
        let visit = |file: &Path, _: &Word| match Word::from(file) {
            file if !file.marked().starts_with(path.prefix()) => Visit::Skips,
            file if file.matches(&outline) != Truth::Yes => Visit::Passes,
            _ if effect.recursive => Visit::Sweeps,
            _ => Visit::Touches,
        };
        let found = self.search(Path::new(top.marked()), &segments(&top), extent, visit);
        (found != Ok(false)).into()
    }

    /// Whether a path below `source` is touched, and would match if `source` were at `path`.
    fn search(
        &self,
        source: &Path,
        path: &[Word],
        extent: Extent,
        visit: impl Fn(&Path, &Word) -> Visit,
    ) -> Known<bool> {
        let context = self.roots.context;
        let mut pending = VecDeque::from([(source.to_owned(), path.to_vec(), Visit::Passes)]);

        while let Some((directory, mut path, above)) = pending.pop_front() {
            for child in context.children(&directory)?.unwrap_or_default().iter() {
                self.seen.update(|seen| seen + 1);
                if self.seen.get() > MOST_NAMES {
                    let text = format!("{} holds too many files to look through", source.display());
                    return Err(Cause::Limit.because(text));
                }
                let (file, name) = (directory.join(&child.name), Word::from(&*child.name));
                let visit = if above == Visit::Sweeps { above } else { visit(&file, &name) };
                let is_directory = LazyCell::new(|| context.is_directory(&file, child));
                if visit == Visit::Skips || visit == Visit::Passes && !*is_directory {
                    continue;
                }
                path.push(name);
                let mut goes_on = false;
                let matches = self.decide(|glob| {
                    let reach = glob.reach(&path, &self.roots, &|| *is_directory);
                    goes_on |= !glob.negated && reach.goes_on();
                    extent.distance(&reach)
                });
                if matches && visit != Visit::Passes {
                    return Ok(true);
                }
                let is_link = || child.is_directory.is_none() && context.link(&file).is_some();
                if (goes_on || matches) && *is_directory && !is_link() {
                    pending.push_back((file.clone(), path.clone(), visit));
                }
                path.pop();
            }
        }
        Ok(false)
    }
}

/// Whether `effect` leaves out `file`, which has this `name` and is below `top`.
fn is_skipped(effect: &Effect, file: &Path, name: &Word, top: &Path) -> bool {
    effect.skipped.iter().any(|glob| {
        let glob = glob.trim_end_matches('/').trim_end_matches("/*");
        match glob.strip_prefix("./").or(glob.strip_prefix('/')) {
            Some(glob) => file
                .strip_prefix(top)
                .is_ok_and(|path| Word::from(path).matches(glob) == Truth::Yes),
            None => name.matches(glob) == Truth::Yes,
        }
    })
}
