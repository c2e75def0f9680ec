//! A set of paths in gitignore syntax, and whether an effect touches it.
//!
//! An effect can touch the set in three ways, which are tried from the cheapest on:
//!
//! 1. Its path matches a line, as written or through links: `cat .env`.
//! 2. It is recursive, and something below its path matches: `rm -r config`. Unless the line spells
//!    out the way there, this takes a search of the directory.
//! 3. Its path has holes that could be filled so that it matches: `cat "$F"`. That is unknown.

mod line;
mod search;

use std::cell::Cell;
use std::path::Path;

use smol_str::SmolStr;

pub(crate) use self::line::SPECIAL;
use self::line::{Glob, Reach, Roots};
pub use self::line::{escape_glob, literal_glob};
use super::effect::{Access, Makes};
use super::paths::is_every_file;
use super::{Disk, Target};
use crate::answer::{Cause, Truth};
use crate::word::{HoleKind, Word};
use crate::world::Context;

/// Lines of gitignore syntax, joined to the directories that they start from.
pub(crate) struct Paths<'a> {
    globs: Vec<Glob<'a>>,
    roots: Roots<'a>,
    /// How many names searches of the disk have looked at.
    seen: Cell<usize>,
    pub doubt: Doubt,
}

/// Whether the caller treats unknown and no differently. Telling them apart can take a search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    Matters,
    Passes,
}

/// What a glob stands for when it matches a directory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Tree,
    Itself,
}

impl Extent {
    /// How many levels above the path the match is, if there is one that counts.
    fn distance(self, glob: &Glob, reach: &Reach) -> Option<usize> {
        let counts_inside = self == Extent::Tree || glob.is_deep || glob.negated;
        if reach.whole { Some(0) } else { reach.above.filter(|_| counts_inside) }
    }
}

impl<'a> Paths<'a> {
    /// `base` is by default the context's directory. This looks at the disk for each line that
    /// starts from a directory, so make the set only when there is an effect to test.
    pub fn new(lines: &'a [SmolStr], base: Option<&Path>, context: &'a Context) -> Paths<'a> {
        let (roots, mut globs) = (Roots::new(base, context), Vec::with_capacity(lines.len()));
        lines.iter().for_each(|line| Glob::place(line, &roots, &mut globs));
        Paths { globs, roots, seen: Cell::new(0), doubt: Doubt::Matters }
    }

    /// Whether the effect reaches a matching path, or anything in a matching directory.
    pub fn touched_by(&self, target: &Target) -> Truth {
        self.test(target, Extent::Tree).and(|| target.effect.happens())
    }

    /// Whether the effect reaches a matching path itself, and not just something inside it.
    /// To empty a directory counts as removing it.
    pub fn hit_by(&self, target: &Target) -> Truth {
        let empties = |path: &Vec<Word>| {
            let Some((name, directory)) = path.split_last() else { return false };
            let is_star = name.is("*") || name.is_hole(HoleKind::Wildcard);
            (target.ends_whole_glob || is_star && target.effect.recursive || is_every_file(name))
                && self
                    .decide(|glob| glob.reach(directory, &self.roots, &|| true).whole.then_some(0))
        };
        let hits = Truth::from(target.spellings.iter().any(empties));
        hits.or(|| self.test(target, Extent::Itself)).and(|| target.effect.happens())
    }

    /// Whether all that the effect reaches, by each of its names, is certain to be in the set.
    pub fn covers(&self, target: &Target) -> bool {
        let is_inside = |path: &Vec<Word>| {
            let spares = |glob: &Glob| glob.negated && self.reach(glob, path, target).goes_on();
            self.matches(path, target, Extent::Tree)
                && !(target.effect.recursive && self.globs.iter().any(spares))
        };
        target.disk != Disk::Foreign
            && !target.real.has_open_hole()
            && target.spellings.iter().all(is_inside)
    }

    fn test(&self, target: &Target, extent: Extent) -> Truth {
        // `find . -name x -delete` leaves `.` itself where it is.
        let reaches_path = extent == Extent::Tree || target.effect.named.is_none();

        Truth::any(target.spellings.iter().map(|path| {
            Truth::from(reaches_path && self.matches(path, target, extent))
                .or(|| self.below(path, target, extent))
                .or(|| match self.by_holes(path, target, extent) {
                    Truth::No => Truth::No,
                    unknown => self.is_found(target, extent).map_or(unknown, Truth::from),
                })
        }))
    }

    fn reach(&self, glob: &Glob, path: &[Word], target: &Target) -> Reach {
        glob.reach(path, &self.roots, &|| self.may_be_directory(target))
    }

    fn may_be_directory(&self, target: &Target) -> bool {
        let (files, effect) = (target.files(self.roots.context), &target.effect);
        match target.disk != Disk::Foreign && files.exists(&target.real) == Truth::Yes {
            true => files.is_directory(&target.real) != Some(false),
            false => effect.recursive || effect.makes == Makes::Directory,
        }
    }

    /// Whether a path is in the set, given the [`Extent::distance`] at which each glob matches it.
    ///
    /// An exception takes back a match at its own level or above. So `!*.example` frees
    /// `secrets/a.example` from `secrets/`, but not `com.example/.env` from `.env`.
    fn decide(&self, mut distance: impl FnMut(&Glob) -> Option<usize>) -> bool {
        let mut nearest: Option<usize> = None;
        for glob in &self.globs {
            if !glob.negated {
                nearest = nearest.into_iter().chain(distance(glob)).min();
            } else if nearest.is_some_and(|level| distance(glob).is_some_and(|own| own <= level)) {
                nearest = None;
            }
        }
        nearest.is_some()
    }

    fn matches(&self, path: &[Word], target: &Target, extent: Extent) -> bool {
        self.decide(|glob| {
            let reach = self.reach(glob, path, target);
            extent
                .distance(glob, &reach)
                .or((!glob.negated && is_searched(glob, &reach, target)).then_some(0))
        })
    }

    /// Whether a match depends on what the holes in `path`, or in a glob's root, hold.
    fn by_holes(&self, path: &[Word], target: &Target, extent: Extent) -> Truth {
        let written = &target.effect.path;
        let holed = path.iter().find(|segment| segment.known().is_none());
        if holed.is_none() && self.globs.iter().all(|glob| glob.unknown_root().is_none()) {
            return Truth::No;
        }
        // A word that splits may name any file at all.
        let anything = [Word::unknown("$")];
        let path = if target.may_stray() { &anything } else { path };
        for glob in self.globs.iter().rev() {
            if glob.negated {
                if self.reach(glob, path, target).whole && !target.effect.recursive {
                    break;
                }
            } else if let Some(unknown) = holed.or(glob.unknown_root()) {
                // A hole at the start may hold a whole absolute path.
                let rooted = !written.prefix().is_empty() || glob.unknown_root() == path.first();
                let mut path = path.to_vec();
                if let Some(first) = path.first_mut().filter(|_| !rooted) {
                    *first = anything[0].then(first.suffix());
                }
                let reach = glob.best_reach(&path, &self.roots);
                let may_hold_more = target.effect.recursive
                    && (written.has_open_hole() || glob.names_way_below(&reach));

                if extent.distance(glob, &reach).is_some()
                    || (may_hold_more && reach.goes_on())
                    || is_searched(glob, &reach, target)
                {
                    let word = if target.real.known().is_none() { &target.real } else { unknown };
                    return Truth::Unknown(word.reason());
                }
            }
        }
        Truth::No
    }

    /// Whether a recursive effect reaches a match below `path`.
    fn below(&self, path: &[Word], target: &Target, extent: Extent) -> Truth {
        let effect = &target.effect;
        let is_aimed = |glob: &str| target.disk != Disk::Foreign && self.is_aim_of(glob);
        if !effect.recursive && !effect.named.as_deref().is_some_and(is_aimed) {
            return Truth::No;
        }
        let (mut goes_on, mut is_named) = (false, false);
        for glob in self.globs.iter().filter(|glob| !glob.negated) {
            let reach = self.reach(glob, path, target);
            goes_on |= reach.goes_on() || glob.is_deep && extent.distance(glob, &reach).is_some();
            is_named |= glob.names_way_below(&reach);
        }
        if is_named && effect.is_sweeping() {
            return Truth::Yes;
        }
        // What is written below a copy is what is below its origin.
        let source = effect.origin.as_ref().unwrap_or(&target.real);
        let unseen = |when| Cause::File.because(format!("what {source} holds {when} is not known"));
        match source.known() {
            _ if !goes_on => Truth::No,
            _ if target.disk == Disk::Foreign => Truth::Unknown(unseen("there")),
            None if source.has_open_hole() || is_named => Truth::Unknown(source.reason()),
            None => Truth::No,
            Some(_) => Truth::from(self.has_match_below(source, path, target, extent)).or(|| {
                let may_be_new = is_named && effect.named.is_none() && target.disk == Disk::Changed;
                if may_be_new { Truth::Unknown(unseen("by then")) } else { Truth::No }
            }),
        }
    }
}

/// To search the directory `secrets` is to read `secrets/**`.
fn is_searched(glob: &Glob, reach: &Reach, target: &Target) -> bool {
    target.effect.access == Access::Read && glob.matches_all_below(reach)
}
