//! Computes a metric's formula for one group.

use askgraph_semantic::project::{Formula, Operator};
use askgraph_semantic::table::Value;

pub fn evaluate<T>(formula: &Formula<T>, term: &impl Fn(&T) -> Value) -> Value {
    let (operator, operands) = match formula {
        Formula::Term(slot) => return term(slot),
        Formula::Constant(value) => return value.clone(),
        Formula::Apply(operator, operands) => (*operator, operands),
    };
    let operands: Vec<_> = operands.iter().map(|operand| evaluate(operand, term)).collect();
    match (operator, &operands[..]) {
        (Operator::Coalesce, _) => {
            operands.into_iter().find(|it| !it.is_null()).unwrap_or(Value::Null)
        }
        (Operator::NullIf, [value, other]) if value != other => value.clone(),
        (Operator::Abs | Operator::Round, [value]) => apply(operator, value, &Value::Integer(0)),
        (_, [left, right]) => apply(operator, left, right),
        _ => Value::Null,
    }
}

/// Integers stay exact while they fit. Division is true division, and NULL for a zero divisor.
pub fn apply(operator: Operator, left: &Value, right: &Value) -> Value {
    if let (Value::Integer(left), Value::Integer(right)) = (left, right) {
        let exact = match operator {
            Operator::Add => left.checked_add(*right),
            Operator::Subtract => left.checked_sub(*right),
            Operator::Multiply => left.checked_mul(*right),
            Operator::Abs => left.checked_abs(),
            _ => None,
        };
        if let Some(exact) = exact {
            return Value::Integer(exact);
        }
    }
    let (Some(left), Some(right)) = (left.number(), right.number()) else { return Value::Null };
    let result = match operator {
        Operator::Add => without_noise(left + right, left.abs().max(right.abs())),
        Operator::Subtract => without_noise(left - right, left.abs().max(right.abs())),
        Operator::Multiply => left * right,
        Operator::Divide => left / right,
        Operator::Abs => left.abs(),
        Operator::Round => rounded(left, right as i32),
        Operator::Coalesce | Operator::NullIf => return Value::Null,
    };
    Value::real(result).settled()
}

/// A small difference of large numbers is known to no more decimals than they were.
fn without_noise(result: f64, size: f64) -> f64 {
    if (1e-9..1e11).contains(&size) {
        rounded(result, 13 - size.log10().floor() as i32)
    } else {
        result
    }
}

fn rounded(number: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals.clamp(-22, 22));
    Value::real(number * scale).settled().number().map_or(number, |scaled| scaled.round() / scale)
}
