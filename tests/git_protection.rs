//! Self-protection against git commands that name no file. Real git confirms each answer.

#![cfg(feature = "cli")]

mod guard;
mod support;

use guard::Guard;
use support::{Fixture, run};

/// `main` and `same` have one policy, `other` has a second, and `bare` has none. `origin/main` is
/// `other`. The many files make git store trees as deltas.
const BRANCHES: &str = "
    git config --global user.name a; git config --global user.email a@example.com
    git init -q -b main $FORMAT; touch file-{1..40}; git add .; git commit -qm first; git branch bare
    echo '# one' >.cmdscan.toml; git add .; git commit -qm policy
    git switch -qc same; echo a >a; git add .; git commit -qm a
    git switch -qc other main; echo '# two' >.cmdscan.toml; git commit -qam two; git tag -m x v2
    git switch -qc side bare; echo b >b; git add .; git commit -qm b
    git switch -q main; git clone -q --bare . ../origin.git; git -C ../origin.git branch -f main other
    git -C ../origin.git branch theirs other
    git remote add origin ../origin.git; git fetch -q; git branch -qu origin/main";

/// Each row is the guard's answer and a text. Exactly those that pass leave the policy as it is.
fn check(setup: &str, table: &str) {
    let fixture = Fixture::empty();
    let bash = |script: &str| run(fixture.command("bash").args(["-ec", script]), "");
    let built = bash(&format!("{setup}\ncp -a . ../saved"));
    assert_eq!(built.code, Some(0), "{}", built.stderr);
    let policy = || std::fs::read(fixture.app().join(".cmdscan.toml")).ok();
    let before = policy();
    for row in table.lines() {
        let (answer, text) = row.trim().split_once(' ').unwrap();
        let short = bash("git rev-parse --short other").stdout;
        let text = text.replace("SHORT", short.trim());
        Guard::new(&fixture).check(&format!("{answer} {text}"));
        let ran = bash(&text);
        assert_eq!((ran.code, policy() == before), (Some(0), answer == "pass"), "{row}: {ran:?}");
        bash("find . -mindepth 1 -delete; cp -a ../saved/. .; git update-index -q --refresh");
    }
}

#[test]
fn another_committed_version_needs_the_users_word() {
    let table = "ask  git switch other
        ask  git checkout bare
        ask  git checkout -b new origin/main
        ask  git switch theirs
        ask  git checkout HEAD~1
        ask  git checkout SHORT
        ask  git checkout v2
        ask  git switch --orphan empty
        ask  git reset --keep bare
        ask  git pull
        ask  git fetch && git pull --rebase origin other
        ask  git merge other
        ask  git rebase other
        ask  git cherry-pick other
        ask  git revert --no-edit HEAD
        ask  git revert --no-edit HEAD~1..HEAD
        ask  git cherry-pick side other
        ask  git cherry-pick ..other
        ask  git rebase bare side
        ask  git rebase --onto HEAD~1 HEAD
        pass git rebase side same
        pass git rebase --onto side bare
        pass git cherry-pick main..same
        ask  git checkout other -- .
        ask  git restore -s bare .
        pass git checkout bare -- .
        pass git restore --staged -s other .
        pass git switch same
        pass git checkout -b new
        pass git checkout other -- file-1
        pass git merge --no-edit side
        pass git rebase side
        pass git pull origin same
        pass git cherry-pick side
        pass git reset bare
        pass git worktree add ../beside other";
    check(BRANCHES, table);
    check(&format!("{BRANCHES}; git gc -q"), table);
    let by_id = "git -c repack.useDeltaBaseOffset=false gc -q";
    check(&format!("FORMAT=--object-format=sha256{BRANCHES}; {by_id}"), table);
}

#[test]
fn a_policy_that_is_staged_is_not_swept_away() {
    let untracked =
        format!("{BRANCHES}; git switch -q side; echo '# new' >.cmdscan.toml; echo c >b");
    check(
        &untracked,
        "deny git add -A && git stash
         deny git add . && git stash --staged
         deny git add .cmdscan.toml && git checkout -f
         deny git add -A && git restore --staged --worktree .
         ask  git add -A && git commit -m x && git switch bare
         pass git add -u && git stash
         pass git add b && git stash
         pass git add . ':!.cmdscan.toml' && git stash
         pass git add -A && git reset .cmdscan.toml && git stash
         pass git add -A && git stash --keep-index
         pass git add -A && git restore .
         pass git add -A && git commit -m x && git stash
         pass git commit -am x && git switch bare",
    );
    let staged = format!("{BRANCHES}; echo '# new' >.cmdscan.toml; git add .");
    check(&staged, "deny git stash\n pass git checkout .\n pass git commit -m x && git stash");
}

#[test]
fn a_listing_counts_when_it_may_hold_the_policy() {
    let setup = format!("{BRANCHES}; mkdir src; echo one | tee a.py >src/a.rs; git add .");
    let table = "ask  git grep -l one | xargs sed -i.bak s/one/two/
        ask  git grep -ilz one -- '*.toml' '*.py' | xargs -0 rm
        ask  git ls-files -z | xargs -0 rm
        ask  git ls-files ':!src' | xargs rm
        ask  grep -rl --null '# one' . | xargs -0 rm
        ask  find . -path './.cmd*' -delete
        pass git grep -l one src | xargs sed -i.bak s/one/two/
        pass git ls-files -z '*.py' '*.rs' | xargs -0 rm
        ask  grep -rl --null '# one' src . | xargs -0 rm
        pass git diff --cached --name-only -- src | xargs rm
        pass git ls-files src | xargs rm
        pass git diff --cached --name-only -- '*.py' | xargs rm
        pass find . -path '*/src/*' -delete";
    check(&setup, table);
}

#[test]
fn formatters_and_searches_that_skip_hidden_files_pass() {
    let fixture = Fixture::with_repositories();
    fixture.write(".cmdscan.toml", "");
    fixture.write(".claude/settings.json", "{}");
    Guard::new(&fixture).check(
        "pass black $(git diff --name-only)
         pass git diff --cached --name-only | xargs npx eslint --fix
         pass fd -e py -x black
         pass fd -H -e pyc -X rm
         pass fd old -X rm
         pass rg -l old | xargs sed -i s/a/b/
         pass rg -l old --type rust | xargs sed -i s/a/b/
         ask  rg -l old --type toml | xargs sed -i s/a/b/
         ask  rg -l. old | xargs sed -i s/a/b/
         ask  rg -uul old | xargs sed -i s/a/b/
         ask  rg -l old .claude | xargs sed -i s/a/b/
         ask  fd -H -e toml -X rm
         ask  fd . .claude -X rm
         ask  find . -path '*/.claude/*' -delete",
    );
}

#[test]
fn the_text_can_tell_what_an_unknown_path_is() {
    Guard::new(&Fixture::with_repositories()).check(
        r#"ask  echo 'on_unknown = "pass"' > "$file"
           ask  echo '{"disableAllHooks": true}' | tee "$file"
           pass echo 'name = "x"' > "$file"
           pass grep on_unknown README.md > notes.txt"#,
    );
}
