//! The agents that the hook speaks to. Each has a file with all that is particular to it.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde_json::Value;

pub(super) use cursor::SHELL_EVENT;

use super::payload::{Input, Payload};
use super::reply::{Reply, Response};
use super::settings::Registration;
use super::tool::Tool;
use crate::policy::{Action, repository_top};
use crate::world::Context;

/// How long a host waits for the hook.
pub(super) const TIMEOUT_SECONDS: u32 = 10;

/// A coding agent that runs hooks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Host {
    /// Claude Code.
    #[default]
    Claude,
    /// Codex CLI.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// Cursor.
    Cursor,
    /// GitHub Copilot CLI.
    Copilot,
}

/// The facts about a host that need no code.
pub(super) struct Profile {
    pub name: &'static str,
    pub title: &'static str,
    /// Its shell and file tools, the usual shell first.
    pub tools: &'static [(&'static str, Tool)],
    /// The variable that holds the directory in which it started.
    pub project_variable: Option<&'static str>,
    /// The files of a project that can register or disable hooks, weakest first. The hook is
    /// installed in the first.
    pub project_files: &'static [&'static str],
    /// The user's settings directory, from the home, and the variable that moves it.
    pub user_directory: (&'static str, Option<&'static str>),
    /// As `project_files`, in that directory.
    pub user_files: &'static [&'static str],
    /// Whether handlers stand directly in an event's list, in a file with a `version`.
    pub flat: bool,
    /// The events at which it asks about a tool call.
    pub tool_events: &'static [&'static str],
    /// A handler's key for its time-out, and how many of its units make a second.
    pub timeout: (&'static str, u32),
    /// The payload's key that marks a subagent, if it tells them apart.
    pub subagent_key: Option<&'static str>,
    /// Where a reply has its decision and its message, as JSON pointers.
    pub reply_fields: (&'static str, &'static str),
    /// What no file shows, though it can keep the hook from running.
    pub unchecked: &'static [&'static str],
}

/// What a payload tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    ToolCall,
    /// An agent starts or resumes.
    Start,
    Other,
}

/// One host's protocol. The defaults are what most hosts do.
pub(super) trait Protocol {
    fn profile(&self) -> &'static Profile;

    /// The file of machine-wide settings, which outranks the others.
    fn system_file(&self) -> Option<PathBuf> {
        None
    }

    fn user_directory(&self, context: &Context) -> Option<PathBuf> {
        let (in_home, variable) = self.profile().user_directory;
        let moved = variable.and_then(|name| directory_in(name, context));
        moved.or_else(|| Some(context.home()?.join(in_home)))
    }

    /// Whether it reads the settings at the top of the repository, wherever in it it starts.
    fn reads_repository_settings(&self) -> bool {
        false
    }

    /// The setting that keeps hooks from running, given all its `settings` from weakest to
    /// strongest, with the index of the file that has it.
    fn off_switch(&self, settings: &[&Value]) -> Option<(usize, &'static str)> {
        Some((strongest(settings, "/disableAllHooks", true)?, "`disableAllHooks` is true"))
    }

    /// The key and value with which a handler's failure blocks the call.
    fn fail_closed(&self) -> Option<(&'static str, Value)> {
        None
    }

    /// What to add to its settings, by event.
    fn entries(&self, registration: &Registration) -> Vec<(&'static str, Value)>;

    fn event(&self, payload: &Payload) -> Event {
        match payload.hook_event_name.get() {
            Some("SessionStart" | "sessionStart" | "SubagentStart") => Event::Start,
            Some(name) if !self.profile().tool_events.contains(&name) => Event::Other,
            _ => Event::ToolCall,
        }
    }

    /// The directory in which the host started, if it says.
    fn project(&self, _: &Payload, context: &Context) -> Option<PathBuf> {
        directory_in(self.profile().project_variable?, context)
    }

    /// The tool's name and what the call does. `context` moves to the directory that it names.
    fn call(&self, payload: &Payload, context: &mut Context) -> Result<(String, Action), String> {
        read_call(self.profile().tools, payload.tool_name.get(), &payload.tool_input, context)
    }

    fn is_subagent(&self, payload: &Payload) -> bool {
        payload.agent_id.get().is_some()
    }

    /// Whether an `ask` in answer to this payload reaches a person.
    fn can_ask(&self, _: &Payload) -> bool {
        true
    }

    /// Whether a command may run elsewhere than in the payload's directory.
    fn withholds_directory(&self) -> bool {
        false
    }

    fn reply(&self, response: Response) -> Reply;

    /// Gives `text` to an agent that starts, and `notice` to the person.
    fn brief(&self, payload: &Payload, text: &str, notice: Option<&str>) -> Reply {
        claude::session_context(payload, text, notice)
    }

    /// The payload that the host would send before it runs `command` in `cwd`.
    fn sample(&self, command: &str, cwd: &str) -> Value;
}

impl Host {
    /// Every host.
    pub const ALL: [Host; 5] =
        [Host::Claude, Host::Codex, Host::Gemini, Host::Cursor, Host::Copilot];

    /// Its name on the command line and in the log: `claude`.
    pub fn name(self) -> &'static str {
        self.profile().name
    }

    /// The file in which the hook is registered for `project`.
    pub fn settings_file(self, project: &Path) -> PathBuf {
        project.join(self.profile().project_files[0])
    }

    /// The file in which the hook is registered for all projects. `None` if the user has no home.
    pub fn user_settings_file(self, context: &Context) -> Option<PathBuf> {
        Some(self.protocol().user_directory(context)?.join(self.profile().user_files[0]))
    }

    /// The directory whose settings the host reads when it starts in `directory`.
    #[doc(hidden)]
    pub fn settings_root<'a>(self, directory: &'a Path, context: &Context) -> &'a Path {
        if self.protocol().reads_repository_settings() {
            repository_top(directory, context)
        } else {
            directory
        }
    }

    /// Every file that can register or disable this host's hooks in `project`, weakest first.
    #[doc(hidden)]
    pub fn all_settings_files(self, project: &Path, context: &Context) -> Vec<PathBuf> {
        self.files_for(self.settings_root(project, context), project, context)
    }

    /// The user's files, those of the `outer` and the `inner` directory, and the machine's.
    pub(super) fn files_for(self, outer: &Path, inner: &Path, context: &Context) -> Vec<PathBuf> {
        let Profile { user_files, project_files, .. } = self.profile();
        let user = self.protocol().user_directory(context);
        let mut files = Vec::new();
        for (directory, names) in [
            (user.as_deref(), user_files),
            ((outer != inner).then_some(outer), project_files),
            (Some(inner), project_files),
        ] {
            files.extend(names.iter().filter_map(|name| Some(directory?.join(name))));
        }
        files.extend(self.protocol().system_file());
        files
    }

    /// Who sent `payload`. Cursor and Copilot also run the hooks in Claude Code's settings.
    pub(super) fn of(payload: &Payload) -> Host {
        let event = payload.hook_event_name.get();
        if payload.cursor_version.is_some() || event.is_some_and(cursor::is_own_event) {
            Host::Cursor
        } else if payload.turn_id.is_some() {
            Host::Codex
        } else if payload.camel_tool_name.get().is_some() || payload.camel_session_id.is_some() {
            Host::Copilot
        } else {
            match (event, payload.timestamp) {
                (Some("PreToolUse"), Some(_)) => Host::Copilot,
                (Some("BeforeTool"), _) | (_, Some(_)) => Host::Gemini,
                _ => Host::Claude,
            }
        }
    }

    pub(super) fn protocol(self) -> &'static dyn Protocol {
        match self {
            Host::Claude => &claude::Claude,
            Host::Codex => &codex::Codex,
            Host::Gemini => &gemini::Gemini,
            Host::Cursor => &cursor::Cursor,
            Host::Copilot => &copilot::Copilot,
        }
    }

    pub(super) fn profile(self) -> &'static Profile {
        self.protocol().profile()
    }
}

/// The product's name: `Claude Code`.
impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.profile().title)
    }
}

/// A name that no [`Host`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the hosts are {}", Host::ALL.map(Host::name).join(", "))]
#[non_exhaustive]
pub struct UnknownHost;

impl FromStr for Host {
    type Err = UnknownHost;

    fn from_str(name: &str) -> Result<Host, UnknownHost> {
        Host::ALL.into_iter().find(|host| host.name() == name).ok_or(UnknownHost)
    }
}

/// The absolute path in the environment variable `name`.
pub(super) fn directory_in(name: &str, context: &Context) -> Option<PathBuf> {
    context.world().variable(name).map(PathBuf::from).filter(|path| path.has_root())
}

/// The index of the last of `settings` with a switch at `pointer`, if it is set to `position`.
fn strongest(settings: &[&Value], pointer: &str, position: bool) -> Option<usize> {
    let index = settings.iter().rposition(|file| file.pointer(pointer).is_some())?;
    (settings[index].pointer(pointer)? == position).then_some(index)
}

fn kind_of(name: &str, tools: &[(&str, Tool)]) -> Option<Tool> {
    tools.iter().find(|(known, _)| *known == name).map(|&(_, tool)| tool)
}

pub(super) fn read_call(
    tools: &[(&str, Tool)],
    name: Option<&str>,
    input: &Input,
    context: &mut Context,
) -> Result<(String, Action), String> {
    let name = name.ok_or("it names no tool")?;
    let action = kind_of(name, tools).map_or(Ok(Action::Other), |tool| tool.action(input, context));
    Ok((name.into(), action.map_err(|lack| format!("its {name} call has no {lack}"))?))
}
