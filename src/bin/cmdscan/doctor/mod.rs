//! `cmdscan doctor`.

mod hosts;
mod plugin;
mod probe;
mod registered;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use cmdscan::hook::Host;
use cmdscan::policy::{Decision, Pause, Policy};
use cmdscan::{Context, printable};
use serde_json::Value;

use self::probe::Probe;
use self::registered::Registered;
use crate::output::{counted, listed};
use crate::project::{host_parser, load_policy, project};
use crate::settings::hosts::{host_option, project_hook_limits};
use crate::settings::{self, handlers, named_policy, read_text};

/// Check that the hook works, and say why if it does not
///
/// Checks the host's settings and the policy, then runs the registered cmdscan hook as the host
/// would. No other hook is run, and nothing is pushed. Exits 1 if there is a problem.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cmdscan doctor
  cmdscan doctor --host cursor")]
pub struct Args {
    /// The coding agent
    #[arg(long, value_name = "NAME", default_value = "claude", value_parser = host_parser())]
    host: Host,
    /// Has no effect: the user's settings are always checked
    #[arg(long, hide = true)]
    user: bool,
}

/// One result of a check.
#[derive(PartialEq)]
struct Observation {
    severity: Severity,
    text: String,
    /// What to do about it, if anything.
    remedy: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Severity {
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
    /// What the registered command answered.
    probes: Vec<Probe>,
    /// What could keep the hook from firing, and cannot be checked.
    unchecked: Vec<String>,
}

pub fn run(Args { host, user: _ }: Args, context: &Context) -> crate::Outcome {
    let (project, unchecked) = (project(context)?, hosts::unchecked(host));
    let mut doctor =
        Doctor { host, project, context, observations: Vec::new(), probes: Vec::new(), unchecked };
    doctor.examine();
    let problems = doctor.observations.iter().filter(|it| it.severity == Severity::Problem).count();
    let mut out = anstream::stdout().lock();
    doctor.show(&mut out)?;
    match problems {
        0 => writeln!(out, "\nThe guard fires.")?,
        count => writeln!(out, "\n{}.", counted(count as u64, "problem"))?,
    }
    Ok(ExitCode::from(u8::from(problems > 0)))
}

impl Doctor<'_> {
    /// Checks the settings and the policy, and runs each cmdscan hook that is registered.
    fn examine(&mut self) {
        let mut settings = self.read_settings();
        settings.extend(self.plugin_hooks(&settings));
        let hooks = self.find_hooks(&settings);
        self.check_host(&settings, &hooks);
        let mut tool_globs = Vec::new();
        for (index, hook) in hooks.iter().enumerate() {
            self.check_fields(hook);
            if hooks[..index].iter().all(|earlier| earlier.launch != hook.launch) {
                let policy = self.check_policy(named_policy(&hook.argv));
                policy.iter().for_each(|policy| self.check_later_events(hook, &settings, policy));
                tool_globs.extend(policy.iter().flat_map(Policy::tools).map(String::from));
                if self.check_program(hook) {
                    self.check_version(hook);
                    self.probe(hook);
                }
            }
        }
        if hooks.is_empty() {
            self.check_policy(None);
            return;
        }
        self.check_matchers(&hooks, &tool_globs);
        let root = self.host.settings_root(self.project, self.context);
        let user = self.host.user_settings_file(self.context);
        let is_projects = |file: &Path| file.starts_with(root) && Some(file) != user.as_deref();
        if hooks.iter().all(|hook| is_projects(hook.file)) {
            let limits = project_hook_limits(self.host);
            self.unchecked.push(format!("where it starts, and folder trust: {limits}"));
        }
    }

    fn show(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{} in {}", self.host, printable(&self.project.to_string_lossy()))?;
        for observation in &self.observations {
            let (label, color) = match observation.severity {
                Severity::Fine => ("ok", AnsiColor::Green),
                Severity::Warning => ("warning", AnsiColor::Yellow),
                Severity::Problem => ("problem", AnsiColor::Red),
            };
            let style = Style::new().bold().fg_color(Some(color.into()));
            writeln!(out, "  {style}{label:<8}{style:#} {}", printable(&observation.text))?;
            if !observation.remedy.is_empty() {
                writeln!(out, "           {}", printable(&observation.remedy))?;
            }
        }
        if !self.probes.is_empty() {
            writeln!(out, "\nThe registered command answers:")?;
        }
        for probe in &self.probes {
            let caller = if probe.by_subagent { "subagent" } else { "lead" };
            let answer = probe.decision.map_or("no opinion", Decision::code);
            writeln!(out, "  {caller:<8} {}: {answer}", probe.command)?;
            if let Some(line) = probe.message.lines().next() {
                writeln!(out, "           {}", printable(line))?;
            }
        }
        writeln!(out, "\nWhat cannot be checked from here:")?;
        self.unchecked.iter().try_for_each(|text| writeln!(out, "  {text}"))
    }

    fn fine(&mut self, text: String) {
        self.report(Severity::Fine, text, "");
    }

    fn warn(&mut self, text: String, remedy: impl Into<String>) {
        self.report(Severity::Warning, text, remedy);
    }

    fn problem(&mut self, text: String, remedy: impl Into<String>) {
        self.report(Severity::Problem, text, remedy);
    }

    fn report(&mut self, severity: Severity, text: String, remedy: impl Into<String>) {
        let observation = Observation { severity, text, remedy: remedy.into() };
        if !self.observations.contains(&observation) {
            self.observations.push(observation);
        }
    }

    /// The advice to register the hook afresh, in `file` if it is there now, or else for the user.
    fn install_advice(&self, file: Option<&Path>) -> String {
        let is_users =
            file.is_none() || self.host.user_settings_file(self.context).as_deref() == file;
        let user = if is_users { " --user" } else { "" };
        format!("Run `cmdscan install{}{user}`.", host_option(self.host))
    }

    fn read_settings(&mut self) -> Vec<Settings> {
        let mut settings = Vec::new();
        for path in settings::files(self.host, self.project, self.context) {
            match self.parse(&path) {
                Ok(content) => settings.extend(content.map(|content| Settings { path, content })),
                Err(cause) => self.problem(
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
        Ok(Some(settings::parse(self.host, &text)?.value))
    }

    /// The cmdscan hooks that are asked about tool calls.
    fn find_hooks<'s>(&mut self, settings: &'s [Settings]) -> Vec<Registered<'s>> {
        let (host, mut hooks) = (self.host, Vec::new());
        for Settings { path, content } in settings {
            let (name, all) = (path.display(), handlers(&content["hooks"]));
            for handler in all.into_iter().filter(|it| host.tool_events().contains(&it.event)) {
                let mentions_cmdscan = handler.fields.to_string().contains("cmdscan hook");
                if let Some(hook) = self.recognise(path, handler) {
                    self.fine(format!("registered in {name}: {}", hook.launch));
                    hooks.push(hook);
                } else if mentions_cmdscan {
                    let text =
                        format!("{name} has cmdscan inside a longer command, which was not run");
                    self.warn(text, "Give cmdscan a hook of its own.");
                }
            }
        }
        if hooks.is_empty() {
            let file = host.settings_file(host.settings_root(self.project, self.context));
            let places = format!("in {} or in any other of its settings", file.display());
            let text = format!("the hook is not registered with {host}, {places}");
            self.problem(text, self.install_advice(None));
        }
        hooks
    }

    fn check_policy(&mut self, named: Option<PathBuf>) -> Option<Policy> {
        let option = named.iter().map(|file| format!(" --policy {}", file.display()));
        let remedy =
            format!("Fix it, and check it with `cmdscan test{}`.", String::from_iter(option));
        let policy = load_policy(named.as_deref(), self.context);
        let policy = policy
            .map_err(|why| self.problem(format!("the policy is broken: {why}"), remedy))
            .ok()?;
        let built_in = named.is_none().then(|| "the built-in rules".into());
        let files = policy.files().map(|file| file.display().to_string());
        let parts = Vec::from_iter(built_in.into_iter().chain(files));
        self.fine(format!("the policy is {}", listed(&parts)));
        let review = policy.review(self.context);
        review.errors.iter().for_each(|error| self.problem(error.to_string(), "Correct the rule."));
        for Pause { rule, .. } in policy.pauses(self.context) {
            let remedy = format!("End that with `cmdscan pause {rule} --end`.");
            self.warn(format!("rule `{rule}` is paused"), remedy);
        }
        review.warnings.iter().for_each(|warning| self.warn(warning.to_string(), ""));
        Some(policy)
    }
}
