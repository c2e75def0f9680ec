//! `cmdscan doctor`.

use std::io::Write;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use cmdscan::hook::{Diagnosis, Host, Severity};
use cmdscan::policy::{Caller, Decision};
use cmdscan::{Context, printable};

use crate::Outcome;
use crate::output::counted;
use crate::project::{host_parser, project};

/// Find why the guard does not fire, or prove that it does
///
/// Checks the host's settings and the policy, then runs the registered cmdscan hook as the host
/// would. No other hook is run, and nothing is pushed. Exits 1 if there is a problem.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan doctor
  cmdscan doctor --host cursor")]
pub struct Args {
    /// The coding agent
    #[arg(long, value_name = "NAME", default_value = "claude", value_parser = host_parser())]
    host: Host,
    /// Accepted as for `install`; the user's settings are always examined
    #[arg(long, hide = true)]
    user: bool,
}

pub fn run(Args { host, user: _ }: Args, context: &Context) -> Outcome {
    let project = project(context)?;
    let diagnosis = Diagnosis::of(host, project, context);
    let mut out = anstream::stdout().lock();
    writeln!(out, "{host} in {}", printable(&project.to_string_lossy()))?;
    for observation in &diagnosis.observations {
        let (label, color) = match observation.severity {
            Severity::Fine => ("ok", AnsiColor::Green),
            Severity::Warning => ("warning", AnsiColor::Yellow),
            Severity::Problem => ("problem", AnsiColor::Red),
        };
        let style = Style::new().bold().fg_color(Some(color.into()));
        writeln!(out, "  {style}{label:<8}{style:#} {}", printable(&observation.text))?;
        if let Some(remedy) = &observation.remedy {
            writeln!(out, "           {}", printable(remedy))?;
        }
    }
    if !diagnosis.probes.is_empty() {
        writeln!(out, "\nThe registered command answers:")?;
    }
    for probe in &diagnosis.probes {
        let caller = if probe.caller == Caller::Subagent { "subagent" } else { "lead" };
        let answer = probe.decision.map_or("no opinion", Decision::code);
        writeln!(out, "  {caller:<8} {}: {answer}", probe.command)?;
        if let Some(line) = probe.message.lines().next() {
            writeln!(out, "           {}", printable(line))?;
        }
    }
    writeln!(out, "\nWhat cannot be checked from here:")?;
    diagnosis.unchecked.iter().try_for_each(|text| writeln!(out, "  {text}"))?;
    match diagnosis.problems() {
        0 => writeln!(out, "\nThe guard fires.")?,
        count => writeln!(out, "\n{}.", counted(count as u64, "problem"))?,
    }
    Ok(ExitCode::from(u8::from(diagnosis.problems() > 0)))
}
