//! Cuts a run's log at its stops.

use std::sync::Arc;

use askgraph_runtime::{
    Ending, EventKind, RunId, RunRecord, RunStatus, RuntimeError, StepPath, Store,
};

use crate::memo::Memo;

/// The place of a run's initial state in its log.
pub(super) const FIRST: u64 = 1;

/// The stretches of runs that can take no more steps, by run and by whether it is compacted.
pub(crate) type Outlines = Memo<(RunId, bool), Arc<[Stretch]>>;

/// The part of a run from a start, a fork or a resumption to the next stop.
#[derive(Clone)]
pub(crate) struct Stretch {
    pub after: u64,
    /// Those of the outermost graph.
    pub steps: Vec<(u64, StepPath)>,
    pub ending: Option<Ending>,
    pub stopped_at: u64,
    /// What its last stop left the run as. A pause may be followed by a cancellation.
    pub status: Option<RunStatus>,
}

impl Stretch {
    fn after(after: u64) -> Self {
        Self { after, steps: Vec::new(), ending: None, stopped_at: 0, status: None }
    }
}

pub(super) async fn outline(
    store: &Store,
    outlines: &Outlines,
    record: &RunRecord,
) -> Result<Arc<[Stretch]>, RuntimeError> {
    let key = (record.id, record.compacted);
    if let Some(known) = outlines.get(&key) {
        return Ok(known);
    }
    let read: Arc<[Stretch]> = stretches(store, record).await?.into();
    // A run that failed may be tried again.
    if matches!(record.status, RunStatus::Finished | RunStatus::Cancelled) {
        outlines.put(key, read.clone(), read.iter().map(|it| it.steps.len() + 1).sum());
    }
    Ok(read)
}

async fn stretches(store: &Store, record: &RunRecord) -> Result<Vec<Stretch>, RuntimeError> {
    if record.compacted {
        let ending = store.ending(record.id).await?;
        return Ok(vec![Stretch { ending, ..Stretch::after(0) }]);
    }
    // A fork's log begins with a copy of its origin's.
    let mut copied = record.forked_from.as_ref().map(|fork| &fork.step);
    let mut stretches = Vec::from_iter(copied.is_none().then(|| Stretch::after(0)));
    for (seq, kind) in store.saved_events(record.id).await?.into_iter().map(|it| (it.seq, it.kind))
    {
        match (kind, copied, stretches.last_mut()) {
            (kind, Some(last_kept), _) => {
                let is_last = match &kind {
                    EventKind::StepFinished { path, .. } => path == last_kept,
                    _ => seq == FIRST && *last_kept == StepPath::start(),
                };
                if is_last {
                    copied = None;
                    stretches.push(Stretch::after(seq));
                }
            }
            (EventKind::RunResumed, _, Some(&mut Stretch { stopped_at: stop @ 1.., .. })) => {
                stretches.push(Stretch::after(stop));
            }
            (EventKind::StepFinished { path, .. }, _, Some(stretch)) if path.within.is_none() => {
                stretch.steps.push((seq, path));
            }
            (EventKind::RunStopped { ending }, _, Some(stretch)) => {
                (stretch.stopped_at, stretch.status) = (seq, Some(ending.status()));
                stretch.ending.get_or_insert(ending);
            }
            _ => {}
        }
    }
    Ok(stretches)
}
