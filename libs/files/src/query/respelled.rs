//! Casts and numbers that DataFusion would take wrongly as they are written, as calls.

use std::ops::ControlFlow;

use askgraph_semantic::walk;
use datafusion::sql::sqlparser::ast::{
    CastKind, DataType, ExactNumberInfo, Expr, TimezoneInfo, Value,
};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::parser::Parser;

pub fn respelled(written: &Expr) -> Option<Expr> {
    let cast = |argument: &Expr, kind: &str| call(&format!("arrow_cast(NULL, '{kind}')"), argument);
    match written {
        // As a decimal, it may have too many digits.
        Expr::Value(literal) => match &literal.value {
            Value::Number(digits, _) if digits.contains(['e', 'E']) => {
                cast(&Expr::value(Value::SingleQuotedString(digits.clone())), "Float64")
            }
            _ => None,
        },
        Expr::Cast { kind: CastKind::Cast, expr, data_type, .. } => match data_type {
            // The cast would give an instant in UTC, and fail past the year 2262.
            DataType::Timestamp(None, TimezoneInfo::None) => call("local_time(NULL)", expr),
            // A cast is no part of a name, so `SUM(x)` and `SUM(CAST(x …))` would clash.
            DataType::BigInt(None) | DataType::Integer(None) => cast(expr, "Int64"),
            DataType::DoublePrecision => cast(expr, "Float64"),
            DataType::Date => cast(expr, "Date32"),
            DataType::Decimal(ExactNumberInfo::PrecisionAndScale(digits, scale)) => {
                let bits = if *digits > 38 { 256 } else { 128 };
                cast(expr, &format!("Decimal{bits}({digits}, {scale})"))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The pattern with the argument in place of its first.
fn call(pattern: &str, argument: &Expr) -> Option<Expr> {
    let mut call = Parser::new(&GenericDialect).try_with_sql(pattern).ok()?.parse_expr().ok()?;
    let _ = walk::expressions_mut(&mut call, |first| {
        first.clone_from(argument);
        ControlFlow::Break(())
    });
    Some(call)
}
