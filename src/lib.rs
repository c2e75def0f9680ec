//! Says what a shell command would really run.

// Until every layer is connected.
#![allow(dead_code, unused_imports)]

mod answer;
mod call;
mod eval;
pub mod hook;
mod json;
mod options;
mod platform;
pub mod policy;
mod programs;
mod query;
mod scan;
mod span;
mod stack;
pub mod syntax;
mod text;
mod word;
mod world;

pub use answer::{Answer, Cause, Known, Reason};
pub use eval::scan;
pub use programs::effect::{Access, Effect};
pub use programs::{Route, Via, gh, git};
pub use query::*;
pub use scan::{Command, Gap, Scan};
pub use span::Span;
pub use text::{printable, quote, redact};
pub use word::{Hole, Piece, Shape, Word};
pub use world::*;
