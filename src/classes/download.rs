//! Code from the network that would be run. The evaluator follows it to the command that runs it.

use std::fmt;

use super::Details;
use crate::answer::Known;
use crate::programs::Fetch;
use crate::scan::Command;

pub(super) const KINDS: &[&str] = &["code"];

/// Code from the network that would be run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Download {
    downloader: String,
    url: String,
}

impl Download {
    /// The program that gets the code, such as `curl`.
    pub fn downloader(&self) -> &str {
        &self.downloader
    }

    /// Where it comes from, as shell text. The credentials and the query are left out.
    pub fn url(&self) -> &str {
        &self.url
    }
}

pub(super) fn find(command: &Command) -> Vec<Known<Download>> {
    let Some(Fetch { program, url }) = command.runs_download.as_deref() else { return Vec::new() };
    let via = command.via();
    let downloader = program.as_deref().or(via.last().map(|step| step.name()));
    let url = url.slice(..url.marked().find(['?', '#']).unwrap_or(url.marked().len()));
    let url = command.mask().hide(&url.to_string()).into();
    Vec::from_iter(downloader.map(|name| Ok(Download { downloader: name.into(), url })))
}

impl Details for Download {
    fn kind(&self) -> &'static str {
        KINDS[0]
    }

    fn advice(&self) -> Option<String> {
        Some("Save it to a file in one call, read it, and run it in the next.".into())
    }
}

impl fmt::Display for Download {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "would run code that {} downloads from {}", self.downloader, self.url)
    }
}
