//! Splits the lines of a justfile that are no part of a recipe's body into tokens.

use crate::answer::{Cause, Known, Reason};
use crate::programs::tasks::plan::{Plan, Planner};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Name(String),
    Text(String),
    /// `f"…"`, in which `{{ … }}` is evaluated.
    Format(String),
    Backtick(String),
    Sign(&'static str),
    /// What stands between `(…)`, `[…]` or `{…}`, with the opening bracket.
    Group(char, Vec<Token>),
}

/// Longer ones come before those that they start with.
const SIGNS: [&str; 15] =
    [":=", "==", "!=", "=~", "!~", "&&", ":", ",", "=", "+", "/", "*", "$", "@", "?"];
const QUOTES: [&str; 6] = ["'''", "\"\"\"", "```", "'", "\"", "`"];

pub(super) fn unreadable() -> Reason {
    Cause::File.because("the justfile has syntax that cmdscan cannot follow")
}

/// Takes tokens off `rest`, through the first `end` that is outside brackets.
pub(super) fn tokens(rest: &mut &str, end: &str, plan: &mut Plan) -> Known<Vec<Token>> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let mut found = Vec::new();
    while let Some(c) = rest.chars().next() {
        let continues = c == '\n' && matches!(found.last(), Some(Token::Sign("+" | "/")));
        if let Some(after) = rest.strip_prefix(end).filter(|_| !continues) {
            *rest = after;
            break;
        }
        let text = *rest;
        *rest = &text[c.len_utf8()..];
        match c {
            '#' => *rest = &text[text.find('\n').unwrap_or(text.len())..],
            '\\' => *rest = rest.trim_start(),
            _ if c.is_whitespace() => {}
            '(' | '[' | '{' => {
                let end = match c {
                    '(' => ")",
                    '[' => "]",
                    _ => "}",
                };
                found.push(Token::Group(c, plan.nested(|plan| tokens(rest, end, plan))?));
            }
            '\'' | '"' => found.push(Token::Text(string(text, rest)?)),
            '`' => found.push(Token::Backtick(string(text, rest)?)),
            'f' if rest.starts_with(['\'', '"']) => found.push(Token::Format(string(rest, rest)?)),
            _ if is_name(c) => {
                let name;
                (name, *rest) = text.split_at(text.find(|c| !is_name(c)).unwrap_or(text.len()));
                found.push(Token::Name(name.to_owned()));
            }
            _ => {
                let sign = SIGNS.iter().find(|&sign| text.starts_with(sign));
                let sign = sign.ok_or_else(unreadable)?;
                *rest = &text[sign.len()..];
                found.push(Token::Sign(sign));
            }
        }
    }
    Ok(found)
}

/// The value of the string that `text` starts with. `rest` becomes the text after it.
fn string<'t>(text: &'t str, rest: &mut &'t str) -> Known<String> {
    let quote = QUOTES.iter().find(|&quote| text.starts_with(quote)).ok_or_else(unreadable)?;
    let (body, has_escapes, mut is_escaped) = (&text[quote.len()..], text.starts_with('"'), false);
    let end = body.char_indices().find(|&(at, c)| {
        let is_end = !is_escaped && body[at..].starts_with(quote);
        is_escaped = has_escapes && c == '\\' && !is_escaped;
        is_end
    });
    let raw = &body[..end.ok_or_else(unreadable)?.0];
    *rest = &body[raw.len() + quote.len()..];
    let value = if quote.len() == 3 { unindented(raw) } else { raw.to_owned() };
    if !has_escapes || !value.contains('\\') {
        return Ok(value);
    }
    // The common escapes are JSON's.
    serde_json::from_str(&format!("\"{}\"", value.replace('\n', "\\n"))).map_err(|_| unreadable())
}

/// `text` without its leading empty lines, and without the indentation that its lines share.
pub(super) fn unindented(text: &str) -> String {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = text.lines().filter(|line| !line.trim().is_empty()).map(indentation).min();
    let lines = text.trim_start_matches('\n').split_inclusive('\n');
    lines.map(|line| &line[shared.unwrap_or(0).min(indentation(line))..]).collect()
}

/// The items of a list.
pub(super) fn items(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split(|token| *token == Token::Sign(",")).filter(|item| !item.is_empty())
}
