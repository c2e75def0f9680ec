//! What keeps the hook from judging a call.

use std::any::Any;
use std::fmt;
use std::path::Path;

use super::ToolCall;
use super::deadline::DEADLINE;
use crate::fs::effect::{Access, Effect};
use crate::policy::{Action, PolicyError};
use crate::scan::Command;
use crate::text::printable;

#[derive(Debug)]
pub(super) enum Failure {
    Usage(String),
    Payload(String),
    Policy(PolicyError),
    Panic(String),
    /// The hook ran out of time.
    Deadline,
}

impl Failure {
    pub fn of_panic(panic: &(dyn Any + Send)) -> Failure {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let text = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
        Failure::Panic(text.unwrap_or("a panic").into())
    }

    /// The cause for the log. A panic's message may quote the command, so it is left out.
    pub fn summary(&self) -> String {
        match self {
            Failure::Usage(cause) => format!("usage: {cause}"),
            Failure::Payload(cause) => format!("payload: {cause}"),
            Failure::Policy(error) => format!("policy: {error}"),
            Failure::Panic(_) => "panic".into(),
            Failure::Deadline => "deadline".into(),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, cause, remedy): (_, &dyn fmt::Display, _) = match self {
            Failure::Usage(cause) => (
                "its command in the host's settings is wrong",
                cause,
                "The user can correct it with `cmdscan install`.",
            ),
            Failure::Payload(cause) => (
                "the hook payload cannot be read",
                cause,
                "The user can test the hook with `cmdscan doctor`.",
            ),
            Failure::Policy(error) => (
                "its policy cannot be used",
                error,
                match error.repairable_file() {
                    Some(_) => "Fix that file first, then check it with `cmdscan test`.",
                    None => "The user has to fix that, and can check it with `cmdscan test`.",
                },
            ),
            Failure::Panic(cause) => (
                "of an internal error (a panic)",
                cause,
                "Please report it; a simpler command may get past it.",
            ),
            Failure::Deadline => (
                "it ran out of time",
                &format!("what the call does was still unknown after {DEADLINE:?}"),
                "Split it into simpler commands, or name fewer files.",
            ),
        };
        let cause = cause.to_string();
        write!(f, "cmdscan cannot check this, because {what}: {}\n{remedy}", printable(&cause))
    }
}

/// Whether `call` does nothing but show, edit or test the broken policy `file`.
pub(super) fn only_repairs(call: &ToolCall, file: &Path) -> bool {
    let file = call.context.real_path(file);
    let is_on_file = |effect: &Effect| {
        let path = effect.path().known().map(|path| call.context.real_path(Path::new(path)));
        effect.access() != Access::Delete && path.is_some_and(|path| path == file)
    };
    let is_harmless = |command: &Command| {
        let is_tool = match command.program() {
            Some("cmdscan") => command.argv().get(1).is_some_and(|word| word.is("test")),
            Some("cat" | "nl" | "head" | "tail" | "test") => true,
            Some("sed" | "echo" | "printf" | "tee" | "apply_patch") => true,
            _ => false,
        };
        is_tool && command.effects().iter().all(is_on_file)
    };
    let concerns_file =
        |command: &Command| command.program() == Some("cmdscan") || !command.effects().is_empty();
    if let Action::Files(effects) = &call.request.action {
        return effects.iter().all(is_on_file);
    }
    let scan = call.scan();
    scan.gaps().is_empty()
        && scan.commands().iter().all(is_harmless)
        && scan.commands().iter().any(concerns_file)
}
