//! Splits the lines of a justfile that are no part of a recipe's body into tokens.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Name(String),
    Text(String),
    /// `f"…"`, in which `{{ … }}` is evaluated.
    Format(String),
    /// `x"…"`, in which `~` and variables of the environment are expanded.
    Expanded(String),
    Backtick(String),
    Sign(&'static str),
}

/// Longer ones come before those that they start with.
const SIGNS: &str = ":= :: == != =~ !~ && || ++ ( ) [ ] { } : , = + / * $ @ ? ! -";

impl Token {
    pub fn is(&self, spelling: &str) -> bool {
        match self {
            Token::Name(name) => name == spelling,
            Token::Sign(sign) => *sign == spelling,
            _ => false,
        }
    }

    pub fn name(&self) -> Option<&str> {
        if let Token::Name(name) = self { Some(name) } else { None }
    }

    /// By how much it changes the depth of brackets.
    pub fn nesting(&self) -> isize {
        match self {
            Token::Sign("(" | "[" | "{") => 1,
            Token::Sign(")" | "]" | "}") => -1,
            _ => 0,
        }
    }
}

/// Takes tokens off `rest`, through the first `end` that is outside brackets.
pub(super) fn tokens(rest: &mut &str, end: &str) -> Option<Vec<Token>> {
    let (mut tokens, mut depth) = (Vec::<Token>::new(), 0);
    while let Some(c) = rest.chars().next() {
        let continues =
            matches!(tokens.last(), Some(Token::Sign("+" | "/" | "&&" | "||"))) && c == '\n';
        if depth <= 0
            && !continues
            && let Some(after) = rest.strip_prefix(end)
        {
            *rest = after;
            break;
        }
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let (token, length) = match c {
            '#' => (None, rest.find('\n').unwrap_or(rest.len())),
            '\\' => (None, if rest.starts_with("\\\n") { 2 } else { 1 }),
            _ if c.is_whitespace() => (None, c.len_utf8()),
            '\'' | '"' | '`' => {
                let (text, length) = string(rest)?;
                (Some(if c == '`' { Token::Backtick(text) } else { Token::Text(text) }), length)
            }
            'f' | 'x' if rest[1..].starts_with(['\'', '"']) => {
                let (text, length) = string(&rest[1..])?;
                (
                    Some(if c == 'f' { Token::Format(text) } else { Token::Expanded(text) }),
                    length + 1,
                )
            }
            _ if is_name(c) && c != '-' => {
                let length = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
                (Some(Token::Name(rest[..length].to_owned())), length)
            }
            _ => {
                let sign = SIGNS.split(' ').find(|sign| rest.starts_with(sign))?;
                (Some(Token::Sign(sign)), sign.len())
            }
        };
        depth += token.as_ref().map_or(0, Token::nesting);
        tokens.extend(token);
        *rest = &rest[length..];
    }
    Some(tokens)
}

/// The value and the length of the string that `text` starts with.
fn string(text: &str) -> Option<(String, usize)> {
    let is_triple =
        text.as_bytes().get(..3).is_some_and(|start| start.iter().all(|byte| *byte == start[0]));
    let (quote, body) = text.split_at(if is_triple { 3 } else { 1 });
    let has_escapes = quote.starts_with('"');
    let mut is_escaped = false;
    let (end, _) = body.char_indices().find(|&(at, c)| {
        let is_end = !is_escaped && body[at..].starts_with(quote);
        is_escaped = has_escapes && c == '\\' && !is_escaped;
        is_end
    })?;
    let value = match &body[..end] {
        raw if is_triple => unindented(raw.strip_prefix('\n').unwrap_or(raw)),
        raw => raw.to_owned(),
    };
    Some((if has_escapes { unescaped(&value)? } else { value }, end + 2 * quote.len()))
}

fn unescaped(text: &str) -> Option<String> {
    let (mut value, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        match if c == '\\' { chars.next() } else { None } {
            None => value.push(c),
            Some('n') => value.push('\n'),
            Some('t') => value.push('\t'),
            Some('r') => value.push('\r'),
            Some('\n') => {}
            Some('u') => {
                let digits: String = chars.by_ref().skip(1).take_while(|c| *c != '}').collect();
                value.push(char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?);
            }
            Some(other) => value.push(other),
        }
    }
    Some(value)
}

/// `text` without the indentation that its lines share.
pub(super) fn unindented(text: &str) -> String {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared =
        text.lines().filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    text.split_inclusive('\n').map(|line| &line[shared.min(indentation(line))..]).collect()
}

/// The tokens inside the brackets that `tokens` starts with, and those after them.
pub(super) fn bracketed(tokens: &[Token]) -> Option<(&[Token], &[Token])> {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += token.nesting();
        depth <= 0
    })?;
    Some((tokens.get(1..end)?, &tokens[end + 1..]))
}

/// Splits `tokens` at each `separator` that is outside brackets.
pub(super) fn split<'t>(
    tokens: &'t [Token],
    separator: &'t str,
) -> impl Iterator<Item = &'t [Token]> {
    let mut depth = 0;
    let parts = tokens.split(move |token| {
        depth += token.nesting();
        depth == 0 && token.is(separator)
    });
    parts.filter(|part| !part.is_empty())
}
