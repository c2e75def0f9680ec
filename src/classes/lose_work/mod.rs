//! Content of which no copy would be left.
//!
//! `programs::git` knows which work is unsaved, and what git commands discard. This module adds the
//! commands that remove files, and puts the findings into words.

mod removals;
mod reversal;
mod truncation;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use super::Details;
use crate::answer::Known;
use crate::call::Call;
use crate::programs::git::{MAX_LOSSES, SAVED, Unsaved, is_precious};
use crate::scan::Command;
use crate::text::quote;

pub(super) const KINDS: &[&str] = &["repository", "named-file", "outside"];

/// Content of which no copy would be left, in one repository or outside any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LostWork {
    repository: Option<PathBuf>,
    items: Vec<Unsaved>,
    /// The items are untracked files, each removed by its plain name, and none is precious.
    is_by_name: bool,
    remedy: Remedy,
    /// The files among the items that `git stash` would not save.
    unstashable: Vec<PathBuf>,
}

/// What the advice says to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Remedy {
    /// Tag the commits, and stash or copy the files.
    Save,
    /// The repository itself goes, so a tag or a stash entry would be of no use.
    MoveRepository,
    Other(&'static str),
}

impl LostWork {
    /// The top of the worktree that it is in. `None` outside any repository.
    pub fn repository(&self) -> Option<&Path> {
        self.repository.as_deref()
    }

    /// What would be lost. The search stops after 100, or 20 outside a repository, so
    /// there may be more.
    pub fn items(&self) -> &[Unsaved] {
        &self.items
    }
}

pub(super) fn find(command: &Command) -> Vec<Known<LostWork>> {
    if command.is_elsewhere() {
        return Vec::new();
    }
    let lost_by = |call: Call| {
        let (span, chain) = (command.span, command.chain.clone());
        removals::find(&Command::new(call.into(), span, chain, command.role, None))
    };
    let restores = reversal::as_restores(command).into_iter().chain(reversal::as_reset(command));
    let restored = restores.flat_map(|(call, doubt)| {
        lost_by(call).into_iter().map(move |loss| doubt.clone().map_or(loss, Err))
    });
    let discarded = truncation::discarded(command).into_iter().flat_map(lost_by);
    let emptied = truncation::emptied_before_read(command).into_iter().flat_map(lost_by).map(|loss| {
        let loss = loss?;
        // Moving another file onto a secret is stopped too.
        let advice = match loss.items[0].path().is_some_and(is_precious) {
            true => "`>` empties the file before it is read. Edit it in place, as with `sed -i`.",
            false => "`>` empties the file before it is read. Write to another file, and move that into place.",
        };
        Ok(LostWork { remedy: Remedy::Other(advice), is_by_name: false, ..loss })
    });
    let mut found: Vec<Known<LostWork>> = Vec::new();
    for new in removals::find(command).into_iter().chain(restored).chain(discarded).chain(emptied) {
        let is_like = |old: &&mut LostWork| {
            new.as_ref().is_ok_and(|new| {
                (&new.repository, new.is_by_name) == (&old.repository, old.is_by_name)
            })
        };
        let has_doubt = found.iter().any(Result::is_err);
        match (found.iter_mut().flatten().find(is_like), &new) {
            (Some(old), Ok(new))
                if old.items.len() < MAX_LOSSES && !old.items.contains(&new.items[0]) =>
            {
                old.items.extend_from_slice(&new.items);
                old.unstashable.extend_from_slice(&new.unstashable);
            }
            (None, _) if new.is_ok() || !has_doubt => found.push(new),
            _ => {}
        }
    }
    found.iter_mut().flatten().for_each(|loss| loss.hide_secrets(command));
    found
}

impl LostWork {
    /// Hides the secrets in names that the text may have made, as with `git branch "$TOKEN"`.
    fn hide_secrets(&mut self, command: &Command) {
        let mask = LazyCell::new(|| command.mask());
        let mut paths = Vec::from_iter(self.repository.iter_mut().chain(&mut self.unstashable));
        for item in &mut self.items {
            match item {
                Unsaved::Changes(path) | Unsaved::Untracked(path) | Unsaved::Ignored(path) => {
                    paths.push(path)
                }
                Unsaved::Commits(name) => *name = mask.hide_secrets(name).into(),
                Unsaved::Stash(_) => {}
            }
        }
        let is_new = |path: &&mut PathBuf| command.call.context().entry(path) == Ok(None);
        for path in paths.into_iter().filter(is_new) {
            *path = mask.hide_secrets(&path.to_string_lossy()).as_ref().into();
        }
    }

    fn name<'p>(&self, path: &'p Path) -> &'p Path {
        self.repository().and_then(|top| path.strip_prefix(top).ok()).unwrap_or(path)
    }

    /// `paths` as shell words, from `start`. Many in a repository are named by their top directories,
    /// which keeps the list short and takes in files that the search has not come to.
    fn words(&self, paths: &[&Path], start: &Path) -> String {
        const MAX_NAMED: usize = 10;
        let is_long = paths.len() > MAX_NAMED && self.repository.is_some();
        let depth = if is_long { 1 } else { usize::MAX };
        let names = paths.iter().flat_map(|path| path.strip_prefix(start));
        let words: BTreeSet<_> =
            names.map(|name| quoted(&PathBuf::from_iter(name.iter().take(depth)))).collect();
        Vec::from_iter(words).join(" ")
    }
}

/// `path` as a shell word.
fn quoted(path: &Path) -> String {
    quote(&crate::platform::path_text(path)).into()
}

impl Details for LostWork {
    fn kind(&self) -> &'static str {
        match self.repository {
            _ if self.is_by_name => "named-file",
            Some(_) => "repository",
            None => "outside",
        }
    }

    fn advice(&self) -> Option<String> {
        let top = self.repository().unwrap_or(Path::new(""));
        let git = format!("git -C {}", quoted(top));
        let to_new_directory = |command: String| {
            format!("mkdir -p ~/{SAVED} && {command} \"$(mktemp -d ~/{SAVED}/XXXXXX)\"")
        };
        match self.remedy {
            Remedy::Other(advice) => return Some(advice.into()),
            Remedy::MoveRepository => {
                let command = to_new_directory(format!("mv {}", quoted(top)));
                return Some(format!("Push the work, or move the repository aside: `{command}`."));
            }
            Remedy::Save => {}
        }
        let tag = |item: &Unsaved| {
            let revision = match item {
                Unsaved::Commits(name) => name.clone(),
                Unsaved::Stash(number) => format!("stash@{{{number}}}"),
                _ => return None,
            };
            let name = format!("saved/{}", revision.replace("@{", "-").replace('}', ""));
            // The time keeps it apart from the tag of an earlier occasion.
            Some(format!("{git} tag {}-$(date +%s) {}", quote(&name), quote(&revision)))
        };
        let mut steps: Vec<_> = self.items.iter().filter_map(tag).collect();
        let files = self.items.iter().filter_map(Unsaved::path);
        let (copied, stashed): (Vec<_>, Vec<_>) =
            files.partition(|path| self.unstashable.iter().any(|it| it == path));
        if let Some(first) = copied.first() {
            let holds_all = |above: &&Path| copied.iter().all(|path| path.starts_with(above));
            let start = self.repository().or(first.ancestors().skip(1).find(holds_all))?;
            // Unlike `cp`, tar keeps the directories, so files of one name do not clash.
            let pack = format!("tar -cf - -C {} -- {}", quoted(start), self.words(&copied, start));
            steps.push(to_new_directory(format!("{pack} | tar -xf - -C")));
        }
        if !stashed.is_empty() {
            steps.push(format!("{git} stash push -u -- {}", self.words(&stashed, top)));
        }
        Some(format!("Keep a copy first, in a separate call: `{}`.", steps.join(" && ")))
    }
}

impl fmt::Display for LostWork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_SHOWN: usize = 5;
        // The words for one such item, those for several, and its name.
        let describe = |item: &Unsaved| {
            let name = |path| self.name(path).display().to_string();
            match item {
                Unsaved::Changes(path) => (["the changes in "; 2], name(path)),
                Unsaved::Untracked(path) if self.repository.is_none() => ([""; 2], name(path)),
                Unsaved::Untracked(path) => {
                    (["the untracked file ", "the untracked files "], name(path))
                }
                Unsaved::Ignored(path) => (["the ignored file ", "the ignored files "], name(path)),
                Unsaved::Commits(name) => (["the commits that are only on "; 2], name.clone()),
                Unsaved::Stash(number) => ([""; 2], format!("stash@{{{number}}}")),
            }
        };
        let mut shown: Vec<_> = self.items.iter().take(MAX_SHOWN).map(describe).collect();
        shown.sort();
        let groups = shown.chunk_by(|one, other| one.0 == other.0).map(|group| {
            let names: Vec<_> = group.iter().map(|(_, name)| name.as_str()).collect();
            format!("{}{}", group[0].0[usize::from(group.len() > 1)], names.join(", "))
        });
        let more = if self.items.len() > MAX_SHOWN { " and more" } else { "" };
        write!(f, "would lose {}{more}", Vec::from_iter(groups).join(", "))?;
        self.repository.iter().try_for_each(|top| write!(f, " (in {})", top.display()))
    }
}
