//! `cmdscan trust` and `cmdscan pause`, which are for a person. Self-protection denies them to agents.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use cmdscan::Context;
use cmdscan::policy::{PROJECT_FILE, Policy, RuleStatus, Trust};

use crate::Outcome;
use crate::output::{local_time, say};
use crate::project::{load_policy, project};

/// Trust this project's policy, so that its `allow` rules and `disable` take effect
///
/// Read .cmdscan.toml first. The trust ends when that file, or one that it includes, changes.
/// Agents cannot run this.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan rules && cmdscan trust
  cmdscan trust --revoke")]
pub struct Args {
    /// Stop trusting it
    #[arg(long)]
    revoke: bool,
}

/// Switch one rule off in this project for a few minutes
///
/// During the pause, commands that the rule would stop go through and are logged. Agents cannot run
/// this.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan pause no-force-push --minutes 5
  cmdscan pause no-force-push --end")]
pub struct PauseArgs {
    /// The rule's name, as in its message or in `cmdscan rules`
    rule: String,
    /// How long, up to a day
    #[arg(long, value_name = "COUNT", default_value_t = 15)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=24 * 60))]
    minutes: u64,
    /// End the pause now
    #[arg(long, conflicts_with = "minutes")]
    end: bool,
    /// Look for the rule in this file, for a hook that was installed with --policy
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    require_own_name()?;
    if args.revoke {
        say(match Policy::revoke_trust(project(context)?, context)? {
            true => "This project's policy is no longer trusted.",
            false => "This project's policy was not trusted.",
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    let policy = load_policy(None, context)?;
    if policy.trust() == Trust::NotNeeded {
        let why = format!("no {PROJECT_FILE} here has an `allow` rule, a `disable` or a scope");
        return Err(format!("there is nothing to trust: {why}").into());
    }
    // The user's own rules counted before, and need no review.
    Policy::revoke_trust(project(context)?, context)?;
    let before = load_policy(None, context)?;
    let untrusted = before.rules().filter(|rule| rule.status == RuleStatus::Untrusted);
    let untrusted: Vec<_> = untrusted.filter_map(|rule| rule.place).collect();
    policy.give_trust(context)?;
    say("This project's policy is trusted until it changes. These now count here:")?;
    for rule in load_policy(None, context)?.rules() {
        match (rule.status, rule.place) {
            (RuleStatus::DisabledByProject, _) => say(format!("  off    {}", rule.name))?,
            (_, Some((file, line))) if untrusted.contains(&(file, line)) => {
                say(format!("  allow  {}  {}:{line}", rule.name, file.display()))?;
            }
            _ => {}
        }
    }
    for path in policy.project_scopes(context) {
        say(format!("  read   {}  without a prompt, if read-only approval is on", path.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn pause(PauseArgs { rule, minutes, end, policy }: PauseArgs, context: &Context) -> Outcome {
    require_own_name()?;
    let policy = load_policy(policy.as_deref(), context)?;
    if !policy.can_pause(&rule) {
        let names = policy.rule_names().filter(|name| policy.can_pause(name));
        let closest = names.min_by_key(|name| strsim::levenshtein(name, &rule));
        let advice = match closest.filter(|name| strsim::jaro_winkler(name, &rule) > 0.8) {
            Some(name) => format!("did you mean `{name}`?"),
            None => "`cmdscan rules` lists them.\nSelf-protection, scopes and `unknown-command` cannot be paused.".into(),
        };
        return Err(format!("no deny, ask or warn rule here is named `{rule}`; {advice}").into());
    }
    let duration = Duration::from_secs(if end { 0 } else { minutes * 60 });
    let pause = policy.pause(&rule, duration, context)?;
    let (project, until) = (pause.project.display(), jiff::Timestamp::from_second(pause.until)?);
    say(match end {
        true => format!("Rule `{rule}` is no longer paused in {project}."),
        false => format!(
            "Rule `{rule}` is paused until {}, for agents whose project is {project}.",
            local_time(until)
        ),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Self-protection knows this program by its name, so it would not stop a copy, a link or `cargo run`.
fn require_own_name() -> Result<(), &'static str> {
    let paths = [std::env::args_os().next().map(PathBuf::from), std::env::current_exe().ok()];
    let is_own = |path: &PathBuf| path.ends_with("cmdscan") || path.ends_with("cmdscan.exe");
    let is_under_cargo = std::env::var_os("CARGO_PKG_NAME").is_some_and(|name| name == "cmdscan");
    match !is_under_cargo && paths.iter().all(|path| path.as_ref().is_some_and(is_own)) {
        true => Ok(()),
        false => {
            Err("this works only when the program is named cmdscan, and not under `cargo run`")
        }
    }
}
