//! Data or resources that would be destroyed.

use std::fmt;

use super::Details;
use crate::answer::Known;
use crate::scan::Command;

pub(super) const KINDS: &[&str] = &["data"];

/// Data or resources that would be destroyed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destruction {}

pub(super) fn find(_: &Command) -> Vec<Known<Destruction>> {
    Vec::new()
}

impl Details for Destruction {
    fn kind(&self) -> &'static str {
        KINDS[0]
    }
}

impl fmt::Display for Destruction {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}
