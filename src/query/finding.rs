//! Putting a query to a scan, and the evidence for the answer.

use std::fmt;

use super::Query;
use super::class::ClassPattern;
use crate::answer::{Answer, Truth};
use crate::classes::Evidence;
use crate::fs::effect::Effect;
use crate::scan::{Command, Gap, Scan};

/// The answer to a [`Query`], with its evidence.
#[derive(Clone, Debug)]
#[must_use]
pub enum Finding<'a> {
    /// Some path through the text invokes a match.
    Yes(Hit<'a>),
    /// No match is visible, but this may be or hide one.
    Unknown(Gap),
    /// Nothing that the shell invokes is a match.
    No,
}

/// A command that matches a [`Query`].
///
/// It displays as one line that is safe on a terminal: the command, how it was reached, and where a
/// push goes or which file was matched.
#[derive(Clone, Copy, Debug)]
pub struct Hit<'a> {
    command: &'a Command,
    effect: Option<&'a Effect>,
    class: Option<ClassPattern>,
}

impl Finding<'_> {
    /// The answer without its evidence.
    pub fn answer(&self) -> Answer {
        match self {
            Finding::Yes(_) => Answer::Yes,
            Finding::Unknown(_) => Answer::Unknown,
            Finding::No => Answer::No,
        }
    }
}

impl<'a> Hit<'a> {
    /// The command.
    pub fn command(&self) -> &'a Command {
        self.command
    }

    /// The effect that a filter on paths matched.
    pub fn effect(&self) -> Option<&'a Effect> {
        self.effect
    }

    /// What puts the command in the pattern's class, if that has one.
    pub fn evidence(&self) -> Option<Evidence> {
        self.class?.evidence(self.command)
    }
}

impl Scan {
    /// The first command that matches `query`; or else the first reason why one may.
    pub fn find(&self, query: &Query) -> Finding<'_> {
        let mut first_unknown = None;
        for command in &self.commands {
            match query.test(command) {
                Truth::Yes => return hit(command, query),
                Truth::Unknown(reason) => drop(first_unknown.get_or_insert((command, reason))),
                Truth::No => {}
            }
        }
        let gap = first_unknown.map(|(command, reason)| command.gap(reason));
        gap.or_else(|| self.gaps.first().cloned()).map_or(Finding::No, Finding::Unknown)
    }

    /// Each command that matches `query` or may, and then each gap. It never yields [`Finding::No`].
    pub fn find_all<'a>(&'a self, query: &Query) -> impl Iterator<Item = Finding<'a>> {
        let commands = self.commands.iter().filter_map(|command| match query.test(command) {
            Truth::Yes => Some(hit(command, query)),
            Truth::Unknown(reason) => Some(Finding::Unknown(command.gap(reason))),
            Truth::No => None,
        });
        commands.chain(self.gaps.iter().cloned().map(Finding::Unknown))
    }
}

fn hit<'a>(command: &'a Command, query: &Query) -> Finding<'a> {
    Finding::Yes(Hit {
        command,
        effect: query.matching_effect(command),
        class: query.pattern.class(),
    })
}

impl fmt::Display for Hit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.command.fmt(f)?;
        let mask = self.command.mask();
        if let Some(evidence) = self.evidence() {
            return write!(f, ": {evidence}");
        }
        if let Some(effect) = self.effect {
            return write!(f, ": {}", mask.hide_in_effect(effect));
        }
        let push = self.command.push().map(ToString::to_string);
        let place = push.or_else(|| Some(self.command.gh()?.to_string()));
        place.iter().try_for_each(|place| write!(f, ": {}", mask.hide_secrets(place)))
    }
}

/// Shows the answer, and then the evidence.
impl fmt::Display for Finding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Finding::Yes(hit) => write!(f, "yes {hit}"),
            Finding::Unknown(gap) => write!(f, "unknown because {gap}"),
            Finding::No => f.write_str("no"),
        }
    }
}
