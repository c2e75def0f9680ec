//! opencode. Its payloads come from the plugin that `cmdscan install` writes, with Claude Code's
//! names for the fields and opencode's own for the tools and their arguments.

use std::path::PathBuf;

use serde_json::json;

use super::{Host, Profile, Protocol, Scheduling};
use crate::hook::payload::{Arguments, Input, Payload};
use crate::hook::reply::{Reply, Response};
use crate::hook::tool::{Tool, locate, ripgrep, words};
use crate::policy::{Decision, Request, Search};
use crate::word::Word;
use crate::world::{Context, Entry};

pub struct Opencode;

pub const TOOL_EVENT: &str = "tool.execute.before";

static PROFILE: Profile = Profile {
    host: Host::Opencode,
    name: "opencode",
    title: "opencode",
    tools: &[
        ("bash", Tool::SYSTEM_SHELL),
        ("read", Tool::Read),
        ("write", Tool::Write),
        ("edit", Tool::Edit),
        ("apply_patch", Tool::Patch),
        ("grep", Tool::Search),
        ("glob", Tool::Glob),
    ],
    project_variable: None,
    project_files: &[".opencode/plugins/cmdscan.js"],
    user_directory: (".config/opencode", None),
    user_files: &["plugins/cmdscan.js"],
    system_directory: ["opencode", "opencode", r"ProgramData\opencode"],
    default_files: &[],
    managed_files: &[],
    reads_repository_settings: true,
    tool_events: &[TOOL_EVENT],
    permission_event: None,
    warning_event: None,
    can_approve: false,
    scheduling: Scheduling::Batched,
};

impl Protocol for Opencode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn user_directory(&self, context: &Context) -> Option<PathBuf> {
        let moved = context.directory_in("XDG_CONFIG_HOME").map(|it| it.join("opencode"));
        moved.or_else(|| Some(context.home()?.join(PROFILE.user_directory.0)))
    }

    /// The plugin also gets the arguments that a tool ignores, so only the tool's own are read.
    fn request(&self, payload: &Payload, context: &mut Context) -> Result<Request, String> {
        let (name, mut own) = (payload.tool_name.get(), Box::<Arguments>::default());
        if let Input::Arguments(given) = &payload.tool_input {
            match name {
                Some("bash") => {
                    own.command = given.command.clone();
                    own.working_directory = given.workdir.clone();
                }
                Some("apply_patch") => own.patch = given.patch_text.clone(),
                Some("grep" | "glob") => {
                    (own.pattern, own.path) = (given.pattern.clone(), given.path.clone());
                    own.include_pattern = given.include.clone();
                }
                _ => own.file_path = given.camel_file_path.clone(),
            }
        }
        Host::Opencode.request(name, &Input::Arguments(own), context)
    }

    /// Given a file, its `grep` searches all of that file's directory.
    fn paths_named(&self, path: &str, tool: Tool, context: &Context) -> Vec<Word> {
        let path = locate(path, context);
        let real = path.known().filter(|_| tool == Tool::Search);
        let real = real.map(|path| context.real_path(path.as_ref()));
        let file = real.filter(|path| context.entry(path) != Ok(Some(Entry::Directory)));
        vec![file.and_then(|file| Some(file.parent()?.into())).unwrap_or(path)]
    }

    fn search(&self, arguments: &Arguments) -> Option<Search> {
        Some(Search { globs: words(&arguments.include_pattern), ..ripgrep(arguments, true)? })
    }

    /// A plugin can block a call, but cannot open a prompt.
    fn can_ask(&self, _: &Payload) -> bool {
        false
    }

    fn reply(&self, response: Response) -> Reply {
        Reply::json([json!({
            "decision": response.decision.map(Decision::code),
            "reason": response.decision.map(|_| response.message),
            "context": response.warning,
            "notice": response.notice,
        })])
    }

    fn session_context(&self, _: &Payload, text: &str, notice: Option<&str>) -> Reply {
        Reply::json([json!({"context": text, "notice": notice})])
    }
}
