//! Whether `allow` rules cover all of a request.
//!
//! A deny looks for any way in which a command may be the thing. An allow is the other way round:
//! whatever makes the command more than the rule's author meant takes it out of the rule.

use super::decide::{Judge, ScannedAction};
use super::rule::{Key, Rule, is_any, matches_any, typed};
use super::{Decision, RuleHit, Verdict};
use crate::answer::Truth;
use crate::call::Inheritance;
use crate::programs::{Route, effect::Access};
use crate::query::Pattern;
use crate::scan::{Command, Role, Scan, Target};
use crate::text::printable;
use crate::word::Word;

pub(super) fn verdict(judge: Judge, action: ScannedAction) -> Option<Verdict> {
    let mut hits = Vec::new();
    let mut record = |rule: &Rule, command: Option<&Command>| {
        if hits.iter().all(|hit: &RuleHit| hit.rule != rule.name) {
            hits.push(RuleHit::new(&rule.name, Decision::Allow, command));
        }
    };
    let mut on_tool = judge.allows(judge.layer.index.on_tool.iter().copied());
    match (on_tool.find(|rule| judge.is_on(rule)), action) {
        (_, ScannedAction::PowerShell(_)) => {}
        (on_tool, ScannedAction::Shell(scan)) => judge.allow_scan(scan, on_tool, &mut record)?,
        (Some(rule), ScannedAction::Files(_)) => record(rule, None),
        (None, ScannedAction::Files(targets)) => {
            for target in targets {
                record(judge.allow_target(target, None)?, None);
            }
        }
    }
    let rule = hits.first()?.rule.clone();
    let message = format!("cmdscan: rule `{}` allows this.", printable(&rule));
    let named = judge.layer.rules.iter().find(|own| own.name == rule);
    let notice = named.and_then(|rule| Some(printable(rule.get(Key::Notice).first()?).into()));
    Some(Verdict {
        decision: Decision::Allow,
        rule,
        unknown: false,
        message,
        notice,
        instead: None,
        hits,
    })
}

impl<'a> Judge<'a> {
    fn allows(self, places: impl IntoIterator<Item = usize>) -> impl Iterator<Item = &'a Rule> {
        self.rules(places).filter(|rule| rule.decision == Decision::Allow)
    }

    fn is_on(self, rule: &Rule) -> bool {
        rule.is_switched_on(self.layer, self.context)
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
            if !command.argv().is_empty() && command.role != Role::Function {
                let mut rules = self.allows(self.layer.index.candidates(command));
                let on_tool = on_tool.filter(|rule| !rule.leaves_out(command));
                own = rules.find(|rule| self.covers(rule, command, targets)).or(on_tool);
                // A rule on paths is a candidate only for a command that has such effects.
                own = own.or_else(|| {
                    let mut rules = self.allows(0..self.layer.rules.len());
                    rules.find(|rule| rule.has(&Key::PATHS) && self.covers(rule, command, targets))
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
        let mut rules = rules.filter(|rule| !by.is_some_and(|command| rule.leaves_out(command)));
        rules.find(|rule| !rule.needs_command() && self.holds(rule, target) && self.is_on(rule))
    }

    fn holds(self, rule: &Rule, target: &Target) -> bool {
        let keys = Key::PATHS.into_iter().filter(|key| key.concerns(&target.effect));
        keys.filter(|key| rule.has(&[*key]))
            .any(|key| rule.paths(key, self.layer, self.context).covers(target))
    }

    fn covers(self, rule: &Rule, command: &Command, targets: &[Target]) -> bool {
        if rule.leaves_out(command) {
            return false;
        }
        let is_named = if rule.names_commands() {
            rule.patterns.iter().any(|pattern| is_plainly(pattern, command))
                || typed(command, self.request.text()).is_some_and(|text| {
                    let globs = rule.get(Key::Text);
                    matches_any(globs, &text) == Truth::Yes
                        && keeps_environment(command, &globs.join(" "))
                })
        } else {
            // A rule on paths alone allows the effect, not whichever program has it.
            !rule.has(&Key::PATHS)
        };
        let mut reads = targets.iter().filter(|target| target.effect.access == Access::Read);
        is_named
            && rule.test_repository(command, self.layer) == Truth::Yes
            && stays_on_refs(rule, command)
            && (!rule.has(&[Key::Reads]) || reads.all(|target| self.holds(rule, target)))
            && !rule.excepts(&command.via(), self.layer, self.context)
            && self.is_on(rule)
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
    let is_among = |name: &Word, (kind, key)| {
        name.strip_prefix(kind).is_some_and(|name| matches_any(rule.get(key), &name) == Truth::Yes)
    };
    let kinds = [("refs/heads/", Key::Branch), ("refs/tags/", Key::Tag)];
    !rule.has(&[Key::Branch, Key::Tag])
        || rule.test_refs(command) == Truth::Yes
            && command.push().iter().flat_map(|push| push.updates()).all(|update| {
                update
                    .as_ref()
                    .is_ok_and(|update| kinds.into_iter().any(|kind| is_among(update.name(), kind)))
            })
}
