//! Arithmetic. Sums of known numbers are worked out; of the rest, only what it assigns and runs.

use crate::answer::Answer;
use crate::call::{Attribute, Value, Variable};
use crate::eval::Evaluator;
use crate::eval::state::State;
use crate::eval::variables::hides_command;
use crate::eval::zsh::Difference;
use crate::registry::read_only::is_special_variable;
use crate::span::Span;
use crate::syntax::{self, Part, is_in_name};
use crate::word::{HOLE, Hole, HoleKind, Piece, Shape, Word};

#[derive(Debug, Default)]
struct Evaluation {
    /// The variables that are being read, since a variable's value is an expression too.
    variables: Vec<String>,
    may_fail: bool,
}

impl Evaluator<'_> {
    /// Expands and evaluates an expression within a word. `None` means that its value is not known.
    #[inline(never)]
    pub(in crate::eval) fn arithmetic(
        &mut self,
        expression: &syntax::Word,
        state: &mut State,
    ) -> Option<i64> {
        let text = self.expand_text(expression, state);
        let mut evaluation = Evaluation::default();
        let value = self.evaluate(&text, expression.span, &mut evaluation, state);
        if evaluation.may_fail {
            self.may_drop_line(state);
        }
        value
    }

    /// `(( ))` and its kin, where an error only makes the command fail.
    pub(in crate::eval) fn arithmetic_command(
        &mut self,
        expression: &syntax::Word,
        state: &mut State,
    ) {
        self.without_choices(|this| {
            let text = this.expand_text(expression, state);
            this.evaluate_arithmetic(&text, expression.span, state);
        });
    }

    /// Does the `i = 0` of `for ((i = 0; …))`, which happens once and for certain, and gives the rest.
    pub(in crate::eval) fn start_counter(
        &mut self,
        header: &syntax::Word,
        state: &mut State,
    ) -> Option<syntax::Word> {
        let (Part::Text(text) | Part::Quoted(text)) = header.parts().first()? else { return None };
        let (start, rest) = text.split_once(';')?;
        let (name, value) =
            start.split_once('=').map(|(name, value)| (name.trim(), value.trim()))?;
        let is_number = value.parse::<u32>().is_ok_and(|number| number.to_string() == value);
        if !syntax::is_name(name) || !is_number || state.shell.may_refuse(name) {
            return None;
        }
        self.check_assigned(name, header.span);
        self.assign(name, Value::Text(Word::hole(&format!("${name}"), Shape::Number)), state);
        let mut header = header.clone();
        header.parts[0] = Part::Quoted(rest.into());
        Some(header)
    }

    fn check_assigned(&mut self, name: &str, span: Span) {
        if is_special_variable(name) || self.context.world().variable(name).is_some() {
            self.note_unproven(
                span,
                "it assigns to a variable that may change what a program does",
            );
        }
    }

    pub(in crate::eval) fn evaluate_arithmetic(
        &mut self,
        expression: &Word,
        span: Span,
        state: &mut State,
    ) {
        self.evaluate(expression, span, &mut Evaluation::default(), state);
    }

    fn evaluate(
        &mut self,
        expression: &Word,
        span: Span,
        evaluation: &mut Evaluation,
        state: &mut State,
    ) -> Option<i64> {
        const MAX_VARIABLES: usize = 16;
        let text = expression.marked();
        self.spend(1 + text.len() / 8);
        if text.contains('[') && hides_command(expression)
            || evaluation.variables.len() > MAX_VARIABLES
        {
            self.hidden_code(span, "arithmetic runs the substitutions in an array's subscript");
            return None;
        }
        if text.contains(['$', '`'])
            || expression.holes().iter().any(|it| it.shape() != Shape::Number)
        {
            self.note_unproven(span, "arithmetic on text that is not known may run a command");
        }
        // `date +%m` pads its number with zeros.
        let is_decimal =
            |hole: &Hole| hole.shape() == Shape::Number && hole.kind() != HoleKind::Padded;
        evaluation.may_fail |= !expression.holes().iter().all(is_decimal) || !is_safe(text);
        let (mut sum, mut rest) = (expression.known().map(|_| 0i64), text);
        while let Some(start) = rest.find(is_in_name).filter(|_| self.has_steps()) {
            let (operator, tail) = rest.split_at(start);
            let (operand, after) =
                tail.split_at(tail.find(|c| !is_in_name(c)).unwrap_or(tail.len()));
            let mut value =
                operand.parse().ok().filter(|_| operand == "0" || !operand.starts_with('0'));
            if evaluation.variables.iter().any(|name| name == operand) {
                evaluation.may_fail = true;
            } else if syntax::is_name(operand) {
                evaluation.variables.push(operand.to_owned());
                let inner = self.text(operand, state);
                // zsh takes all of an array for the expression.
                evaluation.may_fail |= self.reads_as_zsh(operand, state) != Some(false);
                if state.shell.options.get("nounset") != Answer::No
                    && (inner.is("") || inner.has_open_hole())
                {
                    self.may_exit(state);
                }
                value = self.evaluate(&inner, span, evaluation, state);
                evaluation.variables.pop();
            }
            if syntax::is_name(operand) && is_assigned(operator, after) {
                self.check_assigned(operand, span);
                evaluation.may_fail |= state.shell.may_refuse(operand);
                self.assign_number(operand, after.starts_with('['), state);
            }
            sum = match operator.trim() {
                "+" => sum.zip(value).and_then(|(sum, value)| sum.checked_add(value)),
                "-" => sum.zip(value).and_then(|(sum, value)| sum.checked_sub(value)),
                "" if rest.len() == text.len() => sum.and(value),
                _ => None,
            };
            rest = after;
        }
        sum.filter(|_| rest.trim().is_empty())
    }

    /// An error or a `&&` can skip the assignment, so an old value that is no number stays possible.
    fn assign_number(&mut self, name: &str, is_element: bool, state: &mut State) {
        let old = self.without_choices(|this| this.text(name, state));
        let is_number = |piece| match piece {
            Piece::Text(text) => text.parse::<i64>().is_ok(),
            Piece::Hole(hole) => hole.shape() == Shape::Number,
        };
        let before = (old.is("") || !old.pieces().all(is_number)).then(|| state.clone());
        let number = Value::Text(Word::hole(&format!("${name}"), Shape::Number));
        self.assign(name, if is_element { Value::unknown_list() } else { number }, state);
        // In zsh, a variable that arithmetic creates is an integer, as if by `declare -i`.
        let may_be_new = before.is_some() && old.known().is_none_or(str::is_empty);
        let variable = state.shell.variable(name);
        if may_be_new
            && variable.attribute == Attribute::Plain
            && self.choose_zsh(Difference::Detail, state) != Some(false)
        {
            let variable = Variable { attribute: Attribute::Opaque, ..variable };
            state.shell_mut().env.insert(name.into(), variable);
        }
        if let Some(before) = before {
            state.join(before);
        }
    }
}

/// Whether `text` is certain to have a value if its names and holes have one.
fn is_safe(text: &str) -> bool {
    const BINARY: &str = "<< >> <= >= == != && || += -= + - * / % < > & | ^ , =";
    let mut rest = text.trim();
    while !rest.is_empty() {
        let start = rest.trim_start_matches([' ', '(', '+', '-', '!', '~']);
        let after = start.trim_start_matches(|c| is_in_name(c) || c == HOLE);
        let operand = &start[..start.len() - after.len()];
        let is_name = syntax::is_name(operand);
        // A leading zero makes a number octal, and `08` an error.
        let is_number = matches!(operand, "0" | "\0")
            || !operand.starts_with('0') && operand.parse::<u64>().is_ok();
        let stepped = after.strip_prefix("++").or(after.strip_prefix("--")).filter(|_| is_name);
        let after = stepped.unwrap_or(after).trim_start_matches([' ', ')']);
        let operator = BINARY.split(' ').find(|operator| after.starts_with(operator));
        rest = after[operator.map_or(0, str::len)..].trim_start();
        let fits = match operator {
            None => rest.is_empty(),
            Some("/" | "%") => rest.starts_with(|c| matches!(c, '1'..='9')),
            Some("=" | "+=" | "-=") if !is_name => false,
            Some(_) => !rest.is_empty(),
        };
        if !fits || !is_name && !is_number {
            return false;
        }
    }
    text.matches('(').count() == text.matches(')').count()
}

/// Whether the name between `before` and `after` may be assigned to.
fn is_assigned(before: &str, after: &str) -> bool {
    const ASSIGNING: [&str; 12] =
        ["++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];
    let subscript =
        after.bytes().take(256).position(|byte| byte == b']').filter(|_| after.starts_with('['));
    let after = after[subscript.unwrap_or(0)..].trim_start_matches([' ', '\t', '\n', ']', '"']);
    ["++", "--"].iter().any(|operator| before.trim_end().ends_with(operator))
        || ASSIGNING.iter().any(|operator| after.starts_with(operator))
        || after.starts_with('=') && !after.starts_with("==")
}
