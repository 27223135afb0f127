//! What a worker does. An error's words go to its log, and never to Temporal.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use askgraph_agent::{Agent, AgentError, Keeping};
use askgraph_runtime::RunId;
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};

use crate::upkeep::Job;

pub const HEARTBEAT: Duration = Duration::from_secs(1);

pub struct Work {
    pub agent: Agent,
    pub keeping: Keeping,
}

#[activities]
impl Work {
    #[activity(name = "drive")]
    pub async fn drive(
        self: Arc<Self>,
        ctx: ActivityContext,
        run: RunId,
    ) -> Result<(), ActivityError> {
        // By Temporal's clock, so that it puts the attempts of all workers in order.
        let began = ctx.info().started_time.and_then(|at| at.duration_since(UNIX_EPOCH).ok());
        let turn = began.unwrap_or_default().as_micros() as u64;
        beating(&ctx, self.agent.drive(run, turn, || ctx.cancelled())).await
    }

    #[activity(name = "maintain")]
    pub async fn maintain(
        self: Arc<Self>,
        ctx: ActivityContext,
        job: Job,
    ) -> Result<(), ActivityError> {
        let work = async {
            match job {
                Job::Sweep => self.agent.sweep().await,
                Job::Audit => self.agent.settle_audit().await,
                Job::Prune => self.agent.keep_only(&self.keeping).await,
            }
        };
        tokio::select! {
            done = beating(&ctx, work) => done,
            () = ctx.cancelled() => Err(ActivityError::cancelled()),
        }
    }
}

async fn beating(
    ctx: &ActivityContext,
    work: impl Future<Output = Result<(), AgentError>>,
) -> Result<(), ActivityError> {
    let mut work = std::pin::pin!(work);
    loop {
        match tokio::time::timeout(HEARTBEAT, &mut work).await {
            Err(_) => ctx.record_heartbeat(()).await?,
            Ok(Ok(())) => return Ok(()),
            Ok(Err(_)) if ctx.is_cancelled() => return Err(ActivityError::cancelled()),
            Ok(Err(error)) => {
                tracing::warn!(%error, activity = ctx.info().activity_type, "An attempt failed.");
                return Err(std::io::Error::other("see the worker's log").into());
            }
        }
    }
}
