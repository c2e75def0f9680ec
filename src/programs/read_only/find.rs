//! Whether `find` only tests and prints. Its form lists the tests and the actions that do.

use super::arguments::{Progress, Reader};
use super::{Obstacle, Proven};
use crate::answer::Truth;
use crate::options::Takes;
use crate::registry::read_only::{Form, Role};
use crate::word::Word;

pub(super) fn check(reader: Reader, form: Form, words: &[Word], progress: &mut Progress) -> Proven {
    let is_operator = |word: &Word| matches!(word.marked(), "(" | ")" | "!" | ",");
    let (mut rest, mut is_in_expression) = (words, false);
    while let [word, after @ ..] = rest {
        rest = after;
        if is_operator(word) {
            is_in_expression = true;
        } else if let Some(option) = word.known().and_then(|name| form.spec().find(name)) {
            let roles = Role::all(option.role().unwrap_or(""));
            is_in_expression |= !matches!(word.marked(), "-H" | "-L" | "-P" | "-E");
            match (option.takes(), after) {
                _ if option.has_role("command") => rest = after_command(reader, after, progress)?,
                (Takes::Nothing, _) => reader.apply(roles, word, progress)?,
                (_, [value, after @ ..])
                    if value.is_single() && !value.marked().starts_with("-exec") =>
                {
                    reader.apply(roles, value, progress)?;
                    rest = after;
                }
                _ => return Err(reader.unlisted(after.first().unwrap_or(word), "argument")),
            }
        } else if is_in_expression || reader.may_be_option(word) {
            return Err(reader.unlisted(word, "test or action"));
        } else {
            reader.apply([Role::Names], word, progress)?;
        }
    }
    Ok(())
}

/// What follows the command of an `-exec` that `words` start with.
fn after_command<'a>(
    reader: Reader,
    words: &'a [Word],
    progress: &mut Progress,
) -> Proven<&'a [Word]> {
    for (at, word) in words.iter().enumerate() {
        if word.is(";") || word.is("+") && words[..at].last().is_some_and(|last| last.is("{}")) {
            reader.apply([Role::Command], &words[0], progress)?;
            return Ok(&words[at + 1..]);
        } else if [";", "+"].iter().any(|end| word.equals(end) != Truth::No) {
            return Err(Obstacle::at(word, "may end the command of -exec"));
        }
    }
    Err(Obstacle::at(&"-exec".into(), "has no closing `;` or `+`"))
}
