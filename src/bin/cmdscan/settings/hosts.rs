//! The form of each host's settings.

use std::process::Command;

use cmdscan::hook::Host;
use cmdscan::quote;
use serde_json::{Value, json};

use super::Registration;

/// How long a host waits for the hook.
pub const TIMEOUT_SECONDS: u32 = 10;
/// The only event at which Cursor enforces `ask`.
pub const CURSOR_SHELL_EVENT: &str = "beforeShellExecution";

/// Whether handlers stand directly in an event's list, in a file that has a `version`.
pub fn is_flat(host: Host) -> bool {
    matches!(host, Host::Cursor | Host::Copilot)
}

/// A handler's key for its time-out, and how many of its units make a second.
pub fn timeout_key(host: Host) -> (&'static str, u32) {
    match host {
        Host::Gemini => ("timeout", 1000),
        Host::Copilot => ("timeoutSec", 1),
        _ => ("timeout", 1),
    }
}

/// The key and value with which a handler's failure blocks the call.
pub fn fail_closed(host: Host) -> Option<(&'static str, Value)> {
    match host {
        Host::Claude => Some(("onFailure", json!("block"))),
        Host::Cursor => Some(("failClosed", json!(true))),
        _ => None,
    }
}

/// What to add to the host's settings, by event.
pub fn entries(registration: &Registration) -> Vec<(&'static str, Value)> {
    let (host, argv) = (registration.host, registration.argv());
    let command = command_line(&argv);
    let mut start = match host {
        // A shell line works in every version, and in the other hosts that read this file. But on
        // Windows there is no telling which shell would get it.
        Host::Claude if cfg!(windows) => {
            json!({"type": "command", "command": argv[0], "args": argv[1..]})
        }
        Host::Copilot if cfg!(windows) => json!({"type": "command", "powershell": command}),
        Host::Copilot => json!({"type": "command", "bash": command}),
        Host::Gemini => json!({"type": "command", "name": "cmdscan", "command": command}),
        Host::Cursor => json!({"command": command}),
        _ => json!({"type": "command", "command": command}),
    };
    let (key, per_second) = timeout_key(host);
    start[key] = json!(TIMEOUT_SECONDS * per_second);
    let mut check = start.clone();
    if let Some((key, value)) = fail_closed(host) {
        check[key] = value;
    }
    let mut entries = Vec::new();
    let (tool_event, start_events): (_, &[_]) = match host {
        Host::Claude => ("PreToolUse", &["SessionStart", "SubagentStart"]),
        Host::Gemini => ("BeforeTool", &["SessionStart"]),
        Host::Copilot => ("preToolUse", &["sessionStart", "subagentStart"]),
        Host::Cursor => {
            entries.push((CURSOR_SHELL_EVENT, check.clone()));
            ("preToolUse", &["sessionStart"])
        }
        _ => ("PreToolUse", &["SessionStart"]),
    };
    if is_flat(host) {
        check["matcher"] = json!(matcher(registration));
    } else {
        check = json!({"matcher": matcher(registration), "hooks": [check]});
        start = json!({"hooks": [start]});
    }
    let later_events = host.permission_event().into_iter().chain(host.warning_event());
    entries
        .extend([tool_event].into_iter().chain(later_events).map(|event| (event, check.clone())));
    entries.extend(start_events.iter().map(|&event| (event, start.clone())));
    entries
}

/// A regular expression for the host's shell and file tools, and for those of the policy.
fn matcher(Registration { host, tool_globs, .. }: &Registration) -> String {
    // Cursor's shell is left to its own event, or each `ask` would be denied here first.
    let tools =
        host.tools().filter(|&name| *host != Host::Cursor || !matches!(name, "Shell" | "Bash"));
    let choices: Vec<_> =
        tools.map(String::from).chain(tool_globs.iter().map(|glob| regex_of(glob))).collect();
    // Claude Code matches a plain list of names exactly.
    match *host == Host::Claude && tool_globs.is_empty() {
        true => choices.join("|"),
        false => format!("^({})$", choices.join("|")),
    }
}

/// A regular expression that matches at least what `glob` does.
fn regex_of(glob: &str) -> String {
    let mut regex = String::new();
    for c in glob.chars() {
        match c {
            '*' => regex.push_str(".*"),
            '?' => regex.push('.'),
            // Dialects differ over classes, and the policy checks the name again anyway.
            '[' | '\\' => return regex + ".*",
            c if ".+^$(){}|]".contains(c) => regex.extend(['\\', c]),
            c => regex.push(c),
        }
    }
    regex
}

/// The text that makes the hosts' shell run `argv`. On Windows that is PowerShell.
pub fn command_line(argv: &[String]) -> String {
    if !cfg!(windows) {
        return argv.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
    }
    let words: Vec<_> = argv.iter().map(|word| format!("'{}'", word.replace('\'', "''"))).collect();
    format!("& {}", words.join(" "))
}

/// The hosts' shell, set to run `text`.
pub fn shell(text: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "powershell" } else { "/bin/sh" });
    command.args(if cfg!(windows) { &["-NoProfile", "-Command"][..] } else { &["-c"] }).arg(text);
    command
}

/// ` --host codex`, or nothing for the default host.
pub fn host_option(host: Host) -> String {
    if host == Host::Claude { String::new() } else { format!(" --host {}", host.name()) }
}

/// When the host does not run a hook that is registered only in a project, and what to do.
pub fn project_hook_limits(host: Host) -> String {
    let elsewhere = match host {
        Host::Opencode => "outside this repository",
        Host::Codex => "outside this repository, or does not trust the folder",
        _ => "in a subdirectory, or does not trust the folder",
    };
    format!(
        "{host} skips a project's hook when it starts {elsewhere}. \
         `cmdscan install{} --user` works in every directory.",
        host_option(host)
    )
}
