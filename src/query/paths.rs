//! A set of paths in gitignore syntax, and whether an effect touches it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use super::glob::{Glob, Reach, Roots};
use crate::answer::{Cause, Known, Truth};
use crate::programs::effect::{Access, Effect, Makes};
use crate::scan::{Disk, Target};
use crate::word::Word;
use crate::world::{Context, Entry};

/// How many names are looked at below a directory that is removed, moved or copied.
const MOST_NAMES: usize = 20_000;

/// Lines of gitignore syntax, joined to the directories that they start from.
pub(crate) struct Paths<'a> {
    globs: Vec<Glob<'a>>,
    roots: Roots<'a>,
}

/// What a glob stands for when it matches a directory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Tree,
    Itself,
}

impl Extent {
    fn holds(self, reach: &Reach) -> bool {
        reach.whole || (reach.above && self == Extent::Tree)
    }
}

impl<'a> Paths<'a> {
    /// `base` is by default the context's directory. This looks at the disk for each line that
    /// starts from a directory, so make the set only when there is an effect to test.
    pub fn new(lines: &'a [SmolStr], base: Option<&Path>, context: &'a Context) -> Paths<'a> {
        let (roots, mut globs) = (Roots::new(base, context), Vec::new());
        lines.iter().for_each(|line| Glob::place(line, &roots, &mut globs));
        Paths { globs, roots }
    }

    /// Whether the effect reaches a matching path, or anything in a matching directory.
    pub fn touched_by(&self, target: &Target) -> Truth {
        self.test(target, Extent::Tree)
    }

    /// Whether the effect reaches a matching path itself, and not just something inside it.
    pub fn hit_by(&self, target: &Target) -> Truth {
        self.test(target, Extent::Itself)
    }

    /// Whether all that the effect reaches, by each of its names, is certain to be in the set.
    pub fn covers(&self, target: &Target) -> bool {
        let is_inside = |path: &Vec<Word>| {
            let spares = |glob: &Glob| glob.negated && self.reach(glob, path, target).goes_on();
            self.matches(path, target, Extent::Tree) == Some(true)
                && !(target.effect.recursive && self.globs.iter().any(spares))
        };
        target.disk != Disk::Foreign
            && !target.real.has_open_hole()
            && target.spellings.iter().all(is_inside)
    }

    fn test(&self, target: &Target, extent: Extent) -> Truth {
        // `find . -name x -delete` leaves `.` itself where it is.
        let reaches_path = extent == Extent::Tree || target.effect.named.is_none();
        let extent_below = |path| self.below(path, target, extent);
        Truth::any(target.spellings.iter().map(|path| {
            Truth::from(reaches_path && self.matches(path, target, extent) == Some(true))
                .or(|| extent_below(path))
                .or(|| self.by_holes(path, target, extent))
        }))
    }

    fn reach(&self, glob: &Glob, path: &[Word], target: &Target) -> Reach {
        glob.reach(path, &self.roots, &|| self.may_be_directory(target))
    }

    fn may_be_directory(&self, target: &Target) -> bool {
        let on_disk = target.real.known().filter(|_| target.disk != Disk::Foreign);
        match on_disk.map(|path| self.roots.context.entry(Path::new(path))) {
            Some(Ok(Some(entry))) => entry == Entry::Directory,
            _ => target.effect.recursive || target.effect.makes == Makes::Directory,
        }
    }

    /// What the last glob that matches `path` says: `false` if it is a negated one.
    fn matches(&self, path: &[Word], target: &Target, extent: Extent) -> Option<bool> {
        let decides = |glob: &&Glob| {
            let reach = self.reach(glob, path, target);
            // To search `secrets` is to read `secrets/**`.
            extent.holds(&reach)
                || (target.effect.access == Access::Read
                    && glob.matches_all_below(&reach)
                    && !glob.negated)
        };
        self.globs.iter().rfind(decides).map(|glob| !glob.negated)
    }

    /// Whether a match depends on what the holes in `path`, or in a glob's root, hold.
    fn by_holes(&self, path: &[Word], target: &Target, extent: Extent) -> Truth {
        let written = &target.effect.path;
        let holed = path.iter().find(|segment| segment.known().is_none());
        // A word that splits may name any file at all.
        let anything = [Word::unknown("$")];
        let path = if written.may_split() { &anything } else { path };
        for glob in self.globs.iter().rev() {
            if glob.negated {
                if extent.holds(&self.reach(glob, path, target)) && !target.effect.recursive {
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
                let is_searched =
                    target.effect.access == Access::Read && glob.matches_all_below(&reach);
                if extent.holds(&reach) || (may_hold_more && reach.goes_on()) || is_searched {
                    let widest = if holed.is_some() { &target.real } else { unknown };
                    let word = if widest.known().is_some() { unknown } else { widest };
                    return Truth::Unknown(word.reason());
                }
            }
        }
        Truth::No
    }

    /// Whether a recursive effect reaches a match below `path`.
    fn below(&self, path: &[Word], target: &Target, extent: Extent) -> Truth {
        let effect = &target.effect;
        if !effect.recursive {
            return Truth::No;
        }
        let (mut goes_on, mut is_named) = (false, false);
        for glob in self.globs.iter().filter(|glob| !glob.negated) {
            let reach = self.reach(glob, path, target);
            goes_on |= reach.goes_on();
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
            Some(source) => {
                Truth::from(self.search(source.into(), path, target, extent)).or(|| {
                    let may_be_new =
                        is_named && effect.named.is_none() && target.disk == Disk::Changed;
                    if may_be_new { Truth::Unknown(unseen("by then")) } else { Truth::No }
                })
            }
        }
    }

    /// Whether something below `source` on the disk would match if `source` were at `path`.
    fn search(
        &self,
        source: PathBuf,
        path: &[Word],
        target: &Target,
        extent: Extent,
    ) -> Known<bool> {
        let context = self.roots.context;
        let mut pending = VecDeque::from([(source.clone(), path.to_vec())]);
        let mut seen = 0;
        while let Some((directory, mut path)) = pending.pop_front() {
            for name in context.list(&directory)?.unwrap_or_default() {
                seen += 1;
                if seen > MOST_NAMES {
                    let text = format!("{} holds too many files to look through", source.display());
                    return Err(Cause::Limit.because(text));
                }
                let file = directory.join(&name);
                let is_directory = || context.entry(&file) == Ok(Some(Entry::Directory));
                if is_skipped(&target.effect, &file, &source) {
                    continue;
                }
                let name = Word::from(name);
                let is_chosen = (target.effect.named.as_ref())
                    .is_none_or(|glob| name.matches(glob) == Truth::Yes);
                path.push(name);
                let (mut matches, mut goes_on) = (false, false);
                for glob in &self.globs {
                    let reach = glob.reach(&path, &self.roots, &is_directory);
                    matches = if extent.holds(&reach) { !glob.negated } else { matches };
                    goes_on |= !glob.negated && reach.goes_on();
                }
                if matches && is_chosen {
                    return Ok(true);
                }
                if (goes_on || matches)
                    && is_directory()
                    && context.world().read_link(&file).is_err()
                {
                    pending.push_back((file, path.clone()));
                }
                path.pop();
            }
        }
        Ok(false)
    }
}

/// Whether `effect` leaves out `file`, which is below `top`.
fn is_skipped(effect: &Effect, file: &Path, top: &Path) -> bool {
    effect.skipped.iter().any(|glob| {
        let glob = glob.trim_end_matches('/').trim_end_matches("/*");
        let (glob, path) = match glob.strip_prefix("./").or(glob.strip_prefix('/')) {
            Some(anchored) => (anchored, file.strip_prefix(top).ok()),
            None => (glob, file.file_name().map(Path::new)),
        };
        path.is_some_and(|path| Word::from(path).matches(glob) == Truth::Yes)
    })
}
