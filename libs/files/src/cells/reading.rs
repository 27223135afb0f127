//! Chooses the type of a column.

use std::ops::RangeInclusive;

use datafusion::arrow::datatypes::{DataType, TimeUnit};

use super::number::PERCENT;
use super::survey::{Numbers, Witness};
use super::{DateOrder, DecimalMark, Spelling, Survey};

/// Longer whole numbers are ids, whose digits a spreadsheet or a script would round.
pub const INTEGER_DIGITS: i32 = 15;
/// A decimal of up to this many digits is stored in 64 bits.
const NARROW: u8 = 18;
const EXACT_DIGITS: i32 = 28;
/// The last word of the name of a column that identifies, and measures nothing.
const CODES: [&str; 14] = [
    "id", "no", "code", "key", "ref", "sku", "version", "section", "clause", "wbs", "号", "代码",
    "编码", "版本",
];
/// A spreadsheet's numbers for the days from 1970 to 2099.
pub const SERIALS: RangeInclusive<i32> = 25_569..=73_050;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Empty,
    Text,
    Truth,
    Number {
        mark: DecimalMark,
        sign: &'static str,
        /// The places by which the point moves to the right.
        shift: i32,
        size: Size,
    },
    Date {
        order: DateOrder,
        has_time: bool,
        has_zone: bool,
    },
    /// Days that lost their format, and show as a spreadsheet's count of them.
    Serial,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    Integer,
    Decimal { precision: u8, scale: i8 },
    Float,
}

pub struct Verdict {
    pub reading: Reading,
    /// Why the reading is only one of several, and what settles that.
    pub doubt: Option<String>,
    /// The cell that keeps a column of numbers from being one.
    pub stray: Option<String>,
    /// Nothing has settled it, so later cells may overturn it and still fit.
    pub is_tentative: bool,
}

impl Reading {
    /// The same type, from a file that writes it in this way.
    pub fn spelled(mut self, spelling: &Spelling) -> Self {
        match &mut self {
            Self::Number { mark, .. } => *mark = spelling.mark,
            Self::Date { order, .. } => *order = spelling.order,
            _ => {}
        }
        self
    }

    pub fn is_a_percent_as_a_fraction(self) -> bool {
        matches!(self, Self::Number { sign: PERCENT, shift: 0, .. })
    }

    pub fn data_type(self) -> DataType {
        match self {
            Self::Empty | Self::Text => DataType::Utf8,
            Self::Truth => DataType::Boolean,
            Self::Number { size: Size::Integer, .. } => DataType::Int64,
            Self::Number { size: Size::Decimal { precision, scale }, .. } => {
                DataType::Decimal128(precision, scale)
            }
            Self::Number { size: Size::Float, .. } => DataType::Float64,
            Self::Date { has_time: false, .. } | Self::Serial => DataType::Date32,
            Self::Date { has_zone, .. } => {
                DataType::Timestamp(TimeUnit::Microsecond, has_zone.then(|| "UTC".into()))
            }
        }
    }
}

impl Verdict {
    /// In the first spelling that fits.
    pub fn of(name: &str, column: &Survey) -> Self {
        let verdict = by_values(name, column);
        let Some(Witness { place, .. }) = &column.uncalculated else { return verdict };
        let any_number =
            Reading::Number { mark: DecimalMark::Point, sign: "", shift: 0, size: Size::Float };
        let doubt = format!(
            "The column `{name}` has formulas that were saved without their results, as in {place}. Open the workbook in a spreadsheet program and save it again."
        );
        let reading = if column.filled == 0 { any_number } else { verdict.reading };
        Self { doubt: Some(doubt), is_tentative: true, ..certain(reading) }
    }

    /// Takes on what one file leaves open about its cells.
    pub fn heed(&mut self, spelling: &Spelling) {
        if self.reading != Reading::Text {
            self.doubt = self.doubt.take().or(spelling.doubt.clone());
            self.is_tentative |= spelling.is_tentative;
        }
    }
}

fn by_values(name: &str, column: &Survey) -> Verdict {
    if column.filled == 0 {
        let reading = if column.has_marks { Reading::Text } else { Reading::Empty };
        return Verdict { is_tentative: column.has_marks, ..certain(reading) };
    }
    let (has_time, has_zone) = (column.dates.has_time, column.dates.has_zone);
    match (&column.orders()[..], &column.marks()[..]) {
        _ if !column.not_truths => certain(Reading::Truth),
        (&[order, ..], _) => certain(Reading::Date { order, has_time, has_zone }),
        (_, &[mark, ..]) => certain(numbers(name, &column.numbers[mark as usize], mark)),
        _ => Verdict { stray: stray(column), ..certain(Reading::Text) },
    }
}

fn numbers(name: &str, numbers: &Numbers, mark: DecimalMark) -> Reading {
    let sign = numbers.sign();
    let shift = if sign == PERCENT && super::names_percent(name) { 2 } else { 0 };
    match size(numbers, shift) {
        None => Reading::Text,
        // As ids, 1.1 and 1.10 are two.
        Some(_) if numbers.scale > 0 && sign.is_empty() && names_a_code(name) => Reading::Text,
        Some(Size::Integer) if sign.is_empty() && are_serials(name, numbers) => Reading::Serial,
        Some(size) => Reading::Number { mark, sign, shift, size },
    }
}

fn certain(reading: Reading) -> Verdict {
    Verdict { reading, doubt: None, stray: None, is_tentative: false }
}

fn size(numbers: &Numbers, shift: i32) -> Option<Size> {
    let scale = (numbers.scale - shift).max(0);
    let digits = numbers.whole_digits + shift + scale;
    // So many decimals in no more digits than a float has are a float's own noise.
    let is_float = scale > 9 && numbers.significant_digits <= 17 || digits > EXACT_DIGITS;
    match scale {
        0 if digits <= INTEGER_DIGITS => Some(Size::Integer),
        0 => numbers.has_exponent.then_some(Size::Float),
        _ if is_float => Some(Size::Float),
        _ => {
            let precision = if digits <= NARROW.into() { NARROW } else { EXACT_DIGITS as u8 };
            Some(Size::Decimal { precision, scale: scale as i8 })
        }
    }
}

fn names_a_code(name: &str) -> bool {
    let words = name.strip_suffix("Id").map_or_else(|| name.to_lowercase(), |_| "id".into());
    let last = words.split([' ', '_', '-', '.']).rfind(|it| !it.is_empty()).unwrap_or_default();
    CODES.contains(&last) || CODES.iter().any(|it| !it.is_ascii() && last.ends_with(it))
}

fn are_serials(name: &str, numbers: &Numbers) -> bool {
    let words = name.replace("Date", " date").to_lowercase();
    let words: Vec<_> = words.split([' ', '_', '-']).filter(|it| !it.is_empty()).collect();
    let is_named = words.ends_with(&["date"]) && !words.contains(&"to") || name.ends_with("日期");
    let is_serial = |number: f64| SERIALS.contains(&(number as i32));
    is_named && numbers.range.is_some_and(|(low, high)| is_serial(low) && is_serial(high))
}

fn stray(column: &Survey) -> Option<String> {
    let numbers = column.numbers.iter().min_by_key(|it| it.strays)?;
    let Some(Witness { cell, place }) = &numbers.first_stray else {
        let signs: Vec<_> =
            numbers.signs.iter().map(|it| if it.is_empty() { "no sign" } else { it }).collect();
        return Some(format!("it mixes {}", signs.join(" and ")));
    };
    let is_code = cell.bytes().all(|it| it.is_ascii_digit());
    (!is_code && numbers.count >= 2 * numbers.strays)
        .then(|| format!("{place} holds text that is no number"))
}
