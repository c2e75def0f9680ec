//! What the hook writes back.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::Value;

use crate::policy::Decision;

/// The hook's answer, in one host's format.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// For standard output.
    pub stdout: String,
    /// For standard error.
    pub stderr: String,
    /// The exit status.
    pub status: u8,
}

/// What the hook has to say about a tool call, before a host's format is chosen.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Response<'a> {
    /// `None` leaves the call to the host. It is never `Warn`, and it is `Ask` or `Allow` only where
    /// the host acts on that.
    pub decision: Option<Decision>,
    /// For the agent.
    pub message: &'a str,
    /// For the agent too: what the rule says to do instead. The message has it as well.
    pub instead: Option<&'a str>,
    /// For the agent, if the call runs.
    pub warning: Option<&'a str>,
    /// For the person.
    pub notice: Option<&'a str>,
}

impl Reply {
    /// Writes the reply to this process's streams, and gives the status to exit with.
    pub fn send(&self) -> ExitCode {
        // A host that has closed the pipes is past telling.
        if !self.stdout.is_empty() {
            let _ = io::stdout().write_all(self.stdout.as_bytes());
        }
        if !self.stderr.is_empty() {
            let _ = io::stderr().write_all(self.stderr.as_bytes());
        }
        ExitCode::from(self.status)
    }

    /// One line for each object that has something to say, without its `null` members.
    pub(super) fn json(objects: impl IntoIterator<Item = Value>) -> Reply {
        let mut reply = Reply::default();
        for mut object in objects {
            let Some(members) = object.as_object_mut() else { continue };
            members.retain(|_, value| !value.is_null());
            if !members.is_empty() {
                reply.stdout += &format!("{object}\n");
            }
        }
        reply
    }
}
