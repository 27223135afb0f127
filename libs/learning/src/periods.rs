//! Keeps an example from freezing a period that moves with today.

use askgraph_semantic::project::Project;
use askgraph_semantic::resolver::Resolver;
use askgraph_semantic::time::Window;
use jiff::ToSpan;
use jiff::civil::Date;

use crate::{Example, sql_dates};

/// Far enough for every unit up to a year to have turned, and for the day and month to differ.
const DAYS_LATER: i32 = 400;

impl Example {
    /// The solution as it reads today. `None` where it cannot be told to mean what the question does.
    pub fn solution_on(&self, today: Date, project: &Project) -> Option<String> {
        if today == self.day {
            return Some(self.solution.clone());
        }
        let periods = |text: &str, day| periods(text, day, project);
        let (then, now) = (periods(&self.question, self.day), periods(&self.question, today));
        if self.is_sql {
            return sql_dates::moved(&self.solution, &self.question, &then, &now);
        }
        let own = periods(&self.solution, self.day);
        let holds = if !then.is_empty() && own == then {
            periods(&self.solution, today) == now
        } else {
            // The question puts its period in words of its own, or the correction was about it.
            let is_dated = !then.is_empty() && then == periods(&self.question, self.later());
            is_dated || (0..own.len()).all(|at| self.follows_today(at, &own[at], project))
        };
        holds.then(|| self.solution.clone())
    }

    /// Whether it is applied on later days too, and not only shown to a model.
    pub fn lasts(&self, project: &Project) -> bool {
        self.solution_on(self.later(), project).is_some()
    }

    /// Whether the question names a period and its rewording none.
    pub fn drops_the_period(&self, project: &Project) -> bool {
        let has_one = |text| !periods(text, self.day, project).is_empty();
        !self.is_sql && has_one(&self.question) && !has_one(&self.solution)
    }

    fn later(&self) -> Date {
        self.day.saturating_add(DAYS_LATER.days())
    }

    /// "Last year" and "this month" do. "2023" does not, nor does "March", although it comes again.
    fn follows_today(&self, at: usize, window: &Window, project: &Project) -> bool {
        let on = |day| periods(&self.solution, day, project).get(at).copied();
        let edge = |window: &Window| window.start.or(window.end);
        let (Some(first), Some(later)) = (edge(window), on(self.later())) else { return false };
        let last_day = window.end.and_then(|end| end.yesterday().ok());
        let stays_while_it_lasts = last_day.and_then(on).is_some_and(|it| edge(&it) == Some(first));
        let comes_again =
            edge(&later).is_some_and(|it| (it.month(), it.day()) == (first.month(), first.day()));
        let begins_a_year = window.unfinished && later.unfinished && first.day() == 1;
        edge(&later) != Some(first) && (!stays_while_it_lasts || !comes_again || begins_a_year)
    }
}

fn periods(text: &str, today: Date, project: &Project) -> Vec<Window> {
    Resolver::new(project, text, today).time_words().periods
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    /// Taught on 15 March 2024, and asked again on 10 May 2025.
    fn later(question: &str, solution: &str) -> Option<String> {
        let project =
            Project::parse("sources: {a: a.db}\ndatasets: {sales: {fields: {x: }}}").unwrap();
        let (question, is_sql) = (question.to_owned(), solution.starts_with("SELECT"));
        let example =
            Example { question, solution: solution.into(), is_sql, day: date(2024, 3, 15) };
        example.solution_on(date(2025, 5, 10), &project)
    }

    #[test]
    fn a_rewording_lasts_unless_it_names_the_days_of_a_moving_period() {
        for (question, solution, lasts) in [
            ("takings", "sales", true),
            ("takings last month", "上个月 sales", true),
            ("takings last month", "sales in February 2024", false),
            ("takings last month", "sales in February", false),
            ("takings in the fortnight", "sales in the last 14 days", true),
            ("takings in the fortnight", "sales from March 1 to March 14", false),
            ("takings in the fortnight", "sales since 2024-03-01", false),
            ("takings for the closed books", "sales last year", true),
            ("takings for the open books", "sales this year", true),
            ("takings at the launch in 2023", "sales in March 2023", true),
        ] {
            assert_eq!(later(question, solution).is_some(), lasts, "{question}: {solution}");
        }
    }

    #[test]
    fn the_dates_in_sql_move_with_the_question_or_it_is_not_used() {
        for (question, condition, expected) in [
            (
                "sales last month",
                "t >= '2024-02-01' AND t < '2024-03-01'",
                Some("t >= '2025-04-01' AND t < '2025-05-01'"),
            ),
            (
                "上个月",
                "n = 'it''s 甲' AND t <= '2024-02-29 23:59:59'",
                Some("n = 'it''s 甲' AND t <= '2025-04-30 23:59:59'"),
            ),
            ("sales last month", "t LIKE '2024-02%'", Some("t LIKE '2025-04%'")),
            ("sales last year", "y = 2023 OR y = '2023'", Some("y = 2024 OR y = '2024'")),
            ("sales this month", "t >= '2024-03-01'", Some("t >= '2025-05-01'")),
            ("sales yesterday", "t = '2024-03-14'", Some("t = '2025-05-09'")),
            ("sales in 2023", "t >= '2023-01-01'", Some("t >= '2023-01-01'")),
            (
                "sales last week",
                "t > date(CURRENT_DATE, '-7 days')",
                Some("t > date(CURRENT_DATE, '-7 days')"),
            ),
            ("sales over 2000", "x > 2000", Some("x > 2000")),
            ("sales last month", "m = 2 AND y = 2024", None),
            ("sales last month", "m = 2", None),
            ("recent sales", "t > '2024-03-01'", None),
            ("recent sales", "t > 1709251200", None),
        ] {
            let select = |condition| format!("SELECT x\nFROM sales WHERE {condition}");
            assert_eq!(later(question, &select(condition)), expected.map(select), "{condition}");
        }
    }
}
