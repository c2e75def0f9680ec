//! The text that a scan took in from outside, which may hold secrets.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use smol_str::SmolStr;

/// Where some text came from. A value is fetched again if it has to be hidden.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Input {
    /// The scanned text itself. Whoever wrote it knows it, so it is never hidden.
    Text(SmolStr),
    /// An environment variable, by name.
    Variable(SmolStr),
    /// A script, a task file, or a file whose contents became words.
    File(PathBuf),
}

/// The inputs of one scan, sorted and each listed once.
#[derive(Debug, Default)]
pub(super) struct Inputs(Mutex<Vec<Input>>);

impl Inputs {
    pub fn add(&self, input: Input) {
        let mut inputs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(at) = inputs.binary_search(&input) {
            inputs.insert(at, input);
        }
    }

    pub fn all(&self) -> Vec<Input> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
