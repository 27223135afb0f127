//! One of several results in a reply.

use std::sync::Arc;

use askgraph_analysis::{Chart, Column, Table};
use askgraph_semantic::table::Row;
use askgraph_state::{Basis, GraphState, Part, Status};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReplyPart {
    pub question: String,
    pub status: Status,
    pub answer: String,
    pub basis: Basis,
    pub columns: Vec<Column>,
    #[serde(serialize_with = "askgraph_semantic::table::as_plain_json")]
    #[schemars(with = "Vec<Vec<serde_json::Value>>")]
    pub rows: Vec<Row>,
    pub truncated: bool,
    pub sql: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub logical_sql: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub python: Option<String>,
    pub data_hash: String,
    pub chart: Option<Chart>,
    /// That of the run's artifact with these rows. Its id is the run's, and `.NUMBER` unless that is 0.
    pub artifact_number: Option<usize>,
}

impl ReplyPart {
    pub(crate) fn all(state: &GraphState) -> Vec<Self> {
        let Some(model) = &state.model else { return Vec::new() };
        let is_concluded = state.halt.is_none() && state.presentation.is_some();
        let parts =
            if model.evidence.len() > 1 && is_concluded { &model.evidence } else { &model.parts };
        parts.iter().map(|it| Self::of(it.clone(), state.artifact_number(&it.table))).collect()
    }

    fn of(part: Part, artifact_number: Option<usize>) -> Self {
        let Part {
            question, status, answer, basis, table, sql, logical_sql, python, chart, ..
        } = part;
        let Table { columns, rows, truncated, data_hash } = Arc::unwrap_or_clone(table);
        Self {
            question,
            status,
            answer,
            basis,
            columns,
            rows,
            truncated,
            sql,
            logical_sql,
            python,
            data_hash,
            chart,
            artifact_number,
        }
    }
}
