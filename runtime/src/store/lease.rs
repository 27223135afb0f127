//! The link between one running run and the writer.

use std::sync::{Arc, Mutex, OnceLock};

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::writer::Command;
use super::{Store, frame};
use crate::attachment::Attachment;
use crate::backend::{ItemWrite, Opening, RunRow, RunWrite};
use crate::entry::{Entry, Head, Saved};
use crate::error::RuntimeError;
use crate::lock::lock;
use crate::records::{RunRecord, RunStatus};
use crate::run_id::RunId;

pub(crate) const FIRST_EPOCH: u64 = 1;

/// The last entry on disk, or why no more will be saved.
pub(super) type Progress = Result<u64, RuntimeError>;

/// The right to append to one run, and the news of how far that has got.
///
/// Entries collect here until a flush, so those that a run makes in one go share a commit.
pub(crate) struct Lease {
    pub store: Store,
    pub run: RunId,
    pub cancellation: CancellationToken,
    pub(super) epoch: u64,
    pub(super) saved: watch::Sender<Progress>,
    pending: Mutex<Pending>,
    /// The entries of this stretch, where it has an observer.
    copies: OnceLock<Mutex<Vec<Saved>>>,
    _active: watch::Receiver<()>,
}

struct Pending {
    write: RunWrite,
    last_seq: u64,
    is_queued: bool,
    /// Work that is being dropped may still try to append after the run has stopped.
    is_over: bool,
}

impl Store {
    /// A lease whose first commit creates the run.
    pub(crate) fn create(
        &self,
        mut record: RunRecord,
        attachments: impl IntoIterator<Item = (String, Attachment)>,
    ) -> Arc<Lease> {
        let (seal, mut write) = (&self.0.seal, RunWrite::new(record.id, FIRST_EPOCH));
        record.title = seal.close_title(record.id, record.title);
        write.opening = Some(Opening::Create(Box::new(record)));
        let close = |(name, it): (_, Attachment)| seal.close_blob(it.hash, it.bytes, Some(name));
        write.blobs.extend(attachments.into_iter().map(close));
        self.lease(write, 0)
    }

    /// A lease whose first commit takes the run over, unless it has moved on since `seen`.
    /// Its entries follow `last_seq`. With none they replace the log.
    pub(crate) fn claim(&self, seen: &RunRow, scope: &str, last_seq: Option<u64>) -> Arc<Lease> {
        let mut write = RunWrite::new(seen.record.id, seen.epoch + 1);
        let (seen, compacts) = (seen.record.status, last_seq.is_none());
        write.opening = Some(Opening::Claim { seen, scope: scope.to_owned(), compacts });
        write.at = self.clock().now();
        self.lease(write, last_seq.unwrap_or(0))
    }

    fn lease(&self, write: RunWrite, last_seq: u64) -> Arc<Lease> {
        Arc::new(Lease {
            store: self.clone(),
            run: write.run,
            cancellation: CancellationToken::new(),
            epoch: write.epoch,
            saved: watch::Sender::new(Ok(last_seq)),
            pending: Mutex::new(Pending { write, last_seq, is_queued: false, is_over: false }),
            copies: OnceLock::new(),
            _active: self.0.active_runs.subscribe(),
        })
    }
}

impl Lease {
    pub fn last_seq(&self) -> u64 {
        lock(&self.pending).last_seq
    }

    /// Makes the run a supervisor's, from the commit that opens it.
    pub fn supervised(self: Arc<Self>) -> Arc<Self> {
        lock(&self.pending).write.supervised = true;
        self
    }

    pub fn keep_copies(&self, opening: Option<Saved>) {
        self.copies.get_or_init(|| Mutex::new(opening.into_iter().collect()));
    }

    pub fn take_copies(&self) -> Vec<Saved> {
        self.copies.get().map(|copies| std::mem::take(&mut *lock(copies))).unwrap_or_default()
    }

    /// Tells the observer, if there is one, of something that is not worth an entry on disk.
    pub fn mention(&self, head: impl FnOnce() -> Head) {
        self.copy(0, || Entry::new(head(), self.store.clock().now(), None));
    }

    fn copy(&self, seq: u64, entry: impl FnOnce() -> Entry) {
        if let Some(copies) = self.copies.get() {
            lock(copies).push(Saved { run: self.run, seq, entry: entry() });
        }
    }

    pub fn append(&self, entry: &Entry) -> u64 {
        self.append_with(entry, |_| {})
    }

    /// Appends an entry that commits together with a change to a shared item.
    pub fn append_with_item(&self, entry: &Entry, item: Option<ItemWrite>) -> u64 {
        self.append_with(entry, |pending| pending.write.items.extend(item))
    }

    /// Appends the run's last entry, and waits until it is on disk.
    pub async fn stop(
        self: &Arc<Self>,
        entry: &Entry,
        status: RunStatus,
        verdict: Option<String>,
    ) -> Result<(), RuntimeError> {
        let seq = self.append_with(entry, |pending| {
            (pending.write.stop, pending.write.at) = (Some(status), entry.timing.started_at);
            (pending.write.verdict, pending.is_over) = (verdict, true);
        });
        self.durable(seq).await
    }

    /// Hands what has been appended to the writer.
    pub fn flush(self: &Arc<Self>) {
        let mut pending = lock(&self.pending);
        if pending.is_queued || pending.write.rows.is_empty() {
            return;
        }
        pending.is_queued = true;
        drop(pending);
        if self.store.0.writer.send(Command::Save(self.clone())).is_err() {
            self.revoke(RuntimeError::StoreClosed);
        }
    }

    /// Waits until every entry up to `seq` is on disk. Fails once any commit of the run has failed.
    pub async fn durable(self: &Arc<Self>, seq: u64) -> Result<(), RuntimeError> {
        let is_settled = |saved: &Progress| saved.as_ref().ok().is_none_or(|&at| at >= seq);
        if !is_settled(&self.saved.borrow()) {
            self.flush();
            // The wait cannot fail, because `self` holds the sender.
            let _ = self.saved.subscribe().wait_for(is_settled).await;
        }
        self.saved.borrow().clone().map(drop)
    }

    /// Discards what is not yet saved, and leaves the run to be recovered.
    pub async fn give_up(&self, error: RuntimeError) {
        if self.saved.borrow().is_ok() {
            self.store.release(self.run, self.epoch).await;
            self.revoke(error);
        }
    }

    /// What there is to commit, unless an earlier commit failed.
    pub(super) fn take(&self) -> Option<RunWrite> {
        let mut pending = lock(&self.pending);
        pending.is_queued = false;
        let write = std::mem::replace(&mut pending.write, RunWrite::new(self.run, self.epoch));
        self.saved.borrow().is_ok().then_some(write)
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

    fn append_with(&self, entry: &Entry, also: impl FnOnce(&mut Pending)) -> u64 {
        let pending = &mut *lock(&self.pending);
        if !pending.is_over {
            pending.last_seq += 1;
            frame::encode(&self.store.0.seal, &mut pending.write, pending.last_seq, entry);
            self.copy(pending.last_seq, || entry.clone());
            also(pending);
        }
        pending.last_seq
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.store.forget_running(self.run);
    }
}
