//! A backend that keeps runs in this process's memory.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use jiff::Timestamp;

use super::{Backend, BlobId, ItemWrite, Keys, LogRow, Opening, RunRow, RunWrite, async_trait};
use crate::error::RuntimeError;
use crate::lock::lock;
use crate::records::{RunFilter, RunRecord, RunStatus};
use crate::run_id::RunId;

/// Keeps runs until the last backend that shares them is dropped. It does no I/O, so it suits
/// tests with a paused clock.
#[derive(Default)]
pub struct MemoryBackend {
    tables: Arc<Mutex<Tables>>,
    /// Runs point at their owner's flag, so they see both a close and a drop.
    is_closed: Arc<AtomicBool>,
}

#[derive(Default)]
struct Tables {
    runs: HashMap<RunId, KeptRun>,
    by_age: BTreeMap<u64, RunId>,
    /// The runs hold the blobs, so a blob goes with the last run that refers to it.
    blobs: HashMap<BlobId, Weak<Mutex<Arc<[u8]>>>>,
    items: BTreeMap<(String, String), (Vec<u8>, Option<Timestamp>)>,
    cancel_requests: BTreeSet<RunId>,
    settings: HashMap<String, String>,
}

type SharedBlob = Arc<Mutex<Arc<[u8]>>>;

struct KeptRun {
    age: u64,
    row: RunRow,
    owner: Weak<AtomicBool>,
    log: BTreeMap<u64, LogRow>,
    blobs: BTreeMap<(Option<String>, BlobId), SharedBlob>,
}

impl MemoryBackend {
    /// Another owner of the same runs, as a second process would be.
    pub fn sibling(&self) -> Self {
        Self { tables: self.tables.clone(), is_closed: Arc::default() }
    }

    fn tables(&self) -> Result<MutexGuard<'_, Tables>, RuntimeError> {
        match self.is_closed.load(Ordering::SeqCst) {
            true => Err(RuntimeError::StoreClosed),
            false => Ok(lock(&self.tables)),
        }
    }
}

impl KeptRun {
    fn read(&self) -> RunRow {
        let mut row = self.row.clone();
        let is_owned = self.owner.upgrade().is_some_and(|closed| !closed.load(Ordering::SeqCst));
        if row.record.status == RunStatus::Running && !is_owned && !row.supervised {
            row.record.status = RunStatus::Interrupted;
        }
        row
    }

    fn matches(&self, filter: &RunFilter) -> bool {
        let record = &self.row.record;
        (filter.thread.is_none() || filter.thread == record.thread)
            && (filter.principal.is_none() || filter.principal == record.principal)
            && filter.status.is_none_or(|status| status.stored() == record.status)
    }
}

impl Tables {
    fn accepts(&self, write: &RunWrite) -> bool {
        let Some(kept) = self.runs.get(&write.run) else {
            return matches!(write.opening, Some(Opening::Create(_)));
        };
        let is_new = write.rows.iter().all(|row| !kept.log.contains_key(&row.seq));
        match &write.opening {
            None => kept.row.epoch == write.epoch && is_new,
            Some(Opening::Create(_)) => false,
            Some(Opening::Claim { seen, compacts, .. }) => {
                kept.row.epoch + 1 == write.epoch
                    && kept.row.record.status == seen.stored()
                    && (*compacts || is_new)
            }
        }
    }

    fn create(&mut self, record: &RunRecord) {
        let age = self.by_age.last_key_value().map_or(0, |(age, _)| age + 1);
        let row = RunRow { record: record.clone(), epoch: 0, last_stop: 0, supervised: false };
        let (owner, log, blobs) = Default::default();
        self.by_age.insert(age, record.id);
        self.runs.insert(record.id, KeptRun { age, row, owner, log, blobs });
    }

    fn apply(&mut self, write: &RunWrite, owner: &Arc<AtomicBool>) {
        if let Some(Opening::Create(record)) = &write.opening {
            self.create(record);
        }
        let Some(kept) = self.runs.get_mut(&write.run) else { return };
        let RunRow { record, epoch, last_stop, supervised } = &mut kept.row;
        if write.opening.is_some() {
            (record.status, record.verdict, *epoch) = (RunStatus::Running, None, write.epoch);
            (kept.owner, *supervised) = (Arc::downgrade(owner), write.supervised);
        }
        if let Some(Opening::Claim { scope, compacts, .. }) = &write.opening {
            (record.scope, record.updated_at) = (scope.clone(), write.at);
            if *compacts {
                record.compacted = true;
                kept.log.clear();
                kept.blobs.retain(|(name, _), _| name.is_some());
            }
        }
        kept.log.extend(write.rows.iter().map(|row| (row.seq, row.clone())));
        for blob in &write.blobs {
            let slot = self.blobs.entry(blob.id).or_default();
            let shared = slot.upgrade().unwrap_or_default();
            *lock(&shared) = blob.bytes.clone();
            *slot = Arc::downgrade(&shared);
            kept.blobs.insert((blob.name.clone(), blob.id), shared);
        }
        if let Some(status) = write.stop {
            (record.status, record.updated_at, *last_stop) = (status, write.at, write.last_seq());
            record.verdict.clone_from(&write.verdict);
            *supervised = false;
            self.cancel_requests.remove(&write.run);
        }
        write.items.iter().for_each(|item| self.write_item(item.clone()));
    }

    fn write_item(&mut self, ItemWrite { namespace, key, value, expires_at }: ItemWrite) {
        match value {
            Some(value) => self.items.insert((namespace, key), (value, expires_at)),
            None => self.items.remove(&(namespace, key)),
        };
    }
}

fn is_live(expires_at: Option<Timestamp>, now: Timestamp) -> bool {
    expires_at.is_none_or(|at| at > now)
}

#[async_trait]
impl Backend for MemoryBackend {
    async fn commit(&self, writes: &[RunWrite]) -> Result<(), RuntimeError> {
        let mut tables = self.tables()?;
        let mut runs = BTreeSet::new();
        // Two writes to one run come from rival owners, of which only one can win.
        if !writes.iter().all(|write| runs.insert(write.run) && tables.accepts(write)) {
            return Err(RuntimeError::Conflict);
        }
        writes.iter().for_each(|write| tables.apply(write, &self.is_closed));
        Ok(())
    }

    async fn release(&self, run: RunId, epoch: u64) -> Result<(), RuntimeError> {
        if let Some(kept) = self.tables()?.runs.get_mut(&run).filter(|it| it.row.epoch == epoch) {
            kept.owner = Weak::new();
        }
        Ok(())
    }

    async fn run(&self, run: RunId) -> Result<Option<RunRow>, RuntimeError> {
        Ok(self.tables()?.runs.get(&run).map(KeptRun::read))
    }

    async fn runs(&self, filter: &RunFilter) -> Result<Vec<RunRow>, RuntimeError> {
        let tables = self.tables()?;
        let age = |run| tables.runs.get(&run).map_or(0, |kept| kept.age);
        let older = tables.by_age.range(..filter.before.map_or(u64::MAX, age)).rev();
        let matching = older.map(|(_, run)| &tables.runs[run]).filter(|kept| kept.matches(filter));
        Ok(matching.take(filter.limit as usize).map(KeptRun::read).collect())
    }

    async fn rows(
        &self,
        run: RunId,
        seqs: RangeInclusive<u64>,
    ) -> Result<Vec<LogRow>, RuntimeError> {
        let tables = self.tables()?;
        let rows =
            tables.runs.get(&run).into_iter().flat_map(|kept| kept.log.range(seqs.start()..));
        Ok(rows.map(|(_, row)| row).take_while(|row| seqs.contains(&row.seq)).cloned().collect())
    }

    async fn find(
        &self,
        run: RunId,
        label: &str,
        at_most: u64,
    ) -> Result<Option<u64>, RuntimeError> {
        let tables = self.tables()?;
        let mut rows = tables.runs.get(&run).into_iter().flat_map(|it| it.log.range(..=at_most));
        Ok(rows.rfind(|(_, row)| row.label.as_deref() == Some(label)).map(|(seq, _)| *seq))
    }

    async fn blob(&self, id: &BlobId) -> Result<Option<Vec<u8>>, RuntimeError> {
        Ok(self.tables()?.blobs.get(id).and_then(Weak::upgrade).map(|blob| lock(&blob).to_vec()))
    }

    async fn attachments(&self, run: RunId) -> Result<Vec<(String, BlobId)>, RuntimeError> {
        let tables = self.tables()?;
        let blobs = tables.runs.get(&run).into_iter().flat_map(|kept| kept.blobs.keys());
        Ok(blobs.filter_map(|(name, id)| Some((name.clone()?, *id))).collect())
    }

    async fn request_cancel(&self, run: RunId) -> Result<(), RuntimeError> {
        let mut tables = self.tables()?;
        if tables.runs.get(&run).is_some_and(|it| it.row.record.status == RunStatus::Running) {
            tables.cancel_requests.insert(run);
        }
        Ok(())
    }

    async fn cancel_requests(&self) -> Result<Vec<RunId>, RuntimeError> {
        Ok(self.tables()?.cancel_requests.iter().copied().collect())
    }

    async fn delete(&self, runs: &[(RunId, u64)]) -> Result<u64, RuntimeError> {
        let mut tables = self.tables()?;
        let before = tables.runs.len();
        for (run, epoch) in runs {
            if let Some(age) =
                tables.runs.get(run).filter(|it| it.row.epoch == *epoch).map(|it| it.age)
            {
                tables.runs.remove(run);
                tables.by_age.remove(&age);
                tables.cancel_requests.remove(run);
            }
        }
        Ok((before - tables.runs.len()) as u64)
    }

    async fn items(
        &self,
        namespace: &str,
        keys: Keys<'_>,
        now: Timestamp,
    ) -> Result<Vec<(String, Vec<u8>)>, RuntimeError> {
        let (Keys::Exact(first) | Keys::Prefix(first)) = keys;
        let is_wanted = |key: &str| match keys {
            Keys::Exact(wanted) => key == wanted,
            Keys::Prefix(prefix) => key.starts_with(prefix),
        };
        Ok((self.tables()?.items.range((namespace.to_owned(), first.to_owned())..))
            .take_while(|((group, key), _)| group == namespace && is_wanted(key))
            .filter(|(_, (_, expires_at))| is_live(*expires_at, now))
            .map(|((_, key), (value, _))| (key.clone(), value.clone()))
            .collect())
    }

    async fn write_item(&self, item: ItemWrite) -> Result<(), RuntimeError> {
        self.tables().map(|mut tables| tables.write_item(item))
    }

    async fn reclaim(&self, now: Timestamp) -> Result<(), RuntimeError> {
        let mut tables = self.tables()?;
        tables.items.retain(|_, (_, expires_at)| is_live(*expires_at, now));
        tables.blobs.retain(|_, blob| blob.strong_count() > 0);
        Ok(())
    }

    async fn setting_or(&self, name: &str, value: &str) -> Result<String, RuntimeError> {
        Ok(self.tables()?.settings.entry(name.into()).or_insert_with(|| value.into()).clone())
    }

    async fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
    }
}
