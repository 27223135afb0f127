//! An aggregate expression of the original, as a metric's `expr`.

use sqlparser::ast::{
    DataType, DuplicateTreatment, ExactNumberInfo, Expr, Function, FunctionArguments, Ident,
};

use crate::model::Carried;
use crate::sql;

pub const AGGREGATES: [&str; 5] = ["sum", "count", "avg", "min", "max"];

/// What the names in a formula stand for. Each gives the SQL to write.
pub trait Scope {
    fn metric(&mut self, name: &[Ident]) -> Carried<String>;
    /// `is_added` says that the aggregate treats it as a quantity.
    fn field(&mut self, name: &[Ident], is_added: bool) -> Carried<String>;
    /// Something to count for `COUNT(*)`.
    fn row(&mut self) -> Carried<String>;
}

pub fn read(tree: &Expr, scope: &mut impl Scope) -> Carried<String> {
    Ok(match tree {
        Expr::Identifier(name) => scope.metric(std::slice::from_ref(name))?,
        Expr::CompoundIdentifier(parts) => scope.metric(parts)?,
        Expr::Value(number) => number.to_string(),
        Expr::Nested(inner) => format!("({})", read(inner, scope)?),
        Expr::UnaryOp { op, expr } => format!("{op}({})", read(expr, scope)?),
        Expr::BinaryOp { left, op, right } => {
            format!("{} {op} {}", read(left, scope)?, read(right, scope)?)
        }
        Expr::Cast { expr, data_type, .. } => {
            let inner = read(&sql::bracketed((**expr).clone()), scope)?;
            match number_type(data_type) {
                Some(None) => inner,
                Some(Some(decimals)) => format!("ROUND({inner}, {decimals})"),
                None => return Err(format!("a metric cannot be cast to {data_type}")),
            }
        }
        Expr::Function(call) => function(call, scope)?,
        _ => return Err(format!("`{tree}` is not arithmetic over aggregates")),
    })
}

/// For a type with fractions, how many decimals it keeps, if it says.
pub fn number_type(data_type: &DataType) -> Option<Option<i64>> {
    use DataType::*;
    match data_type {
        Decimal(size) | Numeric(size) | Dec(size) => Some(match size {
            ExactNumberInfo::None => None,
            ExactNumberInfo::Precision(_) => Some(0),
            ExactNumberInfo::PrecisionAndScale(_, scale) => Some(*scale),
        }),
        Real | Float(_) | Float4 | Float8 | Float32 | Float64 | Double(_) | DoublePrecision => {
            Some(None)
        }
        _ => None,
    }
}

fn function(call: &Function, scope: &mut impl Scope) -> Carried<String> {
    let name = sql::name_of(call);
    if call.over.is_some() {
        return Err(format!("`{call}` is a window function"));
    }
    if AGGREGATES.contains(&&*name) || name == "count_if" {
        return aggregate(call, &name, scope);
    }
    let lacking = || format!("askgraph has no {} in a metric", name.to_uppercase());
    let arguments = sql::arguments(call).ok_or_else(lacking)?;
    let (template, count) = match &*name {
        "abs" | "coalesce" | "nullif" | "round" => ("", arguments.len()),
        "ifnull" | "nvl" => ("COALESCE({0}, {1})", 2),
        "zeroifnull" => ("COALESCE({0}, 0)", 1),
        "nullifzero" => ("NULLIF({0}, 0)", 1),
        "safe_divide" | "try_divide" => ("(({0}) / ({1}))", 2),
        "agg" | "measure" => ("{0}", 1),
        _ => return Err(lacking()),
    };
    if arguments.len() != count || call.filter.is_some() {
        return Err(lacking());
    }
    let operands = arguments.into_iter().map(|it| read(it, scope)).collect::<Carried<Vec<_>>>()?;
    Ok(match template {
        "" => format!("{}({})", name.to_uppercase(), operands.join(", ")),
        _ => fill(template, &operands),
    })
}

/// Puts each operand in place of its `{0}`, `{1}` or `{2}`.
pub fn fill(template: &str, operands: &[String]) -> String {
    let pieces = template.split(['{', '}']).enumerate();
    let operand = |piece: &str| piece.parse().ok().and_then(|at: usize| operands.get(at));
    pieces
        .map(|(at, piece)| operand(piece).filter(|_| at % 2 == 1).map_or(piece, |it| it))
        .collect()
}

fn aggregate(call: &Function, name: &str, scope: &mut impl Scope) -> Carried<String> {
    let is_distinct = matches!(&call.args, FunctionArguments::List(list)
        if list.duplicate_treatment == Some(DuplicateTreatment::Distinct));
    let mut over_fields = |tree: &Expr, is_added: bool| {
        sql::with_names(tree.clone(), |name| scope.field(name, is_added).map(sql::raw))
    };
    let filter = call.filter.as_ref().map(|filter| over_fields(filter, false)).transpose()?;
    let argument = match (call.args.to_string().as_str(), sql::arguments(call).as_deref()) {
        ("(*)" | "(1)", _) if name == "count" => scope.row()?,
        ("(1)", _) if name == "sum" => {
            format!("CASE WHEN {} IS NOT NULL THEN 1 END", scope.row()?)
        }
        (_, Some([condition])) if name == "count_if" => {
            format!("CASE WHEN {} THEN 1 END", over_fields(condition, false)?)
        }
        (_, Some([only])) => {
            let is_added = ["sum", "avg"].contains(&name) && !matches!(only, Expr::Case { .. });
            over_fields(only, is_added)?.to_string()
        }
        _ => return Err(format!("`{call}` does not aggregate one value")),
    };
    let argument = match filter {
        Some(filter) => format!("CASE WHEN {filter} THEN {argument} END"),
        None => argument,
    };
    let name = name.trim_end_matches("_if").to_uppercase();
    Ok(format!("{name}({}{argument})", if is_distinct { "DISTINCT " } else { "" }))
}
