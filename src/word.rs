//! A word as a program receives it: known text with holes.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use gix_glob::wildmatch;
use smol_str::SmolStr;

use crate::answer::{Cause, Known, Reason, Truth};
use crate::platform;
use crate::text::{printable, quote, redact, shortened};

/// Marks a hole in [`Word::marked`]. No argument, variable or file name can hold a NUL.
pub(crate) const HOLE: char = '\0';

/// One argument, value or path: known text, with holes for what only running it would tell.
///
/// It displays as shell text that is safe on a terminal, with credentials in URLs hidden and each
/// hole shown as `‹what it stands for›`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Word {
    /// Has one [`HOLE`] for each entry of `holes`.
    text: SmolStr,
    holes: Option<Arc<Vec<Hole>>>,
}

/// A part of a [`Word`] that is not known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hole {
    source: SmolStr,
    shape: Shape,
    kind: HoleKind,
    origin: Option<Origin>,
}

/// The expansion whose value a [`Hole`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The variable of this name.
    Variable(SmolStr),
    /// A command substitution, by a hash of its text. Those that are written alike count as one.
    Substitution(u64),
}

/// Where the text of a [`Hole`] comes from. Code decides by this, and never by [`Hole::source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HoleKind {
    /// A variable, a substitution, a line of input, or anything else of which nothing is known.
    Value,
    /// A value whose description was lost, as when text with holes is parsed again as code.
    Unnamed,
    /// What a wildcard of a shell glob matches.
    Wildcard,
    /// A part of an existing path that a search such as `find` prints.
    Found(Found),
    /// A relative path that stays inside the directory before it, such as an archive's member.
    Member,
    /// Text from the network. The evaluator keeps where it comes from under this index.
    Downloaded(u16),
    /// A name that no file has yet: `$(mktemp)` or `$$`.
    Unique,
    /// Digits that may start with a zero, which arithmetic then reads as octal: `$(date +%m)`.
    Padded,
    /// Words that are quoted for the shell, as `getopt` prints them.
    QuotedWords,
    /// A path that inline code computes, probably from its own string literals.
    Computed,
    /// One of a repository's remotes, which a program's own settings choose.
    Remote,
    /// Nothing if the name before it is a branch. If that is a tag, `HEAD` is on no branch.
    BranchOrTag,
    /// Names or values in a task file, such as a program's output, taken to hold no shell syntax.
    TaskData,
    /// A task file's variable that nothing sets: empty, unless the real environment has it.
    Unset,
    /// Task data that names existing files, and so no task: make's `$(shell find . -name '*.c')`.
    FileList,
    /// One of a few texts, which a task runner keeps under this index while it reads its files.
    Choice(u16),
}

/// Which part of which paths a [`HoleKind::Found`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Found {
    /// The rest of some paths: `find . -newer x`.
    Some,
    /// The rest of every path: `find .`.
    Every,
    /// The rest of some paths that have no hidden name: `rg -l x`.
    Visible,
    /// Nothing, or directories with their last slash: what precedes `x` for `find . -name x`.
    Directories,
    /// Text without a slash: the `*` of `find . -name 'x*'`.
    InName,
}

/// What a [`Hole`] can hold, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// Digits, such as a process id.
    Number,
    /// A made-up name, such as a commit hash or a temporary file's: never empty, never an option or
    /// a subcommand, and without slashes, blanks or shell syntax.
    Name,
    /// Any text, even none, within one word.
    Text,
    /// Any text that a glob's wildcard matches. The word stands for each of the glob's matches.
    Wildcard,
    /// Any text, which the shell then splits into any number of words.
    Words,
}

/// A run of known text or a hole, from [`Word::pieces`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Known text.
    Text(&'a str),
    /// Unknown text.
    Hole(&'a Hole),
}

impl Hole {
    /// What the hole stands for, usually as it was written: `$R`.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// What it can hold.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub(crate) fn kind(&self) -> HoleKind {
        self.kind
    }

    pub(crate) fn origin(&self) -> Option<&Origin> {
        self.origin.as_ref()
    }

    /// The name of the variable whose value it stands for.
    pub(crate) fn variable(&self) -> Option<&str> {
        if let Some(Origin::Variable(name)) = &self.origin { Some(name) } else { None }
    }

    /// The same hole of another kind.
    pub(crate) fn with_kind(&self, kind: HoleKind) -> Hole {
        Hole { kind, ..self.clone() }
    }

    /// The same hole with another shape.
    pub(crate) fn with_shape(&self, shape: Shape) -> Hole {
        Hole { shape, ..self.clone() }
    }

    /// Whether it is a part of an existing path, which a search or a wildcard comes upon.
    pub(crate) fn is_found(&self) -> bool {
        matches!(self.kind, HoleKind::Found(_) | HoleKind::Wildcard)
    }
}

impl From<Hole> for Word {
    fn from(hole: Hole) -> Word {
        Word { text: SmolStr::new_inline("\0"), holes: Some(Arc::new(vec![hole])) }
    }
}

impl Word {
    /// The text, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        self.holes.is_none().then_some(self.text.as_str())
    }

    /// Whether the word may turn out to be several words, or none.
    pub fn may_split(&self) -> bool {
        self.holes().iter().any(|hole| hole.shape == Shape::Words)
    }

    /// Whether it is exactly one word. One that may split is not, nor is a glob that the disk did not settle.
    pub fn is_single(&self) -> bool {
        self.holes().iter().all(|hole| hole.shape < Shape::Wildcard)
    }

    /// The known text and the holes, in order.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let mut holes = self.holes().iter();
        let pairs = self.text.split(HOLE).map(move |text| {
            [(!text.is_empty()).then_some(Piece::Text(text)), holes.next().map(Piece::Hole)]
        });
        pairs.flatten().flatten()
    }

    /// A word that is one [`HoleKind::Value`]. `source` says what it stands for.
    pub(crate) fn hole(source: &str, shape: Shape) -> Word {
        Word::hole_of(HoleKind::Value, source, shape)
    }

    /// A word that is one hole of this `kind`. `source` is only a label for messages.
    pub(crate) fn hole_of(kind: HoleKind, source: &str, shape: Shape) -> Word {
        const MAX_SOURCE_LENGTH: usize = 60;
        let source = if source.len() > MAX_SOURCE_LENGTH {
            // Cutting first could leave half a URL, in which credentials are not recognised.
            shortened(&redact(&shortened(source, 1024)), MAX_SOURCE_LENGTH).into()
        } else {
            source.into()
        };
        Hole { source, shape, kind, origin: None }.into()
    }

    /// A word that is one [`HoleKind::Member`] of any text.
    pub(crate) fn member(source: &str) -> Word {
        Word::hole_of(HoleKind::Member, source, Shape::Text)
    }

    /// Whether the word starts with a hole of this `kind`.
    pub(crate) fn starts_with_hole(&self, kind: HoleKind) -> bool {
        self.text.starts_with(HOLE) && self.holes()[0].kind == kind
    }

    /// Whether the word is one hole of this `kind`, and nothing else.
    pub(crate) fn is_hole(&self, kind: HoleKind) -> bool {
        self.text.len() == 1 && self.starts_with_hole(kind)
    }

    /// A word that is one hole of any text.
    pub(crate) fn unknown(source: &str) -> Word {
        Word::hole(source, Shape::Text)
    }

    /// A word that is one hole for the value of the variable `name`.
    pub(crate) fn variable(name: &str) -> Word {
        Word::unknown(&format!("${}", name.trim_start_matches('$')))
            .with_origin(Origin::Variable(name.into()))
    }

    /// The same word, with `origin` as that of each hole.
    pub(crate) fn with_origin(mut self, origin: Origin) -> Word {
        for hole in self.holes.iter_mut().flat_map(Arc::make_mut) {
            hole.origin = Some(origin.clone());
        }
        self
    }

    /// Text that is certain to hold no [`HOLE`].
    pub(crate) fn plain(text: SmolStr) -> Word {
        Word { text, holes: None }
    }

    /// The text, or why it is not known.
    pub(crate) fn require(&self) -> Known<&str> {
        self.known().ok_or_else(|| self.reason())
    }

    /// Why this word is not known.
    pub(crate) fn reason(&self) -> Reason {
        // In `$OUT/*`, the cause is the variable and not the wildcard.
        let is_value = |hole: &Hole| {
            matches!(hole.shape, Shape::Text | Shape::Words)
                && !matches!(hole.kind, HoleKind::Wildcard | HoleKind::Unnamed)
        };
        let widest = self.holes().iter().rev().max_by_key(|hole| (is_value(hole), hole.shape));
        let source = redact(widest.map_or(&self.text, |hole| &hole.source));
        // The label is an expansion as it was written, or else a description in words.
        let is_prose = source.contains(' ') && !source.starts_with(['$', '`']);
        Cause::Value.because(match widest.map(Hole::kind) {
            Some(HoleKind::Unnamed) => format!("a part of {self} is not known"),
            Some(HoleKind::Wildcard) => "it depends on what a wildcard matches".into(),
            Some(HoleKind::Found(_)) => "it depends on which files a search finds".into(),
            _ if is_prose => format!("it depends on {source}"),
            _ => format!("the value of {source} is not known"),
        })
    }

    pub(crate) fn holes(&self) -> &[Hole] {
        self.holes.as_deref().map_or(&[], Vec::as_slice)
    }

    /// The text with a [`HOLE`] for each hole. Its offsets are those of [`Word::slice`].
    pub(crate) fn marked(&self) -> &str {
        &self.text
    }

    /// Whether the word is known to be exactly `text`.
    pub(crate) fn is(&self, text: &str) -> bool {
        self.text == text
    }

    /// The known text before the first hole.
    pub(crate) fn prefix(&self) -> &str {
        let end = self.holes.as_ref().and_then(|_| memchr::memchr(0, self.text.as_bytes()));
        end.map_or(&self.text, |end| &self.text[..end])
    }

    /// The known text after the last hole.
    pub(crate) fn suffix(&self) -> &str {
        let last = self.holes.as_ref().and_then(|_| memchr::memrchr(0, self.text.as_bytes()));
        last.map_or(&self.text, |last| &self.text[last + 1..])
    }

    pub(crate) fn slice(&self, range: impl RangeBounds<usize>) -> Word {
        let start = range.start_bound().cloned();
        let text = &self.text.as_str()[(start, range.end_bound().cloned())];
        if text.len() == self.text.len() {
            return self.clone();
        }
        let count = |text: &str| if self.holes.is_some() { text.matches(HOLE).count() } else { 0 };
        let skipped =
            if let Bound::Included(start) = start { count(&self.text[..start]) } else { 0 };
        let holes = &self.holes()[skipped..skipped + count(text)];
        Word { text: text.into(), holes: (!holes.is_empty()).then(|| Arc::new(holes.to_vec())) }
    }

    pub(crate) fn strip_prefix(&self, prefix: &str) -> Option<Word> {
        self.text.starts_with(prefix).then(|| self.slice(prefix.len()..))
    }

    /// Splits at the first known `separator`. A hole before it may hide an earlier one.
    pub(crate) fn split_once(&self, separator: char) -> Option<(Word, Word)> {
        let at = self.text.find(separator)?;
        Some((self.slice(..at), self.slice(at + separator.len_utf8()..)))
    }

    /// Splits at every known `separator`.
    pub(crate) fn split(&self, separator: char) -> Vec<Word> {
        self.split_where(|c| c == separator)
    }

    pub(crate) fn split_where(&self, is_separator: impl Fn(char) -> bool) -> Vec<Word> {
        let mut holes = self.holes().iter();
        let piece = |text: &str| {
            let count = if self.holes.is_some() { text.matches(HOLE).count() } else { 0 };
            let holes =
                (count > 0).then(|| Arc::new(holes.by_ref().take(count).cloned().collect()));
            Word { text: text.into(), holes }
        };
        self.text.split(is_separator).map(piece).collect()
    }

    /// The words, joined by `separator`.
    pub(crate) fn join<'a>(words: impl IntoIterator<Item = &'a Word>, separator: &str) -> Word {
        let mut joined = WordBuilder::default();
        for (index, word) in words.into_iter().enumerate() {
            if index > 0 {
                joined.push_str(separator);
            }
            joined.push(word);
        }
        joined.finish()
    }

    /// This word, then `tail`.
    pub(crate) fn then(&self, tail: impl Into<Word>) -> Word {
        Word::join([self, &tail.into()], "")
    }

    /// Puts `with` in place of each known occurrence of `pattern`.
    pub(crate) fn replace(&self, pattern: &str, with: &Word) -> Word {
        let mut result = WordBuilder::default();
        for piece in self.pieces() {
            match piece {
                Piece::Hole(hole) => result.push_hole(hole.clone()),
                Piece::Text(text) if pattern.is_empty() => result.push_str(text),
                Piece::Text(text) => {
                    for (index, between) in text.split(pattern).enumerate() {
                        if index > 0 {
                            result.push(with);
                        }
                        result.push_str(between);
                    }
                }
            }
        }
        result.finish()
    }

    /// The same word, with each hole that can hold any text given `shape`.
    pub(crate) fn with_open_holes(&self, shape: Shape) -> Word {
        if self.holes.is_none() {
            return self.clone();
        }
        let reshape = |hole: &Hole| {
            hole.with_shape(if hole.shape >= Shape::Text { shape } else { hole.shape })
        };
        let holes = self.holes.as_ref().map(|holes| Arc::new(holes.iter().map(reshape).collect()));
        Word { text: self.text.clone(), holes }
    }

    /// Whether some hole can hold any text.
    pub(crate) fn has_open_hole(&self) -> bool {
        self.holes().iter().any(|hole| hole.shape >= Shape::Text)
    }

    /// Whether the word starts with the punctuation `c`.
    pub(crate) fn starts_with(&self, c: char) -> Truth {
        match self.starts_with_open_hole() {
            true => Truth::Unknown(self.reason()),
            false => self.text.starts_with(c).into(),
        }
    }

    fn starts_with_open_hole(&self) -> bool {
        self.text.starts_with(HOLE) && self.holes()[0].shape >= Shape::Text
    }

    /// Whether the word is `text`, or may split into words of which one is.
    pub(crate) fn equals(&self, text: &str) -> Truth {
        match self.may_equal(text) {
            true if self.holes.is_some() => Truth::Unknown(self.reason()),
            is_equal => is_equal.into(),
        }
    }

    /// As [`Word::equals`], where the reason for a doubt is not needed.
    pub(crate) fn may_equal(&self, text: &str) -> bool {
        if let Some(known) = self.known() {
            return known == text;
        }
        let fits = |hole: &Hole, filling: &str| match hole.shape {
            Shape::Number => filling.bytes().all(|byte| byte.is_ascii_digit()),
            Shape::Name => {
                filling.bytes().any(|byte| byte.is_ascii_digit()) && !filling.contains('/')
            }
            Shape::Text | Shape::Wildcard | Shape::Words => true,
        };
        let middle =
            text.strip_prefix(self.prefix()).and_then(|rest| rest.strip_suffix(self.suffix()));
        let possible = middle.is_some_and(|middle| match self.holes() {
            [hole] => fits(hole, middle),
            _ => self
                .text
                .trim_start_matches(|c| c != HOLE)
                .trim_end_matches(|c| c != HOLE)
                .split(HOLE)
                .all(|run| middle.contains(run)),
        });
        possible || self.may_split()
    }

    /// Whether the word matches `glob`, in which `*` also matches `/`.
    pub(crate) fn matches(&self, glob: &str) -> Truth {
        const SPECIAL: [char; 5] = ['*', '?', '[', ']', '\\'];
        let Some(end) = glob.bytes().position(|byte| SPECIAL.contains(&byte.into())) else {
            return self.equals(glob);
        };
        let head = &glob[..end];
        let holds = |text: &str| {
            text.starts_with(head) && wildmatch(glob.into(), text.into(), wildmatch::Mode::empty())
        };
        if self.holes.is_none() {
            return holds(&self.text).into();
        }
        if glob.ends_with('*') && holds(self.prefix())
            || glob.starts_with('*') && holds(self.suffix())
        {
            return Truth::Yes;
        }
        let tail = glob.rsplit(SPECIAL).next().unwrap_or("");
        let possible = (head.starts_with(self.prefix()) || self.prefix().starts_with(head))
            && (tail.ends_with(self.suffix()) || self.suffix().ends_with(tail));
        if possible || self.may_split() { Truth::Unknown(self.reason()) } else { Truth::No }
    }

    /// This word as a path seen from the absolute path `directory`.
    ///
    /// `..` stays, since only the disk knows where it leads. A word that starts with an open hole
    /// may be absolute, so it stays as it is.
    pub(crate) fn path_from(&self, directory: &Word) -> Word {
        let path = self.with_text(platform::spelling(&self.text));
        if self.is(".") {
            directory.clone()
        } else if platform::is_on_present_drive(&self.text) {
            Word::from(platform::root(&directory.text).trim_end_matches('/')).then(&*path)
        } else if path.is_absolute() || path.text.starts_with('/') || path.starts_with_open_hole() {
            path.into_owned()
        } else {
            Word::join([directory, &path], if directory.text.ends_with('/') { "" } else { "/" })
        }
    }

    /// Whether the word, with its holes filled, may be the file at `path`.
    pub(crate) fn may_be_path(&self, path: &std::path::Path) -> bool {
        self.folded().may_equal(&platform::folded(&platform::path_text(path)))
    }

    /// Whether the word is a path that starts at a root: `/a`, or on Windows `C:/a`.
    pub(crate) fn is_absolute(&self) -> bool {
        !platform::root(&self.text).is_empty()
    }

    /// The word as a name to compare: in lower case where disks ignore case.
    #[inline]
    pub(crate) fn folded(&self) -> Cow<'_, Word> {
        self.with_text(platform::folded(&self.text))
    }

    /// The same holes in another spelling of the `text`. Borrowed text is the word's own.
    #[inline]
    pub(crate) fn with_text(&self, text: Cow<str>) -> Cow<'_, Word> {
        match text {
            Cow::Borrowed(_) => Cow::Borrowed(self),
            Cow::Owned(text) => Cow::Owned(Word { text: text.into(), holes: self.holes.clone() }),
        }
    }

    /// Whether the word starts as the address of something on the network.
    pub(crate) fn is_url(&self) -> bool {
        ["https://", "http://", "ftp://"].iter().any(|scheme| self.text.starts_with(scheme))
    }

    /// The word without the credentials of any URL in it.
    pub(crate) fn redacted(&self) -> Word {
        match redact(&self.text) {
            Cow::Borrowed(_) => self.clone(),
            Cow::Owned(hidden) => hidden.into(),
        }
    }

    /// The last segment of a path, if it is known.
    #[inline]
    pub(crate) fn file_name(&self) -> Option<&str> {
        let text = self.text.as_str();
        match text.bytes().rposition(|byte| byte == b'/' || byte == 0) {
            None => Some(text),
            Some(at) => text[at..].strip_prefix('/'),
        }
    }
}

/// A NUL in the text becomes a hole: that is how holes survive being parsed again as code.
impl From<SmolStr> for Word {
    fn from(text: SmolStr) -> Word {
        let count = memchr::memchr_iter(0, text.as_bytes()).count();
        let hole = || Hole {
            source: SmolStr::new_inline("…"),
            shape: Shape::Text,
            kind: HoleKind::Unnamed,
            origin: None,
        };
        Word { text, holes: (count > 0).then(|| Arc::new(vec![hole(); count])) }
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Word {
        SmolStr::new(text).into()
    }
}

impl From<String> for Word {
    fn from(text: String) -> Word {
        SmolStr::from(text).into()
    }
}

impl From<&std::path::Path> for Word {
    fn from(path: &std::path::Path) -> Word {
        let spelt = |path| Word::from(&*platform::spelling(path));
        path.to_str().map_or_else(|| Word::unknown("a path that is not UTF-8"), spelt)
    }
}

impl From<&Word> for Word {
    fn from(word: &Word) -> Word {
        word.clone()
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.text.is_empty() {
            return f.write_str("''");
        }
        self.redacted().pieces().try_for_each(|piece| match piece {
            Piece::Text(text) => f.write_str(&quote(text)),
            Piece::Hole(hole) => write!(f, "‹{}›", printable(&redact(&hole.source))),
        })
    }
}

/// Builds a [`Word`] from left to right.
#[derive(Debug)]
pub(crate) struct WordBuilder {
    text: String,
    holes: Vec<Hole>,
}

impl Default for WordBuilder {
    /// With room for most paths, so that it seldom grows.
    fn default() -> WordBuilder {
        WordBuilder { text: String::with_capacity(128), holes: Vec::new() }
    }
}

impl WordBuilder {
    /// `text` must hold no [`HOLE`].
    pub fn push_str(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn push_hole(&mut self, hole: Hole) {
        self.text.push(HOLE);
        self.holes.push(hole);
    }

    pub fn push(&mut self, word: &Word) {
        self.text.push_str(&word.text);
        self.holes.extend_from_slice(word.holes());
    }

    pub fn finish(self) -> Word {
        Word {
            text: self.text.into(),
            holes: (!self.holes.is_empty()).then(|| Arc::new(self.holes)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Answer::{No, Unknown, Yes};

    fn around(before: &str, shape: Shape, after: &str) -> Word {
        Word::from(before).then(Word::hole("$X", shape)).then(after)
    }

    #[test]
    fn known_text_rules_out_values() {
        assert_eq!(around("fix-", Shape::Text, "").equals("main").answer(), No);
        assert_eq!(around("ma", Shape::Text, "").equals("main").answer(), Unknown);
        assert_eq!(around("fix-", Shape::Words, "").equals("main").answer(), Unknown);
        assert_eq!(around("", Shape::Number, "").equals("push").answer(), No);
        assert_eq!(around("v", Shape::Text, "").matches("v*").answer(), Yes);
        assert_eq!(around("r", Shape::Text, "").matches("v*").answer(), No);
        assert_eq!(around("", Shape::Text, ".md").matches("*.rs").answer(), No);
        assert_eq!(around("", Shape::Text, "1").matches("v*").answer(), Unknown);
    }

    #[test]
    fn a_reason_names_the_value_and_not_the_wildcard() {
        let glob = around("", Shape::Text, "/").then(Word::hole_of(
            HoleKind::Wildcard,
            "*",
            Shape::Wildcard,
        ));
        assert_eq!(glob.reason().to_string(), "the value of $X is not known");
        assert_eq!(Word::from("a\0").reason().to_string(), "a part of a‹…› is not known");
    }

    #[test]
    fn slices_keep_their_own_holes() {
        let word = Word::unknown("$A").then("=").then(Word::unknown("$B"));
        assert_eq!(word.split_once('='), Some((Word::unknown("$A"), Word::unknown("$B"))));
        assert_eq!(word.split('='), [Word::unknown("$A"), Word::unknown("$B")]);
        assert_eq!(word.replace("=", &"a b".into()).to_string(), "‹$A›'a b'‹$B›");
    }
}
