//! The filters that every script applies to a table, which its other readers probably need too.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use serde::Serialize;
use sqlparser::ast::{Expr, Ident};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;

use crate::Lineage;

/// One script's habit is no rule.
const FEWEST_READERS: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SharedFilter {
    pub table: String,
    /// Over the table's columns, with no qualifier.
    pub sql: String,
    pub files: Vec<String>,
}

impl SharedFilter {
    /// The condition with another name for each column, if each has one.
    pub fn renamed(&self, name_for: impl Fn(&str) -> Option<String>) -> Option<String> {
        let mut condition =
            Parser::new(&GenericDialect).try_with_sql(&self.sql).ok()?.parse_expr().ok()?;
        let renamed = crate::walk::each_mut(&mut condition, &mut |expr| {
            if let Expr::Identifier(column) = expr {
                let Some(name) = name_for(&column.value) else { return ControlFlow::Break(()) };
                *column = Ident::new(name);
            }
            ControlFlow::Continue(())
        });
        renamed.is_continue().then(|| condition.to_string())
    }
}

impl Lineage {
    /// A statement that reads the table that it writes is loading it, and is no reader.
    pub fn shared_filters(&self) -> Vec<SharedFilter> {
        let mut tables = BTreeMap::<_, (Vec<String>, BTreeSet<String>)>::new();
        for step in &self.steps {
            for (table, filters) in step.scans.iter().filter(|(table, _)| *table != step.target) {
                let (shared, files) =
                    tables.entry(table).or_insert_with(|| (filters.clone(), BTreeSet::new()));
                shared.retain(|it| filters.contains(it));
                files.insert(step.file.to_string());
            }
        }
        let read_enough =
            tables.into_iter().filter(|(_, (_, files))| files.len() >= FEWEST_READERS);
        let each = read_enough.flat_map(|(table, (shared, files))| {
            let files = Vec::from_iter(files);
            let shared = BTreeSet::from_iter(shared).into_iter();
            shared.map(move |sql| SharedFilter {
                table: table.to_string(),
                sql,
                files: files.clone(),
            })
        });
        each.collect()
    }
}
