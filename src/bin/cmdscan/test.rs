//! `cmdscan test`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use cmdscan::policy::RuleStatus;
use cmdscan::{Context, printable};

use crate::output::{counted, listed};
use crate::project::load_policy;

/// Check the policy and try each rule's examples
///
/// Exits with 1 if the policy is not valid, a rule can never match, or an example goes wrong.
/// Warnings do not count.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan test
  cmdscan test --policy team-policy.toml")]
pub struct Args {
    /// Check this file, in place of the built-in rules, the user's and the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> crate::Outcome {
    let policy = match load_policy(args.policy.as_deref(), context) {
        Ok(policy) => policy,
        Err(error) => {
            writeln!(io::stderr(), "error: {error}")?;
            return Ok(ExitCode::FAILURE);
        }
    };
    let review = policy.review(context);
    let mut report = String::new();
    report.extend(review.warnings.iter().map(|remark| format!("warning: {remark}\n")));
    report.extend(review.errors.iter().map(|remark| format!("error: {remark}\n")));
    report.extend(review.failures.iter().map(|remark| format!("failed: {remark}\n")));
    let files: Vec<_> = policy.files().map(|file| file.display().to_string()).collect();
    let in_force = policy.rules().filter(|rule| rule.status == RuleStatus::InForce);
    let built_in = in_force.filter(|rule| rule.place.is_none()).count();
    let own = counted(policy.rules().filter(|rule| rule.place.is_some()).count() as u64, "rule");
    let (files, rules) = match built_in {
        _ if files.is_empty() => ("built in".into(), counted(built_in as u64, "rule")),
        0 => (listed(&files), own),
        _ => (listed(&files), format!("{own} beside {built_in} built in")),
    };
    let passed = review.examples - review.failures.len();
    let examples = match review.examples {
        0 => "no examples to try".into(),
        all => format!("{passed} of {all} examples pass"),
    };
    report += &format!("{}: {rules}, {examples}\n", printable(&files));
    let written = io::stdout().write_all(report.as_bytes());
    // A closed pipe must not hide a failure.
    if review.failures.is_empty() && review.errors.is_empty() {
        Ok(written.map(|()| ExitCode::SUCCESS)?)
    } else {
        Ok(ExitCode::FAILURE)
    }
}
