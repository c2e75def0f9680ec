//! The scripts of `sed`, `awk` and their like, and the files that they name.

use smallvec::SmallVec;

use super::sed;
use super::tool::Language;
use crate::options::Parsed;
use crate::programs::effect::Access;
use crate::word::Word;

type Words<'a> = SmallVec<[&'a Word; 4]>;

/// A filter's scripts, and its input files.
pub(super) fn sort<'a>(language: Language, args: &'a Parsed) -> (Words<'a>, Words<'a>) {
    let mut operands = &args.operands[..];
    let first = operands.first().map_or("", |word| word.marked());
    let is_no_file = match language {
        // BSD's `-i` takes the suffix as the next word: `sed -i '' s/a/b/ file`.
        Language::Sed => {
            let is_suffix =
                matches!(first, "" | ".bak" | ".orig" | ".old" | ".tmp" | ".backup" | "~");
            // GNU's `-l` takes a line length, and BSD's nothing.
            let is_length = first.parse::<u32>().is_ok() && args.has("-l");
            is_length
                || is_suffix
                    && operands.len() > 1
                    && args.with_role("edit").any(|given| given.value.is_none())
        }
        Language::Yq => matches!(first, "e" | "eval" | "ea" | "eval-all"),
        Language::Awk | Language::Jq => false,
    };
    operands = &operands[usize::from(is_no_file)..];
    let mut scripts: Words =
        args.with_role("given").filter_map(|given| given.value.as_ref()).collect();
    let is_given = args.has_role("given") || args.has_role("file");
    // With one operand, yq takes it for a file if there is one.
    if let Some((script, rest)) = operands.split_first().filter(|_| !is_given)
        && !(language == Language::Yq && rest.is_empty())
    {
        scripts.push(script);
        operands = rest;
    }
    let is_assignment = |word: &Word| {
        word.prefix().split_once('=').is_some_and(|(name, _)| !name.contains(['/', '.']))
    };
    let files =
        operands.iter().copied().filter(|word| language != Language::Awk || !is_assignment(word));
    (scripts, files.collect())
}

pub(super) fn is_in_place(args: &Parsed) -> bool {
    args.has_role("edit")
        || args.values("--include").any(|name| name.prefix().starts_with("inplace"))
}

/// Whether a filter may write a file. It is quick for the common scripts that do not.
pub(super) fn may_write(language: Language, args: &Parsed) -> bool {
    let writes = |script: &&Word| {
        script.marked().contains(['w', 'W', '>'])
            && files(language, script).iter().any(|(access, _)| *access == Access::Write)
    };
    is_in_place(args) || sort(language, args).0.iter().any(writes)
}

/// The files that `script` itself names.
pub(super) fn files(language: Language, script: &Word) -> Vec<(Access, Word)> {
    match language {
        Language::Sed => sed_files(script),
        Language::Awk => awk_files(script),
        Language::Jq | Language::Yq => Vec::new(),
    }
}

/// Where the text that starts at `at` ends: just after the next `delimiter` that is not escaped.
fn after_delimiter(text: &[u8], mut at: usize, delimiter: u8) -> usize {
    while let Some(&byte) = text.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        if byte == delimiter {
            break;
        }
    }
    at.min(text.len())
}

fn sed_files(script: &Word) -> Vec<(Access, Word)> {
    let file = |command| match command {
        sed::Command::Read(path) => Some((Access::Read, path)),
        sed::Command::Write(path) => Some((Access::Write, path)),
        sed::Command::Run(_) | sed::Command::RunInput => None,
    };
    sed::commands(script).into_iter().filter_map(file).collect()
}

/// The files of `print > "file"` and `getline < "file"`. A name that is worked out has a hole.
fn awk_files(script: &Word) -> Vec<(Access, Word)> {
    let (text, mut files, mut at) = (script.marked().as_bytes(), Vec::new(), 0);
    // The sign that would redirect the statement so far, and how many brackets are open in it.
    let (mut sign, mut depth) = (None, 0usize);
    let mut expects_value = true;
    while let Some(&byte) = text.get(at) {
        let rest = &text[at..];
        at += 1;
        match byte {
            b'"' => at = after_delimiter(text, at, b'"'),
            b'/' if expects_value => at = after_delimiter(text, at, b'/'),
            b';' | b'\n' | b'{' | b'}' => sign = None,
            b'(' | b'[' => depth += 1,
            b')' | b']' if depth == 0 => sign = None,
            b')' | b']' => depth -= 1,
            b'p' if rest.starts_with(b"print") => (sign, depth) = (Some(b'>'), 0),
            b'g' if rest.starts_with(b"getline") => (sign, depth) = (Some(b'<'), 0),
            _ if sign == Some(byte) && depth == 0 => {
                at += text[at..].iter().take_while(|byte| b"> \t(".contains(byte)).count();
                let access = if byte == b'<' { Access::Read } else { Access::Write };
                files.push((access, awk_name(script, at)));
                sign = None;
            }
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            expects_value = !(byte.is_ascii_alphanumeric() || b")]\"_".contains(&byte));
        }
    }
    files
}

/// The name that the expression at `at` gives.
fn awk_name(script: &Word, at: usize) -> Word {
    let (text, computed) =
        (script.marked().as_bytes(), || Word::unknown("a name that awk works out"));
    let end = after_delimiter(text, at + 1, b'"');
    if text.get(at) != Some(&b'"') || end < at + 2 || text[end - 1] != b'"' {
        return computed();
    }
    let literal = script.slice(at + 1..end - 1);
    let is_whole = text[end..].trim_ascii_start().first().is_none_or(|next| b";})>".contains(next))
        || text.get(end) == Some(&b'\n');
    if is_whole { literal } else { literal.then(computed()) }
}
