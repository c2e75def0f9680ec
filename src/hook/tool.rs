//! What the hosts' own shell and file tools do.

use super::hosts::Protocol;
use super::payload::{Arguments, Input, Text, may_be_on};
use crate::platform::{self, SHELL_IS_POWERSHELL};
use crate::policy::{Action, Reach, Request, Search};
use crate::programs::effect::{Access, Effect};
use crate::programs::tools::patch_effects;
use crate::word::Word;
use crate::world::Context;

/// A kind of tool, whatever a host calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tool {
    Shell,
    PowerShell,
    Read,
    /// Creates or edits a file.
    Write,
    Delete,
    /// Edits a file that exists.
    Edit,
    /// Searches the files in a directory, by default the present one.
    Search,
    /// Lists a directory.
    List,
    /// Lists what globs match.
    Glob,
    /// Reads what globs match.
    ReadMany,
    Patch,
}

impl Tool {
    /// The shell of a host that has one name for it on every system.
    pub const SYSTEM_SHELL: Tool = if SHELL_IS_POWERSHELL { Tool::PowerShell } else { Tool::Shell };

    /// A call of this tool under `name`. It moves `context` to the directory that the call names.
    pub fn request(
        self,
        name: &str,
        input: &Input,
        host: &dyn Protocol,
        context: &mut Context,
    ) -> Result<Request, String> {
        let arguments = match input {
            Input::Arguments(arguments) => arguments,
            Input::Text(text) => &serde_json::from_str(text).unwrap_or_else(|_| Arguments {
                patch: Text::One(text.as_ref().into()),
                ..Arguments::default()
            }),
            Input::Absent | Input::Other(_) => &Arguments::default(),
        };
        if let Some(directory) = arguments.dir_path.get().or(arguments.working_directory.get()) {
            *context = context.clone().in_directory(directory);
        }
        let action = self.action(arguments, host, context);
        let action = action.map_err(|lack| format!("its {name} call has no {lack}"))?;
        let searches: Vec<_> = match (self, &action) {
            (Tool::Search, Action::Files(places)) => (places.iter())
                .filter_map(|it| {
                    Some(Search { directory: it.path().clone(), ..host.search(arguments)? })
                })
                .collect(),
            (Tool::ReadMany, _) => (split_globs(arguments, context))
                .map(|(directory, glob)| Search {
                    directory,
                    globs: Vec::from_iter(glob),
                    ..Search::default()
                })
                .collect(),
            _ => Vec::new(),
        };
        Ok(searches.into_iter().fold(Request::new(name, action), Request::searching))
    }

    /// The error is the argument that is missing.
    fn action(
        self,
        arguments: &Arguments,
        host: &dyn Protocol,
        context: &Context,
    ) -> Result<Action, &'static str> {
        let Arguments { command, file_path, notebook_path, absolute_path, path, paths, .. } =
            arguments;
        let named = [file_path, notebook_path, absolute_path, path, paths];
        let named = named.into_iter().flat_map(Text::all);
        let mut named = named.flat_map(|path| host.paths_named(path, self, context)).peekable();
        let shell_text = || command.string().map(String::from).ok_or("command");
        let effects: Vec<_> = match self {
            // A monitor may listen to a socket instead of a command.
            Tool::Shell if arguments.ws.is_some() && command.get().is_none() => {
                return Ok(Action::Other);
            }
            Tool::Shell => return shell_text().map(Action::Shell),
            Tool::PowerShell => return shell_text().map(Action::of_powershell),
            Tool::Read => named.map(|path| Effect::new(Access::Read, path)).collect(),
            Tool::Delete => {
                named.map(|path| Effect::new(Access::Delete, path).recursively()).collect()
            }
            Tool::Write | Tool::Edit if named.peek().is_some() => {
                let views = command.get() == Some("view");
                let access = if views { Access::Read } else { Access::Write };
                named.map(|path| Effect::new(access, path)).collect()
            }
            // Some hosts report a patch under the name of their editing tool.
            Tool::Write | Tool::Edit | Tool::Patch => {
                let patch = [command, &arguments.input, &arguments.patch].map(Text::get);
                patch
                    .into_iter()
                    .flatten()
                    .flat_map(|text| patch_effects(text, context.start()))
                    .collect()
            }
            Tool::Search | Tool::List if named.peek().is_none() => {
                vec![Effect::new(Access::Read, locate(".", context))]
            }
            Tool::Search | Tool::List => {
                named.map(|path| Effect::new(Access::Read, path)).collect()
            }
            Tool::Glob | Tool::ReadMany => split_globs(arguments, context)
                .map(|(root, _)| Effect::new(Access::Read, root))
                .collect(),
        };
        if effects.is_empty() { Err("path") } else { Ok(Action::Files(effects)) }
    }
}

fn word(path: &str) -> Word {
    Word::from(&*platform::forward_slashes(path))
}

/// The absolute path that a tool's argument names. Hosts expand `~` themselves.
pub fn locate(path: &str, context: &Context) -> Word {
    context.expand_home(word(path)).path_from(context.start())
}

/// Each glob of a call, as the deepest path that holds all its matches and the glob from there.
///
/// `src/**/*.rs` is `/project/src` and `**/*.rs`. A plain path has no glob.
fn split_globs<'a>(
    arguments: &'a Arguments,
    context: &Context,
) -> impl Iterator<Item = (Word, Option<Word>)> + use<'a> {
    let base = locate(arguments.path.get().unwrap_or("."), context);
    let globs = [&arguments.pattern, &arguments.include, &arguments.paths].map(Text::all);
    globs.into_iter().flatten().map(move |glob| {
        let (root, rest) = match glob.find(['*', '?', '[', '{']).map(|wild| glob[..wild].rfind('/'))
        {
            None => (glob, None),
            Some(None) => (".", Some(glob)),
            Some(Some(slash)) => (&glob[..slash.max(1)], Some(&glob[slash + 1..])),
        };
        (word(root).path_from(&base), rest.map(Word::from))
    })
}

/// The search of a tool that runs `rg --hidden`, unless it prints only names or counts.
pub fn ripgrep(arguments: &Arguments, prints_lines_by_default: bool) -> Option<Search> {
    let prints_lines = match arguments.output_mode.get() {
        Some(mode) => !matches!(mode, "files_with_matches" | "count"),
        None => prints_lines_by_default,
    };
    let flags = if may_be_on(&arguments.multiline) { "(?s)" } else { "" };
    prints_lines.then(|| Search {
        patterns: arguments.pattern.all().map(|pattern| Word::from(flags).then(pattern)).collect(),
        ignores_case: may_be_on(&arguments.ignore_case),
        globs: words(&arguments.glob),
        types: words(&arguments.r#type),
        reach: Reach::NotIgnored,
        ..Search::default()
    })
}

pub fn words(texts: &Text) -> Vec<Word> {
    texts.all().map(Word::from).collect()
}
