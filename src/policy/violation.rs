//! The rules that a request runs into, and the verdict that they come to.

use std::borrow::Cow;
use std::path::PathBuf;

use super::layer::{Layer, Origin};
use super::message::paragraph;
use super::on_unknown::OnUnknown;
use super::rule::Rule;
use super::{Decision, Pause, Request, RuleHit, Verdict};
use crate::answer::{Reason, Truth};
use crate::classes::Evidence;
use crate::fs::effect::Effect;
use crate::programs;
use crate::scan::{Command, Gap, Scan};
use crate::word::Word;

/// Stands for the rules that a gap may hide a match of. That is all of them, so it is none's own.
const GAP_RULE: &str = "unknown-command";

/// The words of whatever stops a request: a rule, a scope or self-protection.
#[derive(Clone, Debug)]
pub(super) struct RuleText<'a> {
    pub name: &'a str,
    pub decision: Decision,
    pub reason: Cow<'a, str>,
    pub instead: &'a str,
    pub notice: Option<&'a str>,
    /// How to settle a doubt, where the usual advice for its cause would not help.
    pub advice: Option<&'a str>,
}

/// The part of a request that is stopped.
#[derive(Clone, Copy, Debug)]
pub(super) enum Part<'a> {
    Tool,
    Command(&'a Command, Option<&'a Effect>),
    Gap(&'a Gap),
}

/// The violations by one request: for each rule, its strongest.
#[derive(Debug)]
pub(super) struct Violations<'a> {
    pub request: &'a Request,
    pub scan: &'a Scan,
    all: Vec<Violation<'a>>,
}

#[derive(Debug)]
pub(super) struct Violation<'a> {
    pub rule_text: RuleText<'a>,
    pub part: Part<'a>,
    /// Why the rule only may apply.
    pub doubt: Option<Reason>,
    pub detail: Option<Detail>,
    /// The rule and its file, unless this is about a scope or self-protection.
    pub source: Option<(&'a Layer, &'a Rule)>,
    pub is_paused: bool,
}

/// What a rule has found out about a command.
#[derive(Debug)]
pub(super) enum Detail {
    Evidence(Evidence),
    /// It is a search that would print a line of this file.
    Printed(PathBuf),
}

impl<'a> From<&'a Rule> for RuleText<'a> {
    fn from(rule: &'a Rule) -> RuleText<'a> {
        RuleText {
            name: &rule.name,
            decision: rule.decision,
            reason: rule.reason.as_str().into(),
            instead: &rule.instead,
            notice: Some(rule.notice.as_str()).filter(|notice| !notice.is_empty()),
            advice: None,
        }
    }
}

impl<'a> Violations<'a> {
    pub fn new(request: &'a Request, scan: &'a Scan) -> Violations<'a> {
        Violations { request, scan, all: Vec::new() }
    }

    pub fn add(&mut self, new: Option<Violation<'a>>) {
        let Some(new) = new else { return };
        // Rules of the same name in two files are one rule to whoever reads the message.
        match self.all.iter_mut().find(|old| old.rule_text.name == new.rule_text.name) {
            Some(old) if old.strength() < new.strength() => *old = new,
            Some(_) => {}
            None => self.all.push(new),
        }
    }

    /// Turns a violation of a paused rule into a warning, and drops a mere doubt about one.
    pub fn apply_pauses(&mut self, pauses: impl FnOnce() -> Vec<Pause>) {
        if self.all.iter().all(|violation| violation.source.is_none()) {
            return;
        }
        for Pause { rule, .. } in pauses() {
            for violation in self.all.iter_mut().filter(|it| it.rule_text.name == rule) {
                violation.is_paused = true;
                (violation.rule_text.decision, violation.rule_text.notice) = (Decision::Warn, None);
            }
        }
        self.all.retain(|violation| !violation.is_paused || violation.doubt.is_none());
    }

    pub fn into_verdict(mut self) -> Option<Verdict> {
        const MAX_SHOWN: usize = 3;
        self.all.sort_by_key(|violation| std::cmp::Reverse(violation.strength()));
        let first = self.all.first()?;
        let decision = first.rule_text.decision;
        let deciding = self.all.iter().take_while(|other| other.strength() == first.strength());
        // What is unknown to one rule is mostly unknown to all, and one way to rewrite it is enough.
        // The user's own rule has the last word on a command, which a built-in one could contradict.
        let is_overruled = |other: &&Violation| {
            let is_same = matches!((other.part, first.part), (Part::Command(one, _), Part::Command(two, _)) if std::ptr::eq(one, two));
            is_same && other.is_built_in() && first.source.is_some() && !first.is_built_in()
        };
        let shown = deciding
            .clone()
            .filter(|other| !is_overruled(other))
            .take(if first.doubt.is_some() { 1 } else { MAX_SHOWN });
        let messages: Vec<_> = match (&first.part, &first.doubt) {
            // Every rule may apply to a gap, so the reason of the first would only mislead.
            (Part::Gap(_), Some(why)) if deciding.clone().count() > 1 => vec![format!(
                "cmdscan cannot tell what {} runs, because {why}. {}",
                self.describe(&first.part),
                why.cause().advice()
            )],
            _ => shown.map(|violation| self.message(violation)).collect(),
        };
        let mut notices: Vec<_> = deciding.filter_map(|other| other.rule_text.notice).collect();
        notices.dedup();
        let mut hits: Vec<RuleHit> = Vec::new();
        for violation in &self.all {
            if hits.iter().all(|hit| hit.rule != violation.name()) {
                hits.push(violation.hit());
            }
        }
        let message = messages.join("\n");
        let warns = |other: &&Violation| other.strength() == (Decision::Warn, true);
        let warning = match decision {
            Decision::Warn => Some(message.clone()),
            Decision::Ask => (self.all.iter().filter(warns).take(MAX_SHOWN))
                .map(|other| self.message(other))
                .reduce(|all, next| all + "\n" + &next),
            _ => None,
        };
        Some(Verdict {
            decision,
            rule: first.name().into(),
            unknown: first.doubt.is_some(),
            message,
            warning,
            notice: (!notices.is_empty()).then(|| paragraph(&notices.join(" "))),
            instead: Some(paragraph(&first.instead()))
                .filter(|text| !text.is_empty() && first.name() != GAP_RULE && !first.is_paused),
            hits,
        })
    }
}

impl<'a> Violation<'a> {
    /// `None` if the rule does not apply, or only may and `on_unknown` lets that pass.
    pub fn new(
        truth: Truth,
        mut rule_text: RuleText<'a>,
        part: Part<'a>,
        on_unknown: OnUnknown,
    ) -> Option<Violation<'a>> {
        let doubt = match truth {
            Truth::No => return None,
            Truth::Yes => None,
            Truth::Unknown(reason) => {
                rule_text.decision = on_unknown.decision(reason.cause())?;
                Some(reason)
            }
        };
        Some(Violation { rule_text, part, doubt, detail: None, source: None, is_paused: false })
    }

    pub fn is_built_in(&self) -> bool {
        self.source.is_some_and(|(layer, _)| layer.origin == Origin::BuiltIn)
    }

    fn strength(&self) -> (Decision, bool) {
        (self.rule_text.decision, self.doubt.is_none())
    }

    fn name(&self) -> &str {
        if let Part::Gap(_) = self.part { GAP_RULE } else { self.rule_text.name }
    }

    fn hit(&self) -> RuleHit {
        let command = if let Part::Command(command, _) = self.part { Some(command) } else { None };
        RuleHit {
            unknown: self.doubt.is_some(),
            cause: self.doubt.as_ref().map(Reason::cause),
            paused: self.is_paused,
            ..RuleHit::new(self.name(), self.rule_text.decision, command)
        }
    }
}

impl RuleHit {
    pub(super) fn new(rule: &str, decision: Decision, command: Option<&Command>) -> RuleHit {
        let program = command.and_then(Command::program);
        let parsed = command.and_then(|command| programs::read(program?, &command.call));
        let words = parsed.map(|parsed| Word::join(&parsed.subcommand, " "));
        let subcommand = words.as_ref().and_then(Word::known).filter(|words| !words.is_empty());
        let mask = command.map(Command::mask).unwrap_or_default();
        RuleHit {
            rule: rule.into(),
            decision,
            unknown: false,
            cause: None,
            paused: false,
            program: program.map(|name| mask.hide(name).into()),
            subcommand: subcommand.map(|words| mask.hide(words).into()),
        }
    }
}
