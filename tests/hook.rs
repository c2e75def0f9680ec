//! `cmdscan hook`, driven with each host's payloads.
#![cfg(feature = "cli")]

mod hosts;
mod support;

use cmdscan::hook::{Hook, Reply};
use cmdscan::policy::{Decision, Verdict};
use cmdscan::{Answer, Query};
use hosts::{
    BINARY, HOSTS, outcome, run_hook, send, settings_file, shell_call, tool_call, with, write_call,
};
use serde_json::{Value, json};
use support::{Fixture, Run};

const USER_POLICY: &str = "../../home/.config/cmdscan/policy.toml";
const POLICY: &str = r#"
[[rule]]
name = "no-force"
match = "git push --force"
decision = "deny"
reason = "It loses commits."
instead = "Use a lease."
notice = "A push was stopped."

[[rule]]
name = "ask-to-publish"
match = "npm publish"
decision = "ask"
notice = "This is public."

[[rule]]
name = "tests-are-fine"
match = "cargo test"
decision = "allow"
"#;

fn with_policy(policy: &str) -> Fixture {
    let fixture = Fixture::with_repositories();
    fixture.write(USER_POLICY, policy);
    fixture
}

fn decision(host: &str, fixture: &Fixture, command: &str) -> String {
    send(host, fixture, &shell_call(host, fixture, command)).decision
}

/// What `ask` comes to in the shell of `host`.
fn ask_on(host: &str) -> &'static str {
    if matches!(host, "codex" | "gemini") { "deny" } else { "ask" }
}

#[test]
fn each_host_gets_each_decision_in_its_own_format() {
    let fixture = with_policy(POLICY);
    for (command, expected) in [
        ("git push -f", ["deny", "deny", "deny", "deny", "deny"]),
        ("npm publish", ["ask", "deny", "deny", "ask", "ask"]),
        ("cargo test", ["allow", "pass", "pass", "pass", "allow"]),
        ("ls", ["pass", "pass", "pass", "pass", "pass"]),
        ("", ["pass", "pass", "pass", "pass", "pass"]),
        ("git push $(cat options)", ["ask", "deny", "deny", "ask", "ask"]),
    ] {
        assert_eq!(HOSTS.map(|host| decision(host, &fixture, command)), expected, "{command}");
    }
}

#[test]
fn the_reason_reaches_the_agent_and_the_notice_the_person() {
    let fixture = with_policy(POLICY);
    for host in HOSTS {
        let denied =
            send(host, &fixture, &shell_call(host, &fixture, "ls && git push -f origin x"));
        for part in ["no-force", "git push -f origin x", "It loses commits.", "Use a lease."] {
            assert!(denied.for_agent.contains(part), "{host}: {denied:?}");
        }
        assert!(denied.for_person.contains("A push was stopped."), "{host}: {denied:?}");
        assert!(!denied.for_agent.contains("A push was stopped."), "{host}: {denied:?}");
        let asked = send(host, &fixture, &shell_call(host, &fixture, "npm publish"));
        assert!(asked.for_person.contains("This is public."), "{host}: {asked:?}");
        let unknown = send(host, &fixture, &shell_call(host, &fixture, "git push $(cat options)"));
        assert!(unknown.for_agent.contains("write it literally"), "{host}: {unknown:?}");
    }
}

#[test]
fn a_question_that_would_reach_nobody_is_a_denial() {
    let fixture = with_policy(POLICY);
    for (mode, expected) in [
        ("plan", "ask"),
        ("acceptEdits", "ask"),
        ("auto", "ask"),
        ("dontAsk", "deny"),
        ("bypassPermissions", "ask"),
    ] {
        let payload =
            with(shell_call("claude", &fixture, "npm publish"), json!({"permission_mode": mode}));
        assert_eq!(send("claude", &fixture, &payload).decision, expected, "{mode}");
    }
    let imported = tool_call("cursor", &fixture, "Shell", json!({"command": "npm publish"}));
    let denied = send("cursor", &fixture, &imported);
    assert_eq!(denied.decision, "deny");
    assert!(denied.for_agent.contains("cannot be asked"), "{denied:?}");
}

#[test]
fn copilot_is_known_under_either_spelling() {
    let fixture = with_policy(POLICY);
    let input = json!({"command": "git push -f"});
    let as_claude =
        with(shell_call("claude", &fixture, "git push -f"), json!({"timestamp": "2027-01-01"}));
    let with_object = with(shell_call("copilot", &fixture, ""), json!({"toolArgs": input}));
    for payload in [as_claude, with_object] {
        assert_eq!(send("copilot", &fixture, &payload).decision, "deny", "{payload}");
    }
}

#[test]
fn a_named_host_sets_the_format_and_switches_nothing_off() {
    let fixture = with_policy(POLICY);
    for (sender, named) in
        HOSTS.map(|named| ("claude", named)).into_iter().chain([("gemini", "claude")])
    {
        let payload = shell_call(sender, &fixture, "git push -f").to_string();
        let denied = outcome(named, &run_hook(&fixture, &["--host", named], payload));
        assert!(denied.for_agent.contains("no-force"), "{named}: {denied:?}");
    }
}

#[test]
fn only_an_agent_id_marks_a_subagent() {
    let fixture = Fixture::with_repositories();
    let push = format!("git -C {} push origin feature", fixture.app().display());
    for (host, identity, expected) in [
        ("claude", json!({}), "pass"),
        ("claude", json!({"agent_type": "reviewer"}), "pass"),
        ("claude", json!({"agent_id": null}), "pass"),
        ("claude", json!({"agent_id": ""}), "pass"),
        ("claude", json!({"agent_id": "a1"}), "deny"),
        ("codex", json!({"agent_type": "worker"}), "pass"),
        ("codex", json!({"agent_id": "a1", "agent_type": "worker"}), "deny"),
        ("copilot", json!({"agentId": "a1", "parentAgentId": "s"}), "deny"),
        ("copilot", json!({"agentType": "explore"}), "pass"),
        ("cursor", json!({"parent_agent_id": "a0"}), "deny"),
    ] {
        let payload = with(shell_call(host, &fixture, &push), identity);
        assert_eq!(send(host, &fixture, &payload).decision, expected, "{payload}");
    }
}

#[test]
fn discarding_a_worktree_is_judged_as_the_commands_that_it_amounts_to() {
    let fixture = Fixture::with_repositories();
    let discard = json!({"action": "remove", "discard_changes": true});
    for rule in ["match = 'git branch -D hotfix'", "deletes = '~/../repos/app-wt/'"] {
        fixture.write(".cmdscan.toml", format!("[[rule]]\nname = 'r'\n{rule}\ndecision = 'deny'"));
        for (directory, input, expected) in [
            ("repos/app-wt", discard.clone(), "deny"),
            ("repos/app-wt", json!({"action": "remove"}), "pass"),
            ("repos/app-wt", json!({"action": "keep", "discard_changes": true}), "pass"),
            ("repos/app", discard.clone(), "pass"),
        ] {
            let call = tool_call("claude", &fixture, "ExitWorktree", input);
            let call = with(call, json!({"cwd": fixture.root().join(directory)}));
            assert_eq!(send("claude", &fixture, &call).decision, expected, "{rule}: {call}");
        }
    }
}

#[test]
fn the_built_in_rules_judge_a_file_tool_as_they_do_the_shell() {
    let fixture = with_policy("");
    fixture.write(".env", "PORT=1\nTOKEN=x7Qm2Zk9Lp4Vw8Rt\n");
    fixture.write("new.txt", "a\n");
    assert!(fixture.command("git").args(["add", "README.md"]).status().unwrap().success());
    fixture.write("README.md", "changed\n");
    let patch = |body: &str| json!({"command": format!("*** Begin Patch\n{body}\n*** End Patch")});
    let grep = |key: &str, count: u8, place: &str| json!({"pattern": "PORT", "output_mode": "content", key: count, place: ".env"});
    for (host, tool, input, expected) in [
        ("claude", "Grep", grep("-C", 2, "path"), "deny"),
        ("claude", "Grep", grep("-A", 2, "glob"), "deny"),
        ("claude", "Grep", grep("context", 2, "path"), "deny"),
        ("claude", "Grep", grep("-C", 0, "path"), "pass"),
        ("gemini", "grep_search", json!({"pattern": "PORT", "no_ignore": true}), "deny"),
        ("gemini", "grep_search", json!({"pattern": "absent", "no_ignore": true}), "pass"),
        ("codex", "apply_patch", patch("*** Update File: README.md\n*** Move to: a.md"), "pass"),
        ("codex", "apply_patch", patch("*** Delete File: new.txt"), "pass"),
        ("codex", "apply_patch", patch("*** Delete File: README.md"), "deny"),
        ("codex", "apply_patch", patch("*** Delete File: .env"), "deny"),
    ] {
        let call = tool_call(host, &fixture, tool, input.clone());
        assert_eq!(send(host, &fixture, &call).decision, expected, "{tool} {input}");
    }
}

#[test]
fn one_rule_covers_the_shell_and_every_file_tool() {
    let fixture = with_policy(
        "[[rule]]\nname = 'unread'\nreads = ['~/../repos/app/secrets/', '~/key']\ndecision = 'deny'\n\
         [[rule]]\nname = 'unwritten'\nwrites = '~/../repos/app/logs/'\ndecision = 'deny'\n",
    );
    let at = |path: &str| fixture.app().join(path);
    let patch = |body: &str| format!("*** Begin Patch\n{body}\n*** End Patch");
    let moving = patch("*** Update File: README.md\n*** Move to: logs/a.md\n@@\n-a\n+b");
    for (host, tool, input, expected) in [
        ("claude", "Bash", json!({"command": "echo > logs/a"}), "deny"),
        ("claude", "Monitor", json!({"command": "tail -f secrets/key.txt"}), "deny"),
        ("claude", "Monitor", json!({"ws": {"url": "wss://example.com"}}), "pass"),
        ("claude", "Read", json!({"file_path": at("secrets/key.txt")}), "deny"),
        ("claude", "Read", json!({"file_path": "~/key"}), "deny"),
        ("claude", "Read", json!({"file_path": at("logs/decisions.md")}), "pass"),
        ("claude", "Edit", json!({"file_path": at("src/../logs/decisions.md")}), "deny"),
        ("claude", "Edit", json!({"file_path": at("README.md")}), "pass"),
        ("claude", "NotebookEdit", json!({"notebook_path": at("logs/a.ipynb")}), "deny"),
        ("claude", "Grep", json!({"pattern": "a", "path": "secrets"}), "deny"),
        ("claude", "Grep", json!({"pattern": "secrets/a"}), "pass"),
        ("claude", "Glob", json!({"pattern": "secrets/*.txt"}), "deny"),
        ("claude", "Glob", json!({"pattern": "**/*.rs"}), "pass"),
        ("claude", "mcp__any__tool", json!({"command": [1], "path": {"a": 2}}), "pass"),
        ("claude", "mcp__any__tool", json!(["anything"]), "pass"),
        ("codex", "apply_patch", json!({"command": moving}), "deny"),
        (
            "codex",
            "apply_patch",
            json!({"command": patch("*** Delete File: logs/decisions.md")}),
            "deny",
        ),
        ("codex", "apply_patch", json!({"command": patch("*** Add File: a\n+rm -r logs")}), "pass"),
        (
            "codex",
            "Bash",
            json!({"command": format!("apply_patch <<'EOF'\n{moving}\nEOF")}),
            "deny",
        ),
        ("gemini", "replace", json!({"file_path": "logs/decisions.md"}), "deny"),
        ("gemini", "read_file", json!({"file_path": "secrets/key.txt"}), "deny"),
        ("gemini", "read_many_files", json!({"include": ["src/*", "secrets/*"]}), "deny"),
        ("gemini", "grep_search", json!({"pattern": "a", "dir_path": "secrets"}), "deny"),
        ("gemini", "run_shell_command", json!({"command": "touch a", "dir_path": "logs"}), "deny"),
        ("cursor", "Delete", json!({"file_path": at("logs")}), "deny"),
        ("cursor", "Read", json!({"file_path": at("secrets/key.txt")}), "deny"),
        ("cursor", "Shell", json!({"command": "touch a", "working_directory": at("logs")}), "deny"),
        ("copilot", "view", json!({"path": at("secrets/key.txt")}), "deny"),
        ("copilot", "edit", json!({"path": at("logs/decisions.md")}), "deny"),
        ("copilot", "str_replace_editor", json!({"command": "view", "path": at("logs/a")}), "pass"),
    ] {
        let payload = tool_call(host, &fixture, tool, input);
        assert_eq!(send(host, &fixture, &payload).decision, expected, "{payload}");
    }
    for host in HOSTS {
        assert_eq!(
            send(host, &fixture, &write_call(host, &fixture, "logs/a")).decision,
            "deny",
            "{host}"
        );
        assert_eq!(
            send(host, &fixture, &write_call(host, &fixture, "src/a")).decision,
            "pass",
            "{host}"
        );
    }
    let bare_patch =
        with(tool_call("copilot", &fixture, "apply_patch", json!({})), json!({"toolArgs": moving}));
    assert_eq!(send("copilot", &fixture, &bare_patch).decision, "deny");
}

#[test]
fn a_tool_rule_sees_any_tool() {
    let fixture =
        with_policy("[[rule]]\nname = 'remote'\ntool = 'mcp__github__*'\ndecision = 'ask'\n");
    for (tool, expected) in [("mcp__github__merge", "ask"), ("mcp__notes__add", "pass")] {
        assert_eq!(
            send("claude", &fixture, &tool_call("claude", &fixture, tool, json!({}))).decision,
            expected
        );
    }
}

#[test]
fn powershell_is_followed() {
    let fixture = with_policy(POLICY);
    for (host, tool) in [("claude", "PowerShell"), ("copilot", "powershell")] {
        for (text, expected) in [
            ("git push --force", "deny"),
            ("$g = 'git'; & $g @rest", "ask"),
            ("git status; git log -1 HEAD~1 && git commit -m \"It's done; git push -f\"", "pass"),
            ("git status; Start-Process git 'push -f'", "deny"),
            ("git '' push -f", "deny"),
            ("git \"$verb\" -f", "ask"),
            ("git ('pu' + 'sh') -f", "deny"),
            ("Get-ChildItem | ForEach-Object { $_.Name }", "pass"),
        ] {
            let payload = tool_call(host, &fixture, tool, json!({"command": text}));
            assert_eq!(send(host, &fixture, &payload).decision, expected, "{host}: {text}");
        }
    }
}

#[test]
fn on_codex_the_payload_has_the_calls_directory() {
    let fixture = Fixture::with_repositories();
    for (directory, command, expected) in [
        ("repos/app", "git push", "pass"),
        ("repos/lib", "git push", "deny"),
        ("repos/app/src", "echo > ../.cmdscan.toml", "deny"),
        ("home", "echo > ../repos/app/.codex/hooks.json", "deny"),
    ] {
        let payload = with(
            shell_call("codex", &fixture, command),
            json!({"cwd": fixture.root().join(directory)}),
        );
        assert_eq!(send("codex", &fixture, &payload).decision, expected, "{payload}");
    }
}

#[test]
fn claude_is_told_what_to_do_instead() {
    let fixture = with_policy(POLICY);
    let context = |command| {
        let run = run_hook(&fixture, &[], shell_call("claude", &fixture, command).to_string());
        serde_json::from_str::<Value>(&run.stdout).unwrap()["hookSpecificOutput"]["additionalContext"].take()
    };
    assert!(context("git push -f").as_str().unwrap().contains("Use a lease."));
    assert_eq!(context("npm publish"), Value::Null);
}

#[test]
fn geminis_corrections_of_a_path_are_followed() {
    let fixture = with_policy(
        "[[rule]]\nname = 'locked'\nwrites = '~/../repos/app/a/locked/'\ndecision = 'deny'\n",
    );
    for file in
        ["a/locked/deep/x.txt", "a/locked/both.txt", "both.txt", "a/open/y.txt", "@a/locked"]
    {
        fixture.write(file, "text");
    }
    for (tool, path, expected) in [
        ("write_file", "@.cmdscan.toml", "deny"),
        ("write_file", "@/.gemini/settings.json", "deny"),
        ("write_file", "%2ecmdscan.toml", "deny"),
        ("write_file", "@.cmd\0scan%2Etoml", "deny"),
        ("write_file", "@a/locked", "pass"),
        ("write_file", "x.txt", "pass"),
        ("read_file", "@.env", "deny"),
        ("replace", "x.txt", "deny"),
        ("replace", "@deep/x.txt", "deny"),
        ("replace", "eep/x.txt", "deny"),
        ("replace", "both.txt", "pass"),
        ("replace", "y.txt", "pass"),
    ] {
        let payload = tool_call("gemini", &fixture, tool, json!({"file_path": path}));
        assert_eq!(send("gemini", &fixture, &payload).decision, expected, "{payload}");
    }
}

#[test]
fn a_search_tool_is_stopped_when_it_would_print_a_secret() {
    let fixture = Fixture::with_repositories();
    fixture.write(".gitignore", ".env\n");
    fixture.write(".env", "HIDDEN=1\n");
    fixture.write("src/server.key", "TOKEN=1\nEND\n");
    let lines = |more| with(json!({"pattern": "TOKEN", "output_mode": "content"}), more);
    for (host, tool, input, expected) in [
        ("claude", "Grep", lines(json!({})), "deny"),
        ("claude", "Grep", json!({"pattern": "TOKEN"}), "pass"),
        ("claude", "Grep", lines(json!({"output_mode": "count"})), "pass"),
        ("claude", "Grep", lines(json!({"pattern": "token"})), "pass"),
        ("claude", "Grep", lines(json!({"pattern": "token", "-i": true})), "deny"),
        ("claude", "Grep", lines(json!({"pattern": "TOKEN.*END"})), "pass"),
        ("claude", "Grep", lines(json!({"pattern": "TOKEN.*END", "multiline": true})), "deny"),
        ("claude", "Grep", lines(json!({"glob": "*.{rs,md}"})), "pass"),
        ("claude", "Grep", lines(json!({"glob": "*.{rs,md},*.key"})), "deny"),
        ("claude", "Grep", lines(json!({"glob": "*.rs *.key"})), "deny"),
        ("claude", "Grep", lines(json!({"type": "py"})), "pass"),
        ("claude", "Grep", lines(json!({"path": "logs"})), "pass"),
        ("claude", "Grep", lines(json!({"pattern": "HIDDEN"})), "pass"),
        ("claude", "Grep", lines(json!({"pattern": "HIDDEN", "glob": ".env"})), "deny"),
        ("copilot", "grep", lines(json!({"paths": ["logs", "src"]})), "deny"),
        ("copilot", "grep", lines(json!({"paths": "logs"})), "pass"),
        ("cursor", "Grep", json!({"pattern": "TOKEN"}), "deny"),
        ("gemini", "grep_search", json!({"pattern": "token"}), "deny"),
        ("gemini", "grep_search", json!({"pattern": "token", "case_sensitive": true}), "pass"),
        ("gemini", "grep_search", json!({"pattern": "T.KEN", "fixed_strings": true}), "pass"),
        ("gemini", "grep_search", json!({"pattern": "TOKEN", "names_only": true}), "pass"),
        ("gemini", "grep_search", json!({"pattern": "TOKEN", "include_pattern": "*.rs"}), "pass"),
        ("gemini", "grep_search", json!({"pattern": "HIDDEN", "no_ignore": true}), "deny"),
        ("gemini", "read_many_files", json!({"include": ["**/*.key"]}), "deny"),
        ("gemini", "read_many_files", json!({"include": ["src"]}), "deny"),
        ("gemini", "read_many_files", json!({"include": ["src/**/*.rs"]}), "pass"),
        ("gemini", "grep_search", json!({"pattern": "TOKEN", "dir_path": "s%72c"}), "deny"),
        ("gemini", "list_directory", json!({"dir_path": "src"}), "pass"),
    ] {
        let payload = tool_call(host, &fixture, tool, input);
        assert_eq!(send(host, &fixture, &payload).decision, expected, "{payload}");
    }
}

#[test]
fn the_project_is_where_the_host_started() {
    let fixture = Fixture::with_repositories();
    fixture.write(".cmdscan.toml", "[[rule]]\nname = 'no-ls'\nmatch = 'ls'\ndecision = 'deny'\n");
    fixture.write("../lib/.cmdscan.toml", "");
    let lib = fixture.root().join("repos/lib");
    for (host, variable, args) in [
        ("claude", "CLAUDE_PROJECT_DIR", &["hook"][..]),
        ("claude", "CLAUDE_PROJECT_DIR", &["hook", "--policy", ".cmdscan.toml"]),
        ("gemini", "GEMINI_PROJECT_DIR", &["hook"]),
        ("cursor", "UNUSED", &["hook"]),
    ] {
        let payload = with(shell_call(host, &fixture, "ls"), json!({"cwd": lib}));
        let mut hook = fixture.command(BINARY);
        hook.args(args).current_dir(&lib).env(variable, fixture.app());
        assert_eq!(
            outcome(host, &support::run(&mut hook, payload.to_string())).decision,
            "deny",
            "{host}"
        );
    }
    // Codex starts the hook in the project. It may have inherited another host's variable.
    let payload = with(shell_call("codex", &fixture, "ls"), json!({"cwd": lib}));
    let run = support::run(
        fixture.command(BINARY).arg("hook").env("CLAUDE_PROJECT_DIR", &lib),
        payload.to_string(),
    );
    assert_eq!(outcome("codex", &run).decision, "deny");
}

#[test]
fn cwd_may_come_before_or_after_the_subcommand() {
    let fixture = Fixture::with_repositories();
    let payload = json!({"tool_name": "Bash", "tool_input": {"command": "git push"}}).to_string();
    for (args, expected) in [
        (&["hook"][..], "pass"),
        (&["--cwd", "../lib", "hook"], "ask"),
        (&["hook", "--cwd=../lib", "--host=claude"], "ask"),
    ] {
        let result = outcome("claude", &fixture.cmdscan(args, &payload));
        assert_eq!(result.decision, expected, "{args:?}");
        assert!(!result.for_agent.contains("cannot check"), "{result:?}");
    }
    assert!(fixture.cmdscan(&["hook", "--help"], "").stdout.contains("Examples:"));
    assert_eq!(fixture.cmdscan(&["query", "--no-such-option", "hook"], "").code, Some(2));
    assert_eq!(fixture.cmdscan(&["replya", "-"], r#"{"command": "ls"}"#).code, Some(2));
}

#[test]
fn files_from_windows_work_as_clean_ones_do() {
    let fixture = with_policy(&format!("\u{feff}{}", POLICY.replace('\n', "\r\n")));
    for host in HOSTS {
        let payload = format!("\u{feff}{:#}\n", shell_call(host, &fixture, "git push -f"))
            .replace('\n', "\r\n");
        let denied = outcome(host, &run_hook(&fixture, &[], payload));
        assert!(denied.for_agent.contains("It loses commits."), "{host}: {denied:?}");
    }
}

#[test]
fn a_bad_payload_asks_with_the_cause() {
    let fixture = Fixture::empty();
    for (payload, cause) in [
        (&b""[..], "empty"),
        (b"git push", "not a JSON object"),
        (b"[]", "not a JSON object"),
        (b"\xff\xfe{\0", "not a JSON object"),
        (br#"{"tool_name": "Bash", "tool_input": {"comm"#, "not valid JSON"),
        (b"{}", "names no tool"),
    ] {
        for host in HOSTS {
            let result = outcome(host, &run_hook(&fixture, &["--host", host], payload));
            assert_eq!(result.decision, ask_on(host), "{host}: {cause}");
            assert!(result.for_agent.contains(cause), "{host}: {result:?}");
        }
        assert_eq!(outcome("claude", &run_hook(&fixture, &[], payload)).decision, "ask");
    }
    for (host, tool, input, cause) in [
        ("claude", "Bash", json!({"command": 7}), "has no command"),
        ("claude", "Write", json!(null), "has no path"),
        ("codex", "apply_patch", json!({"command": "no patch"}), "has no path"),
        ("gemini", "run_shell_command", json!({}), "has no command"),
        ("copilot", "bash", json!("text"), "has no command"),
    ] {
        let result = send(host, &fixture, &tool_call(host, &fixture, tool, input));
        assert_eq!(result.decision, ask_on(host));
        assert!(result.for_agent.contains(cause), "{host}: {result:?}");
    }
}

#[test]
fn wrong_arguments_and_bad_policies_ask_with_the_cause() {
    let fixture = Fixture::empty();
    fixture.write("broken.toml", "[[rule]]\nname = 'a'\ndecison = 'deny'\n");
    for (args, cause) in [
        (&["hook", "--polcy", "a"][..], "--polcy"),
        (&["hook", "--policy"], "--policy"),
        (&["hook", "--host", "claud"], "claud"),
        (&["hook", "extra"], "extra"),
        (&["hoook"], "hoook"),
        (&["--policy", "a"], "--policy"),
        (&[], "lacks the word `hook`"),
        (&["--no-such-option", "hook"], "--no-such-option"),
        (&["hook", "--policy", "missing.toml"], "missing.toml"),
        (&["hook", "--policy", "broken.toml"], "broken.toml:3"),
        (&["hook", "--policy", "."], "policy cannot be used"),
    ] {
        for host in HOSTS {
            let result =
                outcome(host, &fixture.cmdscan(args, shell_call(host, &fixture, "ls").to_string()));
            assert_eq!(result.decision, ask_on(host), "{host}: {args:?}");
            assert!(result.for_agent.contains(cause), "{host}: {result:?}");
        }
    }
}

#[test]
fn a_broken_policy_can_be_repaired_and_loosens_nothing() {
    let fixture = with_policy(POLICY);
    fixture.write(".cmdscan.toml", "[[rule");
    for host in HOSTS {
        let asks_about_files = !["codex", "gemini", "cursor"].contains(&host);
        let repair = send(host, &fixture, &write_call(host, &fixture, ".cmdscan.toml"));
        assert_eq!(repair.decision, if asks_about_files { "ask" } else { "pass" }, "{host}");
        assert!((repair.for_agent + &repair.for_person).contains(".cmdscan.toml:1"), "{host}");
        assert_eq!(
            send(host, &fixture, &write_call(host, &fixture, settings_file(host))).decision,
            "deny"
        );
        assert_eq!(decision(host, &fixture, "git push -f"), "deny", "{host}");
        assert_eq!(decision(host, &fixture, "cargo test"), ask_on(host), "{host}");
    }
    for (command, expected) in [
        ("cat .cmdscan.toml", "pass"),
        ("sed -i 1d .cmdscan.toml && cmdscan test", "pass"),
        ("cat README.md", "deny"),
        ("cat .cmdscan.toml; npm publish", "deny"),
    ] {
        assert_eq!(decision("codex", &fixture, command), expected, "{command}");
    }
}

#[test]
fn the_guard_protects_itself_and_nothing_beside_it() {
    let fixture = Fixture::with_repositories();
    let home = fixture.home().display().to_string();
    let own = [
        ".cmdscan.toml",
        ".claude/settings.local.json",
        ".codex/config.toml",
        BINARY,
        ".github/hooks/other.json",
        "/etc/claude-code/managed-settings.d/off.json",
        "/etc/github-copilot/policy.d/a.json",
        "/etc/codex/requirements.toml",
    ]
    .map(String::from);
    let users = [".config/cmdscan/policy.toml", ".claude/settings.json", ".copilot/hooks/a.json"]
        .map(|path| format!("{home}/{path}"));
    let beside = [
        ".claude/notes.md",
        ".claude/agents/a.md",
        ".github/workflows/ci.yml",
        ".cursor/rules/a.md",
    ];
    let protected = own.iter().chain(&users).map(String::as_str).chain(HOSTS.map(settings_file));
    for (path, expected) in
        protected.map(|path| (path, "deny")).chain(beside.map(|path| (path, "pass")))
    {
        for host in HOSTS {
            assert_eq!(
                send(host, &fixture, &write_call(host, &fixture, path)).decision,
                expected,
                "{host}: {path}"
            );
        }
        assert_eq!(decision("claude", &fixture, &format!("echo > '{path}'")), expected, "{path}");
        assert_eq!(decision("claude", &fixture, &format!("cat '{path}'")), "pass", "{path}");
    }
    fixture.write(".claude/settings.json", "{}");
    for command in
        ["rm -r .claude", "mv .claude old", "cmdscan uninstall", "sh -c 'cmdscan uninstall --user'"]
    {
        assert_eq!(decision("claude", &fixture, command), "deny", "{command}");
    }
}

#[test]
fn an_agent_that_starts_is_given_the_context_files() {
    let fixture = Fixture::empty();
    let start = |payload: &Value| -> Value {
        let run = run_hook(
            &fixture,
            &[],
            with(json!({"cwd": fixture.app()}), payload.clone()).to_string(),
        );
        assert_eq!(run.code, Some(0));
        if run.stdout.is_empty() { Value::Null } else { serde_json::from_str(&run.stdout).unwrap() }
    };
    let nested = "/hookSpecificOutput/additionalContext";
    let cases = [
        (json!({"hook_event_name": "SessionStart", "source": "resume"}), nested),
        (json!({"hook_event_name": "SubagentStart", "agent_id": "a1"}), nested),
        (
            json!({"hook_event_name": "SessionStart", "source": "startup", "timestamp": "2027", "transcript_path": "t"}),
            nested,
        ),
        (
            json!({"hook_event_name": "SessionStart", "source": "new", "timestamp": "2027"}),
            "/additionalContext",
        ),
        (
            json!({"sessionId": "s", "timestamp": 1, "agentName": "explore", "agent_id": "a1"}),
            "/additionalContext",
        ),
        (
            json!({"hook_event_name": "sessionStart", "cursor_version": "3.1"}),
            "/additional_context",
        ),
        (json!({"sessionId": "s", "timestamp": 1, "source": "new"}), "/additionalContext"),
    ];
    assert!(cases.iter().all(|(payload, _)| start(payload).is_null()));
    fixture.write("SNAPSHOT.md", "Next: the parser.");
    for (policy, expected) in
        [("context_files = ['SNAPSHOT.md']", "Next: the parser."), ("[[", ".cmdscan.toml:1")]
    {
        fixture.write(".cmdscan.toml", policy);
        for (payload, pointer) in &cases {
            let reply = start(payload);
            assert!(
                reply.pointer(pointer).and_then(Value::as_str).unwrap().contains(expected),
                "{reply}"
            );
        }
    }
}

#[test]
fn other_events_get_no_opinion_and_a_strange_one_a_warning() {
    let fixture = Fixture::empty();
    for (event, warns) in [("PostToolUse", false), ("PermissionRequest", false), ("PreTool", true)]
    {
        let payload =
            with(shell_call("claude", &fixture, "git push -f"), json!({"hook_event_name": event}));
        let result = send("claude", &fixture, &payload);
        assert_eq!((result.decision.as_str(), result.for_person.contains(event)), ("pass", warns));
    }
    assert_eq!(run_hook(&fixture, &[], r#"{"hook_event_name": "Stop"}"#).stdout, "");
}

fn as_run(reply: Reply) -> Run {
    Run { code: Some(reply.status.into()), stdout: reply.stdout, stderr: reply.stderr }
}

#[test]
fn a_check_of_ones_own_decides_and_its_panic_asks() {
    let fixture = Fixture::empty();
    for host in HOSTS {
        let payload = |command| shell_call(host, &fixture, command).to_string();
        for (command, expected) in [("sudo git push", "deny"), ("echo git push", "pass")] {
            let reply =
                Hook::new().answer_with(payload(command).as_bytes(), &fixture.context(), |call| {
                    let pushes = call.scan().find(&Query::git_push()).answer() != Answer::No;
                    pushes.then(|| Verdict::new(Decision::Deny, "no-push", "Do not push."))
                });
            assert_eq!(outcome(host, &as_run(reply)).decision, expected, "{host}: {command}");
        }
        let reply = Hook::new()
            .answer_with(payload("ls").as_bytes(), &fixture.context(), |_| panic!("out of order"));
        let result = outcome(host, &as_run(reply));
        assert_eq!(result.decision, ask_on(host));
        assert!(result.for_agent.contains("out of order"), "{host}: {result:?}");
    }
}

#[test]
fn a_check_of_ones_own_sees_powershell_and_file_tools() {
    let fixture = Fixture::empty();
    let (push, secret) = (Query::git_push(), Query::any().reads(".env"));
    for (query, tool, input, expected) in [
        (&push, "PowerShell", json!({"command": "GIT push"}), "deny"),
        (&push, "PowerShell", json!({"command": "Start-Process git 'push'"}), "deny"),
        (&push, "Read", json!({"file_path": "git"}), "pass"),
        (&secret, "Read", json!({"file_path": ".env"}), "deny"),
        (&secret, "Read", json!({"file_path": "README.md"}), "pass"),
        (&secret, "Write", json!({"file_path": ".env"}), "pass"),
        (&secret, "WebSearch", json!({"query": "cat .env"}), "pass"),
    ] {
        let payload = tool_call("claude", &fixture, tool, input).to_string();
        let reply = Hook::new().answer_with(payload.as_bytes(), &fixture.context(), |call| {
            Verdict::forbidding(call.scan().find(query), "mine", "Do not.")
        });
        assert_eq!(outcome("claude", &as_run(reply)).decision, expected, "{query}: {payload}");
    }
}

#[test]
fn a_denial_always_has_the_reason_that_codex_needs() {
    let fixture = Fixture::empty();
    let payload = shell_call("codex", &fixture, "ls").to_string();
    let reply = Hook::new().answer_with(payload.as_bytes(), &fixture.context(), |_| {
        Some(Verdict::new(Decision::Deny, "mine", ""))
    });
    assert_eq!(outcome("codex", &as_run(reply)).for_agent, "Rule `mine` says: deny.");
}
