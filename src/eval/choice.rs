//! Runs a command once for each combination of the values that it may see.
//!
//! After `if x; then b=main; else b=dev; fi`, the command `git push origin $b` is two commands.
//! Which variables a command reads shows only while it is expanded, so the combinations cannot be
//! listed beforehand. Instead the command is run, each choice that it meets is noted, and it is run
//! again with the last choice advanced, until all have been tried. Each such run is a *round*.

use super::Evaluator;
use super::state::{Flow, State};

/// Counts through combinations. It keeps each choice that the command has met, in order.
#[derive(Debug, Default)]
pub(super) struct Combinations {
    choices: Vec<Choice>,
    /// How many choices this round has met.
    met: usize,
    /// The values are not needed, so no choice is worth another round.
    locked: bool,
    /// A bit for each question that [`Combinations::choose_once`] has met in this round.
    asked: u8,
    answers: u8,
}

#[derive(Debug)]
struct Choice {
    at: usize,
    size: usize,
}

impl Combinations {
    /// Picks one of `size` for this round. `None` means too many combinations: take it as unknown.
    pub fn choose(&mut self, size: usize) -> Option<usize> {
        const MAX_ROUNDS: usize = 32;
        if size == 1 {
            return Some(0);
        }
        let rounds: usize = self.choices[..self.met].iter().map(|choice| choice.size).product();
        if self.locked || size == 0 || rounds * size > MAX_ROUNDS {
            return None;
        }
        if self.met == self.choices.len() {
            self.choices.push(Choice { at: 0, size });
        }
        self.met += 1;
        Some(self.choices[self.met - 1].at.min(size - 1))
    }

    /// Picks yes or no for the `question` with this number, and keeps to it for the round.
    pub fn choose_once(&mut self, question: u8) -> Option<bool> {
        let bit = 1 << question;
        if self.asked & bit == 0 {
            self.answers |= if self.choose(2)? == 1 { bit } else { 0 };
            self.asked |= bit;
        }
        Some(self.answers & bit != 0)
    }

    pub fn is_locked(&self) -> bool {
        self.locked
    }

    fn advance(&mut self) -> bool {
        (self.met, self.asked, self.answers) = (0, 0, 0);
        while self.choices.pop_if(|choice| choice.at + 1 == choice.size).is_some() {}
        self.choices.last_mut().map(|choice| choice.at += 1).is_some()
    }
}

impl Evaluator<'_> {
    /// Runs `walk` from `state` for every combination of the choices that it makes.
    pub(super) fn each_choice(
        &mut self,
        state: State,
        mut walk: impl FnMut(&mut Self, State) -> Flow,
    ) -> Flow {
        let outer = std::mem::take(&mut self.combinations);
        let mut flow = walk(self, state.clone());
        while self.combinations.advance() && !self.budget.is_spent {
            flow.join(walk(self, state.clone()));
        }
        self.combinations = outer;
        flow
    }

    /// Runs `walk` once, with whatever has several values taken as unknown.
    pub(super) fn without_choices<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(
            &mut self.combinations,
            Combinations { locked: true, ..Combinations::default() },
        );
        let result = walk(self);
        self.combinations = outer;
        result
    }
}
