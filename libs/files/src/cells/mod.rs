//! What the text of one cell may mean, and which meaning fits a whole column.

mod builder;
mod conventions;
mod date;
mod number;
mod reading;
mod survey;

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

pub use builder::Builder;
pub use conventions::{Conventions, Spelling, Written};
pub use date::{DateOrder, MONTHS, Moment};
pub use number::{DecimalMark, Number};
pub use reading::{Reading, Size, Verdict};
pub use survey::{Survey, Tally};

/// Starts a cell that a workbook holds as a number, so that its point is never in doubt.
pub const STORED_NUMBER: char = '\u{1}';
/// Stands for a formula that was saved without its result.
pub const UNCALCULATED: &str = "\u{2}";

/// Among numbers or dates, these say that there is none. Among words they are words.
const MISSING: [&str; 17] = [
    "null", "none", "nil", "na", "n/a", "n.a.", "nan", "nat", "-", "--", "–", "—", "/", "?", ".",
    "unknown", "无",
];
const ERRORS: [&str; 10] = [
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
    "#DATA!",
];

/// Without the spaces and padding around it.
#[inline]
pub fn trimmed(cell: &str) -> &str {
    match cell.as_bytes() {
        [only] if only.is_ascii_graphic() => cell,
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        _ => cell.trim_matches(|it: char| it.is_whitespace() || matches!(it, '\0' | '\u{feff}')),
    }
}

pub fn is_error(cell: &str) -> bool {
    cell.starts_with('#') && ERRORS.contains(&cell)
}

/// No value, whatever the column holds.
#[inline]
pub fn is_null(cell: &str) -> bool {
    matches!(cell, "" | "NULL" | "\\N" | UNCALCULATED) || is_error(cell)
}

pub fn is_missing(cell: &str) -> bool {
    is_null(cell) || cell.len() <= 7 && MISSING.iter().any(|it| it.eq_ignore_ascii_case(cell))
}

/// Whether a column's name gives its unit as percent, so that `12%` is 12 there and not 0.12.
pub fn names_percent(name: &str) -> bool {
    let name = name.to_lowercase();
    ["%", "％", "pct", "percent"].iter().any(|word| name.contains(word))
}

pub fn truth(cell: &str) -> Option<bool> {
    [false, true].into_iter().find(|&it| cell.eq_ignore_ascii_case(["false", "true"][it as usize]))
}

/// The cell as text, written so that values which look alike are alike.
#[inline]
pub fn text(cell: &str) -> Cow<'_, str> {
    if cell.is_ascii() {
        // Excel keeps the zeros of `="007"`, so programs write codes that way.
        let code = cell.strip_prefix("=\"").and_then(|it| it.strip_suffix('"'));
        code.unwrap_or(cell.strip_prefix(STORED_NUMBER).unwrap_or(cell)).into()
    } else if is_nfc_quick(cell.chars()) == IsNormalized::Yes && !cell.contains('\u{a0}') {
        cell.into()
    } else {
        cell.nfc().map(|it| if it == '\u{a0}' { ' ' } else { it }).collect()
    }
}

/// Whether the cell is a number or a date under any convention.
pub fn is_typed(cell: &str) -> bool {
    DecimalMark::ALL.into_iter().any(|mark| Number::read(cell, mark).is_some()) || is_date(cell)
}

pub fn is_date(cell: &str) -> bool {
    Moment::read(cell).iter().any(Option::is_some)
}

pub fn is_word(cell: &str) -> bool {
    !is_missing(cell) && !is_typed(cell)
}
