//! The words for a violation, which the agent or the person reads.

use std::borrow::Cow;
use std::fmt::Write;

use super::Decision;
use super::layer::Origin;
use super::violation::{Detail, Part, Violation, Violations};
use crate::programs::{self, ParsedArguments};
use crate::scan::{Command, Mask, Role};
use crate::syntax::{self, Node};
use crate::text::{printable, redact, shortened};
use crate::word::Word;

const MAX_QUOTE_LENGTH: usize = 240;
const NARROW_THE_SEARCH: &str =
    "Leave that file out of the search, or search a narrower directory.";

impl Violations<'_> {
    /// What is stopped and by which rule, then why, what to do instead, and where the rule is.
    pub(super) fn message(&self, violation: &Violation) -> String {
        let Violation { rule_text, part, doubt, detail, source, is_paused } = violation;
        let (name, mask) = (printable(rule_text.name), part.mask());
        let mut what = self.describe(part);
        match detail {
            None => {}
            Some(Detail::Evidence(evidence)) => _ = write!(what, ", which {evidence}"),
            Some(Detail::Printed(file)) => {
                _ = write!(what, ", which would print a line of {}", Word::from(&**file));
            }
        }
        if *is_paused {
            return format!(
                "cmdscan: the user has paused rule `{name}`, so it does not stop {what}."
            );
        }
        let mut message = match (doubt, rule_text.decision) {
            (None, Decision::Deny) => format!("cmdscan: rule `{name}` denies {what}."),
            (None, Decision::Warn) => format!("cmdscan: rule `{name}` warns about {what}."),
            (None, _) => format!("cmdscan: rule `{name}` asks before {what}."),
            (Some(why), _) => format!(
                "cmdscan cannot tell whether rule `{name}` applies to {what}, because {}. {}",
                mask.hide_in_reason(why),
                rule_text.advice.unwrap_or(why.cause().advice())
            ),
        };
        message.extend(self.after_failed_cd(part).filter(|_| doubt.is_none()));
        // The reason of a scope or of self-protection names paths and remotes.
        let reason = match &rule_text.reason {
            Cow::Owned(reason) => mask.hide_secrets(reason),
            Cow::Borrowed(reason) => Cow::Borrowed(*reason),
        };
        let place = source.map(|(layer, rule)| layer.place_of(rule)).unwrap_or_default();
        let labels = match doubt {
            None => ["Reason:", "Instead:", "Defined in:"],
            Some(_) => ["Reason for the rule:", "If it applies:", "Defined in:"],
        };
        for (label, text) in labels.into_iter().zip([&*reason, &violation.instead(), &place]) {
            if !text.is_empty() {
                _ = write!(message, "\n{label} {}", paragraph(text));
            }
        }
        message
    }

    /// What to say if `part` touches its paths only when an earlier `cd` has not worked.
    fn after_failed_cd(&self, part: &Part) -> Option<String> {
        let &Part::Command(command, effect) = part else { return None };
        let at = self.scan.commands.iter().position(|own| std::ptr::eq(own, command))?;
        let is_twin = |other: &&Command| {
            (other.span, other.program()) == (command.span, command.program())
                && other.cwd() != command.cwd()
                && match effect {
                    Some(effect) => other.effects().iter().all(|own| own.path != effect.path),
                    None => other.argv() != command.argv(),
                }
        };
        self.scan.commands[at.saturating_sub(1)..].iter().take(3).find(is_twin)?;
        let cd = self.scan.commands[..at].iter().rfind(|other| {
            matches!(other.program(), Some("cd" | "pushd")) && other.cwd() == command.cwd()
        })?;
        Some(format!(
            " That happens only if `{}` fails or is skipped. Join it and the commands after it \
             with `&&`.",
            quoted(cd, &cd.mask())
        ))
    }

    /// The pipeline as it was typed, if `command` is a later stage: `head` alone would say little.
    fn pipeline_into(&self, command: &Command) -> Option<String> {
        let is_it = |stage: &syntax::Command| stage.span == command.span;
        let span = self.scan.nodes().find_map(|node| match node {
            (Node::Pipeline(it), None) if it.stages.iter().skip(1).any(is_it) => Some(it.span),
            _ => None,
        })?;
        let text = self.request.text().get(span.range()).filter(|it| !it.contains('\n'))?;
        Some(printable(&command.mask().hide_secrets(&redact(text))).into_owned())
    }

    pub(super) fn describe(&self, part: &Part) -> String {
        match part {
            Part::Tool => format!("this call of {}", printable(&self.request.tool)),
            Part::Command(command, effect) if command.role == Role::FileTool => {
                let effect = effect.map(|effect| format!(", which {effect}"));
                self.describe(&Part::Tool) + &effect.unwrap_or_default()
            }
            Part::Gap(gap) => {
                let text = self.request.text();
                let text = text.get(gap.span().range()).unwrap_or(text);
                // `eval "$x"` needs no "via eval".
                let is_evident = matches!(gap.via()[..], [only] if text.starts_with(only.name()));
                let chain = if is_evident { String::new() } else { gap.chain.to_string() };
                format!("`{}`{chain}", shortened(&printable(&redact(text)), MAX_QUOTE_LENGTH))
            }
            Part::Command(command, effect) => {
                let mask = command.mask();
                let (words, chain) = (quoted(command, &mask), command.chain.masked(&mask));
                let short = |text: &str| shortened(text, MAX_QUOTE_LENGTH);
                let detail = match (effect, command.push()) {
                    (Some(effect), _) => {
                        format!(", which {}", short(&mask.hide_in_effect(effect)))
                    }
                    (None, Some(push)) => {
                        format!(" [{}]", short(&mask.hide_secrets(&push.to_string())))
                    }
                    (None, None) => String::new(),
                };
                let switch = command.git().and_then(|_| programs::git::hook_switch(&command.call));
                let hooks =
                    switch.map(|name| format!(", whose hooks are skipped by setting {name}"));
                let pipeline =
                    self.pipeline_into(command).map(|text| format!(" in `{}`", short(&text)));
                let [pipeline, hooks] = [pipeline, hooks].map(Option::unwrap_or_default);
                format!("`{words}`{pipeline}{chain}{detail}{hooks}")
            }
        }
    }
}

impl Violation<'_> {
    /// What to do instead: advice for this very case, or else the rule's own.
    pub(super) fn instead(&self) -> String {
        // A rule that a person wrote says what they want done.
        let has_own = self.source.is_some_and(|(layer, rule)| {
            layer.origin != Origin::BuiltIn && !rule.instead.is_empty()
        });
        let advice = self.detail.as_ref().filter(|_| !has_own).and_then(|detail| match detail {
            Detail::Evidence(evidence) => evidence.advice(),
            Detail::Printed(_) => Some(NARROW_THE_SEARCH.into()),
        });
        advice.unwrap_or_else(|| self.rule_text.instead.into())
    }
}

impl Part<'_> {
    fn mask(&self) -> Mask {
        if let Part::Command(command, _) = self { command.mask() } else { Mask::default() }
    }
}

/// The words of `command`, without any text that the agent did not type, since a script or an alias
/// may spell out a secret. What identifies the command stays: its program and subcommand, the names
/// of its options, the files that it touches, and the remote and refs of a push.
fn quoted(command: &Command, mask: &Mask) -> String {
    let arguments = command.program().and_then(|name| programs::read(name, &command.call));
    let identifies = |word: &Word| {
        let path = command.call.path(word);
        let is_in_push = |all: &ParsedArguments| all.args.operands.contains(&word);
        arguments.iter().any(|all| all.subcommand.contains(word))
            || command.push().is_some() && arguments.iter().any(is_in_push)
            || command.effects().iter().any(|effect| effect.path == path)
    };
    let mut quoted = String::new();
    for (index, shown) in command.shell_words().enumerate() {
        let word = command.argv().get(index).filter(|_| index > 0);
        let shown = match word.filter(|word| !mask.is_typed(word.marked()) && !identifies(word)) {
            Some(word) => option_name(word.prefix()),
            None => shown,
        };
        if shown != "…" || !quoted.ends_with(" …") {
            quoted.extend([if index > 0 { " " } else { "" }, &mask.hide(&shown)]);
        }
        if quoted.len() > MAX_QUOTE_LENGTH {
            break;
        }
    }
    shortened(&quoted, MAX_QUOTE_LENGTH)
}

/// The option that `word` is, with `…` for its value or for a word that is no option.
fn option_name(word: &str) -> String {
    const MAX_BUNDLE_LENGTH: usize = "-fdx".len();
    let is_in_name = |c: char| c.is_ascii_lowercase() || c == '-';
    let length = match word.strip_prefix('-') {
        Some(_) if word.len() <= MAX_BUNDLE_LENGTH => word.len(),
        Some(rest) if rest.starts_with('-') => {
            word.len() - word.trim_start_matches(is_in_name).len()
        }
        Some(_) => word.floor_char_boundary("-p".len()),
        None => 0,
    };
    let cut = if length == 0 || length < word.len() { "…" } else { "" };
    format!("{}{cut}", printable(&word[..length]))
}

/// A policy's own text, which may have several lines, safe on a terminal.
pub(super) fn paragraph(text: &str) -> String {
    text.trim().lines().map(printable).collect::<Vec<_>>().join("\n")
}
