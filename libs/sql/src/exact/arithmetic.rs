//! The expressions that keep decimals decimal: sums, products, choices and shifts of the point.

use askgraph_semantic::table::Decimal;
use sqlparser::ast::{
    BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, UnaryOperator, Value,
};

use super::parts::Parts;
use crate::layer::sqlite::in_dialect;

/// Products multiply their parts, so a long one is left to floats.
const LONGEST_SQL: usize = 100_000;

type Stored<'a> = dyn FnMut(&str) -> Option<Parts> + 'a;

/// `None` where the expression, or a name for which `stored` gives none, is not exact. The parts
/// mean nothing in a row where the expression is NULL.
pub fn parts(tree: &Expr, stored: &mut Stored) -> Option<Parts> {
    let found = match tree {
        Expr::Identifier(name) => stored(&name.value)?,
        Expr::Nested(inner) => parts(inner, stored)?,
        Expr::Value(literal) if literal.value == Value::Null => Parts::default(),
        Expr::Value(_) => Parts::constant(constant(tree)?)?,
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => parts(expr, stored)?.negated(),
        Expr::BinaryOp { left, op: BinaryOperator::Divide, right } => {
            let places = (0..10).find(|it| constant(right) == Some(10_i64.pow(*it).into()))?;
            parts(left, stored)?.shifted(-(places as i32))
        }
        Expr::BinaryOp { left, op, right } => {
            let (left, right) = (parts(left, stored)?, parts(right, stored)?);
            match op {
                BinaryOperator::Plus => left.plus(right),
                BinaryOperator::Minus => left.plus(right.negated()),
                BinaryOperator::Multiply => left.times(right),
                _ => return None,
            }
        }
        Expr::Case { operand, conditions, else_result, .. } => {
            let otherwise =
                else_result.as_ref().map_or(Some(Parts::default()), |it| parts(it, stored))?;
            conditions.iter().rev().try_fold(otherwise, |otherwise, case| {
                let test = match operand {
                    Some(operand) => format!("{} = {}", sql(operand), sql(&case.condition)),
                    None => sql(&case.condition),
                };
                Some(Parts::either(&test, parts(&case.result, stored)?, otherwise))
            })?
        }
        Expr::Function(call) => {
            let FunctionArguments::List(list) = &call.args else { return None };
            let arguments = list.args.iter().map(|argument| match argument {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(expression)) => Some(expression),
                _ => None,
            });
            let arguments: Vec<_> = arguments.collect::<Option<_>>()?;
            called(&call.name.to_string().to_lowercase(), &arguments, stored)?
        }
        _ => return None,
    };
    (found.terms.values().map(String::len).sum::<usize>() <= LONGEST_SQL).then_some(found)
}

fn called(name: &str, arguments: &[&Expr], stored: &mut Stored) -> Option<Parts> {
    match (name, arguments) {
        ("coalesce" | "ifnull", [only]) | ("nullif", [only, _]) => parts(only, stored),
        ("coalesce" | "ifnull", [first, rest @ ..]) => {
            let test = format!("{} IS NOT NULL", sql(first));
            Some(Parts::either(&test, parts(first, stored)?, called(name, rest, stored)?))
        }
        ("iif", [test, then, otherwise]) => {
            Some(Parts::either(&sql(test), parts(then, stored)?, parts(otherwise, stored)?))
        }
        // The sign of a difference of wide numbers cannot be told in floats.
        ("abs", [only @ Expr::Identifier(_)]) => {
            let own = parts(only, stored)?;
            Some(Parts::either(&format!("{} + 0 < 0", sql(only)), own.clone().negated(), own))
        }
        _ => None,
    }
}

fn constant(tree: &Expr) -> Option<Decimal> {
    let Expr::Value(literal) = tree else { return None };
    let Value::Number(digits, _) = &literal.value else { return None };
    Decimal::from_str_exact(digits).ok()
}

fn sql(tree: &Expr) -> String {
    format!("({})", in_dialect(tree.clone()))
}
