//! Why a question cannot be answered as it stands, as data.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The stable code of the rule that a question or a result broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gate {
    #[serde(rename = "INTENT-001")]
    Intent,
    #[serde(rename = "CONTEXT-001")]
    Context,
    #[serde(rename = "SOURCE-001")]
    Source,
    #[serde(rename = "SOURCE-002")]
    Served,
    #[serde(rename = "SKILL-001")]
    Skill,
    #[serde(rename = "SEMANTIC-001")]
    KnownWords,
    #[serde(rename = "SEMANTIC-002")]
    OneMeaning,
    #[serde(rename = "SEMANTIC-003")]
    Grammar,
    #[serde(rename = "CLARIFY-001")]
    Clarify,
    #[serde(rename = "CONTRACT-001")]
    Coverage,
    #[serde(rename = "CONTRACT-002")]
    Names,
    #[serde(rename = "CONTRACT-003")]
    Time,
    #[serde(rename = "CONTRACT-004")]
    Calculation,
    #[serde(rename = "CONTRACT-006")]
    Groups,
    #[serde(rename = "CONTRACT-007")]
    Provenance,
    #[serde(rename = "CONTRACT-008")]
    Joins,
    #[serde(rename = "MODEL-001")]
    Grounding,
    #[serde(rename = "MODEL-002")]
    ModelReply,
    #[serde(rename = "MODEL-003")]
    Budget,
    #[serde(rename = "MODEL-004")]
    ModelDown,
    #[serde(rename = "PERMISSION-001")]
    Permission,
    #[serde(rename = "PERMISSION-002")]
    Approval,
    #[serde(rename = "SQL-001")]
    ReadOnly,
    #[serde(rename = "SQL-002")]
    SqlNames,
    #[serde(rename = "SQL-003")]
    SqlMeaning,
    #[serde(rename = "SQL-004")]
    Execution,
    #[serde(rename = "SQL-005")]
    Complete,
    #[serde(rename = "RESULT-001")]
    Result,
    #[serde(rename = "RESULT-002")]
    Unique,
}

impl fmt::Display for Gate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Issue {
    pub gate: Gate,
    /// The words of the question that are at fault, where there are any.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub words: String,
    /// What is wrong and what to do about it, in the question's language.
    pub message: String,
}

impl Issue {
    pub fn new(gate: Gate, words: impl Into<String>, message: String) -> Self {
        Self { gate, words: words.into(), message }
    }
}

impl Gate {
    /// Whether another ledger might pass it. Nobody gets a second try at a permission.
    pub fn may_be_mended(self) -> bool {
        use Gate::{
            Calculation, Context, Coverage, Grounding, Groups, Joins, ModelReply, Names,
            Provenance, Time,
        };
        let ledgers = [Names, Coverage, Provenance, Time, Groups, Calculation, Joins, Context];
        ledgers.contains(&self) || matches!(self, Grounding | ModelReply)
    }
}
