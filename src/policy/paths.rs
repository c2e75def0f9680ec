//! A rule's `reads`, `writes` and `deletes`, put to the effects of a command or a file tool.

use super::layer::Layer;
use super::rule::{Key, Rule};
use crate::answer::Truth;
use crate::fs::{Doubt, Paths, Target};
use crate::programs::effect::Effect;
use crate::query::mentions;
use crate::scan::Command;
use crate::world::Context;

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
                    // No one of the matches is to blame.
                    Truth::Yes if target.ends_whole_glob => return (Truth::Yes, None),
                    Truth::Yes => return (Truth::Yes, Some(&target.effect)),
                    Truth::No => {}
                    _ if key == Key::Deletes && !target.effect.recursive && self.keeps_trees() => {}
                    unknown if best.1.is_none() => best = (unknown, Some(&target.effect)),
                    _ => {}
                }
            }
        }
        best
    }

    /// Unknown if a word of `command` that no entry explains names one of its paths.
    pub fn test_mentions(&self, command: &Command, layer: &Layer, context: &Context) -> Truth {
        // `pytest .` names the project, and is not about to remove it.
        let keys = Key::PATHS.into_iter().filter(|key| *key != Key::Deletes || !self.keeps_trees());
        Truth::any(keys.filter(|key| self.has(&[*key])).map(|key| {
            mentions::test(command, key == Key::Deletes, || self.paths(key, layer, context))
        }))
    }

    /// Whether its `deletes` are all directories, which a plain `rm "$file"` cannot remove.
    fn keeps_trees(&self) -> bool {
        self.get(Key::Deletes).iter().all(|line| line.ends_with('/') || line.ends_with("/.git"))
    }

    pub fn paths<'a>(&'a self, key: Key, layer: &Layer, context: &'a Context) -> Paths<'a> {
        Paths::new(self.get(key), Some(&layer.base), context)
    }
}
