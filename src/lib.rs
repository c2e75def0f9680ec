//! Says what a shell command would really run.
//!
//! [`scan()`] follows a text through pipelines, wrappers, variables, functions, scripts and git's
//! aliases, without running anything. A [`Query`] is then answered with yes, no or unknown.
//!
//! ```
//! use cmdscan::{Answer, Context, Query};
//!
//! let answer = |text| cmdscan::scan(text, &Context::text_only()).find(&Query::git_push()).answer();
//! assert_eq!(answer("sudo sh -c 'git -C ../app push'"), Answer::Yes);
//! assert_eq!(answer("git stash push"), Answer::No);
//! assert_eq!(answer("git $VERB"), Answer::Unknown);
//! ```
//!
//! | To | See |
//! |---|---|
//! | Give the directory, environment and disk | [`Context`] |
//! | Look at each command yourself | [`Scan`], [`Command`], [`git`], [`gh`], [`syntax`] |
//! | Decide by rules in TOML | [`policy`] |
//! | Answer a coding agent's hook | [`hook`] |

mod answer;
mod call;
mod classes;
mod eval;
mod fs;
pub mod hook;
mod json;
mod names;
mod options;
mod platform;
pub mod policy;
mod programs;
mod query;
mod registry;
mod scan;
mod secrets;
mod span;
mod stack;
pub mod syntax;
mod text;
mod word;
mod world;

pub use answer::{Answer, Cause, Known, Reason};
pub use classes::{
    Class, Destruction, Download, Evidence, LostWork, Publication, ReadOnly, RevealedSecret,
};
pub use eval::scan;
pub use fs::effect::{Access, Effect};
pub use fs::{escape_glob, literal_glob};
pub use programs::{Route, Via, gh, git};
pub use query::{Counterexample, Finding, Hit, PatternError, Proof, Query};
pub use registry::{Example, Program, ProgramError, Runs, Trait};
pub use scan::{Command, Gap, Mask, Scan};
pub use secrets::redact_secrets;
pub use span::Span;
pub use text::{printable, quote, redact, shortened};
pub use word::{Hole, Piece, Shape, Word};
pub use world::{
    Child, Context, Dialect, DialectError, Entry, Limits, Nothing, System, World, Wrapper,
    WrapperError,
};

/// Compiles and runs the Rust in the manual.
#[cfg(doctest)]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/embedding.md"))]
struct Manual;

/// What a caller keeps can be shared between threads.
const _: () = {
    const fn is_shared<T: Send + Sync>() {}
    is_shared::<(Context, Scan, Query, Finding, PatternError, WrapperError, git::Git, gh::Gh)>();
    is_shared::<(policy::Policy, policy::PolicyError, policy::Review, policy::Verdict)>();
    is_shared::<(hook::Hook, hook::ToolCall, hook::Reply, hook::Log, hook::LogEntry)>();
};
