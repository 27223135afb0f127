//! Finds runs and their attachments.

use std::collections::BTreeMap;

use super::Store;
use super::log::Effects;
use crate::attachment::Attachment;
use crate::backend::{BlobId, RunRow};
use crate::entry::{Cause, Head};
use crate::error::RuntimeError;
use crate::lock::lock;
use crate::records::{RunFilter, RunRecord, RunStatus};
use crate::run_id::RunId;

/// Stands in for a title that cannot be decrypted, so that one damaged run spoils no list.
const DAMAGED_TITLE: &str = "(damaged title)";
const MOST_FUTILE_RECOVERIES: usize = 3;

impl Store {
    /// The runs that match `filter`, newest first.
    pub async fn runs(&self, filter: &RunFilter) -> Result<Vec<RunRecord>, RuntimeError> {
        let (mut page, mut records) = (filter.clone(), Vec::new());
        loop {
            let rows = self.run_rows(&page).await?;
            let is_last = rows.is_empty() || rows.len() < page.limit as usize;
            page.before = rows.last().map(|row| row.record.id);
            // A backend cannot tell running from interrupted runs until it has read them.
            let is_wanted = |it: &RunRecord| filter.status.is_none_or(|status| status == it.status);
            records.extend(rows.into_iter().map(|row| row.record).filter(is_wanted));
            if is_last || records.len() >= filter.limit as usize {
                records.truncate(filter.limit as usize);
                return Ok(records);
            }
        }
    }

    /// The runs to [recover](crate::Launch::recover) when a server starts, oldest first: those whose
    /// process died or could not save them.
    ///
    /// Imported runs are left out, because their own store may still be running them. So is a run
    /// that has been recovered three times without finishing a step, since it may be what kills the
    /// process.
    pub async fn interrupted(&self) -> Result<Vec<RunRecord>, RuntimeError> {
        let status = Some(RunStatus::Interrupted);
        let runs =
            self.runs(&RunFilter { status, limit: u32::MAX, ..RunFilter::default() }).await?;
        let mut worthwhile = Vec::new();
        for run in runs.into_iter().rev().filter(|run| !run.imported) {
            // A log that cannot be read is for the recovery to report.
            let log = self.entries(run.id, 1..=u64::MAX, Effects::Skip).await.unwrap_or_default();
            let heads = log.iter().rev().map(|saved| &saved.entry.head);
            let futile = (heads.take_while(|head| !matches!(head, Head::Step(_))))
                .filter(|head| matches!(head, Head::Resumed { cause: Cause::Recover, .. }));
            worthwhile.extend((futile.count() < MOST_FUTILE_RECOVERIES).then_some(run));
        }
        Ok(worthwhile)
    }

    /// One run.
    pub async fn run(&self, run: RunId) -> Result<RunRecord, RuntimeError> {
        Ok(self.run_row(run).await?.record)
    }

    /// What was attached to the run under `name`, if anything was.
    pub async fn attachment(
        &self,
        run: RunId,
        name: &str,
    ) -> Result<Option<Attachment>, RuntimeError> {
        Ok(self.attachments_named(run, |attached| attached == name).await?.remove(name))
    }

    /// Everything that was attached to the run, by name.
    pub async fn attachments(
        &self,
        run: RunId,
    ) -> Result<BTreeMap<String, Attachment>, RuntimeError> {
        self.attachments_named(run, |_| true).await
    }

    async fn attachments_named(
        &self,
        run: RunId,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<BTreeMap<String, Attachment>, RuntimeError> {
        let mut attachments = BTreeMap::new();
        for (name, id) in self.0.backend.attachments(run).await? {
            if is_wanted(&name) {
                let damaged = format!("its attachment `{name}` is damaged");
                let bytes =
                    self.blob(&id).await?.ok_or(RuntimeError::unreadable(run, 1, damaged))?;
                attachments.insert(name, Attachment::new(bytes));
            }
        }
        if attachments.is_empty() {
            self.run_row(run).await?;
        }
        Ok(attachments)
    }

    /// A blob's content, unless it is missing or damaged.
    pub(super) async fn blob(&self, id: &BlobId) -> Result<Option<Vec<u8>>, RuntimeError> {
        Ok(self.0.backend.blob(id).await?.and_then(|bytes| self.0.seal.open_blob(id, bytes)))
    }

    pub(crate) async fn running_or_stored(&self, run: RunId) -> Result<bool, RuntimeError> {
        Ok(self.running(run).is_some() || self.0.backend.run(run).await?.is_some())
    }

    pub(crate) async fn run_row(&self, run: RunId) -> Result<RunRow, RuntimeError> {
        let row = self.0.backend.run(run).await?;
        Ok(self.readable(row.ok_or(RuntimeError::RunNotFound(run))?))
    }

    pub(super) async fn run_rows(&self, filter: &RunFilter) -> Result<Vec<RunRow>, RuntimeError> {
        Ok(self.0.backend.runs(filter).await?.into_iter().map(|row| self.readable(row)).collect())
    }

    /// Makes the run interrupted: here at once, and for other processes if the backend can be told.
    pub(crate) async fn release(&self, run: RunId, epoch: u64) {
        if self.0.backend.release(run, epoch).await.is_err() {
            self.note_abandoned(run, epoch);
        }
    }

    pub(super) fn note_abandoned(&self, run: RunId, epoch: u64) {
        lock(&self.0.abandoned).insert((run, epoch));
    }

    fn readable(&self, mut row: RunRow) -> RunRow {
        let record = &mut row.record;
        let title = self.0.seal.open_title(record.id, std::mem::take(&mut record.title));
        record.title = title.unwrap_or_else(|| DAMAGED_TITLE.to_owned());
        if record.status == RunStatus::Running
            && !row.supervised
            && lock(&self.0.abandoned).contains(&(record.id, row.epoch))
        {
            record.status = RunStatus::Interrupted;
        }
        row
    }
}
