//! Makes one typed Parquet copy of grids that have the same columns.
//!
//! A large file is read once where its first block tells the truth about the rest: every cell is
//! held against the reading that the block suggests. At the first that does not fit, all cells are
//! surveyed and the copy is begun again. So the result never depends on a sample.

mod findings;
mod summaries;
mod threads;
mod totals;
mod words;
mod writer;

use tempfile::SpooledTempFile;

use crate::Options;
use crate::cells::{Conventions, Reading, Spelling, Survey, Verdict, Written};
use crate::error::Result;
use crate::folder::{Columns, Labels, months_in, overlap};
use crate::grid::Grid;
use crate::table::Remarks;
use findings::{Findings, Rows};

/// Grids, and where their columns go in the table.
pub struct Parts<'a> {
    grids: &'a [&'a Grid],
    columns: Columns,
    options: &'a Options,
}

/// How to read the cells.
struct Plan {
    /// `None` for a column with neither a name nor a value.
    verdicts: Vec<Option<Verdict>>,
    /// For each grid, one for each of its own columns.
    spellings: Vec<Vec<Spelling>>,
    /// For each grid, the rows that are no data. `None` while any may be.
    left_out: Option<Vec<Rows>>,
    remarks: Remarks,
}

impl<'a> Parts<'a> {
    /// `None` where their columns are those of different tables.
    pub fn of(grids: &'a [&'a Grid], options: &'a Options) -> Option<Self> {
        let headers: Vec<_> = grids.iter().map(|it| (&*it.file, &*it.header.names)).collect();
        Some(Self { columns: Columns::of(&headers, options)?, grids, options })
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
        let (copy, samples) = copy.ok_or_else(|| crate::FileError::changed(&self.grids[0].file))?;
        let mut remarks = plan.remarks;
        if let [first, .., last] = self.grids {
            let (count, first, last) = (self.grids.len(), &first.file, &last.file);
            remarks.notes.push(format!("The rows of {count} files, from {first} to {last}."));
            let files: Vec<_> = self.grids.iter().map(|it| &*it.file).collect();
            remarks.row_doubt =
                remarks.row_doubt.or_else(|| overlap::doubt(&files, &samples, self.options));
        }
        for (name, verdict) in self.columns.names.iter().zip(plan.verdicts) {
            let Some(Verdict { doubt, stray, reading, .. }) = verdict else { continue };
            if let Reading::Number { sign, .. } = reading
                && !sign.is_empty()
            {
                remarks.signs.insert(name.clone(), sign.into());
            }
            remarks.fractions.extend(reading.is_a_percent_as_a_fraction().then(|| name.clone()));
            remarks.doubts.extend(doubt.map(|it| (name.clone(), it)));
            remarks.strays.extend(stray.map(|it| (name.clone(), it)));
        }
        Ok((copy, remarks))
    }

    /// From so many blocks of each grid.
    fn plan(&self, blocks: usize) -> Result<Plan> {
        let Columns { names, positions, remarks } = &self.columns;
        let found = self.grids.iter().map(|grid| Findings::of(grid, blocks, self.options));
        let found = found.collect::<Result<Vec<_>>>()?;
        let written = self.grids.iter().zip(&found).map(|(grid, found)| Written {
            columns: &found.columns,
            delimiter: grid.delimiter(),
            months: if self.grids.len() > 1 { months_in(&grid.file) } else { Vec::new() },
        });
        let conventions = Conventions::of(&written.collect::<Vec<_>>(), self.options);
        let is_whole = found.iter().all(|it| it.is_whole);

        let mut columns = vec![Survey::default(); names.len()];
        let mut is_named = vec![false; names.len()];
        let (mut left_out, mut spellings, mut remarks) = (Vec::new(), Vec::new(), remarks.clone());
        for (at, (grid, found)) in self.grids.iter().zip(found).enumerate() {
            let mut own = Vec::new();
            for ((mut survey, name), &column) in
                found.columns.into_iter().zip(&grid.header.names).zip(&positions[at])
            {
                own.push(conventions[at].settle(&names[column], &mut survey));
                columns[column].merge(survey);
                is_named[column] |= !name.is_empty();
            }
            spellings.push(own);
            if !found.left_out.is_empty() {
                let place =
                    grid.place_of_lines(&found.left_out.values().copied().collect::<Vec<_>>());
                remarks
                    .left_out
                    .push(format!("Left out as a total, a title or a footnote: {place}."));
            }
            remarks.row_doubt = remarks.row_doubt.or(found.doubt);
            left_out.push(found.left_out);
        }

        let mut verdicts = Vec::new();
        for ((name, column), is_named) in names.iter().zip(&columns).zip(is_named) {
            let verdict = Verdict::of(name, column);
            verdicts.push(Some(verdict).filter(|it| is_named || it.reading != Reading::Empty));
            if column.errors > 0 {
                remarks
                    .notes
                    .push(format!("Error cells such as #N/A in {name} are read as empty."));
            }
        }
        for (spelling, &column) in spellings.iter().flatten().zip(positions.iter().flatten()) {
            verdicts[column].iter_mut().for_each(|verdict| verdict.heed(spelling));
        }
        Ok(Plan { verdicts, spellings, left_out: is_whole.then_some(left_out), remarks })
    }
}
