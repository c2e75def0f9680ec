//! Values from the environment and from files stay out of replies, the log and the terminal.

#![cfg(feature = "cli")]

mod support;

use serde_json::json;
use support::Fixture;

/// Every secret below holds this, and nothing may print it in any letter case.
const CANARY: &str = "canary";

fn fixture() -> Fixture {
    let fixture = Fixture::with_repositories();
    fixture.write(
        ".env",
        "FILE_KEY=sk-CANARY-1\nexport PLAIN='two canary words'\nBRANCH=main\nPEM='a\ncanary\n'\n",
    );
    fixture.write("vars.env", "BRANCH=main\n");
    let config = "[alias]\nsecret = push -f -o token=canary\n[my]\ntoken = canary\n";
    fixture.write("../../home/.config/git/config", config);
    fixture.write("vault.txt", "canary\n");
    fixture.write("settings.json", r#"{"name": "x", "apiKey": "canary"}"#);
    fixture.write("../../home/.ssh/id_rsa", "-----BEGIN-----\nb3CANARY+Bl/bnNz\n");
    fixture.write(
        "Makefile",
        "include .env\np:\n\t@git -c http.extraheader=\"Auth: $(FILE_KEY)\" push origin main\n\
         q:\n\tgit push -f -o $(subst -,_,$(FILE_KEY))\n",
    );
    fixture.write("key.sh", "TOKEN=canary\ngit -c \"user.pin=$TOKEN\" push -f origin topic\n");
    fixture.write("header.sh", "git -c 'http.extraHeader=Authorization: Bearer canary' push -f\n");
    fixture.write("literal.sh", "git commit -nm canary --author=canary -Scanary\n");
    fixture
}

fn output(fixture: &Fixture, args: &[&str], stdin: &str) -> String {
    let mut command = fixture.command(env!("CARGO_BIN_EXE_cmdscan"));
    command.args(args).envs([("API_KEY", "x9-canary-77"), ("OTHER", "canary"), ("TARGET", "main")]);
    let run = support::run(command.env("LIB", fixture.root().join("repos/lib")), stdin);
    run.stdout + &run.stderr
}

fn hook(fixture: &Fixture, command: &str) -> String {
    let payload = json!({"tool_name": "Bash", "tool_input": {"command": command}});
    output(fixture, &["hook", "--log-commands"], &payload.to_string())
}

#[test]
fn no_interface_prints_a_value() {
    let fixture = fixture();
    for command in [
        r#"source .env && git -c http.extraHeader="Bearer $FILE_KEY" push -f"#,
        r#"set -a; . ./.env; git push -f -o "$PLAIN" -o $PLAIN -o "$PEM""#,
        r#"export $(cat .env | xargs); git commit -nm "$FILE_KEY""#,
        r#"git -c http.extraHeader="Bearer $API_KEY" push -f"#,
        r#"git push -f -o "$OTHER" -o ${API_KEY:3:6} -o "${API_KEY^^}" -o ${API_KEY//-/ }"#,
        r#"git push -f https://example.com/$API_KEY/a $API_KEY"#,
        r#"sh -c "git push -f -o $OTHER""#,
        r#"git push -f -o "$(cat .env)" -o "$(<vault.txt)" -o "$(cat settings.json)""#,
        r#"read -r line < vault.txt; git commit -nm $line"#,
        "git push -f origin $(head -1 .env)",
        "xargs git push -f < .env",
        "cat .env | sh; git push -f",
        "bash ~/.ssh/id_rsa; git push -f",
        "cd $API_KEY; git push -f",
        "rm -rf ~ $API_KEY; cat $OTHER/.env",
        "rm -rf /usr/$API_KEY; cat ~/.ssh/id_$OTHER",
        "git $API_KEY -f; $OTHER git push -f",
        r#"bash "$OTHER.sh"; eval "$X $OTHER""#,
        "npm run $OTHER; make $API_KEY; git push -f",
        "git secret",
        "git push -f -o $(git config my.token)",
        "make p",
        "make q",
        "sh key.sh",
        "sh header.sh",
    ] {
        let reply = hook(&fixture, command);
        assert!(reply.contains("permissionDecision"), "{command} passes");
        let line = json!({"command": command}).to_string();
        for (interface, shown) in [
            ("hook", reply),
            ("explain", output(&fixture, &["explain", command], "")),
            ("explain --json", output(&fixture, &["explain", "--json", command], "")),
            ("query", output(&fixture, &["query", "git push", "--branch", "main", command], "")),
            ("query --json", output(&fixture, &["query", "--json", "git", command], "")),
            ("replay", output(&fixture, &["replay", "--json", "-"], &line)),
        ] {
            assert!(!shown.to_lowercase().contains(CANARY), "{interface} of {command}:\n{shown}");
        }
    }
    let log = output(&fixture, &["log", "--json", "-n", "100"], "");
    assert!(log.contains("no-force-push") && !log.to_lowercase().contains(CANARY), "{log}");
}

#[test]
fn a_reply_shows_a_word_as_it_was_typed() {
    let fixture = fixture();
    for (command, shown) in [
        (
            r#"git -c user.pin="Bearer $API_KEY" push -f"#,
            "`git -c 'user.pin=Bearer $API_KEY' push -f`",
        ),
        (". ./.env; git commit -nm $FILE_KEY", "`git commit -nm $FILE_KEY`"),
        ("git commit -nm $(cat vault.txt)", "`git commit -nm ‹from vault.txt›`"),
        ("sh key.sh", "`git -c … push -f origin topic` (via sh > key.sh)"),
        ("sh literal.sh", "`git commit -nm … --author… -S…` (via sh > literal.sh)"),
    ] {
        let reply = hook(&fixture, command);
        assert!(reply.contains(shown), "{command}: {reply}");
    }
}

#[test]
fn hiding_leaves_our_own_words_alone() {
    let fixture = fixture();
    let settings = "# It is not known to all\nJWT_SECRET=f9a8s7df98a7sdf\nPUSH_PROVIDER=pushover\n\
        DB_NAME=database\nSAVED_DIR=saved\nMODE=reads\nDATABASE_URL=postgres://app:canary@h\n";
    fixture.write(".env", settings);
    fixture.write(".gitignore", ".env\n");
    fixture.write("new.txt", "work\n");
    for (command, shown) in [
        ("echo $JWT_SECRET", "would show a secret from .env"),
        ("echo $JWT_SECRET", "@reveal-secret:file"),
        ("git clean -f new.txt", "stash push -u"),
        ("psql -c 'DROP TABLE a'", "on a database"),
        ("git clean -fx .env", "mkdir -p ~/saved"),
        (
            "git switch -c $JWT_SECRET && git commit --allow-empty -m a && git switch - && git branch -D $JWT_SECRET",
            "commits that are only on",
        ),
        ("mv new.txt $JWT_SECRET && git clean -f", "would lose"),
        ("cat new.txt", "reads /"),
        ("shellcheck .env", "it is not known what shellcheck does with a secret"),
        ("echo $DATABASE_URL", "`echo '$DATABASE_URL'`"),
    ] {
        let command = format!("source .env && {command}");
        let explained =
            |format: &[&str]| output(&fixture, &[&["explain", &command], format].concat(), "");
        let said = hook(&fixture, &command) + &explained(&[]) + &explained(&["--json"]);
        assert!(said.contains(shown) && !said.contains(CANARY), "{command}: {said}");
    }
}

#[test]
fn directories_branches_and_remotes_stay_visible() {
    let fixture = fixture();
    for command in [
        "git -C $LIB push origin HEAD:$TARGET",
        "source vars.env; cd $LIB && git push origin HEAD:$BRANCH",
    ] {
        for shown in [hook(&fixture, command), output(&fixture, &["explain", command], "")] {
            assert!(shown.contains("-> github.com/acme/lib main"), "{command}: {shown}");
        }
    }
    assert!(hook(&fixture, "rm -rf $HOME").contains(&*fixture.home().to_string_lossy()));
    assert!(output(&fixture, &["explain", "cd $LIB && ls"], "").contains("in ../lib"));
    assert!(
        output(&fixture, &["explain", "sh key.sh"], "").contains("user.pin=$TOKEN push -f origin")
    );
}

#[test]
fn a_task_file_shows_its_commands_and_hides_its_secrets() {
    let fixture = fixture();
    let tasks = "vars:\n  TOKEN: canary\ntasks:\n  up: git push --force -o {{.TOKEN}}\n";
    fixture.write("Taskfile.yml", tasks);
    let reply = hook(&fixture, "task up");
    assert!(reply.contains("git push --force") && !reply.contains(CANARY), "{reply}");
}
