//! The promises of a [`Backend`], written once and run on every implementation.
//!
//! ```
//! use askgraph_runtime::backend::{MemoryBackend, conformance};
//!
//! # #[tokio::main] async fn main() {
//! let shared = MemoryBackend::default();
//! conformance::check(async || shared.sibling()).await;
//! # }
//! ```

mod ownership;
mod reading;
mod sharing;

use jiff::Timestamp;

use super::{Backend, LogRow, Opening, RunRow, RunWrite};
use crate::error::RuntimeError;
use crate::records::{RunRecord, RunStatus};
use crate::run_id::RunId;

/// Panics at the first promise that the backend breaks.
///
/// Each call of `open` must give a new owner of one and the same store, which starts out empty.
pub async fn check<B: Backend>(open: impl AsyncFn() -> B) {
    let (first, second) = (open().await, open().await);
    reading::runs_are_listed_by_age_and_filter(&first, &second).await;
    reading::a_run_reads_back_as_written(&first, &second).await;
    ownership::a_commit_is_whole_or_nothing(&first).await;
    ownership::one_claim_wins_and_fences_the_former_owner(&first, &second).await;
    ownership::runs_are_interrupted_when_their_owner_goes(open().await, &second).await;
    ownership::supervised_runs_outlive_their_owner(open().await, &second).await;
    ownership::cancel_requests_last_until_the_run_stops(&first, &second).await;
    sharing::a_blob_lives_as_long_as_a_run_uses_it(&first).await;
    sharing::compaction_replaces_the_log_and_keeps_attachments(&first).await;
    sharing::items_are_ordered_and_expire(&first, &second).await;
    sharing::the_first_setting_stays(&first, &second).await;
    first.close().await;
    second.close().await;
}

fn time(microsecond: i64) -> Timestamp {
    Timestamp::from_microsecond(microsecond).expect("the suite's times are small")
}

fn record() -> RunRecord {
    RunRecord {
        id: RunId::generate(),
        status: RunStatus::Running,
        verdict: None,
        thread: None,
        principal: None,
        title: "it's a 标题; --".into(),
        scope: "first".into(),
        graph: "shape".into(),
        forked_from: None,
        imported: false,
        compacted: false,
        started_at: time(1),
        updated_at: time(2),
    }
}

fn row(seq: u64) -> LogRow {
    LogRow { seq, label: (seq % 2 == 1).then(|| "odd".into()), body: vec![0, 255, seq as u8] }
}

fn create(record: &RunRecord) -> RunWrite {
    RunWrite { opening: Some(Opening::Create(Box::new(record.clone()))), ..append(record.id, 1, 1) }
}

fn append(run: RunId, epoch: u64, seq: u64) -> RunWrite {
    RunWrite { rows: vec![row(seq)], at: time(3), ..RunWrite::new(run, epoch) }
}

fn claim(run: RunId, epoch: u64, seq: u64, seen: RunStatus) -> RunWrite {
    let opening = Some(Opening::Claim { seen, scope: "second".into(), compacts: false });
    RunWrite { opening, ..append(run, epoch, seq) }
}

fn stopping(write: RunWrite, status: RunStatus) -> RunWrite {
    RunWrite { stop: Some(status), verdict: Some("verdict".into()), ..write }
}

async fn commit(backend: &dyn Backend, write: RunWrite) {
    backend.commit(&[write]).await.expect("a valid write is committed");
}

async fn refuse(backend: &dyn Backend, writes: &[RunWrite], what: &str) {
    let result = backend.commit(writes).await;
    assert!(matches!(result, Err(RuntimeError::Conflict)), "{what} gave {result:?}");
}

async fn read(backend: &dyn Backend, run: RunId) -> RunRow {
    backend.run(run).await.unwrap().expect("a committed run is found")
}

async fn seqs(backend: &dyn Backend, run: RunId) -> Vec<u64> {
    backend.rows(run, 0..=u64::MAX).await.unwrap().iter().map(|row| row.seq).collect()
}
