//! Trying a policy's examples, and looking for rules that cannot work.

use std::fmt;
use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use super::decide::{Judge, with_scanned_action};
use super::layer::{Layer, Origin};
use super::rule::{Key, OnUnknown, Rule, matches_any};
use super::scope::{ScopeSet, Standing};
use super::violation::Violations;
use super::{Action, Decision, Policy, Request, allow};
use crate::answer::Truth;
use crate::query::Query;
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
            let is_for_all_projects = super::user_file(context).as_ref() == Some(&layer.file);
            for (place, rule) in layer.rules.iter().enumerate() {
                let in_project = is_for_all_projects || layer.is_trusted() && rule.uses_project;
                let context = &context.clone().in_directory(if in_project {
                    &self.project
                } else {
                    &layer.base
                });
                let about = |text: String| remark(rule.at, format!("rule `{}` {text}", rule.name));
                let alone = layer.with_only(rule.without(&[Key::WhenFile, Key::AgentType]));
                for key in [Key::Matches, Key::Skips] {
                    for example in rule.get(key) {
                        review.examples += 1;
                        let failure =
                            self.try_example(&alone, example, key == Key::Matches, context);
                        review.failures.extend(failure.map(about));
                    }
                }
                review.warnings.extend(self.flaws(layer, place, context).into_iter().map(about));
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
        let request = match rule.get(Key::Tool).first() {
            Some(_) if rule.is_on_tool_alone() => Request::new(example, Action::Other),
            Some(tool) => Request::new(tool.replace('*', ""), Action::Shell(example.into())),
            None => Request::shell(example),
        };
        let request = &request.by(rule.caller.unwrap_or_default());
        let judge = Judge { layer, request, context, on_unknown: OnUnknown::Ask };
        let verdict = with_scanned_action(
            request,
            context,
            |text| self.scan(text, context),
            |action| {
                let mut violations = Violations::new(&request.tool, request.text());
                judge.check(action, &mut violations);
                violations.into_verdict().or_else(|| allow::verdict(judge, action))
            },
        );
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
            .get(Key::ExceptVia)
            .iter()
            .filter(|script| is_absent(&layer.locate(script, context), context))
        {
            flaws.push(format!("excepts {script}, which does not exist"));
        }
        let paths = rule.get(Key::Repo).iter().filter(|name| name.starts_with(['.', '/', '~']));
        for path in paths.filter(|path| is_absent(&layer.locate(path, context), context)) {
            flaws.push(format!("names the repository {path}, which does not exist"));
        }
        let narrows = [Key::Tool, Key::AgentType, Key::WhenFile];
        let is_narrowed = rule.needs_command() || rule.has(&narrows) || rule.has(&Key::PATHS);
        if !is_narrowed && rule.patterns.is_empty() && rule.caller.is_none() {
            flaws.push("applies to every command; write `match = \"*\"` if that is meant".into());
        }
        if rule.decision != Decision::Allow {
            return flaws;
        }
        let mut all =
            self.layers.iter().flat_map(|layer| layer.rules.iter().map(move |rule| (layer, rule)));
        if !layer.is_trusted() {
            flaws.push("has no effect: a project's file can only tighten, so an allow belongs in the user's policy".into());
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
        let project = if layer.is_trusted() { &self.project } else { &layer.base };
        let built_in = Layer::built_in(project, project);
        let original = built_in.rules.iter().find(|original| original.name == rule.name)?;
        Some(String::from(match (rule.decides_like(original), layer.origin) {
            (true, Origin::User) => {
                "is a copy of a starter rule, and keeps the built-in rule's improvements from you; \
                 delete it"
            }
            (true, _) => "is a copy of a starter rule, which is built in; delete it",
            (false, Origin::User) => return None,
            (false, _) => {
                "does not replace the built-in rule of that name, so both apply; only the user's \
                 own policy can replace or disable one"
            }
        }))
    }

    fn layer_flaws(&self, layer: &Layer, context: &Context) -> Vec<(usize, String)> {
        let mut flaws = Vec::new();
        if self.layers.iter().all(|layer| layer.rules.is_empty() && layer.scopes.is_empty()) {
            flaws.push((0, "no rule and no scope is in force, not even a built-in rule".into()));
        }
        let built_in = Layer::built_in(&self.project, &self.project);
        for (name, at) in &layer.disabled {
            let why = match layer.origin {
                _ if built_in.rules.iter().all(|rule| rule.name != *name) => {
                    "no built-in rule has that name; `cmdscan rules` lists them"
                }
                Origin::Project => "only the user's own policy can switch a rule off",
                _ if self.layer(Origin::BuiltIn).is_none() => {
                    "the built-in rules do not apply under --policy"
                }
                _ => continue,
            };
            flaws.push((*at, format!("disabling `{name}` has no effect: {why}")));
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
    let includes = |key| {
        let is_within =
            |value: &SmolStr| matches_any(wide.get(key), &value.as_str().into()) == Truth::Yes;
        !wide.has(&[key]) || allow.has(&[key]) && allow.get(key).iter().all(is_within)
    };
    let wide_queries = queries(wide, layer);
    let is_covered = |query: &Query| wide_queries.iter().any(|wide| wide.covers(query));
    let has_its_text = allow.patterns.is_empty()
        && wide.has(&[Key::Text])
        && includes(Key::Text)
        && !wide.has(&FILTERS);
    wide.decision != Decision::Allow
        && !wide.has(&[Key::ExceptVia])
        && wide.unless.is_empty()
        && wide.caller.is_none_or(|caller| allow.caller == Some(caller))
        && [Key::Tool, Key::AgentType, Key::WhenFile].into_iter().all(includes)
        && (wide.is_on_tool_alone() || !allow.is_on_tool_alone())
        && (has_its_text || queries(allow, own).iter().all(is_covered))
}

const FILTERS: [Key; 6] = [Key::Repo, Key::Branch, Key::Tag, Key::Reads, Key::Writes, Key::Deletes];

/// Queries of which one matches whatever `rule` does. A `text` is read as the pattern that it spells.
fn queries(rule: &Rule, layer: &Layer) -> Vec<Query> {
    let texts = rule.get(Key::Text).iter().filter(|_| rule.decision == Decision::Allow);
    let texts = texts.map(|text| Query::parse(text).unwrap_or_else(|_| Query::any()));
    let mut queries: Vec<_> = rule.patterns.iter().cloned().map(Query::from).chain(texts).collect();
    if !rule.names_commands() {
        queries.push(Query::any());
    }
    for alternatives in
        [&FILTERS[..1], &FILTERS[1..3], &FILTERS[3..]].into_iter().filter(|keys| rule.has(keys))
    {
        let narrowed = |key: &Key| {
            let narrow = |query: &Query| {
                rule.get(*key).iter().fold(query.clone(), |query, value| key.narrow(query, value))
            };
            queries.iter().map(narrow).collect::<Vec<_>>()
        };
        queries = alternatives.iter().filter(|key| rule.has(&[**key])).flat_map(narrowed).collect();
    }
    queries.into_iter().map(|query| query.relative_to(&layer.base)).collect()
}
