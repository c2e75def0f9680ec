//! A rule's `reads`, `writes` and `deletes`, put to the effects of a command or a file tool.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::layer::Layer;
use super::rule::{Key, Rule};
use crate::answer::Truth;
use crate::programs::effect::{Access, Effect};
use crate::query::{Doubt, Paths, may_climb};
use crate::scan::{Disk, Target};
use crate::world::{Context, Entry};

impl Rule {
    /// Whether one of `targets` is among its paths, and which is or may be.
    pub fn test_paths<'a>(
        &self,
        targets: &'a [Target],
        doubt: Doubt,
        layer: &Layer,
        context: &Context,
    ) -> (Truth, Option<&'a Effect>) {
        let mut best = (Truth::No, None);
        for key in Key::PATHS.into_iter().filter(|key| self.has(&[*key])) {
            let mut paths = None;
            for target in targets.iter().filter(|target| key.concerns(&target.effect)) {
                let paths = paths.get_or_insert_with(|| self.paths(key, layer, context));
                paths.doubt = doubt;
                let test = if key == Key::Deletes { Paths::hit_by } else { Paths::touched_by };
                match test(paths, target) {
                    Truth::Yes => return (Truth::Yes, Some(&target.effect)),
                    Truth::No => {}
                    _ if key == Key::Deletes && !target.effect.recursive && self.keeps_trees() => {}
                    _ if found(target, context)
                        .is_some_and(|file| test(paths, &file) == Truth::Yes) =>
                    {
                        return (Truth::Yes, Some(&target.effect));
                    }
                    unknown if best.1.is_none() => best = (unknown, Some(&target.effect)),
                    _ => {}
                }
            }
        }
        best
    }

    /// Whether its `deletes` are all directories, which a plain `rm "$file"` cannot remove.
    fn keeps_trees(&self) -> bool {
        self.get(Key::Deletes).iter().all(|line| line.ends_with('/') || line.ends_with("/.git"))
    }

    /// Whether a `*` has `targets` empty a directory of its `deletes`, which is as bad as removing it.
    pub fn is_emptied(&self, targets: &[Target], layer: &Layer, context: &Context) -> bool {
        let trees =
            targets.iter().filter(|one| one.effect.recursive && Key::Deletes.concerns(&one.effect));
        let mut removed: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (directory, name) in trees.filter_map(|target| target.real.known()?.rsplit_once('/')) {
            removed.entry(directory).or_default().insert(name);
        }
        removed.iter().any(|(directory, names)| {
            let directory = Path::new("/").join(directory);
            let whole = || Target::new(Effect::new(Access::Delete, (*directory).into()), context);
            let is_all = |all: Vec<String>| {
                let mut seen = all.iter().filter(|name| !name.starts_with('.')).peekable();
                seen.peek().is_some() && seen.all(|name| names.contains(name.as_str()))
            };
            self.paths(Key::Deletes, layer, context).hit_by(&whole()) == Truth::Yes
                && (names.contains("*")
                    || context.list(&directory).ok().flatten().is_some_and(is_all))
        })
    }

    pub fn paths<'a>(&'a self, key: Key, layer: &Layer, context: &'a Context) -> Paths<'a> {
        Paths::new(self.get(key), Some(&layer.base), context)
    }
}

/// The file that `find DIR -name NAME` is certain to come to: `DIR/NAME`, if it is there.
fn found(target: &Target, context: &Context) -> Option<Target> {
    let path = &target.effect.path;
    let last = path.split('/').pop().filter(|last| last.has_open_hole() && !may_climb(last))?;
    let file = [path.prefix(), last.suffix()].concat();
    let is_there = context.entry(Path::new(&file)) == Ok(Some(Entry::File));
    (is_there
        && path.holes().len() == 1
        && last.prefix().is_empty()
        && target.disk != Disk::Foreign)
        .then(|| Target::new(Effect::new(target.effect.access, file.into()), context))
}
