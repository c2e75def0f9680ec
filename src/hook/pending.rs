//! The calls that were just let through, and may not have run yet.
//!
//! Some hosts ask about every call of a model's turn before they run any. Judged against the disk
//! alone, `git checkout main` and `git push` each pass on a topic branch, and together push main.
//! So the hook leaves a note of what each call is about to change, and judges the next calls of the
//! session as if those changes may have been made.
//!
//! No host says where a turn ends. A change is dropped as soon as the disk shows that it was made,
//! because from then on the disk tells more. One that leaves no trace, such as a failed checkout, is
//! dropped after a few seconds. Each note is a private file of its own, so parallel hooks need no
//! lock. It holds paths and git's arguments, but no file contents and no values of variables.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::ToolCall;
use super::hosts::Scheduling;
use crate::fs::effect::{Access, Effect, Makes};
use crate::platform;
use crate::programs::{self, Route, git::Repository};
use crate::scan::{Command, Scan};
use crate::secrets::redact_secrets;
use crate::text::quote;
use crate::world::Context;

const LIFETIME: Duration = Duration::from_secs(3);
/// How long a call waits for the notes of hooks that the host started at the same moment.
const PARALLEL_HOOKS_WAIT: Duration = Duration::from_millis(150);
const MAX_FILE_CHANGES: usize = 64;
/// A shell word whose value no scan can know.
const UNKNOWN_WORD: &str = "\"$(cat)\"";

/// A call's place among the pending calls of its session.
pub(super) struct Pending {
    /// Where its own note is, if it changes anything.
    note: PathBuf,
    /// Whether it is judged after the changes of others.
    pub follows_others: bool,
}

/// One thing that a call is about to change.
#[derive(Serialize, Deserialize)]
struct Change {
    /// A shell command that has the same effect.
    command: String,
    directory: PathBuf,
    /// The files that making the change would touch, each with its modification time beforehand.
    traces: Vec<(PathBuf, Option<SystemTime>)>,
}

impl Pending {
    /// Leaves a note of what `call` changes, and has it judged after the changes of other calls.
    ///
    /// `None` if the host runs each call before it asks about the next, or the disk is a fake.
    pub fn join(session: &str, call: &mut ToolCall) -> Option<Pending> {
        let scheduling = call.host.profile().scheduling;
        if scheduling == Scheduling::Interleaved || !call.context.world().is_real_disk() {
            return None;
        }
        let directory = call.context.state_directory()?.join("pending");
        let text = call.request.text();
        let (session, own) = (hash(session), hash((text, call.context.directory())));
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let note = directory.join(format!("{session}-{now}-{own}"));
        let scan = call.scan();
        // As with the log, a failure to write changes no decision.
        let _ = write_note(&note, &changes_of(&scan, text));
        if scheduling == Scheduling::Parallel
            && scan.commands().iter().any(depends_on_earlier_calls)
        {
            std::thread::sleep(PARALLEL_HOOKS_WAIT);
        }
        // A hook that is registered twice sees each call twice, and no call follows itself.
        let changes =
            read_notes(&directory, |name| name.starts_with(&session) && !name.ends_with(&own));
        let follows_others = !changes.is_empty() && !text.is_empty();
        for change in changes {
            call.context = call.context.clone().after(&change.command, &change.directory);
        }
        Some(Pending { note, follows_others })
    }

    /// Takes back the note of a call that will not run.
    pub fn withdraw(&self) {
        let _ = fs::remove_file(&self.note);
    }
}

/// Whether `command` is a push, or comes from a file that another call could rewrite.
fn depends_on_earlier_calls(command: &Command) -> bool {
    is_git(command, "push")
        || command.via().iter().any(|via| matches!(via.route(), Route::Script | Route::Task))
}

fn write_note(file: &Path, changes: &[Change]) -> io::Result<()> {
    let Some(directory) = file.parent().filter(|_| !changes.is_empty()) else { return Ok(()) };
    platform::private_directories().create(directory)?;
    platform::private_append().open(file)?.write_all(&serde_json::to_vec(changes)?)
}

/// The changes in the `wanted` notes that are not made yet, oldest first. It removes stale notes.
fn read_notes(directory: &Path, wanted: impl Fn(&str) -> bool) -> Vec<Change> {
    let mut notes: Vec<_> = fs::read_dir(directory).into_iter().flatten().flatten().collect();
    notes.sort_by_key(fs::DirEntry::file_name);
    let mut pending = Vec::new();
    for note in notes.iter().filter(|note| note.file_type().is_ok_and(|kind| kind.is_file())) {
        let file = note.path();
        if modified(&file).and_then(|time| time.elapsed().ok()).is_some_and(|age| age > LIFETIME) {
            let _ = fs::remove_file(&file);
        } else if wanted(&note.file_name().to_string_lossy()) {
            // A note that is still being written counts as not yet there.
            let changes = fs::read(&file).ok().and_then(|it| serde_json::from_slice(&it).ok());
            let changes: Vec<Change> = changes.unwrap_or_default();
            let made = changes.iter().rposition(Change::is_made).map_or(0, |last| last + 1);
            pending.extend(changes.into_iter().skip(made));
        }
    }
    pending
}

/// What the commands of `text` are about to change, in order.
fn changes_of(scan: &Scan, text: &str) -> Vec<Change> {
    let (mut changes, mut files_left) = (Vec::new(), MAX_FILE_CHANGES);
    for command in scan.commands().iter().filter(|command| !command.is_elsewhere()) {
        changes.extend(repository_change(command, text, scan.context()));
        let before = changes.len();
        changes.extend(command.effects().iter().filter_map(file_change).take(files_left));
        files_left -= changes.len() - before;
    }
    changes
}

/// What a git or gh command changes about where a later push goes, or about the work tree.
fn repository_change(command: &Command, typed: &str, context: &Context) -> Option<Change> {
    let git = command.git();
    // Those four leave the branch, remotes and files of every existing repository as they are.
    if git.is_none() && command.gh().is_none()
        || ["clone", "commit", "init", "push"].iter().any(|name| is_git(command, name))
        || !programs::may_change_state(&command.call)
    {
        return None;
    }
    let subcommand = git.as_ref().and_then(|git| git.subcommand());
    // A word that was not typed came from a variable or a file, and may be a secret.
    let words = command.argv().iter().enumerate().map(|(index, word)| match word.known() {
        Some(text) if index == 0 || Some(word) == subcommand || typed.contains(text) => {
            quote(&redact_secrets(text)).into_owned()
        }
        _ => UNKNOWN_WORD.into(),
    });
    let directory = command.cwd().known().map(Path::new).or(context.directory())?;
    let repository = git.as_ref().and_then(|git| git.repository().ok()?);
    let repository = repository.or_else(|| Repository::containing(directory, context).ok()?);
    let names = match subcommand.and_then(|word| word.known()) {
        Some("switch" | "checkout") if command.effects().is_empty() => "HEAD reftable",
        Some("config" | "remote") => "config",
        _ => "HEAD ORIG_HEAD FETCH_HEAD index config refs/heads refs/tags reftable worktrees",
    };
    let places = repository.iter().flat_map(|it| [it.git_dir(), it.common_dir()]);
    let traces = places.flat_map(|place| names.split(' ').map(|name| place.join(name)));
    Some(Change::new(words.collect::<Vec<_>>().join(" "), directory, traces))
}

/// A write that may change what a later call runs, or what one of its paths leads to.
fn file_change(effect: &Effect) -> Option<Change> {
    let path = effect.path().known().filter(|_| effect.access() == Access::Write)?;
    let command = match (effect.makes, effect.origin.as_ref().and_then(|origin| origin.known())) {
        (Makes::Link, Some(origin)) => format!("ln -sf {} {}", quote(origin), quote(path)),
        (Makes::Contents, Some(origin)) => format!("cp -RT {} {}", quote(origin), quote(path)),
        (Makes::Contents | Makes::Edit, None) if !effect.is_recursive() => {
            format!("cat > {}", quote(path))
        }
        _ => return None,
    };
    Some(Change::new(command, Path::new(path).parent()?, [path.into()]))
}

impl Change {
    fn new(command: String, directory: &Path, traces: impl IntoIterator<Item = PathBuf>) -> Change {
        let traces = traces.into_iter().map(|file| (file.clone(), modified(&file))).collect();
        Change { command, directory: directory.into(), traces }
    }

    fn is_made(&self) -> bool {
        self.traces.iter().any(|(file, before)| modified(file) != *before)
    }
}

fn is_git(command: &Command, subcommand: &str) -> bool {
    command.git().is_some_and(|git| git.subcommand().is_some_and(|word| word.is(subcommand)))
}

fn modified(file: &Path) -> Option<SystemTime> {
    fs::metadata(file).and_then(|found| found.modified()).ok()
}

pub(super) fn hash(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
