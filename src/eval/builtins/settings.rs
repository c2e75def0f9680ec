//! Builtins that set options, parameters, aliases and traps.

use super::{Invocation, name_and_value, zsh};
use crate::answer::{Answer, Cause};
use crate::call::{Choices, Value};
use crate::eval::Evaluator;
use crate::eval::function::Alias;
use crate::eval::state::{Flow, State, list, may_be_undefined};
use crate::eval::zsh::Difference;
use crate::names::is_among;
use crate::options::{Parsed, Spec};
use crate::word::Word;

pub(super) fn set(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    const OPTIONS: &str = "-e,+e@errexit -a,+a@allexport -f,+f@noglob -P,+P@physical -C,+C@noclobber -u,+u@nounset \
        -x,+x@xtrace -k@keyword -o,+o= -b,-h,-m,-v,-B,-E,-H,-T,+b,+h,+m,+v,+B,+E,+H,+T";
    const COMMON_NAMES: &str = "errexit nounset pipefail xtrace";
    let parsed = Spec::new(OPTIONS).stop_at_operand().parse(invocation.args);
    if invocation.args.is_empty() {
        state.stdout.push_unknown();
    }
    // bash refuses the whole command for a letter that it does not have, such as zsh's `-A`.
    let refused = (!parsed.unlisted.is_empty() && this.is_zsh(&state.shell) != Answer::Yes)
        .then(|| Flow::fails(state.clone()));
    if !(this.may_be_zsh(&state) && zsh::set(this, invocation, &mut state)) {
        set_as_bash(this, invocation, &parsed, &mut state);
    }
    let mut names = parsed.options.iter().filter_map(|given| given.value.as_ref());
    let works = names.all(|name| is_among(name.marked(), COMMON_NAMES));
    let mut flow = if works { Flow::succeeds(state) } else { Flow::either(state) };
    flow.join_any(refused);
    flow
}

fn set_as_bash(this: &mut Evaluator, invocation: &Invocation, parsed: &Parsed, state: &mut State) {
    // To zsh, `-f` is about start-up files.
    let keeps_globs = parsed.has("-f") && this.as_zsh(Difference::Detail, state);
    let shell = state.shell_mut();
    for given in &parsed.options {
        let is_on = invocation.args[given.index].prefix().starts_with('-');
        match given.definition.role().or(given.value.as_ref().map_or(Some(""), Word::known)) {
            Some("noglob") if keeps_globs && given.value.is_none() => {}
            Some("posix") => shell.options.set("expand_aliases", is_on),
            Some("keyword") if is_on => this.gap(
                invocation.span,
                Cause::Unlisted.because("`set -k` turns arguments into assignments"),
            ),
            Some(name) => shell.options.set(name, is_on),
            None => shell.options.forget(),
        }
    }
    let operands = match parsed.operands.split_first() {
        Some((dash, rest)) if dash.is("-") && parsed.before_double_dash.is_none() => rest,
        _ => &parsed.operands[..],
    };
    if parsed.open.is_some() && parsed.before_double_dash.is_none() {
        shell.parameters.join(&Choices::one(Value::Unknown), || Value::Unknown);
    } else if !operands.is_empty() || parsed.before_double_dash.is_some() {
        shell.parameters =
            Choices::one(list(operands.iter().map(|&word| word.clone()).collect::<Vec<_>>()));
    }
}

pub(super) fn shopt(_: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let parsed = Spec::new("-s -u -o -p -q").stop_at_operand().parse(invocation.args);
    if !parsed.has("-s") && !parsed.has("-u") {
        return Flow::prints_anything(state);
    }
    let options = &mut state.shell_mut().options;
    for name in &parsed.operands {
        match name.known() {
            Some(name) => options.set(name, parsed.has("-s")),
            None => options.forget(),
        }
    }
    Flow::either(state)
}

pub(super) fn shift(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let count =
        invocation.args.first().map_or(Some(1), |count| count.known()?.parse::<usize>().ok());
    let words = this.parameters(&mut state);
    let rest = match count.filter(|&count| words.iter().take(count).all(Word::is_single)) {
        Some(count) if count > words.len() => return Flow::fails(state),
        Some(count) => list(&words[count..]),
        None => Value::Unknown,
    };
    state.shell_mut().parameters = Choices::one(rest);
    Flow::either(state)
}

pub(super) fn alias(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    for operand in invocation.args {
        let (name, text) = name_and_value(operand);
        match (name.known(), text) {
            (Some(name), Some(text)) => {
                let alias = Alias {
                    name: name.into(),
                    text,
                    origin: this.place.origin.clone(),
                    span: invocation.span,
                };
                state.shell_mut().aliases.insert(name.into(), vec![Some(alias)]);
            }
            (Some(_), None) => state.stdout.push_unknown(),
            (None, _) => this.gap(
                invocation.span,
                Cause::Value.because(format!("the alias is not known: {}", name.reason())),
            ),
        }
    }
    Flow::either(state)
}

/// The alias stays possible, since functions and the rest of the line were parsed with it.
pub(super) fn unalias(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let aliases = &mut state.shell_mut().aliases;
    this.spend(aliases.len() * invocation.args.len() / 4);
    let is_named = |name: &str| {
        let names_it = |arg: &Word| arg.known().is_none_or(|arg| arg == name || arg == "-a");
        this.has_steps() && invocation.args.iter().any(names_it)
    };
    for name in aliases.keys().filter(|name| is_named(name)).cloned().collect::<Vec<_>>() {
        may_be_undefined(aliases, &name);
    }
    Flow::either(state)
}

pub(super) fn trap(this: &mut Evaluator, invocation: &Invocation, state: State) -> Flow {
    let parsed = Spec::new("-l -p -P").stop_at_operand().parse(invocation.args);
    let Some((&handler, signals)) = parsed.operands.split_first() else {
        return Flow::either(state);
    };
    if !parsed.options.is_empty()
        || handler.is("-")
        || handler.is("")
        || signals.is_empty() && !handler.may_split()
    {
        return Flow::either(state);
    }
    this.set_trap(handler, signals, false, invocation.span, &state);
    Flow::either(state)
}
