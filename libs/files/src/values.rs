//! Arrow's columns as the rows of an answer, written as SQLite would give them.

use askgraph_semantic::table::{Decimal, Row, Value};
use datafusion::arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, Decimal128Type, Float64Type, Int64Type};
use datafusion::arrow::util::display::{ArrayFormatter, FormatOptions};

use crate::error::{FileError, Result};

const TIME: &str = "%Y-%m-%d %H:%M:%S%.f";
const ZONED_TIME: &str = "%Y-%m-%d %H:%M:%S%.f%:z";

pub fn rows(batch: &RecordBatch) -> Result<Vec<Row>> {
    let mut rows = vec![Row::new(); batch.num_rows()];
    for array in batch.columns() {
        rows.iter_mut().zip(column(array)?).for_each(|(row, value)| row.push(value));
    }
    Ok(rows)
}

pub fn column(array: &ArrayRef) -> Result<Vec<Value>> {
    Ok(match array.data_type() {
        DataType::Int64 => array
            .as_primitive::<Int64Type>()
            .iter()
            .map(|it| it.map_or(Value::Null, Value::Integer))
            .collect(),
        DataType::Float64 => array
            .as_primitive::<Float64Type>()
            .iter()
            .map(|it| it.map_or(Value::Null, Value::real))
            .collect(),
        DataType::Decimal128(_, scale @ 0..) => {
            let exact =
                |units: Option<_>| units.map_or(Ok(Value::Null), |it| decimal(it, *scale as u32));
            return array.as_primitive::<Decimal128Type>().iter().map(exact).collect();
        }
        DataType::Dictionary(_, values) => column(&cast(array, values)?)?,
        DataType::UInt64 => column(&cast(array, &DataType::Decimal128(20, 0))?)?,
        kind if kind.is_integer() || *kind == DataType::Boolean => {
            column(&cast(array, &DataType::Int64)?)?
        }
        kind if kind.is_floating() => column(&cast(array, &DataType::Float64)?)?,
        kind => {
            let options = FormatOptions::new()
                .with_timestamp_format(Some(TIME))
                .with_timestamp_tz_format(Some(ZONED_TIME));
            let (formatter, nulls) =
                (ArrayFormatter::try_new(array, &options)?, array.logical_nulls());
            let value = |at: usize| match formatter.value(at).try_to_string() {
                _ if nulls.as_ref().is_some_and(|it| it.is_null(at)) => Ok(Value::Null),
                Ok(digits) if kind.is_decimal() => {
                    let digits =
                        if digits.contains('.') { digits.trim_end_matches('0') } else { &digits };
                    digits.parse().map(whole_or_decimal).map_err(|_| FileError::Overflow)
                }
                Ok(time) if matches!(kind, DataType::Timestamp(_, None)) && time.contains('.') => {
                    Ok(Value::Text(time.trim_end_matches('0').to_owned()))
                }
                text => Ok(Value::Text(text?)),
            };
            return (0..array.len()).map(value).collect();
        }
    })
}

fn decimal(mut units: i128, mut scale: u32) -> Result<Value> {
    while scale > 0 && units % 10 == 0 {
        (units, scale) = (units / 10, scale - 1);
    }
    Decimal::try_from_i128_with_scale(units, scale)
        .map(whole_or_decimal)
        .map_err(|_| FileError::Overflow)
}

fn whole_or_decimal(number: Decimal) -> Value {
    match i64::try_from(number.mantissa()) {
        Ok(whole) if number.scale() == 0 => Value::Integer(whole),
        _ => Value::decimal(number),
    }
}
