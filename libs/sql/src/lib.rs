//! Renders an authorized plan as SQLite SQL.
//!
//! It builds SQL from nothing else, and opens no connection. Values are written as escaped
//! literals, so the statement in an answer can be run as it stands.

mod aggregation;
mod functions;
pub mod literal;
mod lookups;
mod permit;
mod rows;
mod time;

use askgraph_policies::AuthorizedPlan;
use askgraph_semantic::query::Query;

const UNSTEADY: [&str; 7] =
    ["'now'", "current_date", "current_time", "date()", "time()", "epoch()", "random("];

/// One read-only SELECT. Only [`render`] makes one, so a source can run nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    source: String,
    sql: String,
    keep: Keep,
    repeats_in: Option<Columns>,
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

    /// If the database itself keeps these unique, the statement has no rows and need not run.
    pub fn repeats_in(&self) -> Option<&Columns> {
        self.repeats_in.as_ref()
    }
}

pub fn render(plan: &AuthorizedPlan<'_>) -> Statement {
    let (project, query) = (plan.project(), plan.query());
    let rows = rows::Rows { plan, project, dataset: query.dataset(project), joins: query.joins() };
    let sql = match query {
        Query::Aggregation(query) => aggregation::select(&rows, query),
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
    let lower = sql.to_lowercase();
    let keep = if UNSTEADY.iter().any(|call| lower.contains(call)) {
        Keep::Never
    } else if query.looked_up(project).into_iter().any(|field| plan.is_sensitive(field)) {
        Keep::InMemory
    } else {
        Keep::OnDisk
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
    Statement { source: dataset.source.clone(), sql, keep, repeats_in }
}
