//! `cmdscan explain`.

mod outline;
mod rows;

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use cmdscan::policy::{Action, Caller, Decision, Request, Verdict};
use cmdscan::{Context, Dialect, Gap, Scan, printable};
use serde::Serialize;
use serde_json::{Value, json};

use crate::project::load_policy;
use crate::{Outcome, source};

/// Show a command's structure, everything that it may run, and what the policy says
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan explain 'cd ../app && bash -c \"git p\"'
  cmdscan explain --json - < script.sh")]
pub struct Args {
    /// The shell text, quoted as one argument, or - for standard input
    command: String,
    #[command(flatten)]
    shell: source::ShellOption,
    /// Print JSON for programs
    #[arg(long)]
    json: bool,
    /// Judge by this policy, not by the one in force
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Judge it as a subagent's command
    #[arg(long)]
    subagent: bool,
}

#[derive(Serialize)]
struct Explanation<'a> {
    #[serde(flatten)]
    scan: &'a Scan,
    decision: Option<Value>,
    unapproved: Option<&'a Gap>,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let context = &args.shell.apply(context);
    let text = source::read(args.command, context)?;
    let policy = load_policy(args.policy.as_deref(), context)?;
    let scan = policy.scan(&text, context);
    let request = match context.dialect() {
        Some(Dialect::PowerShell) => Request::new("PowerShell", Action::PowerShell(text.clone())),
        _ => Request::shell(&text),
    };
    let request = request.by(if args.subagent { Caller::Subagent } else { Caller::Main });
    let verdict = policy.decide_scan(&request, &scan);
    let is_open = verdict.as_ref().is_none_or(|verdict| verdict.decision == Decision::Warn);
    let unapproved = is_open.then(|| policy.unapproved(&request, &scan)).flatten().map(|it| it.gap);
    let mut out = BufWriter::new(anstream::stdout().lock());
    if args.json {
        let decision = verdict.map(|verdict| {
            json!({
                "decision": verdict.decision.code(),
                "rule": verdict.rule,
                "unknown": verdict.unknown,
                "message": verdict.message,
            })
        });
        let explanation = Explanation { scan: &scan, decision, unapproved: unapproved.as_ref() };
        writeln!(out, "{}", serde_json::to_string(&explanation)?)?;
    } else {
        rows::print(&outline::of(&scan, &text), &mut out)?;
        for gap in scan.gaps() {
            writeln!(out, "\n{}", source::underline(gap, &text))?;
        }
        if let Some(gap) = &unapproved {
            writeln!(out, "\n{}", source::blame("not approved,", gap, &text))?;
        }
        verdict.iter().try_for_each(|verdict| print_verdict(verdict, &mut out))?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn print_verdict(verdict: &Verdict, out: &mut impl Write) -> std::io::Result<()> {
    let colour = match verdict.decision {
        Decision::Allow => AnsiColor::Green,
        Decision::Warn | Decision::Ask => AnsiColor::Yellow,
        Decision::Deny => AnsiColor::Red,
    };
    let style: Style = colour.on_default().bold();
    writeln!(out, "\n{style}{}{style:#}: {}", verdict.decision, printable(&verdict.rule))?;
    let warning = verdict.warning.iter().filter(|warning| **warning != verdict.message);
    let mut lines = [&verdict.message].into_iter().chain(warning).flat_map(|text| text.lines());
    lines.try_for_each(|line| writeln!(out, "  {}", printable(line)))
}
