//! Builtins that set variables from input.

use super::Invocation;
use crate::answer::Cause;
use crate::call::{Attribute, Value};
use crate::eval::Evaluator;
use crate::eval::state::{Flow, State};
use crate::eval::stream::Stream;
use crate::options::Spec;
use crate::word::{Shape, Word};

pub(super) fn read(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let parsed = Spec::new("-r -s -e -a= -d= -i= -n= -N= -p= -t= -u=")
        .stop_at_operand()
        .parse(invocation.args);
    let reply = Word::from("REPLY");
    let names: Vec<_> =
        parsed.value("-a").into_iter().chain(parsed.operands.iter().copied()).collect();
    let is_plain = parsed.options.iter().all(|given| given.definition.is("-r")) && !names.is_empty()
        // A read-only variable stops `read` before it has set the others.
        && names.iter().all(|name| state.shell.variable(name.marked()).attribute == Attribute::Plain);
    let separators = this
        .separators(&mut state)
        .filter(|separators| is_plain && separators.marked().trim_ascii().is_empty());
    let input = separators.as_ref().map(|_| this.text_of(&state.stdin, "standard input"));
    this.spend(input.as_ref().map_or(0, |input| input.marked().len() / 32));
    let line = input
        .as_ref()
        .and_then(|input| input.prefix().split_once('\n'))
        .map(|(line, _)| line)
        .filter(|line| parsed.has("-r") || !line.contains('\\'));
    let values = line
        .zip(separators.as_ref())
        .map(|(line, separators)| split_line(line, separators.marked(), names.len()));
    state.stdin = input.as_ref().zip(line).map_or_else(
        || state.stdin.used(),
        |(input, line)| Stream::text(input.slice(line.len() + 1..)),
    );
    for (at, name) in if names.is_empty() { vec![&reply] } else { names }.into_iter().enumerate() {
        let value = match &values {
            Some(values) => Value::Text(values[at].into()),
            None if parsed.has("-a") => Value::unknown_list(),
            None => Value::Text(Word::unknown(&format!("${}", name.prefix()))),
        };
        this.assign_named(name, value, invocation.span, &mut state);
    }
    Flow::either(state)
}

/// Splits a line into `count` values, when `separators` are all blanks.
fn split_line<'a>(line: &'a str, separators: &str, count: usize) -> Vec<&'a str> {
    let is_separator = |c| separators.contains(c);
    let mut rest = line.trim_matches(is_separator);
    let next = |index| {
        let (value, after) =
            rest.split_once(is_separator).filter(|_| index + 1 < count).unwrap_or((rest, ""));
        rest = after.trim_start_matches(is_separator);
        value
    };
    (0..count).map(next).collect()
}

pub(super) fn mapfile(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let parsed =
        Spec::new("-t -d= -n= -O= -s= -u= -C= -c=").stop_at_operand().parse(invocation.args);
    if parsed.has("-C") {
        this.gap(
            invocation.span,
            Cause::Code.because("mapfile runs its callback with lines that are not known"),
        );
    }
    state.stdin = state.stdin.used();
    this.assign_named(
        parsed.operands.first().unwrap_or(&&"MAPFILE".into()),
        Value::unknown_list(),
        invocation.span,
        &mut state,
    );
    Flow::either(state)
}

pub(super) fn getopts(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    if let Some(name) = invocation.args.get(1) {
        this.assign_named(name, Value::Unknown, invocation.span, &mut state);
    }
    this.assign("OPTARG", Value::Unknown, &mut state);
    this.assign("OPTIND", Value::Text(Word::hole("$OPTIND", Shape::Number)), &mut state);
    Flow::either(state)
}

pub(super) fn wait(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    if let Some(name) = Spec::new("-f -n -p=").stop_at_operand().parse(invocation.args).value("-p")
    {
        this.assign_named(name, Value::Unknown, invocation.span, &mut state);
    }
    Flow::either(state)
}
