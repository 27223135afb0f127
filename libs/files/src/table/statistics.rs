//! What the files' footers say about each row group, which spares reading it.

use std::collections::HashSet;

use datafusion::arrow::array::{ArrayRef, BooleanArray, UInt64Array};
use datafusion::arrow::datatypes::DataType;
use datafusion::common::pruning::PruningStatistics;
use datafusion::common::{Column, ScalarValue};
use datafusion::parquet::arrow::arrow_reader::statistics::StatisticsConverter;
use datafusion::parquet::basic::Type;

use super::{Piece, Table, types};

pub struct Footers<'a> {
    pub table: &'a Table,
    pub pieces: &'a [Piece],
}

#[derive(Clone, Copy)]
pub enum End {
    Least,
    Greatest,
}

impl Footers<'_> {
    /// The column's least or greatest value in the piece, if the footer gives it exactly. Those of
    /// texts may be cut short, and those of floats may be NaN.
    pub fn end(&self, piece: &Piece, column: &str, end: End) -> Option<ScalarValue> {
        let (part, kind) = (&self.table.parts[piece.part], self.kind(column)?);
        if let Some(value) = part.label(column) {
            return value.cast_to(kind).ok();
        }
        let at = part
            .column(column)
            .filter(|_| kind.is_temporal() || kind.is_integer() || kind.is_decimal())?;
        let statistics = part.chunk(piece.group, at)?.statistics()?;
        if statistics.is_min_max_deprecated()
            && !matches!(statistics.physical_type(), Type::INT32 | Type::INT64)
        {
            return None;
        }
        let (schema, group) =
            (part.metadata.schema(), [part.metadata.metadata().row_group(piece.group)]);
        let converter = StatisticsConverter::try_new(
            schema.field(at).name(),
            schema,
            part.metadata.parquet_schema(),
        );
        let values = match end {
            End::Least => converter.ok()?.row_group_mins(group),
            End::Greatest => converter.ok()?.row_group_maxes(group),
        };
        let value = ScalarValue::try_from_array(&types::convert(&values.ok()?, kind).ok()?, 0).ok();
        value.filter(|it| !it.is_null())
    }

    /// A float's NaN is read as NULL, and is not counted as one there.
    pub fn nulls(&self, piece: &Piece, column: &str) -> Option<u64> {
        let part = &self.table.parts[piece.part];
        match part.label(column) {
            Some(value) => Some(if value.is_null() { piece.rows as u64 } else { 0 }),
            None if self.kind(column)?.is_floating() => None,
            None => part.chunk(piece.group, part.column(column)?)?.statistics()?.null_count_opt(),
        }
    }

    fn kind(&self, column: &str) -> Option<&DataType> {
        Some(self.table.schema.field_with_name(column).ok()?.data_type())
    }

    fn ends(&self, column: &Column, end: End) -> Option<ArrayRef> {
        let unknown = ScalarValue::try_from(self.kind(&column.name)?).ok()?;
        let ends =
            self.pieces.iter().map(|it| self.end(it, &column.name, end).unwrap_or(unknown.clone()));
        ScalarValue::iter_to_array(ends).ok()
    }

    fn counts(&self, count: impl Fn(&Piece) -> Option<u64>) -> Option<ArrayRef> {
        Some(std::sync::Arc::new(self.pieces.iter().map(count).collect::<UInt64Array>()))
    }
}

impl PruningStatistics for Footers<'_> {
    fn min_values(&self, column: &Column) -> Option<ArrayRef> {
        self.ends(column, End::Least)
    }

    fn max_values(&self, column: &Column) -> Option<ArrayRef> {
        self.ends(column, End::Greatest)
    }

    fn num_containers(&self) -> usize {
        self.pieces.len()
    }

    fn null_counts(&self, column: &Column) -> Option<ArrayRef> {
        self.counts(|piece| self.nulls(piece, &column.name))
    }

    fn row_counts(&self) -> Option<ArrayRef> {
        self.counts(|piece| Some(piece.rows as u64))
    }

    fn contained(&self, _: &Column, _: &HashSet<ScalarValue>) -> Option<BooleanArray> {
        None
    }
}
