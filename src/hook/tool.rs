//! What the hosts' own shell and file tools do.

use super::payload::{Arguments, Input, Text};
use crate::platform::{self, SHELL_IS_POWERSHELL};
use crate::policy::Action;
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
    /// Searches or lists a directory, by default the present one.
    Search,
    /// Reads or lists what globs match.
    Glob,
    Patch,
}

impl Tool {
    /// The shell of a host that has one name for it on every system.
    pub const SYSTEM_SHELL: Tool = if SHELL_IS_POWERSHELL { Tool::PowerShell } else { Tool::Shell };

    pub fn is_shell(self) -> bool {
        matches!(self, Tool::Shell | Tool::PowerShell)
    }

    /// What a call with `input` does. It moves `context` to the directory that the call names.
    ///
    /// The error is what the input lacks.
    pub fn action(self, input: &Input, context: &mut Context) -> Result<Action, &'static str> {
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
        self.apply(arguments, context)
    }

    fn apply(self, arguments: &Arguments, context: &Context) -> Result<Action, &'static str> {
        let Arguments { command, file_path, notebook_path, absolute_path, path, paths, .. } =
            arguments;
        let named = [file_path, notebook_path, absolute_path, path, paths];
        let mut named = named.into_iter().flat_map(Text::all).peekable();
        let shell_text = || command.string().map(String::from).ok_or("command");
        let effect = |access, path: &str| Effect::new(access, locate(path, context));
        let effects: Vec<_> = match self {
            // A monitor may listen to a socket instead of a command.
            Tool::Shell if arguments.ws.is_some() && command.get().is_none() => {
                return Ok(Action::Other);
            }
            Tool::Shell => return shell_text().map(Action::Shell),
            Tool::PowerShell => return shell_text().map(Action::of_powershell),
            Tool::Read => named.map(|path| effect(Access::Read, path)).collect(),
            Tool::Delete => named.map(|path| effect(Access::Delete, path).recursively()).collect(),
            Tool::Write if named.peek().is_some() => {
                let views = command.get() == Some("view");
                let access = if views { Access::Read } else { Access::Write };
                named.map(|path| effect(access, path)).collect()
            }
            // Some hosts report a patch under the name of their editing tool.
            Tool::Write | Tool::Patch => {
                let patch = [command, &arguments.input, &arguments.patch].map(Text::get);
                patch
                    .into_iter()
                    .flatten()
                    .flat_map(|text| patch_effects(text, context.start()))
                    .collect()
            }
            Tool::Search if named.peek().is_none() => vec![effect(Access::Read, ".")],
            Tool::Search => named.map(|path| effect(Access::Read, path)).collect(),
            Tool::Glob => {
                let base = locate(path.get().unwrap_or("."), context);
                let globs = [&arguments.pattern, &arguments.include, paths].map(Text::all);
                let roots = globs.into_iter().flatten().map(|glob| word(glob_root(glob)));
                roots.map(|root| Effect::new(Access::Read, root.path_from(&base))).collect()
            }
        };
        if effects.is_empty() { Err("path") } else { Ok(Action::Files(effects)) }
    }
}

fn word(path: &str) -> Word {
    Word::from(&*platform::forward_slashes(path))
}

/// The absolute path that a tool's argument names. Hosts expand `~` themselves.
fn locate(path: &str, context: &Context) -> Word {
    context.expand_home(word(path)).path_from(context.start())
}

/// The deepest path that holds everything that `glob` matches.
fn glob_root(glob: &str) -> &str {
    let Some(wild) = glob.find(['*', '?', '[', '{']) else { return glob };
    glob[..wild].rfind('/').map_or(".", |slash| &glob[..slash.max(1)])
}
