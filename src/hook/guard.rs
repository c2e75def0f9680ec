//! The hook program: its options, its input and its output.

use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;

use super::exchange::{Check, Exchange};
use super::failure::Failure;
use super::payload::{self, Payload};
use super::{Host, Logging, Reply, ToolCall, deadline};
use crate::policy::{Verdict, repository_top};
use crate::world::{Context, System};

/// A hook program. The [module's page](super) has two whole ones.
#[derive(Clone, Debug, Default)]
pub struct Hook {
    pub(super) host: Option<Host>,
    pub(super) policy_file: Option<PathBuf>,
    pub(super) directory: Option<PathBuf>,
    pub(super) logging: Logging,
    usage_error: Option<String>,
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

    /// Sets what goes to the user's [`Log`](super::Log).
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
    ///
    /// Most hosts let a call through when its hook times out. So if there is no answer after 2.5
    /// seconds, another thread replies that the call cannot be checked, and **ends the process**.
    pub fn run(&self) -> ExitCode {
        self.serve(read_input, None).send()
    }

    /// Answers the payload on standard input by `check`, which gives `None` for no opinion.
    ///
    /// It has the same deadline as [`Hook::run`].
    pub fn run_with(&self, check: impl Fn(&ToolCall) -> Option<Verdict>) -> ExitCode {
        self.serve(read_input, Some(&check)).send()
    }

    /// As [`Hook::run_with`], deadline included, for a program that has read the payload itself and
    /// will [send](Reply::send) the reply.
    pub fn answer_in_time(
        &self,
        payload: Vec<u8>,
        check: impl Fn(&ToolCall) -> Option<Verdict>,
    ) -> Reply {
        self.serve(|| payload, Some(&check))
    }

    /// The policy's reply to `payload`, for a hook process that has `context`. It has no deadline.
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

    /// The files that an agent could change to be rid of the hook: this program, the plugin that
    /// started it, and the settings of every host, since one host runs another's hooks.
    ///
    /// [`Hook::run`] protects them. A check of your own can pass them to
    /// [`Policy::protect`](crate::policy::Policy::protect).
    pub fn own_files(project: &Path, context: &Context) -> Vec<PathBuf> {
        let top = repository_top(project, context);
        let settings = Host::ALL.iter().flat_map(|host| host.files_for(top, project, context));
        let plugin = context.directory_in("CLAUDE_PLUGIN_ROOT").into_iter().flat_map(|root| {
            ["hooks/hooks.json", ".claude-plugin/plugin.json"].map(|file| root.join(file))
        });
        settings.chain(plugin).chain(std::env::current_exe()).collect()
    }

    fn serve(&self, read: impl FnOnce() -> Vec<u8>, check: Option<Check>) -> Reply {
        let payload = Arc::new(OnceLock::new());
        let (hook, received) = (self.clone(), payload.clone());
        let give_up = move |logs: bool| {
            let hook = if logs { hook.clone() } else { hook.clone().with_logging(Logging::Off) };
            let text =
                received.get().map_or_else(Default::default, |it: &Vec<u8>| it.to_str_lossy());
            let payload = payload::parse(&text).unwrap_or_default();
            Exchange::new(&hook, &payload, &process_context()).fail(&Failure::Deadline, None)
        };
        let answer =
            || self.respond(payload.get_or_init(read), &process_context().remembering(), check);
        deadline::race(answer, give_up)
    }

    fn respond(&self, payload: &[u8], context: &Context, check: Option<Check>) -> Reply {
        let text = payload.to_str_lossy();
        let parsed = payload::parse(&text);
        let unreadable = Payload::default();
        let exchange = Exchange::new(self, parsed.as_ref().unwrap_or(&unreadable), context);
        let reply = match (&self.usage_error, &parsed) {
            (Some(cause), _) => Err(Failure::Usage(cause.clone())),
            (None, Err(cause)) => Err(Failure::Payload(cause.clone())),
            (None, Ok(_)) => panic::catch_unwind(AssertUnwindSafe(|| exchange.answer(check)))
                .unwrap_or_else(|panic| Err(Failure::of_panic(&*panic))),
        };
        reply.unwrap_or_else(|failure| exchange.fail(&failure, None))
    }
}

fn read_input() -> Vec<u8> {
    const USUAL_PAYLOAD_BYTES: usize = 8 << 10;
    let mut payload = Vec::with_capacity(USUAL_PAYLOAD_BYTES);
    // What was read before an error is not valid JSON, and is answered as such.
    let _ = io::stdin().read_to_end(&mut payload);
    payload
}

fn process_context() -> Context {
    // The agent may have removed this directory. The payload names its own.
    Context::current().unwrap_or_else(|_| Context::new(System::new()))
}
