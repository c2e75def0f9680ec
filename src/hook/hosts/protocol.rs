//! What each host's file has to say: its facts, and where its protocol differs from the usual one.

use super::Host;
use crate::hook::payload::{Arguments, Payload};
use crate::hook::reply::{Reply, Response};
use crate::hook::tool::{Tool, locate, ripgrep};
use crate::policy::{Request, Search};
use crate::word::Word;
use crate::world::Context;
use serde_json::json;
use std::path::PathBuf;

/// The facts about a host that need no code.
pub(in crate::hook) struct Profile {
    pub host: Host,
    pub name: &'static str,
    pub title: &'static str,
    /// Its shell and file tools, the usual shell first.
    pub tools: &'static [(&'static str, Tool)],
    /// The variable that holds the directory in which it started.
    pub project_variable: Option<&'static str>,
    /// The events at which it asks about a tool call.
    pub tool_events: &'static [&'static str],
    /// The event at which it takes an approval, if that is not the call's own.
    pub permission_event: Option<&'static str>,
    /// The event at which it takes a warning for the agent, if that is not the call's own.
    pub warning_event: Option<&'static str>,
    /// Whether an `allow` at the call's own event skips its prompt.
    pub can_approve: bool,
    pub scheduling: Scheduling,
    /// Whether it reads the settings at the top of the repository, wherever in it it starts.
    pub reads_repository_settings: bool,
    /// The files and drop-in directories of a project that can register or disable hooks, weakest
    /// first. The hook is installed in the first.
    pub project_files: &'static [&'static str],
    /// The user's settings directory, from the home, and the variable that moves it.
    pub user_directory: (&'static str, Option<&'static str>),
    /// As `project_files`, in that directory.
    pub user_files: &'static [&'static str],
    /// The machine's settings directory on Linux, macOS and Windows.
    pub system_directory: [&'static str; 3],
    /// The files there that all others outrank.
    pub default_files: &'static [&'static str],
    /// The files and drop-in directories there that outrank all others.
    pub managed_files: &'static [&'static str],
}

/// When a host asks about the calls that a model makes in one turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::hook) enum Scheduling {
    /// About each one after the one before it has run.
    Interleaved,
    /// About all of them in order, before any has run.
    Batched,
    /// About all of them at once, in parallel hook processes.
    Parallel,
}

/// What a payload tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::hook) enum Event {
    ToolCall,
    /// The host is about to ask the person about a call that the hook has already let through.
    PermissionRequest,
    /// A call has run, on a host that takes a warning only then.
    ToolResult,
    /// An agent starts or resumes.
    Start,
    Other,
}

/// One host's protocol. The defaults are what most hosts do.
pub(in crate::hook) trait Protocol {
    fn profile(&self) -> &'static Profile;

    fn user_directory(&self, context: &Context) -> Option<PathBuf> {
        let (in_home, variable) = self.profile().user_directory;
        let moved = variable.and_then(|name| context.directory_in(name));
        moved.or_else(|| Some(context.home()?.join(in_home)))
    }

    fn event(&self, payload: &Payload) -> Event {
        match payload.hook_event_name.get() {
            name @ Some(_) if name == self.profile().permission_event => Event::PermissionRequest,
            name @ Some(_) if name == self.profile().warning_event => Event::ToolResult,
            Some("SessionStart" | "sessionStart" | "SubagentStart") => Event::Start,
            Some(name) if !self.profile().tool_events.contains(&name) => Event::Other,
            _ => Event::ToolCall,
        }
    }

    /// The directory in which the host started, if it says. `context` is the hook process's.
    fn project(&self, _: &Payload, context: &Context) -> Option<PathBuf> {
        context.directory_in(self.profile().project_variable?)
    }

    /// The call in `payload`. `context` moves to the directory that the call names.
    fn request(&self, payload: &Payload, context: &mut Context) -> Result<Request, String> {
        self.profile().host.request(payload.tool_name.get(), &payload.tool_input, context)
    }

    /// Every file that `tool` may take its argument `path` to mean.
    fn paths_named(&self, path: &str, _: Tool, context: &Context) -> Vec<Word> {
        vec![locate(path, context)]
    }

    /// What a call of its search tool prints from the files that it reaches, if it prints any lines.
    fn search(&self, arguments: &Arguments) -> Option<Search> {
        ripgrep(arguments, false)
    }

    /// Whether an `ask` in answer to this payload reaches a person.
    fn can_ask(&self, _: &Payload) -> bool {
        true
    }

    fn reply(&self, response: Response) -> Reply;

    /// The reply to its `permission_event`. Without a decision, the person is asked.
    fn permission_reply(&self, response: Response) -> Reply {
        self.reply(response)
    }

    /// Gives `text` to an agent that starts or has had a call run, and `notice` to the person.
    fn session_context(&self, payload: &Payload, text: &str, notice: Option<&str>) -> Reply {
        let output =
            json!({"hookEventName": payload.hook_event_name.get(), "additionalContext": text});
        Reply::json([json!({"hookSpecificOutput": output, "systemMessage": notice})])
    }
}
