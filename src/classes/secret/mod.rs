//! Secrets, followed to where they end up.
//!
//! `cat .env` shows the agent a key, and `cat .env | wc -l` does not, so no command can be judged by
//! itself. The evaluator notes where each command's input comes from and where its output goes.
//! One pass over the commands of a scan then carries each secret from its source, through pipes,
//! substitutions and files, to a [`Sink`]. The command that puts it there is the one in the class.
//!
//! A secret travels with the line that it stands in, so that `grep`, `cut` and `sed` can be tried
//! on that line. The values never leave this module.
//!
//! | File | Question |
//! |---|---|
//! | `flow` | Where does each command take secrets from, and where does it put them? |
//! | `files`, `variables` | Which secrets do this file and this environment hold? |
//! | `filters` | What is left of a line after `grep`, `cut`, `sed` or `awk`? |
//! | `code` | Does this inline code print a file or a variable? |
//! | `tables` | Which files hold credentials? |
//!
//! What a program does with a secret is in its registry entry, under `on-secret`.

mod code;
mod files;
mod filters;
mod flow;
mod tables;
mod variables;

use std::fmt;
use std::sync::Arc;

use super::Details;
use crate::answer::{Known, Reason};
use crate::call::Call;
use crate::scan::Command;
use crate::text::quote;

pub(super) const KINDS: &[&str] = &["file", "variable", "command"];

/// A secret, and where it would end up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RevealedSecret {
    source: Source,
    sink: Sink,
}

/// Where a secret comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Source {
    File(Arc<str>),
    Variable(Arc<str>),
    /// A program and its subcommand.
    Command(Arc<str>),
}

/// Where a secret must not end up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sink {
    Agent,
    /// The agent, by what `set -x` prints.
    Trace,
    Commit,
    OtherParty,
}

/// A secret on its way.
#[derive(Clone, PartialEq, Eq)]
struct Secret {
    source: Source,
    /// The line that it stands in, such as `KEY=value`.
    line: String,
    value: String,
    /// If not, the line and the value only stand in for ones that are not known.
    is_exact: bool,
    /// Why it may be no secret, or may not have come this far.
    doubt: Option<Reason>,
}

impl Secret {
    fn new(source: Source, line: &str, value: &str) -> Secret {
        Secret { source, line: line.into(), value: value.into(), is_exact: true, doubt: None }
    }

    /// A secret whose text is not known, in a line that starts with `before`.
    fn unseen(source: Source, before: &str) -> Secret {
        const VALUE: &str = "x7Qm2Zk9Lp4Vw8Rt3Yb6Nc1Hd5Jf0Gs";
        Secret { is_exact: false, ..Secret::new(source, &[before, VALUE].concat(), VALUE) }
    }

    /// The same secret, in a form that is not known.
    fn encoded(self) -> Secret {
        Secret { doubt: self.doubt, ..Secret::unseen(self.source, "") }
    }

    fn doubted(self, doubt: Option<&Reason>) -> Secret {
        Secret { doubt: self.doubt.or_else(|| doubt.cloned()), ..self }
    }

    /// Whether `text` has the value, or more of it than the few characters that tell keys apart.
    fn is_in(&self, text: &str) -> bool {
        const TELLING_LENGTH: usize = 13;
        let (value, text) = (self.value.to_ascii_lowercase(), text.to_ascii_lowercase());
        let mut parts = value.as_bytes().windows(value.len().clamp(1, TELLING_LENGTH));
        parts.any(|part| memchr::memmem::find(text.as_bytes(), part).is_some())
    }
}

/// The files that are there to hold credentials, as lines of gitignore syntax.
pub(crate) fn credential_files() -> Vec<smol_str::SmolStr> {
    tables::Files::Dedicated.lines()
}

/// Whether the file at the absolute `path` is a credential file that holds a secret, or may.
pub(crate) fn holds_secret(path: &str, call: &Call) -> bool {
    !tables::Files::All.lines_for(&[path]).is_empty()
        && !files::in_file(&path.into(), call).is_empty()
}

pub(super) fn find(command: &Command) -> Vec<Known<RevealedSecret>> {
    let follow = |commands| Arc::new(flow::follow(commands));
    let found = match &command.siblings {
        Some(all) => all.memo.cached((), || follow(&all.commands)),
        None => follow(std::slice::from_ref(command)),
    };
    found.get(&flow::key(command)).cloned().unwrap_or_default()
}

impl Details for RevealedSecret {
    fn kind(&self) -> &'static str {
        match self.source {
            Source::File(_) => "file",
            Source::Variable(_) => "variable",
            Source::Command(_) => "command",
        }
    }

    fn advice(&self) -> Option<String> {
        Some(match (self.sink, &self.source) {
            (Sink::Trace, _) => "Turn tracing off with `set +x` before the secret is used.".into(),
            (Sink::Commit, Source::File(_)) => {
                "Keep the file ignored by git, and commit an example without the values.".into()
            }
            (Sink::OtherParty, Source::File(_)) => {
                "Leave that file out of what is sent, or ask the user to send it.".into()
            }
            (Sink::Commit | Sink::OtherParty, _) => {
                "Leave the secret out. If the text only quotes a \
                command or a variable, put it in single quotes."
                    .into()
            }
            (Sink::Agent, Source::File(path)) if path.contains(".env") => format!(
                "To see only the names, run `cut -d= -f1 {0}`. To use the values, run `source {0}` \
                 before the command. If this is a search, exclude the file.",
                quote(path)
            ),
            (Sink::Agent, Source::File(_)) => "Pass the file's path to the program that needs it. \
                 If this is a search, exclude the file. To check that it exists, use `test -s`."
                .into(),
            (Sink::Agent, Source::Variable(name)) => format!(
                "To see whether it is set, run `[ -n \"${name}\" ] && echo set`. For the names of \
                 all variables, run `env | cut -d= -f1`."
            ),
            (Sink::Agent, Source::Command(name)) if matches!(&**name, "git remote" | "git config") => {
                "Add `| sed 's|//.*@|//|'` to leave the password out of a URL, or ask for one setting.".into()
            }
            (Sink::Agent, Source::Command(_)) => "Hand the output to the program that needs it, \
                through a pipe or as in `TOKEN=$(…) program`."
                .into(),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Source::File(path) => write!(f, "a secret from {path}"),
            Source::Variable(name) => write!(f, "the secret in ${name}"),
            Source::Command(command) => write!(f, "the secret that `{command}` prints"),
        }
    }
}

impl fmt::Display for RevealedSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = &self.source;
        match self.sink {
            Sink::Agent => write!(f, "would show {source}"),
            Sink::Trace => write!(f, "would show {source} in the shell's trace"),
            Sink::Commit => write!(f, "would put {source} into a commit"),
            Sink::OtherParty => write!(f, "would send {source} to another party"),
        }
    }
}
