//! The Tera templates in mise's values, as far as tasks use them.

use std::mem::{replace, take};

use toml::Value;

use super::config::{Level, Task};
use crate::answer::Known;
use crate::programs::tasks::plan::{Plan, Planner, Site};
use crate::word::{Word, WordBuilder};

pub(super) struct Template<'t> {
    pub levels: &'t [Level],
    pub task: &'t Task,
    pub site: &'t Site,
}

impl Template<'_> {
    /// `text` with each `{{ … }}` filled in. Each arm of an `{% if %}` counts.
    pub fn render(&self, mut rest: &str, plan: &mut Plan) -> Known<Word> {
        // For each open `if`, the text before it and its finished arms.
        let mut open: Vec<(WordBuilder, Vec<Word>)> = Vec::new();
        let mut text = WordBuilder::default();
        let has_comment = rest.contains("#}");
        let opens = |pair: &[u8]| matches!(pair, b"{{" | b"{%") || pair == b"{#" && has_comment;
        while let Some(at) = rest.as_bytes().windows(2).position(opens) {
            let is_value = rest[at..].starts_with("{{");
            let end =
                if is_value { "}}".to_owned() } else { format!("{}}}", &rest[at + 1..at + 2]) };
            let Some((tag, after)) = rest[at + 2..].split_once(&end) else { break };
            text.push_str(if tag.starts_with('-') { rest[..at].trim_end() } else { &rest[..at] });
            rest = if tag.ends_with('-') { after.trim_start() } else { after };
            if end == "#}" {
                continue;
            }
            let tag = tag.trim_matches('-').trim();
            let value = self.expression(tag, plan)?;
            plan.spend(value.marked().len())?;
            match (tag.split(' ').next(), open.last_mut()) {
                _ if is_value => text.push(&value),
                (Some("if"), _) => open.push((take(&mut text), Vec::new())),
                (Some("elif" | "else"), Some((_, arms))) => arms.push(take(&mut text).finish()),
                (Some("endif"), _) => {
                    let (before, mut arms) = open.pop().unwrap_or_default();
                    arms.extend([replace(&mut text, before).finish(), Word::default()]);
                    text.push(&plan.either(arms));
                }
                (Some("raw"), _) => {
                    let end = rest.find("endraw").and_then(|end| rest[..end].rfind("{%"));
                    let (raw, after) = rest.split_at(end.unwrap_or(rest.len()));
                    text.push_str(raw);
                    rest = after;
                }
                _ => {}
            }
        }
        Ok(text.finish().then(rest))
    }

    fn expression(&self, tag: &str, plan: &mut Plan) -> Known<Word> {
        let mut output = None;
        for (at, _) in tag.match_indices("exec(") {
            plan.spend(tag.len())?;
            let command = parameter(&tag[at..], "command").unwrap_or_else(|| Word::unknown(tag));
            output = Some(plan.capture(&command, self.site)?);
        }
        let variable = |name: &str| self.site.variable(name, plan.call);
        let value = match tag.split_once(['.', '(']).unwrap_or((tag, "")) {
            _ if tag.contains(['|', '~']) => None,
            ("config_root", "") => Some(self.task.root.clone()),
            ("cwd", "") => Some(plan.call.cwd.clone()),
            ("exec", _) => output,
            ("env", name) => variable(name),
            ("get_env", _) => parameter(tag, "name")
                .and_then(|name| variable(name.marked()))
                .or_else(|| parameter(tag, "default")),
            ("vars", name) => {
                let files = self.levels.iter().flat_map(|level| &level.files);
                let mut tables = std::iter::once(&self.task.fields).chain(files);
                let value = tables.find_map(|table| table.get("vars")?.get(name)).and_then(scalar);
                value.map(|value| plan.nested(|plan| self.render(&value, plan))).transpose()?
            }
            _ => None,
        };
        // In a template, `|` only applies a filter.
        let texts = [tag.replace('|', " ").into()];
        Ok(value.unwrap_or_else(|| plan.computed_from(&format!("{{{{{tag}}}}}"), &texts)))
    }
}

/// The string that is given as `name="…"` in a call, if it is given as a literal alone.
fn parameter(call: &str, name: &str) -> Option<Word> {
    call.match_indices(name).find_map(|(at, _)| {
        let value = call[at + name.len()..].trim_start().strip_prefix('=')?.trim_start();
        let quote = value.chars().next().filter(|c| "\"'`".contains(*c))?;
        let (text, after) = value[1..].split_once(quote)?;
        after.trim_start().starts_with([',', ')']).then(|| text.into())
    })
}

/// The text of a variable's value, which may be given as `{ value = … }`.
pub(super) fn scalar(value: &Value) -> Option<String> {
    match value.get("value").unwrap_or(value) {
        Value::String(text) => Some(text.clone()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Boolean(true) => Some("true".into()),
        _ => None,
    }
}
