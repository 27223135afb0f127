//! The records that only the workflow itself produces.

use std::sync::Arc;

use askgraph_analysis::{Chart, Table};
use askgraph_semantic::issue::Issue;
use askgraph_semantic::proposal::Origin;
use askgraph_semantic::table::Row;
use askgraph_sources::Fault;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    pub today: Date,
    pub timezone: Option<String>,
}

/// One line of an audit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub finding: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Executed {
    pub sql: String,
    pub rows: Arc<Vec<Row>>,
}

/// An exploratory statement that ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explored {
    /// As it was written, over datasets and fields.
    pub logical: String,
    /// As the source got it.
    pub sql: String,
    pub table: Arc<Table>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

/// An exploratory statement that waits for approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub logical: String,
    pub sql: String,
    pub hash: String,
}

/// A failure and its owner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Halt {
    pub node: String,
    pub issues: Vec<Issue>,
    /// Set where a source is at fault rather than the question.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// Reflection found something else to try.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retrying: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Presentation {
    pub sentence: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chart: Option<Chart>,
    pub read_as: Vec<ReadAs>,
}

/// A ledger entry, for people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReadAs {
    pub words: String,
    pub kind: String,
    pub meaning: String,
    #[schemars(with = "String")]
    pub origin: Origin,
    pub source: Mark,
}

/// What vouches for a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// A metric or filter that the project defines.
    Definition,
    /// A field, dataset or stored value, under its own name.
    Exact,
    /// The same under another name that the project gives it.
    Alias,
    /// A period, a ranking or another construct of the language.
    Grammar,
    /// Only a language model says that the words mean this.
    Model,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    pub status: Status,
    pub answer: String,
    /// The contract's, for an answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data_hash: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Answered,
    /// Read and planned, but not run.
    Explained,
    NeedsInput,
    Refused,
    Failed,
}
