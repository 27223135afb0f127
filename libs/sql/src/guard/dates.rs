//! Times. The clock is the run's `today`, and never the source's.

use askgraph_semantic::project::DiffUnit;
use askgraph_semantic::say;
use askgraph_semantic::storage::TimeStorage;
use jiff::civil::{Date, DateTime};
use sqlparser::ast::{BinaryOperator, Expr, Function, Interval};

use super::calendar;
use super::problem::Problem;
use super::term::{Kind, Term, listed};
use super::writer::{Step, Writer, check_length};
use crate::Type;

const DAY_SECONDS: u32 = 86_400;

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
        self.as_time(&self.text(text))
    }

    /// In a type for times, where the source has one.
    pub fn as_time(&self, term: &Term) -> Term {
        let is_written_out =
            |it: &&str| it.get(4..5) == Some("-") && it.parse::<DateTime>().is_ok();
        match term.text().filter(is_written_out) {
            _ if self.is_sqlite() || term.stored.is_time() => term.clone().being(Kind::Time),
            Some(text) => {
                self.cast_time(term, text.parse::<Date>().is_ok_and(|it| it.to_string() == text))
            }
            None => {
                let moment = self.layer.moment(&term.for_layer(), &TimeStorage::Text);
                Term::of(moment.sql, [term]).typed(moment.kind).being(Kind::Time)
            }
        }
    }

    fn cast_time(&self, time: &Term, to_day: bool) -> Term {
        self.time_from(calendar::cast(self.dialect, &time.sql, to_day), time, to_day)
    }

    fn time_from(&self, sql: String, input: &Term, is_day: bool) -> Term {
        let stored = match is_day {
            _ if self.is_sqlite() => Type::Unknown,
            true => Type::Date,
            false => Type::Timestamp,
        };
        Term::of(sql, [input]).being(Kind::Time).typed(stored).short()
    }

    fn date_operands<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Step<Vec<Term>> {
        let in_date = std::mem::replace(&mut self.in_date, true);
        let terms = self.operands(exprs);
        self.in_date = in_date;
        terms
    }

    fn date_operand(&mut self, expr: &Expr) -> Step<Term> {
        let terms = self.date_operands([expr])?;
        Ok(self.as_time(&terms[0]))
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
            ("date", [time]) if !self.is_sqlite() => self.cast_to_time(time, true),
            ("strftime", [format, time]) if !self.is_sqlite() => self.formatted(format, time),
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

    /// SQLite's `strftime`, for the other sources.
    fn formatted(&mut self, format: &Expr, expr: &Expr) -> Step<Term> {
        let (layout, time) = (self.operand(format)?, self.date_operand(expr)?);
        let unknown = || {
            Problem::misused(
                format,
                "the format must be text with no codes but %Y, %m, %d, %H, %M, %S and %w",
                "格式必须是文本，且只能使用%Y、%m、%d、%H、%M、%S和%w",
            )
        };
        let mut pieces = layout.text().ok_or_else(unknown)?.split('%');
        let mut parts = vec![self.text(pieces.next().unwrap_or_default())];
        for piece in pieces {
            let (code, rest) = piece.split_at_checked(1).ok_or_else(unknown)?;
            // A leading 1 that is then cut off pads the number with zeros.
            let (unit, above) = match code {
                "Y" => ("year", 10_000),
                "m" => ("month", 100),
                "d" => ("day", 100),
                "H" => ("hour", 100),
                "M" => ("minute", 100),
                "S" => ("second", 100),
                "w" => ("dow", 10),
                _ => return Err(unknown()),
            };
            let digits =
                self.spell(&format!("substr($0 + {above}, 2)"), &[&self.part(unit, &time)?]);
            parts.extend([digits, self.text(rest)]);
            check_length(parts.iter().map(|it| it.sql.len()).sum())?;
        }
        Ok(Term { size: layout.size.times(2), ..self.folded("$0 || $1", &parts) })
    }

    pub fn cast_to_time(&mut self, expr: &Expr, to_day: bool) -> Step<Term> {
        let time = self.date_operand(expr)?;
        Ok(self.cast_time(&time, to_day))
    }

    pub fn extract(&mut self, unit: &str, expr: &Expr) -> Step<Term> {
        let time = self.date_operand(expr)?;
        self.part(&unit.to_lowercase(), &time)
    }

    fn part(&self, unit: &str, time: &Term) -> Step<Term> {
        let sql =
            calendar::part(self.dialect, unit, &time.sql).ok_or_else(|| unknown_unit(unit))?;
        Ok(Term::of(sql, [time]).typed(Type::Integer).short())
    }

    fn truncated(&mut self, unit: &str, expr: &Expr) -> Step<Term> {
        let time = self.date_operand(expr)?;
        let sql = calendar::start_of(self.dialect, unit, &time.sql);
        let sql = sql.ok_or_else(|| unknown_unit(unit))?;
        Ok(self.time_from(sql, &time, !matches!(unit, "hour" | "minute")))
    }

    fn difference(&mut self, unit: &str, start: &Expr, end: &Expr) -> Step<Term> {
        DiffUnit::named(unit).ok_or_else(|| unknown_unit(unit))?;
        let (start, end) = (self.date_operand(start)?, self.date_operand(end)?);
        Ok(self.translated(&format!("DATE_DIFF('{unit}', $0, $1)"), &[&start, &end]).short())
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
        let keeps_day = !matches!(unit, DiffUnit::Seconds(seconds) if seconds < DAY_SECONDS);
        let moved =
            self.time_from(calendar::moved(self.dialect, &time.sql, count, unit), &time, false);
        Ok(if keeps_day && time.stored == Type::Date {
            self.cast_time(&moved, true)
        } else {
            moved
        })
    }

    /// Says so where a comparison takes a day for its first moment, and the field has later ones.
    pub fn note_cut_day(&mut self, time: &Term, day: &Term) {
        let field = time.column.and_then(|at| self.frames.iter().find_map(|frame| frame.field(at)));
        let has_time_of_day = |field: &&_| {
            matches!(time.stored, Type::Timestamp | Type::Instant)
                || self.known.times.iter().any(|it| it.field == **field && it.has_time_of_day)
        };
        if let Some(field) = field.filter(has_time_of_day)
            && let [_, day, _] = day.sql.split('\'').collect::<Vec<_>>()[..]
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
