//! Words that are valid in bash, and that zsh splits into other parts.
//!
//! | Written | bash | zsh |
//! |---|---|---|
//! | `$f:h` | `${f}:h` | `${f:h}`, the directory of `$f` |
//! | `$a[1]` | `${a}[1]` | `${a[1]}` |
//! | `$#a`, `$10` | `${#}a`, `${1}0` | `${#a}`, `${10}` |
//! | `$=x`, `$~x`, `$^x`, `$+x` | Plain text | `${=x}` and so on |
//! | `$x{a,b}` | `$xa $xb` | `${x}a ${x}b` |

use super::{Operator, Parameter, Part, Word, is_in_name, is_name};
use crate::span::Span;

/// `word` as zsh reads it, if that differs. `ends_quote` says whether a `"` follows a span.
pub(crate) fn reread(word: &Word, ends_quote: &dyn Fn(Span) -> bool) -> Option<Word> {
    let may_differ = |at: usize| match &word.parts[at] {
        Part::Parameter(parameter) => !parameter.braced && at + 1 < word.parts.len(),
        Part::Text(text) => flagged(text).is_some(),
        _ => false,
    };
    if !(0..word.parts.len()).any(may_differ) {
        return None;
    }
    let (mut result, mut differs) = (Word { span: word.span, ..Word::default() }, false);
    for (at, part) in word.parts.iter().enumerate() {
        let (Part::Text(whole) | Part::Quoted(whole)) = part else {
            // In `$#$x`, zsh takes the length of `$$`.
            if let Some(Part::Parameter(last)) = result.parts.last_mut()
                && last.name == "#"
                && !last.braced
            {
                absorb(last, &word.parts[at..]);
                return Some(result);
            }
            result.parts.push(part.clone());
            continue;
        };
        let (mut text, is_quoted) = (whole.as_str(), matches!(part, Part::Quoted(_)));
        if let Some(Part::Parameter(parameter)) = result.parts.last_mut()
            && !parameter.braced
            && parameter.quoted == is_quoted
            && !ends_quote(parameter.span)
        {
            let Some(rest) = extend(parameter, text) else {
                absorb(parameter, &word.parts[at..]);
                return Some(result);
            };
            (text, differs) = (rest, differs || parameter.braced);
        }
        while let Some((before, flag_and_name, after)) = flagged(text).filter(|_| !is_quoted) {
            result.parts.extend((!before.is_empty()).then(|| Part::Text(before.into())));
            let flagged = nameless(word.span, vec![plain(flag_and_name, word.span)]);
            result.parts.push(Part::Parameter(flagged));
            (text, differs) = (after, true);
        }
        if !text.is_empty() || whole.is_empty() {
            result.parts.push(if is_quoted { Part::Quoted } else { Part::Text }(text.into()));
        }
    }
    differs.then_some(result)
}

/// A word that runs what `word` runs, and stands for any words.
pub(crate) fn opaque(word: &Word) -> Word {
    let mut parameter = nameless(word.span, Vec::new());
    absorb(&mut parameter, &word.parts);
    Word::of(word.span, Part::Parameter(parameter))
}

/// An expansion such as `${=x}`, which has an operator in place of a name.
fn nameless(span: Span, operands: Vec<Word>) -> Box<Parameter> {
    let operator = Some(Operator::Other);
    Box::new(Parameter { span, braced: true, operator, operands, ..Parameter::default() })
}

/// Makes `parameter` unknown, with the `rest` of its word, since it is not known where zsh ends it.
/// What may run or assign something there is kept as its operand.
fn absorb(parameter: &mut Parameter, rest: &[Part]) {
    let has_effect = |part: &&Part| match part {
        Part::Text(_) | Part::Quoted(_) => false,
        Part::Parameter(other) => other.braced,
        _ => true,
    };
    let parts = rest.iter().filter(has_effect).cloned().collect();
    parameter.operands = vec![Word { span: parameter.span, parts }];
    (parameter.operator, parameter.braced) = (Some(Operator::Other), true);
}

/// Moves into `parameter` what belongs to it of the `text` after it, and gives the rest.
/// `None` means that the form is not followed, as with `$a[$i]` and `$f:s/a/b/`.
fn extend<'t>(parameter: &mut Parameter, mut text: &'t str) -> Option<&'t str> {
    let (span, length) = (parameter.span, text.len());
    let (name, rest) = split_name(text);
    if parameter.name == "#" && is_name(name) {
        (parameter.name, parameter.operator, text) = (name.into(), Some(Operator::Length), rest);
    } else if parameter.name == "#" && text.starts_with(|c| "$*@?-#!0123456789".contains(c)) {
        return None;
    } else if parameter.name.parse::<u32>().is_ok() {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        parameter.name = [&parameter.name, &text[..length - rest.len()]].concat().into();
        text = rest;
    }
    if let Some(subscript) = text.strip_prefix('[') {
        let (index, rest) = subscript.split_once(']').filter(|(_, rest)| !rest.starts_with('['))?;
        (parameter.index, text) = (Some(plain(index, span)), rest);
    }
    let start = text;
    while let [b':', modifier, ..] = text.as_bytes()
        && b"aAcehlPqQrtu".contains(modifier)
    {
        text = &text[2..];
    }
    // These take delimiters, or repeat the modifier after them.
    let next = text.strip_prefix(':').unwrap_or("").trim_start_matches(['f', 'g', 'w']);
    if next.starts_with(|c| "aAcehlPqQrtus&FW".contains(c)) {
        return None;
    }
    if text.len() < start.len() {
        parameter.operands = vec![plain(&start[1..start.len() - text.len()], span)];
        if parameter.operator.replace(Operator::Slice).is_some() {
            return None;
        }
    }
    parameter.braced = text.len() < length || text.starts_with('{') && !parameter.quoted;
    Some(text)
}

/// `text` around its first `$=name` or the like.
fn flagged(text: &str) -> Option<(&str, &str, &str)> {
    memchr::memchr_iter(b'$', text.as_bytes()).find_map(|at| {
        let name = text[at + 1..].trim_start_matches(['=', '~', '^', '+']);
        let after = name.strip_prefix(['@', '*']).unwrap_or(split_name(name).1);
        (after.len() < name.len())
            .then(|| (&text[..at], &text[at + 1..text.len() - after.len()], after))
    })
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()))
}

fn plain(text: &str, span: Span) -> Word {
    Word::of(span, Part::Text(text.into()))
}
