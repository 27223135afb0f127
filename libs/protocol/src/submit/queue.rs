//! Holds runs back until their thread is free, for a host that keeps no queue.

use std::time::Duration;

use askgraph_runtime::RunStatus;
use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

use crate::error::Result;
use crate::host::Host;
use crate::request::RunRequest;
use crate::service::Visit;
use crate::ticket::{Stage, Ticket};

/// How often a queued run, and whoever waits for it, looks whether its turn has come.
pub(super) const QUEUE_POLL: Duration = Duration::from_millis(100);
const QUEUE_LEASE: SignedDuration = SignedDuration::from_secs(60);

impl<H: Host> Visit<H> {
    pub(super) async fn enqueue(
        &self,
        thread: &str,
        mut ticket: Ticket,
        request: RunRequest,
    ) -> Result<Uuid> {
        ticket.stage = Stage::Queued { until: Timestamp::now() + QUEUE_LEASE };
        self.threads().save_ticket(thread, &ticket).await?;
        tokio::spawn(self.clone().await_turn(thread.to_owned(), ticket.id, request));
        Ok(ticket.id)
    }

    async fn await_turn(self, thread: String, ticket: Uuid, request: RunRequest) {
        loop {
            tokio::time::sleep(QUEUE_POLL).await;
            match self.try_turn(&thread, ticket, &request).await {
                Ok(false) => {}
                Ok(true) => return,
                Err(error) => return tracing::warn!(%ticket, %error, "a queued run was dropped"),
            }
        }
    }

    /// Whether the ticket has left the queue.
    async fn try_turn(&self, thread: &str, id: Uuid, request: &RunRequest) -> Result<bool> {
        let (_door, threads) = (self.enter(thread).await, self.threads());
        let mut queue = threads.tickets(thread).await?;
        queue.retain(Ticket::is_queued);
        let Some(place) = queue.iter().position(|it| it.id == id) else { return Ok(true) };
        let mut ticket = queue.swap_remove(place);
        let latest = threads.runs(thread, 1).await?;
        if place > 0 || latest.iter().any(|run| run.status == RunStatus::Running) {
            let now = Timestamp::now();
            if matches!(ticket.stage, Stage::Queued { until } if until < now + QUEUE_LEASE / 2) {
                ticket.stage = Stage::Queued { until: now + QUEUE_LEASE };
                threads.save_ticket(thread, &ticket).await?;
            }
            return Ok(false);
        }
        let conversation = self.read(thread).await?;
        let stage = match self.begin(thread, &conversation, ticket.clone(), request).await {
            Ok(begun) if begun == id => return Ok(true),
            Ok(_) => Stage::Idle,
            Err(error) => Stage::Refused(error.detail),
        };
        threads.save_ticket(thread, &Ticket { stage, ..ticket }).await.map(|()| true)
    }
}
