//! One of several results in a reply.

use std::sync::Arc;

use askgraph_analysis::{Column, Table};
use askgraph_semantic::table::Row;
use askgraph_state::{Basis, Part, Status};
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
}

impl ReplyPart {
    pub(crate) fn of(part: Part) -> Self {
        let Part { question, status, answer, basis, table, sql, logical_sql, python, .. } = part;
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
        }
    }
}
