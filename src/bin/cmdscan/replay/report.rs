//! What `replay` prints: a line for each call that it lists, and the totals.

use crate::counts::{RuleCount, commonest_first};
use crate::output::counted;
use cmdscan::policy::{Action, Request, Verdict};
use cmdscan::{printable, redact_secrets};
use serde_json::json;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

const UNAPPROVED_SHOWN: usize = 15;
const COMMAND_BYTES_SHOWN: usize = 200;

/// The counts so far.
#[derive(Default, serde::Serialize)]
pub struct Tally {
    pub calls: u64,
    #[serde(flatten)]
    pub decided: RuleCount,
    /// Calls that the other policy decides otherwise.
    pub changed: u64,
    pub bad_lines: u64,
    /// The calls that each rule applied to, or may have.
    pub rules: BTreeMap<String, RuleCount>,
    /// Of the shell calls that no rule decides, how many each command kept from being approved.
    pub unapproved: BTreeMap<String, u64>,
}

impl Tally {
    pub fn add(&mut self, call: &ListedCall) {
        self.calls += 1;
        self.changed += u64::from(call.changed_from.is_some());
        let Some(verdict) = call.verdict else { return };
        self.decided.add(verdict.decision, verdict.unknown);
        for hit in &verdict.hits {
            self.rules.entry(hit.rule.clone()).or_default().add(hit.decision, hit.unknown);
        }
    }

    pub fn show(&self, out: &mut impl Write, against: Option<&Path>) -> io::Result<()> {
        let Tally { calls, decided, changed, bad_lines, .. } = self;
        let (RuleCount { deny, ask, warn, allow, unknown }, rest) =
            (decided, calls - decided.total());
        let counts =
            format!("{deny} deny, {ask} ask, {warn} warn, {allow} allow, {rest} no opinion");
        let total = counted(*calls, "call");
        writeln!(out, "\n{total}: {counts}; {unknown} stopped because cmdscan could not tell")?;
        if decided.allow > 0 || !self.unapproved.is_empty() {
            let share = 100.0 * decided.allow as f64 / *calls as f64;
            writeln!(out, "{share:.1}% would run without a prompt")?;
        }
        if !self.unapproved.is_empty() {
            writeln!(out, "The most common commands that would not:")?;
        }
        for (name, count) in commonest_first(&self.unapproved).into_iter().take(UNAPPROVED_SHOWN) {
            writeln!(out, "{count:>8}  {}", printable(name))?;
        }
        if let Some(other) = against {
            writeln!(out, "{changed} changed against {}", printable(&other.to_string_lossy()))?;
        }
        if *bad_lines > 0 {
            writeln!(out, "{} skipped", counted(*bad_lines, "bad line"))?;
        }
        Ok(())
    }
}

/// A call to list.
pub struct ListedCall<'a> {
    pub file: &'a str,
    pub line: u64,
    pub request: &'a Request,
    pub verdict: Option<&'a Verdict>,
    pub changed_from: Option<Option<&'a Verdict>>,
}

impl ListedCall<'_> {
    fn call(&self) -> String {
        let mut words = vec![self.request.tool.clone()];
        match &self.request.action {
            Action::Shell(text) | Action::PowerShell(text) => return redact_secrets(text).into(),
            Action::Files(effects) => words.extend(effects.iter().map(|it| it.path().to_string())),
            _ => {}
        }
        words.join(" ")
    }

    pub fn text(&self) -> String {
        let judgement = |verdict: Option<&Verdict>| match verdict {
            None => "no opinion".into(),
            Some(it) if it.unknown => format!("{} ({}, unknown)", it.decision, it.rule),
            Some(it) => format!("{} ({})", it.decision, it.rule),
        };
        let change = self.changed_from.map(|before| format!("changed: {} -> ", judgement(before)));
        let outcome = change.unwrap_or_default() + &judgement(self.verdict);
        let call = cmdscan::shortened(&self.call(), COMMAND_BYTES_SHOWN);
        printable(&format!("{}:{}: {outcome}: {call}", self.file, self.line)).into_owned()
    }

    pub fn json(&self) -> String {
        let judgement = |verdict: Option<&Verdict>| {
            json!({
                "decision": verdict.map(|it| it.decision.code()),
                "rule": verdict.map(|it| &it.rule),
                "unknown": verdict.is_some_and(|it| it.unknown),
            })
        };
        let mut entry = judgement(self.verdict);
        entry["file"] = json!(self.file);
        entry["line"] = json!(self.line);
        entry["caller"] = json!(self.request.caller.code());
        entry["message"] = json!(self.verdict.map(|it| &it.message));
        entry["call"] = json!(self.call());
        if let Some(before) = self.changed_from {
            entry["changed_from"] = judgement(before);
        }
        entry.to_string()
    }
}
