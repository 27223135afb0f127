//! Builds the tree from a thread's runs and tickets.

use askgraph_runtime::{RunRecord, RunStatus, RuntimeError, StepPath};

use super::stretches::{FIRST, Outlines, Stretch, outline};
use super::{Checkpoint, Conversation, Turn};
use crate::error::Result;
use crate::host::Host;
use crate::thread::Threads;
use crate::ticket::{CheckpointId, Stage, Ticket, derived_id};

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
