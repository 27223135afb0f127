//! The link between one running run and the writer.

use std::sync::Arc;

use tokio::sync::{mpsc, watch};

use crate::error::RuntimeError;
use crate::event::Event;
use crate::run_id::RunId;

/// A run's epoch counts its owners. An entry from an earlier owner is refused.
pub(crate) const FIRST_EPOCH: i64 = 1;

/// The right to append to one run, and the news of how far that has got.
pub(crate) struct Lease {
    pub(super) run: RunId,
    /// The id as it is stored, formatted once because every entry is bound with it.
    pub(super) id: Arc<str>,
    pub(super) epoch: i64,
    /// The last entry on disk, or why no more will be saved.
    saved: watch::Sender<Result<u64, RuntimeError>>,
    events: Option<mpsc::UnboundedSender<Event>>,
    _active: watch::Receiver<()>,
}

impl Lease {
    pub(super) fn new(
        run: RunId,
        epoch: i64,
        last_seq: u64,
        events: Option<mpsc::UnboundedSender<Event>>,
        active: watch::Receiver<()>,
    ) -> Self {
        let saved = watch::Sender::new(Ok(last_seq));
        Self { run, id: run.to_string().into(), epoch, saved, events, _active: active }
    }

    pub async fn durable(&self, seq: u64) -> Result<(), RuntimeError> {
        let is_settled = |saved: &Result<u64, _>| saved.as_ref().ok().is_none_or(|&at| at >= seq);
        if !is_settled(&self.saved.borrow()) {
            // The wait cannot fail, because `self` holds the sender.
            let _ = self.saved.subscribe().wait_for(is_settled).await;
        }
        self.saved.borrow().clone().map(drop)
    }

    pub(super) fn announce(&self, event: Event) {
        if let Some(events) = &self.events {
            // A listener that has gone away is no concern of the run's.
            let _ = events.send(event);
        }
    }

    pub(super) fn confirm(&self, seq: u64) {
        self.saved.send_modify(|saved| {
            if let Ok(last) = saved {
                *last = seq;
            }
        });
    }

    pub(super) fn revoke(&self, error: RuntimeError) {
        self.saved.send_modify(|saved| *saved = Err(error));
    }

    pub(super) fn is_revoked(&self) -> bool {
        self.saved.borrow().is_err()
    }
}
