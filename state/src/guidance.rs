//! What a run takes from outside the project file before it reads the question.

use askgraph_knowledge::skills::SkillCheck;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Guidance {
    /// Of the agent's skills.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<SkillCheck>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rewriting: Option<Rewriting>,
    /// About skills and lessons that are not in force.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// The text that the run goes on with, in place of the one that was typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewriting {
    pub question: String,
    pub is_sql: bool,
    pub taught: Vec<Taught>,
}

/// A lesson that changed the question. `item` is its place in the review queue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Taught {
    /// With no item it is from the caller's memory.
    Synonym {
        words: String,
        meant: String,
        item: Option<i64>,
    },
    Example {
        item: i64,
    },
}

impl Guidance {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
