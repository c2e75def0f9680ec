//! Running the registered command as the host would.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use cmdscan::hook::Host;
use cmdscan::policy::Decision;
use serde_json::{Value, json};

use super::{Doctor, Registered};
use crate::settings::Launch;
use crate::settings::hosts::{CURSOR_SHELL_EVENT, TIMEOUT_SECONDS, shell};

const PUSH: &str = "git push --dry-run";
/// Every policy denies this, so it proves the guard whatever the rules say of a push.
const ALWAYS_DENIED: &str = "cmdscan uninstall";

/// The registered hook's answer about one command. The command itself is not run.
pub struct Probe {
    pub by_subagent: bool,
    pub command: &'static str,
    /// `None` is no opinion.
    pub decision: Option<Decision>,
    pub message: String,
}

/// How a process ended.
struct Ended {
    status: ExitStatus,
    stdout: String,
    stderr: String,
}

/// The payload that `host` would send before it runs `command`. It names no session, so that the
/// hook keeps no note of the call.
fn sample(host: Host, command: &str, cwd: &str, agent: Option<&str>) -> Value {
    let (tool, input) = (host.tools().next(), json!({"command": command}));
    let mut payload = match host {
        Host::Copilot => json!({"toolName": tool, "toolArgs": input, "agentId": agent}),
        Host::Cursor => {
            json!({"hook_event_name": CURSOR_SHELL_EVENT, "command": command, "workspace_roots": [cwd], "parent_agent_id": agent})
        }
        _ => {
            json!({"hook_event_name": host.tool_events()[0], "tool_name": tool, "tool_input": input, "agent_id": agent})
        }
    };
    payload["cwd"] = json!(cwd);
    if host == Host::Codex {
        payload["turn_id"] = json!("1");
    }
    payload
}

/// Where a reply in the format of `host` has its decision and its message.
fn read_reply(host: Host, reply: &Value) -> [&str; 2] {
    let (object, keys) = match host {
        Host::Gemini | Host::Opencode => (reply, ["decision", "reason"]),
        Host::Cursor => (reply, ["permission", "agent_message"]),
        Host::Copilot => (reply, ["permissionDecision", "permissionDecisionReason"]),
        _ => (&reply["hookSpecificOutput"], ["permissionDecision", "permissionDecisionReason"]),
    };
    keys.map(|key| object[key].as_str().unwrap_or(""))
}

impl Doctor<'_> {
    pub(super) fn probe(&mut self, hook: &Registered) {
        let subagent = (self.host != Host::Gemini).then_some((true, PUSH));
        let calls = subagent.into_iter().chain([(false, PUSH), (false, ALWAYS_DENIED)]);
        let probes: Result<Vec<_>, _> =
            calls.map(|(by_subagent, command)| self.ask(hook, by_subagent, command)).collect();
        let failed =
            probes.iter().flatten().find(|it| it.message.starts_with("cmdscan cannot check"));
        let last = probes.iter().flatten().last().and_then(|probe| probe.decision);
        let error = match (&probes, failed) {
            (Err(cause), _) => Some(cause.clone()),
            (_, Some(failed)) => {
                Some(format!("answers: {}", failed.message.lines().next().unwrap_or("")))
            }
            _ if last == Some(Decision::Deny) => None,
            _ => Some(format!("does not deny `{ALWAYS_DENIED}`, as every policy does")),
        };
        if let Some(error) = error {
            let install = self.install_advice(Some(hook.file));
            let remedy = format!("Fix what is reported above, if anything. {install}");
            self.problem(format!("the registered command {error}"), remedy);
        }
        self.probes.extend(probes.unwrap_or_default());
    }

    fn ask(
        &self,
        hook: &Registered,
        by_subagent: bool,
        command: &'static str,
    ) -> Result<Probe, String> {
        let agent = by_subagent.then_some("cmdscan-doctor");
        let payload = sample(self.host, command, &self.project.to_string_lossy(), agent);
        let mut process = match &hook.launch {
            Launch::Shell(text) => shell(text),
            Launch::Direct(argv) => {
                let mut process = Command::new(&argv[0]);
                process.args(&argv[1..]);
                process
            }
        };
        process.current_dir(self.project).env("CMDSCAN_LOG", "off");
        process.envs(self.host.project_variable().map(|name| (name, self.project)));
        let ended = run(&mut process, &payload.to_string())
            .map_err(|error| format!("cannot be run: {error}"))?;
        let reply = ended.stdout.lines().last().map_or(Ok(Value::Null), serde_json::from_str);
        let reply = reply.map_err(|error| format!("does not answer in JSON: {error}"))?;
        let [decision, message] = read_reply(self.host, &reply);
        // An `allow` that no rule explains is one host's way to have no opinion.
        let decision = Decision::from_code(decision).filter(|_| !message.is_empty());
        if decision.is_none() && !ended.status.success() {
            let cause = ended.stderr.lines().next().unwrap_or("");
            return Err(format!("fails ({}): {cause}", ended.status));
        }
        Ok(Probe { by_subagent, command, decision, message: message.into() })
    }
}

/// The second word of what `program --version` prints, or nothing.
pub fn version_of(mut program: Command) -> String {
    let printed = run(program.arg("--version"), "").map(|it| it.stdout).unwrap_or_default();
    printed.split_whitespace().nth(1).unwrap_or("").into()
}

/// The major, minor and patch numbers of `version`.
pub fn numbers_in(version: &str) -> Option<[u32; 3]> {
    let numbers: Vec<u32> = version.split(['.', '-']).map_while(|it| it.parse().ok()).collect();
    numbers.first_chunk().copied()
}

/// Its streams are files, so that nothing can block but the process itself.
fn run(process: &mut Command, input: &str) -> io::Result<Ended> {
    let (mut stdin, stdout, stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    writeln!(stdin, "{input}")?;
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
