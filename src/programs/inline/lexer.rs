//! Tells the strings and comments of another language from its code.

use super::languages::Family::{AppleScript, Awk, JavaScript, Perl, Php, Python, Ruby};
use super::languages::Language;
use crate::names::is_among;
use crate::word::HOLE;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token {
    /// A name with any sigil, or a number.
    Name(smol_str::SmolStr),
    /// A string's value, with a [`HOLE`] for each thing that is put into it.
    Text(String),
    /// A string that the language runs in a shell, as between backticks.
    Command(String),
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

/// `None` if a literal has no end, which shows that this reading is not the interpreter's.
pub(super) fn lex(code: &str, language: &Language) -> Option<Lexed> {
    let mut lexer = Lexer { language, rest: code, lexed: Lexed::default(), heredocs: Vec::new() };
    while let Some(c) = lexer.rest.chars().next() {
        lexer.token(c)?;
    }
    Some(lexer.lexed)
}

struct Lexer<'a> {
    language: &'a Language,
    rest: &'a str,
    lexed: Lexed,
    /// The delimiters of the heredocs that start on the next line, and whether each interpolates.
    heredocs: Vec<(&'a str, bool)>,
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Lexer<'a> {
    fn token(&mut self, c: char) -> Option<()> {
        let family = self.language.family;
        let (rest, after) = (self.rest, &self.rest[c.len_utf8()..]);
        let is_comment = |start| rest.starts_with(start);
        match c {
            ' ' | '\t' | '\r' => self.rest = after,
            '\\' if after.starts_with('\n') => self.rest = &after[1..],
            '#' | '/' | '-' if self.language.comments.split(' ').any(is_comment) => {
                self.rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
            }
            '/' if matches!(family, JavaScript | Php) && after.starts_with('*') => {
                self.rest = after[1..].split_once("*/")?.1;
            }
            '/' if matches!(family, JavaScript | Perl | Ruby | Awk) && self.expects_value() => {
                self.pattern()?;
            }
            '"' => self.string("", true)?,
            '\'' if !matches!(family, Awk | AppleScript) => self.string("", false)?,
            '`' if family == JavaScript => self.string("`", true)?,
            '`' if matches!(family, Perl | Ruby | Php) => self.quoted("x")?,
            '%' if family == Ruby && self.percent_literal(after)? => {}
            '<' if matches!(family, Perl | Ruby | Php) && self.heredoc() => {}
            // `$'`, `$"` and `$#` are variables.
            '$' if matches!(family, Perl | Ruby)
                && after.starts_with(['\'', '"', '`', '#', '/', '|']) =>
            {
                self.take_name(2);
            }
            '$' | '@' if matches!(family, JavaScript | Perl | Ruby | Php) => self.name(1)?,
            _ if is_name(c) => self.name(0)?,
            _ => {
                self.rest = after;
                self.lexed.tokens.push(Token::Sign(c));
                if c == '\n' {
                    self.heredoc_bodies()?;
                }
            }
        }
        Some(())
    }

    /// Whether a `/` here starts a pattern instead of dividing.
    fn expects_value(&self) -> bool {
        const KEYWORDS: &str =
            "return if unless while until and or not when case split grep map print";
        match self.lexed.tokens.as_slice() {
            [.., Token::Name(name)] => is_among(name, KEYWORDS),
            [.., Token::Sign(one @ ('+' | '-')), Token::Sign(other)] if one == other => false,
            [.., Token::Sign('}')] => self.language.family != Perl,
            [.., Token::Sign(sign)] => !matches!(*sign, ')' | ']' | HOLE),
            tokens => tokens.is_empty(),
        }
    }

    fn take_name(&mut self, length: usize) {
        self.lexed.tokens.push(Token::Name(self.rest[..length].into()));
        self.rest = &self.rest[length..];
    }

    fn name(&mut self, sigil: usize) -> Option<()> {
        let end =
            self.rest[sigil..].find(|c| !is_name(c)).map_or(self.rest.len(), |end| sigil + end);
        let (name, after) = self.rest.split_at(end);
        let is_prefix = name.len() <= 2 && name.chars().all(|c| "rbfutRBFUT".contains(c));
        let is_operator = matches!(name, "q" | "qq" | "qx" | "qw" | "qr" | "m" | "s" | "tr" | "y");
        let opens = |c: char| c.is_ascii_punctuation() && !"=;)}>".contains(c);
        let is_member = matches!(self.lexed.tokens.last(), Some(Token::Sign('-' | '%' | '&')))
            || self.lexed.tokens.ends_with(&[Token::Sign('-'), Token::Sign('>')]);
        let spaced = after.trim_start_matches(' ');
        match self.language.family {
            Python if is_prefix && after.starts_with(['"', '\'']) => {
                self.rest = after;
                self.string(&name.to_ascii_lowercase(), false)
            }
            Perl if is_operator && (!is_member || name == "qx") && spaced.starts_with(opens) => {
                self.rest = spaced;
                match name {
                    "s" | "tr" | "y" => self.substitution(),
                    "m" | "qr" => self.quoted("r"),
                    "qq" => self.quoted("Q"),
                    _ => self.quoted(&name[name.len() - 1..]),
                }
            }
            _ => {
                self.take_name(end);
                Some(())
            }
        }
    }

    /// A string in quotes. `prefix` is Python's, or a backtick for a JavaScript template.
    fn string(&mut self, prefix: &str, is_double: bool) -> Option<()> {
        let family = self.language.family;
        let is_triple =
            family == Python && ["'''", "\"\"\""].iter().any(|q| self.rest.starts_with(q));
        let (quote, inside) = self.rest.split_at(if is_triple { 3 } else { 1 });
        let interpolates = match family {
            Python => prefix.contains(['f', 't']),
            JavaScript => prefix == "`",
            Perl | Ruby | Php => is_double,
            _ => false,
        };
        let is_raw = prefix.contains('r') || matches!(family, Perl | Ruby | Php) && !is_double;
        let (mut at, mut depth) = (0, 0_usize);
        let bytes = inside.as_bytes();
        // Code inside a template may use the same quotes.
        let nests = interpolates && matches!(family, JavaScript | Ruby);
        while depth > 0 || !bytes.get(at..)?.starts_with(quote.as_bytes()) {
            match bytes.get(at..)? {
                [] => return None,
                [b'\n', ..] if matches!(family, Python | Awk) && !is_triple => return None,
                [b'\n', ..] if family == JavaScript && !interpolates => return None,
                [b'\\', ..] => at += 1,
                [b'$', b'{', ..] if nests && depth == 0 && family == JavaScript => {
                    (at, depth) = (at + 1, 1)
                }
                [b'#', b'{', ..] if nests && depth == 0 && family == Ruby => {
                    (at, depth) = (at + 1, 1)
                }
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
            } else if interpolates && self.language.family == Python && body.starts_with("{{") {
                value.push(c);
                after = &after[1..];
            } else if let Some(end) = interpolates.then(|| self.interpolation(body)).flatten() {
                value.push(HOLE);
                after = &body[end..];
            } else {
                value.push(c);
            }
            body = after;
        }
        value
    }

    /// The length of the interpolation at the start of `text`, if there is one.
    fn interpolation(&mut self, text: &str) -> Option<usize> {
        let start = match (self.language.family, text.as_bytes()) {
            (Python, [b'{', ..]) => 0,
            (JavaScript, [b'$', b'{', ..]) | (Ruby, [b'#', b'{', ..]) => 1,
            (Perl | Php, [b'$' | b'@', b'{', ..]) => 1,
            (Perl | Php, [b'$' | b'@', next, ..]) if is_name(char::from(*next)) => {
                return Some(1 + text[1..].find(|c| !is_name(c)).unwrap_or(text.len() - 1));
            }
            _ => return None,
        };
        let (code, after) = delimited(&text[start..]).unwrap_or((&text[start + 1..], ""));
        self.lexed.inner.push(code.into());
        Some(text.len() - after.len())
    }

    /// A literal between any delimiters, of a kind as Ruby names it after `%`.
    fn quoted(&mut self, kind: &str) -> Option<()> {
        let (body, after) = delimited(self.rest)?;
        self.rest = after;
        let is_raw = matches!(kind, "q" | "w" | "i");
        let value = self.value(body, is_raw, !is_raw);
        let tokens = &mut self.lexed.tokens;
        match kind {
            "x" => tokens.push(Token::Command(value)),
            "w" | "W" => {
                tokens.push(Token::Sign('['));
                let words = value.split_whitespace();
                tokens.extend(words.flat_map(|word| [Token::Text(word.into()), Token::Sign(',')]));
                tokens.push(Token::Sign(']'));
            }
            "r" => self.flags(),
            _ => tokens.push(Token::Text(value)),
        }
        Some(())
    }

    fn percent_literal(&mut self, after: &'a str) -> Option<bool> {
        let has_kind = after.starts_with(['q', 'Q', 'w', 'W', 'i', 'r', 'x']);
        let (kind, literal) = after.split_at(usize::from(has_kind));
        let is_literal = literal
            .starts_with(|c: char| c.is_ascii_punctuation() && !"=_),;".contains(c))
            && (has_kind || self.expects_value());
        if is_literal {
            self.rest = literal;
            self.quoted(kind)?;
        }
        Some(is_literal)
    }

    /// A `/pattern/`, in which a class may hold a `/` except in Perl.
    fn pattern(&mut self) -> Option<()> {
        if matches!(self.language.family, Perl | Ruby) {
            return self.quoted("r");
        }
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

    /// Ends a pattern with its flags, as one token that is a value.
    fn flags(&mut self) {
        self.rest = self.rest.trim_start_matches(|c: char| c.is_ascii_lowercase());
        self.lexed.tokens.push(Token::Name("/".into()));
    }

    /// Perl's `s/…/…/`, whose replacement is code under the flag `e`.
    fn substitution(&mut self) -> Option<()> {
        let (pattern, after) = delimited(self.rest)?;
        let is_paired = self.rest.starts_with(['(', '[', '{', '<']);
        let second = if is_paired { after.trim_start() } else { &self.rest[1 + pattern.len()..] };
        let (replacement, after) = delimited(second)?;
        self.rest = after;
        self.flags();
        match after[..after.len() - self.rest.len()].matches('e').count() {
            0 => drop(self.value(replacement, false, true)),
            1 => self.lexed.inner.push(replacement.into()),
            _ => self.lexed.inner.push(format!("eval({replacement})")),
        }
        Some(())
    }

    /// Takes the start of a heredoc, such as `<<~'END'`. Its value counts as unknown.
    fn heredoc(&mut self) -> bool {
        let Some(start) = self.rest.strip_prefix("<<") else { return false };
        let start = start.strip_prefix(['<', '~', '-']).unwrap_or(start);
        let name = start.strip_prefix(['\'', '"']).unwrap_or(start);
        if !name.starts_with(|c: char| c.is_ascii_uppercase()) {
            return false;
        }
        let (delimiter, after) = name.split_at(name.find(|c| !is_name(c)).unwrap_or(name.len()));
        self.heredocs.push((delimiter, !start.starts_with('\'')));
        self.rest = after.strip_prefix(['\'', '"']).unwrap_or(after);
        self.lexed.tokens.push(Token::Text(HOLE.into()));
        true
    }

    fn heredoc_bodies(&mut self) -> Option<()> {
        for (delimiter, interpolates) in std::mem::take(&mut self.heredocs) {
            loop {
                let line = self.rest.split_inclusive('\n').next()?;
                self.rest = &self.rest[line.len()..];
                if line.trim().trim_end_matches([';', ')', ',']) == delimiter {
                    break;
                }
                self.value(line, false, interpolates);
            }
        }
        Some(())
    }
}

/// Splits `text` into what lies between its first character and the matching one, and the rest.
fn delimited(text: &str) -> Option<(&str, &str)> {
    let open = *text.as_bytes().first().filter(|open| open.is_ascii())?;
    let close = match open {
        b'(' => b')',
        b'[' | b'{' | b'<' => open + 2,
        _ => open,
    };
    let (mut at, mut depth) = (1, 0_usize);
    loop {
        match *text.as_bytes().get(at)? {
            byte if byte == close && depth == 0 => return Some((&text[1..at], &text[at + 1..])),
            byte if byte == close => depth -= 1,
            b'\\' => at += 1,
            byte if byte == open => depth += 1,
            _ => {}
        }
        at += 1;
    }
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
