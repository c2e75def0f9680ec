//! What the Python and Node bindings have in common.
//!
//! Options come in as JSON values, and results go out in the forms of `docs/json.md`. So a binding
//! only converts values and errors, and both languages accept and refuse the same things.

mod hook;
mod language;
mod place;
mod policy;
mod question;
mod scan;
mod verdict;

use std::panic::{self, AssertUnwindSafe};

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use hook::{Call, run_hook};
pub use language::Language;
pub use policy::Policy;
pub use question::Question;
pub use scan::{Finding, Scan};
pub use verdict::verdict;

/// The version of the library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a binding raises as an exception.
#[derive(Debug)]
pub struct Error {
    /// Which exception it is.
    pub kind: ErrorKind,
    /// The cause, for a person.
    pub message: String,
}

/// The exceptions of a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// An option is unknown, or has the wrong type.
    Type,
    /// An argument has the right type but cannot be used, such as a directory that is not there.
    Value,
    /// A pattern or a filter is not valid.
    Pattern,
    /// A policy cannot be read, or is not valid.
    Policy,
    /// The library has panicked.
    Internal,
}

/// The result of a call from a binding.
pub type Result<T> = std::result::Result<T, Error>;

impl ErrorKind {
    /// An error of this kind.
    pub fn because(self, cause: impl ToString) -> Error {
        Error { kind: self, message: cause.to_string() }
    }
}

/// Runs `work`, and turns a panic into an error. Every entry point of a binding goes through it.
pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let text = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
        Err(ErrorKind::Internal.because(format!("a bug in cmdscan: {}", text.unwrap_or("a panic"))))
    })
}

/// Reads the options of a call. A misspelt one must not be ignored, so each type denies unknown fields.
fn read_options<T: DeserializeOwned>(options: &Value) -> Result<T> {
    T::deserialize(options).map_err(|error| {
        // serde does not say which field has the wrong type, so each is tried alone.
        let is_wrong = |(name, value): &(&String, &Value)| {
            T::deserialize(&Value::from_iter([(*name, (*value).clone())]))
                .is_err_and(|alone| alone.to_string() == error.to_string())
        };
        let message = error.to_string().replace("unknown field", "unknown option");
        match options.as_object().into_iter().flatten().find(is_wrong) {
            Some((name, _)) if !message.starts_with("unknown option") => {
                ErrorKind::Type.because(format!("{name}: {message}"))
            }
            _ => ErrorKind::Type.because(message),
        }
    })
}
