//! The command that the arguments of a call spell, as far as they are literals.

use super::languages::{Family, Form};
use super::lexer::Token::{self, Name, Sign, Text};
use crate::programs::{Code, Shell};
use crate::word::{HOLE, Shape, Word};

/// A call with more tokens than this is not read, which keeps nested calls linear.
const MAX_CALL_LENGTH: usize = 400;

/// Each token that is outside brackets, with its index. An opening bracket stands for its group.
pub(super) fn outermost(tokens: &[Token]) -> impl Iterator<Item = (usize, &Token)> {
    let mut depth = 0_usize;
    tokens.iter().enumerate().filter(move |(_, token)| {
        let is_outside = depth == 0;
        if token.is_in("([{") {
            depth += 1;
        } else if token.is_in(")]}") {
            depth = depth.saturating_sub(1);
        }
        is_outside
    })
}

/// The tokens before the first of `ends`, or before a bracket that closes. `None` if too many.
pub(super) fn until<'t>(tokens: &'t [Token], ends: &str) -> Option<&'t [Token]> {
    let near = &tokens[..tokens.len().min(MAX_CALL_LENGTH)];
    let is_end = |token: &Token| token.is_in(")]}") || token.is_in(ends);
    match outermost(near).find(|(_, token)| is_end(token)) {
        Some((at, _)) => Some(&near[..at]),
        None => (near.len() == tokens.len()).then_some(near),
    }
}

/// The operand that `tokens` end with: a name with its members and calls, or a bracket.
pub(super) fn last_operand(tokens: &[Token]) -> &[Token] {
    let near = &tokens[tokens.len().saturating_sub(MAX_CALL_LENGTH)..];
    let mut depth = 0_usize;
    let starts = |&at: &usize| {
        depth = (depth + usize::from(near[at].is_in(")]")))
            .saturating_sub(usize::from(near[at].is_in("([")));
        let continues = |before: &Token| match near[at] {
            Sign('(' | '[') => {
                before.name().is_some() && !before.is_any("with in return") || before.is_in(")]")
            }
            Sign('.') => true,
            _ => before.is_in("."),
        };
        depth == 0 && !near[..at].last().is_some_and(continues)
    };
    &near[(0..near.len()).rev().find(starts).unwrap_or(0)..]
}

/// The arguments of the function whose name `after` follows. `None` if it is not a call that can be read.
pub(super) fn of_call(after: &[Token]) -> Option<&[Token]> {
    until(after.strip_prefix(&[Sign('(')])?, "")
}

/// What the name that follows `before` is a member of, if it is one.
pub(super) fn receiver(before: &[Token]) -> Option<&Token> {
    if let [.., receiver, Sign('.')] = before { Some(receiver) } else { None }
}

/// The name in an argument such as `mode="w"`.
pub(super) fn keyword(argument: &[Token]) -> Option<&str> {
    if let [Name(name), Sign('='), ..] = argument { Some(name) } else { None }
}

/// The items of a list.
pub(super) fn split(tokens: &[Token]) -> Vec<&[Token]> {
    split_at(tokens, ",")
}

/// Splits at each `sign` that is outside brackets, and drops line ends around each part.
pub(super) fn split_at<'t>(tokens: &'t [Token], sign: &str) -> Vec<&'t [Token]> {
    let ends = outermost(tokens).filter(|(_, token)| token.is_in(sign)).map(|(at, _)| at);
    let mut start = 0;
    let parts = ends.chain([tokens.len()]).map(|end| {
        let mut part = &tokens[std::mem::replace(&mut start, end + 1)..end];
        while let [Sign('\n'), rest @ ..] | [rest @ .., Sign('\n')] = part {
            part = rest;
        }
        part
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// What a function of this form runs when it is given `arguments`. `None` if no literal names it.
pub(super) fn command(arguments: &[&[Token]], form: Form, family: Family) -> Option<Code> {
    let has_option = |name| {
        let is_off = |rest: &[Token]| rest.get(1).is_some_and(|it| it.is_any("False false None"));
        let mut uses =
            arguments.iter().skip(1).flat_map(|it| it.split(|it| it.is_any(name)).skip(1));
        uses.any(|rest| !is_off(rest))
    };
    if has_option("executable") {
        return None;
    }
    let is_option =
        |tokens: &[Token]| matches!(tokens, [Sign('{'), ..] | [Name(_), Sign('=' | ':'), ..]);
    let count = if form == Form::First { 1 } else { arguments.len() };
    let mut words = words(arguments.first()?, family);
    let others = arguments[1..count].iter().take_while(|tokens| !is_option(tokens));
    words.extend(others.flat_map(|tokens| self::words(tokens, family)));
    let first = words.first().filter(|first| !first.marked().starts_with(HOLE))?;
    let is_line = first.marked().contains(' ') && !arguments[0].starts_with(&[Sign('[')]);
    Some(if words.len() == 1 || is_line || has_option("shell") {
        Code::Text(Word::join(&words, " "), Shell::default())
    } else {
        Code::Argv(words)
    })
}

fn unknown(shape: Shape) -> Word {
    Word::hole("a value in the code", shape)
}

/// The words of a string or a list.
fn words(tokens: &[Token], family: Family) -> Vec<Word> {
    let [Sign('[' | '('), inside @ ..] = tokens else {
        let word = text(tokens, family);
        return vec![if word.marked() == "\0" { unknown(Shape::Words) } else { word }];
    };
    let inside = until(inside, "").unwrap_or_default();
    let element = |tokens: &&[Token]| match tokens {
        [Sign('*' | '.'), ..] => unknown(Shape::Words),
        _ => text(tokens, family),
    };
    let mut words: Vec<_> = split(inside).iter().map(element).collect();
    match tokens.get(inside.len() + 2..).unwrap_or_default() {
        [] => words,
        more @ [Sign('+'), ..] if !has_choice(more) => {
            words.push(unknown(Shape::Words));
            words
        }
        _ => vec![unknown(Shape::Words)],
    }
}

/// Whether the expression may come to one of several values.
fn has_choice(tokens: &[Token]) -> bool {
    outermost(tokens).any(|(_, token)| token.is_in("?|") || token.is_any("if or and for"))
}

/// The value of a string expression, with a hole for each part that is not a literal.
pub(super) fn text(tokens: &[Token], family: Family) -> Word {
    let tokens = match tokens {
        [module, Sign('.'), name] if module.is_any("sys") && name.is_any("executable") => {
            return "python3".into();
        }
        // A command that is split into words reads much as a shell would read it.
        [module, Sign('.'), _, Sign('('), Text(_), Sign(')')] if module.is_any("shlex") => {
            &tokens[4..5]
        }
        [Text(_), Sign('.'), method, Sign('('), Sign(')')] if method.is_any("split strip trim") => {
            &tokens[..1]
        }
        _ if has_choice(tokens) => return unknown(Shape::Text),
        _ => tokens,
    };
    let joins = |token: &Token| token.is_in("+\n");
    let mut value = String::new();
    for (at, token) in outermost(tokens).filter(|(_, token)| !joins(token)) {
        match (token, &tokens[at + 1..]) {
            (Text(text), [] | [Text(_), ..]) => value.push_str(text),
            // awk joins strings that stand side by side.
            (Text(text), [next, ..]) if joins(next) || family == Family::Awk => {
                value.push_str(text)
            }
            (Text(format), after)
                if after[0].is_in("%")
                    || after.get(1).is_some_and(|name| name.is_any("format")) =>
            {
                value.extend([format.split(['%', '{']).next().unwrap_or(""), "\0"]);
            }
            _ if value.ends_with(HOLE) => {}
            _ => value.push(HOLE),
        }
    }
    value.into()
}
