//! Finding why a guard does not fire, and proving that it does.

mod claude;
mod matcher;
mod probe;
mod registered;

use std::path::{Path, PathBuf};

use serde_json::Value;

pub use probe::Probe;
use registered::Registered;

use super::Host;
use super::settings::{handlers, read_text};
use crate::policy::Policy;
use crate::world::Context;

/// What was found on examining one host's guard in one project.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnosis {
    /// What is right and what is wrong, in the order of the checks.
    pub observations: Vec<Observation>,
    /// What the registered command answered.
    pub probes: Vec<Probe>,
    /// What could keep the hook from firing, and cannot be checked.
    pub unchecked: Vec<String>,
}

/// One result of a check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Observation {
    /// How much it matters.
    pub severity: Severity,
    /// What was found.
    pub text: String,
    /// What to do about it.
    pub remedy: Option<String>,
}

/// How much an [`Observation`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// It is as it should be.
    Fine,
    /// The guard fires, but could be better.
    Warning,
    /// The guard, or a part of it, does not work.
    Problem,
}

/// A settings file that parses.
struct Settings {
    path: PathBuf,
    content: Value,
}

/// An examination under way.
struct Doctor<'a> {
    host: Host,
    project: &'a Path,
    context: &'a Context,
    observations: Vec<Observation>,
}

impl Diagnosis {
    /// Examines the settings and the policy of `host` started in `project`.
    ///
    /// It also runs each cmdscan hook that it finds registered, and no other hook.
    pub fn of(host: Host, project: &Path, context: &Context) -> Diagnosis {
        let mut doctor = Doctor { host, project, context, observations: Vec::new() };
        let settings = doctor.read_settings();
        let hooks = doctor.find_hooks(&settings);
        doctor.check_switches(&settings);
        if host == Host::Claude {
            doctor.check_claude(&settings, &hooks);
        }
        let mut probes = Vec::new();
        let mut tool_globs = Vec::new();
        for (index, hook) in hooks.iter().enumerate() {
            doctor.check_fields(hook);
            if hooks[..index].iter().all(|earlier| earlier.launch != hook.launch) {
                let policy = doctor.check_policy(hook.policy());
                tool_globs.extend(policy.iter().flat_map(Policy::tools).map(String::from));
                if doctor.check_program(hook) {
                    probes.extend(doctor.probe(hook));
                }
            }
        }
        if hooks.is_empty() {
            doctor.check_policy(None);
        } else {
            doctor.check_coverage(&hooks, &tool_globs);
        }
        let mut unchecked: Vec<_> = host.profile().unchecked.iter().map(|&it| it.into()).collect();
        if host.profile().subagent_key.is_none() {
            unchecked
                .push(format!("subagents: {host} does not mark them, so they count as the lead"));
        }
        Diagnosis { observations: doctor.observations, probes, unchecked }
    }

    /// How many observations are [problems](Severity::Problem). With none, the guard is proven.
    pub fn problems(&self) -> usize {
        self.observations.iter().filter(|it| it.severity == Severity::Problem).count()
    }
}

impl Doctor<'_> {
    fn fine(&mut self, text: String) {
        self.observe(Observation { severity: Severity::Fine, text, remedy: None });
    }

    fn report(&mut self, severity: Severity, text: String, remedy: impl Into<String>) {
        self.observe(Observation { severity, text, remedy: Some(remedy.into()) });
    }

    fn observe(&mut self, observation: Observation) {
        if !self.observations.contains(&observation) {
            self.observations.push(observation);
        }
    }

    /// The advice to register the hook afresh, in `file` if it is there now.
    fn install_advice(&self, file: Option<&Path>) -> String {
        let host = (self.host != Host::Claude).then(|| format!(" --host {}", self.host.name()));
        let is_users =
            file.is_some() && self.host.user_settings_file(self.context).as_deref() == file;
        format!(
            "Run `cmdscan install{}{}`.",
            host.unwrap_or_default(),
            if is_users { " --user" } else { "" }
        )
    }

    fn read_settings(&mut self) -> Vec<Settings> {
        let mut settings = Vec::<Settings>::new();
        for path in self.host.all_settings_files(self.project, self.context) {
            match self.parse(&path) {
                // In the home directory, the user's file is the project's too.
                Ok(Some(_)) if settings.iter().any(|earlier| earlier.path == path) => {}
                Ok(content) => settings.extend(content.map(|content| Settings { path, content })),
                Err(cause) => self.report(
                    Severity::Problem,
                    format!("{} cannot load {}: {cause}", self.host, path.display()),
                    "Correct the file. Until then, nothing in it has any effect.",
                ),
            }
        }
        settings
    }

    fn parse(&self, path: &Path) -> Result<Option<Value>, String> {
        let Some(text) = read_text(path).map_err(|error| error.to_string())? else {
            return Ok(None);
        };
        if path.extension().is_some_and(|extension| extension == "toml") {
            return toml::from_str(&text).map_err(|error| error.message().into());
        }
        Ok(Some(self.host.parse_settings(&text)?.members()))
    }

    /// The cmdscan hooks that are asked about tool calls.
    fn find_hooks<'s>(&mut self, settings: &'s [Settings]) -> Vec<Registered<'s>> {
        let mut hooks = Vec::new();
        for Settings { path, content } in settings {
            let events = self.host.profile().tool_events;
            for handler in handlers(&content["hooks"]) {
                if !events.contains(&handler.event) {
                    continue;
                }
                let mentions_cmdscan = handler.fields.to_string().contains("cmdscan hook");
                match self.recognise(path, handler) {
                    Some(hook) => {
                        self.fine(format!("registered in {}: {}", path.display(), hook.launch));
                        hooks.push(hook);
                    }
                    None if mentions_cmdscan => self.report(
                        Severity::Warning,
                        format!(
                            "{} has cmdscan inside a longer command, which was not run",
                            path.display()
                        ),
                        "Give cmdscan a hook of its own.",
                    ),
                    None => {}
                }
            }
        }
        if hooks.is_empty() {
            let file = self.host.settings_file(self.host.settings_root(self.project, self.context));
            let text = format!(
                "the hook is not registered with {}, in {} or in any other of its settings",
                self.host,
                file.display()
            );
            self.report(Severity::Problem, text, self.install_advice(None));
        }
        hooks
    }

    fn check_switches(&mut self, settings: &[Settings]) {
        let contents: Vec<_> = settings.iter().map(|file| &file.content).collect();
        if let Some((index, setting)) = self.host.protocol().off_switch(&contents) {
            let text =
                format!("hooks are disabled: {setting} in {}", settings[index].path.display());
            self.report(Severity::Problem, text, "Remove that setting.");
        }
    }

    fn check_policy(&mut self, named: Option<PathBuf>) -> Option<Policy> {
        let policy = match named {
            Some(file) => Policy::load(&self.project.join(file), self.project, self.context),
            None => Policy::discover(self.project, self.context),
        };
        match &policy {
            Ok(policy) => {
                let files: Vec<_> = policy.files().map(|file| file.display().to_string()).collect();
                let source = if files.is_empty() {
                    "the built-in starter".into()
                } else {
                    files.join(" and ")
                };
                self.fine(format!("the policy is {source}"));
            }
            Err(error) => self.report(
                Severity::Problem,
                format!("the policy is broken: {error}"),
                "Mend it, and check it with `cmdscan test`.",
            ),
        }
        policy.ok()
    }
}
