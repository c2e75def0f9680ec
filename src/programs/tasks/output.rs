//! Commands that a task file runs for their output: `$(shell …)`, backticks and `exec()`.

use super::plan::{Plan, Planner, Site};
use crate::answer::Known;
use crate::call::Call;
use crate::programs;
use crate::programs::command_line::split_words;
use crate::word::Word;

impl Plan<'_> {
    /// Runs `command`, and gives its output without the final newline.
    pub fn capture(&mut self, command: &str, site: &Site) -> Known<String> {
        if self.captured.insert((command.to_owned(), site.directory.clone())) {
            self.run(command, site)?;
        }
        self.each(command.trim(), |plan, command| {
            let inner = command.strip_prefix("sh -c '").and_then(|rest| rest.strip_suffix('\''));
            let list = inner.filter(|inner| !inner.contains('\'')).unwrap_or(command);
            let outputs: Option<Vec<_>> =
                list.split("||").map(|chain| plan.output_of_chain(chain, site)).collect();
            Ok(match outputs {
                Some(outputs) => plan.marks.either(outputs),
                None => plan.marks.data(&format!("$({command})")),
            })
        })
    }

    /// What `probe && command` prints, when the probes print nothing.
    fn output_of_chain(&mut self, chain: &str, site: &Site) -> Option<String> {
        let mut commands = chain.rsplit("&&").map(str::trim);
        let last = commands.next()?;
        let is_silent = |probe: &str| {
            !probe.contains([';', '\n'])
                && match probe.split(' ').next() {
                    Some("test" | "[") => true,
                    Some("type" | "which" | "command" | "hash") => {
                        probe.replace("> ", ">").contains(" >/dev/null")
                    }
                    _ => false,
                }
        };
        commands.all(is_silent).then(|| self.output(last, site))?
    }

    /// What a simple command prints, where the tables know.
    fn output(&mut self, command: &str, site: &Site) -> Option<String> {
        let command = command.trim_end_matches("/dev/null").trim_end().trim_end_matches("2>");
        if command.contains(|c| ";&|<>()`*?\n".contains(c)) {
            return None;
        }
        let argv = split_words(&self.marks.word(command));
        let output = match argv.iter().map(Word::marked).collect::<Vec<_>>()[..] {
            ["pwd"] | ["pwd", "-P"] | ["echo", "$PWD"] => site.directory.clone(),
            _ if command.contains('$') => return None,
            ["echo", first, ..] if !first.starts_with('-') && !command.contains('\\') => {
                Word::join(&argv[1..], " ")
            }
            ["which", _] | ["command", "-v", _] | ["type", "-p" | "-P", _] => argv.last()?.clone(),
            _ => {
                let call = Call { argv, cwd: site.directory.clone(), ..self.call.clone() };
                programs::output(&call, self.disk).filter(|output| !output.has_open_hole())?
            }
        };
        Some(self.marks.import(&output).trim_end_matches('\n').to_owned())
    }
}
