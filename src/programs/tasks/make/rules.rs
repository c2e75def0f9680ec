//! The rules that the makefiles define.

use std::collections::{HashMap, HashSet};

use super::syntax::{self, Assignment, Operator};
use super::variables::Origin;
use super::{Make, text};
use crate::answer::Known;
use crate::programs::tasks::plan::not_followed;
use crate::programs::tasks::values::{has_no_known_text, only_add_words, without_unset, words};
use crate::word::{HOLE, Word};

#[derive(Debug, Default)]
pub(super) struct Rules {
    pub targets: HashMap<Word, Vec<Rule>>,
    pub patterns: Vec<Pattern>,
    /// Assignments for one target, or for those that match a pattern.
    pub variables: Vec<(Word, Assignment)>,
    pub phony: HashSet<Word>,
    pub missing_includes: Vec<Word>,
    /// The name of some target has unknown parts.
    pub has_unknown_targets: bool,
    pub recipes: Vec<Vec<String>>,
    /// The first recipe that is make's own.
    pub first_built_in: Option<RecipeId>,
}

/// make's own rules for C, C++ and assembly: a target, a prerequisite and a recipe.
const BUILT_IN: [(&str, &str, &str); 8] = [
    ("%", "%.c", "$(LINK.c) $^ $(LDLIBS) -o $@"),
    ("%", "%.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@"),
    ("%", "%.cpp", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@"),
    ("%", "%.o", "$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@"),
    ("%.o", "%.c", "$(COMPILE.c) -o $@ $<"),
    ("%.o", "%.cc", "$(COMPILE.cc) -o $@ $<"),
    ("%.o", "%.cpp", "$(COMPILE.cc) -o $@ $<"),
    ("%.o", "%.s", "$(AS) $(ASFLAGS) -o $@ $<"),
];

/// An index in [`Rules::recipes`].
pub(super) type RecipeId = usize;

#[derive(Clone, Debug)]
pub(super) struct Rule {
    /// Those after a `|` only set the order.
    pub prerequisites: Vec<Word>,
    pub recipe: RecipeId,
    pub stem: Word,
    /// A later recipe for the same target replaces earlier ones, unless it has `::` or may not be read.
    pub replaces: bool,
    /// It stands under no condition that is undecided.
    pub is_certain: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub target: Word,
    pub rule: Rule,
}

impl Rules {
    /// Whether the makefile has a special target, such as `.ONESHELL`.
    pub fn has_special(&self, name: &str) -> bool {
        self.targets.contains_key(&name.into())
    }

    pub fn lines(&self, rule: &Rule) -> &[String] {
        &self.recipes[rule.recipe]
    }
}

impl Rule {
    /// The rule for one target of a pattern, which lies in `directory`.
    pub fn with_stem(&self, directory: &Word, stem: &Word) -> Rule {
        let fill = |name: &Word| match name.marked().contains('%') {
            true => directory.then(text::fill(name, stem)),
            false => name.clone(),
        };
        let prerequisites = self.prerequisites.iter().map(fill).collect();
        Rule { prerequisites, stem: directory.then(stem), ..*self }
    }
}

impl Make<'_, '_> {
    /// Adds make's own rules, if a variable in them is set. Otherwise they only run a compiler, and
    /// are not worth a search of the disk.
    pub fn add_built_in_rules(&mut self) -> Known<()> {
        const NAMES: &str =
            "CC CXX AS CFLAGS CXXFLAGS CPPFLAGS ASFLAGS LDFLAGS LDLIBS COMPILE.c COMPILE.cc LINK.c";
        let is_set =
            |name| self.variables.contains_key(name) || self.plan.call.env.get(name).is_some();
        if !NAMES.split(' ').any(is_set) {
            return Ok(());
        }
        self.rules.first_built_in = Some(self.rules.recipes.len());
        for (target, source, recipe) in BUILT_IN {
            let replaces_it =
                |own: &Pattern| own.target.is(target) && own.rule.prerequisites == [source.into()];
            if !self.rules.patterns.iter().any(replaces_it) {
                self.rule(target, source, Some(recipe))?;
            }
        }
        Ok(())
    }

    /// Every word that `text` may have, whichever way its choices are made.
    pub fn words(&mut self, text: &Word) -> Known<Vec<Word>> {
        let mut found = Vec::new();
        let mut pending: Vec<_> = words(text).into_iter().rev().collect();
        while let Some(word) = pending.pop() {
            self.plan.spend(word.marked().len() + 8 * word.holes().len())?;
            let mut holes = word.marked().match_indices(HOLE).zip(word.holes());
            let choice =
                holes.find_map(|((at, _), hole)| Some((at, self.plan.alternatives(hole)?)));
            let Some((at, texts)) = choice else {
                found.extend(Some(without_unset(&word)).filter(|word| !word.is("")));
                continue;
            };
            // Choices that only add words are independent of their neighbours.
            let (head, tail) = (word.slice(..at), word.slice(at + 1..));
            let choices = match only_add_words(texts) && has_no_known_text(&tail) {
                true => Word::join([&head].into_iter().chain(texts).chain([&tail]), " "),
                false => text::joined(texts.iter().map(|text| head.then(text).then(&tail))),
            };
            pending.extend(words(&choices).into_iter().rev());
        }
        Ok(found)
    }

    /// The files that `text` names, as make keys them.
    pub fn names(&mut self, text: &str) -> Known<Vec<Word>> {
        let expanded = self.expand(text)?.replace("|", &" | ".into());
        let mut names = Vec::new();
        for word in self.words(&expanded)? {
            let name = self.file_name(&word).replace("\\:", &":".into());
            let is_glob = name.marked().contains(['*', '?']) && !name.marked().contains('$');
            match is_glob.then(|| self.wildcard(&name)) {
                Some(Ok(paths)) if !paths.is("") => names.extend(self.words(&paths)?),
                _ => names.push(name),
            }
        }
        Ok(names)
    }

    /// `name` with `~` expanded, and without any leading `./`.
    pub fn file_name(&self, name: &Word) -> Word {
        let mut rest = name.marked();
        while let Some(after) = rest.strip_prefix("./").filter(|after| !after.is_empty()) {
            rest = after.trim_start_matches('/');
        }
        self.plan.call.expand_home(name.slice(name.marked().len() - rest.len()..))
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
        if syntax::find(head, b"=").is_some() {
            return Err(not_followed("a private variable"));
        }
        let (pattern, head) = match syntax::split(head, b':') {
            Some((pattern, head)) => (self.names(pattern)?.pop(), head),
            None => (None, head),
        };
        let recipe = self.rules.recipes.len();
        self.rules.recipes.push(first_line.map(str::to_owned).into_iter().collect());
        let is_certain = self.undecided == 0;
        let (prerequisites, replaces) = (self.names(head)?, is_certain && !is_double);
        let rule = Rule { prerequisites, recipe, stem: Word::default(), replaces, is_certain };
        for target in targets {
            self.plan.spend(16 * rule.prerequisites.len())?;
            match (&pattern, target.marked()) {
                (_, ".PHONY") if !is_certain => {}
                (_, ".PHONY") => self.rules.phony.extend(rule.prerequisites.iter().cloned()),
                (_, ".SECONDEXPANSION") => return Err(not_followed("second expansion")),
                (_, ".EXPORT_ALL_VARIABLES") => self.exports_all = true,
                (None, name) if name.contains('%') => {
                    self.rules.patterns.push(Pattern { target, rule: rule.clone() })
                }
                _ => {
                    let stem = pattern.as_ref().and_then(|pattern| text::stem(pattern, &target));
                    let mut rule =
                        stem.map_or(rule.clone(), |stem| rule.with_stem(&"".into(), &stem));
                    rule.replaces &= target.known().is_some();
                    self.rules.patterns.extend(suffix_rule(&target, &rule));
                    self.offer_default_goal(&target)?;
                    self.rules.has_unknown_targets |= target.known().is_none();
                    self.rules.targets.entry(target).or_default().push(rule);
                }
            }
        }
        Ok(Some(recipe))
    }

    fn target_variable(&mut self, targets: Vec<Word>, mut assignment: Assignment) -> Known<()> {
        if assignment.operator == Operator::Simple {
            assignment.value = self.expand_now(&assignment.value)?;
        }
        assignment.is_uncertain |= self.undecided > 0;
        for target in targets {
            self.plan.spend(assignment.value.len())?;
            self.rules.variables.push((target, assignment.clone()));
        }
        Ok(())
    }

    /// The first ordinary target is the default goal.
    fn offer_default_goal(&mut self, target: &Word) -> Known<()> {
        const NAME: &str = ".DEFAULT_GOAL";
        let is_open =
            self.variables.get(NAME).is_none_or(|goal| goal.may_be_unset || goal.text.is_empty());
        if is_open && (!target.marked().starts_with('.') || target.marked().contains('/')) {
            let (name, value) = (NAME.into(), self.escaped(target));
            let is_empty = self.variable(NAME).text.is_empty();
            let operator = if is_empty { Operator::Recursive } else { Operator::Default };
            self.assign(&Assignment { name, operator, value, ..Default::default() }, Origin::File)?;
        }
        Ok(())
    }
}

/// The pattern that an old-style rule stands for: `.c.o:` is `%.o: %.c`, and `.sh:` is `%: %.sh`.
fn suffix_rule(target: &Word, rule: &Rule) -> Option<Pattern> {
    let suffixes = target.known().filter(|_| rule.prerequisites.is_empty())?.strip_prefix('.')?;
    if suffixes.contains('/') || !suffixes.contains(char::is_lowercase) {
        return None;
    }
    let (from, to) = suffixes.split_at(suffixes.find('.').unwrap_or(suffixes.len()));
    let rule = Rule { prerequisites: vec![format!("%.{from}").into()], ..rule.clone() };
    Some(Pattern { target: format!("%{to}").into(), rule })
}
