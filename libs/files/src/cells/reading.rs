//! Chooses the one reading of a column, or says why there are two.

use std::ops::RangeInclusive;

use datafusion::arrow::datatypes::{DataType, TimeUnit};

use super::number::PERCENT;
use super::survey::{Numbers, Witness};
use super::{DateOrder, DecimalMark, Survey};
use crate::Options;

/// Longer whole numbers are ids, whose digits a spreadsheet or a script would round.
pub const INTEGER_DIGITS: i32 = 15;
/// A decimal of up to this many digits is stored in 64 bits.
const NARROW: u8 = 18;
const EXACT_DIGITS: i32 = 28;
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

/// What decides a column whose own cells fit several readings.
pub struct Conventions {
    given_order: Option<DateOrder>,
    given_mark: Option<DecimalMark>,
    order: Option<DateOrder>,
    mark: Option<DecimalMark>,
    delimiter: u8,
}

impl Reading {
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

impl Conventions {
    /// The options, else what all the columns that leave no choice agree on.
    pub fn of(columns: &[Survey], options: &Options, delimiter: u8) -> Self {
        let filled = || columns.iter().filter(|column| column.filled > 0);
        let orders = filled().filter_map(|column| sole(orders(column)));
        let marks = filled().filter_map(|column| sole(marks(column)));
        Self {
            given_order: options.dates,
            given_mark: options.decimal,
            order: sole(orders.collect()),
            mark: sole(marks.collect()),
            delimiter,
        }
    }

    pub fn judge(&self, name: &str, column: &Survey) -> Verdict {
        let verdict = self.by_values(name, column);
        let Some(Witness { place, .. }) = &column.uncalculated else { return verdict };
        let any_number =
            Reading::Number { mark: DecimalMark::Point, sign: "", shift: 0, size: Size::Float };
        let doubt = format!(
            "The column `{name}` has formulas that were saved without their results, as in {place}. Open the workbook in a spreadsheet program and save it again."
        );
        let reading = if column.filled == 0 { any_number } else { verdict.reading };
        Verdict { doubt: Some(doubt), is_tentative: true, ..certain(reading) }
    }

    fn by_values(&self, name: &str, column: &Survey) -> Verdict {
        if column.filled == 0 {
            let reading = if column.has_marks { Reading::Text } else { Reading::Empty };
            return Verdict { is_tentative: column.has_marks, ..certain(reading) };
        }
        if !column.not_truths {
            return certain(Reading::Truth);
        }
        (self.dates(name, column).or_else(|| self.numbers(name, column)))
            .unwrap_or_else(|| Verdict { stray: stray(column), ..certain(Reading::Text) })
    }

    fn dates(&self, name: &str, column: &Survey) -> Option<Verdict> {
        let (fitting, dates) = (orders(column), &column.dates);
        let fits = |order: usize| !dates.misfits[order % 3];
        let two_days = (0..3).filter(|&it| fits(it) && fits(it + 1));
        let two_days = two_days.filter_map(|it| dates.two_days[it].as_ref()).next();
        let chosen =
            [self.given_order, self.order].into_iter().flatten().find(|it| fitting.contains(it));
        let order = chosen.or(fitting.first().copied())?;
        let doubt = two_days.filter(|_| chosen.is_none()).map(|Witness { place, .. }| {
            let options: Vec<_> = fitting.iter().map(|it| format!("`?dates={}`", it.name())).collect();
            format!(
                "Day and month are ambiguous in the column `{name}`: the date in {place} can be read in more than one way, as 03/04/2024 can, and no other date settles it. Add {} to the end of the path.",
                options.join(" or ")
            )
        });
        let reading = Reading::Date { order, has_time: dates.has_time, has_zone: dates.has_zone };
        let is_tentative = two_days.is_some() && chosen.is_none();
        Some(Verdict { doubt, is_tentative, ..certain(reading) })
    }

    fn numbers(&self, name: &str, column: &Survey) -> Option<Verdict> {
        let fitting = marks(column);
        let chosen = self.given_mark.or(self.mark).filter(|it| fitting.contains(it));
        let two_numbers = column.two_numbers.as_ref().filter(|_| fitting.len() > 1);
        let mark = chosen.or(fitting.first().copied())?;
        let is_open = |it: &&Witness| chosen.is_none() && !self.suggests_point(&it.cell);
        let doubt = two_numbers.filter(is_open).map(|Witness { place, .. }| format!(
            "The decimal mark is ambiguous in the column `{name}`: the number in {place} may have decimals or thousands, as 1.234 may, and no other number settles it. Add `?decimal=point` or `?decimal=comma` to the end of the path."
        ));
        let numbers = &column.numbers[mark as usize];
        let sign = numbers.signs.iter().copied().max().unwrap_or_default();
        let shift = if sign == PERCENT && super::names_percent(name) { 2 } else { 0 };
        let reading = match size(numbers, shift) {
            None => Reading::Text,
            Some(Size::Integer) if sign.is_empty() && are_serials(name, numbers) => Reading::Serial,
            Some(size) => Reading::Number { mark, sign, shift, size },
        };
        let is_tentative = two_numbers.is_some() && chosen.is_none();
        Some(Verdict { doubt, is_tentative, ..certain(reading) })
    }

    /// Where commas mark decimals, spreadsheets put semicolons between the fields.
    fn suggests_point(&self, cell: &str) -> bool {
        self.delimiter == b',' || self.delimiter != b';' && cell.contains('.')
    }
}

fn certain(reading: Reading) -> Verdict {
    Verdict { reading, doubt: None, stray: None, is_tentative: false }
}

fn orders(column: &Survey) -> Vec<DateOrder> {
    let fits = |order: &DateOrder| column.dates.fit() && !column.dates.misfits[*order as usize];
    DateOrder::ALL.into_iter().filter(fits).collect()
}

fn marks(column: &Survey) -> Vec<DecimalMark> {
    DecimalMark::ALL.into_iter().filter(|mark| column.numbers[*mark as usize].fit()).collect()
}

fn sole<T: Copy + PartialEq>(all: Vec<T>) -> Option<T> {
    all.first().copied().filter(|first| all.iter().all(|it| it == first))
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
