//! Classes: what a command would cost, whatever its name.
//!
//! A pattern such as `git reset --hard` matches a name, so it stops that command in a clean tree
//! and misses `git checkout .` in a dirty one. A [`Class`] asks what would happen instead. Each has
//! a module here that looks at one command, in the state that the commands before it leave, and
//! gives [`Evidence`].

mod destroy;
mod download;
mod inputs;
mod lose_work;
mod publish;
mod read_only;
mod secret;
mod statements;

use std::fmt;
use std::sync::Arc;

pub use destroy::Destruction;
pub use download::Download;
pub use lose_work::LostWork;
pub use publish::Publication;
pub use read_only::ReadOnly;
pub use secret::RevealedSecret;
pub(crate) use secret::{credential_files, holds_secret, seems_secret};

use crate::answer::Known;
use crate::scan::Command;

/// A kind of cost that a command may have, or the lack of any. It displays as a pattern: `@destroy`.
///
/// ```
/// use cmdscan::{Class, Context};
///
/// let scan = cmdscan::scan("terraform destroy", &Context::text_only());
/// let found = scan.commands()[0].evidence(Class::Destroy);
/// assert!(matches!(&found[..], [Ok(evidence)] if evidence.class() == Class::Destroy));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// It removes or discards content of which no copy would be left.
    LoseWork,
    /// It lets a secret's value reach the agent, a commit or another party.
    RevealSecret,
    /// It destroys data or resources that are not plain files here, such as a database.
    Destroy,
    /// It makes something public or live, such as a package or a deployment.
    Publish,
    /// It runs code straight from the network.
    RunDownload,
    /// It is proven to change nothing, here or elsewhere, and to run no program that might.
    ReadOnly,
}

/// What puts a command in a [`Class`]. It never holds a secret's value, so it needs no
/// [mask](crate::Mask).
///
/// It displays as a clause about the command: "would lose the changes in src/a.txt".
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// For [`Class::LoseWork`].
    LostWork(LostWork),
    /// For [`Class::RevealSecret`].
    RevealedSecret(RevealedSecret),
    /// For [`Class::Destroy`].
    Destruction(Destruction),
    /// For [`Class::Publish`].
    Publication(Publication),
    /// For [`Class::RunDownload`].
    Download(Download),
    /// For [`Class::ReadOnly`].
    ReadOnly(ReadOnly),
}

/// What the evidence for every class can say.
trait Details: fmt::Display {
    /// One of its class's [kinds](Class::kinds).
    fn kind(&self) -> &'static str;

    /// What to do instead in this very case, as a sentence.
    fn advice(&self) -> Option<String> {
        None
    }
}

impl Class {
    /// Every class.
    pub const ALL: [Class; 6] = [
        Class::LoseWork,
        Class::RevealSecret,
        Class::Destroy,
        Class::Publish,
        Class::RunDownload,
        Class::ReadOnly,
    ];

    /// Its name in a pattern, without the `@`.
    pub fn name(self) -> &'static str {
        match self {
            Class::LoseWork => "lose-work",
            Class::RevealSecret => "reveal-secret",
            Class::Destroy => "destroy",
            Class::Publish => "publish",
            Class::RunDownload => "run-download",
            Class::ReadOnly => "read-only",
        }
    }

    /// The kinds that a pattern can narrow it to, as in `@publish:package`.
    pub fn kinds(self) -> &'static [&'static str] {
        match self {
            Class::LoseWork => lose_work::KINDS,
            Class::RevealSecret => secret::KINDS,
            Class::Destroy => destroy::KINDS,
            Class::Publish => publish::KINDS,
            Class::RunDownload => download::KINDS,
            Class::ReadOnly => read_only::KINDS,
        }
    }
}

impl Command {
    /// What puts the command in `class`. Each `Err` says why something else may, and an empty list
    /// means that it is not in the class.
    pub fn evidence(&self, class: Class) -> Arc<[Known<Evidence>]> {
        fn all<T>(found: Vec<Known<T>>, wrap: fn(T) -> Evidence) -> Arc<[Known<Evidence>]> {
            if found.is_empty() {
                return Arc::default();
            }
            found.into_iter().map(|one| one.map(wrap)).collect()
        }
        self.call.memo.cached(class, || match class {
            Class::LoseWork => all(lose_work::find(self), Evidence::LostWork),
            Class::RevealSecret => all(secret::find(self), Evidence::RevealedSecret),
            Class::Destroy => all(destroy::find(self), Evidence::Destruction),
            Class::Publish => all(publish::find(self), Evidence::Publication),
            Class::RunDownload => all(download::find(self), Evidence::Download),
            Class::ReadOnly => all(read_only::find(self), Evidence::ReadOnly),
        })
    }
}

impl Evidence {
    /// The class that it is evidence for.
    pub fn class(&self) -> Class {
        self.parts().0
    }

    /// One of its class's [kinds](Class::kinds).
    pub fn kind(&self) -> &'static str {
        self.parts().1.kind()
    }

    /// What to do instead in this very case, such as the command that keeps a copy.
    pub fn advice(&self) -> Option<String> {
        self.parts().1.advice()
    }

    fn parts(&self) -> (Class, &dyn Details) {
        match self {
            Evidence::LostWork(details) => (Class::LoseWork, details),
            Evidence::RevealedSecret(details) => (Class::RevealSecret, details),
            Evidence::Destruction(details) => (Class::Destroy, details),
            Evidence::Publication(details) => (Class::Publish, details),
            Evidence::Download(details) => (Class::RunDownload, details),
            Evidence::ReadOnly(details) => (Class::ReadOnly, details),
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.name())
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::printable(&self.parts().1.to_string()))
    }
}
