//! `xargs`: a command with arguments from its input.

use super::{MAX_RUNS, splitting};
use crate::answer::Cause;
use crate::call::Call;
use crate::options::{Parsed, Spec};
use crate::programs::{Code, Launch, Route, Surroundings, Via};
use crate::word::{Shape, Word};

pub(super) const SPEC: Spec = Spec::gnu(
    "-0,--null#separator -d,--delimiter=#separator -a,--arg-file= -E=@end -e,--eof=?@end \
     -I=@replace -i,--replace=?@replace -J= -L=@lines -l,--max-lines=?@lines -n,--max-args= \
     -o,--open-tty -P,--max-procs= -p,--interactive --process-slot-var= -r,--no-run-if-empty -R= -S= \
     -s,--max-chars= --show-limits -t,--verbose -x,--exit --help,--version@norun",
)
.stop_at_operand();

pub(super) fn launches(call: &Call, surroundings: &dyn Surroundings, launches: &mut Vec<Launch>) {
    let parsed = SPEC.parse(call.args());
    if parsed.has_role("norun") {
        return;
    }
    let launch = |code| Launch::new(code, Via::new(Route::Wrapper, "xargs"));
    let own = &call.args()[..call.args().len() - parsed.operands.len()];
    let placeholder = parsed.with_role("replace").next_back().map(|given| given.value.as_ref());
    let placeholder = placeholder.map(|value| value.map_or(Ok("{}"), Word::require));
    let hidden = match (parsed.unlisted.first(), parsed.open.filter(|&open| own.contains(open))) {
        (Some(&at), _) => {
            Some(Cause::Unlisted.because(format!("the option {} of xargs is not known", own[at])))
        }
        (_, Some(open)) => Some(open.reason()),
        _ => placeholder.clone().and_then(Result::err),
    };
    launches.extend(hidden.map(Code::Hidden).map(launch));
    let placeholder = placeholder.and_then(Result::ok);

    let file = parsed.value("--arg-file").filter(|file| !file.is("-"));
    let input = match file {
        Some(file) => super::contents(file, call, surroundings),
        None if surroundings.has_input() || placeholder.is_some() || parsed.has("-r") => {
            surroundings.stdin()
        }
        None => Word::default(),
    };
    let mut command: Vec<Word> = parsed.operands.iter().copied().cloned().collect();
    if command.is_empty() {
        command.push("echo".into());
    }
    let batches = batches(&parsed, &input, placeholder.is_some());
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
            ..launch(Code::Argv(argv))
        }
    }));
}

/// The words that each run of the command gets.
fn batches(parsed: &Parsed, input: &Word, replaces: bool) -> Vec<Vec<Word>> {
    let shape = if replaces { Shape::Text } else { Shape::Words };
    let anything = || vec![Word::hole("the input of xargs", shape)];
    let Some(lines) = lines(parsed, input, replaces, shape) else { return vec![anything()] };
    let per_line = parsed.with_role("lines").next_back().map(|given| given.value.as_ref());
    let count = |value: &Word| value.known()?.parse().ok().filter(|&count: &usize| count > 0);
    let mut batches: Vec<_> = match (per_line, parsed.value("--max-args")) {
        _ if replaces => lines,
        _ if lines.is_empty() => vec![Vec::new(); usize::from(!parsed.has("-r"))],
        (None, None) => vec![lines.concat()],
        (per_line, per_run) => match per_line.unwrap_or(per_run).map_or(Some(1), count) {
            // Holes shift the later words from one batch to another.
            Some(size) if size > 1 && input.has_open_hole() => vec![anything()],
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

/// The words of each line of input. `None` if the options leave that open.
fn lines(parsed: &Parsed, input: &Word, replaces: bool, shape: Shape) -> Option<Vec<Vec<Word>>> {
    let separator = match parsed.value("--delimiter").map(Word::known) {
        None if parsed.has("--null") => '\0',
        None => {
            let mut lines = splitting::xargs_lines(input, replaces);
            let end = parsed.role_value("end").filter(|end| end.known().is_some());
            let at = |line: &[Word]| line.iter().position(|word| Some(word) == end);
            if let Some((line, word)) = (0..lines.len()).find_map(|n| Some((n, at(&lines[n])?))) {
                lines[line].truncate(word);
                lines.truncate(line + usize::from(word > 0));
            }
            return Some(lines);
        }
        Some(text) => super::separator(text?)?,
    };
    let items = splitting::items(input, separator);
    Some(items.iter().map(|item| vec![item.with_open_holes(shape)]).collect())
}
