//! The commands of a sed script that reach outside it.

use crate::answer::Cause;
use crate::options::Spec;
use crate::programs::{Code, Shell};
use crate::word::{HOLE, Word};

const SPEC: Spec =
    Spec::gnu("-e,--expression= -f,--file= -i,--in-place=? -l,--line-length= --sandbox");

/// The script in `args`, unless it plainly runs no command.
pub(super) fn script_that_may_run(args: &[Word]) -> Option<Word> {
    args.iter().find(|word| may_have_e(word.marked().as_bytes()))?;
    let parsed = SPEC.parse(args);
    let has_option = parsed.has("--expression") || parsed.has("--file");
    let operand = parsed.operands.first().copied().filter(|_| !has_option);
    (!parsed.has("--sandbox"))
        .then(|| Word::join(parsed.values("--expression").chain(operand), "\n"))
}

/// What `script` runs.
pub(super) fn started(script: &Word) -> Vec<Code> {
    let code = |command| match command {
        Command::Run(text) => Some(Code::Text(text, Shell::default())),
        Command::RunInput => {
            Some(Code::Hidden(Cause::InlineCode.because("sed runs a line of its input")))
        }
        Command::Read(_) | Command::Write(_) => None,
    };
    commands(script).into_iter().filter_map(code).collect()
}

/// sed is in every fifth command, so most must be dismissed without parsing: an `e` inside a word is text.
fn may_have_e(word: &[u8]) -> bool {
    (0..word.len()).filter(|&at| word[at] == b'e').any(|at| {
        let before = word[..at].iter().rev().take(8).find(|byte| !b"gpiImM".contains(byte));
        // In `-ne'e date'`, the script is attached to its option.
        before.is_none_or(|&byte| !byte.is_ascii_alphabetic() || byte == b'e' && word[0] == b'-')
    })
}

#[derive(Debug)]
pub(crate) enum Command {
    /// `r` and `R`.
    Read(Word),
    /// `w` and `W`, and the flag `w` of `s`.
    Write(Word),
    /// GNU's `e` with a command.
    Run(Word),
    /// GNU's `e` without one, and the flag `e` of `s`.
    RunInput,
}

/// Those in `script`, up to its end or to what sed would refuse.
pub(crate) fn commands(script: &Word) -> Vec<Command> {
    let (mut commands, mut rest) = (Vec::new(), script.marked());
    while let Some(after) = read(script, rest, &mut commands) {
        rest = after;
    }
    commands
}

/// `script` from its next command or pattern on, without the line numbers and separators before it.
pub(crate) fn trim_addresses(script: &str) -> &str {
    script.trim_start_matches(|c: char| {
        c.is_ascii_digit() || c.is_whitespace() || c == HOLE || "$,~+!;{}IM".contains(c)
    })
}

/// Reads one address or command from `rest`, which is the end of `script`, and gives what is left.
pub(crate) fn read<'a>(
    script: &Word,
    rest: &'a str,
    commands: &mut Vec<Command>,
) -> Option<&'a str> {
    let mut chars = trim_addresses(rest).chars();
    let (letter, rest) = (chars.next()?, chars.as_str());
    match letter {
        '/' => skip(rest, '/', true),
        '\\' => chars.next().and_then(|delimiter| skip(chars.as_str(), delimiter, true)),
        's' | 'y' => {
            let delimiter = chars.next()?;
            let flags = skip(skip(chars.as_str(), delimiter, letter == 's')?, delimiter, false)?;
            let after =
                flags.trim_start_matches(|c: char| c.is_ascii_digit() || "egpiImM \0".contains(c));
            let flags = &flags[..flags.len() - after.len()];
            commands.extend(flags.contains('e').then_some(Command::RunInput));
            Some(after)
        }
        'e' | 'r' | 'R' | 'w' | 'W' => {
            let rest = rest.trim_start_matches([' ', '\t']);
            let (text, after) = rest.split_once('\n').unwrap_or((rest, ""));
            let start = script.marked().len() - rest.len();
            let value = script.slice(start..start + text.len());
            commands.push(match letter {
                'e' if text.is_empty() || text.starts_with([';', '}']) => Command::RunInput,
                'e' => Command::Run(value),
                _ if text.is_empty() => return None,
                'r' | 'R' => Command::Read(value),
                _ => Command::Write(value),
            });
            Some(after)
        }
        'a' | 'i' | 'c' => skip(rest, '\n', false),
        '#' => Some(rest.split_once('\n')?.1),
        ':' | 'b' | 't' | 'T' | 'v' => {
            // GNU's labels end at a blank too.
            let label = rest.trim_start_matches([' ', '\t']);
            Some(label.trim_start_matches(|c: char| !c.is_whitespace() && !";}#".contains(c)))
        }
        _ => "=dDFgGhHlnNpPqQxz".contains(letter).then_some(rest),
    }
}

/// The text after the next `delimiter` that is not escaped, or in a pattern's brackets.
pub(crate) fn skip(text: &str, delimiter: char, is_pattern: bool) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            c if c == delimiter => return Some(chars.as_str()),
            '\\' => drop(chars.next()),
            '[' if is_pattern => chars = after_brackets(chars.as_str())?.chars(),
            _ => {}
        }
    }
}

/// The text after the `]` that ends a bracket expression. One in first place, or of `[:alpha:]`, does not.
fn after_brackets(inside: &str) -> Option<&str> {
    let inside = inside.strip_prefix('^').unwrap_or(inside);
    let mut rest = inside.strip_prefix(']').unwrap_or(inside);
    loop {
        let (members, after) = rest.split_once(']')?;
        if !(members.ends_with(':') && members.contains("[:")) {
            return Some(after);
        }
        rest = after;
    }
}
