//! Reading a reference query's syntax.

use std::ops::ControlFlow;

use askgraph_semantic::project::Function;
use askgraph_semantic::walk;
use sqlparser::ast::{
    self, BinaryOperator, DuplicateTreatment, Expr, FunctionArg, FunctionArgExpr,
    FunctionArguments, Query, SelectItem, SetExpr, UnaryOperator, Value,
};
use sqlparser::dialect::GenericDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Tokenizer};

use crate::Leeway;

/// A chain of operators is a tree as deep as it is long, and is walked by recursion.
const MOST_TOKENS: usize = 2_000;

pub fn query(sql: &str) -> Option<Query> {
    let mut tokens = Vec::new();
    let is = |token: &Token, keyword| matches!(token, Token::Word(it) if it.keyword == keyword);
    for token in Tokenizer::new(&GenericDialect, sql).tokenize().ok()? {
        // SQLite compares with a value by IS and IS NOT, which the parser does not know.
        let is_value = matches!(token, Token::SingleQuotedString(_) | Token::Number(..));
        match &tokens[..] {
            _ if matches!(token, Token::Whitespace(_)) => continue,
            [.., last] if is_value && is(last, Keyword::IS) => *tokens.last_mut()? = Token::Eq,
            [.., before, last] if is_value && is(before, Keyword::IS) && is(last, Keyword::NOT) => {
                tokens.pop();
                *tokens.last_mut()? = Token::Neq;
            }
            _ => {}
        }
        tokens.push(token);
    }
    let tokens = Some(tokens).filter(|it| it.len() <= MOST_TOKENS)?;
    Parser::new(&GenericDialect).with_tokens(tokens).parse_query().ok().map(|it| *it)
}

/// `None` where the query does not name each of its columns.
pub fn shown(query: &Query) -> Option<Vec<&Expr>> {
    let SetExpr::Select(select) = &*query.body else { return None };
    let each = select.projection.iter().map(|item| match item {
        SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => Some(expr),
        _ => None,
    });
    each.collect()
}

pub fn arguments(call: &ast::Function) -> Vec<&Expr> {
    let FunctionArguments::List(list) = &call.args else { return Vec::new() };
    let each = list.args.iter().filter_map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
        _ => None,
    });
    each.collect()
}

fn is_called(call: &ast::Function, name: &str) -> bool {
    call.name.to_string().eq_ignore_ascii_case(name)
}

/// The function, and its argument unless that is `*`.
pub fn aggregate(expr: &Expr) -> Option<(Function, Option<&Expr>)> {
    let Expr::Function(call) = expr else { return None };
    let FunctionArguments::List(list) = &call.args else { return None };
    let is_distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
    let functions = [
        ("sum", Function::Sum),
        ("total", Function::Sum),
        ("avg", Function::Average),
        ("min", Function::Min),
        ("max", Function::Max),
        ("count", if is_distinct { Function::CountDistinct } else { Function::Count }),
    ];
    let (_, function) = functions.into_iter().find(|(name, _)| is_called(call, name))?;
    (list.args.len() == 1).then(|| (function, arguments(call).pop()))
}

pub fn holds_aggregate(expr: &Expr) -> bool {
    let stop =
        |it: &Expr| aggregate(it).map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()));
    walk::expressions(expr, stop).is_break()
}

/// A constant as text, also behind a cast or a call such as `date('2024-03-01')` or `lower('A')`.
pub fn literal(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Value(it) => match &it.value {
            Value::Number(digits, _) => Some(digits.to_string()),
            Value::Boolean(holds) => Some(u8::from(*holds).to_string()),
            other => other.clone().into_string(),
        },
        Expr::TypedString(typed) => typed.value.value.clone().into_string(),
        Expr::Nested(inner) | Expr::Cast { expr: inner, .. } => literal(inner),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => Some(format!("-{}", literal(expr)?)),
        Expr::Function(call) => match arguments(call)[..] {
            [only] if aggregate(expr).is_none() => literal(only),
            _ => None,
        },
        _ => None,
    }
}

/// For each of the query's columns. Empty where they cannot be told.
pub fn leeway(sql: &str) -> Vec<Leeway> {
    let of = |expr: &Expr| {
        let rounded = match expr {
            Expr::Function(call) if is_called(call, "round") => arguments(call),
            _ => Vec::new(),
        };
        let decimals = match rounded[..] {
            [_] => Some(0),
            [_, decimals] => literal(decimals).and_then(|it| it.parse().ok()),
            _ => None,
        };
        Leeway { decimals, times_100: is_times_100(rounded.first().unwrap_or(&expr)) }
    };
    let columns = query(sql).and_then(|it| Some(shown(&it)?.into_iter().map(of).collect()));
    columns.unwrap_or_default()
}

fn is_times_100(expr: &Expr) -> bool {
    match expr {
        Expr::Nested(inner) | Expr::Cast { expr: inner, .. } => is_times_100(inner),
        Expr::BinaryOp { left, op: BinaryOperator::Multiply, right } => {
            is_times_100(left) || is_times_100(right)
        }
        Expr::BinaryOp { left, op: BinaryOperator::Divide, .. } => is_times_100(left),
        other => literal(other).and_then(|it| it.parse().ok()) == Some(100.0),
    }
}
