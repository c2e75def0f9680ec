//! `cmdscan install` and `cmdscan uninstall`.

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cmdscan::hook::{Change, Host, Registration};
use cmdscan::policy::{self, Policy};
use cmdscan::{Context, printable};

use crate::Outcome;

/// Register the hook with a coding agent
///
/// Everything else in the settings file stays as it is. Run it again after adding a `tool` rule
/// to the policy, or after moving the binary.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan install && cmdscan doctor
  cmdscan install --host codex --user
  cmdscan install --program cmdscan --dry-run")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Have the hook follow this policy, in place of the user's and the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The program to register; `cmdscan` suits settings that a team shares [default: this binary]
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    /// Have the hook log the full text of commands, which may hold secrets
    #[arg(long)]
    log_commands: bool,
}

/// Remove the hook from a coding agent's settings
///
/// Everything else in the settings file stays as it is, and so do the policy and the log.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan uninstall
  cmdscan uninstall --host gemini --user --dry-run")]
pub struct UninstallArgs {
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct Target {
    /// The agent: claude, codex, gemini, cursor or copilot
    #[arg(long, value_name = "NAME", default_value = "claude")]
    host: Host,
    /// Change the user's settings, for all projects, instead of this project's
    #[arg(long)]
    user: bool,
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let (target, project) = (&args.target, project(context)?);
    let file = target.file(context)?;
    let program = match args.program {
        None => std::env::current_exe()?,
        Some(name) if name.components().count() == 1 => name,
        // A host may start the hook in any directory.
        Some(path) => project.join(path).components().collect(),
    };
    let mut registration = Registration::new(target.host, program);
    if args.log_commands {
        registration = registration.logging_commands();
    }
    let named =
        args.policy.map(|policy| project.join(policy)).or_else(|| registration.policy_in(&file));
    let policy = match load_policy(named.as_deref(), context) {
        Err(error) if named.as_ref().is_none_or(|file| project.join(file).exists()) => {
            writeln!(io::stderr(), "cmdscan: {error}")?;
            writeln!(
                io::stderr(),
                "cmdscan: the hook will ask about every call until that is mended"
            )?;
            Policy::default()
        }
        policy => policy?,
    };
    let starter = policy::user_file(context).filter(|_| target.user);
    let starter = starter.map(|file| Change::creating(&file, policy::STARTER)).transpose()?;
    let registration =
        named.into_iter().fold(registration.with_tools(policy.tools()), Registration::with_policy);
    let change = registration.install(&file)?;

    if let Some(starter) = starter.filter(|change| !change.is_empty()) {
        target.carry_out(&starter, "Wrote the starter policy to")?;
    }
    if change.is_empty() {
        say(&format!("The hook is already registered in {}", file.display()))?;
    } else {
        target.carry_out(&change, &format!("Registered the hook with {} in", target.host))?;
    }
    if !target.dry_run {
        say(&format!("  {}", registration.command_line()))?;
        if target.host == Host::Codex {
            say("Codex skips a new or changed hook until you trust it in /hooks.")?;
        }
        let host = (target.host != Host::Claude).then(|| format!(" --host {}", target.host.name()));
        say(&format!("Prove that it fires with `cmdscan doctor{}`.", host.unwrap_or_default()))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn undo(UninstallArgs { target }: UninstallArgs, context: &Context) -> Outcome {
    let file = target.file(context)?;
    let registration = Registration::new(target.host, std::env::current_exe()?);
    let change = registration.uninstall(&file)?;
    if change.is_empty() {
        say(&format!("The hook is not registered in {}", file.display()))?;
    } else {
        target.carry_out(&change, "Removed the hook from")?;
    }
    for other in target.host.all_settings_files(project(context)?, context) {
        if other != file && registration.uninstall(&other).is_ok_and(|change| !change.is_empty()) {
            say(&format!("It is still registered in {}", other.display()))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Target {
    fn file(&self, context: &Context) -> Result<PathBuf, Box<dyn Error>> {
        if !self.user {
            return Ok(self
                .host
                .settings_file(self.host.settings_root(project(context)?, context)));
        }
        Ok(self.host.user_settings_file(context).ok_or("--user needs a home: HOME is not set")?)
    }

    fn carry_out(&self, change: &Change, done: &str) -> Result<(), Box<dyn Error>> {
        if self.dry_run {
            say(&format!("Would change {}", change.file.display()))?;
            return Ok(show_difference(change)?);
        }
        change.apply()?;
        Ok(say(&format!("{done} {}", change.file.display()))?)
    }
}

/// Shows the lines from the first that changes to the last, marked as in a diff.
fn show_difference(change: &Change) -> io::Result<()> {
    let [before, after] = [&change.before, &change.after]
        .map(|text| text.as_deref().unwrap_or("").lines().collect::<Vec<_>>());
    let head = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
    let (old, new) = (&before[head..], &after[head..]);
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
    // How many lines `old[i..]` and `new[j..]` can have in common.
    let mut common = vec![vec![0u32; new.len() + 1]; old.len() + 1];
    for (i, j) in (0..old.len()).flat_map(|i| (0..new.len()).map(move |j| (i, j))).rev() {
        let skipping = common[i + 1][j].max(common[i][j + 1]);
        common[i][j] = if old[i] == new[j] { common[i + 1][j + 1] + 1 } else { skipping };
    }
    let (mut i, mut j) = (0, 0);
    loop {
        let (sign, line) = match (old.get(i), new.get(j)) {
            (None, None) => return Ok(()),
            (Some(line), Some(other)) if line == other => (' ', line),
            (Some(line), Some(_)) if common[i + 1][j] >= common[i][j + 1] => ('-', line),
            (Some(line), None) => ('-', line),
            (_, Some(line)) => ('+', line),
        };
        say(&format!("{sign} {}", line.replace('\t', "    ")))?;
        i += usize::from(sign != '+');
        j += usize::from(sign != '-');
    }
}

/// Prints one line, which may hold other people's text.
pub fn say(line: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(line))
}

pub fn project(context: &Context) -> Result<&Path, &'static str> {
    context.directory().ok_or("the current directory's name is not UTF-8")
}

/// The `named` policy, or else the one in force in the current directory.
pub fn load_policy(named: Option<&Path>, context: &Context) -> Result<Policy, Box<dyn Error>> {
    let project = project(context)?;
    let policy = match named {
        Some(file) => Policy::load(&project.join(file), project, context),
        None => Policy::discover(project, context),
    };
    Ok(policy?)
}
