//! A thread as a tree of checkpoints, read off its runs' logs.

mod reading;
mod stretches;

use std::collections::HashMap;

use askgraph_runtime::{Ending, RunId, RunStatus, StepPath};
use jiff::Timestamp;
use uuid::Uuid;

pub(crate) use self::stretches::Outlines;
use crate::error::{Error, Result};
use crate::host::Place;
use crate::ticket::{CheckpointId, Stage, Ticket};

#[derive(Default)]
pub(crate) struct Conversation {
    /// Oldest first, so each comes after its parent.
    pub checkpoints: Vec<Checkpoint>,
    /// Oldest first.
    pub turns: Vec<Turn>,
    places: HashMap<CheckpointId, usize>,
}

#[derive(Clone)]
pub(crate) struct Checkpoint {
    pub run: RunId,
    pub seq: u64,
    pub step: StepPath,
    pub parent: CheckpointId,
    /// How many checkpoints lie between the root and it.
    pub depth: i64,
    pub source: &'static str,
    pub turn: Uuid,
    pub at: Timestamp,
    /// The step that the run took next.
    pub next: Option<StepPath>,
    pub opens_turn: bool,
    pub is_repeat: bool,
    pub message_id: Option<String>,
    pub ending: Option<Ending>,
    pub is_end: bool,
    /// The place of that ending in the log.
    pub stopped_at: u64,
    /// Of its run, today.
    pub status: RunStatus,
}

/// A ticket, with how it has gone. A run that began by another route gets a ticket made up for it.
pub(crate) struct Turn {
    pub ticket: Ticket,
    /// The checkpoint before its first, and its last.
    pub base: CheckpointId,
    pub last: CheckpointId,
    pub ending: Option<Ending>,
    pub is_running: bool,
    /// In a host's own queue, the run that it waits for, and where that one's stretch began.
    pub behind: Option<(RunId, u64)>,
    pub updated_at: Timestamp,
}

impl Checkpoint {
    pub fn id(&self) -> CheckpointId {
        CheckpointId::Step(self.run, self.seq)
    }

    pub fn place(&self) -> Place<'_> {
        Place {
            run: self.run,
            step: &self.step,
            opens_turn: self.opens_turn,
            is_repeat: self.is_repeat,
            message_id: self.message_id.as_deref(),
            ending: self.ending.as_ref(),
            is_end: self.is_end,
        }
    }

    /// Whether its run still waits here.
    pub fn is_waiting(&self) -> bool {
        self.is_end && self.status == RunStatus::Paused
    }
}

impl Turn {
    /// Its run, and where its stretch of that began, unless it has stopped.
    pub fn running(&self) -> Option<(RunId, u64)> {
        match self.ticket.stage {
            Stage::Begun { run, after } if self.is_running => Some((run, after)),
            _ => None,
        }
    }
}

impl Conversation {
    pub fn head(&self) -> CheckpointId {
        self.checkpoints.last().map_or(CheckpointId::Root, Checkpoint::id)
    }

    /// The root has none.
    pub fn get(&self, id: CheckpointId) -> Option<&Checkpoint> {
        self.places.get(&id).map(|place| &self.checkpoints[*place])
    }

    /// The checkpoint that a client named, or else the latest.
    pub fn named(&self, id: Option<CheckpointId>) -> Result<CheckpointId> {
        match id {
            Some(id) if !self.has(id) => Err(Error::not_found("checkpoint", id)),
            id => Ok(id.unwrap_or(self.head())),
        }
    }

    pub fn turn(&self, id: Uuid) -> Result<&Turn> {
        let turn = self.turns.iter().find(|turn| turn.ticket.id == id);
        turn.ok_or_else(|| Error::not_found("run", id))
    }

    /// The checkpoint, then its parent, and so on.
    pub fn lineage(&self, id: CheckpointId) -> impl Iterator<Item = &Checkpoint> {
        std::iter::successors(self.get(id), |checkpoint| self.get(checkpoint.parent))
    }

    fn has(&self, id: CheckpointId) -> bool {
        id == CheckpointId::Root || self.places.contains_key(&id)
    }
}
