//! The agents that the hook speaks to. Each has a file with its tools, settings and reply format.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod protocol;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub(super) use self::protocol::{Event, Profile, Protocol, Scheduling};
use super::payload::{Input, Payload};
use crate::platform;
use crate::policy::{Action, Request, repository_top};
use crate::world::Context;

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
    /// opencode, through the plugin that `cmdscan install` writes.
    Opencode,
}

impl Host {
    /// Every host.
    pub const ALL: [Host; 6] =
        [Host::Claude, Host::Codex, Host::Gemini, Host::Cursor, Host::Copilot, Host::Opencode];

    /// Its name on the command line and in the log: `claude`.
    pub fn name(self) -> &'static str {
        self.profile().name
    }

    /// Its names for the shell and file tools that the hook understands, the usual shell first.
    pub fn tools(self) -> impl Iterator<Item = &'static str> {
        self.profile().tools.iter().map(|(name, _)| *name)
    }

    /// The events at which it asks a hook about a tool call.
    pub fn tool_events(self) -> &'static [&'static str] {
        self.profile().tool_events
    }

    /// The event at which it takes an approval, if it has one for that alone.
    pub fn permission_event(self) -> Option<&'static str> {
        self.profile().permission_event
    }

    /// The event at which it takes a warning for the agent, if that is after the call has run.
    pub fn warning_event(self) -> Option<&'static str> {
        self.profile().warning_event
    }

    /// Whether an `allow` can spare the person one of its prompts.
    pub fn takes_approvals(self) -> bool {
        self.profile().can_approve || self.permission_event().is_some()
    }

    /// The variable in which it tells a hook the directory that it started in.
    pub fn project_variable(self) -> Option<&'static str> {
        self.profile().project_variable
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
    pub fn settings_root<'a>(self, directory: &'a Path, context: &Context) -> &'a Path {
        let reads_top = self.profile().reads_repository_settings;
        if reads_top { repository_top(directory, context) } else { directory }
    }

    /// Every file that can register or disable this host's hooks in `project`, weakest first.
    ///
    /// A path without a file extension, or with `.d`, is a directory whose `*.json` files count.
    pub fn all_settings_files(self, project: &Path, context: &Context) -> Vec<PathBuf> {
        self.files_for(self.settings_root(project, context), project, context)
    }

    /// The user's files, those of the `outer` and the `inner` directory, and the machine's.
    pub(super) fn files_for(self, outer: &Path, inner: &Path, context: &Context) -> Vec<PathBuf> {
        let profile = self.profile();
        let [linux, macos, windows] = profile.system_directory;
        let system = platform::system_directory(linux, macos, windows);
        let user = self.protocol().user_directory(context);
        let mut files = Vec::new();
        for (directory, names) in [
            (Some(&*system), profile.default_files),
            (user.as_deref(), profile.user_files),
            ((outer != inner).then_some(outer), profile.project_files),
            (Some(inner), profile.project_files),
            (Some(&*system), profile.managed_files),
        ] {
            files.extend(names.iter().filter_map(|name| Some(directory?.join(name))));
        }
        files
    }

    /// Who sent `payload`. Cursor and Copilot also run the hooks in Claude Code's settings.
    pub(super) fn of(payload: &Payload) -> Host {
        let event = payload.hook_event_name.get();
        if payload.cursor_version.is_some() || event == Some(cursor::SHELL_EVENT) {
            Host::Cursor
        } else if payload.turn_id.is_some() {
            Host::Codex
        } else if payload.camel_tool_name.get().or(payload.camel_session_id.get()).is_some() {
            Host::Copilot
        } else {
            // Of those that use Claude Code's field names, these two add a time stamp.
            match (event, payload.timestamp, payload.transcript_path) {
                (Some(opencode::TOOL_EVENT), ..) => Host::Opencode,
                (Some("BeforeTool" | "AfterTool"), ..) => Host::Gemini,
                (Some("PreToolUse"), Some(_), _) | (_, Some(_), None) => Host::Copilot,
                (_, Some(_), Some(_)) => Host::Gemini,
                _ => Host::Claude,
            }
        }
    }

    /// The project, and the context in which the call in `payload` starts.
    pub(super) fn places(self, payload: &Payload, process: &Context) -> (PathBuf, Context) {
        let context = payload.cwd.get().into_iter().fold(process.clone(), Context::in_directory);
        let project = self.protocol().project(payload, process);
        (project.or_else(|| context.directory().map(PathBuf::from)).unwrap_or_default(), context)
    }

    /// A call of this host's tool `name`. `context` moves to the directory that `input` names.
    fn request(
        self,
        name: Option<&str>,
        input: &Input,
        context: &mut Context,
    ) -> Result<Request, String> {
        let name = name.ok_or("it names no tool")?;
        let Some((_, tool)) = self.profile().tools.iter().find(|(known, _)| *known == name) else {
            return Ok(Request::new(name, Action::Other));
        };
        tool.request(name, input, self.protocol(), context)
    }

    pub(super) fn protocol(self) -> &'static dyn Protocol {
        match self {
            Host::Claude => &claude::Claude,
            Host::Codex => &codex::Codex,
            Host::Gemini => &gemini::Gemini,
            Host::Cursor => &cursor::Cursor,
            Host::Copilot => &copilot::Copilot,
            Host::Opencode => &opencode::Opencode,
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
