//! One command, as it will really run.

use std::fmt;
use std::sync::Arc;

use super::{Gap, Trail};
use crate::answer::Reason;
use crate::call::Call;
use crate::programs::Via;
use crate::span::Span;
use crate::word::Word;

/// One command that a text may run, with its words expanded.
///
/// It displays as shell text that is safe on a terminal.
#[derive(Clone, Debug)]
pub struct Command {
    pub(crate) call: Arc<Call>,
    pub(crate) span: Span,
    pub(crate) trail: Trail,
    pub(crate) role: Role,
    pub(crate) doubt: Option<Reason>,
}

/// What the shell does with a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// It starts a program, or only opens files.
    Program,
    /// It runs a builtin, such as `cd` or `echo`.
    Builtin,
    /// It calls a function of the text's own, so its name says nothing about what it does.
    Function,
}

impl Command {
    pub(crate) fn new(
        call: Arc<Call>,
        span: Span,
        trail: Trail,
        role: Role,
        doubt: Option<Reason>,
    ) -> Command {
        Command { call, span, trail, role, doubt }
    }

    /// The program and its arguments. It is empty for a command that only redirects.
    pub fn argv(&self) -> &[Word] {
        &self.call.argv
    }

    /// The program's name without its directory or `.exe`, if it is known.
    ///
    /// A call of a shell function has none: the commands of its body follow it.
    pub fn program(&self) -> Option<&str> {
        self.call.program().filter(|_| self.role != Role::Function)
    }

    /// The directory that it runs in.
    pub fn cwd(&self) -> &Word {
        &self.call.cwd
    }

    /// The value of an environment variable as the command sees it. `None` means not set.
    pub fn variable(&self, name: &str) -> Option<Word> {
        self.call.env.get(name)
    }

    /// Where it is in the scanned text. For a command in a script or a nested shell, that is the
    /// command that leads there.
    pub fn span(&self) -> Span {
        self.span
    }

    /// How it was reached, outermost step first.
    pub fn via(&self) -> Vec<&Via> {
        self.trail.steps()
    }

    /// Whether it runs on another machine or in a container.
    pub fn is_elsewhere(&self) -> bool {
        self.call.elsewhere
    }

    /// Why it is not certain that any path runs this command. A match on it is then unknown.
    pub fn doubt(&self) -> Option<&Reason> {
        self.doubt.as_ref()
    }

    /// A gap that stands at this command.
    pub(crate) fn gap(&self, reason: Reason) -> Gap {
        Gap { span: self.span, reason, trail: self.trail.clone() }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.argv().iter().map(ToString::to_string);
        let files = self.call.redirections.iter().filter(|_| self.argv().is_empty());
        let shown: Vec<_> = words
            .chain(files.map(|file| format!("{} {}", file.mode.operator(), file.path)))
            .collect();
        write!(f, "{}{}", shown.join(" "), self.trail)
    }
}
