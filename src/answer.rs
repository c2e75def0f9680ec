//! Three-valued answers, and the reasons for not knowing.

use std::fmt;

use smol_str::SmolStr;

/// What a question about a command comes to.
///
/// Answers are ordered, so "any of" is `max` and "all of" is `min`. There is no conversion to
/// `bool` on purpose: the caller has to say what [`Answer::Unknown`] means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Answer {
    /// Nothing that the shell invokes is it.
    No,
    /// It depends on something that cannot be known without running the command.
    Unknown,
    /// Some path through the text invokes it.
    Yes,
}

impl From<bool> for Answer {
    fn from(holds: bool) -> Self {
        if holds { Answer::Yes } else { Answer::No }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Answer::No => "no",
            Answer::Unknown => "unknown",
            Answer::Yes => "yes",
        })
    }
}

/// The kind of thing that could not be known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// The text is not valid in its shell.
    Syntax,
    /// A word's value exists only at run time.
    Value,
    /// Text that will be run as code exists only at run time.
    Code,
    /// A file that would be run or consulted cannot be read, or changes before it is used.
    File,
    /// The directory in which a command runs.
    Directory,
    /// A repository's configuration, refs or remotes.
    Repository,
    /// A program or an option that no table describes.
    Unlisted,
    /// Code in another language starts a process.
    InlineCode,
    /// A [limit](crate::Limits) was reached.
    Limit,
    /// A script or a task is run that cannot be read from here, though nothing computes it: it is in
    /// a container, say, or a pull may replace it first.
    OutOfSight,
    /// A program's own settings decide whether it pushes, or which further branches: `gt submit`.
    Settings,
}

impl Cause {
    /// Every cause.
    pub const ALL: [Cause; 11] = {
        use Cause::*;
        [
            Syntax, Value, Code, File, Directory, Repository, Unlisted, InlineCode, Limit,
            OutOfSight, Settings,
        ]
    };

    /// A stable name, for programs.
    pub fn code(self) -> &'static str {
        match self {
            Cause::Syntax => "syntax",
            Cause::Value => "value",
            Cause::Code => "code",
            Cause::File => "file",
            Cause::Directory => "directory",
            Cause::Repository => "repository",
            Cause::Unlisted => "unlisted",
            Cause::InlineCode => "inline-code",
            Cause::Limit => "limit",
            Cause::OutOfSight => "out-of-sight",
            Cause::Settings => "settings",
        }
    }

    /// How to write the command so that it can be judged.
    pub fn advice(self) -> &'static str {
        match self {
            Cause::Syntax => "Write it in valid, plain syntax.",
            Cause::Value => {
                "Get the value in a separate call, then write it literally in the command."
            }
            Cause::Code => "Write the commands literally instead of building them at run time.",
            Cause::File => "Create or change the file in one call, and run it in the next.",
            Cause::Directory => {
                "Name the directory by its absolute path, or run the commands directly."
            }
            Cause::Repository => {
                "Be explicit, as in `git -C <absolute path> push <remote> <branch>`."
            }
            Cause::Unlisted => {
                "If it runs other commands, run those directly. Otherwise use a more common program, \
                 option or notation."
            }
            Cause::InlineCode => "Run the command from the shell, not from the other language.",
            Cause::Limit => "Split it into smaller commands.",
            Cause::OutOfSight => "Run it in a separate call, or run its commands directly.",
            Cause::Settings => "Push with git itself, and name the remote and the branch.",
        }
    }

    /// A reason of this kind. `text` is a lower-case clause with no full stop.
    pub(crate) fn because(self, text: impl Into<SmolStr>) -> Reason {
        Reason { cause: self, text: text.into() }
    }
}

/// Why something is unknown. It displays as a clause: "the value of $R is not known".
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reason {
    cause: Cause,
    text: SmolStr,
}

impl Reason {
    /// The kind of reason.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    pub(crate) fn with_cause(self, cause: Cause) -> Reason {
        Reason { cause, ..self }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::printable(&self.text))
    }
}

impl std::error::Error for Reason {}

/// A fact, or why it is unknown.
pub type Known<T> = Result<T, Reason>;

/// An [`Answer`] that keeps the reason when it is unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Truth {
    No,
    Unknown(Reason),
    Yes,
}

impl Truth {
    pub fn answer(&self) -> Answer {
        match self {
            Truth::No => Answer::No,
            Truth::Unknown(_) => Answer::Unknown,
            Truth::Yes => Answer::Yes,
        }
    }

    /// `other` is asked only when it can change the result.
    pub fn and(self, other: impl FnOnce() -> Truth) -> Truth {
        if self == Truth::No {
            return self;
        }
        let other = other();
        if other.answer() < self.answer() { other } else { self }
    }

    /// `other` is asked only when it can change the result.
    pub fn or(self, other: impl FnOnce() -> Truth) -> Truth {
        if self == Truth::Yes {
            return self;
        }
        let other = other();
        if other.answer() > self.answer() { other } else { self }
    }

    pub fn any(truths: impl IntoIterator<Item = Truth>) -> Truth {
        let mut result = Truth::No;
        for truth in truths {
            result = result.or(|| truth);
            if result == Truth::Yes {
                break;
            }
        }
        result
    }

    pub fn all(truths: impl IntoIterator<Item = Truth>) -> Truth {
        !Truth::any(truths.into_iter().map(|truth| !truth))
    }
}

impl std::ops::Not for Truth {
    type Output = Truth;

    fn not(self) -> Truth {
        match self {
            Truth::No => Truth::Yes,
            Truth::Yes => Truth::No,
            unknown => unknown,
        }
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Truth::Yes } else { Truth::No }
    }
}

impl From<Known<bool>> for Truth {
    fn from(fact: Known<bool>) -> Self {
        fact.map_or_else(Truth::Unknown, Truth::from)
    }
}
