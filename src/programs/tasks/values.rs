//! The values in task files, parts of which only a run would tell.
//!
//! A value is a [`Word`]. Runners paste values into shell code, where an ordinary hole could hold
//! any command, and would make every recipe that uses `$(VERSION)` unknown. So task files have
//! holes of their own kinds, which say more:
//!
//! - [`HoleKind::TaskData`] and [`HoleKind::FileList`] hold arguments, and no shell syntax.
//! - [`HoleKind::Unset`] is a variable that nothing sets, and is most likely empty.
//! - [`HoleKind::Choice`] is one of a few texts, as after an `ifdef` that cannot be decided. The
//!   texts are kept in the [`Plan`], so such a hole is replaced before a value leaves the runner.

use std::collections::VecDeque;

use smol_str::SmolStr;

use super::plan::Plan;
use super::script;
use crate::answer::{Cause, Known, Truth};
use crate::word::{HOLE, Hole, HoleKind, Piece, Shape, Word, WordBuilder};

/// What a [`HoleKind::Choice`] stands for.
pub(super) struct Choice {
    texts: Vec<Word>,
    may_be_code: bool,
}

/// An unknown value that holds no shell syntax.
pub(super) fn data(label: &str) -> Word {
    Word::hole_of(HoleKind::TaskData, label, Shape::Text)
}

/// Neither yes nor no, because of a value that only a run would give.
pub(super) fn doubtful(why: impl Into<SmolStr>) -> Truth {
    Truth::Unknown(Cause::Value.because(why))
}

/// `text` with each hole replaced by what `replace` gives for it.
pub(super) fn map_holes(text: &Word, mut replace: impl FnMut(&Hole) -> Word) -> Word {
    if text.known().is_some() {
        return text.clone();
    }
    let mut result = WordBuilder::default();
    for piece in text.pieces() {
        match piece {
            Piece::Text(known) => result.push_str(known),
            Piece::Hole(hole) => result.push(&replace(hole)),
        }
    }
    result.finish()
}

/// `text` as it is if the variables that nothing sets are empty.
pub(super) fn without_unset(text: &Word) -> Word {
    map_holes(text, |hole| match hole.kind() {
        HoleKind::Unset => Word::default(),
        _ => hole.clone().into(),
    })
}

/// The parts of `text` between blanks.
pub(super) fn words(text: &Word) -> Vec<Word> {
    let mut words = text.split_where(|c| c.is_ascii_whitespace());
    words.retain(|word| !word.is(""));
    words
}

pub(super) fn trimmed(text: &Word) -> Word {
    let end = text.marked().trim_end();
    text.slice(end.len() - end.trim_start().len()..end.len())
}

/// Whether `text` has nothing but blanks and holes.
pub(super) fn has_no_known_text(text: &Word) -> bool {
    text.marked().chars().all(|c| c == HOLE || c.is_whitespace())
}

/// Whether each text is empty or starts a new word, as what `+=` adds does.
pub(super) fn only_add_words(texts: &[Word]) -> bool {
    texts.iter().all(|text| text.is("") || text.marked().starts_with(' '))
}

impl Plan<'_> {
    /// A value that is one of `texts`.
    pub fn either(&mut self, texts: impl IntoIterator<Item = Word>) -> Word {
        let mut texts: Vec<_> = texts.into_iter().collect();
        texts.dedup();
        if texts.len() <= 1 {
            return texts.pop().unwrap_or_default();
        }
        let label = "a conditional value";
        let Ok(index) = self.choices.len().try_into() else { return Word::unknown(label) };
        let may_be_code = texts.iter().any(|text| self.may_have_operator(text));
        self.choices.push(Choice { texts, may_be_code });
        Word::hole_of(HoleKind::Choice(index), label, Shape::Text)
    }

    /// The result of a function that is not worked out. It is data if its arguments are.
    pub fn computed_from(&self, label: &str, args: &[Word]) -> Word {
        let may_be_code = args.iter().any(|arg| self.may_have_operator(arg));
        if may_be_code { Word::unknown(label) } else { data(label) }
    }

    fn choice(&self, hole: &Hole) -> Option<&Choice> {
        let HoleKind::Choice(index) = hole.kind() else { return None };
        self.choices.get(usize::from(index))
    }

    /// The texts that `hole` may be, if it is a choice.
    pub fn alternatives(&self, hole: &Hole) -> Option<&[Word]> {
        self.choice(hole).map(|choice| &choice.texts[..])
    }

    /// Whether `hole` may stand for shell syntax, and not only for arguments.
    pub fn may_be_code(&self, hole: &Hole) -> bool {
        match hole.kind() {
            HoleKind::TaskData | HoleKind::FileList | HoleKind::Unset => false,
            _ => self.choice(hole).map_or(hole.shape() >= Shape::Text, |choice| choice.may_be_code),
        }
    }

    fn may_have_operator(&self, text: &Word) -> bool {
        text.marked().contains([';', '&', '|', '`', '<', '>', '\n'])
            || text.marked().contains("$(")
            || text.holes().iter().any(|hole| self.may_be_code(hole))
    }

    /// `hole` as it is outside the runner, where choices mean nothing.
    pub fn plain_hole(&self, hole: &Hole) -> Word {
        match self.choice(hole) {
            Some(choice) if choice.may_be_code => Word::unknown(hole.source()),
            Some(_) => data(hole.source()),
            None => hole.with_shape(hole.shape().min(Shape::Text)).into(),
        }
    }

    /// `text` as a path, an argument or the value of an environment variable.
    pub fn plain(&self, text: &Word) -> Word {
        map_holes(&without_unset(text), |hole| self.plain_hole(hole))
    }

    /// The texts that `text` may be. If there are many, only the choices that decide which
    /// programs run are made, and the others become unknown values.
    pub fn variants(&mut self, text: &Word) -> Known<Vec<Word>> {
        if first_choice(text, self).is_none() {
            return Ok(vec![text.clone()]);
        }
        let all = self.choose(text, first_choice)?;
        if all.iter().all(|text| first_choice(text, self).is_none()) {
            return Ok(all);
        }
        let few = self.choose(text, script::choice_of_program)?;
        let unknown = |hole: &Hole| match self.alternatives(hole) {
            Some(texts) if only_add_words(texts) => Word::from(" ").then(self.plain_hole(hole)),
            _ => self.plain_hole(hole),
        };
        Ok(few.iter().map(|text| map_holes(text, unknown)).collect())
    }

    /// Makes each choice that `next` finds in every way, as long as that gives only a few texts.
    fn choose(&mut self, text: &Word, next: fn(&Word, &Plan) -> Option<Hole>) -> Known<Vec<Word>> {
        const MAX_VARIANTS: usize = 16;
        let (mut done, mut pending) = (Vec::new(), VecDeque::from([text.clone()]));
        while let Some(text) = pending.pop_front() {
            self.spend(text.marked().len())?;
            let choice = next(&text, self);
            let texts = choice.as_ref().and_then(|hole| self.alternatives(hole)).unwrap_or(&[]);
            if texts.is_empty() || done.len() + pending.len() + texts.len() > MAX_VARIANTS {
                if !done.contains(&text) {
                    done.push(text);
                }
                continue;
            }
            for chosen in texts {
                self.spend(text.holes().len().saturating_mul(16 + chosen.marked().len()))?;
                pending.push_back(map_holes(&text, |hole| match choice.as_ref() == Some(hole) {
                    true => chosen.clone(),
                    false => hole.clone().into(),
                }));
            }
        }
        Ok(done)
    }
}

fn first_choice(text: &Word, plan: &Plan) -> Option<Hole> {
    text.holes().iter().find(|hole| plan.choice(hole).is_some()).cloned()
}
