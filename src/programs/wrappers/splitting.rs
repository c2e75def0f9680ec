//! Programs that split text into words by rules of their own.

use std::mem;

use crate::call::Environment;
use crate::programs::paths::some_of_listing;
use crate::word::{HOLE, Hole, Shape, Word, WordBuilder};

/// Collects words from left to right.
#[derive(Default)]
struct Words {
    done: Vec<Word>,
    current: Option<WordBuilder>,
}

impl Words {
    fn current(&mut self) -> &mut WordBuilder {
        self.current.get_or_insert_default()
    }

    fn push(&mut self, c: char) {
        self.current().push_str(c.encode_utf8(&mut [0; 4]));
    }

    /// A hole outside quotes may hold blanks, and so any number of words.
    fn push_hole(&mut self, hole: Option<&Hole>, splits: bool) {
        let mut word = WordBuilder::default();
        hole.into_iter().for_each(|hole| word.push_hole(hole.clone()));
        let shape = if splits { Shape::Words } else { Shape::Text };
        self.current().push(&word.finish().with_open_holes(shape));
    }

    fn end_word(&mut self) {
        self.done.extend(self.current.take().map(WordBuilder::finish));
    }

    fn take(&mut self) -> Vec<Word> {
        self.end_word();
        mem::take(&mut self.done)
    }
}

/// The words of each line that has any, as `xargs` reads them: quotes and backslashes protect.
///
/// With `whole_lines`, blanks separate nothing and only those at the start of a line are dropped.
pub(super) fn xargs_lines(input: &Word, whole_lines: bool) -> Vec<Vec<Word>> {
    let (mut lines, mut words, mut holes) = (Vec::new(), Words::default(), input.holes().iter());
    let (mut quote, mut escaped, mut previous) = (None, false, '\n');
    for c in input.marked().chars() {
        let is_escaped = mem::take(&mut escaped);
        match c {
            HOLE => words.push_hole(holes.next(), quote.is_none() && !whole_lines),
            _ if is_escaped => words.push(c),
            _ if quote == Some(c) => quote = None,
            _ if quote.is_some() && c != '\n' => words.push(c),
            '\'' | '"' => {
                words.current();
                quote = Some(c);
            }
            '\\' => escaped = true,
            // A blank at the end of a line continues it.
            '\n' if !whole_lines && matches!(previous, ' ' | '\t') => {}
            '\n' => {
                quote = None;
                lines.push(words.take());
            }
            ' ' | '\t' if !whole_lines || words.current.is_none() => words.end_word(),
            _ => words.push(c),
        }
        previous = if is_escaped { '\\' } else { c };
    }
    lines.push(words.take());
    lines.retain(|line| !line.is_empty());
    lines
}

/// The items of `input`, each ended by `separator`.
pub(super) fn items(input: &Word, separator: char) -> Vec<Word> {
    let mut items = match separator {
        HOLE if some_of_listing(input).is_some() => input.split('\n'),
        // A NUL in the input has become a hole, which may as well be anything.
        HOLE => vec![input.clone()],
        _ => input.split(separator),
    };
    items.pop_if(|last| last.is(""));
    items
}

/// The arguments that `env -S` makes of `text`.
pub(super) fn env_string(text: &Word, env: &Environment) -> Vec<Word> {
    let (mut words, mut holes, mut quote) = (Words::default(), text.holes().iter(), None);
    let mut chars = text.marked().chars();
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        match c {
            HOLE => words.push_hole(holes.next(), quote.is_none()),
            _ if quote == Some(c) => quote = None,
            '\\' if rest.starts_with(HOLE) => {}
            '\\' if quote != Some('\'') || rest.starts_with(['\\', '\'']) => match chars.next() {
                Some('_') if quote.is_none() => words.end_word(),
                Some('_') => words.push(' '),
                Some('n') => words.push('\n'),
                Some('t') => words.push('\t'),
                Some('c') | None => break,
                Some(other) => words.push(other),
            },
            '$' if quote != Some('\'') && rest.starts_with('{') => {
                let name = rest[1..].split(['}', HOLE]).next().unwrap_or("");
                let value = env.get(name).unwrap_or_else(|| Word::unknown(&format!("${name}")));
                words.current().push(&value);
                let after = &rest[1 + name.len()..];
                chars = after.strip_prefix('}').unwrap_or(after).chars();
            }
            _ if quote.is_some() => words.push(c),
            '\'' | '"' => {
                words.current();
                quote = Some(c);
            }
            '#' if words.current.is_none() => break,
            _ if c.is_ascii_whitespace() => words.end_word(),
            _ => words.push(c),
        }
    }
    words.take()
}
