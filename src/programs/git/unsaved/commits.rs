//! The commits that only a ref holds which a command deletes or moves.
//!
//! A commit that no other ref reaches is still no loss if its files are elsewhere, as after a squash
//! merge. Only the newest version of each file counts, since the older ones were replaced on purpose.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use gix_hash::ObjectId;

use super::super::argv::GitAction;
use super::super::history::Change;
use super::super::view::Head;
use super::super::words::{HEADS, REMOTES, STASH, TAGS, prefixed};
use super::{Loss, MAX_LOSSES, Unsaved, Worktree, judged};
use crate::answer::{Known, Truth};
use crate::word::Word;

impl Worktree<'_> {
    /// What is lost with the refs that `action` deletes or points elsewhere.
    pub fn dropped_refs(&self, action: &GitAction) -> Vec<Known<Loss>> {
        let (view, args, head) = (self.view, &action.args, Word::from("HEAD"));
        let all = |prefix| args.operands.iter().map(|name| prefixed(prefix, name)).collect();
        let one = |prefix, name: Option<&Word>| Vec::from_iter(name.map(|it| prefixed(prefix, it)));
        let current = view.head().map(|head| head.branch().map(|name| prefixed(HEADS, name)));
        let is_detached = current == Ok(None);
        let (mut names, target) = match action.name {
            "branch" if args.has("--remotes") => return Vec::new(),
            "branch" if args.has("--delete") => (all(HEADS), None),
            "branch" if action.has_any(&["--move", "--copy"]) => {
                let old = action.operand(0).filter(|_| args.operands.len() > 1);
                (one(HEADS, args.operands.last().copied()), old.or(Some(&head)))
            }
            "tag" if args.has("--delete") => (all(TAGS), None),
            "branch" => (one(HEADS, action.operand(0)), action.operand(1).or(Some(&head))),
            "tag" => (one(TAGS, action.operand(0)), action.operand(1).or(Some(&head))),
            "worktree" => (one(HEADS, args.value("-B")), action.operand(1).or(Some(&head))),
            "update-ref" if args.has("--stdin") => {
                return self.any_refs("it is not known which refs its input changes");
            }
            "update-ref" => {
                (one("", action.operand(0)), action.operand(1).filter(|_| !args.has("-d")))
            }
            "reset" => (Vec::from_iter(action.operand(0).map(|_| head.clone())), action.operand(0)),
            "checkout" | "switch" => {
                let (start, paths) = view.revision_and_paths(action);
                let leaves = is_detached && start.is_some() && paths.is_empty();
                let mut names = one(HEADS, args.value("-B").or(args.value("-C")));
                names.extend(leaves.then(|| head.clone()));
                (names, start.or(Some(&head)))
            }
            "reflog" => return self.expired(action),
            "rebase" => return self.rebased(action).unwrap_or_else(|reason| vec![Err(reason)]),
            "filter-branch" => return self.filtered(action),
            "fetch" | "pull" | "push" => return self.overwritten(action),
            _ => return Vec::new(),
        };
        for name in names.iter_mut().filter(|name| name.is("HEAD")) {
            match &current {
                Ok(current) => *name = current.clone().unwrap_or(head.clone()),
                Err(reason) => return vec![Err(reason.clone())],
            }
        }
        let is_same = |name: &Word| {
            target.is_some_and(|to| {
                *name == prefixed(HEADS, to) || to.is("HEAD") && current == Ok(Some(name.clone()))
            })
        };
        names.retain(|name| !is_same(name));
        match target.filter(|_| !names.is_empty()).map(|it| view.resolve(it)) {
            // Git refuses a commit that does not exist, but a switch may find it on a remote.
            Some(Ok(None)) if !matches!(action.name, "checkout" | "switch") => Vec::new(),
            target => self.lost_with(&names, &names, target.unwrap_or(Ok(None))),
        }
    }

    /// What is lost when the files of the repository go for which `goes` holds, by their names in it.
    pub fn removed_refs(&self, goes: &dyn Fn(&str) -> Truth, by_git: bool) -> Vec<Known<Loss>> {
        let all_go = goes("objects/pack").or(|| goes("packed-refs"));
        if all_go == Truth::No
            && goes("refs/heads") == Truth::No
            && goes("logs/refs/stash") == Truth::No
        {
            // A worktree on no branch takes its `HEAD` with it.
            let is_detached = by_git && self.view.head() == Ok(Head::Detached);
            let mut names = Vec::from_iter(is_detached.then(|| "HEAD".into()));
            for prefix in [TAGS, "refs/original/"].into_iter().filter(|it| goes(it) == Truth::Yes) {
                names.extend(self.names_below(&[prefix]));
            }
            return self.lost_with(&names, &names, Ok(None));
        }
        let mut names: Vec<_> =
            [HEADS, TAGS].iter().flat_map(|it| self.view.ref_names(it)).collect();
        names.extend((self.view.head() == Ok(Head::Detached)).then(|| Ok("HEAD".into())));
        let names = match names.into_iter().collect::<Known<Vec<_>>>() {
            Ok(names) if all_go != Truth::No || goes("refs/heads") != Truth::No => names,
            Ok(_) => Vec::new(),
            Err(reason) => return vec![Err(reason)],
        };
        let mut losses = self.lost_with(&names, &[&names[..], &[STASH.into()]].concat(), Ok(None));
        let goes_too = all_go.clone().or(|| goes(STASH)).or(|| goes("logs/refs/stash"));
        losses.extend(self.all_stashes(false).into_iter().filter(|_| goes_too != Truth::No));
        match all_go {
            Truth::Unknown(reason) if !losses.is_empty() => vec![Err(reason)],
            _ => losses,
        }
    }

    /// `git reflog expire --expire=now` empties the stash, and ends the last hold on abandoned commits.
    fn expired(&self, action: &GitAction) -> Vec<Known<Loss>> {
        const MAX_ENTRIES: usize = 200;
        let is_now =
            |option| action.args.value(option).is_some_and(|it| it.is("now") || it.is("all"));
        let names_stash = action.args.operands.iter().any(|name| name.marked().contains("stash"));
        let mut losses = Vec::new();
        let expires = is_now("--expire") || is_now("--expire-unreachable");
        if (expires || action.verb() != "expire") && (names_stash || action.args.has("--all")) {
            losses = self.all_stashes(true);
        }
        let entries =
            if expires { self.view.reflog("HEAD").unwrap_or_default() } else { Vec::new() };
        let holders = self.holders(&[]);
        let lost = entries.iter().take(MAX_ENTRIES).enumerate().filter_map(|(at, id)| {
            let loss = self.loss(Unsaved::Commits(format!("HEAD@{{{at}}}")));
            judged(self.has_own_work(*id, &holders, &[]).into(), loss)
        });
        losses.extend(lost.take(1));
        losses
    }

    /// What is lost with the refs `names`, when those in `gone` hold nothing and `target` gets a ref.
    pub fn lost_with(
        &self,
        names: &[Word],
        gone: &[Word],
        target: Known<Option<ObjectId>>,
    ) -> Vec<Known<Loss>> {
        if names.is_empty() {
            return Vec::new();
        }
        let mut holders = self.holders(gone);
        holders.extend(target.iter().flatten());
        let judge = |name: &Word| {
            let tip = if name.is("HEAD") { self.view.head_id() } else { self.view.ref_id(name) };
            let has_own =
                |tip: Option<_>| tip.map_or(Ok(false), |it| self.has_own_work(it, &holders, gone));
            let is_lost =
                Truth::from(self.has_new_commits(name)).or(|| tip.and_then(has_own).into());
            let short = name.marked().trim_start_matches(HEADS).trim_start_matches(TAGS);
            let is_known = || target.clone().map(|_| true).into();
            judged(is_lost.and(is_known), self.loss(Unsaved::Commits(short.into())))
        };
        names.iter().filter_map(judge).take(MAX_LOSSES).collect()
    }

    /// The commits of the refs that are not `gone`, and of those that the text has pushed or merged.
    pub fn holders(&self, gone: &[Word]) -> Vec<ObjectId> {
        let view = self.view;
        let gone: foldhash::HashSet<_> = gone.iter().collect();
        let names = view.ref_names("refs/").into_iter().flatten().filter(|it| !gone.contains(it));
        let kept = view.state.changes().filter_map(|change| match change {
            Change::Kept(name) => view.resolve(name).ok()?,
            _ => None,
        });
        let keeps_head = view.head() == Ok(Head::Detached) && !gone.contains(&Word::from("HEAD"));
        let head = view.head_id().ok().flatten().filter(|_| keeps_head);
        names.filter_map(|name| view.ref_id(&name).ok()?).chain(kept).chain(head).collect()
    }

    /// The few commits that are searched for a copy of a file: the tips of branches, the main ones first.
    pub fn likely_holders(&self, gone: &[Word]) -> Vec<ObjectId> {
        const MAX_HOLDERS: usize = 30;
        let view = self.view;
        let mut names: Vec<_> =
            [HEADS, REMOTES].iter().flat_map(|it| view.ref_names(it)).flatten().collect();
        names.sort_by_key(|name| {
            !["/main", "/master", "/HEAD"].iter().any(|it| name.suffix().ends_with(it))
        });
        let names = names.iter().take(MAX_HOLDERS).filter(|name| !gone.contains(name));
        names.filter_map(|name| view.ref_id(name).ok()?).collect()
    }

    /// Whether the commits that `tip` reaches, and no holder does, have contents that exist nowhere else.
    pub fn has_own_work(&self, tip: ObjectId, holders: &[ObjectId], gone: &[Word]) -> Known<bool> {
        const MAX_COMPARED: usize = 50;
        if holders.contains(&tip) {
            return Ok(false);
        }
        let objects = self.view.objects()?;
        let own = objects.only_reached_by(tip, holders)?;
        let mut newest: HashMap<PathBuf, ObjectId> = HashMap::default();
        for &commit in own.iter().take(MAX_COMPARED) {
            for (name, id) in objects.changes(objects.parents(commit)?.first().copied(), commit)? {
                newest.entry(name).or_insert(id);
            }
        }
        let tips = if newest.is_empty() { Vec::new() } else { self.likely_holders(gone) };
        let has_copy =
            |name: &Path, id| tips.iter().any(|tip| objects.file(*tip, name) == Ok(Some(id)));
        Ok(own.len() > MAX_COMPARED || newest.iter().any(|(name, id)| !has_copy(name, *id)))
    }

    /// Whether the text commits to the ref `name`, and then neither pushes it nor makes another ref there.
    pub fn has_new_commits(&self, name: &Word) -> bool {
        let own_dir = Some(self.here.git_dir());
        let is_it = |head: &Known<Head>| {
            head.as_ref().is_ok_and(|head| {
                head.branch().map_or("HEAD".into(), |it| prefixed(HEADS, it)) == *name
            })
        };
        let (mut is_on_it, mut has_new) =
            (is_it(&self.view.head_on_disk(self.here.git_dir())), false);
        for change in self.view.state.changes() {
            match change {
                Change::Head { git_dir, head } if git_dir.as_deref() == own_dir => {
                    is_on_it = is_it(head)
                }
                Change::Staged { git_dir, staging } if git_dir.as_deref() == own_dir => {
                    has_new |= is_on_it && staging.new_commits().is_some()
                }
                Change::Kept(kept) => has_new &= prefixed(HEADS, kept) != *name && kept != name,
                Change::Copied { from, to } if to != name => {
                    has_new &= !(is_on_it && from.is("HEAD")) && prefixed(HEADS, from) != *name
                }
                _ => {}
            }
        }
        has_new
    }
}
