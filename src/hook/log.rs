//! The record of what the hook decided.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::failure::Failure;
use super::{Host, ToolCall};
use crate::answer::Cause;
use crate::platform;
use crate::policy::{Decision, Request, Verdict};
use crate::secrets::redact_secrets;
use crate::text::shortened;
use crate::world::{Context, System, World, is_missing};

const FORMAT_VERSION: u32 = 1;
/// A file this long replaces the one before it, so each part of the log is about twice this at most.
const FILE_BYTES: u64 = 1 << 20;
const COMMAND_BYTES: usize = 4096;
const FIELD_BYTES: usize = 512;

/// What the hook logs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Logging {
    /// Nothing.
    Off,
    /// Each rule hit, unknown and error, without the command's arguments.
    #[default]
    Decisions,
    /// The same with the command's text, which may hold secrets.
    Commands,
}

/// The user's log: JSON Lines in private files of bounded size, which many hooks can add to at once.
///
/// Approvals have a file of their own, since there may be enough of them to push out all else.
#[derive(Clone, Debug)]
pub struct Log {
    file: PathBuf,
}

/// One line of the log: a rule that applied to a call or may have, or an error.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LogEntry {
    /// The version of this format, 1.
    pub version: u32,
    /// When, in RFC 3339 form and UTC.
    pub time: String,
    /// The host's [name](Host::name).
    pub host: String,
    /// The host's name for the session, if it said.
    pub session: Option<String>,
    /// The directory in which the host started.
    pub project: String,
    /// `main` or `subagent`, unless an error hid it.
    pub caller: Option<String>,
    /// The kind of agent, if the host said.
    pub agent_type: Option<String>,
    /// The host's name for the tool.
    pub tool: Option<String>,
    /// The rule. An error has none.
    pub rule: Option<String>,
    /// What the rule came to: `allow`, `warn`, `ask` or `deny`. For an error, the same as `answer`.
    pub decision: Option<String>,
    /// Whether the rule only may have applied.
    pub unknown: bool,
    /// The [code](crate::Cause::code) of what was unknown.
    pub cause: Option<String>,
    /// Whether the rule only warned because the user had paused it.
    pub paused: bool,
    /// What the host was told about the call as a whole. `None` is no opinion.
    pub answer: Option<String>,
    /// The program that the rule concerned.
    pub program: Option<String>,
    /// That program's subcommand.
    pub subcommand: Option<String>,
    /// What kept the hook from judging the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The command's text, under [`Logging::Commands`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

/// One answer of the hook.
pub(super) struct Record<'a> {
    pub host: Host,
    pub session: Option<&'a str>,
    pub project: &'a Path,
    pub answer: Option<Decision>,
    pub call: Option<&'a ToolCall>,
    pub about: Result<&'a Verdict, &'a Failure>,
}

impl Logging {
    pub(super) fn is_on(self, context: &Context) -> bool {
        self != Logging::Off && context.world().variable("CMDSCAN_LOG").as_deref() != Some("off")
    }
}

impl Record<'_> {
    pub fn entries(&self, logging: Logging) -> Vec<LogEntry> {
        let field = |text: &str| shortened(text, FIELD_BYTES);
        let request = self.call.map(|call| &call.request);
        let text =
            request.map(Request::text).filter(|it| logging == Logging::Commands && !it.is_empty());
        let command = text.map(|text| shortened(&redact_secrets(text), COMMAND_BYTES));
        let shared = LogEntry {
            version: FORMAT_VERSION,
            time: format!("{:.3}", jiff::Timestamp::now()),
            host: self.host.name().into(),
            session: self.session.map(field),
            project: field(&self.project.to_string_lossy()),
            caller: request.map(|request| request.caller.code().into()),
            agent_type: request.and_then(|request| request.agent_type.as_deref().map(field)),
            tool: request.map(|request| field(&request.tool)),
            answer: self.answer.map(|answer| answer.code().into()),
            command,
            ..LogEntry::default()
        };
        match self.about {
            Err(failure) => {
                let error = Some(field(&failure.summary()));
                let unknown = matches!(failure, Failure::Deadline);
                let cause = unknown.then(|| Cause::Limit.code().into());
                vec![LogEntry { error, unknown, cause, decision: shared.answer.clone(), ..shared }]
            }
            Ok(verdict) => (verdict.hits.iter())
                .map(|hit| LogEntry {
                    rule: Some(field(&hit.rule)),
                    decision: Some(hit.decision.code().into()),
                    unknown: hit.unknown,
                    cause: hit.cause.map(|cause| cause.code().into()),
                    paused: hit.paused,
                    program: hit.program.as_deref().map(field),
                    subcommand: hit.subcommand.as_deref().map(field),
                    ..shared.clone()
                })
                .collect(),
        }
    }
}

impl Log {
    /// `cmdscan/log.jsonl` in the user's state directory. `None` if the user has no home.
    pub fn of_user(context: &Context) -> Option<Log> {
        Some(Log { file: context.state_directory()?.join("log.jsonl") })
    }

    /// The file that is being added to, with all but approvals.
    pub fn path(&self) -> &Path {
        &self.file
    }

    /// Every line, oldest first. One that is damaged or has a newer format is `None`.
    pub fn entries(&self) -> io::Result<Vec<Option<LogEntry>>> {
        let mut entries: Vec<Option<LogEntry>> = Vec::new();
        let approvals = self.approvals();
        for file in [&self.previous(), &self.file, &approvals.previous(), &approvals.file] {
            let bytes = match System::new().read(file, 0..usize::MAX) {
                Err(error) if is_missing(&error) => continue,
                bytes => bytes?,
            };
            let text = String::from_utf8_lossy(&bytes);
            let lines =
                text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
            entries.extend(lines.map(|line| {
                serde_json::from_str(line).ok().filter(|it: &LogEntry| it.version == FORMAT_VERSION)
            }));
        }
        entries.sort_by_cached_key(|entry| entry.as_ref().map(|entry| entry.time.clone()));
        Ok(entries)
    }

    fn approvals(&self) -> Log {
        Log { file: self.file.with_file_name("approvals.jsonl") }
    }

    pub(super) fn append(&self, entries: &[LogEntry]) -> io::Result<()> {
        let (mut approvals, mut others) = (Vec::new(), Vec::new());
        for entry in entries {
            let approves = entry.decision.as_deref() == Some(Decision::Allow.code());
            let lines = if approves { &mut approvals } else { &mut others };
            serde_json::to_writer(&mut *lines, entry)?;
            lines.push(b'\n');
        }
        self.write(others).and(self.approvals().write(approvals))
    }

    fn write(&self, mut lines: Vec<u8>) -> io::Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let length = match fs::metadata(&self.file) {
            Ok(found) if found.is_file() => found.len(),
            // A FIFO could stall the hook, and a hook that times out lets the call pass.
            Ok(_) => return Err(io::Error::other("the log is not a regular file")),
            Err(_) => {
                platform::private_directories().create(self.file.parent().unwrap_or(&self.file))?;
                0
            }
        };
        let mut file = platform::private_append().open(&self.file)?;
        // A full disk may have cut the last line short, and the next entry must not join it.
        let mut last = [b'\n'];
        if file.seek(SeekFrom::End(-1)).and_then(|_| file.read(&mut last)).is_ok() && last != *b"\n"
        {
            lines.insert(0, b'\n');
        }
        // One appending write, so that the lines of parallel hooks do not mix.
        file.write_all(&lines)?;
        if length + lines.len() as u64 >= FILE_BYTES { self.rotate(&file) } else { Ok(()) }
    }

    /// Renames the full log. If several hooks try at once, one gets the lock and the rest give up.
    fn rotate(&self, full: &File) -> io::Result<()> {
        full.try_lock()?;
        if fs::metadata(&self.file)?.len() >= FILE_BYTES {
            fs::rename(&self.file, self.previous())?;
        }
        Ok(())
    }

    fn previous(&self) -> PathBuf {
        self.file.with_extension("1.jsonl")
    }
}
