//! Brace expansion: `a{b,c}` and `{1..3}`.

use crate::syntax::{self, Arithmetic, Part};

/// Unquoted text is taken apart, since only there are braces special.
#[derive(Clone, Copy, Debug)]
enum Atom<'a> {
    Char(char),
    Part(&'a Part),
    /// Any member of a sequence that is too long to write out.
    AnyNumber,
}

/// A pair of braces that expands.
struct Group<'a> {
    open: usize,
    close: usize,
    members: Vec<Vec<Atom<'a>>>,
}

pub(super) fn may_expand(word: &syntax::Word) -> bool {
    let has = |wanted: &str| {
        word.parts().iter().any(|part| matches!(part, Part::Text(text) if text.contains(wanted)))
    };
    has("{") && has("}") && (has(",") || has(".."))
}

/// Whether `word` has a sequence such as `{1..$n}`, which zsh expands and bash does not.
pub(super) fn has_computed_bound(word: &syntax::Word) -> bool {
    let is_bound =
        |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let is_open = |text: &str| {
        let before = text.strip_suffix("..").and_then(|text| text.rsplit_once('{'));
        let after = text.strip_prefix("..").and_then(|text| text.split_once('}'));
        text == ".."
            || before.is_some_and(|it| is_bound(it.1))
            || after.is_some_and(|it| is_bound(it.0))
    };
    may_expand(word)
        && word.parts().iter().any(|part| matches!(part, Part::Text(text) if is_open(text)))
}

/// The words that `word` stands for, or `None` if making them uses up `steps`.
pub(super) fn expand(word: &syntax::Word, steps: &mut usize) -> Option<Vec<syntax::Word>> {
    let mut atoms = Vec::new();
    for part in word.parts() {
        match part {
            Part::Text(text) => atoms.extend(text.chars().map(Atom::Char)),
            other => atoms.push(Atom::Part(other)),
        }
    }
    let (mut pending, mut words) = (vec![atoms], Vec::new());
    while let Some(atoms) = pending.pop() {
        match first_group(&atoms, steps) {
            Some(Group { open, close, members }) => {
                *steps = steps.saturating_sub(members.len() * atoms.len() / 4);
                let joined = members
                    .iter()
                    .rev()
                    .map(|member| [&atoms[..open], member, &atoms[close + 1..]].concat());
                pending.extend(joined.take_while(|_| *steps > 0));
            }
            None => {
                *steps = steps.saturating_sub(8 + word.span.range().len() / 4);
                words.push(assemble(&atoms, word));
            }
        }
        if *steps == 0 {
            return None;
        }
    }
    Some(words)
}

fn first_group<'a>(atoms: &[Atom<'a>], steps: &mut usize) -> Option<Group<'a>> {
    const MAX_SEQUENCE_LENGTH: usize = 64;
    for open in (0..atoms.len()).filter(|&at| matches!(atoms[at], Atom::Char('{'))) {
        let (mut depth, mut start, mut members) = (0, open + 1, Vec::new());
        for (close, atom) in atoms.iter().enumerate().skip(open + 1) {
            *steps = steps.checked_sub(1)?;
            match atom {
                Atom::Char('{') => depth += 1,
                Atom::Char('}') if depth > 0 => depth -= 1,
                Atom::Char(',') if depth == 0 => {
                    members.push(atoms[std::mem::replace(&mut start, close + 1)..close].to_vec())
                }
                Atom::Char('}') if !members.is_empty() => {
                    members.push(atoms[start..close].to_vec());
                    return Some(Group { open, close, members });
                }
                Atom::Char('}') if close == start => break,
                // A pair that does not expand is text, and the search for a comma goes on past it.
                Atom::Char('}') if close - start < MAX_SEQUENCE_LENGTH => {
                    if let Some(members) = sequence(&atoms[start..close]) {
                        return Some(Group { open, close, members });
                    }
                }
                _ => {}
            }
        }
    }
    None
}

fn text_of(atoms: &[Atom]) -> Option<String> {
    atoms.iter().map(|atom| if let Atom::Char(c) = atom { Some(*c) } else { None }).collect()
}

/// The members of `1..5`, `01..10..2` or `a..e`.
fn sequence<'a>(atoms: &[Atom]) -> Option<Vec<Vec<Atom<'a>>>> {
    const MAX_MEMBERS: u64 = 1000;
    let text = text_of(atoms)?;
    let (first, last, step) = match text.split("..").collect::<Vec<_>>()[..] {
        [first, last] => (first, last, 1),
        [first, last, step] => (first, last, step.parse::<i64>().ok()?.unsigned_abs().max(1)),
        _ => return None,
    };
    let letter = |text: &str| {
        text.bytes()
            .next()
            .filter(|letter| text.len() == 1 && letter.is_ascii_alphabetic())
            .map(i64::from)
    };
    let letters = letter(first).zip(letter(last));
    let (from, to) = letters.or_else(|| first.parse().ok().zip(last.parse().ok()))?;
    let count = from.abs_diff(to) / step;
    if count >= MAX_MEMBERS {
        return Some(vec![vec![Atom::AnyNumber]; 2]);
    }
    let is_padded = |text: &str| matches!(text.trim_start_matches('-').as_bytes(), [b'0', _, ..]);
    let width = if is_padded(first) || is_padded(last) { first.len().max(last.len()) } else { 0 };
    let member = |index: u64| {
        let value = if from <= to {
            from.wrapping_add_unsigned(index * step)
        } else {
            from.wrapping_sub_unsigned(index * step)
        };
        let text = if letters.is_some() {
            char::from(value as u8).to_string()
        } else {
            format!("{value:0width$}")
        };
        text.chars().map(Atom::Char).collect()
    };
    Some((0..=count).map(member).collect())
}

fn assemble(atoms: &[Atom], original: &syntax::Word) -> syntax::Word {
    let mut word = syntax::Word { span: original.span, ..syntax::Word::default() };
    for run in atoms.chunk_by(|one, next| matches!((one, next), (Atom::Char(_), Atom::Char(_)))) {
        let part = match run[0] {
            Atom::Part(part) => part.clone(),
            Atom::AnyNumber => Part::Arithmetic(Box::new(Arithmetic::unknown(original.span))),
            Atom::Char(_) => {
                let text = text_of(run).unwrap_or_default();
                let mut rest = text.as_str();
                // Braces are expanded first, so `$a{b,c}` reads `$ab` and `$ac`.
                if let Some(Part::Parameter(parameter)) = word.parts.last_mut()
                    && !parameter.braced
                    && !parameter.quoted
                    && syntax::is_name(&parameter.name)
                {
                    rest = rest.trim_start_matches(syntax::is_in_name);
                    parameter.name =
                        format!("{}{}", parameter.name, &text[..text.len() - rest.len()]).into();
                }
                Part::Text(rest.into())
            }
        };
        word.parts.push(part);
    }
    word
}
