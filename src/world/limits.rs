//! The bounds that keep every scan quick.

use crate::answer::{Cause, Reason};

/// How much a scan takes on. Past a limit, the answer is unknown and names the limit.
///
/// ```
/// let mut limits = cmdscan::Limits::default();
/// limits.text_bytes = 64 * 1024;
/// let context = cmdscan::Context::text_only().with_limits(limits);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The length of the command text. 8 MiB by default.
    pub text_bytes: usize,
    /// Levels of constructs, substitutions, calls and nested shells. 200 by default.
    pub nesting: usize,
    /// The length of each script, task file or configuration file that is followed. 1 MiB by default.
    pub file_bytes: usize,
    /// Units of work: commands, words, expansions, calls and aliases. 1,000,000 by default.
    pub steps: usize,
    /// Earlier commands that change files or repositories, and are taken into account when a later
    /// one depends on those. 500 by default.
    pub history: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            text_bytes: 8 << 20,
            nesting: 200,
            file_bytes: 1 << 20,
            steps: 1_000_000,
            history: 500,
        }
    }
}

impl Limits {
    /// The reason to give when the field `name`, set to `value`, is exceeded.
    pub(crate) fn exceeded(name: &str, value: usize) -> Reason {
        Cause::Limit.because(format!("the `{name}` limit of {value} was reached"))
    }
}
