//! Follows goals through their prerequisites to the lines of their recipes.

use std::collections::HashSet;

use super::rules::{Rule, Target, file_name};
use super::variables::{Origin, Variable};
use super::{Make, syntax, text};
use crate::answer::{Cause, Known};
use crate::programs::command_line::split_words;
use crate::programs::tasks::disk::DISK_ACCESS;
use crate::programs::tasks::marks::{is_known, is_mark};
use crate::programs::tasks::plan::{Planner, Site};
use crate::word::Word;

/// The targets that were reached, each with whether that was in doubt.
type Reached = HashSet<(String, bool)>;

/// Variables to put back once a target is done.
type Outer = Vec<(String, Option<Variable>)>;

impl Make<'_, '_> {
    pub fn build_goals(&mut self, goals: &[String]) -> Known<()> {
        let mut reached = Reached::new();
        self.remake_makefiles(&mut reached)?;
        if goals.iter().all(|goal| goal.chars().all(is_mark)) {
            let default = self.names("$(.DEFAULT_GOAL)")?;
            let is_used = self.is_true(&goals.concat()).map(|has_goal| !has_goal)?;
            self.given(is_used, |make| {
                default.iter().try_for_each(|goal| make.build(goal, &mut reached))
            })?;
        }
        goals.iter().try_for_each(|goal| self.build(file_name(goal), &mut reached))
    }

    /// Even `make -n` first remakes its makefiles, and then reads what that wrote.
    fn remake_makefiles(&mut self, reached: &mut Reached) -> Known<()> {
        let is_dry = std::mem::take(&mut self.is_dry);
        let missing = std::mem::take(&mut self.rules.missing_includes);
        for name in self.makefiles.clone().iter().chain(&missing) {
            let (name, before) = (file_name(name), self.plan.launches.len());
            if self.rules.targets.contains_key(name) {
                self.build(name, reached)?;
            }
            if self.plan.launches.len() > before
                && missing.iter().any(|other| file_name(other) == name)
            {
                let reason = Cause::File.because(format!("make writes {name}, and then reads it"));
                self.plan.hide(reason, &self.site(name));
            }
        }
        self.is_dry = is_dry;
        Ok(())
    }

    fn build(&mut self, name: &str, reached: &mut Reached) -> Known<()> {
        let is_doubted = self.plan.is_in_doubt();
        if reached.contains(&(name.to_owned(), false))
            || !reached.insert((name.to_owned(), is_doubted))
        {
            return Ok(());
        }
        let mut outer = Outer::new();
        let result = self.nested(|make| make.build_target(name, &mut outer, reached));
        outer.into_iter().rev().for_each(|(name, variable)| self.restore(&name, variable));
        result
    }

    fn build_target(&mut self, name: &str, outer: &mut Outer, reached: &mut Reached) -> Known<()> {
        let Target { mut rules, variables } =
            self.rules.targets.get(name).cloned().unwrap_or_default();
        if rules.is_empty() {
            self.build_lookalikes(name, reached)?;
        }
        self.plan.spend(self.rules.pattern_variables.len())?;
        let by_pattern = self
            .rules
            .pattern_variables
            .iter()
            .filter(|(pattern, _)| text::stem(pattern, name).is_some());
        for assignment in by_pattern
            .map(|(_, assignment)| assignment.clone())
            .chain(variables)
            .collect::<Vec<_>>()
        {
            let variable = self.expand(&assignment.name)?;
            outer.push((variable.clone(), self.variables.get(variable.as_str()).cloned()));
            self.assign(&assignment, Origin::File)?;
        }
        if rules.iter().all(|rule| self.rules.lines(rule).is_empty())
            && !self.rules.phony.contains(name)
        {
            rules.extend(self.implicit_rules(name, 0)?);
        }
        if rules.is_empty()
            && let Some(last_resort) = self.rules.targets.get(".DEFAULT").cloned()
            && !self.may_exist(name)?
        {
            rules = last_resort.rules;
        }
        outer.push(("@".into(), self.set("@", name, Origin::Automatic)));
        for rule in &mut rules {
            if self.rules.targets.contains_key(".SECONDEXPANSION") {
                outer.push(("*".into(), self.set("*", &rule.stem, Origin::Automatic)));
                rule.prerequisites = self.names(&rule.prerequisites.join(" "))?;
            }
            let mut prerequisites = rule.prerequisites.iter().filter(|name| *name != "|");
            prerequisites.try_for_each(|prerequisite| self.build(prerequisite, reached))?;
        }
        let has_recipe = |rule: &Rule| !self.rules.lines(rule).is_empty();
        let first = rules.iter().rposition(|rule| rule.replaces && has_recipe(rule)).unwrap_or(0);
        for rule in rules[first..].iter().filter(|rule| has_recipe(rule)).collect::<Vec<_>>() {
            self.set_automatic(rule, &rules, outer)?;
            self.run_recipe(name, rule)?;
        }
        Ok(())
    }

    /// A name with unknown parts may be any target that fits, and such a target may be any name.
    fn build_lookalikes(&mut self, name: &str, reached: &mut Reached) -> Known<()> {
        let marks = &self.plan.marks;
        let is_open = name.chars().any(|c| is_mark(c) && !marks.lists_files(c));
        let has_lookalikes =
            is_open || self.rules.has_unknown_targets && is_known(name) && !self.may_exist(name)?;
        if !has_lookalikes {
            return Ok(());
        }
        self.plan.spend(16 * self.rules.targets.len())?;
        let others = self.rules.targets.keys().filter(|other| is_open || !is_known(other)).cloned();
        let patterns = self.rules.patterns.iter().filter(|_| is_open && !self.plan.is_in_doubt());
        let instances = patterns
            .map(|pattern| pattern.target.replacen('%', name.trim_matches(|c| !is_mark(c)), 1));
        for other in others.chain(instances).collect::<Vec<_>>() {
            self.given(self.are_equal(name, &other), |make| make.build(&other, reached))?;
        }
        Ok(())
    }

    fn may_exist(&mut self, name: &str) -> Known<bool> {
        self.plan.spend(DISK_ACCESS / 4)?;
        Ok(self.plan.exists(&self.path(name)) != Ok(false))
    }

    /// The pattern rule that make picks for `name`, and those that may be there in its place.
    fn implicit_rules(&mut self, name: &str, depth: usize) -> Known<Vec<Rule>> {
        const MAX_CHAIN_LENGTH: usize = 3;
        self.plan.spend(self.rules.patterns.len())?;
        let (directory, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        let patterns = self
            .rules
            .patterns
            .iter()
            .filter(|pattern| !self.rules.lines(&pattern.rule).is_empty());
        let mut candidates: Vec<_> = patterns
            .filter(|pattern| depth == 0 || pattern.target != "%")
            .filter_map(|pattern| {
                let (directory, name) =
                    if pattern.target.contains('/') { ("", name) } else { (directory, file) };
                let stem = text::stem(&pattern.target, name).filter(|stem| !stem.is_empty())?;
                Some(pattern.rule.with_stem(directory, stem))
            })
            .collect();
        candidates.sort_by_key(|rule| rule.stem.len());
        let searches = self.rules.searches_elsewhere || self.variables.contains_key("VPATH");
        let mut chosen: Vec<Rule> = Vec::new();
        'rules: for rule in candidates {
            // Only the same rule defined again can displace one that is certain.
            let redefines =
                |other: &Rule| other.stem == rule.stem && other.prerequisites == rule.prerequisites;
            if chosen.iter().any(|other| other.replaces && !redefines(other)) {
                continue;
            }
            for needed in rule.prerequisites.iter().filter(|needed| !searches && *needed != "|") {
                let can_be_had = self.rules.targets.contains_key(needed)
                    || self.rules.phony.contains(needed)
                    || needed.contains(['$', ')'])
                    || self.may_exist(needed)?
                    || depth < MAX_CHAIN_LENGTH
                        && !self.implicit_rules(needed, depth + 1)?.is_empty();
                if !can_be_had {
                    continue 'rules;
                }
            }
            // A file that exists and needs nothing is up to date.
            if !rule.prerequisites.is_empty() || self.plan.exists(&self.path(name)) != Ok(true) {
                chosen.push(rule);
            }
        }
        Ok(chosen)
    }

    fn set_automatic(&mut self, rule: &Rule, all: &[Rule], outer: &mut Outer) -> Known<()> {
        let others = all.iter().filter(|other| other.recipe != rule.recipe);
        let (mut normal, mut ordering) = (Vec::new(), Vec::new());
        for Rule { prerequisites, .. } in std::iter::once(rule).chain(others) {
            self.plan.spend(16 * prerequisites.len())?;
            let mut halves = prerequisites.splitn(2, |name| name == "|");
            normal.extend(halves.next().unwrap_or_default());
            ordering.extend(halves.next().unwrap_or_default());
        }
        let mut seen = HashSet::new();
        let distinct = text::joined(normal.iter().filter(|name| seen.insert(**name)));
        let values = [
            ("<", text::joined(normal.first())),
            ("?", distinct.clone()),
            ("^", distinct),
            ("+", text::joined(normal)),
            ("|", text::joined(ordering)),
            ("*", rule.stem.clone()),
        ];
        outer.extend(
            values
                .map(|(name, value)| (name.to_owned(), self.set(name, &value, Origin::Automatic))),
        );
        Ok(())
    }

    /// The words that start the shell, when the makefile names one.
    pub fn interpreter(&mut self) -> Known<Vec<Word>> {
        if !self.variables.contains_key("SHELL") {
            return Ok(Vec::new());
        }
        let command = self.expand("$(SHELL) $(.SHELLFLAGS)")?;
        Ok(split_words(&self.plan.marks.word(&command)))
    }

    fn run_recipe(&mut self, name: &str, rule: &Rule) -> Known<()> {
        let mut lines = self.rules.lines(rule).to_vec();
        let is_one_shell = self.rules.targets.contains_key(".ONESHELL");
        if is_one_shell {
            lines = vec![lines.join("\n")];
        }
        let texts: Vec<_> = lines.iter().map(|line| self.expand(line)).collect();
        let mut site = self.site(name);
        site.env = self.environment()?;
        site.interpret_with(self.interpreter()?);
        for (line, text) in lines.iter().zip(texts) {
            let recurses = line.contains("$(MAKE)") || line.contains("${MAKE}");
            match text {
                Ok(text) => self.run_line(&text, recurses, is_one_shell, &site)?,
                Err(reason) => self.plan.hide(reason, &site),
            }
        }
        Ok(())
    }

    /// Runs one expanded line, which has several commands when a variable holds several lines.
    fn run_line(
        &mut self,
        text: &str,
        recurses: bool,
        is_one_shell: bool,
        site: &Site,
    ) -> Known<()> {
        for text in self.plan.variants(text)? {
            let (mut commands, mut is_forced) = (Vec::new(), recurses);
            for line in syntax::lines(&text) {
                let command = line
                    .trim_start_matches(|c| "@-+ \t".contains(c) || self.plan.marks.is_absent(c));
                is_forced |= line[..line.len() - command.len()].contains('+');
                commands.extend((is_forced || !self.is_dry).then_some(command));
            }
            if is_one_shell {
                self.plan.run(&commands.join("\n"), site)?;
            } else {
                commands.iter().try_for_each(|command| self.plan.run(command, site))?;
            }
        }
        Ok(())
    }
}
