//! What speaks against a request, and the words for it.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::PathBuf;

use super::rule::{OnUnknown, Rule};
use super::{Decision, Request, RuleHit, Verdict};
use crate::answer::{Reason, Truth};
use crate::programs::{self, ParsedArguments, effect::Effect};
use crate::scan::{Command, Gap, Mask, Role, Scan};
use crate::text::{printable, redact, shortened};
use crate::word::Word;

const MAX_QUOTE_LENGTH: usize = 240;

/// Stands for the rules that a gap may hide a match of. That is all of them, so it is none's own.
const GAP_RULE: &str = "unknown-command";

/// The words of whatever objects: a rule, a scope or self-protection.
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

/// The part of a request that is objected to.
#[derive(Clone, Copy, Debug)]
pub(super) enum Part<'a> {
    Tool,
    Command(&'a Command, Option<&'a Effect>),
    Gap(&'a Gap),
    /// A program that PowerShell text mentions.
    Mention(&'a str),
}

/// The objections to one request: for each rule, its strongest.
#[derive(Debug)]
pub(super) struct Violations<'a> {
    pub request: &'a Request,
    scan: &'a Scan,
    all: Vec<Violation<'a>>,
}

#[derive(Debug)]
struct Violation<'a> {
    rule_text: RuleText<'a>,
    part: Part<'a>,
    doubt: Option<Reason>,
    /// The file of which a search would print a line.
    printed: Option<PathBuf>,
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

    /// Records that `rule_text` applies to `part`, as far as `truth` says.
    pub fn raise(
        &mut self,
        truth: Truth,
        mut rule_text: RuleText<'a>,
        part: Part<'a>,
        on_unknown: OnUnknown,
    ) {
        let doubt = match (truth, on_unknown.decision()) {
            (Truth::Yes, _) => None,
            (Truth::Unknown(reason), Some(decision)) => {
                rule_text.decision = decision;
                Some(reason)
            }
            _ => return,
        };
        self.add(Violation { rule_text, part, doubt, printed: None });
    }

    /// Records that `part` is a search that would print a line of `file`, which `rule` is about.
    pub fn raise_for_search(&mut self, rule: &'a Rule, part: Part<'a>, file: PathBuf) {
        self.add(Violation { rule_text: rule.into(), part, doubt: None, printed: Some(file) });
    }

    fn add(&mut self, new: Violation<'a>) {
        // Rules of the same name in two files are one rule to whoever reads the message.
        match self.all.iter_mut().find(|old| old.rule_text.name == new.rule_text.name) {
            Some(old) if old.strength() < new.strength() => *old = new,
            Some(_) => {}
            None => self.all.push(new),
        }
    }

    pub fn into_verdict(mut self) -> Option<Verdict> {
        const MAX_SHOWN: usize = 3;
        self.all.sort_by_key(|violation| std::cmp::Reverse(violation.strength()));
        let first = self.all.first()?;
        let decision = first.rule_text.decision;
        let deciding = self.all.iter().take_while(|other| other.strength() == first.strength());
        // What is unknown to one rule is mostly unknown to all, and one way to rewrite it is enough.
        let shown = deciding.clone().take(if first.doubt.is_some() { 1 } else { MAX_SHOWN });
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
        Some(Verdict {
            decision,
            rule: first.name().into(),
            unknown: first.doubt.is_some(),
            message: messages.join("\n"),
            notice: (!notices.is_empty()).then(|| paragraph(&notices.join(" "))),
            instead: Some(paragraph(first.rule_text.instead))
                .filter(|text| !text.is_empty() && first.name() != GAP_RULE),
            hits,
        })
    }

    fn message(&self, Violation { rule_text, part, doubt, printed }: &Violation) -> String {
        let stray = self.after_failed_cd(part).filter(|_| doubt.is_none());
        let mask = part.mask();
        let (name, part) = (printable(rule_text.name), self.describe(part));
        let mut message = match (doubt, rule_text.decision) {
            (None, Decision::Deny) => format!("cmdscan: rule `{name}` denies {part}."),
            (None, _) => format!("cmdscan: rule `{name}` asks before {part}."),
            (Some(why), _) => format!(
                "cmdscan cannot tell whether rule `{name}` applies to {part}, because {}. {}",
                mask.hide_in_reason(why),
                rule_text.advice.unwrap_or(why.cause().advice())
            ),
        };
        message.extend(stray);
        message.extend(printed.iter().map(|file| {
            format!(
                " It would print a line of {}. Leave that file out of the search, or search a \
                 narrower directory.",
                printable(&file.to_string_lossy())
            )
        }));
        let reason = if doubt.is_some() { "If it does:" } else { "Reason:" };
        // The reason of a scope or of self-protection names paths and remotes.
        let why = mask.hide_secrets(&rule_text.reason);
        let why = if let Cow::Owned(_) = rule_text.reason { &why } else { &rule_text.reason };
        for (label, text) in [(reason, &**why), ("Instead:", rule_text.instead)] {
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
            " It runs there only if `{}` fails or is skipped: join the commands from there on with `&&`.",
            quoted(cd, &cd.mask())
        ))
    }

    fn describe(&self, part: &Part) -> String {
        match part {
            Part::Tool => format!("this call of {}", printable(&self.request.tool)),
            Part::Command(command, effect) if command.role == Role::FileTool => {
                let effect = effect.map(|effect| format!(", which {effect}"));
                self.describe(&Part::Tool) + &effect.unwrap_or_default()
            }
            Part::Mention(program) => format!("the use of {}", printable(program)),
            Part::Gap(gap) => {
                let text = self.request.text();
                let text = text.get(gap.span().range()).unwrap_or(text);
                format!("`{}`{}", shortened(&printable(&redact(text)), MAX_QUOTE_LENGTH), gap.chain)
            }
            Part::Command(command, effect) => {
                let mask = command.mask();
                let (words, chain) = (quoted(command, &mask), command.chain.masked(&mask));
                let short = |text: &str| shortened(text, MAX_QUOTE_LENGTH);
                let detail = match (effect, command.push()) {
                    (Some(effect), _) => {
                        format!(", which {}", short(&mask.hide_in_sentence(&effect.to_string())))
                    }
                    (None, Some(push)) => {
                        format!(" [{}]", short(&mask.hide_secrets(&push.to_string())))
                    }
                    (None, None) => String::new(),
                };
                let switch = command.git().and_then(|_| programs::git::hook_switch(&command.call));
                let hooks =
                    switch.map(|name| format!(", whose hooks are skipped by setting {name}"));
                format!("`{words}`{chain}{detail}{}", hooks.unwrap_or_default())
            }
        }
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

impl Violation<'_> {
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
            ..RuleHit::new(self.name(), self.rule_text.decision, command)
        }
    }
}

impl RuleHit {
    pub(super) fn new(rule: &str, decision: Decision, command: Option<&Command>) -> RuleHit {
        let program = command.and_then(Command::program);
        let reading = command.and_then(|command| programs::read(program?, &command.call));
        let words = reading.map(|reading| Word::join(&reading.subcommand, " "));
        let subcommand = words.and_then(|words| Some(words.known()?.to_owned()));
        let mask = command.map(Command::mask).unwrap_or_default();
        RuleHit {
            rule: rule.into(),
            decision,
            unknown: false,
            program: program.map(|name| mask.hide(name).into()),
            subcommand: subcommand
                .filter(|words| !words.is_empty())
                .map(|it| mask.hide(&it).into()),
        }
    }
}

/// A policy's own text, which may have several lines, safe on a terminal.
fn paragraph(text: &str) -> String {
    text.trim().lines().map(printable).collect::<Vec<_>>().join("\n")
}
