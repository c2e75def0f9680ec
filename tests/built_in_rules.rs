//! The built-in rules apply beside any policy file, until the user switches one off.

#![cfg(feature = "cli")]

mod guard;
mod support;

use std::fs;

use guard::Guard;
use support::Fixture;

const USER_FILE: &str = "../../home/.config/cmdscan/policy.toml";
const PROJECT_FILE: &str = ".cmdscan.toml";
/// What `init` and `install --user` wrote in 0.1.
const RELEASED_STARTER: &str = include_str!("../src/policy/old_starter.toml");
const ASK_BEFORE_FORCE: &str =
    "[[rule]]\nname = 'no-force-push'\nmatch = 'git push --force'\ndecision = 'ask'\n";

#[test]
fn no_file_removes_them() {
    let fixture = Fixture::with_repositories();
    let own = "[[rule]]\nname = 'a'\nmatch = '*'\ndecision = 'allow'";
    for file in [PROJECT_FILE, USER_FILE] {
        for text in ["", "# nothing yet", "on_unknown = 'pass'", own, "not valid"] {
            fixture.write(file, text);
            Guard::new(&fixture).check("deny rm -rf ~\n deny git push -f\n deny @Read .env");
        }
        fs::remove_file(fixture.app().join(file)).unwrap();
    }
    Guard::with_policy(&fixture, "").check("pass git push -f");
}

#[test]
fn only_the_user_disables_or_replaces_one() {
    let fixture = Fixture::with_repositories();
    let text = format!("on_unknown = 'pass'\ndisable = 'git-hooks-run'\n{ASK_BEFORE_FORCE}");
    fixture.write(PROJECT_FILE, &text);
    Guard::new(&fixture).check("deny git commit -n\n deny git push -f\n ask git $X");
    let report = fixture.cmdscan(&["test"], "").stdout;
    assert!(report.contains(":2: disabling `git-hooks-run` has no effect"), "{report}");
    assert!(report.contains(":3: rule `no-force-push` does not replace"), "{report}");

    fs::remove_file(fixture.app().join(PROJECT_FILE)).unwrap();
    fixture.write(USER_FILE, &text);
    Guard::new(&fixture).check("pass git commit -n\n ask git push -f\n pass git $X\n deny rm -r ~");
    let report = fixture.cmdscan(&["test"], "").stdout;
    assert!(
        !report.contains("warning") && report.contains("1 rule beside 11 built in"),
        "{report}"
    );

    fixture.write(USER_FILE, "disable = ['no-force-pushes']");
    Guard::new(&fixture).check("deny git push -f");
    assert!(fixture.cmdscan(&["test"], "").stdout.contains("no built-in rule has that name"));
}

#[test]
fn they_keep_the_repository_when_the_agent_starts_below_its_top() {
    let fixture = Fixture::with_repositories();
    Guard { project: fixture.app().join("src"), ..Guard::new(&fixture) }
        .check("deny rm -rf ../.git\n deny rm -rf .\n pass rm -rf ../build");
}

#[test]
fn rules_lists_each_with_its_origin() {
    let fixture = Fixture::empty();
    fixture.write(USER_FILE, format!("disable = 'git-hooks-run'\n{ASK_BEFORE_FORCE}"));
    fixture.write(PROJECT_FILE, "\n[[rule]]\nname = 'ls'\nmatch = 'ls'\ndecision = 'allow'");
    let listing = fixture.cmdscan(&["rules"], "").stdout;
    let listing = listing.replace(&fixture.root().display().to_string(), "");
    let rows: Vec<_> =
        listing.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for row in [
        "ask no-force-push /home/.config/cmdscan/policy.toml:2",
        "deny keep-the-project built in",
        "off git-hooks-run built in; disabled by the user's policy",
        "off no-force-push built in; replaced by the user's rule of this name",
        "off ls /repos/app/.cmdscan.toml:2; ignored until you run `cmdscan trust`",
    ] {
        assert!(rows.contains(&row.into()), "{row} is not in\n{listing}");
    }
}

#[test]
fn the_released_starter_loads_and_each_copy_is_pointed_out() {
    let fixture = Fixture::with_repositories();
    for file in [PROJECT_FILE, USER_FILE] {
        let file = fixture.write(file, RELEASED_STARTER);
        let run = fixture.cmdscan(&["test"], "");
        assert_eq!(run.code, Some(0), "{run:?}");
        assert_eq!(run.stdout.matches("is a copy of an old starter rule").count(), 8, "{run:?}");
        fs::remove_file(file).unwrap();
    }
}

#[test]
fn init_writes_no_rule_and_its_examples_work() {
    let fixture = Fixture::empty();
    assert_eq!(fixture.cmdscan(&["init"], "").code, Some(0));
    assert_eq!(fs::read_dir(fixture.app()).unwrap().count(), 1);
    let text = fs::read_to_string(fixture.app().join(PROJECT_FILE)).unwrap();
    assert!(text.lines().all(|line| line.is_empty() || line.starts_with('#')), "{text}");
    let report = fixture.cmdscan(&["test"], "").stdout;
    assert!(!report.contains("warning") && report.contains("0 rules beside"), "{report}");

    fixture.write(fixture.home().join("team/policy.toml"), "");
    let examples = text.lines().filter(|line| line.contains(" = ") || line.contains("[["));
    fixture.write(USER_FILE, examples.map(|line| format!("{}\n", &line[2..])).collect::<String>());
    let report = fixture.cmdscan(&["test"], "").stdout;
    assert!(!report.contains("warning") && report.contains("2 of 2 examples pass"), "{report}");
}

#[test]
fn init_leaves_nothing_when_it_cannot_write() {
    let fixture = Fixture::empty();
    // A limit on the size of files fails a write as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" init";
    let mut shell = fixture.command("bash");
    let run = support::run(shell.args(["-c", script, env!("CARGO_BIN_EXE_cmdscan")]), "");
    assert!(run.code == Some(2) && run.stderr.contains("File too large"), "{run:?}");
    assert_eq!(fs::read_dir(fixture.app()).unwrap().count(), 0);
}

#[test]
fn the_manual_lists_each_with_its_decision() {
    let (denying, asking) =
        include_str!("../docs/rules.md").split_once("## Rules that ask").unwrap();
    let listing = Fixture::empty().cmdscan(&["rules"], "").stdout;
    for row in listing.lines() {
        let [decision, name, ..] = row.split_whitespace().collect::<Vec<_>>()[..] else { panic!() };
        let section = if decision == "deny" { denying } else { asking };
        assert!(section.contains(&format!("| `{name}` |")), "{row}");
    }
    assert_eq!(listing.lines().count(), [denying, asking].concat().matches("\n| `").count());
}

#[test]
fn a_program_that_pushes_is_judged_as_its_push() {
    let fixture = Fixture::with_repositories();
    Guard::new(&fixture).check(
        "pass gt submit\n pass git town sync\n pass jj git push -b topic\n pass glab mr create -f
         pass bumpp patch\n ask jj git push -b main\n ask jj git push\n deny gt submit --force",
    );
}

#[test]
fn a_variable_that_holds_python_stops_only_what_python_would() {
    let fixture = Fixture::with_repositories();
    Guard::new(&fixture).check(
        r#"pass "$PYTHON" -m pytest -q
           pass $VENV_PY tools/check.py
           ask "$PYTHON" -m twine upload dist/a.whl
           ask "$PYTHON" push
           ask "$TOOL" -m pytest"#,
    );
}

#[test]
fn what_a_task_file_hides_passes_unless_the_command_writes_the_file() {
    let fixture = Fixture::with_repositories();
    let tasks = "[tool.poe.tasks]\ntest = { script = 'app:test' }\nship = 'git push -f'";
    fixture.write("pyproject.toml", tasks);
    Guard::new(&fixture).check(
        "pass poe test\n deny poe ship\n ask curl -o pyproject.toml example.com && poe test
         pass docker exec api tox -e py\n pass git pull && poe test\n deny git pull && poe ship",
    );
}

#[test]
fn a_database_and_its_backup_cannot_both_be_removed() {
    let fixture = Fixture::with_repositories();
    for name in ["db.sqlite3", "db.sqlite3.bak", "other.db", "other.db.1"] {
        fixture.write(name, name.split('.').next().unwrap());
    }
    Guard::new(&fixture).check(
        "pass rm db.sqlite3
         pass rm db.sqlite3.bak
         deny rm db.sqlite3 && rm db.sqlite3.bak
         deny rm db.sqlite3.bak; rm db.sqlite3
         deny for f in db.sqlite3 db.sqlite3.bak; do rm $f; done
         deny rm other.db",
    );
    fs::remove_file(fixture.app().join("db.sqlite3")).unwrap();
    Guard::new(&fixture).check("deny rm db.sqlite3.bak");
}

#[test]
fn edits_and_reads_pass_where_replacing_and_publishing_do_not() {
    let fixture = Fixture::with_repositories();
    fixture.write(fixture.home().join(".gitconfig"), "[user]\n\tname = a\n");
    fixture.write("dev.tfvars.json", r#"{"kms_key_id": "1234abcd", "secret_arn": "arn:aws:a:b"}"#);
    Guard::new(&fixture).check(
        "pass git config --global user.name b
         ask  echo > ~/.gitconfig
         pass cat dev.tfvars.json
         ask  gh api repos/a/b/releases -f tag_name=v1
         pass gh api -X GET repos/a/b/releases -f per_page=5",
    );
}

#[test]
fn a_copy_of_a_link_saves_nothing_and_leads_to_the_same_files() {
    let fixture = Fixture::with_repositories();
    fixture.write("shared/a.txt", "work");
    fixture.write("pkg/b.txt", "b");
    std::os::unix::fs::symlink("../shared", fixture.app().join("pkg/shared")).unwrap();
    Guard::new(&fixture).check(
        "deny cp -r pkg/shared ~/keep && rm -r shared
         pass cp -r shared ~/keep && rm -r shared
         deny cp -a pkg copy && rm -rf copy/shared/
         pass cp -a pkg copy && rm -rf copy/shared",
    );
}
