//! What a command does to a file.

use std::fmt;
use std::path::Path;

use smol_str::SmolStr;

use crate::answer::{Reason, Truth};
use crate::call::{Mode, Redirection};
use crate::word::Word;

/// One path that a command reads, writes or deletes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Effect {
    pub(crate) access: Access,
    /// Joined to the command's directory, but not yet resolved through links or `..`.
    pub(crate) path: Word,
    pub(crate) recursive: bool,
    /// Of what is below the path, only names that match this glob are touched. A search has one
    /// without being recursive, and then reads only the files that the glob is aimed at.
    pub(crate) named: Option<SmolStr>,
    /// Names below the path that match one of these globs are left out, with all below them.
    pub(crate) skipped: Vec<SmolStr>,
    /// The absolute path whose contents end up here unchanged, as with `cp`, `mv` and `ln`.
    pub(crate) origin: Option<Word>,
    pub(crate) makes: Makes,
    /// Why it may not happen at all, as when an option that no table lists may take the word.
    pub(crate) doubt: Option<Reason>,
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
    /// The file that was there, added to or changed in part: `>>`, `sed -i`. For a deletion, the
    /// changed file lives on under another name, as when a patch moves it.
    Edit,
    Directory,
    /// A symbolic or hard link to the effect's origin.
    Link,
    /// What was there, with another mode, owner, time or layout; `touch` also makes an empty file.
    SameContents,
}

/// What it takes for a directory to be made, or a path to be removed.
#[derive(Clone, Debug)]
pub(crate) enum Needs {
    /// It makes its parents too, or removes whatever is there.
    Nothing,
    Parent,
    /// That the path is not a directory.
    NoDirectory,
    /// The repository that is cloned, as a directory on this machine.
    Source(Word),
    /// What the disk does not show, such as the network.
    More,
}

impl Effect {
    /// An effect on the absolute `path` alone.
    pub fn new(access: Access, path: Word) -> Effect {
        Effect {
            access,
            path,
            recursive: false,
            named: None,
            skipped: Vec::new(),
            origin: None,
            makes: Makes::Contents,
            doubt: None,
        }
    }

    /// The same effect on everything below the path too.
    #[must_use]
    pub fn recursively(self) -> Effect {
        Effect { recursive: true, ..self }
    }

    /// The same effect, as one that adds to the file or changes a part of it, if it is a write.
    #[must_use]
    pub fn editing(self) -> Effect {
        if self.access == Access::Write { Effect { makes: Makes::Edit, ..self } } else { self }
    }

    pub(crate) fn of_redirection(redirection: &Redirection) -> impl Iterator<Item = Effect> {
        let accesses: &[Access] = match redirection.mode {
            Mode::Read => &[Access::Read],
            Mode::Replace | Mode::Append => &[Access::Write],
            Mode::ReadWrite => &[Access::Read, Access::Write],
        };
        let effects = accesses.iter().map(|&access| Effect::new(access, redirection.path.clone()));
        effects
            .map(|effect| if redirection.mode == Mode::Replace { effect } else { effect.editing() })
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

    /// Whether it is a write that does away with what the file held, as `>`, `cp` and `tee` do.
    /// `>>`, `sed -i` and `chmod` do not.
    pub fn replaces(&self) -> bool {
        self.access == Access::Write && matches!(self.makes, Makes::Contents | Makes::Link)
    }

    /// Whether it happens when its command runs: yes or unknown.
    pub(crate) fn happens(&self) -> Truth {
        self.doubt.clone().map_or(Truth::Yes, Truth::Unknown)
    }

    /// Whether it reaches everything that is or may come to be below the path.
    pub(crate) fn is_sweeping(&self) -> bool {
        self.recursive && self.origin.is_none() && self.named.is_none() && self.skipped.is_empty()
    }

    /// Whether it leaves out `file`, which has this `name` and is below `top`.
    pub(crate) fn skips(&self, file: &Path, name: &Word, top: &Path) -> bool {
        self.skipped.iter().any(|glob| {
            let glob = glob.trim_end_matches('/').trim_end_matches("/*");
            match glob.strip_prefix("./").or(glob.strip_prefix('/')) {
                Some(glob) => file
                    .strip_prefix(top)
                    .is_ok_and(|path| Word::from(path).matches(glob) == Truth::Yes),
                None => name.matches(glob) == Truth::Yes,
            }
        })
    }

    /// How it displays, with `show` applied to the parts that come from the command.
    pub(crate) fn describe(&self, show: &dyn Fn(&str) -> String) -> String {
        let verb = match self.access {
            Access::Read => "reads",
            Access::Write => "writes",
            Access::Delete => "deletes",
        };
        let path = show(&self.path.to_string());
        match &self.named {
            Some(glob) if glob.contains('[') => format!("{verb} some files below {path}"),
            Some(glob) => format!("{verb} {} below {path}", show(&crate::printable(glob))),
            None if self.recursive => format!("{verb} {path} and all below it"),
            None => format!("{verb} {path}"),
        }
    }

    /// Whether the path is a device such as `/dev/null`, which stands for no file.
    pub(crate) fn is_on_stream(&self) -> bool {
        self.path.prefix().strip_prefix("/dev/").is_some_and(|name| {
            let is_stream = matches!(name, "null" | "stdin" | "stdout" | "stderr" | "tty" | "zero");
            let number =
                self.path.marked().strip_prefix("/dev/fd/").is_some_and(|rest| !rest.contains('/'));
            (is_stream && self.path.known().is_some() || number) && self.access != Access::Delete
        })
    }
}

/// Shows `reads /a/b`, or `deletes /a and all below it`.
impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(&str::to_owned))
    }
}
