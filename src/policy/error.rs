//! What is wrong with a policy file.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::text::printable;

/// A policy file that cannot be read or is not valid. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PolicyError {
    path: PathBuf,
    line: Option<usize>,
    message: String,
}

impl PolicyError {
    pub(super) fn new(path: &Path, line: Option<usize>, message: impl Into<String>) -> Self {
        PolicyError { path: path.to_owned(), line, message: message.into() }
    }

    /// The broken file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line of the fault, counted from 1, unless the whole file is at fault.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl fmt::Display for PolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.path.to_string_lossy()))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", printable(&self.message))
    }
}

impl std::error::Error for PolicyError {}
