//! Something that would be made public or live.
//!
//! The registry says which commands do that. Only git and gh have code of their own for it.

use std::fmt;

use super::Details;
use crate::answer::{Known, Truth};
use crate::programs::forms;
use crate::scan::Command;

pub(super) const KINDS: &[&str] = crate::registry::PUBLISH_KINDS;

/// Something that would be made public or live.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Publication {
    kind: &'static str,
}

pub(super) fn find(command: &Command) -> Vec<Known<Publication>> {
    if command.program().is_none() {
        return Vec::new();
    }
    let mut kinds = forms::kinds(&forms::readings(&command.call), "publish", KINDS);
    if command.push().is_some_and(|push| push.is_dry_run() != Ok(true)) {
        kinds.push(Ok("push"));
    }
    match command.gh().filter(|_| !kinds.iter().any(Result::is_ok)).map(|gh| gh.publishes()) {
        Some(Truth::Yes) => kinds.push(Ok("ci")),
        Some(Truth::Unknown(reason)) => kinds.push(Err(reason)),
        Some(Truth::No) | None => {}
    }
    kinds.into_iter().map(|kind| Ok(Publication { kind: kind? })).collect()
}

impl Details for Publication {
    fn kind(&self) -> &'static str {
        self.kind
    }
}

impl fmt::Display for Publication {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            "package" => "would publish a package",
            "image" => "would publish an image",
            "release" => "would publish a release",
            "deployment" => "would change what is deployed",
            "push" => "would push to a remote",
            _ => "would publish on the code host, or start a CI run",
        })
    }
}
