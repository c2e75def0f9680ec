//! Moved to `fs`.

pub use crate::fs::effect::*;
