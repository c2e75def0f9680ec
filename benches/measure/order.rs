//! Writes `build/hook-functions.txt`: the functions that typical hook calls run, for the linker.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use cmdscan::policy::STARTER;

use crate::gate::callgrind;
use crate::support::{self, Fixture};

const SAMPLES: usize = 200;

/// `symbol` with a wildcard for each hash, so that it outlasts changes to the code and the compiler.
fn pattern(symbol: &str) -> Option<String> {
    if symbol.starts_with("_ZN") {
        return Some(format!("{}17h*", symbol.rsplit_once("17h")?.0));
    }
    let mut parts = symbol.starts_with("_R").then(|| symbol.split("Cs"))?;
    let head = parts.next()?.to_owned();
    Some(parts.fold(head, |pattern, part| {
        format!("{pattern}Cs*{}", part.find('_').map_or(part, |end| &part[end..]))
    }))
}

pub fn write() -> bool {
    let (fixture, commands) = (Fixture::with_repositories(), support::commands());
    let sample = fastrand::Rng::with_seed(1).choose_multiple(commands.iter(), SAMPLES);
    // Pushes are rare, and are what a guard is for.
    let pushes = [support::HARD_PUSH; SAMPLES / 20];
    let mut calls = BTreeMap::<String, usize>::new();
    let file = |name, text: &str| fixture.write(name, text).display().to_string();
    let (starter, large) =
        (file("../starter.toml", STARTER), file("../large.toml", &support::policy_text(200)));
    let ways: [&[&str]; 3] =
        [&["hook"], &["hook", "--policy", &starter], &["hook", "--policy", &large]];
    for (command, args) in
        sample.into_iter().map(String::as_str).chain(pushes).zip(ways.iter().cycle())
    {
        let payload = support::payload(command, &fixture.app());
        let profile = callgrind(support::BINARY.as_ref(), args, &payload, &fixture);
        let symbols =
            profile.lines().filter_map(|line| line.strip_prefix("fn=")?.split('\'').next());
        for pattern in symbols.filter_map(pattern).collect::<BTreeSet<_>>() {
            *calls.entry(pattern).or_default() += 1;
        }
    }
    // The commonest come first, so that most calls touch the fewest pages.
    let mut patterns: Vec<_> = calls.into_iter().filter(|(_, count)| *count > 1).collect();
    patterns.sort_by_key(|(_, count)| Reverse(*count));
    let lines: String = patterns.into_iter().map(|(pattern, _)| pattern + "\n").collect();
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("build/hook-functions.txt");
    std::fs::write(file, format!("main\n{lines}")).is_ok()
}
