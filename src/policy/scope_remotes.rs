//! Whether a push, or a change on GitHub, stays within the scopes.

use super::scope::{Coverage, Level, ScopeSet, top_of};
use super::scope_check::{Check, ScopeViolation};
use crate::answer::{Cause, Known, Reason, Truth};
use crate::programs::gh::Gh;
use crate::programs::git::{Push, Repository, Url};
use crate::query::has_remote;
use crate::scan::Command;
use crate::word::Word;
use std::path::Path;

impl ScopeSet<'_> {
    pub(super) fn push(&self, push: &Push) -> Check {
        let outside = || Cause::Repository.because("it runs in no known repository");
        let repository = push.repository()?.ok_or_else(outside)?;
        self.repository(repository, Level::WritePush)?;
        if let Coverage::Listed((path, scope)) = self.coverage_of(repository)? {
            for branch in &scope.protected {
                let seen = || format!("{branch} is a protected branch of {}.", path.display());
                refuse_if(push.touches_branch(branch), seen)?;
            }
        }
        if let Some(Err(why)) = push.updates().iter().find(|update| update.is_err()) {
            return Err(why.clone().into());
        }
        for destination in push.destinations() {
            let destination = destination.as_ref().map_err(Reason::clone)?;
            self.check_not_another_scopes(destination.url(), repository)?;
            let other = destination.repository().filter(|other| *other != repository);
            if let Some(top) = other.and_then(Repository::work_tree) {
                return Err(ScopeViolation::Certain(format!(
                    "{} is another repository.",
                    top.display()
                )));
            }
        }
        Ok(())
    }

    fn coverage_of(&self, repository: &Repository) -> Known<Coverage<'_>> {
        self.coverage(&self.context.real_path(top_of(repository)))
    }

    /// Whether `url` is the `origin` of `own`, or else no remote of another scope's repository.
    fn check_not_another_scopes(&self, url: &Url, own: &Repository) -> Check {
        let remotes = own.remotes(self.context)?;
        if remotes.iter().any(|remote| remote.name == "origin" && remote.url == *url) {
            return Ok(());
        }
        for (path, _) in self.scopes() {
            if let Some(other) = self.repository_of(path)?.filter(|other| other != own) {
                refuse_if(has_remote(&other, url, self.context), || {
                    format!("{url} is a remote of {}.", path.display())
                })?;
            }
        }
        Ok(())
    }

    /// Whether a `gh` command that changes something on GitHub does so for a `write-push` scope.
    pub(super) fn gh(&self, command: &Command, gh: &Gh) -> Check {
        let no_scope =
            |what: String| ScopeViolation::Certain(format!("No write-push scope has {what}."));
        let url = gh.repository()?.ok_or_else(|| no_scope("what this changes on GitHub".into()))?;
        let directory = command.cwd().known().filter(|_| !command.is_elsewhere());
        let here =
            directory.map(|path| self.repository_of(&self.context.real_path(Path::new(path))));
        let here = here.transpose()?.flatten();
        let open = self.scopes().iter().filter(|(_, scope)| scope.level == Level::WritePush);
        let open = open.filter_map(|(path, _)| self.repository_of(path).ok()?);
        let has_it = |it: &Repository| has_remote(it, &url, self.context) == Truth::Yes;
        let owner = here.clone().into_iter().chain(open).find(has_it);
        let owner = owner.ok_or_else(|| no_scope(format!("the remote {url}")))?;
        self.repository(&owner, Level::WritePush)?;
        if let Some(here) = &here
            && let Coverage::Listed(_) = self.coverage_of(here)?
        {
            self.check_not_another_scopes(&url, here)?;
        }
        let Coverage::Listed((path, scope)) = self.coverage_of(&owner)? else { return Ok(()) };
        let reason = || format!("It can change a protected branch of {}.", path.display());
        refuse_if((!scope.protected.is_empty() && may_move_branch(command, gh)).into(), reason)
    }
}

fn refuse_if(truth: Truth, reason: impl FnOnce() -> String) -> Check {
    match truth {
        Truth::No => Ok(()),
        Truth::Unknown(why) => Err(why.into()),
        Truth::Yes => Err(ScopeViolation::Certain(reason())),
    }
}

/// Whether GitHub itself would move a branch: a merge, a sync, or their like through `gh api`.
fn may_move_branch(command: &Command, gh: &Gh) -> bool {
    let parts = ["/merge", "/git/refs", "/contents/", "/branches/", "mergePullRequest"];
    let names = |word: &Word| parts.iter().any(|part| word.marked().contains(part));
    match Word::join(gh.subcommand(), " ").marked() {
        "pr merge" | "repo sync" | "repo delete" => true,
        "api" => command.argv().iter().any(names),
        _ => false,
    }
}
