//! Dates that a column stores in another order than year, month and day, or with other marks.

use askgraph_semantic::project::DateLayout;
use askgraph_semantic::table::Value;

use crate::model::Field;
use crate::naming::{literal, quoted};
use crate::profile::Column;

const LAYOUTS: [&str; 9] = [
    "YYYY-MM-DD",
    "YYYY/MM/DD",
    "YYYY.MM.DD",
    "YYYY年MM月DD日",
    "MM/DD/YYYY",
    "DD/MM/YYYY",
    "MM-DD-YYYY",
    "DD-MM-YYYY",
    "DD.MM.YYYY",
];

/// Makes the field a date if just one layout reads all its sampled values.
pub fn convert(field: &mut Field, column: &Column, values: &[&Value]) -> bool {
    let reads_all = |layout: &DateLayout| {
        values.iter().all(|it| matches!(it, Value::Text(text) if layout.read(text).is_some()))
    };
    let fits = |layout: &&str| !values.is_empty() && layout.parse().is_ok_and(|it| reads_all(&it));
    let call = |layout| format!("PARSE_DATE({}, {})", quoted(&column.name), literal(layout));
    match LAYOUTS.into_iter().filter(fits).collect::<Vec<_>>()[..] {
        [only] => field.expression = Some(call(only)),
        [first, second] => {
            let (first, second) = (call(first), call(second));
            field.note = Some(format!(
                "Month or day first? For periods, give it `role: time` and the `expr` {first} or {second}"
            ));
        }
        _ => {}
    }
    field.expression.is_some()
}
