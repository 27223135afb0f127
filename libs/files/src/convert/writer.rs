//! Writes each block of the grids as one row group of a Parquet file.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, new_null_array};
use datafusion::arrow::datatypes::{DataType, Field, Schema};
use datafusion::parquet::arrow::ArrowWriter;
use datafusion::parquet::arrow::arrow_writer::compute_leaves;
use datafusion::parquet::basic::Encoding;
use datafusion::parquet::file::properties::{EnabledStatistics, WriterProperties};
use datafusion::parquet::schema::types::ColumnPath;
use tempfile::SpooledTempFile;

use super::threads::in_order;
use super::totals::Suspicion;
use super::{Parts, Plan};
use crate::cells::{Builder, Reading};
use crate::error::Result;
use crate::folder::Labels;
use crate::grid::Block;

/// A larger copy goes to a temporary file that has no name.
const MOST_IN_MEMORY: usize = 16 << 20;

/// `None` if a row does not fit the plan.
pub fn write(parts: &Parts, plan: &Plan, labels: &Labels) -> Result<Option<SpooledTempFile>> {
    let own = parts.names.iter().zip(&plan.verdicts);
    let own =
        own.filter_map(|(name, it)| Some(Field::new(name, it.as_ref()?.reading.data_type(), true)));
    let labels = labels.apart_from(&parts.names);
    let schema = Arc::new(Schema::new(own.chain(labels.fields()).collect::<Vec<_>>()));
    let copy = SpooledTempFile::new(MOST_IN_MEMORY);
    let writer = ArrowWriter::try_new(copy, schema.clone(), Some(properties(&schema)))?;
    let (mut writer, columns) = writer.into_serialized_writer()?;
    let blocks = parts.grids.iter().enumerate().flat_map(|(grid, it)| {
        it.blocks().enumerate().map(move |(at, block)| Ok((grid, at, block?)))
    });
    let encode = |(grid, at, block): (usize, usize, Arc<Block>)| {
        let Some((rows, mut arrays)) = arrays(parts, plan, grid, at, &block)? else {
            return Ok(None);
        };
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
        Ok(Some((rows, chunks)))
    };
    let fits = in_order(blocks, encode, |encoded| {
        let Some((rows, chunks)) = encoded else { return Ok(false) };
        if rows > 0 {
            let mut group = writer.next_row_group()?;
            chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
            group.close()?;
        }
        Ok(true)
    })?;
    Ok(if fits { Some(writer.into_inner()?) } else { None })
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

/// The count of a block's rows, and an array for each of the table's columns.
fn arrays(
    parts: &Parts,
    plan: &Plan,
    grid: usize,
    at: usize,
    block: &Block,
) -> Result<Option<(usize, Vec<ArrayRef>)>> {
    let positions = &parts.positions[grid];
    let reading = |at: &usize| plan.verdicts[*at].as_ref().map_or(Reading::Empty, |it| it.reading);
    let mut builders: Vec<_> = positions.iter().map(|at| Builder::new(reading(at))).collect();
    let (suspicion, tail) =
        (Suspicion::new(parts.grids[grid], !parts.options.keeps_totals), block.tail());
    let mut rows = 0;
    let fits = parts.grids[grid].each_row(block, |offset, row| {
        match &plan.left_out {
            Some(left_out) if left_out[grid].binary_search(&(at, offset)).is_ok() => return true,
            None if suspicion.falls_on(row, offset >= tail) => return false,
            _ => rows += 1,
        }
        builders.iter_mut().zip(row).all(|(builder, cell)| builder.push(cell))
    })?;
    let mut arrays = vec![None; plan.verdicts.len()];
    builders.into_iter().zip(positions).for_each(|(it, at)| arrays[*at] = Some(it.finish()));
    let arrays = arrays.into_iter().zip(&plan.verdicts).filter_map(|(array, verdict)| {
        let kind = verdict.as_ref()?.reading.data_type();
        Some(array.unwrap_or_else(|| new_null_array(&kind, rows)))
    });
    Ok(fits.then(|| (rows, arrays.collect())))
}
