//! A secret, and where it would end up.

use std::fmt;

use super::Details;
use crate::answer::Known;
use crate::scan::Command;

pub(super) const KINDS: &[&str] = &["file", "variable", "command"];

/// A secret, and where it would end up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RevealedSecret {}

pub(super) fn find(_: &Command) -> Vec<Known<RevealedSecret>> {
    Vec::new()
}

impl Details for RevealedSecret {
    fn kind(&self) -> &'static str {
        KINDS[0]
    }
}

impl fmt::Display for RevealedSecret {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}
