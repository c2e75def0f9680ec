//! Code from the network that would be run.

use std::fmt;

use super::Details;
use crate::answer::Known;
use crate::scan::Command;

pub(super) const KINDS: &[&str] = &["code"];

/// Code from the network that would be run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Download {}

pub(super) fn find(_: &Command) -> Vec<Known<Download>> {
    Vec::new()
}

impl Details for Download {
    fn kind(&self) -> &'static str {
        KINDS[0]
    }
}

impl fmt::Display for Download {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}
