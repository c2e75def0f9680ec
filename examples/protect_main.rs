//! A hook that lets nothing be pushed to `main` of acme/app, from any directory and by any URL.

use std::process::ExitCode;

use cmdscan::Query;
use cmdscan::hook::Hook;
use cmdscan::policy::Verdict;

fn main() -> ExitCode {
    let to_main = Query::git_push().repo("acme/app").branch("main");
    let reason = "Nothing is pushed to main of acme/app. Open a pull request.";
    Hook::new().run_with(|call| Verdict::forbidding(call.scan().find(&to_main), "main", reason))
}
