//! Follows goals through their prerequisites to the lines of their recipes.

use std::collections::HashSet;

use smol_str::SmolStr;

use super::expand::are_equal;
use super::rules::{Pattern, Rule};
use super::variables::Origin;
use super::{Make, syntax, text};
use crate::answer::{Cause, Known, Truth};
use crate::programs::command_line::split_words;
use crate::programs::tasks::disk::DISK_ACCESS;
use crate::programs::tasks::plan::{Planner, Site};
use crate::programs::tasks::script::is_unset;
use crate::programs::tasks::values::{data, has_no_known_text};
use crate::word::{HOLE, HoleKind, Word};

impl Make<'_, '_> {
    pub fn build_goals(&mut self, goals: &[Word]) -> Known<()> {
        self.remake_makefiles()?;
        if goals.iter().all(has_no_known_text) {
            let default = self.names("$(.DEFAULT_GOAL)")?;
            let is_used = !self.is_true(&Word::join(goals, ""))?;
            self.run_if(is_used, |make| default.iter().try_for_each(|goal| make.build(goal)))?;
        }
        goals.iter().try_for_each(|goal| self.build(&self.file_name(goal)))
    }

    /// Even `make -n` first remakes its makefiles, and then reads what that wrote.
    fn remake_makefiles(&mut self) -> Known<()> {
        let is_dry = std::mem::take(&mut self.is_dry);
        let missing = std::mem::take(&mut self.rules.missing_includes);
        for makefile in self.makefiles.clone().iter().chain(&missing) {
            let (name, before) = (self.file_name(makefile), self.plan.launches.len());
            if self.rules.targets.contains_key(&name) || !self.implicit_rules(&name, 0)?.is_empty()
            {
                self.build(&name)?;
            }
            if self.plan.launches.len() > before && missing.contains(makefile) {
                let reason = Cause::File.because(format!("make writes {name}, and then reads it"));
                self.plan.add_gap(reason, &self.site(name.marked()));
            }
        }
        self.is_dry = is_dry;
        Ok(())
    }

    fn build(&mut self, name: &Word) -> Known<()> {
        if !self.plan.is_first_visit(vec![name.clone()]) {
            return Ok(());
        }
        self.plan.spend(self.rules.variables.len())?;
        let is_its = |(target, _): &&(Word, _)| text::stem(target, name).is_some();
        let mut own: Vec<_> = self.rules.variables.iter().filter(is_its).cloned().collect();
        own.sort_by_key(|(target, _)| target == name);
        // A target's own variables hold for its prerequisites too, and are then put back.
        let mut outer = Vec::new();
        for (_, assignment) in &own {
            let variable = self.expand(&assignment.name)?;
            outer.push((SmolStr::new(variable.marked()), self.variable(variable.marked())));
            self.assign(assignment, Origin::File)?;
        }
        let result = self.nested(|make| make.build_target(name));
        self.variables.extend(outer.into_iter().rev());
        result
    }

    fn build_target(&mut self, name: &Word) -> Known<()> {
        let mut rules = self.rules.targets.get(name).cloned().unwrap_or_default();
        if rules.is_empty() {
            self.build_possible_matches(name)?;
        }
        let has_recipe = |make: &Self, rule: &Rule| !make.rules.lines(rule).is_empty();
        if !rules.iter().any(|rule| rule.is_certain && has_recipe(self, rule))
            && !self.rules.phony.contains(name)
        {
            rules.extend(self.implicit_rules(name, 0)?);
        }
        if rules.is_empty()
            && let Some(last_resort) = self.rules.targets.get(&".DEFAULT".into()).cloned()
            && self.exists(name) == Truth::No
        {
            rules = last_resort;
        }
        let prerequisites = rules.iter().flat_map(|rule| &rule.prerequisites);
        prerequisites.filter(|name| !name.is("|")).try_for_each(|name| self.build(name))?;
        let first = rules.iter().rposition(|rule| rule.replaces && has_recipe(self, rule));
        for rule in &rules[first.unwrap_or(0)..] {
            if has_recipe(self, rule) {
                self.set_automatic(name, rule, &rules)?;
                self.run_recipe(name, rule)?;
            }
        }
        Ok(())
    }

    /// Builds, in doubt, the targets that `name` may be when one of the two is partly unknown.
    fn build_possible_matches(&mut self, name: &Word) -> Known<()> {
        let is_open = name.holes().iter().any(|hole| hole.kind() != HoleKind::FileList);
        let may_be_hidden = self.rules.has_unknown_targets && name.known().is_some();
        if !(is_open || may_be_hidden && self.exists(name) == Truth::No) {
            return Ok(());
        }
        self.plan.spend(16 * self.rules.targets.len())?;
        let targets = self.rules.targets.keys().filter(|other| is_open || other.known().is_none());
        let mut others: Vec<_> = targets.cloned().collect();
        others.sort_by_cached_key(Word::to_string);
        if is_open && !self.plan.is_in_doubt() {
            let stem = name.slice(name.prefix().len()..name.marked().len() - name.suffix().len());
            others.extend(self.rules.patterns.iter().map(|own| text::fill(&own.target, &stem)));
        }
        others.iter().try_for_each(|it| self.run_if(are_equal(name, it), |make| make.build(it)))
    }

    /// The pattern rule that make picks for `name`, and those that it may pick instead.
    fn implicit_rules(&mut self, name: &Word, depth: usize) -> Known<Vec<Rule>> {
        const MAX_CHAIN_LENGTH: usize = 3;
        self.plan.spend(self.rules.patterns.len())?;
        let (whole, split) = ((Word::default(), name.clone()), text::split_path(name));
        let mut candidates = Vec::new();
        for Pattern { target, rule } in &self.rules.patterns {
            let (directory, name) = if target.marked().contains('/') { &whole } else { &split };
            // make's own rules link only a name without a suffix.
            let is_built_in = self.rules.first_built_in.is_some_and(|first| rule.recipe >= first);
            let takes_any = depth == 0 && !(is_built_in && name.marked().contains('.'));
            if !self.rules.lines(rule).is_empty() && (takes_any || !target.is("%")) {
                let stem = text::stem(target, name).filter(|stem| !stem.is(""));
                candidates.extend(stem.map(|stem| rule.with_stem(directory, &stem)));
            }
        }
        candidates.sort_by_key(|rule| rule.stem.marked().len());
        let mut chosen: Vec<Rule> = Vec::new();
        'rules: for mut rule in candidates {
            // Only the same rule defined again can displace one that is certain.
            let redefines =
                |other: &Rule| other.stem == rule.stem && other.prerequisites == rule.prerequisites;
            if chosen.iter().any(|other| other.replaces && !redefines(other)) {
                continue;
            }
            for needed in rule.prerequisites.iter().filter(|needed| !needed.is("|")) {
                if self.rules.targets.contains_key(needed) || self.rules.phony.contains(needed) {
                    continue;
                }
                self.plan.spend(DISK_ACCESS / 4)?;
                match self.exists(needed) {
                    Truth::Yes => {}
                    Truth::No if !needed.marked().contains(')') => {
                        if depth == MAX_CHAIN_LENGTH
                            || self.implicit_rules(needed, depth + 1)?.is_empty()
                        {
                            continue 'rules;
                        }
                    }
                    // If the file is not found after all, a later rule is used.
                    _ => rule.replaces = false,
                }
            }
            // A file that exists and needs nothing is up to date.
            let needs_nothing = rule.prerequisites.is_empty() && !self.makes_all;
            if !needs_nothing || self.exists(name) != Truth::Yes {
                chosen.push(rule);
            }
        }
        Ok(chosen)
    }

    /// Sets the automatic variables, such as `$<` and `$^`, for `rule`, which is one of `all` the rules of a target.
    fn set_automatic(&mut self, name: &Word, rule: &Rule, all: &[Rule]) -> Known<()> {
        let rules = [rule].into_iter().chain(all);
        let needed = rules.flat_map(|it| it.prerequisites.iter().take_while(|name| !name.is("|")));
        let mut seen = HashSet::new();
        let needed: Vec<_> = needed.filter(|name| seen.insert(*name)).collect();
        self.plan.spend(16 * needed.len())?;
        let (first, list) = (Word::join(needed.first().copied(), ""), Word::join(needed, " "));
        let rare = data("the prerequisites");
        let values = [name, &first, &list, &list, &rule.stem, &rare, &rare].map(Word::clone);
        self.locals.extend("@<^?*+|".chars().map(String::from).zip(values));
        Ok(())
    }

    /// The words that start the shell, when the makefile names one.
    pub fn interpreter(&mut self) -> Known<Vec<Word>> {
        if !self.variables.contains_key("SHELL") {
            return Ok(Vec::new());
        }
        let command = self.expand("$(SHELL) $(.SHELLFLAGS)")?;
        Ok(split_words(&self.plan.plain(&command)))
    }

    fn run_recipe(&mut self, name: &Word, rule: &Rule) -> Known<()> {
        let mut lines = self.rules.lines(rule).to_vec();
        if self.rules.has_special(".ONESHELL") {
            lines = vec![lines.join("\n")];
        }
        let texts: Vec<_> = lines.iter().map(|line| self.expand(line)).collect();
        let mut site = self.site(name.marked());
        site.env = self.environment()?;
        site.interpret_with(self.interpreter()?);
        for (line, text) in lines.iter().zip(texts) {
            let recurses = line.contains("$(MAKE)") || line.contains("${MAKE}");
            match text {
                Ok(text) => self.run_line(&text, recurses, &site)?,
                Err(reason) => self.plan.add_gap(reason, &site),
            }
        }
        Ok(())
    }

    /// Runs one expanded line, which has several commands when a variable holds several lines.
    fn run_line(&mut self, text: &Word, recurses: bool, site: &Site) -> Known<()> {
        for text in self.plan.variants(text)? {
            let (mut commands, mut is_forced, mut start) = (Vec::new(), recurses, 0);
            for length in syntax::lines(text.marked()).map(str::len) {
                self.plan.spend(if text.known().is_some() { 0 } else { start })?;
                let line = text.slice(start..start + length);
                start += length + 1;
                let mut holes = line.holes().iter();
                let command = line.marked().trim_start_matches(|c| {
                    "@-+ \t".contains(c) || c == HOLE && holes.next().is_some_and(is_unset)
                });
                let prefix = length - command.len();
                is_forced |= line.marked()[..prefix].contains('+');
                commands.extend((is_forced || !self.is_dry).then(|| line.slice(prefix..)));
            }
            if self.rules.has_special(".ONESHELL") {
                commands = vec![Word::join(&commands, "\n")];
            }
            commands.iter().try_for_each(|command| self.plan.run(command, site))?;
        }
        Ok(())
    }
}
