//! What the hook logs, and `cmdscan log`.
#![cfg(feature = "cli")]

mod hosts;
mod support;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use hosts::{outcome, run_hook, send, shell_call, with};
use serde_json::{Value, json};
use support::Fixture;

const FORCED: &str = "TOKEN=hunter2 git push -f https://me:swordfish@example.com/a.git x";

fn log_file(fixture: &Fixture) -> PathBuf {
    fixture.home().join(".local/state/cmdscan/log.jsonl")
}

fn entries(fixture: &Fixture) -> Vec<Value> {
    let run = fixture.cmdscan(&["log", "--json"], "");
    assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn call(fixture: &Fixture, command: &str) -> String {
    send("claude", fixture, &shell_call("claude", fixture, command)).decision
}

#[test]
fn hits_unknowns_and_errors_are_logged_without_their_text() {
    let fixture = Fixture::with_repositories();
    call(&fixture, "ls");
    assert!(!log_file(&fixture).exists());
    call(&fixture, FORCED);
    let unknown = shell_call("codex", &fixture, "git commit $(cat hunter2)");
    send("codex", &fixture, &with(unknown, json!({"agent_id": "a1", "agent_type": "worker"})));
    run_hook(&fixture, &[], "\"hunter2\"");

    let entries = entries(&fixture);
    for expected in [
        json!({"version": 1, "host": "claude", "project": fixture.app(), "caller": "main", "rule": "no-force-push",
               "decision": "deny", "unknown": false, "program": "git", "subcommand": "push"}),
        json!({"host": "codex", "caller": "subagent", "agent_type": "worker", "decision": "ask", "answer": "deny",
               "unknown": true, "subcommand": "commit"}),
        json!({"rule": null, "decision": "ask", "error": "payload: it is not a JSON object"}),
    ] {
        assert!(
            entries.iter().any(|entry| with(entry.clone(), expected.clone()) == *entry),
            "{expected} {entries:#?}"
        );
    }
    assert!(
        entries.iter().all(|entry| entry["time"]
            .as_str()
            .unwrap()
            .parse::<jiff::Timestamp>()
            .is_ok())
    );
    let text = fs::read_to_string(log_file(&fixture)).unwrap();
    assert!(!text.contains("hunter2") && !text.contains("swordfish"), "{text}");
    let mode = |path: PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(
        (mode(log_file(&fixture)), mode(log_file(&fixture).with_file_name(""))),
        (0o600, 0o700)
    );
}

#[test]
fn commands_are_logged_on_request() {
    let fixture = Fixture::with_repositories();
    run_hook(&fixture, &["--log-commands"], shell_call("claude", &fixture, FORCED).to_string());
    assert_eq!(
        entries(&fixture)[0]["command"],
        FORCED.replace("me:swordfish", "***").replace("hunter2", "***")
    );
}

#[test]
fn the_report_has_hits_per_rule_and_idle_rules() {
    let fixture = Fixture::empty();
    let rule = |name: &str| {
        format!("[[rule]]\nname = '{name}-rule'\nmatch = '{name}'\ndecision = 'deny'\n")
    };
    fixture.write(".cmdscan.toml", rule("curl") + &rule("wget"));
    assert!(fixture.cmdscan(&["log"], "").stdout.starts_with("0 of 0 entries"));
    call(&fixture, "curl a");
    call(&fixture, "curl b");
    let text = fs::read_to_string(log_file(&fixture)).unwrap();
    fs::write(log_file(&fixture), format!("{{\"cut sh\n{{\"version\": 2}}\n{text}")).unwrap();

    let run = fixture.cmdscan(&["log", "-n", "1"], "");
    let lines: Vec<_> = run
        .stdout
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert!(
        lines[0].starts_with("1 of 2 entries")
            && lines[1].ends_with(" s claude main deny curl-rule: curl"),
        "{run:?}"
    );
    assert!(lines.contains(&"2 2 0 0 0 0 curl-rule".into()), "{run:?}");
    let idle = run.stdout.split_once("Rules that never matched:").unwrap().1;
    assert!(idle.ends_with("\n  wget-rule\n") && !idle.contains("curl"), "{run:?}");
    assert!(run.stderr.contains("skipped") && run.stderr.ends_with("2\n"), "{run:?}");
    assert_eq!(fixture.cmdscan(&["log", "--here", "--json", "--cwd", ".."], "").stdout, "");
}

#[test]
fn parallel_hooks_lose_no_line_while_the_log_rotates() {
    const FILE_BYTES: usize = 1 << 20;
    let fixture = Fixture::empty();
    let old = "{\"version\":1,\"rule\":\"old\"}\n";
    fixture.write(log_file(&fixture).with_extension("1.jsonl"), old.replace("old", "oldest"));
    fixture.write(log_file(&fixture), old.repeat((FILE_BYTES - 4000) / old.len()));
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                (0..4).for_each(|_| assert_eq!(call(&fixture, "git push -f origin x"), "deny"))
            });
        }
    });
    let entries = entries(&fixture);
    assert_eq!(entries.iter().filter(|entry| entry["subcommand"] == "push").count(), 64);
    assert_eq!(entries[0]["rule"], "old");
    let files = fs::read_dir(log_file(&fixture).with_file_name("")).unwrap();
    let bytes: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(bytes < FILE_BYTES as u64 + 64 * 500, "{bytes}");
}

#[test]
fn a_failure_to_log_changes_no_decision() {
    let obstacles: [fn(&Fixture); 3] = [
        |fixture| _ = fixture.write(fixture.home().join(".local"), "a file"),
        |fixture| fs::create_dir_all(log_file(fixture)).unwrap(),
        |fixture| {
            fs::create_dir_all(log_file(fixture).with_file_name("")).unwrap();
            assert!(fixture.command("mkfifo").arg(log_file(fixture)).status().unwrap().success());
        },
    ];
    for obstruct in obstacles {
        let fixture = Fixture::empty();
        obstruct(&fixture);
        let run = run_hook(
            &fixture,
            &[],
            shell_call("claude", &fixture, "git push -f origin x").to_string(),
        );
        assert_eq!((outcome("claude", &run).decision.as_str(), run.stderr.as_str()), ("deny", ""));
    }
}

#[test]
fn a_gap_is_logged_as_no_rules_own() {
    let fixture = Fixture::empty();
    assert_eq!(call(&fixture, "eval \"$X\""), "ask");
    assert_eq!(call(&fixture, "git push -f origin x; $X"), "deny");
    let rules: Vec<_> = entries(&fixture).iter().map(|entry| entry["rule"].clone()).collect();
    assert_eq!(rules, ["unknown-command", "no-force-push", "unknown-command"]);
    let report = fixture.cmdscan(&["log"], "").stdout;
    let idle = report.split_once("never matched").unwrap().1;
    assert!(!idle.contains("unknown"), "{report}");
}

#[test]
fn a_torn_line_does_not_swallow_the_next() {
    let fixture = Fixture::empty();
    fixture.write(log_file(&fixture), "{\"version\":1,\"ru");
    call(&fixture, "git push -f origin x");
    assert!(fixture.cmdscan(&["log"], "").stdout.starts_with("1 of 1 entries"));
}

#[test]
fn an_entry_has_its_session_its_cause_and_what_the_host_got() {
    let fixture = Fixture::with_repositories();
    let allow = "[[rule]]\nname = 'ls'\nmatch = 'ls'\ndecision = 'allow'\n";
    fixture.write(fixture.home().join(".config/cmdscan/policy.toml"), allow);
    let send_in = |host: &str, session: &str, command: &str| {
        let payload = with(shell_call(host, &fixture, command), json!({"session_id": session}));
        send(host, &fixture, &payload);
    };
    send_in("claude", "first", "ls");
    send_in("gemini", "second", "ls");
    send_in("codex", "third", "ls");
    send_in("codex", "third", "eval \"$X\"");
    let rows: Vec<_> = entries(&fixture)
        .iter()
        .map(|it| json!([it["session"], it["decision"], it["answer"], it["cause"]]))
        .collect();
    assert_eq!(
        json!(rows),
        json!([
            ["first", "allow", "allow", null],
            ["second", "allow", null, null],
            ["third", "allow", null, null],
            ["third", "ask", "deny", "code"],
        ])
    );
    let report = fixture.cmdscan(&["log", "--session", "third"], "").stdout;
    for part in ["2 of 2 entries", "(unknown: code)", "[the host got: deny]", "by cause: code 1"] {
        assert!(report.contains(part), "{part}: {report}");
    }
}

#[test]
fn since_takes_a_length_of_time_or_a_date() {
    let fixture = Fixture::empty();
    let line = |time: String| json!({"version": 1, "time": time, "rule": "r"}).to_string() + "\n";
    let ago = |hours| {
        line((jiff::Timestamp::now() - jiff::SignedDuration::from_hours(hours)).to_string())
    };
    fixture.write(log_file(&fixture), line("2020-06-01T12:00:00Z".into()) + &ago(100) + &ago(2));
    for (since, count) in [
        ("1h", 0),
        ("3 hours", 1),
        ("7d", 2),
        ("1w", 2),
        ("2020-05-30", 3),
        ("2020-06-03T08:00", 2),
        ("2020-06-01T12:00:00Z", 3),
        ("2020-06-01T12:00:00-01:00", 2),
    ] {
        let run = fixture.cmdscan(&["log", "--json", "--since", since], "");
        assert_eq!((run.code, run.stdout.lines().count()), (Some(0), count), "{since}: {run:?}");
    }
    let run = fixture.cmdscan(&["log", "--since", "lately"], "");
    assert!(run.code == Some(2) && run.stderr.contains("such as 7d"), "{run:?}");
}

#[test]
fn approvals_do_not_push_denials_out() {
    let fixture = Fixture::empty();
    let allow = "[[rule]]\nname = 'ls'\nmatch = 'ls'\ndecision = 'allow'\n";
    fixture.write(fixture.home().join(".config/cmdscan/policy.toml"), allow);
    call(&fixture, "git push -f origin x");
    let approvals = log_file(&fixture).with_file_name("approvals.jsonl");
    for _ in 0..3 {
        fixture.write(&approvals, "\n".repeat(1 << 20));
        assert_eq!(call(&fixture, "ls"), "allow");
        assert!(!approvals.exists(), "a full file is rotated");
    }
    let rules: Vec<_> = entries(&fixture).iter().map(|entry| entry["rule"].clone()).collect();
    assert_eq!(rules, ["no-force-push", "ls"]);
}
