//! Looking through a directory on the disk, for effects that reach whatever is there.

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::path::Path;

use super::glob::SPECIAL;
use super::paths::{Doubt, Extent, Paths};
use crate::answer::{Cause, Known, Truth};
use crate::programs::effect::{Access, Effect};
use crate::programs::paths::{is_all_found, name_after_slash, segments};
use crate::scan::{Disk, Target};
use crate::word::{HOLE, Word};
use crate::world::Entry;

/// How many names are looked at before the answer is unknown.
const MAX_NAMES: usize = 50_000;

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
            _ if effect.skips(file, name, source) => Visit::Skips,
            Some(glob) if name.matches(glob) != Truth::Yes => Visit::Passes,
            _ => Visit::Touches,
        })
    }

    /// Whether a search for the names that match `glob` is meant for a path of the set.
    pub(super) fn is_aim_of(&self, glob: &str) -> bool {
        self.globs.iter().any(|own| !own.negated && own.is_aim_of(glob))
    }

    /// Whether `target` matches, if its holes stand for paths that exist and the disk can tell.
    pub(super) fn is_found(&self, target: &Target, extent: Extent) -> Option<bool> {
        let (path, effect) = (&target.real, &target.effect);
        let is_existing = target.disk != Disk::Foreign
            && is_all_found(path)
            && !path.marked().contains(SPECIAL)
            && !path.marked().contains("/..");
        let (top, _) = path.prefix().rsplit_once('/').filter(|_| is_existing)?;
        let names = name_after_slash(&path.split('/').pop()?).marked().replace(HOLE, "*");
        // A hole that is a whole segment may be no directory at all.
        let (top, outline) =
            (Word::from(top).then("/"), path.marked().replace("/\0/", "/\0").replace(HOLE, "*"));
        let source = Path::new(top.marked());
        let search = |touch: &dyn Fn(&Path) -> Visit| {
            self.search(source, &segments(&top), extent, |file, name| match Word::from(file) {
                text if !text.marked().starts_with(path.prefix()) => Visit::Skips,
                _ if effect.skips(file, name, source) => Visit::Skips,
                text if text.matches(&outline) != Truth::Yes => Visit::Passes,
                _ if name.matches(&names) != Truth::Yes => Visit::Passes,
                _ => touch(file),
            })
        };
        // Tests such as `-mindepth 2` or `-type f` often keep a search from a directory of its name.
        let if_file = |file: &Path| match self.roots.context.entry(file) {
            Ok(Some(Entry::Directory)) => Visit::Passes,
            _ => Visit::Touches,
        };
        if self.is_aim_of(&names) && search(&if_file) == Ok(true) {
            return Some(true);
        }
        let shows_all = self.doubt == Doubt::Matters
            && target.disk == Disk::Current
            && effect.access != Access::Write;
        let touch = |_: &Path| if effect.recursive { Visit::Sweeps } else { Visit::Touches };
        (shows_all && search(&touch) == Ok(false)).then_some(false)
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
                if self.seen.get() > MAX_NAMES {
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
