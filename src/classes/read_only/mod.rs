//! Commands that change nothing, here or elsewhere, and run no program that might.
//!
//! `programs::read_only` proves one call. This module adds what the shell does around it: its
//! redirections, the commands that it starts, and in `text` all that is no command.

mod text;

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;

use super::Details;
use crate::answer::{Cause, Known, Truth};
use crate::call::Mode;
use crate::fs::effect::Access;
use crate::programs::read_only::{self, Harmless, Obstacle, Proven, Start};
use crate::programs::{Route, git};
use crate::scan::{Command, Role};

pub(super) const KINDS: &[&str] = &["listed"];

/// The proof that a command changes nothing: every word of it is listed as harmless.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOnly {}

pub(super) fn find(command: &Command) -> Vec<Known<ReadOnly>> {
    let all: Vec<_> = std::iter::once(command).chain(command.started()).collect();
    for (at, one) in all.iter().enumerate() {
        let starts_next = || all.get(at + 1).is_some_and(|next| next.via().len() > one.via().len());
        if let Err(obstacle) = one.prove_call(starts_next).and_then(|_| one.check_redirections()) {
            return if one.certainly_changes() { Vec::new() } else { vec![Err(obstacle.reason)] };
        }
    }
    vec![Ok(ReadOnly {})]
}

impl Command {
    /// Proves that it changes nothing, apart from the commands that it starts.
    pub(crate) fn prove_alone(&self) -> Proven {
        self.prove_program()?;
        self.check_redirections()
    }

    fn check_redirections(&self) -> Proven {
        let written = self.call.redirections.iter().find(|file| file.mode != Mode::Read);
        written.map_or(Ok(()), |file| Err(Obstacle::at(&file.path, "is written")))
    }

    /// As [`Command::prove_alone`], and also apart from the files that its redirections write.
    pub(crate) fn prove_program(&self) -> Proven<Harmless> {
        self.prove_call(|| !self.started().is_empty())
    }

    /// `has_started` says whether the scan lists any command that this one starts.
    fn prove_call(&self, has_started: impl FnOnce() -> bool) -> Proven<Harmless> {
        let (call, via) = (&self.call, self.via());
        let harmless = match self.role {
            Role::FileTool | Role::Cmdlet => {
                return Err(Cause::Unlisted.because("it is not a POSIX shell command").into());
            }
            Role::Function => {
                let is_it = |step: &&&crate::Via| {
                    step.route() == Route::Function && call.argv[0].is(step.name())
                };
                if via.iter().any(|step| is_it(&step)) {
                    return Err(Obstacle::at(&call.argv[0], "calls itself"));
                }
                read_only::check_environment(call)?;
                Harmless::default()
            }
            role => read_only::prove(call, Start { is_builtin: role == Role::Builtin, via: &via })?,
        };
        self.doubt.clone().map_or(Ok(()), Err)?;
        for file in &call.redirections {
            read_only::check_is_file(&file.path)?;
            if ["/dev/tcp/*", "/dev/udp/*"].iter().any(|glob| file.path.matches(glob) != Truth::No)
            {
                return Err(Obstacle::at(&file.path, "may be a network connection"));
            }
        }
        if harmless.runs && !has_started() {
            return Err(Obstacle::at(&call.argv[0], "runs a command that is not known"));
        }
        Ok(harmless)
    }

    /// Whether it is known to change something, and not just unproven.
    pub(crate) fn certainly_changes(&self) -> bool {
        let changes_file = |it: &crate::Effect| {
            it.access != Access::Read && it.doubt.is_none() && !it.path.may_split()
        };
        self.doubt.is_none()
            && (self.effects().iter().any(changes_file)
                || self.git().is_some_and(|git| git.class().is_ok_and(|it| it != git::Class::Read))
                || self.gh().is_some_and(|gh| gh.changes_remote() == Truth::Yes))
    }

    /// The commands that it starts, and those that they start. They follow it in the scan.
    fn started(&self) -> &[Command] {
        let Some(all) = &self.siblings else { return &[] };
        let key = |command: &Command| Arc::as_ptr(&command.call).addr();
        let places: Arc<HashMap<usize, usize>> =
            all.memo.cached("places", || Arc::new(all.commands.iter().map(key).zip(0..).collect()));
        let later = places.get(&key(self)).map_or(&[][..], |at| &all.commands[at + 1..]);
        let depth = self.via().len();
        // A substitution runs before the command that it stands in.
        let is_below = |other: &&Command| {
            other.via().get(depth).is_some_and(|step| step.route() != Route::Substitution)
        };
        &later[..later.iter().take_while(is_below).count()]
    }
}

impl Details for ReadOnly {
    fn kind(&self) -> &'static str {
        KINDS[0]
    }
}

impl fmt::Display for ReadOnly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("changes nothing")
    }
}
