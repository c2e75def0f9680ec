//! Tells the strings and comments of Python, JavaScript and awk from their code.

use super::languages::Family::{self, Awk, JavaScript, Python};
use crate::names::is_among;
use crate::word::HOLE;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token {
    /// A name, or a number.
    Name(smol_str::SmolStr),
    /// A string's value, with a [`HOLE`] for each thing that is put into it.
    Text(String),
    /// Any other character, a line's end and a [`HOLE`] included.
    Sign(char),
}

/// A piece of code, split up.
#[derive(Debug, Default)]
pub(super) struct Lexed {
    pub tokens: Vec<Token>,
    /// The code inside its strings, as in `f"{code}"`.
    pub inner: Vec<String>,
}

/// `None` if a literal has no end, which shows that the interpreter splits the code differently.
pub(super) fn lex(code: &str, family: Family) -> Option<Lexed> {
    let mut lexer = Lexer { family, rest: code, lexed: Lexed::default() };
    while let Some(c) = lexer.rest.chars().next() {
        lexer.token(c)?;
    }
    Some(lexer.lexed)
}

struct Lexer<'a> {
    family: Family,
    rest: &'a str,
    lexed: Lexed,
}

impl Lexer<'_> {
    fn token(&mut self, c: char) -> Option<()> {
        let (rest, after) = (self.rest, &self.rest[c.len_utf8()..]);
        let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        let line_end = || &rest[rest.find('\n').unwrap_or(rest.len())..];
        match (c, self.family) {
            (' ' | '\t' | '\r', _) => self.rest = after,
            ('\\', _) if after.starts_with('\n') => self.rest = &after[1..],
            ('#', Python | Awk) => self.rest = line_end(),
            ('/', JavaScript) if after.starts_with('/') => self.rest = line_end(),
            ('/', JavaScript) if after.starts_with('*') => {
                self.rest = after[1..].split_once("*/")?.1
            }
            ('/', JavaScript | Awk) if self.expects_value() => self.regular_expression()?,
            ('"', _) | ('\'', Python | JavaScript) => self.string(false, false)?,
            ('`', JavaScript) => self.string(false, true)?,
            _ if is_name(c) => {
                let name;
                (name, self.rest) = rest.split_at(rest.find(|c| !is_name(c)).unwrap_or(rest.len()));
                let is_prefix = name.len() <= 2 && name.chars().all(|c| "rbfutRBFUT".contains(c));
                if self.family == Python && is_prefix && self.rest.starts_with(['"', '\'']) {
                    return self
                        .string(name.contains(['r', 'R']), name.contains(['f', 'F', 't', 'T']));
                }
                self.lexed.tokens.push(Token::Name(name.into()));
            }
            _ => {
                self.rest = after;
                self.lexed.tokens.push(Token::Sign(c));
            }
        }
        Some(())
    }

    /// Whether a `/` here starts a regular expression instead of dividing.
    fn expects_value(&self) -> bool {
        match self.lexed.tokens.as_slice() {
            [.., Token::Name(name)] => is_among(name, "return case print"),
            [.., Token::Sign(one @ ('+' | '-')), Token::Sign(other)] if one == other => false,
            [.., Token::Sign(sign)] => !matches!(*sign, ')' | ']' | HOLE),
            tokens => tokens.is_empty(),
        }
    }

    /// A string in quotes. One that `interpolates` is an f-string or a template.
    fn string(&mut self, is_raw: bool, interpolates: bool) -> Option<()> {
        let is_triple =
            self.family == Python && ["'''", "\"\"\""].iter().any(|q| self.rest.starts_with(q));
        let (quote, inside) = self.rest.split_at(if is_triple { 3 } else { 1 });
        let (bytes, mut at, mut depth) = (inside.as_bytes(), 0, 0_usize);
        // Code inside a template may use the same quotes.
        while depth > 0 || !bytes.get(at..)?.starts_with(quote.as_bytes()) {
            match bytes.get(at..)? {
                [] => return None,
                [b'\n', ..] if !is_triple && quote != "`" => return None,
                [b'\\', ..] => at += 1,
                [b'$', b'{', ..] if depth == 0 && quote == "`" => (at, depth) = (at + 1, 1),
                [b'{', ..] if depth > 0 => depth += 1,
                [b'}', ..] => depth = depth.saturating_sub(1),
                _ => {}
            }
            at += 1;
        }
        self.rest = &inside[at + quote.len()..];
        let value = self.value(&inside[..at], is_raw, interpolates);
        self.lexed.tokens.push(Token::Text(value));
        Some(())
    }

    /// The value of a string whose source is `body`.
    fn value(&mut self, mut body: &str, is_raw: bool, interpolates: bool) -> String {
        let opener = if self.family == Python { "{" } else { "${" };
        let mut value = String::with_capacity(body.len());
        while let Some(c) = body.chars().next() {
            let mut after = &body[c.len_utf8()..];
            if c == '\\' && !is_raw {
                let escaped = after.chars().next().unwrap_or(c);
                after = after.get(escaped.len_utf8()..).unwrap_or("");
                value.push(match escaped {
                    'n' => '\n',
                    't' | '\n' => ' ',
                    'x' | 'u' | 'U' | 'N' | '0'..='7' => HOLE,
                    other => other,
                });
            } else if interpolates && self.family == Python && body.starts_with("{{") {
                value.push(c);
                after = &after[1..];
            } else if interpolates && let Some(inside) = body.strip_prefix(opener) {
                let code;
                (code, after) = up_to_closing_brace(inside);
                self.lexed.inner.push(code.into());
                value.push(HOLE);
            } else {
                value.push(c);
            }
            body = after;
        }
        value
    }

    /// A `/pattern/`, in which a class may hold a `/`.
    fn regular_expression(&mut self) -> Option<()> {
        let (mut at, mut in_class) = (1, false);
        loop {
            match self.rest.as_bytes().get(at)? {
                b'\n' => return None,
                b'\\' => at += 1,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => break,
                _ => {}
            }
            at += 1;
        }
        self.rest = &self.rest[at + 1..];
        self.lexed.tokens.push(Token::Name("/".into()));
        Some(())
    }
}

/// The text before the first `}` that closes nothing in `text`, and the text after it.
fn up_to_closing_brace(text: &str) -> (&str, &str) {
    let mut depth = 0;
    let closes = |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth < 0
    };
    text.split_once(closes).unwrap_or((text, ""))
}

impl Token {
    pub fn name(&self) -> Option<&str> {
        if let Token::Name(name) = self { Some(name) } else { None }
    }

    /// Whether it is one of these characters.
    pub fn is_in(&self, signs: &str) -> bool {
        matches!(self, Token::Sign(sign) if signs.contains(*sign))
    }

    /// Whether it is one of these names, which have blanks between them.
    pub fn is_any(&self, names: &str) -> bool {
        self.name().is_some_and(|own| is_among(own, names))
    }
}
