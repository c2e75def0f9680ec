//! A hook under which only the main agent may push.

use std::process::ExitCode;

use cmdscan::hook::{Hook, ToolCall};
use cmdscan::policy::{Caller, Decision, Verdict};
use cmdscan::{Finding, Query};

fn check(call: &ToolCall) -> Option<Verdict> {
    if call.request.caller == Caller::Main {
        return None;
    }
    let (decision, message) = match call.scan().find(&Query::git_push()) {
        Finding::Yes(hit) => (Decision::Deny, format!("Only the lead pushes. Found: {hit}")),
        Finding::Unknown(gap) => (Decision::Ask, format!("This may push: {gap}.")),
        Finding::No => return None,
    };
    Some(Verdict::new(decision, "only-the-lead-pushes", message))
}

fn main() -> ExitCode {
    Hook::new().run_with(check)
}
