//! Runs seeded random programs in real bash and zsh, with recording stubs as the only programs on `PATH`,
//! and requires that every argv that ran was reported, in its directory, or is covered by a gap.
//!
//! Reporting every conceivable command would pass that test, so the opposite error is bounded too.
//! A command is *over-reported* if the scan shows it, with no doubt and no hole, and the shell runs it
//! under none of several choices of the stubs' exit statuses, which the scan cannot know.
//!
//! `PROGRAMS` sets how many are run, and `SEED` the first seed. Over-reporting takes up to eight more
//! runs of a program, so it is measured only on the first `SAMPLE` of them.

mod generate;

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cmdscan::{Context, Dialect, Piece, Query, Scan, Shape, System, Word};

const STUBS: [&str; 3] = ["p", "q", "fail"];
const BETWEEN_WORDS: char = '\x1f';
const BETWEEN_CALLS: char = '\x1e';

/// Each is a directory, then an argv.
type Calls = BTreeSet<Vec<String>>;

struct Sandbox {
    shell: &'static str,
    root: PathBuf,
    start: PathBuf,
    variables: Vec<(&'static str, String)>,
}

impl Sandbox {
    fn new(root: &Path, shell: &'static str) -> Sandbox {
        // Deep enough that `cd ..` stays inside.
        let start = root.join("1/2/3/4/5/6/7/8/9/work");
        for directory in [start.join("a/b"), start.join("b"), root.join("shims"), root.join("made")]
        {
            fs::create_dir_all(directory).unwrap();
        }
        for file in ["one.txt", "two.txt", "a/three.txt", ".hidden"] {
            fs::write(start.join(file), "p from file\n").unwrap();
        }
        for name in STUBS {
            let (log, statuses) = (root.join("log"), root.join("statuses"));
            let script = format!(
                "#!/bin/sh\nline=\"$PWD{BETWEEN_WORDS}{name}\"\nfor word; do line=\"$line{BETWEEN_WORDS}$word\"; done\n\
                 printf '%s{BETWEEN_CALLS}' \"$line\" >>'{}'\necho out\n\
                 read -r first rest <'{statuses}'\n\
                 case $first in by-name) [ {name} != fail ]; exit;; esac\n\
                 echo \"$rest $first\" >'{statuses}'\nexit \"${{first:-0}}\"\n",
                log.display(),
                statuses = statuses.display(),
            );
            let stub = root.join("shims").join(name);
            fs::write(&stub, script).unwrap();
            fs::set_permissions(stub, fs::Permissions::from_mode(0o755)).unwrap();
        }
        let shown = |path: PathBuf| path.display().to_string();
        let variables = vec![
            ("PATH", shown(root.join("shims"))),
            ("HOME", shown(start.clone())),
            ("M", shown(root.join("made"))),
            ("SHELL", shell.into()),
            ("E", "from env".into()),
        ];
        Sandbox { shell, root: root.into(), start, variables }
    }

    /// Each call of a stub: its directory, then its argv.
    ///
    /// The calls take their exit statuses from `statuses` in turn. With `by-name`, only `fail` fails.
    fn run(&self, program: &str, statuses: &str) -> Vec<Vec<String>> {
        fs::write(self.root.join("statuses"), format!("{statuses}\n")).unwrap();
        let mut shell = Command::new(self.shell);
        shell
            .args(["-c", program])
            .current_dir(&self.start)
            .env_clear()
            .envs(self.variables.clone());
        // Waiting for the pipes to close waits for background jobs too.
        shell.stdin(Stdio::null()).output().unwrap();
        let log = fs::read(self.root.join("log")).unwrap_or_default();
        fs::write(self.root.join("log"), "").unwrap();
        for made in fs::read_dir(self.root.join("made")).unwrap() {
            fs::remove_file(made.unwrap().path()).unwrap();
        }
        String::from_utf8_lossy(&log)
            .split_terminator(BETWEEN_CALLS)
            .map(|call| call.split(BETWEEN_WORDS).map(String::from).collect())
            .collect()
    }
}

/// Whether `text` is one of the values that `pieces` allow.
fn fits(pieces: &[Piece], text: &str) -> bool {
    match pieces.split_first() {
        None => text.is_empty(),
        Some((Piece::Text(known), rest)) => {
            text.strip_prefix(known).is_some_and(|text| fits(rest, text))
        }
        Some((Piece::Hole(hole), rest)) => {
            let allows = |c: char| match hole.shape() {
                Shape::Number => c.is_ascii_digit() || c == '-',
                Shape::Words => true,
                _ => c != BETWEEN_WORDS,
            };
            let longest = text.find(|c| !allows(c)).unwrap_or(text.len());
            (0..=longest).any(|length| text.is_char_boundary(length) && fits(rest, &text[length..]))
        }
    }
}

/// The parent of an unknown directory, `$PWD/..`, is any directory too.
fn may_be_directory(reported: &Word, real: &str) -> bool {
    let pieces = reported.pieces().map(|piece| match piece {
        Piece::Text(text) => Piece::Text(text.trim_start_matches("/..")),
        hole => hole,
    });
    fits(&pieces.collect::<Vec<_>>(), real)
}

/// Whether the words that really ran are among those that `reported` stands for.
fn covers(reported: &[Word], ran: &[String]) -> bool {
    let Some((word, rest)) = reported.split_first() else { return ran.is_empty() };
    let pieces: Vec<_> = word.pieces().collect();
    let counts = if word.is_single() { 1..=ran.len().min(1) } else { 0..=ran.len() };
    let fit = |words: &[String]| match word.may_split() {
        true => fits(&pieces, &words.join(&BETWEEN_WORDS.to_string())),
        false => words.iter().all(|one| fits(&pieces, one)),
    };
    counts.into_iter().any(|count| fit(&ran[..count]) && covers(rest, &ran[count..]))
}

/// The calls of stubs that `scan` reports exactly and without doubt, as [`Sandbox::run`] gives them.
fn certain_calls(scan: &Scan) -> Calls {
    let calls = scan.commands().iter().filter(|command| {
        command.doubt().is_none() && command.program().is_some_and(|name| STUBS.contains(&name))
    });
    let known = |command: &cmdscan::Command| {
        let words = [command.cwd()].into_iter().chain(command.argv());
        words.map(|word| word.known().map(String::from)).collect()
    };
    calls.filter_map(known).collect()
}

/// Those of `calls` that the shell does not make, however the stubs exit in a number of runs.
fn never_run(sandbox: &Sandbox, program: &str, mut calls: Calls) -> Calls {
    let mut random = fastrand::Rng::with_seed(0);
    let mixed = (0..6).map(|_| (0..31).map(|_| ["0 ", "1 "][random.usize(..2)]).collect());
    for statuses in ["0".to_owned(), "1".to_owned()].into_iter().chain(mixed) {
        if calls.is_empty() {
            break;
        }
        sandbox.run(program, &statuses).iter().for_each(|ran| _ = calls.remove(ran));
    }
    calls
}

/// The failures with the shortest programs. Each comes with the length of its program.
fn shortest(mut failures: Vec<(usize, String)>) -> String {
    failures.sort();
    failures.dedup_by_key(|(length, _)| *length);
    failures.into_iter().take(12).map(|(_, text)| text + "\n\n").collect()
}

#[test]
fn whatever_bash_runs_is_reported() {
    compare("/bin/bash", Dialect::Bash, 65, 33);
}

#[test]
fn whatever_zsh_runs_is_reported() {
    if Path::new("/bin/zsh").exists() {
        return compare("/bin/zsh", Dialect::Zsh, 55, 50);
    }
    assert!(std::env::var_os("CI").is_none(), "/bin/zsh is missing");
    // Unlike `eprintln!`, this is shown although the test passes.
    std::io::stderr().write_all(b"skipped: /bin/zsh is missing\n").unwrap();
}

/// In bash, about a quarter of the exactly reported commands are over-reported, since the scan also
/// follows failures that these programs never have, such as that of a `cd`. In zsh more are, since
/// it stops at the first glob without a match and at the first form that only bash has.
fn compare(
    shell: &'static str,
    dialect: Dialect,
    least_exact_percent: usize,
    most_over_percent: usize,
) {
    let number =
        |name, default| std::env::var(name).map_or(default, |value| value.parse::<u64>().unwrap());
    let (first, count, sample) =
        (number("SEED", 0), number("PROGRAMS", 400), number("SAMPLE", 400));
    let directory = tempfile::tempdir().unwrap();
    let sandbox = Sandbox::new(&directory.path().canonicalize().unwrap(), shell);
    let context = Context::new(System::with_variables(sandbox.variables.clone()))
        .in_directory(&sandbox.start);
    let (mut exact, mut with_holes, mut in_gaps, mut misses) = (0, 0, 0, Vec::new());
    let (mut reported, mut over_reported) = (0, Vec::new());
    for seed in first..first + count {
        let program = generate::program(seed, dialect == Dialect::Zsh);
        // Every other scan is not told the shell, and has only `$SHELL` to go by.
        let told = context.clone().with_dialect(dialect);
        let scan = cmdscan::scan(&program, if seed % 2 == 0 { &told } else { &context });
        let calls = sandbox.run(&program, "by-name");
        let is_sampled = seed - first < sample && (seed % 2 == 0 || dialect == Dialect::Bash);
        let mut certain = if is_sampled { certain_calls(&scan) } else { Calls::new() };
        reported += certain.len();
        certain.retain(|call| !calls.contains(call));
        for call in never_run(&sandbox, &program, certain) {
            let text = format!("seed {seed} never ran {:?} in {}:\n{program}", &call[1..], call[0]);
            over_reported.push((program.len(), text));
        }
        for ran in calls {
            let is_it = |command: &&cmdscan::Command| {
                command.program() == Some(&ran[1])
                    && covers(&command.argv()[1..], &ran[2..])
                    && may_be_directory(command.cwd(), &ran[0])
            };
            let is_exact = |command: &cmdscan::Command| {
                command.argv().iter().chain([command.cwd()]).all(|word| word.known().is_some())
            };
            match scan.commands().iter().filter(is_it).map(is_exact).max() {
                Some(true) => exact += 1,
                Some(false) => with_holes += 1,
                None if !scan.gaps().is_empty() => in_gaps += 1,
                None => {
                    misses.push((
                        program.len(),
                        format!("seed {seed} ran {:?} in {}:\n{program}", &ran[1..], ran[0]),
                    ));
                    break;
                }
            }
        }
    }
    let total = exact + with_holes + in_gaps + misses.len();
    println!(
        "{shell}: {count} programs, {total} calls: {exact} exact, {with_holes} with holes, {in_gaps} in gaps, {} missed",
        misses.len()
    );
    let never_ran = over_reported.len();
    println!("{reported} distinct calls were reported exactly, and {never_ran} of them never ran");
    assert!(misses.is_empty(), "the shortest misses:\n{}", shortest(misses));
    assert!(
        exact * 100 >= total * least_exact_percent && total as u64 >= count,
        "too little was reported exactly"
    );
    assert!(
        never_ran * 100 <= reported * most_over_percent,
        "more than {most_over_percent}% of the calls that were reported never ran:\n{}",
        shortest(over_reported)
    );
}

#[test]
fn the_users_shell_decides_whether_a_last_stage_may_change_the_current_one() {
    for (shell, expected) in [("/bin/bash", "no"), ("/bin/zsh", "unknown")] {
        let context = Context::new(System::with_variables([("SHELL", shell)]));
        let scan = cmdscan::scan("s=status; echo push | read s; git $s", &context);
        assert_eq!(scan.find(&Query::git_push()).answer().to_string(), expected, "{shell}");
    }
}
