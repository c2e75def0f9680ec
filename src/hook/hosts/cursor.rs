//! Cursor.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Host, Profile, Protocol, Scheduling};
use crate::hook::payload::{Arguments, Input, Payload};
use crate::hook::reply::{Reply, Response};
use crate::hook::tool::{Tool, ripgrep};
use crate::policy::{Decision, Request, Search};
use crate::world::Context;

pub struct Cursor;

/// The only event at which Cursor enforces `ask`.
pub const SHELL_EVENT: &str = "beforeShellExecution";
const READ_EVENT: &str = "beforeReadFile";

static PROFILE: Profile = Profile {
    host: Host::Cursor,
    name: "cursor",
    title: "Cursor",
    tools: &[
        ("Shell", Tool::SYSTEM_SHELL),
        ("Bash", Tool::SYSTEM_SHELL),
        ("Read", Tool::Read),
        ("Write", Tool::Write),
        ("StrReplace", Tool::Edit),
        ("ApplyPatch", Tool::Patch),
        ("Delete", Tool::Delete),
        ("Grep", Tool::Search),
    ],
    project_variable: Some("CURSOR_PROJECT_DIR"),
    project_files: &[".cursor/hooks.json"],
    user_directory: (".cursor", None),
    user_files: &["hooks.json"],
    system_directory: ["cursor", "Cursor", r"ProgramData\Cursor"],
    default_files: &[],
    managed_files: &["hooks.json"],
    reads_repository_settings: false,
    tool_events: &[SHELL_EVENT, "preToolUse", "PreToolUse", READ_EVENT, "beforeMCPExecution"],
    permission_event: None,
    warning_event: None,
    can_approve: false,
    scheduling: Scheduling::Interleaved,
};

impl Protocol for Cursor {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// Of a workspace with several roots, the one that the call is in, or else the first.
    fn project(&self, payload: &Payload, context: &Context) -> Option<PathBuf> {
        let roots = || payload.workspace_roots.all().map(Path::new).filter(|root| root.has_root());
        let cwd = payload.cwd.get().map(Path::new);
        let root = roots().find(|root| cwd.is_some_and(|cwd| cwd.starts_with(root)));
        let root = root.or_else(|| roots().next()).map(PathBuf::from);
        root.or_else(|| context.directory_in(PROFILE.project_variable?))
    }

    fn request(&self, payload: &Payload, context: &mut Context) -> Result<Request, String> {
        // Its `cwd` may be empty, and the user's hooks start in the settings directory.
        if let (None, Some(root)) = (payload.cwd.get(), self.project(payload, context)) {
            *context = context.clone().in_directory(root);
        }
        let name = match payload.hook_event_name.get() {
            Some(SHELL_EVENT) => "Shell",
            Some(READ_EVENT) => "Read",
            _ => {
                return Host::Cursor.request(payload.tool_name.get(), &payload.tool_input, context);
            }
        };
        // These two events have their argument at the top level.
        let (command, file_path) = (payload.command.clone(), payload.file_path.clone());
        let arguments = Arguments { command, file_path, ..Arguments::default() };
        Host::Cursor.request(Some(name), &Input::Arguments(Box::new(arguments)), context)
    }

    fn search(&self, arguments: &Arguments) -> Option<Search> {
        ripgrep(arguments, true)
    }

    /// A payload that names no event cannot be read, and is taken for the shell's.
    fn can_ask(&self, payload: &Payload) -> bool {
        payload.hook_event_name.get().is_none_or(|event| event == SHELL_EVENT)
    }

    fn reply(&self, response: Response) -> Reply {
        // Cursor takes a reply without a permission for a failure. Its `allow` still leaves the
        // call to its own approval step.
        let Some(decision) = response.decision else {
            return Reply::json([json!({
                "permission": "allow",
                "user_message": response.notice,
                "agent_message": response.warning,
            })]);
        };
        let reply = Reply::json([json!({
            "permission": decision.code(),
            "user_message": Vec::from_iter(response.notice.into_iter().chain([response.message])).join("\n"),
            "agent_message": Vec::from_iter([response.message].into_iter().chain(response.warning)).join("\n"),
        })]);
        match decision {
            // The output of a very fast hook is sometimes lost, and this status blocks by itself.
            Decision::Deny => {
                Reply { status: 2, stderr: format!("{}\n", response.message), ..reply }
            }
            _ => reply,
        }
    }

    fn session_context(&self, _: &Payload, text: &str, _: Option<&str>) -> Reply {
        Reply::json([json!({"additional_context": text})])
    }
}
