//! Says how two runs, or the states at two steps, differ.

use askgraph_runtime::{Difference, StepDifference, diff, diff_steps};
use askgraph_state::GraphState;
use schemars::JsonSchema;
use serde::Serialize;

use super::{StoredRun, json, step_path};
use crate::AgentError;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Comparison {
    /// Between the two states.
    #[schemars(with = "Vec<serde_json::Value>")]
    pub differences: Vec<Difference>,
    /// Given where two whole runs are compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Vec<serde_json::Value>>")]
    pub steps: Option<Vec<StepDifference>>,
}

impl StoredRun<'_> {
    /// Compares the states after two steps. A side that names no step stands for its latest state.
    pub async fn compare(
        &self,
        step: Option<&str>,
        other: &StoredRun<'_>,
        other_step: Option<&str>,
    ) -> Result<Comparison, AgentError> {
        let differences = diff(&self.state(step).await?, &other.state(other_step).await?)?;
        if step.or(other_step).is_some() || self.record.compacted || other.record.compacted {
            return Ok(Comparison { differences, steps: None });
        }
        let (left, right) = (self.store.steps(self.record.id), other.store.steps(other.record.id));
        Ok(Comparison { differences, steps: Some(diff_steps(&left.await?, &right.await?)) })
    }

    /// What one step changed in the state that it saw.
    pub async fn changes(&self, step: &str) -> Result<Vec<Difference>, AgentError> {
        let before: GraphState = self.store.state_before(self.record.id, &step_path(step)?).await?;
        Ok(diff(&json(&before), &self.state(Some(step)).await?)?)
    }
}
