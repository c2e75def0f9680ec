//! The refs that a git call finds.

use std::path::{Path, PathBuf};

use super::Index;
use super::argv::GitAction;
use super::disk::RefTarget;
use super::history::RefChange;
use super::view::{Head, View};
use super::words::{HEADS, REMOTES, TAGS, is_revision, prefixed, same, unknown};
use crate::answer::{Known, Truth};
use crate::fs::paths::is_all_found;
use crate::word::Word;

impl View<'_> {
    /// The ref whose full name is `name`.
    pub fn find_ref(&self, name: &Word) -> Known<Option<RefTarget>> {
        let Some(repository) = self.repository()? else { return Ok(None) };
        let store = &repository.common_dir;
        let mut doubt = None;
        let (mut found, mut has_moved) = (None, false);
        for (changed, change) in self.state.refs(store).rev() {
            match (same(changed, name), change) {
                (Truth::No, _) | (Truth::Unknown(_), RefChange::Deleted) => {}
                (is_same, RefChange::Unsure { reason, moves }) => {
                    has_moved |= moves;
                    // The change that gave a name its hole has the best reason.
                    if doubt.is_none() || is_same == Truth::Yes && name.known().is_none() {
                        doubt = Some(reason.clone());
                    }
                }
                (Truth::Unknown(reason), _) => doubt = doubt.or(Some(reason)),
                (Truth::Yes, RefChange::Set(target)) => found = Some(Some(target.clone())),
                (Truth::Yes, RefChange::Deleted) => found = Some(None),
            }
            if found.is_some() {
                break;
            }
        }
        let found = match found {
            Some(found) => found,
            None if !self.keeps_refs(store)? => None,
            None => match name.known() {
                Some(name) => self.disk.find_ref(store, name)?,
                None => {
                    let names = self.disk.ref_names(store, "refs/")?;
                    let may_exist = names.iter().any(|own| name.equals(own) != Truth::No);
                    doubt = doubt.or(may_exist.then(|| name.reason()));
                    None
                }
            },
        };
        match found {
            // It may have become an annotated tag.
            Some(_) if has_moved && name.prefix().starts_with(TAGS) => {
                Ok(Some(RefTarget::Annotation(None)))
            }
            Some(_) if has_moved => Ok(Some(RefTarget::SomeCommit)),
            Some(target) => Ok(Some(target)),
            None => doubt.map_or(Ok(None), Err),
        }
    }

    pub fn keeps_refs(&self, store: &Path) -> Known<bool> {
        Ok(self.state.keeps(&store.join("packed-refs"))? & self.state.keeps(&store.join("refs"))?)
    }

    pub fn has_ref(&self, name: &Word) -> Known<bool> {
        Ok(self.find_ref(name)?.is_some())
    }

    /// Whether the branch exists. The one that is checked out counts even before its first commit.
    pub fn has_branch(&self, name: &Word) -> Known<bool> {
        if matches!(self.head(), Ok(Head::Branch(head)) if head == *name) {
            return Ok(true);
        }
        self.has_ref(&prefixed(HEADS, name))
    }

    /// The full names of the refs below `prefix`. A name with holes stands for any that fit it.
    pub fn ref_names(&self, prefix: &str) -> Vec<Known<Word>> {
        let listed = self.repository().and_then(|repository| {
            let Some(store) = repository.map(|repository| &repository.common_dir) else {
                return Ok(Vec::new());
            };
            let on_disk = if self.keeps_refs(store)? {
                self.disk.ref_names(store, prefix)?
            } else {
                Vec::new()
            };
            let mut names: Vec<_> = on_disk.into_iter().map(|name| Ok(Word::from(name))).collect();
            for (name, change) in self.state.refs(store) {
                if name.matches(&format!("{prefix}*")) == Truth::No {
                    continue;
                }
                if !matches!(change, RefChange::Unsure { .. }) {
                    names.retain(|own| own.as_ref() != Ok(name));
                }
                match change {
                    RefChange::Set(_) => names.push(Ok(name.clone())),
                    RefChange::Unsure { reason, .. } if name.known().is_some() => {
                        names.push(Err(reason.clone()))
                    }
                    RefChange::Unsure { .. } => names.push(Ok(name.clone())),
                    RefChange::Deleted => {}
                }
            }
            Ok(names)
        });
        listed.unwrap_or_else(|reason| vec![Err(reason)])
    }

    /// The full name that the short `name` stands for. A branch is preferred to a tag.
    pub fn expand_ref(&self, name: &Word) -> Known<Option<Word>> {
        let head = name.then("/HEAD");
        let rules = [
            ("", name),
            (HEADS, name),
            (TAGS, name),
            ("refs/", name),
            (REMOTES, name),
            (REMOTES, &head),
        ];
        let mut doubt = None;
        for (prefix, name) in rules {
            let full = prefixed(prefix, name);
            let exists = match full.strip_prefix(HEADS) {
                Some(branch) => self.has_branch(&branch),
                None if full.prefix().starts_with("refs/") => self.has_ref(&full),
                None => continue,
            };
            match exists {
                Ok(true) => return Ok(Some(full)),
                Ok(false) => {}
                Err(reason) => doubt = doubt.or(Some(reason)),
            }
        }
        doubt.map_or(Ok(None), Err)
    }

    /// The ref that the full `name` leads to, if it is symbolic.
    pub fn follow(&self, name: &Word) -> Word {
        match self.find_ref(name) {
            Ok(Some(RefTarget::Ref(target))) => target.into(),
            _ => name.clone(),
        }
    }

    /// What a new ref that starts at `revision` points to.
    pub fn commit_of(&self, revision: &Word) -> RefTarget {
        self.resolve(revision).ok().flatten().map_or(RefTarget::SomeCommit, RefTarget::Commit)
    }

    /// Whether `revision` is known to be the commit that is checked out.
    pub fn is_at(&self, revision: &Word) -> bool {
        let has_same_id =
            || matches!(self.head_id(), Ok(Some(id)) if self.resolve(revision) == Ok(Some(id)));
        revision.is("HEAD")
            || self.head() == Ok(Head::Branch(revision.clone()))
            || !self.state.has_moved_refs() && has_same_id()
    }

    /// The commit and the paths among the operands of `git checkout` or `git reset`.
    pub fn revision_and_paths<'a, 'w>(
        &self,
        action: &'a GitAction<'w>,
    ) -> (Option<&'w Word>, &'a [&'w Word]) {
        let is_path = |word: &Word| {
            let takes_paths = action.name != "switch"
                && !action
                    .has_any(&["-b", "-B", "--orphan", "--detach", "--track", "--hard", "--soft"]);
            let is_ref = || is_revision(word) || matches!(self.expand_ref(word), Ok(Some(_)));
            takes_paths && self.is_pathspec(word) && !is_ref()
        };
        match action.split_operands() {
            (before, paths) if action.args.before_double_dash.is_some() => {
                (before.first().copied(), paths)
            }
            ([first, paths @ ..], _) if !is_path(first) => (Some(first), paths),
            (paths, _) => (None, paths),
        }
    }

    /// Whether `word` names files: by a wildcard, by pathspec magic, or as a path that is or was there.
    pub fn is_pathspec(&self, word: &Word) -> bool {
        let here = self.repository().ok().flatten();
        let is_tracked = |path: &Path| {
            here.is_some_and(|it| Index::tracks(it, path, self.context()) == Ok(true))
        };
        let is_there =
            |path: PathBuf| matches!(self.context().entry(&path), Ok(Some(_))) || is_tracked(&path);
        word.marked().contains(['*', '?', ':'])
            || is_all_found(word)
            || !self.git.call.elsewhere && self.path(word).is_ok_and(is_there)
    }

    /// The commit of the tag whose full name is `name`, if that is annotated. Its id may be unknown.
    pub fn annotated(&self, name: &Word) -> Known<Option<RefTarget>> {
        Ok(match self.find_ref(name)? {
            Some(RefTarget::Object(id)) => {
                let tagged = self.objects()?.peel(id)?;
                (tagged != id).then_some(RefTarget::Commit(tagged))
            }
            found => found.filter(|target| matches!(target, RefTarget::Annotation(_))),
        })
    }

    /// Whether any worktree has `branch` checked out, which makes git refuse to overwrite it.
    pub fn is_checked_out(&self, branch: &Word) -> Known<bool> {
        Ok(self.head()?.branch() == Some(branch) || self.is_checked_out_elsewhere(branch)?)
    }

    /// Whether another worktree has `branch` checked out, which makes git refuse it here.
    pub fn is_checked_out_elsewhere(&self, branch: &Word) -> Known<bool> {
        let Some(here) = self.repository()? else { return Ok(false) };
        let linked = here.common_dir.join("worktrees");
        let names = self.context().list(&linked)?.unwrap_or_default();
        let made = self.state.made().filter(|made| *made == here).map(|made| made.git_dir.clone());
        let main = (!self.is_bare(here)).then(|| here.common_dir.clone());
        let all = names.iter().map(|name| linked.join(name)).chain(made).chain(main);
        for git_dir in all.filter(|git_dir| *git_dir != here.git_dir) {
            if self.head_in(&git_dir)? == Head::Branch(branch.clone()) {
                // A worktree whose files are gone may have been pruned.
                let link = self.line(&git_dir.join("gitdir"))?.map(|file| git_dir.join(file));
                let is_there = link.is_none_or(|file| self.context().entry(&file) != Ok(None));
                let stays =
                    git_dir == here.common_dir || is_there && !self.state.has_file_changes();
                return stays.then_some(true).ok_or_else(|| {
                    unknown("the worktree that has the branch may have been removed")
                });
            }
        }
        Ok(false)
    }
}
