//! The runs that came before one in its chat.

use askgraph_runtime::{RunFilter, RunId, RunRecord, RuntimeError};

use crate::{Env, World};

impl World {
    /// Newest first. Questions that wait behind `this_run` are not among them.
    pub(crate) async fn runs_before(
        &self,
        env: &Env,
        this_run: RunId,
        limit: u32,
    ) -> Result<Vec<RunRecord>, RuntimeError> {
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
