//! Trying a policy's examples, and looking for rules that cannot work.

use std::fmt;
use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use super::allow::Approval;
use super::judge::{Judge, matches_any};
use super::layer::{Layer, Origin};
use super::on_unknown::OnUnknown;
use super::rule::Rule;
use super::scope::{ScopeSet, Standing};
use super::unmatchable::{Unmatchable, unmatchable};
use super::violation::Violations;
use super::{Action, Decision, Policy, Request, RuleStatus, Trust};
use crate::answer::Truth;
use crate::query::{Filter, Query};
use crate::text::printable;
use crate::world::Context;

/// What `cmdscan init` and `install --user` wrote in 0.1, of which users still have copies.
const OLD_STARTER: &str = include_str!("old_starter.toml");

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
                let context = &context.clone().in_directory(if in_project {
                    &self.project
                } else {
                    &layer.base
                });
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
                review.warnings.extend(self.flaws(layer, place, context).into_iter().map(about));
            }
            for (program, at) in &layer.programs {
                for example in program.examples() {
                    review.examples += 1;
                    let failure = example.failure(&self.scan(&example.command, context));
                    let about = |why| format!("program `{}`: {why}", program.name());
                    review.failures.extend(failure.map(|why| remark(*at, about(why))));
                }
            }
            let warnings = self.layer_flaws(layer, context).into_iter();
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
                let why =
                    verdict.message.lines().next().and_then(|line| line.split_once(", because "));
                Some(format!(
                    "should {verb} `{example}`, but cannot tell: {}",
                    why.map_or("", |(_, why)| why)
                ))
            }
            verdict if verdict.is_some() == should_match => None,
            _ => Some(format!("should {verb} `{example}`, but does not")),
        }
    }

    fn flaws(&self, layer: &Layer, place: usize, context: &Context) -> Vec<String> {
        let (rule, mut flaws) = (&layer.rules[place], Vec::new());
        if layer.rules[..place].iter().any(|other| other.name == rule.name) {
            flaws.push("has the name of an earlier rule".into());
        }
        flaws.extend(self.clash_with_built_in(layer, rule));
        for script in rule
            .except_via
            .iter()
            .filter(|script| is_absent(&layer.locate(script, context), context))
        {
            flaws.push(format!("makes an exception for {script}, which does not exist"));
        }
        let paths = rule.repo.iter().filter(|name| crate::platform::is_written_as_path(name));
        for path in paths.filter(|path| is_absent(&layer.locate(path, context), context)) {
            flaws.push(format!("names the repository {path}, which does not exist"));
        }
        let narrows =
            [&rule.tool, &rule.agent_type, &rule.when_file].iter().any(|it| !it.is_empty());
        let is_narrowed = rule.needs_command() || narrows || rule.has_paths();
        if !is_narrowed && rule.patterns.is_empty() && rule.caller.is_none() {
            flaws.push("applies to every command; write `match = \"*\"` if that is meant".into());
        }
        if rule.decision != Decision::Allow {
            return flaws;
        }
        let mut all =
            self.layers.iter().flat_map(|layer| layer.rules.iter().map(move |rule| (layer, rule)));
        if !self.may_loosen(layer) {
            flaws.push(format!("has no effect: {}", self.why_untrusted()));
        } else if let Some((_, other)) = all.find(|&other| shadows(other, (layer, rule))) {
            flaws.push(format!(
                "never allows anything: it is always shadowed by `{}` ({})",
                other.name, other.decision
            ));
        }
        flaws
    }

    /// What is amiss if `rule`, in a file that applies beside the built-in rules, has one's name.
    fn clash_with_built_in(&self, layer: &Layer, rule: &Rule) -> Option<String> {
        self.layer(Origin::BuiltIn).filter(|_| layer.origin != Origin::BuiltIn)?;
        let project = if !layer.is_projects() { &self.project } else { &layer.base };
        let old = Layer::parse(OLD_STARTER, &layer.file, Origin::BuiltIn, &[project]).ok()?;
        let built_in = Layer::built_in(project, project);
        let mut originals =
            built_in.rules.iter().chain(&old.rules).filter(|it| it.name == rule.name);
        originals.clone().next()?;
        let is_copy = originals.any(|original| rule.conditions() == original.conditions());
        Some(String::from(match (is_copy, layer.origin) {
            (true, Origin::User) => {
                "is a copy of an old starter rule, and hides the improved built-in rule; delete it"
            }
            (true, _) => {
                "is a copy of an old starter rule, and a built-in rule now does its job; delete it"
            }
            (false, Origin::User) => return None,
            (false, _) if self.status_of_built_in(&rule.name) != RuleStatus::InForce => {
                return None;
            }
            (false, _) => {
                "does not replace the built-in rule of that name, so both apply; only the user's \
                 own policy can replace one"
            }
        }))
    }

    fn why_untrusted(&self) -> &'static str {
        match self.trust {
            Trust::Outdated => "the project's policy has changed since `cmdscan trust` was run",
            _ => "a project's policy can only add restrictions until the user runs `cmdscan trust`",
        }
    }

    fn layer_flaws(&self, layer: &Layer, context: &Context) -> Vec<(usize, String)> {
        let mut flaws = Vec::new();
        if self.layers.iter().all(|layer| layer.rules.is_empty() && layer.scopes.is_empty()) {
            flaws.push((0, "no rule and no scope is in force, not even a built-in rule".into()));
        }
        let built_in = Layer::built_in(&self.project, &self.project);
        for name in &layer.disabled {
            let why = match layer.origin {
                _ if built_in.rules.iter().all(|rule| rule.name != *name) => {
                    "no built-in rule has that name; `cmdscan rules` lists them"
                }
                _ if !self.may_loosen(layer) => self.why_untrusted(),
                _ if self.layer(Origin::BuiltIn).is_none() => {
                    "the built-in rules do not apply under --policy"
                }
                _ => continue,
            };
            flaws.push((layer.disabled_at, format!("disabling `{name}` has no effect: {why}")));
        }
        for name in &layer.context_files {
            let why = match self.context_file(layer, name, context) {
                Ok(file) => is_absent(&file, context).then_some("it does not exist"),
                Err(why) => Some(why),
            };
            flaws.extend(why.map(|why| (0, format!("the context file {name} is left out: {why}"))));
        }
        let scope_set = ScopeSet::new(layer, context);
        for (path, scope) in scope_set.scopes().iter().filter(|(path, _)| is_absent(path, context))
        {
            flaws.push((scope.at, format!("the scope {} does not exist", path.display())));
        }
        let project = context.real_path(&self.project);
        if let Some(first) = layer.scopes.first()
            && scope_set.scopes().iter().all(|(path, _)| !path.starts_with(&project))
            && !matches!(scope_set.standing(&project), Ok(Standing::Listed(_)))
        {
            flaws.push((
                first.at,
                "no scope lists the project itself, so agents cannot edit it".into(),
            ));
        }
        flaws
    }
}

fn is_absent(path: &Path, context: &Context) -> bool {
    context.entry(path) == Ok(None)
}

/// Whether `wide` is certain to stop all that `allow` is about.
fn shadows((layer, wide): (&Layer, &Rule), (own, allow): (&Layer, &Rule)) -> bool {
    let includes = |globs: &[SmolStr], values: &[SmolStr]| {
        let is_within = |value: &SmolStr| matches_any(globs, &value.as_str().into()) == Truth::Yes;
        globs.is_empty() || !values.is_empty() && values.iter().all(is_within)
    };
    let wide_queries = queries(wide, layer);
    let is_covered = |query: &Query| wide_queries.iter().any(|wide| wide.covers(query));
    let has_its_text = allow.patterns.is_empty()
        && !wide.text.is_empty()
        && includes(&wide.text, &allow.text)
        && Filter::ALL.into_iter().all(|filter| wide.filter(filter).is_empty());
    wide.decision > Decision::Warn
        && wide.except_via.is_empty()
        && wide.unless.is_empty()
        && wide.caller.is_none_or(|caller| allow.caller == Some(caller))
        && includes(&wide.tool, &allow.tool)
        && includes(&wide.agent_type, &allow.agent_type)
        && includes(&wide.when_file, &allow.when_file)
        && (wide.is_on_tool_alone() || !allow.is_on_tool_alone())
        && (has_its_text || queries(allow, own).iter().all(is_covered))
}

/// Queries of which one matches whatever `rule` does. A `text` is read as the pattern that it spells.
fn queries(rule: &Rule, layer: &Layer) -> Vec<Query> {
    let texts = rule.text.iter().filter(|_| rule.decision == Decision::Allow);
    let texts = texts.map(|text| Query::parse(text).unwrap_or_else(|_| Query::any()));
    let mut queries: Vec<_> = rule.patterns.iter().cloned().map(Query::from).chain(texts).collect();
    if !rule.names_commands() {
        queries.push(Query::any());
    }
    // Within each of these groups, a rule needs only one of the keys to hold.
    for group in [&[Filter::Repo][..], &[Filter::Branch, Filter::Tag], &Filter::ON_PATHS] {
        let mut narrowed = Vec::new();
        for &filter in group.iter().filter(|filter| !rule.filter(**filter).is_empty()) {
            let narrow = |query: &Query| {
                rule.filter(filter).iter().fold(query.clone(), |it, value| it.with(filter, value))
            };
            narrowed.extend(queries.iter().map(narrow));
        }
        if !narrowed.is_empty() {
            queries = narrowed;
        }
    }
    queries.into_iter().map(|query| query.relative_to(&layer.base)).collect()
}
