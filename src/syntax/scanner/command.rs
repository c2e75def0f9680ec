//! Simple commands and their assignments.

use super::Scanner;
use super::statement::Pending;
use super::word::{Mode, Parts};
use crate::span::Span;
use crate::syntax::token::{Token, TokenKind, has_heredoc};
use crate::syntax::{Assignment, Command, Kind, Part, Word, declares};

/// What stands before a command's name, or is that name.
enum Leading {
    Assignment(Assignment),
    Word(Word),
}

impl Scanner<'_> {
    /// Scans a simple command, or acts on the reserved word that stands in its place.
    pub(super) fn command(&mut self, pending: &mut Pending) {
        let start = self.at;
        // Without extglob, `!(x)` negates a subshell.
        if self.sees("!(") {
            self.at += 1;
            return self.push(pending, start, TokenKind::Bang);
        }
        let (mut assignments, mut words, mut redirects) =
            (Vec::new(), Vec::<Word>::new(), Vec::new());
        let (mut end, mut substitutions) = (start, Vec::new());
        while self.skip_blanks().is_some() {
            if self.redirect(&mut redirects) {
            } else if let Some(name) = words.first() {
                let word =
                    self.collect_substitutions(&mut substitutions, |this| this.argument(name));
                let Some(word) = word else { break };
                words.push(word);
            } else {
                match self.collect_substitutions(&mut substitutions, Self::leading) {
                    None => break,
                    Some(Leading::Assignment(assignment)) => assignments.push(assignment),
                    Some(Leading::Word(word))
                        if end == start && self.begins_compound(pending, start, &word) =>
                    {
                        return;
                    }
                    Some(Leading::Word(word)) => {
                        words.reserve_exact(8);
                        words.push(word);
                    }
                }
            }
            end = self.at;
        }
        let span = self.origin.unwrap_or(Span::new(start, end));
        let with_heredoc = has_heredoc(&redirects).then(|| std::mem::take(&mut redirects));
        let command = Command { span, kind: Kind::Simple { assignments, words }, redirects };
        pending.tokens.push(Token { span, kind: TokenKind::Command(command, substitutions) });
        if let Some(redirects) = with_heredoc {
            pending.tokens.push(Token { span, kind: TokenKind::Redirects(redirects) });
        }
        self.spend(4);
    }

    /// Runs `scan`, and adds the tokens of each substitution that it meets to `found`.
    #[inline]
    fn collect_substitutions<T>(
        &mut self,
        found: &mut Vec<Vec<Token>>,
        scan: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.substitutions = Some(std::mem::take(found));
        let result = scan(self);
        *found = self.substitutions.take().unwrap_or_default();
        result
    }

    fn begins_compound(&mut self, pending: &mut Pending, start: usize, word: &Word) -> bool {
        if word.bare().is_some_and(|text| self.reserved_word(pending, start, text)) {
            return true;
        }
        let is_function = self.eat_empty_parentheses();
        if is_function {
            self.push(pending, start, TokenKind::Function(word.unquoted().unwrap_or_default()));
        }
        is_function
    }

    fn argument(&mut self, program: &Word) -> Option<Word> {
        let mut word = self.word(Mode::Plain)?;
        if self.peek() == Some(b'(')
            && program
                .bare()
                .is_some_and(|name| declares(name) || matches!(name, "alias" | "eval" | "let"))
            && matches!(word.parts.last(), Some(Part::Text(text)) if text.ends_with('='))
        {
            let array = self.array();
            word.span = word.span.to(array.span);
            word.parts.extend(array.parts);
        }
        Some(word)
    }

    fn leading(&mut self) -> Option<Leading> {
        let start = self.at;
        let after_name = self.rest().iter().find(|byte| !byte.is_ascii_alphanumeric());
        if matches!(after_name, None | Some(b' ')) {
            return self.word(Mode::Plain).map(Leading::Word);
        }
        let name = self.eat_name();
        let mut index = None;
        if !name.is_empty() && self.eat("[") {
            index = Some(self.subscript(start));
        }
        let operator =
            if name.is_empty() { None } else { self.eat_one_of(&[("=", false), ("+=", true)]) };
        if let Some(append) = operator {
            let value = match self.peek() {
                Some(b'(') => self.array(),
                _ => self
                    .word(Mode::Value)
                    .unwrap_or_else(|| Word { span: self.span_from(self.at), ..Word::default() }),
            };
            let span = self.span_from(start);
            return Some(Leading::Assignment(Assignment { span, name, index, append, value }));
        }
        let Some(index) = index else {
            self.at = start;
            return self.word(Mode::Plain).map(Leading::Word);
        };
        // Not an assignment after all, but bash has read the brackets as part of one word.
        let mut parts = Parts::default();
        parts.text(format!("{name}["));
        index.parts.into_iter().for_each(|part| parts.part(part));
        parts.text("]");
        self.parts(Mode::Plain, &mut parts);
        Some(Leading::Word(parts.finish(self.span_from(start))))
    }

    /// Scans from after `[` to after the matching `]`.
    pub(super) fn subscript(&mut self, start: usize) -> Word {
        let index = self.any_word(Mode::Subscript);
        self.close("]", start);
        index
    }

    fn array(&mut self) -> Word {
        let start = self.at;
        self.eat("(");
        let mut elements = Vec::new();
        while self.skip_lines().is_some()
            && let Some(element) = self.word(Mode::Plain)
        {
            elements.push(element);
        }
        self.close(")", start);
        let mut parts = Parts::default();
        parts.part(Part::Array(elements.into()));
        self.parts(Mode::Value, &mut parts);
        parts.finish(self.span_from(start))
    }
}
