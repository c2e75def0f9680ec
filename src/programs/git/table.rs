//! Finds git's commands in the registry, where `registry/git.toml` describes them.

use super::Class;
use crate::options::Spec;
use crate::registry::{self, Entry, Role};

/// Git's own options, which come before the command.
pub(super) fn global_options() -> Spec<'static> {
    Spec::new(registry::find("git").map_or("", Entry::options)).stop_at_operand()
}

/// The entry of a command that comes with git.
pub(super) fn command(name: &str) -> Option<Entry<'static>> {
    registry::find("git")?.subcommand(name)
}

/// What a command changes, unless an option or an operand says otherwise.
pub(super) fn usual_class(entry: Entry) -> Class {
    match (entry.implies(Role::Publish), entry.implies(Role::WriteLocal)) {
        (true, _) => Class::ChangeRemote,
        (_, true) => Class::ChangeLocal,
        _ => Class::Read,
    }
}

/// The place of the operand that turns a listing into a change: 0 for `git branch NAME`.
pub(super) fn changing_operand(entry: Entry) -> Option<usize> {
    entry.operands().position(|(_, roles)| !roles.is_empty())
}

/// Whether a command only reads, whatever its verb and operands are.
pub(super) fn always_reads(entry: Entry) -> bool {
    usual_class(entry) == Class::Read && entry.depth() == 0 && changing_operand(entry).is_none()
}
