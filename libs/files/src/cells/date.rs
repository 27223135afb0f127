//! Dates as people write them: `2024-03-05`, `5/3/24 9:30 PM`, `5 Mar 2024`, `2024年3月5日`.

use std::cell::Cell;

use jiff::civil::{Date, date};

/// Which part comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    Day,
    Month,
    Year,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Since 1970.
    pub day: i32,
    /// Microseconds into that day, in UTC where a zone is given.
    pub time: Option<i64>,
    pub is_zoned: bool,
}

const SECOND: i64 = 1_000_000;
const EPOCH: Date = date(1970, 1, 1);
pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

impl DateOrder {
    pub const ALL: [Self; 3] = [Self::Day, Self::Month, Self::Year];

    pub fn name(self) -> &'static str {
        ["day-first", "month-first", "year-first"][self as usize]
    }
}

impl Moment {
    /// What the cell means in each of [`DateOrder::ALL`].
    #[inline]
    pub fn read(cell: &str) -> [Option<Self>; 3] {
        let read = || {
            let mut rest = Cursor(cell);
            let days = match cell.get(..10).and_then(Self::standard_day) {
                Some(day) => {
                    rest.0 = &cell[10..];
                    [Some(day); 3]
                }
                None => rest.days()?,
            };
            let (time, is_zoned) = if rest.0.is_empty() { (None, false) } else { rest.time()? };
            Some(days.map(|day| Some(Self { day: day?, time, is_zoned })))
        };
        read().unwrap_or_default()
    }

    /// The usual cell, quickly: `YYYY-MM-DD` and no more.
    #[inline]
    pub fn standard_day(cell: &str) -> Option<i32> {
        let &[a, b, c, d, b'-', e, f, b'-', g, h] = cell.as_bytes() else { return None };
        let digits = [a, b, c, d, e, f, g, h].map(|it| u32::from(it.wrapping_sub(b'0')));
        let [a, b, c, d, e, f, g, h] = digits.iter().all(|it| *it < 10).then_some(digits)?;
        day(a * 1000 + b * 100 + c * 10 + d, e * 10 + f, g * 10 + h)
    }

    /// From 1 to 12.
    pub fn month(day: i32) -> Option<i8> {
        Some(EPOCH.checked_add(jiff::Span::new().try_days(day).ok()?).ok()?.month())
    }

    pub fn microseconds(self) -> i64 {
        i64::from(self.day) * 86_400 * SECOND + self.time.unwrap_or_default()
    }
}

#[inline]
fn day(year: u32, month: u32, day: u32) -> Option<i32> {
    thread_local! {
        /// The first day and the length of recent months, which spare most cells the calendar.
        static MONTHS_SEEN: [Cell<(u32, i32, i8)>; 256] = const { [const { Cell::new((0, 0, 0)) }; 256] };
    }
    let key = (1..=12).contains(&month).then_some(year * 12 + month)?;
    MONTHS_SEEN.with(|seen| {
        let slot = &seen[key as usize % seen.len()];
        if slot.get().0 != key {
            let first = Date::new(year.try_into().ok()?, month as i8, 1).ok()?;
            slot.set((
                key,
                (first.duration_since(EPOCH).as_hours() / 24) as i32,
                first.days_in_month(),
            ));
        }
        let (_, first, length) = slot.get();
        (1..=length as u32).contains(&day).then(|| first + day as i32 - 1)
    })
}

#[derive(Clone, Copy)]
enum Part {
    /// With its count of digits.
    Number(u32, usize),
    Month(u32),
}

impl Part {
    fn year(self) -> Option<u32> {
        match self {
            Self::Number(year, 4) => Some(year),
            Self::Number(year, 2) => Some(year + if year < 69 { 2000 } else { 1900 }),
            _ => None,
        }
    }

    fn small(self) -> Option<u32> {
        match self {
            Self::Number(number, 1..=2) | Self::Month(number) => Some(number),
            Self::Number(..) => None,
        }
    }
}

struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn days(&mut self) -> Option<[Option<i32>; 3]> {
        let (first, mark, second) = (self.part()?, self.mark()?, self.part()?);
        let (other_mark, third) = (self.mark()?, self.part()?);
        self.skip(&["日", "号", "일"]);
        let of = |year: Part, month: Part, of_month: Part| match of_month {
            Part::Month(_) => None,
            Part::Number(..) => day(year.year()?, month.small()?, of_month.small()?),
        };
        let (day_first, month_first) = (of(third, second, first), of(third, first, second));
        let year_first = of(first, second, third);
        let certain = match (first, second, third) {
            _ if !mark.is_ascii() => year_first,
            (Part::Month(_), ..) => month_first,
            (Part::Number(_, 4), Part::Month(_), _) => year_first,
            (_, Part::Month(_), _) => day_first,
            _ if mark != other_mark || mark == ' ' => None,
            (Part::Number(_, 4), ..) => year_first,
            (.., Part::Number(_, 4)) if mark == '.' => day_first.or(month_first),
            (.., Part::Number(_, 4)) => return Some([day_first, month_first, None]),
            // `1.2.10` is a version.
            (Part::Number(_, 2), Part::Number(_, 2), _) if mark == '.' => day_first,
            _ if mark == '.' => None,
            _ => return Some([day_first, month_first, year_first]),
        };
        Some([certain; 3])
    }

    fn part(&mut self) -> Option<Part> {
        if let Some((number, length)) = self.number(4) {
            self.skip(&["st", "nd", "rd", "th"]);
            return Some(Part::Number(number, length));
        }
        let (word, rest) = self.0.split_at(self.0.find(|it: char| !it.is_ascii_alphabetic())?);
        let starts =
            |month: &&str| month.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
        let month = MONTHS.iter().position(starts).filter(|_| word.len() >= 3)?;
        self.0 = rest;
        Some(Part::Month(month as u32 + 1))
    }

    fn mark(&mut self) -> Option<char> {
        let mark = self.0.chars().next().filter(|it| "-/., 年月년월".contains(*it))?;
        self.0 = self.0[mark.len_utf8()..].trim_start();
        Some(mark)
    }

    fn number(&mut self, most_digits: usize) -> Option<(u32, usize)> {
        let length = self.0.bytes().take(most_digits).take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.0.split_at(length);
        self.0 = rest;
        Some((digits.parse().ok()?, length))
    }

    fn skip(&mut self, words: &[&str]) -> bool {
        let rest = words.iter().find_map(|word| self.0.strip_prefix(word));
        rest.map(|rest| self.0 = rest).is_some()
    }

    /// All that is left, and whether it names a zone.
    fn time(&mut self) -> Option<(Option<i64>, bool)> {
        self.skip(&["T", ", ", " "]);
        self.0 = self.0.trim_start();
        let (mut is_early, mut is_late) = (self.skip(&["上午"]), self.skip(&["下午"]));
        self.skip(&[" "]);
        let (mut hour, _) = self.number(2)?;
        let mut after_colon = || self.skip(&[":"]).then(|| self.number(2)).flatten().map(|it| it.0);
        let (minute, second) = (after_colon()?, after_colon().unwrap_or_default());
        let fraction = if self.skip(&[".", ","]) { self.number(9)? } else { (0, 0) };
        self.0 = self.0.trim_start();
        is_early |= self.skip(&["AM", "am"]);
        is_late |= self.skip(&["PM", "pm"]);
        if (is_early || is_late) && hour <= 12 {
            hour = hour % 12 + if is_late { 12 } else { 0 };
        }
        self.0 = self.0.trim_start();
        let (is_zoned, offset) = (!self.0.is_empty(), self.offset()?);
        let seconds = i64::from(hour * 3_600 + minute * 60 + second) - offset;
        let time =
            seconds * SECOND + i64::from(fraction.0) * SECOND / 10_i64.pow(fraction.1 as u32);
        (self.0.is_empty() && hour < 24 && minute < 60 && second < 60)
            .then_some((Some(time), is_zoned))
    }

    /// In seconds.
    fn offset(&mut self) -> Option<i64> {
        self.skip(&["Z", "UTC", "GMT"]);
        let direction = if self.0.starts_with('-') { -1 } else { 1 };
        if !self.skip(&["+", "-"]) {
            return Some(0);
        }
        let (hours, _) = self.number(2)?;
        self.skip(&[":"]);
        let (minutes, _) = self.number(2).unwrap_or_default();
        Some(direction * i64::from(hours * 3_600 + minutes * 60))
    }
}
