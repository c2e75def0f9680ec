//! Fills in the placeholders of a task's text.
//!
//! No template language is interpreted. A name gives its value, the arms of a condition all count,
//! and any other expression gives an unknown value.

use serde_json::Value;

use super::names::fits;
use super::{Runner, Scope};
use crate::answer::{Known, Truth};
use crate::names::is_among;
use crate::programs::tasks::plan::Planner;
use crate::programs::tasks::script::{is_unset, with_arguments};
use crate::programs::tasks::values::{data, trimmed};
use crate::registry::tasks::{Placeholder, TaskTrait, Template, named};
use crate::registry::with_roles;
use crate::word::{HoleKind, Shape, Word, WordBuilder};

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The template functions that are followed, and those that leave their argument as it is.
const FUNCTIONS: &str = "default value quote shellQuote q toSlash trim exec command";

impl Runner<'_, '_, '_> {
    /// `value` as a path, an argument or the value of an environment variable.
    pub(super) fn value(&mut self, value: &Value, scope: &Scope) -> Known<Word> {
        self.text(value, scope).map(|text| self.plan.plain(&text))
    }

    /// `value` with its placeholders filled in. A list or a table is unknown.
    pub(super) fn text(&mut self, value: &Value, scope: &Scope) -> Known<Word> {
        match (value, self.format.template) {
            (Value::String(text), Template::None) => Ok(text.as_str().into()),
            (Value::String(text), Template::Braces) => {
                self.braces(&self.lines_that_apply(text, scope), scope)
            }
            (Value::String(text), Template::DoubleBraces) => self.double_braces(text, scope),
            (Value::Null, _) => Ok(Word::default()),
            (Value::Bool(_) | Value::Number(_), _) => Ok(value.to_string().into()),
            _ => Ok(self.plan.computed_from("a value in a task", &[value.to_string().into()])),
        }
    }

    /// `text` without the lines whose condition, such as `py39,!lint:`, the task's name fails.
    pub(super) fn lines_that_apply(&self, text: &str, scope: &Scope) -> String {
        let holds = |factor: &str| {
            let Some(name) = scope.name.known() else { return Truth::Yes };
            let is_there = name.split('-').any(|part| part == factor.trim_start_matches('!'));
            (is_there != factor.starts_with('!')).into()
        };
        let any_holds = |list: &str| {
            Truth::any(list.split(',').map(|all| Truth::all(all.trim().split('-').map(holds))))
        };
        let is_condition = |text: &str| {
            text.replace(", ", ",").chars().all(|c| c.is_alphanumeric() || "_{},!.-".contains(c))
        };
        let lines = text.split('\n').filter_map(|line| match line.split_once(": ") {
            Some((condition, rest))
                if self.format.has(TaskTrait::Factors) && is_condition(condition) =>
            {
                (fits(condition, any_holds) != Truth::No).then_some(rest)
            }
            _ => Some(line),
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    /// Sets the variables that the runner gives its commands.
    pub(super) fn export(&mut self, scope: &mut Scope) -> Known<()> {
        for (name, role) in with_roles(&self.format.exports) {
            let (name, value) = match (name.split_once('='), named(role)) {
                (Some((name, text)), _) => (name, text.into()),
                (_, Ok(Placeholder::Args)) => (name, Word::join(&scope.args, " ")),
                (_, Ok(role)) => (name, self.placeholder(role, "", scope)?),
                _ => continue,
            };
            scope.site.set(name, value);
        }
        Ok(())
    }

    /// What `name` stands for, if the format lists it.
    fn look_up(&mut self, name: &str, scope: &Scope) -> Known<Option<Word>> {
        for (pattern, role) in with_roles(&self.format.placeholders) {
            let (pattern, text) = pattern.split_once('=').unwrap_or((pattern, ""));
            let rest = match pattern.strip_suffix('*') {
                Some(start) => name.strip_prefix(start),
                None => (pattern == name).then_some(name),
            };
            match (rest, named(role)) {
                (Some(rest), Ok(Placeholder::Defined))
                    if scope.vars.iter().all(|it| it.0 != rest) => {}
                (Some(rest), Ok(role)) => return self.placeholder(role, rest, scope).map(Some),
                (Some(_), Err(_)) => return Ok(Some(text.into())),
                (None, _) => {}
            }
        }
        Ok(None)
    }

    fn placeholder(&mut self, role: Placeholder, name: &str, scope: &Scope) -> Known<Word> {
        self.has_placed_args |= matches!(role, Placeholder::Args | Placeholder::Parameter);
        let own = scope.vars.iter().rev().find(|(own, _)| own == name && role != Placeholder::Env);
        let value = match role {
            Placeholder::Args => trimmed(&with_arguments("", &scope.args)),
            Placeholder::Parameter => self.plan.computed_from(name, &scope.args),
            Placeholder::Root => scope.root.clone(),
            Placeholder::Top => scope.top.clone(),
            Placeholder::Dir => scope.site.directory.clone(),
            Placeholder::Cwd => self.plan.call.cwd.clone(),
            Placeholder::Name => scope.name.clone(),
            Placeholder::Data => data(name),
            Placeholder::Key => {
                let (section, key) = name.split_once(']').unwrap_or_default();
                self.nested(|runner| runner.text(&scope.document[section][key], scope))?
            }
            Placeholder::Var | Placeholder::Defined | Placeholder::Env => {
                let set = own.map(|(_, value)| value.clone());
                let set = set.or_else(|| scope.site.variable(name, self.plan.call));
                set.unwrap_or_else(|| match scope.is_in_loop || name.contains('.') {
                    true => data(name),
                    false => Word::hole_of(HoleKind::Unset, name, Shape::Text),
                })
            }
        };
        self.plan.spend(value.marked().len() + scope.vars.len()).map(|()| value)
    }

    /// Fills in each `{name}` and `{name:default}`.
    fn braces(&mut self, mut rest: &str, scope: &Scope) -> Known<Word> {
        let mut text = WordBuilder::default();
        while let Some((before, after)) = rest.split_once('{') {
            text.push_str(before);
            let mut depth = 0;
            let end = after.find(|c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth < 0
            });
            self.plan.spend(end.unwrap_or(after.len()))?;
            let tag = &after[..end.filter(|_| !before.ends_with('$')).unwrap_or(0)];
            // The name itself may have a colon: `{env:CI:no}`, `{[testenv:docs]commands}`.
            let section = tag.find(']').filter(|_| tag.starts_with('['));
            let skipped = if tag.starts_with("env:") { "env:".len() } else { section.unwrap_or(0) };
            let length = tag[skipped..].find(':').map_or(tag.len(), |at| skipped + at);
            match (self.look_up(&tag[..length], scope)?, tag.get(length + 1..)) {
                (None, _) => {
                    text.push_str("{");
                    rest = after;
                    continue;
                }
                (Some(value), Some(default)) if is_empty(&value) => {
                    text.push(&self.nested(|runner| runner.braces(default, scope))?);
                }
                (Some(value), _) => text.push(&value),
            }
            rest = &after[tag.len() + 1..];
        }
        Ok(text.finish().then(rest))
    }

    /// Fills in each `{{ … }}`, and takes each arm of `{{if …}}` or `{% if … %}` as a possible text.
    fn double_braces(&mut self, mut rest: &str, scope: &Scope) -> Known<Word> {
        // For each open block, the text before it and its arms so far.
        let (mut text, mut blocks) = (Word::default(), Vec::<(Word, Vec<Word>)>::new());
        while let Some((before, tag, after)) = next_tag(rest) {
            self.plan.spend(text.marked().len() + tag.len())?;
            text = text.then(if tag[1..].starts_with('-') { before.trim_end() } else { before });
            rest = if tag.ends_with('-') { after.trim_start() } else { after };
            let words = tokens(tag[1..].trim_matches('-'));
            match words.first().copied().unwrap_or("") {
                // Comments and assignments give no text.
                first if tag.starts_with('#') || first.starts_with("/*") => {}
                first if first == "set" || first.starts_with('$') && tag.contains(":=") => {}
                "if" | "range" | "with" | "for" => {
                    blocks.push((std::mem::take(&mut text), vec![Word::default()]))
                }
                "else" | "elif" if let Some((_, arms)) = blocks.last_mut() => {
                    // After a plain `else`, the block cannot come to nothing.
                    if words.len() == 1 && arms[0].is("") {
                        arms.remove(0);
                    }
                    arms.push(std::mem::take(&mut text));
                }
                "end" | "endif" | "endfor" if let Some((before, arms)) = blocks.pop() => {
                    text = before.then(self.plan.either(arms.into_iter().chain([text])));
                }
                _ => text = text.then(self.expression(&words, scope)?),
            }
        }
        Ok(blocks.into_iter().rfold(text.then(rest), |text, (before, _)| before.then(text)))
    }

    fn expression(&mut self, words: &[&str], scope: &Scope) -> Known<Word> {
        let (mut values, mut literals, mut functions) = (Vec::new(), Vec::new(), Vec::new());
        for &word in words {
            match word.strip_prefix(QUOTES) {
                Some(text) => literals.push(Word::from(text.strip_suffix(QUOTES).unwrap_or(text))),
                None if is_among(word, FUNCTIONS) => functions.push(word),
                None => values.push(self.look_up(word, scope)?.unwrap_or_else(|| data(word))),
            }
        }
        let value = match (&values[..], &literals[..]) {
            (_, [command, ..]) if functions.contains(&"exec") => {
                self.plan.capture(command, &scope.site)?
            }
            ([value], [default]) if functions.contains(&"default") => {
                if is_empty(value) { default } else { value }.clone()
            }
            // `default .USUAL .GIVEN`, or `.GIVEN | default .USUAL`.
            ([first, second], []) if functions.contains(&"default") => {
                let (default, value) =
                    if words[0] == "default" { (first, second) } else { (second, first) };
                if is_empty(value) { default } else { value }.clone()
            }
            ([value], []) | ([], [value]) => value.clone(),
            _ => self.plan.computed_from(&words.join(" "), &[values, literals].concat()),
        };
        let is_quoted = functions.iter().any(|name| is_among(name, "quote shellQuote q"));
        Ok(if is_quoted { trimmed(&with_arguments("", &[self.plan.plain(&value)])) } else { value })
    }
}

fn is_empty(value: &Word) -> bool {
    value.marked().len() == value.holes().len() && value.holes().iter().all(is_unset)
}

/// The text before the next tag, the tag from its second character on and without its end, and the rest.
fn next_tag(text: &str) -> Option<(&str, &str, &str)> {
    let (start, end) =
        text.match_indices('{').find_map(|(at, _)| match text[at + 1..].chars().next()? {
            '{' => Some((at, "}}")),
            '%' => Some((at, "%}")),
            '#' if !text[..at].ends_with('$') => Some((at, "#}")),
            _ => None,
        })?;
    let (tag, mut quote) = (&text[start + 1..], None);
    let is_comment = end == "#}" || tag[1..].trim_start_matches(['-', ' ']).starts_with("/*");
    let (length, _) = tag.char_indices().skip(1).find(|&(at, c)| {
        if QUOTES.contains(&c) && !is_comment && quote.is_none_or(|open| open == c) {
            quote = quote.xor(Some(c));
        }
        quote.is_none() && tag[at..].starts_with(end)
    })?;
    Some((&text[..start], &tag[..length], &tag[length + 2..]))
}

/// The names and the quoted strings in an expression.
fn tokens(mut rest: &str) -> Vec<&str> {
    let is_separator = |c: char| c.is_whitespace() || "|(),=".contains(c);
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start_matches(is_separator);
        let end = match rest.chars().next() {
            None => return tokens,
            Some(quote) if QUOTES.contains(&quote) => rest[1..].find(quote).map(|at| at + 2),
            Some(_) => rest.find(is_separator),
        };
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        tokens.push(token);
        rest = after;
    }
}
