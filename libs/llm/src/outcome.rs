//! How a call ended, and what it cost.

use serde::{Deserialize, Serialize};

use crate::Turn;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub turn: Result<Turn, Failure>,
    pub call: CallLog,
}

/// The tokens and the cost cover every attempt.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallLog {
    pub model: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The provider did not count some of the tokens.
    pub estimated: bool,
    /// `None` for a model without a price.
    pub cost: Option<f64>,
    pub milliseconds: u64,
    pub attempts: u32,
    /// `ok`, `down`, `rejected`, `malformed` or `over_budget`.
    pub outcome: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// Unreachable, too slow or failing, now or so lately that it was not tried.
    Down,
    /// The server refused the request for good, or cut the prompt short.
    Rejected,
    /// The reply was cut off or held an unreadable call. The message is fit to tell the model.
    Malformed,
    OverBudget,
}

impl FailureKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Down => "down",
            Self::Rejected => "rejected",
            Self::Malformed => "malformed",
            Self::OverBudget => "over_budget",
        }
    }
}
