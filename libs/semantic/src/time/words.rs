//! The words that several rules share.

use super::calendar::Unit;
use super::cursor::{Cursor, Read};
use crate::number::{english_tens, han_digit};
use crate::text::TokenKind;

/// What stands between the two ends of a range.
pub(super) const TO: &str = "to|through|thru|until|till|til|up to|up until|up through|through to|\
    to and including|up to and including|-|--|~|〜|到|至|直到|一直到|截至|截止|截止到|截止至";

/// Words that mark a stretch as whole and change nothing.
pub(super) const WHOLE: &str = "full|complete|completed|whole|entire|calendar|full calendar|\
    complete calendar|完整|完整的|自然|完整自然|整";

pub(super) fn unit(at: Cursor<'_>) -> Option<Read<'_, Unit>> {
    at.skip("个").skip(WHOLE).choose(&[
        ("day|days|天|日", Unit::Day),
        ("week|weeks|wk|wks|周|星期|礼拜", Unit::Week),
        ("month|months|mo|mos|月|月份", Unit::Month),
        ("quarter|quarters|qtr|qtrs|季|季度", Unit::Quarter),
        ("year|years|yr|yrs|年|年度", Unit::Year),
        ("decade|decades", Unit::Decade),
    ])
}

pub(super) fn month_name(at: Cursor<'_>) -> Option<Read<'_, i32>> {
    #[rustfmt::skip]
    const MONTHS: [&str; 12] = [
        "january", "february", "march", "april", "may", "june",
        "july", "august", "september", "october", "november", "december",
    ];
    if at.sees("may i|may we|may you|may be|may have|may not") {
        return None;
    }
    name_among(at, &MONTHS, &["sept"])
}

/// Monday is 1.
pub(super) fn weekday(at: Cursor<'_>) -> Option<Read<'_, i32>> {
    let Some(next) = at.eat("周|星期|礼拜") else {
        let names = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
        return name_among(at, &names, &["tues", "weds", "thur", "thurs"]);
    };
    let day = match next.text() {
        "日" | "天" => 7,
        "两" => return None,
        numeral => han_digit(numeral).filter(|day| (1..=6).contains(day))?,
    };
    // 上周一共 is "last week in total", 上周日均 a daily average and 上周三个 a count.
    let starts_another_word = next.sees("一共|一直|一般|一些|一周|一整|一天|一次|日均|日平均|天数")
        || (day < 7 && next.next().sees("个|家|名|位|款|种|类|大|十|百|千|万"));
    (next.glued() && !starts_another_word).then_some((day, next.next()))
}

/// A full name, its first three letters or a longer abbreviation, counted from 1.
fn name_among<'a>(at: Cursor<'a>, names: &[&str], longer: &[&str]) -> Option<Read<'a, i32>> {
    let word = at.text();
    let short = word.len() == 3 || longer.contains(&word);
    let (name, number) = names
        .iter()
        .zip(1..)
        .find(|(name, _)| **name == word || (short && name.starts_with(word)))?;
    let dot = at.next().eat_glued(".").filter(|end| *name != word && end.token().is_some());
    Some((number, dot.unwrap_or(at.next())))
}

/// "3rd", "twenty-first" or 第三.
pub(super) fn ordinal(at: Cursor<'_>) -> Option<Read<'_, i32>> {
    #[rustfmt::skip]
    const ORDINALS: [&str; 20] = [
        "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
        "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth",
        "eighteenth", "nineteenth", "twentieth",
    ];
    if let Some(next) = at.eat("第") {
        return next.integer();
    }
    if at.is(TokenKind::Digits) {
        let (number, next) = at.digits(1, 3)?;
        return Some((number, next.eat_glued("st|nd|rd|th")?));
    }
    if let Some(end) = at.eat("thirtieth") {
        return Some((30, end));
    }
    let (tens, at) = english_tens(at.text()).map_or((0, at), |tens| (tens, at.next().skip("-")));
    let (_, ones) = ORDINALS.into_iter().zip(1..).find(|(name, _)| *name == at.text())?;
    Some((tens + ones, at.next()))
}
