//! make's functions that only rewrite text.

use crate::programs::tasks::values::words;
use crate::word::{HOLE, HoleKind, Word};

/// What `%` stands for when `word` matches `pattern`.
pub(super) fn stem(pattern: &Word, word: &Word) -> Option<Word> {
    let Some((head, tail)) = pattern.marked().split_once('%') else {
        return (pattern == word).then(Word::default);
    };
    let length = word.marked().strip_prefix(head)?.strip_suffix(tail)?.len();
    Some(word.slice(head.len()..head.len() + length))
}

/// `pattern` with `stem` in place of its `%`.
pub(super) fn fill(pattern: &Word, stem: &Word) -> Word {
    pattern.split_once('%').map_or(pattern.clone(), |(head, tail)| head.then(stem).then(tail))
}

/// The directory of `path` with its slash, and the rest.
pub(super) fn split_path(path: &Word) -> (Word, Word) {
    let at = path.marked().rfind('/').map_or(0, |slash| slash + 1);
    (path.slice(..at), path.slice(at..))
}

/// The words that are not empty, with spaces between them.
pub(super) fn joined(words: impl IntoIterator<Item = Word>) -> Word {
    Word::join(&words.into_iter().filter(|word| !word.is("")).collect::<Vec<_>>(), " ")
}

/// How many arguments the function `name` takes, if it is one of these.
pub(super) fn arity(name: &str) -> Option<usize> {
    Some(match name {
        "strip" | "sort" | "words" | "firstword" | "lastword" | "dir" | "notdir" | "suffix"
        | "basename" => 1,
        "findstring" | "filter" | "filter-out" | "word" | "addprefix" | "addsuffix" | "join" => 2,
        "subst" | "patsubst" | "wordlist" => 3,
        _ => return None,
    })
}

/// An upper bound on the bytes that [`apply`] handles.
pub(super) fn cost(name: &str, args: &[Word]) -> usize {
    let count = |text: &Word| text.marked().split_ascii_whitespace().count();
    match (name, args) {
        ("subst", [from, to, text]) => {
            text.marked().matches(from.marked()).count().saturating_mul(to.marked().len())
        }
        ("filter" | "filter-out", [patterns, text]) => count(patterns).saturating_mul(count(text)),
        (_, [.., added, text]) => added.marked().len().saturating_mul(count(text)),
        _ => 0,
    }
}

/// The result of `$(name args)`. `None` means that it is not known.
pub(super) fn apply(name: &str, args: &[Word]) -> Option<Word> {
    let (text, others) = args.split_last()?;
    let mut list = words(text);
    let each = |function: &dyn Fn(&Word) -> Word| joined(list.iter().map(function));
    let number = |text: &Word| text.known()?.trim().parse::<usize>().ok();
    let extension = |word: &Word| {
        let dot = word.marked().rfind(['.', '/', HOLE]);
        dot.filter(|&at| word.marked()[at..].starts_with('.')).unwrap_or(word.marked().len())
    };
    Some(match (name, others) {
        ("subst", [from, to]) if from.is("") => text.then(to),
        ("subst", [from, to]) => text.replace(from.known()?, to),
        ("patsubst", [from, to]) => each(&|word| match stem(from, word) {
            Some(stem) if from.marked().contains('%') => fill(to, &stem),
            Some(_) => to.clone(),
            // In `$(SOURCES:.c=.o)`, the files that a command lists are taken to fit the pattern.
            None if word.is_hole(HoleKind::FileList) => fill(to, word),
            None => word.clone(),
        }),
        ("findstring", [part]) if text.marked().contains(part.known()?) => part.clone(),
        ("filter" | "filter-out", [patterns]) => {
            let patterns = words(&patterns.known()?.into());
            let matches = |word: &Word| patterns.iter().any(|own| stem(own, word).is_some());
            let is_kept = |word: &Word| match name {
                "filter" => matches(word) || word.known().is_none(),
                _ => !matches(word),
            };
            joined(list.into_iter().filter(is_kept))
        }
        ("strip", _) => joined(list),
        ("sort", _) => {
            list.sort_by(|one, other| one.marked().cmp(other.marked()));
            list.dedup();
            joined(list)
        }
        ("firstword", _) => joined(list.into_iter().take(1)),
        ("lastword", _) => joined(list.pop()),
        ("dir", _) => each(&|word| match word.marked().rfind(['/', HOLE]) {
            Some(at) => word.slice(..=at),
            None => "./".into(),
        }),
        ("notdir", _) => each(&|word| split_path(word).1),
        ("basename", _) => each(&|word| word.slice(..extension(word))),
        ("addprefix", [prefix]) => each(&|word| prefix.then(word)),
        ("addsuffix", [suffix]) => each(&|word| word.then(suffix)),
        // The rest depend on how many words an unknown part has, or on what is in it.
        _ if text.known().is_none() => return None,
        ("findstring", _) => Word::default(),
        ("words", _) => list.len().to_string().into(),
        ("word", [at]) => joined(list.into_iter().nth(number(at)?.checked_sub(1)?)),
        _ => return None,
    })
}
