//! The runs that came before one in its chat.

use askgraph_runtime::{RunFilter, RunId, RunRecord, RuntimeError};
use askgraph_state::GraphState;

use crate::{Env, World};

impl World {
    /// Newest first. Questions that wait behind `this_run` are not among them, and nor are
    /// those on another branch.
    pub(crate) async fn runs_before(
        &self,
        env: &Env,
        (this_run, state): (RunId, &GraphState),
        limit: u32,
    ) -> Result<Vec<RunRecord>, RuntimeError> {
        if let Some(branch) = &state.branch {
            let mut runs = Vec::new();
            for run in branch.iter().take(limit as usize) {
                // What lies behind a run that is gone was not what this question came after.
                let Some(run) = self.own_run(env, *run).await? else { break };
                runs.push(run);
            }
            return Ok(runs);
        }
        let (thread, principal) = (Some(self.session.clone()), Some(env.caller.principal()));
        let mut filter = RunFilter { thread, principal, limit, ..RunFilter::default() };
        // A run marks the page only once it is on disk, and until then none is let in behind it.
        let latest = self.store.runs(&filter).await?;
        if latest.iter().all(|run| run.id < this_run) {
            return Ok(latest);
        }
        filter.before = Some(this_run);
        match self.store.runs(&filter).await? {
            none if none.is_empty() => {
                Ok(latest.into_iter().filter(|it| it.id < this_run).collect())
            }
            earlier => Ok(earlier),
        }
    }
}
