//! `cmdscan import`.

mod rules;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use cmdscan::Context;

/// Convert Claude Code's permission rules to a policy, and print it
///
/// A deny or an ask then holds however the command is spelt or wrapped, and an allow covers no more
/// than it did. Rules that cannot be carried over are listed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan import .claude/settings.json >> .cmdscan.toml
  cmdscan import ~/.claude/settings.json >> ~/.config/cmdscan/policy.toml")]
pub struct Args {
    /// A Claude Code settings file
    #[arg(value_name = "SETTINGS_JSON")]
    settings: PathBuf,
}

pub fn run(args: Args, context: &Context) -> crate::Outcome {
    let file: PathBuf =
        crate::project::project(context)?.join(&args.settings).components().collect();
    let settings = std::fs::read_to_string(&file)
        .map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    let import = rules::translate(&settings, &file, context)?;
    io::stdout().write_all(import.policy.as_bytes())?;
    for rule in &import.left_out {
        writeln!(io::stderr(), "not carried over: {rule}")?;
    }
    Ok(ExitCode::SUCCESS)
}
