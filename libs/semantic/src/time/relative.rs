//! Periods that are counted from today.

use super::PeriodError::{self, Future, TimeOfDay, Vague};
use super::calendar::{Span, Unit};
use super::cursor::{Cursor, Read};
use super::period::{Part, Period};
use super::{parts, words};
use crate::text::TokenKind;

/// A length of time, or the reason why it cannot be counted in days.
type Length = Result<(i32, Unit), PeriodError>;

pub(super) const LOOKS_BACK: &str = "last|previous|prior|past|this past|preceding|trailing|rolling|\
    recent|most recent|近|最近|最近的|最近这|过去|过去的";
const CLOCK_UNITS: &str = "hour|hours|hr|hrs|minute|minutes|min|mins|seconds|小时|个小时|分钟|秒";

pub(super) fn periods(at: Cursor<'_>) -> impl Iterator<Item = Read<'_, Period>> {
    [by_name(at), shifted_unit(at), shifted_part(at), trailing(at), ago(at), beside_a_day(at)]
        .into_iter()
        .flatten()
}

/// How many units "this", "last" or 上上 move from the current one.
pub(super) fn shift(at: Cursor<'_>) -> Option<Read<'_, i32>> {
    at.choose(&[
        ("this|current|present|本|这|当|当前", 0),
        ("last|previous|prior|preceding|this past|上", -1),
        ("上上", -2),
        ("上上上", -3),
        ("next|coming|upcoming|this coming|下", 1),
        ("下下", 2),
    ])
}

fn by_name(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let ((unit, offset), end) = at.choose(&[
        ("today|今天|今日|本日", (Unit::Day, 0)),
        ("yesterday|昨天|昨日", (Unit::Day, -1)),
        ("day before yesterday|前天|前日", (Unit::Day, -2)),
        ("大前天", (Unit::Day, -3)),
        ("tomorrow|明天|明日", (Unit::Day, 1)),
        ("day after tomorrow|后天", (Unit::Day, 2)),
        ("week before last", (Unit::Week, -2)),
        ("month before last", (Unit::Month, -2)),
        ("quarter before last", (Unit::Quarter, -2)),
        ("今年|今年度", (Unit::Year, 0)),
        ("去年|去年度", (Unit::Year, -1)),
        ("year before last|前年", (Unit::Year, -2)),
        ("大前年", (Unit::Year, -3)),
        ("明年", (Unit::Year, 1)),
        ("后年", (Unit::Year, 2)),
    ])?;
    // In "by month before last year" the "last" belongs to the year.
    let taken = end.follows("last") && words::unit(end).is_some();
    (!taken).then(|| (Period::around(unit, at.today, offset), end))
}

/// "Last month", 本季度.
fn shifted_unit(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let (offset, next) = shift(at)?;
    let (unit, end) = words::unit(next.skip("一"))?;
    // 当天 and 当年 point at a time that was mentioned, not at the present one.
    let points_back = at.sees("当天|当日|当年|这天|这一天|这一年|这年");
    let period =
        if points_back { Period::refused(Vague) } else { Period::around(unit, at.today, offset) };
    Some((period, end))
}

/// "This September", "last Friday", 上周三.
fn shifted_part(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let (offset, next) = shift(at)?;
    let (part, end) = parts::recurring(next.skip("个"))?;
    let floating = Period::floating(part);
    let cycle = floating.cycle()?;
    let chinese = at.is(TokenKind::Han);
    if chinese && cycle != Unit::Week {
        return None;
    }
    // On a Friday, "last Monday" may be this week's or last week's, whereas 上周一 names its week.
    let over = floating.span_near(at.today, 0).is_ok_and(|span| span.end <= at.today);
    let frame = match offset {
        -1 if over && at.sees("this past") => Period::around(cycle, at.today, 0),
        -1 if over && !chinese => Period::refused(Vague),
        1 if !chinese => Period::refused(Future),
        _ => Period::around(cycle, at.today, offset),
    };
    Some((frame.narrowed(part), end))
}

/// "The last 3 months", 近半年, 7天内: complete units before the current one.
fn trailing(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let (length, end) = if let Some(end) = at.eat("ttm|ltm") {
        (Ok((12, Unit::Month)), end)
    } else if let Some(next) = at.eat("next|coming|upcoming|未来|接下来|接下来的|今后") {
        (Err(Future), length(next)?.1)
    } else if let Some(next) = at.eat(LOOKS_BACK) {
        let (length, end) = length(next.skip("-")).or_else(|| implied_length(at, next))?;
        (length, end.skip("内|以内|之内|来|以来"))
    } else {
        let (length, next) = length(at).filter(|(_, next)| !is_calendar_name(at, *next))?;
        // 7天内 alone is as often a delay ("shipped within 7 days") as a period.
        (length, next.eat("来|以来")?)
    };
    let period = length.map_or_else(Period::refused, |(count, unit)| {
        let span = unit.around(at.today, -count).and_then(|first| unit.run(first.start, count));
        Period::fixed(span, (count == 1).then_some(unit))
    });
    Some((period, end))
}

/// The length of "past month", "recent months" or "last hour", which give no count.
fn implied_length<'a>(lead: Cursor<'a>, at: Cursor<'a>) -> Option<Read<'a, Length>> {
    if let Some(end) = at.eat(CLOCK_UNITS) {
        return Some((Err(TimeOfDay), end));
    }
    let (unit, end) = words::unit(at).filter(|_| at.is(TokenKind::Word))?;
    let plural = end.previous()?.text().ends_with('s');
    if plural {
        Some((Err(Vague), end))
    } else {
        (!lead.sees("rolling")).then_some((Ok((1, unit)), end))
    }
}

/// "3 months ago" is that calendar month. With days added, as in "2 weeks and 2 days ago", it is a day.
fn ago(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let (first, next) = length(at).filter(|(_, next)| !is_calendar_name(at, *next))?;
    let second = length(next.skip("and|,|零|又"));
    let next = second.as_ref().map_or(next, |(_, next)| *next);
    if let Some(end) = next.eat("之前|以前") {
        // 三天以前 is either that day or all the time before it.
        return Some((Period::refused(Vague), end));
    }
    let end = next.eat("ago|back|前").filter(|end| !(next.sees("前") && end.count().is_some()))?;
    let period = match (first, second.map(|(length, _)| length)) {
        (Err(error), _) | (_, Some(Err(error))) => Period::refused(error),
        (Ok((count, unit)), None) => Period::around(unit, at.today, -count),
        (Ok((count, unit)), Some(Ok((extra, smaller)))) => {
            let span = unit.add(at.today, -count).and_then(|day| smaller.around(day, -extra));
            Period::fixed(span, Some(smaller))
        }
    };
    Some((period, end))
}

/// "Two days before yesterday".
fn beside_a_day(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let (Ok((count, Unit::Day)), next) = length(at)? else { return None };
    let (direction, next) = next.choose(&[("before", -1), ("after|from", 1)])?;
    let (anchor, end) = by_name(next).filter(|(anchor, _)| anchor.unit == Some(Unit::Day))?;
    let Span { start, .. } = anchor.span(at.today).ok()?;
    // "The 7 days before today" are all of them.
    let period = if at.follows("the") {
        Period::refused(Vague)
    } else {
        Period::around(Unit::Day, start, direction * count)
    };
    Some((period, end))
}

fn length(at: Cursor<'_>) -> Option<Read<'_, Length>> {
    if let Some(end) = at.eat("半年|half year|half a year") {
        return Some((Ok((6, Unit::Month)), end));
    }
    if let Some(end) = at.eat("fortnight|a fortnight") {
        return Some((Ok((2, Unit::Week)), end));
    }
    let indefinite = "few|a few|several|couple|couple of|a couple of|几|数|好几|十几|两三|一两|半";
    let (count, next) = match at.eat(indefinite) {
        Some(next) => (Err(Vague), next),
        None => {
            let (count, next) = at.count().or_else(|| Some((1, at.eat("a|an")?)))?;
            (Ok(count), next.eat_glued("-").unwrap_or(next))
        }
    };
    if let Some(end) = next.eat(CLOCK_UNITS) {
        return Some((Err(TimeOfDay), end));
    }
    let (unit, end) = words::unit(next).or_else(|| Some((Unit::Day, next.eat_glued("d")?)))?;
    if let Some(end) = end.eat("半") {
        return Some((Err(Vague), end));
    }
    Some((count.map(|count| (count, unit)), end))
}

/// With nothing in front, 3月, 三季度 and 2023年 are names and not lengths.
fn is_calendar_name(at: Cursor<'_>, end: Cursor<'_>) -> bool {
    let named = |(part, _)| matches!(part, Part::Numbered(Unit::Month | Unit::Quarter, _));
    let year = at.text().starts_with('0') || at.count().is_some_and(|(count, _)| count >= 1000);
    parts::recurring(at).is_some_and(named) || (year && end.follows("年|度"))
}
