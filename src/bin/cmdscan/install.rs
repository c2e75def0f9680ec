//! `cmdscan install` and `cmdscan uninstall`.

use std::collections::BTreeSet;
use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cmdscan::Context;
use cmdscan::hook::Host;
use cmdscan::policy::{self, Policy};
use similar::TextDiff;

use crate::Outcome;
use crate::location::Binary;
use crate::output::{say, warn};
use crate::project::{host_parser, load_policy, project};
use crate::settings::{self, Change, Registration, hosts};

const READ_ONLY_RULE: &str = r#"
# Commands that are proven to only read run without a prompt. Delete this rule to be asked again.
[[rule]]
name = "read-only"
match = "@read-only"
decision = "allow"
"#;

/// Register the hook with a coding agent
///
/// Everything else in the settings file stays as it is. Run it again after adding a `tool` rule
/// to the policy, or after upgrading. A binary that may vanish, such as one in a virtual environment
/// or in npm's cache, is first copied to ~/.local/share/cmdscan/bin.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan install --user && cmdscan doctor
  cmdscan install --user --approve-read-only
  cmdscan install --host codex --user
  cmdscan install --program cmdscan --dry-run")]
pub struct Args {
    #[command(flatten)]
    destination: Destination,
    /// Have the hook follow only this file, without the built-in rules, your policy or the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The program to register; `cmdscan` suits settings that a team shares [default: this binary, or its copy]
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    /// Have the hook log the full text of commands, which may hold secrets
    #[arg(long)]
    log_commands: bool,
    /// Add a rule to your policy that skips the prompt for commands that are proven to only read
    #[arg(long)]
    approve_read_only: bool,
}

/// Remove the hook from a coding agent's settings
///
/// Everything else in the settings file stays as it is, and so do the policy, the log and the copy of
/// the binary, which other projects may use. A file that held only the hook is removed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan uninstall
  cmdscan uninstall --host gemini --user --dry-run")]
pub struct UninstallArgs {
    #[command(flatten)]
    destination: Destination,
}

#[derive(clap::Args)]
struct Destination {
    /// The coding agent
    #[arg(long, value_name = "NAME", default_value = "claude", value_parser = host_parser())]
    host: Host,
    /// Change the user's settings, for all projects, instead of this project's
    #[arg(long)]
    user: bool,
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let (destination, project) = (&args.destination, project(context)?);
    let file = destination.file(context)?;
    let own = std::env::current_exe()?;
    let is_recognised = |program: &Path| {
        program.file_stem().is_some_and(|name| name == "cmdscan")
            || program.file_name() == own.file_name()
    };
    let binary = Binary::find(context)?;
    let program = match &args.program {
        None => binary.path.clone(),
        Some(other) if !is_recognised(other) => {
            let why = "it must be named cmdscan, or `doctor` and `uninstall` would not find it";
            return Err(format!("--program {}: {why}", other.display()).into());
        }
        Some(name) if name.components().count() == 1 => name.clone(),
        Some(path) if !project.join(path).is_file() => {
            return Err(format!("--program {}: there is no such file", path.display()).into());
        }
        // A host may start the hook in any directory.
        Some(path) => project.join(path).components().collect(),
    };
    let mut registration = Registration::new(destination.host, program);
    registration.logs_commands = args.log_commands;
    let earlier = registration.policy_in(&file).filter(|_| args.policy.is_none());
    let back = format!(
        "To go back to the usual rules, run `{}` and install again.",
        destination.uninstall_command()
    );
    if let Some(gone) = earlier.as_ref().filter(|file| !project.join(file).exists()) {
        return Err(format!(
            "the hook follows {}, and there is no such file.\n{back}",
            gone.display()
        )
        .into());
    }
    let named = args.policy.map(|policy| project.join(policy)).or(earlier);
    let replaced = registration.commands_in(&file);
    let policy = match load_policy(named.as_deref(), context) {
        Err(error) if named.as_ref().is_none_or(|file| project.join(file).exists()) => {
            warn(error)?;
            warn("the hook will ask about every call until that is fixed")?;
            Policy::default()
        }
        policy => policy?,
    };
    registration.policy = named;
    registration.tool_globs =
        BTreeSet::from_iter(policy.tools()).into_iter().map(String::from).collect();
    let change = Change::of(&file, |text| registration.add_to(text).map(Some))?;

    if args.program.is_none() {
        binary.keep(destination.dry_run, context)?;
    }
    let users = policy::user_file(context).filter(|_| destination.user);
    if args.approve_read_only {
        approve_read_only(destination, registration.policy.as_deref(), context)?;
    } else if let Some(Ok(template)) = users.map(|file| Change::creating(&file, policy::TEMPLATE)) {
        destination.carry_out(&template, "Wrote a policy file for your own rules to")?;
    }
    if change.is_empty() {
        say(format!("The hook is already registered in {}", file.display()))?;
    } else {
        destination
            .carry_out(&change, &format!("Registered the hook with {} in", destination.host))?;
    }
    if !destination.dry_run {
        let (host, option) = (destination.host, hosts::host_option(destination.host));
        say(format!("  {}", hosts::command_line(&registration.argv())))?;
        let is_same = |old: &String| *old == hosts::command_line(&registration.argv());
        for old in replaced.iter().filter(|old| !change.is_empty() && !is_same(old)) {
            say(format!("That replaces `{old}`."))?;
        }
        if let Some(policy) = &registration.policy {
            say(format!(
                "The hook follows only {}, without the built-in rules. {back}",
                policy.display()
            ))?;
        }
        if host == Host::Codex {
            say("Codex skips a new or changed hook until you trust it in /hooks.")?;
        }
        if !destination.user {
            say(hosts::project_hook_limits(host))?;
        }
        say(format!("Check that it works with `cmdscan doctor{option}`."))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Adds the rule to the end of the `named` policy, which the hook follows alone, or of the user's.
fn approve_read_only(
    destination: &Destination,
    named: Option<&Path>,
    context: &Context,
) -> Result<(), Box<dyn Error>> {
    let project = project(context)?;
    let file = named.map(|file| project.join(file)).or_else(|| policy::user_file(context));
    let file = file.ok_or("--approve-read-only needs a home: HOME is not set")?;
    let parse = |text: &str| Policy::parse(text, &file, project, context);
    let change = Change::of(&file, |text| {
        if parse(text).map_err(|error| error.to_string())?.approves_read_only() {
            return Ok(Some(text.into()));
        }
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let start = if text.is_empty() { policy::TEMPLATE } else { text };
        let line_end = if start.ends_with('\n') { "" } else { newline };
        let text = [start, line_end, &READ_ONLY_RULE.replace('\n', newline)].concat();
        parse(&text).map_err(|error| format!("the rule cannot be added to its end: {error}"))?;
        Ok(Some(text))
    })?;
    if change.is_empty() {
        say(format!("Read-only commands are already approved by {}", file.display()))?;
    } else {
        destination.carry_out(&change, "Added a rule that approves read-only commands to")?;
    }
    if !destination.host.takes_approvals() {
        warn(format!("{} takes no approval from a hook, so it still prompts", destination.host))?;
    }
    Ok(())
}

pub fn uninstall(UninstallArgs { destination }: UninstallArgs, context: &Context) -> Outcome {
    let file = destination.file(context)?;
    let registration = Registration::new(destination.host, std::env::current_exe()?);
    let change = registration.uninstall(&file)?;
    if change.is_empty() {
        say(format!("The hook is not registered in {}", file.display()))?;
    } else {
        let done = match change.after {
            Some(_) => "Removed the hook from",
            None => "Removed the hook. It was the only content, so also removed",
        };
        destination.carry_out(&change, done)?;
    }
    let host = destination.host;
    for other in settings::files(host, project(context)?, context) {
        if other != file && registration.uninstall(&other).is_ok_and(|change| !change.is_empty()) {
            say(format!("It is still registered in {}", other.display()))?;
            if host.user_settings_file(context) == Some(other) {
                let command = Destination { user: true, ..destination }.uninstall_command();
                say(format!("Remove it there with `{command}`."))?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Destination {
    fn file(&self, context: &Context) -> Result<PathBuf, Box<dyn Error>> {
        if !self.user {
            let root = self.host.settings_root(project(context)?, context);
            return Ok(self.host.settings_file(root));
        }
        Ok(self.host.user_settings_file(context).ok_or("--user needs a home: HOME is not set")?)
    }

    fn uninstall_command(&self) -> String {
        let user = if self.user { " --user" } else { "" };
        format!("cmdscan uninstall{}{user}", hosts::host_option(self.host))
    }

    fn carry_out(&self, change: &Change, done: &str) -> Result<(), Box<dyn Error>> {
        if self.dry_run {
            let verb = if change.after.is_some() { "write" } else { "remove" };
            say(format!("Would {verb} {}", change.file.display()))?;
            return Ok(show_difference(change)?);
        }
        change.apply()?;
        Ok(say(format!("{done} {}", change.file.display()))?)
    }
}

fn show_difference(change: &Change) -> io::Result<()> {
    let [before, after] = [&change.before, &change.after].map(|text| text.as_deref().unwrap_or(""));
    let difference = TextDiff::from_lines(before, after).unified_diff().to_string();
    difference.lines().try_for_each(|line| say(line.replace('\t', "    ")))
}
