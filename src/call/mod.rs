//! One start of a program, with everything that the program can see.

mod environment;
mod history;
mod memo;
mod variable;

pub(crate) use environment::{Environment, Inheritance};
pub(crate) use history::{Earlier, History, Outcome};
pub(crate) use memo::Memo;
pub(crate) use variable::{Attribute, Choices, Export, Value, Variable};

use std::sync::Arc;

use crate::word::{Origin, Word};
use crate::world::{Context, with_home};

/// What `programs` are asked about.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// Empty when there are only redirections: `> file`, or those of a compound command.
    pub argv: Vec<Word>,
    /// An absolute path as `$PWD` would show it, or a word with holes.
    pub cwd: Word,
    pub env: Environment,
    /// The files that the shell opens for it.
    pub redirections: Vec<Redirection>,
    /// Standard input, when the text gives it outright: a heredoc, a here-string or an `echo`.
    pub input: Option<Word>,
    /// The text gives it some standard input: also from a pipe or a file.
    pub is_fed: bool,
    pub ports: Ports,
    /// The shell prints its words before it runs it, as after `set -x`.
    pub is_traced: bool,
    /// The matches of each glob before it, such as `*` or `~/.*`, that takes a directory as a whole.
    pub whole_globs: Option<Arc<Vec<Arc<[Word]>>>>,
    /// It runs only after a test has found this file missing or empty, as in `[ -f a ] || cp b a`.
    pub found_missing: Option<Word>,
    /// The state-changing calls that come before it in the text.
    pub history: History,
    /// A program other than git has run before it, and may have made directories that no table tells of.
    pub follows_program: bool,
    /// It runs on another machine or in a container, so our disk says nothing about it.
    pub elsewhere: bool,
    pub memo: Memo,
}

/// Where a call's standard input comes from, and where its standard output goes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ports {
    pub input: Port,
    pub output: Port,
}

/// What is at the other end of a standard stream.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Port {
    /// Whoever runs the text. Standard error and other descriptors are taken to lead there too.
    #[default]
    Caller,
    /// `/dev/null`
    Nothing,
    /// The pipe with this number, which is unique in the scan.
    Pipe(u32),
    /// A command substitution, or a variable that is read into. Its holes have this origin.
    Expansion(Origin),
    /// The file at this path. That of a process substitution is `/dev/fd/N`.
    File(Word),
    /// A heredoc or a here-string.
    Text(Word),
}

/// A file that the shell opens for a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Redirection {
    /// Already joined to the directory.
    pub path: Word,
    pub mode: Mode,
    /// The text that is written, where that is known.
    pub written: Option<Word>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Read,
    Replace,
    Append,
    ReadWrite,
}

impl Mode {
    pub fn operator(self) -> &'static str {
        match self {
            Mode::Read => "<",
            Mode::Replace => ">",
            Mode::Append => ">>",
            Mode::ReadWrite => "<>",
        }
    }
}

impl Call {
    /// A call of `argv` in `cwd` that takes the place of this one, after the same earlier calls.
    pub fn instead(&self, argv: Vec<Word>, cwd: Word) -> Call {
        Call { cwd, history: self.history.clone(), ..Call::new(argv, self.context()) }
    }

    /// `argv` as the only command of a text.
    pub fn new(argv: Vec<Word>, context: &Context) -> Call {
        let (cwd, env) = (context.start().clone(), Environment::new(context));
        Call {
            argv,
            cwd,
            env,
            redirections: Vec::new(),
            input: None,
            is_fed: false,
            ports: Ports::default(),
            is_traced: false,
            follows_program: false,
            whole_globs: None,
            found_missing: None,
            history: History::default(),
            elsewhere: false,
            memo: Memo::default(),
        }
    }

    /// The program's name, without its directory or `.exe`.
    #[inline]
    pub fn program(&self) -> Option<&str> {
        program_name(self.argv.first()?)
    }

    /// The arguments after the program's name.
    pub fn args(&self) -> &[Word] {
        self.argv.get(1..).unwrap_or_default()
    }

    /// `word` as a path from the call's directory.
    pub fn path(&self, word: &Word) -> Word {
        word.path_from(&self.cwd)
    }

    /// `path` with the call's `HOME` in place of a leading `~`.
    pub fn expand_home(&self, path: impl Into<Word>) -> Word {
        with_home(path.into(), || self.env.get("HOME"))
    }

    pub fn context(&self) -> &Context {
        self.env.context()
    }
}

/// The name of the program that `word` starts, without its directory or `.exe`.
#[inline]
pub(crate) fn program_name(word: &Word) -> Option<&str> {
    let name = word.file_name()?;
    Some(name.strip_suffix(".exe").unwrap_or(name))
}
