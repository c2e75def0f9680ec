//! `cmdscan hook`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use cmdscan::Context;
use cmdscan::hook::{Hook, Host, Logging};

use crate::{Cli, Outcome};

/// Judge one tool call; this is the command that a coding agent runs
///
/// Reads the payload on standard input, and answers in the format of the host that sent it.
/// If the payload, the policy or these arguments are wrong, the answer is `ask`, with the cause.
#[derive(clap::Args, Default)]
#[command(after_help = r#"Examples:
  echo '{"tool_name":"Bash","tool_input":{"command":"git push -f"}}' | cmdscan hook
  cmdscan hook --host codex --policy ~/guard.toml < payload.json"#)]
pub struct Args {
    /// Follow only this file, without the built-in rules, your policy or the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Answer as for claude, codex, gemini, cursor, copilot or opencode [default: detected]
    #[arg(long, value_name = "NAME")]
    host: Option<Host>,
    /// Log the full text of commands, which may hold secrets
    #[arg(long)]
    log_commands: bool,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    Ok(context.directory().into_iter().fold(args.hook(), Hook::in_directory).run())
}

/// Runs the hook if a host is calling it, even with wrong arguments.
///
/// It comes before clap, which takes longer to set up than the hook takes to answer, and which
/// exits on a usage error with the status that tells a host to block the call.
pub fn run_if_asked() -> Option<ExitCode> {
    let mut args = Args::default();
    let mut directory = None;
    let is_well_formed = args.read(&mut directory, std::env::args_os().skip(1)).is_some();
    let hook = directory.into_iter().fold(args.hook(), Hook::in_directory);
    if is_well_formed {
        return Some(hook.run());
    }
    let error =
        Cli::try_parse().err().filter(|error| error.use_stderr() && !io::stdin().is_terminal())?;
    let cause = match error.kind() {
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => "it lacks the word `hook`".into(),
        _ => error.to_string().lines().next()?.replace("error: ", ""),
    };
    let (hook, cli) = (hook.with_usage_error(cause), Cli::command());
    match std::env::args_os().skip(1).find(|word| cli.find_subcommand(word).is_some()) {
        Some(subcommand) => (subcommand == "hook").then(|| hook.run()),
        // With the subcommand misspelt or left out, only the input shows that a host is calling.
        None => Some(hook.answer(&waiting_payload()?, &Context::current().ok()?).send()),
    }
}

impl Args {
    /// Parses `cmdscan hook …` without clap. `None` for any other command line, though the options
    /// that were understood stay set, so that even an error is answered in the right host's format.
    fn read(
        &mut self,
        directory: &mut Option<PathBuf>,
        mut words: impl Iterator<Item = OsString>,
    ) -> Option<()> {
        let (mut is_hook, mut is_right) = (false, true);
        while let Some(word) = words.next() {
            let word = word.to_str()?;
            let (name, attached) =
                word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            let mut value = || attached.map(OsString::from).or_else(|| words.next());
            match name {
                "--cwd" => *directory = Some(value()?.into()),
                "--policy" => self.policy = Some(value()?.into()),
                "--host" => self.host = Some(value()?.to_str()?.parse().ok()?),
                _ if word == "--log-commands" => self.log_commands = true,
                _ if word == "hook" && !is_hook => is_hook = true,
                _ => is_right = false,
            }
        }
        (is_hook && is_right).then_some(())
    }

    fn hook(self) -> Hook {
        let logging = if self.log_commands { Logging::Commands } else { Logging::Decisions };
        let hook = self.host.into_iter().fold(Hook::new().with_logging(logging), Hook::for_host);
        self.policy.into_iter().fold(hook, Hook::with_policy_file)
    }
}

/// The hook payload on standard input, if one is there at once. An idle pipe is not waited for.
fn waiting_payload() -> Option<Vec<u8>> {
    let (send, receive) = mpsc::channel();
    std::thread::spawn(move || send.send(io::read_to_string(io::stdin())));
    let text = receive.recv_timeout(Duration::from_millis(500)).ok()?.ok()?;
    let keys = ["\"hook_event_name\"", "\"tool_name\"", "\"sessionId\""];
    keys.iter().any(|key| text.contains(key)).then(|| text.into_bytes())
}
