//! A search is stopped exactly when it would print a line of a secret file.

#![cfg(feature = "cli")]

mod guard;
mod support;

use guard::Guard;
use support::Fixture;

const CANARY: &str = "canary";

/// An ignored `.env`, a tracked key, an untracked key, and one in an ignored directory.
fn fixture() -> Fixture {
    let fixture = Fixture::empty();
    fixture.write(".gitignore", ".env\ncache/\n");
    fixture.write(".env", "# canary\nAPI_KEY=canary\nurl=a+b(canary)\n");
    fixture.write("tls/old.key", "TRACKED canary\n");
    fixture.write("src/main.py", "API_KEY = 1  # TODO\n");
    let script = "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm a";
    assert_eq!(support::run(fixture.command("sh").args(["-c", script]), "").code, Some(0));
    fixture.write("tls/new.key", "UNTRACKED canary\n");
    fixture.write("cache/deep/c.pem", "CACHED canary\n");
    fixture
}

/// The real programs are the judges: each search is run, and must be denied if it prints a secret.
#[test]
fn a_search_is_denied_when_the_real_one_prints_a_secret() {
    let fixture = fixture();
    let guard = Guard::new(&fixture);
    let searches = r#"
        grep -r KEY .
        grep -rn TODO .
        grep -R KEY
        grep -d recurse KEY .
        grep KEY .
        grep -r KEY src
        grep -ri api_key .
        grep -r api_key .
        grep -rw KEY .
        grep -rw API_KEY .
        grep -r -e TODO -e KEY .
        grep -r 'TODO\|KEY' .
        grep -r 'TODO|KEY' .
        grep -rE 'TODO|KEY' .
        egrep -r '^[A-Z_]+=' .
        grep -r '^KEY' .
        grep -r 'a+b(' .
        grep -rF 'a.b' .
        grep -rP '(?<=KEY=).*' .
        grep -rv TODO --exclude-dir=.git .
        grep -rl KEY .
        grep -rc KEY .
        grep -rq KEY .
        grep -r KEY --include='*.py' .
        grep -r KEY --include='.e*' .
        grep -r KEY --exclude=.env .
        grep -r KEY --exclude='*.py' .
        grep -r CACHED --exclude-dir=cache .
        grep -r CACHED --exclude=cache .
        cd src && grep -r KEY ..
        find . -type f | xargs grep KEY
        find . -name '*.py' | xargs grep KEY
        rg KEY .
        rg --hidden KEY .
        rg --hidden --no-ignore KEY .
        rg -u KEY .
        rg -uu KEY .
        rg -uu -t py KEY .
        rg -uu -g '!.env' KEY .
        rg -g '*' KEY .
        rg -g '*.{py,key}' TRACKED .
        rg -g 'src/**' TRACKED .
        rg -g 'tls/**' TRACKED .
        rg -g '!tls' TRACKED .
        rg UNTRACKED .
        rg -S tracked .
        rg CACHED .
        rg CACHED cache
        rg -l TRACKED .
        git grep KEY
        git grep TRACKED
        git grep TRACKED -- src
        git grep UNTRACKED
        git grep --untracked UNTRACKED
        git grep --no-index KEY
        cd .. && git -C app grep TRACKED"#;
    let wrong = searches.lines().skip(1).map(str::trim).filter_map(|search| {
        let run = support::run(fixture.command("bash").args(["-c", search]), "");
        if run.code == Some(127) {
            assert!(std::env::var_os("CI").is_none(), "{search}: {run:?}");
            eprintln!("skipped, because the program is not installed: {search}");
            return None;
        }
        let wanted = if run.stdout.contains(CANARY) { "deny" } else { "pass" };
        let (answer, message) = guard.ask(search);
        (answer != wanted || message.contains(CANARY))
            .then(|| format!("{search}: wanted {wanted}, got {answer} {message}\n"))
    });
    assert_eq!(wrong.collect::<String>(), "");
}

#[test]
fn the_denial_names_the_file_and_the_query_keeps_its_meaning() {
    let fixture = fixture();
    let message = Guard::new(&fixture).ask("grep -r KEY .").1;
    assert!(message.contains("which would show a secret from .env."), "{message}");
    assert_eq!(
        fixture.cmdscan(&["query", "*", "--reads", ".env", "grep -r KEY ."], "").code,
        Some(1)
    );
}

#[test]
fn a_copy_that_the_text_makes_is_searched_too() {
    let fixture = fixture();
    let policy = "[[rule]]\nname = 'r'\nreads = '*.secret'\ndecision = 'deny'";
    Guard::with_policy(&fixture, policy).check(
        r#"deny echo KEY=1 > a.secret && grep -r KEY .
           pass echo OTHER=1 > a.secret && grep -r KEY .
           ask  echo KEY=1 > a.secret && grep -r -e "$WORD" ."#,
    );
}
