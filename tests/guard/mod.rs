//! Tables of tool calls, put to the real hook.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{self, Fixture};

/// `cmdscan hook`, as Claude Code runs it for one project.
pub struct Guard<'a> {
    pub fixture: &'a Fixture,
    pub project: PathBuf,
    pub policy: Option<PathBuf>,
}

impl<'a> Guard<'a> {
    /// Under the user's and the project's files, whichever there are.
    pub fn new(fixture: &'a Fixture) -> Guard<'a> {
        Guard { fixture, project: fixture.app(), policy: None }
    }

    /// Under `policy` alone, which is saved in the project.
    pub fn with_policy(fixture: &'a Fixture, policy: impl AsRef<[u8]>) -> Guard<'a> {
        Guard { policy: Some(fixture.write("policy.toml", policy)), ..Guard::new(fixture) }
    }

    /// Checks each row of `table`, which is an answer and a [call](Guard::ask).
    ///
    /// The answers are `deny`, `ask`, `warn`, `allow`, and `pass` for no opinion. A row that starts with `#`
    /// is a comment.
    #[track_caller]
    pub fn check(&self, table: &str) {
        let rows =
            table.lines().map(str::trim).filter(|row| !row.is_empty() && !row.starts_with('#'));
        let wrong: Vec<_> = rows
            .filter_map(|row| {
                let (wanted, call) = row.split_once(' ').unwrap();
                let (answer, message) = self.ask(call.trim());
                (answer != wanted).then(|| format!("{row}\n    got {answer} {message}"))
            })
            .collect();
        assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    }

    /// The answer to `call`, and its reason.
    ///
    /// A call is shell text in which `⏎` is a new line, or `@Tool` and its path or text. `[TYPE]`
    /// before it makes it a subagent's.
    pub fn ask(&self, call: &str) -> (String, String) {
        let reply = &self.reply(call)["hookSpecificOutput"];
        let text = |key: &str, default| reply[key].as_str().unwrap_or(default).to_owned();
        match (reply.get("permissionDecision"), reply.get("additionalContext")) {
            (None, Some(_)) => ("warn".into(), text("additionalContext", "")),
            _ => (text("permissionDecision", "pass"), text("permissionDecisionReason", "")),
        }
    }

    pub fn reply(&self, call: &str) -> Value {
        let call = call.replace('⏎', "\n");
        let (agent, call) = match call.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
            Some((agent, call)) => (Some(agent), call),
            None => (None, call.as_str()),
        };
        let (tool, rest) = match call.strip_prefix('@') {
            Some(rest) => rest.split_once(' ').unwrap_or((rest, "")),
            None => ("Bash", call),
        };
        let at_home = rest.strip_prefix("~/").map(|rest| self.fixture.home().join(rest));
        let path = at_home.unwrap_or_else(|| self.project.join(rest));
        let input = match tool {
            "Bash" | "PowerShell" => json!({"command": rest}),
            "Read" | "Edit" | "Write" => json!({"file_path": path}),
            "NotebookEdit" => json!({"notebook_path": path}),
            "Grep" => json!({"pattern": "x", "path": path}),
            _ => json!({}),
        };
        let mut payload =
            json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input});
        if let Some(agent) = agent {
            (payload["agent_id"], payload["agent_type"]) = ("a1".into(), agent.into());
        }
        self.send(payload)
    }

    /// What the agent is told when it resumes.
    pub fn session_context(&self) -> String {
        let reply = self.send(json!({"hook_event_name": "SessionStart", "source": "resume"}));
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or("").into()
    }

    fn send(&self, mut payload: Value) -> Value {
        payload["cwd"] = json!(self.project);
        let mut command = self.fixture.command(env!("CARGO_BIN_EXE_cmdscan"));
        command.arg("hook").env("CLAUDE_PROJECT_DIR", &self.project);
        command.args(self.policy.iter().flat_map(|file| ["--policy".as_ref(), file.as_os_str()]));
        let run = support::run(&mut command, payload.to_string());
        assert_eq!(run.code, Some(0), "{run:?}");
        if run.stdout.is_empty() { Value::Null } else { serde_json::from_str(&run.stdout).unwrap() }
    }
}
