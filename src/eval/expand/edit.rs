//! The operators of `${ }` that rewrite known text.

use std::ops::Range;

use crate::fs::Pattern;
use crate::syntax::Operator;
use crate::word::Word;

/// An operator with its expanded operands.
#[derive(Debug)]
pub(super) struct Edit {
    operator: Operator,
    pattern: Pattern,
    /// The pattern's text, if it has no special characters.
    literal: Option<String>,
    replacement: Word,
}

/// A match, or none. The `None` around it means that the pattern could not be tried.
type Search = Option<Option<Range<usize>>>;

impl Edit {
    pub fn new(operator: Operator, pattern: Pattern, replacement: Word) -> Edit {
        Edit {
            operator,
            literal: (!pattern.is_special()).then(|| pattern.literal()),
            pattern,
            replacement,
        }
    }

    /// The steps that [`Edit::apply`] takes on `text`.
    pub fn cost(&self, text: &str) -> usize {
        let tries = if self.is_worked_out(text) && self.literal.is_none() { text.len() } else { 1 };
        text.len()
            .saturating_mul(tries + self.pattern.0.len() / 8 + self.replacement.marked().len())
            / 16
    }

    fn is_worked_out(&self, text: &str) -> bool {
        /// Trying a pattern on every part of a text takes cubic time.
        const MAX_SEARCHED_LENGTH: usize = 512;
        // Since bash 5.2, `&` in a replacement is the match.
        (self.literal.is_some() || text.len() <= MAX_SEARCHED_LENGTH)
            && !self.replacement.marked().contains('&')
    }

    /// `text` after the edit, or `None` if that is not worked out.
    pub fn apply(&self, text: &str) -> Option<Word> {
        if !self.is_worked_out(text) {
            return None;
        }
        let cuts = || (0..=text.len()).filter(|&at| text.is_char_boundary(at));
        let (heads, tails) = (cuts().map(|at| 0..at), cuts().rev().map(|at| at..text.len()));
        let found = match self.operator {
            Operator::TrimStart { longest: false } => self.first(text, heads)?,
            Operator::TrimStart { longest: true } | Operator::ReplaceStart => {
                self.first(text, heads.rev())?
            }
            Operator::TrimEnd { longest: false } => self.first(text, tails)?,
            Operator::TrimEnd { longest: true } | Operator::ReplaceEnd => {
                self.first(text, tails.rev())?
            }
            Operator::ReplaceFirst | Operator::ReplaceAll => return self.replace(text),
            Operator::Upper { all } => return self.change_case(text, all, str::to_uppercase),
            Operator::Lower { all } => return self.change_case(text, all, str::to_lowercase),
            Operator::Transform if self.pattern.0 == "Q" => {
                return Some(format!("'{}'", text.replace('\'', r"'\''")).into());
            }
            _ => return None,
        };
        Some(found.map_or_else(
            || text.into(),
            |found| {
                Word::from(&text[..found.start]).then(&self.replacement).then(&text[found.end..])
            },
        ))
    }

    /// The first of the `parts` of `text` that matches.
    fn first(&self, text: &str, parts: impl Iterator<Item = Range<usize>>) -> Search {
        for part in parts {
            let candidate = &text[part.clone()];
            if self.literal.as_ref().map_or_else(
                || self.pattern.matches(candidate),
                |literal| Some(literal == candidate),
            )? {
                return Some(Some(part));
            }
        }
        Some(None)
    }

    fn replace(&self, text: &str) -> Option<Word> {
        let (mut kept, mut copied) = (Vec::new(), 0);
        for (from, _) in text.char_indices() {
            if from < copied || self.operator == Operator::ReplaceFirst && !kept.is_empty() {
                continue;
            }
            let ends = self
                .literal
                .as_ref()
                .map_or(from..=text.len(), |literal| from + literal.len()..=from + literal.len());
            let parts =
                ends.rev().filter(|&to| to > from && text.is_char_boundary(to)).map(|to| from..to);
            if let Some(found) = self.first(text, parts)? {
                kept.push(Word::from(&text[copied..from]));
                copied = found.end;
            }
        }
        kept.push(text[copied..].into());
        let replaced = Word::join(&kept, self.replacement.known()?);
        // Whether a pattern matches an empty value differs between versions of bash.
        (self.literal.is_some() || !text.is_empty()).then_some(replaced)
    }

    fn change_case(&self, text: &str, all: bool, change: fn(&str) -> String) -> Option<Word> {
        let (changed, kept) =
            text.split_at_checked(if all { text.len() } else { text.len().min(1) })?;
        (self.pattern.0.is_empty() && text.is_ascii()).then(|| Word::from(change(changed) + kept))
    }
}
