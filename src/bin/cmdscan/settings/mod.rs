//! Registering the hook in a host's settings, and taking it out again.

mod change;
mod document;
mod handler;
pub mod hosts;
mod plugin;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cmdscan::hook::Host;
use cmdscan::{Context, Word};
use serde_json::{Value, json};

pub use change::{Change, read_text};
use document::Document;
pub use handler::{Handler, Launch, handlers, named_policy};

/// How a host is to run `cmdscan hook`.
///
/// Edits keep every other byte of a settings file, and adding twice is the same as adding once.
pub struct Registration {
    host: Host,
    program: PathBuf,
    /// The policy file that the hook is to follow alone.
    pub policy: Option<PathBuf>,
    pub logs_commands: bool,
    /// The tools that the host must send besides its shell and file tools.
    pub tool_globs: Vec<String>,
}

impl Registration {
    /// `program` is the path of the cmdscan binary, or its bare name for the host to look up.
    pub fn new(host: Host, program: PathBuf) -> Registration {
        Registration { host, program, policy: None, logs_commands: false, tool_globs: Vec::new() }
    }

    /// The text of `settings` with the hook in it. An earlier registration is brought up to date.
    pub fn add_to(&self, settings: &str) -> Result<String, String> {
        if self.host == Host::Opencode {
            let may_replace = settings.trim().is_empty() || plugin::is_ours(settings);
            let text = may_replace.then(|| plugin::text(&self.argv()));
            return text.ok_or_else(|| "it is not the plugin that cmdscan writes".into());
        }
        let mut document = parse(self.host, settings)?;
        if hosts::is_flat(self.host) && document.value.get("version").is_none() {
            document.append("", Some("version"), &json!(1));
        }
        for (event, entry) in hosts::entries(self) {
            self.add_entry(&mut document, event, &entry)?;
        }
        Ok(document.text)
    }

    /// The text of `settings` without any cmdscan hook, however it was registered.
    pub fn remove_from(&self, settings: &str) -> Result<String, String> {
        if self.host == Host::Opencode {
            return Ok(if plugin::is_ours(settings) { String::new() } else { settings.into() });
        }
        let mut document = parse(self.host, settings)?;
        let mut removed = false;
        // Each removal moves what follows it, so they are taken one at a time.
        for _ in 0..self.own(&document.value["hooks"]).len() {
            let hooks = document.value["hooks"].clone();
            let Some((handler, _)) = self.own(&hooks).pop() else { break };
            remove_handler(&mut document, &handler);
            let list = format!("/hooks/{}", handler.event);
            if document.is_empty(&list) {
                document.remove(&list);
            }
            removed = true;
        }
        // A flat file is not valid without its `hooks`.
        if removed && !hosts::is_flat(self.host) && document.is_empty("/hooks") {
            document.remove("/hooks");
        }
        Ok(if removed { document.text } else { settings.into() })
    }

    /// What [`Registration::remove_from`] makes of `file`.
    ///
    /// If that is, byte for byte, what is left of a file that [`Registration::add_to`] made, the
    /// file goes, and so do the host's directories that held nothing else.
    pub fn uninstall(&self, file: &Path) -> Result<Change, String> {
        let emptied = self.remove_from(&self.add_to("")?)?;
        let mut change = Change::of(file, |text| {
            let rest = self.remove_from(text)?;
            Ok((rest == text || rest != emptied || file.is_symlink()).then_some(rest))
        })?;
        // The host's own directories are the hidden one, such as `.github`, and any below it.
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        let depth = self.host.settings_file("".as_ref()).iter().count() - 1;
        change.directories =
            if file.iter().rev().nth(depth).is_some_and(is_hidden) { depth } else { 0 };
        Ok(change)
    }

    /// The policy that an earlier registration in `file` names, so that it can be kept.
    pub fn policy_in(&self, file: &Path) -> Option<PathBuf> {
        let document = parse(self.host, &read_text(file).ok()??).ok()?;
        self.own(&document.value["hooks"]).iter().find_map(|(_, argv)| named_policy(argv))
    }

    /// The command line of each earlier registration in `file`, without repeats.
    pub fn commands_in(&self, file: &Path) -> BTreeSet<String> {
        let document = read_text(file).ok().flatten().and_then(|it| parse(self.host, &it).ok());
        let own = document.iter().flat_map(|document| self.own(&document.value["hooks"]));
        own.filter_map(|(handler, _)| Some(handler.launch()?.to_string())).collect()
    }

    /// The command that the host runs.
    pub fn argv(&self) -> Vec<String> {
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

    /// The handlers that run cmdscan's hook, with their words.
    fn own<'a>(&self, hooks: &'a Value) -> Vec<(Handler<'a>, Vec<Word>)> {
        let context = Context::text_only();
        let with_argv = |handler: Handler<'a>| {
            let argv = handler.launch()?.hook_argv(&self.program, &context)?;
            Some((handler, argv))
        };
        handlers(hooks).into_iter().filter_map(with_argv).collect()
    }

    fn add_entry(&self, document: &mut Document, event: &str, entry: &Value) -> Result<(), String> {
        let (hooks, list) = (document.value["hooks"].clone(), format!("/hooks/{event}"));
        if document.value.get("hooks").is_none() {
            document.append("", Some("hooks"), &json!({event: [entry]}));
        } else if !hooks.is_object() {
            return Err("its `hooks` is not an object".into());
        } else if hooks.get(event).is_none() {
            document.append("/hooks", Some(event), &json!([entry]));
        } else if !hooks[event].is_array() {
            return Err(format!("its `hooks.{event}` is not a list"));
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

/// Of the hosts, only Gemini CLI allows comments.
pub fn parse(host: Host, text: &str) -> Result<Document, String> {
    match host {
        Host::Opencode => Document::parse(&plugin::as_settings(text)?.to_string(), false),
        _ => Document::parse(text, host == Host::Gemini),
    }
}

/// The settings files that `host` reads in `project`, weakest first, with drop-in directories listed.
pub fn files(host: Host, project: &Path, context: &Context) -> Vec<PathBuf> {
    let is_settings = |extension: &std::ffi::OsStr| match host {
        Host::Opencode => extension == "js",
        _ => extension == "json" || extension == "toml",
    };
    let mut files = Vec::new();
    for path in host.all_settings_files(project, context) {
        let mut found = match std::fs::read_dir(&path) {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
            Err(_) => vec![path],
        };
        found.sort();
        // In the home directory, the user's file is the project's too.
        found.retain(|file| !files.contains(file) && file.extension().is_some_and(is_settings));
        files.append(&mut found);
    }
    files
}

/// Removes a handler, and its group if that leaves none there.
fn remove_handler(document: &mut Document, handler: &Handler) {
    document.remove(&handler.pointer);
    let in_group = handler.pointer != handler.entry_pointer;
    if in_group && document.is_empty(&format!("{}/hooks", handler.entry_pointer)) {
        document.remove(&handler.entry_pointer);
    }
}
