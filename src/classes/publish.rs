//! Something that would be made public or live.

use std::fmt;

use super::Details;
use crate::answer::Known;
use crate::scan::Command;

pub(super) const KINDS: &[&str] = &["package", "image", "release", "deployment", "push", "ci"];

/// Something that would be made public or live.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Publication {}

pub(super) fn find(_: &Command) -> Vec<Known<Publication>> {
    Vec::new()
}

impl Details for Publication {
    fn kind(&self) -> &'static str {
        KINDS[0]
    }
}

impl fmt::Display for Publication {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}
