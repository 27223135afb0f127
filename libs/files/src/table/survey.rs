//! Quick looks at a whole table, for a draft and for the checks beside a question.

use std::sync::Arc;

use askgraph_semantic::table::Row;
use datafusion::arrow::array::{Array, AsArray};
use datafusion::arrow::datatypes::{DataType, Int64Type, Schema};
use datafusion::common::ScalarValue;
use datafusion::parquet::arrow::arrow_reader::RowSelection;

use super::statistics::{End, Footers};
use super::{ROW_ID, Table};
use crate::error::Result;
use crate::values;

/// A sample is taken from the start of this many row groups at most, and from the table's end.
const RUNS: usize = 8;
/// The widest range of integers that gets one bit for each: 128 MiB.
const MOST_BITS: u64 = 1 << 30;

impl Table {
    /// About so many rows, or all. Columns in doubt are read in one of their ways.
    pub fn sample(&self, size: usize) -> Result<Vec<Row>> {
        let (pieces, total) = (self.pieces(), self.row_count());
        let run = size / RUNS;
        let mut rows = Vec::new();
        for (at, piece) in pieces.iter().enumerate() {
            let is_taken = at % pieces.len().div_ceil(RUNS) == 0;
            let ranges: Vec<_> = match total {
                _ if total <= size => std::iter::once(0..piece.rows).collect(),
                // Skipping far into a row group costs about as much as reading it.
                ..=500_000 => {
                    let starts = (0..RUNS).map(|it| (total - run) * it / (RUNS - 1));
                    let within = |row: usize| row.saturating_sub(piece.rows_before).min(piece.rows);
                    starts
                        .map(|start| within(start)..within(start + run))
                        .filter(|it| !it.is_empty())
                        .collect()
                }
                _ => is_taken
                    .then(|| 0..piece.rows.min(size / pieces.len().min(RUNS)))
                    .into_iter()
                    .collect(),
            };
            if !ranges.is_empty() {
                let selection =
                    RowSelection::from_consecutive_ranges(ranges.into_iter(), piece.rows);
                for batch in self.parts[piece.part].read(*piece, &self.schema, Some(selection))? {
                    rows.extend(values::rows(&batch?)?);
                }
            }
        }
        Ok(rows)
    }

    /// Whether no two rows agree in a column, where that is quicker to tell than by grouping:
    /// for the row number, and for integers in a moderate range. False leaves it open.
    pub fn is_surely_unique(&self, column: &str) -> Result<bool> {
        let Some(field) =
            self.schema.fields().iter().find(|it| it.name().eq_ignore_ascii_case(column))
        else {
            return Ok(column.eq_ignore_ascii_case(ROW_ID));
        };
        let pieces = self.pieces();
        let footers = Footers { table: self, pieces: &pieces };
        let ends = |end| -> Option<Vec<_>> {
            let integer = |it| if let ScalarValue::Int64(integer) = it { integer } else { None };
            pieces
                .iter()
                .map(|piece| footers.end(piece, field.name(), end).and_then(integer))
                .collect()
        };
        let least = ends(End::Least).and_then(|it| it.into_iter().min());
        let greatest = ends(End::Greatest).and_then(|it| it.into_iter().max());
        let (Some(least), Some(greatest), DataType::Int64) = (least, greatest, field.data_type())
        else {
            return Ok(false);
        };
        if greatest.abs_diff(least) >= MOST_BITS {
            return Ok(false);
        }
        let mut seen = vec![0_u64; greatest.abs_diff(least) as usize / 64 + 1];
        let mut is_new = |integer: &i64| {
            let at = integer.wrapping_sub(least) as usize;
            let bit = 1 << (at % 64);
            seen.get_mut(at / 64)
                .is_some_and(|word| std::mem::replace(word, *word | bit) & bit == 0)
        };
        let wanted = Arc::new(Schema::new([field.clone()]));
        for piece in &pieces {
            for batch in self.parts[piece.part].read(*piece, &wanted, None)? {
                let batch = batch?;
                let integers = batch.column(0).as_primitive::<Int64Type>();
                if integers.null_count() > 0 || !integers.values().iter().all(&mut is_new) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
