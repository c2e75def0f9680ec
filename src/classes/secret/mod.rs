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
//! | `advice` | What can the agent do instead? |
//! | `tables` | Which files hold credentials? |
//!
//! What a program does with a secret is in its registry entry, under `on-secret`.

mod advice;
mod code;
mod files;
mod filters;
mod flow;
mod tables;
mod variables;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::Details;
use crate::answer::{Known, Reason};
use crate::call::Call;
use crate::scan::Command;
use crate::secrets::is_credential_file;
use crate::word::Word;

pub(super) const KINDS: &[&str] = &["file", "variable", "command"];

/// A secret, and where it would end up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RevealedSecret {
    source: Source,
    sink: Sink,
    advice: String,
}

impl RevealedSecret {
    /// The finding that `command` puts `secret` into `sink`, or why it may.
    fn new(secret: Secret, sink: Sink, command: &Command) -> Known<RevealedSecret> {
        secret.doubt.map_or(Ok(()), Err)?;
        let hide = |text: &str| command.mask().hide_secrets(text).into();
        let source = match secret.source {
            Source::File(path) if !advice::exists(&path, &command.call) => {
                Source::File(hide(&path))
            }
            Source::Command(name) => Source::Command(hide(&name)),
            source => source,
        };
        let advice = secret.advice.filter(|_| sink == Sink::Agent);
        let advice = advice.unwrap_or_else(|| advice::usual(&source, sink, &command.call));
        Ok(RevealedSecret { source, sink, advice })
    }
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
    /// What to do instead of showing it, if the way that it has come calls for its own advice.
    advice: Option<String>,
}

impl Secret {
    fn new(source: Source, line: &str, value: &str) -> Secret {
        Secret {
            source,
            line: line.into(),
            value: value.into(),
            is_exact: true,
            doubt: None,
            advice: None,
        }
    }

    /// A secret whose text is not known, in a line that starts with `before`.
    fn unseen(source: Source, before: &str) -> Secret {
        const VALUE: &str = "x7Qm2Zk9Lp4Vw8Rt3Yb6Nc1Hd5Jf0Gs";
        Secret { is_exact: false, ..Secret::new(source, &[before, VALUE].concat(), VALUE) }
    }

    /// The same secret, in a form that is not known.
    fn encoded(self) -> Secret {
        Secret { doubt: self.doubt, advice: self.advice, ..Secret::unseen(self.source, "") }
    }

    fn doubted(self, doubt: Option<&Reason>) -> Secret {
        Secret { doubt: self.doubt.or_else(|| doubt.cloned()), ..self }
    }

    fn advised(self, advice: &str) -> Secret {
        Secret { advice: Some(advice.into()), ..self }
    }

    /// The same secret, with the advice to leave its file out of a search or a diff.
    fn left_out_of(self, command: &Command) -> Secret {
        Secret { advice: advice::to_leave_out(&self.source, command), ..self }
    }

    /// The variable that its line gives the value to, as in `export NAME=value`.
    fn name(&self) -> Option<&str> {
        let (before, after) = self.line.split_once('=')?;
        let name = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        let is_apart = after.contains(&self.value) && !self.value.contains(name);
        is_apart.then_some(name)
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

/// Whether git ignores the file at the absolute `path`, and its name or its directory's suggests a
/// secret: `db_password.txt`, `secrets/db`.
pub(crate) fn seems_secret(path: &Word, call: &Call) -> bool {
    let file = Path::new(path.marked());
    let is_in_store =
        file.parent().is_some_and(|it| it.ends_with("secrets") || it.ends_with(".secrets"));
    (is_in_store || is_credential_file(file)) && files::is_ignored(path, call)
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
        Some(self.advice.clone())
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
