//! Rows that are no data: totals, which would be counted twice, and footnotes.

use std::collections::HashSet;

use super::findings::Seen;
use super::words::{is_bare, is_certain, is_label, plain};
use crate::Options;
use crate::cells::{self, DecimalMark, Number, Survey};
use crate::grid::Grid;

const NOTES: [&str; 9] =
    ["# ", "* ", "```", "source:", "note:", "notes:", "注", "数据来源", "备注"];
/// A total may go back over this many subtotals, or to the first row.
const LEVELS: usize = 200;
/// Published figures are rounded, so their totals are a little off.
pub const ROUNDING: f64 = 5e-4;

#[derive(Clone, Copy)]
pub struct Suspicion {
    of_labels: bool,
    /// The first column with a name, which a row of totals has no use for.
    first_column: usize,
}

pub struct Suspect {
    pub block: usize,
    pub offset: usize,
    pub line: u64,
    pub follows_gap: bool,
    pub cells: Vec<String>,
    /// Of the ordinary rows above it.
    pub rows_before: u64,
    /// For each column and each decimal mark.
    pub sums_before: Vec<[f64; 2]>,
}

impl Suspicion {
    pub fn new(grid: &Grid, of_labels: bool) -> Self {
        let first_column = grid.header.names.iter().position(|it| !it.is_empty());
        Self { of_labels, first_column: first_column.unwrap_or_default() }
    }

    /// Quick, since every row is asked.
    #[inline]
    pub fn falls_on(self, row: &[&str], is_near_end: bool) -> bool {
        let filled = || row.iter().filter(|cell| !cell.is_empty()).count();
        self.of_labels && row.iter().any(|cell| is_label(cell))
            || is_near_end
                && row.len() > self.first_column + 1
                && if row.iter().any(|cell| cells::is_word(cell)) {
                    filled() == 1
                } else {
                    row[self.first_column].is_empty()
                }
    }
}

/// One verdict for each suspect.
pub fn are_no_data(seen: &Seen, options: &Options) -> Vec<bool> {
    let judged = (0..seen.suspects.len()).map(|at| Judged::of(seen, at)).collect::<Vec<_>>();
    // A few small numbers add up by chance, so a label must do so wherever it stands.
    let names: HashSet<_> =
        judged.iter().filter(|it| !it.adds_up && !it.is_evident).map(|it| it.label).collect();
    let mut verdicts: Vec<_> = (judged.iter())
        .map(|it| {
            it.label.is_some()
                && !options.keeps_totals
                && (it.is_evident || !names.contains(&it.label))
        })
        .collect();
    let is_last = |at: &usize| seen.suspects[*at].rows_before == seen.rows;
    let mut is_apart = false;
    for at in (0..judged.len()).filter(is_last) {
        let suspect = &seen.suspects[at];
        is_apart |= suspect.follows_gap || at > 0 && verdicts[at - 1];
        let is_unlabelled_total = !options.keeps_totals
            && judged[at].adds_up
            && judged[at].is_sparse
            && judged[at].label.is_none();
        verdicts[at] |= is_unlabelled_total || is_footnote(suspect, &seen.columns, is_apart);
    }
    verdicts
}

fn is_footnote(suspect: &Suspect, columns: &[Survey], is_apart: bool) -> bool {
    let mut filled = suspect.cells.iter().zip(columns).filter(|(cell, _)| !cell.is_empty());
    let (Some((cell, column)), None) = (filled.next(), filled.next()) else { return false };
    let is_note = NOTES.iter().any(|start| cell.to_lowercase().starts_with(start));
    cells::is_word(cell) && (is_apart || is_note || column.is_typed())
}

struct Judged<'a> {
    label: Option<&'a str>,
    /// It is empty, or has its label, where all ordinary rows have a value.
    is_sparse: bool,
    /// Its numbers are the sums of other rows: most of them, or one where it is sparse.
    adds_up: bool,
    /// It is a total, whatever the other rows with its label are.
    is_evident: bool,
}

impl<'a> Judged<'a> {
    fn of(seen: &'a Seen, at: usize) -> Self {
        let suspect = &seen.suspects[at];
        let cells = || suspect.cells.iter().zip(&seen.columns);
        let label = suspect.cells.iter().map(String::as_str).find(|cell| is_label(cell));
        let displaces = cells().any(|(cell, column)| column.is_typed() && is_label(cell));
        let has_gap =
            cells().any(|(cell, column)| cells::is_missing(cell) && column.filled == seen.rows);
        let is_sparse = seen.rows > 0 && (displaces || has_gap);
        let numbers =
            cells().filter(|(cell, column)| column.is_typed() && cells::is_typed(cell)).count();
        let sums = sums_held(seen, at, if is_sparse { 1 } else { 2 });
        let said = label.map(plain).unwrap_or_default();
        // "Total" is also a kind of refund or of loss, so it needs more than a gap.
        let is_at_an_end = suspect.rows_before == 0 || suspect.rows_before == seen.rows;
        let is_alone = || {
            seen.suspects
                .iter()
                .filter(|it| it.cells.iter().any(|cell| Some(&**cell) == label))
                .nth(1)
                .is_none()
        };
        Self {
            label,
            is_sparse,
            adds_up: sums * 2 > numbers || is_sparse && label.is_some() && sums > 0,
            is_evident: displaces
                || is_sparse && (is_certain(&said) || is_bare(&said) && is_at_an_end && is_alone()),
        }
    }
}

/// The most cells of the suspect that are sums over one run of ordinary rows beside it.
fn sums_held(seen: &Seen, at: usize, fewest_rows: u64) -> usize {
    let suspect = &seen.suspects[at];
    let (none, all) =
        (vec![[0.0; 2]; seen.columns.len()], seen.columns.iter().map(Survey::sums).collect());
    let near = &seen.suspects[at.saturating_sub(LEVELS)..seen.suspects.len().min(at + 2)];
    let bounds = near
        .iter()
        .map(|it| (it.rows_before, &it.sums_before))
        .chain([(0, &none), (seen.rows, &all)]);
    let numbers: Vec<_> = (suspect.cells.iter())
        .map(|cell| DecimalMark::ALL.map(|mark| Number::read(cell, mark).map(Number::float)))
        .collect();
    let held = |sums: &Vec<[f64; 2]>, direction: f64| {
        let is_sum = |column: usize, mark: usize| {
            let sum = (suspect.sums_before[column][mark] - sums[column][mark]) * direction;
            numbers[column][mark].is_some_and(|it| it != 0.0 && (sum / it - 1.0).abs() <= ROUNDING)
        };
        (0..numbers.len()).filter(|&column| is_sum(column, 0) || is_sum(column, 1)).count()
    };
    let runs = bounds.filter(|(rows, _)| rows.abs_diff(suspect.rows_before) >= fewest_rows);
    let counts =
        runs.map(|(rows, sums)| held(sums, if rows < suspect.rows_before { 1.0 } else { -1.0 }));
    counts.max().unwrap_or_default()
}
