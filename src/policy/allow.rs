//! Whether `allow` rules cover all of a request.
//!
//! A deny looks for any way in which a command may be the thing. An allow is the other way round:
//! whatever makes the command more than the rule's author meant takes it out of the rule.

use super::judge::{Judge, leaves_out, matches_any, test_refs};
use super::rule::{Rule, is_any};
use super::{Action, Decision, RuleHit, Verdict};
use crate::answer::Truth;
use crate::call::Inheritance;
use crate::fs::Target;
use crate::fs::effect::Access;
use crate::programs::Route;
use crate::query::Pattern;
use crate::scan::{Command, Role, Scan};
use crate::text::printable;
use crate::word::Word;

pub(super) fn verdict(judge: Judge, scan: &Scan) -> Option<Verdict> {
    let mut hits = Vec::new();
    let mut record = |rule: &Rule, command: Option<&Command>| {
        if hits.iter().all(|hit: &RuleHit| hit.rule != rule.name) {
            hits.push(RuleHit::new(&rule.name, Decision::Allow, command));
        }
    };
    let mut on_tool = judge.allows(judge.layer.index.on_tool.iter().copied());
    match on_tool.find(|rule| judge.is_switched_on(rule)) {
        on_tool if matches!(judge.request.action, Action::Shell(_) | Action::PowerShell(_)) => {
            judge.allow_scan(scan, on_tool, &mut record)?;
        }
        Some(rule) => record(rule, None),
        None => {
            for target in scan.commands().first()?.targets().ok()? {
                record(judge.allow_target(target, None)?, None);
            }
        }
    }
    let rule = hits.first()?.rule.clone();
    let message = format!("cmdscan: rule `{}` allows this.", printable(&rule));
    let named = judge.layer.rules.iter().find(|own| own.name == rule);
    let notice = named.map(|rule| printable(&rule.notice).into_owned()).filter(|it| !it.is_empty());
    Some(Verdict {
        decision: Decision::Allow,
        rule,
        unknown: false,
        message,
        notice,
        instead: None,
        warning: None,
        hits,
    })
}

impl<'a> Judge<'a> {
    fn allows(self, places: impl IntoIterator<Item = usize>) -> impl Iterator<Item = &'a Rule> {
        self.rules(places).filter(|rule| rule.decision == Decision::Allow)
    }

    fn allow_scan(
        self,
        scan: &Scan,
        on_tool: Option<&'a Rule>,
        record: &mut dyn FnMut(&Rule, Option<&Command>),
    ) -> Option<()> {
        if !scan.gaps().is_empty() {
            return None;
        }
        for command in scan.commands().iter().filter(|command| !is_on_disk(command)) {
            if command.doubt().is_some() || command.argv().iter().any(|word| word.known().is_none())
            {
                return None;
            }
            let targets = command.targets().ok()?;
            let mut own = None;
            if !command.argv().is_empty() && !matches!(command.role, Role::Function | Role::Cmdlet)
            {
                let mut rules = self.allows(self.layer.index.candidates(command));
                let on_tool = on_tool.filter(|rule| !leaves_out(rule, command));
                own = rules.find(|rule| self.covers(rule, command, targets)).or(on_tool);
                // A rule on paths is a candidate only for a command that has such effects.
                own = own.or_else(|| {
                    let mut rules = self.allows(0..self.layer.rules.len());
                    rules.find(|rule| rule.has_paths() && self.covers(rule, command, targets))
                });
                record(own?, Some(command));
            }
            for target in targets {
                let is_read = target.effect.access == Access::Read;
                if target.effect.path.known().is_none() {
                    return None;
                } else if !is_read && !own.is_some_and(|rule| self.holds(rule, target)) {
                    record(self.allow_target(target, Some(command))?, None);
                }
            }
        }
        Some(())
    }

    /// The rule that allows this effect, whatever has it.
    fn allow_target(self, target: &Target, by: Option<&Command>) -> Option<&'a Rule> {
        let rules = self.allows(0..self.layer.rules.len());
        let mut rules = rules.filter(|rule| !by.is_some_and(|command| leaves_out(rule, command)));
        rules.find(|rule| {
            !rule.needs_command() && self.holds(rule, target) && self.is_switched_on(rule)
        })
    }

    fn holds(self, rule: &Rule, target: &Target) -> bool {
        let mut filters = rule.path_filters().filter(|it| it.concerns(&target.effect));
        filters.any(|filter| self.paths(rule, filter).covers(target))
    }

    fn covers(self, rule: &Rule, command: &Command, targets: &[Target]) -> bool {
        if leaves_out(rule, command) {
            return false;
        }
        let is_named = if rule.names_commands() {
            rule.patterns.iter().any(|pattern| is_plainly(pattern, command))
                || self.as_typed(command).is_some_and(|text| {
                    let globs = &rule.text;
                    matches_any(globs, &text) == Truth::Yes
                        && keeps_environment(command, &globs.join(" "))
                })
        } else {
            // A rule on paths alone allows the effect, not whichever program has it.
            !rule.has_paths()
        };
        let mut reads = targets.iter().filter(|target| target.effect.access == Access::Read);
        is_named
            && self.test_repository(rule, command) == Truth::Yes
            && stays_on_refs(rule, command)
            && (rule.reads.is_empty() || reads.all(|target| self.holds(rule, target)))
            && !self.excepts(rule, &command.via())
            && self.is_switched_on(rule)
    }
}

/// Whether `command` is part of a script or a task. To allow that is to allow what it does.
fn is_on_disk(command: &Command) -> bool {
    command.via().iter().any(|step| step.route() == Route::Task || step.file().is_some())
}

/// Whether `command` matches `pattern` with the same program, its operands in their places, and no
/// setting that could make it run something else.
fn is_plainly(pattern: &Pattern, command: &Command) -> bool {
    if is_any(pattern) {
        return true;
    }
    let words = crate::syntax::split_words(&pattern.to_string()).unwrap_or_default();
    let mut wanted = words.iter().filter(|word| !word.starts_with('-') && !word.starts_with('@'));
    let mut args = command.call.args();
    while command.git().is_some() && args.first().is_some_and(|word| word.prefix().starts_with('-'))
    {
        args = match args[0].marked() {
            "-C" => args.get(2..).unwrap_or_default(),
            "-P" | "--no-pager" | "--version" => &args[1..],
            _ => return false,
        };
    }
    let operands = args.iter().filter(|word| !word.prefix().starts_with('-'));
    let mut found = command.argv().iter().take(1).chain(operands);
    let fits = |word: &Word, glob: &str| {
        let [text, glob] = [word.marked(), glob].map(|path| path.trim_start_matches("./"));
        let climbs = |path: &str| path.split('/').any(|segment| segment == "..");
        Word::from(text).matches(glob) == Truth::Yes && climbs(text) == climbs(glob)
    };
    let has_directory = |program: &str| program.contains('/');
    pattern.test(command) == Truth::Yes
        && words.first().map(|word| has_directory(word))
            == command.argv().first().map(|word| has_directory(word.marked()))
        && wanted.all(|glob| found.next().map_or(&**glob == "*", |word| fits(word, glob)))
        && keeps_environment(command, "")
}

/// Whether the text has set no variable that `command` sees, other than those `spelt` out.
fn keeps_environment(command: &Command, spelt: &str) -> bool {
    let env = &command.call.env;
    let is_spelt = |name: &str| {
        spelt.split(' ').any(|word| word.split_once('=').is_some_and(|(own, _)| own == name))
    };
    env.inheritance() == Inheritance::Context
        && env.variables().all(|(name, _)| {
            matches!(name.as_str(), "PWD" | "OLDPWD")
                || env.get(name) == env.inherited(name)
                || is_spelt(name)
        })
}

/// Whether every ref that `command` changes is one of the rule's.
fn stays_on_refs(rule: &Rule, command: &Command) -> bool {
    let is_among = |name: &Word, (kind, globs): (&str, &Vec<_>)| {
        name.strip_prefix(kind).is_some_and(|name| matches_any(globs, &name) == Truth::Yes)
    };
    let kinds = [("refs/heads/", &rule.branch), ("refs/tags/", &rule.tag)];
    !rule.has_refs()
        || test_refs(rule, command) == Truth::Yes
            && command.push().iter().flat_map(|push| push.updates()).all(|update| {
                update
                    .as_ref()
                    .is_ok_and(|update| kinds.into_iter().any(|kind| is_among(update.name(), kind)))
            })
}
