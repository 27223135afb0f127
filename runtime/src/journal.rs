//! Numbers one run's log entries and hands them to the store, without waiting for the disk.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use askgraph_graph::{StepId, StepPath};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use crate::error::RuntimeError;
use crate::event::{Event, EventKind};
use crate::json;
use crate::outcome::Ending;
use crate::run_id::RunId;
use crate::store::{Append, Entry, EntryKind, Lease, NewRun, Payload, Store};

/// The conditions under which a run started or resumed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Conditions {
    pub scope: String,
    pub graph: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Timing {
    pub started_at: Timestamp,
    pub duration_us: u64,
}

pub(crate) struct Stopwatch(Timestamp, Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Timestamp::now(), Instant::now())
    }

    pub fn stop(self) -> Timing {
        Timing { started_at: self.0, duration_us: self.1.elapsed().as_micros() as u64 }
    }
}

pub(crate) struct Journal {
    pub run_id: RunId,
    pub scope: Arc<str>,
    events: Option<UnboundedSender<Event>>,
    store: Option<(Store, Arc<Lease>)>,
    /// Held while an entry is queued, so that entries reach the writer in the order of `seq`.
    last_seq: Mutex<u64>,
}

impl Journal {
    /// A journal that goes on after `last_seq`, as the run's owner number `epoch`.
    pub fn new(
        run_id: RunId,
        scope: Arc<str>,
        events: Option<UnboundedSender<Event>>,
        store: Option<Store>,
        epoch: i64,
        last_seq: u64,
    ) -> Self {
        let store = store.map(|store| {
            let lease = store.lease(run_id, epoch, last_seq, events.clone());
            (store, lease)
        });
        Self { run_id, scope, events, store, last_seq: Mutex::new(last_seq) }
    }

    pub fn is_stored(&self) -> bool {
        self.store.is_some()
    }

    pub fn last_seq(&self) -> u64 {
        *self.last_seq.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until every entry up to `seq` is on disk. Fails once any commit of the run has failed.
    pub async fn durable(&self, seq: u64) -> Result<(), RuntimeError> {
        match &self.store {
            Some((_, lease)) => lease.durable(seq).await,
            None => Ok(()),
        }
    }

    pub fn started(&self, run: NewRun, state: &impl Serialize) -> Result<(), RuntimeError> {
        let mut entry = Entry::new(EntryKind::Started);
        if self.is_stored() {
            entry.input = Some(self.conditions(&run.graph)?);
            entry.output = Some(Payload::new(json::encode("the state", state)?));
            entry.new_run = Some(Box::new(run));
        }
        self.append(entry, Some(EventKind::RunStarted));
        Ok(())
    }

    pub fn resumed(&self, graph: &str) -> Result<(), RuntimeError> {
        let entry =
            Entry { input: Some(self.conditions(graph)?), ..Entry::new(EntryKind::Resumed) };
        self.append(entry, Some(EventKind::RunResumed));
        Ok(())
    }

    /// Records a step, and returns its number and the size of its update in bytes.
    pub fn step(
        &self,
        path: &StepPath,
        parent: Option<StepId>,
        timing: Timing,
        answer: Option<&Value>,
        update: &impl Serialize,
    ) -> Result<(StepId, usize), RuntimeError> {
        let is_heard = self.events.as_ref().is_some_and(|events| !events.is_closed());
        let mut entry = Entry { parent, ..Entry::timed(EntryKind::Step, path, timing) };
        if !is_heard && !self.is_stored() {
            return Ok((self.append(entry, None), 0));
        }
        let text = json::encode("the update", update)?;
        let event = is_heard.then(|| json::parse("the update", &text)).transpose()?.map(|update| {
            let (node, duration_us) = (path.node.to_string(), timing.duration_us);
            EventKind::StepFinished { node, path: path.clone(), duration_us, update }
        });
        let size = text.len();
        entry.input = answer.map(|answer| Payload::new(answer.to_string()));
        entry.output = Some(Payload::new(text));
        Ok((self.append(entry, event), size))
    }

    pub fn effect(
        &self,
        path: &StepPath,
        kind: &str,
        request: String,
        response: String,
        timing: Timing,
    ) -> u64 {
        let entry = Entry {
            label: Some(kind.into()),
            input: Some(Payload::new(request)),
            output: Some(Payload::new(response)),
            ..Entry::timed(EntryKind::Effect, path, timing)
        };
        self.append(entry, None)
    }

    /// One entry that stands for all of `heads`: the only one, or a new join entry that lists them.
    pub fn parent(&self, heads: &[StepId]) -> Option<StepId> {
        if heads.len() <= 1 || !self.is_stored() {
            return heads.first().copied();
        }
        let output = Some(Payload::new(json!(heads).to_string()));
        Some(self.append(Entry { output, ..Entry::new(EntryKind::Join) }, None))
    }

    pub fn snapshot(&self, state: String) {
        let output = Some(Payload::new(state));
        self.append(Entry { output, ..Entry::new(EntryKind::Snapshot) }, None);
    }

    pub fn ended(&self, ending: &Ending, heads: &[StepId]) -> u64 {
        let (kind, path, output) = match ending {
            Ending::Finished => (EntryKind::Finished, None, None),
            Ending::Paused { path, prompt, .. } => {
                (EntryKind::Paused, Some(path.clone()), Some(prompt.to_string()))
            }
            Ending::Failed { path, message, .. } => {
                (EntryKind::Failed, Some(path.clone()), Some(json!(message).to_string()))
            }
        };
        let (parent, output) = (self.parent(heads), output.map(Payload::new));
        let event = self.events.is_some().then(|| ending.clone().into());
        self.append(Entry { path, parent, output, ..Entry::new(kind) }, event)
    }

    fn conditions(&self, graph: &str) -> Result<Payload, RuntimeError> {
        let conditions = Conditions { scope: self.scope.to_string(), graph: graph.to_owned() };
        json::encode("the scope", &conditions).map(Payload::new)
    }

    fn append(&self, entry: Entry, event: Option<EventKind>) -> u64 {
        let mut last_seq = self.last_seq.lock().unwrap_or_else(PoisonError::into_inner);
        *last_seq += 1;
        let seq = *last_seq;
        let event = event.map(|kind| Event { run_id: self.run_id, seq, kind });
        match (&self.store, &self.events, event) {
            (Some((store, lease)), _, event) => {
                store.append(Append { lease: lease.clone(), seq, entry, event });
            }
            // A listener that has gone away is no concern of the run's.
            (None, Some(events), Some(event)) => drop(events.send(event)),
            (None, ..) => {}
        }
        seq
    }
}
