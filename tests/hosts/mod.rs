//! Stand-ins for the hosts: the payloads that they send, and what they make of a reply.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{self, Fixture, Run};

pub const HOSTS: [&str; 5] = ["claude", "codex", "gemini", "cursor", "copilot"];
pub const BINARY: &str = env!("CARGO_BIN_EXE_cmdscan");

/// What a host does with a call, and what it shows to whom.
#[derive(Debug)]
pub struct Outcome {
    /// `deny`, `ask`, `allow`, or `pass` for no opinion.
    pub decision: String,
    pub for_agent: String,
    pub for_person: String,
}

/// A host's settings file for a project.
pub fn settings_file(host: &str) -> &'static str {
    match host {
        "claude" => ".claude/settings.json",
        "codex" => ".codex/hooks.json",
        "gemini" => ".gemini/settings.json",
        "cursor" => ".cursor/hooks.json",
        "opencode" => ".opencode/plugins/cmdscan.js",
        _ => ".github/hooks/cmdscan.json",
    }
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// `payload` with the members of `more`.
pub fn with(mut payload: Value, more: Value) -> Value {
    payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    payload
}

pub fn tool_call(host: &str, fixture: &Fixture, tool: &str, input: Value) -> Value {
    let cwd = fixture.app();
    let common = json!({"session_id": "s", "cwd": cwd, "tool_name": tool, "tool_input": input});
    let own = match host {
        "claude" => json!({"hook_event_name": "PreToolUse", "permission_mode": "default"}),
        "codex" => {
            json!({"hook_event_name": "PreToolUse", "turn_id": "t", "transcript_path": null})
        }
        "gemini" => json!({"hook_event_name": "BeforeTool", "timestamp": "2027-01-01T00:00:00Z"}),
        "cursor" => {
            json!({"hook_event_name": "preToolUse", "cursor_version": "3.1", "workspace_roots": [cwd]})
        }
        _ => {
            let args = input.to_string();
            return json!({"sessionId": "s", "timestamp": 1, "cwd": cwd, "toolName": tool, "toolArgs": args});
        }
    };
    with(common, own)
}

pub fn shell_call(host: &str, fixture: &Fixture, command: &str) -> Value {
    let tool = match host {
        "gemini" => "run_shell_command",
        "copilot" => "bash",
        "cursor" => {
            return json!({
                "hook_event_name": "beforeShellExecution",
                "cursor_version": "3.1",
                "workspace_roots": [fixture.app()],
                "cwd": fixture.app(),
                "command": command,
            });
        }
        _ => "Bash",
    };
    tool_call(host, fixture, tool, json!({"command": command}))
}

/// A call of the host's own tool that writes `path`.
pub fn write_call(host: &str, fixture: &Fixture, path: &str) -> Value {
    let patch = format!("*** Begin Patch\n*** Add File: {path}\n+text\n*** End Patch\n");
    let (tool, input) = match host {
        "codex" => ("apply_patch", json!({"command": patch})),
        "gemini" => ("write_file", json!({"file_path": path, "content": "text"})),
        "copilot" => ("create", json!({"path": path, "file_text": "text"})),
        _ => ("Write", json!({"file_path": fixture.app().join(path), "content": "text"})),
    };
    tool_call(host, fixture, tool, input)
}

/// Runs `cmdscan hook` with `args`, for a host that started in the fixture's project.
pub fn run_hook(fixture: &Fixture, args: &[&str], payload: impl AsRef<[u8]>) -> Run {
    let mut hook = fixture.command(BINARY);
    support::run(hook.arg("hook").args(args).env("CLAUDE_PROJECT_DIR", fixture.app()), payload)
}

pub fn send(host: &str, fixture: &Fixture, payload: &Value) -> Outcome {
    outcome(host, &run_hook(fixture, &[], payload.to_string()))
}

/// Reads a reply as `host` does, and fails on whatever it would take for an error.
pub fn outcome(host: &str, run: &Run) -> Outcome {
    let mut lines: Vec<Value> =
        run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let has_progress =
        host == "copilot" && lines.first().is_some_and(|line| line["type"] == "progress");
    let progress = if has_progress { lines.remove(0) } else { Value::Null };
    assert!(lines.len() <= 1, "{host} reads one object: {run:?}");
    let reply = lines.pop().unwrap_or(json!({}));
    let nested = &reply["hookSpecificOutput"];
    let (keys, decision, for_agent, for_person): (&[&str], _, _, _) = match host {
        "claude" | "codex" => (
            &["hookSpecificOutput", "systemMessage"],
            &nested["permissionDecision"],
            &nested["permissionDecisionReason"],
            &reply["systemMessage"],
        ),
        "gemini" => (
            &["decision", "reason", "systemMessage"],
            &reply["decision"],
            &reply["reason"],
            &reply["systemMessage"],
        ),
        "cursor" => (
            &["permission", "agent_message", "user_message"],
            &reply["permission"],
            &reply["agent_message"],
            &reply["user_message"],
        ),
        _ => (
            &["permissionDecision", "permissionDecisionReason", "additionalContext"],
            &reply["permissionDecision"],
            &reply["permissionDecisionReason"],
            &progress["message"],
        ),
    };
    assert!(
        reply.as_object().unwrap().keys().all(|key| keys.contains(&key.as_str())),
        "{host}: {run:?}"
    );
    assert!(nested.is_null() || nested["hookEventName"] == "PreToolUse", "{run:?}");
    let decision = match (host, decision.as_str()) {
        ("codex", Some("ask" | "allow")) | ("cursor", None) => panic!("{host} rejects {run:?}"),
        ("cursor" | "gemini", Some("allow")) | (_, None) => "pass",
        (_, Some(decision)) => decision,
    };
    let status = if (host, decision) == ("cursor", "deny") { 2 } else { 0 };
    assert_eq!(run.code, Some(status), "{host}: {run:?}");
    let text = |value: &Value| value.as_str().unwrap_or("").to_owned();
    Outcome { decision: decision.into(), for_agent: text(for_agent), for_person: text(for_person) }
}
