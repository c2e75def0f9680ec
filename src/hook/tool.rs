//! What the hosts' own shell and file tools do.

use super::hosts::Protocol;
use super::payload::{Arguments, Input, Text, may_be_on};
use crate::fs::effect::{Access, Effect};
use crate::platform::SHELL_IS_POWERSHELL;
use crate::policy::{Action, Reach, Request, Search};
use crate::programs::git::Repository;
use crate::programs::tools::patch_effects;
use crate::text::quote;
use crate::word::Word;
use crate::world::Context;

/// A kind of tool, whatever a host calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tool {
    Shell,
    PowerShell,
    Read,
    /// Creates a file, or replaces all of it.
    Write,
    Delete,
    /// Changes a part of a file.
    Edit,
    /// Searches the files in a directory, by default the present one. With no pattern it lists it.
    Search,
    /// Lists what globs match.
    Glob,
    /// Reads what globs match.
    ReadMany,
    Patch,
    /// Leaves the worktree that the agent is in, and may remove it with its branch.
    ExitWorktree,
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
        let action = self.action(arguments, host, context);
        let action = action.map_err(|lack| format!("its {name} call has no {lack}"))?;
        let mut searches = Vec::new();
        if self == Tool::ReadMany {
            for (directory, glob) in split_globs(arguments, context) {
                let globs = Vec::from_iter(glob);
                searches.push(Search { directory, globs, ..Search::default() });
            }
        } else if let (Tool::Search, Action::Files(places)) = (self, &action)
            && let Some(search) = arguments.pattern.string().and_then(|_| host.search(arguments))
        {
            let directories = places.iter().map(|place| place.path().clone());
            searches.extend(directories.map(|directory| Search { directory, ..search.clone() }));
        }
        Ok(Request { searches, ..Request::new(name, action) })
    }

    /// The error is the argument that is missing.
    fn action(
        self,
        arguments: &Arguments,
        host: &dyn Protocol,
        context: &mut Context,
    ) -> Result<Action, &'static str> {
        let Arguments { command, dir_path, input, patch, .. } = arguments;
        // Gemini corrects the directory of a search as it does a file's path.
        let place = Some(dir_path).filter(|_| self == Tool::Search);
        let directory = dir_path.get().filter(|_| place.is_none());
        if let Some(directory) = directory.or(arguments.working_directory.get()) {
            *context = context.clone().in_directory(directory);
        }
        let Arguments { file_path, notebook_path, absolute_path, path, paths, .. } = arguments;
        let named = [file_path, notebook_path, absolute_path, path, paths].into_iter().chain(place);
        let named = named.flat_map(Text::all).flat_map(|it| host.paths_named(it, self, context));
        let named: Vec<_> = named.collect();
        let each =
            |access, paths: Vec<Word>| paths.into_iter().map(move |it| Effect::new(access, it));
        let shell_text = || command.string().map(String::from).ok_or("command");
        let effects: Vec<_> = match self {
            // A monitor may listen to a socket instead of a command.
            Tool::Shell if arguments.ws.is_some() && command.get().is_none() => {
                return Ok(Action::Other);
            }
            Tool::Shell => return shell_text().map(Action::Shell),
            Tool::PowerShell => return shell_text().map(Action::PowerShell),
            // Without `discard_changes`, the host itself refuses to lose anything.
            Tool::ExitWorktree => {
                let discards =
                    arguments.action.get() != Some("keep") && may_be_on(&arguments.discard_changes);
                let text = if discards { worktree_removal(context) } else { None };
                return Ok(text.map_or(Action::Other, Action::Shell));
            }
            Tool::Search if named.is_empty() => {
                vec![Effect::new(Access::Read, locate(".", context))]
            }
            Tool::Read | Tool::Search => each(Access::Read, named).collect(),
            Tool::Delete => each(Access::Delete, named).map(Effect::recursively).collect(),
            // Copilot's `str_replace_editor` has a `command`, which says what it does.
            Tool::Edit if command.get() == Some("view") => each(Access::Read, named).collect(),
            Tool::Edit if !named.is_empty() && command.get() != Some("create") => {
                each(Access::Write, named).map(Effect::editing).collect()
            }
            Tool::Write | Tool::Edit if !named.is_empty() => each(Access::Write, named).collect(),
            // Some hosts report a patch under the name of their editing tool.
            Tool::Write | Tool::Edit | Tool::Patch => {
                let texts = [command, input, patch].into_iter().filter_map(Text::get);
                texts.flat_map(|text| patch_effects(text, context.start())).collect()
            }
            Tool::Glob | Tool::ReadMany => {
                let roots = split_globs(arguments, context).map(|(root, _)| root);
                each(Access::Read, roots.collect()).collect()
            }
        };
        if effects.is_empty() { Err("path") } else { Ok(Action::Files(effects)) }
    }
}

/// The commands that remove the linked worktree in which `context` is, and then its branch.
fn worktree_removal(context: &Context) -> Option<String> {
    let repository = Repository::containing(context.directory()?, context).ok()??;
    if context.real_path(repository.git_dir()) == repository.common_dir() {
        return None;
    }
    let main = quote(repository.main_work_tree().to_str()?);
    let tree = quote(repository.work_tree()?.to_str()?);
    Some(format!(
        "branch=$(git branch --show-current); cd {main} && git worktree remove --force {tree} && git branch -D \"$branch\""
    ))
}

/// The absolute path that a tool's argument names. Hosts expand `~` themselves.
pub fn locate(path: &str, context: &Context) -> Word {
    context.expand_home(path).path_from(context.start())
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
        let wildcard = glob.find(['*', '?', '[', '{']);
        let (root, rest) = match wildcard.map(|at| glob[..at].rfind(std::path::is_separator)) {
            None => (glob, None),
            Some(None) => (".", Some(glob)),
            Some(Some(slash)) => (&glob[..slash.max(1)], Some(&glob[slash + 1..])),
        };
        (Word::from(root).path_from(&base), rest.map(Word::from))
    })
}

/// The search of a tool that runs `rg --hidden`, unless it prints only names or counts.
pub fn ripgrep(arguments: &Arguments, prints_lines_by_default: bool) -> Option<Search> {
    let prints_lines = match arguments.output_mode.get() {
        Some(mode) => !matches!(mode, "files_with_matches" | "count"),
        None => prints_lines_by_default,
    };
    let flags = if may_be_on(&arguments.multiline) { "(?s)" } else { "" };
    let Arguments { lines_after, lines_before, lines_around, context, .. } = arguments;
    let counts = [lines_after, lines_before, lines_around, context];
    prints_lines.then(|| Search {
        has_context: counts.into_iter().any(|count| !count.is_null() && *count != 0),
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
