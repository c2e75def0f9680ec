//! Codex CLI. It has Claude Code's format, but lets a call pass on any decision except `deny`.

use serde_json::{Value, json};

use super::claude::{self, Claude};
use super::{Profile, Protocol, TIMEOUT_SECONDS, strongest};
use crate::hook::payload::Payload;
use crate::hook::reply::{Reply, Response};
use crate::hook::settings::Registration;
use crate::hook::tool::Tool;
use crate::policy::Decision;

pub struct Codex;

static PROFILE: Profile = Profile {
    name: "codex",
    title: "Codex CLI",
    tools: &[
        ("Bash", Tool::SYSTEM_SHELL),
        ("apply_patch", Tool::Patch),
        ("view_image", Tool::Read),
    ],
    project_variable: None,
    project_files: &[".codex/hooks.json", ".codex/config.toml"],
    user_directory: (".codex", Some("CODEX_HOME")),
    user_files: &["hooks.json", "config.toml"],
    flat: false,
    tool_events: &["PreToolUse"],
    timeout: ("timeout", 1),
    subagent_key: Some("agent_id"),
    reply_fields: claude::REPLY_FIELDS,
    unchecked: &[
        "hook trust: Codex skips a new or changed hook until you trust it in /hooks",
        "folder trust: a project's hooks wait until you have trusted its folder",
    ],
};

impl Protocol for Codex {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn off_switch(&self, settings: &[&Value]) -> Option<(usize, &'static str)> {
        Some((strongest(settings, "/features/hooks", false)?, "`features.hooks` is false"))
    }

    fn reads_repository_settings(&self) -> bool {
        true
    }

    fn entries(&self, registration: &Registration) -> Vec<(&'static str, Value)> {
        let command = registration.command_line();
        let hooks = json!([{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]);
        vec![
            ("PreToolUse", json!({"matcher": registration.matcher(|_| true), "hooks": hooks})),
            ("SessionStart", json!({"hooks": hooks})),
        ]
    }

    fn can_ask(&self, _: &Payload) -> bool {
        false
    }

    fn withholds_directory(&self) -> bool {
        true
    }

    fn reply(&self, response: Response) -> Reply {
        let decision = response.decision.filter(|&decision| decision == Decision::Deny);
        Claude.reply(Response { decision, ..response })
    }

    fn sample(&self, command: &str, cwd: &str) -> Value {
        let mut payload = Claude.sample(command, cwd);
        payload["turn_id"] = json!("1");
        payload
    }
}
