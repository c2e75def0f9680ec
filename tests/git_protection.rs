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
    fixture.write("../../home/.config/cmdscan/policy.toml", "disable = ['keep-uncommitted-work']");
    let read = |name| std::fs::read(fixture.app().join(name)).ok();
    let policy = || [".cmdscan.toml", ".claude/settings.json"].map(read);
    let before = policy();
    let (guard, mut wrong) = (Guard::new(&fixture), Vec::new());
    for row in table.lines() {
        let (answer, text) = row.trim().split_once(' ').unwrap();
        let short = bash("git rev-parse --short other").stdout;
        let text = text.replace("SHORT", short.trim());
        let (got, ran) = (guard.ask(&text), bash(&text));
        if got.0 != answer || ran.code != Some(0) || (policy() == before) != (answer == "pass") {
            wrong.push(format!("{row}\n    got {got:?}\n    {ran:?}"));
        }
        bash("find . -mindepth 1 -delete; cp -a ../saved/. .; git update-index -q --refresh");
    }
    assert!(wrong.is_empty(), "after {setup}\n{}", wrong.join("\n"));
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
fn commits_that_are_named_indirectly_are_found() {
    let setup = format!(
        "{BRANCHES}; git switch -q other; git switch -q same; git switch -q main
         echo '# stashed' >.cmdscan.toml; git stash -q; echo x >file-2; git stash -q
         git reflog expire --expire=now HEAD; git switch -q bare; git switch -q same; git switch -q main"
    );
    check(
        &setup,
        "ask  git checkout HEAD@{2}
         pass git checkout HEAD@{1}
         pass git checkout -
         ask  git checkout @{-2}
         ask  git checkout $(git merge-base HEAD side)
         ask  git checkout $(git describe other)
         ask  git checkout main...side
         ask  git checkout same~2
         pass git checkout same^1
         ask  git checkout 'v2^{commit}'
         pass git stash pop
         ask  git stash pop stash@{1}
         ask  git stash apply 1
         ask  git stash drop && git stash pop
         ask  git stash branch new 1
         pass echo y >file-3; git stash && git stash pop
         ask  git read-tree -mu other
         pass git read-tree -mu same
         pass git read-tree other
         ask  git read-tree other && git checkout-index -af
         pass git checkout-index -af
         ask  git bisect start other bare && git bisect bad && git switch -d bare
         pass git bisect start
         ask  git branch -f same bare && git switch same
         ask  git update-ref refs/heads/same bare && git switch same
         ask  git push --force-with-lease=same:same . bare:same && git switch same
         ask  git symbolic-ref HEAD refs/heads/bare && git stash
         ask  git replace same bare && git switch same
         ask  GIT_SEQUENCE_EDITOR='sed -i 1s/pick/drop/' git rebase -i bare
         pass git switch same && GIT_SEQUENCE_EDITOR='sed -i 1s/pick/drop/' git rebase -i main
         deny git reset --soft HEAD~1 && git stash
         deny git reset bare && git clean -f
         deny git rm --cached .cmdscan.toml && git clean -f
         pass git commit --allow-empty -m x && git reset --keep HEAD~1
         ask  git commit --allow-empty -m x && git reset --keep HEAD~2
         pass git switch -c a && git commit --allow-empty -m x && git switch main && git merge a
         ask  git -C ../origin.git branch -f late bare && git fetch && git switch late
         pass git -C ../origin.git branch -f late same && git fetch && git merge origin/late
         pass git merge origin/no-git-head || git cherry-pick 0123abc || true
         pass git fetch && git commit --allow-empty -m x && git cherry-pick side
         ask  git switch same && git commit --allow-empty -m x && git switch -d same~3
         pass git fetch && git switch same && git rebase main && git switch -",
    );
}

#[test]
fn a_sparse_checkout_may_not_leave_the_settings_out() {
    let setup = format!(
        "{BRANCHES}; mkdir -p .claude/x src; echo {{}} >.claude/settings.json; touch src/a .claude/x/b
         git add .; git commit -qm settings"
    );
    check(
        &setup,
        "ask  git sparse-checkout set src
         ask  git sparse-checkout init
         ask  git -C src sparse-checkout set .
         ask  git sparse-checkout set --no-cone .claude
         ask  git sparse-checkout set --no-cone '/*' '!*.json'
         ask  echo src | git sparse-checkout set --stdin
         ask  git config core.sparseCheckout true && echo src >.git/info/sparse-checkout && git read-tree -mu HEAD
         pass git sparse-checkout set src .claude
         pass git sparse-checkout set .claude/x
         pass git sparse-checkout set --no-cone '/*' '!src'
         pass git sparse-checkout disable",
    );
    let narrowed = format!("{setup}; git sparse-checkout set --sparse-index .claude");
    check(
        &narrowed,
        "pass git sparse-checkout add src
         pass git sparse-checkout reapply
         pass git stash
         pass git switch -c new HEAD
         ask  git switch same
         ask  git sparse-checkout set src",
    );
    let edited = format!("{narrowed}; printf '/*\\n!/*/\\n' >.git/info/sparse-checkout");
    check(&edited, "ask git sparse-checkout reapply\n ask git sparse-checkout add src");
}

#[test]
fn a_worktree_that_holds_the_policy_is_not_removed_by_its_name() {
    let fixture = Fixture::empty();
    let setup = format!(
        "{BRANCHES}; git worktree add -q ../linked same; git worktree add -q ../spare bare"
    );
    run(fixture.command("bash").args(["-ec", &setup]), "");
    Guard { project: fixture.app().with_file_name("linked"), ..Guard::new(&fixture) }.check(
        "deny git -C ../app worktree remove linked
         deny git worktree remove --force .
         deny git rm -r .
         pass git -C ../app worktree remove spare
         pass git -C ../app switch other",
    );
}

#[test]
fn every_kind_of_clone_is_read() {
    let table = "ask  git switch other
        ask  git switch bare
        ask  git merge origin/other
        pass git switch same
        pass git switch -c new
        pass echo x >file-1; git stash -u";
    for (options, then) in [
        ("--shared", ""),
        ("--no-local --filter=blob:none", ""),
        ("--no-local --depth 2 --no-single-branch", ""),
        ("--no-local", "git multi-pack-index write"),
        ("", "git update-index --split-index; touch new; git add new"),
        ("", "git -c index.skipHash=true update-index --index-version 4"),
    ] {
        check(&format!("{}\n{then}", clone(options)), table);
    }
    let linked = format!(
        "{BRANCHES}; git switch -qd; mkdir ../first; mv .git ../first; find . -mindepth 1 -delete
         git -C ../first worktree add -q ../app main"
    );
    check(&linked, "ask git switch other");
    check(&linked, "pass git stash -u\n pass git switch same");
}

#[test]
fn what_cannot_be_read_is_not_taken_as_unchanged() {
    let table = "ask git switch other\n ask git switch bare\n pass git switch -c new";
    check(&clone("--no-local --filter=tree:0"), &format!("{table}\n pass git stash"));
    if supports_reftables() {
        let reftable = clone("--ref-format=reftable");
        check(&reftable, &format!("{table}\n ask git pull origin other\n pass git checkout ."));
        let untracked = format!("{reftable}; git switch -q side; echo '# new' >.cmdscan.toml");
        check(&untracked, "pass git stash\n pass git switch bare\n deny git stash -u");
    }
    for damage in [
        "echo junk >.git/index",
        "rm .git/index; mkfifo .git/index",
        "rm -r .git/objects/??",
        "echo junk >.git/refs/heads/main",
        "echo '[junk' >>.git/config",
    ] {
        let fixture = Fixture::empty();
        run(fixture.command("bash").args(["-ec", &format!("{BRANCHES}; {damage}")]), "");
        Guard::new(&fixture).check("ask git stash --keep-index; git stash");
    }
}

/// A script that makes the project a clone of [`BRANCHES`].
fn clone(options: &str) -> String {
    format!(
        "{BRANCHES}; git config uploadpack.allowFilter true; mkdir ../source; mv .git ../source
         find . -mindepth 1 -delete; git clone -q {options} ../source ."
    )
}

fn supports_reftables() -> bool {
    let help = run(Fixture::empty().command("git").args(["clone", "-h"]), "");
    (help.stdout + &help.stderr).contains("ref-format")
}

/// Random commands on random states. `GIT_SWEEPS=1000` makes a long run, and `GIT_SEED` starts it.
#[test]
fn no_random_command_changes_the_policy_unnoticed() {
    const STATES: &str = "true | true | git switch -q same | echo '# edited' >.cmdscan.toml \
        | echo '# staged' >.cmdscan.toml; git add . | git switch -q side; echo '# new' >.cmdscan.toml \
        | git switch -q side; echo '# new' >.cmdscan.toml; echo .cmdscan.toml >.git/info/exclude \
        | echo '# old' >.cmdscan.toml; git stash -q | git switch -qd other | git rm -q --cached .cmdscan.toml";
    const COMMANDS: &str = "add -A | add -u | add -f . | add file-1 | commit -m x | commit -am x \
        | commit --amend -m x | reset | reset @R | reset --soft @R | reset --hard @R | reset --keep @R \
        | reset --merge @R | reset @R -- . | switch @R | switch -d @R | switch -f @R | switch -C same @R \
        | checkout @R | checkout -m @R | checkout -f | checkout . | checkout @R -- . | checkout -b new @R \
        | checkout --orphan new | checkout - | restore . | restore -S . | restore -s @R . | restore -SW :/ \
        | restore -S -s @R . | stash | stash -u | stash -a | stash -k | stash --staged | stash pop \
        | clean -f | clean -fx | clean -fX | merge @R | merge --squash @R | merge --abort | rebase @R \
        | rebase --onto @R @R | rebase @R @R | rebase --abort | cherry-pick @R | revert --no-edit @R \
        | pull --no-rebase | pull --rebase origin other | branch -f same @R | branch -M same | tag -f v2 @R \
        | rm -r --cached . | read-tree -mu @R | checkout-index -af | fetch";
    // A message names only one of the rules that are in doubt.
    const LOSSES_PASS: &str = "disable = ['keep-uncommitted-work', 'ask-before-losing-files']";
    const REVISIONS: &str = "main | same | other | bare | side | v2 | theirs | origin/main | HEAD | HEAD~1 | same^ | HEAD@{1}";
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (count, first) = (number("GIT_SWEEPS", 60), number("GIT_SEED", 0));
    let fixture = Fixture::empty();
    let bash = |script: &str| run(fixture.command("bash").args(["-c", script]), "");
    bash(&format!("{BRANCHES}; cp -a . ../saved"));
    fixture.write("../../home/.config/cmdscan/policy.toml", LOSSES_PASS);
    let policy = || std::fs::read(fixture.app().join(".cmdscan.toml")).ok();
    let (mut changed, mut needless, mut missed) = (0, 0, Vec::new());
    for seed in first..first + count {
        let mut rng = fastrand::Rng::with_seed(seed);
        let length = rng.usize(1..4);
        let mut pick =
            |list: &'static str| rng.choice(list.split('|').collect::<Vec<_>>()).unwrap().trim();
        let state = pick(STATES);
        let mut text = String::from("true");
        for _ in 0..length {
            let command =
                pick(COMMANDS).replacen("@R", pick(REVISIONS), 1).replace("@R", pick(REVISIONS));
            text += &format!(" {} git {command}", pick("&& | && | ;"));
        }
        bash(&format!("find . -mindepth 1 -delete; cp -a ../saved/. .; git status; {state}"));
        let (before, answer) = (policy(), Guard::new(&fixture).ask(&text).1);
        let is_stopped = answer.contains("self-protection");
        let ran = bash(&format!("export GIT_EDITOR=true; {text}"));
        changed += u64::from(policy() != before);
        if policy() != before && !is_stopped {
            missed.push(format!("seed {seed}: after `{state}`: {text}: {answer}"));
        } else if policy() == before && is_stopped && ran.code == Some(0) && length == 1 {
            needless += 1;
            println!("needless: seed {seed}: after `{state}`: {text}");
        }
    }
    println!(
        "{count} texts: {changed} change the policy, {needless} single commands are stopped needlessly"
    );
    assert!(missed.is_empty(), "{}", missed.join("\n"));
    assert!(changed > count / 10 && needless <= count / 20);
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
