//! How a source stores a number, which decides how it can be added up exactly.

use serde::{Deserialize, Serialize};

use crate::table::{Row, Value};

/// What a look at a column gives as its decimals where its values are no decimals.
pub const FLOATING: i64 = 99;
pub const UNREADABLE: i64 = 100;
/// Up to this many units, each is a float of its own.
pub const MOST_FLOAT_UNITS: f64 = 4.5e15;
const MOST_DIGITS: i64 = 27;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NumberStorage {
    Decimal(Digits),
    /// Measurements, or fractions with no end, of which no sum is exact.
    Floating,
    /// Text such as `1,200`, of which the source would read only the beginning.
    Unreadable,
}

/// Sizes are rounded up to powers of two, so that they give no value away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digits {
    /// The most decimals among the values that are stored as floats, if any are.
    pub of_reals: Option<u8>,
    pub of_texts: Option<u8>,
    pub size_bits: u8,
    pub row_bits: u8,
}

impl NumberStorage {
    /// From one row: the count of rows, the largest size, and the decimals of floats and texts.
    pub fn of(rows: &[Row]) -> Self {
        let cell = |at: usize| rows.first()?.get(at).and_then(Value::number);
        let (size, reals, texts) = (cell(1).unwrap_or_default(), cell(2), cell(3));
        let decimals = reals.unwrap_or_default().max(texts.unwrap_or_default()) as i64;
        // Larger floats have been reported as floating already.
        let float_units = reals.map(|it| size.min(MOST_FLOAT_UNITS / 100.0) * 10_f64.powf(it));
        let bits = |number: f64| (number + 1.0).log2().ceil() as u8;
        if decimals == UNREADABLE {
            Self::Unreadable
        } else if decimals > MOST_DIGITS || float_units.is_some_and(|it| it > MOST_FLOAT_UNITS) {
            Self::Floating
        } else {
            Self::Decimal(Digits {
                of_reals: reals.map(|it| it as u8),
                of_texts: texts.map(|it| it as u8),
                size_bits: bits(size),
                row_bits: bits(cell(0).unwrap_or_default()),
            })
        }
    }
}

impl Digits {
    pub fn decimals(self) -> u8 {
        self.of_reals.max(self.of_texts).unwrap_or_default()
    }

    pub fn size(self) -> f64 {
        2_f64.powi(self.size_bits.into())
    }

    /// Whether some value may have more digits than a float keeps.
    pub fn is_wide(self) -> bool {
        self.size() * 10_f64.powi(self.decimals().into()) > 1e15
    }
}
