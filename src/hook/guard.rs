//! One run of the hook, from payload to reply.

use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bstr::ByteSlice;

use super::failure::{self, Failure};
use super::hosts::Event;
use super::log::{Log, Logging, Record};
use super::payload::{Payload, parse_object};
use super::reply::{Reply, Response};
use super::{Host, ToolCall};
use crate::policy::{Decision, Policy, PolicyError, Verdict, repository_top};
use crate::world::{Context, System};

/// A hook program. The [module's page](super) has two whole ones.
#[derive(Clone, Debug, Default)]
pub struct Hook {
    host: Option<Host>,
    policy_file: Option<PathBuf>,
    directory: Option<PathBuf>,
    logging: Logging,
    usage_error: Option<String>,
}

/// A caller's own check, in place of a policy.
type Check<'a> = &'a dyn Fn(&ToolCall) -> Option<Verdict>;

/// One payload, and what is known about its sender.
struct HookCall<'a> {
    /// Whose format the reply has.
    host: Host,
    /// Whose format the payload has.
    sender: Host,
    payload: &'a Payload<'a>,
    /// In the payload's directory.
    context: Context,
    project: PathBuf,
    policy_file: Option<PathBuf>,
    logging: Logging,
}

impl Hook {
    /// A hook that tells the host by its payload, and follows the user's and the project's policy.
    pub fn new() -> Hook {
        Hook::default()
    }

    /// Takes every payload to be from `host`.
    #[must_use]
    pub fn for_host(self, host: Host) -> Hook {
        Hook { host: Some(host), ..self }
    }

    /// Follows this policy alone. A relative path starts at the project, if the host names one.
    #[must_use]
    pub fn with_policy_file(self, file: impl Into<PathBuf>) -> Hook {
        Hook { policy_file: Some(file.into()), ..self }
    }

    /// Acts as if this process had started in `directory`.
    #[must_use]
    pub fn in_directory(self, directory: impl Into<PathBuf>) -> Hook {
        Hook { directory: Some(directory.into()), ..self }
    }

    /// Sets what goes to the user's [`Log`].
    #[must_use]
    pub fn with_logging(self, logging: Logging) -> Hook {
        Hook { logging, ..self }
    }

    /// Judges nothing, and tells the host that the program's arguments are wrong.
    ///
    /// Exiting with an error instead would block every call on one host, and pass it on another.
    #[must_use]
    pub fn with_usage_error(self, cause: impl Into<String>) -> Hook {
        Hook { usage_error: Some(cause.into()), ..self }
    }

    /// Answers the payload on standard input by the policy.
    pub fn run(&self) -> ExitCode {
        self.serve(None)
    }

    /// Answers the payload on standard input by `check`, which gives `None` for no opinion.
    pub fn run_with(&self, check: impl Fn(&ToolCall) -> Option<Verdict>) -> ExitCode {
        self.serve(Some(&check))
    }

    /// The policy's reply to `payload`, for a hook process that has `context`.
    pub fn answer(&self, payload: &[u8], context: &Context) -> Reply {
        self.respond(payload, context, None)
    }

    /// As [`Hook::answer`], by `check`.
    pub fn answer_with(
        &self,
        payload: &[u8],
        context: &Context,
        check: impl Fn(&ToolCall) -> Option<Verdict>,
    ) -> Reply {
        self.respond(payload, context, Some(&check))
    }

    /// The files that an agent could change to be rid of the hook: this program, and the settings
    /// of every host, since one host runs another's hooks.
    ///
    /// [`Hook::run`] protects them. A check of your own can pass them to [`Policy::protect`].
    pub fn own_files(project: &Path, context: &Context) -> Vec<PathBuf> {
        let top = repository_top(project, context);
        let settings = Host::ALL.iter().flat_map(|host| host.files_for(top, project, context));
        settings.chain(std::env::current_exe()).collect()
    }

    fn serve(&self, check: Option<Check>) -> ExitCode {
        const USUAL_PAYLOAD_BYTES: usize = 8 << 10;
        let mut payload = Vec::with_capacity(USUAL_PAYLOAD_BYTES);
        // What was read before an error is not valid JSON, and is answered as such.
        let _ = io::stdin().read_to_end(&mut payload);
        // The agent may have removed this directory. The payload names its own.
        let context = Context::current().unwrap_or_else(|_| Context::new(System::new()));
        self.respond(&payload, &context.remembering(), check).send()
    }

    fn respond(&self, payload: &[u8], context: &Context, check: Option<Check>) -> Reply {
        let text = payload.to_str_lossy();
        let parsed = parse_object(&text);
        let unreadable = Payload::default();
        let hook_call = self.hook_call(parsed.as_ref().unwrap_or(&unreadable), context);
        let failure = match (&self.usage_error, &parsed) {
            (Some(cause), _) => Failure::Usage(cause.clone()),
            (None, Err(cause)) => Failure::Payload(cause.clone()),
            (None, Ok(_)) => {
                match panic::catch_unwind(AssertUnwindSafe(|| hook_call.answer(check))) {
                    Ok(Ok(reply)) => return reply,
                    Ok(Err(failure)) => failure,
                    Err(panic) => Failure::of_panic(&*panic),
                }
            }
        };
        hook_call.fail(&failure, None)
    }

    fn hook_call<'a>(&self, payload: &'a Payload, process: &Context) -> HookCall<'a> {
        let evident = Host::of(payload);
        let host = self.host.unwrap_or(evident);
        // A wrong name must not make every call look like an event of no concern.
        let sender = if host.protocol().event(payload) == Event::Other { evident } else { host };
        let process = self.directory.iter().fold(process.clone(), Context::in_directory);
        let context = payload.cwd.get().into_iter().fold(process.clone(), Context::in_directory);
        let named = sender.protocol().project(payload, &context);
        // Some hosts start the hook wherever the agent has gone since.
        let base = named.as_deref().or(process.directory()).unwrap_or(Path::new(""));
        let policy_file = self.policy_file.as_ref().map(|file| base.join(file));
        let project = named.or_else(|| context.directory().map(PathBuf::from)).unwrap_or_default();
        HookCall { host, sender, payload, context, project, policy_file, logging: self.logging }
    }
}

impl HookCall<'_> {
    fn answer(&self, check: Option<Check>) -> Result<Reply, Failure> {
        let protocol = self.host.protocol();
        match self.sender.protocol().event(self.payload) {
            Event::ToolCall => self.judge(check),
            Event::Start if check.is_none() => {
                let session_context =
                    self.policy().map_err(Failure::Policy)?.session_context(&self.context);
                Ok(session_context
                    .map_or_else(Reply::default, |text| protocol.brief(self.payload, &text, None)))
            }
            Event::Start => Ok(Reply::default()),
            Event::Other => match self.payload.hook_event_name.get() {
                Some(name)
                    if self.payload.tool_name.get().is_some() && !follows_the_check(name) =>
                {
                    Err(Failure::Payload(format!("`{name}` is not a known event")))
                }
                _ => Ok(protocol.reply(Response::default())),
            },
        }
    }

    fn judge(&self, check: Option<Check>) -> Result<Reply, Failure> {
        let call = ToolCall::read(self.sender, self.payload, &self.project, self.context.clone())
            .map_err(Failure::Payload)?;
        let call = ToolCall { host: self.host, ..call };
        let verdict = match check {
            Some(check) => check(&call),
            None => match self.by_policy(&call) {
                Ok(verdict) => verdict,
                Err(error) => return Ok(self.fail(&Failure::Policy(error), Some(&call))),
            },
        };
        let Some(verdict) = verdict else {
            return Ok(self.host.protocol().reply(Response::default()));
        };
        let decision = self.enforceable(verdict.decision);
        self.log(Some(decision), Some(&call), Ok(&verdict));
        let mut message = verdict.message;
        if decision != verdict.decision {
            message += "\nThis needs the user's consent, and they cannot be asked from here, so it is denied.";
        }
        let notice = verdict.notice.as_deref();
        Ok(self.host.protocol().reply(Response {
            decision: Some(decision),
            message: &message,
            notice,
        }))
    }

    fn by_policy(&self, call: &ToolCall) -> Result<Option<Verdict>, PolicyError> {
        let judge = |mut policy: Policy| {
            let (project, context) = (self.project.clone(), self.context.clone());
            policy.protect_with(move || Hook::own_files(&project, &context));
            call.judge(&policy)
        };
        // What the other file denies stays denied, or a stranger's broken one could turn the
        // user's denials into questions.
        self.policy().map(judge).or_else(|error| match judge(error.remainder()) {
            Some(verdict) if verdict.decision == Decision::Deny => Ok(Some(verdict)),
            _ => Err(error),
        })
    }

    fn fail(&self, failure: &Failure, call: Option<&ToolCall>) -> Reply {
        let (protocol, message) = (self.host.protocol(), failure.to_string());
        let mends = || match (failure, call) {
            (Failure::Policy(error), Some(call)) => failure::mends(call, error.path()),
            _ => false,
        };
        let event = self.sender.protocol().event(self.payload);
        let decision = match self.enforceable(Decision::Ask) {
            _ if event != Event::ToolCall => None,
            // With nobody to ask, this is the agent's only way out.
            Decision::Deny if mends() => None,
            decision => Some(decision),
        };
        self.log(decision, call, Err(failure));
        if event == Event::Start {
            return protocol.brief(self.payload, &message, Some(&message));
        }
        let notice = (decision != Some(Decision::Ask)).then_some(message.as_str());
        protocol.reply(Response { decision, message: &message, notice })
    }

    /// Where a question would reach nobody, it is a denial.
    fn enforceable(&self, decision: Decision) -> Decision {
        match decision {
            Decision::Ask if !self.host.protocol().can_ask(self.payload) => Decision::Deny,
            decision => decision,
        }
    }

    fn policy(&self) -> Result<Policy, PolicyError> {
        match &self.policy_file {
            Some(file) => Policy::load(file, &self.project, &self.context),
            None => Policy::discover(&self.project, &self.context),
        }
    }

    fn log(
        &self,
        answer: Option<Decision>,
        call: Option<&ToolCall>,
        about: Result<&Verdict, &Failure>,
    ) {
        let HookCall { host, project, logging, .. } = self;
        if let Some(log) = Log::of_user(&self.context).filter(|_| logging.is_on(&self.context)) {
            // A failure to log never changes a decision.
            let _ =
                log.append(&Record { host: *host, project, answer, call, about }.entries(*logging));
        }
    }
}

/// Whether an event about a tool call is one of those that come after the hook has had its say.
fn follows_the_check(event: &str) -> bool {
    let event = event.to_ascii_lowercase();
    ["post", "after", "permission"].iter().any(|stage| event.starts_with(stage))
}
