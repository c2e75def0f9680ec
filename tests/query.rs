//! The library's side of queries: errors, evidence, and scans without a disk.

mod support;

use cmdscan::{Answer, Context, Finding, Query, scan};
use support::Fixture;

#[test]
fn a_bad_pattern_names_its_fault() {
    for (pattern, message) in [
        ("", "the pattern is empty: write a command, or `*` for any"),
        (
            "rm --recusive",
            "`--recusive` is not an option of `rm`, or is ambiguous; did you mean `--recursive`?",
        ),
        ("rm -rz", "`-rz` is not an option of `rm`, or is ambiguous; did you mean `-r`?"),
        ("gh @publsh", "`@publsh` is not a class of gh commands; did you mean `@publish`?"),
        (
            "curl | sh",
            "`curl | sh` is not one plain command: name one command of the pipeline, or a class such as `@run-download`",
        ),
    ] {
        assert_eq!(Query::parse(pattern).unwrap_err().to_string(), message);
    }
    assert_eq!(Query::parse("git push --froce").unwrap_err().suggestion(), Some("--force"));
}

#[test]
fn a_filter_that_cannot_match_is_reported() {
    for glob in ["", "[a", "a\\", "!a"] {
        assert!(Query::any().reads(glob).check().is_err(), "{glob}");
    }
    assert_eq!(Query::any().reads("[]a]*").reads("!\\[").branch("v*").check(), Ok(()));
}

#[test]
fn a_hit_shows_the_command_the_way_there_and_the_file() {
    let context = Context::text_only().in_directory("/app");
    let scan = scan("sudo cat a .env", &context);
    let finding = scan.find(&Query::any().reads(".env"));
    assert_eq!(finding.to_string(), "yes cat a .env (via sudo): reads /app/.env");
}

#[test]
fn find_all_gives_matches_then_gaps() {
    let scan = scan(r#"eval "$X"; rm -r a; ls; rm "$Y" b"#, &Context::text_only());
    let answers: Vec<_> =
        scan.find_all(&"rm -r".parse().unwrap()).map(|one| one.answer()).collect();
    assert_eq!(answers, [Answer::Yes, Answer::Unknown, Answer::Unknown]);
    assert!(matches!(scan.find(&"rm -r".parse().unwrap()), Finding::Yes(_)));
}

#[test]
fn paths_are_judged_from_a_directory_that_is_not_known() {
    let query = Query::any().writes("logs/**");
    for (text, answer) in [
        ("touch logs/a", Answer::Yes),
        ("cd src && rm -r ./../logs", Answer::Yes),
        ("touch src/logs/a", Answer::No),
        ("touch /etc/passwd", Answer::No),
        ("touch /app/logs/a", Answer::Unknown),
        ("touch ../app/logs/a", Answer::Unknown),
        (r#"touch "$D/logs/a""#, Answer::Unknown),
    ] {
        assert_eq!(scan(text, &Context::text_only()).find(&query).answer(), answer, "{text}");
    }
}

#[test]
fn globs_start_at_the_base_and_follow_its_links() {
    let fixture = Fixture::empty();
    fixture.write("../dotfiles/ssh/id_rsa", "key");
    std::os::unix::fs::symlink("../repos/dotfiles/ssh", fixture.home().join(".ssh")).unwrap();
    let ask = |text, query: Query| scan(text, &fixture.context()).find(&query).answer();
    let keys = || Query::any().reads(".ssh/id_*");
    assert_eq!(ask("cat ../dotfiles/ssh/id_rsa", keys().relative_to(fixture.home())), Answer::Yes);
    assert_eq!(ask("cat ../dotfiles/ssh/id_rsa", keys()), Answer::No);
}
