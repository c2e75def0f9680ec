//! A hook whose check is written in a binding's language.

use std::io::{self, Read};
use std::time::Duration;

use cmdscan::hook::{Hook, Logging, ToolCall};
use cmdscan::policy::{Action, Decision, Verdict};
use cmdscan::{Context, System, printable};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{ErrorKind, Language, Result, Scan, read_options, verdict};

/// A host's tool call, with the payload that it came in.
pub struct Call {
    pub(crate) call: ToolCall,
    payload: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object of options")]
struct Options {
    host: Option<String>,
    log: Option<bool>,
}

impl Call {
    /// Reads the call in a host's `payload`.
    pub fn parse(payload: &str) -> Result<Call> {
        let context = Context::current().unwrap_or_else(|_| Context::new(System::new()));
        let call = ToolCall::parse(payload, &context).map_err(|cause| {
            ErrorKind::Value.because(format!("the hook payload cannot be read: {cause}"))
        })?;
        Ok(Call::new(call, payload))
    }

    fn new(call: ToolCall, payload: &str) -> Call {
        Call { call, payload: payload.trim_start_matches('\u{feff}').into() }
    }

    /// Who asks, where, and for what.
    pub fn describe(&self, language: Language) -> Value {
        let ToolCall { host, request, context, project, .. } = &self.call;
        let description = json!({
            "host": host.name(),
            "tool": request.tool,
            "command": self.command(),
            "caller": request.caller.code(),
            "agent_type": request.agent_type,
            "cwd": context.directory().map(|directory| directory.to_string_lossy()),
            "project": project.to_string_lossy(),
        });
        language.adapt(description, "")
    }

    /// The JSON that the host sent.
    pub fn payload(&self) -> &str {
        &self.payload
    }

    /// What the call does, whichever tool it is for.
    pub fn scan(&self) -> Scan {
        Scan { scan: self.call.scan(), text: self.command().unwrap_or_default().into() }
    }

    fn command(&self) -> Option<&str> {
        match &self.call.request.action {
            Action::Shell(text) | Action::PowerShell(text) => Some(text),
            _ => None,
        }
    }
}

/// Answers the payload on standard input, and gives the status to exit with.
///
/// `check` gives a list of verdicts, of which the strictest counts. A string in the list describes
/// an exception. The options are `host` and `log`.
pub fn run_hook(options: &Value, check: impl Fn(Call) -> Value) -> u8 {
    // An exception here would end the hook with a status that most hosts take for no objection.
    let hook = configure(options).unwrap_or_else(|it| Hook::new().with_usage_error(it.message));
    let payload = read_input();
    let text = String::from_utf8_lossy(&payload).into_owned();
    let reply = hook.answer_in_time(payload, |call| {
        let outcomes = check(Call::new(call.clone(), &text));
        let verdicts = outcomes.as_array().into_iter().flatten().map(|outcome| match outcome {
            Value::String(exception) => failure(exception),
            form => verdict::from_json(form).unwrap_or_else(|error| failure(&error.message)),
        });
        // Of equals, `max_by_key` takes the last.
        verdicts.rev().max_by_key(|verdict| (verdict.decision, !verdict.unknown))
    });
    reply.send();
    reply.status
}

fn configure(options: &Value) -> Result<Hook> {
    let Options { host, log } = read_options(options)?;
    let host = host.map(|name| name.parse()).transpose().map_err(|it| ErrorKind::Value.because(it));
    let hook = host?.into_iter().fold(Hook::new(), Hook::for_host);
    Ok(if log == Some(false) { hook.with_logging(Logging::Off) } else { hook })
}

fn failure(cause: &str) -> Verdict {
    let message = format!("This cannot be checked, because the hook failed: {}", printable(cause));
    let mut verdict = Verdict::new(Decision::Ask, "hook-error", message);
    (verdict.unknown, verdict.hits[0].unknown) = (true, true);
    verdict
}

/// All of standard input, which Node may have made non-blocking.
fn read_input() -> Vec<u8> {
    let mut payload = Vec::new();
    // What was read before any other error is not valid JSON, and is answered as such.
    while io::stdin()
        .read_to_end(&mut payload)
        .is_err_and(|it| it.kind() == io::ErrorKind::WouldBlock)
    {
        std::thread::sleep(Duration::from_millis(1));
    }
    payload
}
