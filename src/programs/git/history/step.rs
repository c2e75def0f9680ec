//! What one earlier git command changes, and whether it will work.

use std::path::{Path, PathBuf};

use super::super::argv::GitAction;
use super::super::config::{Edit, Scope, Setting, global_file, key};
use super::super::disk::RefTarget;
use super::super::view::{Head, View};
use super::super::words::{HEADS, REMOTES, STASH, TAGS, anything_after, prefixed, unknown};
use super::super::worktree::Staging;
use super::super::{Repository, alias};
use super::{Change, RefChange, STAGING, Unsettled};
use crate::answer::{Known, Reason, Truth};
use crate::names::is_among;
use crate::programs;
use crate::word::Word;

/// What the disk shows about a command's success. The later variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prospect {
    Succeeds,
    Unsure,
    Fails,
}

/// Collects the changes of one command, from the state that its `view` shows.
pub struct Step<'a> {
    pub view: &'a View<'a>,
    /// The repository that changes go to. `None` if it is not known, or there is none.
    pub repository: Option<Repository>,
    changes: Vec<Change>,
    prospect: Prospect,
}

impl<'a> Step<'a> {
    pub fn take(view: &'a View<'a>) -> (Vec<Change>, Prospect) {
        let action = view.git.action();
        let repository = view.repository().ok().flatten().cloned();
        let mut step = Step { view, repository, changes: Vec::new(), prospect: Prospect::Succeeds };
        match &action {
            Some(action) if action.may_change() => step.follow(action),
            Some(_) => {}
            None => step.other_program(),
        }
        (step.changes, step.prospect)
    }

    fn follow(&mut self, action: &GitAction) {
        let reason = unknown(format!(
            "an earlier `git {}` changes the repository in a way that cmdscan cannot follow",
            action.name
        ));
        let followed = match action.name {
            _ if action.verb.as_ref().is_some_and(|verb| verb.known().is_none()) => {
                return self.lose_all(&reason);
            }
            // An option that the table lacks may take what looks like a name as its value.
            "checkout" | "switch" | "branch" | "config" | "remote" | "worktree"
                if !action.args.unlisted.is_empty() =>
            {
                return self.lose_all(&reason);
            }
            name if is_among(name, STAGING) => return self.stage(action),
            "reset" => {
                self.stage(action);
                return self.reset(action);
            }
            "merge" | "cherry-pick" => {
                self.expect(Prospect::Unsure);
                action
                    .args
                    .operands
                    .iter()
                    .for_each(|name| self.record(Change::Kept((*name).clone())));
                return self.record(Change::Moved);
            }
            "revert" | "am" => return self.record(Change::Moved),
            "stash" if action.verb() != "branch" => return self.stash(action, &reason),
            "init" | "init-db" => return self.init(action),
            "clone" => return self.clone_repository(action),
            "config" => return self.configure(action),
            "remote" => {
                return self
                    .remote(action, &reason)
                    .unwrap_or_else(|reason| self.lose_remotes(&reason));
            }
            "tag" => return self.tag(action),
            "fetch" | "pull" | "subtree" => return self.fetch(action, &reason),
            "submodule" | "submodule--helper" => return self.submodule(action),
            "push" => return self.push(action, &reason),
            "send-pack" | "http-push" | "send-email" | "imap-send" => return,
            "worktree" => return self.worktree(action, &reason),
            "update-ref" | "symbolic-ref" | "replace" => return self.write_ref(action, &reason),
            _ if action.args.open.is_some_and(Word::may_split) && !only_lists_names(action) => {
                Err(reason)
            }
            "checkout" | "switch" => self.checkout(action),
            "branch" => self.branch(action),
            "rebase" => self.rebase(action),
            "stash" | "bisect" => Err(reason),
            _ => return self.lose_all(&reason),
        };
        if let Err(reason) = followed {
            self.lose_branches(&reason);
        }
    }

    /// An alias, a `git-NAME` program, or another program that runs git.
    fn other_program(&mut self) {
        let git = self.view.git;
        let program = git.call.program().unwrap_or("git");
        let first =
            git.subcommand.as_ref().or(git.call.args().first()).cloned().unwrap_or_default();
        let reason = unknown(format!("an earlier `{program} {first}` may change the repository"));
        // An alias's expansion is a command of its own.
        let is_alias = |name| {
            alias::program_exists(self.view, name) == Ok(false)
                && alias::lookup(self.view, name).is_ok()
        };
        match programs::unsettles(git.call) {
            Some(Unsettled::Refs) => self.lose_refs("refs/", &reason),
            Some(Unsettled::Branches) => self.lose_branches(&reason),
            Some(Unsettled::Remotes) => self.lose_remotes(&reason),
            Some(Unsettled::RemoteSetting(name)) => {
                self.edit(Edit::forget(key("remote", &anything_after(""), name), reason))
            }
            None if git.name().is_some_and(is_alias) => {}
            None => self.lose_all(&reason),
        }
    }

    pub fn expect(&mut self, prospect: Prospect) {
        self.prospect = self.prospect.max(prospect);
    }

    /// Notes that the command fails if `fact` holds.
    pub fn fails_if(&mut self, fact: Known<bool>) {
        self.expect(match fact {
            Ok(true) => Prospect::Fails,
            Ok(false) => Prospect::Succeeds,
            Err(_) => Prospect::Unsure,
        });
    }

    pub fn record(&mut self, change: Change) {
        self.changes.push(change);
    }

    /// Records a change to the step's repository.
    fn record_here(&mut self, change: impl FnOnce(Option<&Repository>) -> Change) {
        let change = change(self.repository.as_ref());
        match self.view.repository() {
            _ if self.repository.is_some() => self.record(change),
            _ if self.is_in_scratch_directory() => {}
            Err(reason) => self.record(change.uncertain(&reason)),
            Ok(_) => self.expect(Prospect::Fails),
        }
    }

    pub fn set_head(&mut self, head: Known<Head>) {
        self.record_here(|here| Change::Head {
            git_dir: here.map(|here| here.git_dir.clone()),
            head,
        });
    }

    /// Whether it runs below a made-up name, such as `mktemp`'s, that lies in no repository.
    fn is_in_scratch_directory(&self) -> bool {
        self.view.git.made_up_directory().is_some_and(|directory| {
            let parent = directory.prefix().rsplit_once('/').map(|(parent, _)| Path::new(parent));
            let is_outside = |parent| {
                self.view.real_path(parent).and_then(|it| self.view.search(&it)) == Ok(None)
            };
            !directory.marked().contains("..") && parent.is_some_and(is_outside)
        })
    }

    fn record_staging(&mut self, staging: Staging) {
        self.record_here(|here| Change::Staged {
            git_dir: here.map(|here| here.git_dir.clone()),
            staging,
        });
    }

    pub fn stage(&mut self, action: &GitAction) {
        if action.name == "commit" {
            // A hook can refuse it.
            self.expect(Prospect::Unsure);
            // The first commit makes the branch.
            let branch =
                self.view.head().ok().and_then(|head| Some(prefixed(HEADS, head.branch()?)));
            if let Some(name) = branch.filter(|name| self.view.has_ref(name) == Ok(false)) {
                self.change_ref(name, RefChange::Set(RefTarget::SomeCommit));
            }
        }
        Staging::all(self.view, action).into_iter().for_each(|it| self.record_staging(it));
    }

    pub fn change_ref(&mut self, name: Word, change: RefChange) {
        self.record_here(|here| Change::Ref {
            store: here.map(|here| here.common_dir.clone()),
            name,
            change,
        });
    }

    pub fn edit(&mut self, edit: Edit) {
        self.record_here(|here| Change::Config {
            file: here.map(|here| here.common_dir.join("config")),
            edit,
        });
    }

    pub fn set_upstream(&mut self, branch: &Word, remote: &Word, merge: &Word) {
        self.edit(Edit::set(key("branch", branch, "remote"), remote));
        self.edit(Edit::set(key("branch", branch, "merge"), merge));
    }

    pub fn lose_upstream(&mut self, branch: &Word, reason: &Reason) {
        for name in ["remote", "merge"] {
            self.edit(Edit::forget(key("branch", branch, name), reason.clone()));
        }
    }

    /// New refs may appear below `prefix`, and those that are there may move forward.
    pub fn lose_refs(&mut self, prefix: &str, reason: &Reason) {
        let change = RefChange::Unsure { reason: reason.clone(), moves: false };
        self.change_ref(anything_after(prefix), change);
        self.record(Change::Moved);
    }

    /// The refs that fit `name` may point anywhere.
    pub fn rewrite_refs(&mut self, name: Word, reason: &Reason) {
        self.change_ref(name, RefChange::Unsure { reason: reason.clone(), moves: true });
        self.record(Change::Moved);
    }

    pub fn lose_branches(&mut self, reason: &Reason) {
        self.set_head(Err(reason.clone()));
        self.lose_refs("refs/", reason);
        self.lose_upstream(&anything_after(""), reason);
    }

    fn lose_remotes(&mut self, reason: &Reason) {
        self.lose_refs(REMOTES, reason);
        for section in ["remote.", "branch."] {
            self.edit(Edit::forget(anything_after(section), reason.clone()));
        }
    }

    fn lose_all(&mut self, reason: &Reason) {
        self.lose_branches(reason);
        self.rewrite_refs(anything_after("refs/"), reason);
        self.record_staging(Staging::lost_head(reason));
        self.edit(Edit::Add(Setting::anything(reason.clone())));
    }

    /// The plumbing that writes refs is not followed. It leaves unknown what it may touch.
    fn write_ref(&mut self, action: &GitAction, reason: &Reason) {
        let name = action.operand(0).filter(|name| name.prefix().starts_with("refs/"));
        let name = name.filter(|_| action.name != "replace" && !action.args.has("--stdin"));
        self.rewrite_refs(name.cloned().unwrap_or(anything_after("refs/")), reason);
        if name.is_none_or(|name| name.matches("refs/heads/*") != Truth::No) {
            self.record_staging(Staging::lost_head(reason));
        }
        let moves_head =
            action.name == "symbolic-ref" || action.has_any(&["--no-deref", "--stdin"]);
        if name.is_none() && moves_head {
            self.set_head(Err(reason.clone()));
        }
    }

    fn stash(&mut self, action: &GitAction, reason: &Reason) {
        self.stage(action);
        // Local changes or a conflict make it fail, and then the entry stays.
        if matches!(action.verb(), "apply" | "pop") {
            self.expect(Prospect::Unsure);
        }
        match action.verb() {
            "apply" | "create" => {}
            "push" | "save" => self.change_ref(STASH.into(), RefChange::Set(RefTarget::SomeCommit)),
            _ => self.change_ref(
                STASH.into(),
                RefChange::Unsure { reason: reason.clone(), moves: true },
            ),
        }
    }

    fn configure(&mut self, action: &GitAction) {
        let Some(edit) = Edit::of(action) else { return };
        let file: Known<PathBuf> = match Scope::of(self.view.git, action) {
            Scope::Worktree
                if self.view.config().is_true("extensions.worktreeconfig") == Ok(true) =>
            {
                return self.record_here(|here| Change::Config {
                    file: here.map(|here| here.git_dir.join("config.worktree")),
                    edit,
                });
            }
            Scope::Local | Scope::Worktree => return self.edit(edit),
            Scope::File(file) => self.view.path(&file),
            Scope::Global => {
                self.view.path(&global_file(self.view).unwrap_or_else(|| Word::unknown("$HOME")))
            }
            Scope::System => {
                Err(unknown("an earlier command may change the system's configuration"))
            }
        };
        self.record(match file {
            Ok(file) => Change::Config { file: Some(file), edit },
            Err(reason) => Change::Config { file: None, edit: edit.uncertain(&reason) },
        });
    }

    /// The commit of `revision`, which the ref with the full name `to` is about to get.
    pub fn copy_commit(&mut self, revision: &Word, to: &Word) -> RefTarget {
        self.record(Change::Copied { from: revision.clone(), to: to.clone() });
        self.view.commit_of(revision)
    }

    fn tag(&mut self, action: &GitAction) {
        let args = &action.args;
        if let Some(word) = args.open.filter(|word| word.may_split()) {
            self.lose_refs(TAGS, &word.reason());
        }
        if args.has("--delete") {
            return args
                .operands
                .iter()
                .for_each(|name| self.change_ref(prefixed(TAGS, name), RefChange::Deleted));
        }
        let Some(name) = action.operand(0).map(|name| prefixed(TAGS, name)) else { return };
        let annotates =
            action.has_any(&["--sign", "--local-user", "--annotate", "--message", "--file"])
                || self.view.config().is_true("tag.gpgsign") != Ok(false);
        self.fails_if(if args.has("--force") { Ok(false) } else { self.view.has_ref(&name) });
        let target = match self.copy_commit(action.operand(1).unwrap_or(&"HEAD".into()), &name) {
            commit if annotates => RefTarget::Annotation(commit.id()),
            commit => commit,
        };
        self.change_ref(name, RefChange::Set(target));
    }
}

/// Whether the holes of `action` can only be more paths to check out, or more branches to delete.
fn only_lists_names(action: &GitAction) -> bool {
    action.checks_out_paths() || action.name == "branch" && action.args.has("--delete")
}
