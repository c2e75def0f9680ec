//! Scans the statements that start with a keyword.

use std::sync::Arc;

use super::scanner::{Next, Scanner, Skeleton, Token};
use super::word::{DASHES, ends_word, is_in_name};
use super::{command, implied, joined, list, operation, word};
use crate::names::is_among;
use crate::span::Span;
use crate::syntax::{Command, Kind, List, Part};

impl Scanner<'_> {
    /// Takes the next word if it is one of `keywords`.
    fn one_of(&mut self, keywords: &str) -> Option<String> {
        let start = self.at;
        let name = self.take_while(|c| c.is_ascii_alphabetic()).to_ascii_lowercase();
        let is_whole = self.peek().is_none_or(|c| ends_word(c) || c == '[');
        let is_keyword = !name.is_empty() && is_whole && is_among(&name, keywords);
        self.at = if is_keyword { self.at } else { start };
        is_keyword.then_some(name)
    }

    /// `return` and its kin.
    pub(super) fn jump(&mut self, skeleton: &mut Skeleton) -> bool {
        let start = self.at;
        let Some(name) = self.one_of("return exit throw break continue") else { return false };
        skeleton.push("return", Token::Name(name.into(), self.span_from(start)));
        self.skip(false);
        true
    }

    /// A whole statement with blocks, if one starts here.
    pub(super) fn keyword(&mut self, skeleton: &mut Skeleton) -> bool {
        const KEYWORDS: &str = "if foreach for while do switch try function filter param begin \
            process end clean trap class enum data using workflow configuration dynamicparam";
        let start = self.at;
        let has_label = self.eat(":");
        if has_label {
            self.take_while(is_in_name);
            self.skip(true);
        }
        let keywords = if has_label { "foreach for while do switch" } else { KEYWORDS };
        let Some(name) = self.one_of(keywords) else {
            self.at = start;
            return false;
        };
        self.skip(true);
        let is_valid = match name.as_str() {
            "param" | "begin" | "process" | "end" | "clean" | "enum" | "using" => {
                let Some(command) = self.declaration(&name, start) else {
                    self.at = start;
                    return false;
                };
                skeleton.push("c", Token::Command(command));
                true
            }
            "function" | "filter" => self.function(&name, start, skeleton),
            _ => self.clauses(name, start, skeleton),
        };
        skeleton.is_invalid |= !is_valid;
        true
    }

    fn clauses(&mut self, keyword: String, start: usize, skeleton: &mut Skeleton) -> bool {
        let sequels = match keyword.as_str() {
            "if" => "elseif else",
            "try" => "catch finally",
            "do" => "while until",
            _ => "",
        };
        let mut clause = keyword.clone();
        loop {
            skeleton.push(&clause, Token::Name(clause.as_str().into(), self.span_from(start)));
            // The types of `catch`, the options of `switch`, and the name of a class.
            loop {
                self.skip(true);
                match self.peek() {
                    Some('[') => drop(self.type_name()),
                    Some(',') => drop(self.bump()),
                    Some(c) if c.is_alphabetic() || c == ':' || DASHES.contains(&c) => {
                        let option = self.take_while(|c| !ends_word(c)).to_ascii_lowercase();
                        skeleton.is_invalid |= keyword != "switch" || option.starts_with("-f");
                    }
                    _ => break,
                }
            }
            if self.eat("(") {
                self.header(&clause, skeleton);
                if keyword == "do" {
                    return true;
                }
                self.skip(true);
            }
            if !self.eat("{") {
                return false;
            } else if keyword == "switch" {
                return self.arms(skeleton);
            }
            skeleton.push("{}", Token::Block(self.statements(Some('}'))));
            let end = self.at;
            self.skip(true);
            let Some(sequel) = self.one_of(sequels) else {
                self.at = end;
                return is_among(&keyword, "if try foreach for while");
            };
            clause = sequel;
        }
    }

    /// What follows the `(` after a keyword.
    fn header(&mut self, keyword: &str, skeleton: &mut Skeleton) {
        skeleton.text.push('(');
        if keyword == "for" {
            for _ in 0..3 {
                self.skip(true);
                skeleton.push("", Token::Block(self.nested(|it| it.statement(Next::Statement))));
                self.skip(false);
                self.eat(";");
            }
            self.skip(true);
            skeleton.is_invalid |= !self.eat(")");
        } else {
            if keyword == "foreach" {
                self.skip(true);
                skeleton.push("$v in", Token::Value(self.variable().unwrap_or_default()));
                self.skip(true);
                skeleton.is_invalid |= self.one_of("in").is_none();
            }
            skeleton.push("$v", Token::Value(self.parenthesized(self.at)));
        }
        skeleton.text.push_str(") ");
    }

    /// The patterns and blocks of a `switch`.
    fn arms(&mut self, skeleton: &mut Skeleton) -> bool {
        let mut is_valid = true;
        skeleton.text.push('{');
        self.items(";", Some('}'), |this| {
            skeleton.push("", Token::Value(this.argument()));
            this.skip(true);
            is_valid &= this.eat("{");
            skeleton.push("", Token::Block(this.statements(Some('}'))));
        });
        skeleton.text.push('}');
        is_valid
    }

    fn function(&mut self, keyword: &str, start: usize, skeleton: &mut Skeleton) -> bool {
        let name = self.take_while(|c| !ends_word(c)).to_lowercase();
        let name = format!("{}()", name.rsplit(':').next().unwrap_or(""));
        skeleton.push("function f", Token::Name(name.into(), self.span_from(start)));
        self.skip(true);
        let parameters = list(self.declaration("param", self.at));
        self.skip(true);
        if !self.eat("{") {
            return false;
        }
        let mut body = self.statements(Some('}'));
        if keyword == "filter" {
            body = list([for_each_input(self.span_from(start), body)]);
        }
        skeleton.push("{}", Token::Block(joined(parameters, body)));
        true
    }

    /// The statements that the grammar allows only in some places, as one command each.
    fn declaration(&mut self, keyword: &str, start: usize) -> Option<Command> {
        if keyword == "param" {
            return self.eat("(").then(|| self.parameters(start));
        } else if keyword == "using" {
            self.one_of("namespace")?;
            self.take_while(|c| c.is_alphanumeric() || " .".contains(c));
            return Some(command(self.span_from(start), Kind::Group(List::default())));
        } else if keyword == "enum" {
            self.take_while(|c| !ends_word(c));
            self.skip(true);
            self.eat("{").then_some(())?;
            self.take_while(|c| c.is_alphanumeric() || c.is_whitespace() || "_=;".contains(c));
            let empty = Kind::Group(List::default());
            return self.eat("}").then(|| command(self.span_from(start), empty));
        }
        let body = self.eat("{").then(|| self.statements(Some('}')))?;
        let span = self.span_from(start);
        Some(if keyword == "process" {
            for_each_input(span, body)
        } else {
            command(span, Kind::Group(body))
        })
    }

    /// `param(…)`, with an operation for each parameter: its name, `=` unless it is a switch, and
    /// its default as the operand. Attributes that change how arguments are bound make it `param?`.
    fn parameters(&mut self, start: usize) -> Command {
        let (mut words, mut name) = (Vec::new(), "param");
        self.items(",", Some(')'), |this| {
            let (start, mut types) = (this.at, String::new());
            while this.peek() == Some('[') {
                types += &this.type_name();
                this.skip(true);
            }
            if ["position", "alias", "valuefrom", "setname"].iter().any(|it| types.contains(it)) {
                name = "param?";
            }
            let variable = this.variable().unwrap_or_default();
            let [Part::Parameter(variable)] = variable.parts() else { return };
            if !variable.name.starts_with('$') || variable.name.contains(':') {
                this.error(start, "this parameter is no plain variable");
            }
            this.skip(true);
            let default = this.eat("=").then(|| this.expression());
            let value = if types.contains("[switch]") { "" } else { "=" };
            let declared = format!("{}{value}", variable.name.trim_start_matches('$'));
            words.push(operation(this.span_from(start), declared, Vec::from_iter(default)));
        });
        implied(self.span_from(start), name, words)
    }
}

/// Runs `body` for each object of the input, as a `process` block does.
fn for_each_input(span: Span, body: List) -> Command {
    let block = word(span, Part::Block(Arc::new(command(span, Kind::Group(body)))));
    implied(span, "ForEach-Object", vec![block])
}
