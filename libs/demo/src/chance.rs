//! Two ways to choose: at random, and in steady proportions.

use fastrand::Rng;

use crate::money::Money;

pub trait Chance {
    fn happens(&mut self, probability: f64) -> bool;

    /// A factor within `spread` of 1.
    fn jitter(&mut self, spread: f64) -> f64;

    /// One of the options, the earlier ones more often, as real counts are never level.
    fn favour_first<T: Copy>(&mut self, options: &[T]) -> T;
}

impl Chance for Rng {
    fn happens(&mut self, probability: f64) -> bool {
        self.f64() < probability
    }

    fn jitter(&mut self, spread: f64) -> f64 {
        1.0 + spread * (2.0 * self.f64() - 1.0)
    }

    fn favour_first<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.usize(..options.len()).min(self.usize(..options.len()))]
    }
}

/// Shares sales among options by weight, always serving the one that is furthest behind.
///
/// A day has only a few dozen orders. Drawn at random, the daily sales of a host or a category
/// would swing by more than the planted drop.
pub struct Quota {
    weights: Vec<f64>,
    /// The sales of each option, divided by its weight.
    progress: Vec<f64>,
}

impl Quota {
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Self {
        let weights: Vec<f64> = weights.into_iter().collect();
        Self { progress: vec![0.0; weights.len()], weights }
    }

    pub fn furthest_behind(&self) -> usize {
        (0..self.progress.len())
            .min_by(|&a, &b| self.progress[a].total_cmp(&self.progress[b]))
            .expect("a quota has options")
    }

    pub fn credit(&mut self, option: usize, amount: Money) {
        self.progress[option] += amount.in_yuan() / self.weights[option];
    }

    /// Credits the option that is furthest behind, and returns it.
    pub fn assign(&mut self, amount: Money) -> usize {
        let option = self.furthest_behind();
        self.credit(option, amount);
        option
    }
}
