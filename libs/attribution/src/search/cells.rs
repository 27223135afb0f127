//! Groups of rows, and how far each moved between the two periods.

use std::collections::HashMap;
use std::iter::Sum;

/// Positions of dimensions, each with the code of one of its values.
pub type Conditions = Vec<(usize, u32)>;

/// A ratio is `amount / weight`. Arrays hold the earlier period, then the later.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parts {
    pub amount: [f64; 2],
    pub weight: [f64; 2],
}

pub struct Leaf {
    pub codes: Vec<u32>,
    pub parts: Parts,
}

/// What is watched for movement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lens {
    Amount,
    /// A group's own ratio.
    Rate,
    /// A group's weight in the ratio of the whole.
    Mix,
}

/// A change against the two periods' sizes together, which treats new and vanished groups alike.
#[derive(Clone, Copy, Debug, Default)]
pub struct Move {
    pub change: f64,
    pub size: f64,
}

/// The leaves that agree in some dimensions.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    /// Any one of them.
    pub sample: &'a Leaf,
    pub parts: Parts,
    pub moved: Move,
}

impl Parts {
    pub fn plus(self, other: Self, times: f64) -> Self {
        Self {
            amount: [0, 1].map(|at| self.amount[at] + times * other.amount[at]),
            weight: [0, 1].map(|at| self.weight[at] + times * other.weight[at]),
        }
    }

    /// What these rows add to the change of the whole. Over any partition, it sums to that change.
    pub fn contribution(&self, whole: &Self, is_ratio: bool) -> f64 {
        if !is_ratio {
            return self.amount[1] - self.amount[0];
        }
        let usual = whole.amount[0] / whole.weight[0];
        let excess = |at: usize| (self.amount[at] - usual * self.weight[at]) / whole.weight[at];
        excess(1) - excess(0)
    }

    pub fn share(&self, whole: &Self, is_ratio: bool) -> f64 {
        self.contribution(whole, is_ratio) / whole.contribution(whole, is_ratio)
    }

    /// The part of a ratio's contribution that would remain had these rows kept their own ratio.
    pub fn mix(&self, whole: &Self) -> f64 {
        if self.weight.contains(&0.0) {
            return self.contribution(whole, true);
        }
        let part = |at: usize| self.weight[at] / whole.weight[at];
        (part(1) - part(0)) * (self.amount[0] / self.weight[0] - whole.amount[0] / whole.weight[0])
    }
}

impl Sum for Parts {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, it| sum.plus(it, 1.0))
    }
}

impl Leaf {
    pub fn meets(&self, conditions: &Conditions) -> bool {
        conditions.iter().all(|(dimension, code)| self.codes[*dimension] == *code)
    }

    pub fn conditions(&self, dimensions: &[usize]) -> Conditions {
        dimensions.iter().map(|it| (*it, self.codes[*it])).collect()
    }
}

impl Lens {
    pub fn moved(self, Parts { amount, weight }: Parts) -> Move {
        let [before, after] = match self {
            Self::Amount => amount,
            Self::Mix => weight,
            Self::Rate if weight.iter().any(|it| *it <= 0.0) => [0.0; 2],
            // Both periods are brought to one weight, as Mantel and Haenszel do.
            Self::Rate => [0, 1].map(|at| amount[at] * weight[1 - at] / (weight[0] + weight[1])),
        };
        Move { change: after - before, size: before.abs() + after.abs() }
    }
}

impl Move {
    /// From -1 for what vanished to 1 for what is new.
    pub fn relative(self) -> f64 {
        self.change / self.size
    }

    /// Whether it is new or has vanished.
    pub fn is_all(self) -> bool {
        self.change.abs() == self.size
    }

    /// The logarithm of after over before, kept finite for what is new or vanished.
    pub fn growth(self) -> f64 {
        2.0 * self.relative().clamp(-0.95, 0.95).atanh()
    }
}

impl<'a> Sum<&'a Self> for Move {
    fn sum<I: Iterator<Item = &'a Self>>(moves: I) -> Self {
        moves.fold(Self::default(), |sum, it| Self {
            change: sum.change + it.change,
            size: sum.size + it.size,
        })
    }
}

/// The cells of up to six dimensions, without those that have nothing in either period.
pub fn cells<'a>(leaves: &[&'a Leaf], dimensions: &[usize], lens: Lens) -> Vec<Cell<'a>> {
    let mut places: HashMap<u128, usize> = HashMap::new();
    let mut cells: Vec<Cell> = Vec::new();
    for leaf in leaves {
        let key = dimensions.iter().fold(0, |key, it| key << 20 | u128::from(leaf.codes[*it]));
        let place = *places.entry(key).or_insert(cells.len());
        match cells.get_mut(place) {
            Some(cell) => cell.parts = cell.parts.plus(leaf.parts, 1.0),
            None => cells.push(Cell { sample: leaf, parts: leaf.parts, moved: Move::default() }),
        }
    }
    cells.retain_mut(|cell| {
        cell.moved = lens.moved(cell.parts);
        cell.moved.size > 0.0
    });
    cells
}

/// Those in any of the slices, and the others.
pub fn divided<'a>(cells: Vec<Cell<'a>>, slices: &[Conditions]) -> (Vec<Cell<'a>>, Vec<Cell<'a>>) {
    cells.into_iter().partition(|cell| slices.iter().any(|it| cell.sample.meets(it)))
}

pub fn moves(cells: &[Cell]) -> Vec<Move> {
    cells.iter().map(|cell| cell.moved).collect()
}
