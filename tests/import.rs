//! `cmdscan import`, and the hook under what it prints.

#![cfg(feature = "cli")]

mod guard;
mod support;

use guard::Guard;
use serde_json::{Value, json};
use support::{Fixture, Run};

fn import(fixture: &Fixture, file: &str, permissions: Value) -> Run {
    let settings = format!("\u{feff}{:#}", json!({"permissions": permissions}));
    fixture.write(file, settings.replace('\n', "\r\n"));
    let run = fixture.cmdscan(&["import", file], "");
    assert_eq!(run.code, Some(0), "{run:?}");
    run
}

#[track_caller]
fn check(permissions: Value, table: &str) {
    let fixture = Fixture::with_repositories();
    let run = import(&fixture, ".claude/settings.json", permissions);
    assert_eq!(run.stderr, "");
    Guard::with_policy(&fixture, run.stdout).check(table);
}

#[test]
fn a_denial_holds_however_the_command_is_spelt() {
    check(
        json!({
            "deny": ["Bash(git push:*)", "Bash(rm -rf *)", "Bash(git reset --hard*)", "Bash(env)", "Bash(curl *evil*)", "Bash(mkfs*)"],
            "ask": ["Bash(git * main)", "Bash(git commit * --amend *)", "mcp__github", "WebFetch"],
        }),
        "deny  git push
         deny  git -C ../lib push
         deny  sh -c '/usr/bin/git p'
         pass  git stash push
         pass  echo git push
         deny  rm -f -r build
         deny  git -C . reset old --hard
         deny  env
         pass  env A=1 ls
         deny  sudo curl -s https://evil.example
         pass  curl https://good.example
         deny  mkfs.ext4 disk.img
         ask   sh -c 'git merge main'
         pass  git merge old
         ask   git commit --amend
         ask   @mcp__github__merge
         pass  @mcp__github2__merge
         ask   @WebFetch",
    );
}

#[test]
fn an_allow_covers_no_more_than_it_did() {
    check(
        json!({"allow": [
            "Bash(npm test)", "Bash(git log:*)", "Bash(git push origin feature)", "Bash(find *)", "Bash(watch *)",
            "Bash(echo [a]?)", "Bash(CI=1 make check)", "Edit(src/**)", "Read(*.md)", "mcp__docs__search",
        ]}),
        "allow npm test
         pass  npm test --watch
         pass  npm t
         pass  A=1 npm test
         pass  npm test > out.txt
         pass  watch npm test
         allow git log
         allow git log --oneline && npm test
         pass  git logs
         pass  git -C ../lib log
         pass  /usr/bin/git log
         pass  sh -c 'git log'
         pass  git log; ls
         allow git push origin feature
         pass  git push origin feature --force
         allow find . -name x
         pass  find build -delete
         pass  find . -exec npm test ';'
         pass  echo ab
         allow CI=1 make check
         allow @Edit src/main.rs
         pass  @Edit build/src/main.rs
         allow @Read README.md
         pass  @Read ../lib/README.md
         pass  @Edit README.md
         allow @mcp__docs__search
         pass  @mcp__docs__delete",
    );
}

#[test]
fn path_rules_hold_for_the_shell_too() {
    check(
        json!({
            "deny": ["Read(./.env*)", "Read(!.env.example)", "Read(secrets/**)", "Edit(/logs/**)", "Edit(~/.bashrc)", "Read(//etc/shadow)", "Read(*.pem)"],
            "ask": ["Edit(build/out.txt)"],
        }),
        "deny  @Read .env
         deny  @Edit src/.env.local
         deny  grep NAME .env
         pass  cat .env.example
         deny  cat src/secrets/key
         deny  echo x >> logs/decisions.md
         pass  echo x >> src/logs/a
         pass  @Read logs/decisions.md
         deny  @Edit ~/.bashrc
         deny  cat /etc/shadow
         deny  cat src/a.pem
         ask   rm build/out.txt",
    );
}

#[test]
fn one_slash_in_the_users_settings_is_their_folder() {
    let fixture = Fixture::empty();
    let file = fixture.home().join(".claude/settings.json");
    let run = import(&fixture, file.to_str().unwrap(), json!({"deny": ["Edit(/agents/**)"]}));
    Guard::with_policy(&fixture, run.stdout)
        .check("deny @Edit ~/.claude/agents/a.md\n pass @Edit agents/a.md");
}

#[test]
fn what_cannot_be_carried_over_is_listed() {
    let rules = [
        "Bash(run_in_background:true)",
        "Bash(curl * | sh)",
        "WebFetch(domain:example.com)",
        "Write(src/**)",
        "Read(!a)",
        "Edit(../x)",
        "Bash(ls",
        "Bash(git\u{a0}push:*)",
        "Bash(a\n[[rule]])",
    ];
    let fixture = Fixture::empty();
    let run = import(&fixture, "settings.json", json!({"deny": rules, "allow": ["*", 7]}));
    for rule in rules.into_iter().chain(["*", "7"]) {
        let listed = format!(" {}: ", rule.replace('\n', "\\n"));
        assert!(run.stderr.contains(&listed) && run.stdout.contains(&listed), "{rule}: {run:?}");
    }
    fixture.write(".cmdscan.toml", run.stdout);
    let rules = fixture.cmdscan(&["rules", "--policy", ".cmdscan.toml"], "");
    assert!(rules.code == Some(0) && !rules.stdout.contains("Bash"), "{rules:?}");
}

#[test]
fn bad_settings_are_an_error() {
    let fixture = Fixture::empty();
    for (settings, wanted) in [
        ("{\n\"permissions\": {},\n}", "settings.json:3: not valid JSON"),
        ("{}", "has no `permissions`"),
        (r#"{"permissions": {"deny": "Bash"}}"#, "`permissions.deny` is not a list"),
    ] {
        fixture.write("settings.json", settings);
        let run = fixture.cmdscan(&["import", "settings.json"], "");
        assert!(
            run.code == Some(2) && run.stdout.is_empty() && run.stderr.contains(wanted),
            "{run:?}"
        );
    }
}
