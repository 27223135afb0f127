//! The stored tables and columns that a dataset reads. In doubt, it names more.

use std::collections::HashMap;
use std::ops::ControlFlow;

use sqlparser::ast::{Expr, SelectItem, SetExpr, Statement, TableFactor, Visit};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;

use super::{Dataset, Relation};
use crate::walk;

/// All names are in lower case.
#[derive(Debug, Default)]
pub struct Lineage {
    pub tables: Vec<String>,
    /// The columns that each named output of a plain SELECT is computed from.
    outputs: HashMap<String, Vec<String>>,
    /// Every column of a SELECT with others inside it, where any may feed any output.
    entangled: Vec<String>,
}

impl Dataset {
    pub fn lineage(&self) -> &Lineage {
        self.lineage.get_or_init(|| match &self.relation {
            Relation::Table(table) => {
                Lineage { tables: vec![without_schema(table)], ..Lineage::default() }
            }
            Relation::Select(select) => Lineage::of(select),
        })
    }
}

impl Lineage {
    /// The stored columns that one of the dataset's columns may be computed from.
    pub fn behind(&self, column: &str) -> Vec<String> {
        self.outputs.get(column).cloned().unwrap_or_else(|| {
            let others = self.entangled.iter().filter(|other| *other != column).cloned();
            others.chain([column.to_owned()]).collect()
        })
    }

    fn of(select: &str) -> Self {
        let statements = Parser::parse_sql(&GenericDialect, select).unwrap_or_default();
        let mut lineage = Self::default();
        let [Statement::Query(query)] = &statements[..] else { return lineage };
        for name in walk::relations(query) {
            let table = name.0.last().and_then(|part| part.as_ident());
            let table = table.map(|it| without_schema(&it.value));
            lineage.tables.extend(table.filter(|table| !lineage.tables.contains(table)));
        }
        let plain = match &*query.body {
            SetExpr::Select(select) if query.with.is_none() => Some(select),
            _ => None,
        };
        let plain = plain.filter(|select| {
            let mut sources = select.from.iter().flat_map(|from| {
                from.joins.iter().map(|join| &join.relation).chain([&from.relation])
            });
            sources.all(|it| matches!(it, TableFactor::Table { args: None, .. }))
        });
        let Some(select) = plain else { return Self { entangled: columns_in(query), ..lineage } };
        for item in &select.projection {
            let (name, expr) = match item {
                SelectItem::ExprWithAlias { expr, alias } => (alias.value.to_lowercase(), expr),
                SelectItem::UnnamedExpr(expr) if column_name(expr).is_none() => {
                    // Its name is its text as written, which the parser does not keep.
                    lineage.entangled.extend(columns_in(expr));
                    continue;
                }
                SelectItem::UnnamedExpr(expr) => (column_name(expr).unwrap_or_default(), expr),
                _ => continue,
            };
            lineage.outputs.entry(name).or_default().extend(columns_in(expr));
        }
        lineage
    }
}

/// `sales.orders` and `orders` may be one table.
fn without_schema(table: &str) -> String {
    table.rsplit('.').next().unwrap_or(table).to_lowercase()
}

fn column_name(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Identifier(name) => Some(name.value.to_lowercase()),
        Expr::CompoundIdentifier(parts) => parts.last().map(|name| name.value.to_lowercase()),
        _ => None,
    }
}

/// Each once, in lower case.
pub(super) fn columns_in(tree: &impl Visit) -> Vec<String> {
    let mut columns = Vec::new();
    let _ = sqlparser::ast::visit_expressions(tree, |node| {
        columns.extend(column_name(node).filter(|column| !columns.contains(column)));
        ControlFlow::<()>::Continue(())
    });
    columns
}
