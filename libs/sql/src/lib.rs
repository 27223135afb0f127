//! Renders an authorized plan as SQLite SQL.
//!
//! It builds SQL from nothing else, and opens no connection. Values are written as escaped
//! literals, so the statement in an answer can be run as it stands.

mod aggregation;
mod exact;
mod figure;
mod functions;
pub mod guard;
pub mod literal;
mod lookups;
mod permit;
mod rows;
mod time;

use askgraph_policies::AuthorizedPlan;
use askgraph_semantic::digits::NumberStorage;
use askgraph_semantic::project::FieldId;
use askgraph_semantic::query::Query;
use askgraph_semantic::table::{Row, Value};

pub use exact::Overflow;
use exact::{Cell, Operand};
use rows::Rows;

const UNSTEADY: [&str; 7] =
    ["'now'", "current_date", "current_time", "date()", "time()", "epoch()", "random("];

/// One read-only SELECT. Only [`render`] and [`guard::admit`] make one, so a source can run nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    source: String,
    sql: String,
    keep: Keep,
    repeats_in: Option<Columns>,
    /// How to read each column, or nothing where all are as they come.
    cells: Vec<Cell>,
}

/// Stored columns in which a statement looks for repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Columns {
    pub table: String,
    pub names: Vec<String>,
    pub counts_nulls: bool,
}

/// How long a lookup's result may be kept, given that the source does not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    OnDisk,
    /// Some role may not see its values.
    InMemory,
    /// It depends on the clock or on chance.
    Never,
}

impl Statement {
    pub fn keep(&self) -> Keep {
        self.keep
    }

    /// The name of the source that it is for.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn sql(&self) -> &str {
        &self.sql
    }

    /// A row as the source returned it, with its sums made exact.
    pub fn read(&self, mut row: Row) -> Result<Row, Overflow> {
        for (value, cell) in row.iter_mut().zip(&self.cells) {
            *value = cell.read(std::mem::replace(value, Value::Null))?;
        }
        Ok(row)
    }

    /// If the database itself keeps these unique, the statement has no rows and need not run.
    pub fn repeats_in(&self) -> Option<&Columns> {
        self.repeats_in.as_ref()
    }
}

/// A look at how each number that the plan aggregates is stored, within the caller's rows.
pub fn probes(plan: &AuthorizedPlan<'_>) -> Vec<(FieldId, Statement)> {
    let probe = |operand: Operand| {
        let dataset = &plan.project()[&operand.field].dataset;
        let sql = exact::look_at(&Rows { dataset, joins: &[], ..rows_of(plan) }, &operand);
        let statement = Statement {
            source: plan.project()[dataset].source.clone(),
            keep: keep(plan, &sql, &[&operand.field]),
            sql,
            repeats_in: None,
            cells: Vec::new(),
        };
        (operand.field, statement)
    };
    operands(plan).into_iter().map(probe).collect()
}

fn operands(plan: &AuthorizedPlan<'_>) -> Vec<Operand> {
    let Query::Aggregation(query) = plan.query() else { return Vec::new() };
    let mut distinct = Vec::new();
    for operand in query.aggregates.iter().flat_map(|it| exact::operands(&rows_of(plan), it)) {
        if !distinct.contains(&operand) {
            distinct.push(operand);
        }
    }
    distinct
}

fn rows_of<'a>(plan: &'a AuthorizedPlan<'a>) -> Rows<'a> {
    let (project, query) = (plan.project(), plan.query());
    Rows { plan, project, dataset: query.dataset(project), joins: query.joins() }
}

fn keep(plan: &AuthorizedPlan<'_>, sql: &str, looked_up: &[&FieldId]) -> Keep {
    let lower = sql.to_lowercase();
    if UNSTEADY.iter().any(|call| lower.contains(call)) {
        Keep::Never
    } else if looked_up.iter().any(|field| plan.is_sensitive(field)) {
        Keep::InMemory
    } else {
        Keep::OnDisk
    }
}

/// With plain aggregates, as the source computes them.
pub fn render(plan: &AuthorizedPlan<'_>) -> Statement {
    render_exactly(plan, &[])
}

/// `found` holds what each of the plan's [`probes`] found.
pub fn render_exactly(plan: &AuthorizedPlan<'_>, found: &[NumberStorage]) -> Statement {
    let (project, query, rows) = (plan.project(), plan.query(), rows_of(plan));
    let mut cells = Vec::new();
    let sql = match query {
        Query::Aggregation(query) => {
            let known: Vec<_> = operands(plan).into_iter().zip(found.iter().copied()).collect();
            aggregation::select(&rows, query, &known, &mut cells)
        }
        Query::TimeSpan { field, storage } => lookups::time_span(&rows, field, storage),
        Query::Repeats(unique) => lookups::repeats(&rows, unique),
        Query::NotNumber { field } => lookups::not_number(&rows, field),
        Query::Values { field, limit } => lookups::values(&rows, field, None, *limit),
        Query::ValuesIn { field, search, limit } => {
            lookups::values(&rows, field, Some(search), *limit)
        }
        Query::Filled { field, limit } => lookups::filled(&rows, field, *limit),
        Query::Disagreement { filters, .. } => lookups::disagreement(&rows, filters),
    };
    let keep = keep(plan, &sql, &query.looked_up(project));
    let dataset = &project[rows.dataset];
    let repeats_in = match (query, &dataset.base_table) {
        (Query::Repeats(unique), Some(table)) => {
            let fields = unique.fields(project).into_iter();
            let names = fields.filter_map(|id| project[id].expression.sole_column());
            let names = names.map(str::to_owned).collect();
            Some(Columns { table: table.clone(), names, counts_nulls: unique.counts_nulls() })
        }
        _ => None,
    };
    Statement { source: dataset.source.clone(), sql, keep, repeats_in, cells }
}
