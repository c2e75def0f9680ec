//! What calls change in the file system, and what a later call finds there.

use std::cell::LazyCell;
use std::path::Path;

use super::git::{self, Git, Index, Repository};
use crate::answer::Truth;
use crate::call::{Call, Mode};
use crate::fs::effect::{Access, Effect, Makes, Needs};
use crate::fs::paths::{found_by_name, inside};
use crate::fs::{Change, Kind, Transfer, View, Writer};
use crate::names::is_among;
use crate::options::Parsed;
use crate::registry::Role;
use crate::registry::{self, Handler, Trait};
use crate::word::{HOLE, Word};
use crate::world::Context;

impl Call {
    /// The file system as this call finds it, during the scan or after it.
    pub(crate) fn files(&self) -> View<'_> {
        View::of(self, changes)
    }

    /// Where the contents come from that its program writes.
    pub(crate) fn writer(&self) -> Writer {
        const CHECKOUTS: &str = "checkout switch restore reset stash pull merge rebase cherry-pick \
            revert bisect sparse-checkout checkout-index read-tree submodule";
        let Some(entry) = self.program().and_then(registry::find) else { return Writer::Text };
        let is_any =
            |word: Option<&Word>, names| word.is_some_and(|it| is_among(it.marked(), names));
        match entry.handler() {
            Some(Handler::Git) if git::made_directory(self).is_some() => Writer::Tool,
            Some(Handler::Git)
                if Git::of(self).is_some_and(|git| is_any(git.subcommand(), CHECKOUTS)) =>
            {
                Writer::Checkout
            }
            Some(Handler::Gh) if super::unsettles(self) == Some(git::Unsettled::Branches) => {
                Writer::Checkout
            }
            Some(Handler::Gh) if is_any(self.args().get(1), "clone") => Writer::Tool,
            _ if entry.has(Trait::Compiles) => Writer::Tool,
            _ => Writer::Text,
        }
    }
}

/// The text of the absolute path `file`, or without one of standard input, if that is known.
pub(super) fn contents(call: &Call, file: Option<&Word>) -> Option<Word> {
    let redirected = call.redirections.iter().rfind(|redirection| redirection.mode == Mode::Read);
    match file.or(redirected.map(|redirection| &redirection.path)) {
        Some(file) => call.files().read(file).ok()?,
        None => call.input.clone(),
    }
}

fn changes(call: &Call) -> Vec<Change> {
    let mut changes = Vec::new();
    let writer = call.writer();
    let mut add =
        |path, kind, is_doubtful| changes.push(Change { path, kind, is_doubtful, writer });
    // A command's redirections follow it in the history as a call of their own, which has the text.
    if call.argv.is_empty() {
        for file in &call.redirections {
            let kind = if file.mode == Mode::Append { Kind::Appends } else { Kind::Writes };
            add(file.path.clone(), kind(file.written.clone()), false);
        }
        return changes;
    }
    let effects = super::effects(&Call { redirections: Vec::new(), ..call.clone() });
    let needs = LazyCell::new(|| super::needs(call));
    let has_options = call.args().iter().any(|arg| arg.prefix().starts_with('-'));
    let (may_skip, files) = (call.args().iter().any(spares_existing), call.files());
    let transfer = LazyCell::new(|| transfer(call));
    if call.program().is_some_and(git::is_listed)
        && let Some(directory) = git::made_directory(call)
    {
        add(directory.clone(), Kind::MakesDirectory(needs.clone()), false);
        add(directory, Kind::writes_below(|_| true), false);
    }
    for effect in effects {
        let Effect { access, makes, recursive, path, origin, named, skipped, doubt } = effect;
        let is_partial = named.is_some() || !skipped.is_empty();
        let kind = match (access, makes, origin) {
            (Access::Read, ..) => continue,
            (Access::Delete, ..) if is_partial => {
                let some = inside(&path, &found_by_name(named.as_deref().unwrap_or("*")));
                add(some, Kind::Removes(Needs::More), true);
                continue;
            }
            (Access::Delete, ..) => Kind::Removes(needs.clone()),
            (_, Makes::Directory, _) => {
                // `mkdir -p new/../a` makes `new` on its way, even if it then fails.
                for (end, _) in path.marked().match_indices("/../") {
                    add(path.slice(..end), Kind::MakesDirectory(Needs::More), true);
                }
                Kind::MakesDirectory(needs.clone())
            }
            (_, Makes::SameContents, _) if call.program() == Some("touch") => Kind::Touches,
            (_, Makes::SameContents, _) => Kind::ChangesMode,
            (_, Makes::Link, Some(origin)) => Kind::Mirrors(origin, Transfer::Link),
            (_, _, Some(origin)) if !is_partial => Kind::Mirrors(origin, *transfer),
            _ if let Some(texts) = super::inline::spellings(call, &path) => {
                Kind::writes_below(move |file| texts.iter().any(|text| spells(text, file)))
            }
            _ if recursive => Kind::writes_below(move |file| {
                let name = Word::from(file.rsplit('/').next().unwrap_or(file));
                named.as_ref().is_none_or(|glob| name.matches(glob) != Truth::No)
            }),
            _ if call.program() == Some("tee") && !has_options => Kind::Writes(call.input.clone()),
            _ => Kind::Writes(None),
        };
        let may_be_kept = matches!(kind, Kind::Mirrors(_, how) if how != Transfer::Link)
            && may_skip
            && files.exists(&path) != Truth::No;
        add(path, kind, doubt.is_some() || may_be_kept);
    }
    if let Some(top) = git::rewritten_worktree(call) {
        let context = call.context().clone();
        add(top, Kind::writes_below(move |file| may_be_tracked(file.as_ref(), &context)), false);
    }
    changes
}

/// How `call` puts a file in another place.
fn transfer(call: &Call) -> Transfer {
    let args = || Some(super::read(call.program()?, call)?.args);
    let keeps_links =
        |it: Parsed| it.has_role(Role::Recursive) || it.has("--no-dereference") || it.has("-d");
    match super::tools::is_move(call) {
        true => Transfer::Move,
        false if args().is_some_and(keeps_links) => Transfer::CopyWithLinks,
        false => Transfer::Copy,
    }
}

/// Whether the index on the disk may have `file`.
fn may_be_tracked(file: &Path, context: &Context) -> bool {
    #[derive(Clone)]
    struct MayBeTracked(bool);
    let look = || {
        let tracks = |repository| Index::tracks(&repository, file, context);
        let repository = Repository::containing(file.parent().unwrap_or(file), context);
        MayBeTracked(repository.and_then(|found| found.map_or(Ok(false), tracks)).unwrap_or(true))
    };
    context.cached(file, look).0
}

/// Whether `word` is an option by which a copy may leave an existing file as it is: `cp -n`.
fn spares_existing(word: &Word) -> bool {
    match word.prefix().strip_prefix("--") {
        Some(long) => ["no-clobber", "update", "interactive", "ignore-existing"]
            .iter()
            .any(|name| long.starts_with(name)),
        None => word.prefix().starts_with('-') && word.prefix().contains(['n', 'u', 'i']),
    }
}

/// Whether `text`, a literal in inline code, ends in the name of `file`, a glob for it, its
/// extension or a directory above it.
fn spells(text: &str, file: &str) -> bool {
    let last = text.trim_end_matches('/').rsplit('/').next().unwrap_or("").replace(HOLE, "*");
    let (directories, name) = file.rsplit_once('/').unwrap_or(("", file));
    !last.is_empty()
        && (Word::from(name).matches(&last) != Truth::No
            || last.starts_with('.') && name.ends_with(&last)
            || directories.split('/').any(|directory| directory == last))
}
