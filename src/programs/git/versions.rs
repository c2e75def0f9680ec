//! Which committed version of a file a git command brings into the worktree.
//!
//! It goes by the commits that are on disk. What a fetch will bring cannot be told.

use std::path::Path;

use foldhash::HashSet;

use super::argv::{Action, Invocation};
use super::disk::{Target, loose_target};
use super::objects::Objects;
use super::view::{Head, View, on_disk, on_each_path};
use super::words::{HEADS, TAGS, is_revision, prefixed};
use super::{Index, Repository};
use crate::call::Call;
use crate::names::is_among;
use crate::word::Word;
use crate::world::Context;

const BRINGERS: &str = "checkout switch reset restore merge rebase pull cherry-pick revert";
/// How far back two histories are searched for where they meet.
const MAX_COMMITS: usize = 500;

/// A commit whose files, or whose changes, a command brings in.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Arrival {
    pub repository: Repository,
    head: String,
    brings: Brings,
}

#[derive(Debug, PartialEq, Eq)]
enum Brings {
    /// The files become those of this commit.
    Files(String),
    /// As `Files`, but those that the commit lacks stay.
    Overlay(String),
    /// All tracked files are removed.
    Nothing,
    /// What has changed in this commit's history since it left `HEAD`'s.
    Merge(String),
    Difference {
        from: String,
        to: String,
    },
}

impl Arrival {
    /// What `call` brings in on each path through the text, as far as that is known.
    pub fn of(call: &Call) -> Vec<Arrival> {
        let git = Invocation::of(call);
        let action = git.name().filter(|name| is_among(name, BRINGERS)).and_then(|_| git.action());
        let Some(action) = action.filter(|action| !git.only_helps() && action.may_change()) else {
            return Vec::new();
        };
        let more = match action.name {
            "rebase" | "revert" | "cherry-pick" => {
                action.args.operands.get(1..).unwrap_or_default()
            }
            _ => &[],
        };
        let revisions = revision(&action).into_iter().chain(more.iter().copied().cloned());
        let arrivals = |revision| on_each_path(&git, |view| view.arrival(&action, &revision));
        revisions.flat_map(arrivals).flatten().collect()
    }

    /// Whether the file `name`, from the top of the worktree, is replaced or removed.
    ///
    /// `is_newer` says that earlier commands have committed a version that the disk's `HEAD` lacks.
    pub fn replaces(&self, name: &Path, is_newer: bool, context: &Context) -> bool {
        let objects = Objects::new(self.repository.common_dir(), &self.head, context);
        let version = |commit: &String| objects.file(commit, name);
        let find = || {
            let theirs = match &self.brings {
                Brings::Nothing => None,
                Brings::Overlay(to) => Some(version(to)??),
                Brings::Files(to) | Brings::Merge(to) | Brings::Difference { to, .. } => {
                    (is_newer || *to != self.head).then(|| version(to))??
                }
            };
            (is_newer || version(&self.head)? != theirs).then_some(())?;
            let bases = match &self.brings {
                Brings::Files(_) | Brings::Overlay(_) | Brings::Nothing => return Some(true),
                Brings::Difference { from, .. } => vec![from.clone()],
                Brings::Merge(to) => shared_commits(&objects, &self.head, to),
            };
            let differs = |base| version(base).is_some_and(|own| own != theirs);
            Some(!bases.is_empty() && bases.iter().all(differs))
        };
        find() == Some(true)
    }
}

/// Whether the index of the repository of `call` has a version of the file `name` that `HEAD` lacks.
pub(crate) fn is_staged(call: &Call, name: &Path) -> bool {
    #[derive(Clone)]
    struct Committed(Option<Option<String>>);
    let look = |view: &View| {
        let (here, context) = (view.repository().ok()??, view.context());
        let staged = Index::of(here, context).ok()?.find(name)?.id.to_string();
        let head = view.last_commit(view.head().ok()?)?;
        let read = || Committed(Objects::new(here.common_dir(), &head, context).file(&head, name));
        Some(context.cached(&here.git_dir().join(name), read).0? != Some(staged))
    };
    on_disk(&Invocation::of(call), look) == Some(true)
}

/// The commits at which the history of `theirs` joins that of `ours`.
fn shared_commits(objects: &Objects, ours: &str, theirs: &str) -> Vec<String> {
    let own = objects.ancestors(vec![ours.into()], MAX_COMMITS, |id| id == theirs);
    let own: HashSet<_> = own.into_iter().collect();
    let mut met = objects.ancestors(vec![theirs.into()], MAX_COMMITS, |id| own.contains(id));
    met.retain(|id| own.contains(id));
    met
}

/// What `action` brings in, as it is written. It needs no look at the disk.
fn revision(action: &Action) -> Option<Word> {
    let has_any = |names: &[&str]| names.iter().any(|name| action.args.has(name));
    let only = match action.split_operands() {
        ([only], []) => Some((*only).clone()),
        _ => None,
    };
    match action.name {
        "switch" if has_any(&["--orphan"]) => Some(Word::default()),
        "checkout" => action.split_operands().0.first().map(|first| (*first).clone()),
        "restore" if has_any(&["--staged"]) && !has_any(&["--worktree"]) => None,
        "restore" => action.args.value("--source").cloned(),
        "reset" => only.filter(|_| has_any(&["--hard", "--keep", "--merge"])),
        "rebase" if has_any(&["--continue", "--skip", "--abort", "--quit", "--root"]) => None,
        "rebase" => Some(
            action.args.value("--onto").or(action.operand(0)).map_or("@{u}".into(), Word::clone),
        ),
        "pull" => Some("@{u}".into()),
        "revert" | "cherry-pick" => action.operand(0).cloned(),
        _ => only,
    }
}

impl View<'_> {
    fn arrival(&self, action: &Action, revision: &Word) -> Option<Arrival> {
        let repository = self.repository().ok()??.clone();
        let head = self.last_commit(self.head().ok()?)?;
        let objects = Objects::new(repository.common_dir(), &head, self.context());
        let commit = || self.resolve(revision.known()?, &objects);
        let end = |name: &str| self.resolve(if name.is_empty() { "HEAD" } else { name }, &objects);
        let ends = || match revision.known()?.split_once("..") {
            Some((first, last)) => end(first).zip(end(last)),
            None => commit()
                .and_then(|id| Some((objects.header(&id, "parent")?.into_iter().next()?, id))),
        };
        let brings = match (action.name, &action.args.operands[..]) {
            ("switch", _) if revision.is("") => Brings::Nothing,
            ("pull", [remote, branch]) => {
                Brings::Merge(self.id_of(&self.tracking_ref(remote, &prefixed(HEADS, branch))?)?)
            }
            ("rebase", [_, branch]) if *branch == revision => Brings::Files(commit()?),
            ("rebase", [upstream, ..]) if action.args.has("--onto") => {
                Brings::Difference { from: end(upstream.known()?)?, to: commit()? }
            }
            ("pull" | "merge" | "rebase", _) => Brings::Merge(commit()?),
            ("cherry-pick", _) => ends().map(|(from, to)| Brings::Difference { from, to })?,
            ("revert", _) => ends().map(|(to, from)| Brings::Difference { from, to })?,
            _ if revision.is("HEAD") || self.head() == Ok(Head::Branch(revision.clone())) => {
                return None;
            }
            ("checkout", [_, _, ..]) => Brings::Overlay(commit()?),
            _ => Brings::Files(commit()?),
        };
        Some(Arrival { repository, head, brings })
    }

    /// The commit that a name stands for, after any `~N` or `^`.
    fn resolve(&self, revision: &str, objects: &Objects) -> Option<String> {
        let (name, steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let id = match name {
            "HEAD" | "@" if self.state.has_moved_refs() => None,
            "HEAD" | "@" => self.last_commit(self.head().ok()?),
            "-" | "@{-1}" => {
                self.last_commit(Head::Branch(self.previous_head().ok()?.branch()?.clone()))
            }
            "@{u}" | "@{upstream}" => self.id_of(&self.upstream().ok()??),
            _ => self.named(&name.into(), objects),
        }?;
        let back = match steps.strip_prefix('~') {
            Some(count) if let Ok(count) = count.parse() => count,
            _ => steps.bytes().all(|byte| b"~^".contains(&byte)).then_some(steps.len())?,
        };
        (back <= MAX_COMMITS).then_some(())?;
        (0..back).try_fold(id, |id, _| objects.header(&id, "parent")?.into_iter().next())
    }

    /// The commit of a ref, of a branch that only a remote has, or `name` as an id.
    fn named(&self, name: &Word, objects: &Objects) -> Option<String> {
        let on_remote =
            |remote: &Word| self.id_of(&self.tracking_ref(remote, &prefixed(HEADS, name))?);
        match self.expand_ref(name) {
            Ok(Some(full)) if full.prefix().starts_with(TAGS) => {
                let id = self.id_of(&full)?;
                objects.header(&id, "object")?.pop().or(Some(id))
            }
            Ok(Some(full)) => self.id_of(&full),
            _ if is_revision(name) => Some(name.marked().to_owned()),
            _ => self.remote_names().ok()?.iter().find_map(on_remote),
        }
    }

    fn last_commit(&self, head: Head) -> Option<String> {
        match head {
            Head::Branch(name) => self.id_of(&prefixed(HEADS, &name)),
            Head::Detached => {
                let file = self.repository().ok()??.git_dir().join("HEAD");
                loose_target(&self.line(&file).ok()??).id().map(str::to_owned)
            }
        }
    }

    fn id_of(&self, full: &Word) -> Option<String> {
        self.find_ref(&self.follow(full)).ok()?.as_ref().and_then(Target::id).map(str::to_owned)
    }
}
