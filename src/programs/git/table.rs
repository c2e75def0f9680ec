//! Git's commands as `registry/git.toml` describes them: what each may change, what it may start,
//! and its options.

use crate::registry::{self, Entry, Role, Trait};

/// What a command does unless an option says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Does {
    Read,
    /// It changes objects, the index or files, but no branch, tag or setting that a push depends on.
    Store,
    Change,
    /// It changes the local repository when it has more than this many operands, and else lists.
    ChangePast(usize),
    Publish,
}

/// A set of the constants below.
pub(super) type Traits = u8;
pub(super) const EDITS: Traits = 1;
pub(super) const PAGES: Traits = 1 << 1;
pub(super) const CONNECTS: Traits = 1 << 2;
pub(super) const DIFFS: Traits = 1 << 3;
/// It may rewrite tracked files without naming them.
pub(super) const REWRITES: Traits = 1 << 4;
/// `options` lists only those that matter to us.
pub(super) const PARTIAL: Traits = 1 << 5;
/// Its options end at the first operand.
pub(super) const STOPS: Traits = 1 << 6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub does: Does,
    pub traits: Traits,
    pub options: &'static str,
}

impl Row {
    pub fn has(&self, traits: Traits) -> bool {
        self.traits & traits != 0
    }
}

/// A command that is followed by a verb, as in `git stash drop`.
pub(super) struct Family {
    /// The options that may come before the verb.
    pub options: &'static str,
    /// The verb that is meant when none is written.
    pub default: Option<&'static str>,
}

/// Git's own options, which come before the command.
pub(super) fn global() -> &'static str {
    registry::find("git").map_or("", Entry::options)
}

fn entry(name: &str) -> Option<Entry<'static>> {
    registry::find("git")?.subcommand(name)
}

pub(super) fn family(name: &str) -> Option<Family> {
    let entry = entry(name).filter(|entry| entry.depth() > 0)?;
    let options = if entry.has(Trait::Interleaves) { entry.options() } else { "" };
    Some(Family { options, default: entry.implied_value(Role::Subcommand) })
}

/// The row of a command that comes with git.
pub(super) fn command(name: &str) -> Option<Row> {
    entry(name).map(row)
}

/// The row of a verb of a [`Family`]. One that has none is covered by the command's row.
pub(super) fn verb(name: &str, verb: &str) -> Option<Row> {
    entry(name)?.subcommand(verb).map(row)
}

/// What a widely installed `git-NAME` program does. Git prefers it to an alias of that name.
pub(super) fn extension(name: &str, verb: Option<&str>) -> Option<Does> {
    let program = registry::find(&format!("git-{name}"))?;
    Some(match verb {
        None if program.depth() > 0 => Does::Read,
        _ => row(verb.and_then(|verb| program.subcommand(verb)).unwrap_or(program)).does,
    })
}

fn row(entry: Entry<'static>) -> Row {
    let changing_operand = entry.operands().position(|(_, roles)| !roles.is_empty());
    let mut does = changing_operand.map_or(Does::Read, Does::ChangePast);
    let mut traits = if entry.has(Trait::AllOptions) { 0 } else { PARTIAL };
    traits |= if entry.has(Trait::Stops) { STOPS } else { 0 };
    for (role, _) in entry.implied() {
        match role {
            Role::Store => does = Does::Store,
            Role::WriteLocal if does != Does::Store => does = Does::Change,
            Role::Publish => does = Does::Publish,
            Role::Editor => traits |= EDITS,
            Role::Pager => traits |= PAGES,
            Role::Connects => traits |= CONNECTS,
            Role::Diffs => traits |= DIFFS,
            Role::Rewrites => traits |= REWRITES,
            _ => {}
        }
    }
    Row { does, traits, options: entry.options() }
}
