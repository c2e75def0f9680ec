//! Parameter expansion.

use super::Place;
use super::edit::Edit;
use super::fields::Segment;
use super::pattern::pattern_of;
use crate::answer::Answer;
use crate::call::Value;
use crate::eval::Evaluator;
use crate::eval::state::{State, unknown_words};
use crate::eval::variables::{elements, hides_command};
use crate::eval::zsh::Difference;
use crate::fs::paths::stands_for_every_file;
use crate::syntax::{self, Operator, Parameter, Part};
use crate::word::{HoleKind, Origin, Shape, Word};

/// What a parameter stands for, before or after its operator.
#[derive(Clone, Debug)]
enum Found {
    Unset,
    One(Word),
    /// `$@` or `${a[@]}`; with `joined`, `$*` or `${a[*]}`.
    Many {
        words: Vec<Word>,
        joined: bool,
    },
    /// Unset, or any text.
    Unknown,
}

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn parameter(
        &mut self,
        parameter: &Parameter,
        segments: &mut Vec<Segment>,
        state: &mut State,
    ) {
        let found = match parameter.operator {
            None if parameter.index.is_none() && !parameter.indirect => {
                let found = self.named_parameter(&parameter.name, state);
                self.check_set(&found, parameter, state);
                Some(found)
            }
            _ => self
                .deeper(parameter.span, |this| this.operated(parameter, segments, state))
                .unwrap_or(Some(Found::Unknown)),
        };
        if let Some(found) = found {
            self.place(found, parameter, segments, state);
        }
    }

    /// Under `set -u`, it is an error to expand what is not set.
    fn check_set(&mut self, found: &Found, parameter: &Parameter, state: &State) {
        use Operator::{Alternative, Assign, Default};
        if state.shell.options.get("nounset") == Answer::No
            || matches!(
                parameter.operator,
                Some(Alternative { .. } | Assign { .. } | Default { .. })
            )
        {
            return;
        }
        if matches!(found, Found::Unset | Found::Unknown) {
            self.may_exit(state);
        }
        // To zsh, that goes for an array too.
        if !matches!(found, Found::One(_)) && !matches!(&*parameter.name, "@" | "*") {
            self.may_abort(state);
        }
    }

    #[inline(never)]
    fn place(
        &mut self,
        found: Found,
        parameter: &Parameter,
        segments: &mut Vec<Segment>,
        state: &mut State,
    ) {
        let word = match found {
            Found::Unset => Word::default(),
            Found::One(word) => word,
            Found::Unknown => self.unknown(parameter),
            Found::Many { words, joined: true } if parameter.quoted => match self.joiner(state) {
                Some(joiner) => self.concat_fields(&words, joiner.marked()),
                None => self.unknown(parameter),
            },
            Found::Many { words, joined } => {
                // With a separator that is no blank, bash joins the words by it, and empty ones stay.
                let joiner = if parameter.quoted { None } else { self.joiner(state) };
                let between = match joiner.filter(|it| !" \t\n".contains(it.marked())) {
                    Some(_) if words.len() > 1 && self.as_zsh(Difference::Splitting, state) => {
                        Segment::Boundary
                    }
                    Some(joiner) if joined => Segment::Expanded(joiner),
                    Some(joiner) => Segment::Separator(joiner),
                    None => Segment::Boundary,
                };
                for (at, word) in words.into_iter().enumerate() {
                    segments.extend((at > 0).then(|| between.clone()));
                    segments.push(Segment::result(word, parameter.quoted));
                }
                return;
            }
        };
        segments.push(Segment::result(word, parameter.quoted));
    }

    fn unknown(&self, parameter: &Parameter) -> Word {
        if parameter.braced {
            with_origin(Word::unknown(self.written(parameter.span)), parameter)
        } else {
            Word::variable(&parameter.name)
        }
    }

    /// Any number of words, even in quotes.
    fn unknown_list(&self, parameter: &Parameter, joined: bool) -> Found {
        let words = with_origin(unknown_words(self.written(parameter.span)), parameter);
        Found::Many { words: vec![words], joined }
    }

    fn elements(&mut self, name: &str, state: &mut State) -> Vec<Word> {
        let words = elements(&self.value(name, state), name);
        self.spend(words.len());
        if self.has_steps() { words } else { elements(&Value::Unknown, name) }
    }

    fn named_parameter(&mut self, name: &str, state: &mut State) -> Found {
        let number = || Found::One(Word::hole(&format!("${name}"), Shape::Number));
        match name {
            "@" | "*" => Found::Many { words: self.parameters(state), joined: name == "*" },
            "#" => count(&self.parameters(state))
                .map_or_else(number, |count| Found::One(count.to_string().into())),
            "$" => Found::One(Word::hole_of(HoleKind::Unique, "$$", Shape::Number)),
            "?" | "!" => number(),
            "0" if self.active.innermost.is_some()
                && (self.active.shell_name.is_some()
                    || self.is_zsh(&state.shell) == Answer::Yes)
                && self.as_zsh(Difference::Language, state) =>
            {
                self.active.innermost.clone().map_or(Found::Unknown, Found::One)
            }
            "0" => self.active.shell_name.clone().map_or(Found::Unknown, Found::One),
            _ if syntax::is_name(name) => {
                let words = self.elements(name, state);
                match if words.len() > 1 { self.reads_as_zsh(name, state) } else { Some(false) } {
                    // The variable of a loop over every file that a search finds.
                    Some(false) if matches!(&words[..], [only] if stands_for_every_file(only)) => {
                        Found::One(words[0].clone())
                    }
                    Some(false) => element(&words, Some(0)),
                    Some(true) => Found::Many { words, joined: true },
                    None => Found::Many { words: elements(&Value::Unknown, name), joined: true },
                }
            }
            _ => element(
                &self.parameters(state),
                name.parse::<i64>().ok().filter(|&place| place > 0).map(|place| place - 1),
            ),
        }
    }

    #[inline(never)]
    fn subscripted(&mut self, parameter: &Parameter, state: &mut State) -> Found {
        let name = &parameter.name;
        let Some(index) = &parameter.index else {
            return match self.reads_as_zsh(name, state) {
                Some(true) if matches!(self.value(name, state), Value::List(_)) => {
                    Found::Many { words: self.elements(name, state), joined: true }
                }
                _ => self.named_parameter(name, state),
            };
        };
        let words = self.elements(name, state);
        let is_array = matches!(self.value(name, state), Value::List(_));
        let is_range = self.written(index.span).contains([',', '('])
            || index.bare().is_some_and(|text| text.contains([',', '(']));
        match index.bare() {
            Some("@" | "*")
                if !is_array
                    && count(&words).is_some()
                    && self.as_zsh(Difference::Detail, state) =>
            {
                element(&words, Some(0))
            }
            Some(all @ ("@" | "*")) => Found::Many { words, joined: all == "*" },
            // zsh has ranges and searches, and the subscript of text picks a character.
            _ if (is_range || !is_array && count(&words) == Some(1) && name != "BASH_SOURCE")
                && self.as_zsh(Difference::Arrays, state) =>
            {
                self.expand_for_effects(index, state);
                if is_array { self.unknown_list(parameter, true) } else { Found::Unknown }
            }
            _ => element(&words, self.subscript(&parameter.name, index, state)),
        }
    }

    /// `${!name}` and its kin.
    #[inline(never)]
    fn indirect(&mut self, found: Found, parameter: &Parameter, state: &mut State) -> Found {
        let is_reference = state.shell.referent(&parameter.name).as_ref() != Some(&parameter.name);
        match found {
            Found::One(name) if hides_command(&name) => {
                self.hidden_code(
                    parameter.span,
                    "an indirect expansion runs the substitutions in a subscript",
                );
                Found::Unknown
            }
            Found::One(name) if !is_reference && name.known().is_some_and(is_parameter) => {
                self.named_parameter(name.marked(), state)
            }
            Found::Many { words, joined } if parameter.index.is_some() => {
                // Unlike elements, indexes are joined by `IFS` even after `@`.
                let is_plain =
                    parameter.operator.is_none() && state.shell.env.variable("IFS").is_none();
                let indexes = count(&words).filter(|_| is_plain);
                indexes.map_or_else(
                    || self.unknown_list(parameter, false),
                    |count| Found::Many {
                        words: (0..count).map(|index| index.to_string().into()).collect(),
                        joined,
                    },
                )
            }
            _ => {
                self.may_drop_line(state);
                self.unknown_list(parameter, false)
            }
        }
    }

    /// `None` means that the operand took the value's place, and is already in `segments`.
    fn operated(
        &mut self,
        parameter: &Parameter,
        segments: &mut Vec<Segment>,
        state: &mut State,
    ) -> Option<Found> {
        use Operator::{Alternative, Assign, Default, Length, Require, Slice};
        let mut found = self.subscripted(parameter, state);
        if parameter.indirect
            || matches!(
                parameter.operator,
                Some(Operator::Upper { .. } | Operator::Lower { .. } | Operator::Transform)
            )
        {
            self.may_abort(state);
        }
        if parameter.indirect {
            found = self.indirect(found, parameter, state);
        }
        self.check_set(&found, parameter, state);
        match parameter.operator {
            None => Some(found),
            Some(Length) => {
                // Under `set -u`, counting the elements of what is no array is an error.
                if parameter.index.is_some() && state.shell.options.get("nounset") != Answer::No {
                    self.may_drop_line(state);
                }
                Some(self.length(parameter, &found))
            }
            Some(
                Default { or_empty }
                | Assign { or_empty }
                | Require { or_empty }
                | Alternative { or_empty },
            ) => {
                let is_missing = is_missing(&found, or_empty);
                self.conditional(parameter, found, is_missing, segments, state)
            }
            Some(Slice)
                if is_zsh_operator(parameter) && self.as_zsh(Difference::Language, state) =>
            {
                Some(self.with_modifiers(parameter, found, state))
            }
            Some(Slice) => Some(self.slice(parameter, found, state)),
            // zsh joins the words first.
            Some(_)
                if parameter.quoted
                    && matches!(&found, Found::Many { words, joined: true } if words.len() > 1)
                    && self.as_zsh(Difference::Arrays, state) =>
            {
                parameter.operands.iter().for_each(|it| self.expand_for_effects(it, state));
                Some(Found::Unknown)
            }
            // zsh's `${=name}` splits the value.
            Some(Operator::Other)
                if let Some(name) =
                    parameter.operands.first().and_then(|it| it.bare()?.strip_prefix('='))
                    && parameter.name.is_empty()
                    && syntax::is_name(name)
                    && !parameter.quoted =>
            {
                self.may_drop_line(state);
                let words = self.elements(name, state);
                segments.push(Segment::Output(self.concat_fields(&words, " ")));
                None
            }
            Some(operator) => Some(self.edited(parameter, operator, found, state)),
        }
    }

    #[inline(never)]
    fn length(&self, parameter: &Parameter, found: &Found) -> Found {
        let length = match found {
            Found::Unset => Some(0),
            Found::One(word) => word.known().filter(|text| text.is_ascii()).map(str::len),
            Found::Many { words, .. } => count(words),
            Found::Unknown => None,
        };
        Found::One(length.map_or_else(
            || Word::hole(self.written(parameter.span), Shape::Number),
            |length| length.to_string().into(),
        ))
    }

    /// `${x:-word}` and its kin.
    #[inline(never)]
    fn conditional(
        &mut self,
        parameter: &Parameter,
        found: Found,
        is_missing: Answer,
        segments: &mut Vec<Segment>,
        state: &mut State,
    ) -> Option<Found> {
        let (operator, operand) = (parameter.operator?, parameter.operands.first()?);
        match operator {
            _ if is_missing == Answer::No => {}
            Operator::Require { .. } => self.may_exit(state),
            Operator::Assign { .. } if !syntax::is_name(&parameter.name) => {
                self.may_drop_line(state)
            }
            Operator::Assign { .. } => self.check_writable(&parameter.name, state),
            _ => {}
        }
        let is_missing = match is_missing {
            _ if matches!(operator, Operator::Require { .. }) => Some(false),
            Answer::Unknown => self.combinations.choose(2).map(|choice| choice == 0),
            known => Some(known == Answer::Yes),
        };
        let is_alternative = matches!(operator, Operator::Alternative { .. });
        if is_missing != Some(!is_alternative) {
            // Conditions are not decided, so what the operand runs is reported even so.
            let mut other = state.clone();
            self.expand_for_effects(operand, &mut other);
            if is_missing.is_some() {
                return Some(if is_alternative { Found::Unset } else { found });
            }
            if matches!(operator, Operator::Assign { .. }) {
                self.assign(&parameter.name, Value::Unknown, &mut other);
            }
            state.join(other);
            return Some(self.unknown_list(parameter, !self.written(parameter.span).contains('@')));
        }
        if !matches!(operator, Operator::Assign { .. }) {
            segments.extend(parameter.quoted.then(|| Segment::Quoted(Word::default())));
            let operand = self.in_dialect(operand, state);
            self.segments(operand.parts(), Place::Operand, segments, state);
            return None;
        }
        let word = self.expand_text(operand, state);
        match parameter {
            Parameter { indirect: true, .. } => self.forget_variables(state),
            Parameter { index: Some(_), .. } => {
                self.assign(&parameter.name, Value::unknown_list(), state)
            }
            _ => self.store(&parameter.name, Value::Text(word.clone()), parameter.span, state),
        }
        Some(Found::One(word))
    }

    /// zsh's `${x:h}`, and its other operators that start with a colon.
    #[inline(never)]
    fn with_modifiers(&mut self, parameter: &Parameter, found: Found, state: &mut State) -> Found {
        let operands: Vec<_> =
            parameter.operands.iter().map(|it| self.expand_text(it, state)).collect();
        let modifiers = self.concat(&operands, ":");
        if modifiers.prefix().starts_with(":=") {
            self.store(&parameter.name, Value::Unknown, parameter.span, state);
        }
        let mut modify = |word: &Word| self.modified(word, modifiers.marked(), state);
        let modified = match &found {
            Found::Unset => modify(&Word::default()).map(Found::One),
            Found::One(word) => modify(word).map(Found::One),
            Found::Many { words, joined } if !(*joined && parameter.quoted) => {
                let words = words.iter().map(modify).collect::<Option<_>>();
                words.map(|words| Found::Many { words, joined: *joined })
            }
            _ => None,
        };
        modified.unwrap_or_else(|| {
            self.may_abort(state);
            if let Found::Many { .. } = found {
                self.unknown_list(parameter, false)
            } else {
                Found::Unknown
            }
        })
    }

    /// `${x:offset:length}`
    #[inline(never)]
    fn slice(&mut self, parameter: &Parameter, found: Found, state: &mut State) -> Found {
        let bounds: Vec<_> =
            parameter.operands.iter().map(|operand| self.arithmetic(operand, state)).collect();
        // A negative length is an error if it ends before the offset.
        let may_fail = bounds.get(1).is_some_and(|length| length.is_none_or(|length| length < 0));
        let range = |size: usize| {
            let size = i64::try_from(size).ok()?;
            let from_end = |place: i64| if place < 0 { place + size } else { place };
            let start = Some(from_end((*bounds.first()?)?))
                .filter(|start| (0..=size).contains(start))
                .unwrap_or(size);
            let end = match bounds.get(1).map_or(Some(size), |length| *length)? {
                length @ 0.. => start.saturating_add(length).min(size),
                place => from_end(place),
            };
            (start <= end).then_some(start as usize..end as usize)
        };
        let sliced = match found {
            Found::One(word) => word
                .known()
                .filter(|text| text.is_ascii())
                .and_then(|text| range(text.len()))
                .map_or(Found::Unknown, |range| Found::One(word.slice(range))),
            Found::Many { mut words, joined } => {
                if parameter.index.is_none() && !syntax::is_name(&parameter.name) {
                    let name = self.active.shell_name.clone();
                    words.insert(0, name.unwrap_or_else(|| Word::unknown("$0")));
                }
                count(&words).and_then(range).map_or_else(
                    || self.unknown_list(parameter, joined),
                    |range| Found::Many { words: words[range].to_vec(), joined },
                )
            }
            other => other,
        };
        if may_fail && !matches!(sliced, Found::One(_) | Found::Unset) {
            self.may_drop_line(state);
        }
        sliced
    }

    /// The operators that rewrite a value, or each element of an array.
    #[inline(never)]
    fn edited(
        &mut self,
        parameter: &Parameter,
        operator: Operator,
        found: Found,
        state: &mut State,
    ) -> Found {
        let mut operands = [Vec::new(), Vec::new()];
        for (operand, segments) in parameter.operands.iter().zip(&mut operands) {
            let operand = self.in_dialect(operand, state);
            self.segments(operand.parts(), Place::Argument, segments, state);
        }
        operands[0] = operands[0].drain(..).map(|it| self.in_shell(it, state)).collect();
        let pattern = pattern_of(&operands[0])
            .filter(|_| state.shell.options.get("nocasematch") == Answer::No);
        let replacement = self.concat(operands[1].iter().filter_map(Segment::word), "");
        // bash's `@P` and zsh's `(e)` expand the value again.
        let flags = operands[0].first().and_then(Segment::word).map_or("", Word::marked);
        let zsh_flags = flags
            .strip_prefix('(')
            .and_then(|flags| flags.split(')').next())
            .filter(|_| parameter.name.is_empty());
        if operator == Operator::Transform && flags == "P"
            || zsh_flags.is_some_and(|flags| flags.contains('e') || flags.contains("%%"))
        {
            self.hidden_code(parameter.span, "this expansion runs the substitutions in the value");
        }
        let edit = pattern.map(|pattern| Edit::new(operator, pattern, replacement));
        let apply = |word: &Word| {
            let edited = word.known().zip(edit.as_ref()).and_then(|(text, edit)| {
                self.spend(edit.cost(text));
                Some(text).filter(|_| self.has_steps()).and_then(|text| edit.apply(text))
            });
            let shape = if word.is_single() { Shape::Text } else { Shape::Words };
            edited.unwrap_or_else(|| self.unknown(parameter).with_open_holes(shape))
        };
        match found {
            // To bash it is a bad substitution.
            _ if operator == Operator::Other => {
                // zsh's `${~name}` takes the value for a glob, whose qualifiers may be code.
                let written = parameter.operands.first().and_then(syntax::Word::bare).unwrap_or("");
                if let Some(name) = written.trim_start_matches(['=', '^']).strip_prefix('~')
                    && self.may_be_zsh(state)
                    && !self
                        .elements(name, state)
                        .iter()
                        .all(|it| it.known().is_some_and(|it| !it.contains('(')))
                {
                    self.zsh_gap(parameter.span, "glob from a variable");
                }
                // zsh's `${(A)name::=value}` assigns.
                let after_flags = flags.rsplit(')').next().unwrap_or("");
                if after_flags.trim_start_matches('=').contains('=') {
                    self.forget_own_variables(state);
                }
                self.may_drop_line(state);
                self.unknown_list(parameter, false)
            }
            Found::One(word) => Found::One(apply(&word)),
            Found::Many { words, joined } => {
                Found::Many { words: words.iter().map(apply).collect(), joined }
            }
            other => other,
        }
    }
}

fn is_missing(found: &Found, or_empty: bool) -> Answer {
    match found {
        Found::Unset => Answer::Yes,
        Found::Unknown => Answer::Unknown,
        Found::One(word) if or_empty && word.has_open_hole() => word.equals("").answer(),
        Found::One(word) => (or_empty && word.is("")).into(),
        Found::Many { words, .. } if words.iter().any(Word::has_open_hole) => Answer::Unknown,
        Found::Many { words, joined } => match &words[..] {
            // To zsh, `a=()` is set, and `a=('')` is empty only in quotes.
            [] if *joined && !or_empty => Answer::Unknown,
            [only] if or_empty && only.is("") && *joined => Answer::Unknown,
            [only] => (or_empty && only.is("")).into(),
            words => words.is_empty().into(),
        },
    }
}

/// Whether what bash takes for the offset of a slice is something else to zsh: `${x:h}`, `${x:#a}`.
fn is_zsh_operator(parameter: &Parameter) -> bool {
    match parameter.operands.first().map(syntax::Word::parts) {
        Some([Part::Text(text), ..]) => {
            text.starts_with(|c: char| c.is_alphabetic() || "#|*^/&".contains(c))
        }
        Some([]) => true,
        _ => false,
    }
}

fn is_parameter(text: &str) -> bool {
    syntax::is_name(text) || text.parse::<u32>().is_ok() || matches!(text, "@" | "*" | "#" | "?")
}

fn count(words: &[Word]) -> Option<usize> {
    words.iter().all(Word::is_single).then_some(words.len())
}

/// The element at `index`, which counts from the end when it is negative.
fn element(words: &[Word], index: Option<i64>) -> Found {
    let place = index.and_then(|index| match usize::try_from(index) {
        Ok(place) => Some(place),
        Err(_) => count(words)?.checked_sub(usize::try_from(index.unsigned_abs()).ok()?),
    });
    match place.filter(|&place| words.iter().take(place.saturating_add(1)).all(Word::is_single)) {
        Some(place) => words.get(place).cloned().map_or(Found::Unset, Found::One),
        None => Found::Unknown,
    }
}

/// `hole`, marked as the value of the variable unless `parameter` leaves that out: `${X:+set}`,
/// `${line%%=*}`, or a start such as `${X:0:4}`.
fn with_origin(hole: Word, parameter: &Parameter) -> Word {
    let first = parameter.operands.first().and_then(syntax::Word::bare).unwrap_or("");
    let gives_value = match parameter.operator {
        Some(Operator::Length | Operator::Alternative { .. }) => false,
        Some(Operator::TrimEnd { .. }) => !first.starts_with('='),
        Some(Operator::Slice) => first != "0" || parameter.operands.len() < 2,
        _ => !parameter.indirect,
    };
    if gives_value { hole.with_origin(Origin::Variable(parameter.name.clone())) } else { hole }
}
