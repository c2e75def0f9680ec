//! What one call does to one path, in as much detail as later commands can use.

use std::sync::Arc;

use super::effect::Needs;
use crate::word::Word;

/// One change to the file system.
#[derive(Clone)]
pub(crate) struct Change {
    /// An absolute path, or a word with holes.
    pub path: Word,
    pub kind: Kind,
    /// It may not happen even if its call succeeds.
    pub is_doubtful: bool,
    pub writer: Writer,
}

/// Where the contents that a change writes come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writer {
    /// The text gives, computes or downloads them.
    Text,
    /// They are another version of the files that are there: `git pull`, `git stash`.
    Checkout,
    /// They are the files of a new clone or worktree, or what a compiler makes.
    Tool,
}

#[derive(Clone)]
pub(crate) enum Kind {
    /// `rm -rf x`
    Removes(Needs),
    /// `mkdir x`
    MakesDirectory(Needs),
    /// `chmod +x x`
    ChangesMode,
    /// `touch x`, which makes an empty file if there is none.
    Touches,
    /// `echo a > x`. `None` is text that is not known.
    Writes(Option<Word>),
    /// `echo a >> x`
    Appends(Option<Word>),
    /// `cp origin x`: what is at and below the origin is now also at and below the path.
    Mirrors(Word, Transfer),
    /// `git pull`, `cp -r host:a x`: any file below the path that passes the filter may be written.
    WritesBelow(Filter),
}

/// How a path came to mirror another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transfer {
    Copy,
    /// A copy in which a link stays a link, as with `cp -r`.
    CopyWithLinks,
    Move,
    Link,
}

/// Says whether the file at an absolute path may be among those that are written.
pub(crate) type Filter = Arc<dyn Fn(&str) -> bool + Send + Sync>;

impl Kind {
    pub fn writes_below(filter: impl Fn(&str) -> bool + Send + Sync + 'static) -> Kind {
        Kind::WritesBelow(Arc::new(filter))
    }

    /// Whether it gives the very file at its path new contents.
    pub(super) fn gives_contents(&self) -> bool {
        matches!(self, Kind::Writes(_) | Kind::Appends(_) | Kind::Mirrors(..))
    }

    /// Whether it acts on what a link at its path points to, and not on the link.
    pub(super) fn follows_link(&self) -> bool {
        !matches!(self, Kind::Removes(_) | Kind::Mirrors(_, Transfer::Move | Transfer::Link))
    }
}
