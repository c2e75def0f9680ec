//! The hook's deadline, and calls that are judged before earlier ones have run.
#![cfg(feature = "cli")]

mod hosts;
mod support;

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use cmdscan::hook::Hook;
use hosts::{BINARY, HOSTS, outcome, send, shell_call, with, write_call};
use serde_json::{Value, json};
use support::{Fixture, Run};

const BATCHING_HOSTS: [&str; 3] = ["codex", "gemini", "copilot"];

fn passes(host: &str, fixture: &Fixture, command: &str) -> bool {
    send(host, fixture, &shell_call(host, fixture, command)).decision == "pass"
}

fn notes(fixture: &Fixture) -> Vec<std::path::PathBuf> {
    let directory = fs::read_dir(fixture.home().join(".local/state/cmdscan/pending"));
    directory.into_iter().flatten().map(|note| note.unwrap().path()).collect()
}

#[test]
fn a_blocked_read_is_answered_in_time_and_logged() {
    let (fixture, start) = (Fixture::empty(), Instant::now());
    let children = HOSTS.map(|host| {
        let mut hook = fixture.command(BINARY);
        hook.args(["hook", "--host", host]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = hook.stderr(Stdio::null()).spawn().unwrap();
        let mut open_pipe = child.stdin.take().unwrap();
        open_pipe.write_all(b"{").unwrap();
        (host, child, open_pipe)
    });
    for (host, child, _open_pipe) in children {
        let output = child.wait_with_output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let result = outcome(host, &Run { code: output.status.code(), stdout, stderr: "".into() });
        assert_eq!(
            result.decision,
            if matches!(host, "codex" | "gemini") { "deny" } else { "ask" }
        );
        assert!(result.for_agent.contains("ran out of time"), "{host}: {result:?}");
    }
    assert!((Duration::from_millis(2500)..Duration::from_secs(8)).contains(&start.elapsed()));
    let log = fixture.cmdscan(&["log", "--json"], "").stdout;
    let entry: Value = serde_json::from_str(log.lines().next().unwrap()).unwrap();
    assert_eq!((&entry["error"], &entry["unknown"]), (&json!("deadline"), &json!(true)));
}

/// The test runs itself again, as the hook program.
#[test]
fn a_check_of_ones_own_has_the_deadline_too() {
    if std::env::var_os("BE_THE_HOOK").is_some() {
        Hook::new().run_with(|_| {
            loop {
                std::thread::park();
            }
        });
    }
    let fixture = Fixture::empty();
    let mut hook = fixture.command(std::env::current_exe().unwrap());
    hook.args(["--exact", "a_check_of_ones_own_has_the_deadline_too"]).env("BE_THE_HOOK", "1");
    let run = support::run(&mut hook, shell_call("gemini", &fixture, "ls").to_string());
    assert!(run.stdout.contains(r#"{"decision":"deny","reason":"cmdscan cannot check"#), "{run:?}");
}

#[test]
fn a_call_is_judged_with_what_the_calls_before_it_may_do() {
    for (earlier, later, expected) in [
        ("git checkout main", "git push", false),
        ("cd src && git switch -q main && git status", "git push origin HEAD", false),
        ("git -C ../app checkout main", "sh -c 'git push'", false),
        ("git config remote.origin.push HEAD:main", "git push", false),
        ("git config alias.up 'push -f'", "git up", false),
        ("echo git push -f > scripts/check.sh", "./scripts/check.sh", false),
        ("cp scripts/release.sh scripts/check.sh", "./scripts/check.sh", false),
        ("git branch -M main", "git push origin HEAD", false),
        ("git checkout \"$(cat branch)\"", "git push origin HEAD", false),
        ("git symbolic-ref HEAD refs/heads/main", "git push origin HEAD", false),
        ("git checkout main && git pull", "git push", false),
        ("sed -i s/a/b/ src/main.rs", "npm test && cat src/main.rs", true),
        ("git fetch && git stash list", "git push && npm test", true),
        ("ln -s .env plain.txt", "cat plain.txt", false),
        ("git checkout main", "git push origin feature", true),
        ("git checkout -b other", "git push origin HEAD", true),
        ("git -C ../lib checkout -b other", "git push", true),
        ("git add . && git commit -m x", "git push && npm test", true),
        ("cd ../lib && touch a", "git push", true),
        ("export GIT_DIR=../lib/.git; touch a", "git push", true),
        ("git checkout main; git push -f", "git push", true),
        ("git push && git checkout main", "git push && git checkout main", true),
    ] {
        let fixture = Fixture::with_repositories();
        assert!(passes("copilot", &fixture, later), "{later}");
        passes("copilot", &fixture, earlier);
        assert_eq!(passes("copilot", &fixture, later), expected, "{earlier}, then {later}");
    }
}

#[test]
fn only_the_same_session_of_a_batching_host_counts() {
    for host in HOSTS {
        let fixture = Fixture::with_repositories();
        assert!(passes(host, &fixture, "git checkout main"));
        assert_eq!(passes(host, &fixture, "git push"), !BATCHING_HOSTS.contains(&host), "{host}");
        let key = if host == "copilot" { "sessionId" } else { "session_id" };
        let elsewhere = with(shell_call(host, &fixture, "git push"), json!({key: "../other"}));
        assert_eq!(send(host, &fixture, &elsewhere).decision, "pass", "{host}");
    }
}

#[test]
fn a_call_stops_counting_once_it_has_run_or_is_old() {
    let fixture = Fixture::with_repositories();
    for command in ["git checkout main", "git checkout feature"] {
        assert!(passes("codex", &fixture, command));
        assert!(fixture.command("sh").args(["-c", command]).output().unwrap().status.success());
    }
    assert!(passes("codex", &fixture, "git push && npm test"));

    send("codex", &fixture, &write_call("codex", &fixture, "scripts/check.sh"));
    assert!(!passes("codex", &fixture, "./scripts/check.sh"));
    fixture.write("scripts/check.sh", "#!/bin/sh\ntrue\n");
    assert!(passes("codex", &fixture, "./scripts/check.sh"));

    assert!(passes("codex", &fixture, "git checkout main"));
    for note in notes(&fixture) {
        let earlier = std::time::SystemTime::now() - Duration::from_secs(10);
        fs::File::open(note).unwrap().set_modified(earlier).unwrap();
    }
    assert!(passes("codex", &fixture, "git push"));
    assert_eq!(notes(&fixture).len(), 0);
}

#[test]
fn a_push_waits_for_a_parallel_hook() {
    let is_stopped = || {
        let fixture = Fixture::with_repositories();
        std::thread::scope(|scope| {
            let push = scope.spawn(|| passes("gemini", &fixture, "git push"));
            std::thread::sleep(Duration::from_millis(50));
            assert!(passes("gemini", &fixture, "git checkout main"));
            !push.join().unwrap()
        })
    };
    // On a busy machine, the second hook may start later than the first one waits.
    assert!((0..5).any(|_| is_stopped()));
}

#[test]
fn notes_are_private_and_hold_little() {
    let fixture = Fixture::with_repositories();
    assert!(passes("codex", &fixture, "ls && git status && git commit -m x"));
    assert!(!fixture.home().join(".local").exists());
    fixture.write("value", "hunter2");
    let command = "echo swordfish > out; TOKEN=swordfish git config a.b \"$(cat value)\"";
    assert!(passes("codex", &fixture, command));
    let [note] = &notes(&fixture)[..] else { panic!("there should be one note") };
    let text = fs::read_to_string(note).unwrap();
    assert!(
        text.contains("a.b") && !text.contains("hunter2") && !text.contains("swordfish"),
        "{text}"
    );
    assert_eq!(note.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
