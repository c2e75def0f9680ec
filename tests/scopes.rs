//! Scopes and `cmdscan scope new`, through the real binary.

#![cfg(feature = "cli")]

mod guard;
mod support;

use std::fs;

use guard::Guard;
use serde_json::{Value, json};
use support::Fixture;

const NEW: [&str; 9] = [
    "scope",
    "new",
    "../work",
    "--read",
    "../docs",
    "--write-local",
    "../lib",
    "--write-push",
    ".",
];

/// A workspace beside the repositories: `my site` is not listed, and `app` may be pushed.
fn workspace(fixture: &Fixture) -> Guard<'_> {
    let run = fixture.cmdscan(&NEW, "");
    assert_eq!(run.code, Some(0), "{run:?}");
    Guard { project: fixture.root().join("repos/work"), ..Guard::new(fixture) }
}

fn scope(path: &str, access: &str) -> String {
    format!("[[scope]]\npath = '{path}'\naccess = '{access}'\n")
}

#[test]
fn every_cell_of_the_table() {
    const READ: &[&str] = &[
        "cat 'DIR/a'",
        "@Read DIR/a",
        "@Grep DIR",
        "ls 'DIR'",
        "cd 'DIR' && wc -l a",
        "git -C 'DIR' log",
    ];
    const EDIT: &[&str] = &[
        "echo x > 'DIR/new/a'",
        "cd 'DIR' && rm a",
        "@Write DIR/new/a",
        "@Edit DIR/a",
        "@NotebookEdit DIR/a",
        "git -C 'DIR' commit -m x",
        "cd 'DIR' && git switch -c topic",
    ];
    const PUSH: &[&str] =
        &["git -C 'DIR' push origin HEAD:refs/heads/topic", "cd 'DIR' && gh pr create --fill"];
    const PROTECTED: &[&str] = &[
        "git -C 'DIR' push origin HEAD:main",
        "git -C 'DIR' push origin :master",
        "cd 'DIR' && gh pr merge 1",
    ];
    let fixture = Fixture::with_repositories();
    let guard = workspace(&fixture);
    for (directory, granted) in [
        ("../my site", 0),
        ("../docs", 1),
        ("../lib", 2),
        ("../link", 2),
        ("../app", 3),
        ("../app-wt", 3),
    ] {
        for (place, calls) in [READ, EDIT, PUSH, PROTECTED].into_iter().enumerate() {
            let wanted = if place < granted { "pass" } else { "deny" };
            guard.check(
                &calls
                    .iter()
                    .map(|call| format!("{wanted} {}\n", call.replace("DIR", directory)))
                    .collect::<String>(),
            );
        }
    }
}

#[test]
fn other_paths_are_read_only_but_for_temporary_files() {
    workspace(&Fixture::with_repositories()).check(
        r#"pass  cat /etc/hosts ~/.gitconfig
           pass  @Read ~/.gitconfig
           deny  echo x >> ~/.bashrc
           deny  @Write /opt/notes.txt
           pass  @Write ~/.claude/plans/a.md
           pass  @Write ~/.claude/projects/a/memory/MEMORY.md
           deny  @Write ~/.claude/projects/a/session.jsonl
           deny  @Write ~/.claude/CLAUDE.md
           pass  echo x > /tmp/notes.txt 2>/dev/null
           pass  @Write /tmp/notes.txt
           pass  f=$(mktemp) && echo x > "$f"
           deny  cp ../lib/a ../docs/a
           deny  mv ../docs/a ../lib/a
           pass  cp ../docs/a ../lib/a
           pass  find ../lib -name '*.orig' -delete
           pass  find ../lib -name '*.md' | xargs grep x
           deny  find '../my site' -name '*.md' | xargs grep x
           ask   grep x $(cat list)
           deny  touch ../docs/"$NAME"
           ask   touch ../lib/"$NAME"
           ask   touch "$FILE"
           pass  git -C ../docs branch --list
           deny  git -C ../docs fetch
           pass  cd ../docs && git clone . /tmp/copy
           deny  cd ../docs && git clone ../lib
           deny  git clone "../my site" /tmp/copy
           deny  git --git-dir=../docs/.git --work-tree=../lib commit -m x
           deny  cd ../docs && gh pr checkout 1
           pass  cd ../docs && gh pr view 1"#,
    );
}

#[test]
fn a_push_must_be_placed_and_stay_on_its_own_remotes() {
    let fixture = Fixture::with_repositories();
    let guard = workspace(&fixture);
    guard.check(
        r#"pass  git -C ../app push
           pass  git -C ../app push fork feature
           deny  git -C ../app ship
           deny  git -C ../app push --all
           deny  git -C ../app push https://github.com/acme/lib feature
           deny  git -C ../app push ../docs feature
           deny  cd ../app && git remote set-url origin gh:acme/docs && git push
           pass  gh pr create -R acme/app
           deny  gh pr create -R acme/lib
           deny  cd ../app && gh pr create -R acme/lib
           deny  gh api -X PUT repos/acme/app/pulls/1/merge
           deny  ssh host git push"#,
    );
    for call in [
        r#"git -C "$DIR" push"#,
        r#"git -C ../app push origin "$BRANCH""#,
        r#"cd "$DIR" && git push"#,
    ] {
        let (answer, message) = guard.ask(call);
        assert_eq!(answer, "deny", "{call}");
        assert!(message.contains("git -C <absolute path> push <remote> <branch>"), "{message}");
    }
}

#[test]
fn the_deepest_path_decides_and_a_worktree_follows_its_repository() {
    let fixture = Fixture::with_repositories();
    let scopes = [
        scope("..", "write-local"),
        scope(".", "read"),
        scope("logs", "write-local"),
        scope("../lib/vendor", "read"),
        scope("../docs", "write-push") + "protected = ['release/*']",
    ];
    Guard::with_policy(&fixture, scopes.concat()).check(
        "deny  @Edit src/main.rs
         pass  @Edit logs/decisions.md
         deny  @Edit ../app-wt/src/main.rs
         deny  git -C ../app-wt commit -m x
         pass  @Edit ../lib/a
         deny  @Edit ../link/vendor/a
         deny  rm -r ../lib
         pass  git -C ../docs push
         deny  git -C ../docs push origin HEAD:refs/heads/release/1",
    );
}

#[test]
fn a_projects_scopes_cannot_open_the_users() {
    let fixture = Fixture::with_repositories();
    fixture.write("../../home/.config/cmdscan/policy.toml", scope("$PROJECT", "write-local"));
    fixture.write(".cmdscan.toml", scope(".", "write-push") + &scope("../lib", "write-push"));
    Guard::new(&fixture).check("pass git commit -m x\n deny git push\n deny @Read ../lib/a");
}

#[test]
fn a_new_workspace_is_ready_for_an_agent() {
    let fixture = Fixture::with_repositories();
    let guard = workspace(&fixture);
    guard.check(
        "pass  @Write SNAPSHOT.md
         pass  echo done >> TASK_LOG.md
         deny  @Edit .cmdscan.toml
         deny  @Edit .claude/settings.json
         deny  echo x >> CLAUDE.md
         deny  git -C ../lib push --force",
    );
    let repository = |name| fixture.root().join("repos").join(name).display().to_string();
    let settings = fs::read(guard.project.join(".claude/settings.json")).unwrap();
    let settings: Value = serde_json::from_slice(&settings).unwrap();
    assert_eq!(
        settings["permissions"]["additionalDirectories"],
        json!(["app", "docs", "lib"].map(repository))
    );
    let denied = [
        "docs/**",
        "work/.cmdscan.toml",
        "work/CLAUDE.md",
        "work/.claude/settings.json",
        "work/.claude/settings.local.json",
    ];
    assert_eq!(
        settings["permissions"]["deny"],
        json!(denied.map(|name| format!("Edit(/{})", repository(name))))
    );
    assert!(
        settings["hooks"]["PreToolUse"].is_array() && settings["hooks"]["SessionStart"].is_array()
    );

    // The binary in `target/` may vanish.
    assert!(settings["hooks"].to_string().contains("cmdscan/bin/cmdscan hook"), "{settings}");

    fs::write(guard.project.join("SNAPSHOT.md"), "Next: bump the version.").unwrap();
    let session_context = guard.session_context();
    assert!(
        session_context.contains(&format!("{} (read)", repository("docs")))
            && session_context.contains("Next: bump"),
        "{session_context}"
    );
    let run = fixture.cmdscan(&["test", "--cwd", "../work"], "");
    assert!(run.code == Some(0) && !run.stdout.contains("warning"), "{run:?}");
}

#[test]
fn scope_new_refuses_and_says_why() {
    let fixture = Fixture::with_repositories();
    workspace(&fixture);
    for (args, wanted) in [
        (&NEW[2..], "already exists"),
        (&["../link/new", "--read", "../lib"], "which is to be read-only"),
        (&["../app-wt/new", "--read", "."], "which is to be read-only"),
        (&["../new", "--read", "../none"], "none does not exist"),
        (&["../new", "--read", "../lib", "--write-push", "../link"], "as both read and write-push"),
    ] {
        let run = fixture.cmdscan(&[&NEW[..2], args].concat(), "");
        assert!(run.code == Some(2) && run.stderr.contains(wanted), "{run:?}");
        assert!(args[0] == NEW[2] || !fixture.app().join(args[0]).exists());
    }
}

#[test]
fn odd_paths_stay_text() {
    let fixture = Fixture::empty();
    fixture.write("../a \"b\" [c]\\/file", "");
    assert_eq!(
        fixture.cmdscan(&["scope", "new", "../w*", "--read", "../a \"b\" [c]\\"], "").code,
        Some(0)
    );
    Guard { project: fixture.root().join("repos/w*"), ..Guard::new(&fixture) }.check(
        "pass @Read ../a \"b\" [c]\\/file\n deny @Edit ../a \"b\" [c]\\/file\n deny rm -r .",
    );
}

#[test]
fn found_paths_and_made_up_directories_have_the_access_of_their_place() {
    workspace(&Fixture::with_repositories()).check(
        r#"pass cd ../lib && find . -name '*.pyc' | xargs rm
           deny cd ../docs && find . -name '*.pyc' | xargs rm
           ask  cd ../lib && cat list | xargs rm
           pass cd "$(mktemp -d)" && git init -q
           ask  cd "$(mktemp -d)" && GIT_DIR=../x git commit -m x
           deny cd "$(mktemp -d)" && git push"#,
    );
}

#[test]
fn a_search_from_above_reads_the_unlisted_repositories() {
    workspace(&Fixture::with_repositories()).check(
        "deny grep -r x ..
         deny rg x ../..
         deny @Grep ..
         pass ls ..
         pass rg x . ../docs",
    );
}

#[test]
fn a_program_that_pushes_is_not_denied_for_an_unknown_destination() {
    let fixture = Fixture::with_repositories();
    workspace(&fixture).check(
        "pass cd ../app && jj git push --remote origin -b topic
         deny cd ../app && jj git push --remote origin -b main
         ask cd ../app && jj git push
         deny cd ../lib && gt submit",
    );
}
