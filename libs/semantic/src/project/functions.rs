//! The functions that askgraph adds to SQL, because every database spells them differently.

use std::str::FromStr;

use jiff::civil::Date;
use sqlparser::ast::{Expr, FunctionArg, FunctionArgExpr, FunctionArguments};

use super::error::unknown;

pub enum Portable<'a> {
    /// `DATE_DIFF('day', start, end)`.
    DateDiff { unit: DiffUnit, start: &'a Expr, end: &'a Expr },
    /// `PARSE_DATE(text, 'DD.MM.YYYY')`.
    ParseDate { text: &'a Expr, layout: DateLayout },
}

#[derive(Clone, Copy)]
pub enum DiffUnit {
    /// Counted exactly, with a fraction.
    Seconds(u32),
    /// Only complete ones count.
    Months(u32),
}

const UNITS: [(&str, DiffUnit); 8] = [
    ("second", DiffUnit::Seconds(1)),
    ("minute", DiffUnit::Seconds(60)),
    ("hour", DiffUnit::Seconds(3_600)),
    ("day", DiffUnit::Seconds(86_400)),
    ("week", DiffUnit::Seconds(604_800)),
    ("month", DiffUnit::Months(1)),
    ("quarter", DiffUnit::Months(3)),
    ("year", DiffUnit::Months(12)),
];

impl DiffUnit {
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        UNITS.into_iter().find(|(unit, _)| name.trim_end_matches('s') == *unit).map(|it| it.1)
    }
}

impl<'a> Portable<'a> {
    /// `None` for any other expression.
    pub fn of(tree: &'a Expr) -> Result<Option<Self>, String> {
        let Expr::Function(call) = tree else { return Ok(None) };
        let FunctionArguments::List(list) = &call.args else { return Ok(None) };
        let arguments = list.args.iter().map(|argument| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expression)) => Some(expression),
            _ => None,
        });
        let arguments = arguments.collect::<Option<Vec<_>>>().unwrap_or_default();
        let quoted = |at: usize| match arguments.get(at) {
            Some(Expr::Value(literal)) => literal.value.clone().into_string(),
            _ => None,
        };
        match call.name.to_string().to_lowercase().as_str() {
            "date_diff" | "datediff" => {
                let (Some(name), &[_, start, end]) = (quoted(0), &arguments[..]) else {
                    return Err(format!("`{call}` must be like DATE_DIFF('day', start, end)"));
                };
                let unit = DiffUnit::named(&name)
                    .ok_or_else(|| unknown("unit", &name, UNITS.map(|(unit, _)| unit)))?;
                Ok(Some(Self::DateDiff { unit, start, end }))
            }
            "parse_date" => match (&arguments[..], quoted(1)) {
                (&[text, _], Some(layout)) => {
                    Ok(Some(Self::ParseDate { text, layout: layout.parse()? }))
                }
                _ => Err(format!("`{call}` must be like PARSE_DATE(text, 'DD.MM.YYYY')")),
            },
            _ => Ok(None),
        }
    }
}

/// Three numbers with a mark between them. Whatever follows, such as a time of day, is dropped.
pub struct DateLayout {
    pub marks: [char; 2],
    /// Where the year, the month and the day stand, counted from 0.
    pub positions: [usize; 3],
}

impl FromStr for DateLayout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let short = text.to_uppercase().replace("YYYY", "Y").replace("MM", "M").replace("DD", "D");
        let layout = || {
            let [a, first, b, second, c] =
                short.trim_end_matches('日').chars().collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let [year, month, day] =
                ['Y', 'M', 'D'].map(|part| [a, b, c].iter().position(|it| *it == part));
            let are_marks = [first, second].iter().all(|mark| "-/. 年月".contains(*mark));
            are_marks.then_some(Self { marks: [first, second], positions: [year?, month?, day?] })
        };
        layout().ok_or_else(|| {
            format!("`{text}` is no date layout, which has YYYY, MM and DD with - / or . between")
        })
    }
}

impl DateLayout {
    pub fn read(&self, text: &str) -> Option<Date> {
        let (first, rest) = text.split_once(self.marks[0])?;
        let (second, rest) = rest.split_once(self.marks[1])?;
        let third = rest.split([' ', 'T', '日']).next()?;
        let [year, month, day] = self.positions.map(|at| [first, second, third][at]);
        let date = Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?);
        date.ok().filter(|date| date.year() >= 1000)
    }
}
