//! Showing other people's text so that it stays text.

use std::borrow::Cow;

/// Escapes control and direction-changing characters, so that `text` is safe on a terminal.
///
/// ```
/// assert_eq!(cmdscan::printable("a\x1b[2J\n"), r"a\u{1b}[2J\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_unprintable(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// At most `most` bytes of `text`, and then `…` if there was more.
#[doc(hidden)]
pub fn shortened(text: &str, most: usize) -> String {
    let cut = text.floor_char_boundary(most);
    [&text[..cut], if cut < text.len() { "…" } else { "" }].concat()
}

/// Quotes `text` as one shell word, in a form that is also safe on a terminal.
///
/// ```
/// assert_eq!(cmdscan::quote("main"), "main");
/// assert_eq!(cmdscan::quote("my site"), "'my site'");
/// assert_eq!(cmdscan::quote("=git"), "'=git'");
/// assert_eq!(cmdscan::quote("it's\n"), r"$'it\'s\n'");
/// ```
pub fn quote(text: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "_-+./:@%,=^".contains(c);
    // zsh replaces `=git` with the path of that program.
    let names_program = text.len() > 1 && text.starts_with('=');
    if !text.is_empty() && text.chars().all(is_plain) && !names_program {
        return Cow::Borrowed(text);
    }
    if !text.contains(is_unprintable) {
        return Cow::Owned(format!("'{}'", text.replace('\'', r"'\''")));
    }
    let mut quoted = String::from("$'");
    for c in text.chars() {
        match c {
            '\n' | '\t' | '\r' | '\\' | '\'' => quoted.extend(c.escape_default()),
            c if is_unprintable(c) => quoted.push_str(&format!("\\u{:04x}", u32::from(c))),
            c => quoted.push(c),
        }
    }
    quoted.push('\'');
    Cow::Owned(quoted)
}

/// Hides the credentials of every URL in `text`: `https://me:token@host` becomes `https://***@host`.
///
/// A bare user name counts too, because tokens are often given as one; `ssh://git@host` does not.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut hidden = String::new();
    let mut copied = 0;
    for (at, _) in text.match_indices("://") {
        let start = at + "://".len();
        let authority =
            text[start..].split(|c: char| c == '/' || c.is_whitespace()).next().unwrap_or("");
        let Some((user, _)) = authority.rsplit_once('@') else { continue };
        if start >= copied && (user.contains(':') || !text[..at].ends_with("ssh")) {
            hidden.push_str(&text[copied..start]);
            hidden.push_str("***");
            copied = start + user.len();
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(hidden + &text[copied..]) }
}

#[cfg(test)]
mod tests {
    use super::redact;

    #[test]
    fn credentials_are_hidden() {
        assert_eq!(redact("git push https://me:p@ss@h.com/a b"), "git push https://***@h.com/a b");
        assert_eq!(redact("https://token@h/a https://h/a@b"), "https://***@h/a https://h/a@b");
        assert_eq!(redact("ssh://git@h/a ssh://git:pw@h/a"), "ssh://git@h/a ssh://***@h/a");
    }
}
