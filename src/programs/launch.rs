//! How a program describes what it goes on to run. The evaluator acts on the description.

use std::fmt;
use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use crate::answer::{Cause, Known, Reason};
use crate::word::Word;
use crate::world::Entry;

/// Something that a program starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Launch {
    pub code: Code,
    pub via: Via,
    /// Where it starts, relative to the caller's directory. `None` is the caller's directory.
    pub directory: Option<Word>,
    /// Applied in order to the caller's environment.
    pub env: Vec<EnvChange>,
    /// Its standard input. `None` is the caller's.
    pub stdin: Option<Word>,
    /// On another machine or in a container: no directory, variable or file of ours applies.
    pub elsewhere: bool,
    /// Its output and exit status are the caller's own, as with `env`, `sudo` and `sh -c`.
    pub transparent: bool,
    /// The caller keeps its output and does not print it, as with make's `$(shell …)`.
    pub is_captured: bool,
    /// Why it may not be run at all. A match below it is then unknown instead of yes.
    pub doubt: Option<Reason>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Code {
    /// A program and its arguments, with no shell in between.
    Argv(Vec<Word>),
    /// A new shell runs this text.
    Text(Word, Shell),
    /// A new shell runs the file at this path, which is relative to the launch's directory.
    File(Word, Shell),
    /// A new shell runs what it reads from standard input.
    Stdin(Shell),
    /// Anything may run: a gap.
    Hidden(Reason),
}

/// How a new shell is started.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shell {
    /// `$0`, `$1` and so on. For [`Code::File`] and [`Code::Stdin`] they start at `$1`.
    pub args: Vec<Word>,
    /// Names as `set -o` and `shopt -s` take them: `errexit`, `allexport`, `expand_aliases`.
    pub options: Vec<SmolStr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum EnvChange {
    Set(SmolStr, Word),
    Unset(SmolStr),
    /// No variable is passed on, as with `env -i`.
    Clear,
    /// Any variable may have any value.
    Unknown,
}

impl Code {
    /// The gap for a feature that is too rare to be modelled.
    pub fn not_followed(feature: &str) -> Code {
        Code::Hidden(not_followed(feature))
    }
}

/// Why a feature that is too rare to be modelled leaves a gap.
pub(super) fn not_followed(feature: &str) -> Reason {
    Cause::Unlisted.because(format!("cmdscan cannot follow {feature}"))
}

impl Launch {
    /// `code` in the caller's directory and environment.
    pub fn new(code: Code, via: Via) -> Launch {
        Launch {
            code,
            via,
            directory: None,
            env: Vec::new(),
            stdin: None,
            elsewhere: false,
            transparent: false,
            is_captured: false,
            doubt: None,
        }
    }
}

/// One step on the way from the scanned text to a command.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Via {
    route: Route,
    name: SmolStr,
    file: Option<PathBuf>,
}

/// The kind of a [`Via`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Route {
    /// A program that runs its arguments: `sudo`, `xargs`, `ssh`.
    Wrapper,
    /// A shell given text, or `eval`.
    Shell,
    /// A script that is run or sourced.
    Script,
    /// A target, recipe or script of a task runner.
    Task,
    /// A shell function.
    Function,
    /// An alias of the shell, of git or of gh.
    Alias,
    /// A `trap` handler.
    Trap,
    /// A command or process substitution.
    Substitution,
    /// Code in another language that starts a process.
    InlineCode,
    /// The arguments of a program that no table describes, which it may or may not run.
    Arguments,
    /// A program that pushes by itself, such as `jj git push`, and so stands for a `git push`.
    Push,
}

impl Route {
    /// A stable name, for programs.
    pub fn code(self) -> &'static str {
        match self {
            Route::Wrapper => "wrapper",
            Route::Shell => "shell",
            Route::Script => "script",
            Route::Task => "task",
            Route::Function => "function",
            Route::Alias => "alias",
            Route::Trap => "trap",
            Route::Substitution => "substitution",
            Route::InlineCode => "inline-code",
            Route::Arguments => "arguments",
            Route::Push => "push",
        }
    }
}

impl Via {
    /// `name` is what a person would call the step: `sudo`, `bash -c`, `npm run build`, `git p`.
    pub(crate) fn new(route: Route, name: impl Into<SmolStr>) -> Via {
        Via { route, name: name.into(), file: None }
    }

    pub(crate) fn in_file(self, file: Option<PathBuf>) -> Via {
        Via { file, ..self }
    }

    /// The kind of step.
    pub fn route(&self) -> Route {
        self.route
    }

    /// The wrapper, script, task, function or alias.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The absolute path of the script, if it runs as it now is on disk.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }
}

impl fmt::Display for Via {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = crate::redact(&self.name);
        let name = crate::printable(&name);
        match self.route {
            Route::Function | Route::Alias => write!(f, "{} {name}", self.route.code()),
            Route::Arguments => write!(f, "arguments of {name}"),
            _ => f.write_str(&name),
        }
    }
}

/// What a call finds when it starts: its input, and the disk as earlier commands have left it.
///
/// Paths are absolute, as [`Call::path`](crate::call::Call::path) gives them. One with holes, and
/// any path of a call that runs elsewhere, is an error. `Ok(None)` means that nothing is there.
pub(crate) trait Surroundings {
    /// All of standard input. It is one hole when the text does not say.
    fn stdin(&self) -> Word;

    /// Whether a pipe, a redirection or a heredoc feeds the call. If none does, [`Code::Stdin`] runs nothing.
    fn has_input(&self) -> bool;

    /// Pays for work from the scan's budget, and says whether any is left.
    fn spend(&self, steps: usize) -> bool;

    fn entry(&self, path: &Word) -> Known<Option<Entry>>;

    /// A file's text, without a byte-order mark. It has holes where the text wrote unknown values.
    fn read(&self, path: &Word) -> Known<Option<Word>>;

    /// The names in a directory that are `wanted`, sorted.
    fn list_where(
        &self,
        directory: &Word,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Known<Option<Vec<String>>>;
}
