//! Runs a command once for each combination of the values that it may see.

use super::Evaluator;
use super::state::{Flow, State};

/// Counts through combinations. Each wheel is a choice that the command met, in order.
#[derive(Debug, Default)]
pub(super) struct Odometer {
    wheels: Vec<Wheel>,
    /// How many choices this round has met.
    met: usize,
    /// The values are not needed, so no choice is worth another round.
    locked: bool,
}

#[derive(Debug)]
struct Wheel {
    at: usize,
    size: usize,
}

impl Odometer {
    /// Picks one of `size` for this round. `None` means too many combinations: take it as unknown.
    pub fn choose(&mut self, size: usize) -> Option<usize> {
        const MAX_ROUNDS: usize = 32;
        if size == 1 {
            return Some(0);
        }
        let rounds: usize = self.wheels[..self.met].iter().map(|wheel| wheel.size).product();
        if self.locked || size == 0 || rounds * size > MAX_ROUNDS {
            return None;
        }
        if self.met == self.wheels.len() {
            self.wheels.push(Wheel { at: 0, size });
        }
        self.met += 1;
        Some(self.wheels[self.met - 1].at.min(size - 1))
    }

    fn advance(&mut self) -> bool {
        self.met = 0;
        while self.wheels.pop_if(|wheel| wheel.at + 1 == wheel.size).is_some() {}
        self.wheels.last_mut().map(|wheel| wheel.at += 1).is_some()
    }
}

impl Evaluator<'_> {
    /// Runs `walk` from `state` for every combination of the choices that it makes.
    pub(super) fn each_choice(
        &mut self,
        state: State,
        mut walk: impl FnMut(&mut Self, State) -> Flow,
    ) -> Flow {
        let outer = std::mem::take(&mut self.odometer);
        let mut flow = walk(self, state.clone());
        while self.odometer.advance() && !self.budget.is_spent {
            flow.join(walk(self, state.clone()));
        }
        self.odometer = outer;
        flow
    }

    /// Runs `walk` once, with whatever has several values taken as unknown.
    pub(super) fn without_choices<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer =
            std::mem::replace(&mut self.odometer, Odometer { locked: true, ..Odometer::default() });
        let result = walk(self);
        self.odometer = outer;
        result
    }
}
