//! What an agent is about to do.

use std::fmt;

use super::Search;
use crate::fs::effect::Effect;
use crate::scan::{Command, Scan};
use crate::world::{Context, Dialect};

/// One tool call, in terms that are the same for every host.
///
/// ```
/// use cmdscan::policy::{Caller, Request};
///
/// let request = Request::shell("git push").by(Caller::Subagent).of_type("reviewer");
/// assert_eq!(request.tool, "Bash");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The host's name for the tool, which a rule's `tool` is compared with.
    pub tool: String,
    /// What the call does.
    pub action: Action,
    /// Who makes it.
    pub caller: Caller,
    /// The kind of agent, if the host says. The main agent may have one too.
    pub agent_type: Option<String>,
    /// What a host's search tool looks through, beyond the paths that it names.
    pub(crate) searches: Vec<Search>,
}

/// What a tool call does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// It runs this text in a POSIX shell, or in another that reads it the same.
    Shell(String),
    /// It runs this text in PowerShell.
    PowerShell(String),
    /// It reads, writes or deletes these absolute paths.
    Files(Vec<Effect>),
    /// Nothing is known but the tool's name.
    Other,
}

/// Who makes a tool call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Caller {
    /// The agent that the person talks to.
    #[default]
    Main,
    /// An agent that another one started.
    Subagent,
}

impl Request {
    /// A call of `tool` by the main agent.
    pub fn new(tool: impl Into<String>, action: Action) -> Request {
        Request {
            tool: tool.into(),
            action,
            caller: Caller::Main,
            agent_type: None,
            searches: Vec::new(),
        }
    }

    /// A call of the tool `Bash` by the main agent.
    pub fn shell(command: impl Into<String>) -> Request {
        Request::new("Bash", Action::Shell(command.into()))
    }

    /// The same call by another caller.
    #[must_use]
    pub fn by(self, caller: Caller) -> Request {
        Request { caller, ..self }
    }

    /// The same call by an agent of this type.
    #[must_use]
    pub fn of_type(self, agent_type: impl Into<String>) -> Request {
        Request { agent_type: Some(agent_type.into()), ..self }
    }

    /// What it does, for queries.
    pub(crate) fn scan(&self, context: &Context) -> Scan {
        match &self.action {
            Action::PowerShell(text) => {
                crate::scan(text, &context.clone().with_dialect(Dialect::PowerShell))
            }
            Action::Files(effects) => {
                let commands =
                    vec![Command::of_file_tool(&self.tool, effects, &self.searches, context)];
                Scan { commands, ..crate::scan("", context) }
            }
            Action::Shell(_) | Action::Other => crate::scan(self.text(), context),
        }
    }

    /// The text that it runs, if any.
    pub(crate) fn text(&self) -> &str {
        match &self.action {
            Action::Shell(text) | Action::PowerShell(text) => text,
            Action::Files(_) | Action::Other => "",
        }
    }
}

impl Caller {
    /// The name that a policy gives it.
    pub fn code(self) -> &'static str {
        match self {
            Caller::Main => "main",
            Caller::Subagent => "subagent",
        }
    }
}

impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}
