//! Builtins that set variables from input.

use super::Invocation;
use crate::call::Value;
use crate::eval::Evaluator;
use crate::eval::state::{Flow, State, list};
use crate::eval::stream::Stream;
use crate::fs::paths::one_of_listing;
use crate::options::Spec;
use crate::word::{Shape, Word};

pub(super) fn read(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let parsed = Spec::new("-r@plain -s@plain -p=@plain -a=@plain -A -e -d= -i= -n= -N= -t= -u=")
        .stop_at_operand()
        .parse(invocation.args);
    let (array, reply) = (parsed.value("-a"), Word::from("REPLY"));
    let mut names = array.map_or_else(|| parsed.operands.to_vec(), |array| vec![array]);
    let takes_whole_line = names.is_empty();
    names.extend(takes_whole_line.then_some(&reply));
    if let (Some(listing), [name]) = (state.stdin.listing().cloned(), &names[..])
        && parsed.options.iter().all(|given| given.definition.is("-r") || given.definition.is("-d"))
    {
        let mut read = |line: Word| {
            let mut state = state.clone();
            let value = Value::Text(one_of_listing(&line));
            this.assign_named(name, value, invocation.span, &mut state);
            // At the end of the input, the name is left empty.
            if line.is("") { Flow::fails(state) } else { Flow::succeeds(state) }
        };
        let mut flow = read(Word::default());
        listing.split('\n').into_iter().for_each(|line| flow.join(read(line)));
        return flow;
    }
    let is_plain = parsed.options.iter().all(|given| given.definition.role() == Some("plain"))
        // A read-only variable stops `read` before it has set the others.
        && !names.iter().any(|name| state.shell.may_refuse(name.marked()));
    let separators = if takes_whole_line { Some("".into()) } else { this.separators(&mut state) };
    let separators = separators.filter(|_| is_plain);
    let input = separators.as_ref().map(|_| this.text_of(&state.stdin, "standard input"));
    this.spend(input.as_ref().map_or(0, |input| input.marked().len() / 32));
    let line = input
        .as_ref()
        .and_then(|input| input.prefix().split_once('\n'))
        .map(|(line, _)| line)
        .filter(|line| parsed.has("-r") || !line.contains('\\'));
    state.stdin = input.as_ref().zip(line).map_or_else(
        || state.stdin.used(),
        |(input, line)| Stream::text(input.slice(line.len() + 1..)),
    );
    let mut fields = line
        .zip(separators.as_ref())
        .map(|(line, separators)| Fields::new(line, separators.marked()));
    for (at, name) in names.iter().enumerate() {
        let value = match &mut fields {
            Some(fields) if array.is_some() => words(this, fields),
            // zsh trims the line that it puts in `REPLY`, and keeps a last separator.
            Some(fields)
                if at + 1 == names.len() && fields.has_odd_end() && this.expects_zsh(&state) =>
            {
                Value::Text(Word::variable(name.prefix()))
            }
            Some(fields) if at + 1 == names.len() => Value::Text(fields.remainder().into()),
            Some(fields) => Value::Text(fields.next().unwrap_or("").into()),
            None if array.is_some() || parsed.has("-A") => Value::unknown_list(),
            None => Value::Text(Word::variable(name.prefix())),
        };
        this.assign_named(name, value, invocation.span, &mut state);
    }
    Flow::either(state)
}

/// What is left of a line that `read` splits.
struct Fields<'a> {
    rest: &'a str,
    separators: &'a str,
}

impl<'a> Fields<'a> {
    fn new(line: &'a str, separators: &'a str) -> Fields<'a> {
        let mut fields = Fields { rest: line, separators };
        fields.rest = line.trim_matches(|c| fields.is_blank(c));
        fields
    }

    fn is_blank(&self, c: char) -> bool {
        matches!(c, ' ' | '\t') && self.separators.contains(c)
    }

    fn has_odd_end(&self) -> bool {
        self.rest.trim() != self.rest || self.rest.ends_with(|c| self.separators.contains(c))
    }

    /// The value of the last name, which keeps its separators unless it is one field.
    fn remainder(&mut self) -> &'a str {
        let whole = self.rest;
        self.next().filter(|_| self.rest.is_empty()).unwrap_or(whole)
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = &'a str;

    /// A field ends in any blanks, with at most one other separator among them.
    fn next(&mut self) -> Option<&'a str> {
        let is_separator = |c| self.separators.contains(c);
        let rest = Some(self.rest).filter(|rest| !rest.is_empty())?;
        let (field, after) = rest.split_at(rest.find(is_separator).unwrap_or(rest.len()));
        let after = after.trim_start_matches(|c| self.is_blank(c));
        let after = after.strip_prefix(is_separator).unwrap_or(after);
        self.rest = after.trim_start_matches(|c| self.is_blank(c));
        Some(field)
    }
}

/// An array of `elements`, or any array if they are many.
fn words<'a>(this: &Evaluator, elements: impl Iterator<Item = &'a str>) -> Value {
    const MAX_ELEMENTS: usize = 512;
    let words: Vec<_> = elements.take(MAX_ELEMENTS + 1).map(Word::from).collect();
    this.spend(words.len());
    if words.len() > MAX_ELEMENTS { Value::unknown_list() } else { list(words) }
}

pub(super) fn mapfile(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let parsed =
        Spec::new("-t -d= -n= -O= -s= -u= -C= -c=").stop_at_operand().parse(invocation.args);
    if parsed.has("-C") {
        this.hidden_code(
            invocation.span,
            "mapfile runs its callback with lines that are not known",
        );
    }
    let is_plain = parsed.options.iter().all(|given| given.definition.is("-t"));
    let input = is_plain.then(|| this.text_of(&state.stdin, "standard input"));
    this.spend(input.as_ref().map_or(0, |input| input.marked().len() / 32));
    let lines = match input.as_ref().and_then(Word::known) {
        Some(text) if parsed.has("-t") => words(this, text.split_terminator('\n')),
        Some(text) => words(this, text.split_inclusive('\n')),
        None => Value::unknown_list(),
    };
    state.stdin = state.stdin.used();
    let default = Word::from("MAPFILE");
    let name = parsed.operands.first().copied().unwrap_or(&default);
    this.assign_named(name, lines, invocation.span, &mut state);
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
