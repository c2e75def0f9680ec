//! Git commands that would take away uncommitted files that the guard depends on.

#![cfg(feature = "cli")]

mod guard;
mod support;

use std::fs;

use guard::Guard;
use support::Fixture;

#[test]
fn git_does_not_sweep_the_guard_away() {
    for format in ["--object-format=sha1", "--object-format=sha256"] {
        let fixture = Fixture::empty();
        let git = |args: &str| {
            let mut git = fixture.command("git");
            git.args(["-c", "user.name=t", "-c", "user.email=t@example.com"]).args(args.split(' '));
            assert_eq!(support::run(&mut git, "").code, Some(0), "git {args}");
        };
        fixture.write(
            "../../home/.config/cmdscan/policy.toml",
            "disable = ['keep-uncommitted-work', 'keep-the-project']",
        );
        let guard = Guard::new(&fixture);
        git(&format!("init {format}"));
        fixture.write("src/a.rs", "");
        git("add .");
        git("commit -m first");

        fixture.write(".claude/settings.json", "{}");
        fixture.write(".cmdscan.toml", "# one\n");
        guard.check(
            "deny  git stash -u
             deny  git stash save --include-untracked wip
             deny  cd src && git stash push -um wip > /tmp/out
             deny  git clean -f
             deny  git clean -fd -e .cmdscan.toml
             pass  git add -A && git commit -m x && git stash -u
             ask   git add -A; git commit -m x; git stash -u
             pass  git clean -f -e .cmdscan.toml
             pass  git clean -fdX
             pass  git clean -nd
             pass  cd src && git clean -fd
             pass  git stash -u -- src
             pass  git stash -u -- . ':!.cmdscan.toml' ':!.claude'
             pass  git stash && git stash pop && git stash show -u
             pass  git restore . && git reset --hard",
        );
        assert!(guard.ask("git stash -u").1.contains("/.cmdscan.toml, which the guard depends on"));

        git("add .");
        git("commit -m guard");
        fixture.write(".claude/settings.local.json", "{}");
        let ignored =
            "pass git stash -u\n pass git clean -fd\n deny git stash -a\n deny git clean -fX";
        for file in ["../../home/.config/git/ignore", ".git/info/exclude", ".claude/.gitignore"] {
            guard.check("deny git stash -u");
            let file = fixture.write(file, "*.local.json");
            guard.check(ignored);
            fs::remove_file(file).unwrap();
        }
        git("config core.excludesFile ~/ignored");
        fixture.write("../../home/ignored", "**/.claude/settings.local.json");
        guard.check(ignored);

        for version in [2, 4] {
            git(&format!("update-index --index-version {version}"));
            fixture.write(".cmdscan.toml", "# one\r\n");
            guard.check("pass git stash -u\n pass git checkout .");
            fixture.write(".cmdscan.toml", "# two\n");
            guard.check(
                "deny  git stash
                 deny  git restore .
                 deny  git -C src checkout -- :/
                 deny  git switch --discard-changes other
                 deny  git reset --hard
                 pass  git restore --staged .
                 pass  git -C src restore .
                 pass  git checkout -b topic
                 pass  git reset HEAD~1",
            );
        }
        git("update-index --skip-worktree .cmdscan.toml");
        guard.check("pass git stash");
        git("update-index --split-index");
        guard.check(
            "pass git stash\n deny git update-index --no-skip-worktree .cmdscan.toml && git stash",
        );
    }
}
