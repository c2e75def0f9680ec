//! What goes beyond the scopes.

use std::borrow::Cow;
use std::path::Path;

use super::Decision;
use super::judge::is_run;
use super::on_unknown::OnUnknown;
use super::scope::{Level, ScopeSet, Standing, top_of};
use super::violation::{Part, RuleText, Violations};
use crate::answer::{Cause, Reason, Truth};
use crate::fs::effect::{Access, Effect};
use crate::fs::{Disk, Target};
use crate::programs::gh::Gh;
use crate::programs::git::{Class, Git, Push, Repository, Url};
use crate::programs::{self, Route};
use crate::query::has_remote;
use crate::scan::{Command, Role, Scan};
use crate::word::Word;
use crate::world::Entry;

/// Why something is not within the scopes.
enum ScopeViolation {
    /// It is certain, and this sentence says why.
    Seen(String),
    Unknown(Reason),
    /// It is a push or a pull request, and where it goes is unknown.
    Unplaced(Reason),
}

type Within = Result<(), ScopeViolation>;

impl From<Reason> for ScopeViolation {
    fn from(reason: Reason) -> ScopeViolation {
        ScopeViolation::Unknown(reason)
    }
}

impl ScopeViolation {
    fn of_push(self) -> ScopeViolation {
        if let ScopeViolation::Unknown(reason) = self {
            ScopeViolation::Unplaced(reason)
        } else {
            self
        }
    }
}

impl ScopeSet<'_> {
    pub fn check<'a>(
        &self,
        scan: &'a Scan,
        on_unknown: OnUnknown,
        violations: &mut Violations<'a>,
    ) {
        let mut raise = |within: Within, part: Part<'a>| {
            let (mut truth, rule_text, on_unknown) = match within {
                Ok(()) => return,
                Err(ScopeViolation::Seen(reason)) => {
                    let rule_text = RuleText { reason: reason.into(), instead: STAY, ..SCOPE };
                    (Truth::Yes, rule_text, on_unknown)
                }
                Err(ScopeViolation::Unknown(why)) => (Truth::Unknown(why), SCOPE, on_unknown),
                Err(ScopeViolation::Unplaced(why)) => {
                    let rule_text = RuleText { advice: Some(SPELL_OUT), ..SCOPE };
                    (Truth::Unknown(why), rule_text, OnUnknown::DENY)
                }
            };
            if let Part::Command(command, effect) = part {
                truth = truth
                    .and(|| is_run(command))
                    .and(|| effect.map_or(Truth::Yes, Effect::happens));
            }
            violations.raise(truth, rule_text, part, on_unknown);
        };
        for command in scan.commands() {
            raise(self.command(command), Part::Command(command, None));
            match command.targets() {
                Err(why) => raise(Err(why.clone().into()), Part::Command(command, None)),
                Ok(targets) => targets.iter().for_each(|target| {
                    raise(self.effect(target), Part::Command(command, Some(&target.effect)));
                }),
            }
        }
        for gap in scan.gaps() {
            raise(Err(gap.reason().clone().into()), Part::Gap(gap));
        }
    }

    /// Whether `path`, which is without links, has the level `needed`.
    fn permits(&self, path: &Path, needed: Level) -> Within {
        let standing = self.standing(path)?;
        if standing.level() >= Some(needed) { Ok(()) } else { Err(refusal(&standing, path)) }
    }

    /// As [`ScopeSet::target`]. A search from outside the scopes also reads the repositories that
    /// are directly in its directory, or beside the way from there to a scope.
    fn effect(&self, target: &Target) -> Within {
        self.target(target)?;
        let is_search = |top: &&Path| {
            target.effect.access == Access::Read
                && target.disk != Disk::Foreign
                && !self.scopes().iter().any(|(path, _)| top.starts_with(path))
                && self.context.entry(top) == Ok(Some(Entry::Directory))
                && self.repository_of(top) == Ok(None)
        };
        let Some(top) = target.real.known().map(Path::new).filter(is_search) else { return Ok(()) };
        let ways = self.scopes().iter().flat_map(|(path, _)| path.ancestors().skip(1));
        for directory in ways.filter(|way| way.starts_with(top)).chain([top]) {
            for child in self.context.children(directory)?.unwrap_or_default().iter() {
                let path = directory.join(&child.name);
                if child.is_directory == Some(true)
                    && self.context.entry(&path.join(".git")) != Ok(None)
                {
                    self.permits(&path, Level::Read)?;
                }
            }
        }
        Ok(())
    }

    fn target(&self, target: &Target) -> Within {
        target
            .places()
            .filter(|_| target.disk != Disk::Foreign)
            .try_for_each(|real| self.place(target, real))
    }

    /// Whether `target` is within the scopes if it lands at `real`.
    fn place(&self, target: &Target, real: &Word) -> Within {
        let effect = &target.effect;
        let needed = if effect.access == Access::Read { Level::Read } else { Level::WriteLocal };
        let known = real.known().or_else(|| Some(real.prefix().rsplit_once('/')?.0));
        let known = Path::new(
            known.filter(|_| !effect.path.prefix().is_empty()).ok_or_else(|| real.reason())?,
        );
        let known = if known.has_root() { known } else { Path::new("/") };
        // With an open hole, the path is anywhere below `known`.
        let mut closed_below = self.scopes().iter().filter(|(path, scope)| {
            (effect.recursive && real.known().is_some() || real.has_open_hole())
                && path.starts_with(known)
                && path != known
                && scope.level < needed
        });
        let opens_below = real.has_open_hole()
            && self.scopes().iter().any(|(path, _)| path.starts_with(known) && path != known);
        match (self.permits(known, needed), closed_below.next()) {
            (Err(_), _) if opens_below => Err(real.reason().into()),
            (Ok(()), Some(_)) if real.has_open_hole() => Err(real.reason().into()),
            (Ok(()), Some(placed)) => Err(refusal(&Standing::Listed(placed), known)),
            (Ok(()), None) if target.may_climb() || target.may_stray() => Err(real.reason().into()),
            (within, _) => within,
        }
    }

    fn command(&self, command: &Command) -> Within {
        if let Some(git) = command.git() {
            return match command.push() {
                // Such a program has no way to spell out its destination, so that is not demanded.
                Some(push) if command.via().last().is_some_and(|it| it.route() == Route::Push) => {
                    self.push(push).map_err(|found| match (found, command.doubt()) {
                        (ScopeViolation::Unknown(_), Some(doubt)) => doubt.clone().into(),
                        (found, _) => found,
                    })
                }
                Some(push) => self.push(push).map_err(ScopeViolation::of_push),
                None if command.is_elsewhere()
                    && git.subcommand().is_none_or(|word| word.known().is_some()) =>
                {
                    Ok(())
                }
                None => self.git(&git).and_then(|()| self.arguments(command)),
            };
        }
        if let Some(gh) = command.gh().filter(|gh| gh.changes_remote() != Truth::No) {
            self.gh(command, &gh).map_err(ScopeViolation::of_push)?;
        }
        if command.role != Role::Program || command.is_elsewhere() || command.argv().is_empty() {
            return Ok(());
        }
        // What a program does inside is not known, but one that is started in a repository, or is
        // given a path in it, reads it.
        if let Some(directory) = command.cwd().known() {
            let needed =
                programs::unsettles(&command.call).map_or(Level::Read, |_| Level::WriteLocal);
            let start = command.call.files().target(Effect::new(Access::Read, directory.into()))?;
            start.places().try_for_each(|real| self.permits(Path::new(real.require()?), needed))?;
        }
        self.arguments(command)
    }

    /// Whether each argument that is the path of something may be read.
    fn arguments(&self, command: &Command) -> Within {
        const MAX_ARGUMENTS: usize = 256;
        let files = command.call.files();
        for word in command.argv().iter().take(MAX_ARGUMENTS) {
            let value = word.split_once('=').map_or(word.clone(), |(_, value)| value);
            let path = command.call.path(&value);
            if path.known().is_some() && files.exists(&path) != Truth::No {
                self.target(&files.target(Effect::new(Access::Read, path))?)?;
            }
        }
        Ok(())
    }

    fn git(&self, git: &Git) -> Within {
        if let Some(directory) = git.made_up_directory()
            && git.class() != Ok(Class::ChangeRemote)
        {
            return self.target(&Target::new(Effect::new(Access::Write, directory), self.context));
        }
        let Some(repository) = git.repository()? else { return Ok(()) };
        self.repository(&repository, Level::Read)?;
        match git.class() {
            Ok(Class::Read) => Ok(()),
            Ok(Class::ChangeLocal) => self.repository(&repository, Level::WriteLocal),
            Ok(Class::ChangeRemote) => self.repository(&repository, Level::WritePush),
            Err(why) if git.subcommand().is_some_and(Word::has_open_hole) => Err(why.into()),
            Err(why) => self.repository(&repository, Level::WriteLocal).map_err(|_| why.into()),
        }
    }

    fn repository(&self, repository: &Repository, needed: Level) -> Within {
        let top = self.context.real_path(top_of(repository));
        self.permits(&top, needed)?;
        // `--git-dir` can pair any repository with any directory.
        match self.repository_of(&top)? {
            Some(found) if found == *repository => Ok(()),
            _ => self.permits(repository.common_dir(), needed),
        }
    }

    fn push(&self, push: &Push) -> Within {
        let outside = || Cause::Repository.because("it runs in no known repository");
        let repository = push.repository()?.ok_or_else(outside)?;
        self.repository(repository, Level::WritePush)?;
        if let Standing::Listed((path, scope)) =
            self.standing(&self.context.real_path(top_of(repository)))?
        {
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
            self.is_no_others(destination.url(), repository)?;
            if let Some(other) = destination
                .repository()
                .filter(|other| *other != repository && other.work_tree().is_some())
            {
                return Err(ScopeViolation::Seen(format!(
                    "{} is another repository.",
                    top_of(other).display()
                )));
            }
        }
        Ok(())
    }

    /// Whether `url` is the `origin` of `own`, or else no remote of another scope's repository.
    fn is_no_others(&self, url: &Url, own: &Repository) -> Within {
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
    fn gh(&self, command: &Command, gh: &Gh) -> Within {
        let no_scope =
            |what: String| ScopeViolation::Seen(format!("No write-push scope has {what}."));
        let url = gh.repository()?.ok_or_else(|| no_scope("what this changes on GitHub".into()))?;
        let directory = command.cwd().known().filter(|_| !command.is_elsewhere());
        let here =
            directory.map(|path| self.repository_of(&self.context.real_path(Path::new(path))));
        let here = here.transpose()?.flatten();
        let owner =
            match here.as_ref().filter(|here| has_remote(here, &url, self.context) == Truth::Yes) {
                Some(here) => here.clone(),
                None => {
                    let open =
                        self.scopes().iter().filter(|(_, scope)| scope.level == Level::WritePush);
                    let mut repositories =
                        open.filter_map(|(path, _)| self.repository_of(path).ok()?);
                    let owner = repositories
                        .find(|other| has_remote(other, &url, self.context) == Truth::Yes);
                    owner.ok_or_else(|| no_scope(format!("the remote {url}")))?
                }
            };
        self.repository(&owner, Level::WritePush)?;
        let standing = |repository| self.standing(&self.context.real_path(top_of(repository)));
        if let Some(here) = &here
            && let Standing::Listed(_) = standing(here)?
        {
            self.is_no_others(&url, here)?;
        }
        match standing(&owner)? {
            Standing::Listed((path, scope))
                if !scope.protected.is_empty() && may_move_branch(command, gh) =>
            {
                Err(ScopeViolation::Seen(format!(
                    "It can change a protected branch of {}.",
                    path.display()
                )))
            }
            _ => Ok(()),
        }
    }
}

const SCOPE: RuleText = RuleText {
    name: "scope",
    decision: Decision::Deny,
    reason: Cow::Borrowed(""),
    instead: "",
    notice: None,
    advice: None,
};
const STAY: &str = "Stay within the scope, or tell the user what other access the task needs.";
const SPELL_OUT: &str = "Be explicit, as in `git -C <absolute path> push <remote> <branch>` or \
                         `gh pr create --repo <owner>/<name>`.";

fn refuse_if(truth: Truth, reason: impl FnOnce() -> String) -> Within {
    match truth {
        Truth::No => Ok(()),
        Truth::Unknown(why) => Err(why.into()),
        Truth::Yes => Err(ScopeViolation::Seen(reason())),
    }
}

fn refusal(standing: &Standing, path: &Path) -> ScopeViolation {
    ScopeViolation::Seen(match standing {
        Standing::Listed((path, scope)) => {
            let limit = match scope.level {
                Level::Read => "which allows no change",
                _ => "which allows nothing to be pushed or published",
            };
            format!("The scope for {} is `{}`, {limit}.", path.display(), scope.level.code())
        }
        Standing::Foreign(top) => format!("{} is a repository that no scope lists.", top.display()),
        Standing::Temporary | Standing::Other => format!("No scope lists {}.", path.display()),
    })
}

/// Whether GitHub itself would move a branch: a merge, a sync, or their like through `gh api`.
fn may_move_branch(command: &Command, gh: &Gh) -> bool {
    let names = |word: &Word| {
        ["/merge", "/git/refs", "/contents/", "/branches/", "mergePullRequest"]
            .iter()
            .any(|part| word.marked().contains(part))
    };
    match Word::join(gh.subcommand(), " ").marked() {
        "pr merge" | "repo sync" | "repo delete" => true,
        "api" => command.argv().iter().any(names),
        _ => false,
    }
}
