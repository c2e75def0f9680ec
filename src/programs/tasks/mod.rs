//! Task runners: what a script, target, recipe or task runs.

mod marks;
mod script;
pub(crate) use script::split_words;

use super::{Launch, Surroundings};
use crate::call::Call;

pub(crate) fn is_listed(_name: &str) -> bool {
    false
}

pub(crate) fn launches(_: &str, _: &Call, _: &dyn Surroundings, _: &mut Vec<Launch>) {}
