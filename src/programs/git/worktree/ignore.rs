//! Whether git tracks or ignores a file.

use std::path::Path;

use bstr::ByteSlice;
use gix_glob::pattern::Case;
use gix_ignore::Search;

use super::super::argv::Invocation;
use super::super::config::user_file;
use super::super::index::bytes;
use super::super::view::on_disk;
use super::super::{Checkout, Index, Repository};
use super::file::File;
use crate::answer::{Known, Truth};
use crate::call::Call;
use crate::word::Word;
use crate::world::Entry;

/// How git regards a file in a worktree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Tracked,
    Untracked,
    Ignored,
}

/// The status of what is at the real path `path` when `call` starts. `None` outside any worktree.
///
/// It follows what earlier commands do to the ignore files, but not to the index. A directory is
/// tracked if any file below it is.
pub(crate) fn status(path: &Path, call: &Call) -> Known<Option<Status>> {
    let (context, files, parent) = (call.context(), call.files(), path.parent().unwrap_or(path));
    let repository = match (!call.history.is_empty()).then(|| Checkout::holding(parent, call)) {
        Some(Ok(Some(checkout))) => Some(checkout.repository),
        _ => Repository::containing(parent, context)?,
    };
    let Some((here, top)) = repository.as_ref().and_then(|it| Some((it, it.work_tree()?))) else {
        return Ok(None);
    };
    let call = Call { cwd: top.into(), ..Call::new(Vec::new(), context) };
    on_disk(&Invocation::plain(&call), |view| {
        let file = File::new(view, here, top, path);
        if Index::tracks(here, path, context)? {
            return Ok(Some(Status::Tracked));
        }
        let is_directory =
            context.entry(path)? == Some(Entry::Directory) && context.link(path).is_none();
        let rules = ignore_files(&file, |path| files.lines_left(path, |it| view.disk.line(it)))?;
        let is_ignored = verdicts(&rules, file.name, is_directory).any(|it| it);
        Ok(Some(if is_ignored { Status::Ignored } else { Status::Untracked }))
    })
}

/// Whether the `extra` patterns of a command line, or the ignore files if it `reads_files`, match `file`.
pub(super) fn is_ignored(file: &File, extra: &[Word], reads_files: bool) -> Truth {
    let read = |path: &Path| file.view.line(path);
    let rules = if reads_files { ignore_files(file, read) } else { Ok(Search::default()) };
    Truth::from(rules.and_then(|mut rules| {
        add_patterns(&mut rules, Word::join(extra, "\n").require()?);
        // No pattern can bring back a file whose directory is ignored.
        Ok(verdicts(&rules, file.name, false).any(|is_ignored| is_ignored))
    }))
}

/// The patterns of every ignore file that bears on `file`, weakest first.
fn ignore_files(file: &File, read: impl Fn(&Path) -> Known<Option<String>>) -> Known<Search> {
    let view = file.view;
    let users = match view.config().get("core.excludesfile")? {
        Some(path) => Some(view.git.call.expand_home(path)),
        None => user_file(view, "ignore"),
    };
    let users = users.map(|path| path.require().map(|path| file.top.join(path))).transpose()?;
    let shared = users.into_iter().chain([file.repository.common_dir().join("info/exclude")]);
    let directories: Vec<_> = file.name.ancestors().skip(1).collect();
    let own = directories.iter().rev().map(|directory| file.top.join(directory).join(".gitignore"));
    let mut rules = Search::default();
    for (path, top) in shared.map(|path| (path, None)).chain(own.map(|path| (path, Some(file.top))))
    {
        let text = if path == Path::new("/dev/null") { None } else { read(&path)? };
        _ = rules.add_patterns_buffer(
            text.unwrap_or_default().as_bytes(),
            path,
            top,
            Default::default(),
        );
    }
    Ok(rules)
}

/// Adds the lines of `patterns`, which start at the top of the worktree and win over earlier ones.
pub(super) fn add_patterns(rules: &mut Search, patterns: &str) {
    _ = rules.add_patterns_buffer(patterns.as_bytes(), "", None, Default::default());
}

/// For `name` and then each directory above it that `rules` mention: `false` if the pattern has a `!`.
pub(super) fn verdicts(
    rules: &Search,
    name: &Path,
    is_directory: bool,
) -> impl Iterator<Item = bool> {
    name.ancestors().filter(|path| *path != "").filter_map(move |path| {
        let (text, is_directory) = (bytes(path, ""), Some(is_directory || path != name));
        let rule =
            rules.pattern_matching_relative_path(text.as_bstr(), is_directory, Case::Sensitive);
        Some(!rule?.pattern.is_negative())
    })
}
