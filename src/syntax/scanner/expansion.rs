//! What follows `$` or a backtick.

use std::borrow::Cow;

use super::Scanner;
use super::statement::Closer;
use super::word::{Mode, Parts};
use crate::syntax::escapes::{Dialect, decode};
use crate::syntax::{List, Operator, Parameter, Part, Substitution, SubstitutionKind, Word};

const OPERATORS: [(&str, Operator); 22] = [
    (":-", Operator::Default { or_empty: true }),
    (":=", Operator::Assign { or_empty: true }),
    (":?", Operator::Require { or_empty: true }),
    (":+", Operator::Alternative { or_empty: true }),
    (":", Operator::Slice),
    ("-", Operator::Default { or_empty: false }),
    ("=", Operator::Assign { or_empty: false }),
    ("?", Operator::Require { or_empty: false }),
    ("+", Operator::Alternative { or_empty: false }),
    ("##", Operator::TrimStart { longest: true }),
    ("#", Operator::TrimStart { longest: false }),
    ("%%", Operator::TrimEnd { longest: true }),
    ("%", Operator::TrimEnd { longest: false }),
    ("//", Operator::ReplaceAll),
    ("/#", Operator::ReplaceStart),
    ("/%", Operator::ReplaceEnd),
    ("/", Operator::ReplaceFirst),
    ("^^", Operator::Upper { all: true }),
    ("^", Operator::Upper { all: false }),
    (",,", Operator::Lower { all: true }),
    (",", Operator::Lower { all: false }),
    ("@", Operator::Transform),
];

impl<'a> Scanner<'a> {
    /// Scans from a `$`. `$'...'` and `$"..."` are quotes only where `allows_quotes`.
    pub(super) fn dollar(&mut self, parts: &mut Parts<'a>, quoted: bool, allows_quotes: bool) {
        let start = self.at;
        self.at += 1;
        self.spend(2);
        match self.peek() {
            Some(b'\'') if allows_quotes => self.ansi_quotes(parts, start),
            Some(b'"') if allows_quotes => self.double_quotes(parts),
            Some(b'(') => match self.arithmetic() {
                Some(expression) => parts.arithmetic(self.span_from(start), expression),
                None => {
                    self.eat("(");
                    self.substitution(parts, start, SubstitutionKind::Command, quoted);
                }
            },
            Some(b'[') => {
                self.at += 1;
                let expression = self.nested(|scanner| scanner.subscript(start));
                parts.arithmetic(self.span_from(start), expression);
            }
            Some(b'{') => {
                self.at += 1;
                match self.peek() {
                    Some(b' ' | b'\t' | b'\n') => {
                        self.substitution(parts, start, SubstitutionKind::CurrentShell, quoted)
                    }
                    _ if self.eat("|") => {
                        self.substitution(parts, start, SubstitutionKind::Reply, quoted)
                    }
                    _ => parts.part(Part::Parameter(
                        self.nested(|scanner| scanner.braced_parameter(start, quoted)),
                    )),
                }
            }
            _ => match self.parameter(start, quoted, false) {
                parameter if parameter.name.is_empty() => parts.literal("$".into(), quoted),
                parameter => parts.part(Part::Parameter(parameter)),
            },
        }
    }

    fn ansi_quotes(&mut self, parts: &mut Parts<'a>, start: usize) {
        self.at += 1;
        let inside = self.up_to_unescaped(b'\'');
        parts.quoted(decode(inside, Dialect::AnsiQuotes).text);
        self.close("'", start);
    }

    /// Takes the text before the next `closer` that no backslash escapes.
    fn up_to_unescaped(&mut self, closer: u8) -> &'a str {
        let (start, bytes) = (self.at, self.text.as_bytes());
        self.at = loop {
            match memchr::memchr2(closer, b'\\', self.rest()).map(|length| self.at + length) {
                Some(at) if bytes[at] == b'\\' => self.at = at + 2,
                found => break found.unwrap_or(bytes.len()),
            }
        };
        &self.text[start..self.at]
    }

    /// Takes a parameter's name, which is empty if there is none.
    fn parameter(&mut self, start: usize, quoted: bool, braced: bool) -> Box<Parameter> {
        let name = match self.peek() {
            Some(b'0'..=b'9') if braced => self.eat_while(|byte| byte.is_ascii_digit()),
            Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!')
                if !(braced && (self.sees("$(") || self.sees("${"))) =>
            {
                self.at += 1;
                self.text[self.at - 1..self.at].into()
            }
            _ => self.eat_name(),
        };
        let span = self.span_from(start);
        Box::new(Parameter { span, name, braced, quoted, ..Parameter::default() })
    }

    /// Scans from after `${`.
    fn braced_parameter(&mut self, start: usize, quoted: bool) -> Box<Parameter> {
        let prefix = match self.rest() {
            [prefix @ (b'#' | b'!'), next, ..]
                if next.is_ascii_alphanumeric() || b"_@*#".contains(next) =>
            {
                Some(*prefix)
            }
            _ => None,
        };
        self.at += usize::from(prefix.is_some());
        let mut parameter = self.parameter(start, quoted, true);
        parameter.indirect = prefix == Some(b'!');
        if !parameter.name.is_empty() && self.eat("[") {
            parameter.index = Some(self.subscript(start));
        }
        if parameter.name.is_empty() || !self.sees("}") {
            let is_standard = !parameter.name.is_empty() && prefix != Some(b'#');
            let operator = is_standard
                .then(|| self.eat_one_of(&OPERATORS))
                .flatten()
                .unwrap_or(Operator::Other);
            parameter.operands = self.operands(operator, quoted);
            parameter.operator = Some(operator);
        } else if prefix == Some(b'#') {
            parameter.operator = Some(Operator::Length);
        }
        self.close("}", start);
        parameter.span = self.span_from(start);
        parameter
    }

    fn operands(&mut self, operator: Operator, quoted: bool) -> Vec<Word> {
        use Operator::*;
        let separator = match operator {
            Default { .. } | Assign { .. } | Require { .. } | Alternative { .. } if quoted => {
                return vec![self.any_word(Mode::QuotedOperand)];
            }
            ReplaceFirst | ReplaceAll | ReplaceStart | ReplaceEnd => b'/',
            Slice => b':',
            _ => b'}',
        };
        let start = self.at;
        let mut first = Parts::default();
        // In `${x///y}` the third slash is the pattern.
        if operator == ReplaceAll && self.eat("/") {
            first.text("/");
        }
        self.parts(Mode::Operand { stop: separator }, &mut first);
        let mut operands = vec![first.finish(self.span_from(start))];
        if separator != b'}' && self.peek() == Some(separator) {
            self.at += 1;
            operands.push(self.any_word(Mode::Operand { stop: b'}' }));
        }
        operands
    }

    /// Scans from after the opening bracket of a substitution that began at `start`.
    pub(super) fn substitution(
        &mut self,
        parts: &mut Parts<'a>,
        start: usize,
        kind: SubstitutionKind,
        quoted: bool,
    ) {
        let in_braces = matches!(kind, SubstitutionKind::CurrentShell | SubstitutionKind::Reply);
        // The outer command's heredocs start after its own line, not after a line in here.
        let outer = std::mem::take(&mut self.heredocs);
        let was_in_parentheses = std::mem::replace(&mut self.in_parentheses, !in_braces);
        let closer = if in_braces { Closer::Brace } else { Closer::Parenthesis };
        let mut body = List::default();
        match self.substitutions.take() {
            Some(mut found) => {
                found.push(self.nested(|scanner| scanner.tokens(closer)));
                self.substitutions = Some(found);
            }
            None => body = self.nested(|scanner| scanner.list(closer)),
        }
        self.in_parentheses = was_in_parentheses;
        let unread = std::mem::replace(&mut self.heredocs, outer);
        self.heredocs.extend(unread);
        self.close(if in_braces { "}" } else { ")" }, start);
        parts.substitution(Substitution { span: self.span_from(start), kind, body, quoted });
    }

    pub(super) fn backticks(
        &mut self,
        parts: &mut Parts<'a>,
        quoted: bool,
        in_double_quotes: bool,
    ) {
        let start = self.at;
        self.at += 1;
        let written = self.up_to_unescaped(b'`');
        let code = unescape_backticks(written, in_double_quotes);
        let body = self.deferred(&code, start + 1, self.at, |inner| {
            inner.nested(|inner| inner.list(Closer::EndOfText))
        });
        if let Some(found) = &mut self.substitutions {
            found.push(Vec::new());
        }
        self.close("`", start);
        self.spend(2);
        let kind = SubstitutionKind::Command;
        parts.substitution(Substitution { span: self.span_from(start), kind, body, quoted });
    }

    /// Takes `((expression))`, unless those parentheses open two subshells.
    pub(super) fn arithmetic(&mut self) -> Option<Word> {
        let start = self.at;
        if !self.eat("((") {
            return None;
        }
        let (from, length) = (self.at, matching_parenthesis(self.rest()));
        self.at += length;
        if !self.eat("))") {
            self.at = start;
            // Looking ahead in vain is what could make the scan quadratic.
            self.spend(length / 16);
            return None;
        }
        let end = std::mem::replace(&mut self.at, from);
        let expression = self.up_to(from + length, |scanner| {
            scanner.nested(|scanner| scanner.any_word(Mode::Heredoc))
        });
        self.at = self.at.max(end);
        self.spend(length / 16);
        Some(expression)
    }
}

/// The offset of the first `)` that closes nothing in `text`, or the length of `text`.
fn matching_parenthesis(text: &[u8]) -> usize {
    let (mut depth, mut quote, mut escaped, mut previous) = (0usize, None, false, 0);
    // Escapes count within `$'...'`, and not within `'...'`.
    let mut has_escapes = true;
    let closes = |&byte: &u8| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if quote.is_none() || has_escapes => escaped = true,
            _ if quote.is_some() => quote = quote.filter(|&quote| quote != byte),
            b'\'' | b'"' | b'`' => {
                (quote, has_escapes) = (Some(byte), byte != b'\'' || previous == b'$')
            }
            b'(' => depth += 1,
            b')' if depth == 0 => return true,
            b')' => depth -= 1,
            _ => {}
        }
        previous = byte;
        false
    };
    text.iter().position(closes).unwrap_or(text.len())
}

fn unescape_backticks(written: &str, in_double_quotes: bool) -> Cow<'_, str> {
    if !written.contains('\\') {
        return written.into();
    }
    let mut code = String::with_capacity(written.len());
    let mut chars = written.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|&next| {
            c == '\\'
                && (matches!(next, '$' | '`' | '\\' | '\n') || in_double_quotes && next == '"')
        }) {
            Some('\n') => {}
            escaped => code.push(escaped.unwrap_or(c)),
        }
    }
    code.into()
}
