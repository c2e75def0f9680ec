//! What an earlier command's file effects mean for git's own files.

use std::path::{Path, PathBuf};

use super::Change;
use crate::answer::Cause;
use crate::call::{Call, Outcome};
use crate::programs::effect::{Access, Effect, Makes};
use crate::word::Word;

pub fn changes(call: &Call, outcome: Outcome) -> Vec<Change> {
    // What git does to its own files is followed in more detail.
    let effects = match call.program() {
        Some(name) if super::super::is_listed(name) => {
            call.redirections.iter().flat_map(Effect::of_redirection).collect()
        }
        _ => crate::programs::effects(call),
    };
    let counts = |effect: &&Effect| {
        effect.access != Access::Read
            && effect.makes != Makes::SameContents
            && !effect.is_on_stream()
    };
    effects.iter().filter(counts).filter_map(|effect| change(effect, call, outcome)).collect()
}

fn change(effect: &Effect, call: &Call, outcome: Outcome) -> Option<Change> {
    let named = effect.named.as_deref().map(Word::from);
    let Some(path) = effect.path.known().filter(|_| named.is_none()) else {
        let reason = Cause::File.because(format!("an earlier command changes {}", effect.path));
        return (looks_like_gits(&effect.path) || named.is_some_and(|name| looks_like_gits(&name)))
            .then_some(Change::Lost(reason));
    };
    let context = call.context();
    let path = Path::new(path);
    // Removing or replacing a link leaves its target alone.
    let path = match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if effect.access == Access::Delete => {
            context.real_path(parent).join(name)
        }
        _ => context.real_path(path),
    };
    let is_inside = path.iter().any(|part| part == ".git");
    let is_new = || !matches!(context.entry(&path), Ok(Some(_)));
    Some(match (effect.access, effect.makes) {
        (_, Makes::Directory) => Change::Directory(path),
        (Access::Delete, _)
            if call.program() == Some("rm")
                && effect.recursive
                && outcome != Outcome::MaybeRan
                && !holds_refs(&path) =>
        {
            Change::Removed(path)
        }
        (Access::Write, _)
            if effect.recursive && effect.origin.is_none() && !is_inside && !is_new() =>
        {
            Change::Filled(path)
        }
        _ if holds_refs(&path) => Change::Replaced(refs_directory(path)),
        _ => Change::Replaced(path),
    })
}

/// Whether the known parts of a path point to git's files. `> "$LOG"` is taken not to.
fn looks_like_gits(path: &Word) -> bool {
    let mut segments = path.marked().rsplit('/');
    matches!(segments.clone().next(), Some("config" | "HEAD" | ".gitconfig" | "packed-refs"))
        || segments.next() == Some(".git")
        || segments.any(|segment| segment == ".git") && path.suffix().is_empty()
}

fn holds_refs(path: &Path) -> bool {
    path.to_str().is_some_and(|path| path.contains(".git/refs/"))
}

fn refs_directory(path: PathBuf) -> PathBuf {
    path.ancestors()
        .filter(|above| above.ends_with("refs"))
        .last()
        .map_or_else(|| path.clone(), Path::to_owned)
}
