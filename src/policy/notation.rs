//! Values that are written in another tool's notation, and so load but match nothing.

use super::rule::Rule;
use crate::query::Pattern;

/// Each text completes a sentence that starts with the name of `rule`.
pub(super) fn mistakes(rule: &Rule) -> Vec<String> {
    let paths = rule.path_filters().flat_map(|filter| rule.filter(filter));
    let paths = paths.map(|it| (it.to_string(), in_path(it)));
    let patterns = rule.patterns.iter().chain(&rule.unless).map(Pattern::to_string);
    let patterns = patterns.map(|it| (it.clone(), in_pattern(&it)));
    let refs = rule.branch.iter().chain(&rule.tag).map(|it| (it.to_string(), in_ref(it)));
    let tools = rule.tool.iter().map(|it| (it.to_string(), in_tool(it, rule)));
    let all = paths.chain(patterns).chain(refs).chain(tools);
    all.filter_map(|(value, advice)| Some(format!("takes `{value}` literally; {}", advice?)))
        .collect()
}

fn in_path(glob: &str) -> Option<&'static str> {
    match glob.trim_start_matches('!') {
        glob if glob.starts_with('$') => {
            Some("write `~` for your home, and `$PROJECT` for the project")
        }
        glob if glob.split_once('{').is_some_and(|(_, rest)| rest.contains(',')) => {
            Some("write a list, with one glob for each choice in the braces")
        }
        _ => None,
    }
}

fn in_pattern(pattern: &str) -> Option<&'static str> {
    let text = pattern.replace('\'', "");
    let program = text.split(' ').next().unwrap_or("");
    if program.contains('=') {
        Some("leave out the assignment, or use `text` to match the command as it is typed")
    } else if matches!(program, "DROP" | "TRUNCATE" | "DELETE") {
        Some("for SQL, match `@destroy:database`")
    } else if pattern.contains(", ") && !pattern.contains(['\'', '"']) {
        Some("write a list, with one command in each value")
    } else if text.ends_with(":*") {
        Some("leave out Claude Code's `:*`, since more words may always follow")
    } else if text.starts_with('^') || text.contains(r"\s") || text.contains(r"\b") {
        Some("write the command itself, and not a regular expression")
    } else {
        None
    }
}

fn in_ref(glob: &str) -> Option<&'static str> {
    if glob.contains([',', '|']) {
        Some("write a list, with one name in each value")
    } else if glob.starts_with("origin/") || glob.starts_with("upstream/") {
        Some("leave out the remote, and choose that with `repo`")
    } else {
        None
    }
}

fn in_tool(glob: &str, rule: &Rule) -> Option<&'static str> {
    if glob.contains('(') {
        return Some(
            "name only the tool here, and put the command in `match` or the path in `reads` or `writes`",
        );
    }
    let lacks_claudes = glob == "bash" && rule.tool.iter().all(|it| it != "Bash");
    lacks_claudes.then_some("Claude Code and Codex call their shell tool `Bash`")
}
