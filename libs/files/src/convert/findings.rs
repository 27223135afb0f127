//! Surveys the columns of one grid, apart from the rows that turn out to be no data.

use std::collections::BTreeMap;

use super::summaries::{End, Ends, Summary};
use super::threads::in_order;
use super::totals::{self, Suspect, Suspicion};
use crate::Options;
use crate::cells::Survey;
use crate::error::Result;
use crate::grid::{Block, Grid};

/// So many rows with a word such as "total" in them are data.
const MOST_SUSPECTS: usize = 200_000;

/// The line of each, by block and offset.
pub type Rows = BTreeMap<(usize, usize), u64>;

pub struct Findings {
    pub columns: Vec<Survey>,
    pub left_out: Rows,
    /// Why the rows that remain may not be one table of data.
    pub doubt: Option<String>,
    pub is_whole: bool,
    ends: Ends,
}

/// The ordinary rows of some blocks, and the others, set aside.
pub struct Seen {
    pub columns: Vec<Survey>,
    pub rows: u64,
    pub suspects: Vec<Suspect>,
    is_last: bool,
    ends: Ends,
    /// Those over a repeated header.
    titles: Rows,
    /// The line of the first that begins another table.
    new_title: Option<u64>,
}

impl Findings {
    /// A survey cannot forget a row, so it is made again without those that are found late.
    pub fn of(grid: &Grid, blocks: usize, options: &Options) -> Result<Self> {
        let mut seen = Seen::of(grid, blocks, options, &Rows::new())?;
        let (titles, new_title) = (std::mem::take(&mut seen.titles), seen.new_title);
        if !titles.is_empty() {
            seen = Seen::of(grid, blocks, options, &titles)?;
        }
        let mut found = Self::without(grid, seen, options, titles);
        let tallies: Vec<_> = found.columns.iter().map(Survey::tallies).collect();
        let (mut summaries, mut doubt) = (Rows::new(), None);
        if found.is_whole && !options.keeps_totals {
            for (end, summary) in found.ends.summaries(&tallies) {
                let place = grid.place_of_line(end.line);
                match summary {
                    Summary::OverSubtotals => doubt = doubt.or(Some(hidden_subtotals(&place))),
                    Summary::Doubtful if !options.drops_totals => {
                        doubt = doubt.or(Some(total_or_data(&place)));
                    }
                    _ => summaries.extend([(end.at, end.line)]),
                }
            }
        }
        if !summaries.is_empty() {
            summaries.append(&mut found.left_out);
            let seen = Seen::of(grid, blocks, options, &summaries)?;
            found = Self::without(grid, seen, options, summaries);
        }
        let stacked = new_title.filter(|_| !options.combines_anyway);
        Ok(Self {
            doubt: stacked.map(|it| another_table(&grid.place_of_line(it))).or(doubt),
            ..found
        })
    }

    /// Leaves out the suspects that are no data, beside the rows that the survey passed over.
    fn without(grid: &Grid, seen: Seen, options: &Options, mut left_out: Rows) -> Self {
        let verdicts = totals::are_no_data(&seen, options);
        let Seen { mut columns, suspects, is_last, mut ends, .. } = seen;
        for (suspect, is_no_data) in suspects.iter().zip(verdicts) {
            if is_no_data {
                left_out.insert((suspect.block, suspect.offset), suspect.line);
            } else {
                let place = || grid.place_of_line(suspect.line);
                columns.iter_mut().zip(&suspect.cells).for_each(|(it, cell)| it.take(cell, &place));
            }
        }
        ends.0.iter_mut().for_each(|end| end.is_left_out = left_out.contains_key(&end.at));
        Self { columns, left_out, doubt: None, is_whole: is_last, ends }
    }
}

fn total_or_data(place: &str) -> String {
    format!(
        "It is unclear whether {place} is data or a summary: it adds up or averages the other rows, or stands under their total. Add `?totals=drop` to the end of the path to leave it out, or `?totals=keep` to count every row."
    )
}

fn hidden_subtotals(place: &str) -> String {
    format!(
        "The rows above {place} add up to a multiple of it, so some of them seem to be subtotals, as in a pivot table. Save the table without subtotals, or add `?totals=keep` to the end of the path to count every row."
    )
}

fn another_table(place: &str) -> String {
    format!(
        "Another table with the same header begins under the title in {place}, and the two may not add up, as a budget and actual figures do not. Give each a sheet or a file of its own, or add `?combine=anyway` to the end of the path to add them up."
    )
}

impl Seen {
    fn new(grid: &Grid) -> Self {
        Self {
            columns: vec![Survey::default(); grid.header.names.len()],
            rows: 0,
            suspects: Vec::new(),
            is_last: false,
            ends: Ends::default(),
            titles: Rows::new(),
            new_title: None,
        }
    }

    fn of(grid: &Grid, blocks: usize, options: &Options, skipped: &Rows) -> Result<Self> {
        let seen = Self::under(grid, blocks, Suspicion::new(grid, !options.keeps_totals), skipped)?;
        match seen.suspects.len() > MOST_SUSPECTS {
            true => Self::under(grid, blocks, Suspicion::new(grid, false), skipped),
            false => Ok(seen),
        }
    }

    fn under(grid: &Grid, blocks: usize, suspicion: Suspicion, skipped: &Rows) -> Result<Self> {
        let blocks = grid.blocks().take(blocks);
        let mut all = Self::new(grid);
        in_order(
            blocks.enumerate().map(|(at, block)| Ok((at, block?))),
            |(at, block)| Self::of_block(grid, at, &block, suspicion, skipped),
            |later| {
                all.merge(later);
                Ok(all.suspects.len() <= MOST_SUSPECTS)
            },
        )?;
        Ok(all)
    }

    fn of_block(
        grid: &Grid,
        at: usize,
        block: &Block,
        suspicion: Suspicion,
        skipped: &Rows,
    ) -> Result<Self> {
        let (mut seen, tail) = (Self { is_last: block.is_last, ..Self::new(grid) }, block.tail());
        let (mut previous, mut breaks, mut titles) = (0, 0, Vec::new());
        let (mut lines, mut is_skipped) = (block.lines(), false);
        grid.each_row(block, &mut titles, |offset, row| {
            let follows_title =
                std::mem::replace(&mut is_skipped, skipped.contains_key(&(at, offset)));
            if is_skipped {
                return true;
            }
            let (is_suspect, is_end) = (
                suspicion.falls_on(row, offset >= tail),
                offset >= tail || at == 0 && seen.ends.0.is_empty(),
            );
            let (line_before, line) =
                if is_suspect || is_end { (lines(previous), lines(offset)) } else { (0, 0) };
            if is_end {
                seen.ends.0.push(End { follows_title, ..End::new((at, offset), line, row) });
            }
            if is_suspect {
                seen.suspects.push(Suspect {
                    block: at,
                    offset,
                    line,
                    follows_gap: previous > 0 && line > line_before + 1 + breaks,
                    cells: row.iter().map(|cell| (*cell).to_owned()).collect(),
                    rows_before: seen.rows,
                    sums_before: seen.columns.iter().map(Survey::sums).collect(),
                });
            } else {
                seen.rows += 1;
                let place = || grid.place(block, offset);
                seen.columns.iter_mut().zip(row).for_each(|(it, cell)| it.take(cell, &place));
            }
            previous = offset;
            if offset >= tail && block.has_quotes {
                breaks = row.iter().map(|cell| cell.matches('\n').count() as u64).sum();
            }
            true
        })?;
        let mut lines = block.lines();
        for title in titles {
            let line = lines(title.offset);
            seen.titles.insert((at, title.offset), line);
            seen.new_title = seen.new_title.or(title.is_new.then_some(line));
        }
        Ok(seen)
    }

    fn merge(&mut self, later: Self) {
        for mut suspect in later.suspects {
            suspect.rows_before += self.rows;
            for (sums, column) in suspect.sums_before.iter_mut().zip(&self.columns) {
                *sums = [0, 1].map(|mark| sums[mark] + column.sums()[mark]);
            }
            self.suspects.push(suspect);
        }
        self.columns.iter_mut().zip(later.columns).for_each(|(own, later)| own.merge(later));
        self.rows += later.rows;
        self.ends.0.extend(later.ends.0);
        self.titles.extend(later.titles);
        self.new_title = self.new_title.or(later.new_title);
        self.is_last = later.is_last;
    }
}
