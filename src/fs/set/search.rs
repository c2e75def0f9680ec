//! Looking through a directory tree, for effects that reach whatever is there.

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::line::SPECIAL;
use super::{Doubt, Extent, Paths};
use crate::answer::{Cause, Known, Truth};
use crate::fs::effect::Access;
use crate::fs::paths::{inside, is_all_found, name_after_slash, segments};
use crate::fs::{Disk, Target, View};
use crate::word::{HOLE, Word};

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

/// A path that a search comes to.
struct Found<'f> {
    file: &'f Word,
    name: &'f Word,
    is_directory: &'f dyn Fn() -> bool,
}

impl Found<'_> {
    fn path(&self) -> &Path {
        Path::new(self.file.marked())
    }
}

impl Paths<'_> {
    /// The first file of the set that is below the directory of `target`, and that the caller wants.
    ///
    /// `enters` is asked about each directory on the way, and `wants` about each file of the set.
    pub fn find_below(
        &self,
        target: &Target,
        enters: impl Fn(&Path) -> bool,
        mut wants: impl FnMut(&Path) -> bool,
    ) -> Known<Option<PathBuf>> {
        let (files, top) = (target.files(self.roots.context), &target.real);
        top.require()?;
        let visit = |found: &Found| match (found.is_directory)() {
            true if enters(found.path()) => Visit::Passes,
            true => Visit::Skips,
            false => Visit::Touches,
        };
        for spelling in &target.spellings {
            let found = self.search(&files, top, spelling, Extent::Tree, &visit, &mut wants)?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Whether `target` reaches something below `source` that would match if `source` were at `path`.
    pub(super) fn has_match_below(
        &self,
        source: &Word,
        path: &[Word],
        target: &Target,
        extent: Extent,
    ) -> Known<bool> {
        let (files, effect) = (target.files(self.roots.context), &target.effect);
        let visit = |found: &Found| match &effect.named {
            _ if effect.skips(found.path(), found.name, Path::new(source.marked())) => Visit::Skips,
            Some(glob) if found.name.matches(glob) != Truth::Yes => Visit::Passes,
            _ => Visit::Touches,
        };
        Ok(self.search(&files, source, path, extent, &visit, &mut |_| true)?.is_some())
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
        let files = target.files(self.roots.context);
        let search = |touch: &dyn Fn(&Found) -> Visit| {
            let visit = |found: &Found| match found.file {
                file if !file.marked().starts_with(path.prefix()) => Visit::Skips,
                _ if effect.skips(found.path(), found.name, Path::new(top.marked())) => {
                    Visit::Skips
                }
                file if file.matches(&outline) != Truth::Yes => Visit::Passes,
                _ if found.name.matches(&names) != Truth::Yes => Visit::Passes,
                _ => touch(found),
            };
            let found = self.search(&files, &top, &segments(&top), extent, &visit, &mut |_| true);
            found.map(|found| found.is_some())
        };
        // Tests such as `-mindepth 2` or `-type f` often keep a search from a directory of its name.
        let if_file =
            |found: &Found| if (found.is_directory)() { Visit::Passes } else { Visit::Touches };
        if self.is_aim_of(&names) && search(&if_file) == Ok(true) {
            return Some(true);
        }
        let shows_all = self.doubt == Doubt::Matters
            && target.disk == Disk::Current
            && effect.access != Access::Write;
        let touch = |_: &Found| if effect.recursive { Visit::Sweeps } else { Visit::Touches };
        (shows_all && search(&touch) == Ok(false)).then_some(false)
    }

    /// The first path below `source` that is touched and wanted, and that would match if `source`
    /// were at `path`. Links to directories are not entered.
    fn search(
        &self,
        files: &View,
        source: &Word,
        path: &[Word],
        extent: Extent,
        visit: &dyn Fn(&Found) -> Visit,
        wants: &mut dyn FnMut(&Path) -> bool,
    ) -> Known<Option<PathBuf>> {
        let mut pending = VecDeque::from([(source.clone(), path.to_vec(), Visit::Passes)]);
        // What cannot be listed leaves the answer unknown, unless a match turns up elsewhere.
        let mut result = Ok(None);
        while let Some((directory, mut path, above)) = pending.pop_front() {
            let children = files.children(&directory).unwrap_or_else(|reason| {
                result = Err(reason);
                None
            });
            for child in children.unwrap_or_default().iter() {
                self.seen.update(|seen| seen + 1);
                if self.seen.get() > MAX_NAMES {
                    let text = format!("{source} holds too many files to look through");
                    return Err(Cause::Limit.because(text));
                }
                let name = Word::from(&*child.name);
                let file = inside(&directory, &name);
                let is_directory = LazyCell::new(|| {
                    child.is_directory.unwrap_or_else(|| files.is_directory(&file) != Some(false))
                });
                let found = Found { file: &file, name: &name, is_directory: &|| *is_directory };
                let visit = if above == Visit::Sweeps { above } else { visit(&found) };
                if visit == Visit::Skips || visit == Visit::Passes && !*is_directory {
                    continue;
                }
                path.push(name.clone());
                let mut goes_on = false;
                let matches = self.decide(|glob| {
                    let reach = glob.reach(&path, &self.roots, found.is_directory);
                    goes_on |= !glob.negated && reach.goes_on();
                    extent.distance(glob, &reach)
                });
                if matches && visit != Visit::Passes && wants(found.path()) {
                    return Ok(Some(found.path().into()));
                }
                let is_link = || child.is_directory.is_none() && files.is_link(&file);
                if (goes_on || matches) && *is_directory && !is_link() {
                    pending.push_back((file.clone(), path.clone(), visit));
                }
                path.pop();
            }
        }
        result
    }
}
