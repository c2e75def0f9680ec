//! `cmdscan init`.

use std::io::{self, Write};
use std::process::ExitCode;

use cmdscan::Context;
use cmdscan::policy::{PROJECT_FILE, STARTER, TEMPLATE, user_file};

use crate::output::say;
use crate::project::project;
use crate::settings::Change;

/// Create .cmdscan.toml, for this project's own rules
///
/// The file holds only comments at first. The built-in rules apply with or without it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan init && cmdscan test
  cmdscan init --print > my-policy.toml")]
pub struct Args {
    /// Print the built-in rules instead, as a starting point for a --policy file
    #[arg(long)]
    print: bool,
}

pub fn run(args: Args, context: &Context) -> crate::Outcome {
    if args.print {
        io::stdout().write_all(STARTER.as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let file = project(context)?.join(PROJECT_FILE);
    Change::creating(&file, TEMPLATE)?.apply()?;
    say(format!("Wrote {}. Add your rules, then run `cmdscan test`.", file.display()))?;
    let is_in_repository = file.ancestors().any(|above| above.join(".git").exists());
    if let Some(users) = user_file(context).filter(|_| !is_in_repository) {
        say("This is no repository, so the file applies only to agents that start right here.")?;
        say(format!("Rules for all your projects go in {}.", users.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}
