//! Following what comes from the network, to see whether it is run as code.
//!
//! A download travels in three ways. A [`Stream`] knows which programs it has passed through. Text
//! that is taken from such a stream is a hole of [`HoleKind::Downloaded`], which survives variables
//! and quoting like any other hole. And each file that it is written to is noted by its path.
//! Until the text has run a downloader, none of this costs anything.

use std::sync::Arc;

use super::Evaluator;
use super::locate::Wanted;
use super::stream::{Source, Stream};
use crate::answer::{Cause, Truth};
use crate::call::Call;
use crate::fs::effect::{Access, Effect, Makes};
use crate::fs::paths::descriptor_named;
use crate::fs::{Version, View, paths};
use crate::programs::inline::{self, Source as Program};
use crate::programs::{self, Fetch};
use crate::word::{HOLE, HoleKind, Word};

/// A place in [`Downloads::fetches`].
type Index = u16;

/// What the text has downloaded so far, on any path through it.
#[derive(Default)]
pub(super) struct Downloads {
    fetches: Vec<Fetch>,
    /// The files that hold a download, or something made from one.
    files: Vec<(Word, Index)>,
}

impl Evaluator<'_> {
    /// Notes whether `call`, which was just recorded, runs a download, and where it puts one.
    pub(super) fn follow_downloads(&mut self, call: &Call, stdin: &Stream) {
        let fetches = &mut self.past.downloads.fetches;
        if let Some(fetch) = Fetch::of(call).filter(|fetch| !fetches.contains(fetch)) {
            fetches.push(fetch);
        }
        if let Some(fetch) = Fetch::of_code(call) {
            return self.mark(fetch);
        }
        if self.past.downloads.fetches.is_empty() {
            return;
        }
        self.note_run(self.download_run_by(call, stdin));
        if let Some(index) = self.download_given_to(call, stdin) {
            let gets_contents = |effect: &Effect| {
                effect.access == Access::Write
                    && !matches!(effect.makes, Makes::Directory | Makes::SameContents)
            };
            let files = programs::effects(call).into_iter().filter(gets_contents);
            let files: Vec<_> = files.map(|it| (self.place_of(&it.path, call), index)).collect();
            self.past.downloads.files.extend(files);
        }
    }

    /// Notes that the command which was recorded last has a shell run `code`.
    pub(super) fn note_code(&mut self, code: &Word) {
        self.note_run(download_as_code(code));
    }

    /// As [`Evaluator::note_code`], for the script at `path`.
    pub(super) fn note_script(&mut self, path: &Word, call: &Call) {
        self.note_run(self.download_as_script(path, call));
    }

    /// `hole`, as what `stream` holds.
    pub(super) fn unknown_from(&self, stream: &Stream, hole: &Word) -> Word {
        let kind = self.download_in(stream).map_or(HoleKind::Value, HoleKind::Downloaded);
        hole.holes()[0].with_kind(kind).into()
    }

    fn note_run(&mut self, index: Option<Index>) {
        if let Some(index) = index {
            self.mark(self.past.downloads.fetches[usize::from(index)].clone());
        }
    }

    fn mark(&mut self, fetch: Fetch) {
        if let Some(command) = self.commands.last_mut() {
            command.runs_download = Some(Arc::new(fetch));
        }
    }

    /// The download that is the program of `call`, or the code of its interpreter.
    fn download_run_by(&self, call: &Call, stdin: &Stream) -> Option<Index> {
        let program = call.argv.first()?;
        // `uv run a.py` takes the script from the directory.
        let path = match program.marked().contains('/') || program.suffix().ends_with(".py") {
            true => Some(call.path(program)),
            false if self.past.downloads.files.is_empty() => None,
            false => self.search_path(program, call, Wanted::Executable),
        };
        let own = download_as_code(program).or_else(|| self.download_at(&path?, call));
        own.or_else(|| match inline::source_of(call)? {
            Program::Text(code) => download_as_code(&code),
            Program::Stdin => self.download_in(stdin),
            Program::File(file) => self.download_as_script(&call.path(&file?), call),
        })
    }

    /// The download that `call` makes or reads, and so may pass on.
    fn download_given_to(&self, call: &Call, stdin: &Stream) -> Option<Index> {
        if let Some(fetch) = Fetch::of(call) {
            let index = self.past.downloads.fetches.iter().position(|other| *other == fetch)?;
            return index.try_into().ok();
        }
        self.download_in(stdin).or_else(|| {
            programs::effects(call).into_iter().find_map(|effect| {
                let read = effect.origin.or((effect.access == Access::Read).then_some(effect.path));
                self.download_at(&read?, call)
            })
        })
    }

    fn download_in(&self, stream: &Stream) -> Option<Index> {
        let Stream::From(source, _) = stream else { return None };
        self.past.downloads.fetches.first()?;
        self.spend(1);
        match &**source {
            Source::Text(text) | Source::Listing(text) => download_as_code(text),
            Source::Program(call, input) => self.download_given_to(call, input),
            Source::File(call, path) => self.download_at(path, call),
            Source::Sequence(one, other) | Source::Either(one, other) => {
                self.download_in(one).or_else(|| self.download_in(other))
            }
        }
    }

    /// The download in the file at `path`, as `call` finds it.
    fn download_at(&self, path: &Word, call: &Call) -> Option<Index> {
        let Downloads { fetches, files } = &self.past.downloads;
        fetches.first()?;
        self.spend(1 + files.len() / 8);
        if let Some(descriptor) = path.known().and_then(descriptor_named) {
            return self.with_pipe(descriptor, |pipe| self.download_in(pipe));
        }
        match self.files(call).version(path) {
            Ok(Version::Text(text)) => download_as_code(&text),
            Ok(Version::UnknownText(_)) | Err(_) => {
                let place = self.place_of(path, call);
                files.iter().rfind(|(file, _)| *file == place).map(|&(_, index)| index)
            }
            Ok(_) => None,
        }
    }

    /// As [`Evaluator::download_at`]. A new script where a download was unpacked is from there too.
    fn download_as_script(&self, path: &Word, call: &Call) -> Option<Index> {
        self.download_at(path, call).or_else(|| {
            let mut files = self.past.downloads.files.iter();
            let (_, index) = files.rfind(|(file, _)| {
                file.holes().iter().any(|hole| hole.kind() == HoleKind::Member)
                    && self.place_of(path, call).prefix().starts_with(file.prefix())
            })?;
            let version = self.files(call).version(path);
            (matches!(version, Ok(Version::UnknownText(why)) if why.cause() == Cause::File)
                && View::of_disk(self.context).exists(path) == Truth::No)
                .then_some(*index)
        })
    }

    /// One spelling for all the paths of a file.
    fn place_of(&self, path: &Word, call: &Call) -> Word {
        if call.elsewhere { paths::plain(path) } else { self.files(call).real(path) }
    }
}

/// The download that starts a line of `code`. One further along, as in `echo $VERSION`, is data.
fn download_as_code(code: &Word) -> Option<Index> {
    let text = code.marked();
    code.holes().iter().zip(text.split(HOLE)).enumerate().find_map(|(at, (hole, before))| {
        let HoleKind::Downloaded(index) = hole.kind() else { return None };
        let before = before.trim_end_matches([' ', '\t']);
        (at == 0 && before.is_empty() || before.ends_with(['\n', ';', '&'])).then_some(index)
    })
}
