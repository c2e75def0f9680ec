//! An `allow` of `@read-only`, put to the real hook, to `explain` and to `replay`.
#![cfg(feature = "cli")]

mod guard;
mod support;

use std::fs;
use std::os::unix::fs::symlink;

use cmdscan::policy::{Decision, Policy, Request};
use cmdscan::{Context, System};
use guard::Guard;
use support::Fixture;

const RULE: &str = "[[rule]]\nname = 'read-only'\nmatch = '@read-only'\ndecision = 'allow'\n";

/// A fixture whose user's policy is [`RULE`] and then `more`.
fn approving(more: &str) -> Fixture {
    let fixture = Fixture::with_repositories();
    fixture.write(fixture.home().join(".config/cmdscan/policy.toml"), format!("{RULE}{more}"));
    fixture.write(fixture.home().join("notes/tax.txt"), "private\n");
    fixture.write("src/a.txt", "a\n");
    fixture
}

fn allow(name: &str, keys: &str) -> String {
    format!("[[rule]]\nname = '{name}'\ndecision = 'allow'\n{keys}\n")
}

#[test]
fn it_is_off_until_the_user_asks_for_it() {
    let fixture = Fixture::with_repositories();
    Guard::new(&fixture).check("pass ls");
    fixture.write(".cmdscan.toml", RULE);
    Guard::new(&fixture).check("pass ls");
}

#[test]
fn it_covers_the_project_its_worktrees_and_temporary_directories() {
    let fixture = approving("");
    assert!(
        fixture
            .command("git")
            .args(["worktree", "add", "-q", "../../home/second"])
            .status()
            .unwrap()
            .success()
    );
    symlink(fixture.home().join("notes"), fixture.app().join("shortcut")).unwrap();
    Guard::new(&fixture).check(
        r#"
        allow cd src && sed -n 1,40p a.txt | head
        allow git diff $(git merge-base HEAD main) --stat
        allow find src -name '*.txt' | xargs grep -n a
        allow for f in src/*; do wc -l "$f"; done
        allow diff <(sort src/a.txt) /dev/null
        allow grep -rn /etc/passwd .
        allow grep -Rn a src
        allow ls ~/second && git -C ~/second status
        allow cat /var/tmp/build.log
        allow gh pr view 12 --json title --jq .title
        allow kubectl get pods
        pass cat /etc/passwd
        pass ls ~/notes
        pass cd ~/notes && ls
        pass cd ~ && grep -r private
        pass rg --files ~
        pass git -C ~/notes log
        pass cat shortcut/tax.txt
        pass grep -R private .
        pass find -L . -name tax.txt
        pass cat src/../../../home/notes/tax.txt
        pass cat "$FILE"
        pass cat "/dev/fd/$FILE"
        pass cd ~ && echo "$(< /proc/self/cwd/notes/tax.txt)"
        pass cat "src/$FILE"
        pass grep "$PATTERN" src/a.txt
        pass grep -f /etc/passwd src/a.txt
        pass sed '1r /etc/passwd' src/a.txt
        pass jq -n --rawfile a /etc/passwd '$a'
        pass echo "$(< /etc/passwd)"
        pass while read -r line; do echo "$line"; done < /etc/passwd
        pass find ~ -name '*.txt' -exec cat {} +
        pass find src -exec cat {}/../../../lib/README \;
        pass ls > out.txt
        pass ls; echo $((X))
        "#,
    );
}

#[test]
fn it_never_covers_a_secret_sudo_or_any_address() {
    let disabled = "disable = ['secrets-stay-unread', 'secrets-stay-unprinted']\n";
    let fixture = approving("");
    fixture.write(
        fixture.home().join(".config/cmdscan/policy.toml"),
        format!("{disabled}{RULE}{}", allow("sudo", "match = 'sudo'")),
    );
    fixture.write(".env", "API_KEY=x7Qm2Zk9Lp4Vw8Rt\n");
    symlink(".env", fixture.app().join("settings.txt")).unwrap();
    assert!(
        fixture
            .command("git")
            .args(["remote", "add", "a", "https://u:x7Qm2Zk9@a.example/b"])
            .status()
            .unwrap()
            .success()
    );
    Guard::new(&fixture).check(
        r#"
        allow ls -l .env && test -s .env
        allow grep -rn TODO .
        allow find . -name '*.md' -exec cat {} +
        allow gh api repos/a/b/pulls --jq '.[].env'
        allow gh pr view https://github.com/a/b/pull/1 -R a/b
        pass cat .env
        pass cat settings.txt
        pass pr .env
        pass grep -c '^API_KEY=x' .env
        pass grep -r API .
        pass find . -type f | xargs cat
        pass find . -name '*.txt' -exec cat {} +
        pass diff -rN . /var/tmp
        pass git diff . /var/tmp
        pass git remote -v
        pass cat .git/config
        pass grep -R --include='*.txt' API .
        pass git config --list
        pass jq -n env
        pass gh pr view --jq '$ENV'
        pass awk 'BEGIN { for (k in ENVIRON) print ENVIRON[k] }'
        pass env | xargs echo
        pass kubectl get secret a -o yaml | pr
        pass docker inspect web
        pass docker history --no-trunc web
        allow kubectl get deploy api -o wide
        pass kubectl get deploy api -o yaml
        pass kubectl describe pod api
        allow aws ec2 describe-vpcs
        pass aws ec2 describe-vpn-connections
        pass sudo ls
        pass curl https://example.com
        pass gh api https://example.com/a
        pass gh pr view https://example.com/a/b/pull/1
        pass gh pr list -R example.com/a/b
        pass gh repo view example.com/a/b
        pass git ls-remote https://example.com/a
        "#,
    );
}

#[test]
fn an_ignored_file_with_a_secrets_name_is_not_approved() {
    let fixture = approving("");
    fixture.write(".gitignore", "private/\n");
    for name in
        ["private/db_password.txt", "private/secrets/db", "private/notes.txt", "reset_password.txt"]
    {
        fixture.write(name, "text\n");
    }
    Guard::new(&fixture).check(
        "pass cat private/db_password.txt
         pass cat private/*.txt
         pass cat private/secrets/db
         allow ls -l private/db_password.txt
         allow cat private/notes.txt reset_password.txt",
    );
}

#[test]
fn a_diff_is_approved_until_it_holds_a_secret() {
    let fixture = approving("");
    fixture.write(".env.production", "PORT=1\n");
    assert!(fixture.command("git").args(["add", ".env.production"]).status().unwrap().success());
    Guard::new(&fixture)
        .check("allow git diff HEAD\nallow git status -v\nallow cat .env.production");
    fixture.write(".env.production", "PORT=1\nAPI_KEY=x7Qm2Zk9Lp4Vw8Rt\n");
    Guard::new(&fixture).check(
        "deny git diff
        deny git status -vv
        allow git status
        allow git diff --cached
        allow git diff --stat
        allow git diff src
        ask vercel env pull .env.production",
    );
    fixture.write(fixture.home().join(".ssh/id_ed25519"), "x7Qm2Zk9Lp4Vw8Rt\n");
    Guard::new(&fixture).check(
        "ask yes | ssh-keygen -t ed25519 -f ~/.ssh/id_ed25519 -N ''
        pass ssh-keygen -t ed25519 -f ~/.ssh/id_other -N ''
        pass ssh-keygen -y -f ~/.ssh/id_ed25519",
    );
}

#[test]
fn a_secret_variable_is_not_expanded() {
    let fixture = approving("");
    let variables = [fixture.variables(), vec![("API_TOKEN", "x7Qm2Zk9Lp4Vw8Rt".into())]].concat();
    let context = Context::new(System::with_variables(variables)).in_directory(fixture.app());
    let policy = Policy::discover(&fixture.app(), &context).unwrap();
    let is_allowed = |text| {
        policy
            .decide(&Request::shell(text), &context)
            .is_some_and(|it| it.decision == Decision::Allow)
    };
    let texts = [
        "echo $HOME",
        "env | grep ^PATH=",
        "ls $API_TOKEN",
        "sh -c 'ls $API_TOKEN'",
        "printenv API_TOKEN | pr",
        "env",
    ];
    assert_eq!(texts.map(is_allowed), [true, true, false, false, false, false]);
}

#[test]
fn reads_and_the_users_scopes_add_places() {
    let fixture = approving("reads = ['~/notes/']\n");
    fixture.write(fixture.home().join("notes/.env"), "API_KEY=x7Qm2Zk9Lp4Vw8Rt\n");
    Guard::new(&fixture).check(
        "allow cat ~/notes/tax.txt src/a.txt\nallow ls ~/notes\npass ls ~\npass md5sum ~/notes/.env",
    );

    let fixture = approving("");
    let scope = |path| format!("[[scope]]\npath = '{path}'\naccess = 'read'\n");
    let scopes = scope("$PROJECT") + &scope("~/notes");
    fixture.write(".cmdscan.toml", &scopes);
    Guard::new(&fixture).check("pass ls ~/notes");
    fs::write(fixture.home().join(".config/cmdscan/policy.toml"), format!("{RULE}{scopes}"))
        .unwrap();
    Guard::new(&fixture).check("allow ls ~/notes");
}

#[test]
fn it_combines_with_other_rules_and_loses_to_deny_and_ask() {
    let rules = [
        allow("tests", "match = 'cargo test'"),
        allow("logs", "writes = '$PROJECT/logs/'"),
        "[[rule]]\nname = 'a'\nmatch = 'git log'\ndecision = 'ask'\n".into(),
        "[[rule]]\nname = 'b'\nreads = 'private/'\ndecision = 'deny'\n".into(),
    ];
    let fixture = approving(&format!("unless = 'docker'\n{}", rules.concat()));
    Guard::new(&fixture).check(
        "
        allow CI=1 cargo test 2>&1 | tail
        allow cd src && timeout 60 cargo test | grep -c ok
        allow git status > logs/status
        pass RUSTC_WRAPPER=./tool cargo test | tail
        pass cargo test | tail > out.txt
        pass cargo test | cat - /etc/passwd
        pass cargo build | tail
        pass timeout 60 cargo build
        pass docker ps
        ask git log | head
        deny cat private/a
        ",
    );
}

#[test]
fn explain_names_the_word_and_replay_counts_the_commands() {
    let fixture = approving("");
    let shown = fixture.cmdscan(&["explain", "ls | sort --compress-program=a"], "").stdout;
    assert!(
        shown.contains(
            "not approved, because `--compress-program=a` is not a read-only option of `sort`"
        ),
        "{shown}"
    );
    let json = fixture.cmdscan(&["explain", "--json", "cat src/a.txt /etc/passwd"], "").stdout;
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["unapproved"]["span"], serde_json::json!({"start": 14, "end": 25}));

    let lines = ["ls", "cargo test | tail", "cargo test", "rm a"]
        .map(|it| format!("{{\"command\": \"{it}\"}}\n"));
    let shown = fixture.cmdscan(&["replay", "-"], lines.concat()).stdout;
    let expected = "25.0% would run without a prompt\nThe most common commands that would not:\n       2  cargo test\n       1  rm\n";
    assert!(shown.ends_with(expected), "{shown}");
}

#[test]
fn query_all_gives_the_usual_exit_codes() {
    let fixture = Fixture::empty();
    let code = |text| fixture.cmdscan(&["query", "--all", "@read-only", text], "").code.unwrap();
    assert_eq!(["ls | wc", "ls; rm a", "ls; my-tool"].map(code), [0, 1, 3]);
}
