//! Rules and scopes, and the decisions that they come to. Nothing here knows a host.

#![allow(unused_variables)]

mod error;
mod request;
mod verdict;

use std::path::{Path, PathBuf};

pub use error::PolicyError;
pub use request::{Action, Caller, Request};
pub use verdict::{Decision, Hit, Verdict};

use crate::scan::Scan;
use crate::world::Context;

/// The name of a project's policy file.
pub const PROJECT_FILE: &str = ".cmdscan.toml";

/// The text of the starter policy.
pub const STARTER: &str = include_str!("starter.toml");

/// Where the user's policy is, or would be. `None` when the user has no home.
pub fn user_file(context: &Context) -> Option<PathBuf> {
    let named = context.world().variable("XDG_CONFIG_HOME").map(PathBuf::from);
    let directory = named.filter(|path| path.has_root());
    Some(directory.or_else(|| Some(context.home()?.join(".config")))?.join("cmdscan/policy.toml"))
}

/// The rules, scopes and wrappers in force for one project.
///
/// Every constructor takes `project`, the absolute path of the directory in which the host started.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    files: Vec<PathBuf>,
}

impl Policy {
    /// The user's file and the project's, or the starter when there is neither.
    pub fn discover(project: &Path, context: &Context) -> Result<Policy, PolicyError> {
        Ok(Policy::default())
    }

    /// The one `file`, in place of the user's and the project's. A missing file is an error.
    pub fn load(file: &Path, project: &Path, context: &Context) -> Result<Policy, PolicyError> {
        Ok(Policy::default())
    }

    /// As [`Policy::load`], if `file` held `text`.
    pub fn parse(
        text: &str,
        file: &Path,
        project: &Path,
        context: &Context,
    ) -> Result<Policy, PolicyError> {
        Ok(Policy::default())
    }

    /// The built-in [`STARTER`].
    pub fn starter(project: &Path, context: &Context) -> Policy {
        Policy::default()
    }

    /// Keeps agents from changing these absolute paths too, whether or not they exist.
    ///
    /// The policy's own files, and those that its rules depend on, are protected already.
    pub fn protect(&mut self, paths: impl IntoIterator<Item = PathBuf>) {}

    /// As [`Policy::protect`], for paths that take work to find: `paths` is called only for a
    /// request that changes some file.
    pub fn protect_with(&mut self, paths: impl Fn() -> Vec<PathBuf> + Send + Sync + 'static) {}

    /// The policy's opinion of `request`, if it has one. `context` is where the call starts.
    pub fn decide(&self, request: &Request, context: &Context) -> Option<Verdict> {
        None
    }

    /// Scans `text` with the policy's wrappers.
    pub fn scan(&self, text: &str, context: &Context) -> Scan {
        crate::scan(text, context)
    }

    /// As [`Policy::decide`], given the [scan](Policy::scan) of the request's shell text.
    pub fn decide_scan(&self, request: &Request, scan: &Scan) -> Option<Verdict> {
        None
    }

    /// The files that it was read from. There is none for the built-in starter.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    /// The name of every rule, in the order of the files.
    pub fn rule_names(&self) -> impl Iterator<Item = &str> {
        std::iter::empty()
    }

    /// The `tool` globs of every rule. A host must send the hook the tools that they match.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        std::iter::empty()
    }

    /// What to tell an agent when it starts or resumes: its scope, and the `context_files`.
    pub fn briefing(&self, context: &Context) -> Option<String> {
        None
    }
}
