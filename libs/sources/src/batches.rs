//! Arrow's columns as cells to be matched, with no copy in between.

use askgraph_files::datafusion::arrow::array::{
    Array, ArrayRef, AsArray, RecordBatch, StringViewArray,
};
use askgraph_files::datafusion::arrow::compute::{CastOptions, cast_with_options};
use askgraph_files::datafusion::arrow::datatypes::{
    DataType, Date32Type, Decimal128Type, Float64Type, Int64Type, TimeUnit,
    TimestampMicrosecondType,
};
use askgraph_files::datafusion::arrow::error::ArrowError;
use askgraph_files::datafusion::arrow::util::display::array_value_to_string;
use askgraph_files::{FileError, Taker};
use askgraph_matching::{Cell, Writer};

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
        for row in 0..batch.num_rows() {
            let pushed = self.0.push(|at| match &columns[at] {
                (_, Some(nulls)) if nulls.is_null(row) => Cell::Null,
                (Values::Integers(all), _) => Cell::Number(all[row].into(), 0),
                (Values::Decimals(all, scale), _) => Cell::Number(all[row], *scale),
                (Values::Floats(all), _) => Cell::Float(all[row]),
                (Values::Days(all), _) => Cell::day(all[row]),
                (Values::Times(all), _) => Cell::local(all[row]),
                (Values::Instants(all), _) => Cell::Instant(all[row]),
                (Values::Texts(all), _) => Cell::Text(all.value(row)),
            });
            pushed.map_err(|it| FileError::Unreadable(spill_failed(it).message))?;
        }
        Ok(())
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
