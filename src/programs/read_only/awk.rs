//! Whether an awk program only prints.
//!
//! awk acts on the world by `system()`, pipes, `print >`, `getline <`, and gawk's `@`. Whether a `>`
//! or a `|` is one of those depends on where strings and regular expressions end, so the program is
//! split into tokens. Where two awks may split it differently, there is no proof.

use super::{Obstacle, Proven};
use crate::names::is_among;
use crate::programs::inline::sed::skip;
use crate::word::{Shape, Word};

/// What a program can print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sees {
    /// The files that it is given.
    Input,
    /// The environment too.
    More,
}

/// What a slash starts, given the token before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Slash {
    Pattern,
    Division,
    Either,
}

pub(super) fn check(program: &Word) -> Proven<Sees> {
    let text = program.marked();
    let is_known = program.holes().iter().all(|hole| hole.shape() == Shape::Number);
    // With these, a program chooses its own input, which for gawk may be a network connection.
    let has_sign = ["system", "getline", "ARGV", "SYMTAB", ">", "|", "@", "\\\n", "\\\r"];
    if !is_known || has_sign.iter().any(|sign| text.contains(sign)) && only_prints(text).is_none() {
        return Err(Obstacle::at(program, "is a program that may write a file or run a command"));
    }
    Ok(if text.contains("ENVIRON") { Sees::More } else { Sees::Input })
}

fn only_prints(mut rest: &str) -> Option<()> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '\0';
    // For each open parenthesis, whether it holds the condition of an `if` or a loop.
    let mut open: Vec<bool> = Vec::new();
    // How many were open at the `print` or `getline` of this statement.
    let (mut printing, mut is_reading) = (None, false);
    let (mut slash, mut last_word) = (Slash::Pattern, "");
    while let Some(first) = rest.chars().next() {
        let (word, mut after) = rest.split_at(rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()));
        if word.is_empty() {
            after = &rest[first.len_utf8()..];
        }
        slash = match first {
            ' ' | '\t' => slash,
            _ if !word.is_empty() => {
                // `1print` is two tokens.
                let name = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '\0');
                if is_among(word, "system ARGV SYMTAB")
                    || name != word && !name.is_empty()
                    || name.contains('\0')
                {
                    return None;
                }
                printing = printing.or(matches!(word, "print" | "printf").then_some(open.len()));
                is_reading |= word == "getline";
                match word {
                    "print" | "printf" | "return" | "else" | "do" | "exit" => Slash::Pattern,
                    _ if is_among(word, KEYWORDS) => Slash::Either,
                    _ => Slash::Division,
                }
            }
            '"' => {
                after = skip(after, '"', false)?;
                Slash::Division
            }
            '/' if slash == Slash::Pattern => {
                after =
                    skip(after, '/', true).filter(|end| Some(*end) == skip(after, '/', false))?;
                Slash::Division
            }
            '/' if slash == Slash::Either || after.starts_with('=') => return None,
            '#' => {
                after = &after[after.find('\n').unwrap_or(after.len())..];
                slash
            }
            '(' => {
                open.push(is_among(last_word, "if while for switch"));
                Slash::Pattern
            }
            ')' if open.pop()? => Slash::Either,
            ')' | ']' => Slash::Division,
            '|' => {
                after = after.strip_prefix('|')?;
                Slash::Pattern
            }
            '>' if printing.is_some_and(|depth| open.len() <= depth) => return None,
            '<' if is_reading => return None,
            '+' | '-' if after.starts_with(first) => {
                after = &after[1..];
                Slash::Either
            }
            // After an operator or a comma, a statement goes on in the next line.
            '\n' if slash != Slash::Division || !open.is_empty() => Slash::Pattern,
            ';' | '}' | '\n' => {
                (printing, is_reading) = (None, false);
                Slash::Pattern
            }
            '$' | '.' => Slash::Either,
            _ if "{[,=!~<>+-*/%^?:&".contains(first) => Slash::Pattern,
            _ => return None,
        };
        let token = &rest[..rest.len() - after.len()];
        if token.len() > 1 && token.contains('\n') {
            return None;
        } else if !matches!(first, ' ' | '\t') {
            last_word = word;
        }
        rest = after;
    }
    Some(())
}

/// The words after which awks disagree about a slash, or one is a mistake.
const KEYWORDS: &str = "length getline in case default delete next nextfile break continue if \
    while for switch function func BEGIN END BEGINFILE ENDFILE";
