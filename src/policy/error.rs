//! What is wrong with a policy file.

use std::fmt;
use std::path::{Path, PathBuf};

use super::Policy;
use crate::text::printable;

/// A policy file that cannot be read or is not valid. It displays as one line.
#[derive(Clone, Debug)]
pub struct PolicyError {
    path: PathBuf,
    line: Option<usize>,
    message: String,
    remainder: Option<Box<Policy>>,
}

impl PolicyError {
    pub(super) fn new(path: &Path, line: Option<usize>, message: impl Into<String>) -> Self {
        PolicyError { path: path.to_owned(), line, message: message.into(), remainder: None }
    }

    pub(super) fn leaving(self, remainder: Policy) -> Self {
        PolicyError { remainder: Some(Box::new(remainder)), ..self }
    }

    /// What stays in force: the other file, if there is one, and self-protection for all but the
    /// broken file. Its denials should stand, or a stranger's broken file could loosen them.
    pub fn remainder(&self) -> Policy {
        self.remainder.as_deref().cloned().unwrap_or_default()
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
