//! The speed targets of the library as ratios, with both sides measured in turn in one run.

use std::hint::black_box;

use cmdscan::policy::{Policy, Request};
use cmdscan::syntax;
use serde_json::json;

use crate::support::{self, BINARY, Fixture, median, seconds};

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
