//! Random pushes from random repositories, run by real git against local bare remotes.
//!
//! `GIT_PUSHES=10000 cargo test --test git_differential -- --nocapture` makes a long run, and
//! `GIT_SEED=N` starts it at the case that a failure names.

mod support;

use std::collections::BTreeSet;
use std::path::PathBuf;

use cmdscan::git::{Force, Push, Update};
use fastrand::Rng;
use support::{Fixture, Run};

#[path = "git_differential/generate.rs"]
mod generate;

use generate::{Case, Objects};

/// Seeds that every run starts with, because each makes a case that is rare and easy to get wrong.
const RARE_CASES: &[u64] = &[
    33000918, 33002259, // A renamed remote has settings outside the repository's own file.
    55000212, // A clone of a tag is asked for its branch.
    55001829, // Tags are followed after `git symbolic-ref`.
    61000524, // An upstream is inherited.
    62001412, 62001757, // A rename onto the current branch fails.
    62003377, // Refspecs may be in a setting that is not known.
    62004026, // The source may be a branch, and the destination has a tag's name.
    71002077, // A branch is renamed onto one that has an upstream.
];

/// One line of `git push --porcelain`.
#[derive(Debug)]
struct Reported {
    remote: PathBuf,
    name: String,
    deletes: bool,
    /// Known only where the update is no fast-forward.
    forced: Option<bool>,
}

fn reported(run: &Run, fixture: &Fixture) -> Vec<Reported> {
    let mut remote = PathBuf::new();
    let mut lines = Vec::new();
    let mut urls = 0;
    for line in run.stdout.lines() {
        if let Some(url) = line.strip_prefix("To ") {
            urls += 1;
            let path = fixture.app().join(url.trim_start_matches("file://"));
            let spellings = [path.join(".git"), path.clone(), path.with_extension("git")];
            remote = spellings.iter().find_map(|path| path.canonicalize().ok()).unwrap();
        } else if let [flag, refs, summary] = line.split('\t').collect::<Vec<_>>()[..] {
            let (source, name) = refs.rsplit_once(':').unwrap();
            // A mirror with several URLs also sends the tracking refs that its first push made.
            if urls > 1 && name.starts_with("refs/remotes/") {
                continue;
            }
            let refused =
                summary.contains("non-fast-forward") || summary.contains("already exists");
            lines.push(Reported {
                remote: remote.clone(),
                name: name.to_owned(),
                deletes: source.is_empty() || source == "(delete)",
                forced: (flag == "+" || refused).then_some(!refused),
            });
        }
    }
    lines
}

/// Whether `update` is, or may be, what git reported.
fn covers(update: &Update, line: &Reported) -> bool {
    let mut rest = line.name.as_str();
    let fits = update.name().pieces().all(|piece| match piece {
        cmdscan::Piece::Text(text) => {
            rest.split_once(text).map(|(_, after)| rest = after).is_some()
        }
        cmdscan::Piece::Hole(_) => true,
    });
    update.name().known().map_or(fits, |name| name == line.name)
        && update.source().is_none() == line.deletes
}

#[derive(Debug, Default)]
struct Tally {
    /// The same remotes and refs as git, with nothing in doubt.
    exact: usize,
    /// All that git did, and more that is marked as depending on the remote or on an earlier command.
    with_doubt: usize,
    /// Git pushed nothing because of the configuration, and so did we.
    refused: usize,
    /// Git stopped at an error in the command, so there is nothing to compare.
    invalid: usize,
}

fn compare(
    case: &Case,
    pushes: &[&Push],
    run: &Run,
    fixture: &Fixture,
    tally: &mut Tally,
) -> Result<(), String> {
    const REFUSALS: [&str; 7] = [
        "has no upstream branch",
        "does not match\nthe name of your current branch",
        "not currently on a branch",
        "which is not the upstream of",
        "push.default is \"nothing\"",
        "No configured push destination",
        "multiple upstream branches",
    ];
    let lines = reported(run, fixture);
    // A text has one push for each directory that it may run in.
    let all_updates = || pushes.iter().flat_map(|push| push.updates());
    let destinations = || pushes.iter().flat_map(|push| push.destinations());
    let updates: Vec<_> = all_updates().flatten().collect();
    let is_certain = |update: &Update| update.doubt().is_none() && update.name().known().is_some();
    let certain: Vec<_> = updates.iter().filter(|update| is_certain(update)).collect();
    if REFUSALS.iter().any(|text| run.stderr.contains(text)) {
        tally.refused += 1;
        return if certain.is_empty() || case.has_other_paths {
            Ok(())
        } else {
            Err("git refuses".into())
        };
    }
    let is_invalid = ["fatal:", "error: src refspec"].iter().any(|text| run.stderr.contains(text))
        || lines.is_empty() && run.code != Some(0);
    if is_invalid && lines.is_empty() {
        tally.invalid += 1;
        return Ok(());
    }

    let is_complete = all_updates().all(Result::is_ok) && destinations().all(Result::is_ok);
    let ours: BTreeSet<_> =
        destinations().flatten().filter_map(|to| Some(to.repository()?.common_dir())).collect();
    let theirs: BTreeSet<_> = lines.iter().map(|line| line.remote.as_path()).collect();
    if !theirs.is_subset(&ours) && destinations().all(Result::is_ok) {
        return Err("a remote is missed".into());
    }
    for line in &lines {
        let mut covering = updates.iter().filter(|update| covers(update, line)).peekable();
        if covering.peek().is_none() {
            if all_updates().all(Result::is_ok) {
                return Err(format!("{} is missed", line.name));
            }
        } else if !case.text.contains("lease")
            && (all_updates().all(Result::is_ok) || certain.iter().any(|it| covers(it, line)))
            && !(line.forced == Some(true) && pushes.iter().any(|push| push.force().is_err()))
            && line.forced.is_some_and(|forced| covering.all(|update| update.is_forced() != forced))
        {
            return Err(format!("the force on {} is wrong", line.name));
        }
        if line.forced == Some(true) && pushes.iter().all(|push| push.force() == Ok(Force::None)) {
            return Err("the force is missed".into());
        }
    }
    // Following a tag that the remote already has changes nothing, and git does not report it.
    let is_extra = |update: &&&&Update| {
        let name = update.name().known().unwrap_or("");
        let remote_has_it =
            case.remote_refs.iter().any(|own| own == name) || run.stdout.contains("To .\n");
        let is_followed = case.may_follow_tags && name.starts_with("refs/tags/") && remote_has_it;
        !is_followed && !lines.iter().any(|line| covers(update, line))
    };
    let extra = certain.iter().find(is_extra);
    let has_extra_remote = !is_invalid && !lines.is_empty() && !ours.is_subset(&theirs);
    match extra {
        Some(update) if !case.has_other_paths => {
            return Err(format!("{} is not pushed", update.name()));
        }
        None if has_extra_remote && !case.has_other_paths => {
            return Err("a remote is not pushed to".into());
        }
        None if is_complete && !has_extra_remote && certain.len() == updates.len() => {
            tally.exact += 1
        }
        _ => tally.with_doubt += 1,
    }
    Ok(())
}

#[test]
fn pushes_go_where_git_sends_them() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (count, first) = (number("GIT_PUSHES", 100), number("GIT_SEED", 0));
    let objects = Objects::build();
    let (mut tally, mut failures, mut ran) = (Tally::default(), Vec::new(), 0);
    for seed in RARE_CASES.iter().copied().chain(first..) {
        let fixture = Fixture::empty();
        let case = Case::build(&mut Rng::with_seed(seed), &fixture, &objects);
        let scan = cmdscan::scan(&case.text, &fixture.context());
        let is_last = |command: &&cmdscan::Command| {
            command.span().start() > case.text.find(generate::MARK).unwrap()
        };
        let pushes: Vec<_> =
            scan.commands().iter().filter(is_last).filter_map(cmdscan::Command::push).collect();
        let run = support::run(fixture.command("bash").args(["-c", &case.text]), "");
        if !run.stdout.contains(generate::MARK) {
            continue;
        }
        if let Err(error) = compare(&case, &pushes, &run, &fixture, &mut tally) {
            let ours: Vec<_> = pushes.iter().map(ToString::to_string).collect();
            failures.push(format!(
                "seed {seed}: {error}\n{}\nours: {ours:?}\n{}{}{}",
                case.text, run.stdout, run.stderr, case.description
            ));
        }
        ran += 1;
        if ran == count {
            break;
        }
    }
    println!("{count} pushes: {tally:?}");
    assert!(
        failures.is_empty(),
        "{} disagreements:\n\n{}",
        failures.len(),
        failures[..failures.len().min(25)].join("\n\n")
    );
    assert!(
        count < 100 || tally.exact > 2 * tally.with_doubt && tally.exact > tally.invalid,
        "too few are exact: {tally:?}"
    );
}
