//! The other ways to read arguments that an entry does not fully describe.
//!
//! In `npm --odd always run ship`, an option that no entry lists may take `always` as its value.
//! The plain reading says that it does not. This module makes the other one, `npm --odd=always run
//! ship`, and whoever asks about subcommands, files or commands goes through both.

use super::invocation::Invocation;
use crate::answer::{Cause, Reason};
use crate::registry::{Handler, Role, Runs};
use crate::word::Word;

/// Each unsure word doubles the readings, so only so many are followed.
const MAX_READINGS: usize = 32;

/// A long command gets fewer readings, so that they hold about this many words in all.
const MAX_WORDS: usize = 1 << 15;

/// The place of a word that can be read in another way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unsure {
    /// An unlisted option, which may take the next word as its value.
    Value(usize),
    /// Short options with an unlisted one, whose value may be the letters after it.
    Bundle(usize),
    /// A word with a hole, which may be an option with or without a value.
    Hole(usize),
}

/// Other arguments that mean what the given ones may mean.
pub(crate) struct Reading {
    pub args: Vec<Word>,
    /// The last word that was read in another way.
    pub about: Unsure,
    pub reason: Reason,
}

/// Calls `visit` on each other reading of `args`, which says what is still unsure in that one.
///
/// Gives `false` if there are too many to visit them all.
pub(crate) fn each_other(
    args: &[Word],
    unsure: Vec<Unsure>,
    mut visit: impl FnMut(&Reading) -> Vec<Unsure>,
) -> bool {
    if unsure.is_empty() {
        return true;
    }
    let most = (MAX_WORDS / args.len().max(1)).clamp(2, MAX_READINGS);
    let mut readings: Vec<_> =
        unsure.iter().flat_map(|it| it.readings(args)).take(most + 1).collect();
    for at in 0..most {
        let Some(reading) = readings.get(at) else { break };
        let later = visit(reading).into_iter().filter(|it| it.index() >= reading.about.index());
        let room = (most + 1).saturating_sub(readings.len());
        let more: Vec<_> = later.flat_map(|it| it.readings(&reading.args)).take(room).collect();
        readings.extend(more);
    }
    readings.len() <= most
}

impl Unsure {
    /// The option at `index`, if it is followed by a word that could be its value.
    pub fn value(args: &[Word], index: usize) -> Option<Unsure> {
        let is_plain = !args.get(index + 1)?.prefix().starts_with('-');
        (is_plain && !args[index].marked().contains('=')).then_some(Unsure::Value(index))
    }

    pub fn index(self) -> usize {
        let (Unsure::Value(index) | Unsure::Bundle(index) | Unsure::Hole(index)) = self;
        index
    }

    /// `args` with the option and the word after it joined by `=`.
    pub fn with_value(args: &[Word], index: usize) -> Vec<Word> {
        let joined = args[index].then("=").then(&args[index + 1]);
        [&args[..index], &[joined], &args[index + 2..]].concat()
    }

    fn readings(self, args: &[Word]) -> impl Iterator<Item = Reading> {
        let at = self.index();
        let without = |count| [&args[..at], &args[at + count..]].concat();
        let others = match self {
            Unsure::Value(_) => [Some(Unsure::with_value(args, at)), None],
            Unsure::Bundle(_) => [Some(without(1)), None],
            Unsure::Hole(_) => [Some(without(1)), Unsure::value(args, at).map(|_| without(2))],
        };
        let reason = match self {
            Unsure::Hole(_) => args[at].reason(),
            _ => Cause::Unlisted
                .because(format!("cmdscan does not know whether {} takes a value", args[at])),
        };
        others.into_iter().flatten().map(move |args| Reading {
            args,
            about: self,
            reason: reason.clone(),
        })
    }
}

impl Invocation<'_> {
    /// The unlisted options before the word at `end` that may take a value.
    fn unsure_before(&self, end: usize) -> impl Iterator<Item = Unsure> {
        let unlisted = self.unlisted.iter().take_while(move |&&index| index < end);
        unlisted.filter_map(|&index| Unsure::value(self.words, index))
    }

    /// The words whose other reading may give another subcommand.
    pub fn unsure_of_subcommand(&self) -> Vec<Unsure> {
        self.unsure_before(self.subcommand_end()).collect()
    }

    /// The words whose other reading may run another command.
    pub fn unsure_of_command(&self) -> Vec<Unsure> {
        let finds_command = self.handler().is_some_and(Handler::may_run)
            || self.is_wrapper()
            || self.entry.implies(Role::Task);
        let end = match self.operands.first() {
            _ if self.lists_values() => self.subcommand_end(),
            _ if self.entry.runs() != Runs::Nothing => self.words.len(),
            Some(first) if finds_command => self.index_of(first).max(self.subcommand_end()),
            _ => self.subcommand_end(),
        };
        let is_bundle = |&&index: &&usize| {
            let text = self.words[index].marked();
            self.entry.runs() != Runs::Nothing && text.len() > 2 && !text.starts_with("--")
        };
        let bundles = self.unlisted.iter().filter(is_bundle).map(|&index| Unsure::Bundle(index));
        self.unsure_before(end).chain(bundles).chain(self.holes.iter().copied()).collect()
    }

    /// The words whose other reading may touch other files.
    ///
    /// Even an entry that lists its values may lack a long option of a newer version. That is not
    /// supposed of one that would take the only operand.
    pub fn unsure_of_files(&self) -> Vec<Unsure> {
        let has_files = self.entry.operands().any(|(_, roles)| !roles.is_empty());
        let counts = |unsure: &Unsure| {
            let is_long = self.words[unsure.index()].prefix().starts_with("--");
            unsure.index() < self.subcommand_end()
                || has_files && (!self.lists_values() || is_long && self.operands.len() > 1)
        };
        self.unsure_before(self.words.len()).filter(counts).collect()
    }
}
