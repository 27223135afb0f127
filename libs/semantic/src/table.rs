//! Cells and rows, as a source returns them and as an answer shows them.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

pub type Row = Vec<Value>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Null,
    Integer(i64),
    /// Always finite, since JSON has no other numbers.
    Real(f64),
    Text(String),
}

impl Value {
    /// NULL where the number is not finite, as after a division by zero.
    pub fn real(number: f64) -> Self {
        if number.is_finite() { Self::Real(number) } else { Self::Null }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(*number as f64),
            Self::Real(number) => Some(*number),
            Self::Null | Self::Text(_) => None,
        }
    }

    /// Drops the noise that adding binary fractions leaves in the last digits, so that equal
    /// sums are equal whichever rows they were added from.
    pub fn settled(self) -> Self {
        match self {
            // Past this size, the last digits are the cents.
            Self::Real(number) if number.abs() < 1e11 => {
                Self::Real(format!("{number:.13e}").parse().unwrap_or(number))
            }
            other => other,
        }
    }
}

/// Numbers, then text by its bytes, then NULL. 1 and 1.0 are the same value, as in SQL.
impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => left.cmp(right),
            (Self::Text(left), Self::Text(right)) => left.cmp(right),
            _ => match (self.number(), other.number()) {
                (Some(left), Some(right)) => (left + 0.0).total_cmp(&(right + 0.0)),
                (left, right) => {
                    (left.is_none(), self.is_null()).cmp(&(right.is_none(), other.is_null()))
                }
            },
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Text(text) => text.hash(state),
            other => other.number().map(|number| (number + 0.0).to_bits()).hash(state),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => formatter.write_str("NULL"),
            Self::Integer(number) => number.fmt(formatter),
            Self::Real(number) => number.fmt(formatter),
            Self::Text(text) => formatter.write_str(text),
        }
    }
}

/// The BLAKE3 hash of a value's compact JSON, as 32 hexadecimal digits.
pub fn digest(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("plain data with text keys is valid JSON");
    blake3::hash(&json).to_hex()[..32].to_owned()
}
