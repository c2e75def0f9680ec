//! Each speed target as a ratio, with both sides measured in turn in one run.
//!
//! `FASTEST` may name another build of the binary. Peers are timed if they are on `PATH`.

use std::hint::black_box;
use std::path::PathBuf;
use std::process::Command;

use cmdscan::policy::{Policy, Request, STARTER};
use cmdscan::syntax;
use serde_json::json;

use crate::support::{self, BINARY, Fixture, median, seconds};

/// Each peer's program, and the arguments that make it a Claude Code hook.
const PEERS: [(&str, &[&str]); 3] = [
    ("cc-toolgate", &[]),
    ("runok", &["check", "--input-format", "claude-code-hook"]),
    ("rippy", &["--mode", "claude"]),
];

const AS_INSTALLED: &str = "hook, built-in starter";
const FASTEST: &str = "hook, fastest build";

const FLOOR: &str = "fn main() { let mut payload = Vec::new(); std::io::Read::read_to_end(&mut std::io::stdin(), &mut payload).unwrap(); }";

/// The median time of each side over several rounds.
fn in_turn(ours: impl Fn(), floor: impl Fn()) -> (f64, f64) {
    let (ours, floor): (Vec<_>, Vec<_>) = (0..7).map(|_| (seconds(&ours), seconds(&floor))).unzip();
    (median(ours), median(floor))
}

fn row(what: &str, (ours, floor): (f64, f64), count: usize) {
    let micros = |seconds: f64| seconds * 1e6 / count as f64;
    println!("| {what} | {:.2} | {:.2} | {:.3}x |", micros(ours), micros(floor), ours / floor);
}

pub fn report() -> bool {
    let (fixture, commands) = (Fixture::with_repositories(), support::commands());
    println!(
        "{} commands\n\n| What | Ours, µs | Theirs, µs | Ratio |\n|---|--:|--:|--:|",
        commands.len()
    );
    library(&commands, &fixture);
    replay(&commands, &fixture);
    processes(&commands, &fixture);
    true
}

fn library(commands: &[String], fixture: &Fixture) {
    let context = fixture.context();
    let against_parse = |texts: &[String]| {
        in_turn(|| support::scan_and_query(texts, &context), || support::bare_parse(texts))
    };
    row("scan and query, against the bare parse", against_parse(commands), commands.len());
    let remembering = || support::scan_and_query(commands, &context.clone().remembering());
    row(
        "the same, remembering the disk",
        in_turn(remembering, || support::bare_parse(commands)),
        commands.len(),
    );
    let rable = || support::rable_parse(commands);
    row("the same, against rable's parse", in_turn(remembering, rable), commands.len());
    let parse =
        || commands.iter().for_each(|text| drop(black_box(syntax::parse(text, context.limits()))));
    row("our parse alone, against rable's", in_turn(parse, rable), commands.len());
    row("1 MiB heredoc, against the bare parse", against_parse(&[support::heredoc()]), 1);
    let scans: Vec<_> =
        commands.iter().map(|text| (Request::shell(text), cmdscan::scan(text, &context))).collect();
    let decide = |policy: &Policy| {
        scans.iter().for_each(|(request, scan)| drop(black_box(policy.decide_scan(request, scan))))
    };
    let (large, small) = (support::policy(200, fixture), support::policy(10, fixture));
    row(
        "deciding with 200 rules, against 10",
        in_turn(|| decide(&large), || decide(&small)),
        scans.len(),
    );
}

fn replay(commands: &[String], fixture: &Fixture) {
    const COUNT: usize = 100_000;
    let many = || commands.iter().cycle().take(COUNT);
    let file = fixture.write(
        "../commands.jsonl",
        many().map(|command| format!("{}\n", json!({ "command": command }))).collect::<String>(),
    );
    let (context, policy) =
        (fixture.context(), Policy::starter(&fixture.app(), &fixture.context()));
    let binary = || drop(support::run(fixture.command(BINARY).arg("replay").arg(&file), b""));
    let library = || {
        let context = context.clone().remembering();
        many()
            .for_each(|command| drop(black_box(policy.decide(&Request::shell(command), &context))))
    };
    row("replay, against the library", in_turn(binary, library), COUNT);
}

fn processes(commands: &[String], fixture: &Fixture) {
    const SAMPLES: usize = 2000;
    let floor = fixture.root().join("floor");
    let built = Command::new("rustc")
        .args(["-O", "-Cstrip=symbols", "-o"])
        .arg(&floor)
        .arg(fixture.write("../floor.rs", FLOOR))
        .status();
    assert!(built.unwrap().success());
    let path = |name: &str, text: &str| fixture.write(name, text).display().to_string();
    let (starter, large) =
        (path("../starter.toml", STARTER), path("../large.toml", &support::policy_text(200)));

    enum Input {
        Payload,
        HardPush,
        Text,
    }
    let mut runs: Vec<(&str, PathBuf, Vec<&str>, Input)> = vec![
        ("floor", floor, vec![], Input::Payload),
        (AS_INSTALLED, BINARY.into(), vec!["hook"], Input::Payload),
        (
            "hook, starter from a file",
            BINARY.into(),
            vec!["hook", "--policy", &starter],
            Input::Payload,
        ),
        (
            "hook, a push with aliases, config and refs",
            BINARY.into(),
            vec!["hook"],
            Input::HardPush,
        ),
        ("hook, 200 rules", BINARY.into(), vec!["hook", "--policy", &large], Input::Payload),
        ("query", BINARY.into(), vec!["query", "git push", "-"], Input::Text),
        ("explain", BINARY.into(), vec!["explain", "-"], Input::Text),
    ];
    runs.extend(std::env::var_os("FASTEST").map(|binary| {
        (FASTEST, std::fs::canonicalize(binary).unwrap(), vec!["hook"], Input::Payload)
    }));
    let on_path = |name| {
        std::env::split_paths(&std::env::var_os("PATH")?)
            .map(|directory| directory.join(name))
            .find(|file| file.is_file())
    };
    runs.extend(
        PEERS.iter().filter_map(|&(name, args)| {
            Some((name, on_path(name)?, args.to_vec(), Input::Payload))
        }),
    );

    // How a file was written decides how it lies in the page cache, so all are copied alike.
    for (number, (_, program, ..)) in runs.iter_mut().enumerate() {
        let copy = fixture.root().join(format!("program-{number}"));
        std::fs::copy(&program, &copy).unwrap();
        *program = copy;
    }

    let mut times = vec![Vec::new(); runs.len()];
    let mut order: Vec<_> = (0..runs.len()).collect();
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..SAMPLES {
        let text = &commands[random.usize(..commands.len())];
        random.shuffle(&mut order);
        for &at in &order {
            let (_, program, args, input) = &runs[at];
            let stdin = match input {
                Input::Payload => support::payload(text, &fixture.app()),
                Input::HardPush => support::payload(support::HARD_PUSH, &fixture.app()),
                Input::Text => text.clone().into_bytes(),
            };
            let mut command = fixture.command(program);
            times[at].push(seconds(|| drop(support::run(command.args(args), &stdin))));
        }
    }
    let medians: Vec<_> = times.into_iter().map(median).collect();
    let timed: Vec<_> = runs.iter().map(|(name, ..)| *name).zip(medians).collect();
    for (name, time) in &timed[1..] {
        row(&format!("{name}, against an empty program"), (*time, timed[0].1), 1);
    }
    let peers = timed.iter().filter(|(name, _)| PEERS.iter().any(|(peer, _)| peer == name));
    for (peer, theirs) in peers {
        for (name, ours) in timed.iter().filter(|(name, _)| [AS_INSTALLED, FASTEST].contains(name))
        {
            row(&format!("{name}, against {peer}"), (*ours, *theirs), 1);
        }
    }
}
