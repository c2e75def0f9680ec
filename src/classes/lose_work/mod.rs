//! Content of which no copy would be left.
//!
//! `programs::git` knows which work is unsaved, and what git commands discard. This module adds the
//! commands that remove files, and puts the findings into words.

mod removals;
mod reversal;
mod truncation;

use std::fmt;
use std::path::{Path, PathBuf};

use super::Details;
use crate::answer::Known;
use crate::call::Call;
use crate::programs::git::{MAX_LOSSES, Unsaved};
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
    /// The repository itself goes, so a copy inside it would be of no use.
    takes_repository: bool,
    /// So does the home, where a copy would be put.
    takes_home: bool,
    /// A redirection empties the items before the command reads them.
    is_own_input: bool,
}

impl LostWork {
    /// The top of the worktree that it is in. `None` outside any repository.
    pub fn repository(&self) -> Option<&Path> {
        self.repository.as_deref()
    }

    /// What would be lost. The search stops after 20, so there may be more.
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
    let restored = reversal::as_restores(command).into_iter().flat_map(|(call, doubt)| {
        lost_by(call).into_iter().map(move |loss| doubt.clone().map_or(loss, Err))
    });
    let emptied = truncation::as_removal(command).into_iter().flat_map(lost_by);
    let emptied =
        emptied.map(|loss| Ok(LostWork { is_own_input: true, is_by_name: false, ..loss? }));
    let mut found: Vec<Known<LostWork>> = Vec::new();
    for new in removals::find(command).into_iter().chain(restored).chain(emptied) {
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
                old.items.extend_from_slice(&new.items)
            }
            (None, _) if new.is_ok() || !has_doubt => found.push(new),
            _ => {}
        }
    }
    found
}

impl LostWork {
    fn name<'p>(&self, path: &'p Path) -> &'p Path {
        self.repository().and_then(|top| path.strip_prefix(top).ok()).unwrap_or(path)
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
        if self.takes_home {
            return Some("Remove only what you made, by name.".into());
        }
        if self.is_own_input {
            return Some("`>` empties the file before it is read. Write to another file, and move that into place.".into());
        }
        let move_away =
            |paths: &[String]| format!("mkdir -p ~/saved && mv -n {} ~/saved/", paths.join(" "));
        let top = self.repository().map(quoted);
        if let Some(top) = top.clone().filter(|_| self.takes_repository) {
            return Some(format!(
                "Push the work, or move the repository aside: `{}`.",
                move_away(&[top])
            ));
        }
        let git = format!("git -C {}", top.unwrap_or_default());
        let (mut stashed, mut moved, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        for item in &self.items {
            let mut tag = |revision: &str| {
                let name = revision.replace("@{", "-").replace('}', "");
                let (name, revision) =
                    (quoted(format!("saved/{name}").as_ref()), quoted(revision.as_ref()));
                // The time keeps it apart from the tag of an earlier occasion.
                steps.push(format!("{git} tag {name}-$(date +%s) {revision}"));
            };
            match item {
                Unsaved::Changes(path) | Unsaved::Untracked(path) if self.repository.is_some() => {
                    stashed.push(quoted(self.name(path)))
                }
                Unsaved::Changes(path) | Unsaved::Untracked(path) | Unsaved::Ignored(path) => {
                    moved.push(quoted(path))
                }
                Unsaved::Commits(name) => tag(name),
                Unsaved::Stash(number) => tag(&format!("stash@{{{number}}}")),
            }
        }
        if !stashed.is_empty() {
            let is_all = self.items.len() < MAX_LOSSES;
            let paths = if is_all { format!(" -- {}", stashed.join(" ")) } else { String::new() };
            steps.push(format!("{git} stash push -u{paths}"));
        }
        steps.extend((!moved.is_empty()).then(|| move_away(&moved)));
        Some(format!("Keep a copy first, in a separate call: `{}`.", steps.join(" && ")))
    }
}

impl fmt::Display for LostWork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_SHOWN: usize = 5;
        let describe = |item: &Unsaved| match item {
            Unsaved::Changes(path) => format!("the changes in {}", self.name(path).display()),
            Unsaved::Untracked(path) if self.repository.is_none() => path.display().to_string(),
            Unsaved::Untracked(path) => format!("the untracked {}", self.name(path).display()),
            Unsaved::Ignored(path) => format!("the ignored {}", self.name(path).display()),
            Unsaved::Commits(name) => format!("the commits that are only on {name}"),
            Unsaved::Stash(number) => format!("stash@{{{number}}}"),
        };
        let shown: Vec<_> = self.items.iter().take(MAX_SHOWN).map(describe).collect();
        let more = if self.items.len() > MAX_SHOWN { " and more" } else { "" };
        write!(f, "would lose {}{more}", shown.join(", "))?;
        self.repository.iter().try_for_each(|top| write!(f, " (in {})", top.display()))
    }
}
