//! Dates and months that are written in digits alone.

use super::calendar::Unit;
use super::cursor::{Cursor, Read};
use super::frames::short_year;
use super::period::{Part, Period, Standing};

pub(super) fn dates(at: Cursor<'_>) -> impl Iterator<Item = Read<'_, Period>> {
    [year_first(at), year_last(at), month_and_year(at), compact(at)].into_iter().flatten()
}

/// 2024-03-05, 2024 03 05 and 2024-03.
fn year_first(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let (year, next) = at.digits(4, 4).filter(|(year, _)| *year >= 1000)?;
    let Some((mark, next)) = separator(next) else {
        let (month, next) = next.digits(2, 2)?;
        let (day, end) = next.digits(2, 2)?;
        return looks_like_date(year, month, day).then(|| (date(year, month, day), end));
    };
    let (month, next) = next.digits(1, 2)?;
    if let Some((day, end)) = next.eat_glued(mark).and_then(|next| next.digits(1, 2)) {
        return Some((date(year, month, day), end.skip("日|号")));
    }
    let decimal = mark == ".";
    let standing = if decimal { Standing::MaybeQuantity } else { Standing::Certain };
    (is_recent(year) && (!decimal || (1..=12).contains(&month)))
        .then(|| (month_of(year, month).with_standing(standing), next.skip("月")))
}

/// 3/5/2024, 13.5.2024, 3/5/24 and 3/5. The month comes first unless that is impossible.
fn year_last(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let (first, next) = at.digits(1, 2)?;
    let (mark, next) = separator(next)?;
    let (second, next) = next.digits(1, 2)?;
    let (month, day) = if first > 12 { (second, first) } else { (first, second) };
    let Some(next) = next.eat_glued(mark) else {
        let period = Period::floating(Part::Numbered(Unit::Month, month))
            .narrowed(Part::Numbered(Unit::Day, day))
            .with_standing(Standing::MaybeQuantity);
        return (mark == "/" && month <= 12 && day <= 31).then_some((period, next));
    };
    // With dashes or points, two digits at the front are as likely to be the year.
    let (year, end) = next.digits(4, 4).or_else(|| short_year(next).filter(|_| mark == "/"))?;
    Some((date(year, month, day), end))
}

/// 3/2024 and 12-2024.
fn month_and_year(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let (month, next) = at.digits(1, 2)?;
    let (year, end) = next.eat_glued("/|-")?.digits(4, 4)?;
    (is_recent(year) && month <= 12).then(|| (month_of(year, month), end))
}

/// 20240305 and 202403.
fn compact(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let (period, end) = if let Some((number, end)) = at.digits(8, 8) {
        let (year, month, day) = (number / 10_000, number / 100 % 100, number % 100);
        (looks_like_date(year, month, day).then(|| date(year, month, day))?, end)
    } else {
        let (number, end) = at.digits(6, 6)?;
        let (year, month) = (number / 100, number % 100);
        (looks_like_date(year, month, 1).then(|| month_of(year, month))?, end)
    };
    Some((period.with_standing(Standing::MaybeQuantity), end))
}

fn separator(at: Cursor<'_>) -> Option<Read<'_, &str>> {
    // A point with a space after it ends a sentence.
    let end = at.eat("-|/").or_else(|| at.eat_glued(".").filter(|end| end.glued()))?;
    Some((at.text(), end))
}

fn is_recent(year: i32) -> bool {
    (1900..=2099).contains(&year)
}

fn looks_like_date(year: i32, month: i32, day: i32) -> bool {
    is_recent(year) && (1..=12).contains(&month) && (1..=31).contains(&day)
}

fn month_of(year: i32, month: i32) -> Period {
    Period::starting(Unit::Year, year).narrowed(Part::Numbered(Unit::Month, month))
}

fn date(year: i32, month: i32, day: i32) -> Period {
    month_of(year, month).narrowed(Part::Numbered(Unit::Day, day))
}
