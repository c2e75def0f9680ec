//! Checks on one registration of the hook.

use std::path::{Path, PathBuf};

use super::{Doctor, Severity};
use crate::hook::settings::{Handler, Launch, named_policy};
use crate::word::Word;
use crate::world::{Context, Entry, World};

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
        if *variable == Some(name) {
            Some(project.clone())
        } else {
            self.inherited.world().variable(name)
        }
    }
}

impl Registered<'_> {
    pub fn policy(&self) -> Option<PathBuf> {
        named_policy(&self.argv)
    }
}

impl Doctor<'_> {
    pub(super) fn recognise<'s>(
        &self,
        file: &'s Path,
        handler: Handler<'s>,
    ) -> Option<Registered<'s>> {
        let (variable, project) =
            (self.host.profile().project_variable, self.project.to_string_lossy());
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
        use Severity::{Problem, Warning};
        let fields = hook.handler.fields;
        let (key, per_second) = self.host.profile().timeout;
        let mut faults = Vec::new();
        match fields[key].as_f64().or(fields["timeout"].as_f64()) {
            None => faults.push((
                Problem,
                format!("has no time-out (`{key}`), so a stall holds up the agent"),
            )),
            Some(timeout) if timeout < per_second.into() => {
                faults.push((
                    Problem,
                    format!("has a time-out of under a second (`{key}` is {timeout})"),
                ));
            }
            Some(_) => {}
        }
        if !fields["if"].is_null() {
            faults.push((Problem, "has an `if` filter, which hides calls from it".into()));
        }
        if fields["async"] == true {
            faults.push((Problem, "is `async`, so it cannot stop a call".into()));
        }
        if let Some((key, value)) =
            self.host.protocol().fail_closed().filter(|(key, on)| fields[key] != *on)
        {
            faults.push((
                Warning,
                format!("lacks `\"{key}\": {value}`, so a call passes if it crashes"),
            ));
        }
        for (severity, fault) in faults {
            let text = format!("the hook in {} {fault}", hook.file.display());
            self.report(severity, text, self.install_advice(Some(hook.file)));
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
        let (fault, remedy) = match found.as_slice() {
            found if found.contains(&Entry::Executable) => return true,
            [] if is_bare => ("is missing: it is not found on the PATH", install),
            [] => ("is missing", install),
            _ => ("is not executable", "Make it so with `chmod +x`.".into()),
        };
        self.report(Severity::Problem, format!("the binary {program} {fault}"), remedy);
        false
    }
}
