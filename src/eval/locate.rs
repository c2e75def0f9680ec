//! Finding what a program's name leads to: a script, a link, or nothing that the tables know.

use super::Evaluator;
use super::disk::Program;
use super::idioms;
use super::program::Ran;
use super::state::State;
use crate::answer::{Cause, Known, Reason};
use crate::call::{Call, program_name};
use crate::programs::{self, Code, Launch, Route, Shell, Surroundings, Via};
use crate::word::{HOLE, Shape, Word};
use crate::world::Entry;

/// What a search of `PATH` looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    Executable,
    AnyFile,
}

impl Evaluator<'_> {
    /// What runs in place of `call` if its program is a script, a link, or one that no table has.
    #[inline]
    pub(super) fn script_launches(
        &self,
        call: &Call,
        is_listed: bool,
        state: &State,
    ) -> Vec<Launch> {
        let word = &call.argv[0];
        let is_path = word.marked().contains('/');
        // A listed program is taken at its word unless the text points at a file of its own.
        if is_listed
            && (if is_path {
                idioms::is_installed(word.marked())
            } else {
                call.env.variable("PATH").is_none() && !self.program_name_written
            })
        {
            return Vec::new();
        }
        match self.file_launch(call, is_path, is_listed, state) {
            Some(launch) => vec![Launch { transparent: true, ..launch }],
            None if is_listed => Vec::new(),
            None => self
                .other_spelling(call)
                .map_or_else(|| self.argument_launches(call), |launch| vec![launch]),
        }
    }

    #[inline(never)]
    fn file_launch(
        &self,
        call: &Call,
        is_path: bool,
        is_listed: bool,
        state: &State,
    ) -> Option<Launch> {
        let (word, disk) = (&call.argv[0], self.disk(call));
        let name = call.program()?;
        let via = Via::new(Route::Script, word.known().unwrap_or(name));
        let path = match is_path {
            true => call.path(word),
            false if is_listed => self.shadowing(word, call)?,
            false => self.search_path(word, call, Wanted::Executable).ok()??,
        };
        let hidden = |reason| {
            Some(Launch::new(Code::Hidden(reason), via.clone())).filter(|_| state.detours == 0)
        };
        match disk.program(&path) {
            Ok(Program::Binary(real)) => {
                let real_name = program_name(&real).filter(|&real| {
                    !is_listed && real != name && programs::is_listed(real, self.context)
                })?;
                Some(under_name(real_name, call))
            }
            Ok(Program::Text { real, first_line, is_unchanged }) => {
                if is_unchanged && idioms::is_installed(real.marked()) {
                    return None;
                }
                let shell = Shell {
                    args: call.args().to_vec(),
                    options: programs::wrappers::shebang_options(&first_line)?,
                };
                Some(Launch::new(Code::File(if is_path { word.clone() } else { path }, shell), via))
            }
            Ok(Program::Missing) if self.ran != Ran::Nothing && idioms::is_shell_script(name) => {
                hidden(missing(word))
            }
            Ok(Program::Missing) => None,
            Err(_) if is_listed || idioms::is_not_shell(&path) => None,
            Err(reason) => hidden(reason),
        }
    }

    /// Whether `call` names a shell script by a path that leads to nothing, so that nothing runs.
    pub(super) fn is_missing_script(&self, call: &Call) -> bool {
        let word = &call.argv[0];
        idioms::is_shell_script(word.marked())
            && word.marked().contains('/')
            && matches!(self.disk(call).entry(&call.path(word)), Ok(None))
    }

    /// The file that the text has put on `PATH` under the name of a listed program.
    fn shadowing(&self, name: &Word, call: &Call) -> Option<Word> {
        let disk = self.disk(call);
        let inherited = call.env.inherited("PATH").unwrap_or_default();
        if call.env.variable("PATH").is_none() && !disk.has_written(name.marked()) {
            return None;
        }
        let found = self.search_path(name, call, Wanted::Executable).ok()??;
        let was_on_path =
            inherited.split(':').iter().any(|directory| name.path_from(directory) == found);
        (!was_on_path || disk.has_written(name.marked())).then_some(found)
    }

    /// The first file called `name` in the directories of `PATH` that are known.
    pub(super) fn search_path(
        &self,
        name: &Word,
        call: &Call,
        wanted: Wanted,
    ) -> Known<Option<Word>> {
        const STEPS_PER_LOOK: usize = 4;
        let disk = self.disk(call);
        let directories = call.env.get("PATH").unwrap_or_default();
        for directory in directories
            .marked()
            .split(':')
            .filter(|directory| !directory.contains(HOLE) && !directories.is(""))
        {
            self.spend(STEPS_PER_LOOK);
            let path = call.path(
                &[
                    if directory.is_empty() { "." } else { directory.trim_end_matches('/') },
                    name.require()?,
                ]
                .join("/")
                .into(),
            );
            match disk.entry(&path) {
                Ok(Some(Entry::Executable)) => return Ok(Some(path)),
                Ok(Some(Entry::File)) if wanted == Wanted::AnyFile => return Ok(Some(path)),
                Err(reason) if self.steps.get() == 0 => return Err(reason),
                _ => {}
            }
        }
        Ok(None)
    }

    /// What `which NAME` prints.
    pub(super) fn which(&self, call: &Call) -> Option<Word> {
        let ([name], Some("which")) = (call.args(), call.program()) else { return None };
        self.location(name, call).map(|path| path.then("\n"))
    }

    /// Where the program `name` is. If it is not here, it may be in any directory.
    pub(super) fn location(&self, name: &Word, call: &Call) -> Option<Word> {
        if name.known()?.contains('/') || name.prefix().starts_with('-') {
            return Some(name.clone()).filter(|name| !name.prefix().starts_with('-'));
        }
        let found = self.search_path(name, call, Wanted::Executable).ok().flatten();
        Some(found.unwrap_or_else(|| {
            Word::from("/")
                .then(Word::hole("a directory on PATH", Shape::Name))
                .then("/bin/")
                .then(name)
        }))
    }

    /// `GIT` is git on a disk that ignores case, and so is `=git` in zsh.
    fn other_spelling(&self, call: &Call) -> Option<Launch> {
        let name = call.program()?;
        let lower = name.strip_prefix('=').unwrap_or(name).to_ascii_lowercase();
        let usual = Some(lower.trim_end_matches(".exe"))
            .filter(|usual| programs::is_listed(usual, self.context))?;
        let doubt = Cause::Unlisted.because(format!("on some systems {name} is {usual}"));
        Some(Launch { doubt: Some(doubt), ..under_name(usual, call) })
    }
}

/// `call`, with `program` in place of its own.
fn under_name(program: &str, call: &Call) -> Launch {
    let argv = [Word::from(program)].into_iter().chain(call.args().iter().cloned()).collect();
    Launch::new(Code::Argv(argv), Via::new(Route::Wrapper, call.program().unwrap_or_default()))
}

pub(super) fn missing(name: &Word) -> Reason {
    Cause::File.because(format!("{name} does not exist yet, and an earlier command may make it"))
}
