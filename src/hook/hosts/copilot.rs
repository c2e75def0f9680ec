//! GitHub Copilot CLI. A hook in Claude Code's settings gets Claude Code's names from it.

use serde_json::json;

use super::{Event, Host, Profile, Protocol, Scheduling};
use crate::hook::payload::Payload;
use crate::hook::reply::{Reply, Response};
use crate::hook::tool::Tool;
use crate::policy::{Decision, Request};
use crate::world::Context;

pub struct Copilot;

static PROFILE: Profile = Profile {
    host: Host::Copilot,
    name: "copilot",
    title: "Copilot CLI",
    tools: &[
        ("bash", Tool::Shell),
        ("powershell", Tool::PowerShell),
        ("view", Tool::Read),
        ("create", Tool::Write),
        ("edit", Tool::Edit),
        ("str_replace_editor", Tool::Edit),
        ("apply_patch", Tool::Patch),
        ("grep", Tool::Search),
        ("rg", Tool::Search),
        ("glob", Tool::Glob),
    ],
    project_variable: Some("COPILOT_PROJECT_DIR"),
    project_files: &[
        ".github/hooks/cmdscan.json",
        ".github/hooks",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    ],
    user_directory: (".copilot", Some("COPILOT_HOME")),
    user_files: &["hooks/cmdscan.json", "hooks", "settings.json"],
    system_directory: ["github-copilot", "/etc/github-copilot", r"ProgramData\GitHub\Copilot"],
    default_files: &[],
    managed_files: &["policy.d"],
    reads_repository_settings: true,
    tool_events: &["preToolUse", "PreToolUse"],
    permission_event: None,
    warning_event: None,
    can_approve: true,
    scheduling: Scheduling::Batched,
};

impl Protocol for Copilot {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// Its own payloads do not name their event, and nor does a subagent's start in any format.
    fn event(&self, payload: &Payload) -> Event {
        let starts = payload.source.get().or(payload.agent_name.get()).is_some();
        match (payload.camel_tool_name.get(), payload.hook_event_name.get()) {
            (Some(_), _) | (_, Some("preToolUse")) => Event::ToolCall,
            (None, None) if starts && payload.tool_name.get().is_none() => Event::Start,
            _ => Host::Claude.protocol().event(payload),
        }
    }

    fn request(&self, payload: &Payload, context: &mut Context) -> Result<Request, String> {
        let (name, input) = match payload.camel_tool_name.get() {
            None => (payload.tool_name.get(), &payload.tool_input),
            name => (name, &payload.camel_tool_input),
        };
        match name {
            Some("Bash") => Tool::SYSTEM_SHELL.request("Bash", input, self, context),
            Some(own) if own.starts_with(char::is_uppercase) => {
                Host::Claude.request(name, input, context)
            }
            _ => Host::Copilot.request(name, input, context),
        }
    }

    fn reply(&self, response: Response) -> Reply {
        let progress = response.notice.map(|text| json!({"type": "progress", "message": text}));
        let answer = json!({
            "permissionDecision": response.decision.map(Decision::code),
            "permissionDecisionReason": response.decision.map(|_| response.message),
            "additionalContext": response.warning,
        });
        Reply::json(progress.into_iter().chain([answer]))
    }

    fn session_context(&self, _: &Payload, text: &str, _: Option<&str>) -> Reply {
        Reply::json([json!({"additionalContext": text})])
    }
}
