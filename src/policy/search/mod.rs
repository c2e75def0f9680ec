//! Whether a text search, such as `grep -r KEY .`, would print a line of a given file.
//!
//! A search of a directory names no file, so it has no effect that a `reads` rule could match. Yet
//! it shows the agent any line that it finds in `.env`. Stopping every search of a directory that
//! holds a secret would stop `grep -rn TODO .` too. So the search is tried on each file that the
//! rule is about: its filters decide whether it comes to the file, and its pattern whether it
//! prints anything.

mod pattern;

pub(crate) use pattern::Syntax;

use crate::word::Word;

/// A search through the files below one directory that prints the lines it finds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Search {
    /// An absolute path.
    pub directory: Word,
    /// A line is printed if any of these matches it. With none, every line is printed.
    pub patterns: Vec<Word>,
    pub syntax: Syntax,
    pub ignores_case: bool,
    /// A match must be a whole word, as with `grep -w`.
    pub whole_words: bool,
    /// Globs as `rg --glob` takes them: `*.{js,ts}`, `src/**`, or `!name` to leave something out.
    /// The last one that matches a path decides. If any has no `!`, a file must match one.
    pub globs: Vec<Word>,
    /// Names of ripgrep's file types, such as `py`. If there are any, a file must have one.
    pub types: Vec<Word>,
    /// It leaves out names that start with a dot, unless a glob selects them.
    pub skips_hidden: bool,
    pub reach: Reach,
}

/// Which files a search comes to, by what git knows of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Every file, as with `grep -r`.
    #[default]
    All,
    /// Those that are not ignored or that a glob selects, as with `rg`.
    NotIgnored,
    /// Only tracked files, as with `git grep`.
    Tracked,
}
