//! What a policy makes of a request.

use std::fmt;

use crate::answer::Cause;
use crate::query::Finding;

/// What is to happen to a tool call. Decisions are ordered, so the strictest of several is `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// It runs without the host's own prompt.
    Allow,
    /// It goes on to the host's own checks, and the agent is told of the rule.
    Warn,
    /// The person decides.
    #[default]
    Ask,
    /// It does not run.
    Deny,
}

impl Decision {
    /// The decision that has this [code](Decision::code).
    pub fn from_code(code: &str) -> Option<Decision> {
        let all = [Decision::Allow, Decision::Warn, Decision::Ask, Decision::Deny];
        all.into_iter().find(|it| it.code() == code)
    }

    /// The name that a policy gives it.
    pub fn code(self) -> &'static str {
        match self {
            Decision::Allow => "allow",
            Decision::Warn => "warn",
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
///
/// It displays as its message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The strictest decision of all rules hit. But a warning does not take back an approval.
    pub decision: Decision,
    /// The [rule](RuleHit::rule) that decided.
    pub rule: String,
    /// Whether that rule only may apply, because something is unknown.
    pub unknown: bool,
    /// For the agent: the rule, the part of the command, the reason, and what to do instead.
    pub message: String,
    /// For the person: the `notice` of each rule that has this decision.
    pub notice: Option<String>,
    /// For the agent: what the deciding rule says to do instead. The message has it too.
    pub instead: Option<String>,
    /// For the agent, if the call runs: what the `warn` rules say.
    pub warning: Option<String>,
    /// Every rule that was hit, the deciding one first.
    pub hits: Vec<RuleHit>,
}

impl Verdict {
    /// The verdict of a check of your own, which is logged under the name `rule`.
    pub fn new(decision: Decision, rule: impl Into<String>, message: impl Into<String>) -> Verdict {
        let (rule, mut message) = (rule.into(), message.into());
        // Codex lets a call pass if its denial gives no reason.
        if message.trim().is_empty() {
            message = format!("Rule `{rule}` says: {decision}.");
        }
        let hits = vec![RuleHit::new(&rule, decision, None)];
        let warning = (decision == Decision::Warn).then(|| message.clone());
        Verdict {
            decision,
            rule,
            unknown: false,
            message,
            notice: None,
            instead: None,
            warning,
            hits,
        }
    }

    /// Denies a yes, asks about an unknown, and has no opinion of a no.
    ///
    /// The message is `reason`, and then the evidence or how to write the command more plainly.
    ///
    /// ```
    /// use cmdscan::policy::{Decision, Verdict};
    /// use cmdscan::{Context, Query};
    ///
    /// let judge = |text| {
    ///     let scan = cmdscan::scan(text, &Context::text_only());
    ///     let verdict = Verdict::forbidding(scan.find(&Query::git_push()), "no-push", "Do not push.");
    ///     verdict.map(|verdict| verdict.decision)
    /// };
    /// assert_eq!(judge("git push"), Some(Decision::Deny));
    /// assert_eq!(judge("git $X"), Some(Decision::Ask));
    /// assert_eq!(judge("git log"), None);
    /// ```
    pub fn forbidding(finding: Finding, rule: &str, reason: &str) -> Option<Verdict> {
        let (decision, command, cause, evidence) = match finding {
            Finding::Yes(hit) => {
                (Decision::Deny, Some(hit.command()), None, format!("Found: {hit}"))
            }
            Finding::Unknown(gap) => {
                let doubt = format!("This cannot be ruled out, because {gap}. {}", gap.advice());
                (Decision::Ask, None, Some(gap.reason().cause()), doubt)
            }
            Finding::No => return None,
        };
        let unknown = command.is_none();
        let hits = vec![RuleHit { unknown, cause, ..RuleHit::new(rule, decision, command) }];
        let message = format!("{reason}\n{evidence}");
        Some(Verdict { unknown, hits, ..Verdict::new(decision, rule, message) })
    }

    /// The same verdict, with words for the person.
    #[must_use]
    pub fn with_notice(self, notice: impl Into<String>) -> Verdict {
        Verdict { notice: Some(notice.into()), ..self }
    }

    /// The same approval, with what the `warn` rules have to say.
    pub(super) fn with_warning(mut self, warned: Verdict) -> Verdict {
        self.hits.extend(warned.hits);
        Verdict { warning: warned.warning, notice: warned.notice.or(self.notice), ..self }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// One rule that applies to a request, or may. It holds no argument, so it is safe to log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleHit {
    /// The rule's name. Those that no file defines are `self-protection`, `scope`, and
    /// `unknown-command`, which stands for all the rules that a [gap](crate::Gap) may hide a match of.
    pub rule: String,
    /// What the rule comes to.
    pub decision: Decision,
    /// Whether the rule only may apply, because something is unknown.
    pub unknown: bool,
    /// What kind of thing is unknown, if one is.
    pub cause: Option<Cause>,
    /// Whether the rule only warns because the user has paused it.
    pub paused: bool,
    /// The program that it concerns, if it concerns a command and the name is known.
    pub program: Option<String>,
    /// That program's subcommand: `push`, `pr create`.
    pub subcommand: Option<String>,
}
