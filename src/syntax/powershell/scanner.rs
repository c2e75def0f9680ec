//! Splits PowerShell into statements, and each statement into the tokens of its skeleton.

use smol_str::SmolStr;

use super::word::{DASHES, ends_word};
use super::{command, lower, operation, word};
use crate::answer::{Cause, Reason};
use crate::names::is_among;
use crate::span::Span;
use crate::stack;
use crate::syntax::tree::RedirectTarget;
use crate::syntax::{Command, Kind, List, Part, Redirect, RedirectOperator, SyntaxError, Word};
use crate::world::Limits;

pub(super) struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    pub errors: Vec<SyntaxError>,
    limits: &'a Limits,
    depth: usize,
    /// How many levels the tallest part of the tree at this depth has. `a.b.c` grows without nesting.
    height: usize,
    steps: usize,
}

/// One statement, as the grammar is to see it.
#[derive(Default)]
pub(super) struct Skeleton {
    pub text: String,
    /// Each with its offset in `text`.
    pub tokens: Vec<(usize, Token)>,
    /// The scanner has found an error that the grammar would not see.
    pub is_invalid: bool,
}

pub(super) enum Token {
    Value(Word),
    Command(Command),
    Block(List),
    Redirect(Redirect),
    /// An operator, a keyword or a function's name, in lower case.
    Name(SmolStr, Span),
    Taken,
}

/// What may come next in a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    Statement,
    Pipeline,
    Command,
    Operand,
    Operator,
}

impl Skeleton {
    pub fn push(&mut self, text: &str, token: Token) {
        self.tokens.push((self.text.len(), token));
        self.text.extend([text, " "]);
    }
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, limits: &'a Limits, depth: usize) -> Scanner<'a> {
        Scanner { text, at: 0, errors: Vec::new(), limits, depth, height: 0, steps: 0 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn bump(&mut self) -> Option<char> {
        self.peek().inspect(|c| self.at += c.len_utf8())
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text);
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    pub fn take_while(&mut self, keeps: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !keeps(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.at)
    }

    pub fn error(&mut self, start: usize, text: &'static str) {
        self.report(self.span_from(start), Cause::Syntax.because(text));
    }

    fn report(&mut self, span: Span, reason: Reason) {
        const MAX_ERRORS: usize = 100;
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(SyntaxError { span, reason });
        }
    }

    /// Gives up the rest of the text.
    fn exceed(&mut self, limit: &str, value: usize) {
        let start = std::mem::replace(&mut self.at, self.text.len());
        self.report(self.span_from(start), Limits::exceeded(limit, value));
    }

    /// Makes the tree taller by so many `levels`, and says whether that is within the limit.
    pub fn grow(&mut self, levels: usize) -> bool {
        self.height += levels;
        let has_room = self.depth + self.height <= self.limits.nesting;
        if !has_room {
            self.exceed("nesting", self.limits.nesting);
        }
        has_room
    }

    /// Runs `scan` one level deeper.
    pub fn nested<T: Default>(&mut self, scan: impl FnOnce(&mut Self) -> T) -> T {
        let siblings = std::mem::take(&mut self.height);
        self.depth += 1;
        let has_room = self.grow(0) && self.spend(1);
        let result = has_room.then(|| stack::with_room(self.depth, || scan(self)));
        self.depth -= 1;
        self.height = siblings.max(self.height + 1);
        result.unwrap_or_default()
    }

    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        if self.steps > self.limits.steps {
            self.exceed("steps", self.limits.steps);
        }
        self.steps <= self.limits.steps
    }

    /// Skips blanks, comments and line continuations, and with `newlines` those too.
    pub fn skip(&mut self, newlines: bool) {
        loop {
            self.take_while(|c| {
                c == '\u{feff}' || c.is_whitespace() && (newlines || !is_newline(c))
            });
            let start = self.at;
            if self.eat("<#") {
                let end = self.rest().find("#>");
                self.at = end.map_or(self.text.len(), |end| self.at + end + 2);
                if end.is_none() {
                    self.error(start, "this comment is not closed");
                }
            } else if self.eat("#") {
                let comment = self.take_while(|c| !is_newline(c));
                let is_requires =
                    comment.get(..8).is_some_and(|it| it.eq_ignore_ascii_case("requires"));
                if is_requires && comment.contains(['/', '\\']) {
                    self.error(start, "cmdscan cannot follow a module that `#requires` loads");
                }
            } else if !self.eat("`\r\n") {
                match self.rest().strip_prefix('`').and_then(|rest| rest.chars().next()) {
                    Some(blank) if blank.is_whitespace() => self.at += 1 + blank.len_utf8(),
                    _ => return,
                }
            }
        }
    }

    /// Calls `item` for each element of a list that ends at `closer`, or else at the end of the text.
    pub fn items(
        &mut self,
        separator: &str,
        closer: Option<char>,
        mut item: impl FnMut(&mut Self),
    ) {
        let opened = self.text.floor_char_boundary(self.at.saturating_sub(1));
        loop {
            self.skip(true);
            let start = self.at;
            match self.peek() {
                next if next == closer => return self.at += next.map_or(0, char::len_utf8),
                None => return self.error(opened, "this bracket is not closed"),
                _ if self.eat(separator) => continue,
                _ => self.nested(&mut item),
            }
            if self.at == start {
                self.bump();
                self.error(start, "this is out of place in PowerShell");
            }
        }
    }

    pub fn statements(&mut self, closer: Option<char>) -> List {
        let mut list = List::default();
        self.items(";", closer, |this| {
            list.statements.extend(this.statement(Next::Statement).statements)
        });
        list
    }

    /// One statement. With [`Next::Operand`] it is only an expression, which a comma ends.
    pub fn statement(&mut self, mut next: Next) -> List {
        let (start, is_in_list) = (self.at, next == Next::Operand);
        let (mut skeleton, mut end) = (Skeleton::default(), start);
        loop {
            self.skip(next != Next::Operator);
            let before = self.at;
            if next == Next::Operator {
                self.skip(true);
                self.at = if self.peek() == Some('|') { self.at } else { before };
            }
            let is_background = self.peek() == Some('&') && !self.rest().starts_with("&&");
            if self.is_at_end()
                || is_background && next == Next::Operator
                || is_in_list && next == Next::Operator && self.rest().starts_with([',', ']'])
                || !self.spend(1)
            {
                break;
            }
            let after = match next {
                Next::Statement if self.keyword(&mut skeleton) => None,
                Next::Statement if self.jump(&mut skeleton) => {
                    Some(if self.is_at_end() { Next::Operator } else { Next::Pipeline })
                }
                Next::Operator => Some(self.operator(&mut skeleton, is_in_list)),
                Next::Command => Some(self.stage(&mut skeleton)),
                Next::Statement | Next::Pipeline if !self.starts_expression() => {
                    Some(self.stage(&mut skeleton))
                }
                _ => Some(self.operand(&mut skeleton, next)),
            };
            end = self.at;
            let Some(after) = after else { break };
            next = after;
        }
        let mut list = lower::statement(self, skeleton, Span::new(start, end));
        if next == Next::Operator && self.eat("&") {
            list.statements.iter_mut().for_each(|statement| statement.background = true);
        }
        list
    }

    pub fn is_at_end(&self) -> bool {
        self.peek().is_none_or(|c| is_newline(c) || ";)}".contains(c))
    }

    fn starts_expression(&mut self) -> bool {
        let start = self.at;
        let is_number = self.number().is_some();
        self.at = start;
        let is_unary = self.dashed().is_some_and(|it| is_among(&it, "- -not -bnot -join -split"));
        self.at = start;
        is_number
            || is_unary
            || self.starts_value()
            || self.rest().starts_with(['$', '[', ',', '!', '+'])
    }

    /// A dash and the letters after it, as in `-eq`.
    fn dashed(&mut self) -> Option<String> {
        self.peek().filter(|c| DASHES.contains(c))?;
        self.bump();
        Some(format!("-{}", self.take_while(|c| c.is_ascii_alphabetic()).to_ascii_lowercase()))
    }

    fn operand(&mut self, skeleton: &mut Skeleton, next: Next) -> Next {
        let start = self.at;
        let name = if self.peek() == Some('[') {
            let name = self.type_name();
            let is_static = self.rest().starts_with("::");
            let end = self.at;
            self.skip(name.contains('('));
            if name.contains('(') {
                // An attribute, such as `[CmdletBinding()]`.
                return next;
            } else if is_static || !self.starts_cast_operand() {
                self.at = end;
                let value = self.nested(|this| this.static_member(start, &name));
                skeleton.push("$v", Token::Value(value));
                return Next::Operator;
            }
            name
        } else if self.eat("++") || self.eat("--") {
            "=".into()
        } else if let Some(symbol) = ["!", "+", ","].into_iter().find(|symbol| self.eat(symbol)) {
            if symbol == "," { ",".into() } else { format!("{symbol}x") }
        } else if let Some(name) = self.dashed() {
            name
        } else if let Some(mut value) = self.number().or_else(|| self.value(false)) {
            if self.eat("++") || self.eat("--") {
                value = operation(self.span_from(start), "=", vec![value]);
            }
            skeleton.push("$v", Token::Value(value));
            return Next::Operator;
        } else {
            skeleton.is_invalid = true;
            return self.stage(skeleton);
        };
        skeleton.push("!", Token::Name(name.into(), self.span_from(start)));
        Next::Operand
    }

    fn starts_cast_operand(&mut self) -> bool {
        let is_operator = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic());
        self.starts_expression()
            && self.peek() != Some(',')
            && !self.rest().strip_prefix(DASHES).is_some_and(is_operator)
    }

    fn operator(&mut self, skeleton: &mut Skeleton, is_in_list: bool) -> Next {
        const SYMBOLS: &str = "&& || | ??= ?? += -= *= /= %= = .. , + * / % ? :";
        let start = self.at;
        if let Some(redirect) = self.redirect() {
            skeleton.push("2>&1", Token::Redirect(redirect));
            return Next::Operator;
        }
        let symbol = SYMBOLS.split(' ').find(|symbol| self.eat(symbol));
        let Some(name) = symbol.map(String::from).or_else(|| self.dashed()) else {
            skeleton.is_invalid = true;
            return self.stage(skeleton);
        };
        // The grammar needs only an operator's precedence, and lacks those of PowerShell 7.
        let (text, next) = match name.as_str() {
            "|" => ("|", Next::Command),
            "&&" | "||" => ("&&", Next::Pipeline),
            _ if name.ends_with('=') => {
                ("=", if is_in_list { Next::Operand } else { Next::Statement })
            }
            "-and" | "-or" | "-xor" | "??" | "?" | ":" => ("-or", Next::Operand),
            "+" | "-" => ("+", Next::Operand),
            "*" | "/" | "%" => ("*", Next::Operand),
            "," | ".." | "-f" => (name.as_str(), Next::Operand),
            _ => ("-eq", Next::Operand),
        };
        // In the table of cmdlets, `%` and `?` are aliases. So these take the names of similar operators.
        let own = name.replace('%', "/");
        skeleton.push(
            text,
            Token::Name(if own == "?" { ":".into() } else { own.into() }, self.span_from(start)),
        );
        next
    }

    /// A command with its arguments and redirections.
    fn stage(&mut self, skeleton: &mut Skeleton) -> Next {
        let (start, mut words, mut redirects) = (self.at, Vec::new(), Vec::new());
        let is_sourced = |rest: &str| rest.starts_with(|c| ends_word(c) || "$'\"".contains(c));
        if !self.eat("&") && self.rest().strip_prefix('.').is_some_and(is_sourced) {
            self.bump();
            words.push(word(self.span_from(start), Part::Text(".".into())));
        }
        let (mut end, mut is_after_dashes) = (self.at, false);
        loop {
            is_after_dashes |= words.last().and_then(Word::bare) == Some("--");
            self.skip(false);
            if self.is_at_end() || self.rest().starts_with(['|', '&']) || !self.spend(1) {
                break;
            }
            match self.redirect() {
                Some(redirect) => redirects.push(redirect),
                None => words.push(self.arguments(is_after_dashes)),
            }
            end = self.at;
        }
        if self.at == start {
            self.bump();
        }
        skeleton.is_invalid |= words.is_empty();
        let simple =
            command(Span::new(start, end), Kind::Simple { assignments: Vec::new(), words });
        skeleton.push("c", Token::Command(Command { redirects, ..simple }));
        Next::Operator
    }

    fn redirect(&mut self) -> Option<Redirect> {
        let start = self.at;
        let stream = self.peek().filter(|c| "123456*".contains(*c));
        self.rest()[usize::from(stream.is_some())..].strip_prefix('>')?;
        self.at += 1 + usize::from(stream.is_some());
        let is_all = stream == Some('*');
        let mut descriptor = stream.filter(|_| !is_all).map(|c| c.to_string().into());
        let (operator, target) = if self.eat("&1") || self.eat("&2") {
            let target = Part::Text(self.text[self.at - 1..self.at].into());
            descriptor = descriptor.or(Some("2".into()));
            (RedirectOperator::DuplicateOutput, word(self.span_from(start), target))
        } else {
            let operator = match (self.eat(">"), is_all) {
                (false, false) => RedirectOperator::Write,
                (true, false) => RedirectOperator::Append,
                (false, true) => RedirectOperator::WriteBoth,
                (true, true) => RedirectOperator::AppendBoth,
            };
            self.skip(false);
            let target = self.argument();
            (operator, operation(target.span, ">", vec![target]))
        };
        let target = RedirectTarget::Word(target);
        Some(Redirect { span: self.span_from(start), descriptor, operator, target })
    }
}

pub(super) fn is_newline(c: char) -> bool {
    c == '\n' || c == '\r'
}
