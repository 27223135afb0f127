//! What a backend is given to keep, and what it hands back.

use std::sync::Arc;

use jiff::Timestamp;

use crate::records::{RunRecord, RunStatus};
use crate::run_id::RunId;

/// One run's part of a commit.
#[derive(Clone, Debug)]
pub struct RunWrite {
    /// The run.
    pub run: RunId,
    /// The run's epoch once `opening` is done. It counts the run's owners, from 1.
    pub epoch: u64,
    /// Makes this backend the run's owner, before anything else is written.
    pub opening: Option<Opening>,
    /// With an opening: a [`Supervisor`](crate::Supervisor) answers for the run until it stops, so
    /// it stays `Running` whatever becomes of this owner.
    pub supervised: bool,
    /// Rows to append. There is at least one.
    pub rows: Vec<LogRow>,
    /// Blobs that the run now refers to.
    pub blobs: Vec<Blob>,
    /// Changes to the items that runs share, in order.
    pub items: Vec<ItemWrite>,
    /// The status in which the last row leaves the run, if it stops the run.
    pub stop: Option<RunStatus>,
    /// The run's verdict, if this write stops it. Opening a run clears its verdict.
    pub verdict: Option<String>,
    /// The run's new `updated_at`, if this write claims or stops it.
    pub at: Timestamp,
}

impl RunWrite {
    /// A write that holds nothing yet.
    pub fn new(run: RunId, epoch: u64) -> Self {
        let (rows, blobs, items) = Default::default();
        Self {
            run,
            epoch,
            opening: None,
            supervised: false,
            rows,
            blobs,
            items,
            stop: None,
            verdict: None,
            at: Timestamp::UNIX_EPOCH,
        }
    }

    /// The `seq` of the last row.
    pub fn last_seq(&self) -> u64 {
        self.rows.last().map_or(0, |row| row.seq)
    }
}

/// How an owner comes by a run.
#[derive(Clone, Debug)]
pub enum Opening {
    /// The run is new. Its status is `Running`, whatever the record says.
    Create(Box<RunRecord>),
    /// The run must be at the epoch before the write's, and have the status `seen`.
    Claim {
        /// The status that the claimant read. `Interrupted` matches any run that has not stopped.
        seen: RunStatus,
        /// The run's scope from now on.
        scope: String,
        /// Drops the run's rows and unnamed blobs first, and marks it as compacted.
        compacts: bool,
    },
}

/// A run as it is kept.
#[derive(Clone, Debug, PartialEq)]
pub struct RunRow {
    /// What readers see.
    pub record: RunRecord,
    /// How many owners it has had.
    pub epoch: u64,
    /// The `seq` of the row that last stopped it, or zero. A shorter log has lost rows.
    pub last_stop: u64,
    /// Whether it is running under a [`Supervisor`](crate::Supervisor).
    pub supervised: bool,
}

/// One entry of a run's log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogRow {
    /// Its place in the log, from 1.
    pub seq: u64,
    /// What [`find`](super::Backend::find) looks for.
    pub label: Option<String>,
    /// The entry.
    pub body: Vec<u8>,
}

/// The hash under which a blob is kept.
pub type BlobId = [u8; 32];

/// Bytes that are kept once, however many runs refer to them.
#[derive(Clone, Debug)]
pub struct Blob {
    /// Its hash.
    pub id: BlobId,
    /// The name under which it is attached to the run, if it is an attachment.
    pub name: Option<String>,
    /// These replace any other bytes under `id`, so a damaged blob cannot spread to a new run.
    pub bytes: Arc<[u8]>,
}

/// Sets or removes one of the items that runs share.
#[derive(Clone, Debug)]
pub struct ItemWrite {
    /// The group that it belongs to.
    pub namespace: String,
    /// Its name in the group.
    pub key: String,
    /// `None` removes the item.
    pub value: Option<Vec<u8>>,
    /// The first moment at which it no longer counts.
    pub expires_at: Option<Timestamp>,
}

/// Which items of a namespace to read.
#[derive(Clone, Copy, Debug)]
pub enum Keys<'a> {
    /// The one with this key.
    Exact(&'a str),
    /// Those whose keys begin with this text.
    Prefix(&'a str),
}
