//! `cmdscan init`.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use cmdscan::Context;
use cmdscan::policy::{PROJECT_FILE, STARTER};

use crate::output::say;
use crate::project::project;

/// Write the starter policy to .cmdscan.toml
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan init && cmdscan test
  cmdscan init --print > my-policy.toml")]
pub struct Args {
    /// Print it instead
    #[arg(long)]
    print: bool,
}

pub fn run(args: Args, context: &Context) -> crate::Outcome {
    if args.print {
        io::stdout().write_all(STARTER.as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let file = project(context)?.join(PROJECT_FILE);
    create(&file, STARTER)?;
    say(format!("Wrote {}. Edit it, then run `cmdscan test`.", file.display()))?;
    Ok(ExitCode::SUCCESS)
}

/// Writes a new file, and never replaces one.
pub fn create(file: &Path, text: &str) -> Result<(), String> {
    let written = File::create_new(file).and_then(|mut new| new.write_all(text.as_bytes()));
    written.map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            format!("{} already exists, and was left alone", file.display())
        }
        _ => format!("cannot write {}: {error}", file.display()),
    })
}
