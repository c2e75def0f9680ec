//! Evaluates just's expressions straight from their tokens.

use std::collections::BTreeMap;

use super::Module;
use super::file::Justfile;
use super::lexer::{self, Token, bracketed, split};
use crate::answer::{Known, Truth};
use crate::programs::paths::parent;
use crate::programs::tasks::disk::{ancestors, invalid, join};
use crate::programs::tasks::plan::{Plan, Planner, Site};
use crate::programs::tasks::script::single_quoted;
use crate::programs::tasks::values::{data, trimmed};
use crate::word::{Word, WordBuilder};

pub(super) type Values = BTreeMap<String, Word>;

/// Where an expression is evaluated: at the top of a module, or in one of its recipes.
pub(super) struct Scope<'s, 'a> {
    pub plan: &'s mut Plan<'a>,
    pub module: &'s Module,
    pub file: &'s Justfile,
    /// The file that the text in hand was written in.
    pub source: &'s Word,
    pub site: Site,
    pub parameters: Values,
    /// The functions being evaluated. A recursive call is not followed.
    calling: Vec<String>,
}

impl<'a> Planner<'a> for Scope<'_, 'a> {
    fn plan(&mut self) -> &mut Plan<'a> {
        self.plan
    }
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn new(module: &'s Module, source: &'s Word, name: &str, plan: &'s mut Plan<'a>) -> Self {
        let (site, parameters, calling) = (module.site.renamed(name), Values::new(), Vec::new());
        Scope { plan, module, file: &module.file, source, site, parameters, calling }
    }

    pub fn variable(&mut self, name: &str) -> Known<Word> {
        if let Some(value) = self.parameters.get(name).or(self.module.globals.borrow().get(name)) {
            return Ok(value.clone());
        }
        // Any other name is one of just's constants, such as `BOLD`.
        let Some(variable) = self.file.variables.get(name) else {
            return Ok(data(name));
        };
        let value = self.with_parameters(Values::new(), &variable.value)?;
        self.module.globals.borrow_mut().insert(name.to_owned(), value.clone());
        Ok(value)
    }

    /// Evaluates `expression` with `parameters` in place of the recipe's.
    fn with_parameters(&mut self, parameters: Values, mut expression: &[Token]) -> Known<Word> {
        let outer = std::mem::replace(&mut self.parameters, parameters);
        let value = self.expression(&mut expression);
        self.parameters = outer;
        value
    }

    /// `text` with each `{{ … }}` evaluated.
    pub fn interpolate(&mut self, mut rest: &str) -> Known<Word> {
        let mut text = WordBuilder::default();
        while let Some((before, after)) = rest.split_once("{{") {
            text.push_str(before);
            rest = after;
            if let Some(after) = rest.strip_prefix("{{") {
                text.push_str("{{");
                rest = after;
            } else {
                let tokens = lexer::tokens(&mut rest, "}}").ok_or_else(|| invalid(self.source))?;
                text.push(&self.expression(&mut &tokens[..])?);
            }
        }
        Ok(text.finish().then(rest))
    }

    /// The values of a list that commas separate.
    pub fn list(&mut self, tokens: &[Token]) -> Known<Vec<Word>> {
        split(tokens, ",").map(|mut item| self.expression(&mut item)).collect()
    }

    /// Takes one expression off `tokens`.
    pub fn expression(&mut self, tokens: &mut &[Token]) -> Known<Word> {
        self.nested(|scope| scope.operations(tokens))
    }

    fn operations(&mut self, tokens: &mut &[Token]) -> Known<Word> {
        let is_absolute = tokens.starts_with(&[Token::Sign("/")]);
        let mut value = if is_absolute { Word::default() } else { self.operand(tokens)? };
        while let [Token::Sign(sign @ ("+" | "/" | "&&" | "||")), rest @ ..] = *tokens {
            *tokens = rest;
            let right =
                if sign.len() == 1 { self.operand(tokens)? } else { self.expression(tokens)? };
            value = match *sign {
                "+" => value.then(right),
                "/" => value.then("/").then(right),
                _ if value.known().is_none() => self.plan.either([value, right]),
                _ if value.is("") == (*sign == "||") => right,
                _ => value,
            };
            self.plan.spend(value.marked().len())?;
        }
        self.plan.spend(value.marked().len()).map(|()| value)
    }

    fn operand(&mut self, tokens: &mut &[Token]) -> Known<Word> {
        let whole = *tokens;
        let (first, rest) = whole.split_first().ok_or_else(|| invalid(self.source))?;
        *tokens = rest;
        match (first, rest.first()) {
            (Token::Text(text), _) => Ok(text.as_str().into()),
            (Token::Format(text), _) => self.interpolate(text),
            (Token::Expanded(text), _) if !text.contains(['$', '~']) => Ok(text.as_str().into()),
            (Token::Expanded(text), _) => Ok(data(text)),
            (Token::Backtick(command), _) => {
                self.plan.capture(&command.as_str().into(), &self.site)
            }
            (Token::Name(word), _) if word == "if" => self.conditional(tokens),
            (Token::Name(name), Some(Token::Sign("("))) if name == "assert" => {
                let mut inside = self.brackets(tokens)?;
                self.comparison(&mut inside)?;
                self.list(inside).map(|_| Word::default())
            }
            (Token::Name(name), Some(Token::Sign("("))) => {
                let inside = self.brackets(tokens)?;
                let args = self.list(inside)?;
                self.function(name, &args)
            }
            (Token::Name(name), _) => self.variable(name),
            (Token::Sign(open), _) => {
                *tokens = whole;
                let mut inside = self.brackets(tokens)?;
                if *open == "[" {
                    Ok(Word::join(&self.list(inside)?, " "))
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
    fn conditional(&mut self, tokens: &mut &[Token]) -> Known<Word> {
        let (mut arms, mut is_settled) = (Vec::new(), false);
        loop {
            let is_last = tokens.starts_with(&[Token::Sign("{")]);
            let holds = if is_last { Truth::Yes } else { self.comparison(tokens)? };
            let mut arm = self.brackets(tokens)?;
            if holds != Truth::No && !is_settled {
                arms.push(self.expression(&mut arm)?);
            }
            is_settled |= holds == Truth::Yes;
            *tokens = match *tokens {
                [one, other, rest @ ..] if one.is("else") && other.is("if") => rest,
                [one, rest @ ..] if one.is("else") => rest,
                _ => return Ok(self.plan.either(arms)),
            };
        }
    }

    /// Takes `a == b` or `a =~ b` off `tokens`.
    fn comparison(&mut self, tokens: &mut &[Token]) -> Known<Truth> {
        let left = self.expression(tokens)?;
        let operator = tokens.split_off_first().ok_or_else(|| invalid(self.source))?;
        let right = self.expression(tokens)?;
        Ok(match (operator, left.known().zip(right.known())) {
            (Token::Sign("=="), Some((left, right))) => (left == right).into(),
            (Token::Sign("!="), Some((left, right))) => (left != right).into(),
            _ => Truth::Unknown(left.reason()),
        })
    }

    fn function(&mut self, name: &str, args: &[Word]) -> Known<Word> {
        if let Some((names, body)) = self.file.functions.get(name)
            && !self.calling.iter().any(|outer| outer == name)
        {
            self.calling.push(name.to_owned());
            let value =
                self.with_parameters(names.iter().cloned().zip(args.to_vec()).collect(), body);
            self.calling.pop();
            return value;
        }
        let unknown = self.plan.computed_from(&format!("{name}(…)"), args);
        Ok(match (name.replace("_directory", "_dir").trim_end_matches("_native"), args) {
            ("justfile", _) => self.module.root.clone(),
            ("justfile_dir", _) => parent(&self.module.root),
            ("source_file", _) => self.source.clone(),
            ("source_dir", _) => parent(self.source),
            ("invocation_dir", _) => self.plan.call.cwd.clone(),
            ("home_dir", _) => self.plan.call.env.get("HOME").unwrap_or(unknown),
            ("just_executable", _) => "just".into(),
            ("os_family", _) => "unix".into(),
            ("error", _) => Word::default(),
            ("shell", [command, ..]) => {
                let mut site = self.site.clone();
                site.shell.args = args.iter().map(|arg| self.plan.plain(arg)).collect();
                self.plan.capture(command, &site)?
            }
            ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
                let default = default.first().filter(|_| !self.may_load(name));
                self.plan.call.env.get(name.marked()).or(default.cloned()).unwrap_or(unknown)
            }
            ("quote", [text]) => self.map_variants(text, |_, text| Ok(single_quoted(text)))?,
            ("which", [name]) if let Some(name) = name.known() => {
                self.plan.either(self.plan.which(name))
            }
            ("require" | "clean" | "trim", [text]) => trimmed(text),
            ("join", _) => Word::join(args, "/"),
            _ if args.iter().any(|arg| arg.known().is_none()) => unknown,
            ("replace", [text, from, to]) => {
                let count = text.marked().matches(from.marked()).count();
                self.plan.spend(count.saturating_mul(to.marked().len()))?;
                text.replace(from.marked(), to)
            }
            // A regular expression often has `|` in it, which does not reach the result.
            ("replace_regex", [text, _, to]) => {
                self.plan.computed_from("replace_regex(…)", &[text.clone(), to.clone()])
            }
            _ => unknown,
        })
    }

    /// Whether a `.env` file that just loads may set the variable `name`.
    fn may_load(&mut self, name: &Word) -> bool {
        let names_file =
            |word: &Word| ["-E", "--dotenv"].iter().any(|start| word.prefix().starts_with(start));
        if name.known().is_none() || self.plan.call.args().iter().any(names_file) {
            return true;
        }
        let mut settings = self.file.settings.iter().filter(|(key, _)| key.starts_with("dotenv"));
        settings.any(|(_, value)| {
            let file = if let [Token::Text(file)] = &value[..] { file } else { ".env" };
            let mut texts =
                ancestors(&self.site.directory).map(|at| self.plan.read(&join(&at, file)));
            let nearest = texts.find_map(Result::transpose);
            nearest.is_some_and(|text| text.map_or(true, |text| text.contains(name.marked())))
        })
    }
}
