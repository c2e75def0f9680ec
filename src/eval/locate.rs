//! Finding what a program's name leads to: a script, a link, or nothing that the tables know.
//!
//! A program that a table describes is taken at its word, with no look at the disk, unless the text
//! gives a reason not to: a path of its own (`./git`), a new `PATH`, or a file written under that
//! name. Any other program is looked up, in case it is a script that can be followed.

use bstr::ByteSlice;

use super::Evaluator;
use super::idioms;
use super::program::Ran;
use super::state::State;
use crate::answer::{Cause, Known, Reason, Truth};
use crate::call::{Call, program_name};
use crate::fs::paths::directories_of;
use crate::fs::{Version, View};
use crate::platform::FOLDS_CASE;
use crate::programs::wrappers::shebang_options;
use crate::programs::{self, Code, Launch, Route, Shell, Via};
use crate::word::{Shape, Word};
use crate::world::Entry;

/// What a search of `PATH` looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    Executable,
    AnyFile,
}

/// What is at the path of a program.
enum Program {
    /// Nothing, or a file that may not be run.
    Missing,
    /// With the path that it is a link to or a copy of.
    Binary(Word),
    /// A script that a package manager has put there.
    Installed,
    /// Any other script, with its first line.
    Script(String),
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
        let may_be_own = self.past.program_name_written
            || match word.marked().contains('/') {
                true => !idioms::is_installed(word.marked()),
                false => call.env.variable("PATH").is_some(),
            };
        // A listed program is taken at its word unless the text points at a file of its own.
        if is_listed && !may_be_own {
            return Vec::new();
        }
        // `npm.cmd` is a script, and as good as `npm`.
        if FOLDS_CASE
            && !is_listed
            && !may_be_own
            && let Some(launch) = self.other_spelling(call)
        {
            return vec![launch];
        }
        let is_written_on_path = || self.files(call).has_written(word.marked());
        match self.file_launch(call, is_listed, state) {
            // A file that the text has fetched under a program's name may also be that program, and
            // the search of `PATH` passes over one that it has written and not made executable.
            Some(own)
                if is_listed && (matches!(own.code, Code::Hidden(_)) || is_written_on_path()) =>
            {
                let mut launches = self.listed_launches(call, &state.stdin);
                launches.push(own);
                launches
            }
            Some(launch) => vec![Launch { transparent: true, ..launch }],
            None if is_listed => Vec::new(),
            // cmd finds a batch file where a shell does not: in its directory, and whatever its mode.
            None => match self.other_spelling(call) {
                Some(launch) => vec![launch],
                None => self.argument_launches(call).into_iter().chain(batch_file(call)).collect(),
            },
        }
    }

    #[inline(never)]
    fn file_launch(&self, call: &Call, is_listed: bool, state: &State) -> Option<Launch> {
        let (word, name, files) = (&call.argv[0], call.program()?, self.files(call));
        let via = Via::new(Route::Script, word.known().unwrap_or(name));
        let is_path = word.marked().contains('/');
        let path = match is_path {
            true => call.path(word),
            false if is_listed => self.shadowing(word, call)?,
            false => self.search_path(word, call, Wanted::Executable)?,
        };
        let hidden = |reason| {
            let reason = self.why_script_is_unread(reason, &path);
            Some(Launch::new(Code::Hidden(reason), via.clone())).filter(|_| state.detours == 0)
        };
        let is_written = files.has_written(word.file_name()?);
        let program = self.program_at(&path, &files).or_else(|reason| {
            // A shell script that a checkout may replace is followed, and has its gap noted then.
            match self.program_at(&path, &self.files(call).before_checkouts()) {
                Ok(Program::Script(line)) if shebang_options(&line).is_some() => {
                    Ok(Program::Script(line))
                }
                _ => Err(reason),
            }
        });
        match program {
            Ok(Program::Binary(real)) => {
                let is_other =
                    |real: &&str| *real != name && programs::is_listed(real, self.context);
                let real_name = program_name(&real).filter(|_| !is_listed || is_written);
                Some(under_name(real_name.filter(is_other)?, call))
            }
            Ok(Program::Script(_)) if let Some(launch) = batch_file(call) => Some(launch),
            Ok(Program::Script(first_line)) => {
                let script = if is_path { word } else { &path }.clone();
                Some(Launch::new(interpreted(script, &first_line, call)?, via))
            }
            Ok(Program::Missing)
                if self.past.ran != Ran::Nothing && idioms::is_shell_script(name) =>
            {
                hidden(missing(word))
            }
            Ok(Program::Missing | Program::Installed) => None,
            Err(reason) if is_listed => {
                // `tar xf a.tar && bin/git` runs whatever the archive holds.
                let is_new = || {
                    is_path
                        && !idioms::is_not_shell(&path)
                        && View::of_disk(self.context).exists(&path) == Truth::No
                };
                let is_changed = matches!(files.version(&path), Ok(Version::UnknownText(_)));
                let is_built = || {
                    files.origin(&path).is_some_and(|origin| {
                        idioms::is_not_shell(&origin) && matches!(files.entry(&origin), Ok(None))
                    })
                };
                hidden(reason).filter(|_| is_changed && (is_written || is_new()) && !is_built())
            }
            Err(_) if idioms::is_not_shell(&path) => None,
            Err(reason) => hidden(reason),
        }
    }

    fn program_at(&self, path: &Word, files: &View) -> Known<Program> {
        /// Enough for a shebang, and to find a NUL in any binary's header.
        const HEAD: usize = 256;
        let script = |text: &str| {
            Program::Script(text.trim_start_matches('\u{feff}').lines().next().unwrap_or("").into())
        };
        let file = match files.version(path)? {
            Version::Text(text) => return Ok(script(text.marked())),
            Version::UnknownText(reason) => return Err(reason),
            Version::OnDisk { path: file, .. } if files.entry(path)? == Some(Entry::Executable) => {
                file
            }
            _ => return Ok(Program::Missing),
        };
        let real = Word::from(&*self.context.real_path(&file));
        match self.context.world().read(&file, 0..HEAD) {
            Ok(head) if head.contains(&0) => Ok(Program::Binary(real)),
            _ if idioms::is_installed(real.marked()) => Ok(Program::Installed),
            Ok(head) => Ok(script(&head.to_str_lossy())),
            Err(error) => Err(Cause::File.because(format!("{path} cannot be read: {error}"))),
        }
    }

    /// Whether `call` names a shell script by a path that leads to nothing, so that nothing runs.
    pub(super) fn is_missing_script(&self, call: &Call) -> bool {
        let word = &call.argv[0];
        idioms::is_shell_script(word.marked())
            && word.marked().contains('/')
            && matches!(self.files(call).entry(&call.path(word)), Ok(None))
    }

    /// The file that the text has put on `PATH` under the name of a listed program.
    fn shadowing(&self, name: &Word, call: &Call) -> Option<Word> {
        let files = self.files(call);
        let inherited = call.env.inherited("PATH").unwrap_or_default();
        if call.env.variable("PATH").is_none() && !files.has_written(name.marked()) {
            return None;
        }
        let found = self.search_path(name, call, Wanted::Executable)?;
        let was_on_path =
            directories_of(&inherited).iter().any(|directory| name.path_from(directory) == found);
        (!was_on_path || files.has_written(name.marked())).then_some(found)
    }

    /// The first file called `name` in the directories of `PATH` that are known.
    pub(super) fn search_path(&self, name: &Word, call: &Call, wanted: Wanted) -> Option<Word> {
        const STEPS_PER_LOOK: usize = 4;
        let files = self.files(call);
        let directories = call.env.get("PATH").filter(|list| !list.is(""))?;
        for directory in directories_of(&directories).iter().filter_map(Word::known) {
            self.spend(STEPS_PER_LOOK);
            let directory =
                if directory.is_empty() { "." } else { directory.trim_end_matches('/') };
            let path = call.path(&[directory, name.known()?].join("/").into());
            match files.entry(&path) {
                Ok(Some(Entry::Executable)) => return Some(path),
                Ok(Some(Entry::File)) if wanted == Wanted::AnyFile => return Some(path),
                Err(_) if !self.has_steps() => break,
                _ if cfg!(windows) && files.exists(&path.then(".exe")) == Truth::Yes => {
                    return Some(path.then(".exe"));
                }
                _ => {}
            }
        }
        None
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
        let found = self.search_path(name, call, Wanted::Executable);
        Some(found.unwrap_or_else(|| {
            Word::from("/")
                .then(Word::hole("a directory on PATH", Shape::Name))
                .then("/bin/")
                .then(name)
        }))
    }

    /// `GIT` is git on a disk that ignores case, `npm.cmd` is npm on Windows, and `=git` is git in zsh.
    fn other_spelling(&self, call: &Call) -> Option<Launch> {
        let name = call.program()?;
        let lower = name.strip_prefix('=').unwrap_or(name).to_ascii_lowercase();
        let usual = [".exe", ".cmd", ".bat"].into_iter().fold(&*lower, str::trim_end_matches);
        if !programs::is_listed(usual, self.context) {
            return None;
        }
        let doubt = Cause::Unlisted.because(format!("on some systems {name} is {usual}"));
        let is_certain = FOLDS_CASE && !name.starts_with('=') && (cfg!(windows) || usual == lower);
        let doubt = (!is_certain).then_some(doubt);
        Some(Launch { doubt, transparent: is_certain, ..under_name(usual, call) })
    }
}

/// The gap for `call`, if its program is a `.cmd` or a `.bat` file.
fn batch_file(call: &Call) -> Option<Launch> {
    let name = call.program()?;
    let (_, extension) = name.rsplit_once('.')?;
    ["cmd", "bat"].iter().any(|it| it.eq_ignore_ascii_case(extension)).then(|| {
        let reason = format!("cmdscan does not read the batch file {name}");
        let via = Via::new(Route::Script, call.argv[0].known().unwrap_or(name));
        Launch::new(Code::Hidden(Cause::OutOfSight.because(reason)), via)
    })
}

/// What the system starts for `call`, whose program is a `script` with this first line.
///
/// `None` if nothing can be said about its interpreter, or if that only runs code that is not read.
fn interpreted(script: Word, first_line: &str, call: &Call) -> Option<Code> {
    let args = call.args().to_vec();
    if let Some(options) = shebang_options(first_line) {
        return Some(Code::File(script, Shell { args, options }));
    }
    let line = first_line.strip_prefix("#!")?.trim();
    let words: Vec<_> = line.split_ascii_whitespace().map(Word::from).collect();
    let is_for_env = |word: &Word| {
        program_name(word) == Some("env")
            || word.prefix().starts_with('-')
            || word.prefix().contains('=')
    };
    let first = words.iter().position(|word| !is_for_env(word))?;
    let with_script = |words: &[Word]| [words, std::slice::from_ref(&script), &args].concat();
    let interpreter = Call { argv: with_script(&words[first..]), ..call.clone() };
    let name = interpreter.program()?;
    if !programs::is_listed(name, call.context()) || programs::inline::runs_file(&interpreter) {
        return None;
    }
    // `env -S` is given the rest of the line as one argument, and splits it by its own rules.
    let rest = line[words[0].marked().len()..].trim_start();
    let is_split = first > 0 && rest.starts_with("-S");
    let words = if is_split { vec![words[0].clone(), rest.into()] } else { words };
    Some(Code::Argv(with_script(&words)))
}

/// `call`, with `program` in place of its own.
fn under_name(program: &str, call: &Call) -> Launch {
    let argv = [Word::from(program)].into_iter().chain(call.args().iter().cloned()).collect();
    Launch::new(Code::Argv(argv), Via::new(Route::Wrapper, call.program().unwrap_or_default()))
}

pub(super) fn missing(name: &Word) -> Reason {
    Cause::OutOfSight
        .because(format!("{name} does not exist yet, and an earlier command may make it"))
}
