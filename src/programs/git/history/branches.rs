//! The commands that make, rename and delete branches, and set their upstreams.

use super::super::argv::GitAction;
use super::super::config::{Edit, boolean, key};
use super::super::view::Head;
use super::super::words::{HEADS, REMOTES, is_revision, prefixed, unknown};
use super::step::{Prospect, Step};
use super::{Change, RefChange};
use crate::answer::Known;
use crate::word::Word;

impl Step<'_> {
    /// Makes the branch `name` at `start`, or at `HEAD`. One that exists is moved if it `replaces` it.
    pub fn create_branch(
        &mut self,
        action: &GitAction,
        name: &Word,
        start: Option<&Word>,
        replaces: bool,
    ) {
        let (view, full, head) = (self.view, prefixed(HEADS, name), Word::from("HEAD"));
        self.fails_if(if replaces { Ok(false) } else { view.has_branch(name) });
        self.fails_if(self.clashes(&full));
        let target = self.copy_commit(start.unwrap_or(&head), &full);
        if start.is_some() && target.id().is_none() {
            self.expect(Prospect::Unsure);
        }
        if replaces && name.known().is_none() {
            self.change_ref(full.clone(), RefChange::Unsure { reason: name.reason(), moves: true });
        }
        self.change_ref(full, RefChange::Set(target));
        if !action.negates("--track") {
            let start = start.unwrap_or(&head);
            let asked = action.args.get("--track").map(|given| given.value.as_ref());
            let tracked = match asked {
                Some(Some(mode)) if !mode.is("direct") => Err(upstream_not_followed(name)),
                Some(_) => self.track(name, start),
                None => self.track_by_default(name, start),
            };
            tracked.unwrap_or_else(|reason| self.lose_upstream(name, &reason));
        }
    }

    /// Whether the full `name` is invalid, or cannot exist beside the refs that do, as `a` beside `a/b`.
    fn clashes(&self, name: &Word) -> Known<bool> {
        let text = name.require()?;
        let mut above = text.match_indices('/').skip(2).map(|(end, _)| Word::from(&text[..end]));
        let below = self.view.ref_names(&format!("{text}/"));
        Ok(gix_ref::FullName::try_from(text).is_err()
            || above.any(|above| self.view.has_ref(&above) == Ok(true))
            || below.iter().flatten().any(|name| name.known().is_some()))
    }

    /// A new branch that starts at a remote's branch gets that as its upstream.
    pub fn track_by_default(&mut self, branch: &Word, start: &Word) -> Known<()> {
        let mode = self.view.config().text("branch.autosetupmerge")?;
        match mode.filter(|mode| boolean(mode) != Some(true)) {
            Some(mode) if boolean(mode) == Some(false) => {}
            Some("always") => self.track(branch, start)?,
            None | Some("simple") => match self.remote_branch(branch, start)? {
                Some((remote, merge)) if mode.is_none() || merge == prefixed(HEADS, branch) => {
                    self.set_upstream(branch, &remote, &merge)
                }
                _ => {}
            },
            Some(_) => return Err(upstream_not_followed(branch)),
        }
        Ok(())
    }

    /// `--track` and `--set-upstream-to`. The remote of an upstream that is a local branch is `.`.
    fn track(&mut self, branch: &Word, upstream: &Word) -> Known<()> {
        let local = match upstream.known() {
            Some("HEAD" | "@") => self.view.head()?.branch().map(|name| prefixed(HEADS, name)),
            _ => self.view.expand_ref(upstream).ok().flatten(),
        };
        let found = match local.filter(|full| full.prefix().starts_with(HEADS)) {
            // git does not make a branch its own upstream.
            Some(full) if full == prefixed(HEADS, branch) => return Ok(()),
            Some(full) => Some((".".into(), full)),
            None => self.remote_branch(branch, upstream)?,
        };
        let (remote, merge) = found.ok_or_else(|| upstream_not_followed(branch))?;
        self.set_upstream(branch, &remote, &merge);
        Ok(())
    }

    /// The remote and its ref, if the `start` of `branch` is a remote's branch such as `origin/main`.
    fn remote_branch(&self, branch: &Word, start: &Word) -> Known<Option<(Word, Word)>> {
        if start.marked().contains("@{") || start.has_open_hole() {
            return Err(upstream_not_followed(branch));
        }
        if start.is("HEAD") || start.is("@") || is_revision(start) {
            return Ok(None);
        }
        self.view.tracked_by(&match self.view.expand_ref(start) {
            Ok(Some(full)) => self.view.follow(&full),
            _ => prefixed(REMOTES, start),
        })
    }

    pub fn branch(&mut self, action: &GitAction) -> Known<()> {
        let (args, view) = (&action.args, self.view);
        let current = || {
            let no_branch =
                || unknown("an earlier command needs a current branch, but HEAD is detached");
            view.head()?.branch().cloned().ok_or_else(no_branch)
        };
        let first =
            || action.operand(0).filter(|name| !name.is("HEAD")).cloned().map_or_else(current, Ok);
        if args.has("--delete") {
            args.operands.iter().for_each(|name| self.delete_branch(name, args.has("--remotes")));
        } else if args.has("--move") || args.has("--copy") {
            let Some(new) = args.operands.last() else { return Ok(()) };
            let old = if args.operands.len() == 1 { current()? } else { first()? };
            self.fails_if(view.has_branch(&old).map(|exists| !exists));
            if old != **new {
                self.copy_branch(&old, new, action)?;
            }
        } else if let Some(upstream) = args.value("--set-upstream-to") {
            let branch = first()?;
            self.fails_if(view.expand_ref(upstream).map(|full| full.is_none()));
            self.track(&branch, upstream).unwrap_or_else(|why| self.lose_upstream(&branch, &why));
        } else if args.has("--unset-upstream") {
            let branch = first()?;
            for name in ["remote", "merge"] {
                self.edit(Edit::UnsetAll(key("branch", &branch, name)));
            }
        } else if let Some(name) = action.operand(0).filter(|_| !args.has("--edit-description")) {
            if args.has("--force") {
                self.fails_if(view.is_checked_out(name));
            }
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

    /// `git branch --copy`, and `--move`, which then removes the `old` name.
    fn copy_branch(&mut self, old: &Word, new: &Word, action: &GitAction) -> Known<()> {
        let (view, full) = (self.view, prefixed(HEADS, new));
        self.fails_if(match action.args.has("--force") {
            true => view.is_checked_out(new),
            false => view.has_branch(new),
        });
        // The clash may be with the old name, which goes.
        if self.clashes(&full) != Ok(false) {
            self.expect(Prospect::Unsure);
        }
        let target = self.copy_commit(old, &full);
        self.change_ref(full, RefChange::Set(target));
        for name in ["remote", "merge", "pushremote"] {
            let Some(value) = view.config().get(key("branch", old, name))? else { continue };
            let key = key("branch", new, name);
            self.edit(match view.config().get(&key) {
                // Git keeps the settings of a branch that it replaces, beside the copied ones.
                Ok(Some(_)) => Edit::forget(key, unknown(format!("{new} gets a second `{name}`"))),
                _ => Edit::set(key, value),
            });
        }
        if !action.args.has("--move") {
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

    /// `git reset COMMIT` points the current branch there.
    pub fn reset(&mut self, action: &GitAction) {
        let (Some(revision), []) = self.view.revision_and_paths(action) else { return };
        self.record(Change::Moved);
        match self.view.head() {
            Ok(Head::Branch(name)) => self
                .change_ref(prefixed(HEADS, &name), RefChange::Set(self.view.commit_of(revision))),
            head => self.set_head(head),
        }
    }

    /// A rebase that stops half way is on no branch, from which less can be pushed, so it is not kept.
    pub fn rebase(&mut self, action: &GitAction) -> Known<()> {
        let (args, view) = (&action.args, self.view);
        self.record(Change::Moved);
        if let Some(branch) = action.operand(if args.has("--root") { 0 } else { 1 }) {
            self.expect(Prospect::Unsure);
            let is_branch = view.has_branch(branch)?;
            self.set_head(Ok(if is_branch {
                Head::Branch(branch.clone())
            } else {
                Head::Detached
            }));
        } else if let Some(here) = self.repository.clone()
            && action.has_any(&["--continue", "--skip", "--abort"])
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
}

fn upstream_not_followed(branch: &Word) -> crate::Reason {
    unknown(format!("the upstream of {branch} is not known"))
}
