//! The facts about one git command.

use std::sync::Arc;

use super::argv::Invocation;
use super::config::Scope;
use super::view::{on_each_path, on_every_path};
use super::{Push, Repository, alias, table};
use crate::answer::{Cause, Known, Truth};
use crate::call::Call;
use crate::word::Word;

/// A git command. Each fact is worked out, and the disk read, only when it is asked for.
#[derive(Clone, Debug)]
pub struct Git<'a> {
    git: Invocation<'a>,
}

/// What a git command may change, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// Nothing. An alias is here too, because its expansion is a command of its own.
    Read,
    /// The local repository, its worktree or git's configuration.
    ChangeLocal,
    /// A remote.
    ChangeRemote,
}

impl Class {
    /// A stable name, for programs.
    pub fn code(self) -> &'static str {
        match self {
            Class::Read => "read",
            Class::ChangeLocal => "change-local",
            Class::ChangeRemote => "change-remote",
        }
    }
}

impl<'a> Git<'a> {
    pub(crate) fn of(call: &'a Call) -> Option<Git<'a>> {
        super::is_listed(call.program()?).then(|| Git { git: Invocation::of(call) })
    }

    /// The word after git's own options: `push`, or the name of an alias.
    pub fn subcommand(&self) -> Option<&Word> {
        self.git.subcommand.as_ref()
    }

    /// What it may change, given its options.
    pub fn class(&self) -> Known<Class> {
        let git = &self.git;
        let Some(subcommand) =
            git.subcommand.as_ref().or(git.globals.open).filter(|_| !git.only_helps())
        else {
            return Ok(Class::Read);
        };
        if let Some(action) = git.action() {
            return action.class();
        }
        if let Some(entry) = git.extension() {
            return Ok(table::usual_class(entry));
        }
        let name = subcommand.require()?;
        match on_every_path(git, |view| alias::is_alias(view, name))? {
            true => Ok(Class::Read),
            false => {
                Err(Cause::Unlisted
                    .because(format!("it is not known what `git {subcommand}` does")))
            }
        }
    }

    /// The repository that it acts on. `None` outside any, and for a command that leaves the one
    /// that it runs in alone: `git clone`, `git init DIR`, `git config --global`.
    pub fn repository(&self) -> Known<Option<Repository>> {
        if self.is_apart() {
            return Ok(None);
        }
        on_every_path(&self.git, |view| Ok(view.repository()?.cloned()))
    }

    /// Whether, on some path through the text, it acts on `repository`.
    pub(crate) fn acts_on(&self, repository: &Repository) -> Truth {
        if self.is_apart() {
            return Truth::No;
        }
        Truth::any(on_each_path(&self.git, |view| {
            view.repository().map(|own| own == Some(repository)).into()
        }))
    }

    /// Whether it leaves alone the repository that it runs in, as `git clone` does.
    fn is_apart(&self) -> bool {
        let may_be = matches!(self.git.name(), Some("clone" | "init" | "config"));
        may_be.then(|| self.git.action()).flatten().is_some_and(|action| match action.name {
            "config" => matches!(Scope::of(&self.git, &action), Scope::Global | Scope::System),
            _ => {
                action.operand(0).is_some_and(|operand| action.name == "clone" || !operand.is("."))
            }
        })
    }

    /// The branch that is checked out when it starts. `None` means that there is none.
    pub fn branch(&self) -> Known<Option<String>> {
        on_every_path(&self.git, |view| {
            view.head()?.branch().map(|name| Ok(name.require()?.to_owned())).transpose()
        })
    }

    /// Whether, on some path through the text, it runs on a local branch that matches `glob`.
    pub(crate) fn runs_on_branch(&self, glob: &str) -> Truth {
        Truth::any(on_each_path(&self.git, |view| match view.head() {
            Ok(head) => head.branch().map_or(Truth::No, |name| name.matches(glob)),
            Err(reason) => Truth::Unknown(reason),
        }))
    }

    /// What it pushes, if it is a push.
    pub fn push(&self) -> Option<Arc<Push>> {
        Push::of(&self.git, &self.git.action()?)
    }

    /// The uncommitted changes that it prints, stages or commits, in the files with `wanted` names.
    pub(crate) fn changes(&self, wanted: fn(&[u8]) -> bool) -> Vec<Known<super::FileChange>> {
        super::uncommitted::changes(&self.git, wanted)
    }

    /// Whether it may print a file as a commit before `HEAD` has it.
    pub(crate) fn may_show_history(&self) -> bool {
        super::uncommitted::may_show_history(&self.git)
    }

    /// The key and the value of each setting that it prints, as `git config` and `git remote -v` do.
    pub(crate) fn printed_settings(&self) -> Vec<(String, String)> {
        super::printed::settings(&self.git)
    }

    /// Its directory, if that has a made-up name, such as mktemp's, and nothing points elsewhere.
    pub(crate) fn made_up_directory(&self) -> Option<Word> {
        self.git.made_up_directory()
    }
}
