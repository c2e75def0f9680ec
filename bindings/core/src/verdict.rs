//! Verdicts, which cross into a binding and come back from its hooks.

use cmdscan::Cause;
use cmdscan::policy::{Decision, RuleHit, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{ErrorKind, Result, read_options};

/// The name in the log of a rule that was given none.
pub(crate) const UNNAMED_RULE: &str = "custom";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a verdict")]
struct Form {
    #[serde(default)]
    decision: String,
    #[serde(default)]
    message: String,
    rule: Option<String>,
    #[serde(default)]
    unknown: bool,
    notice: Option<String>,
    instead: Option<String>,
    warning: Option<String>,
    #[serde(default)]
    hits: Vec<Hit>,
}

#[derive(Deserialize)]
struct Hit {
    rule: String,
    decision: Decision,
    unknown: bool,
    cause: Option<String>,
    paused: bool,
    program: Option<String>,
    subcommand: Option<String>,
}

/// Checks a verdict that a user has made, and fills in what it leaves out.
pub fn verdict(form: &Value) -> Result<Value> {
    Ok(to_json(Some(from_json(form)?)))
}

pub(crate) fn from_json(form: &Value) -> Result<Verdict> {
    let form: Form = read_options(form)?;
    let decision = Decision::from_code(&form.decision).ok_or_else(|| {
        let known = "deny, ask, warn or allow";
        ErrorKind::Value.because(format!("{:?} is not a decision: use {known}", form.decision))
    })?;
    let mut verdict =
        Verdict::new(decision, form.rule.as_deref().unwrap_or(UNNAMED_RULE), form.message);
    (verdict.unknown, verdict.notice, verdict.instead) = (form.unknown, form.notice, form.instead);
    verdict.warning = form.warning.or(verdict.warning);
    verdict.hits[0].unknown = form.unknown;
    if !form.hits.is_empty() {
        // A `RuleHit` has no public constructor, so each starts as a copy.
        let restore = |given: Hit| {
            let mut hit = verdict.hits[0].clone();
            (hit.rule, hit.decision, hit.unknown) = (given.rule, given.decision, given.unknown);
            (hit.program, hit.subcommand) = (given.program, given.subcommand);
            hit.cause = Cause::ALL.into_iter().find(|it| Some(it.code()) == given.cause.as_deref());
            hit.paused = given.paused;
            hit
        };
        verdict.hits = form.hits.into_iter().map(restore).collect();
    }
    Ok(verdict)
}

pub(crate) fn to_json(verdict: Option<Verdict>) -> Value {
    let hit = |hit: &RuleHit| {
        json!({
            "rule": hit.rule,
            "decision": hit.decision.code(),
            "unknown": hit.unknown,
            "cause": hit.cause.map(Cause::code),
            "paused": hit.paused,
            "program": hit.program,
            "subcommand": hit.subcommand,
        })
    };
    verdict.map_or(Value::Null, |verdict| {
        json!({
            "decision": verdict.decision.code(),
            "message": verdict.message,
            "rule": verdict.rule,
            "unknown": verdict.unknown,
            "notice": verdict.notice,
            "instead": verdict.instead,
            "warning": verdict.warning,
            "hits": Value::from_iter(verdict.hits.iter().map(hit)),
        })
    })
}
