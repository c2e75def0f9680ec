//! The disk as a command finds it: what is there now, under what earlier commands have changed.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::Evaluator;
use super::redirect::descriptor_named;
use super::stream::Stream;
use super::version::Version;
use crate::answer::{Cause, Known};
use crate::call::Call;
use crate::programs::Surroundings;
use crate::word::Word;
use crate::world::{Entry, Input};

/// What a call finds when it starts.
pub(super) struct Disk<'a> {
    evaluator: &'a Evaluator<'a>,
    call: &'a Call,
    stdin: &'a Stream,
}

/// What is at the path of a program.
#[derive(Debug)]
pub(super) enum Program {
    /// Or a file that may not be run.
    Missing,
    /// With the path that it is a link to or a copy of.
    Binary(Word),
    Text {
        real: Word,
        first_line: String,
        is_unchanged: bool,
    },
}

impl<'a> Disk<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>, call: &'a Call, stdin: &'a Stream) -> Disk<'a> {
        Disk { evaluator, call, stdin }
    }

    fn version(&self, path: &Word) -> Known<Version> {
        if self.call.elsewhere {
            return Err(Cause::Code.because(format!(
                "{} is on another machine or in a container",
                path.file_name().unwrap_or("the file")
            )));
        }
        self.evaluator.spend(4);
        self.evaluator.version(path, &self.call.history)
    }

    pub fn program(&self, path: &Word) -> Known<Program> {
        /// Enough for a shebang, and to find a NUL in any binary's header.
        const HEAD: usize = 256;
        let first_line = |text: &str| {
            text.trim_start_matches('\u{feff}').lines().next().unwrap_or("").to_owned()
        };
        let (file, is_touched) = match self.version(path)? {
            Version::OnDisk { path, is_touched } => (path, is_touched),
            Version::Text(text) => {
                return Ok(Program::Text {
                    real: path.clone(),
                    first_line: first_line(text.marked()),
                    is_unchanged: false,
                });
            }
            Version::Missing | Version::Directory => return Ok(Program::Missing),
            Version::UnknownText(reason) => return Err(reason),
        };
        let context = self.call.context();
        if !matches!(
            (context.entry(&file)?, is_touched),
            (Some(Entry::Executable), _) | (Some(Entry::File), true)
        ) {
            return Ok(Program::Missing);
        }
        let real = Word::from(context.real_path(&file).as_path());
        match context.world().read(&file, 0..HEAD) {
            Ok(head) if !head.contains(&0) => Ok(Program::Text {
                real,
                first_line: first_line(&head.to_str_lossy()),
                is_unchanged: true,
            }),
            _ => Ok(Program::Binary(real)),
        }
    }

    /// The real path of the file at `path`, if it is as the disk has it now.
    pub fn unchanged(&self, path: &Word) -> Option<PathBuf> {
        let Ok(Version::OnDisk { path: file, .. }) = self.version(path) else { return None };
        let real = self.call.context().real_path(&file);
        (real == self.call.context().real_path(Path::new(path.known()?))).then_some(real)
    }

    /// Whether the text itself gave the file at `path` its contents.
    pub fn is_written(&self, path: &Word) -> bool {
        path.file_name().is_some_and(|name| self.has_written(name))
    }

    /// Whether an earlier command wrote a file of this name, in any directory.
    pub fn has_written(&self, name: &str) -> bool {
        self.evaluator
            .changes_in(&self.call.history)
            .is_ok_and(|changes| changes.iter().any(|(change, _)| change.writes_name(name)))
    }
}

impl Surroundings for Disk<'_> {
    fn stdin(&self) -> Word {
        self.evaluator.text_of(self.stdin, "standard input")
    }

    fn spend(&self, steps: usize) -> bool {
        self.evaluator.spend(steps);
        self.evaluator.steps.get() > 0
    }

    fn has_input(&self) -> bool {
        *self.stdin != Stream::Unfed
    }

    fn entry(&self, path: &Word) -> Known<Option<Entry>> {
        match self.version(path)? {
            Version::Missing => Ok(None),
            Version::Directory => Ok(Some(Entry::Directory)),
            Version::Text(_) | Version::UnknownText(_) => Ok(Some(Entry::Executable)),
            Version::OnDisk { path, is_touched } => {
                Ok(self.call.context().entry(&path)?.map(|entry| {
                    if is_touched && entry == Entry::File { Entry::Executable } else { entry }
                }))
            }
        }
    }

    fn read(&self, path: &Word) -> Known<Option<Word>> {
        match path.known().and_then(descriptor_named) {
            Some("0") => return Ok(Some(self.stdin())),
            Some(other) => {
                return Ok(Some(self.evaluator.text_of(
                    self.evaluator.pipe(other).unwrap_or(&Stream::Unknown),
                    "the output of <(…)",
                )));
            }
            None if path.is("/dev/null") => return Ok(Some(Word::default())),
            None => {}
        }
        match self.version(path)? {
            Version::Missing | Version::Directory => Ok(None),
            Version::Text(text) => Ok(Some(text)),
            Version::UnknownText(reason) => Err(reason),
            Version::OnDisk { path, .. } => self.evaluator.read_file(&path),
        }
    }

    fn list_where(
        &self,
        directory: &Word,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Known<Option<Vec<String>>> {
        let mut names = match self.version(directory)? {
            Version::OnDisk { path, .. } => self.call.context().list_where(&path, wanted)?,
            Version::Directory => Some(Vec::new()),
            _ => return Ok(None),
        };
        if let Some(names) = names.as_mut().filter(|_| !self.call.history.is_empty()) {
            names.extend(
                self.evaluator
                    .names_made_in(directory, &self.call.history)?
                    .into_iter()
                    .filter(|name| wanted(name)),
            );
            names.sort_unstable();
            names.dedup();
        }
        Ok(names)
    }
}

impl Evaluator<'_> {
    /// The disk as `call` finds it, for a question that does not depend on its input.
    pub(super) fn disk<'a>(&'a self, call: &'a Call) -> Disk<'a> {
        Disk::new(self, call, &Stream::Unknown)
    }

    pub(super) fn read_file(&self, path: &Path) -> Known<Option<Word>> {
        let Some(bytes) = self.context.read(path)? else { return Ok(None) };
        self.context.note_input(Input::File(path.into()));
        self.spend(20 + bytes.len() / 64);
        Ok(Some(bytes.to_str_lossy().trim_start_matches('\u{feff}').into()))
    }
}
