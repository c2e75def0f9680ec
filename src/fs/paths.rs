//! Paths with holes: their segments, and the holes that stand for what a search finds.

use crate::platform::{self, is_drive};
use crate::word::{Found, HOLE, Hole, HoleKind, Shape, Word};

fn found_part(part: Found) -> Word {
    let (label, shape) = match part {
        Found::Some => ("a path that is found", Shape::Text),
        Found::Every => ("each path that is found", Shape::Wildcard),
        Found::Visible => ("a visible path that is found", Shape::Text),
        Found::Directories => ("where it is found", Shape::Text),
        Found::InName => ("the rest of the name", Shape::Text),
    };
    Word::hole_of(HoleKind::Found(part), label, shape)
}

/// The unknown part of a path that a search comes upon.
pub(crate) fn found() -> Word {
    found_part(Found::Some)
}

/// As [`found`], for a search that comes upon every file.
pub(crate) fn each_found() -> Word {
    found_part(Found::Every)
}

/// As [`found`], for a search that may leave out hidden names.
pub(crate) fn found_among(hidden: bool) -> Word {
    found_part(if hidden { Found::Some } else { Found::Visible })
}

/// Whether `path` comes from a search that leaves out hidden names, and `file` has one.
pub(crate) fn hides(path: &Word, file: &str) -> bool {
    let is_hidden = |rest: &str| rest.starts_with('.') || rest.contains("/.");
    path.holes().first().is_some_and(|hole| hole.kind() == HoleKind::Found(Found::Visible))
        && file.strip_prefix(path.prefix()).is_some_and(is_hidden)
}

/// One line for each kind of path. A line stands for any number of paths, and its end for a NUL too.
pub(crate) fn listing(paths: &[Word]) -> Word {
    Word::join(paths, "\n").then("\n")
}

/// As [`found`], for a search for the names that match `glob`.
pub(crate) fn found_by_name(glob: &str) -> Word {
    let outline = |text: &str| Word::from(text).replace("*", &found_part(Found::InName));
    // Sets and escapes are not spelt out: what lies between the first and the last may be anything.
    match (glob.split_once(['?', '[', '\\']), glob.strip_prefix('*')) {
        (Some((head, rest)), _) => {
            let head = head.rsplit('*').next().filter(|text| !text.is_empty());
            let start = head.map_or_else(found, |text| found().then(text).then(found()));
            start.then(rest.rsplit(['*', '?', ']', '\\']).next().unwrap_or(""))
        }
        (_, Some(rest)) => found().then(outline(rest)),
        _ => found_part(Found::Directories).then(outline(glob)),
    }
}

/// Whether `hole` is a part of an existing path, which a search or a wildcard comes upon.
pub(crate) fn is_found(hole: &Hole) -> bool {
    hole.is_found()
}

/// Whether `path` has holes, and stands only for paths that exist.
pub(crate) fn is_all_found(path: &Word) -> bool {
    path.known().is_none() && path.holes().iter().all(is_found)
}

/// Whether `segment` stands for all the files below a directory at once.
pub(crate) fn is_every_file(segment: &Word) -> bool {
    let is_each = |hole: &Hole| hole.kind() == HoleKind::Found(Found::Every);
    segment.marked() == "\0" && !segment.is_single() && segment.holes().iter().all(is_each)
}

/// What is left of `input` once some lines are dropped or moved, if each stands for found paths.
pub(crate) fn some_of_listing(input: &Word) -> Option<Word> {
    let is_listing = input.holes().iter().any(is_found)
        && input.marked().lines().all(|line| line.contains(HOLE));
    let some = |line: Word| match line.holes() {
        [hole] if hole.kind() == HoleKind::Found(Found::Every) => {
            Word::from(line.prefix()).then(found()).then(line.suffix())
        }
        _ => line,
    };
    is_listing
        .then(|| Word::join(&input.split('\n').into_iter().map(some).collect::<Vec<_>>(), "\n"))
}

/// The value of a loop's variable for `line`. One that stands for every file goes on doing so.
pub(crate) fn one_of_listing(line: &Word) -> Word {
    let is_every = matches!(line.holes(), [hole] if hole.kind() == HoleKind::Found(Found::Every));
    line.with_open_holes(if is_every { Shape::Wildcard } else { Shape::Text })
}

/// Whether `value` came from [`one_of_listing`] and stands for every file.
pub(crate) fn stands_for_every_file(value: &Word) -> bool {
    value.holes() == each_found().holes()
}

/// The name that `segment` ends in, if its holes hold slashes.
pub(crate) fn name_after_slash(segment: &Word) -> Word {
    let mut holes = segment.marked().rmatch_indices(HOLE).zip(segment.holes().iter().rev());
    match holes.find(|(_, hole)| hole.kind() != HoleKind::Found(Found::InName)) {
        Some(((at, _), hole)) if hole.kind() == HoleKind::Found(Found::Directories) => {
            segment.slice(at + 1..)
        }
        Some(((at, _), _)) => Word::member("").then(segment.slice(at + 1..)),
        None => segment.clone(),
    }
}

/// The start of `path`, if it stands for that start or anything below it.
pub(crate) fn start_of(path: &Word) -> Option<Word> {
    let is_open = matches!(path.holes(), [hole] if matches!(hole.kind(), HoleKind::Found(Found::Some | Found::Every | Found::Visible)))
        && path.suffix().is_empty();
    Some(path.prefix())
        .filter(|start| is_open && !start.is_empty() && !start.ends_with('/'))
        .map(Word::from)
}

/// The last segment of `path`, as the name that it gets in another directory.
pub(crate) fn last_segment(path: &Word) -> Word {
    let end = path.marked().trim_end_matches('/').len();
    let name = path.slice(path.marked()[..end].rfind('/').map_or(0, |slash| slash + 1)..end);
    if name.has_open_hole() {
        Word::member(&format!("the last part of {}", name.holes()[0].source())).then(name.suffix())
    } else {
        name
    }
}

/// The path `name` inside `directory`.
pub(crate) fn inside(directory: &Word, name: &Word) -> Word {
    Word::join([directory, name], if directory.suffix().ends_with('/') { "" } else { "/" })
}

/// The segments of `path`, without `.`, and without `..` unless it follows a hole.
pub(crate) fn segments(path: &Word) -> Vec<Word> {
    let mut segments = path.split('/');
    let mut kept = 0;
    for index in 0..segments.len() {
        let is_fixed = |last: &Word| !last.has_open_hole() && !last.is("..");
        match segments[index].marked() {
            "" | "." => {}
            ".." if kept == 1 && is_drive(segments[0].marked()) => {}
            ".." if segments[..kept].last().is_none_or(is_fixed) => kept = kept.saturating_sub(1),
            _ => {
                segments.swap(kept, index);
                kept += 1;
            }
        }
    }
    segments.truncate(kept);
    segments
}

/// The directory that holds the absolute `path`, by its spelling alone. That of `/` is `/`.
pub(crate) fn parent(path: &Word) -> Word {
    let text = path.marked();
    let end = text.trim_end_matches('/').rfind('/').unwrap_or(0);
    path.slice(..end.max(platform::root(text).len()))
}

/// `path` without `.`, doubled or final slashes, and the `..` that [`segments`] drops.
pub(crate) fn plain(path: &Word) -> Word {
    let text = path.marked();
    if !text.contains("/.") && !text.contains("//") && !text.ends_with('/') {
        return path.clone();
    }
    joined(platform::root(text), &segments(path))
}

/// The path that has these [`segments`]. It starts at `root`, unless the first of them is a drive.
pub(crate) fn joined(root: &str, segments: &[Word]) -> Word {
    match segments {
        [drive] if is_drive(drive.marked()) && !root.is_empty() => drive.then("/"),
        [drive, ..] if is_drive(drive.marked()) => Word::join(segments, "/"),
        _ if root.starts_with('/') || root.is_empty() => {
            Word::from(root).then(Word::join(segments, "/"))
        }
        _ => Word::from("/").then(Word::join(segments, "/")),
    }
}

/// The directories of a list such as `PATH`. On Windows that may be `C:\a;C:\b` or `/c/a:/c/b`.
pub(crate) fn directories_of(list: &Word) -> Vec<Word> {
    if !cfg!(windows) {
        return list.split(':');
    }
    let mut directories: Vec<Word> = Vec::new();
    for piece in list.split_where(|c| c == ':' || c == ';') {
        let is_rest = piece.marked().starts_with(['/', '\\']);
        let drive = directories.pop_if(|last| is_rest && is_drive(last.then(":").marked()));
        let whole = drive.map_or_else(|| piece.clone(), |drive| drive.then(":").then(&piece));
        directories.push(whole.with_text(platform::spelling(whole.marked())).into_owned());
    }
    directories
}

/// Whether `segment`, a part of a path with an open hole, may lead out of the directory before it.
///
/// A value may be `../x`, but a name that a program finds or unpacks is inside its directory.
pub(crate) fn may_climb(segment: &Word) -> bool {
    let is_free = |hole: &Hole| {
        !hole.is_found()
            && hole.shape() >= Shape::Text
            && !matches!(hole.kind(), HoleKind::Member | HoleKind::FileList | HoleKind::Unset)
    };
    matches!(segment.prefix(), "" | "." | "..") && segment.holes().first().is_none_or(is_free)
}

/// The descriptor that `path` is another name for.
pub(crate) fn descriptor_named(path: &str) -> Option<&str> {
    match path {
        "/dev/stdin" => Some("0"),
        "/dev/stdout" => Some("1"),
        "/dev/stderr" => Some("2"),
        _ => path.strip_prefix("/dev/fd/").or_else(|| path.strip_prefix("/proc/self/fd/")),
    }
}
