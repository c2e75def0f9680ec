//! A tool call that a host is about to make.

use std::path::PathBuf;

use super::payload::{self, Payload};
use super::{Host, snapshot};
use crate::policy::{Action, Caller, Policy, Request, Verdict};
use crate::scan::Scan;
use crate::world::Context;

/// A tool call, and where it is made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolCall {
    /// Who asks.
    pub host: Host,
    /// What the agent is about to do.
    pub request: Request,
    /// Where the call starts.
    pub context: Context,
    /// The directory in which the host started.
    pub project: PathBuf,
}

impl ToolCall {
    /// Reads the call in a host's `payload`, as a hook process that has `context` would.
    ///
    /// The error says what is wrong with the payload.
    pub fn parse(payload: &str, context: &Context) -> Result<ToolCall, String> {
        let payload = payload::parse(payload)?;
        ToolCall::read(Host::of(&payload), &payload, context)
    }

    pub(super) fn read(
        host: Host,
        payload: &Payload,
        process: &Context,
    ) -> Result<ToolCall, String> {
        let (project, mut context) = host.places(payload, process);
        let request = host.protocol().request(payload, &mut context)?;
        if host == Host::Claude
            && matches!(request.action, Action::Shell(_))
            && request.tool != "PowerShell"
            && let Some(settings) = host.protocol().user_directory(&context)
        {
            context = snapshot::apply(&settings, context);
        }
        let caller = if payload.is_from_subagent() { Caller::Subagent } else { Caller::Main };
        let mut request = request.by(caller);
        request.agent_type =
            payload.agent_type.get().or(payload.camel_agent_type.get()).map(String::from);
        Ok(ToolCall { host, request, context, project })
    }

    /// What the call does, whichever tool it is for.
    ///
    /// | Tool | Its scan has |
    /// |---|---|
    /// | A shell | What [`scan`](crate::scan()) gives. |
    /// | PowerShell | The scan of its text, as PowerShell. |
    /// | A file tool | One command without a program, whose effects are the tool's |
    /// | Any other | Nothing |
    pub fn scan(&self) -> Scan {
        self.request.scan(&self.context)
    }

    /// What `policy` makes of the call.
    pub fn judge(&self, policy: &Policy) -> Option<Verdict> {
        policy.decide(&self.request, &self.context)
    }
}
