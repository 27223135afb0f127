//! Times. The clock is the run's `today`, and never the source's.

use askgraph_semantic::project::{DiffUnit, Portable};
use askgraph_semantic::say;
use jiff::civil::Date;
use sqlparser::ast::{BinaryOperator, Expr, Function, Ident, Interval};

use super::problem::Problem;
use super::term::{Kind, Term, listed};
use super::writer::{Step, Writer};
use crate::layer::sqlite::functions;
use crate::literal;

impl Writer<'_> {
    /// The time that a source would read from its own clock for this word.
    pub fn clock_word(&self, word: &str) -> Option<String> {
        let day = match word.trim().to_lowercase().as_str() {
            "now" | "today" => self.today,
            "yesterday" => self.today.yesterday().ok()?,
            "tomorrow" => self.today.tomorrow().ok()?,
            _ => return None,
        };
        Some(day.to_string())
    }

    pub fn time(&self, text: &str) -> Term {
        Term::of(literal::text(text), []).being(Kind::Time).short()
    }

    fn date_operands<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Step<Vec<Term>> {
        let in_date = std::mem::replace(&mut self.in_date, true);
        let terms = self.operands(exprs);
        self.in_date = in_date;
        terms
    }

    fn date_operand(&mut self, expr: &Expr) -> Step<Term> {
        Ok(self.date_operands([expr])?.remove(0))
    }

    pub fn date_call(&mut self, name: &str, arguments: &[&Expr], call: &Function) -> Step<Term> {
        match (name, arguments) {
            // As text, a day with no time of day sorts before all its moments and equals its date.
            ("current_date" | "curdate" | "current_timestamp" | "now", _) => {
                Ok(self.time(&self.today.to_string()))
            }
            ("date_trunc", [unit, time]) => self.truncated(&unit_of(unit), time),
            ("date_part", [unit, time]) => self.extract(&unit_of(unit), time),
            ("date_diff", [unit, start, end]) => self.difference(&unit_of(unit), start, end),
            ("year" | "quarter" | "month" | "day" | "hour" | "minute", [time]) => {
                self.extract(name, time)
            }
            _ => self.sqlite_date(name, arguments, call),
        }
    }

    fn sqlite_date(&mut self, name: &str, arguments: &[&Expr], call: &Function) -> Step<Term> {
        let mut modifiers = self.date_operands(arguments.iter().copied())?;
        let format = (name == "strftime").then(|| modifiers.remove(0));
        let time = match modifiers.first() {
            Some(first) if !first.text().is_some_and(|it| it.starts_with("subsec")) => {
                modifiers.remove(0)
            }
            _ => self.time(&self.today.to_string()),
        };
        // Times are read as text in the project's zone, so these have nothing left to do.
        modifiers.retain(|modifier| match modifier.text().map(str::to_lowercase).as_deref() {
            Some("localtime" | "utc") => false,
            Some("unixepoch" | "auto") => time.kind != Kind::Time,
            _ => true,
        });
        if !modifiers.iter().filter_map(Term::text).all(is_modifier) {
            return Err(Problem::misused(
                call,
                "a modifier is like '-7 days', '+1 month', 'start of month' or 'weekday 1'",
                "修饰符应形如'-7 days'、'+1 month'、'start of month'或'weekday 1'",
            ));
        }
        let terms = || format.iter().chain([&time]).chain(&modifiers);
        let term = Term::of(format!("{name}({})", listed(terms())), terms());
        let is_number = |format: &str| {
            let mut codes = format.split('%');
            codes.next() == Some("")
                && codes.all(|it| it.len() == 1 && "YmdHMSjwWuUVGs".contains(it))
        };
        Ok(match (name, &format) {
            ("date" | "datetime", _) => term.being(Kind::Time).short(),
            (_, Some(format)) if format.text().is_some_and(is_number) => {
                term.being(Kind::Digits).short()
            }
            // `%J` is the code that grows most.
            (_, Some(format)) => Term { size: format.size.times(10), ..term },
            _ => term.short(),
        })
    }

    /// To SQLite, `CAST('2024-03-05' AS DATE)` is the number 2024.
    pub fn cast_to_time(&mut self, expr: &Expr, to: &str) -> Step<Term> {
        let time = self.date_operand(expr)?;
        let function = if to == "date" { "date" } else { "datetime" };
        Ok(Term::of(format!("{function}({})", time.sql), [&time]).being(Kind::Time).short())
    }

    pub fn extract(&mut self, part: &str, expr: &Expr) -> Step<Term> {
        let time = self.date_operand(expr)?;
        let number = |code: char| format!("CAST(strftime('%{code}', {}) AS INTEGER)", time.sql);
        let sql = match part.to_lowercase().as_str() {
            "year" => number('Y'),
            "quarter" => format!("(({} + 2) / 3)", number('m')),
            "month" => number('m'),
            "week" => number('V'),
            "day" => number('d'),
            "dow" => number('w'),
            "isodow" => number('u'),
            "doy" => number('j'),
            "hour" => number('H'),
            "minute" => number('M'),
            "second" => number('S'),
            "epoch" => number('s'),
            _ => return Err(unknown_unit(part)),
        };
        Ok(Term::of(sql, [&time]).short())
    }

    fn truncated(&mut self, unit: &str, expr: &Expr) -> Step<Term> {
        let time = self.date_operand(expr)?;
        let it = &time.sql;
        let sql = match unit {
            "year" | "month" | "day" => format!("date({it}, 'start of {unit}')"),
            "quarter" => format!(
                "date({it}, 'start of month', -((strftime('%m', {it}) - 1) % 3) || ' months')"
            ),
            "week" => format!("date({it}, '-6 days', 'weekday 1')"),
            "hour" => format!("strftime('%Y-%m-%d %H:00:00', {it})"),
            "minute" => format!("strftime('%Y-%m-%d %H:%M:00', {it})"),
            _ => return Err(unknown_unit(unit)),
        };
        Ok(Term::of(sql, [&time]).being(Kind::Time).short())
    }

    fn difference(&mut self, unit: &str, start: &Expr, end: &Expr) -> Step<Term> {
        let terms = self.date_operands([start, end])?;
        let [start, end] = [0, 1].map(|at| Expr::Identifier(Ident::new(&terms[at].sql)));
        let unit = DiffUnit::named(unit).ok_or_else(|| unknown_unit(unit))?;
        let sql = functions::sql(&Portable::DateDiff { unit, start: &start, end: &end });
        Ok(Term::of(sql, &terms).short())
    }

    /// `time + INTERVAL '7' DAY`, or `time - INTERVAL '7 days'`.
    pub fn shifted(
        &mut self,
        whole: &Expr,
        time: &Expr,
        operator: &BinaryOperator,
        interval: &Interval,
    ) -> Step<Term> {
        let (time, value) = (self.date_operand(time)?, self.operand(&interval.value)?);
        let shift = || {
            let (Kind::Text(value) | Kind::Number(value)) = &value.kind else { return None };
            let field = interval.leading_field.as_ref().map(ToString::to_string);
            let written = format!("{value} {}", field.unwrap_or_default()).to_lowercase();
            let [count, unit] = written.split_whitespace().collect::<Vec<_>>()[..] else {
                return None;
            };
            let sign = match (operator, &interval.last_field) {
                (BinaryOperator::Plus, None) => 1,
                (BinaryOperator::Minus, None) => -1,
                _ => return None,
            };
            Some((i64::from(count.parse::<i32>().ok()?) * sign, DiffUnit::named(unit)?))
        };
        let (count, unit) = shift().ok_or_else(|| {
            Problem::misused(
                whole,
                "write it like t + INTERVAL '7' DAY",
                "请写成t + INTERVAL '7' DAY的形式",
            )
        })?;
        let modifier = match unit {
            DiffUnit::Seconds(seconds) => format!("'{:+} seconds'", count * i64::from(seconds)),
            DiffUnit::Months(months) => {
                format!("'{:+} months', 'floor'", count * i64::from(months))
            }
        };
        // Midnight is written as its day, so that it compares rightly with dates and with moments.
        let sql = format!("replace(datetime({}, {modifier}), ' 00:00:00', '')", time.sql);
        Ok(Term::of(sql, [&time]).being(Kind::Time).short())
    }

    /// Says so where a comparison takes a day for its first moment, and the field has later ones.
    pub fn note_cut_day(&mut self, time: &Term, day: &Term) {
        let field = time.column.and_then(|at| self.frames.iter().find_map(|frame| frame.field(at)));
        let stored = self.times.iter().find(|it| Some(&it.field) == field && it.has_time_of_day);
        let day = day.sql.trim_matches('\'');
        if let Some(field) = stored.map(|it| &it.field)
            && day.len() == "2024-03-05".len()
            && day.parse::<Date>().is_ok()
        {
            self.notice(say!(
                self.rights.language(),
                "`{field}` has times of day, and its values on {day} count as later than '{day}'. To take the day as a whole, compare CAST(… AS DATE).",
                "`{field}`带有时刻，{day}当天的值都算作晚于'{day}'。要按整天比较，请用CAST(… AS DATE)。"
            ));
        }
    }
}

/// Only ever matched against known units, so quotes do not matter.
fn unit_of(expr: &Expr) -> String {
    expr.to_string().trim_matches('\'').to_lowercase()
}

fn unknown_unit(unit: &str) -> Problem {
    Problem::misused(
        unit,
        "the unit must be year, quarter, month, week, day, hour or minute",
        "单位必须是year、quarter、month、week、day、hour或minute",
    )
}

/// SQLite answers a modifier that it does not know, such as `-1 week`, with NULL.
fn is_modifier(text: &str) -> bool {
    const UNITS: [&str; 6] = ["second", "minute", "hour", "day", "month", "year"];
    const WORDS: [&str; 7] =
        ["unixepoch", "julianday", "auto", "floor", "ceiling", "subsec", "subsecond"];
    match text.to_lowercase().split(' ').filter(|it| !it.is_empty()).collect::<Vec<_>>()[..] {
        ["start", "of", "day" | "month" | "year"] => true,
        ["weekday", day] => day.parse().is_ok_and(|day: u8| day < 7),
        [count, unit] => {
            count.parse::<f64>().is_ok() && UNITS.contains(&unit.trim_end_matches('s'))
        }
        [word] => WORDS.contains(&word) || word.contains(':'),
        _ => false,
    }
}
