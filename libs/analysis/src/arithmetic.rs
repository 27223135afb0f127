//! Computes a metric's formula for one group.

use askgraph_semantic::project::{Formula, Operator};
use askgraph_semantic::table::{Decimal, Value, exact_sum};
use rust_decimal::RoundingStrategy::MidpointAwayFromZero;

/// An exact result has more digits than a decimal keeps.
#[derive(Debug)]
pub struct Overflow;

pub fn evaluate<T>(formula: &Formula<T>, term: &impl Fn(&T) -> Value) -> Result<Value, Overflow> {
    let (operator, operands) = match formula {
        Formula::Term(slot) => return Ok(term(slot)),
        Formula::Constant(value) => return Ok(value.clone()),
        Formula::Apply(operator, operands) => (*operator, operands),
    };
    let operands = operands.iter().map(|operand| evaluate(operand, term));
    let operands: Vec<_> = operands.collect::<Result<_, _>>()?;
    match (operator, &operands[..]) {
        (Operator::Coalesce, _) => {
            Ok(operands.into_iter().find(|it| !it.is_null()).unwrap_or(Value::Null))
        }
        (Operator::NullIf, [value, other]) => {
            Ok(if value == other { Value::Null } else { value.clone() })
        }
        (Operator::Abs | Operator::Round, [value]) => apply(operator, value, &Value::Integer(0)),
        (_, [left, right]) => apply(operator, left, right),
        _ => Ok(Value::Null),
    }
}

/// Integers and decimals stay exact. Division is true division, and NULL for a zero divisor.
pub fn apply(operator: Operator, left: &Value, right: &Value) -> Result<Value, Overflow> {
    let Some((one, other)) = left.exact().zip(right.exact()) else {
        return Ok(in_floats(operator, left, right));
    };
    let exact = match operator {
        Operator::Add => exact_sum(one, other),
        Operator::Subtract => exact_sum(one, -other),
        Operator::Multiply => one.checked_mul(other),
        Operator::Abs => Some(one.abs()),
        // Cents into dollars only moves the point.
        Operator::Divide if is_power_of_ten(other) => one.checked_div(other),
        Operator::Round if other >= Decimal::ZERO => {
            u32::try_from(other).ok().map(|it| one.round_dp_with_strategy(it, MidpointAwayFromZero))
        }
        _ => return Ok(in_floats(operator, left, right)),
    };
    let exact = exact.ok_or(Overflow)?;
    Ok(match (left, right, i64::try_from(exact)) {
        (Value::Integer(_), Value::Integer(_), Ok(whole)) if exact.is_integer() => {
            Value::Integer(whole)
        }
        _ => Value::decimal(exact),
    })
}

fn is_power_of_ten(number: Decimal) -> bool {
    number.scale() == 0 && (0..=9).any(|power| number.mantissa() == 10_i128.pow(power))
}

fn in_floats(operator: Operator, left: &Value, right: &Value) -> Value {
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
