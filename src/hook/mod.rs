//! The guard as a hook of Claude Code, Codex CLI, Gemini CLI, Cursor and Copilot CLI.
//!
//! A [`Hook`] reads a host's payload, has the tool call judged, and answers in that host's format.
//! Whatever goes wrong on the way, a panic included, the person is asked and told the cause.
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
//! use cmdscan::hook::Hook;
//! use cmdscan::policy::{Decision, Verdict};
//! use cmdscan::{Finding, Query};
//!
//! fn main() -> std::process::ExitCode {
//!     Hook::new().run_with(|call| {
//!         let (decision, message) = match call.scan()?.find(&Query::git_push().branch("main")) {
//!             Finding::Yes(_) => (Decision::Deny, "Open a pull request instead."),
//!             Finding::Unknown(_) => (Decision::Ask, "This may push to main."),
//!             Finding::No => return None,
//!         };
//!         Some(Verdict::new(decision, "no-push-to-main", message))
//!     })
//! }
//! ```
//!
//! [`Registration`] puts the hook in a host's settings, [`Diagnosis`] finds why it does not fire,
//! [`Log`] holds what it decided, and [`Replay`] judges past calls again.

mod call;
mod doctor;
mod failure;
mod guard;
mod hosts;
mod log;
mod payload;
mod replay;
mod reply;
mod settings;
mod tool;

pub use call::ToolCall;
pub use doctor::{Diagnosis, Observation, Probe, Severity};
pub use guard::Hook;
pub use hosts::{Host, UnknownHost};
pub use log::{Log, LogEntry, Logging};
pub use replay::{Replay, Replayed, RuleCount, Tally};
pub use reply::Reply;
pub use settings::{Change, Registration, SettingsError};
