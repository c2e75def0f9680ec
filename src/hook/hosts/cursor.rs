//! Cursor.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Profile, Protocol, TIMEOUT_SECONDS, directory_in, read_call};
use crate::hook::payload::{Arguments, Input, Payload, Text};
use crate::hook::reply::{Reply, Response};
use crate::hook::settings::Registration;
use crate::hook::tool::Tool;
use crate::platform;
use crate::policy::{Action, Decision};
use crate::world::Context;

pub struct Cursor;

/// The only event at which Cursor enforces `ask`.
pub const SHELL_EVENT: &str = "beforeShellExecution";
const READ_EVENT: &str = "beforeReadFile";

static PROFILE: Profile = Profile {
    name: "cursor",
    title: "Cursor",
    tools: &[
        ("Shell", Tool::SYSTEM_SHELL),
        ("Bash", Tool::SYSTEM_SHELL),
        ("Read", Tool::Read),
        ("Write", Tool::Write),
        ("StrReplace", Tool::Write),
        ("ApplyPatch", Tool::Patch),
        ("Delete", Tool::Delete),
        ("Grep", Tool::Search),
    ],
    project_variable: Some("CURSOR_PROJECT_DIR"),
    project_files: &[".cursor/hooks.json"],
    user_directory: (".cursor", None),
    user_files: &["hooks.json"],
    flat: true,
    tool_events: &[SHELL_EVENT, "preToolUse", "PreToolUse", READ_EVENT, "beforeMCPExecution"],
    timeout: ("timeout", 1),
    subagent_key: Some("parent_agent_id"),
    reply_fields: ("/permission", "/agent_message"),
    unchecked: &[
        "folder trust: a project's hooks wait until you have trusted its folder",
        "the run mode: Auto-review is reported to ignore `ask`",
    ],
};

pub fn is_own_event(name: &str) -> bool {
    name == SHELL_EVENT
}

impl Protocol for Cursor {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn system_file(&self) -> Option<PathBuf> {
        let directory = platform::system_directory("cursor", "Cursor", r"ProgramData\Cursor");
        Some(directory.join("hooks.json"))
    }

    fn fail_closed(&self) -> Option<(&'static str, Value)> {
        Some(("failClosed", json!(true)))
    }

    fn entries(&self, registration: &Registration) -> Vec<(&'static str, Value)> {
        let start = json!({"command": registration.command_line(), "timeout": TIMEOUT_SECONDS});
        let mut shell = start.clone();
        if let Some((key, value)) = self.fail_closed() {
            shell[key] = value;
        }
        // The shell is left to its own event, or each `ask` would be denied here first.
        let mut others = shell.clone();
        others["matcher"] = json!(registration.matcher(|tool| !tool.is_shell()));
        vec![(SHELL_EVENT, shell), ("preToolUse", others), ("sessionStart", start)]
    }

    /// Of a workspace with several roots, the one that the call is in, or else the first.
    fn project(&self, payload: &Payload, context: &Context) -> Option<PathBuf> {
        let roots = || payload.workspace_roots.all().map(Path::new).filter(|root| root.has_root());
        let cwd = payload.cwd.get().map(Path::new);
        let root = roots().find(|root| cwd.is_some_and(|cwd| cwd.starts_with(root)));
        let root = root.or_else(|| roots().next()).map(PathBuf::from);
        root.or_else(|| directory_in(PROFILE.project_variable?, context))
    }

    fn call(&self, payload: &Payload, context: &mut Context) -> Result<(String, Action), String> {
        // Its `cwd` may be empty, and the user's hooks start in the settings directory.
        if let (None, Some(root)) = (payload.cwd.get(), self.project(payload, context)) {
            *context = context.clone().in_directory(root);
        }
        let name = match payload.hook_event_name.get() {
            Some(SHELL_EVENT) => "Shell",
            Some(READ_EVENT) => "Read",
            _ => {
                return read_call(
                    PROFILE.tools,
                    payload.tool_name.get(),
                    &payload.tool_input,
                    context,
                );
            }
        };
        // These two events have their argument at the top level.
        let arguments = Arguments {
            command: payload.command.string().map_or(Text::Absent, |text| Text::One(text.into())),
            file_path: payload.file_path.get().map_or(Text::Absent, |text| Text::One(text.into())),
            ..Arguments::default()
        };
        read_call(PROFILE.tools, Some(name), &Input::Arguments(Box::new(arguments)), context)
    }

    fn is_subagent(&self, payload: &Payload) -> bool {
        payload.agent_id.get().or(payload.parent_agent_id.get()).is_some()
    }

    /// A payload that names no event cannot be read, and is taken for the shell's.
    fn can_ask(&self, payload: &Payload) -> bool {
        payload.hook_event_name.get().is_none_or(is_own_event)
    }

    fn reply(&self, response: Response) -> Reply {
        // Cursor takes a reply without a permission for a failure. Its `allow` still leaves the
        // call to its own approval step.
        let Some(decision @ (Decision::Ask | Decision::Deny)) = response.decision else {
            return Reply::json([json!({"permission": "allow", "user_message": response.notice})]);
        };
        let reply = Reply::json([json!({
            "permission": decision.code(),
            "user_message": response.prompt(),
            "agent_message": response.message,
        })]);
        match decision {
            // The output of a very fast hook is sometimes lost, and this status blocks by itself.
            Decision::Deny => {
                Reply { status: 2, stderr: format!("{}\n", response.message), ..reply }
            }
            _ => reply,
        }
    }

    fn brief(&self, _: &Payload, text: &str, _: Option<&str>) -> Reply {
        Reply::json([json!({"additional_context": text})])
    }

    fn sample(&self, command: &str, cwd: &str) -> Value {
        json!({
            "conversation_id": "cmdscan-doctor",
            "cursor_version": "3",
            "workspace_roots": [cwd],
            "cwd": cwd,
            "hook_event_name": SHELL_EVENT,
            "command": command,
        })
    }
}
