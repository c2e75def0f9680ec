//! Evaluates just's expressions straight from their tokens.

use std::collections::BTreeMap;

use super::file::Justfile;
use super::lexer::{self, Token, bracketed, split};
use crate::answer::{Known, Truth};
use crate::programs::paths::parent;
use crate::programs::tasks::disk::{invalid, join, normalized};
use crate::programs::tasks::marks::is_known;
use crate::programs::tasks::plan::{Plan, Planner, Site};
use crate::programs::tasks::script::single_quoted;
use crate::word::Word;

pub(super) type Values = BTreeMap<String, String>;

pub(super) struct Scope<'s, 'a> {
    pub plan: &'s mut Plan<'a>,
    pub file: &'s Justfile,
    /// The file that the text in hand was written in.
    pub source: &'s Word,
    /// The justfile that the command started from.
    pub root: &'s Word,
    pub site: Site,
    /// The file's variables, as far as they are evaluated or overridden.
    pub globals: &'s mut Values,
    pub parameters: Values,
}

impl<'a> Planner<'a> for Scope<'_, 'a> {
    fn plan(&mut self) -> &mut Plan<'a> {
        self.plan
    }
}

impl Scope<'_, '_> {
    pub fn variable(&mut self, name: &str) -> Known<String> {
        if let Some(value) = self.parameters.get(name).or(self.globals.get(name)) {
            return Ok(value.clone());
        }
        // Any other name is one of just's constants, such as `BOLD`.
        let Some(variable) = self.file.variables.get(name) else {
            return Ok(self.plan.marks.data(name));
        };
        let parameters = std::mem::take(&mut self.parameters);
        let value = self.expression(&mut &variable.value[..]);
        self.parameters = parameters;
        self.globals.insert(name.to_owned(), value.clone()?);
        value
    }

    /// `text` with each `{{ … }}` evaluated.
    pub fn interpolate(&mut self, mut rest: &str) -> Known<String> {
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once("{{") {
            text += before;
            rest = after;
            if let Some(after) = rest.strip_prefix("{{") {
                text += "{{";
                rest = after;
            } else {
                let tokens = lexer::tokens(&mut rest, "}}").ok_or_else(|| invalid(self.source))?;
                text += &self.expression(&mut &tokens[..])?;
            }
        }
        Ok(text + rest)
    }

    /// The values of a list that commas separate.
    pub fn list(&mut self, tokens: &[Token]) -> Known<Vec<String>> {
        split(tokens, ",").map(|mut item| self.expression(&mut item)).collect()
    }

    /// Takes one expression off `tokens`.
    pub fn expression(&mut self, tokens: &mut &[Token]) -> Known<String> {
        self.nested(|scope| scope.operations(tokens))
    }

    fn operations(&mut self, tokens: &mut &[Token]) -> Known<String> {
        let mut value = if tokens.starts_with(&[Token::Sign("/")]) {
            String::new()
        } else {
            self.operand(tokens)?
        };
        while let [Token::Sign(sign @ ("+" | "/" | "&&" | "||")), rest @ ..] = *tokens {
            *tokens = rest;
            let right =
                if sign.len() == 1 { self.operand(tokens)? } else { self.expression(tokens)? };
            self.plan.spend(right.len())?;
            match *sign {
                "+" => value += &right,
                "/" => value += &format!("/{right}"),
                _ if !is_known(&value) => value = self.plan.marks.either([value, right]),
                _ if value.is_empty() == (*sign == "||") => value = right,
                _ => {}
            }
        }
        self.plan.spend(value.len()).map(|()| value)
    }

    fn operand(&mut self, tokens: &mut &[Token]) -> Known<String> {
        let whole = *tokens;
        let (first, rest) = whole.split_first().ok_or_else(|| invalid(self.source))?;
        *tokens = rest;
        match (first, rest.first()) {
            (Token::Text(text), _) => Ok(text.clone()),
            (Token::Format(text), _) => self.interpolate(text),
            (Token::Expanded(text), _) if !text.contains(['$', '~']) => Ok(text.clone()),
            (Token::Expanded(text), _) => Ok(self.plan.marks.data(text)),
            (Token::Backtick(command), _) => self.plan.capture(command, &self.site),
            (Token::Name(word), _) if word == "if" => self.conditional(tokens),
            (Token::Name(name), Some(Token::Sign("("))) => {
                let inside = self.brackets(tokens)?;
                let args = if name == "assert" { Vec::new() } else { self.list(inside)? };
                self.function(name, &args)
            }
            (Token::Name(name), _) => self.variable(name),
            (Token::Sign(open), _) => {
                *tokens = whole;
                let mut inside = self.brackets(tokens)?;
                if *open == "[" {
                    Ok(self.list(inside)?.join(" "))
                } else {
                    self.expression(&mut inside)
                }
            }
        }
    }

    fn brackets<'t>(&mut self, tokens: &mut &'t [Token]) -> Known<&'t [Token]> {
        let inside;
        (inside, *tokens) = bracketed(tokens).ok_or_else(|| invalid(self.source))?;
        self.plan.spend(inside.len()).map(|()| inside)
    }

    /// What follows `if`: `a == b { c } else if … else { d }`.
    fn conditional(&mut self, tokens: &mut &[Token]) -> Known<String> {
        let (mut arms, mut is_settled) = (Vec::new(), false);
        loop {
            let mut holds = Truth::Yes;
            if !tokens.starts_with(&[Token::Sign("{")]) {
                let left = self.expression(tokens)?;
                let operator = tokens.split_off_first().ok_or_else(|| invalid(self.source))?;
                let right = self.expression(tokens)?;
                holds = match operator {
                    Token::Sign(sign @ ("==" | "!=")) if is_known(&left) && is_known(&right) => {
                        ((left == right) == (*sign == "==")).into()
                    }
                    _ => Truth::Unknown(self.plan.marks.reason(&left)),
                };
            }
            let mut arm = self.brackets(tokens)?;
            if holds != Truth::No && !is_settled {
                arms.push(self.expression(&mut arm)?);
            }
            is_settled |= holds == Truth::Yes;
            *tokens = match *tokens {
                [one, other, rest @ ..] if one.is("else") && other.is("if") => rest,
                [one, rest @ ..] if one.is("else") => rest,
                _ => return Ok(self.plan.marks.either(arms)),
            };
        }
    }

    fn function(&mut self, name: &str, args: &[String]) -> Known<String> {
        let args: Vec<_> = args.iter().map(String::as_str).collect();
        let path = match name.replace("_directory", "_dir").trim_end_matches("_native") {
            "justfile" => Some(self.root.clone()),
            "justfile_dir" => Some(parent(self.root)),
            "source_file" => Some(self.source.clone()),
            "source_dir" => Some(parent(self.source)),
            "module_file" => Some(self.file.path.clone()),
            "module_dir" => Some(parent(&self.file.path)),
            "invocation_dir" => Some(self.plan.call.cwd.clone()),
            "home_dir" => self.plan.call.env.get("HOME"),
            "just_executable" => Some("just".into()),
            _ => None,
        };
        if let Some(path) = path {
            return Ok(self.plan.marks.import(&path));
        }
        let unknown = self.plan.marks.data(&format!("{name}(…)"));
        Ok(match (name, &args[..]) {
            ("shell", [command, ..]) => {
                let mut site = self.site.clone();
                site.shell.args = args.iter().map(|arg| self.plan.marks.word(arg)).collect();
                self.plan.capture(command, &site)?
            }
            ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
                // A `.env` file may set what the environment lacks.
                let loads = self.file.settings.keys().any(|setting| setting.starts_with("dotenv"));
                match (self.plan.variable(name), default) {
                    (Some(value), _) => value,
                    (None, [default]) if !loads || !default.is_empty() => (*default).to_owned(),
                    _ => unknown,
                }
            }
            ("error" | "assert", _) => String::new(),
            ("os_family", []) => "unix".into(),
            ("quote", [text]) => self.each(text, |_, text| Ok(single_quoted(text)))?,
            ("require" | "which" | "clean" | "trim", [text]) => text.trim().to_owned(),
            ("absolute_path" | "canonicalize", [path]) if is_known(path) => {
                normalized(&self.plan.marks.import(&join(&self.site.directory, path)))
            }
            ("join", _) => args.join("/"),
            _ if !args.iter().all(|arg| is_known(arg)) => unknown,
            ("replace", [text, from, to]) => {
                self.plan.spend(text.matches(from).count().saturating_mul(to.len()))?;
                text.replace(from, to)
            }
            ("prepend" | "append", [added, text]) => {
                self.plan.spend(text.len().saturating_mul(added.len()))?;
                let (before, after) = if name == "append" { ("", *added) } else { (*added, "") };
                text.split_whitespace()
                    .map(|word| format!("{before}{word}{after}"))
                    .collect::<Vec<_>>()
                    .join(" ")
            }
            ("lowercase", [text]) => text.to_lowercase(),
            ("uppercase", [text]) => text.to_uppercase(),
            ("trim_start_match", [text, start]) => {
                text.strip_prefix(start).unwrap_or(text).to_owned()
            }
            ("trim_end_match", [text, end]) => text.strip_suffix(end).unwrap_or(text).to_owned(),
            _ => unknown,
        })
    }
}
