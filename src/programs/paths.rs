//! Paths with holes, as several kinds of program make them.

use crate::word::{Hole, Word};

const FOUND: &str = "a path that is found";

/// The unknown part of a path that a search comes upon.
pub(super) fn found() -> Word {
    Word::unknown(FOUND)
}

/// Whether `hole` is a part of an existing path, which a search or a wildcard comes upon.
pub(crate) fn is_found(hole: &Hole) -> bool {
    matches!(hole.source(), FOUND | "*")
}

/// The start of `path`, if it stands for that start or anything below it.
pub(super) fn start_of(path: &Word) -> Option<Word> {
    let is_open =
        matches!(path.holes(), [hole] if hole.source() == FOUND) && path.suffix().is_empty();
    Some(path.prefix())
        .filter(|start| is_open && !start.is_empty() && !start.ends_with('/'))
        .map(Word::from)
}

/// The last segment of `path`, as the name that it gets in another directory.
pub(super) fn last_segment(path: &Word) -> Word {
    let end = path.marked().trim_end_matches('/').len();
    let name = path.slice(path.marked()[..end].rfind('/').map_or(0, |slash| slash + 1)..end);
    if name.has_open_hole() {
        Word::unknown(&format!("the last part of {}", name.holes()[0].source())).then(name.suffix())
    } else {
        name
    }
}

/// The path `name` inside `directory`.
pub(super) fn inside(directory: &Word, name: &Word) -> Word {
    Word::join([directory, name], if directory.suffix().ends_with('/') { "" } else { "/" })
}
