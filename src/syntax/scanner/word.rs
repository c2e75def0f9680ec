//! Words: where they end, and their quotes and escapes.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::Scanner;
use crate::names::byte_set;
use crate::span::Span;
use crate::syntax::{Arithmetic, Part, Substitution, SubstitutionKind, Word};

/// Where unquoted or quoted text stands, which decides what ends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// A word of a command.
    Plain,
    /// The right side of an assignment.
    Value,
    /// The right side of `=~`, where parentheses and `|` are text.
    Regex,
    /// Between the parentheses of an extended glob or a zsh qualifier.
    Group,
    /// Up to the matching `]`.
    Subscript,
    /// After the operator of `${ }`, up to `}` or the given byte.
    Operand { stop: u8 },
    /// The same for `:-` and its kin within double quotes, where a single quote is text.
    QuotedOperand,
    /// To the end of the text, as a heredoc or an arithmetic expression.
    Heredoc,
}

/// The bytes at which a run of unquoted text must be looked at.
const SPECIAL: [bool; 256] = byte_set(b" \t\n;&|()<>\\'\"$`");
const SPECIAL_IN_BRACKETS: [bool; 256] = byte_set(b"()<>[]}/:\\'\"$`");

pub(super) fn is_metacharacter(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

/// Collects the parts of a word, joining neighbouring text.
#[derive(Default)]
pub(super) struct Parts<'a> {
    parts: SmallVec<[Part; 1]>,
    run: Option<Cow<'a, str>>,
    run_is_quoted: bool,
}

impl<'a> Parts<'a> {
    pub fn text(&mut self, text: impl Into<Cow<'a, str>>) {
        self.literal(text.into(), false);
    }

    pub fn quoted(&mut self, text: impl Into<Cow<'a, str>>) {
        self.literal(text.into(), true);
    }

    pub fn literal(&mut self, text: Cow<'a, str>, is_quoted: bool) {
        match &mut self.run {
            Some(run) if self.run_is_quoted == is_quoted => run.to_mut().push_str(&text),
            _ => {
                self.end_run();
                (self.run, self.run_is_quoted) = (Some(text), is_quoted);
            }
        }
    }

    pub fn part(&mut self, part: Part) {
        self.end_run();
        self.parts.push(part);
    }

    pub fn arithmetic(&mut self, span: Span, expression: Word) {
        self.part(Part::Arithmetic(Box::new(Arithmetic { span, expression })));
    }

    pub fn substitution(&mut self, substitution: Substitution) {
        self.part(Part::Substitution(Box::new(substitution)));
    }

    fn end_run(&mut self) {
        if let Some(run) = self.run.take() {
            let text = run.as_ref().into();
            self.parts.push(if self.run_is_quoted { Part::Quoted(text) } else { Part::Text(text) });
        }
    }

    fn unquoted_run(&self) -> &str {
        self.run.as_deref().filter(|_| !self.run_is_quoted).unwrap_or("")
    }

    fn is_empty(&self) -> bool {
        self.run.is_none() && self.parts.is_empty()
    }

    pub fn finish(mut self, span: Span) -> Word {
        self.end_run();
        Word { span, parts: self.parts }
    }
}

impl<'a> Scanner<'a> {
    /// The next word on this line, if one comes before any operator.
    pub(super) fn next_word(&mut self) -> Option<Word> {
        self.skip_blanks()?;
        self.word(Mode::Plain)
    }

    /// The next word, without which what began at `start` is not valid.
    pub(super) fn required_word(&mut self, start: usize) -> Word {
        self.next_word().unwrap_or_else(|| {
            self.error(self.span_from(start), "a word is missing");
            Word { span: self.span_from(self.at), ..Word::default() }
        })
    }

    /// The word that starts here, if any.
    #[inline]
    pub(super) fn word(&mut self, mode: Mode) -> Option<Word> {
        self.spend(1);
        let (start, rest) = (self.at, self.rest());
        let length = rest.iter().position(|&byte| SPECIAL[usize::from(byte)]).unwrap_or(rest.len());
        if length > 0 && matches!(rest.get(length), None | Some(b' ' | b'\n' | b';')) {
            self.at += length;
            return Some(Word::of(
                self.span_from(start),
                Part::Text(self.text[start..self.at].into()),
            ));
        }
        Some(self.any_word(mode)).filter(|word| !word.parts.is_empty())
    }

    /// The text from here to where `mode` ends it, even if there is none.
    pub(super) fn any_word(&mut self, mode: Mode) -> Word {
        let start = self.at;
        let mut parts = Parts::default();
        if mode == Mode::Heredoc {
            self.quoted_text(None, &mut parts)
        } else {
            self.parts(mode, &mut parts)
        }
        parts.finish(self.span_from(start))
    }

    pub(super) fn parts(&mut self, mode: Mode, parts: &mut Parts<'a>) {
        let is_quoted = mode == Mode::QuotedOperand;
        let special = if matches!(mode, Mode::Plain | Mode::Value | Mode::Regex) {
            &SPECIAL
        } else {
            &SPECIAL_IN_BRACKETS
        };
        let mut open_brackets = 0usize;
        while let Some(byte) = self.peek() {
            self.spend(1);
            let start = self.at;
            match (byte, mode) {
                _ if self.shared.stopped => return,
                (b'\\', _) => self.escape(parts, if is_quoted { "$`\"\\}" } else { "" }),
                (b'\'', _) => self.single_quotes(parts, is_quoted),
                (b'"', _) => self.double_quotes(parts),
                (b'$', _) => self.dollar(parts, is_quoted, true),
                (b'`', _) => self.backticks(parts, is_quoted, false),
                (b'<', _) if !is_quoted && self.eat("<(") => {
                    self.substitution(parts, start, SubstitutionKind::ProcessOutput, false)
                }
                (b'>', _) if !is_quoted && self.eat(">(") => {
                    self.substitution(parts, start, SubstitutionKind::ProcessInput, false)
                }
                (b'=', Mode::Plain) if parts.is_empty() && self.eat("=(") => {
                    self.substitution(parts, start, SubstitutionKind::ProcessOutput, false);
                }
                (b'(', Mode::Regex) => self.group(parts),
                (b'(', Mode::Plain | Mode::Value)
                    if self.opens_glob_group(parts.unquoted_run()) =>
                {
                    self.glob_group(parts)
                }
                (b'}', Mode::Operand { .. } | Mode::QuotedOperand) => return,
                (_, Mode::Operand { stop }) if byte == stop => return,
                (b']', Mode::Subscript) | (b')', Mode::Group) if open_brackets == 0 => return,
                (_, Mode::Plain | Mode::Value | Mode::Regex)
                    if is_metacharacter(byte) && (byte, mode) != (b'|', Mode::Regex) =>
                {
                    return;
                }
                _ => {
                    match (byte, mode) {
                        (b'[', Mode::Subscript) | (b'(', Mode::Group) => open_brackets += 1,
                        (b']', Mode::Subscript) | (b')', Mode::Group) => open_brackets -= 1,
                        _ => {}
                    }
                    self.at += 1 + self.rest()[1..]
                        .iter()
                        .take_while(|&&byte| !special[usize::from(byte)])
                        .count();
                    parts.literal(self.text[start..self.at].into(), is_quoted);
                }
            }
        }
    }

    /// After `@`, `!`, `+`, `?` or `*` it is an extended glob; after any other glob, zsh's qualifier.
    fn opens_glob_group(&mut self, before: &str) -> bool {
        const MAX_LOOK_BACK_LENGTH: usize = 256;
        let is_glob = before
            .bytes()
            .rev()
            .take(MAX_LOOK_BACK_LENGTH)
            .any(|byte| byte == b'*' || byte == b'?');
        (before.ends_with(['@', '!', '+']) || is_glob) && !self.sees("()")
    }

    fn glob_group(&mut self, parts: &mut Parts<'a>) {
        let start = self.at;
        self.group(parts);
        let inside = self.text[start..self.at].trim_start_matches('(').as_bytes();
        // zsh's qualifiers `e:code:` and `+function` run for each match.
        let runs_code = |pair: &[u8]| matches!(pair, [b'e', b':' | b'\'' | b'"' | b'{' | b'['] | [b'+', b'a'..=b'z' | b'A'..=b'Z' | b'_']);
        if inside.windows(2).take(64).any(runs_code) && !inside.contains(&b'|') {
            self.error(self.span_from(start), "this zsh glob qualifier runs code");
        }
    }

    fn group(&mut self, parts: &mut Parts<'a>) {
        let start = self.at;
        self.at += 1;
        parts.text("(");
        self.nested(|scanner| scanner.parts(Mode::Group, parts));
        self.close(")", start);
        parts.text(")");
    }

    /// Takes a backslash and what it quotes: any character, or only those in `escapable` if given.
    fn escape(&mut self, parts: &mut Parts<'a>, escapable: &str) {
        let start = self.at;
        let next = self.text[start + 1..].chars().next();
        self.at += 1 + next.map_or(0, char::len_utf8);
        let is_escape = next.is_some_and(|next| escapable.is_empty() || escapable.contains(next));
        parts.quoted(&self.text[start + usize::from(is_escape)..self.at]);
    }

    fn single_quotes(&mut self, parts: &mut Parts<'a>, are_text: bool) {
        let start = self.at;
        self.at += 1;
        let end =
            memchr::memchr(b'\'', self.rest()).map_or(self.text.len(), |length| self.at + length);
        if are_text {
            parts.quoted("'");
            self.up_to(end, |scanner| scanner.quoted_text(None, parts));
            parts.quoted("'");
        } else {
            parts.quoted(&self.text[self.at..end]);
            self.at = end;
        }
        self.close("'", start);
    }

    pub(super) fn double_quotes(&mut self, parts: &mut Parts<'a>) {
        let start = self.at;
        self.at += 1;
        if self.peek() == Some(b'"') {
            parts.quoted("");
        }
        self.quoted_text(Some(b'"'), parts);
        self.close("\"", start);
    }

    /// Text in which only `$`, backticks and some escapes are special, up to `closer` or the end.
    fn quoted_text(&mut self, closer: Option<u8>, parts: &mut Parts<'a>) {
        // Kept between rounds, so that many expansions before a distant quote take linear time.
        let mut horizon = 0;
        while let Some(byte) = self.peek().filter(|&byte| Some(byte) != closer) {
            match byte {
                b'\\' => self.escape(parts, if closer.is_some() { "$`\\\"" } else { "$`\\" }),
                b'$' => self.dollar(parts, true, false),
                b'`' => self.backticks(parts, true, closer.is_some()),
                _ => {
                    let start = self.at;
                    if horizon <= start {
                        horizon = closer
                            .and_then(|closer| memchr::memchr(closer, self.rest()))
                            .map_or(self.text.len(), |length| start + length);
                    }
                    let run = &self.text.as_bytes()[start..horizon];
                    self.at += memchr::memchr3(b'\\', b'$', b'`', run).unwrap_or(run.len());
                    parts.quoted(&self.text[start..self.at]);
                }
            }
        }
    }
}
