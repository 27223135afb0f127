//! Rows at either end of a grid that sum up all the others, whatever they are called.

use super::totals::ROUNDING;
use super::words::{names_a_mean, names_a_statistic, names_the_whole};
use crate::cells::{self, DecimalMark, Number, Tally};

/// A total, and the averages and the like around it.
const MOST_CLOSING: usize = 8;

/// The first row of a grid and its last ones, in order.
#[derive(Default)]
pub struct Ends(pub Vec<End>);

pub struct End {
    /// Its block and its offset.
    pub at: (usize, usize),
    pub line: u64,
    pub cells: Vec<String>,
    /// It is known to be no data, and is in no tally.
    pub is_left_out: bool,
    /// It is the first of a page, or of another table.
    pub follows_title: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Summary {
    Sure,
    /// It may as well be data.
    Doubtful,
    /// The other rows come to a multiple of it, so some of them are subtotals.
    OverSubtotals,
}

/// The rows that a row may sum up.
struct Rest<'a> {
    /// For each column and each decimal mark.
    tallies: Vec<[Tally; 2]>,
    /// Some of them.
    rows: Vec<&'a End>,
    /// A total among them has been left out.
    has_totals: bool,
}

impl Ends {
    /// `tallies` are of all rows that are not left out.
    pub fn summaries(&self, tallies: &[[Tally; 2]]) -> Vec<(&End, Summary)> {
        let Some(first) = self.0.first() else { return Vec::new() };
        let rows: Vec<_> = self.0.iter().filter(|it| it.numbers() > 0).collect();
        let closing = |start: usize| {
            let (above, closing) = rows.split_at(start);
            Rest::new(tallies, above, closing).closed_by(closing)
        };
        let opening = || {
            let others: Vec<_> = rows.iter().copied().filter(|it| it.at != first.at).collect();
            let rest = Rest::new(tallies, &others, &[first]);
            // The largest comes first in many tables, and 60 may well be followed by 30, 20 and 10.
            let is_telling = rest.sums(first, 1.0).iter().any(|(number, _)| digits(*number) > 2);
            let summary =
                rest.summed_up_by(first).filter(|it| *it == Summary::Sure || is_telling)?;
            (!first.is_left_out).then(|| vec![(first, summary)])
        };
        let mut starts = rows.len().saturating_sub(MOST_CLOSING).max(1)..rows.len();
        starts.find_map(closing).or_else(opening).unwrap_or_default()
    }
}

impl End {
    pub fn new(at: (usize, usize), line: u64, row: &[&str]) -> Self {
        Self {
            at,
            line,
            cells: row.iter().map(|it| (*it).to_owned()).collect(),
            is_left_out: false,
            follows_title: false,
        }
    }

    fn number(&self, column: usize, mark: usize) -> Option<Number> {
        Number::read(&self.cells[column], DecimalMark::ALL[mark])
    }

    fn holds(&self, number: Number) -> bool {
        (0..self.cells.len())
            .any(|at| [0, 1].iter().any(|mark| self.number(at, *mark) == Some(number)))
    }

    fn numbers(&self) -> usize {
        self.cells.iter().filter(|it| cells::is_typed(it)).count()
    }

    fn says(&self, is: fn(&str) -> bool) -> bool {
        self.cells.iter().any(|cell| is(cell))
    }
}

impl<'a> Rest<'a> {
    fn new(all: &[[Tally; 2]], rows: &[&'a End], apart: &[&End]) -> Self {
        let mut tallies = all.to_vec();
        for end in apart.iter().filter(|it| !it.is_left_out) {
            for (column, marks) in tallies.iter_mut().enumerate() {
                for (mark, tally) in marks.iter_mut().enumerate() {
                    let Some(number) = end.number(column, mark) else { continue };
                    tally.sum -= number.float();
                    tally.count = tally.count.saturating_sub(1);
                    tally.zeros = tally.zeros.saturating_sub((number.units == 0).into());
                }
            }
        }
        let has_totals = rows.iter().any(|it| it.is_left_out);
        Self {
            tallies,
            has_totals,
            rows: rows.iter().copied().filter(|it| !it.is_left_out).collect(),
        }
    }

    /// What each of the rows under these is, if the first of them is a total or a mean.
    fn closed_by(&self, closing: &[&'a End]) -> Option<Vec<(&'a End, Summary)>> {
        let (first, later) = closing.split_first()?;
        let summary = self.summed_up_by(first).or_else(|| self.averaged_by(first))?;
        let is_figure = |end: &End| {
            !self.sums(end, 1.0).is_empty()
                || self.holds_only_means(end)
                || end.says(names_a_statistic)
                || summary == Summary::Sure && self.lacks_a_label(end)
        };
        let has_data = !later.iter().all(|it| is_figure(it));
        // A later total that takes in more rows shows that the table goes on.
        let goes_on =
            later.iter().any(|it| it.is_left_out && (has_data || self.sums(it, 1.0).is_empty()));
        let is_sure_total = summary == Summary::Sure && !self.sums(first, 1.0).is_empty();
        if goes_on
            || has_data && later.iter().any(|it| it.follows_title)
            || !is_sure_total && has_data
        {
            return None;
        }
        let is_confirmed = summary == Summary::Doubtful
            && later.iter().any(|it| self.averaged_by(it).is_some() || it.says(names_the_whole));
        let summary = if is_confirmed { Summary::Sure } else { summary };
        let of_later =
            |end: &&'a End| (*end, if is_figure(end) { summary } else { Summary::Doubtful });
        let all = [(*first, summary)].into_iter().chain(later.iter().map(of_later));
        Some(all.filter(|(end, it)| !end.is_left_out || *it == Summary::OverSubtotals).collect())
    }

    fn summed_up_by(&self, end: &End) -> Option<Summary> {
        let sums = self.sums(end, 1.0);
        let is_named = end.is_left_out || end.says(names_the_whole);
        if self.is_familiar(end) {
            return None;
        } else if sums.is_empty() {
            return self.holds_subtotals(end, is_named).then_some(Summary::OverSubtotals);
        }
        // Short numbers add up by chance, as 1, 2, 3 and 100, 200, 300 do.
        let digits = sums.iter().map(|(number, _)| digits(*number)).max()?;
        let has_many_terms =
            sums.iter().any(|(number, terms)| *terms > 2 && number.units.abs() > 9);
        let are_most_sums = sums.len() * 2 >= end.numbers() && !end.says(cells::is_date);
        let is_telling = digits > 2 || has_many_terms && (are_most_sums || self.stands_out(end));
        let is_beyond_chance = has_many_terms && (digits > 3 || digits > 1 && sums.len() > 1);
        let is_sure = match is_named {
            true => {
                end.is_left_out || is_telling || sums.len() == end.numbers() || self.stands_out(end)
            }
            false => {
                self.lacks_a_label(end) && is_telling
                    || is_beyond_chance && sums.len() == end.numbers()
            }
        };
        if is_sure { Some(Summary::Sure) } else { is_telling.then_some(Summary::Doubtful) }
    }

    /// Any row may hold the mean, so it has to say so. "Average" is also a rating.
    fn averaged_by(&self, end: &End) -> Option<Summary> {
        if !end.says(names_a_mean) || self.is_familiar(end) {
            return None;
        }
        // Every row holds the mean of a column such as the year.
        let varies = |mean: &Number| !self.rows.iter().all(|row| row.holds(*mean));
        let is_mean = self.holds_only_means(end) || self.means(end).iter().any(varies);
        let is_sure = self.holds_only_means(end) && self.rows.len() > 2 || self.stands_out(end);
        is_mean.then_some(if is_sure { Summary::Sure } else { Summary::Doubtful })
    }

    /// Subtotals with a blank or a word such as "All" are left to the draft, which finds them.
    fn holds_subtotals(&self, end: &End, is_named: bool) -> bool {
        let is_telling =
            |(number, terms): &(Number, u64)| *terms > 3 && (is_named || digits(*number) > 3);
        let is_marked = |row: &&End| {
            let is_blank = |at: usize| {
                row.cells[at].is_empty() && self.rows.iter().any(|it| cells::is_word(&it.cells[at]))
            };
            row.says(names_the_whole) || (0..row.cells.len()).any(is_blank)
        };
        [2.0, 3.0].into_iter().any(|levels| self.sums(end, levels).iter().any(is_telling))
            && !end.says(cells::is_date)
            && !self.has_totals
            && !self.rows.iter().any(is_marked)
    }

    /// The row's numbers that the rest add up to so many times, each with its count of terms.
    fn sums(&self, end: &End, times: f64) -> Vec<(Number, u64)> {
        self.matches(end, |number, Tally { sum, count, zeros }| {
            // Each term may have been rounded.
            let slack =
                (last_place(number) * (count as f64).sqrt()).min(number.float().abs() * ROUNDING);
            count > zeros + 1 && (sum / times - number.float()).abs() <= slack.max(sum.abs() * 1e-9)
        })
    }

    fn holds_only_means(&self, end: &End) -> bool {
        self.means(end).len() == end.numbers()
    }

    fn means(&self, end: &End) -> Vec<Number> {
        let is_mean = |number: Number, Tally { sum, count, .. }| {
            let slack = (last_place(number) * 0.51).max(number.float().abs() * 1e-9);
            count > 1 && (sum / count as f64 - number.float()).abs() <= slack
        };
        self.matches(end, is_mean).into_iter().map(|(number, _)| number).collect()
    }

    fn matches(&self, end: &End, fits: impl Fn(Number, Tally) -> bool) -> Vec<(Number, u64)> {
        let of_column = |(column, tallies): (usize, &[Tally; 2])| {
            tallies.iter().enumerate().find_map(|(mark, tally)| {
                let number = end.number(column, mark).filter(|it| it.units != 0)?;
                fits(number, *tally).then(|| (number, tally.count.saturating_sub(tally.zeros)))
            })
        };
        self.tallies.iter().enumerate().filter_map(of_column).collect()
    }

    /// Whether it is empty where the rest are not, or has a word among their numbers or dates.
    fn stands_out(&self, end: &End) -> bool {
        (0..end.cells.len()).any(|at| self.differs_in(end, at))
    }

    /// Likewise, in a column that says what a row is about. Any row may lack a number.
    fn lacks_a_label(&self, end: &End) -> bool {
        let is_label = |at: &usize| *at == 0 || self.tallies[*at].iter().all(|it| it.count == 0);
        (0..end.cells.len()).filter(is_label).any(|at| self.differs_in(end, at))
            && !end.says(cells::is_date)
    }

    fn differs_in(&self, end: &End, column: usize) -> bool {
        let (cell, mut others) = (&end.cells[column], self.rows.iter().map(|it| &it.cells[column]));
        match cells::is_missing(cell) {
            true => others.all(|it| !cells::is_missing(it)),
            false => cells::is_word(cell) && others.all(|it| cells::is_typed(it)),
        }
    }

    /// Whether it is labelled just as rows of data are.
    fn is_familiar(&self, end: &End) -> bool {
        let mut words =
            end.cells.iter().enumerate().filter(|(_, it)| cells::is_word(it)).peekable();
        !end.is_left_out
            && words.peek().is_some()
            && words.all(|(at, word)| self.rows.iter().any(|row| row.cells[at] == *word))
            && !self.lacks_a_label(end)
    }
}

fn last_place(number: Number) -> f64 {
    10_f64.powi(-number.scale)
}

/// Without the zeros at its end.
fn digits(number: Number) -> usize {
    number.units.unsigned_abs().to_string().trim_end_matches('0').len()
}
