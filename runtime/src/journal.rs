//! Appends one run's entries to its log, without waiting for the disk. With no store it does nothing.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;

use askgraph_graph::StepId;
use tokio_util::sync::CancellationToken;

use crate::clock::Clock;
use crate::entry::{Entry, Head};
use crate::error::RuntimeError;
use crate::json::Json;
use crate::run_id::RunId;
use crate::store::{Lease, Store};

pub(crate) struct Journal {
    pub run_id: RunId,
    pub scope: Arc<str>,
    pub cancellation: CancellationToken,
    pub lease: Option<Arc<Lease>>,
}

impl Journal {
    pub fn new(run_id: RunId, scope: &str, lease: Option<Arc<Lease>>) -> Self {
        let cancellation = lease.as_ref().map(|it| it.cancellation.clone()).unwrap_or_default();
        Self { run_id, scope: scope.into(), cancellation, lease }
    }

    pub fn store(&self) -> Option<&Store> {
        self.lease.as_ref().map(|lease| &lease.store)
    }

    pub fn clock(&self) -> Clock {
        self.store().map_or(Clock::System, Store::clock)
    }

    pub fn last_seq(&self) -> u64 {
        self.lease.as_ref().map_or(0, |lease| lease.last_seq())
    }

    /// Waits until every entry up to `seq` is on disk. Fails once any commit of the run has failed.
    pub async fn durable(&self, seq: u64) -> Result<(), RuntimeError> {
        match &self.lease {
            Some(lease) => lease.durable(seq).await,
            None => Ok(()),
        }
    }

    pub fn check_cancellation(&self) -> Result<(), RuntimeError> {
        match self.cancellation.is_cancelled() {
            true => Err(RuntimeError::Cancelled(self.run_id)),
            false => Ok(()),
        }
    }

    /// Appends an entry that happens now, and returns its number.
    pub fn note(&self, head: Head, output: Option<Json>) -> u64 {
        let append =
            |lease: &Arc<Lease>| lease.append(&Entry::new(head, self.clock().now(), output));
        self.lease.as_ref().map_or(0, append)
    }

    /// One entry that stands for all of `heads`: the only one, or a new join entry that lists them.
    pub fn parent(&self, heads: &[StepId]) -> Option<StepId> {
        if heads.len() <= 1 || self.lease.is_none() {
            return heads.first().copied();
        }
        Some(self.note(Head::Join { steps: heads.to_vec() }, None))
    }

    /// Runs `work`, and hands its entries to the writer whenever it has to wait. So the steps that
    /// run in one go share a commit, and none is held back while the run is idle.
    pub async fn flushing<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        poll_fn(|context| {
            let poll = work.as_mut().poll(context);
            if let (true, Some(lease)) = (poll.is_pending(), &self.lease) {
                lease.flush();
            }
            poll
        })
        .await
    }
}
