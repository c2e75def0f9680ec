//! What an earlier command does to the index and to `HEAD` while it leaves the worktree alone.
//!
//! It decides what a later command takes: `git stash` leaves an untracked file where it is, but not
//! after `git add -A`.

use super::super::argv::GitAction;
use super::super::pathspec::Pathspecs;
use super::super::view::View;
use super::super::words::unknown;
use super::file::{File, Version};
use crate::answer::{Reason, Truth};
use crate::word::Word;

/// One change to the index or to `HEAD`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Staging {
    kind: Kind,
    paths: Pathspecs,
    /// Why it may not happen.
    pub doubt: Option<Reason>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    /// The index gets the worktree's version: `git add`.
    Add {
        untracked: bool,
        ignored: bool,
    },
    /// `HEAD` gets the index's version.
    Commit {
        amends: bool,
    },
    /// `git restore --staged`, `git rm --cached`.
    SetIndex(Version),
    /// `git reset --soft`.
    SetHead {
        to: Version,
        keeps_files: bool,
    },
    Stash(StashStep),
}

/// What a `git stash` command does to the list of entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StashStep {
    Push {
        untracked: bool,
        ignored: bool,
        only_staged: bool,
        keeps_index: bool,
    },
    /// `apply`, `pop`, `drop` and `clear`. A `position` of `None` may be any.
    Take {
        position: Option<usize>,
        applies: bool,
        drops: bool,
    },
}

/// The number of the stash entry that an operand such as `stash@{2}` names, or that none does.
pub fn stash_position(name: Option<&Word>) -> Option<usize> {
    name.map_or("0", Word::marked).trim_start_matches("stash@{").trim_end_matches('}').parse().ok()
}

impl Staging {
    /// `HEAD` moves to a commit that is not known, and the files stay.
    pub fn lost_head(reason: &Reason) -> Staging {
        let kind = Kind::SetHead { to: Version::Unknown(reason.clone()), keeps_files: true };
        Staging { kind, paths: Pathspecs::default(), doubt: None }
    }

    /// What `action` stages, unstages or commits, in order.
    pub fn all(view: &View, action: &GitAction) -> Vec<Staging> {
        let (args, head) = (&action.args, Word::from("HEAD"));
        let unfollowed =
            || unknown(format!("it is not known what an earlier `git {}` stages", action.name));
        let is_partial = action.has_any(&["--patch", "--interactive", "--intent-to-add"])
            || view.git.call.env.get("GIT_INDEX_FILE").is_some();
        let limited = |kind, words: &[&Word]| Staging {
            kind,
            paths: Pathspecs::new(view, action, words),
            doubt: is_partial.then(unfollowed),
        };
        let staging = |kind| limited(kind, &args.operands);
        let has_paths = !args.operands.is_empty() || args.has_role("list");
        let add = |untracked, ignored| staging(Kind::Add { untracked, ignored });
        let mut all = Vec::new();
        match action.name {
            "add" | "stage" if has_paths || action.has_any(&["--all", "--update"]) => {
                all.push(add(!args.has("--update"), args.has("--force")))
            }
            "commit" => {
                all.extend((has_paths || args.has("--all")).then(|| add(false, false)));
                let paths = if args.has("--include") { &[] } else { &args.operands[..] };
                all.push(limited(Kind::Commit { amends: args.has("--amend") }, paths));
            }
            "stash" => match action.verb() {
                verb @ ("push" | "save") => {
                    let (ignored, only_staged) = (args.has("--all"), args.has("--staged"));
                    let untracked = ignored || args.has("--include-untracked");
                    let keeps_index = args.has("--keep-index");
                    let step = StashStep::Push { untracked, ignored, only_staged, keeps_index };
                    all.push(limited(
                        Kind::Stash(step),
                        if verb == "push" { &args.operands } else { &[] },
                    ));
                }
                verb @ ("apply" | "pop" | "drop" | "clear") => {
                    let position = stash_position(action.operand(0)).filter(|_| verb != "clear");
                    let (applies, drops) = (matches!(verb, "apply" | "pop"), verb != "apply");
                    all.push(limited(
                        Kind::Stash(StashStep::Take { position, applies, drops }),
                        &[],
                    ));
                }
                _ => {}
            },
            "rm" => all.push(staging(Kind::SetIndex(Version::Missing))),
            "restore" if args.has("--staged") => {
                let source = Version::at(view, args.value("--source").unwrap_or(&head));
                all.extend(source.map(|source| staging(Kind::SetIndex(source))));
            }
            "reset" => {
                let (revision, paths) = view.revision_and_paths(action);
                let Some(to) = Version::at(view, revision.unwrap_or(&head)) else { return all };
                if !args.has("--soft") {
                    all.push(limited(Kind::SetIndex(to.clone()), paths));
                }
                let keeps_files = !action.has_any(&["--hard", "--keep", "--merge"]);
                all.extend(
                    paths.is_empty().then(|| limited(Kind::SetHead { to, keeps_files }, paths)),
                );
            }
            "checkout" if args.has("--orphan") => {
                all.push(limited(Kind::SetHead { to: Version::Missing, keeps_files: true }, &[]))
            }
            "update-index" if args.has("--refresh") && args.operands.is_empty() => {}
            "update-index" | "read-tree" | "apply" => {
                let is_by_path = action.name == "update-index" && !args.has("--index-info");
                let paths = if is_by_path { &args.operands[..] } else { &[] };
                let stages = action.name != "apply" || args.has("--cached");
                let kind = Kind::SetIndex(Version::Unknown(unfollowed()));
                all.extend(stages.then(|| limited(kind, paths)));
            }
            _ => {}
        }
        all
    }

    /// How many commits it adds to the branch, if it is a `git commit`.
    pub fn new_commits(&self) -> Option<usize> {
        if let Kind::Commit { amends } = self.kind { Some(usize::from(!amends)) } else { None }
    }

    /// Why it is not known which files differ from `HEAD`, if it moves that and leaves the files.
    pub fn lost_base(&self) -> Option<&Reason> {
        match &self.kind {
            Kind::SetHead { to: Version::Unknown(reason), keeps_files: true } => Some(reason),
            _ => None,
        }
    }

    /// Whether `file` has been moved away by then, so that git does not see what the disk has there.
    fn misses(&self, file: &File) -> bool {
        file.is_gone() && file.view.state.changes_before(file.path, self)
    }

    pub fn stash_step(&self) -> Option<&StashStep> {
        if let Kind::Stash(step) = &self.kind { Some(step) } else { None }
    }

    /// Whether it is a `git stash push` that takes the contents of `file`.
    pub fn stashes(&self, file: &File) -> Truth {
        let Some(&StashStep::Push { untracked, ignored, only_staged, .. }) = self.stash_step()
        else {
            return Truth::No;
        };
        let is_new =
            || Truth::from(untracked).and(|| Truth::from(ignored).or(|| !file.is_ignored()));
        let is_changed =
            || (!file.matches(&Version::Head)).or(|| file.differs(&Version::Index, &Version::Head));
        (self.paths.select(file.path, file.top, file.view.context()))
            .and(|| file.is_tracked().or(|| file.is_in_head()).or(is_new))
            .and(is_changed)
            .and(|| (!self.misses(file)).into())
            .and(|| Truth::from(!only_staged).or(|| file.matches(&Version::Index)))
    }

    /// Whether it is sure to add, commit or stash a change to `file` that the disk does not show yet.
    pub fn takes_later_change(&self, file: &File, is_untracked: bool) -> bool {
        let reaches = match self.kind {
            Kind::Add { untracked, .. } | Kind::Stash(StashStep::Push { untracked, .. }) => {
                untracked || !is_untracked
            }
            Kind::Commit { .. } => true,
            _ => false,
        };
        let selected = || self.paths.select(file.path, file.top, file.view.context());
        reaches && self.doubt.is_none() && selected() == Truth::Yes
    }

    pub(super) fn apply(&self, file: &mut File) {
        let selected = self.paths.select(file.path, file.top, file.view.context());
        let (happens, new, is_head) = match &self.kind {
            Kind::Add { untracked, ignored } => {
                let is_new = || {
                    let is_allowed = || Truth::from(*ignored).or(|| !file.is_ignored());
                    Truth::from(*untracked).and(is_allowed)
                };
                let is_added = || file.is_tracked().or(is_new).and(|| !file.is_skipped());
                let new = match self.misses(file) {
                    true => Version::Unknown(unknown("a file is moved before it is staged")),
                    false => Version::Worktree,
                };
                (selected.and(is_added), new, false)
            }
            // Popping the entry brings a staged change back unstaged, unless the file is new.
            Kind::Stash(StashStep::Push { keeps_index: false, .. }) => {
                (selected.and(|| file.is_in_head()), file.head.clone(), false)
            }
            Kind::Stash(_) => return,
            Kind::Commit { .. } => (selected, file.index.clone(), true),
            Kind::SetIndex(version) => (selected, file.current(version), false),
            Kind::SetHead { to, .. } => (selected, file.current(to), true),
        };
        let old = if is_head { &file.head } else { &file.index };
        let new = match happens.and(|| self.doubt.clone().map_or(Truth::Yes, Truth::Unknown)) {
            Truth::Yes => new,
            Truth::Unknown(reason) if file.differs_on_disk(old, &new) != Ok(false) => {
                Version::Unknown(reason)
            }
            _ => return,
        };
        *(if is_head { &mut file.head } else { &mut file.index }) = new;
    }
}
