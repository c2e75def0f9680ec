//! The `cmdscan` command line, and the tools around the hook: install, doctor, import and replay.

mod counts;
mod doctor;
mod explain;
mod hook;
mod import;
mod init;
mod install;
mod location;
mod log;
mod manual;
mod output;
mod project;
mod query;
mod replay;
mod rules;
mod scope;
mod settings;
mod source;
mod test;
mod trust;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};
use cmdscan::Context;

/// musl's own allocator maps and unmaps memory a page at a time.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

/// The result of a subcommand. An error is printed, and exits with [`USAGE`].
type Outcome = Result<ExitCode, Box<dyn Error>>;

const USAGE: u8 = 2;

/// Says what a shell command would really run, and guards coding agents with the answer.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  cmdscan explain 'cd ../app && git push'
  cmdscan query 'git push' --branch main 'git -C ../app push'
  cmdscan install --user && cmdscan doctor"
)]
struct Cli {
    /// Act as if started in this directory
    #[arg(long, global = true, value_name = "DIR")]
    cwd: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Explain(explain::Args),
    Query(query::Args),
    Hook(hook::Args),
    Init(init::Args),
    Test(test::Args),
    Rules(rules::Args),
    Trust(trust::Args),
    Pause(trust::PauseArgs),
    Install(install::Args),
    Uninstall(install::UninstallArgs),
    Doctor(doctor::Args),
    Import(import::Args),
    Log(log::Args),
    Replay(replay::Args),
    Scope(scope::Args),
    /// Print completions for a shell
    #[command(
        after_help = "Example:\n  cmdscan completions bash > ~/.local/share/bash-completion/completions/cmdscan"
    )]
    Completions {
        /// Your shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Example:\n  cmdscan man | man -l -")]
    Man,
}

fn main() -> ExitCode {
    if let Some(code) = hook::run_if_asked() {
        return code;
    }
    run(Cli::try_parse().unwrap_or_else(|error| with_advice(error).exit())).unwrap_or_else(
        |error| {
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) {
                return ExitCode::SUCCESS;
            }
            let lines: Vec<_> = error
                .to_string()
                .lines()
                .map(|line| cmdscan::printable(line).into_owned())
                .collect();
            // With standard error closed there is nobody left to tell.
            let _ = writeln!(io::stderr(), "cmdscan: {}", lines.join("\n"));
            ExitCode::from(USAGE)
        },
    )
}

/// In `cmdscan explain git push -f`, clap's own tip would be to add a `--`.
fn with_advice(mut error: clap::Error) -> clap::Error {
    let takes_text = std::env::args_os().nth(1).is_some_and(|it| it == "explain" || it == "query");
    if takes_text && error.kind() == ErrorKind::UnknownArgument {
        let tip = "put the whole command in quotes, as in 'git push -f'";
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

fn run(cli: Cli) -> Outcome {
    let mut context = Context::current()
        .map_err(|error| format!("cannot find the current directory: {error}"))?;
    if let Some(directory) = &cli.cwd {
        context = context.in_directory(directory);
        if !directory.is_dir() {
            return Err(format!("--cwd {}: no such directory", directory.display()).into());
        }
    }
    match cli.command {
        Command::Explain(args) => explain::run(args, &context),
        Command::Query(args) => query::run(args, &context),
        Command::Hook(args) => hook::run(args, &context),
        Command::Init(args) => init::run(args, &context),
        Command::Test(args) => test::run(args, &context),
        Command::Rules(args) => rules::run(args, &context),
        Command::Trust(args) => trust::run(args, &context),
        Command::Pause(args) => trust::pause(args, &context),
        Command::Install(args) => install::run(args, &context),
        Command::Uninstall(args) => install::uninstall(args, &context),
        Command::Doctor(args) => doctor::run(args, &context),
        Command::Import(args) => import::run(args, &context),
        Command::Log(args) => log::run(args, &context),
        Command::Replay(args) => replay::run(args, &context),
        Command::Scope(args) => scope::run(args, &context),
        Command::Completions { shell } => print(|text| {
            clap_complete::generate(shell, &mut Cli::command(), "cmdscan", text);
            Ok(())
        }),
        Command::Man => print(|text| manual::render(Cli::command(), text)),
    }
}

/// Renders in memory first, because clap's generators panic on a closed pipe.
fn print(render: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Outcome {
    let mut text = Vec::new();
    render(&mut text)?;
    io::stdout().write_all(&text)?;
    Ok(ExitCode::SUCCESS)
}
