//! Pathname expansion, against the disk as earlier commands have left it.

use std::sync::Arc;

use super::fields::Segment;
use super::pattern::{has_group, pattern_of};
use crate::answer::Answer;
use crate::eval::Evaluator;
use crate::eval::state::State;
use crate::fs::{Globbing, Pattern};
use crate::syntax::{self, Part};
use crate::word::{HoleKind, Piece, Shape, Word, WordBuilder};

impl Evaluator<'_> {
    /// Adds the paths that `field` matches to `fields`. `false` leaves the field as it is.
    pub(super) fn glob(
        &mut self,
        field: &[Segment],
        fields: &mut Vec<Word>,
        state: &mut State,
    ) -> bool {
        let has_wildcard = |text: &str| text.contains(['*', '?', '[']) || has_group(text);
        let is_special =
            |it: &Segment| matches!(it, Segment::Literal(it) if has_wildcard(it.marked()));
        let options = state.shell.options;
        if options.get("noglob") == Answer::Yes {
            return false;
        }
        if options.get("extendedglob") != Answer::No
            && let Some(outline) = extended_outline(field)
        {
            fields.push(outline);
            return true;
        }
        if !field.iter().any(is_special) {
            return false;
        }
        let pattern = pattern_of(field);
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
        // No match is an error under bash's `failglob`, and by default in zsh.
        let may_match_nothing = paths.as_ref().is_none_or(Vec::is_empty);
        if may_match_nothing && options.get("failglob") != Answer::No {
            self.may_drop_line(state);
        } else if may_match_nothing && options.get("nullglob") != Answer::Yes {
            self.may_abort(state);
        }
        match paths {
            Some(paths) if paths.is_empty() => return options.get("nullglob") == Answer::Yes,
            Some(paths) => fields.extend(paths.into_iter().map(Word::from)),
            None => fields.push(outline(field)),
        }
        true
    }

    /// Notes what the parentheses in a glob may do beyond picking files.
    ///
    /// In bash without `extglob` they are a syntax error, and zsh has qualifiers such as `*(e,code,)`.
    pub(super) fn check_groups(&mut self, word: &syntax::Word, state: &State) {
        if word.parts().iter().any(|part| matches!(part, Part::Text(it) if has_group(it))) {
            self.may_exit(state);
        }
        let Some(Part::Text(last)) = word.parts().last() else { return };
        let Some(inside) = last.strip_suffix(')') else { return };
        let (before, qualifiers) = inside.rsplit_once('(').unwrap_or(("", "e"));
        let is_group = before.ends_with(['@', '!', '+']) || qualifiers.contains('|');
        if !is_group && qualifiers.contains([':', 'e', 'P']) && self.may_be_zsh(state) {
            self.zsh_gap(word.span, "glob qualifier");
        }
    }

    /// What `pattern` matches, with or without `hidden` names, or else `pattern` itself.
    pub(in crate::eval) fn matches(
        &mut self,
        pattern: Word,
        hidden: bool,
        state: &State,
    ) -> Vec<Word> {
        let (mut fields, mut state) = (Vec::new(), state.clone());
        if hidden {
            state.shell_mut().options.set("dotglob", true);
        }
        let is_glob = self.glob(&[Segment::Literal(pattern.clone())], &mut fields, &mut state);
        if is_glob { fields } else { vec![pattern] }
    }

    /// `None` if the disk cannot tell.
    fn matching_paths(&mut self, pattern: &Pattern, state: &mut State) -> Option<Vec<String>> {
        let call = self.here(state);
        let hidden = state.shell.options.get("dotglob") == Answer::Yes;
        let paths =
            self.files(&call).glob(pattern, &call.cwd, Globbing { hidden, deep: false }).ok()?;
        let last = pattern.0.trim_end_matches('/').rsplit('/').next();
        if matches!(last, Some("*" | ".*" | ".[!.]*" | ".[^.]*" | ".??*")) {
            const MAX_KEPT: usize = 64;
            let globs = Arc::make_mut(self.past.whole_globs.get_or_insert_default());
            globs.truncate(MAX_KEPT);
            globs.push(paths.iter().map(|path| call.path(&path.as_str().into())).collect());
        }
        Some(paths)
    }
}

/// What `field` may match if it has an operator of zsh's `extendedglob`: `^a`, `a~b`, `a#` or `(#i)`.
fn extended_outline(field: &[Segment]) -> Option<Word> {
    let mut text = Word::default();
    for segment in field {
        let word = segment.word()?;
        let operator =
            word.marked().find(['^', '~', '#']).filter(|_| matches!(segment, Segment::Literal(_)));
        if let Some(at) = operator {
            let head = text.then(word.slice(..at));
            let plain = head.prefix().split(['*', '?', '[', '(']).next()?;
            let directory = plain.rfind('/').map_or("", |slash| &plain[..=slash]);
            return Some(Word::from(directory).then(wildcard()));
        }
        text = text.then(word);
    }
    None
}

fn wildcard() -> Word {
    Word::hole_of(HoleKind::Wildcard, "*", Shape::Wildcard)
}

/// One word that stands for each match of `field`: its text, with a hole for each wildcard.
fn outline(field: &[Segment]) -> Word {
    let mut word = WordBuilder::default();
    // After a bracket or a group, nothing more is certain.
    let mut is_open = false;
    for segment in field {
        for piece in segment.word().into_iter().flat_map(Word::pieces) {
            match piece {
                Piece::Hole(hole) if !is_open || hole.shape() == Shape::Words => {
                    word.push_hole(hole.clone())
                }
                Piece::Text(text) if !is_open && matches!(segment, Segment::Literal(_)) => {
                    let end = text.find(['[', '(']);
                    let head = end.map(|end| text[..end].trim_end_matches(['@', '!', '+']));
                    let text = head.map_or(text.into(), |head| format!("{head}*"));
                    let text = Word::from(text.replace("**/", "*").replace('?', "*"));
                    word.push(&text.replace("*", &wildcard()));
                    is_open = end.is_some();
                }
                Piece::Text(text) if !is_open => word.push_str(text),
                _ => {}
            }
        }
    }
    word.finish()
}
