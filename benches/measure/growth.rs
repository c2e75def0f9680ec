//! How time and memory grow from a tenth of a MiB to a whole one, for each large shape.

use std::time::Instant;

use cmdscan::{Context, Query};

use crate::support::Fixture;
use crate::support::tests::shapes::SHAPES;

const LARGE: usize = 1 << 20;
const MAX_GROWTH: f64 = 12.0;
/// Below this, a time is mostly the allocator asking for pages.
const NOISE_SECONDS: f64 = 0.002;
const MAX_SECONDS: f64 = 1.0;
const MAX_MEBIBYTES: f64 = 256.0;

/// Scans one input, and prints the seconds, the process's peak memory in MiB, and the answer.
pub fn one(name: &str, bytes: usize) -> bool {
    let text = (SHAPES.iter().find(|shape| shape.name == name).unwrap().make)(bytes);
    let (context, query) = (Context::current().unwrap(), Query::git_push().branch("main"));
    let start = Instant::now();
    let answer = cmdscan::scan(&text, &context).find(&query).answer();
    let seconds = start.elapsed().as_secs_f64();
    let status =
        std::fs::read_to_string("/proc/self/status").expect("peak memory is read from /proc");
    let peak = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok()
    });
    println!("{seconds} {} {answer}", peak.unwrap() / 1024.0);
    true
}

struct Cost {
    seconds: f64,
    mebibytes: f64,
    answer: String,
}

/// The quickest of a few fresh processes.
fn cost(name: &str, bytes: usize, fixture: &Fixture) -> Cost {
    let run = |_| {
        let output = fixture
            .command(std::env::current_exe().unwrap())
            .args(["shape", name, &bytes.to_string()])
            .output()
            .unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        let [seconds, mebibytes, answer] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("{name} crashed")
        };
        Cost {
            seconds: seconds.parse().unwrap(),
            mebibytes: mebibytes.parse().unwrap(),
            answer: answer.into(),
        }
    };
    (0..5).map(run).min_by(|one, other| one.seconds.total_cmp(&other.seconds)).unwrap()
}

pub fn report() -> bool {
    let fixture = Fixture::with_repositories();
    println!(
        "| Shape | Answer | 1 MiB, ms | Growth | 1 MiB, MiB | Growth |\n|---|---|--:|--:|--:|--:|"
    );
    let row = |name| {
        let (small, large) = (cost(name, LARGE / 10, &fixture), cost(name, LARGE, &fixture));
        let (time, memory) = (large.seconds / small.seconds, large.mebibytes / small.mebibytes);
        let holds = (time <= MAX_GROWTH || large.seconds < NOISE_SECONDS)
            && memory <= MAX_GROWTH
            && large.seconds < MAX_SECONDS
            && large.mebibytes < MAX_MEBIBYTES;
        let mark = if holds { "" } else { " MISSED" };
        println!(
            "| {name} | {} | {:.1} | {time:.1}x | {:.0} | {memory:.1}x |{mark}",
            large.answer,
            large.seconds * 1e3,
            large.mebibytes
        );
        holds
    };
    SHAPES.iter().map(|shape| row(shape.name)).filter(|holds| !holds).count() == 0
}
