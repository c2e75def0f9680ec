//! GNU sed's `e` command, and the `e` flag of `s`.

use crate::answer::Cause;
use crate::options::Spec;
use crate::programs::{Code, Shell};
use crate::word::{HOLE, Word};

const SPEC: Spec =
    Spec::gnu("-e,--expression= -f,--file= -i,--in-place=? -l,--line-length= --sandbox");

/// What the script in `args` runs.
pub(super) fn commands(args: &[Word]) -> Vec<Code> {
    let mut commands = Vec::new();
    if !args.iter().any(|word| may_have_e(word.marked().as_bytes())) {
        return commands;
    }
    let parsed = SPEC.parse(args);
    let has_option = parsed.has("--expression") || parsed.has("--file");
    let operand = parsed.operands.first().copied().filter(|_| !has_option);
    if !parsed.has("--sandbox") {
        let script = Word::join(parsed.values("--expression").chain(operand), "\n");
        let mut rest = script.marked();
        while let Some(after) = command(rest, &mut commands) {
            rest = after;
        }
    }
    commands
}

/// sed is in every fifth command, so most must be dismissed without parsing: an `e` inside a word is text.
fn may_have_e(word: &[u8]) -> bool {
    memchr::memchr_iter(b'e', word).any(|at| {
        let before = word[..at].iter().rev().take(8).find(|byte| !b"gpiImM".contains(byte));
        before.is_none_or(|byte| !byte.is_ascii_alphabetic())
    })
}

/// Reads one address or command, and gives the rest. `None` at the end, or at what sed would refuse.
fn command<'a>(script: &'a str, commands: &mut Vec<Code>) -> Option<&'a str> {
    let script = script.trim_start_matches(|c: char| {
        c.is_ascii_digit() || c.is_whitespace() || c == HOLE || "$,~+!;{}IM".contains(c)
    });
    let mut chars = script.chars();
    let (letter, rest) = (chars.next()?, chars.as_str());
    let from_input = || Code::Hidden(Cause::InlineCode.because("sed runs a line of its input"));
    match letter {
        '/' => skip(rest, '/', true),
        '\\' => chars.next().and_then(|delimiter| skip(chars.as_str(), delimiter, true)),
        's' | 'y' => {
            let delimiter = chars.next()?;
            let flags = skip(skip(chars.as_str(), delimiter, letter == 's')?, delimiter, false)?;
            let after =
                flags.trim_start_matches(|c: char| c.is_ascii_digit() || "egpiImM".contains(c));
            commands.extend(flags[..flags.len() - after.len()].contains('e').then(from_input));
            Some(after)
        }
        'e' => {
            let (text, after) = rest.split_once('\n').unwrap_or((rest, ""));
            let is_bare = text.trim().is_empty() || text.starts_with([';', '}']);
            commands.push(if is_bare {
                from_input()
            } else {
                Code::Text(text.into(), Shell::default())
            });
            Some(after)
        }
        'a' | 'i' | 'c' | 'r' | 'R' | 'w' | 'W' | '#' => skip(rest, '\n', false),
        ':' | 'b' | 't' | 'T' => Some(rest.split_once([';', '\n'])?.1),
        _ => "=dDFgGhHlnNpPqQxz".contains(letter).then_some(rest),
    }
}

/// The text after the next `delimiter` that is not escaped, or in a pattern's brackets.
fn skip(text: &str, delimiter: char, is_pattern: bool) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            c if c == delimiter => return Some(chars.as_str()),
            '\\' => drop(chars.next()),
            '[' if is_pattern => drop(chars.by_ref().skip(1).find(|&c| c == ']')),
            _ => {}
        }
    }
}
