//! Whether a text search, such as `grep -r KEY .`, would print a line of a given file.
//!
//! A search of a directory names no file, so it has no effect that a `reads` rule could match. Yet
//! it shows the agent any line that it finds in `.env`. Stopping every search of a directory that
//! holds a secret would stop `grep -rn TODO .` too. So the search is tried on each file that the
//! rule is about: its filters decide whether it comes to the file, and its pattern whether it
//! prints anything.

mod command;
mod pattern;
mod reach;

pub(crate) use pattern::Syntax;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::answer::{Known, Truth};
use crate::call::Call;
use crate::fs::Paths;
use crate::fs::effect::{Access, Effect};
use crate::programs::git::{self, Status};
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
    /// It also prints the lines around a match, as with `grep -C 2`.
    pub has_context: bool,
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

impl Search {
    /// A file among `paths` of which it would print a line.
    pub fn first_printed(&self, paths: &Paths, call: &Call) -> Known<Option<PathBuf>> {
        self.first_where(paths, call, |file| match call.context().read(file) {
            Ok(Some(bytes)) => self.prints_from(&bytes.to_str_lossy()),
            // The text itself has made the file, so its lines are not on the disk.
            _ => call.files().read(&file.into()).map_or_else(Truth::Unknown, |text| {
                text.map_or(Truth::No, |text| self.prints_from(text.marked()))
            }),
        })
    }

    /// A file among `paths` that it comes to, and for which `test` holds.
    pub fn first_where(
        &self,
        paths: &Paths,
        call: &Call,
        test: impl Fn(&Path) -> Truth,
    ) -> Known<Option<PathBuf>> {
        let files = call.files();
        let target = files.target(Effect::new(Access::Read, self.directory.clone()))?;
        let Some(top) = target.real.known().map(Path::new) else { return Ok(None) };
        if files.is_directory(&target.real) == Some(false) {
            return Ok(None);
        }
        let status = |path: &Path| git::status(path, call).ok().flatten();
        // A directory that is given by name is searched even if it is ignored.
        let obeys_git = LazyCell::new(|| status(&top.join("any file")) != Some(Status::Ignored));
        let is_out_of_reach = |path: &Path| match self.reach {
            Reach::All => false,
            Reach::NotIgnored => status(path) == Some(Status::Ignored) && *obeys_git,
            Reach::Tracked => matches!(status(path), Some(Status::Ignored | Status::Untracked)),
        };
        let enters = |directory: &Path| {
            let name = directory.strip_prefix(top).unwrap_or(directory);
            // Asking git is slow, and the large ignored directories are mostly at the top.
            let is_ignored = || {
                self.reach != Reach::All
                    && name.parent() == Some(Path::new(""))
                    && !self.selects(name, true)
                    && status(directory) == Some(Status::Ignored)
                    && *obeys_git
            };
            !name.ends_with(if self.reach == Reach::All { ".git/objects" } else { ".git" })
                && self.admits(name, true)
                && !is_ignored()
        };
        let mut doubt = None;
        let is_wanted = |file: &Path| {
            let name = file.strip_prefix(top).unwrap_or(file);
            let is_brought_in = || self.reach != Reach::Tracked && self.selects(name, false);
            let is_reached = || Truth::from(is_brought_in() || !is_out_of_reach(file));
            match test(file).and(|| self.admits(name, false).into()).and(is_reached) {
                Truth::Unknown(reason) => {
                    doubt = Some(reason);
                    false
                }
                truth => truth == Truth::Yes,
            }
        };
        let found = paths.find_below(&target, enters, is_wanted)?;
        doubt.filter(|_| found.is_none()).map_or(Ok(found), Err)
    }
}
