//! Redirections, and the bodies of heredocs.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use smol_str::SmolStr;

use super::Scanner;
use super::word::Mode;
use crate::span::Span;
use crate::syntax::tree::RedirectTarget;
use crate::syntax::{Part, Redirect, RedirectOperator as Operator, Word};

/// A heredoc whose body starts on the next line.
#[derive(Debug)]
pub(super) struct PendingHeredoc {
    delimiter: SmolStr,
    expands: bool,
    strips_tabs: bool,
    body: Arc<OnceLock<Word>>,
}

const OPERATORS: [(&str, Operator); 11] = [
    (">&", Operator::DuplicateOutput),
    (">>", Operator::Append),
    (">|", Operator::Write),
    (">", Operator::Write),
    ("<<<", Operator::HereString),
    ("<<", Operator::Heredoc),
    ("<&", Operator::DuplicateInput),
    ("<>", Operator::ReadWrite),
    ("<", Operator::Read),
    ("&>>", Operator::AppendBoth),
    ("&>", Operator::WriteBoth),
];

impl Scanner<'_> {
    /// Scans a redirection, if one starts here.
    #[inline]
    pub(super) fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        matches!(self.peek(), Some(b'<' | b'>' | b'&' | b'{' | b'0'..=b'9'))
            && self.try_redirect(redirects).is_some()
    }

    fn try_redirect(&mut self, redirects: &mut Vec<Redirect>) -> Option<()> {
        let start = self.at;
        let descriptor = if self.eat("{") {
            let name = self.eat_name();
            (!name.is_empty() && self.eat("}")).then(|| format!("{{{name}}}").into())
        } else {
            Some(self.eat_while(|byte| byte.is_ascii_digit()))
        };
        let may_follow = match self.peek() {
            Some(b'<' | b'>') => !self.sees("<(") && !self.sees(">("),
            Some(b'&') => descriptor.as_deref() == Some(""),
            _ => false,
        };
        let Some(operator) =
            descriptor.as_ref().filter(|_| may_follow).and_then(|_| self.eat_one_of(&OPERATORS))
        else {
            self.at = start;
            return None;
        };
        let target = if operator == Operator::Heredoc {
            self.heredoc(start)
        } else {
            RedirectTarget::Word(self.required_word(start))
        };
        let descriptor = descriptor.filter(|descriptor: &SmolStr| !descriptor.is_empty());
        redirects.push(Redirect { span: self.span_from(start), descriptor, operator, target });
        self.spend(2);
        Some(())
    }

    fn heredoc(&mut self, start: usize) -> RedirectTarget {
        let strips_tabs = self.eat("-");
        self.skip_blanks();
        let from = self.at;
        let word = self.required_word(start);
        let written = &self.text[from..self.at];
        let expands = !word.parts.iter().any(|part| matches!(part, Part::Quoted(_)));
        // Nothing in a delimiter is expanded, so `<<$X` ends at the line `$X`.
        let delimiter =
            word.unquoted().unwrap_or_else(|| written.replace(['"', '\'', '\\'], "").into());
        let body = Arc::new(OnceLock::new());
        let expands = expands && !written.contains('"');
        self.heredocs.push(PendingHeredoc { delimiter, expands, strips_tabs, body: body.clone() });
        RedirectTarget::Heredoc(body)
    }

    /// Takes a newline, and the bodies of the heredocs that wait for it.
    pub(super) fn newline(&mut self) {
        self.at += 1;
        for heredoc in std::mem::take(&mut self.heredocs) {
            let body = self.heredoc_body(&heredoc);
            heredoc.body.get_or_init(|| body);
        }
    }

    fn heredoc_body(&mut self, heredoc: &PendingHeredoc) -> Word {
        let (text, start) = (self.text, self.at);
        // Made only when a line differs from its source, so that most bodies are not copied twice.
        let mut rewritten: Option<String> = None;
        let mut end = start;
        while end < text.len() {
            let (line, next) = logical_line(text, end, heredoc.expands);
            let kept = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { &line };
            self.at = next;
            match kept.strip_prefix(heredoc.delimiter.as_str()) {
                Some("" | "\n") => break,
                Some(rest)
                    if self.in_parentheses
                        && rest.contains(')')
                        && matches!(line, Cow::Borrowed(_)) =>
                {
                    self.at = next - rest.len();
                    break;
                }
                _ => {}
            }
            if rewritten.is_some() || kept.len() != next - end {
                rewritten.get_or_insert_with(|| text[start..end].to_owned()).push_str(kept);
            }
            end = next;
        }
        let body = rewritten.as_deref().unwrap_or(&text[start..end]);
        if heredoc.expands {
            return self.deferred(body, start, end, |scanner| scanner.any_word(Mode::Heredoc));
        }
        Word::of(self.origin.unwrap_or(Span::new(start, end)), Part::Quoted(body.into()))
    }
}

/// The line at `start` with its newline, and where the next one starts.
fn logical_line(text: &str, start: usize, joins_continuations: bool) -> (Cow<'_, str>, usize) {
    let mut joined = String::new();
    let mut at = start;
    loop {
        let next = memchr::memchr(b'\n', &text.as_bytes()[at..])
            .map_or(text.len(), |length| at + length + 1);
        let line = &text[at..next];
        let is_escaped =
            |line: &str| line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
        if !(joins_continuations && line.strip_suffix('\n').is_some_and(is_escaped)) {
            return (
                if at == start { Cow::Borrowed(line) } else { Cow::Owned(joined + line) },
                next,
            );
        }
        joined.push_str(&line[..line.len() - 2]);
        at = next;
    }
}
