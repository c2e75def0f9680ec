//! Token recognition (POSIX 2.3 and bash's additions), in one pass over the text.
//!
//! What a character means in the shell depends on where it stands, so the scanner is recursive.
//! This file has the cursor and the limits. Each of the others scans one level: `statement` calls
//! `command` and `compound`, they call `redirect` and `word`, `word` calls `expansion`, and a
//! substitution leads back to `statement`.

mod command;
mod compound;
mod expansion;
mod redirect;
mod statement;
mod word;

use smol_str::SmolStr;

use self::redirect::PendingHeredoc;
use self::statement::Closer;
use super::token::Token;
use super::{SyntaxError, Tree, Word, is_in_name};
use crate::answer::{Cause, Reason};
use crate::span::Span;
use crate::stack;
use crate::world::Limits;

pub(super) fn scan(source: &str, limits: &Limits, depth: usize) -> Tree {
    let mut shared = Shared::new(limits, depth);
    let list = Scanner::new(source, &mut shared).list(Closer::EndOfText);
    Tree { list, errors: shared.errors }
}

/// The words of a text that has nothing else.
pub(super) fn words(source: &str) -> Option<Vec<Word>> {
    let mut shared = Shared::new(&Limits::default(), 0);
    let mut scanner = Scanner::new(source, &mut shared);
    let words = std::iter::from_fn(|| scanner.next_word()).collect();
    (scanner.peek().is_none() && shared.errors.is_empty()).then_some(words)
}

/// Where the first statement ends, if it is valid.
pub(super) fn end_of_statement(source: &str) -> Option<usize> {
    let mut shared = Shared::new(&Limits::default(), 0);
    let mut scanner = Scanner::new(source, &mut shared);
    scanner.statements(Closer::EndOfText, 1);
    let end = scanner.at;
    shared.errors.is_empty().then_some(end)
}

/// What a scanner shares with those that it starts on rewritten parts of its text.
struct Shared {
    limits: Limits,
    depth: usize,
    steps: usize,
    /// A limit was reached, and the rest of the text is skipped.
    stopped: bool,
    errors: Vec<SyntaxError>,
}

impl Shared {
    fn new(limits: &Limits, depth: usize) -> Shared {
        Shared { limits: *limits, depth, steps: limits.steps, stopped: false, errors: Vec::new() }
    }
}

struct Scanner<'a> {
    /// Ends where the part being scanned ends.
    text: &'a str,
    at: usize,
    /// For a rewritten copy, the span of the original. It stands for every span in the copy.
    origin: Option<Span>,
    /// bash parses this part only when it runs it, as with backticks and heredocs.
    deferred: bool,
    /// Within `$( )`, where a line such as `EOF)` ends a heredoc too.
    in_parentheses: bool,
    heredocs: Vec<PendingHeredoc>,
    /// While a word of a simple command is scanned, the tokens of each substitution in it, which
    /// join the command's skeleton. Any other substitution is parsed as a text of its own.
    substitutions: Option<Vec<Vec<Token>>>,
    shared: &'a mut Shared,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, shared: &'a mut Shared) -> Scanner<'a> {
        Scanner {
            text,
            at: 0,
            origin: None,
            deferred: false,
            in_parentheses: false,
            heredocs: Vec::new(),
            substitutions: None,
            shared,
        }
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// The next byte, after any line continuations.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.rest() {
                [b'\\', b'\n', ..] => self.at += 2,
                rest => return rest.first().copied(),
            }
        }
    }

    /// Takes `expected` if it is next, line continuations aside.
    #[inline]
    fn eat(&mut self, expected: &str) -> bool {
        let start = self.at;
        let found = expected.bytes().all(|byte| {
            let next = self.peek();
            self.at += 1;
            next == Some(byte)
        });
        if !found {
            self.at = start;
        }
        found
    }

    fn sees(&mut self, expected: &str) -> bool {
        let start = self.at;
        let found = self.eat(expected);
        self.at = start;
        found
    }

    /// Takes the first of `choices` that is next.
    fn eat_one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(text, _)| self.eat(text)).map(|&(_, meaning)| meaning)
    }

    /// Takes `keyword` if it is the whole of the next word.
    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let start = self.at;
        let found = self.eat(keyword) && self.peek().is_none_or(word::is_metacharacter);
        if !found {
            self.at = start;
        }
        found
    }

    /// Takes ASCII bytes for as long as `wanted` holds.
    fn eat_while(&mut self, wanted: impl Fn(u8) -> bool) -> SmolStr {
        let start = self.at;
        while self.peek().is_some_and(&wanted) {
            self.at += 1;
        }
        let taken = &self.text[start..self.at];
        if taken.bytes().any(|byte| byte == b'\\') {
            taken.replace("\\\n", "").into()
        } else {
            taken.into()
        }
    }

    fn eat_name(&mut self) -> SmolStr {
        if self.peek().is_some_and(|first| first.is_ascii_digit()) {
            return SmolStr::default();
        }
        self.eat_while(|byte| is_in_name(byte.into()))
    }

    /// Skips blanks and a comment, and gives the next byte.
    #[inline]
    fn skip_blanks(&mut self) -> Option<u8> {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'#') => {
                    self.at += memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len())
                }
                next => return next,
            }
        }
    }

    /// Skips blanks, comments, newlines and the heredocs that follow them, and gives the next byte.
    fn skip_lines(&mut self) -> Option<u8> {
        loop {
            match self.skip_blanks() {
                Some(b'\n') => self.newline(),
                next => return next,
            }
        }
    }

    fn span_from(&self, start: usize) -> Span {
        self.origin.unwrap_or_else(|| Span::new(start, self.at.max(start)))
    }

    /// Scans the text from here to `end` with `scan`, and stops at `end`.
    fn up_to<T>(&mut self, end: usize, scan: impl FnOnce(&mut Self) -> T) -> T {
        let whole = self.text;
        self.text = &whole[..end];
        let result = scan(self);
        self.text = whole;
        self.at = if self.shared.stopped { whole.len() } else { end };
        result
    }

    /// Scans `code`, which bash parses only when it runs it, and which comes from `start..end`.
    fn deferred<T>(
        &mut self,
        code: &str,
        start: usize,
        end: usize,
        scan: impl FnOnce(&mut Scanner) -> T,
    ) -> T {
        let (text, at, origin) = if code.len() == end - start {
            (&self.text[..end], start, self.origin)
        } else {
            (code, 0, self.origin.or(Some(Span::new(start, end))))
        };
        let result =
            scan(&mut Scanner { at, origin, deferred: true, ..Scanner::new(text, self.shared) });
        if self.shared.stopped {
            self.at = self.text.len();
        }
        result
    }

    /// Runs `scan` one level deeper. Past the limit it finds the text at its end.
    fn nested<T>(&mut self, scan: impl FnOnce(&mut Self) -> T) -> T {
        self.descend();
        let result = stack::with_room(self.shared.depth, || scan(self));
        self.shared.depth -= 1;
        result
    }

    fn descend(&mut self) {
        self.shared.depth += 1;
        if self.shared.depth > self.shared.limits.nesting {
            self.stop(Limits::exceeded("nesting", self.shared.limits.nesting));
        }
    }

    #[inline]
    fn spend(&mut self, steps: usize) {
        self.shared.steps = self.shared.steps.saturating_sub(steps);
        if self.shared.steps == 0 {
            self.stop(Limits::exceeded("steps", self.shared.limits.steps));
        }
    }

    #[cold]
    fn stop(&mut self, reason: Reason) {
        let start = std::mem::replace(&mut self.at, self.text.len());
        if !std::mem::replace(&mut self.shared.stopped, true) {
            let span = self.span_from(start);
            self.shared.errors.push(SyntaxError { span, reason });
        }
    }

    #[cold]
    fn error(&mut self, span: Span, problem: &str) {
        const MAX_ERRORS: usize = 100;
        if !self.shared.stopped && self.shared.errors.len() < MAX_ERRORS {
            let cause = if self.deferred { Cause::Code } else { Cause::Syntax };
            self.shared.errors.push(SyntaxError { span, reason: cause.because(problem) });
        }
    }

    /// Takes `closer`, or reports that what began at `start` is never closed.
    fn close(&mut self, closer: &str, start: usize) {
        if !self.eat(closer) {
            self.error(self.span_from(start), &format!("the closing {closer} is missing"));
        }
    }
}
