//! When two values are the same, or near enough.

use askgraph_analysis::apply;
use askgraph_semantic::project::{Operator, Tolerance};
use askgraph_semantic::table::Value;

use crate::Cell;
use crate::cell::{Fold, is_padded};

pub fn cells_agree(left: Cell, right: Cell, tolerance: &Tolerance) -> bool {
    let number = |cell| match cell {
        Cell::Text(text) if text.eq_ignore_ascii_case("true") => Some(Value::Integer(1)),
        Cell::Text(text) if text.eq_ignore_ascii_case("false") => Some(Value::Integer(0)),
        Cell::Text(text) => Cell::of_digits(text).map(Cell::value),
        Cell::Number(..) | Cell::Float(_) => Some(cell.value()),
        _ => None,
    };
    match (left, right) {
        _ if left == right => true,
        (Cell::Time(left, one), Cell::Time(right, other)) => {
            left == right && (one == Fold::Untold || other == Fold::Untold)
        }
        (Cell::Text(left), Cell::Text(right)) if is_padded(left) || is_padded(right) => false,
        _ => number(left)
            .zip(number(right))
            .is_some_and(|(left, right)| agree(&left, &right, tolerance)),
    }
}

pub fn agree(left: &Value, right: &Value, tolerance: &Tolerance) -> bool {
    let size = |it: &Value| apply(Operator::Abs, it, &Value::Integer(0)).ok();
    let is_within = || {
        let gap = size(&distance(left, right)).filter(|it| !it.is_null())?;
        let share =
            apply(Operator::Multiply, &size(left)?, &Value::decimal(tolerance.relative)).ok()?;
        let limit = share.max(Value::decimal(tolerance.absolute));
        Some(!limit.is_null() && (gap < limit || gap == limit && !tolerance.is_strict))
    };
    let has_noise = matches!((left, right), (Value::Real(_), _) | (_, Value::Real(_)));
    let settled =
        |it: &Value| it.number().filter(|it| it.abs() < 1e11).map(|it| Value::Real(it).settled());
    left == right
        || has_noise && settled(left).is_some() && settled(left) == settled(right)
        || !(tolerance.absolute.is_zero() && tolerance.relative.is_zero())
            && is_within() == Some(true)
}

/// The right number less the left one, or NULL.
pub fn distance(left: &Value, right: &Value) -> Value {
    apply(Operator::Subtract, right, left).unwrap_or(Value::Null)
}
