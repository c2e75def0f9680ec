//! Where an effect lands, once `..` and links are followed.

use std::fmt;
use std::sync::Arc;

use foldhash::HashSet;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::effect::{Access, Effect, Makes};
use super::overlay::Overlay;
use super::paths::{inside, may_climb, plain, segments};
use super::{Kind, Transfer, View};
use crate::answer::Known;
use crate::call::Call;
use crate::word::{Shape, Word};
use crate::world::Context;

/// An [`Effect`] with every name that its path goes by.
#[derive(Clone)]
pub(crate) struct Target {
    pub effect: Effect,
    /// The path without links or `..`, as far as it is known.
    pub real: Word,
    /// Where else it lands, if a link or a move of the text's own has not happened.
    alternatives: Vec<Word>,
    /// The segments of the path as it was written, and of each place that it may lead to.
    pub spellings: SmallVec<[Vec<Word>; 2]>,
    pub disk: Disk,
    /// It is removed, and so is all else that a glob such as `*` matched beside it.
    pub ends_whole_glob: bool,
    overlay: Option<Arc<Overlay>>,
}

/// How far our disk shows what a command will find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Disk {
    Current,
    /// Earlier commands in the text may have changed it.
    Changed,
    /// The command runs on another machine or in a container.
    Foreign,
}

impl Target {
    /// Where `effect` lands on the disk as it is now.
    pub fn new(effect: Effect, context: &Context) -> Target {
        let real = View::of_disk(context).walk(&effect.path, follows_last_link(&effect), None);
        Target::at(effect, real, Disk::Current)
    }

    fn at(effect: Effect, real: Word, disk: Disk) -> Target {
        let mut spellings = SmallVec::from_iter([segments(&effect.path)]);
        if real != effect.path {
            spellings.push(segments(&real));
            spellings.dedup();
        }
        Target {
            effect,
            real,
            alternatives: Vec::new(),
            spellings,
            disk,
            ends_whole_glob: false,
            overlay: None,
        }
    }

    /// Each path without links that it may land at.
    pub fn places(&self) -> impl Iterator<Item = &Word> {
        [&self.real].into_iter().chain(&self.alternatives)
    }

    /// The file system as the effect finds it.
    pub fn files<'a>(&self, context: &'a Context) -> View<'a> {
        View::with(context, self.overlay.clone())
    }

    /// Whether a hole may lead out of the directory before it, as `$X` does in `src/$X` if it is `..`.
    pub fn may_climb(&self) -> bool {
        self.real.split('/').iter().any(|segment| segment.has_open_hole() && may_climb(segment))
    }

    /// Whether the path may split into any others. The names in `find | xargs rm` are taken as they are.
    pub fn may_stray(&self) -> bool {
        self.effect.path.holes().iter().any(|hole| hole.shape() == Shape::Words && !hole.is_found())
    }
}

impl View<'_> {
    /// Where the `effects` of `call`, whose view this is, land.
    pub fn targets(&self, effects: &[Effect], call: &Call) -> Known<Vec<Target>> {
        if call.elsewhere {
            let foreign =
                |effect: &Effect| Target::at(effect.clone(), plain(&effect.path), Disk::Foreign);
            return Ok(effects.iter().map(foreign).collect());
        }
        let last_matches = self.last_of_removed_globs(effects, call);
        let target = |effect: &Effect| {
            Ok(Target {
                ends_whole_glob: last_matches.contains(&&effect.path),
                ..self.target(effect.clone())?
            })
        };
        let mut targets = effects.iter().map(target).collect::<Known<Vec<_>>>()?;
        for origin in self.moved_into_read_trees(&targets)? {
            targets.push(self.target(origin)?);
        }
        Ok(targets)
    }

    /// To read a tree is to read what the text has moved into it, under its old name.
    fn moved_into_read_trees(&self, targets: &[Target]) -> Known<Vec<Effect>> {
        let Some(overlay) = self.overlay()? else { return Ok(Vec::new()) };
        let is_tree =
            |target: &&Target| target.effect.access == Access::Read && target.effect.recursive;
        let trees = targets
            .iter()
            .filter(is_tree)
            .flat_map(|tree| tree.places().map(move |place| (place, tree)));
        let mut pending: Vec<_> = trees.map(|(place, tree)| (place.clone(), tree)).collect();
        let (mut reads, mut seen) = (Vec::new(), HashSet::default());
        while let Some((tree, target)) = pending.pop() {
            let start = SmolStr::from(inside(&tree, &Word::default()).folded().marked());
            if !seen.insert(start.clone()) {
                continue;
            }
            let below = overlay
                .by_path
                .range(start.clone()..)
                .take_while(|(path, _)| path.starts_with(&*start));
            for record in below.flat_map(|(_, records)| records) {
                if let Kind::Mirrors(origin, Transfer::Move) = &record.kind {
                    reads.push(Effect { path: origin.clone(), ..target.effect.clone() });
                    pending.push((plain(origin), target));
                }
            }
        }
        Ok(reads)
    }

    /// Where `effect` lands. To read a file that has been moved is to read it under its old name too.
    pub fn target(&self, effect: Effect) -> Known<Target> {
        let also = if effect.access == Access::Read { Transfer::Move } else { Transfer::Link };
        let mut places = self.places(&effect.path, follows_last_link(&effect), also)?;
        let overlay = self.overlay.clone()?;
        let disk = if overlay.is_some() { Disk::Changed } else { Disk::Current };
        let mut target = Target::at(effect, places.pop().unwrap_or_default(), disk);
        for spelling in places.iter().map(segments) {
            if !target.spellings.contains(&spelling) {
                target.spellings.push(spelling);
            }
        }
        Ok(Target { alternatives: places.into_vec(), overlay, ..target })
    }

    /// The last match of each glob such as `*` whose every match is removed, by `effects` or earlier.
    fn last_of_removed_globs<'e>(&self, effects: &'e [Effect], call: &Call) -> Vec<&'e Word> {
        let Some(globs) = &call.whole_globs else { return Vec::new() };
        let trees = effects.iter().filter(|one| one.access == Access::Delete && one.is_sweeping());
        let trees: foldhash::HashMap<_, _> =
            trees.map(|one| (plain(&one.path), &one.path)).collect();
        let was_removed = |path: &Word| {
            let real = self.walk(path, false, None);
            let records = self.overlay().ok().flatten().and_then(|all| all.at(real.marked()));
            records.into_iter().flatten().any(|record| matches!(record.kind, Kind::Removes(_)))
        };
        let last_match = |paths: &Arc<[Word]>| {
            let last = trees.get(&plain(paths.last()?))?;
            paths
                .iter()
                .all(|path| trees.contains_key(&plain(path)) || was_removed(path))
                .then_some(*last)
        };
        globs.iter().filter(|_| !trees.is_empty()).filter_map(last_match).collect()
    }
}

/// Removing a link, or replacing it with another, leaves what it points to alone.
fn follows_last_link(effect: &Effect) -> bool {
    effect.access != Access::Delete && effect.makes != Makes::Link
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Target").field("effect", &self.effect).finish_non_exhaustive()
    }
}
