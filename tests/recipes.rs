//! Follows each recipe of `docs/recipes.md` as a reader would, and checks the rows of its tables.

#![cfg(feature = "cli")]

mod guard;
mod support;

use std::os::unix::fs::symlink;

use guard::Guard;
use support::Fixture;

/// A row of a table, as [`Guard::check`] takes it.
fn check_of(row: &str) -> Option<String> {
    let (call, answer) = row.strip_suffix(" |")?.rsplit_once(" | ")?;
    let [before, text, after] = call.split('`').collect::<Vec<_>>()[..] else { return None };
    let answer = match answer {
        "passes" => "pass",
        "approved" => "allow",
        "warns" => "warn",
        "asks" => "ask",
        "denied" => "deny",
        other => panic!("`{other}` is no answer"),
    };
    let caller = if after.contains("subagent") { "[worker] " } else { "" };
    let tool = if before.contains("An edit of") { "@Edit " } else { "" };
    Some(format!("{answer} {caller}{tool}{}", text.replace(r"\|", "|")))
}

/// Gives the number of rows that it has checked.
fn follow(recipe: &str) -> usize {
    let fixture = Fixture::with_repositories();
    std::fs::create_dir(fixture.home().join("bin")).unwrap();
    symlink(env!("CARGO_BIN_EXE_cmdscan"), fixture.home().join("bin/cmdscan")).unwrap();
    let mut rows = 0;
    for part in recipe.split("```") {
        if let Some(policy) = part.strip_prefix("toml\n# ") {
            let (file, text) = policy.split_once('\n').unwrap();
            fixture.write(file.replace('~', fixture.home().to_str().unwrap()), text);
        } else if let Some(script) = part.strip_prefix("sh\n") {
            let run = support::run(fixture.command("sh").args(["-ec", script]), "");
            assert_eq!(run.code, Some(0), "{script}{run:?}");
        } else {
            let checks: Vec<_> = part.lines().filter_map(check_of).collect();
            Guard::new(&fixture).check(&checks.join("\n"));
            rows += checks.len();
        }
    }
    let test = fixture.cmdscan(&["test"], "");
    assert!(test.code == Some(0) && !test.stdout.contains("warning"), "{test:?}");
    rows
}

#[test]
fn every_recipe_does_what_it_says() {
    let page = include_str!("../docs/recipes.md");
    let rows: usize = page.split("\n## ").skip(1).map(follow).sum();
    let is_row = |line: &&str| line.starts_with("| ") && !line.starts_with("| The call");
    assert_eq!(rows, page.lines().filter(is_row).count());
}
