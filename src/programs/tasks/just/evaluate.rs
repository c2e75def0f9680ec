//! Evaluates just's expressions straight from their tokens.

use std::mem::{replace, take};

use super::Just;
use super::lexer::Token::{self, Backtick, Format, Group, Name, Sign, Text};
use super::lexer::{self, unreadable};
use crate::answer::Known;
use crate::fs::paths::parent;
use crate::programs::command_line::single_quoted;
use crate::programs::tasks::plan::{Planner, not_followed};
use crate::programs::tasks::values::data;
use crate::word::{Word, WordBuilder};

impl Just<'_, '_> {
    pub fn variable(&mut self, name: &str) -> Known<Word> {
        if let Some(value) = self.parameters.get(name).or(self.globals.get(name)) {
            return Ok(value.clone());
        }
        // Any other name is one of just's constants, such as `BOLD`.
        let Some(tokens) = self.file.variables.get(name) else { return Ok(data(name)) };
        let outer = take(&mut self.parameters);
        let value = self.evaluate(tokens)?;
        self.parameters = outer;
        self.globals.insert(name.to_owned(), value.clone());
        Ok(value)
    }

    /// `text` with each `{{ … }}` evaluated.
    pub fn interpolate(&mut self, mut rest: &str) -> Known<Word> {
        let mut text = WordBuilder::default();
        while let Some((before, after)) = rest.split_once("{{") {
            text.push_str(before);
            rest = after.strip_prefix("{{").unwrap_or(after);
            if after.starts_with("{{") {
                text.push_str("{{");
            } else {
                let tokens = lexer::tokens(&mut rest, "}}", self.plan)?;
                text.push(&self.evaluate(&tokens)?);
            }
        }
        Ok(text.finish().then(rest))
    }

    pub fn list(&mut self, tokens: &[Token]) -> Known<Vec<Word>> {
        lexer::items(tokens).map(|item| self.evaluate(item)).collect()
    }

    /// The value of `tokens`, which are one expression.
    pub fn evaluate(&mut self, mut tokens: &[Token]) -> Known<Word> {
        let value = self.expression(&mut tokens)?;
        if tokens.is_empty() { Ok(value) } else { Err(unreadable()) }
    }

    /// Takes one expression off `tokens`.
    pub fn expression(&mut self, tokens: &mut &[Token]) -> Known<Word> {
        let mut value = self.nested(|just| just.operand(tokens))?;
        while let [Sign(sign @ ("+" | "/")), rest @ ..] = *tokens {
            *tokens = rest;
            let right = self.nested(|just| just.operand(tokens))?;
            value = value.then(sign.trim_matches('+')).then(right);
            self.plan.spend(value.marked().len())?;
        }
        self.plan.spend(value.marked().len()).map(|()| value)
    }

    fn operand(&mut self, tokens: &mut &[Token]) -> Known<Word> {
        match tokens.split_off_first().ok_or_else(unreadable)? {
            Text(text) => Ok(text.as_str().into()),
            Format(text) => self.interpolate(text),
            Backtick(command) => self.plan.capture(&command.as_str().into(), &self.site),
            Group('(' | '{', inside) => self.evaluate(inside),
            Name(word) if word == "if" => self.conditional(tokens),
            // `x"~/a"` is expanded as by a shell.
            Name(word) if word == "x" && matches!(tokens, [Text(_), ..]) => Err(unreadable()),
            Name(name) if let [Group('(', inside), rest @ ..] = *tokens => {
                *tokens = rest;
                let args = self.list(inside)?;
                self.function(name, &args)
            }
            Name(name) => self.variable(name),
            _ => Err(unreadable()),
        }
    }

    /// What follows `if`: `a == b { c } else …`. Where the condition is not decided, both arms count.
    fn conditional(&mut self, tokens: &mut &[Token]) -> Known<Word> {
        let left = self.expression(tokens)?;
        let operator = tokens.split_off_first();
        let right = self.expression(tokens)?;
        let holds = match (operator, left.known().zip(right.known())) {
            (Some(Sign("==")), Some((left, right))) => Some(left == right),
            (Some(Sign("!=")), Some((left, right))) => Some(left != right),
            _ => None,
        };
        let [Group('{', one), Name(_), other @ ..] = *tokens else { return Err(unreadable()) };
        *tokens = &[];
        let arms = [(Some(false), &one[..]), (Some(true), other)].into_iter();
        let arms = arms.filter(|(unless, _)| holds != *unless).map(|(_, arm)| self.evaluate(arm));
        let values: Vec<_> = arms.collect::<Known<_>>()?;
        Ok(self.plan.either(values))
    }

    fn function(&mut self, name: &str, args: &[Word]) -> Known<Word> {
        // A recursive call is not followed.
        if let Some([names, body]) = self.file.functions.get(name)
            && self.calling.insert(name.to_owned())
        {
            let own = |token: &Token| if let Name(it) = token { Some(it.clone()) } else { None };
            let names = names.iter().filter_map(own);
            let outer = replace(&mut self.parameters, names.zip(args.to_vec()).collect());
            let value = self.evaluate(body);
            self.parameters = outer;
            self.calling.remove(name);
            return value;
        }
        let unknown = self.plan.computed_from(&format!("{name}(…)"), args);
        Ok(match (name.replace("_directory", "_dir").as_str(), args) {
            ("justfile", _) => self.path.clone(),
            ("justfile_dir", _) => parent(self.path),
            ("invocation_dir", _) => self.plan.call.cwd.clone(),
            ("just_executable", _) => "just".into(),
            ("error", _) => Word::default(),
            ("shell", _) => return Err(not_followed("just's shell(…)")),
            ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
                // A `.env` file that just loads may set the variable.
                let may_load = self.file.settings.keys().any(|key| key.starts_with("dotenv"));
                let default = default.first().filter(|_| !may_load && name.known().is_some());
                self.plan.call.env.get(name.marked()).or(default.cloned()).unwrap_or(unknown)
            }
            ("quote", [text]) => self.map_variants(text, |_, text| Ok(single_quoted(text)))?,
            _ => unknown,
        })
    }
}
