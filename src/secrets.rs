//! Recognising secrets by their names and their shapes.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use crate::names::is_among;
use crate::text::redact;

/// Parts of a name that mark its value as a secret, wherever they stand in it.
const SECRET_PARTS: &[&str] = &[
    "secret",
    "token",
    "password",
    "passwd",
    "passphrase",
    "mnemonic",
    "credential",
    "apikey",
    "authorization",
];
/// The same, but only as whole words, since `KEYBOARD` and `AUTHOR` are harmless.
const SECRET_WORDS: &[&str] = &["key", "pass", "pw", "auth", "pat", "dsn", "cookie", "salt", "sk"];
/// A name that ends in one of these words holds a place, as `SECRETS_DIR` does.
const PLACE_WORDS: &[&str] =
    &["dir", "directory", "path", "file", "root", "home", "sock", "branch", "remote", "repo"];

fn words(name: &str) -> impl DoubleEndedIterator<Item = String> {
    name.split(|c: char| !c.is_ascii_alphanumeric()).map(str::to_ascii_lowercase)
}

/// Whether a variable, a key or a file of this name is meant for a secret: `GITHUB_TOKEN`, `apiKey`.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let is_marked = |word: String| {
        SECRET_WORDS.contains(&&*word) || SECRET_PARTS.iter().any(|part| word.contains(part))
    };
    words(name).any(is_marked) && !names_place(name)
}

/// Whether a variable of this name holds a directory, a branch or a remote.
pub(crate) fn names_place(name: &str) -> bool {
    words(name).next_back().is_some_and(|word| PLACE_WORDS.contains(&&*word))
}

/// Whether `value` has a long run of mixed letters and digits, as generated keys do.
pub(crate) fn looks_generated(value: &str) -> bool {
    const MIN_LENGTH: usize = 16;
    value.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        run.len() >= MIN_LENGTH
            && run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
    })
}

/// The secret in the `value` of a variable or a key called `name`: all of it, or a URL's password.
///
/// A secret's name is not enough, since `MAX_TOKENS=4096` and `TOKEN_URL=https://…` hold none.
pub(crate) fn secret_in<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    const MIN_LENGTH: usize = 4;
    const TOKEN_PREFIXES: &str = "ghp_ gho_ ghs_ ghu_ github_pat_ glpat- sk- sk_live_ sk_test_ \
        rk_live_ xoxb- xoxp- npm_ pypi- hf_ AIza eyJ";
    /// The last words of names that describe a secret.
    const DESCRIPTIONS: &str = "url uri endpoint host domain name user username type method mode \
        provider enabled helper store backend header prefix issuer audience scope ttl expiration arn";
    let authority = value.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    let password = authority.and_then(|it| it.rsplit_once('@')?.0.split_once(':')).map(|it| it.1);
    if let Some(password) = password.filter(|it| !it.is_empty() && !it.starts_with('$')) {
        return Some(password);
    }
    let lower = name.to_ascii_lowercase();
    let is_public = ["public", "publishable", "gpg_key", "kms_key", "git_config_key", "cache_key"]
        .iter()
        .any(|part| lower.contains(part));
    let is_description = || words(name).next_back().is_some_and(|it| is_among(&it, DESCRIPTIONS));
    let is_named = is_secret_name(name) && !is_description() || lower.ends_with("_pwd");
    let is_setting = || {
        value.starts_with(['$', '<'])
            || ["your-", "your_", "YOUR_"].iter().any(|start| value.starts_with(start))
            || value.starts_with(['/', '~', '.'])
                && (value.contains('.') || !looks_generated(value))
            || value.parse::<f64>().is_ok() && !lower.contains("pass")
            || is_among(&value.to_ascii_lowercase(), "true false none null")
    };
    let has_prefix = || TOKEN_PREFIXES.split_whitespace().any(|prefix| value.starts_with(prefix));
    let is_token = (has_prefix() || lower.contains("webhook")) && looks_generated(value);
    (!is_public && (is_token || is_named && value.len() >= MIN_LENGTH && !is_setting()))
        .then_some(value)
}

/// The file that `path` is a backup of, going by its name: `a.db` for `a.db.bak` and `a.db~`.
pub(crate) fn backed_up(path: &str) -> Option<&str> {
    let original =
        ["~", ".bak", ".backup", ".old", ".orig"].iter().find_map(|it| path.strip_suffix(it));
    original.filter(|it| !it.is_empty() && !it.ends_with('/'))
}

/// Whether files of this name usually hold credentials.
pub(crate) fn is_credential_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_marked = |word: String| {
        matches!(&*word, "env" | "envrc" | "pem" | "netrc" | "npmrc" | "pypirc" | "pgpass")
    };
    name.starts_with("id_") || words(&name).any(is_marked) || is_secret_name(&name)
}

/// Each `name=value`, `name := value` or `"name": "value"` in `line`: the name, and where the value
/// is. A value without quotes ends at a blank, or for `Bearer x` and its like at the second.
pub(crate) fn assignments(line: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let mut end_of_last = 0;
    line.match_indices(['=', ':']).filter_map(move |(at, _)| {
        let before = line.get(end_of_last..at)?.trim_end_matches([' ', '\t', '"', '\'', '?', '+']);
        let name = &before[before.trim_end_matches(is_in_name).len()..];
        let rest = line[at..].trim_start_matches([':', '=']).trim_start();
        let quote = rest.chars().next().filter(|c| "\"'".contains(*c));
        let rest = &rest[usize::from(quote.is_some())..];
        let schemes = ["Bearer ", "Basic ", "bearer ", "basic ", "token "];
        let rest = schemes.iter().find_map(|scheme| rest.strip_prefix(scheme)).unwrap_or(rest);
        let length = match quote {
            Some(quote) => rest.find(quote),
            None => rest.find(|c: char| c.is_whitespace() || "\"';&".contains(c)),
        };
        let start = line.len() - rest.len();
        let value = start..start + length.unwrap_or(rest.len());
        end_of_last = at + 1;
        (!name.is_empty() && !value.is_empty()).then_some((name, value))
    })
}

/// As [`redact`], and also hides values that are given to a name such as `API_KEY`.
///
/// It is for commands that were typed in the past, where a secret may be written out.
///
/// ```
/// let shown = cmdscan::redact_secrets("API_KEY=abc curl -H 'Authorization: Bearer xyz' $URL");
/// assert_eq!(shown, "API_KEY=*** curl -H 'Authorization: Bearer ***' $URL");
/// assert_eq!(cmdscan::redact_secrets("TOKEN=$OTHER make"), "TOKEN=$OTHER make");
/// ```
pub fn redact_secrets(text: &str) -> Cow<'_, str> {
    let (mut shown, mut copied) = (String::new(), 0);
    for (name, value) in assignments(text) {
        if value.start >= copied && is_secret_name(name) && !text[value.clone()].starts_with('$') {
            shown.extend([&text[copied..value.start], "***"]);
            copied = value.end;
        }
    }
    if copied == 0 { redact(text) } else { redact(&(shown + &text[copied..])).into_owned().into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_by_their_words() {
        assert!(["API_KEY", "apiKey", "PGPASSWORD", "_authToken"].into_iter().all(is_secret_name));
        assert!(!["GIT_AUTHOR_NAME", "SSH_AUTH_SOCK", "KEYBOARD"].into_iter().any(is_secret_name));
    }

    #[test]
    fn assignments_are_found_in_each_notation() {
        for line in ["export A='b c'", "A := \"b c\"", r#"{"x": 1, "A": "b c"}"#, "A ?= 'b c' # d"]
        {
            let mut found = assignments(line).map(|(name, value)| (name, &line[value]));
            assert!(found.any(|pair| pair == ("A", "b c")), "{line}");
        }
    }
}
