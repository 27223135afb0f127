//! What a search finds.

use askgraph_semantic::project::{DatasetId, FieldId, FilterId, MetricId};
use serde::{Deserialize, Serialize};

/// Each list is best first, and short enough for a prompt whatever the project's size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recalled {
    pub datasets: Vec<DatasetId>,
    pub metrics: Vec<MetricId>,
    pub filters: Vec<FilterId>,
    /// The fields of `datasets` that the text speaks of.
    pub fields: Vec<FieldId>,
    pub passages: Vec<Passage>,
    pub examples: Vec<Example>,
    pub rules: Vec<String>,
    /// The caller's own notes.
    pub memory: Vec<String>,
    /// The instructions of the agent's skills.
    pub skills: Vec<Passage>,
    pub subagents: Vec<Subagent>,
    /// Whether vectors took part in the ranking.
    pub hybrid: bool,
    /// Why they did not, where there is an embedding model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub embedding_failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    pub title: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub question: String,
    /// The question in the project's own words, or a SELECT over its datasets.
    pub solution: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subagent {
    pub name: String,
    pub description: String,
    /// `None` leaves the choice to the platform.
    pub tools: Option<Vec<String>>,
    pub heavy: bool,
    pub prompt: String,
}
