//! `echo` and `printf`.

use super::Invocation;
use crate::answer::{Answer, Truth};
use crate::call::Value;
use crate::eval::Evaluator;
use crate::eval::function::as_code;
use crate::eval::state::{Flow, State};
use crate::eval::stream::Stream;
use crate::options::Spec;
use crate::syntax::escapes::{Dialect, decode};
use crate::word::{HOLE, Hole, Shape, Word};

pub(super) fn echo(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    // The shells that expand aliases in scripts, dash and zsh, are those whose `echo` reads escapes.
    let options = state.shell.options;
    let is_plain = |arg: &Word| !arg.marked().contains('\\') && !arg.is("-");
    let zsh =
        if invocation.args.iter().all(is_plain) { Answer::No } else { this.is_zsh(&state.shell) };
    let may_decode = zsh != Answer::No
        || options.get("xpg_echo") != Answer::No
        || options.get("expand_aliases") != Answer::No;
    state.stdout.push(|| {
        let is_flags = |text: &&str| {
            text.len() > 1
                && text
                    .strip_prefix('-')
                    .is_some_and(|flags| flags.chars().all(|flag| "neE".contains(flag)))
        };
        let flags: Vec<_> = invocation.args.iter().map(Word::marked).take_while(is_flags).collect();
        let words = &invocation.args[flags.len()..];
        // To zsh, a lone dash ends the options.
        if zsh != Answer::No && words.first().is_some_and(|first| first.is("-")) {
            return Stream::Unknown;
        }
        // Words with holes may turn out to be options, which are not printed and change the rest.
        let may_be_flags = |word: &&Word| {
            word.has_open_hole() && word.marked().chars().all(|c| c == HOLE || "-neE".contains(c))
                || is_flags(&word.marked())
        };
        if let count @ 1.. = words.iter().take_while(may_be_flags).count() {
            let (rest, unknown) = (
                this.concat_fields(&words[count..], " "),
                Word::from(words[0].holes()[0].with_shape(Shape::Text)),
            );
            let is_plain = count < words.len() && !rest.marked().contains('\\');
            return Stream::text(if is_plain {
                unknown.then(rest).then(&unknown)
            } else {
                unknown
            });
        }
        let text = this.concat_fields(words, " ");
        let flags = flags.concat();
        let end = if flags.contains('n') { "" } else { "\n" };
        let mut stream = Stream::text(text.then(end));
        let decodes =
            flags.rfind('e') > flags.rfind('E') || zsh == Answer::Yes && !flags.contains('E');
        if text.marked().contains('\\') && (decodes || may_decode) {
            let decoded = decoded(&text, Dialect::Echo)
                .map_or(Stream::Unknown, |text| Stream::text(text.then(end)));
            if decodes { stream = decoded } else { stream.or(decoded) }
        }
        stream
    });
    Flow::either(state)
}

/// `None` if the escapes cut the output short, or give a NUL.
fn decoded(text: &Word, dialect: Dialect) -> Option<Word> {
    let decoded = decode(text.marked(), dialect);
    let shape = text.holes().iter().map(Hole::shape).max().unwrap_or(Shape::Text);
    (!decoded.is_cut_short).then(|| Word::from(decoded.text).with_open_holes(shape))
}

pub(super) fn printf(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let parsed = Spec::new("-v=").stop_at_operand().parse(invocation.args);
    let text = |this: &Evaluator| {
        let (format, args) = parsed.operands.split_first()?;
        formatted(this, format.known()?, args)
    };
    if let Some(target) = parsed.value("-v") {
        // zsh gives an array one element for each use of the format.
        let value = match this.reads_as_zsh(target.marked(), &state) {
            Some(false) => text(this).map_or(Value::Unknown, Value::Text),
            _ => Value::unknown_list(),
        };
        this.assign_named(target, value, invocation.span, &mut state);
    } else {
        if let [first, name, _, ..] = parsed.operands[..]
            && first.equals("-v") != Truth::No
            && name.known().is_some()
        {
            this.assign_named(name, Value::Unknown, invocation.span, &mut state);
        }
        state.stdout.push(|| text(this).map_or(Stream::Unknown, Stream::text));
    }
    Flow::either(state)
}

/// What `printf` makes of `format`, which it repeats until the arguments are used up.
fn formatted(this: &Evaluator, format: &str, args: &[&Word]) -> Option<Word> {
    if !args.iter().all(|arg| arg.is_single()) {
        return None;
    }
    let is_number =
        |word: &Word| word.marked().parse::<i64>().is_ok_and(|number| word.is(&number.to_string()));
    let (mut pieces, mut args) = (Vec::new(), args.iter());
    loop {
        this.spend(1 + format.len() / 2);
        let (mut rest, left) = (format, args.len());
        while let Some((text, directive)) = rest.split_once('%') {
            pieces.push(decoded(&text.into(), Dialect::Format)?);
            let mut arg = || args.next().map_or_else(Word::default, |&arg| arg.clone());
            pieces.push(match directive.chars().next()? {
                '%' => "%".into(),
                's' => arg(),
                'b' => decoded(&arg(), Dialect::Echo)?,
                'q' => as_code(&arg()),
                'd' | 'i' => {
                    Some(arg()).filter(is_number).unwrap_or_else(|| Word::hole("%d", Shape::Number))
                }
                _ => return None,
            });
            rest = &directive[1..];
        }
        pieces.push(decoded(&rest.into(), Dialect::Format)?);
        if args.len() == 0 || args.len() == left || !this.has_steps() {
            return Some(this.concat(&pieces, ""));
        }
    }
}
