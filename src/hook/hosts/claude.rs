//! Claude Code.

use serde_json::json;

use super::{Host, Profile, Protocol, Scheduling};
use crate::hook::payload::{Arguments, Payload};
use crate::hook::reply::{Reply, Response};
use crate::hook::tool::{Tool, ripgrep};
use crate::policy::Search;
use crate::word::Word;

pub struct Claude;

static PROFILE: Profile = Profile {
    host: Host::Claude,
    name: "claude",
    title: "Claude Code",
    tools: &[
        ("Bash", Tool::Shell),
        ("Monitor", Tool::Shell),
        ("PowerShell", Tool::PowerShell),
        ("Read", Tool::Read),
        ("Edit", Tool::Edit),
        ("MultiEdit", Tool::Edit),
        ("Write", Tool::Write),
        ("NotebookEdit", Tool::Edit),
        ("Grep", Tool::Search),
        ("Glob", Tool::Glob),
        ("ExitWorktree", Tool::ExitWorktree),
        ("mcp__workspace__bash", Tool::Shell),
    ],
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    project_files: &[".claude/settings.json", ".claude/settings.local.json"],
    user_directory: (".claude", Some("CLAUDE_CONFIG_DIR")),
    user_files: &["settings.json"],
    system_directory: ["claude-code", "ClaudeCode", r"Program Files\ClaudeCode"],
    default_files: &[],
    managed_files: &["managed-settings.json", "managed-settings.d"],
    reads_repository_settings: false,
    tool_events: &["PreToolUse"],
    permission_event: None,
    warning_event: None,
    can_approve: true,
    scheduling: Scheduling::Interleaved,
};

impl Protocol for Claude {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// Its `glob` is a list: `*.js, *.{ts,tsx}`.
    fn search(&self, arguments: &Arguments) -> Option<Search> {
        let words = arguments.glob.all().flat_map(str::split_whitespace);
        let globs = words.flat_map(split_outside_braces).filter(|glob| !glob.is_empty());
        Some(Search { globs: globs.map(Word::from).collect(), ..ripgrep(arguments, false)? })
    }

    /// Under `bypassPermissions` a hook's `ask` still prompts. In a headless run it is a refusal.
    fn can_ask(&self, payload: &Payload) -> bool {
        payload.permission_mode.get() != Some("dontAsk")
    }

    fn reply(&self, response: Response) -> Reply {
        // The reason for an `ask` is shown only to the person. The context reaches the agent.
        let advice = response.instead.map(|instead| format!("cmdscan suggests instead: {instead}"));
        let context: Vec<_> = advice.as_deref().into_iter().chain(response.warning).collect();
        let mut output = json!({"hookEventName": "PreToolUse"});
        if let Some(decision) = response.decision {
            output["permissionDecision"] = json!(decision.code());
            output["permissionDecisionReason"] = json!(response.message);
        }
        if !context.is_empty() {
            output["additionalContext"] = json!(context.join("\n"));
        }
        let output = (response.decision.is_some() || !context.is_empty()).then_some(output);
        Reply::json([json!({"hookSpecificOutput": output, "systemMessage": response.notice})])
    }
}

fn split_outside_braces(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    list.split(move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth <= 0
    })
}
