//! Output that is a list of existing paths, as in `find . -name '*.py' | xargs grep x`.

use super::find::{self, Selection};
use crate::answer::Truth;
use crate::options::Parsed;
use crate::programs::paths::{found, inside, is_found, last_segment};
use crate::word::Word;

/// Any path that starts with `start`. After `.`, that would include `..`.
fn at_or_below(start: &Word) -> Word {
    if start.is(".") { inside(start, &found()) } else { start.then(found()) }
}

/// Any relative path whose last name matches `glob`.
fn named(glob: &str) -> Word {
    match glob.rsplit_once(['*', '?', ']', '\\']) {
        Some((_, ending)) => found().then(ending),
        None => inside(&found(), &glob.into()),
    }
}

/// One line for each kind of path. A line stands for any number of paths.
fn listing(paths: &[Word]) -> Word {
    Word::join(paths, "\n").then("\n")
}

pub(super) fn of_find(args: &[Word]) -> Option<Word> {
    let (starts, expression) = find::split(args);
    let prints_more = |word: &Word| {
        word.known().is_none_or(|text| {
            ["-exec", "-ok", "-printf", "-ls", "-files0"]
                .iter()
                .any(|start| text.starts_with(start))
        })
    };
    if expression.iter().any(prints_more) {
        return None;
    }
    // A test after the last `-print` has no say in what is printed.
    let end = expression.iter().rposition(|word| word.is("-print") || word.is("-print0"));
    let selection = find::selection(&expression[..end.unwrap_or(expression.len())]);
    let mut paths = Vec::new();
    for start in starts.iter() {
        let may_be_start = |glob: &str| last_segment(start).matches(glob) != Truth::No;
        match &selection {
            Selection::Named(globs) if !globs.iter().any(|glob| may_be_start(glob)) => {
                paths.extend(globs.iter().map(|glob| inside(start, &named(glob))));
            }
            _ => paths.push(at_or_below(start)),
        }
    }
    match &paths[..] {
        _ if !expression.iter().any(|word| word.is("-print0")) => Some(listing(&paths)),
        [only] => Some(only.clone()),
        _ => None,
    }
}

/// The names that `grep -l` or `rg -l` print. `flags` are the unlisted options.
pub(super) fn of_search(args: &Parsed, flags: &[&str]) -> Option<Word> {
    let has_pattern = !["given", "file", "dry"].iter().any(|role| args.has_role(role));
    let starts =
        args.operands.get(usize::from(has_pattern)..).filter(|starts| !starts.is_empty())?;
    let lists = args.has("-l") || args.has("--files-without-match") || args.has("--files");
    let is_plain = flags.is_empty() && !args.has("--null") && args.open.is_none();
    (lists && is_plain)
        .then(|| listing(&starts.iter().map(|start| at_or_below(start)).collect::<Vec<_>>()))
}

/// `input` if it is a listing, since some of its lines in any order are the same listing.
pub(super) fn some_of(input: Word) -> Option<Word> {
    let has_hole = |line: &str| line.contains('\0');
    let is_listing = input.holes().iter().any(is_found) && input.marked().lines().all(has_hole);
    is_listing.then_some(input)
}
