//! The regression gate: instruction counts from cachegrind, against `baseline.txt`.
//!
//! Counts do not depend on what else the machine is doing, so the gate is stable where times are not.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;

use cmdscan::policy::{Policy, Request};
use cmdscan::{Context, Limits, Query, syntax};

use crate::support::tests::corpus::{Entry, entries, files, named_commands};
use crate::support::{self, Fixture};

const MAX_GROWTH: f64 = 1.05;
const IN_PROCESS: [&str; 6] =
    ["parse", "scan-and-query", "push-resolution", "matching-200-rules", "heredoc", "long-chain"];

fn baseline_file() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/measure/baseline.txt")
}

/// The observed cases only, so that a new corpus case does not move the baseline.
fn commands() -> Vec<String> {
    let observed = files()
        .into_iter()
        .filter(|file| file.file_name().unwrap().to_string_lossy().starts_with("observed-"));
    let all = observed.flat_map(|file| entries(&std::fs::read_to_string(file).unwrap()));
    all.filter_map(
        |(_, entry)| if let Entry::Case { command, .. } = entry { Some(command) } else { None },
    )
    .collect()
}

/// Sets up the workload `name` and runs it `rounds` times.
pub fn work(name: &str, rounds: usize) -> bool {
    // The gate runs without `COMMANDS`; it is there for profiling a workload by hand.
    let (context, commands) =
        (Context::current().unwrap(), named_commands().unwrap_or_else(commands));
    let run = |round: &dyn Fn()| (0..rounds).for_each(|_| round());
    match name {
        "parse" => run(&|| {
            commands
                .iter()
                .for_each(|text| drop(black_box(syntax::parse(text, &Limits::default()))))
        }),
        "scan-and-query" => {
            run(&|| support::scan_and_query(&commands, &context.clone().remembering()))
        }
        "push-resolution" => run(&|| {
            _ = black_box(
                cmdscan::scan(support::HARD_PUSH, &context)
                    .find(&Query::git_push().branch("main"))
                    .answer(),
            )
        }),
        "matching-200-rules" => {
            let policy = Policy::parse(
                &support::policy_text(200),
                "policy.toml".as_ref(),
                context.directory().unwrap(),
                &context,
            )
            .unwrap();
            let scans: Vec<_> = commands
                .iter()
                .map(|text| (Request::shell(text), cmdscan::scan(text, &context)))
                .collect();
            run(&|| {
                scans
                    .iter()
                    .for_each(|(request, scan)| drop(black_box(policy.decide_scan(request, scan))))
            });
        }
        _ => {
            let text = [if name == "heredoc" {
                support::heredoc()
            } else {
                "cd src && go vet ./... | tail -5; ".repeat(1000)
            }];
            run(&|| support::scan_and_query(&text, &context));
        }
    }
    true
}

/// How many instructions one run takes.
pub fn instructions(program: &Path, args: &[&str], stdin: &[u8], fixture: &Fixture) -> u64 {
    let found = Command::new("sh").args(["-c", "command -v valgrind"]).output().unwrap();
    assert!(found.status.success(), "the gate needs valgrind");
    let counts = fixture.root().join("cachegrind.out");
    let mut valgrind = fixture.command(String::from_utf8(found.stdout).unwrap().trim());
    // The machine's own PATH would make the counts its own.
    valgrind
        .env("PATH", "/usr/bin:/bin")
        .args(["--tool=cachegrind", "--cache-sim=no"])
        .arg(format!("--cachegrind-out-file={}", counts.display()));
    let run = support::tests::run(valgrind.arg(program).args(args), stdin);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    let counts = std::fs::read_to_string(counts).unwrap();
    counts.lines().find_map(|line| line.strip_prefix("summary: ")?.parse().ok()).unwrap()
}

/// Each workload's count, less that of the same process doing nothing.
fn counts() -> Vec<(&'static str, u64)> {
    let fixture = Fixture::with_repositories();
    let this = std::env::current_exe().unwrap();
    let in_process = |name| {
        let count = |rounds| instructions(&this, &["workload", name, rounds], b"", &fixture);
        (name, count("1") - count("0"))
    };
    let hook = |command| {
        instructions(
            support::BINARY.as_ref(),
            &["hook"],
            &support::payload(command, &fixture.app()),
            &fixture,
        )
    };
    let idle = instructions(
        support::BINARY.as_ref(),
        &["hook"],
        br#"{"hook_event_name":"Stop"}"#,
        &fixture,
    );
    let mut hooks = vec![
        ("hook", hook("git status --short | head") - idle),
        ("hook-push", hook(support::HARD_PUSH) - idle),
        ("hook-lost-work", hook("git checkout . && rm -r src") - idle),
        ("hook-secrets", hook("cat .env | cut -d= -f1; grep -rn TODO .") - idle),
        ("hook-powershell", hook("pwsh -Command 'git diff | Select-Object -First 12'") - idle),
    ];
    fixture.write("../../home/.config/cmdscan/policy.toml", support::APPROVAL);
    hooks.push(("hook-approval", hook("git diff --stat && sed -n 1,9p README.md | wc -l") - idle));
    IN_PROCESS.into_iter().map(in_process).chain(hooks).collect()
}

pub fn accept() -> bool {
    let lines: String = counts().iter().map(|(name, count)| format!("{name} {count}\n")).collect();
    print!("{lines}");
    std::fs::write(baseline_file(), lines).is_ok()
}

pub fn check() -> bool {
    let baseline = std::fs::read_to_string(baseline_file()).unwrap();
    let is_slower = |(name, count): &(&str, u64)| {
        let before: f64 = baseline
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
            .expect("a baseline for each workload");
        let ratio = *count as f64 / before;
        println!(
            "{name:<20} {count:>12} instructions {:+6.1}%{}",
            (ratio - 1.0) * 100.0,
            if ratio > MAX_GROWTH { "  SLOWER" } else { "" }
        );
        ratio > MAX_GROWTH
    };
    let slower = counts().iter().filter(|count| is_slower(count)).count();
    if slower > 0 {
        println!("If that is meant, accept it: cargo bench --bench measure -- accept");
    }
    slower == 0
}
