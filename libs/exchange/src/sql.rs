//! Reads the original's SQL, and changes the names in it.

use askgraph_semantic::{sql_size, walk};
use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, Query, SetExpr,
    Statement, TableFactor,
};
use sqlparser::dialect::GenericDialect;
use sqlparser::keywords::{RESERVED_FOR_COLUMN_ALIAS, RESERVED_FOR_TABLE_ALIAS};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use crate::model::{Carried, Relation};

/// Definitions that build on each other can double at every level.
const LONGEST: usize = 50_000;

fn whole<T>(text: &str, read: fn(&mut Parser) -> Result<T, ParserError>) -> Carried<T> {
    if text.len() > LONGEST {
        return Err(format!("its SQL is longer than {LONGEST} bytes"));
    }
    sql_size::check(text)?;
    let parse = || {
        let mut parser = Parser::new(&GenericDialect).try_with_sql(text)?;
        let tree = read(&mut parser)?;
        parser.expect_token(&Token::EOF).map(|_| tree)
    };
    parse().map_err(|_| format!("`{}` is not SQL that askgraph reads", text.trim()))
}

pub fn parse(text: &str) -> Carried<Expr> {
    whole(text, |parser| parser.parse_expr())
}

pub fn parse_query(text: &str) -> Carried<Box<Query>> {
    match whole(text.trim().trim_end_matches(';'), |parser| parser.parse_statement())? {
        Statement::Query(query) => Ok(query),
        _ => Err("its SQL is not a SELECT".into()),
    }
}

/// A table's name, or a query.
pub fn relation(text: &str) -> Carried<Relation> {
    if let Ok(parts) = whole(text, |parser| parser.parse_multipart_identifier()) {
        // BigQuery puts one pair of backticks around the whole path.
        let split = parts.into_iter().flat_map(|part| match part.quote_style {
            Some('`') => part.value.split('.').map(exact).collect(),
            _ => vec![part],
        });
        return Ok(Relation::Table(split.collect()));
    }
    if !text.trim().contains(char::is_whitespace) && !text.contains(['/', ':', '(']) {
        return Ok(Relation::Table(text.trim().split('.').map(exact).collect()));
    }
    let query = parse_query(text)?;
    if let SetExpr::Select(select) = &*query.body
        && let [from] = &select.from[..]
        && let TableFactor::Table { name, .. } = &from.relation
        && query.to_string() == format!("SELECT * FROM {name}")
    {
        return relation(&name.to_string());
    }
    Ok(Relation::Select(query.to_string()))
}

/// Text that takes a node's place as it stands.
pub fn raw(text: impl Into<String>) -> Expr {
    Expr::Identifier(Ident::new(text))
}

/// With quotes only where SQL needs them, since other tools take a quoted name's case to matter.
pub fn quoted(name: &str) -> String {
    let careful = askgraph_draft::quoted(name);
    let reserved = || RESERVED_FOR_COLUMN_ALIAS.iter().chain(RESERVED_FOR_TABLE_ALIAS);
    let is_free = || {
        name.bytes().all(|it| it.is_ascii_alphabetic() || it == b'_')
            && !reserved().any(|word| format!("{word:?}").eq_ignore_ascii_case(name))
            && [format!("{name} + 1"), format!("{name}.{name} + 1")].iter().all(|sum| {
                matches!(parse(sum), Ok(Expr::BinaryOp { left, .. })
                    if matches!(*left, Expr::Identifier(_) | Expr::CompoundIdentifier(_)))
            })
    };
    if careful != name && is_free() { name.to_owned() } else { careful }
}

/// A name that keeps its case.
pub fn exact(name: &str) -> Ident {
    let is_plain = quoted(name) == name && name == name.to_lowercase();
    if is_plain { Ident::new(name) } else { Ident::with_quote('"', name) }
}

/// The column, where the expression is nothing else.
pub fn column(tree: &Expr) -> Option<&Ident> {
    match tree {
        Expr::Identifier(name) => Some(name),
        _ => None,
    }
}

pub fn dotted(parts: &[Ident]) -> String {
    parts.iter().map(Ident::to_string).collect::<Vec<_>>().join(".")
}

pub fn bracketed(tree: Expr) -> Expr {
    match tree {
        Expr::Identifier(_)
        | Expr::CompoundIdentifier(_)
        | Expr::Value(_)
        | Expr::Nested(_)
        | Expr::Function(_) => tree,
        _ => Expr::Nested(Box::new(tree)),
    }
}

/// Puts what `resolve` gives in place of each name.
pub fn with_names(
    mut tree: Expr,
    mut resolve: impl FnMut(&[Ident]) -> Carried<Expr>,
) -> Carried<Expr> {
    walk::rewrite(&mut tree, |node| match node {
        Expr::Subquery(_) | Expr::InSubquery { .. } | Expr::Exists { .. } => {
            Err("it has a subquery".into())
        }
        Expr::Function(call) => {
            quote_unit(call);
            Ok(())
        }
        _ => Ok(()),
    })?;
    walk::rewrite(&mut tree, |node| {
        match node {
            Expr::Identifier(name) => *node = resolve(std::slice::from_ref(name))?,
            Expr::CompoundIdentifier(parts) => *node = resolve(parts)?,
            _ => {}
        }
        Ok(())
    })?;
    parse(&tree.to_string())
}

/// An expression over one table's columns, which may go by one of `tables`.
pub fn over_columns(text: &str, tables: &[&str]) -> Carried<Expr> {
    with_names(parse(text)?, |parts| match parts {
        [name] => Ok(Expr::Identifier(name.clone())),
        [table, name] if tables.iter().any(|it| it.eq_ignore_ascii_case(&table.value)) => {
            Ok(Expr::Identifier(name.clone()))
        }
        _ => Err(format!("`{}` is not a column of its own table", dotted(parts))),
    })
}

/// In `DATEDIFF(day, a, b)`, `day` is no column.
fn quote_unit(call: &mut Function) {
    let takes_unit = ["datediff", "date_diff", "dateadd", "date_part"].contains(&&*name_of(call));
    if let FunctionArguments::List(list) = &mut call.args
        && takes_unit
        && (list.args.len() == 3 || call.name.to_string().eq_ignore_ascii_case("date_part"))
        && let Some(FunctionArg::Unnamed(FunctionArgExpr::Expr(unit))) = list.args.first_mut()
        && let Expr::Identifier(name) = unit
        && ["year", "quarter", "month", "week", "day", "hour", "minute", "second"]
            .contains(&&*name.value.to_lowercase())
    {
        *unit = Expr::value(sqlparser::ast::Value::SingleQuotedString(name.value.clone()));
    }
}

pub fn name_of(call: &Function) -> String {
    call.name.to_string().to_lowercase()
}

/// `None` if any is not a plain expression.
pub fn arguments(call: &Function) -> Option<Vec<&Expr>> {
    let FunctionArguments::List(list) = &call.args else { return None };
    let plain = list.args.iter().map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expression)) => Some(expression),
        _ => None,
    });
    plain.collect::<Option<_>>().filter(|_| list.clauses.is_empty())
}

/// The text of a string literal.
pub fn text_of(tree: &Expr) -> Option<String> {
    match tree {
        Expr::Value(literal) => literal.value.clone().into_string(),
        Expr::TypedString(typed) => typed.value.value.clone().into_string(),
        _ => None,
    }
}

/// Conditions that must all hold.
pub fn all_of(conditions: Vec<Expr>) -> Option<String> {
    if let [only] = &conditions[..] {
        return Some(only.to_string());
    }
    let each: Vec<_> = conditions.into_iter().map(|it| bracketed(it).to_string()).collect();
    Some(each.join(" AND ")).filter(|all| !all.is_empty())
}
