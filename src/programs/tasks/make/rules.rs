//! The rules that the makefiles define.

use std::collections::{BTreeMap, HashSet};

use super::syntax::{self, Assignment, Operator};
use super::variables::{Origin, escaped};
use super::{Make, text};
use crate::answer::Known;
use crate::programs::tasks::marks::{is_known, is_mark};

#[derive(Debug, Default)]
pub(super) struct Rules {
    pub targets: BTreeMap<String, Target>,
    pub patterns: Vec<Pattern>,
    /// Assignments for the targets that match a pattern.
    pub pattern_variables: Vec<(String, Assignment)>,
    pub phony: HashSet<String>,
    pub missing_includes: Vec<String>,
    /// `vpath` is in use, so a file that is not where it is named may still be found.
    pub searches_elsewhere: bool,
    /// The name of some target has unknown parts.
    pub has_unknown_targets: bool,
    recipes: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RecipeId(usize);

#[derive(Clone, Debug, Default)]
pub(super) struct Target {
    pub rules: Vec<Rule>,
    pub variables: Vec<Assignment>,
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    /// Those after a `|` only set the order.
    pub prerequisites: Vec<String>,
    pub recipe: RecipeId,
    pub stem: String,
    /// A later recipe for the same target replaces earlier ones, unless it has `::` or may not be read.
    pub replaces: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub target: String,
    pub rule: Rule,
}

impl Rules {
    pub fn add_line(&mut self, recipe: RecipeId, line: &str) {
        self.recipes[recipe.0].push(line.replace("\\\n\t", "\\\n"));
    }

    pub fn lines(&self, rule: &Rule) -> &[String] {
        &self.recipes[rule.recipe.0]
    }
}

impl Rule {
    /// The rule for one target of a pattern, which lies in `directory`.
    pub fn with_stem(&self, directory: &str, stem: &str) -> Rule {
        let fill = |name: &String| match name.contains('%') {
            true => directory.to_owned() + &name.replacen('%', stem, 1),
            false => name.clone(),
        };
        let prerequisites = self.prerequisites.iter().map(fill).collect();
        Rule { prerequisites, stem: format!("{directory}{stem}"), ..*self }
    }
}

impl Make<'_, '_> {
    /// Every word that the expanded `text` may have.
    pub fn words(&mut self, text: &str) -> Known<Vec<String>> {
        let mut words = Vec::new();
        let mut pending: Vec<_> = text.split_ascii_whitespace().rev().map(str::to_owned).collect();
        while let Some(word) = pending.pop() {
            self.plan.spend(word.len())?;
            let choice = word.chars().find_map(|c| Some((c, self.plan.marks.choices(c)?)));
            let Some((mark, texts)) = choice else {
                words.push(if is_known(&word) { word } else { self.plan.marks.settled(&word) });
                continue;
            };
            // Choices that only add words are independent of their neighbours.
            let (head, tail) = word.split_once(mark).unwrap_or_default();
            let adds_words = texts.iter().all(|text| text.is_empty() || text.starts_with(' '));
            let choices = match adds_words && tail.chars().all(is_mark) {
                true => format!("{head} {} {tail}", texts.join(" ")),
                false => text::joined(texts.iter().map(|text| format!("{head}{text}{tail}"))),
            };
            pending.extend(choices.split_ascii_whitespace().rev().map(str::to_owned));
        }
        words.retain(|word| !word.is_empty());
        Ok(words)
    }

    /// The files that `text` names, as make keys them.
    pub fn names(&mut self, text: &str) -> Known<Vec<String>> {
        let expanded = self.expand(text)?.replace('|', " | ");
        let mut names = Vec::new();
        for word in self.words(&expanded)? {
            let name = file_name(&word).replace("\\:", ":");
            let is_glob = name.contains(['*', '?']) && !name.contains('$') && is_known(&name);
            match is_glob.then(|| self.wildcard(&name).ok()).flatten() {
                Some(paths) if !paths.is_empty() => {
                    names.extend(paths.split(' ').map(str::to_owned))
                }
                _ => names.push(name),
            }
        }
        Ok(names)
    }

    /// Records `targets: rest`, and returns the recipe that the next lines belong to.
    pub fn rule(
        &mut self,
        targets: &str,
        rest: &str,
        first_line: Option<&str>,
    ) -> Known<Option<RecipeId>> {
        let targets = self.names(targets.trim_end_matches('&'))?;
        let (is_double, rest) = rest.strip_prefix(':').map_or((false, rest), |rest| (true, rest));
        let head = syntax::split(rest, b';').map_or(rest, |(head, _)| head);
        if let Some(assignment) = syntax::assignment(head).and(syntax::assignment(rest)) {
            return self.target_variable(targets, assignment).map(|()| None);
        }
        let (pattern, head) = match syntax::split(head, b':') {
            Some((pattern, head)) => (self.names(pattern)?.pop(), head),
            None => (None, head),
        };
        let recipe = RecipeId(self.rules.recipes.len());
        self.rules.recipes.push(first_line.map(str::to_owned).into_iter().collect());
        let replaces = !is_double && self.undecided == 0;
        let rule = Rule { prerequisites: self.names(head)?, recipe, stem: String::new(), replaces };
        for target in targets {
            self.plan.spend(16 * rule.prerequisites.len())?;
            match (&pattern, target.as_str()) {
                (_, ".PHONY") => self.rules.phony.extend(rule.prerequisites.iter().cloned()),
                (_, ".EXPORT_ALL_VARIABLES") => self.exports_all = true,
                (None, _) if target.contains('%') => {
                    self.rules.patterns.push(Pattern { target, rule: rule.clone() })
                }
                _ => {
                    let stem = pattern.as_ref().and_then(|pattern| text::stem(pattern, &target));
                    let rule = stem.map_or_else(|| rule.clone(), |stem| rule.with_stem("", stem));
                    self.rules.patterns.extend(suffix_rule(&target, &rule));
                    self.offer_default_goal(&target)?;
                    self.rules.has_unknown_targets |= !is_known(&target);
                    self.rules.targets.entry(target).or_default().rules.push(rule);
                }
            }
        }
        Ok(Some(recipe))
    }

    fn target_variable(&mut self, targets: Vec<String>, mut assignment: Assignment) -> Known<()> {
        if assignment.operator == Operator::Simple {
            assignment.value = escaped(&self.expand(&assignment.value)?);
        }
        for target in targets {
            self.plan.spend(assignment.value.len())?;
            if target.contains('%') {
                self.rules.pattern_variables.push((target, assignment.clone()));
            } else {
                self.rules.targets.entry(target).or_default().variables.push(assignment.clone());
            }
        }
        Ok(())
    }

    /// The first ordinary target is the default goal.
    fn offer_default_goal(&mut self, target: &str) -> Known<()> {
        const NAME: &str = ".DEFAULT_GOAL";
        match self.variables.get(NAME) {
            _ if target.starts_with('.') && !target.contains('/') => {}
            Some(goal) if goal.may_be_unset => {
                let (name, value) = (NAME.to_owned(), escaped(target));
                let assignment = Assignment {
                    name,
                    operator: Operator::Default,
                    value,
                    ..Assignment::default()
                };
                self.assign(&assignment, Origin::File)?;
            }
            Some(goal) if !goal.text.is_empty() => {}
            _ => _ = self.set(NAME, target, Origin::File),
        }
        Ok(())
    }
}

/// `name` without a leading `./`.
pub(super) fn file_name(name: &str) -> &str {
    name.strip_prefix("./").filter(|rest| !rest.is_empty()).unwrap_or(name)
}

/// The pattern that an old-style rule stands for: `.c.o:` is `%.o: %.c`, and `.sh:` is `%: %.sh`.
fn suffix_rule(target: &str, rule: &Rule) -> Option<Pattern> {
    let suffixes = target
        .strip_prefix('.')
        .filter(|rest| !rest.contains('/') && rest.contains(char::is_lowercase))?;
    let (from, to) = suffixes.split_at(suffixes.find('.').unwrap_or(suffixes.len()));
    let prerequisites = vec![format!("%.{from}")];
    rule.prerequisites
        .is_empty()
        .then(|| Pattern { target: format!("%{to}"), rule: Rule { prerequisites, ..rule.clone() } })
}
