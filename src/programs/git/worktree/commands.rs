//! What each git command does to the worktree, as a list of [`Update`]s.

use gix_hash::ObjectId;

use super::super::argv::{GitAction, Invocation};
use super::super::history::RefChange;
use super::super::pathspec::Pathspecs;
use super::super::view::{View, on_disk};
use super::super::words::{HEADS, REMOTES, STASH, prefixed, unknown};
use super::file::Version;
use super::sparse::Sparse;
use super::staging::stash_position;
use super::update::{Clean, Kind, Update};
use crate::answer::{Cause, Known};
use crate::names::is_among;
use crate::registry::Role;
use crate::word::Word;

/// The updates of the command of `view`. There are none if git is sure to refuse it.
pub fn updates(view: &View) -> Vec<Update> {
    let Some(action) = view.git.action() else { return vec![unfollowed(view.git).into()] };
    let mut builder = Builder { view, action: &action, updates: Vec::new() };
    if action.may_change() {
        builder.command();
    }
    builder.updates
}

/// Whether the command may change the files of submodules, or remove other repositories below its own.
pub fn enters_nested_repositories(view: &View) -> bool {
    view.git.action().is_some_and(|action| {
        let forces = action.args.options.iter().filter(|given| given.definition.is("--force"));
        let recurses_by_default = || {
            is_among(action.name, "checkout switch restore reset read-tree")
                && !action.negates("--recurse-submodules")
                && view.config().is_true("submodule.recurse") != Ok(false)
        };
        action.args.has("--recurse-submodules")
            || action.name == "submodule"
            || action.name == "clean" && forces.count() > 1
            || recurses_by_default()
    })
}

/// Any tracked file may change.
fn unfollowed(git: &Invocation) -> Kind {
    let name = git.subcommand.as_ref().unwrap_or(&git.call.argv[0]);
    let reason = unknown(format!("it is not known which commit `{name}` checks out"));
    Kind::Merge { base: Version::Head, theirs: Version::Unknown(reason) }
}

struct Builder<'a, 'w> {
    view: &'a View<'a>,
    action: &'a GitAction<'w>,
    updates: Vec<Update>,
}

impl Builder<'_, '_> {
    fn push(&mut self, kind: Kind, paths: &[&Word]) {
        let paths = Pathspecs::new(self.view, self.action, paths);
        self.updates.push(Update { paths, ..kind.into() });
    }

    fn restore(&mut self, source: Option<Version>, overlay: bool, paths: &[&Word]) {
        let keeps_index = self.action.name == "restore" && !self.action.args.has("--staged");
        if let Some(source) = source {
            let keeps_index = keeps_index || source == Version::Index;
            self.push(Kind::Restore { source, overlay, keeps_index }, paths);
        }
    }

    fn merge(&mut self, base: Option<Version>, theirs: Option<Version>) {
        if let Some((base, theirs)) = base.zip(theirs) {
            self.push(Kind::Merge { base, theirs }, &[]);
        }
    }

    /// The whole worktree moves to the commit `to`. Local changes are lost if it is `forced`.
    fn switch(&mut self, to: Option<Version>, forced: bool) {
        if forced {
            self.restore(Some(Version::Head), false, &[]);
            self.restore(to.clone().filter(|to| *to != Version::Head), false, &[]);
        }
        self.merge(Some(Version::Head), to);
        self.push(Kind::Sparse(Sparse::Configured), &[]);
    }

    fn at(&self, revision: &Word) -> Option<Version> {
        Version::at(self.view, revision)
    }

    /// The commit that a merge or a rebase brings in. A remote's branch that was never fetched is not
    /// seen, so that `git fetch && git merge origin/new` is judged like `git pull origin new`.
    fn incoming(&self, name: &Word) -> Known<Option<ObjectId>> {
        let is_unfetched = || {
            matches!(self.view.tracked_by(&prefixed(REMOTES, name)), Ok(Some(_)))
                && on_disk(self.view.git, |view| view.resolve(name)) == Ok(None)
        };
        self.view
            .resolve(name)
            .or_else(|reason| if is_unfetched() { Ok(None) } else { Err(reason) })
    }

    fn merge_base(&self, one: &Word, other: Known<Option<ObjectId>>) -> Option<Version> {
        match (self.view.resolve(one), other) {
            (Err(reason), _) | (_, Err(reason)) => Some(Version::Unknown(reason)),
            (Ok(None), _) => Some(Version::Missing),
            (Ok(Some(one)), Ok(other)) => Some(Version::MergeBase(one, other?)),
        }
    }

    /// What has changed in `theirs` since its history left that of `ours` is brought in.
    fn merge_commit(&mut self, ours: &Word, theirs: Known<Option<ObjectId>>) {
        self.merge(self.merge_base(ours, theirs.clone()), Version::of(theirs));
    }

    fn command(&mut self) {
        const MAX_COMMITS: usize = 100;
        let (view, action, head) = (self.view, self.action, Word::from("HEAD"));
        let (args, operands) = (&action.args, &action.args.operands[..]);
        let resumes =
            self.action.has_any(&["--continue", "--abort", "--skip", "--quit", "--edit-todo"]);
        match action.name {
            _ if resumes => self.resume(),
            "checkout" | "switch" => self.checkout(),
            "restore" if args.has("--staged") && !args.has("--worktree") => {}
            "restore" => {
                let default = if args.has("--staged") { Version::Head } else { Version::Index };
                let source = args.value("--source").map_or(Some(default), |name| self.at(name));
                self.restore(source, args.has("--overlay"), operands);
            }
            "reset" if self.action.has_any(&["--hard", "--keep", "--merge"]) => {
                let to = self.at(action.operand(0).unwrap_or(&head));
                self.merge(args.has("--merge").then_some(Version::Index), Some(Version::Head));
                self.switch(to, args.has("--hard"));
            }
            "clean" => self.clean(),
            "stash" if !action.verb().is_empty() => self.stash(),
            "merge" | "cherry-pick" | "revert" | "pull" if operands.len() > MAX_COMMITS => {
                self.push(unfollowed(view.git), &[])
            }
            "merge" if operands.is_empty() => {
                self.merge_commit(&head, view.resolve(&"@{u}".into()))
            }
            "merge" => {
                operands.iter().for_each(|name| self.merge_commit(&head, self.incoming(name)))
            }
            "pull" => self.pull(),
            "rebase" => self.rebase(),
            "cherry-pick" | "revert" => operands.iter().for_each(|name| self.pick(name)),
            "read-tree" if args.has("-u") => {
                let to = operands.last().map_or(Some(Version::Missing), |name| self.at(name));
                self.switch(to, true);
            }
            "checkout-index" if args.has("--force") && !action.has_any(&["--prefix", "--temp"]) => {
                self.restore(Some(Version::Index), true, operands)
            }
            "sparse-checkout" => {
                self.updates.extend(Sparse::of(view, action).map(|it| Kind::Sparse(it).into()))
            }
            "subtree" if matches!(action.verb(), "add" | "merge" | "pull") => {
                self.push(unfollowed(view.git), args.value("--prefix").as_slice())
            }
            "bisect" if action.verb() == "start" && operands.len() < 2 => {}
            // It leaves this repository's files as they are, and changes those of submodules.
            "submodule" if matches!(action.verb(), "update" | "deinit") => {
                self.push(Kind::Merge { base: Version::Head, theirs: Version::Head }, operands)
            }
            // A patch names its files, and a merge tool changes only files that have conflicts.
            "apply" | "am" | "mergetool" => {}
            "reset" | "read-tree" | "checkout-index" | "subtree" => {}
            _ if action.entry.implies(Role::Rewrites) => self.push(unfollowed(view.git), &[]),
            _ => {}
        }
    }

    /// `--abort` and `--skip`. What `--continue` goes on with was judged when the command began.
    fn resume(&mut self) {
        if self.action.has_any(&["--abort"]) {
            let files = ["rebase-merge/orig-head", "rebase-apply/orig-head", "sequencer/head"];
            let start = files.iter().find_map(|file| Version::of(self.view.id_in_file(file)));
            self.merge(Some(Version::Head), start);
        }
        if self.action.has_any(&["--abort", "--skip"]) {
            self.merge(Some(Version::Index), Some(Version::Head));
        }
    }

    fn checkout(&mut self) {
        let (view, action) = (self.view, self.action);
        let (revision, paths) = view.revision_and_paths(action);
        let source = revision.map(|name| view.checked_out_by(name));
        let forced = self.action.has_any(&["--force", "--discard-changes"]);
        // In `git checkout "$x"`, the word may as well be a path.
        let is_bare = action.name == "checkout" && action.args.before_double_dash.is_none();
        if is_bare
            && revision.is_some_and(Word::has_open_hole)
            && !action.has_any(&["-b", "-B", "--detach"])
        {
            self.restore(Some(Version::Index), true, &action.args.operands);
        }
        if !paths.is_empty() || action.checks_out_paths() {
            let source = source.unwrap_or(Some(Version::Index));
            self.restore(source, !action.negates("--overlay"), paths);
        } else if action.name == "switch" && action.args.has("--orphan") {
            self.switch(Some(Version::Missing), forced);
        } else if revision.is_some() || forced || action.args.options.is_empty() {
            self.switch(source.unwrap_or(Some(Version::Head)), forced);
        }
    }

    fn clean(&mut self) {
        let (args, here) = (&self.action.args, Word::from("."));
        let clean = Clean {
            keeps_ignored: !args.has("-x"),
            only_ignored: args.has("-X"),
            excludes: args.values("--exclude").cloned().collect(),
            is_shallow: !args.has("-d") && args.operands.is_empty(),
        };
        let paths = if args.operands.is_empty() { &[&here] } else { &args.operands[..] };
        self.push(Kind::Clean(clean), paths);
    }

    fn stash(&mut self) {
        let (action, args) = (self.action, &self.action.args);
        let paths = if action.verb() == "push" { &args.operands[..] } else { &[] };
        match action.verb() {
            "push" | "save" if args.has("--staged") => {
                self.push(Kind::Merge { base: Version::Index, theirs: Version::Head }, paths)
            }
            "push" | "save" => {
                let source = if args.has("--keep-index") { Version::Index } else { Version::Head };
                self.restore(Some(source.clone()), false, paths);
                // With `--keep-index`, a file whose removal is staged goes too.
                self.push(Kind::Merge { base: Version::Head, theirs: source }, paths);
                if self.action.has_any(&["--include-untracked", "--all"]) {
                    let clean = Clean { keeps_ignored: !args.has("--all"), ..Clean::default() };
                    self.push(Kind::Clean(clean), paths);
                }
            }
            "pop" | "apply" => self.apply_stash(action.operand(0)),
            "branch" => self.apply_stash(action.operand(1)),
            _ => {}
        }
    }

    /// An entry that the text itself has made changes no file that has not been judged already, but it
    /// moves the entries on disk down the list, or not if there was nothing to stash.
    fn apply_stash(&mut self, name: Option<&Word>) {
        let view = self.view;
        let position = stash_position(name);
        let here = view.repository().ok().flatten();
        let changes = here.into_iter().flat_map(|here| view.state.refs(here.common_dir()));
        let earlier: Vec<_> = changes.filter(|(name, _)| name.is(STASH)).collect();
        let only_pushes = earlier.iter().all(|(_, change)| matches!(change, RefChange::Set(_)));
        let on_disk = view.head().and_then(|_| view.reflog(STASH));
        let entries: Vec<_> = match (position, on_disk) {
            (_, Err(reason)) => vec![Err(reason)],
            (None, _) => name.and_then(|it| view.resolve(it).transpose()).into_iter().collect(),
            (Some(at), Ok(all)) => {
                let may_be = |own| own == at || !earlier.is_empty() && (own < at || !only_pushes);
                all.into_iter()
                    .enumerate()
                    .filter(|(own, _)| may_be(*own))
                    .map(|it| Ok(it.1))
                    .collect()
            }
        };
        for entry in entries {
            let base =
                entry.clone().and_then(|id| Ok(view.objects()?.parents(id)?.first().copied()));
            if self.action.verb() == "branch" {
                self.switch(Version::of(base.clone()), false);
            }
            self.merge(Version::of(base), Version::of(entry.map(Some)));
        }
        let doubt = Cause::File.because("it depends on what is stashed before it");
        for update in self.updates.iter_mut().filter(|_| !earlier.is_empty()) {
            update.doubt = Some(doubt.clone());
        }
    }

    /// It goes by what the last fetch has brought. A branch that was never fetched is not seen.
    fn pull(&mut self) {
        let view = self.view;
        let tips = match &self.action.args.operands[..] {
            [remote, names @ ..] if !names.is_empty() => {
                let tip = |name: &&Word| match remote.is(".") {
                    true => Some(prefixed(HEADS, name)),
                    false => view.tracking_ref(remote, &prefixed(HEADS, name)),
                };
                names.iter().filter_map(tip).map(Ok).collect()
            }
            // A branch that the text has left unknown has been judged where it was checked out.
            _ if view.head().is_err() && view.state.has_touched_refs() => Vec::new(),
            _ => {
                let as_on_disk = |_| match view.head()?.branch() {
                    Some(branch) => on_disk(view.git, |view| view.upstream_of(branch)),
                    None => Ok(None),
                };
                view.upstream().or_else(as_on_disk).transpose().into_iter().collect()
            }
        };
        for tip in tips {
            // An earlier fetch or push leaves it open whether there is such a ref, but the disk does not.
            let is_fetched = |tip: &Word| on_disk(view.git, |view| view.has_ref(tip)) != Ok(false);
            if tip.as_ref().map_or(true, is_fetched) {
                self.merge_commit(&"HEAD".into(), tip.and_then(|tip| view.ref_id(&tip)));
            }
        }
    }

    fn rebase(&mut self) {
        let (view, args) = (self.view, &self.action.args);
        let (head, default) = (Word::from("HEAD"), Word::from("@{u}"));
        let mut operands = args.operands.iter().copied();
        let upstream = match args.has("--root") {
            true => Ok(None),
            false => self.incoming(operands.next().unwrap_or(&default)),
        };
        let branch = operands.next();
        if let Some(branch) = branch {
            self.switch(view.checked_out_by(branch), false);
        }
        let base = self.merge_base(branch.unwrap_or(&head), upstream.clone());
        let base = base.or(args.has("--root").then_some(Version::Missing));
        let onto = args.value("--onto").map_or(Version::of(upstream), |onto| self.at(onto));
        self.merge(base.clone(), onto);
        if let Some(theirs) = base.filter(|_| args.has("--interactive")) {
            let doubt = Some(unknown("an interactive rebase may drop the commits that change it"));
            self.updates
                .push(Update { doubt, ..Kind::Merge { base: Version::Head, theirs }.into() });
        }
    }

    /// `git cherry-pick` or `git revert` of one commit, or of a range `A..B`.
    fn pick(&mut self, revision: &Word) {
        let end = |name: &str| Word::from(if name.is_empty() { "HEAD" } else { name });
        let (before, after) = match revision.known().and_then(|text| text.split_once("..")) {
            Some((first, last)) => {
                let last = self.view.resolve(&end(last));
                (self.merge_base(&end(first), last.clone()), Version::of(last))
            }
            None => {
                let mainline = self.action.args.value("--mainline").cloned().unwrap_or_default();
                let parent = self.at(&revision.then("^").then(mainline));
                (parent.or(Some(Version::Missing)), self.at(revision))
            }
        };
        match self.action.name {
            "revert" => self.merge(after, before),
            _ => self.merge(before, after),
        }
    }
}

impl View<'_> {
    /// The version that `git checkout NAME` brings: of a branch, a commit, or a remote's branch.
    fn checked_out_by(&self, name: &Word) -> Option<Version> {
        let branch = prefixed(HEADS, name);
        if self.has_ref(&branch) == Ok(true)
            && self.head().is_ok_and(|it| it.branch() != Some(name))
        {
            return Version::of(self.ref_id(&branch));
        }
        let local = Version::at(self, name);
        match local {
            None | Some(Version::Unknown(_)) => Version::of(self.guessed_id(name)).or(local),
            _ => local,
        }
    }
}
