//! Whether the commands and the files of a request stay within the scopes.

use std::borrow::Cow;
use std::path::Path;

use super::Decision;
use super::judge::is_run;
use super::on_unknown::OnUnknown;
use super::scope::{Coverage, Level, ScopeSet, top_of};
use super::violation::{Part, RuleText, Violation, Violations};
use crate::answer::{Reason, Truth};
use crate::fs::effect::{Access, Effect};
use crate::fs::{Disk, Target};
use crate::programs::git::{Class, Git, Repository};
use crate::programs::{self, Route};
use crate::scan::{Command, Role, Scan};
use crate::word::Word;
use crate::world::Entry;

/// Why something is not within the scopes.
pub(super) enum ScopeViolation {
    /// It is certain, and this sentence says why.
    Certain(String),
    Unknown(Reason),
    /// It is a push or a pull request, and where it goes is unknown.
    UnknownDestination(Reason),
}

pub(super) type Check = Result<(), ScopeViolation>;

impl From<Reason> for ScopeViolation {
    fn from(reason: Reason) -> ScopeViolation {
        ScopeViolation::Unknown(reason)
    }
}

impl ScopeViolation {
    fn of_push(self) -> ScopeViolation {
        let ScopeViolation::Unknown(reason) = self else { return self };
        ScopeViolation::UnknownDestination(reason)
    }
}

impl ScopeSet<'_> {
    pub fn check<'a>(
        &self,
        scan: &'a Scan,
        on_unknown: OnUnknown,
        violations: &mut Violations<'a>,
    ) {
        let mut raise = |within: Check, part: Part<'a>| {
            let (mut truth, rule_text, on_unknown) = match within {
                Ok(()) => return,
                Err(ScopeViolation::Certain(reason)) => {
                    let rule_text = RuleText { reason: reason.into(), instead: STAY, ..SCOPE };
                    (Truth::Yes, rule_text, on_unknown)
                }
                Err(ScopeViolation::Unknown(why)) => (Truth::Unknown(why), SCOPE, on_unknown),
                Err(ScopeViolation::UnknownDestination(why)) => {
                    let rule_text = RuleText { advice: Some(SPELL_OUT), ..SCOPE };
                    (Truth::Unknown(why), rule_text, OnUnknown::DENY)
                }
            };
            if let Part::Command(command, effect) = part {
                let happens = || effect.map_or(Truth::Yes, Effect::happens);
                truth = truth.and(|| is_run(command)).and(happens);
            }
            violations.add(Violation::new(truth, rule_text, part, on_unknown));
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
    fn permits(&self, path: &Path, needed: Level) -> Check {
        let coverage = self.coverage(path)?;
        if coverage.level() >= Some(needed) { Ok(()) } else { Err(refusal(&coverage, path)) }
    }

    /// As [`ScopeSet::target`]. A search from outside the scopes also reads the repositories that
    /// are directly in its directory, or beside the way from there to a scope.
    fn effect(&self, target: &Target) -> Check {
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

    fn target(&self, target: &Target) -> Check {
        let mut places = target.places().filter(|_| target.disk != Disk::Foreign);
        places.try_for_each(|real| self.place(target, real))
    }

    /// Whether `target` is within the scopes if it lands at `real`.
    fn place(&self, target: &Target, real: &Word) -> Check {
        let effect = &target.effect;
        let needed = if effect.access == Access::Read { Level::Read } else { Level::WriteLocal };
        let known = real.known().or_else(|| Some(real.prefix().rsplit_once('/')?.0));
        let known = known.filter(|_| !effect.path.prefix().is_empty());
        let known = Path::new(known.ok_or_else(|| real.reason())?);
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
            (Ok(()), Some(placed)) => Err(refusal(&Coverage::Listed(placed), known)),
            (Ok(()), None) if target.may_climb() || target.may_stray() => Err(real.reason().into()),
            (within, _) => within,
        }
    }

    fn command(&self, command: &Command) -> Check {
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
    fn arguments(&self, command: &Command) -> Check {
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

    fn git(&self, git: &Git) -> Check {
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

    pub(super) fn repository(&self, repository: &Repository, needed: Level) -> Check {
        let top = self.context.real_path(top_of(repository));
        self.permits(&top, needed)?;
        // `--git-dir` can pair any repository with any directory.
        match self.repository_of(&top)? {
            Some(found) if found == *repository => Ok(()),
            _ => self.permits(repository.common_dir(), needed),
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

fn refusal(coverage: &Coverage, path: &Path) -> ScopeViolation {
    ScopeViolation::Certain(match coverage {
        Coverage::Listed((path, scope)) => {
            let limit = match scope.level {
                Level::Read => "which allows no change",
                _ => "which allows nothing to be pushed or published",
            };
            format!("The scope for {} is `{}`, {limit}.", path.display(), scope.level.code())
        }
        Coverage::Foreign(top) => format!("{} is a repository that no scope lists.", top.display()),
        Coverage::Temporary | Coverage::Other => format!("No scope lists {}.", path.display()),
    })
}
