//! A thread as a tree of checkpoints, read off its runs' logs.

use std::collections::HashMap;
use std::sync::Arc;

use askgraph_runtime::{
    Ending, EventKind, RunId, RunRecord, RunStatus, RuntimeError, StepPath, Store,
};
use jiff::Timestamp;
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::host::{Host, Place};
use crate::memo::Memo;
use crate::thread::Threads;
use crate::ticket::{CheckpointId, Stage, Ticket, derived_id};

/// The place of a run's initial state in its log.
const FIRST: u64 = 1;

/// The stretches of runs that can take no more steps, by run and by whether it is compacted.
pub(crate) type Outlines = Memo<(RunId, bool), Arc<[Stretch]>>;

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

/// The part of a run from a start, a fork or a resumption to the next stop.
#[derive(Clone)]
pub(crate) struct Stretch {
    after: u64,
    /// Those of the outermost graph.
    steps: Vec<(u64, StepPath)>,
    ending: Option<Ending>,
    stopped_at: u64,
    /// What its last stop left the run as. A pause may be followed by a cancellation.
    status: Option<RunStatus>,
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
    pub async fn read<H: Host>(
        host: &H,
        outlines: &Outlines,
        threads: &Threads,
        id: &str,
    ) -> Result<Self> {
        // A ticket is saved after its run, so in this order no ticket seems to have lost its run.
        let mut tickets = threads.tickets(id).await?;
        let mut conversation = Self::default();
        for mut record in threads.runs(id, u32::MAX).await?.into_iter().rev() {
            let stretches = match outline(host.store(), outlines, &record).await {
                Err(RuntimeError::RunNotFound(_)) => continue,
                read => read?,
            };
            // The run may have stopped since its record was read.
            record.status = stretches.last().and_then(|it| it.status).unwrap_or(record.status);
            conversation.add_run(host, &record, &stretches, &mut tickets);
        }
        let never_begun = tickets.into_iter().filter(|it| !matches!(it.stage, Stage::Begun { .. }));
        for ticket in never_begun {
            let base = ticket.parent.filter(|id| conversation.has(*id));
            let base = base.unwrap_or(conversation.head());
            let (ending, updated_at) = (None, ticket.created_at);
            let turn = Turn {
                ticket,
                base,
                last: base,
                ending,
                is_running: false,
                behind: None,
                updated_at,
            };
            conversation.turns.push(turn);
        }
        conversation.turns.sort_by_key(|turn| turn.ticket.created_at);
        Ok(conversation)
    }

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

    fn add_run<H: Host>(
        &mut self,
        host: &H,
        record: &RunRecord,
        stretches: &[Stretch],
        tickets: &mut Vec<Ticket>,
    ) {
        let (mut last, count) = (None, stretches.len());
        for (number, Stretch { after, steps, ending, stopped_at, .. }) in
            stretches.iter().cloned().enumerate()
        {
            let ticket = take_ticket(tickets, record, number, after);
            if ticket.is_rolled_back {
                break;
            }
            let base = match last {
                Some(checkpoint) => checkpoint,
                None => self.open(record, after.max(FIRST), &ticket),
            };
            let mut message_id = ticket.message_id.clone().filter(|_| number > 0);
            let is_unbegun = number == 0 && steps.is_empty() && record.forked_from.is_none();
            let stop = steps.last().map(|(seq, _)| *seq).filter(|_| ending.is_some());
            for (seq, step) in steps {
                let before = self.checkpoints.last_mut().expect("the run has been opened");
                before.next.get_or_insert_with(|| step.clone());
                if host.is_checkpoint(&step) || stop == Some(seq) {
                    let checkpoint = Checkpoint {
                        seq,
                        step,
                        parent: before.id(),
                        depth: before.depth + 1,
                        source: "loop",
                        turn: ticket.id,
                        at: ticket.created_at.max(before.at),
                        next: None,
                        opens_turn: false,
                        is_repeat: false,
                        message_id: message_id.take(),
                        ending: None,
                        ..*before
                    };
                    self.push(checkpoint);
                }
            }
            let is_latest = number + 1 == count;
            let end = self.checkpoints.last_mut().expect("the run has been opened");
            if ending.is_some() {
                (end.ending, end.is_end, end.stopped_at) = (ending.clone(), is_latest, stopped_at);
            }
            let updated_at = if is_latest { record.updated_at } else { ticket.created_at };
            (end.at, last) = (end.at.max(updated_at), Some(end.id()));
            let is_running = ending.is_none() && record.status != RunStatus::Interrupted;
            let last = end.id();
            let behind = (is_running && is_unbegun && host.keeps_a_queue())
                .then(|| self.turns.iter().rev().find_map(Turn::running))
                .flatten();
            self.turns.push(Turn { ticket, base, last, ending, is_running, behind, updated_at });
        }
    }

    /// Adds a run's first checkpoint, and returns its parent.
    fn open(&mut self, record: &RunRecord, seq: u64, ticket: &Ticket) -> CheckpointId {
        let fork = record.forked_from.as_ref().filter(|_| !record.compacted);
        let named = ticket.parent.filter(|id| self.has(*id));
        let origin = fork.and_then(|fork| self.checkpoints.iter().rfind(|it| it.run == fork.run));
        let is_repeat = ticket.is_repeat && named.is_some();
        let (parent, opens_turn) = match origin {
            _ if is_repeat => (named, false),
            // The fork stands beside its origin's checkpoint for the same step.
            Some(origin) => {
                let mut lineage = self.lineage(origin.id());
                let shared = lineage.find(|it| it.seq < seq || it.opens_turn).unwrap_or(origin);
                if shared.seq < seq {
                    (Some(shared.id()), false)
                } else {
                    (Some(shared.parent), true)
                }
            }
            None => (named, true),
        };
        let parent = parent.unwrap_or(self.head());
        self.push(Checkpoint {
            run: record.id,
            seq,
            step: fork.map_or_else(StepPath::start, |fork| fork.step.clone()),
            parent,
            depth: self.get(parent).map_or(0, |parent| parent.depth + 1),
            source: match fork {
                Some(_) if ticket.is_edit => "update",
                Some(_) => "fork",
                None => "input",
            },
            turn: ticket.id,
            at: record.started_at,
            next: None,
            opens_turn,
            is_repeat,
            message_id: ticket.message_id.clone(),
            ending: None,
            is_end: false,
            stopped_at: 0,
            status: record.status,
        });
        parent
    }

    fn push(&mut self, checkpoint: Checkpoint) {
        self.places.insert(checkpoint.id(), self.checkpoints.len());
        self.checkpoints.push(checkpoint);
    }
}

/// A ticket knows the run that it began, and of a resumption also where the log stood.
fn take_ticket(tickets: &mut Vec<Ticket>, record: &RunRecord, number: usize, after: u64) -> Ticket {
    let began = |after| Stage::Begun { run: record.id, after };
    let is_own = |it: &Ticket| it.stage == began(after) || number == 0 && it.stage == began(0);
    let ticket = match tickets.iter().position(is_own) {
        Some(place) => tickets.remove(place),
        None => Ticket {
            id: match record.id.to_string().parse() {
                Ok(same) if number == 0 => same,
                _ => derived_id("run", format_args!("{}:{after}", record.id)),
            },
            created_at: if number == 0 { record.started_at } else { record.updated_at },
            ..Ticket::default()
        },
    };
    Ticket { stage: began(after), ..ticket }
}

async fn outline(
    store: &Store,
    outlines: &Outlines,
    record: &RunRecord,
) -> std::result::Result<Arc<[Stretch]>, RuntimeError> {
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

async fn stretches(
    store: &Store,
    record: &RunRecord,
) -> std::result::Result<Vec<Stretch>, RuntimeError> {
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

impl Stretch {
    fn after(after: u64) -> Self {
        Self { after, steps: Vec::new(), ending: None, stopped_at: 0, status: None }
    }
}
