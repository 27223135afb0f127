//! Arrow's columns as cells to be matched, with no copy in between.

use std::ops::Range;

use askgraph_files::datafusion::arrow::array::{
    Array, ArrayRef, AsArray, RecordBatch, StringViewArray,
};
use askgraph_files::datafusion::arrow::buffer::NullBuffer;
use askgraph_files::datafusion::arrow::compute::{CastOptions, cast_with_options};
use askgraph_files::datafusion::arrow::datatypes::{
    DataType, Date32Type, Decimal128Type, Float64Type, Int64Type, TimeUnit,
    TimestampMicrosecondType,
};
use askgraph_files::datafusion::arrow::error::ArrowError;
use askgraph_files::datafusion::arrow::util::display::array_value_to_string;
use askgraph_files::{FileError, Taker};
use askgraph_matching::{Cell, ROWS_AT_ONCE, Writer};

use crate::pour::spill_failed;

pub struct Pouring(pub Writer);

enum Values<'a> {
    Integers(&'a [i64]),
    Decimals(&'a [i128], u8),
    Floats(&'a [f64]),
    Days(&'a [i32]),
    Times(&'a [i64]),
    Instants(&'a [i64]),
    Texts(&'a StringViewArray),
}

impl Taker for Pouring {
    fn take(&mut self, batch: &RecordBatch) -> Result<(), FileError> {
        let arrays = batch.columns().iter().map(plain).collect::<Result<Vec<_>, _>>()?;
        let columns: Vec<_> = arrays
            .iter()
            .map(|it| (values(it), it.nulls().filter(|it| it.null_count() > 0)))
            .collect();
        for start in (0..batch.num_rows()).step_by(ROWS_AT_ONCE) {
            let rows = start..batch.num_rows().min(start + ROWS_AT_ONCE);
            for (at, (values, nulls)) in columns.iter().enumerate().take(self.0.width()) {
                let to = Column { writer: &mut self.0, at, rows: rows.clone(), nulls: *nulls };
                match *values {
                    Values::Integers(all) => to.fill(|row| Cell::Number(all[row].into(), 0)),
                    Values::Decimals(all, scale) => to.fill(|row| Cell::Number(all[row], scale)),
                    Values::Floats(all) => to.fill(|row| Cell::Float(all[row])),
                    Values::Days(all) => to.fill(|row| Cell::day(all[row])),
                    Values::Times(all) => to.fill(|row| Cell::local(all[row])),
                    Values::Instants(all) => to.fill(|row| Cell::Instant(all[row])),
                    Values::Texts(all) => to.fill(|row| Cell::Text(all.value(row))),
                }
            }
            let ended = self.0.end_rows(rows.len());
            ended.map_err(|it| FileError::Unreadable(spill_failed(it).message))?;
        }
        Ok(())
    }
}

/// Some rows of one column, on their way to the writer.
struct Column<'a> {
    writer: &'a mut Writer,
    at: usize,
    rows: Range<usize>,
    nulls: Option<&'a NullBuffer>,
}

impl Column<'_> {
    #[inline(never)]
    fn fill<'a>(self, cell: impl Fn(usize) -> Cell<'a>) {
        match self.nulls {
            None => self.writer.column(self.at, self.rows.map(cell)),
            Some(nulls) => {
                let cell = |row| if nulls.is_null(row) { Cell::Null } else { cell(row) };
                self.writer.column(self.at, self.rows.map(cell));
            }
        }
    }
}

/// In one of the types of [`Values`].
fn plain(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let kind = match array.data_type() {
        DataType::Date32 | DataType::Decimal128(_, 0..) => return Ok(array.clone()),
        DataType::Timestamp(_, zone) => DataType::Timestamp(TimeUnit::Microsecond, zone.clone()),
        DataType::UInt64 => DataType::Decimal128(20, 0),
        kind if kind.is_integer() || *kind == DataType::Boolean => DataType::Int64,
        kind if kind.is_floating() => DataType::Float64,
        kind if kind.is_string() || kind.is_null() => DataType::Utf8View,
        _ => {
            let text =
                |at| array.is_valid(at).then(|| array_value_to_string(array, at)).transpose();
            let texts: StringViewArray = (0..array.len()).map(text).collect::<Result<_, _>>()?;
            return Ok(std::sync::Arc::new(texts));
        }
    };
    cast_with_options(array, &kind, &CastOptions { safe: false, ..CastOptions::default() })
}

fn values(array: &ArrayRef) -> Values<'_> {
    let times = || array.as_primitive::<TimestampMicrosecondType>().values();
    match array.data_type() {
        DataType::Int64 => Values::Integers(array.as_primitive::<Int64Type>().values()),
        DataType::Float64 => Values::Floats(array.as_primitive::<Float64Type>().values()),
        DataType::Date32 => Values::Days(array.as_primitive::<Date32Type>().values()),
        DataType::Decimal128(_, scale) => {
            Values::Decimals(array.as_primitive::<Decimal128Type>().values(), *scale as u8)
        }
        DataType::Timestamp(_, None) => Values::Times(times()),
        DataType::Timestamp(_, Some(_)) => Values::Instants(times()),
        _ => Values::Texts(array.as_string_view()),
    }
}
