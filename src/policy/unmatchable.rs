//! Finding a rule whose keys cannot all hold at once.

use super::Decision;
use super::rule::Rule;
use crate::platform::is_written_as_path;
use crate::query::{Pattern, main_name};

/// What can never match, and why.
pub(super) enum Unmatchable {
    All(&'static str),
    /// One of the rule's several patterns.
    Part(String, &'static str),
}

pub(super) fn unmatchable(rule: &Rule) -> Option<Unmatchable> {
    // `mcp__workspace__bash`, the shell of Claude's desktop app, is the one MCP tool that is read.
    let is_opaque = |glob: &str| glob.starts_with("mcp__") && !glob.starts_with("mcp__w");
    let is_for_mcp = !rule.tool.is_empty() && rule.tool.iter().all(|it| is_opaque(it));
    if is_for_mcp && !rule.is_on_tool_alone() {
        let why = "cmdscan sees only the name of an MCP tool, and not its arguments";
        return Some(Unmatchable::All(why));
    }
    if rule.has_paths() && !rule.tag.is_empty() && rule.branch.is_empty() {
        return Some(Unmatchable::All("`tag` applies only to a push, and a push touches no file"));
    }
    let mut refs = rule.branch.iter().chain(&rule.tag);
    // The refs of a push match by their full names too.
    let may_be_push =
        !rule.has_paths() && (rule.patterns.is_empty() || rule.patterns.iter().any(may_push));
    if rule.has_refs()
        && !may_be_push
        && refs.all(|it| it.starts_with("refs/heads/") || it.starts_with("refs/tags/"))
    {
        return Some(Unmatchable::All("a branch or a tag goes by its short name, without `refs/`"));
    }
    let any = (!rule.names_commands()).then(Pattern::any);
    let of_patterns =
        rule.patterns.iter().chain(&any).map(|it| (it.to_string(), of_pattern(rule, it)));
    let of_texts = rule.text.iter().map(|glob| {
        let program =
            glob.split(' ').next().filter(|name| !name.contains(['*', '?', '[', '/', '=']));
        (glob.to_string(), program.and_then(|name| of_program(rule, main_name(name))))
    });
    let all: Vec<_> = of_patterns.chain(of_texts).collect();
    let (pattern, why) = all.iter().find_map(|(pattern, why)| Some((pattern, (*why)?)))?;
    Some(match all.iter().all(|(_, why)| why.is_some()) {
        true => Unmatchable::All(why),
        false => Unmatchable::Part(pattern.clone(), why),
    })
}

fn of_pattern(rule: &Rule, pattern: &Pattern) -> Option<&'static str> {
    if rule.unless.iter().any(|unless| unless.covers(pattern)) {
        return Some("`unless` excludes every command that it matches");
    }
    of_program(rule, pattern.program()?).or_else(|| {
        let needs_push = !rule.tag.is_empty() && rule.branch.is_empty();
        let names_remotes = !rule.has_paths()
            && !rule.repo.is_empty()
            && !rule.repo.iter().any(|name| is_written_as_path(name));
        match !may_push(pattern) && pattern.program() == Some("git") {
            true if needs_push => Some("`tag` applies only to a push, and the rule matches no push"),
            true if names_remotes => Some(
                "a URL or `owner/name` in `repo` is where a push goes; for other git commands, give \
                 the repository's path",
            ),
            _ => None,
        }
    })
}

fn may_push(pattern: &Pattern) -> bool {
    const PUSHING: [&str; 4] = ["push", "send-pack", "http-push", "subtree"];
    let subcommand = pattern.subcommand().map(|word| word.marked());
    subcommand.is_none_or(|name| name.contains(['*', '?', '[']) || PUSHING.contains(&name))
}

fn of_program(rule: &Rule, program: &str) -> Option<&'static str> {
    match program {
        // With paths, `repo` and `branch` are about the file, whichever program touches it.
        _ if rule.has_paths() && rule.decision != Decision::Allow => None,
        "git" => None,
        "gh" if !rule.has_refs() => None,
        _ if rule.has_paths() && rule.has_git_filters() => {
            Some("allow the command in one rule, and the files of that checkout in another")
        }
        _ if rule.has_refs() => Some("`branch` and `tag` apply only to git commands and to files"),
        _ if !rule.repo.is_empty() => {
            Some("`repo` applies only to git and gh commands and to files")
        }
        _ => None,
    }
}
