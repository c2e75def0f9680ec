//! From one payload to its reply.

use std::path::{Path, PathBuf};

use super::failure::{self, Failure};
use super::hosts::Event;
use super::log::{Log, Record};
use super::payload::Payload;
use super::pending::Pending;
use super::reply::{Reply, Response};
use super::{Hook, Host, ToolCall, warnings};
use crate::policy::{Decision, Policy, PolicyError, Verdict};
use crate::world::Context;

/// An embedder's own check, in place of a policy.
pub(super) type Check<'a> = &'a dyn Fn(&ToolCall) -> Option<Verdict>;

/// One payload, and what is known about its sender.
pub(super) struct Exchange<'a> {
    hook: &'a Hook,
    /// Whose format the reply has.
    host: Host,
    /// Whose format the payload has.
    sender: Host,
    payload: &'a Payload<'a>,
    /// In the hook's own directory.
    process: Context,
    /// In the payload's directory.
    context: Context,
    project: PathBuf,
}

impl<'a> Exchange<'a> {
    pub fn new(hook: &'a Hook, payload: &'a Payload, process: &Context) -> Exchange<'a> {
        let evident = Host::of(payload);
        let host = hook.host.unwrap_or(evident);
        // A wrong `--host` must not make every call look like an event of no concern.
        let sender = if host.protocol().event(payload) == Event::Other { evident } else { host };
        let process = hook.directory.iter().fold(process.clone(), Context::in_directory);
        let (project, context) = sender.places(payload, &process);
        Exchange { hook, host, sender, payload, process, context, project }
    }

    pub fn answer(&self, check: Option<Check>) -> Result<Reply, Failure> {
        let (protocol, payload) = (self.host.protocol(), self.payload);
        let reply = |text: String| protocol.session_context(payload, &text, None);
        let tell = |text: Option<String>| Ok(text.map(reply).unwrap_or_default());
        match self.sender.protocol().event(payload) {
            Event::ToolCall => self.judge(check),
            Event::PermissionRequest => self.judge_permission(check),
            Event::ToolResult => {
                tell(payload.session().and_then(|it| warnings::take(it, &self.context)))
            }
            Event::Start if check.is_none() => {
                tell(self.policy().map_err(Failure::Policy)?.session_context(&self.context))
            }
            Event::Start => Ok(Reply::default()),
            Event::Other => match payload.hook_event_name.get() {
                Some(name) if payload.tool_name.get().is_some() && !follows_the_check(name) => {
                    Err(Failure::Payload(format!("`{name}` is not a known event")))
                }
                _ => Ok(protocol.reply(Response::default())),
            },
        }
    }

    fn judge(&self, check: Option<Check>) -> Result<Reply, Failure> {
        let (call, pending) = self.read_call()?;
        let verdict = match self.verdict(&call, check) {
            Ok(verdict) => verdict,
            Err(error) => return Ok(self.fail(&Failure::Policy(error), Some(&call))),
        };
        let decision = verdict.as_ref().and_then(|verdict| self.enforceable(verdict.decision));
        if let (Some(pending), Some(Decision::Deny)) = (&pending, decision) {
            pending.withdraw();
        }
        let Some(verdict) = verdict else {
            return Ok(self.host.protocol().reply(Response::default()));
        };
        let mut warning = verdict.warning.as_deref().filter(|_| decision != Some(Decision::Deny));
        if let (Some(text), Some(_)) = (warning, self.host.warning_event()) {
            let keep = |session: &&str| warnings::keep(session, text, &self.context).is_ok();
            warning = self.payload.session().filter(keep).and(warning);
        }
        self.log(decision.or(warning.and(Some(Decision::Warn))), Some(&call), Ok(&verdict));
        let mut message = verdict.message;
        if decision > Some(verdict.decision) {
            message += "\nThis needs the user's consent, and they cannot be asked from here, so it is denied.";
        }
        if pending.is_some_and(|it| it.follows_others) && verdict.decision > Decision::Warn {
            message += "\nThis was judged together with another call that may not have run yet. If that call is the cause, wait for its result first.";
        }
        let (instead, notice) =
            (decision.and(verdict.instead.as_deref()), verdict.notice.as_deref());
        let response = Response { decision, message: &message, instead, warning, notice };
        Ok(self.host.protocol().reply(response))
    }

    /// Approves or denies in the person's place. Warnings were given at the call's own event.
    fn judge_permission(&self, check: Option<Check>) -> Result<Reply, Failure> {
        let (call, _) = self.read_call()?;
        let verdict = self.verdict(&call, check);
        let decides = |it: &Verdict| matches!(it.decision, Decision::Allow | Decision::Deny);
        let Some(mut verdict) = verdict.map_err(Failure::Policy)?.filter(decides) else {
            return Ok(Reply::default());
        };
        let decision = Some(verdict.decision);
        verdict.hits.retain(|hit| Some(hit.decision) == decision);
        self.log(decision, Some(&call), Ok(&verdict));
        let response = Response { decision, message: &verdict.message, ..Response::default() };
        Ok(self.sender.protocol().permission_reply(response))
    }

    /// The call, set to be judged after the other calls of its turn.
    fn read_call(&self) -> Result<(ToolCall, Option<Pending>), Failure> {
        let call = ToolCall::read(self.sender, self.payload, &self.process);
        let mut call = call.map_err(Failure::Payload)?;
        let pending = self.payload.session().and_then(|session| Pending::join(session, &mut call));
        Ok((ToolCall { host: self.host, ..call }, pending))
    }

    fn verdict(
        &self,
        call: &ToolCall,
        check: Option<Check>,
    ) -> Result<Option<Verdict>, PolicyError> {
        if let Some(check) = check {
            return Ok(check(call));
        }
        let judge = |mut policy: Policy| {
            let (project, context) = (self.project.clone(), self.context.clone());
            policy.protect_with(move || Hook::own_files(&project, &context));
            call.judge(&policy)
        };
        // While one policy file is broken, what the rest denies stays denied. Otherwise a cloned
        // project's broken file could turn the user's denials into questions.
        self.policy().map(judge).or_else(|error| match judge(error.remainder()) {
            Some(verdict) if verdict.decision == Decision::Deny => Ok(Some(verdict)),
            _ => Err(error),
        })
    }

    /// Logs `failure`, and gives the reply that reports it.
    pub fn fail(&self, failure: &Failure, call: Option<&ToolCall>) -> Reply {
        let (protocol, message) = (self.host.protocol(), failure.to_string());
        let repairs_policy = || match (failure, call) {
            (Failure::Policy(error), Some(call)) => {
                error.repairable_file().is_some_and(|file| failure::only_repairs(call, file))
            }
            _ => false,
        };
        let event = self.sender.protocol().event(self.payload);
        let decision = match self.enforceable(Decision::Ask) {
            _ if event != Event::ToolCall => None,
            // With nobody to ask, this is the agent's only way out.
            Some(Decision::Deny) if repairs_policy() => None,
            decision => decision,
        };
        self.log(decision, call, Err(failure));
        if event == Event::Start {
            return protocol.session_context(self.payload, &message, Some(&message));
        }
        let notice = (decision != Some(Decision::Ask)).then_some(message.as_str());
        protocol.reply(Response { decision, message: &message, notice, ..Response::default() })
    }

    /// What the host can be told of `decision`. A question that would reach nobody is a denial.
    fn enforceable(&self, decision: Decision) -> Option<Decision> {
        match decision {
            Decision::Ask if !self.host.protocol().can_ask(self.payload) => Some(Decision::Deny),
            Decision::Allow if !self.host.profile().can_approve => None,
            Decision::Warn => None,
            decision => Some(decision),
        }
    }

    fn policy(&self) -> Result<Policy, PolicyError> {
        let Some(file) = &self.hook.policy_file else {
            return Policy::discover(&self.project, &self.context);
        };
        // Some hosts start the hook wherever the agent has gone since, so the project comes first.
        let project = self.sender.protocol().project(self.payload, &self.process);
        let base = project.as_deref().or(self.process.directory()).unwrap_or(Path::new(""));
        Policy::load(&base.join(file), &self.project, &self.context)
    }

    fn log(
        &self,
        answer: Option<Decision>,
        call: Option<&ToolCall>,
        about: Result<&Verdict, &Failure>,
    ) {
        let (logging, project) = (self.hook.logging, &self.project);
        if let Some(log) = Log::of_user(&self.context).filter(|_| logging.is_on(&self.context)) {
            let session = self.payload.session();
            let record = Record { host: self.host, session, project, answer, call, about };
            // A failure to log never changes a decision.
            let _ = log.append(&record.entries(logging));
        }
    }
}

/// Whether an event about a tool call comes after the hook has had its say, as `PostToolUse` does.
fn follows_the_check(event: &str) -> bool {
    let event = event.to_ascii_lowercase();
    ["post", "after", "permission"].iter().any(|stage| event.starts_with(stage))
}
