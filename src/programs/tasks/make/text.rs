//! make's functions that only rewrite text.

/// What `%` stands for when `word` matches `pattern`.
pub(super) fn stem<'a>(pattern: &str, word: &'a str) -> Option<&'a str> {
    match pattern.split_once('%') {
        Some((head, tail)) => word.strip_prefix(head)?.strip_suffix(tail),
        None => (pattern == word).then_some(""),
    }
}

pub(super) fn each_word<'a, T: AsRef<str>>(
    text: &'a str,
    function: impl FnMut(&'a str) -> T,
) -> String {
    joined(text.split_ascii_whitespace().map(function))
}

pub(super) fn joined<T: AsRef<str>>(words: impl IntoIterator<Item = T>) -> String {
    let mut text = String::new();
    for word in words.into_iter().filter(|word| !word.as_ref().is_empty()) {
        text.extend([if text.is_empty() { "" } else { " " }, word.as_ref()]);
    }
    text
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
pub(super) fn cost(name: &str, args: &[&str]) -> usize {
    let words = |text: &str| text.split_ascii_whitespace().count();
    match (name, args) {
        ("subst", [from, to, text]) => text.matches(from).count().saturating_mul(to.len()),
        ("filter" | "filter-out", [patterns, text]) => words(patterns).saturating_mul(words(text)),
        ("patsubst", [_, added, text]) | ("addprefix" | "addsuffix", [added, text]) => {
            added.len().saturating_mul(words(text))
        }
        _ => 0,
    }
}

pub(super) fn apply(name: &str, args: &[&str]) -> String {
    fn extension(word: &str) -> usize {
        word.rfind(['.', '/']).filter(|&at| word[at..].starts_with('.')).unwrap_or(word.len())
    }
    let name_start = |word: &str| word.rfind('/').map_or(0, |slash| slash + 1);
    let number = |text: &str| text.trim().parse::<usize>().unwrap_or(0);
    let words = args.last().unwrap_or(&"").split_ascii_whitespace();
    match (name, args) {
        ("subst", ["", to, text]) => format!("{text}{to}"),
        ("subst", [from, to, text]) => text.replace(from, to),
        ("patsubst", [from, to, text]) => each_word(text, |word| match stem(from, word) {
            Some(stem) if from.contains('%') => to.replacen('%', stem, 1),
            Some(_) => (*to).to_owned(),
            None => word.to_owned(),
        }),
        ("findstring", [part, text]) if text.contains(part) => (*part).to_owned(),
        ("filter" | "filter-out", [patterns, _]) => {
            let patterns: Vec<_> = patterns.split_ascii_whitespace().collect();
            joined(words.filter(|word| {
                patterns.iter().any(|pattern| stem(pattern, word).is_some()) == (name == "filter")
            }))
        }
        ("strip", _) => joined(words),
        ("sort", _) => joined(words.collect::<std::collections::BTreeSet<_>>()),
        ("words", _) => words.count().to_string(),
        ("firstword", _) => joined(words.take(1)),
        ("lastword", _) => joined(words.rev().take(1)),
        ("word", [at, _]) => joined(words.skip(number(at).wrapping_sub(1)).take(1)),
        ("wordlist", [from, to, _]) => {
            joined(words.take(number(to)).skip(number(from).wrapping_sub(1)))
        }
        ("dir", [text]) => {
            each_word(
                text,
                |word| if word.contains('/') { &word[..name_start(word)] } else { "./" },
            )
        }
        ("notdir", [text]) => each_word(text, |word| &word[name_start(word)..]),
        ("suffix", [text]) => each_word(text, |word| &word[extension(word)..]),
        ("basename", [text]) => each_word(text, |word| &word[..extension(word)]),
        ("addprefix", [prefix, text]) => each_word(text, |word| format!("{prefix}{word}")),
        ("addsuffix", [suffix, text]) => each_word(text, |word| format!("{word}{suffix}")),
        ("join", [heads, _]) => {
            let mut tails = words;
            let heads = each_word(heads, |head| format!("{head}{}", tails.next().unwrap_or("")));
            joined(std::iter::once(heads.as_str()).chain(tails))
        }
        _ => String::new(),
    }
}
