//! A span, and the trace of a stored run.

use std::collections::BTreeMap;
use std::time::Duration;

use askgraph_runtime::{RunRecord, Timeline};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::spans::{Detail, Subject, spans, trace_id};

/// The names of the attributes that are read again after they are set.
pub(crate) mod key {
    pub const ERROR: &str = "error.type";
    pub const STEP: &str = "askgraph.step";
    pub const NODE: &str = "askgraph.node";
    pub const GATE: &str = "askgraph.gate";
    pub const STATUS: &str = "askgraph.status";
    pub const CAUSE: &str = "askgraph.run.cause";
    pub const NOTE: &str = "askgraph.note";
    pub const COST: &str = "askgraph.cost";
    pub const SOURCE: &str = "askgraph.source";
    pub const SYSTEM: &str = "db.system.name";
    pub const ROWS: &str = "db.response.returned_rows";
    pub const MODEL: &str = "gen_ai.request.model";
    pub const INPUT_TOKENS: &str = "gen_ai.usage.input_tokens";
    pub const OUTPUT_TOKENS: &str = "gen_ai.usage.output_tokens";
}

/// What a span stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Run,
    Node,
    Attempt,
    Query,
    Model,
    /// Any other exchange with the outside world.
    Effect,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Span {
    pub trace_id: String,
    pub span_id: String,
    pub parent_span_id: Option<String>,
    pub name: String,
    pub part: Part,
    pub start: Timestamp,
    pub duration_us: u64,
    /// A span has failed where it has `error.type`.
    pub attributes: BTreeMap<String, Value>,
}

impl Span {
    /// Null leaves the attribute out.
    pub(crate) fn set(&mut self, key: &str, value: impl Into<Value>) {
        match value.into() {
            Value::Null => {}
            value => drop(self.attributes.insert(key.to_owned(), value)),
        }
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.attributes.get(key)?.as_str()
    }

    pub(crate) fn count(&self, key: &str) -> Option<u64> {
        self.attributes.get(key)?.as_u64()
    }

    pub(crate) fn duration(&self) -> Duration {
        Duration::from_micros(self.duration_us)
    }

    pub(crate) fn milliseconds(&self) -> f64 {
        self.duration_us as f64 / 1_000.0
    }
}

#[derive(Clone, Debug)]
pub struct RunTrace {
    pub(crate) run: RunRecord,
    pub(crate) detail: Detail,
    /// Each comes after its parent. There is a root for each time that the run started or went on.
    pub spans: Vec<Span>,
}

impl RunTrace {
    pub fn new(run: RunRecord, timelines: &[Timeline], subject: &Subject, detail: Detail) -> Self {
        let trace = trace_id(run.id);
        let spans = timelines.iter().flat_map(|it| spans(it, subject, trace, detail)).collect();
        Self { run, detail, spans }
    }

    /// One span a line.
    pub fn to_jsonl(&self) -> String {
        let line = |span| serde_json::to_string(span).expect("a span is plain data") + "\n";
        self.spans.iter().map(line).collect()
    }
}
