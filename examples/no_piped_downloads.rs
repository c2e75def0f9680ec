//! A hook that walks the tree and the commands, and denies a download that is piped into a shell.

use std::process::ExitCode;

use cmdscan::hook::Hook;
use cmdscan::policy::{Decision, Verdict};
use cmdscan::{Cause, Scan, syntax};

const RULE: &str = "no-piped-downloads";

fn pipes_download(scan: &Scan, pipeline: &syntax::Pipeline) -> bool {
    // This sees through wrappers, variables, functions and scripts.
    let downloads = |stage: &&syntax::Command| {
        scan.commands_in(stage.span).any(|it| matches!(it.program(), Some("curl" | "wget")))
    };
    // A shell that runs its input leaves a gap, and `sh -c 'jq .'` does not.
    let runs_input = |stage: &syntax::Command| {
        let mut gaps = scan.gaps().iter();
        gaps.any(|gap| stage.span.contains(gap.span()) && gap.reason().cause() == Cause::Code)
    };
    pipeline.stages.iter().skip_while(|stage| !downloads(stage)).skip(1).any(runs_input)
}

fn main() -> ExitCode {
    Hook::new().run_with(|call| {
        let scan = call.scan();
        if scan.tree().pipelines().any(|pipeline| pipes_download(&scan, pipeline)) {
            return Some(Verdict::new(Decision::Deny, RULE, "Save the script and read it first."));
        }
        // The tree does not go into nested shells, but what they run unseen is a gap too.
        Some(Verdict::new(Decision::Ask, RULE, scan.gaps().first()?.to_string()))
    })
}
