//! Keeps what the disk has answered, so that each question is asked once.

use std::any::Any;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

/// Values by path and type, in bounded memory.
#[derive(Debug, Default)]
pub(super) struct Cache(Mutex<HashMap<OsString, Vec<Box<dyn Any + Send>>>>);

impl Cache {
    /// The `T` that was worked out for `path` before, or else the one that `work_out` gives now.
    pub fn cached<T: Any + Clone + Send>(&self, path: &Path, work_out: impl FnOnce() -> T) -> T {
        const MAX_PATHS: usize = 65_536;
        const MAX_PATH_LENGTH: usize = 512;
        let path = path.as_os_str();
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = lock()
            .get(path)
            .and_then(|values| values.iter().find_map(|value| value.downcast_ref::<T>()))
        {
            return value.clone();
        }
        // The lock is not held here, because working it out may use the cache too.
        let value = work_out();
        if path.len() <= MAX_PATH_LENGTH {
            let mut known = lock();
            if known.len() >= MAX_PATHS {
                known.clear();
            }
            known.entry(path.into()).or_default().push(Box::new(value.clone()));
        }
        value
    }
}
