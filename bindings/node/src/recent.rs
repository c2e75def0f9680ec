//! The latest scans, by number.
//!
//! Node frees a native object only between turns of its event loop, so a loop over a million
//! commands would hold a million scans. A scan in JavaScript has a number instead, and scans its
//! text again if that is no longer here.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use cmdscan_bindings::Scan;

const MAX_KEPT: usize = 32;

#[derive(Default)]
struct Recent {
    /// How many scans there have been, which is the number of the latest.
    count: u64,
    /// The latest first.
    scans: VecDeque<Rc<Scan>>,
}

thread_local! {
    static RECENT: RefCell<Recent> = RefCell::default();
}

/// Keeps `scan` in place of the oldest, and gives its number.
pub fn add(scan: Scan) -> f64 {
    RECENT.with_borrow_mut(|recent| {
        recent.scans.truncate(MAX_KEPT - 1);
        recent.scans.push_front(Rc::new(scan));
        recent.count += 1;
        recent.count as f64
    })
}

pub fn get(number: f64) -> Option<Rc<Scan>> {
    RECENT.with_borrow(|recent| {
        recent.scans.get(recent.count.checked_sub(number as u64)? as usize).cloned()
    })
}
