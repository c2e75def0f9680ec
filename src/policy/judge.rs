//! Whether a request falls under the rules of one file.

use std::cell::LazyCell;

use smol_str::SmolStr;

use super::layer::Layer;
use super::on_unknown::OnUnknown;
use super::rule::Rule;
use super::violation::{Detail, Part, Violation, Violations};
use super::{Decision, Request};
use crate::answer::{Answer, Cause, Truth};
use crate::fs::effect::{Access, Effect};
use crate::fs::paths::plain;
use crate::fs::{Doubt, Paths, Target};
use crate::programs::Via;
use crate::query::{Filter, in_repository, mentions, on_branch, on_tag};
use crate::scan::{Command, Role, Scan};
use crate::word::{Shape, Word};
use crate::world::Context;

/// One file's rules, put to one request.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub layer: &'a Layer,
    pub request: &'a Request,
    pub context: &'a Context,
    pub on_unknown: OnUnknown,
}

impl<'a> Judge<'a> {
    /// Raises each deny, ask and warn that `scan` runs into.
    pub fn check(self, scan: &'a Scan, violations: &mut Violations<'a>) {
        for rule in self.restrictions(self.layer.index.on_tool.iter().copied()) {
            violations.add(self.violation(rule, Truth::Yes, Part::Tool));
        }
        for command in scan.commands() {
            for rule in self.restrictions(self.layer.index.candidates(command)) {
                self.check_command(rule, command, violations);
            }
        }
        if scan.gaps().is_empty() {
            return;
        }
        let rules = self.restrictions(0..self.layer.rules.len());
        for rule in rules.filter(|rule| !rule.is_on_tool_alone()) {
            for gap in scan.gaps().iter().filter(|gap| !self.excepts(rule, &gap.via())) {
                let doubt = Truth::Unknown(gap.reason().clone());
                violations.add(self.violation(rule, doubt, Part::Gap(gap)));
            }
        }
    }

    fn check_command(self, rule: &'a Rule, command: &'a Command, violations: &mut Violations<'a>) {
        if command.role == Role::FileTool && !rule.has_paths() && !rule.has_class() {
            return;
        }
        let named = self.names(rule, command);
        let mut effect = None;
        let truth = named.clone().and(|| {
            let truth;
            (truth, effect) = self.test_paths(rule, command);
            truth
        });
        let applies = || !leaves_out(rule, command) && !self.excepts(rule, &command.via());
        if truth != Truth::Yes && named == Truth::Yes && !rule.reads.is_empty() && applies() {
            self.check_searches(rule, command, violations);
        }
        // `rm "$tmp"` removes a file by its name, which is no more suspect than `rm notes.tmp`.
        let removes_by_name = || rule.has_class() && removes_only_named_files(command);
        let is_doubt = truth.answer() == Answer::Unknown && !removes_by_name();
        if (truth == Truth::Yes || is_doubt) && applies() {
            let evidence =
                rule.patterns.iter().find_map(|pattern| pattern.class()?.evidence(command));
            let found = self.violation(rule, truth, Part::Command(command, effect));
            violations
                .add(found.map(|it| Violation { detail: evidence.map(Detail::Evidence), ..it }));
        }
    }

    /// Raises `rule` if `command` is a search that would print a line of a file among its `reads`.
    fn check_searches(self, rule: &'a Rule, command: &'a Command, violations: &mut Violations<'a>) {
        let searches = command.searches();
        if searches.is_empty() || !self.is_switched_on(rule) {
            return;
        }
        let (paths, part) = (self.paths(rule, Filter::Reads), Part::Command(command, None));
        let in_checkout =
            |effect| self.test_place(rule, command, &Target::new(effect, self.context));
        for search in searches {
            let printed = search.first_printed(&paths, &command.call);
            let (truth, detail) = match printed {
                Ok(None) => continue,
                Ok(Some(file)) => (
                    in_checkout(Effect::new(Access::Read, (*file).into())),
                    Some(Detail::Printed(file)),
                ),
                Err(why) => {
                    let tree = Effect::new(Access::Read, search.directory.clone()).recursively();
                    (Truth::Unknown(why).and(|| in_checkout(tree)), None)
                }
            };
            violations.add(self.violation(rule, truth, part).map(|it| Violation { detail, ..it }));
        }
    }

    /// Those of the rules at `places` that are for this tool and this caller.
    pub fn rules(self, places: impl IntoIterator<Item = usize>) -> impl Iterator<Item = &'a Rule> {
        let fits = |globs: &[SmolStr], name: Option<&str>| {
            globs.is_empty() || name.is_some_and(|it| matches_any(globs, &it.into()) == Truth::Yes)
        };
        places.into_iter().map(|place| &self.layer.rules[place]).filter(move |rule| {
            rule.caller.is_none_or(|caller| caller == self.request.caller)
                && fits(&rule.tool, Some(&self.request.tool))
                && fits(&rule.agent_type, self.request.agent_type.as_deref())
        })
    }

    fn restrictions(
        self,
        places: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = &'a Rule> {
        self.rules(places).filter(|rule| rule.decision != Decision::Allow)
    }

    /// Whether `command` is one that `rule` names, and passes its git filters. Those of a rule
    /// with paths are tested with each path.
    fn names(self, rule: &Rule, command: &Command) -> Truth {
        let named = match rule.names_commands() {
            true => Truth::any(rule.patterns.iter().map(|pattern| pattern.test(command)))
                .or(|| self.test_text(rule, command).and(|| is_run(command))),
            false => is_run(command),
        };
        if rule.has_paths() { named } else { named.and(|| self.test_git_filters(rule, command)) }
    }

    fn test_git_filters(self, rule: &Rule, command: &Command) -> Truth {
        self.test_repository(rule, command).and(|| test_refs(rule, command))
    }

    /// Whether the `repo` and `branch` of `rule` hold for `command`, or for where `target` lands.
    fn test_place(self, rule: &Rule, command: &Command, target: &Target) -> Truth {
        self.test_git_filters(rule, command).or(|| self.test_checkout(rule, command, target))
    }

    fn test_text(self, rule: &Rule, command: &Command) -> Truth {
        let Some(program) = command.program().filter(|_| !rule.text.is_empty()) else {
            return Truth::No;
        };
        let by_name = Word::join([&program.into()].into_iter().chain(command.call.args()), " ");
        let spellings = [by_name, Word::join(command.argv(), " ")];
        // The hole of one argument cannot change the known words before it.
        let spellings = spellings.map(|text| text.with_open_holes(Shape::Text));
        let spellings = spellings.into_iter().chain(self.as_typed(command));
        Truth::any(spellings.map(|text| matches_any(&rule.text, &text)))
    }

    /// `command` as it was typed, if it is a command of the request's own text.
    pub fn as_typed(self, command: &Command) -> Option<Word> {
        let is_own = command.via().is_empty();
        self.request.text().get(command.span().range()).filter(|_| is_own).map(Word::from)
    }

    pub fn test_repository(self, rule: &Rule, command: &Command) -> Truth {
        let holds = |name: &SmolStr| in_repository(command, name, Some(&self.layer.base));
        Truth::from(rule.repo.is_empty()).or(|| Truth::any(rule.repo.iter().map(holds)))
    }

    /// Whether `command` comes to one of the paths of `rule`, and by which effect.
    fn test_paths(self, rule: &Rule, command: &'a Command) -> (Truth, Option<&'a Effect>) {
        // For a doubt that is about no one path.
        let works_there = || {
            let read = Effect::new(Access::Read, command.cwd().clone()).recursively();
            let is_anywhere = Truth::from(!rule.has_git_filters());
            is_anywhere.or(|| self.test_place(rule, command, &Target::new(read, self.context)))
        };
        let targets = match rule.has_paths().then(|| command.targets()) {
            None => return (Truth::Yes, None),
            Some(Err(why)) => return (Truth::Unknown(why.clone()).and(works_there), None),
            Some(Ok(targets)) => targets,
        };
        let passes = self.on_unknown_for(rule).passes_values();
        // Neither `rm "$file"` nor `pytest .` is about to remove a whole directory.
        let keeps_trees = rule.deletes.iter().all(|it| it.ends_with('/') || it.ends_with("/.git"));
        let mut best = (Truth::No, None);
        for filter in rule.path_filters() {
            let needs_tree = filter == Filter::Deletes && keeps_trees;
            let paths = LazyCell::new(|| {
                let mut paths = self.paths(rule, filter);
                paths.doubt = if passes { Doubt::Passes } else { Doubt::Matters };
                paths
            });
            for target in targets.iter().filter(|target| filter.concerns(&target.effect)) {
                let truth = filter.test(&paths, target, self.context).and(|| match filter {
                    Filter::Overwrites if runs_if_missing(&target.effect.path, command) => {
                        Truth::Unknown(
                            Cause::File.because("it runs only if the file is missing by then"),
                        )
                    }
                    _ => Truth::Yes,
                });
                match truth.and(|| self.test_place(rule, command, target)) {
                    // No one of the glob's matches is to blame.
                    Truth::Yes if target.ends_whole_glob => return (Truth::Yes, None),
                    Truth::Yes => return (Truth::Yes, Some(&target.effect)),
                    _ if best.0 != Truth::No || needs_tree && !target.effect.recursive => {}
                    Truth::No => {}
                    // `$APP/cache` is told from a rule's paths by the disk, which is not ours here.
                    _ if command.is_elsewhere() && ends_in_name(&target.effect.path) => {
                        let why = Cause::OutOfSight.because("its paths are on another machine");
                        best = (Truth::Unknown(why), Some(&target.effect));
                    }
                    unknown => best = (unknown, Some(&target.effect)),
                }
            }
            if best.0 == Truth::No && !passes && !needs_tree {
                best.0 =
                    mentions::test(command, filter, || self.paths(rule, filter)).and(works_there);
            }
        }
        best
    }

    pub fn paths(self, rule: &'a Rule, filter: Filter) -> Paths<'a> {
        Paths::new(rule.path_lines(filter), Some(&self.layer.base), self.context)
    }

    /// Whether the `when_file` of `rule` is there. One that cannot be looked at counts for a rule
    /// that stops.
    pub fn is_switched_on(self, rule: &Rule) -> bool {
        let is_there = |file: &SmolStr| {
            let entry = self.context.entry(&self.layer.locate(file, self.context));
            entry.map_or(rule.decision != Decision::Allow, |entry| entry.is_some())
        };
        rule.when_file.is_empty() || rule.when_file.iter().any(is_there)
    }

    /// Whether `via` leads through one of the `except_via` scripts of `rule`.
    pub fn excepts(self, rule: &Rule, via: &[&Via]) -> bool {
        let Judge { layer, context, .. } = self;
        rule.except_via.iter().any(|script| {
            let script = context.real_path(&layer.locate(script, context));
            via.iter().filter_map(|step| step.file()).any(|file| context.real_path(file) == script)
        })
    }

    /// Not knowing is no worse than knowing, unless the rule itself says so.
    fn on_unknown_for(self, rule: &Rule) -> OnUnknown {
        rule.on_unknown.or(self.on_unknown.at_most(rule.decision))
    }

    fn violation(self, rule: &'a Rule, truth: Truth, part: Part<'a>) -> Option<Violation<'a>> {
        let truth = truth.and(|| self.is_switched_on(rule).into());
        let violation = Violation::new(truth, rule.into(), part, self.on_unknown_for(rule))?;
        Some(Violation { source: Some((self.layer, rule)), ..violation })
    }
}

/// Yes, unless `command` is only a guess at what another program runs.
pub(super) fn is_run(command: &Command) -> Truth {
    command.doubt().cloned().map_or(Truth::Yes, Truth::Unknown)
}

/// Whether all that `command` does is remove single files that it is given, and none that a search finds.
fn removes_only_named_files(command: &Command) -> bool {
    let is_by_name = |effect: &Effect| {
        effect.access == Access::Delete
            && !effect.recursive
            && !effect.path.holes().iter().any(|hole| hole.is_found())
    };
    command.git().is_none()
        && !command.effects().is_empty()
        && command.effects().iter().all(is_by_name)
}

fn runs_if_missing(path: &Word, command: &Command) -> bool {
    command.call.found_missing.as_ref().is_some_and(|missing| *missing == plain(path))
}

fn ends_in_name(path: &Word) -> bool {
    path.file_name().is_some_and(|name| !matches!(name, "" | "." | ".."))
}

/// Whether `unless` takes `command` out of `rule`. A doubt goes the stricter way.
pub(super) fn leaves_out(rule: &Rule, command: &Command) -> bool {
    match Truth::any(rule.unless.iter().map(|pattern| pattern.test(command))) {
        Truth::Unknown(_) => rule.decision == Decision::Allow,
        truth => truth == Truth::Yes,
    }
}

pub(super) fn test_refs(rule: &Rule, command: &Command) -> Truth {
    Truth::from(!rule.has_refs())
        .or(|| Truth::any(rule.branch.iter().map(|glob| on_branch(command, glob))))
        .or(|| Truth::any(rule.tag.iter().map(|glob| on_tag(command, glob))))
}

pub(super) fn matches_any(globs: &[SmolStr], text: &Word) -> Truth {
    Truth::any(globs.iter().map(|glob| text.matches(glob)))
}
