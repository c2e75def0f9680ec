//! The shapes of a makefile's lines, before anything in them is expanded.

/// `NAME = value`, with what may precede it.
#[derive(Clone, Debug, Default)]
pub(super) struct Assignment {
    pub name: String,
    pub operator: Operator,
    pub value: String,
    pub overrides: bool,
    pub exports: bool,
    /// The old value may still count: it is a target's, under a condition that is not decided.
    pub is_uncertain: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Operator {
    /// `=`
    #[default]
    Recursive,
    /// `:=`, `::=` and `:::=`
    Simple,
    /// `?=`
    Default,
    /// `+=`
    Append,
    /// `!=`
    Shell,
}

/// The length of the reference that `text` starts with: `$x`, `$(…)` or `${…}`.
pub(super) fn reference_length(text: &str) -> usize {
    let (open, close) = match text[1..].chars().next() {
        Some('(') => (b'(', b')'),
        Some('{') => (b'{', b'}'),
        other => return 1 + other.map_or(0, char::len_utf8),
    };
    let mut depth = 0_usize;
    let end = memchr::memchr2_iter(open, close, text.as_bytes()).find(|&at| {
        depth = if text.as_bytes()[at] == open { depth + 1 } else { depth - 1 };
        depth == 0
    });
    end.map_or(text.len(), |end| end + 1)
}

/// The first of the ASCII characters `wanted` that is neither in a reference nor escaped.
pub(super) fn find(text: &str, wanted: &[u8]) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while let Some(byte) = bytes.get(at) {
        at += match byte {
            b'$' if bytes.get(at + 1) != Some(&b'#') => reference_length(&text[at..]),
            b'\\' if matches!(bytes.get(at + 1), Some(b'#' | b':' | b'\\')) => 2,
            _ if wanted.contains(byte) => return Some(at),
            _ => 1,
        };
    }
    None
}

pub(super) fn split(text: &str, separator: u8) -> Option<(&str, &str)> {
    find(text, &[separator]).map(|at| (&text[..at], &text[at + 1..]))
}

/// A line that is no part of a recipe, without its comment and its continuations.
pub(super) fn plain(line: &str) -> String {
    let mut plain = joined(line);
    plain.truncate(find(&plain, b"#").unwrap_or(plain.len()));
    plain.replace("\\#", "#")
}

/// `text` with one space for each backslash and newline, and the blanks around them.
pub(super) fn joined(text: &str) -> String {
    let mut parts = text.split("\\\n");
    let mut joined = parts.next().unwrap_or("").to_owned();
    for part in parts {
        joined.truncate(joined.trim_end_matches([' ', '\t']).len());
        joined.push(' ');
        joined.push_str(part.trim_start_matches([' ', '\t']));
    }
    joined
}

/// The lines of `text`, each with those that continue it.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    text.split(move |c| {
        let is_end = c == '\n' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_end
    })
}

/// The first word of `line`, and the rest.
pub(super) fn keyword(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    let (word, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
    (word, rest.trim_start())
}

/// Takes `override` and `export` off the start of `line`.
pub(super) fn modifiers(mut line: &str) -> (Assignment, &str) {
    let mut assignment = Assignment::default();
    loop {
        match keyword(line) {
            (_, rest) if rest.is_empty() || rest.starts_with(['=', ':', '?', '+', '!']) => break,
            ("override", _) => assignment.overrides = true,
            ("export", _) => assignment.exports = true,
            _ => break,
        }
        line = keyword(line).1;
    }
    (assignment, line)
}

pub(super) fn assignment(line: &str) -> Option<Assignment> {
    let (modified, line) = modifiers(line);
    let (name, rest) = line.split_at(find(line, b"=:")?);
    let value = rest.trim_start_matches(':').strip_prefix('=')?.trim_start_matches([' ', '\t']);
    let (name, operator) = match name.as_bytes().last() {
        _ if rest.starts_with(':') => (name, Operator::Simple),
        Some(b'?') => (&name[..name.len() - 1], Operator::Default),
        Some(b'+') => (&name[..name.len() - 1], Operator::Append),
        Some(b'!') => (&name[..name.len() - 1], Operator::Shell),
        _ => (name, Operator::Recursive),
    };
    let (name, value) = (name.trim().to_owned(), value.to_owned());
    find(&name, b" \t").is_none().then_some(Assignment { name, operator, value, ..modified })
}

/// Splits a function's arguments at the commas outside brackets, into at most `count`.
pub(super) fn arguments(text: &str, count: usize) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |c| {
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    text.splitn(count, is_separator).collect()
}

/// The two sides of `ifeq (a,b)` or `ifeq "a" 'b'`.
pub(super) fn comparison(text: &str) -> Option<(&str, &str)> {
    if let Some(inside) = text.strip_prefix('(') {
        let sides = arguments(&inside[..inside.rfind(')')?], 2);
        return Some((sides.first()?.trim_end(), sides.get(1)?.trim_start()));
    }
    fn quoted(text: &str) -> Option<(&str, &str)> {
        let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
        text[1..].split_once(quote)
    }
    let (one, rest) = quoted(text)?;
    Some((one, quoted(rest.trim_start())?.0))
}
