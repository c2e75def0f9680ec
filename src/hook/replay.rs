//! Judging recorded tool calls again, under any policy.

use std::collections::BTreeMap;
use std::io::{self, BufRead};

use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Host;
use super::hosts::read_call;
use super::payload::{Input, Text, parse_object};
use crate::policy::{Caller, Decision, Policy, Request, Verdict};
use crate::world::Context;

/// Judges Claude Code transcripts, and JSON Lines with a `command` field, in constant memory.
///
/// A call is judged in its recorded `cwd` if it has one, and always against today's disk, which is
/// taken not to change meanwhile.
#[derive(Clone, Debug)]
pub struct Replay {
    policy: Policy,
    baseline: Option<Policy>,
    context: Context,
    tally: Tally,
}

/// What one call, or one bad line, came to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Replayed<'a> {
    /// A call that was judged.
    Call {
        /// The call.
        request: &'a Request,
        /// The policy's opinion.
        verdict: Option<&'a Verdict>,
        /// The other policy's opinion, if there is one to compare with and it decides otherwise.
        changed_from: Option<Option<&'a Verdict>>,
    },
    /// Why a line was skipped.
    BadLine(&'a str),
}

/// The counts of a [`Replay`] so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// Calls judged.
    pub calls: u64,
    /// Calls by their decision.
    #[serde(flatten)]
    pub decided: RuleCount,
    /// Calls that the other policy decides otherwise.
    pub changed: u64,
    /// Lines that could not be read.
    pub bad_lines: u64,
    /// The calls that each rule applied to, or may have. Every rule of the policy is here.
    pub rules: BTreeMap<String, RuleCount>,
}

/// A number of calls for each decision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct RuleCount {
    /// Denied.
    pub deny: u64,
    /// Put to the person.
    pub ask: u64,
    /// Allowed.
    pub allow: u64,
    /// Those of the above that were so only because something is unknown.
    pub unknown: u64,
}

/// A call and where it starts, or what its record lacks.
type Recorded = Result<(Request, Context), String>;

/// A line of either format, without a transcript's message.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Line<'a> {
    r#type: Text<'a>,
    command: Text<'a>,
    cwd: Text<'a>,
    caller: Text<'a>,
    agent_id: Text<'a>,
    agent_type: Text<'a>,
    #[serde(rename = "isSidechain")]
    is_sidechain: Option<bool>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct AssistantLine<'a> {
    message: Message<'a>,
}

#[derive(Deserialize)]
#[serde(untagged, bound = "'de: 'a")]
enum Message<'a> {
    Blocks { content: Vec<Block<'a>> },
    Other(IgnoredAny),
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Block<'a> {
    r#type: Text<'a>,
    name: Text<'a>,
    input: Input<'a>,
}

impl RuleCount {
    /// Counts one more call.
    pub fn add(&mut self, decision: Decision, unknown: bool) {
        *match decision {
            Decision::Deny => &mut self.deny,
            Decision::Ask => &mut self.ask,
            Decision::Allow => &mut self.allow,
        } += 1;
        self.unknown += u64::from(unknown);
    }

    /// All the calls counted.
    pub fn total(&self) -> u64 {
        self.deny + self.ask + self.allow
    }
}

impl Tally {
    fn add(&mut self, verdict: &Verdict) {
        self.decided.add(verdict.decision, verdict.unknown);
        for hit in &verdict.hits {
            self.rules.entry(hit.rule.clone()).or_default().add(hit.decision, hit.unknown);
        }
    }
}

impl Replay {
    /// Calls that have no directory of their own start in that of `context`.
    pub fn new(policy: Policy, context: &Context) -> Replay {
        let rules = policy.rule_names().map(|name| (name.into(), RuleCount::default())).collect();
        let tally = Tally { rules, ..Tally::default() };
        Replay { policy, baseline: None, context: context.clone().remembering(), tally }
    }

    /// Also judges each call by `baseline`, to show what changes.
    #[must_use]
    pub fn against(self, baseline: Policy) -> Replay {
        Replay { baseline: Some(baseline), ..self }
    }

    /// The counts so far.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// Judges every call in `input`, and gives each result to `report` with its line's number.
    pub fn read(
        &mut self,
        mut input: impl BufRead,
        mut report: impl FnMut(u64, Replayed) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut bytes = Vec::new();
        for number in 1.. {
            bytes.clear();
            if input.read_until(b'\n', &mut bytes)? == 0 {
                break;
            }
            let calls = self.calls_in(&bytes.to_str_lossy());
            for call in calls.unwrap_or_else(|cause| vec![Err(cause)]) {
                match call {
                    Ok((request, context)) => {
                        self.judge(&request, &context, |result| report(number, result))?
                    }
                    Err(cause) => {
                        self.tally.bad_lines += 1;
                        report(number, Replayed::BadLine(&cause))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn judge(
        &mut self,
        request: &Request,
        context: &Context,
        report: impl FnOnce(Replayed) -> io::Result<()>,
    ) -> io::Result<()> {
        let decision = |verdict: &Option<Verdict>| verdict.as_ref().map(|verdict| verdict.decision);
        let verdict = self.policy.decide(request, context);
        let before = self.baseline.as_ref().map(|baseline| baseline.decide(request, context));
        let changed_from = before.as_ref().filter(|before| decision(before) != decision(&verdict));
        self.tally.calls += 1;
        self.tally.changed += u64::from(changed_from.is_some());
        verdict.iter().for_each(|verdict| self.tally.add(verdict));
        let changed_from = changed_from.map(Option::as_ref);
        report(Replayed::Call { request, verdict: verdict.as_ref(), changed_from })
    }

    fn calls_in(&self, text: &str) -> Result<Vec<Recorded>, String> {
        if text.trim_start_matches('\u{feff}').trim_ascii().is_empty() {
            return Ok(Vec::new());
        }
        let line: Line = parse_object(text)?;
        let context = line.cwd.get().into_iter().fold(self.context.clone(), Context::in_directory);
        let is_subagent = line.is_sidechain == Some(true)
            || line.agent_id.get().is_some()
            || line.caller.get() == Some(Caller::Subagent.code());
        let attribute = |mut request: Request| {
            request.agent_type = line.agent_type.get().map(String::from);
            request.by(if is_subagent { Caller::Subagent } else { Caller::Main })
        };
        let blocks = match (line.command.string(), line.r#type.get()) {
            (Some(command), _) => {
                return Ok(vec![Ok((attribute(Request::shell(command)), context))]);
            }
            (None, None) => return Err("it has no `command` string".into()),
            (None, Some("assistant")) => match parse_object::<AssistantLine>(text)?.message {
                Message::Blocks { content } => content,
                Message::Other(_) => Vec::new(),
            },
            (None, Some(_)) => Vec::new(),
        };
        let uses = blocks.iter().filter(|block| block.r#type.get() == Some("tool_use"));
        let calls = uses.map(|block| {
            let (tools, mut context) = (Host::Claude.profile().tools, context.clone());
            let (tool, action) = read_call(tools, block.name.get(), &block.input, &mut context)?;
            Ok((attribute(Request::new(tool, action)), context))
        });
        Ok(calls.collect())
    }
}
