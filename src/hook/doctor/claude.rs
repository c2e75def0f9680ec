//! Mistakes that only Claude Code's settings allow.

use std::path::PathBuf;

use super::{Doctor, Registered, Settings, Severity};
use crate::hook::settings::read_text;

impl Doctor<'_> {
    pub(super) fn check_claude(&mut self, settings: &[Settings], hooks: &[Registered]) {
        let managed = self.host.protocol().system_file();
        for file in settings {
            self.check_permissions(file);
            if Some(&file.path) == managed.as_ref()
                && file.content["allowManagedHooksOnly"] == true
                && hooks.iter().all(|hook| hook.file != file.path)
            {
                let text = format!(
                    "hooks are disabled: `allowManagedHooksOnly` is true in {}",
                    file.path.display()
                );
                self.report(
                    Severity::Problem,
                    text,
                    "Have an administrator register the hook there.",
                );
            }
        }
        if hooks.is_empty() {
            for file in self.agents_with_the_hook() {
                let text = format!(
                    "the hook is only in the agent definition {}: the lead and teammates do not get it",
                    file.display()
                );
                self.report(Severity::Problem, text, self.install_advice(None));
            }
        }
    }

    /// Path rules for some tools are loaded, and then never consulted.
    fn check_permissions(&mut self, file: &Settings) {
        for (list, severity) in
            [("deny", Severity::Problem), ("ask", Severity::Problem), ("allow", Severity::Warning)]
        {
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
        let user = self.host.protocol().user_directory(self.context);
        let roots = user.into_iter().chain([self.project.join(".claude")]);
        let mut pending: Vec<_> = roots.map(|root| root.join("agents")).collect();
        let mut found = Vec::new();
        for _ in 0..MAX_FILES {
            let Some(path) = pending.pop() else { break };
            if let Ok(Some(names)) = self.context.list(&path) {
                pending.extend(names.iter().map(|name| path.join(name)));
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
