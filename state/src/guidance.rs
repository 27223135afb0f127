//! What a run takes from outside the project file before it reads the question.

use askgraph_knowledge::skills::SkillCheck;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Guidance {
    /// Of the agent's skills.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<SkillCheck>,
    /// About skills that are not in force.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl Guidance {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
