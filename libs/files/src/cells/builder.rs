//! Turns a column's cells into a typed array, and notices each that does not fit its reading.

use std::sync::Arc;

use datafusion::arrow::array::{
    ArrayRef, BooleanBuilder, Date32Builder, Decimal128Builder, Float64Builder, Int64Builder,
    PrimitiveBuilder, StringBuilder, TimestampMicrosecondBuilder,
};
use datafusion::arrow::datatypes::{ArrowPrimitiveType, DataType};

use super::number::PERCENT;
use super::reading::{INTEGER_DIGITS, SERIALS, Size};
use super::{DecimalMark, Moment, Number, Reading, is_missing, is_null, text, truth};

pub struct Builder {
    reading: Reading,
    values: Values,
}

enum Values {
    Text(StringBuilder),
    Truths(BooleanBuilder),
    Integers(Int64Builder),
    /// With the least size that is too large.
    Decimals(Decimal128Builder, i128),
    Floats(Float64Builder),
    Days(Date32Builder),
    Times(TimestampMicrosecondBuilder),
}

impl Builder {
    pub fn new(reading: Reading) -> Self {
        let values = match reading.data_type() {
            DataType::Boolean => Values::Truths(BooleanBuilder::new()),
            DataType::Int64 => Values::Integers(PrimitiveBuilder::new()),
            DataType::Float64 => Values::Floats(PrimitiveBuilder::new()),
            DataType::Date32 => Values::Days(PrimitiveBuilder::new()),
            kind @ DataType::Decimal128(precision, _) => {
                let limit = 10_i128.pow(precision.into());
                Values::Decimals(PrimitiveBuilder::new().with_data_type(kind), limit)
            }
            kind @ DataType::Timestamp(..) => {
                Values::Times(PrimitiveBuilder::new().with_data_type(kind))
            }
            _ => Values::Text(StringBuilder::new()),
        };
        Self { reading, values }
    }

    /// False if the cell does not fit.
    #[inline]
    pub fn push(&mut self, cell: &str) -> bool {
        let reading = self.reading;
        match &mut self.values {
            Values::Text(values) if is_null(cell) => {
                values.append_null();
                true
            }
            Values::Text(values) => {
                values.append_value(text(cell));
                reading == Reading::Text
            }
            Values::Truths(values) => {
                values.append_option(truth(cell));
                truth(cell).is_some() || is_missing(cell)
            }
            Values::Integers(values) => {
                let units = units(reading, cell, 10_i128.pow(INTEGER_DIGITS as u32));
                append(values, units.map(|it| it as i64), cell)
            }
            Values::Decimals(values, limit) => append(values, units(reading, cell, *limit), cell),
            Values::Floats(values) => {
                append(values, number(reading, cell).map(Number::float), cell)
            }
            Values::Days(values) => {
                let day = Moment::standard_day(cell).or_else(|| Some(moment(reading, cell)?.day));
                append(values, day, cell)
            }
            Values::Times(values) => {
                append(values, moment(reading, cell).map(Moment::microseconds), cell)
            }
        }
    }

    pub fn finish(self) -> ArrayRef {
        match self.values {
            Values::Text(mut values) => Arc::new(values.finish()),
            Values::Truths(mut values) => Arc::new(values.finish()),
            Values::Integers(mut values) => Arc::new(values.finish()),
            Values::Decimals(mut values, _) => Arc::new(values.finish()),
            Values::Floats(mut values) => Arc::new(values.finish()),
            Values::Days(mut values) => Arc::new(values.finish()),
            Values::Times(mut values) => Arc::new(values.finish()),
        }
    }
}

#[inline]
fn append<T: ArrowPrimitiveType>(
    values: &mut PrimitiveBuilder<T>,
    value: Option<T::Native>,
    cell: &str,
) -> bool {
    values.append_option(value);
    value.is_some() || is_missing(cell)
}

fn number(reading: Reading, cell: &str) -> Option<Number> {
    let Reading::Number { mark, sign, shift, .. } = reading else { return None };
    let fits =
        |it: &Number| it.sign.is_empty() && sign != PERCENT || it.sign == sign || it.units == 0;
    Number::read(cell, mark).filter(fits).map(|it| Number { scale: it.scale - shift, ..it })
}

#[inline(always)]
fn units(reading: Reading, cell: &str, limit: i128) -> Option<i128> {
    let Reading::Number { mark, sign, size, .. } = reading else { return None };
    let scale = if let Size::Decimal { scale, .. } = size { scale.into() } else { 0 };
    let units = match Number::plain(cell, mark) {
        Some((units, own)) if own == scale && sign.is_empty() => units.into(),
        _ => number(reading, cell)?.in_units(scale)?,
    };
    (units.abs() < limit).then_some(units)
}

fn moment(reading: Reading, cell: &str) -> Option<Moment> {
    let Reading::Date { order, has_time, has_zone } = reading else {
        let serial = Number::read(cell, DecimalMark::Point)?.in_units(0)?.try_into().ok();
        let day = serial.filter(|it| SERIALS.contains(it))? - SERIALS.start();
        return Some(Moment { day, time: None, is_zoned: false });
    };
    let fits = |it: &Moment| (has_time || it.time.is_none()) && it.is_zoned == has_zone;
    Moment::read(cell)[order as usize].filter(fits)
}
