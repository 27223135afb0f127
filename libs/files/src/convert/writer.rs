//! Writes each block of the grids as one row group of a Parquet file.

use std::mem::take;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, RecordBatch, new_null_array};
use datafusion::arrow::compute::sum;
use datafusion::arrow::datatypes::{
    DataType, Decimal128Type, Field, Float64Type, Int64Type, Schema,
};
use datafusion::parquet::arrow::ArrowWriter;
use datafusion::parquet::arrow::arrow_writer::compute_leaves;
use datafusion::parquet::basic::Encoding;
use datafusion::parquet::file::properties::{EnabledStatistics, WriterProperties};
use datafusion::parquet::schema::types::ColumnPath;
use tempfile::SpooledTempFile;

use super::summaries::{End, Ends};
use super::threads::in_order;
use super::totals::Suspicion;
use super::words::is_label;
use super::{Parts, Plan};
use crate::cells::{Builder, Reading, Size, Tally};
use crate::error::Result;
use crate::folder::Labels;
use crate::folder::overlap::Sample;
use crate::grid::Block;

/// A larger copy goes to a temporary file that has no name.
const MOST_IN_MEMORY: usize = 16 << 20;

/// One block as the table's columns.
struct Typed {
    rows: usize,
    arrays: Vec<ArrayRef>,
    /// Of the grid's own columns, while the plan leaves open which rows are data.
    tallies: Vec<Tally>,
    ends: Ends,
}

/// The copy, and a sample of each grid if there are several. `None` if a row does not fit the plan.
pub fn write(
    parts: &Parts,
    plan: &Plan,
    labels: &Labels,
) -> Result<Option<(SpooledTempFile, Vec<Sample>)>> {
    let own = parts.columns.names.iter().zip(&plan.verdicts);
    let own =
        own.filter_map(|(name, it)| Some(Field::new(name, it.as_ref()?.reading.data_type(), true)));
    let labels = labels.apart_from(&parts.columns.names);
    let schema = Arc::new(Schema::new(own.chain(labels.fields()).collect::<Vec<_>>()));
    let copy = SpooledTempFile::new(MOST_IN_MEMORY);
    let writer = ArrowWriter::try_new(copy, schema.clone(), Some(properties(&schema)))?;
    let (mut writer, columns) = writer.into_serialized_writer()?;
    let blocks = parts.grids.iter().enumerate().flat_map(|(grid, it)| {
        it.blocks().enumerate().map(move |(at, block)| Ok((grid, at, block?)))
    });
    let encode = |(grid, at, block): (usize, usize, Arc<Block>)| {
        let Some(Typed { rows, mut arrays, tallies, ends }) = typed(parts, plan, grid, at, &block)?
        else {
            return Ok(None);
        };
        let mut sample = Sample::default();
        if parts.grids.len() > 1 && !arrays.is_empty() {
            let names = schema.fields().iter().map(|it| it.name());
            let batch = RecordBatch::try_from_iter(names.zip(arrays.iter().cloned()))?;
            sample = Sample::of(&batch, parts.grids.len(), block.is_first, block.is_last)?;
        }
        for label in labels.row(grid)? {
            arrays.push(label.to_array_of_size(rows)?);
        }
        let mut chunks = Vec::new();
        for ((mut column, field), array) in
            columns.create_column_writers(0)?.into_iter().zip(schema.fields()).zip(arrays)
        {
            compute_leaves(field, &array)?.iter().try_for_each(|leaf| column.write(leaf))?;
            chunks.push(column.close()?);
        }
        Ok(Some((rows, chunks, (grid, block.is_last), tallies, ends, sample)))
    };
    let mut samples = vec![Sample::default(); parts.grids.len()];
    let (mut all_tallies, mut all_ends) = (Vec::<[Tally; 2]>::new(), Ends::default());
    let fits = in_order(blocks, encode, |encoded| {
        let Some((rows, chunks, (grid, is_last), tallies, ends, sample)) = encoded else {
            return Ok(false);
        };
        samples[grid].extend(sample);
        all_tallies.resize(tallies.len(), Default::default());
        for (all, tally) in all_tallies.iter_mut().zip(tallies) {
            *all = all.map(|it| Tally {
                sum: it.sum + tally.sum,
                count: it.count + tally.count,
                zeros: 0,
            });
        }
        all_ends.0.extend(ends.0);
        if is_last && !take(&mut all_ends).summaries(&take(&mut all_tallies)).is_empty() {
            return Ok(false);
        }
        if rows > 0 {
            let mut group = writer.next_row_group()?;
            chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
            group.close()?;
        }
        Ok(true)
    })?;
    Ok(if fits { Some((writer.into_inner()?, samples)) } else { None })
}

/// Chosen to be quick to write and to read, and then small.
fn properties(schema: &Schema) -> WriterProperties {
    let all = WriterProperties::builder().set_statistics_enabled(EnabledStatistics::Chunk);
    let each = schema.fields().iter().fold(all, |all, field| {
        let path = ColumnPath::from(field.name().as_str());
        match field.data_type() {
            DataType::Utf8 => all.set_column_statistics_enabled(path, EnabledStatistics::None),
            DataType::Boolean | DataType::Float64 | DataType::Decimal128(19.., _) => {
                all.set_column_dictionary_enabled(path, false)
            }
            _ => (all.set_column_dictionary_enabled(path.clone(), false))
                .set_column_encoding(path, Encoding::DELTA_BINARY_PACKED),
        }
    });
    each.build()
}

fn typed(
    parts: &Parts,
    plan: &Plan,
    grid: usize,
    at: usize,
    block: &Block,
) -> Result<Option<Typed>> {
    let positions = &parts.columns.positions[grid];
    let reading = |at: &usize| plan.verdicts[*at].as_ref().map_or(Reading::Empty, |it| it.reading);
    let readings =
        || positions.iter().zip(&plan.spellings[grid]).map(|(at, it)| reading(at).spelled(it));
    let lines = block.lines_between(0, block.text.len()) as usize + 1;
    let room = lines.min(block.text.len() / positions.len().max(1));
    let mut builders: Vec<_> = readings().map(|it| Builder::new(it, room)).collect();
    // In any other column, a total's label fails to fit anyway.
    let may_hold_labels =
        |(_, it): &(_, Reading)| *it == Reading::Text && !parts.options.keeps_totals;
    let texts: Vec<_> = readings().enumerate().filter(may_hold_labels).map(|(at, _)| at).collect();
    let (suspicion, tail) = (Suspicion::new(parts.grids[grid], false), block.tail());
    let may_be_summed_up = plan.left_out.is_none() && !parts.options.keeps_totals;
    let (mut rows, mut ends, mut titles) = (0, Ends::default(), Vec::new());
    let fits = parts.grids[grid].each_row(block, &mut titles, |offset, row| {
        match &plan.left_out {
            Some(left_out) if left_out[grid].contains_key(&(at, offset)) => return true,
            None if texts.iter().any(|at| is_label(row[*at])) => return false,
            None if suspicion.falls_on(row, offset >= tail) => return false,
            _ => rows += 1,
        }
        if (offset >= tail || rows == 1 && at == 0) && may_be_summed_up {
            ends.0.push(End::new((at, offset), 0, row));
        }
        builders.iter_mut().zip(row).all(|(builder, cell)| builder.push(cell))
    })?;
    if !fits || plan.left_out.is_none() && !titles.is_empty() {
        return Ok(None);
    }
    let (mut arrays, mut tallies) = (vec![None; plan.verdicts.len()], Vec::new());
    for ((builder, at), reading) in builders.into_iter().zip(positions).zip(readings()) {
        let array = builder.finish();
        tallies.extend(may_be_summed_up.then(|| tally(&array, reading).unwrap_or_default()));
        arrays[*at] = Some(array);
    }
    let arrays = arrays.into_iter().zip(&plan.verdicts).filter_map(|(array, verdict)| {
        let kind = verdict.as_ref()?.reading.data_type();
        Some(array.unwrap_or_else(|| new_null_array(&kind, rows)))
    });
    Ok(Some(Typed { rows, arrays: arrays.collect(), tallies, ends }))
}

/// Of the numbers as they are written. Zeros are not counted, which at worst costs a survey.
fn tally(array: &ArrayRef, reading: Reading) -> Option<Tally> {
    let Reading::Number { size, shift, .. } = reading else { return None };
    let (units, scale) = match size {
        Size::Integer => (sum(array.as_primitive::<Int64Type>())? as f64, 0),
        Size::Decimal { scale, .. } => (sum(array.as_primitive::<Decimal128Type>())? as f64, scale),
        Size::Float => (sum(array.as_primitive::<Float64Type>())?, 0),
    };
    let count = (array.len() - array.null_count()) as u64;
    Some(Tally { sum: units / 10_f64.powi(i32::from(scale) + shift), count, zeros: 0 })
}
