//! A run's events as the protocol streams them.
//!
//! They are made from the log as the client reads, so a slow one holds up nothing, and one that
//! rejoins gets the same frames under the same ids.

mod id;
mod messages;
mod sending;

use std::collections::{HashMap, HashSet, VecDeque};

use askgraph_runtime::{Ending, Event, EventKind, EventStream, RunId};
use axum::response::sse;
use serde_json::{Value, json};
use uuid::Uuid;

pub(crate) use self::id::FrameId;
use crate::error::Result;
use crate::host::{Host, Place};
use crate::request::Mode;
use crate::service::Visit;
use crate::snapshot::{Failed, task_id};
use crate::ticket::{CheckpointId, Stage};
use crate::values::Values;

pub(crate) struct Frames<H: Host> {
    visit: Visit<H>,
    thread: String,
    turn: Uuid,
    /// With none, those that the run was asked for with.
    modes: Vec<Mode>,
    shows_subgraphs: bool,
    heard: Option<FrameId>,
    source: Source,
    id: FrameId,
    ready: VecDeque<sse::Event>,
    values: Values,
    /// The last `values` frame, so that the next is no repeat of it.
    sent_values: String,
    /// The last checkpoint sent.
    checkpoint: CheckpointId,
    node: String,
    /// The id of the message that answered a gate.
    message_id: Option<String>,
    sent_messages: HashSet<String>,
    partial_messages: HashMap<String, String>,
}

enum Source {
    Unopened,
    Queue,
    Log(RunId, Box<EventStream>),
    Ended,
}

impl<H: Host> Frames<H> {
    pub fn new(
        visit: Visit<H>,
        (thread, turn): (String, Uuid),
        modes: Vec<Mode>,
        heard: Option<FrameId>,
    ) -> Self {
        Self {
            visit,
            thread,
            turn,
            modes,
            shows_subgraphs: false,
            heard,
            source: Source::Unopened,
            id: FrameId { seq: 0, part: 0 },
            ready: VecDeque::new(),
            values: Values::default(),
            sent_values: String::new(),
            checkpoint: CheckpointId::Root,
            node: String::new(),
            message_id: None,
            sent_messages: HashSet::new(),
            partial_messages: HashMap::new(),
        }
    }

    pub async fn next(&mut self) -> Option<sse::Event> {
        while self.ready.is_empty() && !matches!(self.source, Source::Ended) {
            if let Err(error) = self.advance().await {
                let failed = Failed { error: "stream_failed".into(), message: error.detail };
                self.ready.extend(sse::Event::default().event("error").json_data(failed));
                self.source = Source::Ended;
            }
        }
        self.ready.pop_front()
    }

    async fn advance(&mut self) -> Result<()> {
        match &mut self.source {
            Source::Unopened => {
                self.source = Source::Queue;
                let metadata = json!({"run_id": self.turn, "thread_id": self.thread, "attempt": 1});
                self.send(true, "metadata", &metadata)
            }
            Source::Queue => self.open().await,
            Source::Log(run, events) => {
                let (run, event) = (*run, events.next().await?);
                let Some(Event { seq, kind, .. }) = event else { return self.close().await };
                self.id = FrameId { seq, part: 1 };
                self.take(run, seq, self.visit.host().shown(kind)).await
            }
            Source::Ended => Ok(()),
        }
    }

    async fn open(&mut self) -> Result<()> {
        let (visit, thread) = (self.visit.clone(), self.thread.clone());
        let conversation = visit.begun(&thread, self.turn).await?;
        let turn = conversation.turn(self.turn)?;
        if self.modes.is_empty() {
            self.modes.clone_from(&turn.ticket.modes);
        }
        if self.modes.is_empty() {
            self.modes.push(Mode::Values);
        }
        self.shows_subgraphs = turn.ticket.shows_subgraphs;
        let mut reader = visit.reader(&thread, &conversation);
        (self.values, self.checkpoint) = (reader.values(turn.base).await?, turn.base);
        self.note_messages();
        let Stage::Begun { run, after } = turn.ticket.stage else { return self.close().await };
        visit.host().admit(&visit.caller, run).await?;
        let is_opening = conversation.get(turn.base).is_none_or(|base| base.run != run);
        match conversation.checkpoints.iter().find(|it| it.run == run).filter(|_| is_opening) {
            Some(first) => {
                let place = Place { ending: None, is_end: false, ..first.place() };
                self.reach(place, first.seq).await?;
            }
            None => {
                self.message_id = turn.ticket.message_id.clone();
                self.send_values(None)?;
            }
        }
        if visit.host().store().run(run).await?.compacted {
            return self.close().await;
        }
        self.source = Source::Log(run, Box::new(visit.host().store().events(run, after)));
        Ok(())
    }

    async fn take(&mut self, run: RunId, seq: u64, event: EventKind) -> Result<()> {
        match event {
            EventKind::TaskStarted { path, .. } => {
                let task = json!({
                    "id": task_id(run, &path), "name": *path.node, "input": null, "triggers": [],
                });
                self.send_debug(Mode::Tasks, "task", &path, &task)
            }
            EventKind::TaskFailed { path, fault, .. } => {
                self.send_result(run, &path, &Value::Null, Some(&fault.message))
            }
            EventKind::Custom { path, name, data, .. } => {
                let is_wanted = self.wants(Mode::Custom);
                self.send(
                    is_wanted,
                    &self.named("custom", &path),
                    &json!({"name": name, "data": data}),
                )
            }
            EventKind::Chunk { path, message, text, .. } => self.send_chunk(&path, message, &text),
            EventKind::StepFinished { path, update, .. } => {
                self.send_result(run, &path, &update, None)?;
                let is_wanted = self.wants(Mode::Updates) && self.shows(&path);
                self.send(is_wanted, &self.named("updates", &path), &json!({&*path.node: update}))?;
                if path.within.is_none() {
                    self.node = path.node.to_string();
                }
                if path.within.is_some() || !self.visit.host().is_checkpoint(&path) {
                    return Ok(());
                }
                let message_id = self.message_id.take();
                let place = Place {
                    run,
                    step: &path,
                    opens_turn: false,
                    is_repeat: false,
                    message_id: message_id.as_deref(),
                    ending: None,
                    is_end: false,
                };
                self.reach(place, seq).await
            }
            EventKind::RunStopped { .. } => self.close().await,
            EventKind::RunStarted | EventKind::RunResumed => Ok(()),
        }
    }

    async fn reach(&mut self, place: Place<'_>, seq: u64) -> Result<()> {
        if self.modes.iter().any(|mode| !matches!(mode, Mode::Updates | Mode::Custom | Mode::Tasks))
        {
            self.values.apply(self.visit.host().view(&self.visit.caller, place).await?);
        }
        self.send_checkpoint(CheckpointId::Step(place.run, seq), &[])?;
        self.send_values(None)?;
        // An input's messages are not news to the client.
        if place.opens_turn {
            self.note_messages();
        }
        self.send_messages()
    }

    /// The last frames are those of the thread's state, which is what a client would read next.
    async fn close(&mut self) -> Result<()> {
        let (visit, thread) = (self.visit.clone(), self.thread.clone());
        (self.source, self.id) = (Source::Ended, FrameId { seq: self.id.seq + 1, part: 0 });
        let conversation = visit.read(&thread).await?;
        let turn = conversation.turn(self.turn)?;
        if let Some(failed) = turn.failure() {
            return self.send(true, "error", &failed);
        }
        let state = visit.reader(&thread, &conversation).state(turn.last).await?;
        let is_paused =
            matches!(turn.ending, Some(Ending::Paused(_))) || !state.interrupts.is_empty();
        self.values = state.values;
        self.send_checkpoint(turn.last, &state.next)?;
        self.send_values(None)?;
        self.send_messages()?;
        if is_paused {
            let update = json!({"__interrupt__": state.interrupts});
            self.send(self.wants(Mode::Updates), "updates", &update)?;
            self.send_values(Some(&state.interrupts))?;
        }
        Ok(())
    }
}
