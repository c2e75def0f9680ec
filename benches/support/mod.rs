//! What the benchmarks share: their inputs, and the floors that they are compared with.

// Each benchmark uses its own part of this.
#![allow(dead_code)]

#[path = "../../tests/support/mod.rs"]
pub mod tests;

use std::hint::black_box;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use cmdscan::policy::Policy;
use cmdscan::{Context, Query};
use serde_json::json;
pub use tests::Fixture;

pub const BINARY: &str = env!("CARGO_BIN_EXE_cmdscan");

/// A push that needs an alias from the user's file, the repository's config, and its refs.
pub const HARD_PUSH: &str = "cd ../app-wt && git p -u origin HEAD";

/// The user's policy that turns on read-only approval.
pub const APPROVAL: &str =
    "[[rule]]\nname = 'read-only'\nmatch = '@read-only'\ndecision = 'allow'\n";

/// The commands of the file that `COMMANDS` names, or else those of the corpus.
pub fn commands() -> Vec<String> {
    tests::corpus::named_commands().unwrap_or_else(tests::corpus::commands)
}

/// Scans each text and asks whether it pushes.
pub fn scan_and_query(texts: &[String], context: &Context) {
    let query = Query::git_push();
    for text in texts {
        black_box(cmdscan::scan(text, context).find(&query).answer());
    }
}

/// Parses each text with tree-sitter-bash alone, which is the floor for every peer built on it.
pub fn bare_parse(texts: &[String]) {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).unwrap();
    for text in texts {
        black_box(parser.parse(text, None));
    }
}

/// Parses each text with rable, the fastest bash parser in Rust.
pub fn rable_parse(texts: &[String]) {
    texts.iter().for_each(|text| drop(black_box(rable::parse(text, false))));
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

pub fn median(times: impl IntoIterator<Item = f64>) -> f64 {
    let mut times = Vec::from_iter(times);
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

pub fn heredoc() -> String {
    (tests::shapes::SHAPES[0].make)(1 << 20)
}

/// A policy as a team would grow it: a few rules on git, and the rest spread over other tools.
pub fn policy_text(rules: usize) -> String {
    const COMMON: [&str; 10] = [
        "git push --force",
        "git commit --no-verify",
        "git reset --hard",
        "git clean --force",
        "gh pr merge",
        "rm -r -f",
        "kubectl delete",
        "terraform destroy",
        "npm publish",
        "docker system prune",
    ];
    const TOOLS: [&str; 8] =
        ["kubectl", "helm", "aws", "gcloud", "docker", "systemctl", "deployctl", "dbtool"];
    let rule = |number: usize| {
        let pattern = COMMON.get(number).map_or_else(
            || format!("{} action{number}", TOOLS[number % TOOLS.len()]),
            |&pattern| pattern.into(),
        );
        format!(
            "[[rule]]\nname = \"rule-{number}\"\nmatch = \"{pattern}\"\ndecision = \"deny\"\nreason = \"It is not allowed here.\"\n\n"
        )
    };
    (0..rules).map(rule).collect()
}

pub fn policy(rules: usize, fixture: &Fixture) -> Policy {
    Policy::parse(&policy_text(rules), "policy.toml".as_ref(), &fixture.app(), &fixture.context())
        .unwrap()
}

/// What Claude Code sends before it runs `command`.
pub fn payload(command: &str, directory: &Path) -> Vec<u8> {
    let payload = json!({
        "session_id": "0", "transcript_path": "/dev/null", "cwd": directory, "permission_mode": "default",
        "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": "0",
    });
    payload.to_string().into_bytes()
}

/// Runs a process as a host does: the payload through a pipe, and the answer read to its end.
pub fn run(command: &mut Command, stdin: &[u8]) -> Vec<u8> {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(stdin).unwrap();
    child.wait_with_output().unwrap().stdout
}
