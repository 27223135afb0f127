//! Waits for a run to begin, or to stop.

use std::pin::pin;

use askgraph_runtime::{Ending, EventKind, RunId};
use futures_util::future::select;
use uuid::Uuid;

use super::queue::QUEUE_POLL;
use crate::conversation::Conversation;
use crate::error::Result;
use crate::host::Host;
use crate::service::Visit;
use crate::ticket::Stage;

impl<H: Host> Visit<H> {
    /// Waits until the run has left the queue.
    pub async fn begun(&self, thread: &str, run: Uuid) -> Result<Conversation> {
        while self.threads().ticket(thread, run).await?.is_some_and(|ticket| ticket.is_queued()) {
            tokio::time::sleep(QUEUE_POLL).await;
        }
        loop {
            let conversation = self.read(thread).await?;
            let turn = conversation.turn(run)?;
            let Some((ahead, own)) = turn.behind.zip(turn.running()) else {
                return Ok(conversation);
            };
            let ahead = pin!(self.next_ending(ahead.0, ahead.1));
            let own = pin!(self.next_ending(own.0, own.1));
            if select(ahead, own).await.factor_first().0.is_none() {
                tokio::time::sleep(QUEUE_POLL).await;
            }
        }
    }

    /// Waits until the run has stopped.
    pub async fn stopped(&self, thread: &str, run: Uuid) -> Result<Conversation> {
        // Waiting first spares most requests one reading of the thread.
        let ticket = self.threads().ticket(thread, run).await?;
        if let Some(Stage::Begun { run, after }) = ticket.map(|it| it.stage) {
            self.next_ending(run, after).await;
        }
        let conversation = self.begun(thread, run).await?;
        let Some((run, after)) = conversation.turn(run)?.running() else { return Ok(conversation) };
        self.next_ending(run, after).await;
        self.read(thread).await
    }

    /// A run whose events cannot be read has no ending, and its record says why.
    pub(super) async fn next_ending(&self, run: RunId, after: u64) -> Option<(u64, Ending)> {
        let mut events = self.host().store().events(run, after);
        loop {
            let event = events.next().await.ok()??;
            if let EventKind::RunStopped { ending } = event.kind {
                return Some((event.seq, ending));
            }
        }
    }
}
