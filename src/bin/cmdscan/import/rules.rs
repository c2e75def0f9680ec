//! Claude Code's permission rules, written again as a policy.
//!
//! Where a translation cannot be exact, a deny or an ask covers more than before, and an allow less.

use std::fmt::Write;
use std::path::Path;

use cmdscan::hook::Host;
use cmdscan::policy::Decision;
use cmdscan::{Answer, Context, Query, escape_glob, literal_glob, printable};
use serde_json::Value;

/// The policy that the `permissions` of a Claude Code settings file amount to.
pub struct Import {
    /// The text of the policy. Its last comments repeat [`Import::left_out`].
    pub policy: String,
    /// Each rule that could not be carried over, and why, on one line.
    pub left_out: Vec<String>,
}

/// A rule's keys, other than its name, decision and reason.
type Fields = Vec<(&'static str, Vec<String>)>;

struct Rule<'a> {
    name: &'a str,
    fields: Fields,
}

/// Translates `settings`, the text of the settings file at the absolute path `file`.
pub fn translate(settings: &str, file: &Path, context: &Context) -> Result<Import, String> {
    let broken = |cause: String| format!("{}{cause}", file.display());
    let settings: Value = serde_json::from_str(settings.trim_start_matches('\u{feff}'))
        .map_err(|error| broken(format!(":{}: not valid JSON: {error}", error.line())))?;
    let permissions = settings.get("permissions").and_then(Value::as_object);
    let permissions = permissions.ok_or_else(|| broken(": it has no `permissions`".into()))?;

    let mut policy =
        String::from("# Made by `cmdscan import` from Claude Code's permission rules.\n");
    let mut left_out = Vec::new();
    let root = root_of(file, context);
    for decision in [Decision::Deny, Decision::Ask, Decision::Allow] {
        let Some(rules) = permissions.get(decision.code()) else { continue };
        let not_a_list = || broken(format!(": `permissions.{decision}` is not a list"));
        let mut translated = Vec::new();
        for rule in rules.as_array().ok_or_else(not_a_list)? {
            let text = rule.as_str().ok_or("it is not text");
            if let Err(why) =
                text.and_then(|text| translate_rule(text.trim(), decision, &root, &mut translated))
            {
                let shown = rule.as_str().map_or_else(|| rule.to_string(), String::from);
                left_out.push(format!("{decision} {}: {why}", printable(&shown)));
            }
        }
        if decision == Decision::Allow && !translated.is_empty() {
            policy += "\n# In a project's .cmdscan.toml, an allow counts only after `cmdscan trust`.\n\
                       # In the user's policy, it holds for every project.\n";
        }
        for Rule { name, fields } in translated {
            policy += &format!("\n[[rule]]\n{}", line("name", &[name]));
            policy.extend(fields.iter().map(|(key, values)| line(key, values)));
            policy += &line("decision", &[decision.code()]);
            if decision != Decision::Allow {
                policy += &line(
                    "reason",
                    &[format!("The user listed this under `{decision}` in their permissions.")],
                );
            }
        }
    }
    if !left_out.is_empty() {
        policy += "\n# Not carried over, so keep these in the settings file:\n";
        left_out.iter().for_each(|rule| _ = writeln!(policy, "#   {rule}"));
    }
    Ok(Import { policy, left_out })
}

/// `key = "value"` and a new line, with a list unless there is one value.
fn line(key: &str, values: &[impl AsRef<str>]) -> String {
    match Vec::from_iter(values.iter().map(|value| toml::Value::from(value.as_ref()))).as_slice() {
        [value] => format!("{key} = {value}\n"),
        values => format!("{key} = {}\n", toml::Value::Array(values.into())),
    }
}

/// What a path with one leading slash starts from, which depends on where the settings are.
fn root_of(file: &Path, context: &Context) -> String {
    let folder = file.parent().unwrap_or(file);
    let is_users =
        Host::Claude.user_settings_file(context).is_some_and(|it| it.parent() == Some(folder));
    if folder.ends_with(".claude") && !is_users {
        "$PROJECT".into()
    } else {
        literal_glob(folder).trim_end_matches('/').into()
    }
}

/// Adds `rule` to `rules`, or says why it cannot be.
fn translate_rule<'a>(
    rule: &'a str,
    decision: Decision,
    root: &str,
    rules: &mut Vec<Rule<'a>>,
) -> Result<(), &'static str> {
    let (tool, inside) = match rule.split_once('(') {
        Some((tool, rest)) => (tool, rest.strip_suffix(')').ok_or("its bracket is not closed")?),
        None => (rule, "*"),
    };
    let inside = inside.replace(r"\(", "(").replace(r"\)", ")");
    let fields = match (tool, inside.trim()) {
        ("", _) | (_, "") => return Err("it is empty"),
        ("Bash", "*") => vec![("match", vec!["*".into()])],
        ("Bash", command) => command_fields(command, decision)?,
        (_, "*") => vec![("tool", tool_names(tool, decision)?)],
        ("Read" | "Edit", path) if path.starts_with('!') => return exempt(tool, path, rules),
        ("Read" | "Edit", path) => {
            let paths = vec![path_glob(path, decision, root)?];
            match (tool, decision) {
                ("Edit", _) => vec![("writes", paths)],
                (_, Decision::Deny) => vec![("reads", paths.clone()), ("writes", paths)],
                _ => vec![("reads", paths)],
            }
        }
        ("Write" | "MultiEdit" | "NotebookEdit", _) => {
            return Err("Claude Code never matches a path on this tool; write it as Edit(…)");
        }
        ("Glob" | "Grep", _) => {
            return Err("Claude Code never matches a path on this tool; write it as Read(…)");
        }
        _ => return Err("cmdscan judges this tool by its name alone"),
    };
    rules.push(Rule { name: rule, fields });
    Ok(())
}

/// The `tool` globs for a rule that names only a tool. `mcp__github` stands for all its tools.
fn tool_names(tool: &str, decision: Decision) -> Result<Vec<String>, &'static str> {
    let server = tool.strip_prefix("mcp__").map(|rest| rest.split("__").next().unwrap_or(rest));
    if !tool.chars().all(|c| c.is_alphanumeric() || "_-.*".contains(c)) {
        return Err("it is not the name of a tool");
    }
    if decision == Decision::Allow && server.unwrap_or(tool).contains('*') {
        return Err("a wildcard may allow only the tools of one MCP server");
    }
    Ok(match server {
        Some(server) if tool.len() == "mcp__".len() + server.len() => vec![format!("{tool}__*")],
        _ if tool == "Edit" => {
            ["Edit", "MultiEdit", "Write", "NotebookEdit"].map(String::from).into()
        }
        _ => vec![tool.into()],
    })
}

/// The keys for `Bash(rule)`: a `text` that matches as Claude Code does, a `match` that also sees
/// other spellings of a denied command, or both.
fn command_fields(rule: &str, decision: Decision) -> Result<Fields, &'static str> {
    let is_parameter = rule.split_once(':').is_some_and(|(name, value)| match name.trim() {
        "command" | "timeout" => value != "*",
        name => {
            ["description", "run_in_background", "dangerouslyDisableSandbox", "allowed_domains"]
                .contains(&name)
        }
    });
    if is_parameter {
        return Err("it is about a parameter of the tool, not about a command");
    }
    if rule.contains(|c: char| !c.is_ascii() && c.is_whitespace() || c == '\u{200b}') {
        return Err("it has whitespace other than a plain space, so it never matches");
    }
    let mut unquoted = rule.split(['"', '\'']).step_by(2);
    if unquoted.any(|text| text.contains(['|', ';', '\n', '>', '<']) || text.contains("&&")) {
        return Err("it spans several commands or a redirection, and a rule is about one command");
    }
    let rule = rule.strip_suffix(":*").map_or_else(|| rule.into(), |prefix| format!("{prefix} *"));
    let prefix = rule.strip_suffix(" *").filter(|prefix| !prefix.contains('*'));
    let glob = |text: &str| text.split('*').map(escape_glob).collect::<Vec<_>>().join("*");
    let text = ("text", prefix.into_iter().chain([rule.as_str()]).map(glob).collect());
    let Some(pattern) = pattern_for(&rule).filter(|_| decision != Decision::Allow) else {
        return Ok(vec![text]);
    };
    // The `text` can go only if the pattern is seen to match the command that the rule spells.
    let sample = cmdscan::scan(&rule.replace('*', "x"), &Context::text_only());
    let is_whole = pattern == prefix.unwrap_or(&rule)
        && !pattern.contains('*')
        && Query::parse(&pattern).is_ok_and(|query| sample.find(&query).answer() == Answer::Yes);
    Ok([("match", vec![pattern])].into_iter().chain((!is_whole).then_some(text)).collect())
}

/// The pattern for the command that `rule` spells, so that other spellings of it match too.
fn pattern_for(rule: &str) -> Option<String> {
    let words: Vec<_> = rule.split_whitespace().collect();
    let is_vague = match words[..] {
        // As a pattern, `env` alone would be every use of it.
        [] | [_] | [_, "*", _, ..] => true,
        [program, ..] => program.contains(['*', '=', '/']) || rule.contains(['?', '[', '$', '~']),
    };
    let without_stars = words.into_iter().filter(|word| *word != "*").map(|word| {
        let bare = word.trim_matches('*');
        let is_name = bare.starts_with('-') || bare.chars().all(char::is_alphabetic);
        if is_name && (bare.starts_with('-') || word.starts_with(bare)) { bare } else { word }
    });
    let pattern = without_stars.collect::<Vec<_>>().join(" ");
    (!is_vague && Query::parse(&pattern).is_ok()).then_some(pattern)
}

/// The glob for a path rule. In a deny or an ask, `name` and `name/**` match at any depth.
fn path_glob(path: &str, decision: Decision, root: &str) -> Result<String, &'static str> {
    if path.split('/').any(|segment| segment == "..") {
        return Err("a path with `..` never matches; write it from the root, as //path");
    }
    let relative = path.strip_prefix("./").unwrap_or(path);
    let is_name = |name: &str| !name.trim_end_matches('/').contains('/');
    let stops = decision != Decision::Allow;
    Ok(match path {
        _ if path.starts_with("//") || path.starts_with("~/") => path.into(),
        _ if path.starts_with('/') => format!("{root}{path}"),
        "." | "./" => "$PROJECT/**".into(),
        _ if stops && is_name(relative) && !relative.starts_with(['*', '!']) => relative.into(),
        _ if is_name(path)
            || stops && is_name(relative.strip_suffix("/**").unwrap_or(relative)) =>
        {
            format!("$PROJECT/**/{relative}")
        }
        _ => format!("$PROJECT/{relative}"),
    })
}

/// `!path` takes paths out of the earlier rules for `tool` that have no anchor.
fn exempt(tool: &str, path: &str, rules: &mut [Rule]) -> Result<(), &'static str> {
    let exception = format!("!{}", path_glob(&path[1..], Decision::Deny, "$PROJECT")?);
    let mut found = Err("it is an exception, but no rule with a relative path comes before it");
    for rule in rules {
        let inside = rule.name.strip_prefix(tool).and_then(|rest| rest.strip_prefix('('));
        if inside.is_some_and(|path| !path.starts_with(['/', '~'])) {
            for (_, paths) in rule.fields.iter_mut().filter(|(key, _)| *key != "tool") {
                paths.push(exception.clone());
                found = Ok(());
            }
        }
    }
    found
}
