//! Ordinary tools: their options, and the files that they touch.

#![allow(unused_variables, clippy::ptr_arg)]

use super::effect::Effect;
use super::{Launch, Reading, Surroundings};
use crate::answer::Truth;
use crate::call::Call;
use crate::options::Given;
use crate::word::Word;
use crate::world::Context;

pub(crate) fn is_listed(name: &str) -> bool {
    false
}

pub(crate) fn may_change_files(name: &str, call: &Call) -> bool {
    false
}

pub(crate) fn output(name: &str, call: &Call, surroundings: &dyn Surroundings) -> Option<Word> {
    None
}

pub(crate) fn effects(name: &str, call: &Call, effects: &mut Vec<Effect>) {}

pub(crate) fn read<'a>(name: &str, call: &'a Call) -> Option<Reading<'a>> {
    None
}

pub(crate) fn main_name(program: &str) -> &str {
    program
}

pub(crate) fn patch_effects(text: &str, directory: &Word) -> Vec<Effect> {
    Vec::new()
}
