//! What a gh command does, and to which repository.

#![allow(unused_variables, clippy::ptr_arg)]

use super::effect::Effect;
use super::{Launch, Reading, Surroundings};
use crate::answer::Truth;
use crate::call::Call;
use crate::options::Given;
use crate::word::Word;
use crate::world::Context;

pub(crate) fn is_listed(name: &str) -> bool {
    name == "gh"
}

pub(crate) fn launches(call: &Call, surroundings: &dyn Surroundings, launches: &mut Vec<Launch>) {}

pub(crate) fn may_change_state(call: &Call) -> bool {
    false
}

pub(crate) fn effects(call: &Call, effects: &mut Vec<Effect>) {}

pub(crate) fn read(call: &Call) -> Reading<'_> {
    Reading::default()
}

pub(crate) fn has_effect_of(wanted: &Given, call: &Call, reading: &Reading) -> Option<Truth> {
    None
}
