//! Arithmetic. Sums of known numbers are worked out; of the rest, only what it assigns and runs.

use crate::answer::Cause;
use crate::call::Value;
use crate::eval::Evaluator;
use crate::eval::state::State;
use crate::eval::variables::hides_command;
use crate::span::Span;
use crate::syntax;
use crate::word::{Piece, Shape, Word};

impl Evaluator<'_> {
    /// Expands and evaluates an expression. `None` means that its value is not known.
    #[inline(never)]
    pub(in crate::eval) fn arithmetic(
        &mut self,
        expression: &syntax::Word,
        state: &mut State,
    ) -> Option<i64> {
        let text = self.expand_text(expression, state);
        self.evaluate_arithmetic(&text, expression.span, state)
    }

    pub(in crate::eval) fn evaluate_arithmetic(
        &mut self,
        expression: &Word,
        span: Span,
        state: &mut State,
    ) -> Option<i64> {
        self.evaluate(expression, span, &mut Vec::new(), state)
    }

    /// A variable's value is an expression too, so `reading` names those that are being read.
    fn evaluate(
        &mut self,
        expression: &Word,
        span: Span,
        reading: &mut Vec<String>,
        state: &mut State,
    ) -> Option<i64> {
        const MOST_READING: usize = 16;
        let text = expression.marked();
        self.spend(1 + text.len() / 8);
        if text.contains('[') && hides_command(expression) || reading.len() > MOST_READING {
            self.gap(
                span,
                Cause::Code.because("arithmetic runs the substitutions in an array's subscript"),
            );
            return None;
        }
        let is_operand = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let (mut sum, mut rest) = (expression.known().map(|_| 0i64), text);
        while let Some(start) = rest.find(is_operand).filter(|_| self.steps.get() > 0) {
            let (operator, tail) = rest.split_at(start);
            let (operand, after) =
                tail.split_at(tail.find(|c| !is_operand(c)).unwrap_or(tail.len()));
            let mut value =
                operand.parse().ok().filter(|_| operand == "0" || !operand.starts_with('0'));
            if syntax::is_name(operand) && !reading.iter().any(|name| name == operand) {
                reading.push(operand.to_owned());
                let inner = self.text(operand, state);
                value = self.evaluate(&inner, span, reading, state);
                reading.pop();
            }
            if syntax::is_name(operand) && is_assigned(operator, after) {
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
        before.into_iter().for_each(|before| state.join(before));
    }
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
