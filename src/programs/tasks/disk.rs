//! Files, directories and globs, as a task runner finds them.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::plan::Plan;
use super::values::doubtful;
use crate::answer::{Cause, Known, Reason, Truth};
use crate::fs::{Globbing, Pattern};
use crate::programs::document::Format;
use crate::word::Word;
use crate::world::Entry;

impl Plan<'_> {
    /// The text of a task file, with line ends as `\n`.
    pub fn read(&mut self, path: &Word) -> Known<Option<String>> {
        let Some(text) = self.disk.read(path)? else { return Ok(None) };
        self.spend(text.marked().len())?;
        Ok(Some(text.require()?.replace("\r\n", "\n")))
    }

    /// The tables and lists in the file at `path`.
    pub fn document(&mut self, path: &Word, format: Format) -> Known<Option<Value>> {
        self.read(path)?.map(|text| format.parse(&text).ok_or_else(|| invalid(path))).transpose()
    }

    /// Whether something may be at `path`.
    pub fn exists(&self, path: &Word) -> Known<bool> {
        Ok(self.disk.entry(path)?.is_some())
    }

    pub fn is_directory(&self, path: &Word) -> Known<bool> {
        Ok(self.disk.entry(path)? == Some(Entry::Directory))
    }

    /// The directory that the runner gets to by changing to each of `steps` in turn.
    pub fn directory<'w>(&self, steps: impl IntoIterator<Item = &'w Word>) -> Known<Word> {
        let directory =
            steps.into_iter().fold(self.call.cwd.clone(), |from, to| to.path_from(&from));
        let Some(path) = directory.known().filter(|_| !self.call.elsewhere) else {
            let text = "the directory in which the tasks are defined is not known";
            return Err(Cause::Directory.because(text));
        };
        Ok(self.call.context().real_path(Path::new(path)).as_path().into())
    }

    /// The paths that `pattern` may match from `directory`, spelt as the pattern is.
    pub fn glob(&mut self, pattern: &str, directory: &Word) -> Known<Vec<String>> {
        let how = Globbing { hidden: false, deep: true };
        let paths = self.call.files().glob(&Pattern(pattern.into()), directory, how)?;
        self.spend(DISK_ACCESS * (1 + paths.len())).map(|()| paths)
    }
}

/// What one look at the disk costs, in bytes of text.
pub(super) const DISK_ACCESS: usize = 256;

/// Whether `name` matches `glob`, in which only `**` matches a slash.
pub(super) fn matches(glob: &str, name: &str) -> bool {
    gix_glob::wildmatch(glob.into(), name.into(), gix_glob::wildmatch::Mode::NO_MATCH_SLASH_LITERAL)
}

/// Whether a name or a glob such as `lint:*` selects `task`. Runners differ on whether `*` matches `:`.
pub(super) fn selects(pattern: &Word, task: &str) -> Truth {
    let Some(glob) = pattern.known() else { return pattern.equals(task) };
    if matches(&glob.replace(':', "/"), &task.replace(':', "/")) {
        Truth::Yes
    } else if glob.contains('{')
        || Word::from(task).matches(&glob.replace(":**", "*")) == Truth::Yes
    {
        doubtful(format!("what `{glob}` selects is not known"))
    } else {
        Truth::No
    }
}

/// `path` as seen from `directory`.
pub(super) fn join(directory: &Word, path: &str) -> Word {
    if path.is_empty() { directory.clone() } else { Word::from(path).path_from(directory) }
}

/// The value of an option such as `--file`, where `-` is standard input.
pub(super) fn file_argument(value: &Word) -> Word {
    if value.is("-") { "/dev/stdin".into() } else { value.clone() }
}

/// A known `directory` and those above it, nearest first.
pub(super) fn ancestors(directory: &Word) -> impl Iterator<Item = Word> {
    Path::new(directory.prefix()).ancestors().map(Word::from)
}

/// `path` without `.` and `..`, by its spelling alone.
pub(super) fn normalized(path: &str) -> String {
    let mut result = PathBuf::new();
    for part in Path::new(path).components() {
        if part == Component::ParentDir { _ = result.pop() } else { result.push(part) }
    }
    crate::platform::path_text(&result).into_owned()
}

pub(super) fn invalid(path: &Word) -> Reason {
    Cause::File.because(format!("{} cannot be understood", path.prefix()))
}
