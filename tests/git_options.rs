//! Holds the tables of git's commands and options against the installed git's own lists.
//!
//! The tables were written for git 2.47. A newer git may have commands and options that they lack,
//! and an older one may lack some of theirs. Where both have an option they must agree, because a
//! wrong guess about its value shifts every word after it.

#![allow(dead_code)]

#[path = "../src/options/spec.rs"]
mod spec;
mod support;

use std::collections::HashMap;

use spec::{Spec, Takes};
use support::{Fixture, run};
use toml::Value;

const TABLE_VERSION: (u32, u32) = (2, 47);

const VERBS: [(&str, &str); 5] = [
    ("stash", "push pop apply drop store"),
    ("remote", "add set-url rename set-head set-branches prune update show get-url"),
    ("worktree", "add remove move prune lock list"),
    ("reflog", "expire delete"),
    ("config", "get set unset list edit"),
];

/// The entries of git's commands and verbs, by name: `stash drop`.
fn entries() -> HashMap<String, Value> {
    let file: toml::Table = include_str!("../registry/git.toml").parse().unwrap();
    let mut entries = HashMap::new();
    for entry in file["program"][0]["subcommand"].as_array().unwrap() {
        let names = entry["name"].as_array().cloned().unwrap_or(vec![entry["name"].clone()]);
        entries.extend(names.iter().map(|name| (name.as_str().unwrap().into(), entry.clone())));
    }
    entries
}

/// The options of `entry`, with those of the entry that it extends.
fn options(entry: &Value, entries: &HashMap<String, Value>) -> String {
    let text = |key| entry.get(key).and_then(Value::as_str).unwrap_or("");
    let extended =
        text("extends").strip_prefix("git ").map(|name| options(&entries[name], entries));
    format!("{} {}", text("options"), extended.unwrap_or_default()).trim().into()
}

struct Installed {
    fixture: Fixture,
    version: (u32, u32),
}

impl Installed {
    fn new() -> Installed {
        let mut git = Installed { fixture: Fixture::empty(), version: (0, 0) };
        git.output(&["init", "-q"]);
        let text = git.output(&["version"]);
        let mut numbers = text.split([' ', '.']).filter_map(|part| part.trim().parse().ok());
        git.version = (numbers.next().unwrap(), numbers.next().unwrap());
        git
    }

    fn output(&self, args: &[&str]) -> String {
        let run = run(self.fixture.command("git").args(args), "");
        run.stdout + &run.stderr
    }

    /// Each option that `--help-all` shows, by each of its names.
    fn options(&self, command: &[&str]) -> Vec<(String, Takes)> {
        let help = self.output(&[command, &["--help-all"]].concat());
        let mut options = Vec::new();
        for line in help.lines().filter_map(|line| line.strip_prefix("    -")) {
            let usage = format!("-{}", line.split("  ").next().unwrap())
                .replace("[no-]", "")
                .replace(", ", ",");
            let (names, value) = usage.split_at(usage.find([' ', '[']).unwrap_or(usage.len()));
            let takes = match value.as_bytes() {
                [b'[', ..] => Takes::AttachedValue,
                [b' ', b'<' | b'(' | b'[' | b'.', ..] => Takes::Value,
                _ => Takes::Nothing,
            };
            options.extend(names.split(',').map(|name| (name.to_owned(), takes)));
        }
        options
    }
}

#[test]
fn every_command_has_an_entry() {
    let git = Installed::new();
    let builtins = git.output(&["--list-cmds=builtins"]);
    assert!(builtins.lines().count() > 100);
    let entries = entries();
    let missing: Vec<_> = builtins.lines().filter(|name| !entries.contains_key(*name)).collect();
    assert!(missing.is_empty() || git.version != TABLE_VERSION, "no entry for {missing:?}");
}

#[test]
fn options_agree_with_git() {
    let git = Installed::new();
    let builtins = git.output(&["--list-cmds=builtins"]);
    let entries = &entries();
    let commands = builtins.lines().filter_map(|name| Some((vec![name], entries.get(name)?)));
    let verbs = VERBS.iter().flat_map(|(name, verbs)| {
        verbs.split(' ').map(move |verb| (vec![*name, verb], &entries[&format!("{name} {verb}")]))
    });
    let (mut errors, mut compared) = (Vec::new(), 0);
    for (command, entry) in commands.chain(verbs) {
        let options = options(entry, entries);
        let traits = entry.get("traits").and_then(Value::as_array);
        let is_complete = traits.is_some_and(|traits| traits.contains(&"all-options".into()));
        // Before git 2.46, `git config` had options in place of verbs.
        if options.is_empty()
            || command[0] == "config" && command.len() == 2 && git.version < (2, 46)
        {
            continue;
        }
        let spec = Spec::git(&options);
        for (name, takes) in git.options(&command) {
            let opposite = name
                .strip_prefix("--no-")
                .map_or(name.replacen("--", "--no-", 1), |rest| format!("--{rest}"));
            match spec.find(&name) {
                Some(listed) if (listed.takes() == Takes::Value) != (takes == Takes::Value) => {
                    errors.push(format!("git {} {name} takes {takes:?}", command.join(" ")))
                }
                Some(_) => compared += 1,
                None if spec.find(&opposite).is_some()
                    || !is_complete
                    || git.version != TABLE_VERSION => {}
                None => errors.push(format!("git {} {name} is missing", command.join(" "))),
            }
        }
    }
    assert!(errors.is_empty(), "{}", errors.join("\n"));
    assert!(compared > 800, "only {compared} options were compared");
}
