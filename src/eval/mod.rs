//! Walks the tree as the shell would, with a state and one budget.

use crate::scan::Scan;
use crate::world::Context;

/// Finds everything that `source` may run.
pub fn scan(_source: &str, _context: &Context) -> Scan {
    unimplemented!("the evaluator")
}
