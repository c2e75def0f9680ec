//! Proves that one call of a program changes nothing.
//!
//! Everything else in `programs` looks for what a call may do, and takes the rest to be harmless.
//! A proof must account for every word instead: by a form in `registry/read-only/`, or by the code
//! here for what a list cannot say.
//!
//! | File | Question |
//! |---|---|
//! | `arguments` | Do the words fit one of the program's forms? |
//! | `sed`, `awk`, `find` | Does this script or expression only print? |
//! | `builtins` | Do `test` and `printf` evaluate none of their words? |
//! | `services` | Where does this call of `gh` go, and does this `jq` filter print variables? |
//! | `location` | Does the name lead to the installed program? |
//! | `variables` | Has the text set a variable that steers it? |

mod arguments;
mod awk;
mod builtins;
mod find;
mod location;
mod sed;
mod services;
mod variables;

pub(crate) use variables::{check_assignment, check_environment};

use super::Via;
use super::invocation::Invocation;
use crate::answer::{Cause, Reason};
use crate::call::Call;
use crate::registry::read_only::forms;
use crate::registry::{Entry, Role};
use crate::word::Word;

/// What a call does that is proven to change nothing by itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct Harmless {
    pub reads: Vec<Read>,
    /// It follows the symbolic links that it finds below a directory.
    pub follows_links: bool,
    /// It starts other commands, which the scan lists after it and which need their own proofs.
    pub runs: bool,
    /// Why it may print a secret, read files that are not in `reads`, or contact any address.
    pub caveat: Option<Obstacle>,
}

/// A path that a call looks at.
#[derive(Clone, Debug)]
pub(crate) struct Read {
    /// The argument that names it.
    pub word: Word,
    pub path: Word,
    pub extent: Extent,
}

/// How much a call sees of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    /// Names, sizes and times.
    Names,
    /// A file's contents. Below a directory, it sees at most what its [searches] say.
    ///
    /// [searches]: crate::Command::searches
    Contents,
    /// The contents of every file below it.
    Tree,
}

/// What stands in the way of a proof.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    pub reason: Reason,
    /// The argument that is to blame.
    pub word: Option<Word>,
}

pub(crate) type Proven<T = ()> = Result<T, Obstacle>;

impl Obstacle {
    /// `predicate` goes on from the word: "is not listed".
    pub fn at(word: &Word, predicate: impl std::fmt::Display) -> Obstacle {
        let shown = crate::shortened(&word.to_string(), 80);
        let cause = if word.known().is_some() { Cause::Unlisted } else { Cause::Value };
        Obstacle {
            reason: cause.because(format!("`{shown}` {predicate}")),
            word: Some(word.clone()),
        }
    }
}

impl From<Reason> for Obstacle {
    fn from(reason: Reason) -> Obstacle {
        Obstacle { reason, word: None }
    }
}

/// How a call is started.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start<'a> {
    pub is_builtin: bool,
    /// The steps that lead to it.
    pub via: &'a [&'a Via],
}

/// Whether the program `name` has any harmless form.
pub(crate) fn has_forms(name: &str) -> bool {
    forms(name).next().is_some()
}

/// Proves that `call` changes nothing, apart from its redirections and the commands that it starts.
pub(crate) fn prove(call: &Call, start: Start) -> Proven<Harmless> {
    let Some(program) = call.argv.first() else { return Ok(Harmless::default()) };
    program.require()?;
    let name = call.program().unwrap_or_default();
    let harmless = match call.context().additions().find(name) {
        Some(entry) if !has_forms(name) => by_users_entry(entry, call)?,
        _ => arguments::Reader { call, start }.read(name)?,
    };
    check_environment(call)?;
    if !start.is_builtin {
        location::check(call)?;
    }
    harmless.reads.iter().try_for_each(|read| check_is_file(&read.path))?;
    Ok(harmless)
}

/// Refuses a path that bash or gawk takes for a network connection.
pub(crate) fn check_is_file(path: &Word) -> Proven {
    match ["/dev/tcp/", "/dev/udp/", "/inet"].iter().any(|it| path.prefix().starts_with(it)) {
        true => Err(Obstacle::at(path, "is a network connection")),
        false => Ok(()),
    }
}

/// A user's entry vouches for a call that is in its class `read-only`, if it explains every word.
fn by_users_entry(entry: Entry, call: &Call) -> Proven<Harmless> {
    let args = Invocation::read(entry, call.args());
    let unlisted = args.unlisted.iter().copied().chain(args.unlisted_subcommand.map(|it| it.0));
    let unexplained = unlisted.map(|at| &args.words[at]).chain(args.rest.iter().copied());
    if let Some(word) = unexplained.chain(args.open).next() {
        return Err(Obstacle::at(word, "is not listed in the program's [[program]] entry"));
    }
    let changes = |role: Role| {
        role.changes_files()
            || role.runs()
            || role != Role::ReadOnly && Role::CLASSES.contains(&role)
    };
    if !args.entry.is_in(Role::ReadOnly, &args)
        || args.is_wrapper()
        || args.uses.iter().any(|one| changes(one.role))
    {
        return Err(Obstacle::at(
            &call.argv[0],
            "is not read-only according to its [[program]] entry",
        ));
    }
    let read =
        |word: &Word| Read { word: word.clone(), path: call.path(word), extent: Extent::Contents };
    let reads = args.role_values(Role::Reads).chain(args.without_role.iter().copied());
    Ok(Harmless { reads: reads.map(read).collect(), ..Harmless::default() })
}
