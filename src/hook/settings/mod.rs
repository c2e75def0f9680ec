//! Registering the hook in a host's settings, and taking it out again.

mod change;
mod document;
mod handler;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub use change::Change;
pub(super) use change::read_text;
use document::Document;
pub(super) use handler::{Handler, Launch, handlers, named_policy};

use super::Host;
use super::tool::Tool;
use crate::platform;
use crate::word::Word;
use crate::world::Context;

/// How a host is to run `cmdscan hook`.
///
/// Edits keep every other byte of a settings file, and adding twice is the same as adding once.
///
/// ```
/// use cmdscan::hook::{Host, Registration};
///
/// let registration = Registration::new(Host::Claude, "/usr/bin/cmdscan");
/// let before = "{\n\t\"model\": \"opus\"\n}\n";
/// let after = registration.add_to(before)?;
/// assert!(after.contains("PreToolUse"));
/// assert_eq!(registration.remove_from(&after)?, before);
/// # Ok::<(), cmdscan::hook::SettingsError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Registration {
    host: Host,
    program: PathBuf,
    policy: Option<PathBuf>,
    logs_commands: bool,
    tool_globs: Vec<String>,
}

/// Why a settings file was left alone.
#[derive(Debug, thiserror::Error)]
#[error("{}{cause}", file.as_ref().map_or(String::new(), |file| format!("{} was left alone: ", file.display())))]
pub struct SettingsError {
    file: Option<PathBuf>,
    cause: String,
}

impl SettingsError {
    fn new(cause: impl ToString) -> SettingsError {
        SettingsError { file: None, cause: cause.to_string() }
    }

    fn in_file(self, file: &Path) -> SettingsError {
        SettingsError { file: Some(file.into()), ..self }
    }
}

impl Registration {
    /// `program` is the path of the cmdscan binary, or its bare name for the host to look up.
    pub fn new(host: Host, program: impl Into<PathBuf>) -> Registration {
        let program = program.into();
        Registration { host, program, policy: None, logs_commands: false, tool_globs: Vec::new() }
    }

    /// Has the hook use this policy file alone.
    #[must_use]
    pub fn with_policy(self, file: impl Into<PathBuf>) -> Registration {
        Registration { policy: Some(file.into()), ..self }
    }

    /// Has the hook log the full text of commands.
    #[must_use]
    pub fn logging_commands(self) -> Registration {
        Registration { logs_commands: true, ..self }
    }

    /// Has the host also send the tools that match these globs: a policy's
    /// [`tools`](crate::policy::Policy::tools).
    #[must_use]
    pub fn with_tools(
        mut self,
        globs: impl IntoIterator<Item = impl Into<String>>,
    ) -> Registration {
        for glob in globs.into_iter().map(Into::into) {
            if !self.tool_globs.contains(&glob) {
                self.tool_globs.push(glob);
            }
        }
        self
    }

    /// The text of `settings` with the hook in it. An earlier registration is brought up to date.
    pub fn add_to(&self, settings: &str) -> Result<String, SettingsError> {
        let mut document = self.host.parse_settings(settings).map_err(SettingsError::new)?;
        if self.host.profile().flat && !document.contains("/version") {
            document.append("", Some("version"), &json!(1));
        }
        for (event, entry) in self.host.protocol().entries(self) {
            self.add_entry(&mut document, event, &entry)?;
        }
        Ok(document.into_text())
    }

    /// The text of `settings` without any cmdscan hook, however it was registered.
    pub fn remove_from(&self, settings: &str) -> Result<String, SettingsError> {
        let mut document = self.host.parse_settings(settings).map_err(SettingsError::new)?;
        let mut removed = false;
        // Each removal moves what follows it, so they are taken one at a time.
        for _ in 0..self.own(&document.get("/hooks")).len() {
            let hooks = document.get("/hooks");
            let Some((handler, _)) = self.own(&hooks).pop() else { break };
            remove_handler(&mut document, &handler);
            let list = format!("/hooks/{}", handler.event);
            if document.is_empty(&list) {
                document.remove(&list);
            }
            removed = true;
        }
        // A flat file is not valid without its `hooks`.
        if removed && !self.host.profile().flat && document.is_empty("/hooks") {
            document.remove("/hooks");
        }
        Ok(if removed { document.into_text() } else { settings.into() })
    }

    /// What [`Registration::add_to`] makes of `file`, which need not exist.
    pub fn install(&self, file: &Path) -> Result<Change, SettingsError> {
        Change::of(file, |text| self.add_to(text).map(Some))
    }

    /// What [`Registration::remove_from`] makes of `file`.
    ///
    /// If that is, byte for byte, what is left of a file that [`Registration::install`] made, the
    /// file goes, and so do the host's directories that held nothing else.
    pub fn uninstall(&self, file: &Path) -> Result<Change, SettingsError> {
        let emptied = self.remove_from(&self.add_to("")?)?;
        let mut change = Change::of(file, |text| {
            let rest = self.remove_from(text)?;
            Ok((rest == text || rest != emptied || file.is_symlink()).then_some(rest))
        })?;
        let profile = self.host.profile();
        let in_home = Path::new(profile.user_directory.0).join(profile.user_files[0]);
        let usual = [in_home, profile.project_files[0].into()];
        let usual = usual.iter().find(|place| file.ends_with(place));
        change.directories = usual.map_or(0, |place| place.iter().count() - 1);
        Ok(change)
    }

    /// The policy that an earlier registration in `file` names, so that it can be kept.
    pub fn policy_in(&self, file: &Path) -> Option<PathBuf> {
        let document = self.host.parse_settings(&read_text(file).ok()??).ok()?;
        self.own(&document.get("/hooks")).iter().find_map(|(_, argv)| named_policy(argv))
    }

    /// The command that the host runs, as text for the system's shell.
    pub fn command_line(&self) -> String {
        platform::command_line(&self.argv())
    }

    pub(super) fn argv(&self) -> Vec<String> {
        let mut argv = vec![self.program.to_string_lossy().into_owned(), "hook".into()];
        // The name picks the format for a payload that cannot be read. Claude Code's settings are
        // read by other hosts too, so there the payload has to tell.
        if self.host != Host::Claude {
            argv.extend(["--host".into(), self.host.name().into()]);
        }
        if let Some(file) = &self.policy {
            argv.extend(["--policy".into(), file.to_string_lossy().into_owned()]);
        }
        argv.extend(self.logs_commands.then(|| "--log-commands".into()));
        argv
    }

    pub(super) fn has_tool_globs(&self) -> bool {
        !self.tool_globs.is_empty()
    }

    /// A regular expression for the host's `wanted` tools, and for those of the policy.
    pub(super) fn matcher(&self, wanted: impl Fn(Tool) -> bool) -> String {
        let tools = self.host.profile().tools.iter().filter(|(_, tool)| wanted(*tool));
        let globs = self.tool_globs.iter().map(|glob| regex_of(glob));
        let choices: Vec<_> = tools.map(|(name, _)| (*name).to_owned()).chain(globs).collect();
        format!("^({})$", choices.join("|"))
    }

    /// The handlers that run cmdscan's hook, with their words.
    fn own<'a>(&self, hooks: &'a Value) -> Vec<(Handler<'a>, Vec<Word>)> {
        let context = Context::text_only();
        let with_argv = |handler: Handler<'a>| {
            let argv = handler.launch()?.hook_argv(&self.program, &context)?;
            Some((handler, argv))
        };
        handlers(hooks).into_iter().filter_map(with_argv).collect()
    }

    fn add_entry(
        &self,
        document: &mut Document,
        event: &str,
        entry: &Value,
    ) -> Result<(), SettingsError> {
        let (hooks, list) = (document.get("/hooks"), format!("/hooks/{event}"));
        if !document.contains("/hooks") {
            document.append("", Some("hooks"), &json!({event: [entry]}));
        } else if !hooks.is_object() {
            return Err(SettingsError::new("its `hooks` is not an object"));
        } else if !document.contains(&list) {
            document.append("/hooks", Some(event), &json!([entry]));
        } else if !hooks[event].is_array() {
            return Err(SettingsError::new(format!("its `hooks.{event}` is not a list")));
        } else {
            let own = self.own(&hooks).into_iter().map(|(handler, _)| handler);
            let mut earlier: Vec<_> = own.filter(|handler| handler.event == event).collect();
            match earlier.iter().position(Handler::is_alone).map(|at| earlier.remove(at)) {
                Some(kept) if kept.entry == entry => {}
                Some(kept) => document.replace(&kept.entry_pointer, entry),
                None => document.append(&list, None, entry),
            }
            earlier.iter().rev().for_each(|handler| remove_handler(document, handler));
        }
        Ok(())
    }
}

impl Host {
    pub(super) fn parse_settings(self, text: &str) -> Result<Document, String> {
        Document::parse(text, self == Host::Gemini)
    }
}

/// Removes a handler, and its group if that leaves none there.
fn remove_handler(document: &mut Document, handler: &Handler) {
    document.remove(&handler.pointer);
    let in_group = handler.pointer != handler.entry_pointer;
    if in_group && document.is_empty(&format!("{}/hooks", handler.entry_pointer)) {
        document.remove(&handler.entry_pointer);
    }
}

/// A regular expression that matches at least what `glob` does.
pub(super) fn regex_of(glob: &str) -> String {
    let mut regex = String::new();
    for c in glob.chars() {
        match c {
            '*' => regex.push_str(".*"),
            '?' => regex.push('.'),
            // Dialects differ over classes, and the policy checks the name again anyway.
            '[' | '\\' => return regex + ".*",
            c if ".+^$(){}|]".contains(c) => regex.extend(['\\', c]),
            c => regex.push(c),
        }
    }
    regex
}
