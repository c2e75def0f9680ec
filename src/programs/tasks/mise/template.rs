//! The Tera templates in mise's values, as far as tasks use them.

use toml::Value;

use super::config::{Level, Task};
use crate::answer::Known;
use crate::programs::tasks::plan::{Plan, Planner, Site};
use crate::programs::tasks::script::with_arguments;
use crate::word::Word;

pub(super) struct Template<'t> {
    pub levels: &'t [Level],
    pub task: &'t Task,
    pub site: &'t Site,
    /// The arguments that `arg()` has not taken yet.
    pub args: &'t [Word],
}

impl Template<'_> {
    /// `text` with each `{{ … }}` filled in. Each arm of an `{% if %}` counts.
    pub fn render(&mut self, mut rest: &str, plan: &mut Plan) -> Known<String> {
        // For each open `if`, the text before it and its finished arms.
        let mut open: Vec<(String, Vec<String>)> = Vec::new();
        let mut text = String::new();
        while let Some((at, end)) =
            rest.match_indices('{').find_map(|(at, _)| match rest[at + 1..].chars().next()? {
                '{' => Some((at, "}}")),
                '%' => Some((at, "%}")),
                _ => None,
            })
        {
            let Some((tag, after)) = rest[at + 2..].split_once(end) else { break };
            text += if tag.starts_with('-') { rest[..at].trim_end() } else { &rest[..at] };
            rest = if tag.ends_with('-') { after.trim_start() } else { after };
            let tag = tag.trim_matches('-').trim();
            let value = self.expression(tag, plan)?;
            plan.spend(value.len())?;
            match tag.split(' ').next() {
                _ if end == "}}" => text += &value,
                Some("if") => open.push((std::mem::take(&mut text), Vec::new())),
                Some("elif" | "else") => open
                    .last_mut()
                    .into_iter()
                    .for_each(|(_, arms)| arms.push(std::mem::take(&mut text))),
                Some("endif") => {
                    let (before, arms) = open.pop().unwrap_or_default();
                    plan.spend(before.len())?;
                    text =
                        before + &plan.marks.either(arms.into_iter().chain([text, String::new()]));
                }
                Some("raw") => {
                    let end = rest.find("endraw").and_then(|end| rest[..end].rfind("{%"));
                    let (raw, after) = rest.split_at(end.unwrap_or(rest.len()));
                    text += raw;
                    rest = after;
                }
                _ => {}
            }
        }
        Ok(text + rest)
    }

    fn expression(&mut self, tag: &str, plan: &mut Plan) -> Known<String> {
        let unknown = |plan: &mut Plan| plan.marks.data(&format!("{{{{{tag}}}}}"));
        let mut output = None;
        for (at, _) in tag.match_indices("exec(") {
            plan.spend(tag.len())?;
            let command = match parameter(&tag[at..], "command") {
                Some(command) => command.to_owned(),
                None => plan.marks.import(&Word::unknown(tag)),
            };
            output = Some(plan.capture(&command, self.site)?);
        }
        let value = match tag.split_once(['.', '(']).unwrap_or((tag, "")) {
            _ if tag.contains(['|', '~']) => None,
            ("config_root", "") => Some(plan.marks.import(&self.task.root)),
            ("cwd", "") => Some(plan.marks.import(&plan.call.cwd)),
            ("exec", _) => output,
            ("env", name) => self.variable(name, plan),
            ("get_env", _) => (parameter(tag, "name").and_then(|name| self.variable(name, plan)))
                .or_else(|| parameter(tag, "default").map(str::to_owned)),
            ("vars", name) => {
                let files = self.levels.iter().flat_map(|level| &level.files);
                let mut tables = std::iter::once(&self.task.fields).chain(files);
                let value = tables.find_map(|table| table.get("vars")?.get(name)).and_then(scalar);
                value.map(|value| plan.nested(|plan| self.render(&value, plan))).transpose()?
            }
            ("arg", _) => self.argument(tag, plan),
            _ => None,
        };
        Ok(value.unwrap_or_else(|| unknown(plan)))
    }

    fn variable(&self, name: &str, plan: &mut Plan) -> Option<String> {
        let value = self.site.variable(name, plan.call)?;
        value.known().map(|_| plan.marks.import(&value))
    }

    /// The next positional argument, where no option among the arguments makes that unclear.
    fn argument(&mut self, tag: &str, plan: &mut Plan) -> Option<String> {
        if tag.replace(' ', "").contains("i=")
            || self.args.iter().any(|arg| arg.known().is_none_or(|arg| arg.starts_with('-')))
        {
            return None;
        }
        let count = if tag.replace(' ', "").contains("var=true") { usize::MAX } else { 1 };
        let taken;
        (taken, self.args) = self.args.split_at(count.min(self.args.len()));
        Some(match taken {
            [] => parameter(tag, "default").unwrap_or("").to_owned(),
            _ => with_arguments("", taken, &mut plan.marks)[1..].to_owned(),
        })
    }
}

/// The string that is given as `name="…"` in a call, if it is given as a literal alone.
fn parameter<'a>(call: &'a str, name: &str) -> Option<&'a str> {
    call.match_indices(name).find_map(|(at, _)| {
        let value = call[at + name.len()..].trim_start().strip_prefix('=')?.trim_start();
        let quote = value.chars().next().filter(|c| "\"'`".contains(*c))?;
        let (text, after) = value[1..].split_once(quote)?;
        after.trim_start().starts_with([',', ')']).then_some(text)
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
