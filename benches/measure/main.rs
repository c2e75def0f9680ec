//! The measurements behind `docs/performance.md` and `docs/limits.md`, and the regression gate.
//!
//! `cargo bench --bench measure -- MODE`, where MODE is `hook`, `ratios`, `features`, `growth`,
//! `gate` or `accept`.

mod features;
mod gate;
mod growth;
mod processes;
mod ratios;
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let holds = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] | ["ratios"] => ratios::report(),
        ["hook"] => processes::report(),
        ["features"] => features::report(),
        ["growth"] => growth::report(""),
        ["growth", shape] => growth::report(shape),
        ["gate"] => gate::check(),
        ["accept"] => gate::accept(),
        // The modes above start this program again for what needs a process of its own.
        ["shape", name, bytes] => growth::one(name, bytes.parse().unwrap()),
        ["workload", name, rounds] => gate::work(name, rounds.parse().unwrap()),
        _ => {
            eprintln!(
                "usage: cargo bench --bench measure -- hook|ratios|features|growth|gate|accept"
            );
            false
        }
    };
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
