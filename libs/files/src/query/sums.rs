//! Sums of floats that are exact where the floats stand for decimals, as prices do.
//!
//! `sum_of_parts(SUM(decimal_part(x)), SUM(float_part(x)))`: each value is in one of the two parts.

use std::sync::Arc;

use askgraph_semantic::table::Value;
use datafusion::arrow::array::{ArrayRef, AsArray, Float64Array, new_null_array};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, Decimal128Type, Float64Type};
use datafusion::common::Result;

use crate::FileError;

pub const DECIMAL: DataType = DataType::Decimal128(28, 8);
/// Up to this many units, each is a float of its own.
const MOST_UNITS: f64 = 4.5e15;
/// What a product of a few decimals is off by, as a share of itself.
const NOISE: f64 = 6e-16;

/// In 10^-8, if the float stands for such a decimal.
#[inline]
fn units(float: f64) -> Option<i128> {
    [(1e2, 1_000_000), (1e4, 10_000), (1e6, 100), (1e8, 1)].into_iter().find_map(|(power, rest)| {
        let scaled = float * power;
        let whole = (scaled + 0.5_f64.copysign(scaled)) as i64;
        let is_near = (scaled - whole as f64).abs() <= scaled.abs() * NOISE;
        (is_near && scaled.abs() < MOST_UNITS).then(|| i128::from(whole) * rest)
    })
}

pub fn decimal_part(array: &ArrayRef) -> Result<ArrayRef> {
    let floats = cast(array, &DataType::Float64)?;
    let part = floats
        .as_primitive::<Float64Type>()
        .unary::<_, Decimal128Type>(|it| units(it).unwrap_or(0));
    Ok(Arc::new(part.with_data_type(DECIMAL)))
}

pub fn float_part(array: &ArrayRef) -> Result<ArrayRef> {
    let floats = cast(array, &DataType::Float64)?;
    let floats = floats.as_primitive::<Float64Type>();
    Ok(match floats.values().iter().all(|it| units(*it).is_some()) {
        true => new_null_array(&DataType::Float64, floats.len()),
        false => {
            Arc::new(floats.unary_opt::<_, Float64Type>(|it| units(it).is_none().then_some(it)))
        }
    })
}

/// The float that is nearest to the decimals' sum. With other floats in it, it loses the digits
/// that the order of adding could change.
pub fn total(decimals: &ArrayRef, floats: &ArrayRef) -> Result<ArrayRef> {
    let decimals = cast(decimals, &DataType::Decimal128(38, 8))?;
    let floats = cast(floats, &DataType::Float64)?;
    let parts =
        decimals.as_primitive::<Decimal128Type>().iter().zip(floats.as_primitive::<Float64Type>());
    let total = |(decimal, float): (Option<i128>, Option<f64>)| {
        let exact = decimal.and_then(|units| format!("{units}e-8").parse::<f64>().ok());
        match float.map(|float| float + exact.unwrap_or_default()) {
            Some(sum) if sum.is_finite() => Ok(Value::Real(sum).settled().number()),
            Some(_) => Err(FileError::Overflow.into()),
            None => Ok(exact),
        }
    };
    Ok(Arc::new(parts.map(total).collect::<Result<Float64Array>>()?))
}
