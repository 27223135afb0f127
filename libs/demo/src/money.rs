//! Amounts in whole fen, so that every total reconciles exactly.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Sub};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Money(i64);

impl Money {
    pub const ZERO: Self = Self(0);

    pub const fn yuan(yuan: i64) -> Self {
        Self(yuan * 100)
    }

    pub const fn fen(fen: i64) -> Self {
        Self(fen)
    }

    pub fn in_yuan(self) -> f64 {
        self.0 as f64 / 100.0
    }

    /// This amount times a factor, to the nearest fen.
    pub fn scaled(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor).round() as i64)
    }

    /// A whole percentage of this amount. Half a fen rounds up.
    pub fn percent(self, percent: i64) -> Self {
        Self((self.0 * percent + 50) / 100)
    }

    pub fn distance(self, other: Self) -> Self {
        Self((self.0 - other.0).abs())
    }

    /// How many things at this price come closest to this amount, and at least one.
    pub fn buys(self, price: Self) -> i64 {
        ((self.0 + price.0 / 2) / price.0).max(1)
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Money {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Money {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<i64> for Money {
    type Output = Self;

    fn mul(self, quantity: i64) -> Self {
        Self(self.0 * quantity)
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}
