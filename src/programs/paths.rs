//! Moved to `fs`.

pub(crate) use crate::fs::paths::*;
