//! What a scan could not follow.

use std::fmt;

use super::{CallChain, Mask};
use crate::answer::Reason;
use crate::programs::Via;
use crate::span::Span;

/// A part of the text, and the reason why something about it is unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Gap {
    pub(crate) span: Span,
    pub(crate) reason: Reason,
    pub(crate) chain: CallChain,
}

impl Gap {
    /// A gap outlives its scan, so the values that its texts quote are hidden when it is made.
    pub(crate) fn hide_values(&mut self, mask: &Mask) {
        self.reason = mask.hide_in_reason(&self.reason);
        self.chain = self.chain.masked(mask);
    }

    /// Where it is in the scanned text. For a gap in a script or a nested shell, that is the
    /// command that leads there.
    pub fn span(&self) -> Span {
        self.span
    }

    /// What is unknown.
    pub fn reason(&self) -> &Reason {
        &self.reason
    }

    /// How to write the command so that it can be judged, as a sentence.
    pub fn advice(&self) -> &'static str {
        self.reason.cause().advice()
    }

    /// How it was reached, outermost step first.
    pub fn via(&self) -> Vec<&Via> {
        self.chain.steps()
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.reason, self.chain)
    }
}
