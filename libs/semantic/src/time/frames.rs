//! Years and decades by their numbers, and the mentions of time that have to be declined.

use super::PeriodError::{TimeOfDay, Vague};
use super::calendar::Unit;
use super::cursor::{Cursor, Read};
use super::period::{Period, Standing};
use super::relative;
use crate::number::han_digit;
use crate::text::TokenKind;

pub(super) fn frames(at: Cursor<'_>) -> impl Iterator<Item = Read<'_, Period>> {
    [year(at), decade(at), time_of_day(at), vague(at)].into_iter().flatten()
}

pub(super) fn year(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let found = |number, end| Some((Period::starting(Unit::Year, number), end));
    if let Some(next) = at.eat("year|year of|calendar year|calendar|full year|cy|'") {
        let short = || short_year(next.skip("'")).filter(|_| at.sees("cy|'"));
        let (number, end) = long_year(next).filter(|_| !at.sees("'")).or_else(short)?;
        return found(number, end);
    }
    let chinese = |next: Cursor<'_>| next.sees("年") && !next.sees("年代");
    if let Some((number, next)) = long_year(at) {
        if chinese(next) {
            return found(number, next.skip("年|年度|年份"));
        }
        let plausible = at.is(TokenKind::Digits) && (1900..=2099).contains(&number);
        let period = Period::starting(Unit::Year, number).with_standing(Standing::MaybeQuantity);
        return plausible.then_some((period, next));
    }
    let (number, next) = short_year(at).filter(|(_, next)| chinese(*next))?;
    // 15年 is also "fifteen years"; 08年 and 一五年 are not.
    let counts = at.is(TokenKind::Digits) && !at.text().starts_with('0');
    let standing = if counts { Standing::MaybeQuantity } else { Standing::Certain };
    Some((Period::starting(Unit::Year, number).with_standing(standing), next.skip("年|年度")))
}

pub(super) fn long_year(at: Cursor<'_>) -> Option<Read<'_, i32>> {
    at.digits(4, 4).or_else(|| spelled_digits(at, 4)).filter(|(year, _)| *year >= 1000)
}

/// Two digits name the latest such year that is at most ten years ahead.
pub(super) fn short_year(at: Cursor<'_>) -> Option<Read<'_, i32>> {
    let (ending, end) = at.digits(2, 2).or_else(|| spelled_digits(at, 2))?;
    let horizon = i32::from(at.today.year()) + 10;
    Some((horizon - (horizon - ending).rem_euclid(100), end))
}

fn spelled_digits(at: Cursor<'_>, len: usize) -> Option<Read<'_, i32>> {
    (0..len).try_fold((0, at), |(value, at), _| {
        let digit = han_digit(at.text()).filter(|_| at.text() != "两")?;
        Some((value * 10 + digit, at.next()))
    })
}

fn decade(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let century = at.integer().and_then(|(number, next)| Some((number, next.eat("世纪")?)));
    let (year, next) = match century {
        Some((century, next)) => {
            let (tens, next) = next.integer().filter(|(tens, _)| century < 100 && *tens < 100)?;
            ((century - 1) * 100 + tens, next)
        }
        None => long_year(at).or_else(|| short_year(at.skip("'")))?,
    };
    let end = next.eat_glued("s|'s|年代")?;
    // "2020's revenue" is that of one year, and "30s" may be seconds or an age.
    let other_sense =
        next.sees("'s") || (at.digits(2, 2).is_some() && next.sees("s") && !at.follows("the"));
    (year % 10 == 0 && !other_sense).then(|| (Period::starting(Unit::Decade, year), end))
}

fn time_of_day(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let clock = || {
        let (_, next) = at.digits(1, 2)?;
        let minutes = next.eat_glued(":").and_then(|next| next.digits(2, 2));
        let marks = "am|pm|o'clock|点钟";
        minutes.map(|(_, end)| end.skip(marks)).or_else(|| next.eat(marks))
    };
    let named = at.eat(
        "this morning|this afternoon|this evening|tonight|last night|noon|midnight|yesterday morning|\
         yesterday afternoon|yesterday evening|上午|下午|中午|早上|晚上|凌晨|今早|今晚|昨晚",
    );
    Some((Period::refused(TimeOfDay), named.or_else(clock)?))
}

fn vague(at: Cursor<'_>) -> Option<Read<'_, Period>> {
    let season = || relative::shift(at)?.1.eat("spring|summer|autumn|fall|winter");
    let named = at.eat(
        "recently|lately|a while ago|最近|近期|近来|近日|近年|近年来|前段时间|前些天|前几天|前阵子|\
         前不久|这段时间|最近一段时间|这几天|这两天|这几年|这几个月",
    );
    Some((Period::refused(Vague), named.or_else(season)?))
}
