//! A run's events as the protocol streams them.
//!
//! They are made from the log as the client reads, so a slow one holds up nothing, and one that
//! rejoins gets the same frames under the same ids.

use std::collections::{HashMap, HashSet, VecDeque};
use std::str::FromStr;

use askgraph_runtime::{Ending, Event, EventKind, EventStream, RunId, StepPath};
use axum::response::sse;
use serde::Serialize;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::host::{Host, Place};
use crate::request::Mode;
use crate::service::Visit;
use crate::snapshot::{CheckpointName, Failed, Interrupt, task_id};
use crate::ticket::{CheckpointId, Stage};
use crate::values::Values;

/// The place of an event in the log, and of a frame among those that the event gives in any mode.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct FrameId(u64, u32);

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

impl FrameId {
    /// `-1`, with which clients ask for everything, is no id.
    pub fn heard(text: &str) -> Result<Option<Self>> {
        if matches!(text, "" | "-1" | "-") { Ok(None) } else { text.parse().map(Some) }
    }
}

impl FromStr for FrameId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (seq, part) = text.trim().split_once('-').unwrap_or((text, "0"));
        let id = seq.parse().and_then(|seq| Ok(Self(seq, part.parse()?)));
        id.map_err(|_| Error::invalid("Last-Event-ID must be the id of one of the run's events."))
    }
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
            id: FrameId(0, 0),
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
                self.id = FrameId(seq, 1);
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
        (self.source, self.id) = (Source::Ended, FrameId(self.id.0 + 1, 0));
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

    fn note_messages(&mut self) {
        let ids = self.values.messages().iter().filter_map(|message| message.envelope().id);
        self.sent_messages.extend(ids);
    }

    fn wants(&self, mode: Mode) -> bool {
        self.modes.contains(&mode)
    }

    fn shows(&self, step: &StepPath) -> bool {
        self.shows_subgraphs || step.within.is_none()
    }

    /// An event from inside a subgraph is named after the way there, as in `updates|review`.
    fn named(&self, event: &str, step: &StepPath) -> String {
        match step.within.as_ref().filter(|_| self.shows_subgraphs) {
            Some(outer) => format!("{event}|{}", outer.to_string().replace('/', "|")),
            None => event.to_owned(),
        }
    }

    /// A frame takes its id whether or not it is wanted.
    fn send(&mut self, is_wanted: bool, event: &str, data: &impl Serialize) -> Result<()> {
        let id = self.id;
        self.id.1 += 1;
        if is_wanted && self.heard.is_none_or(|heard| id > heard) {
            let frame = sse::Event::default().event(event).id(format!("{}-{}", id.0, id.1));
            self.ready.push_back(frame.data(serde_json::to_string(data)?));
        }
        Ok(())
    }

    fn send_values(&mut self, interrupts: Option<&[Interrupt]>) -> Result<()> {
        if !self.wants(Mode::Values) {
            return self.send(false, "values", &());
        }
        let values = match interrupts {
            Some(interrupts) => self.values.clone().with("__interrupt__", &interrupts)?,
            None => self.values.clone(),
        };
        let json = serde_json::value::to_raw_value(&values)?;
        let is_new = json.get() != self.sent_values;
        json.get().clone_into(&mut self.sent_values);
        self.send(is_new, "values", &json)
    }

    fn send_checkpoint(&mut self, id: CheckpointId, next: &[String]) -> Result<()> {
        #[derive(Serialize)]
        struct Reached<'a> {
            config: Value,
            parent_config: Value,
            values: Values,
            next: &'a [String],
            tasks: [(); 0],
            metadata: Value,
        }
        let parent = std::mem::replace(&mut self.checkpoint, id);
        if parent == id {
            return Ok(());
        }
        let config = |id| json!({"configurable": CheckpointName::new(&self.thread, id)});
        let (config, parent_config) = (config(id), config(parent));
        let (values, metadata) = (self.values.clone(), json!({"run_id": self.turn}));
        let reached = Reached { config, parent_config, values, next, tasks: [], metadata };
        self.send_debug(Mode::Checkpoints, "checkpoint", &StepPath::start(), &reached)
    }

    fn send_result(
        &mut self,
        run: RunId,
        step: &StepPath,
        result: &Value,
        error: Option<&str>,
    ) -> Result<()> {
        let (id, name) = (task_id(run, step), &*step.node);
        let task =
            json!({"id": id, "name": name, "result": result, "error": error, "interrupts": []});
        self.send_debug(Mode::Tasks, "task_result", step, &task)
    }

    /// `debug` is `tasks` and `checkpoints` in one.
    fn send_debug(
        &mut self,
        mode: Mode,
        kind: &str,
        step: &StepPath,
        payload: &impl Serialize,
    ) -> Result<()> {
        #[derive(Serialize)]
        struct Debugged<'a, T> {
            r#type: &'a str,
            step: u64,
            payload: T,
        }
        let (shows, name) =
            (self.shows(step), if mode == Mode::Tasks { "tasks" } else { "checkpoints" });
        self.send(shows && self.wants(mode), &self.named(name, step), payload)?;
        let debugged = Debugged { r#type: kind, step: self.id.0, payload };
        self.send(shows && self.wants(Mode::Debug), &self.named("debug", step), &debugged)
    }

    fn send_chunk(&mut self, step: &StepPath, id: String, text: &str) -> Result<()> {
        let about = self.about(&step.node);
        let chunk = json!({"type": "AIMessageChunk", "id": id, "content": text});
        self.send(self.wants(Mode::MessagesTuple), "messages", &(chunk, &about))?;
        let (is_first, is_wanted) =
            (self.sent_messages.insert(id.clone()), self.wants(Mode::Messages));
        self.send(is_wanted && is_first, "messages/metadata", &json!({&id: {"metadata": about}}))?;
        let so_far = self.partial_messages.entry(id.clone()).or_default();
        so_far.extend(is_wanted.then_some(text));
        let partial = json!([{"type": "ai", "id": id, "content": so_far}]);
        self.send(is_wanted, "messages/partial", &partial)
    }

    /// Those that the state has gained, unless they came in pieces or from the client.
    fn send_messages(&mut self) -> Result<()> {
        if !self.wants(Mode::Messages) && !self.wants(Mode::MessagesTuple) {
            return Ok(());
        }
        let about = self.about(&self.node);
        for message in self.values.clone().messages() {
            let envelope = message.envelope();
            let is_the_clients = matches!(envelope.r#type.as_deref(), Some("human" | "user"));
            let Some(id) = envelope.id.filter(|_| !is_the_clients) else { continue };
            let is_new = self.sent_messages.insert(id.clone());
            if is_new {
                self.send(self.wants(Mode::MessagesTuple), "messages", &(message, &about))?;
                let metadata = json!({&id: {"metadata": about}});
                self.send(self.wants(Mode::Messages), "messages/metadata", &metadata)?;
            }
            if is_new || self.partial_messages.remove(&id).is_some() {
                self.send(self.wants(Mode::Messages), "messages/complete", &[message])?;
            }
        }
        Ok(())
    }

    fn about(&self, node: &str) -> Value {
        json!({"langgraph_node": node, "run_id": self.turn, "thread_id": self.thread, "tags": []})
    }
}
