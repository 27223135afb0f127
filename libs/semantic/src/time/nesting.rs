//! Joins frames and parts into one period. Chinese goes from the large to the small (去年3月5日),
//! English mostly the other way ("the 5th of March last year"), and "March 5, 2024" does both.

use super::PeriodError::Vague;
use super::calendar::Unit;
use super::cursor::{Cursor, Read};
use super::period::{Part, Period, Standing};
use super::{fiscal_periods, frames, numeric, parts, relative, words};
use crate::text::TokenKind;

/// As deep as "Tuesday, the 5th of March, 2024". The limit keeps a long row of numbers cheap.
const MAX_CONTAINERS: usize = 3;

/// Every period that starts here and has a place on the calendar, fragments included.
pub(super) fn periods(at: Cursor<'_>) -> Vec<Read<'_, Period>> {
    let at = at.skip("the").skip("all of|whole of|entire|whole|整个");
    let mut found = nested(at, MAX_CONTAINERS);
    found.retain(|(period, _)| period.can_be_placed());
    let whole = found.iter().filter_map(|(period, next)| {
        let end = match period.unit? {
            Unit::Year => next.eat("全年|整年|一整年|一年|全年度|full year"),
            Unit::Month => next.eat("全月|整月|一整月|整个月|一整个月"),
            Unit::Week => next.eat("整周|一整周"),
            Unit::Day => next.eat("全天|当天|当日|一整天|那天|这天"),
            _ => None,
        };
        Some((period.clone(), end?))
    });
    found.extend(whole.collect::<Vec<_>>());
    found
}

fn nested(at: Cursor<'_>, containers: usize) -> Vec<Read<'_, Period>> {
    let at = at.skip("the");
    if at.token().is_none() {
        return Vec::new();
    }
    let mut found: Vec<_> = frames::frames(at)
        .chain(fiscal_periods::periods(at))
        .chain(relative::periods(at))
        .chain(numeric::dates(at))
        .chain(parts::floating(at))
        .chain(first_three_quarters(at))
        .collect();
    // Each narrowing is to a smaller unit, or to the weekday that ends a date, so this ends.
    let mut index = 0;
    while let Some((outer, next)) = found.get(index).cloned() {
        found.extend(narrowings(&outer, next));
        index += 1;
    }
    for index in (0..found.len()).filter(|_| containers > 0) {
        let (inner, next) = found[index].clone();
        if inner.frame.is_none() {
            found.extend(placings(&inner, next, containers - 1));
        }
    }
    found
}

/// `outer` with a part that follows it.
fn narrowings<'a>(outer: &Period, at: Cursor<'a>) -> Vec<Read<'a, Period>> {
    let ends_with_weekday =
        matches!(outer.parts.last(), Some(Part::Weekday(_) | Part::Nth(Unit::Day, _)));
    if ends_with_weekday || outer.standing == Standing::Fragment {
        return Vec::new();
    }
    let start = match outer.unit {
        Some(Unit::Day) => at.skip(",|("),
        Some(Unit::Month) => at.skip("的|-|/|the"),
        _ => at.skip("的|-|/|'s"),
    };
    let narrow = |(inner, end): Read<'a, Period>| {
        // English puts "the last ten days" before what they are of, so here they stand alone.
        if inner.cycle().is_none() && !start.is(TokenKind::Han) {
            return None;
        }
        let mut period = outer.holding(&inner)?;
        let day = inner.unit == Some(Unit::Day);
        if inner.standing == Standing::Fragment && !day && end.sees(words::TO) {
            period.standing = Standing::Fragment;
        }
        // "Mar-24" is how spreadsheets write March 2024.
        let spreadsheet =
            day && outer.frame.is_none() && at.sees("-") && start.digits(2, 2).is_some();
        if spreadsheet && !end.sees("-") {
            period = Period::refused(Vague);
        }
        Some((period, if at.sees("(") { end.eat(")")? } else { end }))
    };
    parts::floating(start).chain(fiscal_periods::periods(start)).filter_map(narrow).collect()
}

/// `inner` within a period that follows it.
fn placings<'a>(inner: &Period, at: Cursor<'a>, containers: usize) -> Vec<Read<'a, Period>> {
    let linked = at.eat("of|in");
    let start = linked.unwrap_or_else(|| at.skip(",|-|/"));
    // 3月 2024年 lists two periods, and "first 5 in March" is no date.
    let day_in = at.sees("in") && matches!(inner.parts[..], [Part::Numbered(Unit::Day, _)]);
    let chinese = at.previous().is_some_and(|last| last.is(TokenKind::Han));
    let numeral_month = start.integer().is_some() && inner.cycle() == Some(Unit::Month);
    if chinese || day_in || numeral_month || (linked.is_none() && inner.cycle().is_none()) {
        return Vec::new();
    }
    let mut outers = nested(start, containers);
    if let Some(next) = linked.and_then(|next| next.eat("the"))
        && let Some((unit, end)) = words::unit(next)
    {
        outers.push((Period::around(unit, at.today, 0), end));
    }
    // 5-Mar-24 and 2Q24.
    let dashed_date = inner.unit == Some(Unit::Day) && at.eat_glued("-|/").is_some();
    let dashed_month = inner.unit == Some(Unit::Month)
        && at.eat_glued("-|/").is_some()
        && at.previous().is_some_and(|month| month.glued() && month.follows("-|/"));
    if ((dashed_date && at.previous().is_some_and(|day| day.follows("-|/")))
        || dashed_month
        || at.follows("q"))
        && let Some((year, end)) = frames::short_year(start)
    {
        outers.push((Period::starting(Unit::Year, year), end));
    }
    let usable =
        |outer: &Period| outer.standing != Standing::Fragment && !is_dashed_day(outer, start);
    outers
        .into_iter()
        .filter(|(outer, _)| usable(outer))
        .filter_map(|(outer, end)| Some((outer.holding(inner)?, end)))
        .collect()
}

/// Whether this is the "Mar-24" of "5-Mar-24", which is not in doubt after a day.
fn is_dashed_day(period: &Period, at: Cursor<'_>) -> bool {
    period.frame == Some(Err(Vague)) && words::month_name(at).is_some()
}

/// In reports 前三季度 is always January to September, whereas 前三个月 may be the top or the last three.
fn first_three_quarters(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let end = at.eat("前三季度|前3季度")?;
    Some((Period::around(Unit::Year, at.today, 0).narrowed(Part::First(Unit::Quarter, 3)), end))
}
