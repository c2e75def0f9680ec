//! Scans PowerShell's values and the arguments of its commands.

use std::sync::Arc;

use smallvec::SmallVec;

use super::lower::value_of;
use super::scanner::{Next, Scanner, is_newline};
use super::{command, operation, word};
use crate::syntax::{Kind, Parameter, Part, Word};

/// PowerShell takes typographic dashes and quotes for the plain ones.
pub(super) const DASHES: [char; 4] = ['-', '–', '—', '―'];
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];

pub(super) fn ends_word(c: char) -> bool {
    c.is_whitespace() || ";,|&(){}".contains(c)
}

fn is_quote(c: char) -> bool {
    SINGLE_QUOTES.contains(&c) || DOUBLE_QUOTES.contains(&c)
}

pub(super) fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The parts of a word, with adjacent characters in one.
#[derive(Default)]
struct Parts {
    done: SmallVec<[Part; 1]>,
    text: String,
}

impl Parts {
    fn push(&mut self, value: Word) {
        self.done.push(Part::Quoted(std::mem::take(&mut self.text).into()));
        self.done.extend(value.parts);
    }
}

impl Scanner<'_> {
    /// Whether a bracket, a string or a subexpression starts here.
    pub(super) fn starts_value(&self) -> bool {
        let rest = self.rest();
        let rest = if rest.starts_with("$(") {
            &rest[1..]
        } else {
            rest.strip_prefix('@').unwrap_or(rest)
        };
        rest.starts_with(|c| c == '(' || c == '{' || is_quote(c))
    }

    /// One argument, or several with commas between them. If it `is_after_dashes`, `--` came before.
    pub(super) fn arguments(&mut self, is_after_dashes: bool) -> Word {
        let (start, mut all) = (self.at, Vec::new());
        if self.eat("--%") {
            let (rest, is_end) = (self.rest(), |rest: &str| {
                rest.starts_with(['\n', '\r', '|']) || rest.starts_with("&&")
            });
            let end = rest.char_indices().find(|&(at, _)| is_end(&rest[at..]));
            let line = &rest[..end.map_or(rest.len(), |(at, _)| at)];
            self.at += line.len();
            let span = self.span_from(start);
            return operation(span, "--%", vec![word(span, Part::Quoted(line.into()))]);
        } else if let Some(parameter) = self.parameter(is_after_dashes) {
            return parameter;
        }
        self.eat(",");
        loop {
            all.push(self.argument());
            let end = self.at;
            self.skip(false);
            if !self.eat(",") || !self.spend(1) {
                self.at = if self.at == self.text.len() { self.at } else { end };
                break;
            }
            self.skip(true);
        }
        if all.len() == 1 {
            all.remove(0)
        } else {
            word(self.span_from(start), Part::Array(all.into()))
        }
    }

    /// `-Name`, in which nothing expands. `-Name:value` is the same as splatting `@{Name = value}`.
    fn parameter(&mut self, is_plain_text: bool) -> Option<Word> {
        let start = self.at;
        let name = self.rest().strip_prefix(DASHES)?;
        name.strip_prefix(|c: char| c.is_alphabetic() || "_?".contains(c))?;
        self.bump();
        let name = self.take_while(|c| !ends_word(c) && !is_quote(c) && !".[:".contains(c));
        if self.peek().is_some_and(is_quote) {
            self.at = start;
            return None;
        }
        let name = format!("-{name}{}", if self.eat(":") { ":" } else { "" });
        if is_plain_text {
            return Some(word(self.span_from(start), Part::Quoted(name.into())));
        } else if !name.ends_with(':')
            || self.peek().is_none_or(|c| ends_word(c) && !self.starts_value())
        {
            return Some(word(self.span_from(start), Part::Text(name.into())));
        }
        let value = self.nested(|this| this.arguments(false));
        let span = self.span_from(start);
        Some(operation(span, "@", vec![operation(span, name, vec![value])]))
    }

    pub(super) fn argument(&mut self) -> Word {
        let start = self.at;
        if self.rest().strip_prefix('@').is_some_and(|rest| rest.starts_with(is_in_name)) {
            let variable = self.variable().into_iter().collect();
            return operation(self.span_from(start), "@", variable);
        }
        // `$a.b` and `$a[0]` are expressions, while `$a/b` is a word that expands.
        let is_expression = self.starts_value()
            || self.variable().is_some()
                && (self.peek().is_none_or(|c| ends_word(c) || ".[=".contains(c))
                    || self.rest().starts_with("::"));
        self.at = start;
        if is_expression && let Some(value) = self.value(true) {
            return value;
        }
        let mut parts = Parts::default();
        while let Some(c) = self.peek().filter(|&c| !ends_word(c)) {
            match is_quote(c) {
                true => self.quoted(&mut parts),
                false => self.expandable(&mut parts),
            }
        }
        if self.at == start || self.text[start..].starts_with(['<', '@']) {
            self.at += usize::from(self.at == start && self.peek() == Some(','));
            self.error(start, "this is not a valid argument in PowerShell");
        }
        parts.done.push(Part::Text(parts.text.into()));
        Word { span: self.span_from(start), parts: parts.done }
    }

    /// One character, escape, variable or subexpression of text that expands.
    fn expandable(&mut self, parts: &mut Parts) {
        const ESCAPES: [(char, char); 8] = [
            ('a', '\x07'),
            ('b', '\x08'),
            ('e', '\x1b'),
            ('f', '\x0c'),
            ('n', '\n'),
            ('r', '\r'),
            ('t', '\t'),
            ('v', '\x0b'),
        ];
        if self.rest().starts_with("$(") {
            return parts.push(self.nested(|this| this.primary().unwrap_or_default()));
        } else if let Some(variable) = (self.peek() == Some('$')).then(|| self.variable()).flatten()
        {
            return parts.push(variable);
        } else if self.eat("`u{") {
            let code = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16);
            self.eat("}");
            return parts.text.extend(code.ok().and_then(char::from_u32).filter(|&c| c != '\0'));
        }
        let is_escaped = self.eat("`");
        match self.bump() {
            Some('0') if is_escaped => {
                parts.push(operation(self.span_from(self.at - 2), "unknown", vec![]))
            }
            Some(c) if is_escaped => parts
                .text
                .push(ESCAPES.iter().find(|(letter, _)| *letter == c).map_or(c, |it| it.1)),
            c => parts.text.extend(c),
        }
    }

    /// Takes a quote. Gives those that close it, and whether variables expand in between.
    fn opening_quote(&mut self) -> (&'static [char], bool) {
        let expands = self.bump().is_some_and(|c| DOUBLE_QUOTES.contains(&c));
        (if expands { &DOUBLE_QUOTES } else { &SINGLE_QUOTES }, expands)
    }

    fn quoted(&mut self, parts: &mut Parts) {
        let start = self.at;
        let (quotes, expands) = self.opening_quote();
        while let Some(c) = self.peek() {
            if quotes.contains(&c) {
                self.bump();
                if !self.rest().starts_with(quotes) {
                    return;
                }
            } else if expands {
                self.expandable(parts);
                continue;
            }
            parts.text.extend(self.bump());
        }
        self.error(start, "this quote is not closed");
    }

    /// What follows the `@` of a here-string.
    fn here_string(&mut self, parts: &mut Parts) {
        let start = self.at;
        let (quotes, expands) = self.opening_quote();
        self.take_while(|c| c.is_whitespace() && !is_newline(c));
        let first = self.at;
        while let Some(c) = self.peek() {
            let newline = ["\r\n", "\n", "\r"].into_iter().find(|it| self.eat(it)).unwrap_or("");
            let end = self.rest().strip_prefix(quotes).and_then(|rest| rest.strip_prefix('@'));
            match end {
                _ if self.at == first => break,
                Some(rest) if is_newline(c) => return self.at = self.text.len() - rest.len(),
                _ if is_newline(c) && self.at - newline.len() == first => {}
                _ if is_newline(c) => parts.text.push_str(newline),
                _ if expands => self.expandable(parts),
                _ => parts.text.extend(self.bump()),
            }
        }
        self.error(start, "this here-string needs its quotes on lines of their own");
    }

    /// `$name` or `${name}`, or `@name` as it is splatted.
    pub(super) fn variable(&mut self) -> Option<Word> {
        let start = self.at;
        let rest = self.rest().strip_prefix(['$', '@'])?;
        rest.strip_prefix(|c| is_in_name(c) || "{$?^".contains(c))?;
        self.at += 1;
        let braced = self.eat("{");
        if braced {
            self.take_while(|c| c != '}' && c != '`');
        } else if !self.eat("$") && !self.eat("?") && !self.eat("^") {
            while !self.take_while(|c| is_in_name(c) || c == '?').is_empty()
                && !self.rest().starts_with("::")
                && self.eat(":")
            {}
        }
        let written = &self.text[start + 1 + usize::from(braced)..self.at];
        if braced && !self.eat("}") {
            self.error(start, "this variable's name is not closed, or has an escape");
        }
        let lower = written.to_lowercase();
        let name = match lower.split_once(':') {
            Some(("env", _)) if cfg!(windows) => written["env:".len()..].to_uppercase(),
            Some(("env", _)) => written["env:".len()..].into(),
            Some(("local" | "using" | "variable", name)) => format!("${name}"),
            _ if lower == "psitem" => "$_".into(),
            _ => format!("${lower}"),
        };
        let (span, name, operands) = (self.span_from(start), name.into(), Vec::new());
        let (indirect, index, operator, quoted) = (false, None, None, true);
        let parameter =
            Parameter { span, name, braced, indirect, index, operator, operands, quoted };
        Some(word(span, Part::Parameter(Box::new(parameter))))
    }

    /// A number. Only a plain integer has a known value, unlike `0x10`, `1.5` or `2kb`.
    pub(super) fn number(&mut self) -> Option<Word> {
        let start = self.at;
        let is_digit = |c: char| c.is_ascii_digit();
        self.take_while(is_in_name);
        if !self.rest().starts_with("..") && self.eat(".") {
            self.take_while(is_in_name);
        }
        let text = &self.text[start..self.at];
        let lower = text.to_ascii_lowercase();
        let mut suffixes = ["kb", "mb", "gb", "tb", "pb", "l", "d", "u", ""].into_iter();
        let digits = suffixes.find_map(|suffix| lower.strip_suffix(suffix)).unwrap_or("");
        let is_number = digits.contains(is_digit)
            && digits.parse::<f64>().is_ok()
            && (self.peek() != Some('.') || self.rest().starts_with(".."))
            || lower.strip_prefix("0x").is_some_and(|it| u64::from_str_radix(it, 16).is_ok());
        self.at = start + if is_number { text.len() } else { 0 };
        let span = self.span_from(start);
        is_number.then(|| match text.parse::<u32>() {
            Ok(number) => word(span, Part::Quoted(number.to_string().into())),
            Err(_) => operation(span, "[int]", Vec::new()),
        })
    }

    /// `[System.IO.File]` as `[io.file]`.
    pub(super) fn type_name(&mut self) -> String {
        let (start, mut open) = (self.at, 0);
        loop {
            match self.peek() {
                Some(c) if is_quote(c) => self.quoted(&mut Parts::default()),
                Some(c) => {
                    (open, _) = (open + i32::from(c == '[') - i32::from(c == ']'), self.bump())
                }
                None => break,
            }
            if open == 0 {
                break;
            }
        }
        let name = self.text[start..self.at].to_lowercase();
        if open > 0 || name.contains(['#', '`']) || name.contains("$(") || name.contains("({") {
            self.error(start, "this type or attribute is not understood");
        }
        name.replacen("[system.", "[", 1).replace(char::is_whitespace, "")
    }

    /// What follows a type that is no cast: `::Exists('a')`, or nothing.
    pub(super) fn static_member(&mut self, start: usize, type_name: &str) -> Word {
        let value = match self.eat("::") {
            true => self.member(start, &format!("{type_name}::"), Vec::new()),
            false => operation(self.span_from(start), "type", Vec::new()),
        };
        self.postfix(value, false)
    }

    /// A variable, a string or a bracket, with its members and subscripts. Unless it `is_argument`,
    /// a member may be on the line after its dot.
    pub(super) fn value(&mut self, is_argument: bool) -> Option<Word> {
        self.nested(|this| this.primary().map(|value| this.postfix(value, is_argument)))
    }

    /// An expression that a comma ends, such as an argument of a method.
    pub(super) fn expression(&mut self) -> Word {
        let start = self.at;
        let list = self.statement(Next::Operand);
        value_of(list, self.span_from(start), true)
    }

    pub(super) fn parenthesized(&mut self, start: usize) -> Word {
        let list = self.statements(Some(')'));
        value_of(list, self.span_from(start), true)
    }

    fn primary(&mut self) -> Option<Word> {
        let (start, mut parts) = (self.at, Parts::default());
        if self.eat("(") {
            let value = self.parenthesized(start);
            return Some(operation(self.span_from(start), "()", vec![value]));
        } else if self.eat("$(") || self.eat("@(") {
            let value = value_of(self.statements(Some(')')), self.span_from(start), false);
            let name = if self.text[start..].starts_with('@') { "@()" } else { "()" };
            return Some(operation(self.span_from(start), name, vec![value]));
        } else if self.eat("{") {
            let body = Kind::Group(self.statements(Some('}')));
            let span = self.span_from(start);
            return Some(word(span, Part::Block(Arc::new(command(span, body)))));
        } else if self.eat("@{") {
            let mut entries = Vec::new();
            self.items(";", Some('}'), |this| entries.push(this.entry()));
            return Some(operation(self.span_from(start), "@{}", entries));
        } else if self.peek().is_some_and(is_quote) {
            self.quoted(&mut parts);
        } else if self.starts_value() && self.eat("@") {
            self.here_string(&mut parts);
        } else {
            return self.variable();
        }
        parts.done.push(Part::Quoted(parts.text.into()));
        Some(Word { span: self.span_from(start), parts: parts.done })
    }

    /// `Name = value` in a hash table, as the operation `-Name:`.
    fn entry(&mut self) -> Word {
        let start = self.at;
        let key = self.value(true).unwrap_or_else(|| {
            word(self.span_from(start), Part::Text(self.take_while(is_in_name).into()))
        });
        self.skip(false);
        if !self.eat("=") {
            self.error(start, "this entry of a hash table has no `=`");
        }
        let list = self.statement(Next::Statement);
        let value = value_of(list, self.span_from(start), true);
        match key.unquoted() {
            Some(key) => operation(self.span_from(start), format!("-{key}:"), vec![value]),
            // With a computed key, the entry is an unknown list, as the result of `-csplit` is.
            None => operation(self.span_from(start), "-csplit", vec![key, value]),
        }
    }

    fn postfix(&mut self, mut value: Word, is_argument: bool) -> Word {
        let start = value.span.start();
        let starts_member = |rest: &str| {
            rest.starts_with(|c| {
                is_in_name(c) || is_quote(c) || "$(".contains(c) || is_newline(c) && !is_argument
            })
        };
        loop {
            let dot = [".", "?.", "::"]
                .into_iter()
                .find(|dot| self.rest().strip_prefix(dot).is_some_and(starts_member));
            if dot.is_none() && self.peek() != Some('[') || !self.grow(1) {
                return value;
            }
            let mut operands = vec![value];
            self.at += dot.map_or(1, str::len);
            value = match dot {
                Some(dot) => {
                    self.skip(true);
                    self.member(start, dot.trim_start_matches('?'), operands)
                }
                None => {
                    self.items(",", Some(']'), |this| operands.push(this.expression()));
                    operation(self.span_from(start), "[]", operands)
                }
            };
        }
    }

    /// A property or a method. A name that is computed is `?`.
    fn member(&mut self, start: usize, owner: &str, mut operands: Vec<Word>) -> Word {
        let mut name = self.take_while(is_in_name).to_lowercase();
        if name.is_empty() {
            operands.extend(self.nested(Self::primary));
            name.push('?');
        }
        let takes_block = matches!(name.as_str(), "foreach" | "where") && self.peek() == Some('{');
        if takes_block {
            operands.extend(self.nested(Self::primary));
            name += "()";
        } else if self.eat("(") {
            self.items(",", Some(')'), |this| operands.push(this.expression()));
            name += "()";
        }
        operation(self.span_from(start), format!("{owner}{name}"), operands)
    }
}
