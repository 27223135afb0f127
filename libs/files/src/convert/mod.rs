//! Makes one typed Parquet copy of grids that have the same columns.
//!
//! A large file is read once where its first block tells the truth about the rest: every cell is
//! held against the reading that the block suggests. At the first that does not fit, all cells are
//! surveyed and the copy is begun again. So the result never depends on a sample.

mod findings;
mod threads;
mod totals;
mod writer;

use tempfile::SpooledTempFile;

use crate::Options;
use crate::cells::{Conventions, Reading, Survey, Verdict};
use crate::error::Result;
use crate::folder::Labels;
use crate::grid::Grid;
use crate::table::{Remarks, distinct_names};
use findings::Findings;

/// Grids, and where their columns go in the table.
pub struct Parts<'a> {
    grids: &'a [&'a Grid],
    /// Those of the widest grid.
    names: Vec<String>,
    /// For each grid, the table's column of each of its own.
    positions: Vec<Vec<usize>>,
    options: &'a Options,
}

/// How to read the cells.
struct Plan {
    /// `None` for a column with neither a name nor a value.
    verdicts: Vec<Option<Verdict>>,
    /// For each grid, the rows that are no data, by block and offset. `None` while any may be.
    left_out: Option<Vec<Vec<(usize, usize)>>>,
    notes: Vec<String>,
}

impl<'a> Parts<'a> {
    /// `None` unless each grid has most of the widest one's columns, and no others.
    pub fn of(grids: &'a [&'a Grid], options: &'a Options) -> Option<Self> {
        let names_of = |grid: &Grid| distinct_names(&grid.header.names);
        let names = names_of(grids.iter().rev().max_by_key(|it| it.header.names.len())?);
        let position =
            |name: &String| names.iter().position(|it| it.to_lowercase() == name.to_lowercase());
        let positions = grids.iter().map(|grid| {
            let positions = names_of(grid).iter().map(position).collect::<Option<Vec<_>>>();
            positions.filter(|it| it.len() * 2 > names.len())
        });
        Some(Self { positions: positions.collect::<Option<_>>()?, grids, names, options })
    }

    /// `labels` has one row for each grid.
    pub fn convert(&self, labels: &Labels) -> Result<(SpooledTempFile, Remarks)> {
        let (mut blocks, mut plan) = (1, self.plan(1)?);
        while plan.left_out.is_none() && plan.verdicts.iter().flatten().any(|it| it.is_tentative) {
            blocks *= 4;
            plan = self.plan(blocks)?;
        }
        let mut copy = writer::write(self, &plan, labels)?;
        if copy.is_none() {
            plan = self.plan(usize::MAX)?;
            copy = writer::write(self, &plan, labels)?;
        }
        let copy = copy.ok_or_else(|| crate::FileError::changed(&self.grids[0].file))?;
        let mut remarks = Remarks { notes: plan.notes, ..Remarks::default() };
        if let [first, .., last] = self.grids {
            let (count, first, last) = (self.grids.len(), &first.file, &last.file);
            remarks.notes.push(format!("The rows of {count} files, from {first} to {last}."));
        }
        for (name, verdict) in self.names.iter().zip(plan.verdicts) {
            let Some(Verdict { doubt, stray, .. }) = verdict else { continue };
            remarks.doubts.extend(doubt.map(|it| (name.clone(), it)));
            remarks.strays.extend(stray.map(|it| (name.clone(), it)));
        }
        Ok((copy, remarks))
    }

    /// From so many blocks of each grid.
    fn plan(&self, blocks: usize) -> Result<Plan> {
        let mut columns = vec![Survey::default(); self.names.len()];
        let mut is_named = vec![false; self.names.len()];
        let (mut left_out, mut notes, mut is_whole) = (Vec::new(), Vec::new(), true);
        for (grid, positions) in self.grids.iter().zip(&self.positions) {
            let found = Findings::of(grid, blocks, self.options)?;
            is_whole &= found.is_whole;
            notes.extend(found.note);
            left_out.push(found.left_out);
            for ((survey, name), &at) in
                found.columns.into_iter().zip(&grid.header.names).zip(positions)
            {
                columns[at].merge(survey);
                is_named[at] |= !name.is_empty();
            }
        }
        let conventions = Conventions::of(&columns, self.options, self.grids[0].delimiter());
        let mut verdicts = Vec::new();
        for ((name, column), is_named) in self.names.iter().zip(&columns).zip(is_named) {
            let verdict = conventions.judge(name, column);
            verdicts.push(Some(verdict).filter(|it| is_named || it.reading != Reading::Empty));
            if column.errors > 0 {
                notes.push(format!("Error cells such as #N/A in {name} are read as empty."));
            }
        }
        Ok(Plan { verdicts, left_out: is_whole.then_some(left_out), notes })
    }
}
