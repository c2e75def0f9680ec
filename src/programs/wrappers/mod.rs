//! Programs that run their arguments, and shells.

#![allow(unused_variables, clippy::ptr_arg)]

use super::effect::Effect;
use super::{Launch, Reading, Surroundings};
use crate::answer::Truth;
use crate::call::Call;
use crate::options::Given;
use crate::word::Word;
use crate::world::Context;

pub(crate) fn is_listed(name: &str, context: &Context) -> bool {
    false
}

pub(crate) fn launches(
    name: &str,
    call: &Call,
    surroundings: &dyn Surroundings,
    launches: &mut Vec<Launch>,
) {
}
