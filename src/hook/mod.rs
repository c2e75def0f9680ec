//! The guard as a hook of Claude Code, Codex CLI, Gemini CLI, Cursor, Copilot CLI and opencode.
//!
//! A [`Hook`] reads a host's payload, has the tool call judged, and answers in that host's format.
//! Whatever goes wrong on the way, a panic or a stall included, the person is asked and told the
//! cause.
//!
//! This is a whole hook program that follows a policy:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     cmdscan::hook::Hook::new().with_policy_file("guard.toml").run()
//! }
//! ```
//!
//! And one with a check of its own:
//!
//! ```no_run
//! use cmdscan::{Query, hook::Hook, policy::Verdict};
//!
//! fn main() -> std::process::ExitCode {
//!     let to_main = Query::git_push().branch("main");
//!     Hook::new().run_with(|call| {
//!         Verdict::forbidding(call.scan().find(&to_main), "keep-main", "Open a pull request.")
//!     })
//! }
//! ```
//!
//! [`Log`] holds what a hook has decided.

mod call;
mod deadline;
mod exchange;
mod failure;
mod guard;
mod hosts;
mod log;
mod payload;
mod pending;
mod reply;
mod snapshot;
mod tool;
mod warnings;

pub use call::ToolCall;
pub use guard::Hook;
pub use hosts::{Host, UnknownHost};
pub use log::{Log, LogEntry, Logging};
pub use reply::Reply;
