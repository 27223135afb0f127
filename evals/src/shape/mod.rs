//! What a query reads, keeps, groups by and adds up, in the source's own names.
//!
//! A shape ignores how the query is built, so that two people's SQL for one question have the same.

mod dates;
mod of_project;
mod parse;
mod predicates;

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::ops::ControlFlow;

use askgraph_semantic::project::Function;
use askgraph_semantic::time::Grain;
use askgraph_semantic::walk;
pub use dates::{Bounds, days_of};
pub use of_project::Physical;
pub use parse::leeway;
use parse::{arguments, literal};
pub use predicates::{Operator, Predicate};
use sqlparser::ast::{
    Expr, GroupByExpr, LimitClause, OrderByKind, OrderBySort, Query, Select, SelectItem, SetExpr,
    TableFactor, Visit, Visitor,
};

/// In lower case. The table is `None` where the query does not say, or the project does not know it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Column {
    pub table: Option<String>,
    pub name: String,
}

pub type Columns = BTreeSet<Column>;

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub tables: BTreeSet<String>,
    /// People begin with the table whose rows they count.
    pub first_table: Option<String>,
    pub predicates: Vec<Predicate>,
    /// The tests of aggregates, and of what is no stored column.
    pub thresholds: Vec<Predicate>,
    pub period: Bounds,
    /// What it groups by, or shows without aggregating.
    pub groups: Vec<Key>,
    /// A key comes from a subquery, or from `*`.
    pub hides_groups: bool,
    pub aggregates: Vec<(Function, Columns)>,
    /// How many rows it keeps, and whether those with the highest values.
    pub top: Option<(usize, bool)>,
}

#[derive(Clone, Debug)]
pub struct Key {
    pub columns: Columns,
    pub grain: Option<Grain>,
}

impl Column {
    pub fn is(&self, other: &Self) -> bool {
        let tables = self.table.as_ref().zip(other.table.as_ref());
        self.name == other.name && tables.is_none_or(|(one, other)| one == other)
    }
}

impl fmt::Display for Column {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table.iter().try_for_each(|table| write!(formatter, "{table}."))?;
        formatter.write_str(&self.name)
    }
}

pub fn overlap(one: &Columns, other: &Columns) -> bool {
    one.iter().any(|column| other.iter().any(|it| it.is(column)))
}

pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut all: Vec<_> = items.into_iter().map(|it| it.to_string()).collect();
    all.dedup();
    if all.is_empty() { "none".into() } else { all.join(", ") }
}

struct Reader<'a> {
    physical: &'a Physical<'a>,
    /// `None` for an alias that stands for several tables.
    aliases: HashMap<String, Option<String>>,
    /// The names that the query gives to what it computes.
    computed: BTreeSet<String>,
    shape: Shape,
}

impl Shape {
    /// `None` where it cannot be parsed.
    pub fn of(sql: &str, physical: &Physical) -> Option<Self> {
        let query = parse::query(sql)?;
        let (aliases, computed, shape) = Default::default();
        let mut reader = Reader { physical, aliases, computed, shape };
        let _ = query.visit(&mut reader);
        let _ = walk::query(&query, &mut |expr| {
            reader.note_aggregate(expr);
            reader.note_test(expr);
            ControlFlow::<()>::Continue(())
        });
        reader.note_result(&query);
        Some(reader.shape)
    }
}

impl Visitor for Reader<'_> {
    type Break = ();

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<()> {
        if let TableFactor::Table { name, alias, .. } = factor
            && let Some(table) = name.0.last().and_then(|it| it.as_ident())
        {
            let table = table.value.to_lowercase();
            if let Some(alias) = alias {
                let known = self.aliases.entry(alias.name.value.to_lowercase());
                known.or_insert(Some(table.clone())).take_if(|it| *it != table);
            }
            self.shape.first_table.get_or_insert_with(|| table.clone());
            self.shape.tables.insert(table);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        for item in &select.projection {
            if let SelectItem::ExprWithAlias { alias, .. } = item {
                self.computed.insert(alias.value.to_lowercase());
            }
        }
        ControlFlow::Continue(())
    }
}

impl Reader<'_> {
    fn column(&self, expr: &Expr) -> Option<Column> {
        let (qualifier, name) = match expr {
            Expr::Identifier(name) => (None, name),
            Expr::CompoundIdentifier(parts) => (parts.iter().rev().nth(1), parts.last()?),
            _ => return None,
        };
        let table = qualifier.map(|it| it.value.to_lowercase());
        let table = table.and_then(|it| self.aliases.get(&it).cloned().unwrap_or(Some(it)));
        let table = table.filter(|it| self.physical.has_table(it));
        let column = Column { table, name: name.value.to_lowercase() };
        let is_in = |table: &String| {
            self.physical.has_column(&Column { table: Some(table.clone()), ..column.clone() })
        };
        let is_computed = column.table.is_none()
            && self.computed.contains(&column.name)
            && !self.shape.tables.iter().any(is_in);
        (!is_computed).then_some(column)
    }

    /// Those that give it its value, and not those that only choose among values.
    fn columns(&self, expr: &Expr) -> Columns {
        let inner: Vec<&Expr> = match expr {
            Expr::Case { conditions, else_result, .. } => {
                conditions.iter().map(|it| &it.result).chain(else_result.as_deref()).collect()
            }
            Expr::BinaryOp { left, right, .. } => vec![left, right],
            Expr::Nested(inner) | Expr::Cast { expr: inner, .. } => vec![inner],
            Expr::Function(call) => arguments(call),
            Expr::Subquery(query) => parse::shown(query).unwrap_or_default(),
            _ => {
                let mut found = Columns::new();
                let _ = walk::expressions(expr, |it| {
                    found.extend(self.column(it));
                    ControlFlow::<()>::Continue(())
                });
                return found;
            }
        };
        inner.into_iter().flat_map(|it| self.columns(it)).collect()
    }

    fn note_aggregate(&mut self, expr: &Expr) {
        // An aggregate of aggregates, as in a share, reads no column of its own.
        if let Some((function, inner)) = parse::aggregate(expr)
            && !inner.is_some_and(parse::holds_aggregate)
        {
            let columns = inner.map(|it| self.columns(it)).unwrap_or_default();
            let function = if columns.is_empty() { Function::Count } else { function };
            self.shape.aggregates.push((function, columns));
        }
    }

    fn note_result(&mut self, query: &Query) {
        let SetExpr::Select(select) = &*query.body else { return };
        let shown = parse::shown(query).unwrap_or_default();
        let grouped = match &select.group_by {
            GroupByExpr::Expressions(all, _) => &all[..],
            GroupByExpr::All(_) => &[],
        };
        let keys = shown.into_iter().chain(grouped).filter(|it| !parse::holds_aggregate(it));
        let keys = keys.map(|it| Key { columns: self.columns(it), grain: dates::grain_of(it) });
        let (hidden, plain): (Vec<_>, _) = keys.partition(|it| it.columns.is_empty());
        self.shape.groups = plain;
        self.shape.hides_groups = !hidden.is_empty() || parse::shown(query).is_none();
        if let Some(LimitClause::LimitOffset { limit: Some(limit), .. }) = &query.limit_clause
            && let Some(OrderByKind::Expressions(order)) =
                query.order_by.as_ref().map(|it| &it.kind)
        {
            let is_descending =
                order.iter().take(1).any(|it| it.options.sort == Some(OrderBySort::Desc));
            self.shape.top = literal(limit).and_then(|it| Some((it.parse().ok()?, is_descending)));
        }
    }
}
