//! The uncommitted changes that a command prints, stages or commits, for a few of the files.
//!
//! The files are picked by their names in the index, so the worktree is never walked.

use std::path::{Path, PathBuf};

use bstr::ByteVec;

use super::Index;
use super::argv::{GitAction, Invocation};
use super::index::bytes;
use super::pathspec::Pathspecs;
use super::view::{View, on_disk, on_each_path};
use super::worktree::{File, Version};
use crate::answer::{Known, Reason, Truth};
use crate::fs;
use crate::word::Word;

/// One file's text before and after a change. A file that is missing has no text.
#[derive(PartialEq)]
pub(crate) struct FileChange {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
    /// Why the command may take other versions of the file, or leave it out.
    pub doubt: Option<Reason>,
}

pub(super) fn changes(git: &Invocation, wanted: fn(&[u8]) -> bool) -> Vec<Known<FileChange>> {
    let action = git.action().filter(|it| !git.only_helps() && !it.only_helps());
    let Some(action) = action.filter(|it| !git.call.elsewhere && takes_contents(it)) else {
        return Vec::new();
    };
    let on_path = |view: &View| match changes_in(view, &action, wanted) {
        Ok(changes) => changes.into_iter().map(Ok).collect(),
        Err(reason) => vec![Err(reason)],
    };
    on_each_path(git, on_path).into_iter().flatten().collect()
}

pub(super) fn may_show_history(git: &Invocation) -> bool {
    git.action().is_none_or(|action| match action.name {
        "diff" => on_disk(git, |view| split(view, &action).0.iter().any(|it| !it.is("HEAD"))),
        name => name != "grep",
    })
}

fn takes_contents(action: &GitAction) -> bool {
    match action.name {
        "add" | "stage" | "commit" => true,
        "status" => action.args.has("--verbose") && !action.has_any(&["--short", "--porcelain"]),
        "diff" | "diff-files" | "diff-index" => action.shows_contents(),
        _ => false,
    }
}

/// The revisions among the operands of `action`, and the pathspecs.
fn split<'a, 'w>(view: &View, action: &'a GitAction<'w>) -> (&'a [&'w Word], &'a [&'w Word]) {
    let is_revision = |word: &&&Word| {
        let exists = view.path(word).is_ok_and(|path| view.entry(&path) != Ok(None));
        !exists && !word.prefix().starts_with(':') && !word.marked().contains('*')
    };
    let operands = &action.args.operands;
    let leading = || operands.iter().take_while(is_revision).count();
    operands.split_at(match action.name.starts_with("diff") {
        true => action.args.before_double_dash.unwrap_or_else(leading),
        false => 0,
    })
}

/// The two versions of each file that `action` compares. `None` if it takes no uncommitted change.
fn compared(view: &View, action: &GitAction) -> Option<(Version, Version)> {
    let ((revisions, paths), args) = (split(view, action), &action.args);
    let commits = revisions.iter().filter(|it| matches!(view.resolve(it), Ok(Some(_))));
    let is_range = |word: &&Word| word.marked().contains("..");
    if revisions.iter().any(is_range) || revisions.len() > 1 && commits.count() > 1 {
        return None;
    }
    let has_paths = !paths.is_empty() || action.has_role("list");
    let verbosity = || args.options.iter().filter(|it| it.definition.is("--verbose")).count();
    let new = match action.name {
        "add" | "stage" if !has_paths && args.options.is_empty() => return None,
        "commit" if !has_paths && !args.has("--all") => Version::Index,
        "status" if verbosity() < 2 => Version::Index,
        _ if args.has("--cached") => Version::Index,
        _ => Version::Worktree,
    };
    let is_unstaged = action.name.starts_with("diff") && revisions.is_empty();
    Some((if is_unstaged && new != Version::Index { Version::Index } else { Version::Head }, new))
}

fn changes_in(
    view: &View,
    action: &GitAction,
    wanted: fn(&[u8]) -> bool,
) -> Known<Vec<FileChange>> {
    let found = view.repository()?.and_then(|here| Some((here, here.work_tree()?)));
    let (Some((here, top)), Some((old, new))) = (found, compared(view, action)) else {
        return Ok(Vec::new());
    };
    let index = Index::open(here, view.context())?;
    let mut names = index.names_where(wanted);
    if old == Version::Head {
        let removed = index.removed(on_disk(view.git, |view| view.head_id())?)?;
        names.extend(removed.into_iter().filter(|it| wanted(&bytes(it, ""))));
    }
    let pathspecs = Pathspecs::new(view, action, split(view, action).1);
    let mut changes = Vec::new();
    for path in names.iter().map(|name| top.join(name)) {
        let (new, doubt) = match pathspecs.select(&path, top, view.context()) {
            Truth::No if action.args.has("--include") => (&Version::Index, None),
            Truth::No => continue,
            Truth::Yes => (&new, None),
            Truth::Unknown(reason) => (&new, Some(reason)),
        };
        let mut sides = Sides { file: File::new(view, here, top, &path), index: &index, doubt };
        let (old, new) = (sides.settled(&old), sides.settled(new));
        if old == new
            || new != Version::Worktree && sides.file.differs_on_disk(&old, &new) == Ok(false)
        {
            continue;
        }
        let (mut old, new) = (sides.text(&old)?, sides.text(&new)?);
        // What a merge brings in has been committed before.
        if let ("add" | "stage" | "commit", Ok(Some(id))) =
            (action.name, view.id_in_file("MERGE_HEAD"))
        {
            old = old + "\n" + &sides.text(&Version::Commit(id))?;
        }
        let doubt = sides.doubt;
        if old.lines().ne(new.lines()) {
            changes.push(FileChange { path, old, new, doubt });
        }
    }
    Ok(changes)
}

/// Reads the versions of one file.
struct Sides<'a> {
    file: File<'a>,
    index: &'a Index<'a>,
    doubt: Option<Reason>,
}

impl Sides<'_> {
    /// Where the disk has what `version` will be when the command starts.
    ///
    /// A file that has not been touched counts as the index has it, since a filter such as
    /// git-crypt's may store other contents than the worktree shows.
    fn settled(&mut self, version: &Version) -> Version {
        let File { name, top, path, view, .. } = self.file;
        match self.file.current(version) {
            Version::Unknown(reason) => {
                self.doubt = Some(reason);
                version.clone()
            }
            Version::Worktree if self.file.is_tracked() == Truth::No => Version::Missing,
            Version::Worktree => {
                let is_touched = view.git.call.files().is_named_by_change(&path.into())
                    || !self.file.exists()
                    || !self.index.touched(name, top).is_empty()
                        && self.file.differs_on_disk(&Version::Index, &Version::Worktree)
                            != Ok(false);
                let is_seen =
                    !self.index.is_assumed_unchanged(name) && view.context().link(path).is_none();
                if is_touched && is_seen { Version::Worktree } else { Version::Index }
            }
            stored => stored,
        }
    }

    fn text(&self, version: &Version) -> Known<String> {
        let File { path, view, .. } = self.file;
        let read = |path: &Path| Ok(view.context().read(path)?.unwrap_or_default());
        let bytes = match version {
            Version::Worktree => match view.git.call.files().version(&path.into())? {
                fs::Version::OnDisk { path, .. } => read(&path)?,
                fs::Version::Missing | fs::Version::Directory => Vec::new(),
                fs::Version::Text(text) if text.known().is_some() => text.marked().into(),
                // An edit that is not followed may leave any of the lines.
                fs::Version::Text(text) => [&read(path)?, text.marked().as_bytes()].join(&b'\n'),
                fs::Version::UnknownText(_) => [read(path)?, b"\n\0".into()].concat(),
            },
            stored => {
                self.file.id(stored)?.map_or(Ok(Vec::new()), |id| view.objects()?.blob(id))?
            }
        };
        Ok(bytes.into_string_lossy())
    }
}
