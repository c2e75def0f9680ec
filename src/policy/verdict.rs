//! What a policy makes of a request.

use std::fmt;

/// What is to happen to a tool call. Decisions are ordered, so the strictest of several is `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Decision {
    /// It runs without the host's own prompt.
    Allow,
    /// The person decides.
    Ask,
    /// It does not run.
    Deny,
}

impl Decision {
    /// The name that a policy gives it.
    pub fn code(self) -> &'static str {
        match self {
            Decision::Allow => "allow",
            Decision::Ask => "ask",
            Decision::Deny => "deny",
        }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

/// A policy's opinion of a request, with the words for the agent and for the person.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The strictest decision of all rules hit.
    pub decision: Decision,
    /// The rule that decided.
    pub rule: String,
    /// Whether that rule only may apply, because something is unknown.
    pub unknown: bool,
    /// For the agent: the rule, the part of the command, the reason, and what to do instead.
    pub message: String,
    /// For the person: the `notice` of each rule that has this decision.
    pub notice: Option<String>,
    /// Every rule that was hit, the deciding one first.
    pub hits: Vec<Hit>,
}

impl Verdict {
    /// The verdict of a check of your own, which is logged under the name `rule`.
    pub fn new(decision: Decision, rule: impl Into<String>, message: impl Into<String>) -> Verdict {
        let (rule, message) = (rule.into(), message.into());
        let hits = vec![Hit::new(&rule, decision, None)];
        Verdict { decision, rule, unknown: false, message, notice: None, hits }
    }

    /// The same verdict, with words for the person.
    #[must_use]
    pub fn with_notice(self, notice: impl Into<String>) -> Verdict {
        Verdict { notice: Some(notice.into()), ..self }
    }
}

/// One rule that applies to a request, or may. It holds no argument, so it is safe to log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The rule's name. Those that no file defines are `self-protection` and `scope`.
    pub rule: String,
    /// What the rule comes to.
    pub decision: Decision,
    /// Whether the rule only may apply, because something is unknown.
    pub unknown: bool,
    /// The program that it concerns, if it concerns a command and the name is known.
    pub program: Option<String>,
    /// That program's subcommand: `push`, `pr create`.
    pub subcommand: Option<String>,
}
