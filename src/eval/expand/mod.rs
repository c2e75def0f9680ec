//! Word expansion, in the shell's order: braces, tilde, parameters and substitutions, splitting, globs.

mod arithmetic;
mod braces;
mod edit;
mod fields;
mod glob;
mod modifiers;
mod parameter;
mod pattern;
mod substitution;
mod tilde;

use std::borrow::Cow;

use self::fields::Segment;
use super::Evaluator;
use super::locate::Wanted;
use super::simple::Expanded;
use super::state::{State, list, unknown_words};
use super::zsh::Difference;
use crate::answer::Answer;
use crate::call::Value;
use crate::names::byte_set;
use crate::span::Span;
use crate::syntax::{self, Part};
use crate::word::{Shape, Word};
use crate::world::Limits;

/// The bytes by which unquoted text may expand.
const EXPANDS: [bool; 256] = byte_set(b"*?[{~($");

/// Where a word stands, which decides what a tilde in it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Argument,
    /// The right side of an assignment, where a tilde is also expanded after a colon.
    Value,
    /// The operand of `${x:-word}`, whose unquoted text is split like any other result.
    Operand,
}

impl Evaluator<'_> {
    /// The words of a simple command. Those of `declare` and its kin may be assignments.
    pub(super) fn expand_command(&mut self, words: &[syntax::Word], state: &mut State) -> Expanded {
        let mut expanded =
            Expanded { argv: Vec::with_capacity(words.len()), ..Expanded::default() };
        let declares = words.first().and_then(syntax::Word::bare).is_some_and(syntax::declares);
        let options = state.shell.options;
        let skips_globs = words.first().and_then(syntax::Word::bare) == Some("noglob");
        for word in words {
            if skips_globs {
                // The commands in a substitution still expand their globs.
                let has_commands = |part: &Part| match part {
                    Part::Parameter(parameter) => !parameter.operands.is_empty(),
                    _ => matches!(part, Part::Substitution(_)),
                };
                state.shell_mut().options.set("noglob", !word.parts().iter().any(has_commands));
            }
            match word.parts() {
                [Part::Text(name), ..] if declares && is_assignment(name) => {
                    self.expand_declaration(word, &mut expanded, state)
                }
                _ => self.expand_word(word, &mut expanded.argv, state),
            }
        }
        if skips_globs {
            state.shell_mut().options = options;
        }
        expanded
    }

    #[inline(never)]
    fn expand_declaration(
        &mut self,
        word: &syntax::Word,
        expanded: &mut Expanded,
        state: &mut State,
    ) {
        if let [Part::Text(name), Part::Array(elements)] = word.parts() {
            expanded.arrays.push((expanded.argv.len(), self.array(elements, state)));
            return expanded.argv.push(self.place.origin.literal(name));
        }
        if braces::may_expand(word) {
            return self.expand_fully(word, &mut expanded.argv, state);
        }
        expanded.argv.push(self.joined(word, Place::Argument, state));
    }

    pub(super) fn expand_words(&mut self, words: &[syntax::Word], state: &mut State) -> Vec<Word> {
        let mut fields = Vec::with_capacity(words.len());
        words.iter().for_each(|word| self.expand_word(word, &mut fields, state));
        fields
    }

    /// The elements of `(...)`.
    pub(super) fn array(&mut self, elements: &[syntax::Word], state: &mut State) -> Value {
        let words = self.expand_words(elements, state);
        let is_subscripted = |element: &syntax::Word| matches!(element.parts(), [Part::Text(text), ..] if text.starts_with('['));
        if elements.iter().any(is_subscripted) { Value::unknown_list() } else { list(words) }
    }

    #[inline]
    fn expand_word(&mut self, word: &syntax::Word, fields: &mut Vec<Word>, state: &mut State) {
        self.spend(1);
        match word.parts() {
            [Part::Quoted(text)] => fields.push(self.place.origin.literal(text)),
            [Part::Text(text)]
                if !text.bytes().any(|byte| EXPANDS[usize::from(byte)])
                    && !text.starts_with('=')
                    && state.shell.options.get("extendedglob") == Answer::No =>
            {
                fields.push(self.place.origin.literal(text));
            }
            _ => self.expand_fully(word, fields, state),
        }
    }

    #[inline(never)]
    fn expand_fully(&mut self, word: &syntax::Word, fields: &mut Vec<Word>, state: &mut State) {
        let word = &*self.in_dialect(word, state);
        if self.names_program(word, state) {
            let text = self.without_choices(|this| this.expand_text(word, state));
            return fields.push(self.program_path(&text, state));
        }
        if braces::has_computed_bound(word) && self.as_zsh(Difference::Language, state) {
            self.expand_for_effects(word, state);
            return fields.push(unknown_words(self.written(word.span)));
        }
        let braced;
        // After zsh's `emulate sh`, braces are text.
        let may_be_text = state.shell.options.get("zsh") == Answer::Unknown;
        let words = if braces::may_expand(word)
            && !(may_be_text && self.combinations.choose(2) == Some(1))
        {
            // Half the budget is kept back, so that the commands after a blow-up are still seen.
            let (allowed, mut left) = (self.budget.steps.get() / 2, self.budget.steps.get() / 2);
            let words = braces::expand(word, &mut left);
            self.spend(allowed - left);
            let Some(words) = words else {
                self.gap(word.span, Limits::exceeded("steps", self.context.limits().steps));
                self.expand_for_effects(word, state);
                return fields.push(unknown_words(self.written(word.span)));
            };
            braced = words;
            &braced[..]
        } else {
            std::slice::from_ref(word)
        };
        let (first, mut is_split) = (fields.len(), false);
        for word in words {
            let mut segments = Vec::new();
            self.segments(word.parts(), Place::Argument, &mut segments, state);
            self.check_groups(word, state);
            is_split |= self.split_into(segments, fields, state) > 1;
        }
        // zsh expands braces after it has split the word: with `a=(1 2)`, `$a{x,y}` is `1 2x 2y`.
        if is_split && words.len() > 1 && self.as_zsh(Difference::Detail, state) {
            fields.truncate(first);
            fields.push(unknown_words(self.written(word.span)));
        }
    }

    /// `word`, split into parts as the shell of this round splits it.
    fn in_dialect<'w>(&mut self, word: &'w syntax::Word, state: &State) -> Cow<'w, syntax::Word> {
        let ends_quote = |span: Span| self.written(Span::new(span.end(), span.end() + 1)) == "\"";
        match syntax::zsh::reread(word, &ends_quote) {
            Some(other) if self.as_zsh(Difference::Language, state) => {
                // After `emulate sh` and the like, one part may be read zsh's way and the next not.
                let is_mixed = state.shell.options.get("zsh") == Answer::Unknown
                    && self.combinations.choose(2) != Some(0);
                Cow::Owned(if is_mixed { syntax::zsh::opaque(word) } else { other })
            }
            _ => Cow::Borrowed(word),
        }
    }

    /// Whether `word` is zsh's `=git` in this round. Claude Code switches that off, so both ways count.
    fn names_program(&mut self, word: &syntax::Word, state: &State) -> bool {
        let [Part::Text(first), rest @ ..] = word.parts() else { return false };
        let is_name = |name: &str| {
            name.starts_with(char::is_alphanumeric) || name.is_empty() && !rest.is_empty()
        };
        first.strip_prefix('=').is_some_and(is_name)
            && self.may_be_zsh(state)
            && self.combinations.choose(2) == Some(1)
    }

    /// The path for `=git`.
    fn program_path(&mut self, word: &Word, state: &mut State) -> Word {
        let (name, call) = (word.slice(1..), self.here(state));
        let found = self.search_path(&name, &call, Wanted::Executable);
        found.unwrap_or_else(|| Word::unknown("a directory on PATH").then("/").then(name))
    }

    /// The right side of an assignment: one word, never split or globbed.
    pub(super) fn expand_value(&mut self, word: &syntax::Word, state: &mut State) -> Word {
        self.joined(word, Place::Value, state)
    }

    /// A heredoc, a here-string or an expression: one word, never split or globbed.
    pub(super) fn expand_text(&mut self, word: &syntax::Word, state: &mut State) -> Word {
        self.joined(word, Place::Argument, state)
    }

    /// Expands a word whose value is not needed, for what its substitutions run and assign.
    pub(super) fn expand_for_effects(&mut self, word: &syntax::Word, state: &mut State) {
        self.without_choices(|this| this.expand_text(word, state));
    }

    fn joined(&mut self, word: &syntax::Word, place: Place, state: &mut State) -> Word {
        if let [Part::Quoted(text)] = word.parts() {
            return self.place.origin.literal(text);
        }
        let (word, mut segments) = (self.in_dialect(word, state), Vec::new());
        self.segments(word.parts(), place, &mut segments, state);
        let mut space = Word::from(" ");
        // zsh joins the elements of any array by the first character of `IFS`. bash does so after
        // some operators, in some places.
        if state.shell.env.variable("IFS").is_some()
            && segments.iter().any(|segment| segment.word().is_none())
        {
            let is_operated =
                |part: &Part| matches!(part, Part::Parameter(it) if it.operator.is_some());
            if self.as_zsh(Difference::Splitting, state) {
                space = self.joiner(state).unwrap_or_else(|| Word::variable("IFS"));
            } else if word.parts().iter().any(is_operated) {
                space = Word::variable("IFS");
            }
        }
        // A hole that may be no word at all takes in the separators around it.
        let may_vanish = |at: usize| segments.get(at).is_some_and(Segment::may_vanish);
        let mut words = segments.iter().enumerate().filter_map(|(at, segment)| {
            segment.word().or_else(|| {
                (!may_vanish(at + 1) && !may_vanish(at.wrapping_sub(1))).then_some(&space)
            })
        });
        let joined = if segments.len() == 1 {
            words.next().cloned().unwrap_or_default()
        } else {
            self.concat(words, "")
        };
        if self.names_program(&word, state) {
            return self.program_path(&joined, state);
        }
        if joined.is_single() { joined } else { joined.with_open_holes(Shape::Text) }
    }

    /// Expands each part, and keeps apart what was quoted and what was not.
    fn segments(
        &mut self,
        parts: &[Part],
        place: Place,
        segments: &mut Vec<Segment>,
        state: &mut State,
    ) {
        for (at, part) in parts.iter().enumerate() {
            self.spend(1);
            match part {
                Part::Quoted(text) => {
                    segments.push(Segment::Quoted(self.place.origin.literal(text)))
                }
                Part::Text(_) => self.unquoted_text(parts, at, place, segments, state),
                Part::Parameter(parameter) => self.parameter(parameter, segments, state),
                Part::Substitution(substitution) => {
                    segments.push(self.substitution(substitution, state))
                }
                Part::Arithmetic(arithmetic) => {
                    let evaluate = |this: &mut Self| this.arithmetic(&arithmetic.expression, state);
                    let number = self.deeper(arithmetic.span, evaluate).flatten();
                    let unknown = || Word::hole(self.written(arithmetic.span), Shape::Number);
                    segments.push(Segment::Quoted(
                        number.map_or_else(unknown, |number| number.to_string().into()),
                    ));
                }
                Part::Operation(_) | Part::Block(_) => {
                    for (at, word) in self.powershell_words(part, state).into_iter().enumerate() {
                        segments.extend((at > 0).then_some(Segment::Boundary));
                        segments.push(Segment::Quoted(word));
                    }
                }
                // Outside an assignment, as after `eval`, an array is its text.
                Part::Array(elements) => {
                    let words = self.expand_words(elements, state);
                    segments.push(Segment::Quoted(
                        Word::from("(").then(self.concat(&words, " ")).then(")"),
                    ));
                }
            }
        }
    }
}

/// Whether unquoted `text` starts like `name=`, `name+=` or `name[`.
fn is_assignment(text: &str) -> bool {
    text.split_once(['=', '['])
        .is_some_and(|(name, _)| syntax::is_name(name.strip_suffix('+').unwrap_or(name)))
}
