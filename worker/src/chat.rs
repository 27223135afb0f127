//! A chat's workflow. It runs one run at a time, and ends when none is waiting.
//!
//! Workers of two releases replay each other's histories, so a change to the order of its commands
//! needs `ctx.patched`.

use std::collections::VecDeque;
use std::time::Duration;

use askgraph_runtime::RunId;
use temporalio_common::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{
    ActivityOptions, ContinueAsNewOptions, SyncWorkflowContext, WorkflowCancellationToken,
    WorkflowContext, WorkflowContextView, WorkflowResult,
};

use crate::activities::Work;

/// A worker that is silent for this long is given up for dead.
pub const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);
/// Each step has its own limit. Past this one, the run just goes on with another attempt.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(24 * 3600);
/// Keeps a busy chat's history short enough to replay quickly on another worker.
const MOST_EVENTS: u32 = 200;

#[workflow]
pub struct Chat {
    waiting: VecDeque<RunId>,
    current: Option<(RunId, WorkflowCancellationToken)>,
}

#[workflow_methods]
impl Chat {
    #[init]
    fn new(_ctx: &WorkflowContextView, waiting: Vec<RunId>) -> Self {
        Self { waiting: waiting.into(), current: None }
    }

    #[run(name = "chat")]
    pub async fn run(ctx: &mut WorkflowContext<Self>) -> WorkflowResult<()> {
        loop {
            let token = ctx.cancellation_token().child_token();
            let Some(run) = ctx.state_mut(|chat| chat.next(&token)) else { return Ok(()) };
            let retries = RetryPolicy::builder()
                .initial_interval(Duration::from_millis(200))
                .maximum_interval(Duration::from_secs(10));
            let options = ActivityOptions::with_start_to_close_timeout(LONGEST_ATTEMPT)
                .heartbeat_timeout(HEARTBEAT_TIMEOUT)
                .retry_policy(retries.build())
                .cancellation_token(token);
            // It is retried until it succeeds or is cancelled, and the store has its outcome.
            let _ = ctx.execute_activity(Work::drive, run, options.build()).await;
            let waiting = ctx.state(|chat| Vec::from(chat.waiting.clone()));
            if !waiting.is_empty() && ctx.history_length() > MOST_EVENTS {
                ctx.continue_as_new(waiting, ContinueAsNewOptions::default())?;
            }
        }
    }

    /// A run is new, or its gate has been answered. The current run may be meant, since it may
    /// have paused a moment ago.
    #[signal]
    pub fn ask(&mut self, _ctx: &mut SyncWorkflowContext<Self>, run: RunId) {
        if !self.waiting.contains(&run) {
            self.waiting.push_back(run);
        }
    }

    #[signal]
    pub fn cancel(&mut self, _ctx: &mut SyncWorkflowContext<Self>, run: RunId) {
        self.waiting.retain(|waiting| *waiting != run);
        if let Some((_, token)) = self.current.take_if(|(current, _)| *current == run) {
            token.cancel();
        }
    }
}

impl Chat {
    fn next(&mut self, token: &WorkflowCancellationToken) -> Option<RunId> {
        let run = self.waiting.pop_front()?;
        self.current = Some((run, token.clone()));
        Some(run)
    }
}
