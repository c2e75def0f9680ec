//! `cmdscan rules`.

use std::path::PathBuf;
use std::process::ExitCode;

use cmdscan::Context;
use cmdscan::policy::RuleStatus;

use crate::output::{local_time, say};
use crate::project::load_policy;

/// List the rules in force here, and where each comes from
///
/// Rules that are switched off come last, with the cause. `cmdscan init --print` shows the
/// built-in rules in full.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan rules
  cmdscan rules --policy team-policy.toml")]
pub struct Args {
    /// List this file's rules, in place of the built-in ones, the user's and the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> crate::Outcome {
    let policy = load_policy(args.policy.as_deref(), context)?;
    let mut rules: Vec<_> = policy.rules().collect();
    rules.sort_by_key(|rule| rule.status != RuleStatus::InForce);
    let width = rules.iter().map(|rule| rule.name.chars().count()).max().unwrap_or(0);
    let pauses = policy.pauses(context);
    for rule in &rules {
        let pause = pauses.iter().find(|pause| pause.rule == rule.name);
        let place = rule
            .place
            .map_or_else(|| "built in".into(), |(file, line)| format!("{}:{line}", file.display()));
        say(match rule.status {
            RuleStatus::InForce if let Some(pause) = pause => {
                let until = local_time(jiff::Timestamp::from_second(pause.until)?);
                format!("off    {:width$}  {place}; paused until {until}", rule.name)
            }
            RuleStatus::InForce => format!("{:5}  {:width$}  {place}", rule.decision, rule.name),
            status => format!("off    {:width$}  {place}; {status}", rule.name),
        })?;
    }
    if rules.is_empty() {
        say("No rule is in force.")?;
    }
    Ok(ExitCode::SUCCESS)
}
