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

/// One read-only SELECT. Only [`render`] makes one, so a source can run nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    source: String,
    sql: String,
}

impl Statement {
    /// The name of the source that it is for.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn sql(&self) -> &str {
        &self.sql
    }
}

pub fn render(plan: &AuthorizedPlan<'_>) -> Statement {
    let (project, query) = (plan.project(), plan.query());
    let rows = rows::Rows { plan, project, dataset: query.dataset(project), joins: query.joins() };
    let sql = match query {
        Query::Aggregation(query) => aggregation::select(&rows, query),
        Query::TimeSpan { field, storage } => lookups::time_span(&rows, field, storage),
        Query::Values { field, limit } => lookups::values(&rows, field, None, *limit),
        Query::ValuesIn { field, text, limit } => lookups::values(&rows, field, Some(text), *limit),
        Query::Disagreement { filters, .. } => lookups::disagreement(&rows, filters),
    };
    Statement { source: project[rows.dataset].source.clone(), sql }
}
