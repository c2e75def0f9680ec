//! Words that are valid in bash, and that zsh splits into other parts.
//!
//! | Written | bash | zsh |
//! |---|---|---|
//! | `$f:h` | `${f}:h` | `${f:h}`, the directory of `$f` |
//! | `$a[1]` | `${a}[1]` | `${a[1]}` |
//! | `$#a`, `$10` | `${#}a`, `${1}0` | `${#a}`, `${10}` |
//! | `$=x`, `$~x`, `$^x`, `$+x` | Plain text | `${=x}` and so on |
//! | `$x{a,b}` | `$xa $xb` | `${x}a ${x}b` |

use smallvec::smallvec;

use super::{Operator, Parameter, Part, Word, is_name};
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
    for part in &word.parts {
        let (Part::Text(whole) | Part::Quoted(whole)) = part else {
            match result.parts.last_mut() {
                // In `$#$x`, zsh takes the length of `$$`.
                Some(Part::Parameter(last))
                    if last.name == "#" && !last.braced && matches!(part, Part::Parameter(_)) =>
                {
                    (last.operator, differs) = (Some(Operator::Other), true);
                }
                _ => result.parts.push(part.clone()),
            }
            continue;
        };
        let (mut text, is_quoted) = (whole.as_str(), matches!(part, Part::Quoted(_)));
        if let Some(Part::Parameter(parameter)) = result.parts.last_mut()
            && !parameter.braced
            && parameter.quoted == is_quoted
            && !ends_quote(parameter.span)
        {
            text = extend(parameter, text);
            differs |= parameter.braced;
        }
        while let Some((before, flag_and_name, after)) = flagged(text).filter(|_| !is_quoted) {
            result.parts.extend((!before.is_empty()).then(|| Part::Text(before.into())));
            result.parts.push(Part::Parameter(Box::new(Parameter {
                span: word.span,
                name: "".into(),
                braced: true,
                indirect: false,
                index: None,
                operator: Some(Operator::Other),
                operands: vec![plain(flag_and_name, word.span)],
                quoted: false,
            })));
            (text, differs) = (after, true);
        }
        if !text.is_empty() || whole.is_empty() {
            result.parts.push(if is_quoted { Part::Quoted } else { Part::Text }(text.into()));
        }
    }
    differs.then_some(result)
}

/// Moves into `parameter` what belongs to it of the `text` after it, and gives the rest.
fn extend<'t>(parameter: &mut Parameter, mut text: &'t str) -> &'t str {
    let (span, length) = (parameter.span, text.len());
    let (name, rest) = split_name(text);
    if parameter.name == "#" && is_name(name) {
        (parameter.name, parameter.operator, text) = (name.into(), Some(Operator::Length), rest);
    } else if parameter.name.parse::<u32>().is_ok() {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        parameter.name = [&parameter.name, &text[..length - rest.len()]].concat().into();
        text = rest;
    }
    let mut is_followed =
        parameter.name != "#" || !text.starts_with(['$', '*', '@', '?', '-', '#']);
    if let Some(subscript) = text.strip_prefix('[') {
        match subscript.split_once(']') {
            Some((index, rest)) => (parameter.index, text) = (Some(plain(index, span)), rest),
            None => is_followed = false,
        }
    }
    let start = text;
    while let [b':', modifier, ..] = text.as_bytes() {
        if b"aAcehlPqQrtu".contains(modifier) {
            text = &text[2..];
            continue;
        }
        // These take delimiters, or repeat the modifier after them.
        let next = text[1..].trim_start_matches(['f', 'g', 'w']);
        is_followed &= !next.starts_with(|c| "aAcehlPqQrtus&FW".contains(c));
        break;
    }
    if !is_followed {
        (parameter.operator, parameter.operands, text) = (Some(Operator::Other), Vec::new(), "");
    } else if text.len() < start.len() {
        parameter.operands = vec![plain(&start[1..start.len() - text.len()], span)];
        parameter.operator = Some(Operator::Slice);
    }
    parameter.braced = text.len() < length || text.starts_with('{') && !parameter.quoted;
    text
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
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}

fn plain(text: &str, span: Span) -> Word {
    Word { span, parts: smallvec![Part::Text(text.into())] }
}
