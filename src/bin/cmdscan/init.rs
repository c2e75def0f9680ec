//! `cmdscan init`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use cmdscan::Context;
use cmdscan::policy::{PROJECT_FILE, STARTER, TEMPLATE};

use crate::output::say;
use crate::project::project;

/// Create .cmdscan.toml, for this project's own rules
///
/// The file holds only comments at first. The built-in rules apply with or without it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan init && cmdscan test
  cmdscan init --print > my-policy.toml")]
pub struct Args {
    /// Print the built-in rules instead, as a start for a file that is given to --policy
    #[arg(long)]
    print: bool,
}

pub fn run(args: Args, context: &Context) -> crate::Outcome {
    if args.print {
        io::stdout().write_all(STARTER.as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let file = project(context)?.join(PROJECT_FILE);
    create(&file, TEMPLATE)?;
    say(format!("Wrote {}. Add your rules, then run `cmdscan test`.", file.display()))?;
    Ok(ExitCode::SUCCESS)
}

/// Writes a new file whole or not at all, and never replaces one.
pub fn create(file: &Path, text: &str) -> Result<(), String> {
    let write = || {
        let directory = file.parent().unwrap_or(Path::new("."));
        // `create_new` gives the file the usual mode, where a temporary file would be private.
        let mut new =
            tempfile::Builder::new().make_in(directory, |path| std::fs::File::create_new(path))?;
        new.write_all(text.as_bytes())?;
        new.as_file().sync_all()?;
        new.persist_noclobber(file).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            format!("{} already exists, and was left alone", file.display())
        }
        _ => format!("cannot write {}: {error}", file.display()),
    })
}
