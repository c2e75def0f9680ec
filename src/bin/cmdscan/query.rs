//! `cmdscan query`.

use std::io::Write;
use std::process::ExitCode;

use cmdscan::{Answer, Context, Finding, Proof, Query};

use crate::{Outcome, source};

/// Ask whether a command would run something: yes, no or unknown
///
/// The first word of the output is the answer, and the evidence follows. The exit status is 0 for
/// yes, 1 for no, 3 for unknown and 2 for a usage error. A filter given twice means "either".
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan query 'git push' --repo acme/app --branch main 'cd ../app && git push'
  cmdscan query 'rm -r -f' 'find . -name build | xargs rm -fr'
  cmdscan query --all @read-only 'git log | head'
  cmdscan query '*' --reads .env - < script.sh")]
pub struct Args {
    /// What to look for, written as the command itself and quoted; * is any command
    pattern: String,
    /// The shell text, quoted as one argument, or - for standard input
    command: String,
    #[command(flatten)]
    shell: source::ShellOption,
    /// Match only if it acts on or pushes to this repository: a path, a URL or owner/name
    #[arg(long, value_name = "REPO")]
    repo: Vec<String>,
    /// Match only a push to this branch, or another git command while it is checked out
    #[arg(long, value_name = "GLOB")]
    branch: Vec<String>,
    /// Match only a push of this tag
    #[arg(long, value_name = "GLOB")]
    tag: Vec<String>,
    /// Match only if it reads such a path, given in gitignore syntax
    #[arg(long, value_name = "GLOB")]
    reads: Vec<String>,
    /// Match only if it creates, changes or removes such a path
    #[arg(long, value_name = "GLOB")]
    writes: Vec<String>,
    /// Match only if it removes such a path
    #[arg(long, value_name = "GLOB")]
    deletes: Vec<String>,
    /// Ask whether every command matches, not whether any does
    #[arg(long)]
    all: bool,
    /// Print the answer and its evidence as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let mut query = Query::parse(&args.pattern)?;
    query = args.repo.iter().fold(query, Query::repo);
    query = args.branch.iter().fold(query, Query::branch);
    query = args.tag.iter().fold(query, Query::tag);
    query = args.reads.iter().fold(query, Query::reads);
    query = args.writes.iter().fold(query, Query::writes);
    query = args.deletes.iter().fold(query, Query::deletes);
    query.check()?;
    let context = &args.shell.apply(context);
    let text = source::read(args.command, context)?;
    let scan = cmdscan::scan(&text, context);
    let (answer, output) = if args.all {
        match scan.all(&query) {
            proof if args.json => (proof.answer(), serde_json::to_string(&proof)?),
            Proof::Unknown(gap) => (Answer::Unknown, source::blame("unknown", &gap, &text)),
            proof => (proof.answer(), proof.to_string()),
        }
    } else {
        match scan.find(&query) {
            finding if args.json => (finding.answer(), serde_json::to_string(&finding)?),
            Finding::Unknown(gap) => (Answer::Unknown, source::underline(&gap, &text)),
            finding => (finding.answer(), finding.to_string()),
        }
    };
    // The status is the answer, so it must not change when the reader has gone.
    let _ = writeln!(anstream::stdout(), "{output}");
    Ok(ExitCode::from(match answer {
        Answer::Yes => 0,
        Answer::No => 1,
        Answer::Unknown => 3,
    }))
}
