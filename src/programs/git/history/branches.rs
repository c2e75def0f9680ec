//! The commands that make, rename and delete branches, and set their upstreams.

use super::super::argv::Action;
use super::super::config::{Edit, boolean, key};
use super::super::disk::Target;
use super::super::view::Head;
use super::super::words::{HEADS, REMOTES, TAGS, is_revision, prefixed, unknown};
use super::step::{Prospect, Step};
use super::{Change, RefChange};
use crate::answer::{Known, Reason};
use crate::word::Word;

/// Whether a new branch gets its start point as its upstream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tracking {
    Never,
    /// If that is a remote's branch.
    Remote,
    /// If that is a remote's branch of the same name.
    SameName,
    Always,
    /// It gets the start point's upstream.
    Inherit,
}

impl Step<'_> {
    pub fn create_branch(
        &mut self,
        action: &Action,
        name: &Word,
        start: Option<&Word>,
        replaces: bool,
    ) {
        let view = self.view;
        let full = prefixed(HEADS, name);
        self.fails_if(if replaces { Ok(false) } else { view.has_branch(name) });
        self.fails_if(self.clashes(&full));
        let head = Word::from("HEAD");
        let target = view.commit_of(start.unwrap_or(&head));
        if start.is_some() && target.id().is_none() {
            self.expect(Prospect::Unsure);
        }
        self.change_ref(full, RefChange::Set(target));
        let tracking = match action.args.get("--track") {
            Some(given) if given.value.as_ref().is_some_and(|value| value.is("inherit")) => {
                Ok(Tracking::Inherit)
            }
            Some(_) => Ok(Tracking::Always),
            None if action.negates("--track") => Ok(Tracking::Never),
            None => self.default_tracking(),
        };
        if let Err(reason) =
            tracking.and_then(|tracking| self.track(name, start.unwrap_or(&head), tracking))
        {
            self.lose_upstream(name, &reason);
        }
    }

    /// Whether the full `name` is invalid, or cannot exist beside the refs that do, as `a` beside `a/b`.
    fn clashes(&self, name: &Word) -> Known<bool> {
        let text = name.require()?;
        let mut above = text
            .match_indices('/')
            .skip(2)
            .map(|(end, _)| self.view.has_ref(&text[..end].into()) == Ok(true));
        let below = self.view.ref_names(&format!("{text}/"));
        Ok(gix_ref::FullName::try_from(text).is_err()
            || above.any(|exists| exists)
            || below.iter().flatten().any(|name| name.known().is_some()))
    }

    pub fn default_tracking(&self) -> Known<Tracking> {
        Ok(match self.view.config().text("branch.autosetupmerge")? {
            Some("always") => Tracking::Always,
            Some("inherit") => Tracking::Inherit,
            Some("simple") => Tracking::SameName,
            Some(text) if boolean(text) == Some(false) => Tracking::Never,
            _ => Tracking::Remote,
        })
    }

    fn track(&mut self, branch: &Word, start: &Word, tracking: Tracking) -> Known<()> {
        let view = self.view;
        let from_local = matches!(tracking, Tracking::Always | Tracking::Inherit);
        let start = match start.marked() {
            _ if tracking == Tracking::Never => return Ok(()),
            "HEAD" | "@" if !from_local => return Ok(()),
            "HEAD" | "@" => match view.head()? {
                Head::Branch(name) => prefixed(HEADS, &name),
                Head::Detached => return Ok(()),
            },
            text if text.contains("@{") || start.has_open_hole() => {
                return Err(unknown(format!("the upstream of {branch} is not known")));
            }
            _ if is_revision(start) => return Ok(()),
            _ => match view.expand_ref(start) {
                Ok(Some(full)) => view.follow(&full),
                _ => prefixed(REMOTES, start),
            },
        };
        match (start.strip_prefix(HEADS), view.tracked_by(&start)?) {
            (Some(local), _) if tracking == Tracking::Inherit => {
                let setting = |name| view.config().get(key("branch", &local, name));
                if let (Some(remote), Some(merge)) = (setting("remote")?, setting("merge")?) {
                    self.set_upstream(branch, remote, merge);
                }
            }
            (_, Some((remote, merge)))
                if tracking != Tracking::Inherit
                    && (tracking != Tracking::SameName || merge == prefixed(HEADS, branch)) =>
            {
                self.set_upstream(branch, &remote, &merge)
            }
            (Some(local), _) if from_local && local != *branch => {
                self.set_upstream(branch, &".".into(), &start)
            }
            _ => {}
        }
        Ok(())
    }

    fn current_branch(&self) -> Known<Word> {
        match self.view.head()? {
            Head::Branch(name) => Ok(name),
            Head::Detached => Err(unknown("an earlier command needs a branch where there is none")),
        }
    }

    pub fn branch(&mut self, action: &Action) -> Known<()> {
        let (args, view) = (&action.args, self.view);
        let named = |index| {
            action
                .operand(index)
                .filter(|name| !name.is("HEAD"))
                .map_or_else(|| self.current_branch(), |name| Ok(name.clone()))
        };
        if args.has("--delete") {
            args.operands.iter().for_each(|name| self.delete_branch(name, args.has("--remotes")));
        } else if args.has("--move") || args.has("--copy") {
            let (old, new) = match args.operands[..] {
                [new] => (self.current_branch()?, new),
                [_, new] => (named(0)?, new),
                _ => return Ok(()),
            };
            self.fails_if(view.has_branch(&old).map(|exists| !exists));
            if old != *new {
                self.fails_if(if args.has("--force") {
                    view.is_checked_out_elsewhere(new)
                } else {
                    view.has_branch(new)
                });
                self.rename_branch(&old, new, args.has("--move"))?;
            }
        } else if let Some(upstream) = args.value("--set-upstream-to") {
            let branch = named(0)?;
            self.fails_if(view.expand_ref(upstream).map(|full| full.is_none()));
            self.track(&branch, upstream, Tracking::Always)?;
        } else if args.has("--unset-upstream") {
            let branch = named(0)?;
            ["remote", "merge"]
                .iter()
                .for_each(|name| self.edit(Edit::UnsetAll(key("branch", &branch, name))));
        } else if let Some(name) = action.operand(0).filter(|_| !args.has("--edit-description")) {
            self.create_branch(action, name, action.operand(1), args.has("--force"));
        }
        Ok(())
    }

    fn delete_branch(&mut self, name: &Word, is_remote: bool) {
        self.expect(Prospect::Unsure);
        if is_remote {
            self.change_ref(prefixed(REMOTES, name), RefChange::Deleted);
        } else if name.known().is_some() && self.view.head() != Ok(Head::Branch(name.clone())) {
            self.change_ref(prefixed(HEADS, name), RefChange::Deleted);
            self.edit(Edit::RemoveSection(prefixed("branch.", name)));
        }
    }

    fn rename_branch(&mut self, old: &Word, new: &Word, removes_old: bool) -> Known<()> {
        let view = self.view;
        self.fails_if(
            self.clashes(&prefixed(HEADS, new))
                .and_then(|clashes| if clashes { Err(new.reason()) } else { Ok(false) }),
        );
        self.change_ref(prefixed(HEADS, new), RefChange::Set(view.commit_of(old)));
        for name in ["remote", "merge", "pushremote"] {
            if let Some(value) = view.config().get(key("branch", old, name))? {
                self.edit(Edit::set(key("branch", new, name), value));
            }
        }
        if !removes_old {
            return Ok(());
        }
        self.record(Change::Renamed);
        self.change_ref(prefixed(HEADS, old), RefChange::Deleted);
        if old.known().is_some() {
            self.edit(Edit::RemoveSection(prefixed("branch.", old)));
        }
        if view.is_checked_out_elsewhere(old)? {
            let head = Err(unknown(format!("an earlier command renames the branch {old}")));
            self.record(Change::Head { git_dir: None, head });
        }
        match view.head()? {
            Head::Branch(head) if head == *old => self.set_head(Ok(Head::Branch(new.clone()))),
            _ => drop(old.require()?),
        }
        Ok(())
    }

    pub fn stash_branch(&mut self, action: &Action) -> Known<()> {
        if let Some(name) = action.operand(0).filter(|_| action.verb() == "branch") {
            self.expect(Prospect::Unsure);
            self.change_ref(prefixed(HEADS, name), RefChange::Set(Target::SomeCommit));
            self.set_head(Ok(Head::Branch(name.clone())));
        }
        Ok(())
    }

    /// A rebase that stops half way is on no branch, from which less can be pushed, so it is not kept.
    pub fn rebase(&mut self, action: &Action) -> Known<()> {
        let (args, view) = (&action.args, self.view);
        self.record(Change::Moved);
        if let Some(branch) = action.operand(if args.has("--root") { 0 } else { 1 }) {
            self.expect(Prospect::Unsure);
            self.set_head(Ok(if view.has_branch(branch)? {
                Head::Branch(branch.clone())
            } else {
                Head::Detached
            }));
        } else if let Some(here) = self.repository.clone()
            && ["--continue", "--skip", "--abort"].iter().any(|name| args.has(name))
        {
            for directory in ["rebase-merge", "rebase-apply"] {
                let name = view.line(&here.git_dir.join(directory).join("head-name"))?;
                if let Some(branch) = name.as_deref().and_then(|name| name.strip_prefix(HEADS)) {
                    self.set_head(Ok(Head::Branch(branch.into())));
                }
            }
        }
        Ok(())
    }

    /// `git symbolic-ref` and `git update-ref`.
    pub fn write_ref(&mut self, action: &Action, reason: &Reason) -> Known<()> {
        let args = &action.args;
        let name =
            action.operand(0).filter(|_| !args.has("--stdin")).ok_or_else(|| reason.clone())?;
        let target = action.operand(1).filter(|_| action.name == "symbolic-ref");
        self.record(Change::Moved);
        match (name.require()?, target) {
            ("HEAD", Some(target)) => self.set_head(
                target.strip_prefix(HEADS).map(Head::Branch).ok_or_else(|| reason.clone()),
            ),
            ("HEAD", None) if args.has("--no-deref") => self.set_head(Ok(Head::Detached)),
            ("HEAD", None) => {}
            _ if args.has("-d") => self.change_ref(name.clone(), RefChange::Deleted),
            (_, Some(target)) => {
                self.change_ref(name.clone(), RefChange::Set(Target::Ref(target.require()?.into())))
            }
            (text, None) if text.starts_with(TAGS) => {
                self.change_ref(name.clone(), RefChange::Unsure(reason.clone()))
            }
            (_, None) => self.change_ref(name.clone(), RefChange::Set(Target::SomeCommit)),
        }
        Ok(())
    }
}
