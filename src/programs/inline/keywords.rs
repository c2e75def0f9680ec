//! The rule for Perl, Ruby, PHP, Lua, R and AppleScript, whose code is only searched for keywords.
//!
//! Agents seldom write these, and their literals are hard to tell from their code. So a function's
//! name counts wherever it stands, even in a string, and all that follows from it is in doubt.

use super::files::{Files, on_computed_path};
use super::sed;
use crate::call::Call;
use crate::fs::effect::Access;
use crate::names::is_among;
use crate::word::HOLE;

/// The functions of one language. Lists are names with blanks between them.
pub(super) struct Keywords {
    /// Those that start a process or evaluate code. They count as whole words.
    pub processes: &'static str,
    /// Punctuation that starts a process.
    pub operators: &'static [&'static str],
    /// Those that read, write and delete files. They count as the start of a word.
    pub files: [&'static str; 3],
}

const ACCESSES: [Access; 3] = [Access::Read, Access::Write, Access::Delete];

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl Keywords {
    pub fn may_start_process(&self, code: &str) -> bool {
        // The flags `ee` of Perl's `s///` evaluate the result.
        let evaluates = |word: &str| {
            word.matches('e').count() > 1 && word.chars().all(|c| "egimsxr".contains(c))
        };
        // `open` starts a process for a name such as `"date |"`. Ruby's `{ |file|` is no pipe.
        let has_pipe = code
            .split(['"', '\'', '(', ')'])
            .any(|text| text.trim().starts_with('|') || text.trim().ends_with('|'));
        let is_keyword = |word: &str| {
            is_among(word, self.processes)
                || is_among(word, "open IO") && has_pipe
                || self.processes.contains("qx") && evaluates(word)
        };
        // An unknown value is taken to be data, unless it stands where a statement does.
        let is_unknown = |statement: &str| statement.trim_start().starts_with(HOLE);
        !only_substitutes(code)
            && (code.split(|c| !is_name(c)).any(is_keyword)
                || self.operators.iter().any(|operator| code.contains(operator))
                || code.split([';', '\n']).any(is_unknown))
    }

    /// Code that names a file function may use it on any path.
    pub fn files(&self, code: &str, call: &Call) -> Files {
        let mut files = Files::new(call);
        files.literals.extend(code.split(|c| "\"'(){}[]".contains(c)).map(String::from));
        let is_named =
            |name| code.match_indices(name).any(|(at, _)| !code[..at].ends_with(is_name));
        for (access, names) in ACCESSES.into_iter().zip(self.files) {
            if names.split_ascii_whitespace().any(is_named) && !only_substitutes(code) {
                files.effects.push(on_computed_path(access));
            }
        }
        files
    }
}

/// Whether `code` is nothing but Perl's `s/a/b/g; …`, whose texts are data whatever they say.
fn only_substitutes(code: &str) -> bool {
    let mut rest = code.trim();
    while let [b's', delimiter @ (b'/' | b'|' | b'#' | b'!' | b','), ..] = rest.as_bytes() {
        let skip = |text| sed::skip(text, char::from(*delimiter), false);
        let Some(flags) = skip(&rest[2..]).and_then(skip) else { return false };
        rest = flags.trim_start_matches(|c| "gimsx".contains(c));
        rest = rest.trim_start_matches([';', ' ', '\n']);
    }
    // An interpolation such as `@{[ … ]}` or `$a[ … ]` can hold code, but `${1}` cannot.
    let holds_code = |(at, _): (usize, &str)| {
        let after = code[at + 1..].trim_start_matches(|c| is_name(c) || "->".contains(c));
        after.starts_with(['{', '[']) && !after[1..].trim_start_matches(is_name).starts_with('}')
    };
    rest.is_empty() && !code.match_indices(['$', '@', '?']).any(holds_code)
}
