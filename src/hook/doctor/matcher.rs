//! Whether the host sends the hook every tool that it has to see.

use super::{Doctor, Registered, Severity};
use crate::hook::hosts::SHELL_EVENT;
use crate::hook::settings::regex_of;
use crate::hook::tool::Tool;
use crate::word::Word;

impl Doctor<'_> {
    pub(super) fn check_coverage(&mut self, hooks: &[Registered], tool_globs: &[String]) {
        let is_sent = |name: &str, is_shell: bool| {
            hooks.iter().any(|hook| {
                let matcher = hook.handler.entry["matcher"].as_str().unwrap_or("");
                // This event's matcher is tried on the command, so any hides some.
                if hook.handler.event == SHELL_EVENT {
                    is_shell && matcher.is_empty()
                } else {
                    may_match(matcher, name)
                }
            })
        };
        let tools = self.host.profile().tools;
        let unsent = |(name, tool): &&(&str, Tool)| !is_sent(name, tool.is_shell());
        let (shell, others) = tools.split_at(1);
        let names = |tools: &'static [(&str, Tool)]| {
            tools.iter().filter(unsent).map(|tool| tool.0).collect()
        };
        let globs = tool_globs.iter().map(String::as_str).filter(|glob| !is_sent(glob, false));
        let gaps: [(_, Vec<_>, _); 3] = [
            (Severity::Problem, names(shell), "no command is checked"),
            (Severity::Problem, globs.collect(), "the policy's `tool` rules never apply"),
            (Severity::Warning, names(others), "their calls are not checked"),
        ];
        for (severity, names, result) in gaps.into_iter().filter(|(_, names, _)| !names.is_empty())
        {
            let text = format!("the hook's matcher leaves out {}, so {result}", names.join(", "));
            self.report(severity, text, self.install_advice(hooks.first().map(|hook| hook.file)));
        }
    }
}

/// Whether `matcher` takes the tool or glob `name`. One that is more than a list of names with
/// wildcards is given the benefit of the doubt.
fn may_match(matcher: &str, name: &str) -> bool {
    let is_regex = matcher.contains(['^', '$', '.', '(']);
    let list = matcher.trim_start_matches("^(?:").trim_start_matches("^(").trim_end_matches(")$");
    list.split(['|', ',']).map(str::trim).any(|choice| {
        let glob = choice.trim_start_matches('^').trim_end_matches('$').replace(".*", "*");
        let is_intricate = is_regex && glob.contains(['(', ')', '[', '+', '?', '{']);
        list.is_empty()
            || is_intricate
            || choice == regex_of(name)
            || Word::from(name).matches(&glob).answer() == crate::Answer::Yes
    })
}
