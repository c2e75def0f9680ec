//! Pathspecs: the operands by which a git command selects files, such as `src`, `'*.rs'` and `':!docs'`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix_glob::wildmatch;

use super::argv::GitAction;
use super::view::View;
use crate::answer::Truth;
use crate::fs::paths::plain;
use crate::platform;
use crate::word::{HOLE, Shape, Word};
use crate::world::Context;

/// One pathspec, split from its magic prefix.
pub(super) struct Pathspec {
    pub excludes: bool,
    /// It starts at the top of the worktree, and not in git's directory.
    pub is_from_top: bool,
    /// It may hold wildcards, which match slashes too.
    pub pattern: Word,
}

impl Pathspec {
    pub fn parse(word: &Word) -> Pathspec {
        let (magic, pattern) = match word.strip_prefix(":(").and_then(|rest| rest.split_once(')')) {
            Some((magic, pattern)) => (magic.split(','), pattern),
            None if let Some(rest) = word.marked().strip_prefix(':') => {
                let end = 1 + rest.find(|sign| !"/!^".contains(sign)).unwrap_or(rest.len());
                let long = |sign| Word::from(if sign == '/' { "top" } else { "exclude" });
                (rest[..end - 1].chars().map(long).collect(), word.slice(end..))
            }
            None => (Vec::new(), word.clone()),
        };
        let has = |name| magic.iter().any(|word| word.is(name));
        let is_followed = magic.iter().all(|word| word.is("top") || word.is("exclude"));
        Pathspec {
            excludes: has("exclude"),
            is_from_top: has("top") || !is_followed,
            pattern: match pattern.is("") {
                _ if !is_followed => Word::member("a pathspec"),
                true if !magic.is_empty() => ".".into(),
                _ => pattern,
            },
        }
    }

    /// `text`, which is the pattern joined to its start, without `.`, `..` or links.
    fn real(&self, text: &str, context: &Context) -> PathBuf {
        match self.pattern.path_from(&".".into()).is_absolute() || text.contains("..") {
            true => context.real_path(Path::new(text)),
            false => Path::new(text).components().collect(),
        }
    }

    fn matches(&self, file: &Path, start: &Word, context: &Context) -> Truth {
        let path = self.pattern.path_from(start);
        let Some(text) = path.known() else {
            let path = plain(&path).with_open_holes(Shape::Text);
            let may_be = |above: &Path| path.may_be_path(above);
            let may_match = file.ancestors().any(may_be) || self.pattern.may_split();
            return if may_match { Truth::Unknown(path.reason()) } else { Truth::No };
        };
        let path = self.real(text, context);
        let by_wildcard = || {
            let (pattern, file) = (platform::path_text(&path), platform::path_text(file));
            wildmatch((*pattern).into(), (*file).into(), wildmatch::Mode::empty())
        };
        (file.starts_with(&path) || by_wildcard()).into()
    }
}

/// The files that a command is limited to. The default is the whole worktree.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Pathspecs {
    /// The real path of the directory in which git runs.
    directory: Word,
    words: Arc<[Word]>,
}

impl Pathspecs {
    /// The operands `words` of `action`, and what its `--pathspec-from-file` or `--stdin` may list.
    pub fn new(view: &View, action: &GitAction, words: &[&Word]) -> Pathspecs {
        let is_listed = action.args.has_role("list") || action.args.has("--stdin");
        let listed = is_listed.then(|| Word::unknown("the paths in a file"));
        let directory = view.path(&".".into());
        Pathspecs {
            directory: directory.map_or_else(|_| view.git.directory(), |path| (*path).into()),
            words: words.iter().copied().cloned().chain(listed).collect(),
        }
    }

    /// Paths in the worktree at `top` that hold all the files which they select.
    pub fn scopes(&self, top: &Path, context: &Context) -> Vec<PathBuf> {
        const MAX_SCOPES: usize = 50;
        let scope = |pathspec: Pathspec| {
            let path = pathspec.pattern.path_from(&if pathspec.is_from_top {
                top.into()
            } else {
                self.directory.clone()
            });
            let start =
                path.marked().find(['*', '?', '[', '\\', HOLE]).map(|at| &path.marked()[..at]);
            let start = start.map_or(path.marked(), |it| it.rsplit_once('/').map_or("", |it| it.0));
            Some(pathspec.real(start, context))
                .filter(|it| it.starts_with(top))
                .unwrap_or(top.into())
        };
        let included = self.words.iter().map(Pathspec::parse).filter(|it| !it.excludes);
        let scopes: Vec<_> = included.take(MAX_SCOPES + 1).map(scope).collect();
        if (1..=MAX_SCOPES).contains(&scopes.len()) { scopes } else { vec![top.into()] }
    }

    /// Whether they select the file at the real path `file`, in the worktree at `top`.
    pub fn select(&self, file: &Path, top: &Path, context: &Context) -> Truth {
        let top = Word::from(top);
        let (excluded, included): (Vec<_>, Vec<_>) =
            self.words.iter().map(Pathspec::parse).partition(|pathspec| pathspec.excludes);
        let any_matches = |pathspecs: &[Pathspec]| {
            Truth::any(pathspecs.iter().map(|pathspec| {
                let start = if pathspec.is_from_top { &top } else { &self.directory };
                pathspec.matches(file, start, context)
            }))
        };
        Truth::from(included.is_empty())
            .or(|| any_matches(&included))
            .and(|| !any_matches(&excluded))
    }
}
