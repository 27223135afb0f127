//! Cells and rows, as a source returns them and as an answer shows them.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

pub use rust_decimal::Decimal;
use serde::de::{Error, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

pub type Row = Vec<Value>;

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Integer(i64),
    /// Exact. It is saved as `{"decimal": "0.3"}`, since most readers of JSON keep 15 digits.
    Decimal(Decimal),
    /// Always finite, since JSON has no other numbers.
    Real(f64),
    Text(String),
}

impl Value {
    /// NULL where the number is not finite, as after a division by zero.
    pub fn real(number: f64) -> Self {
        if number.is_finite() { Self::Real(number) } else { Self::Null }
    }

    /// Without trailing zeros, so that equal numbers are written and hashed alike.
    pub fn decimal(number: Decimal) -> Self {
        Self::Decimal(number.normalize())
    }

    pub fn exact(&self) -> Option<Decimal> {
        match self {
            Self::Integer(number) => Some((*number).into()),
            Self::Decimal(number) => Some(*number),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// The nearest float.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(*number as f64),
            // Two floats that are exact divide to the nearest one.
            Self::Decimal(it) if it.mantissa().abs() < 1 << 53 && it.scale() <= 22 => {
                Some(it.mantissa() as f64 / 10_i128.pow(it.scale()) as f64)
            }
            Self::Decimal(number) => number.to_string().parse().ok(),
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
            (Self::Decimal(left), Self::Decimal(right)) => left.cmp(right),
            (Self::Real(left), Self::Real(right)) => (left + 0.0).total_cmp(&(right + 0.0)),
            (Self::Text(left), Self::Text(right)) => left.cmp(right),
            _ => match (self.number(), other.number()) {
                (Some(left), Some(right)) => {
                    (left + 0.0).total_cmp(&(right + 0.0)).then_with(|| {
                        // Many exact numbers share a float, which stands for the shortest of them.
                        let exact = |it: &Self| it.exact().or_else(|| it.to_string().parse().ok());
                        exact(self).cmp(&exact(other))
                    })
                }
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
            Self::Decimal(number) => number.fmt(formatter),
            Self::Real(number) => number.fmt(formatter),
            Self::Text(text) => formatter.write_str(text),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Integer(number) => serializer.serialize_i64(*number),
            Self::Decimal(number) => {
                let mut map = serializer.serialize_map(Some(1))?;
                map.serialize_entry("decimal", &number.to_string())?;
                map.end()
            }
            Self::Real(number) => serializer.serialize_f64(*number),
            Self::Text(text) => serializer.serialize_str(text),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("null, a number, a decimal or text")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Integer(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        Ok(number.try_into().map_or(Value::Decimal(number.into()), Value::Integer))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        Ok(Value::real(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        match map.next_entry::<String, String>()? {
            Some((key, digits)) if key == "decimal" => {
                Decimal::from_str_exact(&digits).map(Value::decimal).map_err(Error::custom)
            }
            _ => Err(Error::missing_field("decimal")),
        }
    }
}

/// Rows as callers get them, with each decimal a JSON number that has all its digits.
pub fn as_plain_json<S: Serializer>(rows: &[Row], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(rows.iter().map(|row| Plain(&row[..])))
}

struct Plain<'a, T: ?Sized>(&'a T);

impl Serialize for Plain<'_, [Row]> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        as_plain_json(self.0, serializer)
    }
}

impl Serialize for Plain<'_, [Value]> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(Plain))
    }
}

impl Serialize for Plain<'_, Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Decimal(number) => (RawValue::from_string(number.to_string()))
                .map_err(serde::ser::Error::custom)?
                .serialize(serializer),
            other => other.serialize(serializer),
        }
    }
}

/// The [`digest`] of the rows as callers get them.
pub fn data_hash(rows: &[Row]) -> String {
    digest(&Plain(rows))
}

/// `None` where the sum has more than the 28 digits that a decimal keeps.
pub fn exact_sum(left: Decimal, right: Decimal) -> Option<Decimal> {
    let decimals = left.scale().max(right.scale());
    let units = |it: Decimal| it.mantissa().checked_mul(10_i128.pow(decimals - it.scale()));
    Decimal::try_from_i128_with_scale(units(left)?.checked_add(units(right)?)?, decimals).ok()
}

/// The BLAKE3 hash of a value's compact JSON, as 32 hexadecimal digits.
pub fn digest(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("plain data with text keys is valid JSON");
    blake3::hash(&json).to_hex()[..32].to_owned()
}
