//! Checks on one registration of the hook.

use std::path::Path;
use std::process::Command;

use cmdscan::{Context, Entry, Word, World};
use regex_lite::Regex;

use super::{Doctor, Severity, probe};
use crate::location;
use crate::settings::hosts::{CURSOR_SHELL_EVENT, fail_closed, timeout_key};
use crate::settings::{Handler, Launch};

/// A handler that runs cmdscan's hook.
pub(super) struct Registered<'a> {
    pub file: &'a Path,
    pub handler: Handler<'a>,
    pub launch: Launch,
    pub argv: Vec<Word>,
}

/// The variables that a host gives its hooks, and no disk, so that no script is followed.
#[derive(Debug)]
struct HookVariables {
    inherited: Context,
    project: (Option<&'static str>, String),
}

impl World for HookVariables {
    fn variable(&self, name: &str) -> Option<String> {
        let (variable, project) = &self.project;
        let own = (*variable == Some(name)).then(|| project.clone());
        own.or_else(|| self.inherited.world().variable(name))
    }
}

impl Doctor<'_> {
    pub(super) fn recognise<'s>(
        &self,
        file: &'s Path,
        handler: Handler<'s>,
    ) -> Option<Registered<'s>> {
        let (variable, project) = (self.host.project_variable(), self.project.to_string_lossy());
        let mut launch = handler.launch()?;
        // Where no shell does it, the host fills in this one variable.
        if let (Launch::Direct(argv), Some(name)) = (&mut launch, variable) {
            argv.iter_mut()
                .for_each(|word| *word = word.replace(&format!("${{{name}}}"), &project));
        }
        let variables =
            HookVariables { inherited: self.context.clone(), project: (variable, project.into()) };
        let own = std::env::current_exe().unwrap_or_default();
        let argv = launch.hook_argv(&own, &Context::new(variables).in_directory(self.project))?;
        Some(Registered { file, handler, launch, argv })
    }

    pub(super) fn check_fields(&mut self, hook: &Registered) {
        let (fields, advice) = (hook.handler.fields, self.install_advice(Some(hook.file)));
        let ((key, per_second), mut errors) = (timeout_key(self.host), Vec::new());
        match fields[key].as_f64().or(fields["timeout"].as_f64()) {
            None => {
                errors.push(format!("has no time-out (`{key}`), so a stall holds up the agent"))
            }
            // The hook's own deadline has to come first.
            Some(timeout) if timeout < f64::from(3 * per_second) => {
                errors.push(format!("has a time-out of under 3 seconds (`{key}` is {timeout})"));
            }
            Some(_) => {}
        }
        if !fields["if"].is_null() {
            errors.push("has an `if` filter, which hides calls from it".into());
        }
        for key in ["async", "asyncRewake"].into_iter().filter(|key| fields[key] == true) {
            errors
                .push(format!("has `{key}`, so it runs in the background and cannot stop a call"));
        }
        let name = format!("the hook in {}", hook.file.display());
        errors.iter().for_each(|error| self.problem(format!("{name} {error}"), &advice));
        if let Some((key, on)) = fail_closed(self.host).filter(|(key, on)| fields[key] != *on) {
            let text = format!("{name} lacks `\"{key}\": {on}`, so a call passes if it crashes");
            self.warn(text, advice);
        }
    }

    /// Checks that the host sends the hook every tool that it has to see.
    pub(super) fn check_matchers(&mut self, hooks: &[Registered], tool_globs: &[String]) {
        let is_left_out = |tool: &&str| !hooks.iter().any(|hook| receives(&hook.handler, tool));
        let tools: Vec<_> = self.host.tools().collect();
        let globs: Vec<_> = tool_globs.iter().map(String::as_str).collect();
        for (severity, tools, result) in [
            (Severity::Problem, &tools[..1], "no command is checked"),
            (Severity::Problem, &globs[..], "the policy's `tool` rules never apply"),
            (Severity::Warning, &tools[1..], "their calls are not checked"),
        ] {
            let names = Vec::from_iter(tools.iter().copied().filter(is_left_out)).join(", ");
            if !names.is_empty() {
                let text = format!("the hook's matcher leaves out {names}, so {result}");
                let file = hooks.first().map(|hook| hook.file);
                self.report(severity, text, self.install_advice(file));
            }
        }
    }

    /// Whether the program is there to be run, as far as can be told.
    pub(super) fn check_program(&mut self, hook: &Registered) -> bool {
        let Some(program) = hook.argv.first().and_then(Word::known) else { return true };
        let is_bare = !program.contains(std::path::is_separator);
        let search = self.context.world().variable("PATH").filter(|_| is_bare).unwrap_or_default();
        let places = std::env::split_paths(&search).map(|directory| self.project.join(directory));
        let names = [program.to_owned(), format!("{program}{}", std::env::consts::EXE_SUFFIX)];
        let found: Vec<_> = places
            .flat_map(|directory| names.clone().map(|name| directory.join(name)))
            .filter_map(|path| self.context.world().entry(&path).ok())
            .collect();
        let install = self.install_advice(Some(hook.file));
        let (error, remedy) = match found.as_slice() {
            found if found.contains(&Entry::Executable) => return true,
            [] if is_bare => ("is missing: it is not found on the PATH", install),
            [] => ("is missing", install),
            _ => ("is not executable", "Make it so with `chmod +x`.".into()),
        };
        self.problem(format!("the binary {program} {error}"), remedy);
        false
    }

    /// Upgrading a package does not upgrade the copy that the hook runs.
    pub(super) fn check_version(&mut self, hook: &Registered) {
        const OWN_VERSION: &str = env!("CARGO_PKG_VERSION");
        let Some(program) = hook.argv.first().and_then(Word::known) else { return };
        let own = std::env::current_exe().unwrap_or_default();
        let mut command = Command::new(program);
        command.current_dir(self.project);
        let version = probe::version_of(command);
        let is_copy =
            location::of_copy(self.context).is_some_and(|copy| copy == Path::new(program));
        let (theirs, ours) = (probe::numbers_in(&version), probe::numbers_in(OWN_VERSION));
        let difference = if theirs.is_some() && theirs < ours {
            format!("it is version {version}, and this one is {OWN_VERSION}")
        } else if theirs <= ours && is_copy && !location::is_same_build(&own, program.as_ref()) {
            "it is a different build from this one".into()
        } else {
            return;
        };
        let text = format!("the registered binary {program} is outdated: {difference}");
        let remedy = match hook.file.ends_with("hooks/hooks.json") {
            true => "Update the plugin.".into(),
            false => self.install_advice(Some(hook.file)),
        };
        self.warn(text, remedy);
    }
}

/// Whether the matcher of `handler` takes `tool`, which is a name or a glob.
fn receives(handler: &Handler, tool: &str) -> bool {
    match handler.entry["matcher"].as_str().unwrap_or("") {
        // This event's matcher is tried on the command, so any matcher hides some.
        matcher if handler.event == CURSOR_SHELL_EVENT => {
            matcher.is_empty() && matches!(tool, "Shell" | "Bash")
        }
        "" | "*" => true,
        list if list.chars().all(|c| c.is_alphanumeric() || "_- ,|".contains(c)) => {
            list.split(['|', ',']).any(|name| name.trim() == tool)
        }
        // One that only JavaScript can read is given the benefit of the doubt.
        regex => Regex::new(regex).map_or(true, |regex| regex.is_match(tool)),
    }
}
