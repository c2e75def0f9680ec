//! GitHub Copilot CLI. A hook in Claude Code's settings gets Claude Code's names from it.

use serde_json::{Value, json};

use super::claude::Claude;
use super::{Event, Profile, Protocol, TIMEOUT_SECONDS, read_call};
use crate::hook::payload::Payload;
use crate::hook::reply::{Reply, Response};
use crate::hook::settings::Registration;
use crate::hook::tool::Tool;
use crate::platform::SHELL_IS_POWERSHELL;
use crate::policy::{Action, Decision};
use crate::world::Context;

pub struct Copilot;

static PROFILE: Profile = Profile {
    name: "copilot",
    title: "Copilot CLI",
    tools: &[
        ("bash", Tool::Shell),
        ("powershell", Tool::PowerShell),
        ("view", Tool::Read),
        ("create", Tool::Write),
        ("edit", Tool::Write),
        ("str_replace_editor", Tool::Write),
        ("apply_patch", Tool::Patch),
        ("grep", Tool::Search),
        ("rg", Tool::Search),
        ("glob", Tool::Glob),
    ],
    project_variable: Some("COPILOT_PROJECT_DIR"),
    project_files: &[
        ".github/hooks/cmdscan.json",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    ],
    user_directory: (".copilot", Some("COPILOT_HOME")),
    user_files: &["hooks/cmdscan.json", "settings.json"],
    flat: true,
    tool_events: &["preToolUse", "PreToolUse"],
    timeout: ("timeoutSec", 1),
    subagent_key: None,
    reply_fields: ("/permissionDecision", "/permissionDecisionReason"),
    unchecked: &["folder trust: a project's hooks wait until you have trusted its folder"],
};

impl Protocol for Copilot {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn reads_repository_settings(&self) -> bool {
        true
    }

    fn entries(&self, registration: &Registration) -> Vec<(&'static str, Value)> {
        let shell = if SHELL_IS_POWERSHELL { "powershell" } else { "bash" };
        let command = registration.command_line();
        let start = json!({"type": "command", shell: command, "timeoutSec": TIMEOUT_SECONDS});
        let mut tools = start.clone();
        tools["matcher"] = json!(registration.matcher(|_| true));
        vec![("preToolUse", tools), ("sessionStart", start)]
    }

    /// Its own payloads do not name their event.
    fn event(&self, payload: &Payload) -> Event {
        match (payload.camel_tool_name.get(), payload.hook_event_name.get(), payload.source.get()) {
            (Some(_), ..) | (_, Some("preToolUse"), _) => Event::ToolCall,
            (_, None, Some(_)) => Event::Start,
            _ => Claude.event(payload),
        }
    }

    fn call(&self, payload: &Payload, context: &mut Context) -> Result<(String, Action), String> {
        let (name, input) = match payload.camel_tool_name.get() {
            None => (payload.tool_name.get(), &payload.tool_input),
            name => (name, &payload.camel_tool_input),
        };
        let tools = match name {
            Some("Bash") => &[("Bash", Tool::SYSTEM_SHELL)],
            Some(name) if name.starts_with(char::is_uppercase) => Claude.profile().tools,
            _ => PROFILE.tools,
        };
        read_call(tools, name, input, context)
    }

    fn reply(&self, response: Response) -> Reply {
        let progress = response.notice.map(|text| json!({"type": "progress", "message": text}));
        let answer = json!({
            "permissionDecision": response.decision.map(Decision::code),
            "permissionDecisionReason": response.decision.map(|_| response.message),
        });
        Reply::json(progress.into_iter().chain([answer]))
    }

    fn brief(&self, _: &Payload, text: &str, _: Option<&str>) -> Reply {
        Reply::json([json!({"additionalContext": text})])
    }

    fn sample(&self, command: &str, cwd: &str) -> Value {
        json!({
            "sessionId": "cmdscan-doctor",
            "cwd": cwd,
            "toolName": "bash",
            "toolArgs": json!({"command": command}).to_string(),
        })
    }
}
