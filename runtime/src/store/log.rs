//! Reads a run's log entries back, and notices any that are damaged or missing.

use std::ops::RangeInclusive;

use super::Store;
use super::frame::{self, Frame, Stored};
use crate::backend::RunRow;
use crate::entry::{Entry, Saved};
use crate::error::RuntimeError;
use crate::history::History;
use crate::json::Json;
use crate::outcome::Ending;
use crate::records::{RunStatus, StepRecord};
use crate::run_id::RunId;
use crate::timeline::{Timeline, timelines};

/// Whether the large values of effects are fetched. Most readers have no use for them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effects {
    Load,
    Skip,
}

impl Store {
    /// The run's finished steps, in the order in which they were saved. The steps inside a
    /// subgraph come before the subgraph's own.
    pub async fn steps(&self, run: RunId) -> Result<Vec<StepRecord>, RuntimeError> {
        self.history(&self.run_row(run).await?).await?.step_records()
    }

    /// When each step, attempt and effect took place, for each time that the run started or went
    /// on. A fork's first are those that it took from its origin.
    pub async fn timelines(&self, run: RunId) -> Result<Vec<Timeline>, RuntimeError> {
        let row = self.run_row(run).await?;
        Ok(timelines(&self.history(&row).await?.log, row.record.verdict))
    }

    /// How the run stopped, with its open gates or its failure. A run that is running or
    /// interrupted has no ending.
    pub async fn ending(&self, run: RunId) -> Result<Option<Ending>, RuntimeError> {
        let row = self.run_row(run).await?;
        if row.record.status.stored() == RunStatus::Running {
            return Ok(None);
        }
        self.entry(run, row.last_stop).await?.ending()
    }

    pub(crate) async fn history(&self, row: &RunRow) -> Result<History, RuntimeError> {
        if row.record.compacted {
            return Err(RuntimeError::Compacted(row.record.id));
        }
        History::new(row.record.id, self.log_from(row, 1, Effects::Load).await?)
    }

    /// The log from `first` on, which must reach at least as far as `row` says.
    pub(super) async fn log_from(
        &self,
        row: &RunRow,
        first: u64,
        effects: Effects,
    ) -> Result<Vec<Saved>, RuntimeError> {
        let entries = self.entries(row.record.id, first..=u64::MAX, effects).await?;
        let next = first + entries.len() as u64;
        if next <= row.last_stop.max(first) {
            return Err(RuntimeError::missing(row.record.id, next));
        }
        Ok(entries)
    }

    pub(crate) async fn log_without_effects(
        &self,
        row: &RunRow,
    ) -> Result<Vec<Saved>, RuntimeError> {
        self.log_from(row, 1, Effects::Skip).await
    }

    pub(crate) async fn entry(&self, run: RunId, seq: u64) -> Result<Saved, RuntimeError> {
        let entry = self.entries(run, seq..=seq, Effects::Load).await?.pop();
        entry.ok_or_else(|| RuntimeError::missing(run, seq))
    }

    /// The entries in the range, without a gap, as far as the log goes.
    pub(super) async fn entries(
        &self,
        run: RunId,
        seqs: RangeInclusive<u64>,
        effects: Effects,
    ) -> Result<Vec<Saved>, RuntimeError> {
        let rows = self.0.backend.rows(run, seqs.clone()).await?;
        let mut entries = Vec::with_capacity(rows.len());
        for (seq, row) in seqs.zip(rows) {
            if row.seq != seq {
                return Err(RuntimeError::missing(run, seq));
            }
            let damaged = || RuntimeError::unreadable(run, seq, "it is damaged");
            let Frame { head, timing, values } =
                frame::decode(&self.0.seal, run, row).ok_or_else(damaged)?;
            let mut loaded = [None, None];
            for (slot, value) in loaded.iter_mut().zip(values) {
                *slot = match value {
                    Some(Stored::Inline(json)) => Some(json),
                    Some(Stored::InBlob(id)) if effects == Effects::Load || !head.is_effect() => {
                        Some(self.blob(&id).await?.and_then(Json::from_bytes).ok_or_else(damaged)?)
                    }
                    _ => None,
                };
            }
            let [input, output] = loaded;
            entries.push(Saved { run, seq, entry: Entry { head, timing, input, output } });
        }
        Ok(entries)
    }
}
