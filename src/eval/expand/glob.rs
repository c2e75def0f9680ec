//! Pathname expansion, against the disk as earlier commands have left it.

use std::sync::Arc;

use super::fields::Segment;
use super::pattern::{Pattern, has_group};
use crate::answer::Answer;
use crate::eval::Evaluator;
use crate::eval::state::State;
use crate::programs::Surroundings;
use crate::word::{HoleKind, Piece, Shape, Word, WordBuilder};
use crate::world::Entry;

impl Evaluator<'_> {
    /// Adds the paths that `field` matches to `fields`. `false` leaves the field as it is.
    pub(super) fn glob(
        &mut self,
        field: &[Segment],
        fields: &mut Vec<Word>,
        state: &mut State,
    ) -> bool {
        let is_special = |segment: &Segment| matches!(segment, Segment::Literal(word) if word.marked().contains(['*', '?', '[']) || has_group(word.marked()));
        let options = state.shell.options;
        if !field.iter().any(is_special) || options.get("noglob") == Answer::Yes {
            return false;
        }
        let pattern = Pattern::new(field);
        if pattern.as_ref().is_some_and(|pattern| !pattern.is_special()) {
            return false;
        }
        let is_settled = ["noglob", "nullglob", "dotglob"]
            .iter()
            .all(|name| options.get(name) != Answer::Unknown)
            && options.get("nocaseglob") == Answer::No
            && state.shell.env.variable("GLOBIGNORE").is_none();
        let paths =
            pattern.filter(|_| is_settled).and_then(|pattern| self.matching_paths(&pattern, state));
        if options.get("failglob") != Answer::No && paths.as_ref().is_none_or(Vec::is_empty) {
            self.may_drop_line(state);
        }
        match paths {
            Some(paths) if paths.is_empty() => return options.get("nullglob") == Answer::Yes,
            Some(paths) => fields.extend(paths.into_iter().map(Word::from)),
            None => fields.push(outline(field)),
        }
        true
    }

    /// `None` if the disk cannot tell.
    fn matching_paths(&mut self, pattern: &Pattern, state: &mut State) -> Option<Vec<String>> {
        /// More than this many directories would take longer than a hook may.
        const MAX_LISTINGS: usize = 500;
        const STEPS_PER_LISTING: usize = 100;
        let call = self.here(state);
        let disk = self.disk(&call);
        let shows_hidden = state.shell.options.get("dotglob") == Answer::Yes;
        let (mut paths, mut is_listed) = (vec![String::new()], true);
        for (at, component) in pattern.0.split('/').enumerate() {
            let component = Pattern(component.to_owned());
            self.spend(paths.len() * (1 + component.0.len() / 16));
            paths = Some(paths).filter(|_| self.steps.get() > 0)?;
            paths.iter_mut().for_each(|path| path.extend((at > 0).then_some('/')));
            is_listed = component.is_special();
            if !is_listed {
                paths.iter_mut().for_each(|path| path.push_str(&component.literal()));
                continue;
            }
            // `**` crosses directories in zsh, and not in bash.
            if component.0 == "**" || paths.len() > MAX_LISTINGS {
                return None;
            }
            let mut matches = Vec::new();
            for path in paths {
                let names = disk
                    .list(&call.path(&if path.is_empty() { "." } else { &path }.into()))
                    .ok()?
                    .unwrap_or_default();
                self.spend(STEPS_PER_LISTING + names.len());
                for name in names.iter().filter(|name| {
                    shows_hidden || !name.starts_with('.') || component.0.starts_with('.')
                }) {
                    matches.extend(component.matches(name)?.then(|| format!("{path}{name}")));
                }
            }
            paths = matches;
        }
        let last = pattern.0.trim_end_matches('/').rsplit('/').next();
        if matches!(last, Some("*" | ".*" | ".[!.]*" | ".[^.]*" | ".??*")) {
            const MAX_KEPT: usize = 64;
            let globs = Arc::make_mut(self.whole_globs.get_or_insert_default());
            globs.truncate(MAX_KEPT);
            globs.push(paths.iter().map(|path| call.path(&path.as_str().into())).collect());
        }
        let disk = self.disk(&call);
        if is_listed {
            return Some(paths);
        }
        let mut existing = Vec::new();
        for path in paths {
            let entry = disk.entry(&call.path(&path.as_str().into())).ok()?;
            existing.extend(
                entry
                    .is_some_and(|entry| entry == Entry::Directory || !path.ends_with('/'))
                    .then_some(path),
            );
        }
        Some(existing)
    }
}

/// One word that stands for each match of `field`: its text, with a hole for each wildcard.
fn outline(field: &[Segment]) -> Word {
    let mut word = WordBuilder::default();
    let wildcard = Word::hole_of(HoleKind::Wildcard, "*", Shape::Wildcard);
    // After a bracket or a group, nothing more is certain.
    let mut is_open = false;
    for segment in field {
        for piece in segment.word().into_iter().flat_map(Word::pieces) {
            match piece {
                Piece::Hole(hole) if !is_open || hole.shape() == Shape::Words => {
                    word.push_hole(hole.clone())
                }
                Piece::Text(text) if !is_open && matches!(segment, Segment::Literal(_)) => {
                    let certain = text
                        .find(['[', '('])
                        .map(|end| format!("{}*", text[..end].trim_end_matches(['@', '!', '+'])));
                    word.push(
                        &Word::from(
                            certain
                                .as_deref()
                                .unwrap_or(text)
                                .replace("**/", "*")
                                .replace('?', "*"),
                        )
                        .replace("*", &wildcard),
                    );
                    is_open = certain.is_some();
                }
                Piece::Text(text) if !is_open => word.push_str(text),
                _ => {}
            }
        }
    }
    word.finish()
}
