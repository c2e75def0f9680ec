//! `cmdscan scope`.

use std::path::PathBuf;
use std::process::ExitCode;

use cmdscan::hook::Host;
use cmdscan::policy::{Level, Workspace};
use cmdscan::{Context, literal_glob, quote};
use serde_json::json;

use crate::location::Binary;
use crate::output::say;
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
    let each = |(paths, level): (Vec<_>, _)| paths.into_iter().map(move |path| (path, level));
    let scopes = levels.into_iter().flat_map(each);
    let workspace = Workspace::plan(&directory, scopes, context)?;
    let directory = &workspace.directory;

    let binary = Binary::find(context)?;
    let registration = Registration::new(Host::Claude, binary.path.clone());
    let settings = registration.add_to(&permissions(&workspace, context))?;
    let mut changes = Vec::new();
    for (name, text) in &workspace.files {
        changes.push(Change::creating(&directory.join(name), text)?);
    }
    changes.push(Change::creating(&Host::Claude.settings_file(directory), &settings)?);
    binary.keep(false, context)?;
    changes.iter().try_for_each(Change::apply)?;
    say("Created the workspace. Start the agent in it:")?;
    say(format!("  cd {} && claude", quote(&directory.to_string_lossy())))?;
    Ok(ExitCode::SUCCESS)
}

/// Claude Code's own settings for the workspace: the paths that it may see, and may not edit.
fn permissions(workspace: &Workspace, context: &Context) -> String {
    let mut own = Host::Claude.all_settings_files(&workspace.directory, context);
    own.retain(|file| file.starts_with(&workspace.directory));
    let globs = workspace.read_only().into_iter().chain(own.iter().map(|file| literal_glob(file)));
    let denials: Vec<_> = globs.map(|glob| format!("Edit({glob})")).collect();
    let directories: Vec<_> =
        workspace.scopes.iter().map(|(path, _)| path).filter(|path| path.is_dir()).collect();
    let settings = json!({"permissions": {"additionalDirectories": directories, "deny": denials}});
    format!("{settings:#}\n")
}
