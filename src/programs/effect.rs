//! What a command does to a file.

use crate::call::{Mode, Redirection};
use crate::word::Word;

/// One path that a command reads, writes or deletes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Effect {
    pub(crate) access: Access,
    /// Joined to the command's directory, but not yet resolved through links or `..`.
    pub(crate) path: Word,
    pub(crate) recursive: bool,
    /// The path whose contents end up here unchanged, as with `cp`, `mv` and `ln`.
    pub(crate) origin: Option<Word>,
    pub(crate) makes: Makes,
}

/// What is done to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// Its contents are read.
    Read,
    /// It is created or changed.
    Write,
    /// It is removed or moved away.
    Delete,
}

/// What a write leaves at its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Makes {
    /// A file with new contents, or nothing for a read or a deletion.
    Contents,
    Directory,
    /// A symbolic link to the effect's origin.
    Link,
    /// What was there, with another mode, owner or time; `touch` also makes an empty file.
    SameContents,
}

impl Effect {
    /// An effect on the absolute `path` alone.
    pub fn new(access: Access, path: Word) -> Effect {
        Effect { access, path, recursive: false, origin: None, makes: Makes::Contents }
    }

    /// The same effect on everything below the path too.
    #[must_use]
    pub fn recursively(self) -> Effect {
        Effect { recursive: true, ..self }
    }

    pub(crate) fn of_redirection(redirection: &Redirection) -> impl Iterator<Item = Effect> {
        let accesses: &[Access] = match redirection.mode {
            Mode::Read => &[Access::Read],
            Mode::Replace | Mode::Append => &[Access::Write],
            Mode::ReadWrite => &[Access::Read, Access::Write],
        };
        accesses.iter().map(|&access| Effect::new(access, redirection.path.clone()))
    }

    /// What is done.
    pub fn access(&self) -> Access {
        self.access
    }

    /// The path, joined to the command's directory.
    pub fn path(&self) -> &Word {
        &self.path
    }

    /// Whether everything below the path is touched too.
    pub fn is_recursive(&self) -> bool {
        self.recursive
    }
}
