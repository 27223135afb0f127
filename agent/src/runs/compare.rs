//! Says how two runs, or the states at two steps, differ.

use askgraph_runtime::{Difference, Inspection, StepDifference, StepPath, diff, diff_steps};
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

impl Comparison {
    /// Of two runs of any workflow, each after a step or else at its latest state.
    pub async fn between(
        (left, step): (Inspection, Option<StepPath>),
        (right, other_step): (Inspection, Option<StepPath>),
    ) -> Result<Self, AgentError> {
        let (step, other_step) = (step.as_ref(), other_step.as_ref());
        let differences = diff(&left.state(step).await?, &right.state(other_step).await?)?;
        if step.or(other_step).is_some() || left.record().compacted || right.record().compacted {
            return Ok(Self { differences, steps: None });
        }
        let steps = diff_steps(&left.steps().await?, &right.steps().await?);
        Ok(Self { differences, steps: Some(steps) })
    }
}

impl StoredRun<'_> {
    /// Its steps and states as JSON.
    pub fn inspection(&self) -> Inspection {
        self.agent.workflow.inspect(&self.store, self.record.clone())
    }

    /// Compares the states after two steps. A side that names no step stands for its latest state.
    pub async fn compare(
        &self,
        step: Option<&str>,
        other: &StoredRun<'_>,
        other_step: Option<&str>,
    ) -> Result<Comparison, AgentError> {
        let left = (self.inspection(), step.map(step_path).transpose()?);
        Comparison::between(left, (other.inspection(), other_step.map(step_path).transpose()?))
            .await
    }

    /// What one step changed in the state that it saw.
    pub async fn changes(&self, step: &str) -> Result<Vec<Difference>, AgentError> {
        let before: GraphState = self.store.state_before(self.record.id, &step_path(step)?).await?;
        Ok(diff(&json(&before), &self.state(Some(step)).await?)?)
    }
}
