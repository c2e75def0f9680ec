//! A hook that walks the tree and the commands, and denies a download that is piped into a shell.

use std::process::ExitCode;

use cmdscan::hook::Hook;
use cmdscan::policy::{Decision, Verdict};
use cmdscan::{Scan, syntax};

/// Whether `stage` runs one of `programs`, by whatever wrapper, variable or script.
fn runs(scan: &Scan, stage: &syntax::Command, programs: &[&str]) -> bool {
    scan.commands_in(stage.span)
        .any(|command| command.program().is_some_and(|name| programs.contains(&name)))
}

fn check(scan: &Scan) -> Option<Verdict> {
    let pipes_download = |pipeline: &syntax::Pipeline| {
        let from_download =
            pipeline.stages.iter().skip_while(|stage| !runs(scan, stage, &["curl", "wget"]));
        from_download.skip(1).any(|stage| runs(scan, stage, &["sh", "bash", "zsh"]))
    };
    if scan.tree().pipelines().any(pipes_download) {
        return Some(Verdict::new(
            Decision::Deny,
            "no-piped-downloads",
            "Save the script, read it, then run it.",
        ));
    }
    // The tree does not go into nested shells, but there the shell's unknown input is a gap.
    let gap = scan.gaps().first()?;
    Some(Verdict::new(Decision::Ask, "no-piped-downloads", gap.to_string()))
}

fn main() -> ExitCode {
    Hook::new().run_with(|call| check(&call.scan()?))
}
