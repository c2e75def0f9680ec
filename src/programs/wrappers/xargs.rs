//! `xargs`: a command with arguments from its input.

use super::Caller;
use crate::fs::paths::some_of_listing;
use crate::options::Parsed;
use crate::programs::command_line::split_words;
use crate::programs::invocation::Invocation;
use crate::programs::{Code, Launch, Route, Via};
use crate::registry::Role;
use crate::word::{Shape, Word};

/// How many runs of the command are followed with their own arguments. One more stands for the rest.
const MAX_RUNS: usize = 64;

impl Caller<'_> {
    pub(super) fn xargs(&self, parsed: &Invocation, launches: &mut Vec<Launch>) {
        if parsed.has_role(Role::NoRun) {
            return;
        }
        let own = &parsed.words[..parsed.words.len() - parsed.operands.len()];
        let placeholder = parsed.with_role(Role::Placeholder).next_back();
        let placeholder =
            placeholder.map(|given| given.value.as_ref().map_or(Ok("{}"), Word::require));
        let open = parsed.open.filter(|&open| own.contains(open)).map(Word::reason);
        launches.extend(open.or(placeholder.clone().and_then(Result::err)).map(|it| self.gap(it)));
        let placeholder = placeholder.and_then(Result::ok);

        let file = parsed.role_value(Role::Reads).filter(|file| !file.is("-"));
        let input = match file {
            Some(file) => (self.surroundings.read(&self.call.path(file)).ok().flatten())
                .unwrap_or_else(|| Word::unknown(&format!("the contents of {file}"))),
            None if self.surroundings.has_input() || placeholder.is_some() || parsed.has("-r") => {
                self.surroundings.stdin()
            }
            None => Word::default(),
        };
        let mut command: Vec<Word> = parsed.operands.iter().copied().cloned().collect();
        if command.is_empty() {
            command.push("echo".into());
        }
        let batches = batches(parsed, &input, placeholder.is_some());
        let transparent = batches.len() == 1;
        // BSD's -J puts all the words where its placeholder stands.
        let slot = command.iter().position(|word| Some(word) == parsed.value("-J"));
        launches.extend(batches.into_iter().map(|batch| {
            let argv = match (placeholder, batch.first(), slot) {
                (Some(placeholder), Some(item), _) => {
                    let item = super::affordable(item, &command);
                    // The program's own name is left as it is.
                    let args = command[1..].iter().map(|word| word.replace(placeholder, &item));
                    command[..1].iter().cloned().chain(args).collect()
                }
                (_, _, Some(at)) => [&command[..at], &batch, &command[at + 1..]].concat(),
                _ => [command.as_slice(), &batch].concat(),
            };
            Launch {
                stdin: file.is_none().then(Word::default),
                transparent,
                ..Launch::new(Code::Argv(argv), Via::new(Route::Wrapper, "xargs"))
            }
        }));
    }
}

/// The words that each run of the command gets.
fn batches(parsed: &Parsed, input: &Word, replaces: bool) -> Vec<Vec<Word>> {
    let shape = if replaces { Shape::Text } else { Shape::Words };
    let anything = || vec![Word::hole("the input of xargs", shape)];
    let Some(lines) = lines(parsed, input, shape) else { return vec![anything()] };
    let per_line = parsed.get("-L").or(parsed.get("--max-lines")).map(|given| given.value.as_ref());
    let count = |value: &Word| value.known()?.parse().ok().filter(|&count: &usize| count > 0);
    let mut batches: Vec<_> = match (per_line, parsed.value("--max-args")) {
        _ if replaces => lines,
        // Where a run ends depends on the length of the whole command line.
        _ if parsed.has("--max-chars") => vec![anything()],
        _ if lines.is_empty() => vec![Vec::new(); usize::from(!parsed.has("-r"))],
        (None, None) => vec![lines.concat()],
        (per_line, per_run) => match per_line.unwrap_or(per_run).map_or(Some(1), count) {
            // Holes shift the later words from one batch to another.
            Some(size) if size > 1 && input.has_open_hole() => vec![anything()],
            // A blank at the end of a line continues it.
            Some(_) if per_line.is_some() && input.marked().contains(" \n") => vec![anything()],
            Some(size) if per_line.is_some() => lines.chunks(size).map(<[_]>::concat).collect(),
            Some(size) => lines.concat().chunks(size).map(<[_]>::to_vec).collect(),
            None => vec![anything()],
        },
    };
    if batches.len() > MAX_RUNS {
        batches.truncate(MAX_RUNS);
        batches.push(anything());
    }
    batches
}

/// The words of each line of input, whose holes get `shape`. `None` if that is not followed.
fn lines(parsed: &Parsed, input: &Word, shape: Shape) -> Option<Vec<Vec<Word>>> {
    let text = input.marked();
    let mut items = match parsed.value("--delimiter").map(Word::known) {
        // A NUL in the input has become a hole, which may as well be anything.
        None if parsed.has("--null") && some_of_listing(input).is_none() => vec![input.clone()],
        None if parsed.has("--null") => input.split('\n'),
        Some(Some(r"\n")) => input.split('\n'),
        Some(separator) => input.split(separator?.parse().ok()?),
        None if text.contains('\\') || parsed.has("-E") || parsed.has("--eof") => return None,
        None if shape == Shape::Words => {
            let lines = input.split('\n').into_iter().map(|line| split_words(&line));
            return Some(lines.filter(|words| !words.is_empty()).collect());
        }
        // With a placeholder, a line is one word, without the blanks before it.
        None if text.contains(['\'', '"']) => return None,
        None => {
            let trim =
                |line: Word| line.slice(line.marked().len() - line.marked().trim_start().len()..);
            input.split('\n').into_iter().map(trim).filter(|line| !line.is("")).collect()
        }
    };
    items.pop_if(|last| last.is(""));
    Some(items.iter().map(|item| vec![item.with_open_holes(shape)]).collect())
}
