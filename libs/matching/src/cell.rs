//! A value as any engine may give it, and the one form that all its spellings share.

use askgraph_semantic::storage::{Instant, TimeStorage};
use askgraph_semantic::table::{Decimal, Value};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

pub const MICROSECONDS_A_DAY: i64 = 86_400_000_000;
const MOST_DIGITS: usize = 38;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Null,
    /// Units, and how many of their digits are decimals.
    Number(i128, u8),
    Float(f64),
    Text(&'a str),
    /// Microseconds since 1970 on the local clock.
    Time(i64, Fold),
    /// Microseconds since 1970 in UTC.
    Instant(i64),
}

/// Which of the two it is, in the hour that a clock shows twice when it is put back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Untold,
    First,
    Second,
}

impl<'a> From<&'a Value> for Cell<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Integer(number) => Self::Number((*number).into(), 0),
            Value::Decimal(number) => Self::Number(number.mantissa(), number.scale() as u8),
            Value::Real(number) => Self::Float(*number),
            Value::Text(text) => Self::Text(text),
        }
    }
}

impl Cell<'_> {
    #[inline]
    pub fn day(since_1970: i32) -> Self {
        Self::local(i64::from(since_1970).saturating_mul(MICROSECONDS_A_DAY))
    }

    #[inline]
    pub fn local(microseconds: i64) -> Self {
        Self::Time(microseconds, Fold::Untold)
    }

    fn of_clock(time: DateTime) -> Option<Self> {
        Some(Self::local(Offset::UTC.to_timestamp(time).ok()?.as_microsecond()))
    }

    /// The decimal that a float stands for, unless its last digits may be the noise of arithmetic.
    #[inline]
    pub(crate) fn of_float(number: f64) -> Self {
        if number.abs() < 1e9 {
            for (scale, factor) in [(2, 1e2), (6, 1e6)] {
                let units = (number * factor + 0.5_f64.copysign(number)) as i64;
                if units as f64 / factor == number {
                    return Self::Number(units.into(), scale);
                }
            }
        }
        match Self::of_digits(&number.to_string()) {
            _ if !number.is_finite() => Self::Null,
            Some(Self::Number(units, scale))
                if units.abs() < 10_i128.pow(15) || number.abs() >= 1e11 =>
            {
                Self::Number(units, scale)
            }
            _ => Self::Float(number),
        }
    }

    /// From `12`, `-0.50` or `007`.
    #[inline]
    pub(crate) fn of_digits(text: &str) -> Option<Cell<'static>> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mut units, mut decimals, mut digits) = (0_i128, None::<u8>, 0);
        for byte in unsigned.bytes() {
            match (byte, decimals) {
                (b'0'..=b'9', _) if digits < MOST_DIGITS => {
                    (units, digits) = (units * 10 + i128::from(byte - b'0'), digits + 1);
                    decimals = decimals.map(|it| it + 1);
                }
                (b'.', None) => decimals = Some(0),
                _ => return None,
            }
        }
        let units = if text.starts_with('-') { -units } else { units };
        (digits > 0).then_some(Cell::Number(units, decimals.unwrap_or_default()))
    }

    /// From ISO text, with or without a time of day and an offset.
    #[inline]
    pub(crate) fn of_time(text: &str) -> Option<Cell<'static>> {
        let [_, _, _, _, b'-', _, _, b'-', _, _, rest @ ..] = text.as_bytes() else { return None };
        match rest {
            [] => Cell::of_clock(text.parse::<Date>().ok()?.into()),
            [b' ' | b'T', _, _, b':', clock @ ..]
                if clock.iter().any(|it| b"Zz+-".contains(it)) =>
            {
                Some(Cell::Instant(text.parse::<Timestamp>().ok()?.as_microsecond()))
            }
            [b' ' | b'T', _, _, b':', ..] => Cell::of_clock(text.parse().ok()?),
            _ => None,
        }
    }

    /// From `20240305` or a Unix time, in a column that is known to hold times.
    pub(crate) fn of_serial(self) -> Option<Cell<'static>> {
        let value = self.value();
        let value = value.to_string().parse().map_or(value, Value::Integer);
        match TimeStorage::of(&value)? {
            TimeStorage::Instant(unit @ (Instant::Seconds | Instant::Milliseconds), _) => {
                Some(Cell::Instant(unit.read(&value)?.as_microsecond()))
            }
            storage => Cell::of_clock(storage.day_of(&value)?.into()),
        }
    }

    #[inline]
    pub(crate) fn in_zone(microseconds: i64, zone: &TimeZone) -> Self {
        let Ok(time) = Timestamp::from_microsecond(microseconds) else {
            return Self::local(microseconds);
        };
        let offset = zone.to_offset(time);
        let fold = match zone.to_ambiguous_timestamp(offset.to_datetime(time)).offset() {
            AmbiguousOffset::Fold { before, .. } if before == offset => Fold::First,
            AmbiguousOffset::Fold { .. } => Fold::Second,
            _ => Fold::Untold,
        };
        Self::Time(microseconds + i64::from(offset.seconds()) * 1_000_000, fold)
    }

    /// As an answer shows it.
    pub(crate) fn value(self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Float(number) => Value::real(number),
            Self::Text(text) => Value::Text(text.to_owned()),
            Self::Number(units, scale) => match (i64::try_from(units), scale) {
                (Ok(whole), 0) => Value::Integer(whole),
                _ => Decimal::try_from_i128_with_scale(units, scale.into())
                    .map_or_else(|_| Value::Text(long_number(units, scale.into())), Value::decimal),
            },
            Self::Time(microseconds, _) | Self::Instant(microseconds) => {
                let layout = if microseconds % MICROSECONDS_A_DAY == 0 { "%F" } else { "%F %T%.f" };
                Timestamp::from_microsecond(microseconds)
                    .map_or(Value::Integer(microseconds), |it| {
                        Value::Text(it.strftime(layout).to_string())
                    })
            }
        }
    }

    /// As arithmetic takes it, where a time is its seconds.
    pub(crate) fn operand(self) -> Value {
        match self {
            Self::Time(microseconds, _) => Value::decimal(Decimal::new(microseconds, 6)),
            Self::Text(text) => Self::of_digits(text).unwrap_or(self).value(),
            other => other.value(),
        }
    }
}

fn long_number(units: i128, scale: usize) -> String {
    let digits = format!("{:0width$}", units.unsigned_abs(), width = scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    let (sign, fraction) = (if units < 0 { "-" } else { "" }, fraction.trim_end_matches('0'));
    format!("{sign}{whole}{}{fraction}", if fraction.is_empty() { "" } else { "." })
}

/// Whether it is digits that a number would not keep, as in `007` and `+86`.
pub fn is_padded(text: &str) -> bool {
    matches!(text.as_bytes(), [b'+', ..] | [b'0', b'0'..=b'9', ..] | [b'-', b'0', b'0'..=b'9', ..])
}
