//! Reviewing a policy: trying its examples, and collecting what [`lint`](super::lint) finds.

use std::fmt;
use std::path::PathBuf;

use super::allow::Approval;
use super::judge::Judge;
use super::layer::{Layer, Origin};
use super::on_unknown::OnUnknown;
use super::rule::Rule;
use super::unmatchable::{Unmatchable, unmatchable};
use super::violation::Violations;
use super::{Action, Policy, Request};
use crate::text::printable;
use crate::world::Context;

/// What [`Policy::review`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Review {
    /// How many examples were tried.
    pub examples: usize,
    /// The examples that went wrong.
    pub failures: Vec<Remark>,
    /// The rules that can never match. The policy still loads, so that its other rules apply.
    pub errors: Vec<Remark>,
    /// What is valid, but probably not what was meant.
    pub warnings: Vec<Remark>,
}

/// A remark on one place in a policy. It displays as one line, which starts with the file and line.
#[derive(Clone, Debug)]
pub struct Remark {
    file: PathBuf,
    line: usize,
    message: String,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{}:{}: {}", self.file.display(), self.line, self.message);
        f.write_str(&printable(&text))
    }
}

impl Policy {
    /// Tries each rule's `matches` and `skips` against that rule alone, and checks that it can work.
    ///
    /// An example starts in the directory of its file, or in the project for a rule that is in the
    /// user's file or uses `$PROJECT`. It is made by the rule's caller, while its `when_file` is there.
    pub fn review(&self, context: &Context) -> Review {
        let mut review = Review::default();
        // The built-in rules are tried only when there is nothing else to try.
        let has_files = self.files().next().is_some();
        for layer in self.layers.iter().filter(|it| it.origin != Origin::BuiltIn || !has_files) {
            let remark =
                |at, message| Remark { file: layer.file.clone(), line: layer.line(at), message };
            let is_for_all_projects =
                layer.is_included || super::user_file(context).as_ref() == Some(&layer.file);
            for (place, rule) in layer.rules.iter().enumerate() {
                let in_project = is_for_all_projects || !layer.is_projects() && rule.uses_project;
                let directory = if in_project { &self.project } else { &layer.base };
                let context = &context.clone().in_directory(directory);
                let about = |text: String| remark(rule.at, format!("rule `{}` {text}", rule.name));
                let always = Rule { when_file: Vec::new(), agent_type: Vec::new(), ..rule.clone() };
                let alone = layer.with_only(always);
                for (examples, should_match) in [(&rule.matches, true), (&rule.skips, false)] {
                    for example in examples {
                        review.examples += 1;
                        let failure = self.try_example(&alone, example, should_match, context);
                        review.failures.extend(failure.map(about));
                    }
                }
                match unmatchable(rule) {
                    Some(Unmatchable::All(why)) => {
                        review.errors.push(about(format!("can never match: {why}")));
                    }
                    Some(Unmatchable::Part(pattern, why)) => {
                        review.warnings.push(about(format!("can never match `{pattern}`: {why}")));
                    }
                    None => {}
                }
                review
                    .warnings
                    .extend(self.rule_warnings(layer, place, context).into_iter().map(about));
            }
            for (program, at) in &layer.programs {
                for example in program.examples() {
                    review.examples += 1;
                    let failure = example.failure(&self.scan(&example.command, context));
                    let about = |why| format!("program `{}`: {why}", program.name());
                    review.failures.extend(failure.map(|why| remark(*at, about(why))));
                }
            }
            let warnings = self.file_warnings(layer, context).into_iter();
            review.warnings.extend(warnings.map(|(at, message)| remark(at, message)));
        }
        review
    }

    /// How `example` goes wrong for the one rule of `layer`, if it does.
    fn try_example(
        &self,
        layer: &Layer,
        example: &str,
        should_match: bool,
        context: &Context,
    ) -> Option<String> {
        let rule = layer.rules.first()?;
        let request = match rule.tool.first() {
            Some(_) if rule.is_on_tool_alone() => Request::new(example, Action::Other),
            Some(tool) => Request::new(tool.replace('*', ""), Action::Shell(example.into())),
            None => Request::shell(example),
        };
        let request = &request.by(rule.caller.unwrap_or_default());
        let judge = Judge { layer, request, context, on_unknown: OnUnknown::default() };
        let scan = request.scan(&self.extend(context, |_| true));
        let mut violations = Violations::new(request, &scan);
        judge.check(&scan, &mut violations);
        let verdict = violations
            .into_verdict()
            .or_else(|| Approval::new(&[judge], &scan, &self.project).verdict());
        let verb = if should_match { "match" } else { "skip" };
        match verdict {
            Some(verdict) if verdict.unknown => {
                let first_line = verdict.message.lines().next().unwrap_or("");
                let (_, why) = first_line.split_once(", because ").unwrap_or_default();
                Some(format!("should {verb} `{example}`, but cannot tell: {why}"))
            }
            verdict if verdict.is_some() == should_match => None,
            _ => Some(format!("should {verb} `{example}`, but does not")),
        }
    }
}
