//! Holds what cmdscan says a task runs against the real task runner.
//!
//! Each file in `tests/tasks` writes files as the corpus does (`@ PATH`, `| TEXT`) and lists
//! commands (`$ COMMAND`). A command is scanned and then run, and both must give the same calls of
//! `say`, a program that only records its directory and its arguments. `! COMMAND` is only run.
//!
//! A test whose runner is not installed is skipped, unless `CI` is set: then it fails.
//! `.ci/install-runners` installs them, and with `--all` those of the ignored test too.

mod support;

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;

use cmdscan::{Cause, Limits, Word};
use support::Fixture;

/// What keeps the runners from the network and from leaving a daemon behind, and the real cargo.
const VARIABLES: [(&str, &str); 16] = [
    ("CARGO", env!("CARGO")),
    ("COMPOSER_ALLOW_SUPERUSER", "1"),
    ("COMPOSER_DISABLE_NETWORK", "1"),
    ("DENO_NO_UPDATE_CHECK", "1"),
    ("DO_NOT_TRACK", "1"),
    ("MISE_OFFLINE", "1"),
    ("NX_DAEMON", "false"),
    ("NX_NO_CLOUD", "true"),
    ("PDM_CHECK_UPDATE", "false"),
    ("PIP_NO_INDEX", "1"),
    ("TURBO_NO_UPDATE_NOTIFIER", "1"),
    ("TURBO_TELEMETRY_DISABLED", "1"),
    ("UV_OFFLINE", "1"),
    ("VIRTUALENV_NO_PERIODIC_UPDATE", "1"),
    ("npm_config_offline", "true"),
    ("npm_config_update_notifier", "false"),
];

fn check(runners: &[&str], cases: &str) {
    let fixture = Fixture::empty();
    for runner in runners {
        if fixture.command(runner).arg("--version").envs(VARIABLES).output().is_err() {
            let problem = format!("{runner} is not on PATH (see .ci/install-runners)");
            assert!(std::env::var_os("CI").is_none(), "{problem}");
            // Unlike `eprintln!`, this is shown although the test passes.
            return std::io::stderr()
                .write_all(format!("skipped: {problem}\n").as_bytes())
                .unwrap();
        }
    }
    let log = fixture.root().join("said");
    let record = r#"echo "$(pwd -P)$(for word; do printf '|%s' "$word"; done)""#;
    fixture.write("../../home/bin/say", format!("#!/bin/sh\n{record} >>'{}'\n", log.display()));
    let (mut lines, mut failures, mut calls) = (cases.lines().peekable(), Vec::new(), 0);
    while let Some(line) = lines.next() {
        if let Some(path) = line.strip_prefix("@ ") {
            let text = std::iter::from_fn(|| lines.next_if(|line| line.starts_with('|')));
            let text: Vec<_> = text.map(|line| line.get(2..).unwrap_or("")).collect();
            fixture.write(path, text.join("\n") + "\n");
        } else if let Some(command) = line.strip_prefix("! ") {
            let run =
                support::run(fixture.command("bash").args(["-c", command]).envs(VARIABLES), "");
            assert_eq!(run.code, Some(0), "{command}\n{}", run.stderr);
        } else if let Some(command) = line.strip_prefix("$ ") {
            let reported = reported(command, &fixture);
            fs::write(&log, "").unwrap();
            let mut shell = fixture.command("bash");
            shell.args(["-c", command]).env("MISE_TRUSTED_CONFIG_PATHS", fixture.root());
            shell.envs(VARIABLES);
            let run = support::run(&mut shell, "");
            let said: BTreeSet<_> =
                fs::read_to_string(&log).unwrap().lines().map(Into::into).collect();
            calls += said.len();
            if said != reported {
                let missed: Vec<_> = said.difference(&reported).collect();
                let added: Vec<_> = reported.difference(&said).collect();
                failures.push(format!(
                    "{command}\n missed {missed:?}\n added {added:?}\n{}",
                    run.stderr
                ));
            }
        }
    }
    assert!(failures.is_empty() && calls > 0, "{}", failures.join("\n"));
}

/// The calls of `say` in the scan, as it records them, and the gaps.
fn reported(command: &str, fixture: &Fixture) -> BTreeSet<String> {
    let scan = cmdscan::scan(command, &fixture.context());
    let text = |word: &Word| word.known().map_or_else(|| word.to_string(), Into::into);
    let calls = scan.commands().iter().filter(|call| call.program() == Some("say")).map(|call| {
        let directory = fs::canonicalize(text(call.cwd())).unwrap_or_default();
        let words: String =
            call.argv()[1..].iter().map(|word| format!("|{}", text(word))).collect();
        format!("{}{words}", directory.display())
    });
    calls.chain(scan.gaps().iter().map(ToString::to_string)).collect()
}

#[test]
fn make() {
    check(&["make"], include_str!("tasks/make.txt"));
}

#[test]
fn npm() {
    check(&["npm"], concat!(include_str!("tasks/packages.txt"), include_str!("tasks/npm.txt")));
}

#[test]
fn other_package_managers() {
    check(
        &["pnpm", "yarn", "bun"],
        concat!(include_str!("tasks/packages.txt"), include_str!("tasks/managers.txt")),
    );
}

#[test]
fn just() {
    check(&["just"], include_str!("tasks/just.txt"));
}

#[test]
fn mise() {
    check(&["mise"], include_str!("tasks/mise.txt"));
}

#[test]
fn task() {
    check(&["task"], include_str!("tasks/task.txt"));
}

#[test]
fn poe() {
    check(&["poe"], include_str!("tasks/poe.txt"));
}

#[test]
fn tox() {
    check(&["tox"], include_str!("tasks/tox.txt"));
}

#[test]
fn pdm() {
    check(&["pdm"], include_str!("tasks/pdm.txt"));
}

#[test]
fn hatch() {
    check(&["hatch"], include_str!("tasks/hatch.txt"));
}

#[test]
fn pipenv() {
    check(&["pipenv"], include_str!("tasks/pipenv.txt"));
}

#[test]
fn pixi() {
    check(&["pixi"], include_str!("tasks/pixi.txt"));
}

#[test]
fn lefthook() {
    check(&["lefthook"], include_str!("tasks/lefthook.txt"));
}

#[test]
fn deno() {
    check(&["deno"], include_str!("tasks/deno.txt"));
}

#[test]
fn wireit() {
    check(&["wireit"], include_str!("tasks/wireit.txt"));
}

#[test]
fn turbo() {
    check(&["turbo"], include_str!("tasks/turbo.txt"));
}

#[test]
fn composer() {
    check(&["composer"], include_str!("tasks/composer.txt"));
}

#[test]
fn cargo() {
    check(&["cargo"], include_str!("tasks/cargo.txt"));
}

#[test]
#[ignore = "they take a minute to install"]
fn nx_and_lerna() {
    check(&["nx", "lerna"], include_str!("tasks/nx.txt"));
}

#[test]
fn cycles_and_blow_ups_end_at_a_limit() {
    let steps =
        |step: fn(usize, usize) -> String| (0..60).map(|n| step(n, n + 1)).collect::<String>();
    let cases = [
        ("make", "Makefile", "X = $(X) $(X)\nall: ; echo $(X)\n".to_owned()),
        ("make", "Makefile", "include Makefile Makefile\n".to_owned()),
        ("make", "Makefile", "f = $(eval $$(call f))\n$(call f)\n".to_owned()),
        ("make", "Makefile", format!("X := x\n{}all: ; echo $(X)\n", "X := $(X)$(X)\n".repeat(60))),
        (
            "make",
            "Makefile",
            steps(|n, next| format!("X{n} = $(X{next})$(X{next})\n")) + "all: ; $(X0)",
        ),
        ("make", "Makefile", format!("all: ; {}", "$(".repeat(100_000))),
        ("make", "Makefile", (0..5000).map(|n| format!("t{n}: t{}\n", n + 1)).collect()),
        (
            "make t0",
            "Makefile",
            steps(|n, next| format!("t{n}:\n\tmake t{next}\n\tmake -s t{next}\n")),
        ),
        ("just", "justfile", steps(|n, next| format!("x{n} := x{next} + x{next}\n"))),
        ("just", "justfile", format!("x := {}a{}", "(".repeat(5000), ")".repeat(5000))),
        (
            "just r0 a",
            "justfile",
            steps(|n, next| format!("r{n} x: (r{next} x + 'a') (r{next} x + 'b')\n")),
        ),
        (
            "task a",
            "Taskfile.yml",
            "vars:\n  X0: x\n".to_owned()
                + &steps(|n, next| format!("  X{next}: '{{{{.X{n}}}}}{{{{.X{n}}}}}'\n")),
        ),
        (
            "task a",
            "Taskfile.yml",
            "tasks: { a: [{ task: a, vars: { X: '{{.X}}x' } }] }".to_owned(),
        ),
        ("tox", "tox.ini", "[testenv]\ncommands = {[testenv]commands}".to_owned()),
        ("tox", "tox.ini", format!("[testenv]\ncommands = {}", "{".repeat(100_000))),
        ("pdm run a", "pyproject.toml", "tool.pdm.scripts.a.composite = ['a x', 'a y']".to_owned()),
    ];
    for (command, file, text) in cases {
        let fixture = Fixture::empty();
        fixture.write(file, &text);
        let mut limits = Limits::default();
        limits.steps = 30_000;
        let scan = cmdscan::scan(command, &fixture.context().with_limits(limits));
        let start = &text[..text.len().min(60)];

        assert!(scan.gaps().iter().any(|gap| gap.reason().cause() == Cause::Limit), "{start}");
    }
}
