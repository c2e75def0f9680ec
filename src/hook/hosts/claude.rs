//! Claude Code.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Profile, Protocol, TIMEOUT_SECONDS};
use crate::hook::payload::Payload;
use crate::hook::reply::{Reply, Response};
use crate::hook::settings::Registration;
use crate::hook::tool::Tool;
use crate::platform;

pub struct Claude;

pub const REPLY_FIELDS: (&str, &str) =
    ("/hookSpecificOutput/permissionDecision", "/hookSpecificOutput/permissionDecisionReason");

static PROFILE: Profile = Profile {
    name: "claude",
    title: "Claude Code",
    tools: &[
        ("Bash", Tool::Shell),
        ("Monitor", Tool::Shell),
        ("PowerShell", Tool::PowerShell),
        ("Read", Tool::Read),
        ("Edit", Tool::Write),
        ("MultiEdit", Tool::Write),
        ("Write", Tool::Write),
        ("NotebookEdit", Tool::Write),
        ("Grep", Tool::Search),
        ("Glob", Tool::Glob),
        ("mcp__workspace__bash", Tool::Shell),
    ],
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    project_files: &[".claude/settings.json", ".claude/settings.local.json"],
    user_directory: (".claude", Some("CLAUDE_CONFIG_DIR")),
    user_files: &["settings.json"],
    flat: false,
    tool_events: &["PreToolUse"],
    timeout: ("timeout", 1),
    subagent_key: Some("agent_id"),
    reply_fields: REPLY_FIELDS,
    unchecked: &[
        "folder trust: a project's hooks wait until you have trusted its folder",
        "teammates in separate processes: they send no agent_id, so they count as the lead",
        "options such as --bare and --settings, plugins, and settings that a server delivers",
    ],
};

impl Protocol for Claude {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn system_file(&self) -> Option<PathBuf> {
        let directory =
            platform::system_directory("claude-code", "ClaudeCode", r"Program Files\ClaudeCode");
        Some(directory.join("managed-settings.json"))
    }

    fn fail_closed(&self) -> Option<(&'static str, Value)> {
        Some(("onFailure", json!("block")))
    }

    fn entries(&self, registration: &Registration) -> Vec<(&'static str, Value)> {
        // A shell line works in every version, and in the other hosts that read this file. On
        // Windows there is no telling which shell would get it.
        let mut handler = json!({"type": "command", "command": registration.command_line()});
        if platform::SHELL_IS_POWERSHELL {
            let argv = registration.argv();
            handler["command"] = json!(argv[0]);
            handler["args"] = json!(argv[1..]);
        }
        handler["timeout"] = json!(TIMEOUT_SECONDS);
        let start = json!({"hooks": [handler]});
        if let Some((key, value)) = self.fail_closed() {
            handler[key] = value;
        }
        // Without a glob, a plain list of names is matched exactly.
        let matcher = if registration.has_tool_globs() {
            registration.matcher(|_| true)
        } else {
            PROFILE.tools.iter().map(|(name, _)| *name).collect::<Vec<_>>().join("|")
        };
        vec![
            ("PreToolUse", json!({"matcher": matcher, "hooks": [handler]})),
            ("SessionStart", start.clone()),
            ("SubagentStart", start),
        ]
    }

    /// Nobody is asked under `dontAsk`, and under `bypassPermissions` some versions let it pass.
    fn can_ask(&self, payload: &Payload) -> bool {
        !matches!(payload.permission_mode.get(), Some("dontAsk" | "bypassPermissions"))
    }

    fn reply(&self, response: Response) -> Reply {
        let output = response.decision.map(|decision| {
            json!({
                "hookEventName": "PreToolUse",
                "permissionDecision": decision.code(),
                "permissionDecisionReason": response.message,
            })
        });
        Reply::json([json!({"hookSpecificOutput": output, "systemMessage": response.notice})])
    }

    fn sample(&self, command: &str, cwd: &str) -> Value {
        json!({
            "session_id": "cmdscan-doctor",
            "cwd": cwd,
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": command},
        })
    }
}

pub fn session_context(payload: &Payload, text: &str, notice: Option<&str>) -> Reply {
    let output = json!({"hookEventName": payload.hook_event_name.get(), "additionalContext": text});
    Reply::json([json!({"hookSpecificOutput": output, "systemMessage": notice})])
}
