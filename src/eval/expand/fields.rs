//! Field splitting.

use crate::call::Value;
use crate::eval::Evaluator;
use crate::eval::state::{State, unknown_words};
use crate::eval::zsh::Difference;
use crate::word::{HOLE, Shape, Word};

const GLOB_CHARACTERS: [char; 4] = ['*', '?', '[', '\\'];

/// An expanded part of a word.
#[derive(Clone, Debug)]
pub(super) enum Segment {
    /// Neither split nor globbed. Even when it is empty, it makes a field.
    Quoted(Word),
    /// Unquoted text as written: globbed, but not split.
    Literal(Word),
    /// The unquoted value of a parameter. bash splits and globs it, and zsh does neither.
    Expanded(Word),
    /// The unquoted output of a command. Both shells split it, and only bash globs it.
    Output(Word),
    /// The unquoted text in `${x:-text}`. Both shells glob it, and only bash splits it.
    Operand(Word),
    /// Between two elements of `"$@"`.
    Boundary,
    /// Between two elements of a bare `$@`: this separator if the word is split, or else a blank.
    Separator(Word),
}

impl Segment {
    pub fn result(word: Word, quoted: bool) -> Segment {
        if quoted { Segment::Quoted(word) } else { Segment::Expanded(word) }
    }

    /// Whether it is only holes that may be no word at all.
    pub fn may_vanish(&self) -> bool {
        self.word()
            .is_some_and(|word| !word.is_single() && word.marked().chars().all(|c| c == HOLE))
    }

    pub fn word(&self) -> Option<&Word> {
        match self {
            Segment::Quoted(word)
            | Segment::Literal(word)
            | Segment::Expanded(word)
            | Segment::Output(word)
            | Segment::Operand(word) => Some(word),
            Segment::Boundary | Segment::Separator(_) => None,
        }
    }
}

impl Evaluator<'_> {
    /// The characters at which results are split, or `None` if they are not known.
    pub(in crate::eval) fn separators(&mut self, state: &mut State) -> Option<Word> {
        match state.shell.env.variable("IFS").is_some().then(|| self.value("IFS", state)) {
            None | Some(Value::Unset) => Some(" \t\n".into()),
            Some(Value::Text(word)) if word.known().is_some() => Some(word),
            Some(_) => None,
        }
    }

    /// What `"$*"` puts between its words: the first of the separators, if there is one.
    pub(super) fn joiner(&mut self, state: &mut State) -> Option<Word> {
        Some(self.separators(state)?.marked().chars().take(1).collect::<String>().into())
    }

    /// `segment`, marked as not to be split if zsh reads it in this round.
    pub(super) fn in_shell(&mut self, segment: Segment, state: &State) -> Segment {
        let mut stays_whole = |word: &Word| {
            let is_special = |c: char| c.is_ascii_whitespace() || GLOB_CHARACTERS.contains(&c);
            let has_own_separators = state.shell.env.variable("IFS").is_some();
            word.marked().contains(|c| c != HOLE && (has_own_separators || is_special(c)))
                && self.as_zsh(Difference::Splitting, state)
        };
        match segment {
            Segment::Expanded(word) if stays_whole(&word) => Segment::Quoted(word),
            Segment::Operand(word) if stays_whole(&word) => Segment::Literal(word),
            other => other,
        }
    }

    /// Splits and globs one word's segments, and adds the results to `fields`. It gives their
    /// number before globbing.
    #[inline(never)]
    pub(super) fn split_into(
        &mut self,
        segments: Vec<Segment>,
        fields: &mut Vec<Word>,
        state: &mut State,
    ) -> usize {
        let (mut field, mut count) = (Vec::new(), 0);
        // Blanks have just ended a field, so a separator such as a comma does not end another.
        let mut after_blanks = false;
        for segment in without_doubtful_boundaries(segments) {
            let segment = self.in_shell(segment, state);
            let is_globbed = !matches!(&segment, Segment::Output(word)
                if word.marked().contains(GLOB_CHARACTERS) && self.as_zsh(Difference::Splitting, state));
            let word = match segment {
                Segment::Expanded(word)
                | Segment::Output(word)
                | Segment::Operand(word)
                | Segment::Separator(word) => word,
                Segment::Literal(word) if word.is("") => continue,
                Segment::Boundary => {
                    count += self.finish_field(&mut field, fields, state);
                    continue;
                }
                whole => {
                    field.push(whole);
                    after_blanks = false;
                    continue;
                }
            };
            self.spend(word.marked().len() / 2);
            let Some(separators) = self.separators(state).filter(|_| self.has_steps()) else {
                field.push(Segment::Quoted(unknown_words("text split by an unknown IFS")));
                continue;
            };
            let word = word.with_open_holes(Shape::Words);
            let is_separator = |c| separators.marked().contains(c);
            let mut found = word.marked().matches(is_separator);
            for piece in word.split_where(is_separator) {
                if !piece.is("") {
                    field.push(if is_globbed { Segment::Literal } else { Segment::Quoted }(piece));
                    after_blanks = false;
                }
                match found.next() {
                    None => break,
                    Some(" " | "\t" | "\n") => after_blanks |= !field.is_empty(),
                    Some(_) if !std::mem::take(&mut after_blanks) => {
                        field.push(Segment::Quoted(Word::default()))
                    }
                    Some(_) => {}
                }
                count += self.finish_field(&mut field, fields, state);
            }
            // To zsh, a last separator such as a comma starts another field.
            if word.marked().trim_end_matches([' ', '\t', '\n']).ends_with(is_separator)
                && self.as_zsh(Difference::Detail, state)
            {
                field.push(Segment::Quoted(Word::default()));
            }
        }
        count + self.finish_field(&mut field, fields, state)
    }

    /// Gives the number of fields that it has finished: one, or none if `field` is empty.
    fn finish_field(
        &mut self,
        field: &mut Vec<Segment>,
        fields: &mut Vec<Word>,
        state: &mut State,
    ) -> usize {
        if field.is_empty() {
            return 0;
        }
        self.spend(1);
        if !self.glob(field, fields, state) {
            fields.push(match &field[..] {
                [only] => only.word().cloned().unwrap_or_default(),
                _ => self.concat(field.iter().filter_map(Segment::word), ""),
            });
        }
        field.clear();
        1
    }
}

/// In `"<$@>"`, the `>` joins the last word that is really there. If `$@` is `a` and then any number
/// of unknown words, that may be `a`. So the boundary after `a` is dropped, and the hole covers it.
fn without_doubtful_boundaries(mut segments: Vec<Segment>) -> Vec<Segment> {
    let may_vanish = Segment::may_vanish;
    if !segments.iter().any(may_vanish) {
        return segments;
    }
    let count = segments.len();
    // Once for the text before the list, and once in reverse for the text after it.
    for _ in 0..2 {
        // Whether only such holes lie between here and the text that is attached to them.
        let (mut is_attached, mut after_text) = (false, false);
        segments.retain(|segment| {
            let is_boundary = matches!(segment, Segment::Boundary);
            is_attached = if may_vanish(segment) {
                is_attached || after_text
            } else {
                is_boundary && is_attached
            };
            after_text = !is_boundary && !may_vanish(segment);
            !(is_boundary && is_attached)
        });
        segments.reverse();
    }
    // A glob's matches stand in for the boundary only if they may be any words.
    let has_lost_boundary = segments.len() < count;
    for segment in segments.iter_mut().filter(|it| has_lost_boundary && it.may_vanish()) {
        if let Segment::Quoted(word) = segment {
            *word = word.with_open_holes(Shape::Words);
        }
    }
    segments
}
