//! Windows within a day: "between 10:05 and 10:09 yesterday compared with 10:00 to 10:04", 下午3点到4点.

use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::{Date, Time};

use super::{Words, words};
use crate::comparison::days_in;
use crate::number::number_at;
use crate::project::Project;
use crate::text::{Token, TokenKind};
use crate::time::periods_at;
use crate::why::Moments;

const NOON: i64 = 12 * 60;
const HALVES: [(&str, bool); 6] = [
    ("上午", false),
    ("早上", false),
    ("凌晨", false),
    ("中午", true),
    ("下午", true),
    ("晚上", true),
];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clocked {
    /// The window that is named first, and the one that it is held against.
    pub first: Moments,
    pub second: Option<Moments>,
}

#[derive(Clone)]
struct Clock {
    place: Range<usize>,
    /// From midnight.
    minute: i64,
    /// "3 pm" is an hour long, and "15:00" a minute.
    length: i64,
    is_after_noon: Option<bool>,
}

/// `None` leaves the words to the grammar, which declines a time of day.
pub(super) fn read(words: &mut Words, project: &Project, today: Date) -> Option<Clocked> {
    let tokens = words.tokens;
    let mut clocks: Vec<_> = (0..tokens.len()).filter_map(|at| clock_at(tokens, at)).collect();
    clocks.dedup_by(|next, kept| next.place.start < kept.place.end);
    clocks.retain(|clock| words.named[clock.place.start] == 0);
    let days = days(tokens, &clocks, project, today);
    let mut places: Vec<_> = clocks.iter().map(|it| it.place.clone()).collect();
    places.extend(days.iter().map(|(place, _)| place.clone()));
    let between = places.iter().map(|it| it.end).min()?..places.iter().map(|it| it.start).max()?;
    let until = words.find(words::UNTIL);
    let joins = |pair: &[Clock]| {
        let gap = pair[0].place.end..pair[1].place.start;
        until.iter().find(|it| gap.contains(&it.start)).cloned()
    };
    // 和 compares, unless it is the one in 10点和11点之间.
    let closes_a_range = |it: &Range<usize>| {
        let next = clocks.iter().find(|clock| clock.place.start == it.end);
        next.and_then(|next| tokens.get(next.place.end)).is_some_and(|it| it.text == "之")
            && clocks
                .iter()
                .rfind(|clock| clock.place.end <= it.start)
                .is_some_and(|last| !until.iter().any(|until| until.end == last.place.start))
    };
    let versus = words.find(words::VERSUS).into_iter();
    let versus = versus.into_iter().find(|it| between.contains(&it.start) && !closes_a_range(it));
    let border = versus.as_ref().map_or(tokens.len(), |it| it.start);
    let (first, second) = clocks.split_at(clocks.partition_point(|it| it.place.start < border));
    let (first_days, second_days) = days.split_at(days.partition_point(|it| it.0.start < border));
    for side in [first, second].into_iter().filter(|side| side.len() > 1) {
        places.push(joins(side)?);
    }
    // "From 10:00" has no end, and "until 10:00" no start.
    let is_open = |side: &[Clock]| match side {
        [only] => {
            tokens[..only.place.start].last().is_some_and(|it| ["from", "从"].contains(&&*it.text))
                || until.iter().any(|it| {
                    it.end == only.place.start && Some(it.end) != versus.as_ref().map(|it| it.end)
                })
        }
        _ => false,
    };
    if is_open(first) || is_open(second) {
        return None;
    }
    // What one side leaves unsaid is as on the other.
    let window = |clocks: [&[Clock]; 2], days: [&[(Range<usize>, Date)]; 2]| {
        let days = days.into_iter().find(|it| !it.is_empty()).unwrap_or_default();
        let days: Vec<_> = days.iter().map(|(_, day)| *day).collect();
        moments(clocks.into_iter().find(|it| !it.is_empty())?, &days, today)
    };
    let clocked = Clocked {
        first: window([first, second], [first_days, second_days])?,
        second: match versus {
            Some(_) => Some(window([second, first], [second_days, first_days])?),
            None => None,
        },
    };
    places.extend(versus);
    places.into_iter().for_each(|place| take_with_its_glue(words, place));
    Some(clocked)
}

fn take_with_its_glue(words: &mut Words, mut place: Range<usize>) {
    let (before, after) = (words.find(words::BEFORE_A_TIME), words.find(words::AFTER_A_TIME));
    while let Some(glue) = before.iter().find(|it| it.end == place.start) {
        place.start = glue.start;
    }
    while let Some(glue) = after.iter().find(|it| it.start == place.end) {
        place.end = glue.end;
    }
    words.take(&place);
}

fn moments(clocks: &[Clock], days: &[Date], today: Date) -> Option<Moments> {
    let (from, to) = (clocks.first()?, clocks.last()?);
    let first_day = days.first().copied().unwrap_or(today);
    // In "2:00 to 3:00 pm" and 下午2点到3点, the half of the day is said once.
    let (mut start, mut end) = (from.minute, to.minute);
    match (from.is_after_noon, to.is_after_noon) {
        (None, Some(true)) if start + NOON <= end => start += NOON,
        (Some(true), None) if end < start && start <= end + NOON => end += NOON,
        _ => {}
    }
    // A range includes its last minute, but "9:00 to 10:00" is one hour.
    let is_in_hours =
        clocks.len() == 2 && start % 60 == 0 && end % 60 == 0 && (start != end || days.len() == 2);
    let overnight = if end < start && days.len() < 2 { 2 * NOON } else { 0 };
    let length = if clocks.len() == 1 { to.length } else { i64::from(!is_in_hours) };
    let at = |day: Date, minute| {
        day.to_datetime(Time::MIN).checked_add(SignedDuration::from_mins(minute))
    };
    let moments = Moments {
        start: at(first_day, start).ok()?,
        end: at(days.last().copied().unwrap_or(today), end + overnight + length).ok()?,
    };
    let is_one_range = clocks.len() <= 2 && days.len() <= clocks.len();
    (is_one_range && moments.start < moments.end).then_some(moments)
}

/// The single days that are named between the clocks.
fn days(
    tokens: &[Token],
    clocks: &[Clock],
    project: &Project,
    today: Date,
) -> Vec<(Range<usize>, Date)> {
    let (mut days, mut at) = (Vec::new(), 0);
    while at < tokens.len() && !clocks.is_empty() {
        let next = clocks.iter().find(|clock| clock.place.end > at).map(|it| &it.place);
        let end = next.map_or(tokens.len(), |it| it.start);
        let end = end - usize::from(end > 0 && tokens[end - 1].text == "t");
        // "From 1 May" would be a period of its own.
        let is_a_start = at < end && !["from", "从"].contains(&&*tokens[at].text);
        let periods =
            is_a_start.then(|| periods_at(&tokens[..end], at, today, project.fiscal_year));
        let longest = periods.into_iter().flatten().next();
        let len = longest.as_ref().map_or(1, |period| period.len);
        let day = longest.and_then(|it| it.window.ok()).filter(|it| days_in(it) == Some(1));
        days.extend(day.and_then(|it| it.start).map(|day| (at..at + len, day)));
        at += len;
    }
    days
}

fn clock_at(tokens: &[Token], start: usize) -> Option<Clock> {
    let text = |at: usize| tokens.get(at).map_or("", |token| &*token.text);
    let two_digits =
        |at: usize| text(at).parse::<i64>().ok().filter(|it| *it < 60 && text(at).len() == 2);
    let half = HALVES.iter().find(|(name, _)| *name == [text(start), text(start + 1)].concat());
    let (mut is_after_noon, at) = (half.map(|it| it.1), start + if half.is_some() { 2 } else { 0 });
    let is_numeral = |token: &&Token| {
        token.kind == TokenKind::Digits || "零〇一二两三四五六七八九十".contains(&token.text)
    };
    let numeral = |at: usize| {
        let len = tokens.get(at..)?.iter().take_while(is_numeral).take(3).count();
        let len = if tokens.get(at)?.kind == TokenKind::Digits { 1 } else { len };
        let digits = text(at).parse::<i64>().ok();
        let value = digits.or_else(|| {
            Some(number_at(&tokens[at..at + len], 0).filter(|it| it.len == len)?.value as i64)
        })?;
        Some((value, at + len))
    };
    let (hour, mut end): (i64, _) = numeral(at)?;
    let mut minute = None;
    match text(end) {
        ":" => {
            (minute, end) = (Some(two_digits(end + 1)?), end + 2);
            end += if text(end) == ":" && two_digits(end + 1)? == 0 { 2 } else { 0 };
        }
        "点" | "时" => match (text(end + 1), numeral(end + 1)) {
            ("半", _) => (minute, end) = (Some(30), end + 2),
            (_, Some((minutes @ 0..60, after))) => {
                (minute, end) = (Some(minutes), after + usize::from(text(after) == "分"))
            }
            (next, _) => end += 1 + usize::from(["钟", "整"].contains(&next)),
        },
        "am" | "pm" => {}
        _ => return None,
    }
    if let suffix @ ("am" | "pm") = text(end) {
        (is_after_noon, end) = (Some(suffix == "pm"), end + 1);
    }
    let hour = match (is_after_noon, half.map(|it| it.0)) {
        (_, Some("晚上")) if hour == 12 => 24,
        (_, Some("中午")) if hour >= 10 => hour,
        (Some(is_after_noon), _) if hour <= 12 => hour % 12 + if is_after_noon { 12 } else { 0 },
        _ => hour,
    };
    // Seconds, or an offset from UTC, would be misread.
    let is_more = [":", "z", "+"].contains(&text(end)) || start > 0 && text(start - 1) == ":";
    (!is_more && (0..=24).contains(&hour)).then(|| Clock {
        place: start..end,
        minute: hour * 60 + minute.unwrap_or_default(),
        length: if minute.is_some() { 1 } else { 60 },
        is_after_noon,
    })
}
