//! opencode has no hooks in its settings. There, a plugin that `install` writes runs the hook.

use serde_json::{Value, json};

use super::hosts::TIMEOUT_SECONDS;

const TEMPLATE: &str = include_str!("opencode.js");
const MARK: &str = "cmdscan's plugin for opencode.";
const COMMAND: &str = "const COMMAND = ";

/// The plugin that runs `argv`.
pub fn text(argv: &[String]) -> String {
    TEMPLATE.replacen(&format!("{COMMAND}[]"), &format!("{COMMAND}{}", json!(argv)), 1)
}

/// Whether `install` wrote `file`, whatever has been done to it since.
pub fn is_ours(file: &str) -> bool {
    file.contains(MARK)
}

/// The settings that the plugin `file` amounts to, in the form that the other hosts have.
pub fn as_settings(file: &str) -> Result<Value, String> {
    let line = file.lines().find_map(|line| line.strip_prefix(COMMAND)?.strip_suffix(';'));
    let argv: Vec<String> = line.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
    let (program, args) =
        argv.split_first().ok_or("it names no command, as cmdscan's plugin does")?;
    let is_edited = file.trim_start_matches('\u{feff}').lines().ne(text(&argv).lines());
    let handler = json!({"command": program, "args": args, "timeout": TIMEOUT_SECONDS});
    Ok(json!({"hooks": {"tool.execute.before": [handler]}, "edited": is_edited}))
}
