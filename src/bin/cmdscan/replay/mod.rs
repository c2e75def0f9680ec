//! `cmdscan replay`.

mod progress;
mod records;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cmdscan::policy::{Action, Decision, Policy, Request, Verdict};
use cmdscan::{Context, printable, redact_secrets};
use serde_json::json;

use self::progress::Progress;
use crate::Outcome;
use crate::log::{RuleCount, show_rules};
use crate::output::{counted, warn};
use crate::project::{load_policy, project};

const STANDARD_INPUT: &str = "-";
const BAD_LINES_SHOWN: u64 = 10;
const UNAPPROVED_SHOWN: usize = 15;
const COMMAND_BYTES_SHOWN: usize = 200;

/// Try a policy on past commands before you switch it on
///
/// Reads Claude Code transcripts, and JSON Lines with a `command` field. It lists the calls that
/// would be stopped, then the counts for each rule. Nothing is run.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan replay ~/.claude/projects
  cmdscan replay --policy new.toml --against .cmdscan.toml commands.jsonl")]
pub struct Args {
    /// A file, a directory to search for *.jsonl files, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Judge by this policy, not by the one in force
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// List only the calls that this other policy decides differently
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Print JSON Lines: one for each call listed, and the counts last
    #[arg(long)]
    json: bool,
}

/// The counts so far.
#[derive(Default, serde::Serialize)]
struct Tally {
    calls: u64,
    #[serde(flatten)]
    decided: RuleCount,
    /// Calls that the other policy decides otherwise.
    changed: u64,
    bad_lines: u64,
    /// The calls that each rule applied to, or may have.
    rules: BTreeMap<String, RuleCount>,
    /// Of the shell calls that no rule decides, how many each command kept from being approved.
    unapproved: BTreeMap<String, u64>,
}

impl Tally {
    fn add(&mut self, call: &ListedCall) {
        self.calls += 1;
        self.changed += u64::from(call.changed_from.is_some());
        let Some(verdict) = call.verdict else { return };
        self.decided.add(verdict.decision, verdict.unknown);
        for hit in &verdict.hits {
            self.rules.entry(hit.rule.clone()).or_default().add(hit.decision, hit.unknown);
        }
    }
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let directory = project(context)?;
    let policy = load_policy(args.policy.as_deref(), context)?;
    let baseline =
        args.against.as_deref().map(|file| load_policy(Some(file), context)).transpose()?;
    let mut files = Vec::new();
    for path in &args.paths {
        find_files(path, directory, &mut files)?;
    }
    if files.is_empty() {
        return Err(format!("there is no *.jsonl file below {}", args.paths[0].display()).into());
    }

    // Every call is judged against today's disk, which is taken not to change meanwhile.
    let context = context.clone().remembering();
    let rules = policy.rule_names().map(|name| (name.into(), RuleCount::default())).collect();
    let mut tally = Tally { rules, ..Tally::default() };
    let mut progress = Progress::new(files.iter().map(|(_, length)| length).sum());
    let mut out = io::stdout().lock();
    for (file, _) in &files {
        let input: Box<dyn Read> = match file.to_str() {
            Some(STANDARD_INPUT) => Box::new(io::stdin()),
            _ => Box::new(File::open(directory.join(file)).map_err(|error| named(file, &error))?),
        };
        let name = file.to_string_lossy();
        for (line, bytes) in (1..).zip(BufReader::new(input).split(b'\n')) {
            let bytes = bytes?;
            progress.advance(bytes.len() + 1)?;
            for call in records::calls_in(&String::from_utf8_lossy(&bytes), &context) {
                let (request, context) = match call {
                    Ok(call) => call,
                    Err(cause) => {
                        tally.bad_lines += 1;
                        if tally.bad_lines <= BAD_LINES_SHOWN {
                            progress.clear()?;
                            warn(format!("{name}:{line}: skipped, because {cause}"))?;
                        }
                        continue;
                    }
                };
                let verdict = decide(&policy, &request, &context, &mut tally);
                let before = baseline.as_ref().map(|baseline| baseline.decide(&request, &context));
                let changed_from =
                    before.as_ref().filter(|before| decision(before) != decision(&verdict));
                let (changed_from, verdict) = (changed_from.map(Option::as_ref), verdict.as_ref());
                let call =
                    ListedCall { file: &name, line, request: &request, verdict, changed_from };
                tally.add(&call);
                if changed_from.is_some()
                    || verdict.is_some_and(|it| it.decision != Decision::Allow)
                {
                    let text = if args.json { call.json() } else { call.text() };
                    progress.clear()?;
                    writeln!(out, "{text}")?;
                }
            }
        }
    }
    progress.clear()?;
    if args.json {
        writeln!(out, "{}", json!({"version": 1, "counts": tally}))?;
    } else {
        show_rules(&mut out, &tally.rules, &policy)?;
        show_tally(&mut out, &tally, args.against.as_deref())?;
    }
    if tally.calls == 0 && tally.bad_lines > 0 {
        return Err(
            "no line could be read: replay takes JSON Lines in UTF-8, one object on each line"
                .into(),
        );
    }
    Ok(ExitCode::SUCCESS)
}

/// The verdict on `request`. If there is none, the command to blame for that is counted.
fn decide(
    policy: &Policy,
    request: &Request,
    context: &Context,
    tally: &mut Tally,
) -> Option<Verdict> {
    let Action::Shell(text) = &request.action else { return policy.decide(request, context) };
    let scan = policy.scan(text, context);
    let verdict = policy.decide_scan(request, &scan);
    if verdict.is_none()
        && let Some(unapproved) = policy.unapproved(request, &scan)
    {
        let name = unapproved.command.unwrap_or_else(|| "(shell syntax)".into());
        *tally.unapproved.entry(name).or_default() += 1;
    }
    verdict
}

fn decision(verdict: &Option<Verdict>) -> Option<Decision> {
    verdict.as_ref().map(|verdict| verdict.decision)
}

fn named(path: &Path, error: &io::Error) -> String {
    format!("{}: {error}", path.display())
}

/// Adds the files at or below `path` with their lengths. Links to directories are not followed.
fn find_files(path: &Path, base: &Path, files: &mut Vec<(PathBuf, u64)>) -> Result<(), String> {
    if path == STANDARD_INPUT {
        files.push((path.into(), 0));
        return Ok(());
    }
    let metadata = fs::metadata(base.join(path)).map_err(|error| named(path, &error))?;
    if !metadata.is_dir() {
        files.push((path.into(), metadata.len()));
        return Ok(());
    }
    let entries = fs::read_dir(base.join(path)).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| named(path, &error))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let child = path.join(entry.file_name());
        let is_lines = child.extension().is_some_and(|it| it == "jsonl") && entry.path().is_file();
        if is_lines || entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            find_files(&child, base, files)?;
        }
    }
    Ok(())
}

/// A call to list.
struct ListedCall<'a> {
    file: &'a str,
    line: u64,
    request: &'a Request,
    verdict: Option<&'a Verdict>,
    changed_from: Option<Option<&'a Verdict>>,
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

    fn text(&self) -> String {
        let judgement = |verdict: Option<&Verdict>| match verdict {
            None => "no opinion".into(),
            Some(it) => format!(
                "{} ({}{})",
                it.decision,
                it.rule,
                if it.unknown { ", unknown" } else { "" }
            ),
        };
        let before = self.changed_from.map(|before| format!("changed: {} -> ", judgement(before)));
        let call = cmdscan::shortened(&self.call(), COMMAND_BYTES_SHOWN);
        let ListedCall { file, line, .. } = self;
        let entry = format!(
            "{file}:{line}: {}{}: {call}",
            before.unwrap_or_default(),
            judgement(self.verdict)
        );
        printable(&entry).into_owned()
    }

    fn json(&self) -> String {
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

fn show_tally(out: &mut impl Write, tally: &Tally, against: Option<&Path>) -> io::Result<()> {
    let Tally { calls, decided, changed, bad_lines, .. } = tally;
    writeln!(
        out,
        "\n{}: {} deny, {} ask, {} warn, {} allow, {} no opinion; {} stopped because cmdscan \
         could not tell",
        counted(*calls, "call"),
        decided.deny,
        decided.ask,
        decided.warn,
        decided.allow,
        calls - decided.total(),
        decided.unknown,
    )?;
    if decided.allow > 0 || !tally.unapproved.is_empty() {
        let share = 100.0 * decided.allow as f64 / *calls as f64;
        writeln!(out, "{share:.1}% would run without a prompt")?;
    }
    let mut commonest: Vec<_> = tally.unapproved.iter().collect();
    commonest.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    if !commonest.is_empty() {
        writeln!(out, "The most common commands that would not:")?;
    }
    for (name, count) in commonest.into_iter().take(UNAPPROVED_SHOWN) {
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
