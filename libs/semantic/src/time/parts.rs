//! The pieces of a larger period: "March", 第三季度, "the 5th", "the last ten days".

use super::calendar::Unit;
use super::cursor::{Cursor, Read};
use super::period::{Part, Period, Standing};
use super::words::{self, TO};
use crate::text::TokenKind;

/// Every part that starts here, as a floating period.
pub(super) fn floating(at: Cursor<'_>) -> impl Iterator<Item = Read<'_, Period>> {
    let named = recurring(at).map(|(part, end)| {
        // "Sun", "sat" and "wed" are words too, and "the first week" or "the second half" may be of anything.
        let doubtful = match part {
            Part::Weekday(_) => at.is(TokenKind::Word) && !at.text().ends_with("day"),
            Part::Numbered(Unit::Week, _) => at.is(TokenKind::Word) && words::ordinal(at).is_some(),
            Part::Weekend => true,
            _ => false,
        };
        (part, if doubtful { Standing::Fragment } else { Standing::Certain }, end)
    });
    let counted = counted(at).map(|(part, end)| (part, Standing::Certain, end));
    let elided = elided(at).map(|(part, end)| (part, Standing::Fragment, end));
    [named, counted, elided, day(at).filter(|_| elided.is_none())]
        .into_iter()
        .flatten()
        .map(|(part, standing, end)| (Period::floating(part).with_standing(standing), end))
}

/// A part that comes round every year or every week.
pub(super) fn recurring(at: Cursor<'_>) -> Option<Read<'_, Part>> {
    if let Some((month, end)) = words::month_name(at.skip("month of")) {
        return Some((Part::Numbered(Unit::Month, month), end));
    }
    if let Some((weekday, end)) = words::weekday(at) {
        return Some((Part::Weekday(weekday), end));
    }
    let named = at.choose(&[
        ("上半年|前半年|上半年度", Part::Numbered(Unit::Half, 1)),
        ("下半年|后半年|下半年度", Part::Numbered(Unit::Half, 2)),
        ("首季|首季度", Part::Numbered(Unit::Quarter, 1)),
        ("元月|元月份", Part::Numbered(Unit::Month, 1)),
        ("weekend|周末", Part::Weekend),
    ]);
    if named.is_some() {
        return named;
    }
    let ((unit, number), end) = unit_then_number(at).or_else(|| number_then_unit(at))?;
    let limit = match unit {
        Unit::Half => 2,
        Unit::Quarter => 4,
        // 13月 is plainly meant as a month, and deserves to hear that there is none.
        _ => 53,
    };
    (number <= limit).then_some((Part::Numbered(unit, number), end))
}

/// "Q2", "H1", "week 12".
fn unit_then_number(at: Cursor<'_>) -> Option<Read<'_, (Unit, i32)>> {
    let (unit, next) = at.choose(&[
        ("q|quarter|qtr", Unit::Quarter),
        ("h", Unit::Half),
        ("w|wk|week|weeks|calendar week|week number", Unit::Week),
    ])?;
    let (number, end) = next.integer().filter(|_| next.glued() || at.text().len() > 1)?;
    Some(((unit, number), if unit == Unit::Quarter { end.skip("季度") } else { end }))
}

/// "Second quarter", "2Q", 3月, 第12周.
fn number_then_unit(at: Cursor<'_>) -> Option<Read<'_, (Unit, i32)>> {
    let (number, (unit, end)) = if let Some((number, next)) = words::ordinal(at) {
        let units = [
            ("quarter|qtr|calendar quarter|季度|季|个季度", Unit::Quarter),
            ("half", Unit::Half),
            ("week|周", Unit::Week),
        ];
        (number, next.skip("-").choose(&units)?)
    } else {
        let (number, next) = at.integer().filter(|_| !at.sees("两"))?;
        let units = [("月|月份", Unit::Month), ("季度|季|q", Unit::Quarter)];
        (number, next.choose(&units)?)
    };
    Some(((unit, number), end))
}

/// The first end of 1至3月 or "first to third quarter", which leaves its unit to the second.
fn elided(at: Cursor<'_>) -> Option<Read<'_, Part>> {
    let (number, end) = words::ordinal(at).or_else(|| at.integer())?;
    let other = end.eat(TO)?;
    let ((unit, _), _) = number_then_unit(other).or_else(|| {
        let (number, next) = other.integer().filter(|_| at.sees("第"))?;
        Some(((Unit::Week, number), next.eat("周")?))
    })?;
    Some((Part::Numbered(unit, number), end))
}

fn day(at: Cursor<'_>) -> Option<(Part, Standing, Cursor<'_>)> {
    let (number, next) = match words::ordinal(at) {
        Some(ordinal) if !at.sees("第") => ordinal,
        _ => at.integer().filter(|_| !at.is(TokenKind::Word))?,
    };
    let end = next.skip("日|号");
    // The number of 3月10大客户 or "March, 10 days" counts something else.
    let counts = end.at == next.at
        && (words::unit(next).is_some() && at.next().at == next.at && next.text().ends_with('s')
            || (next.is(TokenKind::Han) && !next.sees(TO) && !next.sees("的|之|以|和")));
    // 3号 is a date only before the words that follow dates: 3号店 is a shop.
    let alone = next.sees("号") && (end.token().is_none() || end.sees("的|以|之|起|到|至"));
    let standing = if alone { Standing::Certain } else { Standing::Fragment };
    (!counts && (number <= 31 || end.at > next.at)).then_some((
        Part::Numbered(Unit::Day, number),
        standing,
        end,
    ))
}

/// A part that is counted from one end of whatever holds it.
fn counted(at: Cursor<'_>) -> Option<Read<'_, Part>> {
    let thirds = [("上旬", 0), ("中旬", 1), ("下旬", 2)];
    if let Some((third, end)) = at.choose(&thirds) {
        return Some((Part::ThirdOfMonth(third), end));
    }
    let from_end = at.eat("last|final|最后|后");
    let ordinal = words::ordinal(at).or(from_end.map(|next| (-1, next.skip("一个"))));
    if let Some((nth, next)) = ordinal
        && let Some((weekday, end)) = words::weekday(next.skip("个"))
    {
        return Some((Part::NthWeekday { nth, weekday }, end));
    }
    if let Some(next) = from_end.or_else(|| at.eat("first|前|头")) {
        let count = next.count();
        if count.is_some() || at.sees("last|final") {
            let (count, next) = count.unwrap_or((1, next));
            let (unit, end) =
                words::unit(next).or_else(|| Some((Unit::Half, next.eat("half")?)))?;
            let part = if from_end.is_some() { Part::Last } else { Part::First };
            return Some((part(unit, count), end));
        }
    }
    let (nth, next) = words::ordinal(at)?;
    let (unit, end) = words::unit(next)?;
    Some((Part::Nth(unit, nth), end))
}
