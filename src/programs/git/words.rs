//! Ref names and refspecs, as words that may have holes.

use crate::answer::{Cause, Reason, Truth};
use crate::word::{HoleKind, Shape, Word};

pub(super) const HEADS: &str = "refs/heads/";
pub(super) const TAGS: &str = "refs/tags/";
pub(super) const REMOTES: &str = "refs/remotes/";
pub(super) const STASH: &str = "refs/stash";

pub(super) fn prefixed(prefix: &str, name: &Word) -> Word {
    Word::from(prefix).then(name)
}

/// A word that stands for whatever starts with `prefix`.
pub(super) fn anything_after(prefix: impl Into<Word>) -> Word {
    prefix.into().then(Word::hole_of(HoleKind::Unnamed, "…", Shape::Text))
}

pub(super) fn unknown(text: impl Into<smol_str::SmolStr>) -> Reason {
    Cause::Repository.because(text)
}

/// Whether `name` can only be a commit, and not a branch's name.
pub(super) fn is_revision(name: &Word) -> bool {
    let text = name.marked();
    text.contains(['~', '^'])
        || text.contains("@{")
        || text.ends_with("_HEAD")
        || text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether `name` is more likely a release's tag than a branch.
pub(super) fn looks_like_version(name: &str) -> bool {
    let rest = name.strip_prefix('v').unwrap_or(name);
    name == "v" || rest.starts_with(|c: char| c.is_ascii_digit())
}

/// The branch that is checked out by `name`, where the tags are not known.
///
/// One that may be a tag gets a hole, so that it is unknown for that name and no other branch.
pub(super) fn branch_unless_tag(name: &Word) -> Word {
    let is_numbered = name.marked().starts_with('v') || name.marked().contains('.');
    match name.known().filter(|text| looks_like_version(text) && is_numbered) {
        Some(text) => {
            let source = format!("whether {text} is a branch or a tag");
            name.then(Word::hole_of(HoleKind::BranchOrTag, &source, Shape::Text))
        }
        None => name.clone(),
    }
}

/// Whether two names are the same. Holes from the same source count as equal.
pub(super) fn same(one: &Word, other: &Word) -> Truth {
    match (one.known(), other.known()) {
        (Some(one), Some(other)) => (one == other).into(),
        _ if one == other => Truth::Yes,
        (_, Some(text)) => one.equals(text),
        (Some(text), _) => other.equals(text),
        (None, None) => {
            let starts = |a: &Word, b: &Word| a.prefix().starts_with(b.prefix());
            let ends = |a: &Word, b: &Word| a.suffix().ends_with(b.suffix());
            let possible = (starts(one, other) || starts(other, one))
                && (ends(one, other) || ends(other, one));
            if possible { Truth::Unknown(one.reason()) } else { Truth::No }
        }
    }
}

/// `[+]source[:destination]`.
#[derive(Clone, Debug)]
pub(super) struct Refspec {
    pub forced: bool,
    pub source: Word,
    pub destination: Option<Word>,
}

impl Refspec {
    pub fn new(source: Word, destination: Word) -> Refspec {
        Refspec { forced: false, source, destination: Some(destination) }
    }

    pub fn parse(text: &Word) -> Refspec {
        let plain = text.strip_prefix("+");
        let body = plain.as_ref().unwrap_or(text);
        let (source, destination) = match body.marked().rfind(':') {
            Some(colon) => (body.slice(..colon), Some(body.slice(colon + 1..))),
            None => (body.clone(), None),
        };
        let source = if source.is("@") { "HEAD".into() } else { source };
        Refspec { forced: plain.is_some(), source, destination }
    }

    /// A lone `:`, for the branches that both sides have.
    pub fn is_matching(&self) -> bool {
        self.source.is("") && self.destination.as_ref().is_some_and(|name| name.is(""))
    }

    pub fn is_negative(&self) -> bool {
        self.source.marked().starts_with('^')
    }

    /// Whether it is a negative refspec that covers the full name `source`.
    pub fn excludes(&self, source: &Word) -> bool {
        self.source
            .strip_prefix("^")
            .is_some_and(|pattern| translate(source, &pattern, &pattern).is_some())
    }

    pub fn is_pattern(&self) -> bool {
        self.source.marked().contains('*') && self.target().marked().contains('*')
    }

    pub fn target(&self) -> &Word {
        self.destination.as_ref().unwrap_or(&self.source)
    }

    /// Where the full name `source` goes.
    pub fn forward(&self, source: &Word) -> Option<Word> {
        translate(source, &self.source, self.target())
    }

    /// What goes to the full name `destination`.
    pub fn backward(&self, destination: &Word) -> Option<Word> {
        translate(destination, self.target(), &self.source)
    }
}

/// `name` moved from the pattern `from` to the pattern `to`, if it matches the first.
fn translate(name: &Word, from: &Word, to: &Word) -> Option<Word> {
    let Some((before, after)) = from.known()?.split_once('*') else {
        return (name == from).then(|| to.clone());
    };
    let middle = name.marked().strip_prefix(before)?.strip_suffix(after)?;
    Some(to.replace("*", &name.slice(before.len()..before.len() + middle.len())))
}
