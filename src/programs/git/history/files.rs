//! What an earlier command's file effects mean for git's own files.

use std::path::{Path, PathBuf};

use super::super::argv::Invocation;
use super::super::config::{self, Edit};
use super::super::words::anything_after;
use super::{Change, State};
use crate::answer::{Cause, Reason, Truth};
use crate::call::{Call, Outcome};
use crate::programs::contents::contents;
use crate::programs::effect::{Access, Effect, Makes};
use crate::programs::tools::unpacked_into;
use crate::word::{HOLE, Word};

/// The effects of `call` that change what is in a file or a directory.
pub fn effects(call: &Call) -> Vec<Effect> {
    // What git does to its own files is followed in more detail, but `git mv` moves submodules.
    let mut effects: Vec<_> = match call.program() {
        Some(name)
            if super::super::is_listed(name) && Invocation::of(call).name() != Some("mv") =>
        {
            call.redirections.iter().flat_map(Effect::of_redirection).collect()
        }
        _ => crate::programs::effects(call),
    };
    effects.retain(|effect| {
        effect.access != Access::Read
            && effect.makes != Makes::SameContents
            && !effect.is_on_stream()
    });
    effects
}

pub fn apply(effect: &Effect, call: &Call, outcome: Outcome, state: &mut State) {
    if let Some(directory) = unpacked_into(&effect.path) {
        return state.push(at_path(directory, &effect.clone().recursively(), call, outcome, state));
    }
    match effect.path.known().filter(|_| effect.named.is_none()) {
        Some(path) => state.push(at_path(Path::new(path), effect, call, outcome, state)),
        None => at_unknown_path(effect, call).into_iter().for_each(|change| state.push(change)),
    }
}

fn at_path(path: &Path, effect: &Effect, call: &Call, outcome: Outcome, state: &State) -> Change {
    let context = call.context();
    let is_link = effect.makes == Makes::Link && !effect.recursive;
    // Removing or replacing a link leaves its target alone.
    let path = match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if effect.access == Access::Delete || is_link => {
            state.real_path(parent, context).join(name)
        }
        _ => state.real_path(path, context),
    };
    let is_inside = path.iter().any(|part| part == ".git");
    let is_new = || !matches!(context.entry(&path), Ok(Some(_)));
    let copies_git = || {
        let lacks_git = |origin: &str| {
            let git_dir = state.real_path(Path::new(origin), context).join(".git");
            state.keeps(&git_dir) == Ok(true) && context.entry(&git_dir) == Ok(None)
        };
        effect.origin.as_ref().is_some_and(|origin| !origin.known().is_some_and(lacks_git))
            && !effect.skipped.iter().any(|name| name.trim_matches('/') == ".git")
    };
    match (effect.access, effect.makes) {
        (_, Makes::Directory) => Change::Directory(path),
        (Access::Delete, _)
            if call.program() == Some("rm")
                && effect.recursive
                && outcome != Outcome::MaybeRan
                && !holds_refs(&path) =>
        {
            Change::Removed(path)
        }
        (Access::Write, _) if effect.recursive && !is_inside && !is_new() && !copies_git() => {
            Change::Filled(path)
        }
        _ if holds_refs(&path) => Change::Replaced(refs_directory(path)),
        _ if is_link => {
            let is_free = || state.keeps(&path).is_ok_and(|kept| !kept || is_new());
            let has_worked = outcome == Outcome::Succeeded || outcome == Outcome::Ran && is_free();
            let target = effect.origin.as_ref().and_then(Word::known).filter(|_| has_worked);
            Change::Linked { target: target.map(PathBuf::from), path }
        }
        _ => Change::Replaced(path),
    }
}

/// It counts when the known parts of the path, or the text that is written, point to git's files.
/// `make > "$LOG"` has neither.
fn at_unknown_path(effect: &Effect, call: &Call) -> Vec<Change> {
    let path = &effect.path;
    // A made-up name, such as mktemp's, leads to no repository that is there now.
    let is_new = path.known().is_none() && !path.has_open_hole() && !path.prefix().contains(".git");
    let is_lock = effect.named.as_ref().is_some_and(|name| name.ends_with(".lock"));
    if is_new || is_lock || effect.makes == Makes::Directory {
        return Vec::new();
    }
    let reason = Cause::File.because(format!("an earlier command changes {path}"));
    if looks_like_gits(path)
        || effect.named.as_deref().is_some_and(|name| looks_like_gits(&name.into()))
    {
        return vec![Change::Lost(reason)];
    }
    let may_be = |glob| path.matches(glob) != Truth::No;
    match written(effect, call) {
        Some(text) if text.prefix().starts_with("ref:") && may_be("*/HEAD") => {
            vec![Change::Head { git_dir: None, head: Err(reason) }]
        }
        Some(text) if may_be("*/config") || may_be("*/.gitconfig") => as_settings(&text, &reason),
        _ => Vec::new(),
    }
}

fn written(effect: &Effect, call: &Call) -> Option<Word> {
    match call.redirections.iter().rfind(|file| file.path == effect.path) {
        Some(file) => file.written.clone(),
        None if effect.origin.is_some() || call.program() == Some("tee") => {
            contents(call, effect.origin.as_ref())
        }
        None => None,
    }
}

/// The settings that `text` changes if it lands in a configuration file.
fn as_settings(text: &Word, reason: &Reason) -> Vec<Change> {
    /// Stands for a hole, and for the section that the file ends in.
    const ANY: &str = "cmdscan-any";
    let file = format!("[{ANY}]\n{}", text.marked().replace(HOLE, ANY));
    let settings = config::parse(file.as_bytes()).filter(|_| text.marked().contains(['=', '[']));
    let keys = settings.into_iter().flatten().map(|setting| setting.key);
    keys.filter(|key| !key.marked().ends_with(ANY))
        .map(|key| Edit::forget(key.replace(ANY, &anything_after("")), reason.clone()))
        .map(|edit| Change::Config { file: None, edit })
        .collect()
}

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
