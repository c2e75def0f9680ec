//! `cmdscan replay`.

mod progress;
mod projects;
mod records;
mod report;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cmdscan::Context;
use cmdscan::policy::{Action, Decision, Policy, Request, Verdict};
use serde_json::json;

use self::progress::Progress;
use self::projects::{Policies, Projects};
use self::report::{ListedCall, Tally};
use crate::Outcome;
use crate::counts::{RuleCount, show_rules};
use crate::output::warn;
use crate::project::project;

const STANDARD_INPUT: &str = "-";
const BAD_LINES_SHOWN: u64 = 10;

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
    /// Judge by this file alone, without the built-in rules
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Also list the calls that this other file, alone, decides differently
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Print JSON Lines: one for each call listed, and the counts last
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let directory = project(context)?;
    let mut projects = Projects::new(&args, context)?;
    let mut files = Vec::new();
    for path in &args.paths {
        find_files(path, directory, &mut files)?;
    }
    if files.is_empty() {
        return Err(format!("there is no *.jsonl file below {}", args.paths[0].display()).into());
    }

    // Every call is judged against today's disk, which is taken not to change meanwhile.
    let context = context.clone().remembering();
    let rules =
        projects.here.policy.rule_names().map(|name| (name.into(), RuleCount::default())).collect();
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
                let policies = call.and_then(|call| Ok((projects.policies_for(&call.1)?, call)));
                let (Policies { policy, baseline }, (request, context)) = match policies {
                    Ok(found) => found,
                    Err(cause) => {
                        tally.bad_lines += 1;
                        if tally.bad_lines <= BAD_LINES_SHOWN {
                            progress.clear()?;
                            warn(format!("{name}:{line}: skipped, because {cause}"))?;
                        }
                        continue;
                    }
                };
                let verdict = decide(policy, &request, &context, &mut tally);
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
        show_rules(&mut out, &tally.rules, &projects.here.policy)?;
        tally.show(&mut out, args.against.as_deref())?;
    }
    if tally.calls == 0 && tally.bad_lines > 0 {
        let format = "JSON Lines in UTF-8, one object on each line";
        return Err(format!("no line could be read: replay takes {format}").into());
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
