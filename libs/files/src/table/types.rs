//! The few types that tables have, and how Parquet's many become them.

use std::fmt::Write;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, StringViewArray};
use datafusion::arrow::compute::{CastOptions, cast, cast_with_options};
use datafusion::arrow::datatypes::{DataType, Float64Type, TimeUnit};
use datafusion::arrow::error::ArrowError;

/// The digits of the largest integer.
const INTEGER: DataType = DataType::Decimal128(20, 0);

/// `Null` stays, until it is known that no other file has values in the column.
pub fn of(stored: &DataType) -> DataType {
    use DataType::*;
    match stored {
        UInt64 => INTEGER,
        _ if stored.is_integer() => Int64,
        _ if stored.is_floating() => Float64,
        Decimal32(digits, scale) | Decimal64(digits, scale) => Decimal128(*digits, *scale),
        Decimal256(_, scale) => Decimal128(38, *scale.min(&18)),
        Date64 => Date32,
        Timestamp(_, zone) => Timestamp(TimeUnit::Microsecond, zone.as_ref().map(|_| "UTC".into())),
        Utf8 | LargeUtf8 | Time32(_) | Time64(_) | Duration(_) | Interval(_) => Utf8View,
        // Mostly a UUID.
        FixedSizeBinary(16) => Utf8View,
        LargeBinary | BinaryView | FixedSizeBinary(_) => Binary,
        other => other.clone(),
    }
}

pub fn shown(kind: &DataType) -> DataType {
    if kind.is_null() { DataType::Utf8View } else { of(kind) }
}

/// The type that holds the values of both.
pub fn common(one: &DataType, other: &DataType) -> Option<DataType> {
    use DataType::*;
    match (one, other) {
        _ if one == other => Some(one.clone()),
        (Null, kind) | (kind, Null) => Some(kind.clone()),
        (Float64, kind) | (kind, Float64) => kind.is_numeric().then_some(Float64),
        (Int64, kind @ Decimal128(..)) | (kind @ Decimal128(..), Int64) => common(&INTEGER, kind),
        (Decimal128(_, one), Decimal128(_, other)) => Some(Decimal128(38, *one.max(other))),
        (Date32, kind @ Timestamp(_, None)) | (kind @ Timestamp(_, None), Date32) => {
            Some(kind.clone())
        }
        _ => None,
    }
}

pub fn convert(array: &ArrayRef, kind: &DataType) -> Result<ArrayRef, ArrowError> {
    let array = match array.data_type() {
        // A single's 0.1 is 0.1, and not the double that is nearest to it.
        DataType::Float32 => cast(array, &DataType::Utf8)?,
        DataType::FixedSizeBinary(16) => Arc::new(
            array.as_fixed_size_binary().iter().map(|it| it.map(uuid)).collect::<StringViewArray>(),
        ),
        _ => array.clone(),
    };
    let array =
        cast_with_options(&array, kind, &CastOptions { safe: false, ..Default::default() })?;
    // Data frames write NaN for a missing number.
    Ok(match array.as_primitive_opt::<Float64Type>() {
        Some(floats) if floats.values().iter().fold(false, |any, it| any | !it.is_finite()) => {
            Arc::new(floats.unary_opt::<_, Float64Type>(|it| it.is_finite().then_some(it)))
        }
        _ => array,
    })
}

fn uuid(bytes: &[u8]) -> String {
    bytes.iter().enumerate().fold(String::new(), |mut text, (at, byte)| {
        let _ = write!(text, "{}{byte:02x}", if matches!(at, 4 | 6 | 8 | 10) { "-" } else { "" });
        text
    })
}
