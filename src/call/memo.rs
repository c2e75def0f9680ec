//! What has been worked out about one call, such as the changes that it makes.
//!
//! It lives as long as the call. What the disk answers is cached apart from this, by path, in the context.

use std::any::Any;
use std::fmt;
use std::sync::{Mutex, PoisonError};

/// A few values by key. A clone is empty, because a call is cloned in order to be changed.
#[derive(Default)]
pub(crate) struct Memo(Mutex<Vec<Box<dyn Any + Send>>>);

impl Memo {
    /// The value that was worked out for `key` before, or else the one that `work_out` gives now.
    pub fn cached<K, T>(&self, key: K, work_out: impl FnOnce() -> T) -> T
    where
        K: Any + Send + PartialEq,
        T: Any + Send + Clone,
    {
        const MAX_VALUES: usize = 6;
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let of_key = |pair: &(dyn Any + Send)| {
            pair.downcast_ref::<(K, T)>().filter(|pair| pair.0 == key).map(|pair| pair.1.clone())
        };
        if let Some(value) = lock().iter().find_map(|pair| of_key(&**pair)) {
            return value;
        }
        let value = work_out();
        let mut pairs = lock();
        // Values of one type never push out those of another.
        let mut alike = (0..pairs.len()).filter(|&at| pairs[at].is::<(K, T)>());
        if let Some(oldest) = alike.nth(MAX_VALUES - 1) {
            pairs.remove(oldest);
        }
        pairs.insert(0, Box::new((key, value.clone())));
        value
    }
}

impl Clone for Memo {
    fn clone(&self) -> Memo {
        Memo::default()
    }
}

impl fmt::Debug for Memo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memo").finish_non_exhaustive()
    }
}
