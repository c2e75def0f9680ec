//! The rule for Perl, Ruby, PHP, Lua, R and AppleScript, whose code is only searched for keywords.
//!
//! Agents seldom write these, and their literals are hard to tell from their code. So a function's
//! name counts wherever it stands, even in a string, and all that follows from it is in doubt.

use super::files::{Files, MAX_CALLS};
use super::sed;
use crate::answer::Cause;
use crate::call::Call;
use crate::names::is_among;
use crate::programs::effect::{Access, Effect};
use crate::word::{HOLE, Word};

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

    /// Each mention of a file function: what it does, its name, and the code after the name.
    fn file_calls<'c>(&self, code: &'c str) -> Vec<(Access, &'c str, &'c str)> {
        let mut calls = Vec::new();
        for (access, names) in ACCESSES.into_iter().zip(self.files) {
            let mentions = names.split_ascii_whitespace().flat_map(|name| code.match_indices(name));
            for (at, name) in mentions.filter(|(at, _)| !code[..*at].ends_with(is_name)) {
                calls.push((access, name, code[at + name.len()..].trim_start_matches(is_name)));
            }
        }
        if only_substitutes(code) { Vec::new() } else { calls }
    }

    pub fn files(&self, code: &str, call: &Call) -> Files {
        let mut files = Files::new(call);
        files.literals.extend(code.split(|c| "\"'(){}[]".contains(c)).map(String::from));
        let doubt = Cause::InlineCode.because("the code may touch this file");
        let calls = self.file_calls(code);
        let is_followed = calls.len() <= MAX_CALLS && !code.contains("chdir");
        for (access, name, after) in calls {
            let arguments = literal_arguments(after, name == "open");
            let Some(arguments) = arguments.filter(|_| is_followed) else {
                files.computed.push(access);
                continue;
            };
            let is_mode =
                |text: &&str| text.len() < 4 && text.chars().all(|c| "rwabx+".contains(c));
            let writes = |text: &&str| {
                text.starts_with(['>', '+']) || is_mode(text) && text.contains(['w', 'a', 'x', '+'])
            };
            if access == Access::Write && name.ends_with("open") && !arguments.iter().any(writes) {
                continue;
            }
            for text in arguments.iter().map(|text| text.trim_start_matches(['<', '>', '+', ' '])) {
                let effect = Effect::new(access, call.path(&call.expand_home(Word::from(text))));
                let recursive = access == Access::Delete;
                let effect = Effect { recursive, doubt: Some(doubt.clone()), ..effect };
                files.effects.extend((!text.is_empty()).then_some(effect));
            }
        }
        files
    }
}

/// The arguments that `code` starts with, if all are plain strings. Perl's `open` has a handle first.
fn literal_arguments(code: &str, may_have_handle: bool) -> Option<Vec<&str>> {
    const MAX_LENGTH: usize = 1024;
    let near = &code[..code.floor_char_boundary(MAX_LENGTH)];
    let end = near.find([';', '\n', ')']).or((near.len() == code.len()).then_some(near.len()))?;
    let parts: Vec<_> = near[..end].split(['"', '\'']).collect();
    let (first, rest) = parts.split_first()?;
    let (pairs, []) = rest.as_chunks() else { return None };
    let starts_plainly = first.trim_matches(['(', ' ']).is_empty()
        || may_have_handle && first.find(',') == first.trim_end().len().checked_sub(1);
    let is_plain = |[text, after]: &[&str; 2]| {
        !text.contains(['$', '#', '@', '\\', '*', HOLE])
            && (matches!(after.trim(), "" | ",") || after.starts_with(" or "))
    };
    (starts_plainly && !pairs.is_empty() && pairs.iter().all(is_plain))
        .then(|| pairs.iter().map(|[text, _]| *text).collect())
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
