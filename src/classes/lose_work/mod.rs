//! Content of which no copy would be left.

use std::fmt;

use super::Details;
use crate::answer::Known;
use crate::scan::Command;

pub(super) const KINDS: &[&str] = &["repository", "named-file", "outside"];

/// Content of which no copy would be left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LostWork {}

pub(super) fn find(_: &Command) -> Vec<Known<LostWork>> {
    Vec::new()
}

impl Details for LostWork {
    fn kind(&self) -> &'static str {
        KINDS[0]
    }
}

impl fmt::Display for LostWork {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}
