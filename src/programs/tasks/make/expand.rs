//! Expands references to variables, and decides conditions where their values are known.
//!
//! Makefile text is a `str`, and expanding it gives a [`Word`]. Some words become makefile text
//! again: the value of `X := …`, or the argument of `$(eval …)`. Each of their holes is then
//! written as a reference to an [`Internal`] variable, much as a shell gets its unknown values.

use super::variables::Origin;
use super::{Make, syntax};
use crate::answer::{Known, Truth};
use crate::programs::tasks::plan::Planner;
use crate::programs::tasks::values::{has_no_known_text, without_unset};
use crate::word::{HOLE, Piece, Word, WordBuilder};

/// A variable that no makefile can name, since its name starts with a NUL.
#[derive(Clone, Debug)]
pub(super) enum Internal {
    /// One hole.
    Value(Word),
    /// The texts that the two arms of an undecided condition gave to a variable.
    Either([String; 2]),
}

impl Make<'_, '_> {
    /// A reference that expands to `variable`.
    pub fn reference_to(&mut self, variable: Internal) -> String {
        self.internals.push(variable);
        format!("$({HOLE}{})", self.internals.len() - 1)
    }

    /// `text` as makefile text, in which its own `$` are references.
    pub fn source(&mut self, text: &Word) -> String {
        let piece = |piece| match piece {
            Piece::Text(known) => String::from(known),
            Piece::Hole(hole) => self.reference_to(Internal::Value(hole.clone().into())),
        };
        text.pieces().map(piece).collect()
    }

    /// Makefile text that expands to `value`.
    pub fn escaped(&mut self, value: &Word) -> String {
        self.source(&value.replace("$", &"$$".into()))
    }

    pub fn expand(&mut self, text: &str) -> Known<Word> {
        self.plan.spend(text.len())?;
        if text.contains('$') {
            self.nested(|make| make.expand_parts(text))
        } else {
            Ok(text.into())
        }
    }

    fn expand_parts(&mut self, mut rest: &str) -> Known<Word> {
        let mut expanded = WordBuilder::default();
        while let Some(at) = rest.find('$') {
            expanded.push(&rest[..at].into());
            let reference;
            (reference, rest) = rest[at..].split_at(syntax::reference_length(&rest[at..]));
            let value = match reference.as_bytes() {
                b"$$" | b"$" => "$".into(),
                [_, b'(' | b'{', ..] => {
                    let inside = &reference[2..];
                    self.reference(inside.strip_suffix([')', '}']).unwrap_or(inside))?
                }
                _ => self.value(&reference[1..].into())?,
            };
            self.plan.spend(value.marked().len() + 8 * value.holes().len())?;
            expanded.push(&value);
        }
        expanded.push(&rest.into());
        Ok(expanded.finish())
    }

    /// What stands between the brackets of `$(…)`.
    fn reference(&mut self, inside: &str) -> Known<Word> {
        if let Some(index) = inside.strip_prefix(HOLE).and_then(|index| index.parse().ok()) {
            return self.internal_value(index);
        }
        if let Some((name, _)) = inside.split_once([' ', '\t', '\\'])
            && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        {
            let arguments = syntax::joined(&inside[name.len()..]);
            if let Some(result) = self.function(name, arguments.trim_start_matches([' ', '\t'])) {
                return result;
            }
        }
        let name = self.expand(inside)?;
        self.map_variants(&name, |make, name| {
            let substitution =
                name.split_once(':').and_then(|(name, rest)| Some((name, rest.split_once('=')?)));
            let Some((name, (from, to))) = substitution else { return make.value(name) };
            let stem = Word::from(if from.marked().contains('%') { "" } else { "%" });
            let value = make.value(&name)?;
            make.apply("patsubst", &[stem.then(from), stem.then(to), value])
        })
    }

    fn internal_value(&mut self, index: usize) -> Known<Word> {
        match self.internals.get(index).cloned() {
            Some(Internal::Value(value)) => Ok(value),
            Some(Internal::Either([one, other])) => {
                // Two uses of the variable get the same hole, so that both take the same arm.
                let values = [self.expand(&one)?, self.expand(&other)?];
                let choice = self.choices.entry((index, values.clone()));
                Ok(choice.or_insert_with(|| self.plan.either(values)).clone())
            }
            None => Ok(Word::unknown("a value in the makefile")),
        }
    }

    /// The value of the variable `name`.
    pub fn value(&mut self, name: &Word) -> Known<Word> {
        let name = without_unset(name);
        let Some(name) = name.known() else {
            return Ok(Word::unknown("a variable of unknown name"));
        };
        if let Some(value) = self.locals.get(name) {
            return Ok(value.clone());
        }
        let variable = self.variable(name);
        match name.as_bytes() {
            [b'@' | b'<' | b'^' | b'?' | b'*' | b'+' | b'|', b'D'] => {
                self.expand(&format!("$(patsubst %/,%,$(dir ${}))", &name[..1]))
            }
            [b'@' | b'<' | b'^' | b'?' | b'*' | b'+' | b'|', b'F'] => {
                self.expand(&format!("$(notdir ${})", &name[..1]))
            }
            _ if variable.origin == Origin::Undefined => Ok(super::variables::unset(name)),
            _ => self.expand(&variable.text),
        }
    }

    /// Whether `test` holds for every text that `text` may be, for none, or for some.
    pub fn decide(&mut self, text: &Word, test: impl Fn(&Word) -> Truth) -> Known<Truth> {
        let mut truths: Vec<_> = self.plan.variants(text)?.iter().map(test).collect();
        truths.dedup();
        Ok(if truths.len() == 1 { truths.remove(0) } else { Truth::Unknown(text.reason()) })
    }

    /// Whether `value` has more than blanks.
    pub fn is_true(&mut self, value: &Word) -> Known<Truth> {
        self.decide(value, |text| match has_no_known_text(text) {
            true if text.known().is_none() => Truth::Unknown(text.reason()),
            is_blank => (!is_blank).into(),
        })
    }

    /// Goes through the two arms of a condition, of which both count if it is not decided.
    ///
    /// `arm` is told whether it is the first one, and whether it counts.
    pub fn branch<T>(
        &mut self,
        condition: Truth,
        mut arm: impl FnMut(&mut Self, bool, bool) -> Known<T>,
    ) -> Known<[T; 2]> {
        if !matches!(condition, Truth::Unknown(_)) {
            let holds = condition == Truth::Yes;
            return Ok([arm(self, true, holds)?, arm(self, false, !holds)?]);
        }
        let base = self.variables.clone();
        self.undecided += 1;
        let one = arm(self, true, true);
        let after = std::mem::replace(&mut self.variables, base.clone());
        let other = arm(self, false, true);
        self.undecided -= 1;
        self.join(&base, &after)?;
        Ok([one?, other?])
    }
}

/// Whether two texts are the same. It is unknown if their holes could make them so.
pub(super) fn are_equal(one: &Word, other: &Word) -> Truth {
    if one.known().is_some() && other.known().is_some() {
        return (one == other).into();
    }
    // Where one has more known text at an end, a hole of the other must make up the rest.
    let starts_fit = |long: &Word, short: &Word| {
        long.prefix().starts_with(short.prefix()) && short.known().is_none()
    };
    let ends_fit = |long: &Word, short: &Word| {
        long.suffix().ends_with(short.suffix()) && short.known().is_none()
    };
    if (starts_fit(one, other) || starts_fit(other, one))
        && (ends_fit(one, other) || ends_fit(other, one))
    {
        Truth::Unknown(one.then(other).reason())
    } else {
        Truth::No
    }
}
