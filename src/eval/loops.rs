//! Loops: unrolled over a known list, and otherwise repeated until the state stops changing.

use std::rc::Rc;

use super::Evaluator;
use super::jump::Jump;
use super::program::Ran;
use super::state::{Flow, State};
use super::stream::{Source, Stream};
use crate::call::Value;
use crate::fs::paths::{is_all_found, one_of_listing, some_of_listing};
use crate::names::is_among;
use crate::span::Span;
use crate::syntax::{self, Branch, Command, Kind, List};
use crate::word::{Shape, Word};

/// The end of one round of a loop.
pub(super) struct Round {
    pub again: State,
    pub leaves: State,
}

/// What `for` and `select` do with each item.
#[derive(Clone, Copy)]
struct Turn<'a> {
    name: &'a str,
    span: Span,
    body: &'a List,
}

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn conditional_loop(
        &mut self,
        branch: &Branch,
        until: bool,
        mut state: State,
    ) -> Flow {
        let input = self.text_of(&state.stdin, "$(cat)");
        if let Some(some) = some_of_listing(&input) {
            let takes_all = !until
                && [&branch.condition, &branch.body].iter().all(|list| is_straight(list, &state));
            state.stdin = Stream::new(Source::Listing(if takes_all { input } else { some }));
        }
        self.looping(|this| {
            this.repeat(state, |this, state| {
                let again = Jump::Continue(this.process.exits.loops - 1);
                let condition = this
                    .landing(again, |this| this.tested(|this| this.list(&branch.condition, state)));
                let condition = if until { condition.negated() } else { condition };
                Round {
                    again: this.loop_body(&branch.body, condition.ok),
                    leaves: condition.failed,
                }
            })
        })
    }

    #[inline(never)]
    pub(super) fn arithmetic_loop(
        &mut self,
        header: &syntax::Word,
        body: &List,
        mut state: State,
    ) -> Flow {
        let rest = self.start_counter(header, &mut state);
        self.looping(|this| {
            this.repeat(state, |this, mut state| {
                this.arithmetic_command(rest.as_ref().unwrap_or(header), &mut state);
                Round { again: this.loop_body(body, state.clone()), leaves: state }
            })
        })
    }

    #[inline(never)]
    pub(super) fn for_loop(
        &mut self,
        name: &syntax::Word,
        words: Option<&[syntax::Word]>,
        body: &List,
        select: bool,
        state: State,
    ) -> Flow {
        /// A longer list is taken as a list of unknown words.
        const MAX_UNROLLED: usize = 512;
        let (span, name) = (name.span, name.bare().unwrap_or_default());
        // bash skips a loop whose variable is read-only.
        let skipped = state.shell.may_refuse(name).then(|| Flow::fails(state.clone()));
        skipped.iter().for_each(|_| self.may_abort(&state));
        let mut flow = self.each_choice(state, |this, mut state| {
            let mut items = match words {
                Some(words) => this.expand_words(words, &mut state),
                None => this.parameters(&mut state),
            };
            if items.len() > MAX_UNROLLED {
                items = vec![common_form(&items, name)];
            }
            let turn = Turn { name, span, body };
            this.looping(|this| {
                if select {
                    this.select(turn, items, state)
                } else {
                    this.unroll(turn, &items, state)
                }
            })
        });
        flow.join_any(skipped);
        flow
    }

    fn unroll(&mut self, turn: Turn, items: &[Word], mut state: State) -> State {
        if items.is_empty() {
            // The body is reported like any other code that cannot run.
            let item = Word::hole(&format!("${}", turn.name), Shape::Name);
            self.turn(turn, &item, state.clone().impossible());
        }
        let detours = state.detours;
        for item in items {
            if state.detours > detours || self.budget.is_spent {
                break;
            }
            state = match item.known() {
                Some(_) => self.turn(turn, item, state),
                // A word with holes may stand for any number of items.
                None => self.repeat(state, |this, state| Round {
                    again: this.turn(turn, item, state.clone()),
                    leaves: state,
                }),
            };
        }
        state
    }

    fn select(&mut self, turn: Turn, mut items: Vec<Word>, mut state: State) -> State {
        items.push(Word::default());
        self.assign("REPLY", Value::Unknown, &mut state);
        self.repeat(state, |this, state| {
            let mut again = state.clone();
            items.iter().for_each(|item| again.join(this.turn(turn, item, state.clone())));
            Round { again, leaves: state }
        })
    }

    fn turn(&mut self, turn: Turn, item: &Word, mut state: State) -> State {
        let value = if item.may_split() && !is_all_found(item) {
            match item.holes() {
                [hole] if let Some(origin) = hole.origin() => {
                    Word::variable(turn.name).with_origin(origin.clone())
                }
                _ => Word::variable(turn.name),
            }
        } else if is_straight(turn.body, &state) {
            one_of_listing(item)
        } else {
            item.with_open_holes(Shape::Text)
        };
        self.assign_loop_variable(turn.name, value, turn.span, &mut state);
        self.loop_body(turn.body, state)
    }

    /// Runs `walk` as a loop that `break` can leave.
    fn looping(&mut self, walk: impl FnOnce(&mut Self) -> State) -> Flow {
        let jump = Jump::Break(self.process.exits.loops);
        self.process.exits.loops += 1;
        let flow = self.landing(jump, |this| Flow::either(walk(this)));
        self.process.exits.loops -= 1;
        flow
    }

    fn loop_body(&mut self, body: &List, state: State) -> State {
        let jump = Jump::Continue(self.process.exits.loops - 1);
        self.landing(jump, |this| this.list(body, state)).merged()
    }

    /// Runs `round` from a state that covers any number of earlier rounds.
    pub(super) fn repeat(
        &mut self,
        mut state: State,
        mut round: impl FnMut(&mut Self, State) -> Round,
    ) -> State {
        /// After so many rounds, whatever still changes is made unknown.
        const EXACT_ROUNDS: usize = 2;
        // What a program makes in one round, an earlier command finds in the next.
        self.past.ran = Ran::Anything;
        for count in 1.. {
            let Round { again, mut leaves } = round(self, state.clone());
            let before = state.clone();
            state.join(again);
            if state.stdout != before.stdout {
                (state.stdout, leaves.stdout) = (Stream::Unknown, Stream::Unknown);
            }
            if count > EXACT_ROUNDS {
                state.shell_mut().widen(&before.shell);
            }
            let is_settled =
                Rc::ptr_eq(&state.shell, &before.shell) || state.shell.is_same(&before.shell);
            // One more round shows each command what the others changed in the round before.
            let has_seen_past = count > 1 || state.history.is_same(&before.history);
            if is_settled && has_seen_past && state.stdin == before.stdin || self.budget.is_spent {
                return leaves;
            }
            // A state that never settles, as when each round defines a function anew, ends in the budget.
            self.spend(count * count * count);
        }
        state
    }
}

/// Whether each round of a loop runs every command of `list`, so that no item is left out.
fn is_straight(list: &List, state: &State) -> bool {
    let is_plain = |command: &Command| match &command.kind {
        Kind::Simple { words, .. } => words.first().is_none_or(|name| {
            name.bare().is_some_and(|name| {
                !is_among(name, "break continue exit return exec eval source .")
                    && !state.shell.functions.contains_key(name)
            })
        }),
        _ => false,
    };
    list.statements.iter().all(
        |statement| matches!(&statement.pipelines[..], [only] if only.stages.iter().all(is_plain)),
    )
}

/// One word that stands for each of `items`.
fn common_form(items: &[Word], name: &str) -> Word {
    if items.iter().all(|item| item.known().is_some_and(|text| text.parse::<u64>().is_ok())) {
        return Word::hole(&format!("${name}"), Shape::Number);
    }
    let first = items.first().map_or("", Word::prefix);
    let shared = |item: &Word| {
        first.bytes().zip(item.prefix().bytes()).take_while(|(one, another)| one == another).count()
    };
    let length =
        items.iter().map(|item| if item.may_split() { 0 } else { shared(item) }).min().unwrap_or(0);
    let start = &first[..first.floor_char_boundary(length)];
    let stays_inside = start.contains('/')
        && items.iter().all(|item| item.known().is_some_and(|text| !text.contains("..")));
    Word::from(start).then(if stays_inside {
        Word::member(&format!("${name}"))
    } else {
        Word::variable(name)
    })
}
