//! Whether inline code prints what it reads.
//!
//! Code that reads a key mostly uses it, and prints something else. So a secret counts as printed
//! only if a printing statement has the expression that reads it, or a name that was given its
//! value with nothing but reading and parsing in between. Statements are told apart by lines and
//! semicolons, which works alike for Python, JavaScript, Ruby, Perl and PHP.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::names::is_among;

/// Words that may stand between a name and the secret that it is given.
const PASSING: &str = "open io fs require File Path pathlib os path json JSON yaml load loads parse \
    safe_load dict list str String sorted enumerate Object entries values await readFileSync \
    readFile read readlines file_get_contents dotenv dotenv_values expanduser home join node in of";

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Each expression in `code` that reads the environment, with the name of its variable if it has one.
pub(super) fn environment_reads(code: &str) -> Vec<(&str, Option<&str>)> {
    static READ: LazyLock<Regex> = LazyLock::new(|| {
        let name = r#"(?:(?:\.get|\.fetch)?[\[({]\s*\\?["']?|\.)([A-Z_][A-Z0-9_]+)\b"#;
        compiled(&format!(
            r"\b(?:environ|getenv|(?:process|Deno|Bun)\.env|_?ENV(?:IRON)?)\b(?:{name})?"
        ))
    });
    if !code.contains("env") && !code.contains("ENV") {
        return Vec::new();
    }
    let reads = READ.captures_iter(code);
    reads
        .filter_map(|it| Some((it.get(0)?.as_str(), it.get(1).map(|name| name.as_str()))))
        .collect()
}

/// Whether `code` prints the value of `expression`, which is a part of it.
pub(super) fn prints(code: &str, expression: &str) -> bool {
    static PRINT: LazyLock<Regex> = LazyLock::new(|| {
        compiled(
            r"\b(?:p?print[f_r]*|puts|say|echo|var_dump|console\.\w+|stdout\.write)\b|^\s*pp? ",
        )
    });
    static BINDING: LazyLock<Regex> = LazyLock::new(|| {
        compiled(concat!(
            r"\bfor\W+(?:\w+\W+)*?(\w+)\]?\s+((?:in|of)\s.*)|\bwith\s(.*)\sas\s+(\w+)",
            r"|^\s*(?:const |let |var |my )?[$@]?(\w+)\s*=([^=].*)"
        ))
    });
    // Python's long strings hold text to be written, often other code.
    let code: String =
        code.split("\"\"\"").step_by(2).flat_map(|it| it.split("'''").step_by(2)).collect();
    let (mut holders, statements) = (vec![expression], code.split(['\n', ';']));
    for statement in statements.clone() {
        for found in BINDING.captures_iter(statement) {
            let part = |places: [usize; 3]| places.iter().find_map(|at| found.get(*at));
            let (Some(name), Some(value)) = (part([1, 4, 5]), part([2, 3, 6])) else { continue };
            let is_passed = |before: &str| {
                let outside_strings = before.split(['"', '\'']).step_by(2);
                let mut words = outside_strings.flat_map(|it| it.split(|c| !is_in_name(c)));
                words.all(|word| word.len() < 2 || is_among(word, PASSING))
            };
            if holders.iter().any(|holder| uses(value.as_str(), holder).any(is_passed)) {
                holders.push(name.as_str());
            }
        }
    }
    let mut printed = statements.filter_map(|it| Some(&it[PRINT.find(it)?.end()..]));
    printed.any(|text| holders.iter().any(|holder| uses(text, holder).next().is_some()))
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// What precedes each use of the value of `holder` in `text`. To measure or test it is no use.
fn uses<'a>(text: &'a str, holder: &'a str) -> impl Iterator<Item = &'a str> {
    const BEFORE: &[&str] = &[
        "len(", "bool(", "Boolean(", "keys(", "keys %", "!", "if ", "' in ", "\" in ", "list(",
        "sorted(",
    ];
    const AFTER: &[&str] = &[
        ".keys",
        ".length",
        ".count",
        ".key?",
        ".split('=')[0]",
        ".split(\"=\")[0]",
        "[:",
        ".slice(0",
        "?",
        "is ",
        "==",
        "!=",
        "=",
        ":",
    ];
    text.match_indices(holder).filter_map(move |(at, _)| {
        let (before, after) = (&text[..at], &text[at + holder.len()..]);
        let is_whole = !before.ends_with(is_in_name) && !after.starts_with(is_in_name);
        // `process.env.HOME` is another expression than `process.env`.
        let is_narrowed = environment_reads(&text[at..]).first().is_some_and(|(read, name)| {
            text[at..].starts_with(read) && name.is_some() && *read != holder
        });
        let (start, rest) =
            (before.trim_end_matches("os."), after.trim_start_matches(['"', '\'', ')', ']', ' ']));
        let is_tested = BEFORE.iter().any(|it| start.ends_with(it)) && !rest.starts_with(".items")
            || AFTER.iter().any(|it| rest.starts_with(it))
                && !rest.starts_with("??")
                && rest != ":";
        // A loop over Python's `os.environ` gets only the names.
        let is_listed = holder == "environ"
            && (start.ends_with("in ") || start.ends_with("join("))
            && !rest.starts_with(['.', '[']);
        (is_whole && !is_narrowed && !is_tested && !is_listed).then_some(before)
    })
}
