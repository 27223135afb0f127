//! A log entry on its way to the disk.

use std::collections::BTreeMap;
use std::sync::Arc;

use askgraph_graph::{StepId, StepPath};
use jiff::Timestamp;

use super::lease::Lease;
use crate::attachment::Attachment;
use crate::event::Event;
use crate::journal::Timing;
use crate::records::RunStatus;

/// From this size on, a value is stored once under its hash.
const LARGE_VALUE_BYTES: usize = 4096;

pub(crate) struct Append {
    pub lease: Arc<Lease>,
    pub seq: u64,
    pub entry: Entry,
    /// Sent once the entry is on disk.
    pub event: Option<Event>,
}

/// A row of the `log` table. `docs/runtime.md` lists what each kind puts in which column.
pub(crate) struct Entry {
    pub kind: EntryKind,
    pub path: Option<StepPath>,
    pub parent: Option<StepId>,
    pub timing: Timing,
    pub label: Option<Arc<str>>,
    pub input: Option<Payload>,
    pub output: Option<Payload>,
    /// Travels with the first entry, so that a run is never stored without its initial state.
    pub new_run: Option<Box<NewRun>>,
}

impl Entry {
    pub fn new(kind: EntryKind) -> Self {
        Self::empty(kind, None, Timing { started_at: Timestamp::now(), duration_us: 0 })
    }

    pub fn timed(kind: EntryKind, path: &StepPath, timing: Timing) -> Self {
        Self::empty(kind, Some(path.clone()), timing)
    }

    fn empty(kind: EntryKind, path: Option<StepPath>, timing: Timing) -> Self {
        let (input, output) = (None, None);
        Self { kind, path, parent: None, timing, label: None, input, output, new_run: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    Started,
    Resumed,
    Effect,
    Step,
    Join,
    Snapshot,
    Paused,
    Finished,
    Failed,
}

impl EntryKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Started => "started",
            Self::Resumed => "resumed",
            Self::Effect => "effect",
            Self::Step => "step",
            Self::Join => "join",
            Self::Snapshot => "snapshot",
            Self::Paused => "paused",
            Self::Finished => "finished",
            Self::Failed => "failed",
        }
    }

    pub fn parse(name: &str) -> Option<Self> {
        use EntryKind::*;
        let all = [Step, Effect, Join, Started, Resumed, Snapshot, Paused, Finished, Failed];
        all.into_iter().find(|kind| kind.as_str() == name)
    }

    /// The status in which an entry of this kind leaves its run, if it stops the run.
    pub fn final_status(self) -> Option<RunStatus> {
        match self {
            Self::Paused => Some(RunStatus::Paused),
            Self::Finished => Some(RunStatus::Finished),
            Self::Failed => Some(RunStatus::Failed),
            _ => None,
        }
    }
}

/// A JSON value in the form in which it is stored.
pub(crate) enum Payload {
    Inline(Arc<str>),
    Large(Attachment),
}

impl Payload {
    pub fn new(json: String) -> Self {
        if json.len() < LARGE_VALUE_BYTES {
            Self::Inline(json.into())
        } else {
            Self::Large(Attachment::new(json))
        }
    }
}

pub(crate) struct NewRun {
    pub thread: Option<String>,
    pub principal: Option<String>,
    pub title: String,
    pub scope: String,
    pub graph: String,
    pub attachments: BTreeMap<String, Attachment>,
}
