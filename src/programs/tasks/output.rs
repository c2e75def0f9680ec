//! Commands that a task file runs for their output: `$(shell …)`, backticks and `exec()`.

use super::marks::shown;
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
            let outputs: Option<Vec<_>> = (split(list, &["||"]).into_iter())
                .map(|(chain, _)| plan.output_of_chain(chain, site))
                .collect();
            Ok(match outputs {
                Some(outputs) => plan.marks.either(outputs),
                None if plan.shows_operator(list, site) => {
                    plan.marks.import(&Word::unknown(&format!("$({})", shown(command))))
                }
                None => plan.marks.data(&format!("$({command})")),
            })
        })
    }

    /// Whether `list` prints, in whole or in part, a text that is seen to hold `;`, `&` or `|`.
    fn shows_operator(&mut self, list: &str, site: &Site) -> bool {
        // The `;` of a colour code, as in `[0;31m`, is followed by no command.
        let has_operator = |text: &str| {
            let starts_command = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_digit());
            text.split([';', '&', '|']).skip(1).any(starts_command)
        };
        let mut is_printed = true;
        for (command, ending) in split(list, &["||", "&&", "|", ";", "\n"]).into_iter().rev() {
            is_printed |= ending != "|";
            let program = command.split_whitespace().next().unwrap_or("");
            let is_literal = matches!(program, "echo" | "printf")
                && !command.contains("$(")
                && !command.contains('`');
            let reads_lines =
                matches!(program, "cat" | "head" | "tail" | "sort" | "uniq" | "tr" | "tee");
            let text = if reads_lines { self.output(command, site) } else { None };
            if is_printed
                && text.as_deref().or(is_literal.then_some(command)).is_some_and(has_operator)
            {
                return true;
            }
            // Any other program picks from its input.
            is_printed &= reads_lines;
        }
        false
    }

    /// What `probe && command` prints, when the probes print nothing.
    fn output_of_chain(&mut self, chain: &str, site: &Site) -> Option<String> {
        let mut commands = split(chain, &["&&"]).into_iter().rev().map(|(command, _)| command);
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
        if command.contains('`') || unquoted(command).any(|(_, c)| ";&|<>()*?\n".contains(c)) {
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

/// The characters of shell code that no quote or backslash protects, with their places.
fn unquoted(code: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quote, mut is_escaped) = (None, false);
    code.char_indices().filter(move |&(_, c)| {
        let is_bare = quote.is_none() && !is_escaped;
        match c {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = quote != Some('\''),
            '\'' | '"' if quote.is_none_or(|open| open == c) => quote = quote.xor(Some(c)),
            _ => {}
        }
        is_bare
    })
}

/// The parts of `code` between `operators`, each with the operator that ends it.
fn split<'a>(code: &'a str, operators: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in unquoted(code) {
        let operator = operators.iter().find(|operator| code[at..].starts_with(**operator));
        if let Some(operator) = operator.filter(|_| at >= start) {
            parts.push((code[start..at].trim(), *operator));
            start = at + operator.len();
        }
    }
    parts.push((code[start..].trim(), ""));
    parts
}
