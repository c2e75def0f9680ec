//! The checks that are particular to one host.

use std::path::PathBuf;
use std::process::Command;

use cmdscan::hook::Host;
use cmdscan::policy::{Decision, Policy};
use serde_json::Value;

use super::{Doctor, Registered, Settings, Severity, probe};
use crate::settings::{handlers, read_text};

/// The first Codex whose payload has the directory in which a command runs.
const OLDEST_CODEX: [u32; 3] = [0, 166, 0];

/// What no file shows, though it can keep the hook from running.
pub fn unchecked(host: Host) -> Vec<String> {
    let texts: &[&str] = match host {
        Host::Claude => &[
            "teammates in separate processes: they send no agent_id, so they count as the lead",
            "options such as --bare and --plugin-dir, other plugins, and settings that a server delivers",
        ],
        Host::Codex => {
            &["hook trust: Codex skips a new or changed hook until you trust it in /hooks"]
        }
        Host::Gemini => &["subagents: Gemini CLI does not mark them, so they count as the lead"],
        Host::Cursor => &["the run mode: Auto-review is reported to ignore `ask`"],
        Host::Opencode => &["--pure and OPENCODE_PURE, with which opencode loads no plugin"],
        _ => &["a time-out: Copilot CLI lets the call through"],
    };
    texts.iter().map(|&text| text.into()).collect()
}

/// The strongest of `settings` that has the dotted `key`, if it sets it to `value`.
pub(super) fn set_in<'a>(settings: &'a [Settings], key: &str, value: bool) -> Option<&'a Settings> {
    let get = |file: &'a Settings| key.split('.').try_fold(&file.content, |it, key| it.get(key));
    let strongest = settings.iter().rfind(|file| get(file).is_some());
    strongest.filter(|file| get(file) == Some(&Value::Bool(value)))
}

impl Doctor<'_> {
    pub(super) fn check_host(&mut self, settings: &[Settings], hooks: &[Registered]) {
        let off_switches: &[_] = match self.host {
            Host::Codex => &[("features.hooks", false), ("features.codex_hooks", false)],
            Host::Gemini => &[("hooksConfig.enabled", false)],
            _ => &[("disableAllHooks", true)],
        };
        for &(key, value) in off_switches {
            if let Some(file) = set_in(settings, key, value) {
                self.report_disabled(&format!("`{key}` is {value}"), file, "Remove that setting.");
            }
        }
        match self.host {
            Host::Claude => self.check_claude(settings, hooks),
            Host::Codex => self.check_codex_version(),
            Host::Opencode => {
                for file in settings.iter().filter(|file| file.content["edited"] == true) {
                    let cause = "has been edited, or is from another version of cmdscan";
                    let text = format!("the plugin {} {cause}", file.path.display());
                    self.problem(text, self.install_advice(Some(&file.path)));
                }
            }
            Host::Gemini => {
                let lists_it = |file: &&Settings| {
                    let names = file.content["hooksConfig"]["disabled"].as_array();
                    names.is_some_and(|names| names.contains(&"cmdscan".into()))
                };
                for file in settings.iter().filter(lists_it) {
                    self.report_disabled(
                        "`hooksConfig.disabled` lists cmdscan",
                        file,
                        "Remove it there.",
                    );
                }
            }
            _ => {}
        }
    }

    /// Checks that the hook is registered for the event that the policy's approvals or warnings need.
    pub(super) fn check_later_events(
        &mut self,
        hook: &Registered,
        settings: &[Settings],
        policy: &Policy,
    ) {
        let events = [self.host.permission_event(), self.host.warning_event()];
        for (event, decision) in events.into_iter().zip([Decision::Allow, Decision::Warn]) {
            let Some(event) = event else { continue };
            let has_hook = |file: &Settings| {
                let mut all = handlers(&file.content["hooks"]).into_iter();
                all.any(|it| it.event == event && self.recognise(&file.path, it).is_some())
            };
            let is_needed = policy.rules().any(|rule| rule.decision == decision);
            if is_needed && !settings.iter().any(has_hook) {
                let text = format!(
                    "the hook is not registered for {event}, so `{decision}` has no effect"
                );
                self.warn(text, self.install_advice(Some(hook.file)));
            }
        }
    }

    fn report_disabled(&mut self, setting: &str, file: &Settings, remedy: &str) {
        self.problem(format!("hooks are disabled: {setting} in {}", file.path.display()), remedy);
    }

    /// No payload says which version sent it, so the program is asked.
    fn check_codex_version(&mut self) {
        let version = probe::version_of(Command::new("codex"));
        let oldest = OLDEST_CODEX.map(|number| number.to_string()).join(".");
        match probe::numbers_in(&version) {
            None => self.unchecked.push(format!(
                "the version: `codex --version` gave none, and it must be {oldest} or later"
            )),
            Some(found) if found >= OLDEST_CODEX => {
                self.fine(format!("Codex is version {version}"))
            }
            Some(_) => self.problem(
                format!("Codex {version} is too old: it does not tell hooks where a command runs"),
                format!("Upgrade it to {oldest} or later."),
            ),
        }
    }

    fn check_claude(&mut self, settings: &[Settings], hooks: &[Registered]) {
        settings.iter().for_each(|file| self.check_permissions(file));
        // The machine's files come last, and the last of them is a directory of drop-ins.
        let drop_ins =
            self.host.all_settings_files(self.project, self.context).pop().unwrap_or_default();
        let is_managed = |file: &std::path::Path| file.starts_with(drop_ins.with_file_name(""));
        if let Some(file) = set_in(settings, "allowManagedHooksOnly", true)
            && is_managed(&file.path)
            && !hooks.iter().any(|hook| is_managed(hook.file))
        {
            let remedy = "Have an administrator register the hook there.";
            self.report_disabled("`allowManagedHooksOnly` is true", file, remedy);
        }
        if hooks.is_empty() {
            for file in self.agents_with_the_hook() {
                let place = format!("the hook is only in the agent definition {}", file.display());
                let text = format!("{place}: the lead and teammates do not get it");
                self.problem(text, self.install_advice(None));
            }
        }
    }

    /// Path rules for some tools are loaded, and then never consulted.
    fn check_permissions(&mut self, file: &Settings) {
        for list in ["deny", "ask", "allow"] {
            let severity = if list == "allow" { Severity::Warning } else { Severity::Problem };
            let rules = file.content["permissions"][list].as_array().into_iter().flatten();
            for rule in rules.filter_map(|rule| rule.as_str()) {
                let (tool, path) = match rule.split_once('(') {
                    Some(("Write" | "NotebookEdit" | "MultiEdit", path)) => ("Edit", path),
                    Some(("Glob" | "Grep", path)) => ("Read", path),
                    _ => continue,
                };
                let text =
                    format!("the {list} rule {rule} in {} is never matched", file.path.display());
                self.report(severity, text, format!("Write it as {tool}({path}."));
            }
        }
    }

    fn agents_with_the_hook(&self) -> Vec<PathBuf> {
        const MAX_FILES: usize = 10_000;
        let user = self.host.user_settings_file(self.context);
        let files = user.into_iter().chain([self.host.settings_file(self.project)]);
        let mut pending: Vec<_> = files.map(|file| file.with_file_name("agents")).collect();
        let mut found = Vec::new();
        for _ in 0..MAX_FILES {
            let Some(path) = pending.pop() else { break };
            if let Ok(entries) = std::fs::read_dir(&path) {
                pending.extend(entries.flatten().map(|entry| entry.path()));
            } else if read_text(&path).ok().flatten().is_some_and(|text| has_hook(&text)) {
                found.push(path);
            }
        }
        found
    }
}

/// Whether the front matter of an agent's definition has cmdscan among its `hooks`.
fn has_hook(definition: &str) -> bool {
    let mut lines = definition.trim_start_matches('\u{feff}').lines().map(str::trim_end);
    lines.next() == Some("---")
        && (lines.take_while(|&line| line != "---"))
            .skip_while(|line| !line.starts_with("hooks:"))
            .any(|line| line.contains("cmdscan"))
}
