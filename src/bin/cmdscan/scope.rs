//! `cmdscan scope`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use cmdscan::hook::Host;
use cmdscan::policy::{Level, Workspace};
use cmdscan::{Context, literal_glob, quote};
use serde_json::json;

use crate::settings::{Change, Registration};

const EXAMPLE: &str = "Example:\n  cmdscan scope new ~/work/upgrade --read ../docs --write-local ../app --write-push ../lib";

/// Limit which repositories an agent may read, change and push
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    #[command(subcommand)]
    command: ScopeCommand,
}

#[derive(clap::Subcommand)]
enum ScopeCommand {
    /// Create a workspace to start Claude Code in, with a scope manifest and the hook
    #[command(after_help = EXAMPLE)]
    #[command(group = clap::ArgGroup::new("scopes").required(true).multiple(true))]
    New {
        /// The workspace
        #[arg(value_name = "DIR")]
        directory: PathBuf,
        /// A directory that the agent may read
        #[arg(long, value_name = "PATH", group = "scopes")]
        read: Vec<PathBuf>,
        /// A directory in which it may also edit and commit
        #[arg(long, value_name = "PATH", group = "scopes")]
        write_local: Vec<PathBuf>,
        /// A directory from which it may also push, except to main and master
        #[arg(long, value_name = "PATH", group = "scopes")]
        write_push: Vec<PathBuf>,
    },
}

pub fn run(args: Args, context: &Context) -> crate::Outcome {
    let ScopeCommand::New { directory, read, write_local, write_push } = args.command;
    let levels =
        [(read, Level::Read), (write_local, Level::WriteLocal), (write_push, Level::WritePush)];
    let scopes = levels
        .into_iter()
        .flat_map(|(paths, level)| paths.into_iter().map(move |path| (path, level)));
    let workspace = Workspace::plan(&directory, scopes, context)?;
    let directory = &workspace.directory;

    let mut files: Vec<_> =
        workspace.files.iter().map(|(name, text)| (directory.join(name), text.clone())).collect();
    files.push((Host::Claude.settings_file(directory), settings(&workspace, context)?));
    let changes: Result<Vec<_>, _> =
        files.iter().map(|(file, text)| Change::creating(file, text)).collect();
    changes?.iter().try_for_each(Change::apply)?;
    let directory = directory.to_string_lossy();
    writeln!(
        io::stdout(),
        "Created the workspace. Start the agent in it:\n  cd {} && claude",
        quote(&directory)
    )?;
    Ok(ExitCode::SUCCESS)
}

fn settings(
    workspace: &Workspace,
    context: &Context,
) -> Result<String, Box<dyn std::error::Error>> {
    let own = Host::Claude.all_settings_files(&workspace.directory, context);
    let own = own
        .iter()
        .filter(|file| file.starts_with(&workspace.directory))
        .map(|file| literal_glob(file));
    let denials: Vec<_> =
        workspace.read_only().into_iter().chain(own).map(|glob| format!("Edit({glob})")).collect();
    let directories: Vec<_> =
        workspace.scopes.iter().map(|(path, _)| path).filter(|path| path.is_dir()).collect();
    let settings = json!({"permissions": {"additionalDirectories": directories, "deny": denials}});
    let registration = Registration::new(Host::Claude, std::env::current_exe()?);
    Ok(registration.add_to(&format!("{settings:#}\n"))?)
}
