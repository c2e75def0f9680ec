//! Command lines that a program splits or quotes itself, without a shell.

use crate::word::{HOLE, Shape, Word, WordBuilder};

/// Splits `text` at blanks, minding quotes and backslashes and expanding nothing.
///
/// A hole outside quotes may hold blanks, so it may split. An open quote runs to the end.
pub(super) fn split_words(text: &Word) -> Vec<Word> {
    split(text).unwrap_or_else(|words| words)
}

/// As [`split_words`], but `None` if a quote or a backslash is left open, which git refuses.
pub(super) fn split_strictly(text: &Word) -> Option<Vec<Word>> {
    split(text).ok()
}

/// As [`split_words`], where a hole is taken to be a part of one word, as in `"$TOOLS/ssh -v"`.
pub(super) fn split_known_text(text: &Word) -> Vec<Word> {
    split_words(text).iter().map(|word| word.with_open_holes(Shape::Text)).collect()
}

/// The words, which are an error if the text ends too soon.
fn split(text: &Word) -> Result<Vec<Word>, Vec<Word>> {
    let (mut words, mut word) = (Vec::new(), None::<WordBuilder>);
    let (mut holes, mut quote, mut escapes) = (text.holes().iter(), None, false);
    for c in text.marked().chars() {
        let is_escaped = std::mem::take(&mut escapes);
        if !is_escaped && quote.is_none() && c.is_ascii_whitespace() {
            words.extend(word.take().map(WordBuilder::finish));
            continue;
        }
        let word = word.get_or_insert_default();
        match c {
            HOLE if let Some(hole) = holes.next() => {
                let hole = Word::from(hole.clone());
                word.push(&if quote.is_none() { hole.with_open_holes(Shape::Words) } else { hole });
            }
            '\\' if !is_escaped && quote != Some('\'') => escapes = true,
            '\'' | '"' if !is_escaped && quote.is_none_or(|open| open == c) => {
                quote = quote.xor(Some(c));
            }
            _ => word.push_str(c.encode_utf8(&mut [0; 4])),
        }
    }
    words.extend(word.map(WordBuilder::finish));
    if quote.is_none() && !escapes { Ok(words) } else { Err(words) }
}

/// `word` in single quotes, so that splitting gives it back.
pub(super) fn single_quoted(word: &Word) -> Word {
    Word::from("'").then(word.replace("'", &r"'\''".into())).then("'")
}
