//! The chain of steps that leads to a command.

use std::path::PathBuf;
use std::sync::Arc;

use super::Mask;
use crate::programs::{Route, Via};

/// Commands that were reached in the same way share one trail.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CallChain(Option<Arc<(CallChain, Via)>>);

impl CallChain {
    pub fn then(&self, via: Via) -> CallChain {
        CallChain(Some(Arc::new((self.clone(), via))))
    }

    /// The same trail, ending in the script `name`, which may be the unchanged `file`.
    pub fn in_script(&self, name: &str, file: Option<PathBuf>) -> CallChain {
        let (before, via) = match self.0.as_deref() {
            Some((before, last)) if last.route() == Route::Script => (before, last.clone()),
            _ => (self, Via::new(Route::Script, name)),
        };
        before.then(via.in_file(file))
    }

    /// The same chain, without the values that its names quote.
    pub fn masked(&self, mask: &Mask) -> CallChain {
        self.steps().into_iter().fold(CallChain::default(), |chain, via| {
            let name = mask.hide_in_sentence(via.name());
            chain.then(Via::new(via.route(), name).in_file(via.file().map(PathBuf::from)))
        })
    }

    /// Outermost first.
    pub fn steps(&self) -> Vec<&Via> {
        let links = std::iter::successors(self.0.as_deref(), |(before, _)| before.0.as_deref());
        let mut steps: Vec<_> = links.map(|(_, via)| via).collect();
        steps.reverse();
        steps
    }
}

/// Shows ` (via a > b)`, or nothing when there are no steps.
impl std::fmt::Display for CallChain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let steps: Vec<_> = self.steps().iter().map(ToString::to_string).collect();
        if steps.is_empty() { Ok(()) } else { write!(f, " (via {})", steps.join(" > ")) }
    }
}
