//! A hook that lets nothing be pushed to `main` of acme/app, from any directory and by any URL.

use std::process::ExitCode;

use cmdscan::hook::Hook;
use cmdscan::policy::{Decision, Verdict};
use cmdscan::{Finding, Query};

fn main() -> ExitCode {
    let to_main = Query::git_push().repo("acme/app").branch("main");
    Hook::new().run_with(|call| {
        let (decision, message) = match call.scan()?.find(&to_main) {
            Finding::Yes(hit) => (Decision::Deny, format!("{hit}. Open a pull request instead.")),
            Finding::Unknown(gap) => {
                (Decision::Ask, format!("This may push to main: {gap}. {}", gap.advice()))
            }
            Finding::No => return None,
        };
        Some(Verdict::new(decision, "protect-main", message))
    })
}
