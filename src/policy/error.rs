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
    is_of_include: bool,
}

impl PolicyError {
    pub(super) fn new(path: &Path, line: Option<usize>, message: impl Into<String>) -> Self {
        let (path, message) = (path.to_owned(), message.into());
        PolicyError { path, line, message, remainder: None, is_of_include: false }
    }

    pub(super) fn of_include(self) -> Self {
        PolicyError { is_of_include: true, ..self }
    }

    /// The file that an agent may edit to fix this. For an `include` there is none, or a stranger's
    /// project could open any file to the agent by including it.
    pub(crate) fn repairable_file(&self) -> Option<&Path> {
        (!self.is_of_include).then_some(&self.path)
    }

    pub(super) fn leaving(self, remainder: Policy) -> Self {
        PolicyError { remainder: Some(Box::new(remainder)), ..self }
    }

    /// What stays in force: the other files, and self-protection for all but the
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
