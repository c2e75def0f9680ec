//! What an earlier command's file effects mean for git's own files.
//!
//! Where a path leads, and which directories exist, is asked of the file-system view. That view takes
//! any write that it cannot place, such as `make > "$LOG"` or `tar xf a.tar`, to change every file.
//! That is too strict for `.git/config`, since every later push would be unknown. So this module picks
//! out the effects that give a reason to think of git's files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::super::argv::Invocation;
use super::super::config::{self, Edit};
use super::super::words::anything_after;
use super::state::Fate;
use super::{Change, State};
use crate::answer::{Cause, Reason, Truth};
use crate::call::{Call, Earlier, Outcome};
use crate::fs::effect::{Access, Effect, Makes};
use crate::programs::contents::contents;
use crate::programs::tools::unpacked_into;
use crate::word::{HOLE, Word};

/// What the file effects of an `earlier` call change, when it starts in one of the `states`.
pub fn changes(Earlier { call, outcome }: Earlier, states: &[State]) -> Vec<Change> {
    // What git does to its own files is followed in more detail, but `git mv` moves submodules.
    let is_git = call.program().is_some_and(super::super::is_listed);
    let mut effects: Vec<_> = match is_git && Invocation::of(call).name() != Some("mv") {
        true => call.redirections.iter().flat_map(Effect::of_redirection).collect(),
        false => crate::programs::effects(call),
    };
    effects.retain(|it| {
        it.access != Access::Read && it.makes != Makes::SameContents && !it.is_on_stream()
    });
    if effects.is_empty() {
        return Vec::new();
    }
    let (files, context) = (call.files(), call.context());
    let real = |path: &Path| files.real(&path.into()).known().map(PathBuf::from);
    let may_hold_repository = |origin: &Word| {
        origin.known().and_then(|it| real(Path::new(it))).is_none_or(|origin| {
            let git_dir = origin.join(".git");
            context.entry(&git_dir) != Ok(None)
                || states.iter().any(|it| it.keeps(&git_dir) != Ok(true))
        })
    };
    let (mut fates, mut changes) = (HashMap::default(), Vec::new());
    for effect in effects.iter().filter(|effect| effect.makes != Makes::Directory) {
        let unpacked = unpacked_into(&effect.path);
        let named = effect.path.known().filter(|_| effect.named.is_none()).map(Path::new);
        // Removing or replacing a link leaves its target alone.
        let is_on_link =
            effect.access == Access::Delete || effect.makes == Makes::Link && !effect.recursive;
        let path = unpacked.or(named).and_then(|path| match path.parent().zip(path.file_name()) {
            Some((parent, name)) if is_on_link => Some(real(parent)?.join(name)),
            _ => real(path),
        });
        let Some(path) = path else {
            changes.extend(at_unknown_path(effect, call));
            continue;
        };
        let copies_git = || {
            effect.origin.as_ref().is_some_and(may_hold_repository)
                && !effect.skipped.iter().any(|name| name.trim_matches('/') == ".git")
        };
        let only_fills = effect.access == Access::Write
            && (effect.recursive || unpacked.is_some())
            && path.iter().all(|part| part != ".git")
            && matches!(context.entry(&path), Ok(Some(_)))
            && !copies_git();
        let is_gone =
            effect.recursive && call.program() == Some("rm") && outcome != Outcome::MaybeRan;
        // A change to one loose ref leaves all of them unknown.
        match path.ancestors().skip(1).find(|above| above.ends_with(".git/refs")) {
            Some(refs) => fates.insert(refs.to_owned(), Fate::Changed),
            None if only_fills => None,
            None => fates.insert(path, if is_gone { Fate::Removed } else { Fate::Changed }),
        };
    }
    changes.push(Change::Files(Arc::new(fates)));
    changes
}

/// An effect on a path that is not known. It counts when the known parts of the path, or the text that is written, point to git's files.
/// `make > "$LOG"` has neither.
fn at_unknown_path(effect: &Effect, call: &Call) -> Vec<Change> {
    let path = &effect.path;
    // A made-up name, such as mktemp's, leads to no repository that is there now.
    let is_new = path.known().is_none() && !path.has_open_hole() && !path.prefix().contains(".git");
    let is_lock = effect.named.as_ref().is_some_and(|name| name.ends_with(".lock"));
    if is_new || is_lock {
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
