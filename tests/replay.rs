//! `cmdscan replay`.
#![cfg(feature = "cli")]

mod support;

use serde_json::{Value, json};
use support::Fixture;

fn lines(values: impl IntoIterator<Item = Value>) -> String {
    values.into_iter().map(|value| format!("{value}\n")).collect()
}

fn commands(texts: &[&str]) -> String {
    lines(texts.iter().map(|text| json!({"command": text})))
}

/// The calls that are listed, and the counts.
fn replay(fixture: &Fixture, args: &[&str], stdin: impl AsRef<[u8]>) -> (Vec<Value>, Value) {
    let run = fixture.cmdscan(&[&["replay", "--json"], args].concat(), stdin);
    assert_eq!(run.code, Some(0), "{run:?}");
    let mut rows: Vec<Value> =
        run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let counts = rows.pop().unwrap()["counts"].take();
    (rows, counts)
}

#[test]
fn stopped_commands_are_listed_and_counted_by_rule() {
    let fixture = Fixture::with_repositories();
    let forced = "git push -f https://me:secret@example.com/a x # \x1b[2J";
    fixture.write(
        "past.jsonl",
        commands(&["ls", forced, "touch ran", "git push origin main", "git commit $(cat x)"]),
    );
    let run = fixture.cmdscan(&["replay", "past.jsonl"], "");
    assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
    for part in [
        r"past.jsonl:2: deny (no-force-push): git push -f https://***@example.com/a x # \u{1b}[2J",
        "past.jsonl:4: ask (ask-before-pushing-main): git push origin main",
        "      1       1       0       0       0       0  no-force-push",
        "5 calls: 1 deny, 2 ask, 0 warn, 0 allow, 2 no opinion; 1 stopped because cmdscan could not tell",
        "  subagents-do-not-publish",
    ] {
        assert!(run.stdout.lines().any(|line| line == part), "no {part:?} in {}", run.stdout);
    }
    assert!(!fixture.app().join("ran").exists() && !fixture.home().join(".local").exists());
}

#[test]
fn transcripts_keep_their_callers_directories_and_file_tools() {
    let fixture = Fixture::with_repositories();
    let uses = |name: &str, input: Value| json!({"type": "tool_use", "id": "t", "name": name, "input": input});
    let turn = |sidechain: bool, cwd: &str, content: Value| {
        let cwd = fixture.root().join(cwd);
        json!({"type": "assistant", "isSidechain": sidechain, "cwd": cwd, "message": {"content": content}})
    };
    let push = uses("Bash", json!({"command": "git push"}));
    let secret = uses("Read", json!({"file_path": fixture.app().join(".env")}));
    let main = lines([
        json!({"type": "summary", "summary": "git push -f"}),
        json!({"type": "user", "message": {"content": "git push -f"}}),
        turn(false, "repos/app", json!("text only")),
        turn(false, "repos/app", json!([{"type": "text", "text": "git push -f"}, push, secret])),
        turn(false, "repos/lib", json!([uses("Bash", json!({})), push])),
    ]);
    let cut_emoji = r#"{"type": "user", "toolUseResult": "\ud83d"}"#;
    fixture.write("projects/app/s.jsonl", main + cut_emoji);
    fixture.write(
        "projects/app/s/subagents/agent-1.jsonl",
        lines([turn(true, "repos/app", json!([push]))]),
    );
    fixture.write("projects/app/notes.txt", "not a transcript");

    let (rows, counts) = replay(&fixture, &["projects"], "");
    let rules: Vec<_> = rows.iter().map(|row| row["rule"].as_str().unwrap()).collect();
    assert_eq!(
        rules,
        ["subagents-do-not-publish", "secrets-stay-unread", "ask-before-pushing-main"]
    );
    assert_eq!((&counts["calls"], &counts["bad_lines"]), (&json!(4), &json!(1)));
}

#[test]
fn another_policy_shows_what_changes() {
    let fixture = Fixture::empty();
    let rule =
        |name: &str| format!("[[rule]]\nname = 'no-{name}'\nmatch = '{name}'\ndecision = 'deny'\n");
    fixture.write("old.toml", rule("curl") + &rule("ssh"));
    fixture.write("new.toml", rule("wget") + &rule("ssh"));
    let args = ["--policy", "new.toml", "--against", "old.toml", "-"];
    let input = commands(&["curl a", "wget a", "ssh a true", "ls"]);
    let (rows, counts) = replay(&fixture, &args, &input);
    let changes: Vec<_> =
        rows.iter().map(|row| json!([row["changed_from"]["rule"], row["rule"]])).collect();
    assert_eq!(json!(changes), json!([["no-curl", null], [null, "no-wget"], [null, "no-ssh"]]));
    assert_eq!(counts["changed"], 2);
    let text = fixture.cmdscan(&[&["replay"], &args[..]].concat(), &input).stdout;
    assert!(text.contains("changed: deny (no-curl) -> no opinion: curl a"), "{text}");
    assert!(text.contains("2 changed against old.toml"), "{text}");
}

#[test]
fn bad_lines_are_reported_and_skipped() {
    let fixture = Fixture::empty();
    let good = b"{\"command\": \"git push -f origin x\"}";
    let parts: [&[u8]; 5] = [
        b"\xef\xbb\xbf",
        good,
        b"\r\n\r\n{\"command\": \"cut\n\xff\xfe\n{\"command\": 1}\n[]\n",
        good,
        b"",
    ];
    let (rows, counts) = replay(&fixture, &["-"], parts.concat());
    assert_eq!(rows.iter().map(|row| &row["line"]).collect::<Vec<_>>(), [1, 7]);
    assert_eq!(counts["bad_lines"], 4);
    assert!(
        fixture
            .cmdscan(&["replay", "-"], parts.concat())
            .stderr
            .contains("-:5: skipped, because it has no `command`")
    );
}

#[test]
fn input_of_no_use_is_an_error() {
    let fixture = Fixture::empty();
    fixture.write("history.txt", "git push\nls\n");
    for (args, cause) in [
        (&["replay", "gone.jsonl"][..], "gone.jsonl"),
        (&["replay", "."], "no *.jsonl file"),
        (&["replay", "history.txt"], "no line could be read"),
        (&["replay", "--policy", "gone.toml", "-"], "gone.toml"),
    ] {
        let run = fixture.cmdscan(args, "");
        assert!(run.code == Some(2) && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn a_gap_is_counted_as_no_rules_own() {
    let (rows, counts) = replay(&Fixture::empty(), &["-"], commands(&["eval \"$X\""]));
    assert_eq!(rows[0]["rule"], "unknown-command");
    for (rule, count) in counts["rules"].as_object().unwrap() {
        assert_eq!(count["unknown"], u64::from(rule == "unknown-command"), "{rule}");
    }
}

#[test]
fn a_call_in_another_repository_is_judged_as_a_call_of_that_project() {
    let fixture = Fixture::with_repositories();
    let rule = |decision, keys| format!("[[rule]]\nname = 'own'\ndecision = '{decision}'\n{keys}");
    fixture.write("../lib/.cmdscan.toml", rule("deny", "match = 'ls'"));
    fixture.write("../docs/.cmdscan.toml", "[[");
    fixture.write("keep.toml", rule("ask", "deletes = '$PROJECT/a'"));
    let call = |text, cwd| json!({"command": text, "cwd": fixture.root().join("repos").join(cwd)});
    let past =
        lines([call("ls", "app"), call("ls", "lib"), call("ls", "docs"), call("rm a", "lib")]);
    let (rows, counts) = replay(&fixture, &["-"], &past);
    assert_eq!((rows.len(), &rows[0]["line"], &counts["bad_lines"]), (1, &json!(2), &json!(1)));
    let (rows, _) = replay(&fixture, &["--policy", "keep.toml", "-"], &past);
    assert_eq!((rows.len(), &rows[0]["line"]), (1, &json!(4)));
}
