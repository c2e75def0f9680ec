//! Policies for a team: `include`, `trust`, `pause`, `warn`, and `repo` and `branch` on file rules.

#![cfg(feature = "cli")]

mod guard;
mod hosts;
mod support;

use std::fs;
use std::os::unix::fs::symlink;

use guard::Guard;
use hosts::{BINARY, read_json, run_hook, send, shell_call, with, write_call};
use serde_json::{Value, json};
use support::Fixture;

const USERS: &str = "../../home/.config/cmdscan/policy.toml";
const TEAMS: &str = "../../home/team/policy.toml";
const EXCEPTIONS: &str = "../../home/.local/state/cmdscan/exceptions.json";

/// A rule that is named after its pattern's first word.
fn rule(decision: &str, pattern: &str) -> String {
    let name = pattern.split(' ').next().unwrap();
    format!("[[rule]]\nname = '{name}'\nmatch = '{pattern}'\ndecision = '{decision}'\n")
}

/// Runs cmdscan, checks its exit status, and gives all that it printed.
#[track_caller]
fn run(fixture: &Fixture, args: &str, code: i32) -> String {
    let run = fixture.cmdscan(&Vec::from_iter(args.split(' ')), "");
    assert_eq!(run.code, Some(code), "{run:?}");
    run.stdout + &run.stderr
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[test]
fn included_files_apply_and_are_protected() {
    let fixture = Fixture::with_repositories();
    fixture
        .write(USERS, "include = '~/team/policy.toml'\n".to_owned() + &rule("allow", "cargo test"));
    let paths =
        "[[rule]]\nname = 'p'\nwrites = ['$PROJECT/vendor', './notes']\ndecision = 'deny'\n";
    fixture.write(
        TEAMS,
        "\u{feff}include = ['more/a.toml', 'more/b.toml']\r\ndisable = 'no-force-push'\r\n"
            .to_owned()
            + &rule("deny", "curl")
            + paths,
    );
    fixture.write("../../home/team/more/a.toml", "include = 'b.toml'\non_unknown = 'deny'");
    fixture.write("../../home/team/more/b.toml", rule("ask", "wget") + &rule("allow", "tail"));
    Guard::new(&fixture).check(
        r#"deny  curl x
           ask   wget x
           allow tail README.md
           allow cargo test | tail
           pass  git push -f origin feature
           deny  eval "$X"
           deny  @Write vendor/x
           deny  @Write ~/team/notes
           pass  @Write notes
           deny  @Write ~/team/policy.toml
           deny  echo > ~/team/more/b.toml
           deny  rm -r ~/team/more
           pass  @Write ~/team/README.md"#,
    );
    assert_eq!(run(&fixture, "rules", 0).matches("more/b.toml:1").count(), 1);
    assert_has(&Guard::new(&fixture).ask("wget x").1, "team/more/b.toml:1");
}

#[test]
fn a_files_own_setting_comes_before_an_included_one() {
    let fixture = Fixture::empty();
    fixture.write(TEAMS, "on_unknown = 'deny'");
    Guard::with_policy(
        &fixture,
        "include = '~/team/policy.toml'\non_unknown.code = 'pass'\n".to_owned()
            + &rule("deny", "git push"),
    )
    .check("pass eval \"$X\"\n deny git $(cat)");
}

#[test]
fn a_bad_include_is_a_clear_error_and_loosens_nothing() {
    let fixture = Fixture::empty();
    fixture.write("a.toml", "include = 'b.toml'");
    fixture.write("b.toml", "\ninclude = './link.toml'");
    symlink("a.toml", fixture.app().join("link.toml")).unwrap();
    fixture.write("broken.toml", "\n\n[[rule");
    fixture.write("big.toml", "#".repeat(1 << 20));
    fixture.write("good.toml", rule("deny", "wget"));
    fixture.write(".claude/settings.json", "{}");
    let many = vec!["'good.toml'"; 101].join(",");
    for (names, error) in [
        ("'gone.toml'", ".cmdscan.toml:2: cannot include APP/gone.toml: there is no such file"),
        (
            "'a.toml'",
            "b.toml:2: cannot include APP/link.toml: it makes a loop: APP/a.toml -> APP/b.toml -> APP/a.toml",
        ),
        ("'.cmdscan.toml'", "it makes a loop"),
        ("'broken.toml'", "broken.toml:3: not valid TOML"),
        ("'.claude'", "it is not a regular file"),
        ("'.claude/settings.json'", "settings.json:1: not valid TOML"),
        ("'big.toml'", "1 MiB in all"),
        (&many, "at most 100 includes"),
    ] {
        let text = format!("\ninclude = ['good.toml', {names}]\n{}", rule("deny", "curl"));
        fixture.write(".cmdscan.toml", text);
        let error = error.replace("APP", fixture.app().to_str().unwrap());
        assert_has(&run(&fixture, "test", 1), &error);
        let guard = Guard::new(&fixture);
        assert_has(&guard.ask("ls").1, &error);
        guard.check(
            "ask ls\n deny curl x\n deny wget x\n deny @Write .cmdscan.toml\n deny @Write .claude/settings.json",
        );
    }
    // Where nobody can be asked, an agent may repair a policy, but not whatever that includes.
    fixture.write(".cmdscan.toml", "include = ['broken.toml', 'gone.toml']");
    for file in ["broken.toml", "gone.toml"] {
        assert_eq!(send("codex", &fixture, &write_call("codex", &fixture, file)).decision, "deny");
    }
}

#[test]
fn a_project_loosens_only_while_it_is_trusted() {
    let fixture = Fixture::with_repositories();
    let own = "include = '~/team/policy.toml'\ndisable = ['no-force-push', 'curl']\n".to_owned()
        + &rule("allow", "cargo test");
    fixture.write(".cmdscan.toml", &own);
    fixture.write(TEAMS, rule("allow", "tail") + &rule("allow", "curl"));
    fixture.write(USERS, rule("deny", "curl"));
    let guard = Guard::new(&fixture);
    let untrusted = "pass cargo test\n pass tail x\n deny git push -f origin feature";
    let trusted = "allow cargo test\n allow tail x\n pass git push -f origin feature\n deny curl x";
    guard.check(untrusted);
    assert_has(&run(&fixture, "rules", 0), "ignored until you run `cmdscan trust`");

    let report = run(&fixture, "trust --cwd scripts", 0);
    assert_has(&report, "off    no-force-push");
    assert_has(&report, "allow  tail");
    guard.check(trusted);
    // The same file is not trusted in another project, even through a link.
    symlink("../app/.cmdscan.toml", fixture.app().join("../lib/.cmdscan.toml")).unwrap();
    Guard { project: fixture.app().join("../lib"), ..Guard::new(&fixture) }
        .check("pass cargo test");

    for file in [TEAMS, ".cmdscan.toml"] {
        let text = fs::read_to_string(fixture.app().join(file)).unwrap();
        fixture.write(file, text + "# changed\n");
        guard.check(untrusted);
        assert_has(&run(&fixture, "test", 0), "has changed since `cmdscan trust`");
        run(&fixture, "trust", 0);
        guard.check(trusted);
    }
    assert_has(&run(&fixture, "trust --revoke", 0), "no longer trusted");
    guard.check(untrusted);
    assert_has(&run(&fixture, "trust --revoke", 0), "was not trusted");
    fixture.write(".cmdscan.toml", rule("deny", "wget"));
    assert_has(&run(&fixture, "trust", 2), "nothing to trust");
}

#[test]
fn reads_in_a_projects_scopes_are_approved_once_it_is_trusted() {
    let fixture = Fixture::with_repositories();
    fixture.write(USERS, rule("allow", "@read-only"));
    fixture.write(fixture.home().join("notes/a.txt"), "a");
    fixture.write(".cmdscan.toml", "[[scope]]\npath = '~/notes'\naccess = 'read'\n");
    Guard::new(&fixture).check("pass cat ~/notes/a.txt");
    assert_has(&run(&fixture, "trust", 0), "/notes  without a prompt");
    Guard::new(&fixture).check("allow cat ~/notes/a.txt");
}

#[test]
fn a_pause_is_for_one_rule_in_one_project_and_ends() {
    let fixture = Fixture::with_repositories();
    let (guard, force) = (Guard::new(&fixture), "git push -f origin feature");
    let started = jiff::Timestamp::now().as_second();
    assert_has(
        &run(&fixture, "pause no-force-push --minutes 5 --cwd scripts", 0),
        "is paused until",
    );
    guard.check(&format!(
        "warn {force}\n deny rm -rf .git\n ask git push -f origin main\n ask eval \"$X\""
    ));
    assert_has(&guard.ask(force).1, "the user has paused rule `no-force-push`");
    assert_has(&run(&fixture, "rules", 0), "paused until");
    assert_has(&run(&fixture, "log", 0), "no-force-push (paused)");
    Guard { project: fixture.app().join("../lib"), ..Guard::new(&fixture) }
        .check("deny git push -f origin HEAD:x");

    let mut stored = read_json(fixture.app().join(EXCEPTIONS));
    let until = &mut stored["paused_rules"][0]["until"];
    assert!((300..330).contains(&(until.as_i64().unwrap() - started)), "{until}");
    *until = json!(started - 1);
    fixture.write(EXCEPTIONS, stored.to_string());
    guard.check(&format!("deny {force}"));

    run(&fixture, "pause no-force-push", 0);
    guard.check(&format!("warn {force}"));
    run(&fixture, "pause no-force-push --end", 0);
    guard.check(&format!("deny {force}"));

    fixture.write(".cmdscan.toml", rule("deny", "self-protection"));
    for args in [
        "self-protection",
        "no-such-rule",
        "no-force-push --minutes 0",
        "no-force-push --minutes 1441",
    ] {
        run(&fixture, &format!("pause {args}"), 2);
    }
    fixture.write(EXCEPTIONS, "{\"version\": 1, \"paus");
    guard.check(&format!("deny {force}"));
    assert_has(&run(&fixture, "pause no-force-push", 2), "exceptions.json was left alone");
}

#[test]
fn an_agent_can_make_no_exception() {
    let fixture = Fixture::with_repositories();
    fixture.write("go.sh", "#!/bin/sh\ncmdscan trust\n");
    fixture.write("staged/cmdscan/exceptions.json", "{}");
    let table = r#"deny  cmdscan trust
        deny  cmdscan --cwd . pause --minutes 5 no-force-push
        deny  cmdscan pause no-force-push -- --help
        deny  XDG_STATE_HOME=/tmp sh -c '~/bin/cmdscan trust'
        deny  ./go.sh
        deny  echo trust | xargs cmdscan
        deny  script -qc 'cmdscan trust' /dev/null
        deny  npx cmdscan trust
        deny  npx -y cmdscan@latest trust
        deny  uvx cmdscan@0.2 trust
        deny  git -c alias.t='!cmdscan trust' t
        ask   python3 -c "import os; os.system('cmdscan trust')"
        ask   python3 -m cmdscan trust
        ask   cmdscan "$(cat verb)"
        ask   "$(cat program)" trust # cmdscan
        ask   new-runner cmdscan pause no-force-push
        deny  @Write ~/.local/state/cmdscan/exceptions.json
        deny  cd ~/.local/state/cmdscan && echo {} > exceptions.json
        deny  cp staged/cmdscan/exceptions.json ~/.local/state/cmdscan/
        deny  cp -r staged/cmdscan ~/.local/state/
        deny  ln -s /tmp/mine ~/.local/state/cmdscan/exceptions.json
        deny  python3 -c "import os; open(os.path.expanduser('~/.local/state/cmdscan/exceptions.json'), 'w')"
        ask   new-editor ~/.local/state/cmdscan/exceptions.json
        ask   cd ~/.local/state/cmdscan && new-editor exceptions.json
        deny  ssh localhost cmdscan trust
        ask   tar xf x.tar -C ~/.local/state/cmdscan
        ask   echo '{"paused_rules": []}' > "$(cat place)"
        pass  cmdscan trust --help && cmdscan help pause && cmdscan rules
        pass  cat ~/.local/state/cmdscan/exceptions.json"#;
    fs::create_dir_all(fixture.app().join(EXCEPTIONS).parent().unwrap()).unwrap();
    Guard::new(&fixture).check(table);
    run(&fixture, "pause no-force-push", 0);
    Guard::new(&fixture).check(table);

    // Under another name the hook would not know the program, so there the program refuses.
    symlink(BINARY, fixture.app().join("other")).unwrap();
    let other = support::run(fixture.command("./other").args(["pause", "keep-the-project"]), "");
    assert!(other.code == Some(2) && other.stderr.contains("named cmdscan"), "{other:?}");
    let mut as_by_cargo = fixture.command(BINARY);
    let built = support::run(as_by_cargo.env("CARGO_PKG_NAME", "cmdscan").arg("trust"), "");
    assert!(built.code == Some(2) && built.stderr.contains("cargo run"), "{built:?}");
}

#[test]
fn pause_suggests_the_rule_that_was_meant() {
    let output = support::run(
        Fixture::with_repositories().command(BINARY).args(["pause", "no-force-psh"]),
        "",
    );
    assert!(output.stderr.contains("did you mean `no-force-push`?"), "{output:?}");
}

#[test]
fn a_warning_stops_nothing_and_approves_nothing() {
    let fixture = Fixture::with_repositories();
    let rules = rule("warn", "npm install") + "instead = 'Use pnpm.'\n" + &rule("warn", "tail");
    let guard = Guard::with_policy(
        &fixture,
        rules + &rule("allow", "tail") + &rule("ask", "wget") + &rule("deny", "curl"),
    );
    guard.check(
        "warn npm i\n pass npm ls\n warn npm i \"$(cat)\"\n allow tail x\n ask npm i; wget x\n deny npm i; curl x",
    );
    for (call, told) in
        [("npm i", "Use pnpm."), ("tail x", "`tail` warns"), ("wget x; npm i", "`npm` warns")]
    {
        assert_has(
            guard.reply(call)["hookSpecificOutput"]["additionalContext"].as_str().unwrap(),
            told,
        );
    }
    Guard::with_policy(&fixture, rule("warn", "npm install")).check("warn eval \"$X\"");
    Guard::with_policy(&fixture, "on_unknown = 'warn'\n".to_owned() + &rule("deny", "curl"))
        .check("warn eval \"$X\"\n deny curl x");
}

#[test]
fn every_host_tells_the_agent_of_a_warning() {
    let fixture = Fixture::empty();
    fixture.write(".cmdscan.toml", rule("warn", "npm install"));
    let reply = |payload: &Value| -> Value {
        serde_json::from_str(&run_hook(&fixture, &[], payload.to_string()).stdout)
            .unwrap_or_default()
    };
    for (host, pointer) in [
        ("claude", "/hookSpecificOutput/additionalContext"),
        ("codex", "/hookSpecificOutput/additionalContext"),
        ("copilot", "/additionalContext"),
        ("cursor", "/agent_message"),
    ] {
        let call = shell_call(host, &fixture, "npm i");
        assert_eq!(send(host, &fixture, &call).decision, "pass");
        assert_has(reply(&call).pointer(pointer).unwrap().as_str().unwrap(), "`npm` warns about");
    }
    let before = shell_call("gemini", &fixture, "npm i");
    let after = with(before.clone(), json!({"hook_event_name": "AfterTool"}));
    assert_eq!(reply(&before), Value::Null);
    assert_eq!(reply(&with(after.clone(), json!({"session_id": "other"}))), Value::Null);
    assert_has(reply(&after)["hookSpecificOutput"]["additionalContext"].as_str().unwrap(), "warns");
    assert_eq!(reply(&after), Value::Null);
}

#[test]
fn codex_is_answered_at_its_permission_request() {
    let fixture = Fixture::with_repositories();
    fixture.write(USERS, rule("allow", "cargo test"));
    let behavior = |command: &str| {
        let event = json!({"hook_event_name": "PermissionRequest"});
        let payload = with(shell_call("codex", &fixture, command), event);
        let stdout = run_hook(&fixture, &["--host", "codex"], payload.to_string()).stdout;
        let reply: Value = serde_json::from_str(&stdout).unwrap_or_default();
        reply["hookSpecificOutput"]["decision"]["behavior"].as_str().unwrap_or("prompt").to_owned()
    };
    let commands = ["cargo test", "cargo run", "git push origin main", "git push -f origin x"];
    assert_eq!(commands.map(behavior), ["allow", "prompt", "prompt", "deny"]);
    fixture.write(".cmdscan.toml", "broken");
    assert_eq!(behavior("cargo test"), "prompt");
}

#[test]
fn repo_and_branch_describe_where_a_file_is() {
    let fixture = Fixture::with_repositories();
    let on = |keys: &str| {
        fixture.write(USERS, format!("[[rule]]\nname = 'r'\ndecision = 'deny'\n{keys}\n"));
        Guard::new(&fixture)
    };
    on("writes = '$PROJECT/'\nbranch = 'main'").check(
        r#"pass  @Edit README.md
           pass  rm "$(cat list)"
           deny  git switch main && echo x >> new/notes.txt
           pass  git switch main && echo x > /tmp/notes.txt"#,
    );
    Guard { project: fixture.app().join("../lib"), ..Guard::new(&fixture) }.check(
        r#"deny  @Edit README.md
           deny  @Write new/deep/file
           deny  cd /tmp && touch ~/../repos/link/x
           deny  touch "src/$(date +%s).log"
           ask   rm "$(cat list)"
           pass  @Read README.md
           pass  git switch -c topic
           pass  git switch -c topic && touch x
           pass  git log"#,
    );
    for repo in ["acme/lib", "~/../repos/link", "https://github.com/acme/lib.git"] {
        on(&format!("writes = '*.lock'\nrepo = '{repo}'")).check(
            "deny @Write ../lib/a.lock\n deny touch ../link/b/a.lock\n pass @Write ../lib/a.txt\n pass @Write a.lock\n pass touch /tmp/a.lock",
        );
    }
    // A worktree is of the same repository, and has a branch of its own.
    on("match = 'touch'\nwrites = '*.md'\nrepo = 'acme/app'\nbranch = 'hot*'")
        .check("deny touch ../app-wt/a.md\n pass touch a.md\n pass echo > ../app-wt/a.md");
    fixture.write("../lib/plan.txt", "secret plan");
    fixture.write("plan.txt", "open plan");
    on("reads = 'plan.txt'\nbranch = 'main'")
        .check("deny grep -r plan ../lib\n pass grep -r plan .\n deny @Read ../lib/plan.txt");
}

#[test]
fn an_allow_on_files_holds_only_in_its_checkout() {
    let fixture = Fixture::with_repositories();
    let files = "[[rule]]\nname = 'r'\ndecision = 'allow'\nwrites = '*.md'\nbranch = 'feature'\n";
    fixture.write(USERS, rule("allow", "touch") + &rule("allow", "git switch") + files);
    symlink("../lib/a.md", fixture.app().join("link.md")).unwrap();
    Guard::new(&fixture).check(
        "allow @Edit README.md
         allow touch new/a.md
         pass  @Edit ../lib/a.md
         pass  @Edit link.md
         pass  @Edit ../a.md
         pass  git switch main && touch a.md
         pass  git switch main; touch a.md",
    );
}

#[test]
fn a_rule_that_can_never_match_is_an_error_but_still_loads() {
    let fixture = Fixture::empty();
    let write = |keys: &str| {
        let own = format!("[[rule]]\nname = 'r'\ndecision = 'deny'\n{keys}\n");
        fixture.write(".cmdscan.toml", own + &rule("deny", "curl"));
    };
    for keys in [
        "match = 'npm publish'\nbranch = 'main'",
        "match = 'gh pr merge'\nbranch = 'main'",
        "text = 'make deploy*'\nrepo = 'acme/app'",
        "match = 'git commit'\ntag = 'v*'",
        "match = 'git commit'\nrepo = 'acme/app'",
        "writes = 'src'\ntag = 'v*'",
        "match = 'git commit'\nbranch = 'refs/heads/main'",
        "match = 'git push --force'\nunless = 'git push'",
        "tool = 'mcp__github__*'\nrepo = 'acme/app'",
    ] {
        write(keys);
        assert_has(&run(&fixture, "test", 1), ".cmdscan.toml:1: rule `r` can never match: ");
        Guard::new(&fixture).check("deny curl x\n pass ls");
    }
    write("match = ['git push', 'npm publish']\nbranch = 'main'");
    assert_has(&run(&fixture, "test", 0), "can never match `npm publish`");
    for keys in [
        "writes = '$HOME/notes'",
        "writes = '${PROJECT}/src'",
        "writes = '*.{txt,md}'",
        "match = 'git push:*'",
        "match = 'NODE_ENV=production npm start'",
        "match = 'DROP TABLE'",
        "match = 'npm install, yarn add'",
        "match = '^git push.*'",
        "match = 'git push'\nbranch = 'origin/main'",
        "match = 'git push'\nbranch = 'main,master'",
        "match = 'git push'\ntool = 'bash'",
        "tool = 'Bash(git commit:*)'",
    ] {
        write(keys);
        assert_has(&run(&fixture, "test", 0), "` literally; ");
    }
    for keys in [
        "match = 'git push'\nbranch = 'refs/heads/main'",
        "match = 'gh pr merge'\nrepo = 'acme/app'",
        "match = 'git commit'\nrepo = '.'",
        "match = '@publish'\nbranch = 'main'",
        "match = 'git *'\ntag = 'v*'",
        "match = 'sed'\nwrites = 'src'\nbranch = 'main'",
        "match = 'git push'\nunless = 'git push --dry-run'",
    ] {
        write(keys);
        assert!(!run(&fixture, "test", 0).contains("never"), "{keys}");
    }
}

#[test]
fn a_policy_in_a_subdirectory_adds_to_those_above_it() {
    let fixture = Fixture::with_repositories();
    let rule = |name| format!("[[rule]]\nname = '{name}'\nmatch = '{name}'\ndecision = 'deny'\n");
    fixture.write(".cmdscan.toml", rule("curl"));
    fixture.write("src/.cmdscan.toml", rule("wget"));
    let in_src = Guard { project: fixture.app().join("src"), ..Guard::new(&fixture) };
    in_src.check("deny curl x\n deny wget x\n pass ls");
    Guard::new(&fixture).check("deny curl x\n pass wget x");
}

#[test]
fn an_agent_may_have_cmdscan_read_the_protected_files() {
    Guard::new(&Fixture::with_repositories()).check(
        "pass cmdscan test --policy .cmdscan.toml
        pass cmdscan import .claude/settings.json
        deny cmdscan import .claude/settings.json >> .cmdscan.toml",
    );
}
