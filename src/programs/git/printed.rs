//! The settings that a git command prints, among which may be a URL with a password.

use regex_lite::Regex;

use super::argv::Invocation;
use super::view::{View, on_each_path};
use crate::word::{HOLE, Word};

/// The key and the value of each.
pub(super) fn settings(git: &Invocation) -> Vec<(String, String)> {
    let action =
        matches!(git.name(), Some("config" | "remote" | "ls-remote")).then(|| git.action());
    let Some(action) = action.flatten() else { return Vec::new() };
    let operand = action.operand(0);
    let is_verbose = |word: &Word| word.is("-v") || word.is("--verbose");
    let printed = |view: &View| match (action.name, action.verb()) {
        ("config", _) if action.has_any(&["--name-only", "--file"]) => Vec::new(),
        ("config", "list") => with_keys("", view),
        ("config", "get") => {
            let key = operand.map_or("", Word::marked);
            match action.has_any(&["--get-regexp", "--regexp"]) {
                true => with_keys(key, view),
                // With `--get-urlmatch`, the key may be a whole section.
                false => {
                    let key = regex_lite::escape(key).replace(HOLE, ".*");
                    with_keys(&format!(r"^{key}(\.|$)"), view)
                }
            }
        }
        ("ls-remote", _) if git.rest.iter().any(|word| word.is("--get-url")) => {
            let usual = || view.fetch_remote(&view.head().ok()?, None).ok();
            urls(operand.cloned().or_else(usual), view)
        }
        ("remote", "get-url" | "show") if operand.is_some() => urls(operand.cloned(), view),
        ("remote", _) if !git.rest.is_empty() && git.rest.iter().all(is_verbose) => {
            urls(view.remote_names().unwrap_or_default(), view)
        }
        _ => Vec::new(),
    };
    on_each_path(git, printed).concat()
}

/// The settings whose keys match the regular expression `pattern`, or all if that is not understood.
fn with_keys(pattern: &str, view: &View) -> Vec<(String, String)> {
    let pattern = Regex::new(&format!("(?i){pattern}")).ok();
    let all = view.config().matching("*").flatten();
    all.filter_map(|(setting, value)| Some((setting.key.known()?, value.known()?)))
        .filter(|(key, _)| pattern.as_ref().is_none_or(|it| it.is_match(key)))
        .map(|(key, value)| (key.into(), value.into()))
        .collect()
}

/// The URLs of `remotes`, as `url.BASE.insteadOf` rewrites them.
fn urls(remotes: impl IntoIterator<Item = Word>, view: &View) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for remote in remotes {
        let all = view.push_urls(&remote).into_iter().chain(view.fetch_url(&remote).transpose());
        let known = all.flatten().filter_map(|url| url.known().map(String::from));
        found.extend(known.map(|url| (format!("remote.{remote}.url"), url)));
    }
    found
}
