//! `cmdscan doctor`.
#![cfg(feature = "cli")]

mod hosts;
mod support;

use hosts::{BINARY, HOSTS, read_json, with};
use serde_json::{Value, json};
use support::Fixture;

const SETTINGS: &str = ".claude/settings.json";

fn installed(host: &str) -> Fixture {
    let fixture = Fixture::empty();
    assert_eq!(fixture.cmdscan(&["install", "--host", host], "").code, Some(0));
    fixture
}

/// Changes the members of the installed object at `pointer`. A `null` takes one out.
fn change(fixture: &Fixture, pointer: &str, members: Value) {
    let mut settings = read_json(fixture.app().join(SETTINGS));
    let object = settings.pointer_mut(pointer).unwrap();
    *object = with(object.take(), members);
    object.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    fixture.write(SETTINGS, settings.to_string());
}

fn assert_problem(fixture: &Fixture, host: &str, expected: &str) {
    let run = fixture.cmdscan(&["doctor", "--host", host], "");
    let mut problems = run.stdout.lines().filter(|line| line.trim_start().starts_with("problem"));
    assert!(problems.any(|line| line.contains(expected)), "no {expected:?} in {}", run.stdout);
    assert_eq!(run.code, Some(1));
}

#[test]
fn install_then_doctor_proves_the_guard() {
    for host in HOSTS {
        let fixture = Fixture::with_repositories();
        assert_problem(&fixture, host, "not registered");
        fixture.cmdscan(&["install", "--host", host], "");
        let run = fixture.cmdscan(&["doctor", "--host", host], "");
        assert_eq!(run.code, Some(0), "{run:?}");
        let tells_subagents = host != "gemini";
        assert_eq!(
            run.stdout.contains("subagent git push --dry-run: deny"),
            tells_subagents,
            "{run:?}"
        );
        assert!(run.stdout.contains("lead     git push --dry-run: no opinion"), "{run:?}");
        assert!(run.stdout.contains("folder trust") && !run.stdout.contains("warning"), "{run:?}");
        assert!(host != "claude" || run.stdout.contains("teammates in separate processes"));
        assert!(!fixture.home().join(".local/state").exists(), "probes are not logged");
    }
}

#[test]
fn errors_in_the_registration_are_found() {
    let (group, handler) = ("/hooks/PreToolUse/0", "/hooks/PreToolUse/0/hooks/0");
    for (pointer, members, expected) in [
        ("", json!({"disableAllHooks": true}), "hooks are disabled"),
        ("", json!({"permissions": {"deny": ["Write(./.env)"]}}), "Write(./.env)"),
        ("/hooks", json!({"PreToolUse": null}), "not registered"),
        (group, json!({"matcher": "Edit|Write"}), "leaves out Bash"),
        (handler, json!({"timeout": null}), "no time-out"),
        (handler, json!({"if": "Bash(git push:*)"}), "`if` filter"),
        (handler, json!({"async": true}), "`async`"),
        (handler, json!({"asyncRewake": true}), "`asyncRewake`"),
        (handler, json!({"timeout": 2}), "under 3 seconds"),
        (handler, json!({"command": BINARY, "args": ["hoook"]}), "hoook"),
        (handler, json!({"command": "./gone/cmdscan hook"}), "is missing"),
        (
            handler,
            json!({"command": "\"$CLAUDE_PROJECT_DIR\"/plain/cmdscan hook"}),
            "not executable",
        ),
        (
            handler,
            json!({"command": "${CLAUDE_PROJECT_DIR}/mute/cmdscan", "args": ["hook"]}),
            "does not deny",
        ),
        (handler, json!({"command": "./failing/cmdscan hook"}), "no such library"),
        (handler, json!({"command": BINARY, "args": ["hook", "--polcy"]}), "--polcy"),
        (handler, json!({"command": BINARY, "args": ["hook", "--policy=gone.toml"]}), "gone.toml"),
        (
            handler,
            json!({"command": BINARY, "args": ["hook", "--host", "gemini"]}),
            "does not deny",
        ),
    ] {
        let fixture = installed("claude");
        fixture.write("plain/cmdscan", "text");
        fixture.write("mute/cmdscan", "#!/bin/sh\n");
        fixture.write("failing/cmdscan", "#!/bin/sh\necho no such library >&2\nexit 127\n");
        change(&fixture, pointer, members);
        assert_problem(&fixture, "claude", expected);
    }
}

#[test]
fn errors_in_other_files_are_found() {
    for (host, file, text, expected) in [
        ("claude", SETTINGS, "{\n// off\n}", "Comments are not allowed on line 2"),
        ("claude", ".claude/settings.local.json", "{\"a\": 1,}", "Trailing commas"),
        (
            "claude",
            "../../home/.claude/settings.json",
            "{\"disableAllHooks\": true}",
            "disableAllHooks",
        ),
        ("claude", ".cmdscan.toml", "[[rule]]\nname = 1", "policy is broken"),
        (
            "claude",
            ".cmdscan.toml",
            "[[rule]]\nname = 'a'\ntool = 'mcp__*'\ndecision = 'ask'",
            "leaves out mcp__*",
        ),
        ("codex", ".codex/config.toml", "[features]\nhooks = false", "features.hooks"),
        ("codex", ".codex/config.toml", "[features]\ncodex_hooks = false", "features.codex_hooks"),
        ("codex", "../../home/bin/codex", "#!/bin/sh\necho codex-cli 0.99.1", "0.99.1 is too old"),
        ("copilot", ".github/hooks/other.json", "{", "other.json"),
        (
            "gemini",
            "../../home/.gemini/settings.json",
            "{\"hooksConfig\": {\"enabled\": false}}",
            "disabled",
        ),
        ("copilot", ".github/copilot/settings.json", "{\"disableAllHooks\": true}", "disabled"),
    ] {
        let fixture = installed(host);
        fixture.write(file, text);
        assert_problem(&fixture, host, expected);
    }
}

#[test]
fn a_stronger_file_can_switch_hooks_back_on() {
    let fixture = installed("claude");
    fixture.write("../../home/.claude/settings.json", "{\"disableAllHooks\": true}");
    change(&fixture, "", json!({"disableAllHooks": false}));
    assert_eq!(fixture.cmdscan(&["doctor"], "").code, Some(0));
}

#[test]
fn a_hook_in_an_agents_definition_is_not_enough() {
    let fixture = Fixture::empty();
    let hooks = "hooks:\n  PreToolUse:\n    - hooks:\n        - command: cmdscan hook\n";
    fixture.write(".claude/agents/team/worker.md", format!("---\nname: worker\n{hooks}---\n"));
    fixture.write(".claude/agents/writer.md", format!("---\nname: writer\n---\n{hooks}"));
    assert_problem(&fixture, "claude", "worker.md: the lead and teammates do not get it");
    assert!(!fixture.cmdscan(&["doctor"], "").stdout.contains("writer.md"));
}

#[test]
fn no_other_hook_is_run() {
    let fixture = Fixture::empty();
    let commands =
        ["touch ran", "touch ran; cmdscan hook", "cmdscan hook $(touch ran)", "cmdscan hook >ran"];
    let hooks = commands.map(|command| json!({"type": "command", "command": command}));
    fixture.write(SETTINGS, json!({"hooks": {"PreToolUse": [{"hooks": hooks}]}}).to_string());
    fixture.write("../../home/bin/cmdscan", "#!/bin/sh\n");
    fixture.cmdscan(&["install"], "");
    let run = fixture.cmdscan(&["doctor"], "");
    assert!(run.code == Some(0) && run.stdout.contains("longer command"), "{run:?}");
    assert!(!fixture.app().join("ran").exists());
}

#[test]
fn a_copy_of_a_starter_rule_is_pointed_out() {
    let fixture = installed("claude");
    fixture.write("../../home/.config/cmdscan/policy.toml", cmdscan::policy::STARTER);
    let run = fixture.cmdscan(&["doctor"], "");
    assert!(
        run.code == Some(0) && run.stdout.contains("is a copy of an old starter rule"),
        "{run:?}"
    );
}
