//! Running the registered command as the host would.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Doctor, Registered, Severity};
use crate::hook::hosts::TIMEOUT_SECONDS;
use crate::hook::settings::Launch;
use crate::hook::{failure, log};
use crate::platform;
use crate::policy::{Caller, Decision};

const PUSH: &str = "git push --dry-run";
/// Every policy denies this, so it proves the guard whatever the rules say of a push.
const ALWAYS_DENIED: &str = "cmdscan uninstall";

/// The registered hook's answer about one command. The command itself is not run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probe {
    /// Who was said to make the call.
    pub caller: Caller,
    /// The command in the payload.
    pub command: &'static str,
    /// The answer, or `None` for no opinion.
    pub decision: Option<Decision>,
    /// The text that came with it.
    pub message: String,
}

/// How a hook ended.
struct Ended {
    status: ExitStatus,
    stdout: String,
    stderr: String,
}

impl Doctor<'_> {
    pub(super) fn probe(&mut self, hook: &Registered) -> Vec<Probe> {
        let subagent = self.host.profile().subagent_key.map(|_| (Caller::Subagent, PUSH));
        let calls =
            subagent.into_iter().chain([(Caller::Main, PUSH), (Caller::Main, ALWAYS_DENIED)]);
        let probes: Result<Vec<_>, _> =
            calls.map(|(caller, command)| self.ask(hook, caller, command)).collect();
        let fault = match &probes {
            Err(cause) => Some(cause.clone()),
            Ok(probes) => match probes
                .iter()
                .find(|probe| probe.message.starts_with(failure::PREFACE))
            {
                Some(failed) => {
                    Some(format!("answers: {}", failed.message.lines().next().unwrap_or("")))
                }
                None if probes.last().is_some_and(|last| last.decision == Some(Decision::Deny)) => {
                    None
                }
                None => Some(format!("does not deny `{ALWAYS_DENIED}`, as every policy does")),
            },
        };
        if let Some(fault) = fault {
            let remedy = format!(
                "Mend what is reported above, if anything. {}",
                self.install_advice(Some(hook.file))
            );
            self.report(Severity::Problem, format!("the registered command {fault}"), remedy);
        }
        probes.unwrap_or_default()
    }

    fn ask(
        &self,
        hook: &Registered,
        caller: Caller,
        command: &'static str,
    ) -> Result<Probe, String> {
        let profile = self.host.profile();
        let mut payload = self.host.protocol().sample(command, &self.project.to_string_lossy());
        if let (Caller::Subagent, Some(key)) = (caller, profile.subagent_key) {
            payload[key] = json!("cmdscan-doctor");
        }
        let mut process = match &hook.launch {
            Launch::Shell(text) => platform::shell(text),
            Launch::Direct(argv) => {
                let mut process = Command::new(&argv[0]);
                process.args(&argv[1..]);
                process
            }
        };
        process.current_dir(self.project).env(log::SWITCH, "off");
        process.envs(profile.project_variable.map(|name| (name, self.project)));
        let ended = run(process, &payload).map_err(|error| format!("cannot be run: {error}"))?;
        let reply = ended.stdout.lines().last().map_or(Ok(Value::Null), serde_json::from_str);
        let reply = reply.map_err(|error| format!("does not answer in JSON: {error}"))?;
        let text = |pointer| reply.pointer(pointer).and_then(Value::as_str).unwrap_or("");
        let (decision, message) = (text(profile.reply_fields.0), text(profile.reply_fields.1));
        // An `allow` that no rule explains is one host's way to have no opinion.
        let decision = Decision::from_code(decision).filter(|_| !message.is_empty());
        if decision.is_none() && !ended.status.success() {
            return Err(format!(
                "fails ({}): {}",
                ended.status,
                ended.stderr.lines().next().unwrap_or("")
            ));
        }
        Ok(Probe { caller, command, decision, message: message.into() })
    }
}

/// Its streams are files, so that nothing can block but the process itself.
fn run(mut process: Command, payload: &Value) -> io::Result<Ended> {
    let (mut stdin, stdout, stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    writeln!(stdin, "{payload}")?;
    stdin.rewind()?;
    let mut child =
        process.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let deadline = Instant::now() + Duration::from_secs(TIMEOUT_SECONDS.into());
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if Instant::now() > deadline {
            child.kill()?;
            child.wait()?;
            return Err(io::Error::other(format!("no answer within {TIMEOUT_SECONDS} seconds")));
        }
        std::thread::sleep(Duration::from_millis(2));
    };
    let text = |mut file: File| file.rewind().and_then(|()| io::read_to_string(file));
    Ok(Ended { status, stdout: text(stdout)?, stderr: text(stderr)? })
}
