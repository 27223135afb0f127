//! A run's log, arranged by step.

use std::collections::HashMap;
use std::sync::Arc;

use askgraph_graph::{StepId, StepPath};

use crate::error::RuntimeError;
use crate::journal::{Conditions, Timing};
use crate::outcome::Ending;
use crate::records::{EffectRecord, StepRecord};
use crate::run_id::RunId;
use crate::store::{EntryKind, Stored, StoredEntry};

pub(crate) struct History {
    pub run: RunId,
    pub initial: Stored,
    /// Those of the latest start or resume.
    pub conditions: Conditions,
    pub steps: HashMap<StepPath, RecordedStep>,
    /// Includes the effects of steps that failed or were cut off.
    pub effects: HashMap<StepPath, Vec<RecordedEffect>>,
    /// Absent while the run is running or interrupted.
    pub ending: Option<Ending>,
    pub last_snapshot: u64,
    pub last_seq: u64,
}

pub(crate) struct RecordedStep {
    pub seq: StepId,
    pub parents: Arc<[StepId]>,
    pub scope: Arc<str>,
    pub timing: Timing,
    pub answer: Option<Stored>,
    pub update: Stored,
}

pub(crate) struct RecordedEffect {
    pub kind: String,
    pub scope: Arc<str>,
    pub request: Stored,
    pub response: Stored,
    pub duration_us: u64,
}

impl History {
    pub fn new(run: RunId, entries: Vec<StoredEntry>) -> Result<Self, RuntimeError> {
        let mut entries = entries.into_iter();
        let mut first = entries.next().ok_or(RuntimeError::RunNotFound(run))?;
        let mut history = Self {
            run,
            initial: first.take_output()?,
            conditions: first.take_input()?.decode()?,
            steps: HashMap::new(),
            effects: HashMap::new(),
            ending: None,
            last_snapshot: first.seq,
            last_seq: first.seq,
        };
        let mut scope: Arc<str> = history.conditions.scope.as_str().into();
        let mut joins: HashMap<StepId, Arc<[StepId]>> = HashMap::new();
        for mut entry in entries {
            history.last_seq += 1;
            if entry.seq != history.last_seq {
                let message = "it is missing".to_owned();
                return Err(RuntimeError::Unreadable { run, seq: history.last_seq, message });
            }
            history.ending = entry.take_ending()?;
            match entry.kind {
                EntryKind::Resumed => {
                    history.conditions = entry.take_input()?.decode()?;
                    scope = history.conditions.scope.as_str().into();
                }
                EntryKind::Join => {
                    joins.insert(entry.seq, entry.take_output()?.decode()?);
                }
                EntryKind::Snapshot => history.last_snapshot = entry.seq,
                EntryKind::Step => {
                    let joined = entry.parent.and_then(|parent| joins.get(&parent).cloned());
                    let step = RecordedStep {
                        seq: entry.seq,
                        parents: joined.unwrap_or_else(|| entry.parent.as_slice().into()),
                        scope: scope.clone(),
                        timing: entry.timing,
                        answer: entry.input.take(),
                        update: entry.take_output()?,
                    };
                    history.steps.insert(entry.take_path()?, step);
                }
                EntryKind::Effect => {
                    let effect = RecordedEffect {
                        kind: entry.label.take().unwrap_or_default(),
                        scope: scope.clone(),
                        request: entry.take_input()?,
                        response: entry.take_output()?,
                        duration_us: entry.timing.duration_us,
                    };
                    history.effects.entry(entry.take_path()?).or_default().push(effect);
                }
                EntryKind::Started
                | EntryKind::Paused
                | EntryKind::Finished
                | EntryKind::Failed => {}
            }
        }
        Ok(history)
    }

    /// The finished steps, in the order in which they were saved.
    pub fn into_step_records(mut self) -> Result<Vec<StepRecord>, RuntimeError> {
        let mut steps: Vec<_> = self.steps.into_iter().collect();
        steps.sort_unstable_by_key(|(_, step)| step.seq);
        let to_record = |(path, step): (StepPath, RecordedStep)| {
            let effects = self.effects.remove(&path).unwrap_or_default();
            Ok(StepRecord {
                seq: step.seq,
                path,
                update: step.update.decode()?,
                answer: step.answer.map(|answer| answer.decode()).transpose()?,
                effects: effects.iter().map(RecordedEffect::to_record).collect::<Result<_, _>>()?,
                started_at: step.timing.started_at,
                duration_us: step.timing.duration_us,
            })
        };
        steps.into_iter().map(to_record).collect()
    }
}

impl RecordedEffect {
    fn to_record(&self) -> Result<EffectRecord, RuntimeError> {
        Ok(EffectRecord {
            kind: self.kind.clone(),
            scope: self.scope.to_string(),
            request: self.request.decode()?,
            response: self.response.decode()?,
            duration_us: self.duration_us,
        })
    }
}
