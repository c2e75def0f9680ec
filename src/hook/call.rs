//! A tool call that a host is about to make.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Host;
use super::payload::Payload;
use crate::call::Call;
use crate::policy::{Action, Caller, Policy, Request, Verdict};
use crate::scan::{Command, Scan};
use crate::world::Context;

/// A tool call, and where it is made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolCall {
    /// Who asks.
    pub host: Host,
    /// What the agent is about to do.
    pub request: Request,
    /// Where the call starts. For Codex, which does not say, it is where the session started.
    pub context: Context,
    /// The directory in which the host started.
    pub project: PathBuf,
}

impl ToolCall {
    /// `context` is in the payload's directory. The error says what the payload lacks.
    pub(super) fn read(
        host: Host,
        payload: &Payload,
        project: &Path,
        mut context: Context,
    ) -> Result<ToolCall, String> {
        let (tool, action) = host.protocol().call(payload, &mut context)?;
        let caller =
            if host.protocol().is_subagent(payload) { Caller::Subagent } else { Caller::Main };
        let mut request = Request::new(tool, action).by(caller);
        request.agent_type = payload.agent_type.get().map(String::from);
        Ok(ToolCall { host, request, context, project: project.into() })
    }

    /// What the call does, whichever tool it is for.
    ///
    /// | Tool | Its scan has |
    /// |---|---|
    /// | A shell | What [`scan`](crate::scan()) gives. Where the host withholds the directory, a push is in an unknown one. |
    /// | PowerShell | The commands that are plain to see, and a gap for the rest. The tree and the spans are those of a translation into bash. |
    /// | A file tool | One command without a program, whose effects are the tool's |
    /// | Any other | Nothing |
    pub fn scan(&self) -> Scan {
        let scan = self.request.scan(&self.context);
        self.with_pushes_anywhere(&scan, |context| self.request.scan(context)).unwrap_or(scan)
    }

    /// What `policy` makes of the call.
    pub fn judge(&self, policy: &Policy) -> Option<Verdict> {
        let text = match &self.request.action {
            Action::Shell(text) if self.host.protocol().withholds_directory() => text,
            _ => return policy.decide(&self.request, &self.context),
        };
        let scan = policy.scan(text, &self.context);
        let here = policy.decide_scan(&self.request, &scan);
        let anywhere = self.with_pushes_anywhere(&scan, |context| policy.scan(text, context));
        // A policy that lets the unknown pass still stops what it would in the likeliest directory.
        let Some(verdict) = anywhere.and_then(|scan| policy.decide_scan(&self.request, &scan))
        else {
            return here;
        };
        // The advice covers the directory, so the message is better spent on any other doubt.
        let other =
            here.filter(|it| it.unknown && verdict.unknown && it.decision == verdict.decision);
        Some(self.with_advice(other.unwrap_or(verdict)))
    }

    /// An agent that did name a directory to its tool has to learn why that was not enough.
    fn with_advice(&self, mut verdict: Verdict) -> Verdict {
        if verdict.unknown {
            verdict.message += &format!(
                "\n{} does not tell hooks where a command runs. Write `git -C {} push <remote> <branch>`, if that is the repository.",
                self.host,
                self.context.start()
            );
        }
        verdict
    }

    /// `scan` with its pushes as they are from an unknown directory, if the host withholds it.
    ///
    /// The other commands stay in the session's directory, where nearly all of them run. Otherwise
    /// every relative path and every task would be unknown, on a host that cannot ask.
    fn with_pushes_anywhere(
        &self,
        scan: &Scan,
        rescan: impl FnOnce(&Context) -> Scan,
    ) -> Option<Scan> {
        if !self.host.protocol().withholds_directory() || !scan.commands.iter().any(is_push) {
            return None;
        }
        let nowhere = self.context.clone().in_unknown_directory();
        let pushes: Vec<_> = rescan(&nowhere).commands.into_iter().filter(is_push).collect();
        let place = |command: &Command| (command.span, command.argv().len(), command.via().len());
        let seen: HashSet<_> = pushes.iter().map(place).collect();
        let mut merged = scan.clone();
        merged.commands.retain(|command| !(is_push(command) && seen.contains(&place(command))));
        // What is left was reached through a file that only the session's directory shows.
        for push in merged.commands.iter_mut().filter(|command| is_push(command)) {
            let call = Arc::new(Call { cwd: nowhere.start().clone(), ..Call::clone(&push.call) });
            *push =
                Command::new(call, push.span, push.chain.clone(), push.role, push.doubt.clone());
        }
        merged.commands.extend(pushes);
        Some(merged)
    }
}

fn is_push(command: &Command) -> bool {
    command.push().is_some()
}
