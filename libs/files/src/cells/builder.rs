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
    Integers(Int64Builder, Units),
    Decimals(Decimal128Builder, Units),
    Floats(Float64Builder),
    Days(Date32Builder),
    Times(TimestampMicrosecondBuilder),
}

impl Builder {
    /// With room for so many rows.
    pub fn new(reading: Reading, rows: usize) -> Self {
        let values = match reading.data_type() {
            DataType::Boolean => Values::Truths(BooleanBuilder::with_capacity(rows)),
            DataType::Int64 => {
                let units = Units::new(reading, INTEGER_DIGITS as u32);
                Values::Integers(PrimitiveBuilder::with_capacity(rows), units)
            }
            DataType::Float64 => Values::Floats(PrimitiveBuilder::with_capacity(rows)),
            DataType::Date32 => Values::Days(PrimitiveBuilder::with_capacity(rows)),
            kind @ DataType::Decimal128(precision, _) => {
                let values = PrimitiveBuilder::with_capacity(rows).with_data_type(kind);
                Values::Decimals(values, Units::new(reading, precision.into()))
            }
            kind @ DataType::Timestamp(..) => {
                Values::Times(PrimitiveBuilder::with_capacity(rows).with_data_type(kind))
            }
            _ => Values::Text(StringBuilder::with_capacity(rows, rows * 8)),
        };
        Self { reading, values }
    }

    /// False if the cell does not fit.
    #[inline]
    pub fn push(&mut self, cell: &str) -> bool {
        let reading = &self.reading;
        match &mut self.values {
            Values::Text(values) if is_null(cell) => {
                values.append_null();
                true
            }
            Values::Text(values) => {
                values.append_value(text(cell));
                matches!(reading, Reading::Text)
            }
            Values::Truths(values) => {
                values.append_option(truth(cell));
                truth(cell).is_some() || is_missing(cell)
            }
            Values::Integers(values, units) => {
                append(values, units.of(cell, reading).map(|it| it as i64), cell)
            }
            Values::Decimals(values, units) => append(values, units.of(cell, reading), cell),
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
            Values::Integers(mut values, _) => Arc::new(values.finish()),
            Values::Decimals(mut values, _) => Arc::new(values.finish()),
            Values::Floats(mut values) => Arc::new(values.finish()),
            Values::Days(mut values) => Arc::new(values.finish()),
            Values::Times(mut values) => Arc::new(values.finish()),
        }
    }
}

#[inline(always)]
fn append<T: ArrowPrimitiveType>(
    values: &mut PrimitiveBuilder<T>,
    value: Option<T::Native>,
    cell: &str,
) -> bool {
    values.append_option(value);
    value.is_some() || is_missing(cell)
}

fn number(reading: &Reading, cell: &str) -> Option<Number> {
    let Reading::Number { mark, sign, shift, .. } = *reading else { return None };
    let fits =
        |it: &Number| it.sign.is_empty() && sign != PERCENT || it.sign == sign || it.units == 0;
    Number::read(cell, mark).filter(fits).map(|it| Number { scale: it.scale - shift, ..it })
}

/// Reads a column's numbers as counts of its last decimal.
struct Units {
    scale: i32,
    /// The least size that is too large.
    limit: i128,
    /// `None` where the cells have a sign beside their digits.
    plain: Option<DecimalMark>,
}

impl Units {
    fn new(reading: Reading, digits: u32) -> Self {
        let mut units = Self { scale: 0, limit: 10_i128.pow(digits), plain: None };
        if let Reading::Number { mark, sign, size, shift } = reading {
            units.plain = (sign.is_empty() && shift == 0).then_some(mark);
            if let Size::Decimal { scale, .. } = size {
                units.scale = scale.into();
            }
        }
        units
    }

    #[inline(always)]
    fn of(&self, cell: &str, reading: &Reading) -> Option<i128> {
        let units = match self.plain.and_then(|mark| Number::plain(cell, mark)) {
            Some((units, own)) if own == self.scale => units.into(),
            // Programs leave out the zeros at the end.
            Some((units, own)) if (0..10).contains(&(self.scale - own)) => {
                i128::from(units) * i128::from(10_i64.pow((self.scale - own) as u32))
            }
            _ => number(reading, cell)?.in_units(self.scale)?,
        };
        (units.abs() < self.limit).then_some(units)
    }
}

fn moment(reading: &Reading, cell: &str) -> Option<Moment> {
    let Reading::Date { order, has_time, has_zone } = *reading else {
        let serial = Number::read(cell, DecimalMark::Point)?.in_units(0)?.try_into().ok();
        let day = serial.filter(|it| SERIALS.contains(it))? - SERIALS.start();
        return Some(Moment { day, time: None, is_zoned: false });
    };
    let fits = |it: &Moment| (has_time || it.time.is_none()) && it.is_zoned == has_zone;
    Moment::read(cell)[order as usize].filter(fits)
}
