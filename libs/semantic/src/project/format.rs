//! How a number is shown. Raw values never change.

use rust_decimal::RoundingStrategy::MidpointAwayFromZero;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::table::{Decimal, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FormatKind {
    Amount,
    Percent,
    Integer,
    #[default]
    Number,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Format {
    /// With `percent`, 0.12 is shown as 12%.
    #[serde(rename = "type")]
    pub kind: FormatKind,
    /// Shown with the number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The value is divided by this, as 10000 for a unit of 万元.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    /// The digits shown after the point.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimals: Option<u8>,
}

impl From<FormatKind> for Format {
    fn from(kind: FormatKind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl Format {
    pub fn show(&self, value: &Value) -> String {
        let Some(number) = value.number() else { return value.to_string() };
        let percent = self.kind == FormatKind::Percent;
        let number = number / self.scale.unwrap_or(1.0) * if percent { 100.0 } else { 1.0 };
        // A wide decimal's float has lost its fraction.
        let has_fraction = value.exact().is_some_and(|it| !it.is_integer()) && number.abs() > 1e15;
        let usual = || if has_fraction { 2 } else { self.usual_decimals(number) };
        let decimals = self.decimals.map_or_else(usual, usize::from);
        let digits = self.exactly(value, decimals).unwrap_or_else(|| rounded(number, decimals));
        match (&self.unit, percent) {
            (_, true) => format!("{}%", grouped(&digits)),
            (Some(unit), _) => format!("{} {unit}", grouped(&digits)),
            (None, _) => grouped(&digits),
        }
    }

    /// Whether it is a fraction that is shown as one, or a number of points.
    pub fn is_percent(&self) -> bool {
        self.kind == FormatKind::Percent || self.unit.as_deref() == Some("%")
    }

    /// An integer or a decimal may have more digits than a float keeps.
    fn exactly(&self, value: &Value, decimals: usize) -> Option<String> {
        let factor = if self.kind == FormatKind::Percent { 100 } else { 1 };
        let scale = Decimal::try_from(self.scale.unwrap_or(1.0)).ok()?;
        let number = value.exact()?.checked_div(scale)?.checked_mul(factor.into())?;
        let number =
            number.round_dp_with_strategy(decimals as u32, MidpointAwayFromZero).normalize();
        let point = if number.scale() == 0 && decimals > 0 { "." } else { "" };
        Some(format!("{number}{point}{}", "0".repeat(decimals - number.scale() as usize)))
    }

    fn usual_decimals(&self, number: f64) -> usize {
        match self.kind {
            FormatKind::Integer | FormatKind::Number if number.fract() == 0.0 => 0,
            // A small number keeps two digits of its own, so that it does not show as zero.
            _ if number != 0.0 && number.abs() < 0.01 => {
                (1.0 - number.abs().log10().floor()).min(12.0) as usize
            }
            _ => 2,
        }
    }
}

/// Rounds a half away from zero, as people do: 2.675 is stored as 2.67499… but shows as 2.68.
fn rounded(number: f64, decimals: usize) -> String {
    let nudged = number * (1.0 + 4.0 * f64::EPSILON);
    format!("{nudged:.decimals$}")
}

fn grouped(digits: &str) -> String {
    let whole_end = digits.find('.').unwrap_or(digits.len());
    let mut text = String::new();
    for (at, character) in digits.char_indices() {
        let follows_digit = text.ends_with(|last: char| last.is_ascii_digit());
        if at < whole_end && (whole_end - at).is_multiple_of(3) && follows_digit {
            text.push(',');
        }
        text.push(character);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_numbers_as_people_read_them() {
        let show = |kind: FormatKind, number| Format::from(kind).show(&Value::Real(number));
        assert_eq!(show(FormatKind::Amount, 1204.5), "1,204.50");
        assert_eq!(show(FormatKind::Amount, -123_456.0), "-123,456.00");
        assert_eq!(show(FormatKind::Amount, 2.675), "2.68");
        assert_eq!(show(FormatKind::Percent, 0.1234), "12.34%");
        assert_eq!(show(FormatKind::Number, 0.00042), "0.00042");
        assert_eq!(show(FormatKind::Number, 7.0), "7");
        let exact = Format::from(FormatKind::Integer).show(&Value::Integer(9_007_199_254_740_993));
        assert_eq!(exact, "9,007,199,254,740,993");
        let scaled = Format {
            kind: FormatKind::Amount,
            unit: Some("万元".into()),
            scale: Some(10_000.0),
            decimals: Some(1),
        };
        assert_eq!(scaled.show(&Value::Integer(1_234_567)), "123.5 万元");
    }
}
