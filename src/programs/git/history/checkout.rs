//! `git checkout` and `git switch`.

use super::super::argv::GitAction;
use super::super::disk::RefTarget;
use super::super::view::Head;
use super::super::words::{
    HEADS, REMOTES, TAGS, branch_unless_tag, is_revision, prefixed, unknown,
};
use super::RefChange;
use super::step::{Prospect, Step};
use crate::answer::Known;
use crate::word::Word;

impl Step<'_> {
    pub fn checkout(&mut self, action: &GitAction) -> Known<()> {
        let (args, view) = (&action.args, self.view);
        if action.checks_out_paths() {
            return Ok(());
        }
        let start = match args.operands[..] {
            [] => None,
            [name] => Some(name),
            // A second name makes it a checkout of paths, unless a hole is an option.
            _ => return args.open.map_or(Ok(()), |word| Err(word.reason())),
        };
        if let Some(name) = args.value("--orphan") {
            self.fails_if(view.has_branch(name));
            self.stage(action);
            self.set_head(Ok(Head::Branch(name.clone())));
            return Ok(());
        }
        let derived =
            start.filter(|_| args.has("--track") || action.negates("--track")).and_then(|start| {
                let start = start.strip_prefix("refs/").unwrap_or_else(|| start.clone());
                Some(start.strip_prefix("remotes/").unwrap_or(start).split_once('/')?.1)
            });
        let reset = args.value("-B").or(args.value("-C"));
        if let Some(name) = reset.or(args.value("-b")).or(args.value("-c")).or(derived.as_ref()) {
            self.create_branch(action, name, start, reset.is_some());
            self.switch_to(Head::Branch(name.clone()), start, action);
            return Ok(());
        }
        if args.has("--detach") {
            self.switch_to(Head::Detached, start, action);
            return Ok(());
        }
        start.map_or(Ok(()), |name| self.checkout_name(action, name))
    }

    /// `git checkout NAME`, where that may be a branch, a remote's branch, a commit or a path.
    fn checkout_name(&mut self, action: &GitAction, name: &Word) -> Known<()> {
        let view = self.view;
        let is_checkout = action.name == "checkout";
        if name.is("-") || name.is("@{-1}") {
            let head = view.previous_head()?;
            self.switch_to(head, Some(name), action);
            return Ok(());
        }
        if name.marked().starts_with("@{-") {
            return Err(unknown("an earlier command checks out a previous branch"));
        }
        if name.is("HEAD") || name.is("@") {
            return Ok(());
        }
        let mut branch = name.clone();
        if view.has_branch(name) != Ok(true) {
            let is_ref = matches!(view.expand_ref(name), Ok(Some(_)))
                || matches!(view.tracked_by(&prefixed(REMOTES, name)), Ok(Some(_)));
            if is_ref || is_revision(name) {
                self.expect(if is_checkout { Prospect::Succeeds } else { Prospect::Fails });
                self.switch_to(Head::Detached, Some(name), action);
                return Ok(());
            }
            if is_checkout && action.args.before_double_dash.is_none() && view.is_pathspec(name) {
                return Ok(());
            }
            view.repository()?;
            if is_checkout && view.has_ref(&prefixed(TAGS, name)).is_err() {
                branch = branch_unless_tag(name);
            }
            self.guess_branch(&branch)?;
        }
        self.switch_to(Head::Branch(branch), Some(name), action);
        Ok(())
    }

    /// Makes the branch `name` from the remote that has it. `false` if none can.
    pub fn guess_branch(&mut self, name: &Word) -> Known<bool> {
        let (view, full) = (self.view, prefixed(HEADS, name));
        let mut remotes = view.remote_names()?;
        let has_it = |remote: &Word| {
            view.tracking_ref(remote, &full).map_or(Ok(false), |tracking| view.has_ref(&tracking))
        };
        remotes.retain(|remote| has_it(remote) != Ok(false));
        if let Some(default) =
            view.config().get("checkout.defaultremote")?.filter(|default| remotes.contains(default))
        {
            remotes.retain(|remote| remote == default);
        }
        let tracked = match &remotes[..] {
            [] => Ok(()),
            [remote] => view
                .tracking_ref(remote, &full)
                .map_or(Ok(()), |it| self.track_by_default(name, &it)),
            _ => Err(unknown(format!("several remotes may have a branch {name}"))),
        };
        tracked.unwrap_or_else(|reason| self.lose_upstream(name, &reason));
        let target =
            view.guessed_id(name).ok().flatten().map_or(RefTarget::SomeCommit, RefTarget::Commit);
        self.change_ref(full, RefChange::Set(target));
        let may_exist = !remotes.is_empty() || view.has_branch(name) != Ok(false);
        self.expect(if may_exist { Prospect::Unsure } else { Prospect::Fails });
        Ok(may_exist)
    }

    /// Moves `HEAD`. Local changes can stop that, unless the commit stays the same.
    fn switch_to(&mut self, head: Head, start: Option<&Word>, action: &GitAction) {
        let view = self.view;
        let is_busy = |file: &&str| {
            self.repository
                .as_ref()
                .is_some_and(|here| view.entry(&here.git_dir.join(file)) != Ok(None))
        };
        if !start.is_none_or(|start| view.is_at(start))
            || ["MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD"]
                .iter()
                .any(is_busy)
        {
            self.expect(Prospect::Unsure);
        }
        if let Head::Branch(branch) = &head
            && !action.args.has("--ignore-other-worktrees")
        {
            self.fails_if(view.is_checked_out_elsewhere(branch));
        }
        self.set_head(Ok(head));
    }
}
