//! The commands that are plain to see in PowerShell text, written again as bash.
//!
//! This is no parser. It finds statements and their words; what it misses is caught by the rule
//! that a mention of a rule's program is unknown.

use std::iter::Peekable;
use std::str::Chars;

use crate::answer::Cause;
use crate::scan::{CallChain, Gap, Scan};
use crate::span::Span;
use crate::world::Context;

/// Stands for any PowerShell variable or expression. No environment is expected to define it.
const UNKNOWN: &str = "\"$powershell_value\"";

/// The plain commands of `text`, and a first gap that stands for all the rest.
pub(super) fn scan(text: &str, context: &Context) -> Scan {
    let bash = as_bash(text);
    let reason = Cause::InlineCode.because("PowerShell is judged only by what is plain to see");
    let gap = Gap { span: Span::new(0, bash.len()), reason, chain: CallChain::default() };
    let mut scan = crate::scan(&bash, context);
    scan.gaps.insert(0, gap);
    scan
}

/// One bash command on a line for each statement of `text`.
fn as_bash(text: &str) -> String {
    let mut chars = text.chars().peekable();
    let (mut bash, mut words) = (String::new(), Vec::new());
    while let Some(&c) = chars.peek() {
        if !ends_word(c) && c != '#' {
            words.extend(word(&mut chars));
            continue;
        }
        chars.next();
        match c {
            '#' => while chars.next_if(|&c| c != '\n').is_some() {},
            '<' if chars.next_if_eq(&'#').is_some() => skip_past(&mut chars, "#>"),
            '>' => {
                words.pop_if(|stream| matches!(stream.as_str(), "'2'" | "'*'"));
                while chars.next_if_eq(&'>').is_some() {}
                match chars.next_if_eq(&'&') {
                    Some(_) => _ = chars.next(),
                    None => words.push(">".into()),
                }
            }
            '\n' | ';' | '|' | '&' | '(' | ')' | '{' | '}' => statement(&mut words, &mut bash),
            _ => {}
        }
    }
    statement(&mut words, &mut bash);
    bash
}

/// Whether `text` is only git and gh commands in words that bash reads the same.
pub(super) fn is_also_bash(text: &str) -> bool {
    let quote = if text.contains('"') { "\"" } else { "'" };
    let parts: Vec<_> = text.split(quote).collect();
    let is_literal = |c: char| c.is_alphanumeric() || c.is_ascii() && !"$`\\".contains(c);
    // Windows PowerShell drops an empty argument.
    let mut quoted = parts.iter().skip(1).step_by(2);
    let are_literal = quoted.all(|part| !part.is_empty() && part.chars().all(is_literal));
    let is_plain = |word: &str| {
        let is_bare = |c: char| c.is_alphanumeric() || "-_./:=+^~".contains(c);
        word == quote || !word.starts_with('~') && word.chars().all(is_bare)
    };
    let unquoted = parts.iter().step_by(2).copied().collect::<Vec<_>>().join(quote);
    let mut statements = unquoted.split([';', '\n']).flat_map(|line| line.split("&&"));
    parts.len() % 2 == 1
        && are_literal
        && statements.all(|statement| {
            let mut words = statement.trim_start_matches(' ').split(' ');
            matches!(words.next(), Some("git" | "gh" | "cd" | "")) && words.all(is_plain)
        })
}

/// Whether `name` is in `text` as a word of its own, in any case.
pub(super) fn mentions(text: &str, name: &str) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || "-_+".contains(c) || name.contains(c);
    text.split(|c| !is_name(c)).any(|word| word.eq_ignore_ascii_case(name))
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || ";|&(){}<>,".contains(c)
}

fn skip_past(chars: &mut Peekable<Chars>, end: &str) {
    let mut seen = String::new();
    while !seen.ends_with(end) {
        let Some(c) = chars.next() else { return };
        seen.push(c);
    }
}

/// The next word, quoted for bash. A line continuation is none.
fn word(chars: &mut Peekable<Chars>) -> Option<String> {
    let (mut word, mut quote) = (String::from("'"), None);
    while let Some(c) = chars.next_if(|&c| quote.is_some() || !ends_word(c)) {
        let starts = word.len() == 1 && quote.is_none();
        let literal = match c {
            '@' if starts && let Some(mark) = chars.next_if(|c| matches!(c, '\'' | '"')) => {
                skip_past(chars, &format!("\n{mark}@"));
                return Some(UNKNOWN.into());
            }
            '~' if starts => {
                word = "\"$HOME\"'".into();
                continue;
            }
            '\'' | '"' if quote.is_none() => {
                quote = Some(c);
                continue;
            }
            _ if quote == Some(c) && chars.next_if_eq(&c).is_none() => {
                quote = None;
                continue;
            }
            '\\' => '/',
            _ if quote == Some('\'') => c,
            '`' => match chars.find(|&c| c != '\r') {
                Some('\n') | None if starts => return None,
                escaped => escaped.unwrap_or(' '),
            },
            _ if c == '$' || c == '@' && starts => {
                let in_name = |c: &char| c.is_alphanumeric() || "_:".contains(*c);
                let name: String = std::iter::from_fn(|| chars.next_if(in_name)).collect();
                let value = match name.to_lowercase().as_str() {
                    "home" | "env:home" | "env:userprofile" => "\"$HOME\"",
                    "null" => "/dev/null",
                    _ => UNKNOWN,
                };
                word.extend(["'", value, "'"]);
                continue;
            }
            _ => c,
        };
        if literal == '\'' { word.push_str(r"'\''") } else { word.push(literal) }
    }
    Some(word + "'")
}

/// Moves `words` to `bash` as one command.
fn statement(words: &mut Vec<String>, bash: &mut String) {
    let assigned = if words.get(1).is_some_and(|word| word == "'='") { 2 } else { 0 };
    words.pop_if(|word| word == ">");
    let mut words = words.drain(..).skip(assigned);
    let Some(first) = words.next() else { return };
    match tool_for(first.to_lowercase().trim_matches('\'')) {
        Some(tool) => {
            bash.push_str(tool);
            while let Some(word) = words.next() {
                if word.eq_ignore_ascii_case("'-value'") || word.eq_ignore_ascii_case("'-encoding'")
                {
                    words.next();
                } else if !word.starts_with("'-") {
                    bash.extend([" ", &word]);
                }
            }
        }
        None => {
            let is_path = first.contains(['/', '$']);
            bash.push_str(&if is_path { first } else { first.to_lowercase() });
            words.for_each(|word| bash.extend([" ", &word]));
        }
    }
    bash.push('\n');
}

/// The POSIX command that does to its operands what a cmdlet, or one of its aliases, does.
fn tool_for(cmdlet: &str) -> Option<&'static str> {
    Some(match cmdlet {
        "get-content" | "gc" | "type" | "cat" | "select-string" | "sls" => "cat",
        "set-content" | "add-content" | "ac" | "clear-content" | "clc" | "out-file"
        | "tee-object" | "new-item" | "ni" => "tee",
        "remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" => "rm -r -f",
        "copy-item" | "cpi" | "copy" | "cp" => "cp -r",
        "move-item" | "mi" | "move" | "mv" | "rename-item" | "rni" | "ren" => "mv",
        "set-location" | "sl" | "chdir" | "push-location" => "cd",
        "invoke-expression" | "iex" => "eval",
        _ => return None,
    })
}
