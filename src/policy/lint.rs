//! What is valid in a policy, but probably not what was meant.

use super::judge::matches_any;
use super::layer::{Layer, Origin};
use super::rule::Rule;
use super::scope::{Coverage, ScopeSet};
use super::{Decision, Policy, RuleStatus, Trust};
use crate::answer::Truth;
use crate::query::{Filter, Query};
use crate::world::Context;
use smol_str::SmolStr;
use std::path::Path;

/// What `cmdscan init` and `install --user` wrote in 0.1, of which users still have copies.
const OLD_STARTER: &str = include_str!("old_starter.toml");

impl Policy {
    /// Each text completes a sentence that starts with the name of the rule at `place`.
    pub(super) fn rule_warnings(
        &self,
        layer: &Layer,
        place: usize,
        context: &Context,
    ) -> Vec<String> {
        let (rule, mut warnings) = (&layer.rules[place], Vec::new());
        if layer.rules[..place].iter().any(|other| other.name == rule.name) {
            warnings.push("has the name of an earlier rule".into());
        }
        warnings.extend(self.clash_with_built_in(layer, rule));
        warnings.extend(super::notation::mistakes(rule));
        let is_missing = |path: &&SmolStr| is_absent(&layer.locate(path, context), context);
        for script in rule.except_via.iter().filter(is_missing) {
            warnings.push(format!("makes an exception for {script}, which does not exist"));
        }
        let paths = rule.repo.iter().filter(|name| crate::platform::is_written_as_path(name));
        for path in paths.filter(is_missing) {
            warnings.push(format!("names the repository {path}, which does not exist"));
        }
        let narrows =
            [&rule.tool, &rule.agent_type, &rule.when_file].iter().any(|it| !it.is_empty());
        let is_narrowed = rule.needs_command() || narrows || rule.has_paths();
        if !is_narrowed && rule.patterns.is_empty() && rule.caller.is_none() {
            let advice = match rule.matches.is_empty() {
                true => "write `match = \"*\"` if that is meant",
                false => "`matches` only lists examples, so did you mean `match`?",
            };
            warnings.push(format!("applies to every command; {advice}"));
        }
        if rule.decision != Decision::Allow {
            return warnings;
        }
        let mut all =
            self.layers.iter().flat_map(|layer| layer.rules.iter().map(move |rule| (layer, rule)));
        if !self.may_loosen(layer) {
            warnings.push(format!("has no effect: {}", self.why_untrusted()));
        } else if let Some((_, other)) = all.find(|&other| shadows(other, (layer, rule))) {
            let other = format!("`{}` ({})", other.name, other.decision);
            warnings.push(format!("never allows anything: it is always shadowed by {other}"));
        }
        warnings
    }

    /// What is amiss if `rule`, in a file that applies beside the built-in rules, has one's name.
    fn clash_with_built_in(&self, layer: &Layer, rule: &Rule) -> Option<String> {
        (self.has_built_in_rules() && layer.origin != Origin::BuiltIn).then_some(())?;
        let project = if !layer.is_projects() { &self.project } else { &layer.base };
        let old = Layer::parse(OLD_STARTER, &layer.file, Origin::BuiltIn, project).ok()?;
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

    /// Each text comes with the byte of the file that it is about.
    pub(super) fn file_warnings(&self, layer: &Layer, context: &Context) -> Vec<(usize, String)> {
        let mut warnings = Vec::new();
        if self.layers.iter().all(|layer| layer.rules.is_empty() && layer.scopes.is_empty()) {
            warnings.push((0, "no rule and no scope is in force, not even a built-in rule".into()));
        }
        let built_in = Layer::built_in(&self.project, &self.project);
        for name in &layer.disabled {
            let why = match layer.origin {
                _ if built_in.rules.iter().all(|rule| rule.name != *name) => {
                    "no built-in rule has that name; `cmdscan rules` lists them"
                }
                _ if !self.may_loosen(layer) => self.why_untrusted(),
                _ if !self.has_built_in_rules() => "the built-in rules do not apply under --policy",
                _ => continue,
            };
            warnings.push((layer.disabled_at, format!("disabling `{name}` has no effect: {why}")));
        }
        for name in &layer.context_files {
            let why = match self.context_file(layer, name, context) {
                Ok(file) => is_absent(&file, context).then_some("it does not exist"),
                Err(why) => Some(why),
            };
            warnings
                .extend(why.map(|why| (0, format!("the context file {name} is left out: {why}"))));
        }
        let scope_set = ScopeSet::new(layer, context);
        for (path, scope) in scope_set.scopes().iter().filter(|(path, _)| is_absent(path, context))
        {
            warnings.push((scope.at, format!("the scope {} does not exist", path.display())));
        }
        let project = context.real_path(&self.project);
        if let Some(first) = layer.scopes.first()
            && scope_set.scopes().iter().all(|(path, _)| !path.starts_with(&project))
            && !matches!(scope_set.coverage(&project), Ok(Coverage::Listed(_)))
        {
            let text = "no scope lists the project itself, so agents cannot edit it";
            warnings.push((first.at, text.into()));
        }
        warnings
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
    // Check each of these groups, a rule needs only one of the keys to hold.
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
