//! The functions that askgraph adds to DataFusion, where its own are inexact or slow.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use askgraph_semantic::table::Value;
use datafusion::arrow::array::{ArrayRef, AsArray, BooleanArray, StringViewArray};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::DataType;
use datafusion::common::Result;
use datafusion::logical_expr::{
    ColumnarValue, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility,
};
use jiff::tz::TimeZone;

use super::{sums, times};
use crate::values;

/// The test that stands before each reading of text as a number.
pub const IS_NUMBER: &str = "is_number";

type Body = dyn Fn(&[ArrayRef]) -> Result<ArrayRef> + Send + Sync;

struct Function {
    name: &'static str,
    signature: Signature,
    gives: DataType,
    body: Box<Body>,
}

pub fn function(
    name: &'static str,
    arguments: usize,
    gives: DataType,
    body: Box<Body>,
) -> Arc<ScalarUDF> {
    let signature = Signature::any(arguments, Volatility::Immutable);
    Arc::new(ScalarUDF::from(Function { name, signature, gives, body }))
}

pub fn all(zone: &TimeZone) -> Vec<Arc<ScalarUDF>> {
    let mut all = vec![
        function("as_text", 1, DataType::Utf8View, Box::new(|it| as_text(&it[0]))),
        function(IS_NUMBER, 1, DataType::Boolean, Box::new(|it| is_number(&it[0]))),
        function("decimal_part", 1, sums::DECIMAL, Box::new(|it| sums::decimal_part(&it[0]))),
        function("float_part", 1, DataType::Float64, Box::new(|it| sums::float_part(&it[0]))),
        function("sum_of_parts", 2, DataType::Float64, Box::new(|it| sums::total(&it[0], &it[1]))),
    ];
    let own = zone.clone();
    all.push(function(
        "local_time",
        1,
        times::LOCAL,
        Box::new(move |it| times::local(&it[0], &own)),
    ));
    for (name, start) in times::STARTS {
        let own = zone.clone();
        all.push(function(
            name,
            1,
            DataType::Date32,
            Box::new(move |it| times::starts(&it[0], &own, start)),
        ));
    }
    all
}

/// As an answer shows it: `12.5` and not `12.50`, and a space before the time of day.
fn as_text(array: &ArrayRef) -> Result<ArrayRef> {
    if !array.data_type().is_decimal() && !matches!(array.data_type(), DataType::Timestamp(..)) {
        return Ok(cast(array, &DataType::Utf8View)?);
    }
    let text = |value: Value| (!value.is_null()).then(|| value.to_string());
    Ok(Arc::new(values::column(array)?.into_iter().map(text).collect::<StringViewArray>()))
}

fn is_number(array: &ArrayRef) -> Result<ArrayRef> {
    let is_number = |text: &str| text.trim_matches(' ').parse().is_ok_and(f64::is_finite);
    Ok(Arc::new(BooleanArray::from_unary(
        cast(array, &DataType::Utf8View)?.as_string_view(),
        is_number,
    )))
}

impl ScalarUDFImpl for Function {
    fn name(&self) -> &str {
        self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(self.gives.clone())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let arrays = call.args.iter().map(|it| it.to_array(call.number_rows));
        (self.body)(&arrays.collect::<Result<Vec<_>>>()?).map(ColumnarValue::Array)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Function {}

impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
