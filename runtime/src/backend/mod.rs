//! What a [`Store`](crate::Store) needs from a database, and the two databases that come with it.
//!
//! A backend keeps opaque bytes and checks ownership. Grouping commits, checksums, encryption and
//! the meaning of entries are the store's, so every backend has them. A new backend must pass
//! [`conformance::check`].

pub mod conformance;
mod memory;
mod rows;
mod sqlite;

use std::ops::RangeInclusive;
use std::time::Duration;

pub use async_trait::async_trait;
use futures_util::future::BoxFuture;
use jiff::Timestamp;

pub use self::memory::MemoryBackend;
pub use self::rows::{Blob, BlobId, ItemWrite, Keys, LogRow, Opening, RunRow, RunWrite};
pub use self::sqlite::{FORMAT_VERSION, SqliteBackend};
use crate::error::RuntimeError;
use crate::records::RunFilter;
use crate::run_id::RunId;

/// How often a run in another process is read, where the backend brings no news of it.
pub(crate) const REMOTE_POLL: Duration = Duration::from_millis(25);

/// One process's connection to the place where runs are kept.
///
/// Each value is an *owner*. A run that it creates or claims is `Running` for as long as the owner
/// lives, and `Interrupted` once it has closed, died or released the run.
#[async_trait]
pub trait Backend: Send + Sync + 'static {
    /// Makes all of `writes` durable, or none of them.
    ///
    /// It fails with [`Conflict`](RuntimeError::Conflict) if a write does not have its run's
    /// epoch, repeats a `seq`, creates a run that exists, or claims one that has moved on.
    async fn commit(&self, writes: &[RunWrite]) -> Result<(), RuntimeError>;

    /// Gives up a run that this owner holds at `epoch`. A supervised run stays as it is.
    async fn release(&self, run: RunId, epoch: u64) -> Result<(), RuntimeError>;

    /// One run, if it exists.
    async fn run(&self, run: RunId) -> Result<Option<RunRow>, RuntimeError>;

    /// Ends soon after any change that is made to the run from this call on, and may end sooner.
    fn news(&self, _run: RunId) -> BoxFuture<'static, ()> {
        Box::pin(async { tokio::time::sleep(REMOTE_POLL).await })
    }

    /// The runs that match, the last created first. A filter for `Running` or for `Interrupted`
    /// lets both through.
    async fn runs(&self, filter: &RunFilter) -> Result<Vec<RunRow>, RuntimeError>;

    /// The run's rows in the range, in order. An unknown run has none.
    async fn rows(
        &self,
        run: RunId,
        seqs: RangeInclusive<u64>,
    ) -> Result<Vec<LogRow>, RuntimeError>;

    /// The `seq` of the run's last row that has this label and is not after `at_most`.
    async fn find(
        &self,
        run: RunId,
        label: &str,
        at_most: u64,
    ) -> Result<Option<u64>, RuntimeError>;

    /// The bytes of a blob that some run refers to.
    async fn blob(&self, id: &BlobId) -> Result<Option<Vec<u8>>, RuntimeError>;

    /// The run's named blobs, in order of name.
    async fn attachments(&self, run: RunId) -> Result<Vec<(String, BlobId)>, RuntimeError>;

    /// Notes that a run should be cancelled, unless it has stopped. Stopping clears the note.
    async fn request_cancel(&self, run: RunId) -> Result<(), RuntimeError>;

    /// The runs that have such a note.
    async fn cancel_requests(&self) -> Result<Vec<RunId>, RuntimeError>;

    /// Removes those of the runs that are still at the epoch given, with the blobs that no other
    /// run refers to. Returns how many it removed.
    async fn delete(&self, runs: &[(RunId, u64)]) -> Result<u64, RuntimeError>;

    /// The keys and values in `namespace` that have not expired by `now`, in byte order of key.
    async fn items(
        &self,
        namespace: &str,
        keys: Keys<'_>,
        now: Timestamp,
    ) -> Result<Vec<(String, Vec<u8>)>, RuntimeError>;

    /// Sets or removes one item, outside any run.
    async fn write_item(&self, item: ItemWrite) -> Result<(), RuntimeError>;

    /// Removes the items that have expired by `now`, and gives unused space back.
    async fn reclaim(&self, now: Timestamp) -> Result<(), RuntimeError>;

    /// Returns the setting's value, after setting it to `value` if it had none.
    async fn setting_or(&self, name: &str, value: &str) -> Result<String, RuntimeError>;

    /// Ends this owner. Later calls fail with [`StoreClosed`](RuntimeError::StoreClosed).
    async fn close(&self);
}
