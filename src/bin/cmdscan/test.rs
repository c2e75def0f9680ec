//! `cmdscan test`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use cmdscan::{Context, printable};

use crate::output::counted;
use crate::project::load_policy;

/// Check the policy and try each rule's examples
///
/// Exits with 1 if the policy is not valid or an example goes wrong. Warnings do not count.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan test
  cmdscan test --policy team-policy.toml")]
pub struct Args {
    /// Check this file, in place of the user's and the project's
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
    report.extend(review.failures.iter().map(|remark| format!("failed: {remark}\n")));
    let files: Vec<_> = policy.files().map(|file| file.to_string_lossy()).collect();
    let files =
        if files.is_empty() { "the built-in starter policy".into() } else { files.join(" and ") };
    let rules = counted(policy.rule_names().count() as u64, "rule");
    let passed = review.examples - review.failures.len();
    let examples = match review.examples {
        0 => "no examples to try".into(),
        all => format!("{passed} of {all} examples pass"),
    };
    report += &format!("{}: {rules}, {examples}\n", printable(&files));
    let written = io::stdout().write_all(report.as_bytes());
    // A closed pipe must not hide a failure.
    if review.failures.is_empty() {
        Ok(written.map(|()| ExitCode::SUCCESS)?)
    } else {
        Ok(ExitCode::FAILURE)
    }
}
