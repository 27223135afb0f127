//! One parsed SELECT, made as lenient about names as other databases are.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use askgraph_semantic::walk;
use datafusion::sql::parser::Statement;
use datafusion::sql::sqlparser::ast::{
    self, Expr, Ident, ObjectName, Query, SelectItem, SetExpr, VisitMut, VisitorMut,
};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::parser::Parser;

use super::respelled::respelled;
use crate::error::{FileError, Result};
use crate::table::{ROW_ID, Table};

const DEEPEST: usize = 500;

pub struct Select(Box<Query>);

/// The one spelling of each name in a statement, by its lower case. `None` where two tables spell
/// a column differently, so that it stays as written.
#[derive(Default)]
pub struct Spelling(HashMap<String, Option<String>>);

impl Select {
    pub fn parse(sql: &str) -> Result<Self> {
        let parser = Parser::new(&GenericDialect).with_recursion_limit(DEEPEST).try_with_sql(sql);
        let parsed = parser.and_then(|mut it| it.parse_statements());
        match <[_; 1]>::try_from(parsed.map_err(|it| FileError::Statement(it.to_string()))?) {
            Ok([ast::Statement::Query(query)]) => Ok(Self(query)),
            _ => Err(FileError::Statement("only one SELECT can be run on files".into())),
        }
    }

    /// Those of its own WITH clauses too.
    pub fn relations(&self) -> HashSet<String> {
        let last = |name: &ObjectName| Some(name.0.last()?.as_ident()?.value.clone());
        walk::relations(&self.0).iter().filter_map(last).collect()
    }

    /// Letter case then no longer matters, though DataFusion compares names exactly.
    pub fn respell<'a>(&mut self, tables: impl Iterator<Item = &'a Table>) -> Spelling {
        let mut spelling = Spelling::default();
        for name in tables.flat_map(|table| table.schema().fields()).map(|it| it.name()) {
            let known = spelling.0.entry(name.to_lowercase()).or_insert(Some(name.clone()));
            known.take_if(|known| known != name);
        }
        let _ = self.0.visit(&mut spelling);
        spelling
    }

    /// DataFusion refuses two columns of one name, which two equal expressions would be.
    pub fn into_statement(mut self) -> Statement {
        let _ = walk::query_mut(&mut self.0, &mut |part| {
            if let Some(call) = respelled(part) {
                *part = call;
            }
            ControlFlow::<()>::Continue(())
        });
        if let SetExpr::Select(select) = &mut *self.0.body {
            let mut seen = HashSet::new();
            for (at, item) in select.projection.iter_mut().enumerate() {
                if let SelectItem::UnnamedExpr(expr) = item {
                    let is_name = matches!(expr, Expr::Identifier(_) | Expr::CompoundIdentifier(_));
                    if !is_name || !seen.insert(expr.to_string()) {
                        let alias = Ident::with_quote('"', format!("column {}", at + 1));
                        *item = SelectItem::ExprWithAlias { expr: expr.clone(), alias };
                    }
                }
            }
        }
        Statement::Statement(Box::new(ast::Statement::Query(self.0)))
    }
}

impl Spelling {
    pub fn of(&self, name: &str) -> String {
        self.0.get(&name.to_lowercase()).cloned().flatten().unwrap_or_else(|| name.to_owned())
    }

    /// Only a statement that names it has it, so that `*` leaves it out.
    pub fn has_row_id(&self) -> bool {
        self.0.contains_key(ROW_ID)
    }
}

impl VisitorMut for Spelling {
    type Break = ();

    fn pre_visit_ident(&mut self, name: &mut Ident) -> ControlFlow<()> {
        let lower = name.value.to_lowercase();
        let first = if lower == ROW_ID { ROW_ID.into() } else { name.value.clone() };
        if let Some(known) = self.0.entry(lower).or_insert(Some(first)) {
            name.value.clone_from(known);
        }
        ControlFlow::Continue(())
    }
}
