//! `query`, `explain` and the command line around them, through the real binary.

#![cfg(feature = "cli")]

mod support;

use serde_json::{Value, json};
use support::Fixture;

#[test]
fn query_starts_with_its_answer_and_exits_by_it() {
    let fixture = Fixture::with_repositories();
    let main_job = r#"cd .. && bash -c "git -C lib -c alias.p=push p""#;
    for (args, stdin, code, start) in [
        (
            &["git push", "--repo", "../lib", main_job][..],
            "",
            0,
            "yes git -C lib -c alias.p=push push (via bash -c > alias git p): push main",
        ),
        (&["git push", "-"], "\u{feff}git push", 0, "yes"),
        (&["git push", "--branch", "main", "--cwd", "../lib", "git push"], "", 0, "yes"),
        (&["git push", "git stash push"], "", 1, "no\n"),
        (&["git push", "git $X"], "", 3, "unknown because the value of $X is not known\n"),
    ] {
        let run = fixture.cmdscan(&[&["query"], args].concat(), stdin);
        assert!(run.code == Some(code) && run.stdout.starts_with(start), "{args:?}: {run:?}");
    }
}

#[test]
fn a_usage_error_names_its_cause() {
    let fixture = Fixture::empty();
    for (args, cause) in [
        (&["query", "git push --froce", "ls"][..], "did you mean `--force`?"),
        (&["query", "git psuh", "ls"], "did you mean `push`?"),
        (&["query", "git push"], "<COMMAND>"),
        (&["explain", "--cwd", "missing", "ls"], "--cwd missing: no such directory"),
    ] {
        let run = fixture.cmdscan(args, "");
        assert!(
            run.code == Some(2) && run.stdout.is_empty() && run.stderr.contains(cause),
            "{args:?}: {run:?}"
        );
    }
}

#[test]
fn json_has_the_documented_shape() {
    let fixture = Fixture::with_repositories();
    let run = fixture.cmdscan(
        &["explain", "--json", "true && sudo git push -f origin HEAD:main \"v$N\" > log; $X"],
        "",
    );
    let output: Value = serde_json::from_str(&run.stdout).unwrap();
    for (pointer, expected) in [
        ("/version", json!(1)),
        ("/tree/0/kind", json!("list")),
        ("/tree/0/children/1/after", json!("&&")),
        (
            "/commands/1/files/0",
            json!({ "access": "write", "path": fixture.app().join("log"), "recursive": false }),
        ),
        ("/commands/2/argv/1", json!("push")),
        ("/commands/2/argv/5", json!({ "parts": ["v", { "unknown": "$N" }], "may_split": false })),
        ("/commands/2/cwd", json!(fixture.app())),
        ("/commands/2/via", json!([{ "kind": "wrapper", "name": "sudo" }])),
        ("/commands/2/span", json!({ "start": 8, "end": 53 })),
        ("/commands/2/git/push/destinations", json!(["github.com/acme/app"])),
        ("/commands/2/git/push/updates/0/ref", json!("refs/heads/main")),
        ("/commands/2/git/push/force", json!("plain")),
        ("/gaps/0/cause", json!("value")),
        ("/decision/rule", json!("no-force-push")),
    ] {
        assert_eq!(output.pointer(pointer), Some(&expected), "{pointer}");
    }
    let answer: Value =
        serde_json::from_str(&fixture.cmdscan(&["query", "git push", "--json", "ls"], "").stdout)
            .unwrap();
    assert_eq!(answer, json!({ "version": 1, "answer": "no" }));
}

#[test]
fn every_key_in_the_json_is_documented() {
    let (fixture, page) = (Fixture::with_repositories(), include_str!("../docs/json.md"));
    let text = "f() { :; }; ! git push -f && gh pr create > \"a$B\" & ssh h git push; eval $X";
    let mut pending: Vec<Value> = [&["explain"][..], &["query", "git push"], &["query", "rm"]]
        .map(|args| fixture.cmdscan(&[args, &["--json", text]].concat(), "").stdout)
        .map(|output| serde_json::from_str(&output).unwrap())
        .into();
    while let Some(value) = pending.pop() {
        pending.extend(value.as_array().into_iter().flatten().cloned());
        for (key, value) in value.as_object().into_iter().flatten() {
            assert!(
                [format!("`{key}`"), format!("\"{key}\"")].iter().any(|it| page.contains(it)),
                "{key}"
            );
            pending.push(value.clone());
        }
    }
}

#[test]
fn neither_control_characters_nor_credentials_are_printed() {
    let fixture = Fixture::with_repositories();
    let text = "f\x1b[1m() { :; }; git push https://me:s3cret@example.com/a/b $'\\e[2J' > 'x\x07'; eval \"$(curl https://s3cret@example.com/\x1b)\"";
    for args in [
        &["explain"][..],
        &["explain", "--json"],
        &["query", "git push"],
        &["query", "git push", "--json"],
        &["query", "rm"],
    ] {
        let output = fixture.cmdscan(&[args, &[text]].concat(), "").stdout;
        assert!(
            output.contains("***@")
                && !output.contains("s3cret")
                && !output.contains(['\x1b', '\x07']),
            "{args:?}: {output}"
        );
    }
}

#[test]
fn explain_has_colour_only_where_it_is_wanted() {
    let fixture = Fixture::empty();
    let mut forced = fixture.command(env!("CARGO_BIN_EXE_cmdscan"));
    assert!(
        support::run(forced.args(["explain", "ls"]).env("CLICOLOR_FORCE", "1"), "")
            .stdout
            .contains("\x1b[1mls")
    );
    assert_eq!(fixture.cmdscan(&["explain", "ls"], "").stdout, "ls\n    @read-only\n");
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let fixture = Fixture::empty();
    for (args, code) in [
        (&["explain", "ls"][..], 0),
        (&["explain", "--json", "ls"], 0),
        (&["man"], 0),
        (&["completions", "zsh"], 0),
        (&["query", "rm", "ls"], 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = fixture
            .command(env!("CARGO_BIN_EXE_cmdscan"))
            .args(args)
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(code), &b""[..]), "{args:?}");
    }
}

#[test]
fn every_subcommand_has_an_example_a_completion_and_a_section_in_the_manual() {
    let fixture = Fixture::empty();
    let output = |args: &[&str]| fixture.cmdscan(args, "").stdout;
    let (help, manual, completions) =
        (output(&["--help"]), output(&["man"]), output(&["completions", "bash"]));
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let names: Vec<_> = listed.filter(|name| *name != "help").collect();
    assert!(names.len() >= 14);
    for name in names {
        assert!(
            output(&[name, "--help"]).contains("Example")
                && manual.contains(&format!(".SH CMDSCAN {}", name.to_uppercase()))
                && completions.contains(name),
            "{name}"
        );
    }
}

#[test]
fn an_unquoted_command_gets_the_advice_to_quote_it() {
    let run = Fixture::with_repositories().cmdscan(&["explain", "git", "push", "-f"], "");
    assert!(run.code == Some(2) && run.stderr.contains("whole command in quotes"), "{run:?}");
}
