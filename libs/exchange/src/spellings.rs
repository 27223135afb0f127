//! Standard and vendors' SQL that askgraph's portable SQL spells, or reads, in another way.

use sqlparser::ast::{DataType, Expr, Function};

use crate::formula::{fill, number_type};
use crate::model::Carried;
use crate::sql;

/// Each with its number of arguments.
const FUNCTIONS: [(&str, usize, &str); 10] = [
    ("if", 3, "CASE WHEN {0} THEN {1} ELSE {2} END"),
    ("iff", 3, "CASE WHEN {0} THEN {1} ELSE {2} END"),
    ("nvl", 2, "COALESCE({0}, {1})"),
    ("nvl2", 3, "CASE WHEN {0} IS NOT NULL THEN {1} ELSE {2} END"),
    ("zeroifnull", 1, "COALESCE({0}, 0)"),
    ("nullifzero", 1, "NULLIF({0}, 0)"),
    ("safe_divide", 2, "({0} * 1.0 / NULLIF({1}, 0))"),
    ("to_date", 1, "date({0})"),
    ("len", 1, "LENGTH({0})"),
    ("contains", 2, "(instr({0}, {1}) > 0)"),
];

/// The SQL to put in the node's place, if it cannot stay.
pub fn portable(node: &Expr) -> Carried<Option<String>> {
    let unless = |negated: bool, sql| if negated { format!("(NOT {sql})") } else { sql };
    Ok(match node {
        Expr::Function(call) => return function(call),
        Expr::Cast { expr, data_type, .. } => cast(expr, data_type),
        Expr::TypedString(typed) => Some(typed.value.to_string()),
        Expr::ILike { negated, expr, pattern, escape_char: None, any: false } => {
            Some(unless(*negated, format!("({expr} LIKE {pattern})")))
        }
        Expr::Like { negated, expr, pattern, escape_char: None, any: false } => {
            let cause = || format!("`{node}` heeds case, and askgraph's LIKE does not");
            Some(unless(*negated, like(expr, pattern).ok_or_else(cause)?))
        }
        Expr::Like { .. } | Expr::ILike { .. } => return Err(format!("`{node}` is not portable")),
        _ => None,
    })
}

fn function(call: &Function) -> Carried<Option<String>> {
    let (name, arguments) = (sql::name_of(call), sql::arguments(call).unwrap_or_default());
    let is_day = |unit| sql::text_of(unit).is_some_and(|it| it.eq_ignore_ascii_case("day"));
    // askgraph's function of this name keeps the fraction, where the others count midnights.
    let days = |start: &Expr, end: &Expr| format!("DATE_DIFF('day', date({start}), date({end}))");
    Ok(match (name.as_str(), &arguments[..]) {
        ("datediff" | "date_diff", &[unit, start, end]) if is_day(unit) => Some(days(start, end)),
        ("datediff", &[end, start]) => Some(days(start, end)),
        ("datediff" | "date_diff", _) => {
            return Err(format!("databases disagree on what `{call}` counts"));
        }
        ("date_trunc", &[unit, time]) if is_day(unit) => Some(format!("date({time})")),
        ("left", [text, length @ Expr::Value(_)]) => Some(format!("substr({text}, 1, {length})")),
        _ => FUNCTIONS.iter().find(|it| (it.0, it.1) == (&*name, arguments.len())).map(|it| {
            let operands = arguments.iter().map(|it| sql::bracketed((*it).clone()).to_string());
            fill(it.2, &operands.collect::<Vec<_>>())
        }),
    })
}

/// A portable cast drops the fraction and ignores a scale, where the standard one rounds.
fn cast(value: &Expr, data_type: &DataType) -> Option<String> {
    let name = data_type.to_string().to_lowercase();
    let is = |kinds: &[&str]| kinds.iter().any(|kind| name.starts_with(kind));
    Some(match number_type(data_type) {
        Some(None) if is(&["dec", "numeric"]) => format!("CAST({value} AS NUMERIC)"),
        Some(None) => format!("CAST({value} AS REAL)"),
        Some(Some(decimals)) => format!("ROUND({value}, {decimals})"),
        None if name == "date" => format!("date({value})"),
        None if is(&["varchar", "text", "string"]) => format!("CAST({value} AS TEXT)"),
        None if is(&["int", "bigint", "smallint"]) && !is(&["interval"]) => {
            format!("CAST(ROUND({value}) AS INTEGER)")
        }
        None => return None,
    })
}

/// A standard LIKE, which heeds case.
fn like(text: &Expr, pattern: &Expr) -> Option<String> {
    let written = sql::text_of(pattern).filter(|it| !it.contains('\\'))?;
    if written.to_lowercase() == written.to_uppercase() {
        return Some(format!("({text} LIKE {pattern})"));
    }
    let middle = Some(written.trim_matches('%')).filter(|it| !it.contains(['%', '_']))?;
    let (length, middle) = (middle.chars().count(), format!("'{}'", middle.replace('\'', "''")));
    Some(match (written.starts_with('%'), written.ends_with('%')) {
        (true, true) => format!("(instr({text}, {middle}) > 0)"),
        (false, true) => format!("(instr({text}, {middle}) = 1)"),
        (true, false) => format!("(substr({text}, -{length}) = {middle})"),
        (false, false) => format!("({text} = {middle})"),
    })
}
