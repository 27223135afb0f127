//! From what a source returns for an aggregate to the exact number.

use askgraph_semantic::table::{Decimal, Value, exact_sum};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cell {
    #[default]
    AsItIs,
    /// A float that is known to be within half a unit of a number with this many decimals.
    Rounded(u32),
    /// Text such as `12.5`, or a sum in parts such as `12 + 50e-2`.
    Written,
    /// A source's own exact sum, which comes as text where it has too many digits.
    Decimal,
    /// Floats that were added as decimals. Past a float's own digits, the sum is no more exact.
    OfFloats,
}

/// A number has more digits than can be kept.
#[derive(Debug)]
pub struct Overflow;

impl Cell {
    pub fn read(self, value: Value) -> Result<Value, Overflow> {
        let number = match (self, value) {
            (Self::Rounded(decimals), Value::Real(number)) => {
                let units = (number * 10_f64.powi(decimals as i32)).round();
                Decimal::try_new(units as i64, decimals).ok()
            }
            (Self::Written, Value::Text(text))
                if !text.contains(|it: char| it.is_ascii_digit()) =>
            {
                return Ok(Value::Null);
            }
            (Self::Written, Value::Text(text)) if text.contains('e') => text
                .split(" + ")
                .try_fold(Decimal::ZERO, |sum, part| exact_sum(sum, part_of_sum(part)?)),
            (Self::Written, Value::Text(text)) => Decimal::from_str_exact(text.trim()).ok(),
            (Self::Decimal, Value::Text(_)) => None,
            (Self::OfFloats, Value::Text(digits)) => {
                return digits.parse().map(Value::real).or(Err(Overflow));
            }
            (Self::OfFloats, value @ Value::Decimal(sum))
                if sum.mantissa().abs() >= 10_i128.pow(15) =>
            {
                return Ok(value.number().map_or(Value::Null, Value::real));
            }
            (Self::OfFloats, Value::Real(sum)) => {
                let exact = Decimal::from_str_exact(&sum.to_string()).ok();
                let is_short =
                    |it: &Decimal| it.scale() <= 8 && it.mantissa().abs() < 10_i128.pow(15);
                return Ok(exact.filter(is_short).map_or(Value::Real(sum), Value::decimal));
            }
            (_, value) => return Ok(value),
        };
        number.map(Value::decimal).ok_or(Overflow)
    }
}

/// Integer arithmetic that overflows goes on in floats, whose text is no integer.
fn part_of_sum(part: &str) -> Option<Decimal> {
    let (units, power) = part.rsplit_once('e')?;
    let (units, power): (i128, i32) = (units.parse().ok()?, power.parse().ok()?);
    let units = units.checked_mul(10_i128.checked_pow(power.max(0) as u32)?)?;
    Some(Decimal::try_from_i128_with_scale(units, (-power).max(0) as u32).ok()?.normalize())
}
