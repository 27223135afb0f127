//! Renders an authorized plan in its source's dialect.
//!
//! It builds SQL from nothing else, and opens no connection. Values are written as escaped
//! literals, so the statement in an answer can be run as it stands.

mod aggregation;
mod exact;
mod figure;
pub mod guard;
pub mod layer;
pub mod literal;
mod lookups;
mod one_query;
mod permit;
mod rows;
mod schema;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use askgraph_policies::AuthorizedPlan;
use askgraph_semantic::digits::NumberStorage;
use askgraph_semantic::project::{DatasetId, Dialect, FieldId};
use askgraph_semantic::query::Query;
use askgraph_semantic::table::{Row, Value};

pub use exact::Overflow;
use exact::{Cell, Operand};
pub use one_query::is_one_query;
use rows::Rows;
pub use schema::{Layout, Schema, Traits, Type};

/// Datasets, each with some of its columns as the project spells them.
pub type Wanted = BTreeMap<DatasetId, BTreeSet<String>>;

const UNSTEADY: [&str; 11] = [
    "'now'",
    "now(",
    "current_date",
    "current_time",
    "localtime",
    "date()",
    "time()",
    "epoch()",
    "timestamp()",
    "random(",
    "rand(",
];

/// One read-only SELECT. Only [`render`] and [`guard::admit`] make one, so a source can run nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    source: String,
    sql: String,
    keep: Keep,
    vouches: bool,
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

    /// Whether an answer's figures are right only while these rows are still true.
    pub fn vouches(&self) -> bool {
        self.vouches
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

    /// Whether [`read`](Self::read) may change a row.
    pub fn has_sums(&self) -> bool {
        self.cells.iter().any(|cell| *cell != Cell::AsItIs)
    }

    /// If the database itself keeps these unique, the statement has no rows and need not run.
    pub fn repeats_in(&self) -> Option<&Columns> {
        self.repeats_in.as_ref()
    }
}

/// The name of the source that the plan reads.
pub fn source<'a>(plan: &'a AuthorizedPlan<'_>) -> &'a str {
    &plan.project()[plan.query().dataset(plan.project())].source
}

/// What the plan's [`Schema`] must describe. For SQLite that is nothing.
pub fn wanted(plan: &AuthorizedPlan<'_>) -> Wanted {
    wanted_by(plan.project().sources[source(plan)].dialect, plan)
}

pub fn wanted_by(dialect: Dialect, plan: &AuthorizedPlan<'_>) -> Wanted {
    if dialect == Dialect::Sqlite {
        return Wanted::new();
    }
    with_rows(plan, &Schema { dialect: Some(dialect), ..Schema::default() }, |rows| {
        statement(rows, &[]);
        rows.wanted.take()
    })
}

/// A look at how each number that the plan aggregates is stored, within the caller's rows.
pub fn probes(plan: &AuthorizedPlan<'_>, schema: &Schema) -> Vec<(FieldId, Statement)> {
    with_rows(plan, schema, |rows| {
        let probe = |operand: Operand| {
            let dataset = &plan.project()[&operand.field].dataset;
            let sql = exact::look_at(&Rows { dataset, joins: &[], ..*rows }, &operand);
            let statement = Statement {
                source: plan.project()[dataset].source.clone(),
                keep: keep(plan, &sql, &[&operand.field]),
                sql,
                vouches: true,
                repeats_in: None,
                cells: Vec::new(),
            };
            (operand.field, statement)
        };
        operands(rows).into_iter().map(probe).collect()
    })
}

fn operands(rows: &Rows) -> Vec<Operand> {
    let Query::Aggregation(query) = rows.plan.query() else { return Vec::new() };
    let mut distinct = Vec::new();
    for operand in query.aggregates.iter().flat_map(|it| exact::operands(rows, it)) {
        if !distinct.contains(&operand) {
            distinct.push(operand);
        }
    }
    distinct
}

fn with_rows<T>(plan: &AuthorizedPlan<'_>, schema: &Schema, write: impl FnOnce(&Rows) -> T) -> T {
    let (project, query) = (plan.project(), plan.query());
    let dialect = schema.dialect.unwrap_or(project.sources[source(plan)].dialect);
    let (layer, wanted) = (&*layer::layer(dialect, &schema.traits), &RefCell::default());
    let (dataset, joins) = (query.dataset(project), query.joins());
    write(&Rows { plan, project, dataset, joins, dialect, layer, schema, wanted })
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

/// With plain aggregates, as the source computes them. `schema` describes what is [`wanted`].
pub fn render(plan: &AuthorizedPlan<'_>, schema: &Schema) -> Statement {
    render_exactly(plan, schema, &[])
}

/// `found` holds what each of the plan's [`probes`] found.
pub fn render_exactly(
    plan: &AuthorizedPlan<'_>,
    schema: &Schema,
    found: &[NumberStorage],
) -> Statement {
    with_rows(plan, schema, |rows| statement(rows, found))
}

fn statement(rows: &Rows, found: &[NumberStorage]) -> Statement {
    let (plan, project, query) = (rows.plan, rows.project, rows.plan.query());
    let mut cells = Vec::new();
    let sql = match query {
        Query::Aggregation(query) => {
            let known: Vec<_> = operands(rows).into_iter().zip(found.iter().copied()).collect();
            aggregation::select(rows, query, &known, &mut cells)
        }
        Query::TimeSpan { field, storage } => lookups::time_span(rows, field, storage),
        Query::Repeats(unique) => lookups::repeats(rows, unique),
        Query::NotNumber { field } => lookups::not_number(rows, field),
        Query::Values { field, limit } => lookups::values(rows, field, None, *limit),
        Query::ValuesIn { field, search, limit } => {
            lookups::values(rows, field, Some(search), *limit)
        }
        Query::Filled { field, limit } => lookups::filled(rows, field, *limit),
        Query::Disagreement { filters, .. } => lookups::disagreement(rows, filters),
    };
    let keep = keep(plan, &sql, &query.looked_up(project));
    let vouches = match query {
        Query::TimeSpan { field, storage } => rows.layer.fits(&rows.term(field), storage).is_some(),
        Query::Repeats(_) | Query::NotNumber { .. } | Query::Disagreement { .. } => true,
        _ => false,
    };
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
    Statement { source: dataset.source.clone(), sql, keep, vouches, repeats_in, cells }
}
