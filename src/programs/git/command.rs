//! The facts about one git command.

use super::{Push, Repository};
use crate::answer::{Cause, Known, Truth};
use crate::call::Call;
use crate::word::Word;

/// A git command. Each fact is worked out, and the disk read, only when it is asked for.
#[derive(Clone, Debug)]
pub struct Git<'a> {
    call: &'a Call,
}

/// What a git command may change, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// Nothing. An alias is here too, because its expansion is a command of its own.
    Read,
    /// The local repository, its worktree or git's configuration.
    ChangeLocal,
    /// A remote.
    ChangeRemote,
}

impl Class {
    /// A stable name, for programs.
    pub fn code(self) -> &'static str {
        match self {
            Class::Read => "read",
            Class::ChangeLocal => "change-local",
            Class::ChangeRemote => "change-remote",
        }
    }
}

impl<'a> Git<'a> {
    pub(crate) fn of(call: &'a Call) -> Option<Git<'a>> {
        super::is_listed(call.program()?).then_some(Git { call })
    }

    /// The word after git's own options: `push`, or the name of an alias.
    pub fn subcommand(&self) -> Option<&Word> {
        self.call.args().first()
    }

    /// What it may change, given its options.
    pub fn class(&self) -> Known<Class> {
        Err(Cause::Repository.because("not resolved yet"))
    }

    /// The repository that it acts on. `None` means that it runs outside any.
    pub fn repository(&self) -> Known<Option<Repository>> {
        Err(Cause::Repository.because("not resolved yet"))
    }

    /// The branch that is checked out when it starts. `None` means that there is none.
    pub fn branch(&self) -> Known<Option<String>> {
        Err(Cause::Repository.because("not resolved yet"))
    }

    /// Whether, on some path through the text, it runs on a local branch that matches `glob`.
    pub(crate) fn runs_on_branch(&self, _glob: &str) -> Truth {
        Truth::Unknown(Cause::Repository.because("not resolved yet"))
    }

    /// What it pushes, if it is a push.
    pub fn push(&self) -> Option<Push> {
        None
    }
}
