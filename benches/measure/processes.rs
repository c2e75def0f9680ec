//! The hook as a whole process, against an empty program and against its peers.
//!
//! `SHIPPED` may name the binary that `packaging/build` makes, and `PROJECT` the checkout of a real
//! project, in place of this one. Peers are timed if they are on `PATH`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::features::{LOOP, ROUNDS, make_project};
use crate::support::{self, BINARY, Fixture, seconds};

const SAMPLES: usize = 2000;

/// Each peer's program, and the arguments that make it a Claude Code hook.
const PEERS: [(&str, &[&str]); 3] = [
    ("cc-toolgate", &[]),
    ("runok", &["check", "--input-format", "claude-code-hook"]),
    ("rippy", &["--mode", "claude"]),
];

const EMPTY_PROGRAM: &str = "fn main() { let mut payload = Vec::new(); \
    std::io::Read::read_to_end(&mut std::io::stdin(), &mut payload).unwrap(); }";

/// One row of the table.
#[derive(Clone)]
struct Run {
    name: String,
    program: PathBuf,
    args: Vec<String>,
    /// The user's `XDG_CONFIG_HOME`.
    config: PathBuf,
    directory: PathBuf,
    /// `None` stands for one of the real commands.
    text: Option<String>,
    /// It is timed in one of so many rounds, so that a slow one does not take all the time.
    every: usize,
}

pub fn report() -> bool {
    let (fixture, commands) = (Fixture::with_repositories(), support::commands());
    let runs = runs(&fixture);
    let mut times = vec![Vec::new(); runs.len()];
    let mut order: Vec<_> = (0..runs.len()).collect();
    let mut random = fastrand::Rng::with_seed(0);
    for round in 0..SAMPLES {
        let real = &commands[random.usize(..commands.len())];
        random.shuffle(&mut order);
        for &at in order.iter().filter(|&&at| round % runs[at].every == 0) {
            let run = &runs[at];
            let payload = support::payload(run.text.as_ref().unwrap_or(real), &run.directory);
            let mut command = fixture.command(&run.program);
            command.args(&run.args).current_dir(&run.directory).env("XDG_CONFIG_HOME", &run.config);
            times[at].push(seconds(|| drop(support::run(&mut command, &payload))) * 1e6);
        }
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    let percentile = |at: usize, percent: usize| times[at][times[at].len() * percent / 100];
    let peer = runs.iter().position(|run| run.name == PEERS[0].0);
    println!("| What | Median, µs | 99th percentile, µs | To the empty program | To cc-toolgate |");
    println!("|---|--:|--:|--:|--:|");
    for (at, Run { name, .. }) in runs.iter().enumerate() {
        let (median, slow) = (percentile(at, 50), percentile(at, 99));
        let to = |other| format!("{:.2}x", median / percentile(other, 50));
        println!(
            "| {name} | {median:.0} | {slow:.0} | {} | {} |",
            to(0),
            peer.map_or("".into(), to)
        );
    }
    true
}

/// The empty program comes first.
fn runs(fixture: &Fixture) -> Vec<Run> {
    let config = |name: &str, policy: &str| {
        let file = fixture.write(format!("../{name}/cmdscan/policy.toml"), policy);
        file.ancestors().nth(2).unwrap().to_owned()
    };
    // How a file was written decides how it lies in the page cache, so all are copied alike.
    let start = |name: &str, program: &Path, args: &[&str]| {
        let copy = fixture.root().join(name);
        std::fs::copy(program, &copy).unwrap();
        let (args, config) = (args.iter().map(|&it| it.into()).collect(), fixture.root().into());
        let (name, directory) = (name.into(), fixture.app());
        Run { name, program: copy, args, config, directory, text: None, every: 1 }
    };
    let mut runs = vec![start("empty program", &empty_program(fixture), &[])];
    runs.extend(PEERS.iter().filter_map(|(name, args)| Some(start(name, &on_path(name)?, args))));

    let approval = config("approval", support::APPROVAL);
    let large = config("large", &(support::policy_text(200) + support::APPROVAL));
    let project =
        PathBuf::from(env::var_os("PROJECT").unwrap_or(env!("CARGO_MANIFEST_DIR").into()));
    let long_texts = [("a loop over 500 files", LOOP, 500), ("25 rounds of pushes", ROUNDS, 25)]
        .map(|(name, setup, size)| (name, make_project(&size.to_string(), setup, size, fixture)));
    let shipped = env::var_os("SHIPPED").map(|binary| ("shipped", binary.into()));
    for (build, binary) in shipped.into_iter().chain([("cargo install", PathBuf::from(BINARY))]) {
        let plain = start(build, &binary, &["hook"]);
        let with = |what: &str| Run {
            name: format!("{build}: {what}"),
            config: approval.clone(),
            ..plain.clone()
        };
        runs.extend([
            Run { config: plain.config.clone(), ..with("built-in rules") },
            with("with read-only approval"),
            Run { directory: project.clone(), ..with("the same, in a real project") },
            Run { text: Some(support::HARD_PUSH.into()), ..with("a push with an alias") },
            Run { config: large.clone(), ..with("200 rules") },
        ]);
        runs.extend(long_texts.iter().cloned().map(|(name, (directory, text))| Run {
            directory,
            text: Some(text),
            every: 20,
            ..with(name)
        }));
    }
    runs
}

fn empty_program(fixture: &Fixture) -> PathBuf {
    let (source, program) =
        (fixture.write("../empty.rs", EMPTY_PROGRAM), fixture.root().join("empty"));
    let mut rustc = Command::new("rustc");
    rustc.args(["-O", "-Cstrip=symbols", "-o"]).arg(&program).arg(source);
    assert!(rustc.status().unwrap().success());
    program
}

fn on_path(name: &str) -> Option<PathBuf> {
    let directories = env::var_os("PATH")?;
    env::split_paths(&directories).map(|it| it.join(name)).find(|file| file.is_file())
}
