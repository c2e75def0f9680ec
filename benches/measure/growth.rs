//! How the cost of judging a command grows with the length of its text and with the files it meets.
//!
//! Growth is counted in instructions, which are the same on a busy machine. Times are only reported.

use std::fs;
use std::time::Instant;

use cmdscan::policy::{Policy, Request};
use cmdscan::{Context, Query};

use crate::gate::instructions;
use crate::support::Fixture;
use crate::support::tests::shapes::SHAPES;

/// Instructions are counted at the first two sizes. Time and memory are measured at the third.
const TEXT_BYTES: [usize; 3] = [16 << 10, 160 << 10, 1 << 20];
const FILES: [usize; 3] = [1_000, 10_000, 40_000];
/// For ten times the input. Sorting and balanced trees take a little more than ten times the work.
const MAX_GROWTH: f64 = 13.0;
/// For the largest input, such as `mv` with 75,000 operands, through the query and the policy.
const MAX_MEBIBYTES: f64 = 768.0;

/// Short commands that meet every file in `build/d`.
const ON_FILES: [&str; 6] = [
    "rm -rf build/d/* && git push -f",
    "mv build/d/* src && sh ship.sh",
    "git add build/d/* && git stash && git push",
    "chmod 600 build/d/* && cat build/d/*",
    "for f in build/d/*; do rm \"$f\"; done; git push",
    "grep -r KEY build",
];

/// Judges one input as a query and by the built-in rules. Prints the seconds, the process's peak
/// memory in MiB, and the query's answer. `name` is a shape, or else the command itself.
pub fn one(name: &str, bytes: usize) -> bool {
    let shape = SHAPES.iter().find(|shape| shape.name == name);
    let text = shape.map_or_else(|| name.into(), |shape| (shape.make)(bytes));
    let (context, query) = (Context::current().unwrap(), Query::git_push().branch("main"));
    let policy = Policy::starter(context.directory().unwrap(), &context);
    let start = Instant::now();
    let scan = cmdscan::scan(&text, &context.remembering());
    let answer = scan.find(&query).answer();
    std::hint::black_box(policy.decide_scan(&Request::shell(&text), &scan));
    let seconds = start.elapsed().as_secs_f64();
    let status = fs::read_to_string("/proc/self/status").expect("peak memory is read from /proc");
    let peak = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok()
    });
    println!("{seconds} {} {answer}", peak.unwrap() / 1024.0);
    true
}

/// Prints one row, and says whether it is within the bounds. `inputs` go from small to large.
fn row(name: &str, inputs: [(usize, &Fixture); 3], idle: u64) -> bool {
    let this = std::env::current_exe().unwrap();
    let [small, large] = [inputs[0], inputs[1]].map(|(bytes, fixture)| {
        instructions(&this, &["shape", name, &bytes.to_string()], b"", fixture) as f64
    });
    // A shape that costs next to nothing would otherwise show the growth of its noise.
    let growth = (large - idle as f64) / (small - idle as f64).max(idle as f64);
    let (bytes, fixture) = inputs[2];
    let output = fixture.command(&this).args(["shape", name, &bytes.to_string()]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let [seconds, mebibytes, answer] = text.split_whitespace().collect::<Vec<_>>()[..] else {
        panic!("{name} crashed")
    };
    let [seconds, mebibytes] = [seconds, mebibytes].map(|number| number.parse::<f64>().unwrap());
    let holds = growth <= MAX_GROWTH && mebibytes < MAX_MEBIBYTES;
    let mark = if holds { "" } else { " MISSED" };
    println!("| {name} | {answer} | {growth:.1}x | {:.0} | {mebibytes:.0} |{mark}", seconds * 1e3);
    holds
}

fn with_files(count: usize) -> Fixture {
    let fixture = Fixture::with_repositories();
    (0..count).for_each(|number| drop(fixture.write(format!("build/d/f{number}.log"), "")));
    fixture
}

/// Checks the shapes whose names hold `wanted`.
pub fn report(wanted: &str) -> bool {
    let fixture = Fixture::with_repositories();
    let idle = instructions(&std::env::current_exe().unwrap(), &["shape", ":", "0"], b"", &fixture);
    println!("| Shape | Answer | Growth | Largest, ms | Largest, MiB |\n|---|---|--:|--:|--:|");
    let mut holds = true;
    for shape in SHAPES.iter().filter(|shape| shape.name.contains(wanted)) {
        holds &= row(shape.name, TEXT_BYTES.map(|bytes| (bytes, &fixture)), idle);
    }
    let fixtures = FILES.map(with_files);
    for command in ON_FILES.iter().filter(|command| command.contains(wanted)) {
        holds &= row(command, fixtures.each_ref().map(|fixture| (0, fixture)), idle);
    }
    holds
}
