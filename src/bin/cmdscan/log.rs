//! `cmdscan log`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cmdscan::hook::{Log, LogEntry};
use cmdscan::policy::{Decision, Policy};
use cmdscan::{Context, printable};
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use crate::Outcome;
use crate::counts::{RuleCount, commonest_first, show_rules};
use crate::output::{local_time, warn};
use crate::project::{load_policy, project};

/// Show what the hook decided, the hits for each rule, and the rules that never matched
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan log
  cmdscan log --since 7d
  cmdscan log --here -n 100
  cmdscan log --json | jq 'select(.unknown)'")]
pub struct Args {
    /// Show this many of the latest entries; the counts cover all [default: 20, all with --json]
    #[arg(short = 'n', long, value_name = "COUNT")]
    last: Option<usize>,
    /// Leave out the entries of other projects
    #[arg(long)]
    here: bool,
    /// Show only entries since then: 7d, 12h, 2027-01-04 or 2027-01-04T09:00
    #[arg(long, value_name = "WHEN", value_parser = parse_since)]
    since: Option<Timestamp>,
    /// Show only the sessions whose id has this text
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Look for rules that never matched in this policy, not in the one in force
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Print only the entries, as JSON Lines
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let log = Log::of_user(context).ok_or("there is no log without a home: HOME is not set")?;
    let path = printable(&log.path().to_string_lossy()).into_owned();
    let lines = log.entries().map_err(|error| format!("{path}: {error}"))?;
    let skipped = lines.iter().filter(|line| line.is_none()).count();
    if skipped > 0 {
        warn(format!("lines skipped as damaged or of a newer format: {skipped}"))?;
    }
    let project = project(context)?;
    let wanted = |entry: &LogEntry| {
        let is_since = |since| entry.time.parse().is_ok_and(|time: Timestamp| time >= since);
        let is_in = |id| entry.session.as_ref().is_some_and(|own| own.contains(id));
        (!args.here || Path::new(&entry.project) == project)
            && args.since.is_none_or(is_since)
            && args.session.as_ref().is_none_or(is_in)
    };
    let entries: Vec<_> = lines.into_iter().flatten().filter(wanted).collect();
    let last = args.last.unwrap_or(if args.json { usize::MAX } else { 20 });
    let shown = &entries[entries.len().saturating_sub(last)..];

    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        for entry in shown {
            writeln!(out, "{}", serde_json::to_string(entry)?)?;
        }
    } else {
        writeln!(out, "{} of {} entries in {path}", shown.len(), entries.len())?;
        shown.iter().try_for_each(|entry| writeln!(out, "{}", printable(&describe(entry))))?;
        let policy = match load_policy(args.policy.as_deref(), context) {
            // The log is where one looks when the policy is broken.
            Err(error) if args.policy.is_none() => warn(error).map(|()| Policy::default())?,
            policy => policy?,
        };
        show_causes(&mut out, &entries)?;
        show_rules(&mut out, &hits_per_rule(&entries), &policy)?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// A length of time before now, or a time, which is local unless it has an offset.
fn parse_since(text: &str) -> Result<Timestamp, &'static str> {
    let now = ZonedDateTime::now();
    let local = || text.parse::<civil::DateTime>()?.to_zoned_datetime(now.time_zone().clone());
    let time = text.parse::<Span>().map_or_else(|_| local(), |span| now.checked_sub(span.abs()));
    (text.parse().or(time.map(|time| time.timestamp())))
        .map_err(|_| "give a length of time such as 7d or 12h, or a date such as 2027-01-04")
}

fn describe(entry: &LogEntry) -> String {
    let time = entry.time.parse().map_or_else(|_| entry.time.clone(), local_time);
    let note = match &entry.cause {
        Some(cause) => format!(" (unknown: {cause})"),
        None if entry.unknown => " (unknown)".into(),
        None if entry.paused => " (paused)".into(),
        None => String::new(),
    };
    let answer = match (&entry.decision, entry.answer.as_deref().unwrap_or("no opinion")) {
        (Some(own), answer) if own != answer => format!("  [the host got: {answer}]"),
        _ => String::new(),
    };
    let text = |field: &Option<String>| field.clone().unwrap_or_else(|| "-".into());
    // Some hosts' ids start with the time, so it is the end that tells them apart.
    let session = text(&entry.session);
    let session = &session[session.ceil_char_boundary(session.len().saturating_sub(8))..];
    let program =
        entry.program.iter().chain(&entry.subcommand).cloned().reduce(|a, b| a + " " + &b);
    let call = entry.command.clone().or(program).or(entry.tool.clone());
    let subject = match &entry.error {
        Some(error) => format!("error: {error}"),
        None => format!("{}{note}: {}", text(&entry.rule), text(&call)),
    };
    let (host, caller, decision) = (&entry.host, text(&entry.caller), text(&entry.decision));
    format!("{time}  {session:<8}  {host:<8}  {caller:<8}  {decision:<5}  {subject}{answer}")
}

/// How often each kind of thing was unknown, the commonest first.
fn show_causes(out: &mut impl Write, entries: &[LogEntry]) -> io::Result<()> {
    let mut counts = BTreeMap::<_, u64>::new();
    entries.iter().flat_map(|it| &it.cause).for_each(|it| *counts.entry(it).or_default() += 1);
    let counts = commonest_first(&counts).into_iter();
    let counts = counts.map(|(cause, count)| format!("{} {count}", printable(cause)));
    let line = counts.reduce(|all, next| all + ", " + &next);
    line.map_or(Ok(()), |line| writeln!(out, "\nUnknowns by cause: {line}"))
}

fn hits_per_rule(entries: &[LogEntry]) -> BTreeMap<String, RuleCount> {
    let mut rules = BTreeMap::<_, RuleCount>::new();
    for entry in entries {
        let decision = entry.decision.as_deref().and_then(Decision::from_code);
        if let (Some(rule), Some(decision)) = (&entry.rule, decision) {
            rules.entry(rule.clone()).or_default().add(decision, entry.unknown);
        }
    }
    rules
}
