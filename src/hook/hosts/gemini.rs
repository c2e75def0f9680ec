//! Gemini CLI.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Profile, Protocol, TIMEOUT_SECONDS, directory_in, strongest};
use crate::hook::reply::{Reply, Response};
use crate::hook::settings::Registration;
use crate::hook::tool::Tool;
use crate::platform;
use crate::policy::Decision;
use crate::world::Context;

pub struct Gemini;

static PROFILE: Profile = Profile {
    name: "gemini",
    title: "Gemini CLI",
    tools: &[
        ("run_shell_command", Tool::SYSTEM_SHELL),
        ("read_file", Tool::Read),
        ("read_many_files", Tool::Glob),
        ("write_file", Tool::Write),
        ("replace", Tool::Write),
        ("grep_search", Tool::Search),
        ("search_file_content", Tool::Search),
        ("list_directory", Tool::Search),
        ("glob", Tool::Glob),
    ],
    project_variable: Some("GEMINI_PROJECT_DIR"),
    project_files: &[".gemini/settings.json"],
    user_directory: (".gemini", None),
    user_files: &["settings.json"],
    flat: false,
    tool_events: &["BeforeTool"],
    timeout: ("timeout", 1000),
    subagent_key: None,
    reply_fields: ("/decision", "/reason"),
    unchecked: &["folder trust: a project's hooks wait until you have trusted its folder"],
};

impl Protocol for Gemini {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn system_file(&self) -> Option<PathBuf> {
        let directory =
            platform::system_directory("gemini-cli", "GeminiCli", r"ProgramData\gemini-cli");
        Some(directory.join("settings.json"))
    }

    /// Its variable stands for the home, not for the settings directory.
    fn user_directory(&self, context: &Context) -> Option<PathBuf> {
        let home = directory_in("GEMINI_CLI_HOME", context).or_else(|| context.home())?;
        Some(home.join(PROFILE.user_directory.0))
    }

    fn off_switch(&self, settings: &[&Value]) -> Option<(usize, &'static str)> {
        let lists_cmdscan = |file: &&Value| {
            let mut names = file["hooksConfig"]["disabled"].as_array().into_iter().flatten();
            names.any(|name| name == "cmdscan")
        };
        match strongest(settings, "/hooksConfig/enabled", false) {
            Some(index) => Some((index, "`hooksConfig.enabled` is false")),
            None => Some((
                settings.iter().position(lists_cmdscan)?,
                "`hooksConfig.disabled` lists cmdscan",
            )),
        }
    }

    fn entries(&self, registration: &Registration) -> Vec<(&'static str, Value)> {
        let hooks = json!([{
            "type": "command",
            "name": "cmdscan",
            "command": registration.command_line(),
            "timeout": TIMEOUT_SECONDS * PROFILE.timeout.1,
        }]);
        vec![
            ("BeforeTool", json!({"matcher": registration.matcher(|_| true), "hooks": hooks})),
            ("SessionStart", json!({"hooks": hooks})),
        ]
    }

    fn reply(&self, response: Response) -> Reply {
        let Response { decision, message, notice } = response;
        Reply::json([match decision {
            Some(Decision::Deny) => {
                json!({"decision": "deny", "reason": message, "systemMessage": notice})
            }
            // The prompt shows only the `systemMessage`.
            Some(Decision::Ask) => {
                json!({"decision": "ask", "reason": message, "systemMessage": response.prompt()})
            }
            _ => json!({"decision": decision.map(Decision::code), "systemMessage": notice}),
        }])
    }

    fn sample(&self, command: &str, cwd: &str) -> Value {
        json!({
            "session_id": "cmdscan-doctor",
            "cwd": cwd,
            "hook_event_name": "BeforeTool",
            "tool_name": "run_shell_command",
            "tool_input": {"command": command},
        })
    }
}
