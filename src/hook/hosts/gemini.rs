//! Gemini CLI.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::json;

use super::{Host, Profile, Protocol, Scheduling};
use crate::hook::payload::{Arguments, Payload, may_be_on};
use crate::hook::reply::{Reply, Response};
use crate::hook::tool::{Tool, locate, words};
use crate::policy::{Decision, Reach, Search, Syntax};
use crate::word::Word;
use crate::world::Context;

pub struct Gemini;

static PROFILE: Profile = Profile {
    host: Host::Gemini,
    name: "gemini",
    title: "Gemini CLI",
    tools: &[
        ("run_shell_command", Tool::SYSTEM_SHELL),
        ("read_file", Tool::Read),
        ("read_many_files", Tool::ReadMany),
        ("write_file", Tool::Write),
        ("replace", Tool::Edit),
        ("grep_search", Tool::Search),
        ("search_file_content", Tool::Search),
        ("list_directory", Tool::Search),
        ("glob", Tool::Glob),
    ],
    project_variable: Some("GEMINI_PROJECT_DIR"),
    project_files: &[".gemini/settings.json"],
    user_directory: (".gemini", None),
    user_files: &["settings.json"],
    system_directory: ["gemini-cli", "GeminiCli", r"ProgramData\gemini-cli"],
    default_files: &["system-defaults.json"],
    managed_files: &["settings.json"],
    reads_repository_settings: false,
    tool_events: &["BeforeTool"],
    permission_event: None,
    warning_event: Some("AfterTool"),
    can_approve: false,
    scheduling: Scheduling::Parallel,
};

impl Protocol for Gemini {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// Its variable stands for the home, not for the settings directory.
    fn user_directory(&self, context: &Context) -> Option<PathBuf> {
        let home = context.directory_in("GEMINI_CLI_HOME").or_else(|| context.home())?;
        Some(home.join(PROFILE.user_directory.0))
    }

    /// It corrects a path after the hook has seen it. It drops NUL bytes and, unless a file has
    /// that name, a leading `@`. It decodes `%2E`. And `replace` looks for a missing file further down.
    fn paths_named(&self, path: &str, tool: Tool, context: &Context) -> Vec<Word> {
        let path = path.replace('\0', "");
        let is_there = |path: &str| context.world().entry(path.as_ref()).is_ok();
        let exists = |path: &str| locate(path, context).known().is_some_and(is_there);
        let bare = path.strip_prefix('@').filter(|_| !exists(&path));
        let bare = bare.map_or(&*path, |rest| rest.trim_start_matches(['/', '\\']));
        let decoded = [&*path, bare].map(|it| percent_decode_str(it).decode_utf8_lossy());
        let mut paths =
            [&*path, bare, &decoded[0], &decoded[1]].map(|it| locate(it, context)).to_vec();
        paths.dedup();
        if tool == Tool::Edit && !exists(bare) && Path::new(bare).is_relative() {
            paths.extend(files_ending_in(bare, context));
        }
        paths
    }

    /// Hidden files count as reached: it skips them with ripgrep, but not when it uses `git grep`.
    fn search(&self, arguments: &Arguments) -> Option<Search> {
        (arguments.names_only != true).then(|| Search {
            patterns: words(&arguments.pattern),
            syntax: if arguments.fixed_strings == true { Syntax::Fixed } else { Syntax::default() },
            ignores_case: arguments.case_sensitive != true,
            // If there are only a few matches, it adds the lines around them by itself.
            has_context: true,
            globs: [words(&arguments.include_pattern), words(&arguments.include)].concat(),
            reach: if may_be_on(&arguments.no_ignore) { Reach::All } else { Reach::NotIgnored },
            ..Search::default()
        })
    }

    /// An `ask` hangs a headless run for good, and nothing in a payload says that a run is headless.
    fn can_ask(&self, _: &Payload) -> bool {
        false
    }

    fn reply(&self, response: Response) -> Reply {
        let reason = (response.decision == Some(Decision::Deny)).then_some(response.message);
        let decision = response.decision.map(Decision::code);
        Reply::json([
            json!({"decision": decision, "reason": reason, "systemMessage": response.notice}),
        ])
    }
}

/// The files below the starting directory whose paths end in `end`, nearest first.
///
/// Gemini looks in 50 directories, not counting ignored ones. If the tree is too large to be sure
/// of covering those, the last path is in an unknown directory.
fn files_ending_in(end: &str, context: &Context) -> Vec<Word> {
    const MAX_DIRECTORIES: usize = 2000;
    let end = end.replace('\\', "/");
    let name = end.rsplit('/').next().unwrap_or(&end);
    let mut queue = VecDeque::from_iter(context.directory().map(PathBuf::from));
    let mut found = Vec::new();
    for _ in 0..MAX_DIRECTORIES {
        let Some(directory) = queue.pop_front() else { return found };
        for child in context.world().list(&directory).unwrap_or_default() {
            let path = directory.join(&child.name);
            if child.is_directory == Some(true) {
                queue.push_back(path);
            } else if child.name == name && crate::platform::path_text(&path).ends_with(&end) {
                found.push(path.as_path().into());
            }
        }
    }
    found.push(Word::unknown("the directory in which Gemini CLI finds it").then("/").then(name));
    found
}
