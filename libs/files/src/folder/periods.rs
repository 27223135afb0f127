//! The time that a part's name says it covers.

use super::names;
use crate::cells::MONTHS;

const NUMERALS: [&str; 12] =
    ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"];

/// A year, a half, a quarter, a month or a day.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period {
    year: Option<u32>,
    /// The first and the last.
    months: (u32, u32),
    day: Option<u32>,
}

impl Period {
    pub fn of(file: &str) -> Option<Self> {
        let (mut year, mut months, mut numbers) = (None, None, Vec::new());
        for word in words(file) {
            let number = number(&word);
            let part = |length: u32| {
                number
                    .filter(|it| (1..=12 / length).contains(it))
                    .map(|it| ((it - 1) * length + 1, it * length))
            };
            match number? {
                _ if word.starts_with('q') || word.ends_with("季度") => months = Some(part(3)?),
                _ if word.starts_with('h') => months = Some(part(6)?),
                _ if word.starts_with(['w', 'p']) || word.ends_with('周') => return None,
                _ if word.contains('月') || month(&word).is_some() => months = Some(part(1)?),
                number @ 1900..=2100 => year = Some(number),
                number => numbers.push((number, word.len())),
            }
        }
        if months.is_none() && !numbers.is_empty() {
            let (month, _) = numbers.remove(0);
            months = Some((1..=12).contains(&month).then_some((month, month))?);
        }
        // One digit after a month numbers its files.
        let day = numbers.first().filter(|(_, length)| *length > 1).map(|(day, _)| *day);
        Some(Self { year, months: months.or(year.map(|_| (1, 12)))?, day })
    }

    pub fn is_a_day(self) -> bool {
        self.day.is_some()
    }

    pub fn holds(self, other: Self) -> bool {
        self != other
            && !self.is_a_day()
            && self.year == other.year
            && (self.months.0..=self.months.1).contains(&other.months.0)
            && other.months.1 <= self.months.1
    }
}

/// Whether its name has a period, as opposed to the plain number of `table2.csv`.
pub fn is_dated(file: &str) -> bool {
    let is_plain =
        |word: &String| word.len() <= 2 && word.parse::<u8>().is_ok() && !word.starts_with('0');
    !names::periods(file).iter().all(is_plain)
}

/// Every month that the name may stand for.
pub fn months_in(file: &str) -> Vec<i8> {
    let words = words(file);
    let numbers =
        words.iter().filter(|it| !it.starts_with(['q', 'h', 'w', 'p'])).filter_map(|it| number(it));
    numbers.filter(|it| (1..=12).contains(it)).map(|it| it as i8).collect()
}

/// With `20240105`, `2024q1` and `jan2024` taken apart.
fn words(file: &str) -> Vec<String> {
    let apart = |word: &String| {
        let cuts = match word.find(|it: char| it.is_ascii_digit()) {
            _ if !word.is_ascii() => Vec::new(),
            Some(0) => match word.find(|it: char| !it.is_ascii_digit()) {
                Some(letter) => vec![letter],
                None if word.len() >= 6 => vec![4, 6, word.len().min(8)],
                None => Vec::new(),
            },
            Some(digit) if month(word).is_some() => vec![digit],
            _ => Vec::new(),
        };
        let bounds: Vec<_> = [0].into_iter().chain(cuts).chain([word.len()]).collect();
        bounds
            .windows(2)
            .map(|it| word[it[0]..it[1]].to_owned())
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>()
    };
    names::periods(file).iter().flat_map(apart).collect()
}

fn number(word: &str) -> Option<u32> {
    let numeral = word.trim_matches(|it| "第年月份日季度周".contains(it));
    (month(word))
        .or_else(|| NUMERALS.iter().position(|it| *it == numeral).map(|at| at as u32 + 1))
        .or_else(|| word.trim_matches(|it: char| !it.is_ascii_digit()).parse().ok())
}

fn month(word: &str) -> Option<u32> {
    MONTHS.iter().position(|it| word.starts_with(&it[..3])).map(|at| at as u32 + 1)
}
