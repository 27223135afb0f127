//! SQL expressions of the project file, parsed once and with every name resolved.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Ident, SelectItem, SetExpr, Statement, TableFactor, Value};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use super::{FieldId, Function, Portable, Relation};
use crate::text::cut;
use crate::{sql_size, walk};

const LONGEST_QUOTATION: usize = 500;

/// An expression over one row. Each name in its tree is a single identifier.
#[derive(Debug)]
pub struct Expression {
    tree: Expr,
    /// The fields that it names. An expression over columns has none.
    pub fields: Vec<FieldId>,
}

pub enum Reference<'a> {
    Column(&'a str),
    Field(&'a FieldId),
}

/// What the names in an expression stand for.
pub(super) enum Names<'a> {
    Columns,
    Fields(&'a dyn Fn(&str) -> Result<FieldId, String>),
    /// A row rule may also hold `:attribute`.
    FieldsAndAttributes(&'a dyn Fn(&str) -> Result<FieldId, String>),
}

impl Expression {
    pub(super) fn column(name: &str) -> Self {
        Self { tree: Expr::Identifier(Ident::with_quote('"', name)), fields: Vec::new() }
    }

    pub(super) fn resolve(mut tree: Expr, names: &Names<'_>) -> Result<Self, String> {
        let mut fields = Vec::new();
        walk::rewrite(&mut tree, |node| resolve_node(node, names, &mut fields))?;
        Ok(Self { tree, fields })
    }

    /// A copy of the tree in which each name is replaced by the SQL that `sql_for` gives.
    pub fn with_names(&self, sql_for: impl Fn(Reference<'_>) -> String) -> Expr {
        let mut tree = self.tree.clone();
        let _ = walk::expressions_mut(&mut tree, |node| {
            if let Expr::Identifier(name) = node {
                let field = self.fields.iter().find(|field| field.as_str() == name.value);
                let reference = field.map_or(Reference::Column(&name.value), Reference::Field);
                *name = Ident::new(sql_for(reference));
            }
            ControlFlow::<()>::Continue(())
        });
        tree
    }

    /// The columns of an expression over columns, in lower case.
    pub fn columns(&self) -> Vec<String> {
        super::lineage::columns_in(&self.tree)
    }

    /// The user's attributes that a row rule names.
    pub fn attributes(&self) -> Vec<String> {
        let mut names = Vec::new();
        let _ = walk::expressions(&self.tree, |node| {
            if let Expr::Value(literal) = node
                && let Value::Placeholder(name) = &literal.value
            {
                names.push(name.trim_start_matches(':').to_owned());
            }
            ControlFlow::<()>::Continue(())
        });
        names
    }

    /// The field, where the expression is nothing else.
    pub fn sole_field(&self) -> Option<&FieldId> {
        self.fields.first().filter(|_| self.is_name())
    }

    /// The column, where the expression is nothing else.
    pub fn sole_column(&self) -> Option<&str> {
        match &self.tree {
            Expr::Identifier(name) if self.fields.is_empty() => Some(&name.value),
            _ => None,
        }
    }

    pub fn is_name(&self) -> bool {
        matches!(self.tree, Expr::Identifier(_))
    }
}

impl std::fmt::Display for Expression {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.tree.fmt(formatter)
    }
}

fn resolve_node(node: &mut Expr, names: &Names, fields: &mut Vec<FieldId>) -> Result<(), String> {
    let name = match node {
        Expr::Identifier(name) => name.value.clone(),
        Expr::CompoundIdentifier(parts) if matches!(names, Names::Columns) => {
            return Err(format!("name the column `{}` without its table", dotted(parts)));
        }
        Expr::CompoundIdentifier(parts) => dotted(parts),
        Expr::Subquery(_) | Expr::InSubquery { .. } | Expr::Exists { .. } => {
            return Err("a subquery cannot stand here; give a dataset its own `sql`".into());
        }
        Expr::Function(call) if call.over.is_some() || Function::called_by(call).is_some() => {
            return Err(format!("`{call}` spans many rows, but this expression is about one"));
        }
        Expr::Value(literal)
            if matches!(literal.value, Value::Placeholder(_))
                && !matches!(names, Names::FieldsAndAttributes(_)) =>
        {
            return Err(format!("`{literal}` can only stand in a role's `rows`"));
        }
        _ => return Portable::of(node).map(drop),
    };
    if let Names::Fields(find) | Names::FieldsAndAttributes(find) = names {
        let field = find(&name)?;
        *node = Expr::Identifier(Ident::new(field.as_str()));
        if !fields.contains(&field) {
            fields.push(field);
        }
    }
    Ok(())
}

/// Whether a name may need quotes in an expression.
pub fn is_sql_keyword(name: &str) -> bool {
    sqlparser::keywords::ALL_KEYWORDS.binary_search(&name.to_uppercase().as_str()).is_ok()
}

fn dotted(parts: &[Ident]) -> String {
    parts.iter().map(|part| part.value.as_str()).collect::<Vec<_>>().join(".")
}

pub(super) fn parse(text: &str) -> Result<Expr, String> {
    sql_size::check(text)?;
    let parse_whole = || {
        let mut parser = Parser::new(&GenericDialect).try_with_sql(text)?;
        let tree = parser.parse_expr()?;
        parser.expect_token(&Token::EOF).map(|_| tree)
    };
    parse_whole().map_err(|error| unreadable(text, &error))
}

/// The text of exactly one query, ready to be wrapped in brackets.
pub(super) fn one_select(text: &str) -> Result<String, String> {
    sql_size::check(text)?;
    let statements =
        Parser::parse_sql(&GenericDialect, text).map_err(|error| unreadable(text, &error))?;
    match statements.as_slice() {
        [Statement::Query(query)] => Ok(query.to_string()),
        _ => Err("`sql` must be exactly one SELECT".into()),
    }
}

/// The table itself, or that of a `SELECT * FROM table WHERE …`.
pub(super) fn base_table(relation: &Relation) -> Option<String> {
    let text = match relation {
        Relation::Table(table) => return Some(table.clone()),
        Relation::Select(text) => text,
    };
    let query = Parser::new(&GenericDialect).try_with_sql(text).ok()?.parse_query().ok()?;
    let (SetExpr::Select(select), None) = (&*query.body, &query.with) else { return None };
    let ([SelectItem::Wildcard(_)], [from]) = (&select.projection[..], &select.from[..]) else {
        return None;
    };
    let TableFactor::Table { name, args: None, .. } = &from.relation else { return None };
    let parts = name.0.iter().map(|part| Some(part.as_ident()?.value.as_str()));
    parts.collect::<Option<Vec<_>>>().filter(|_| from.joins.is_empty()).map(|it| it.join("."))
}

fn unreadable(text: &str, error: &ParserError) -> String {
    let text = cut(text.trim(), LONGEST_QUOTATION);
    if matches!(error, ParserError::RecursionLimitExceeded) {
        return format!("`{text}` nests too deeply: brackets and calls may be 48 deep");
    }
    let cause = error.to_string();
    let cause = cause.trim_start_matches("sql parser error: ");
    // The parser counts lines within the expression, which would contradict the file's line.
    let cause = cause.split(" at Line:").next().unwrap_or(cause);
    format!("`{text}` is not valid SQL: {cause}")
}
