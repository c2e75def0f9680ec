//! Indexes the list of credential files for `src/classes/secret/tables.rs`.

use std::error::Error;
use std::fs;

pub const FILE: &str = "src/classes/secret/files.txt";

/// The statics `TEXT`, `LINES` and `LAST_BYTES`. A `Line` holds ranges of `TEXT`. `LAST_BYTES` has
/// one byte for each line: the last of the names that it matches, or `*` for any.
///
/// Also the function `has_outline`, which tests a name against the start and the end of the last
/// part of each line that is more than wildcards.
pub fn source() -> Result<String, Box<dyn Error>> {
    let (list, mut text, mut lines) = (fs::read_to_string(FILE)?, String::new(), String::new());
    let (mut files, mut last_bytes) = ("Dedicated", String::new());
    let mut outlines = std::collections::BTreeSet::new();
    for glob in list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match glob {
            "[if they hold a secret]" => files = "All",
            "[except]" => files = "Dedicated",
            _ => {
                let at = text.len();
                text += glob;
                let range = |part: &str| {
                    let start = at + glob.find(part).unwrap_or_default();
                    format!("Text({start}, {})", start + part.len())
                };
                let name = glob.trim_matches(['!', '/']).rsplit('/').next().unwrap_or(glob);
                let start = name.split('*').next().unwrap_or_default();
                let end = name.rsplit('*').next().unwrap_or_default();
                let plain = glob.split(['*', '/', '!']).max_by_key(|part| part.len());
                let mut parts = glob.rsplit('/').filter(|_| !glob.starts_with('!'));
                outlines.extend(parts.find(|it| !it.trim_matches('*').is_empty()).map(outline));
                last_bytes.extend(name.chars().next_back());
                let [glob, start, end, plain] =
                    [glob, start, end, plain.unwrap_or_default()].map(range);
                lines += &format!(
                    "Line {{ glob: {glob}, files: Files::{files}, start: {start}, end: {end}, \
                     plain: {plain} }},\n"
                );
            }
        }
    }
    let outlines = Vec::from_iter(outlines).join(" | ");
    Ok(format!(
        "static TEXT: &str = {text:?};\nstatic LINES: &[Line] = &[{lines}];\n\
         static LAST_BYTES: &str = {last_bytes:?};\n\
         #[allow(unreachable_patterns)]\n\
         fn has_outline(name: &[u8]) -> bool {{ matches!(name, {outlines}) }}\n"
    ))
}

/// The slice pattern for what precedes the first `*` of `glob` and what follows the last.
fn outline(glob: &str) -> String {
    let bytes = |text: &str| text.bytes().map(|byte| format!("{byte}, ")).collect::<String>();
    match glob.split_once('*').zip(glob.rsplit_once('*')) {
        Some(((start, _), (_, end))) => format!("[{}.., {}]", bytes(start), bytes(end)),
        None => format!("[{}]", bytes(glob)),
    }
}
