//! Surveys the columns of one grid, apart from the rows that turn out to be no data.

use super::threads::in_order;
use super::totals::{self, Suspect, Suspicion};
use crate::Options;
use crate::cells::Survey;
use crate::error::Result;
use crate::grid::{Block, Grid};

/// So many rows with a word such as "total" in them are data.
const MOST_SUSPECTS: usize = 200_000;

pub struct Findings {
    pub columns: Vec<Survey>,
    /// By block and offset, in order.
    pub left_out: Vec<(usize, usize)>,
    pub note: Option<String>,
    pub is_whole: bool,
}

/// The ordinary rows of some blocks, and the others, set aside.
pub struct Seen {
    pub columns: Vec<Survey>,
    pub rows: u64,
    pub suspects: Vec<Suspect>,
    is_last: bool,
}

impl Findings {
    pub fn of(grid: &Grid, blocks: usize, options: &Options) -> Result<Self> {
        let mut seen = Seen::of(grid, blocks, Suspicion::new(grid, !options.keeps_totals))?;
        if seen.suspects.len() > MOST_SUSPECTS {
            seen = Seen::of(grid, blocks, Suspicion::new(grid, false))?;
        }
        let verdicts = totals::are_no_data(&seen, options);
        let Seen { mut columns, suspects, is_last, .. } = seen;
        let (mut left_out, mut first_line) = (Vec::new(), None);
        for (suspect, is_no_data) in suspects.iter().zip(verdicts) {
            if is_no_data {
                left_out.push((suspect.block, suspect.offset));
                first_line.get_or_insert(suspect.line);
            } else {
                let place = || grid.place_of_line(suspect.line);
                columns.iter_mut().zip(&suspect.cells).for_each(|(it, cell)| it.take(cell, &place));
            }
        }
        let note = first_line.map(|line| {
            let more = if left_out.len() > 1 {
                format!(", and {} more", left_out.len() - 1)
            } else {
                String::new()
            };
            format!("Left out as a total or a footnote: {}{more}.", grid.place_of_line(line))
        });
        Ok(Self { columns, left_out, note, is_whole: is_last })
    }
}

impl Seen {
    fn new(grid: &Grid) -> Self {
        let columns = vec![Survey::default(); grid.header.names.len()];
        Self { columns, rows: 0, suspects: Vec::new(), is_last: false }
    }

    fn of(grid: &Grid, blocks: usize, suspicion: Suspicion) -> Result<Self> {
        let blocks = grid.blocks().take(blocks);
        let mut all = Self::new(grid);
        in_order(
            blocks.enumerate().map(|(at, block)| Ok((at, block?))),
            |(at, block)| Self::of_block(grid, at, &block, suspicion),
            |later| {
                all.merge(later);
                Ok(all.suspects.len() <= MOST_SUSPECTS)
            },
        )?;
        Ok(all)
    }

    fn of_block(grid: &Grid, at: usize, block: &Block, suspicion: Suspicion) -> Result<Self> {
        let (mut seen, tail) = (Self { is_last: block.is_last, ..Self::new(grid) }, block.tail());
        let (mut previous, mut breaks, mut counted) = (0, 0, (0, block.first_line));
        grid.each_row(block, |offset, row| {
            if suspicion.falls_on(row, offset >= tail) {
                let mut line_at = |offset| {
                    counted = (offset, counted.1 + block.lines_between(counted.0, offset));
                    counted.1
                };
                let (line_before, line) = (line_at(previous), line_at(offset));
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
        self.is_last = later.is_last;
    }
}
