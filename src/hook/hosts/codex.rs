//! Codex CLI. It has Claude Code's format, but lets a call pass on any decision except `deny`.
//! It takes an approval only at an event of its own, when it is about to prompt.

use std::path::PathBuf;

use serde_json::json;

use super::claude::Claude;
use super::{Host, Profile, Protocol, Scheduling};
use crate::hook::payload::Payload;
use crate::hook::reply::{Reply, Response};
use crate::hook::tool::Tool;
use crate::policy::Decision;
use crate::world::Context;

pub struct Codex;

static PROFILE: Profile = Profile {
    host: Host::Codex,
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
    system_directory: ["codex", "/etc/codex", r"ProgramData\OpenAI\Codex"],
    default_files: &["hooks.json", "config.toml"],
    managed_files: &["managed_config.toml", "requirements.toml"],
    reads_repository_settings: true,
    tool_events: &["PreToolUse"],
    permission_event: Some("PermissionRequest"),
    warning_event: None,
    can_approve: false,
    scheduling: Scheduling::Parallel,
};

impl Protocol for Codex {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// The payload's `cwd` is the call's own directory, but the hook starts in the session's.
    fn project(&self, _: &Payload, context: &Context) -> Option<PathBuf> {
        context.directory().map(PathBuf::from)
    }

    fn can_ask(&self, _: &Payload) -> bool {
        false
    }

    fn reply(&self, response: Response) -> Reply {
        Claude.reply(Response { instead: None, ..response })
    }

    fn permission_reply(&self, response: Response) -> Reply {
        let decision = response.decision.map(|decision| match decision {
            Decision::Allow => json!({"behavior": "allow"}),
            _ => json!({"behavior": "deny", "message": response.message}),
        });
        let output =
            decision.map(|it| json!({"hookEventName": "PermissionRequest", "decision": it}));
        Reply::json([json!({"hookSpecificOutput": output})])
    }
}
