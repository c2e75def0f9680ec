//! The builtins that evaluate some of their words: `test -v 'a[$(x)]'` runs `x`.

use super::{Obstacle, Proven};
use crate::answer::Truth;
use crate::call::Call;
use crate::word::Word;

pub(super) fn check_test(words: &[Word]) -> Proven {
    if let Some(word) = words.iter().find(|word| !word.is_single()) {
        return Err(Obstacle::at(
            word,
            "may expand to `-v` and an array subscript, which can run code",
        ));
    }
    let evaluates = |pair: &&[Word]| {
        ["-v", "-R", "-t"].iter().any(|flag| pair[0].equals(flag) != Truth::No) && may_run(&pair[1])
    };
    let found = words.windows(2).find(evaluates);
    found.map_or(Ok(()), |pair| {
        Err(Obstacle::at(&pair[1], "may be evaluated as an array subscript, which can run code"))
    })
}

pub(super) fn check_printf(words: &[Word], call: &Call) -> Proven {
    let has_dashes = words.first().is_some_and(|word| word.is("--"));
    let Some((format, values)) = words[usize::from(has_dashes)..].split_first() else {
        return Ok(());
    };
    let text = format.require()?.replace("%%", "");
    let is_modifier = |c: char| c.is_ascii_digit() || "-+ #.'$hlLjzt".contains(c);
    let mut conversions = text.split('%').skip(1).map(|it| it.trim_start_matches(is_modifier));
    let assigns = |it: &str| it.trim_start_matches(|c| is_modifier(c) || c == '*').starts_with('n');
    if !has_dashes && text.starts_with('-') && !text.starts_with("---")
        || conversions.clone().any(assigns)
    {
        return Err(Obstacle::at(format, "may assign to a variable"));
    }
    // zsh takes the value of a `%d` for arithmetic, and reads escapes such as `\u0025` first.
    let is_numeric = conversions.any(|it| !it.starts_with(['s', 'b', 'q', 'c']))
        || ["\\u", "\\U"].iter().any(|escape| text.contains(escape));
    let is_expression = |word: &&Word| {
        word.has_open_hole()
            || word.marked().contains(|c: char| c.is_ascii_alphabetic() || c == '_')
    };
    let found =
        values.iter().find(is_expression).filter(|_| is_numeric && call.context().may_be_zsh());
    found.map_or(Ok(()), |word| Err(Obstacle::at(word, "may be evaluated as arithmetic by zsh")))
}

fn may_run(word: &Word) -> bool {
    word.has_open_hole() || word.marked().contains('[')
}
