//! "FY2024", "fiscal Q2", 上财年: the periods of a fiscal calendar, declined where there is none.

use super::calendar::Unit;
use super::cursor::{Cursor, Read};
use super::period::{Part, Period};
use super::{Fiscal, PeriodError, frames, parts, relative, words};

const YEAR: &str =
    "fiscal year|fiscal years|financial year|financial years|fy|财年|财政年度|财务年度|会计年度";
const QUARTER: &str =
    "fiscal quarter|fiscal quarters|financial quarter|financial quarters|fq|财季|财政季度|财务季度";

pub(super) fn periods(at: Cursor<'_>) -> Vec<Read<'_, Period>> {
    let Some(fiscal) = at.fiscal else { return declined(at).into_iter().collect() };
    [numbered_year, numbered_part, shifted, counted]
        .into_iter()
        .filter_map(|rule| rule(at, fiscal))
        .map(|(period, end)| (Period { fiscal: Some(fiscal), ..period }, end))
        .collect()
}

pub(super) fn unit(at: Cursor<'_>) -> Option<Read<'_, Unit>> {
    at.skip("个").skip("full|complete").choose(&[(YEAR, Unit::Year), (QUARTER, Unit::Quarter)])
}

/// The period under way, and the position after "fiscal year to date" or the like.
pub(super) fn to_date(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let short = [("fytd|fiscal ytd|fy ytd", Unit::Year), ("fqtd|fiscal qtd", Unit::Quarter)];
    let (unit, end) = at.choose(&short).or_else(|| {
        let (unit, next) = unit(at)?;
        Some((unit, next.skip("-").eat("to date|so far|至今|迄今|以来")?))
    })?;
    Some((around(at.fiscal?, unit, at, 0), end))
}

fn around(fiscal: Fiscal, unit: Unit, at: Cursor<'_>, offset: i32) -> Period {
    let period = Period::fixed(fiscal.around(unit, at.today, offset), Some(unit));
    Period { fiscal: Some(fiscal), ..period }
}

/// "FY24", "fiscal 2024", "FY2023/24", 2024财年.
fn numbered_year(at: Cursor<'_>, fiscal: Fiscal) -> Option<Read<'_, Period>> {
    let lead = at.eat(YEAR).or_else(|| at.eat("fiscal"));
    let number = |at| frames::long_year(at).or_else(|| frames::short_year(at));
    let (first, next) = number(lead.map_or(at, |lead| lead.skip("-|'")))?;
    let second = next.eat_glued("-|/").and_then(number);
    let (period, next) =
        match second.filter(|(year, _)| *year == first + 1 && fiscal.first_month > 1) {
            Some((_, next)) => {
                let named = first + i32::from(fiscal.months_ahead() > 0);
                (Period::starting(Unit::Year, named), next)
            }
            None => (Period::starting(Unit::Year, first), next),
        };
    let end = if lead.is_some() { next } else { next.skip("年").eat(YEAR)? };
    // "The last 10 fiscal years" counts them.
    (lead.is_some() || !end.follows("years")).then(|| (period.in_calendar(Some(fiscal)), end))
}

/// "Fiscal Q2", "the second fiscal quarter", 第二财季.
fn numbered_part(at: Cursor<'_>, _: Fiscal) -> Option<Read<'_, Period>> {
    let quarter = |(number, end)| (Part::Numbered(Unit::Quarter, number), end);
    let named = at.eat("fiscal|fy").and_then(parts::recurring);
    let short = || at.eat("fq")?.integer().map(quarter);
    let ordinal = || {
        let (number, next) = words::ordinal(at)?;
        Some(quarter((number, next.skip("个").eat(QUARTER)?)))
    };
    let (part, end) = named.or_else(short).or_else(ordinal)?;
    let is_fiscal = matches!(part, Part::Numbered(Unit::Quarter | Unit::Half, _));
    is_fiscal.then(|| (Period::floating(part), end))
}

/// "Last fiscal year", 本财季, and the "fiscal year" of "since the start of the fiscal year".
fn shifted(at: Cursor<'_>, fiscal: Fiscal) -> Option<Read<'_, Period>> {
    let current =
        || at.previous().filter(|the| the.sees("the") && the.follows("of")).map(|_| (0, at));
    let (offset, next) = relative::shift(at).or_else(current)?;
    let (unit, end) = unit(next.skip("一")).filter(|(_, end)| !end.follows("years|quarters"))?;
    Some((around(fiscal, unit, at, offset), end))
}

/// "The last 3 fiscal years" are complete ones. "2 fiscal quarters ago" is one of them.
fn counted(at: Cursor<'_>, fiscal: Fiscal) -> Option<Read<'_, Period>> {
    let lead = at.eat(relative::LOOKS_BACK);
    let (count, next) = lead.unwrap_or(at).count()?;
    let (unit, end) = unit(next)?;
    if lead.is_none() {
        return Some((around(fiscal, unit, at, -count), end.eat("ago")?));
    }
    let span = fiscal.around(unit, at.today, -count).and_then(|first| unit.run(first.start, count));
    Some((Period::fixed(span, (count == 1).then_some(unit)), end))
}

fn declined(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let lead = relative::shift(at).or_else(|| frames::long_year(at)).or_else(|| at.digits(2, 2));
    let start = lead.map_or(at, |(_, next)| next.skip("个|一|年"));
    let next = unit(start).map(|(_, next)| next).or_else(|| start.eat("fiscal|fytd|fqtd"))?;
    let next = words::unit(next).map_or(next, |(_, next)| next);
    let end = next.skip("'").digits(1, 4).map_or(next, |(_, end)| end);
    Some((Period::refused(PeriodError::Fiscal), end))
}
