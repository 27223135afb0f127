//! What was said at a point of a run, for front ends that show a chat with its past and its branches.

use askgraph_runtime::{Ending, StepPath};
use askgraph_state::GraphState;

use super::StoredRun;
use crate::{AgentError, Reply};

impl StoredRun<'_> {
    /// As it was asked, before any lesson or choice reworded it.
    pub fn question(&self) -> &str {
        &self.record.title
    }

    /// The label of the option with which the asker answered the gate at `step`, if they did.
    pub async fn choice(&self, step: &StepPath) -> Result<Option<String>, AgentError> {
        let before: GraphState = self.store.state_before(self.record.id, step).await?;
        let Some(asked) = before.clarification.filter(|_| before.held.is_empty()) else {
            return Ok(None);
        };
        let steps = self.store.steps(self.record.id).await?;
        let answer = steps.into_iter().find(|it| it.path == *step).and_then(|it| it.answer);
        let picked =
            asked.options.into_iter().find(|it| answer.as_ref().is_some_and(|id| *id == it.id));
        Ok(picked.map(|option| option.label))
    }

    /// The reply with which the run stopped: after `step` if it has gone on since, and else at its end.
    pub async fn reply_at(
        &self,
        ending: &Ending,
        step: Option<&StepPath>,
    ) -> Result<Reply, AgentError> {
        let state = match step {
            Some(step) => self.store.state_after(self.record.id, step).await?,
            None => self.store.state(self.record.id).await?,
        };
        Ok(Reply::ended(ending.clone(), state).of_run(&self.record))
    }
}
