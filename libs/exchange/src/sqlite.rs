//! Standard dates in SQLite's terms. SQLite runs some of them without an error and gets them wrong:
//! the difference of two dates is that of their years.

use std::collections::HashSet;

use sqlparser::ast::{BinaryOperator, Expr, Function};

use crate::formula::fill;
use crate::model::Carried;
use crate::sql;

const PARTS: [(&str, &str); 9] = [
    ("year", "CAST(strftime('%Y', {0}) AS INTEGER)"),
    ("quarter", "CAST((strftime('%m', {0}) + 2) / 3 AS INTEGER)"),
    ("month", "CAST(strftime('%m', {0}) AS INTEGER)"),
    ("day", "CAST(strftime('%d', {0}) AS INTEGER)"),
    ("doy", "CAST(strftime('%j', {0}) AS INTEGER)"),
    ("dayofyear", "CAST(strftime('%j', {0}) AS INTEGER)"),
    ("hour", "CAST(strftime('%H', {0}) AS INTEGER)"),
    ("minute", "CAST(strftime('%M', {0}) AS INTEGER)"),
    ("second", "CAST(strftime('%S', {0}) AS INTEGER)"),
];
const STARTS: [(&str, &str); 5] = [
    ("day", "date({0})"),
    ("week", "date({0}, '-6 days', 'weekday 1')"),
    ("month", "date({0}, 'start of month')"),
    ("quarter", "date({0}, 'start of month', '-' || ((strftime('%m', {0}) - 1) % 3) || ' months')"),
    ("year", "date({0}, 'start of year')"),
];

/// `dates` holds the names that stand for dates, in lower case.
pub fn translate(node: &mut Expr, dates: &HashSet<String>) -> Carried<()> {
    let translated = match &*node {
        Expr::Cast { expr, data_type, .. } => {
            let name = data_type.to_string().to_lowercase();
            let is_moment = ["timestamp", "datetime"].iter().any(|it| name.starts_with(it));
            is_moment.then(|| format!("datetime({expr})"))
        }
        Expr::Extract { field, expr, .. } => by_unit(&PARTS, &field.to_string(), expr),
        Expr::Interval(_) => None,
        Expr::BinaryOp { left, op: BinaryOperator::Plus | BinaryOperator::Minus, right }
            if is_date(left, dates) || is_date(right, dates) =>
        {
            None
        }
        Expr::Function(call) => match function(call) {
            Some(translated) => Some(translated),
            None => return Ok(()),
        },
        _ => return Ok(()),
    };
    let text = translated.ok_or_else(|| format!("SQLite would not compute `{node}` as written"))?;
    *node = sql::parse(&text)?;
    Ok(())
}

/// What is not translated here either means the same, or is unknown to SQLite and fails to run.
fn function(call: &Function) -> Option<String> {
    match (sql::name_of(call).as_str(), &sql::arguments(call)?[..]) {
        ("date_trunc", [unit, date]) => by_unit(&STARTS, &sql::text_of(unit)?, date),
        ("date_part", [unit, date]) => by_unit(&PARTS, &sql::text_of(unit)?, date),
        (unit, [date]) => by_unit(&PARTS, unit, date),
        _ => None,
    }
}

fn by_unit(templates: &[(&str, &str)], unit: &str, date: &Expr) -> Option<String> {
    let (_, template) = templates.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    Some(fill(template, &[date.to_string()]))
}

fn is_date(tree: &Expr, dates: &HashSet<String>) -> bool {
    let is_named = |name: &str| {
        let name = name.to_lowercase();
        dates.contains(&name) || ["_at", "_date", "_on"].iter().any(|it| name.ends_with(it))
    };
    match tree {
        Expr::Nested(inner) => is_date(inner, dates),
        Expr::Identifier(name) => is_named(&name.value),
        Expr::CompoundIdentifier(parts) => parts.last().is_some_and(|it| is_named(&it.value)),
        Expr::Function(call) => match sql::name_of(call).as_str() {
            "date" | "datetime" | "current_date" | "current_timestamp" => true,
            "coalesce" | "min" | "max" => {
                sql::arguments(call).unwrap_or_default().iter().any(|it| is_date(it, dates))
            }
            _ => false,
        },
        _ => false,
    }
}
