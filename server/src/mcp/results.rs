//! What the tools give: less than the HTTP API, since every word takes room in an assistant's context.

use askgraph_agent::catalogue::{MetricDetail, MetricEntry, Named};
use askgraph_agent::{Reply, Status, StepSummary, Value};
use rmcp::model::{CallToolResult, ContentBlock};
use schemars::JsonSchema;
use serde::Serialize;

pub const USUAL_ROWS: usize = 200;

#[derive(Serialize, JsonSchema)]
pub struct Metrics {
    pub metrics: Vec<MetricEntry>,
    /// Named conditions. A contract's filter takes one as its `name`, with no values.
    pub filters: Vec<Named>,
}

#[derive(Serialize, JsonSchema)]
pub struct Metric {
    #[serde(flatten)]
    metric: MetricEntry,
    /// The dates that a period applies to.
    time_fields: Vec<String>,
    /// What it can be grouped and filtered by.
    dimensions: Vec<Dimension>,
}

#[derive(Serialize, JsonSchema)]
struct Dimension {
    id: String,
    names: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    /// A row can be in several of its groups, so do not add them up.
    overlaps: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    #[serde(flatten)]
    reply: Reply,
    /// How many rows the run has. Where `rows` holds fewer, `get_run` gives the rest.
    row_count: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<serde_json::Value>")]
    steps: Vec<StepSummary>,
}

impl From<MetricDetail> for Metric {
    fn from(detail: MetricDetail) -> Self {
        let dimensions = detail.dimensions.into_iter().map(|it| {
            let Named { id, names, description, .. } = it.field.named;
            Dimension { id, names, description, overlaps: it.overlaps }
        });
        let time_fields = detail.times.into_iter().map(|field| field.named.id).collect();
        Self { metric: detail.metric, time_fields, dimensions: dimensions.collect() }
    }
}

impl Answer {
    pub fn new(mut reply: Reply, offset: usize, limit: usize, steps: Vec<StepSummary>) -> Self {
        let row_count = reply.rows.len();
        reply.rows = reply.rows.into_iter().skip(offset).take(limit).collect();
        let of_parts = reply.parts.iter_mut().flat_map(|part| {
            part.truncated |= part.rows.len() > limit;
            part.rows.truncate(limit);
            &mut part.rows
        });
        reply.rows.iter_mut().chain(of_parts).flat_map(|row| row.iter_mut()).for_each(keep_digits);
        (reply.chart, reply.model_calls) = (None, Vec::new());
        Self { reply, row_count, steps }
    }

    /// A refusal is an error to the protocol, so that the assistant corrects its call.
    pub fn into_result(self) -> CallToolResult {
        let is_error = matches!(self.reply.status, Status::Refused | Status::Failed);
        let mut result = structured(&self);
        result.is_error = Some(is_error);
        result
    }
}

/// The protocol's library holds numbers as doubles, so a decimal that none can hold goes as text.
fn keep_digits(cell: &mut Value) {
    if let Value::Decimal(number) = cell {
        let (exact, text) = (number.normalize().to_string(), number.to_string());
        if !exact.parse::<f64>().is_ok_and(|double| double.to_string() == exact) {
            *cell = Value::Text(text);
        }
    }
}

pub fn structured(content: &impl Serialize) -> CallToolResult {
    serde_json::to_value(content).map_or_else(|cause| failure(&cause), CallToolResult::structured)
}

pub fn failure(cause: &impl ToString) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(cause.to_string())])
}
