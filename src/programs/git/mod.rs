//! What a git command does, and to which repository.

#![allow(unused_variables, clippy::ptr_arg)]

mod command;
mod push;
mod repository;
mod url;

use std::path::PathBuf;

pub use command::{Class, Git};
pub use push::{Destination, Force, Push, Update};
pub use repository::{Remote, Repository};
pub use url::Url;

use super::effect::Effect;
use super::{Launch, Reading, Surroundings};
use crate::answer::{Cause, Known, Truth};
use crate::call::Call;
use crate::options::Given;
use crate::word::Word;
use crate::world::Context;

pub(crate) fn is_listed(name: &str) -> bool {
    name == "git"
}

pub(crate) fn launches(call: &Call, launches: &mut Vec<Launch>) {}

pub(crate) fn output(call: &Call) -> Option<Word> {
    None
}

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

pub(crate) fn rewritten_worktree(call: &Call) -> Option<Word> {
    None
}

pub(crate) fn made_directory(call: &Call) -> Option<Word> {
    None
}

/// The remotes of the repository in the directory of `call`, after the earlier commands of the text.
pub(crate) fn remotes_at(call: &Call) -> Known<Vec<Remote>> {
    Err(Cause::Repository.because("not resolved yet"))
}

/// The top of the worktree that the directory of `call` is in.
pub(crate) fn work_tree_at(call: &Call) -> Known<Option<PathBuf>> {
    Err(Cause::Repository.because("not resolved yet"))
}
