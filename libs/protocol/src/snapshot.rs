//! A checkpoint, a run and a thread, in the shapes that the SDKs expect.

use std::collections::HashMap;

use askgraph_runtime::{Ending, RunId, RunStatus, StepPath};
use axum::http::StatusCode;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use crate::conversation::{Checkpoint, Conversation, Turn};
use crate::error::Result;
use crate::host::Host;
use crate::request::Strategy;
use crate::service::Visit;
use crate::thread::Thread;
use crate::ticket::{CheckpointId, Stage, derived_id};
use crate::values::{Values, View};

#[derive(Serialize, JsonSchema)]
pub(crate) struct ThreadState {
    pub values: Values,
    /// The nodes that come next.
    pub next: Vec<String>,
    pub tasks: Vec<ThreadTask>,
    pub interrupts: Vec<Interrupt>,
    pub metadata: Map<String, Value>,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    pub checkpoint: CheckpointName,
    pub parent_checkpoint: Option<CheckpointName>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct ThreadTask {
    id: Uuid,
    name: String,
    error: Option<String>,
    interrupts: Vec<Interrupt>,
    checkpoint: Option<Value>,
    state: Option<Value>,
    result: Option<Value>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub(crate) struct Interrupt {
    id: String,
    value: Value,
}

#[derive(Clone, Serialize, JsonSchema)]
pub(crate) struct CheckpointName {
    thread_id: String,
    checkpoint_ns: &'static str,
    pub checkpoint_id: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct ThreadRun {
    run_id: Uuid,
    thread_id: String,
    assistant_id: Option<Uuid>,
    /// `pending`, `running`, `success`, `error` or `interrupted`. A run that pauses is a success.
    pub status: &'static str,
    metadata: Map<String, Value>,
    multitask_strategy: Strategy,
    #[schemars(with = "String")]
    created_at: Timestamp,
    #[schemars(with = "String")]
    updated_at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct ThreadSummary {
    thread_id: String,
    /// `idle`, `busy`, `interrupted` or `error`.
    pub status: &'static str,
    metadata: Map<String, Value>,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    /// Left out where `select` asks for neither this nor `interrupts`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Values>,
    /// By the id of the task that waits.
    #[serde(skip_serializing_if = "Option::is_none")]
    interrupts: Option<HashMap<String, Vec<Interrupt>>>,
}

/// What the `error` event and `__error__` hold.
#[derive(Serialize)]
pub(crate) struct Failed {
    pub error: String,
    pub message: String,
}

/// Reads the states of one thread. It asks the host about each checkpoint once.
pub(crate) struct Reader<'a, H: Host> {
    visit: &'a Visit<H>,
    thread: &'a str,
    conversation: &'a Conversation,
    views: HashMap<CheckpointId, View>,
}

/// Of 32 hexadecimal digits, by which clients tell answers by id from one answer that is an object.
pub(crate) fn interrupt_id(run: RunId, gate: &StepPath) -> String {
    task_id(run, gate).simple().to_string()
}

pub(crate) fn task_id(run: RunId, step: &StepPath) -> Uuid {
    derived_id("task", format_args!("{run}:{step}"))
}

impl CheckpointName {
    pub fn new(thread: &str, id: CheckpointId) -> Self {
        Self { thread_id: thread.to_owned(), checkpoint_ns: "", checkpoint_id: id.to_string() }
    }
}

impl ThreadTask {
    fn new(run: RunId, step: &StepPath) -> Self {
        let outermost = step.around().last().unwrap_or(step);
        let (id, name) = (task_id(run, step), outermost.node.to_string());
        let (error, interrupts, checkpoint, state, result) = Default::default();
        Self { id, name, error, interrupts, checkpoint, state, result }
    }
}

impl Turn {
    pub fn status(&self) -> &'static str {
        match (&self.ticket.stage, &self.ending) {
            _ if self.ticket.is_queued() || self.behind.is_some() => "pending",
            _ if self.is_running => "running",
            (Stage::Cancelled, _) | (_, Some(Ending::Cancelled)) => "interrupted",
            (Stage::Idle, _) | (_, Some(Ending::Finished | Ending::Paused(_))) => "success",
            _ => "error",
        }
    }

    pub fn is_active(&self) -> bool {
        self.is_running || self.ticket.is_queued()
    }

    pub fn failure(&self) -> Option<Failed> {
        let (error, message) = match (&self.ticket.stage, &self.ending) {
            _ if self.status() != "error" => return None,
            (_, Some(Ending::Failed { class, node, message, .. })) => {
                (class.as_str(), format!("The step `{node}` failed: {message}"))
            }
            (Stage::Refused(detail), _) => ("refused", detail.clone()),
            _ => ("server_stopped", "The server stopped before this run could end.".to_owned()),
        };
        Some(Failed { error: error.to_owned(), message })
    }

    pub fn describe(&self, thread: &str) -> ThreadRun {
        let ticket = &self.ticket;
        let assistant = Some(&ticket.assistant).filter(|name| !name.is_empty());
        ThreadRun {
            run_id: ticket.id,
            thread_id: thread.to_owned(),
            assistant_id: assistant.map(|name| derived_id("assistant", name)),
            status: self.status(),
            metadata: ticket.metadata.clone(),
            multitask_strategy: ticket.strategy,
            created_at: ticket.created_at,
            updated_at: self.updated_at,
        }
    }
}

impl<H: Host> Visit<H> {
    pub fn reader<'a>(&'a self, thread: &'a str, conversation: &'a Conversation) -> Reader<'a, H> {
        Reader { visit: self, thread, conversation, views: HashMap::new() }
    }

    /// Without its values, which cost more to read.
    pub async fn summary(&self, thread: Thread) -> Result<ThreadSummary> {
        let latest = self.threads().runs(&thread.id, 1).await?.pop();
        // A run may be cancelled while it waits behind another.
        let is_busy = latest.as_ref().is_some_and(|run| run.status == RunStatus::Cancelled)
            && self.read(&thread.id).await?.turns.iter().any(Turn::is_active);
        let Thread { id: thread_id, metadata, created_at, updated_at } = thread;
        let status = match latest.as_ref().map(|run| run.status) {
            _ if is_busy => "busy",
            Some(RunStatus::Running) => "busy",
            Some(RunStatus::Paused) => "interrupted",
            Some(RunStatus::Failed | RunStatus::Interrupted) => "error",
            _ => "idle",
        };
        let updated_at = latest.map_or(updated_at, |run| run.updated_at.max(updated_at));
        let (values, interrupts) = (None, None);
        Ok(ThreadSummary {
            thread_id,
            status,
            metadata,
            created_at,
            updated_at,
            values,
            interrupts,
        })
    }

    pub async fn with_values(&self, summary: ThreadSummary) -> Result<ThreadSummary> {
        let conversation = self.read(&summary.thread_id).await?;
        let mut reader = self.reader(&summary.thread_id, &conversation);
        let state = reader.state(conversation.head()).await?;
        let waiting = state.tasks.into_iter().filter(|task| !task.interrupts.is_empty());
        let interrupts = waiting.map(|task| (task.id.to_string(), task.interrupts)).collect();
        Ok(ThreadSummary { values: Some(state.values), interrupts: Some(interrupts), ..summary })
    }
}

impl<H: Host> Reader<'_, H> {
    pub async fn values(&mut self, id: CheckpointId) -> Result<Values> {
        let (visit, conversation, mut views) = (self.visit, self.conversation, Vec::new());
        let mut next = conversation.get(id);
        while let Some(checkpoint) = next {
            let view = match self.views.get(&checkpoint.id()) {
                Some(view) => view.clone(),
                None => visit.host().view(&visit.caller, checkpoint.place()).await?,
            };
            self.views.insert(checkpoint.id(), view.clone());
            next = conversation.get(checkpoint.parent).filter(|_| matches!(view, View::Added(_)));
            views.push(view);
        }
        let mut values = Values::default();
        views.into_iter().rev().for_each(|view| values.apply(view));
        Ok(values)
    }

    pub async fn state(&mut self, id: CheckpointId) -> Result<ThreadState> {
        let conversation = self.conversation;
        let checkpoint = conversation.get(id);
        let tasks = match checkpoint {
            Some(checkpoint) => self.tasks(checkpoint).await?,
            None => Vec::new(),
        };
        let dated = checkpoint.or(conversation.checkpoints.first());
        Ok(ThreadState {
            values: self.values(id).await?,
            next: tasks.iter().map(|task| task.name.clone()).collect(),
            interrupts: tasks.iter().flat_map(|task| task.interrupts.clone()).collect(),
            tasks,
            metadata: self.metadata(id),
            created_at: dated.map_or_else(Timestamp::now, |it| it.at),
            checkpoint: CheckpointName::new(self.thread, id),
            parent_checkpoint: checkpoint.map(|it| CheckpointName::new(self.thread, it.parent)),
        })
    }

    pub fn metadata(&self, id: CheckpointId) -> Map<String, Value> {
        let checkpoint = self.conversation.get(id);
        let turn = checkpoint.and_then(|it| self.conversation.turn(it.turn).ok());
        let mut metadata = turn.map(|turn| turn.ticket.metadata.clone()).unwrap_or_default();
        let own = [
            ("source", json!(checkpoint.map_or("input", |it| it.source))),
            ("step", json!(checkpoint.map_or(-1, |it| it.depth))),
            ("thread_id", json!(self.thread)),
            ("run_id", json!(checkpoint.map(|it| it.turn))),
            ("node", json!(checkpoint.map(|it| &it.step))),
        ];
        metadata.extend(own.map(|(name, value)| (name.to_owned(), value)));
        metadata
    }

    async fn tasks(&self, checkpoint: &Checkpoint) -> Result<Vec<ThreadTask>> {
        let (run, visit) = (checkpoint.run, self.visit);
        if matches!(checkpoint.ending, Some(Ending::Paused(_) | Ending::Failed { .. })) {
            match visit.host().admit(&visit.caller, run).await {
                Err(error) if error.status == StatusCode::FORBIDDEN => return Ok(Vec::new()),
                other => other?,
            }
        }
        Ok(match &checkpoint.ending {
            // A pause that was cancelled waits for nothing.
            Some(Ending::Paused(_)) if checkpoint.is_end && !checkpoint.is_waiting() => Vec::new(),
            Some(Ending::Paused(pause)) => {
                let gates = pause.gates.iter().map(|gate| {
                    let (id, value) = (interrupt_id(run, &gate.path), visit.host().interrupt(gate));
                    let interrupts = vec![Interrupt { id, value }];
                    ThreadTask { interrupts, ..ThreadTask::new(run, &gate.path) }
                });
                gates.chain(pause.breakpoints.iter().map(|it| ThreadTask::new(run, it))).collect()
            }
            Some(Ending::Failed { path, message, .. }) => {
                vec![ThreadTask { error: Some(message.clone()), ..ThreadTask::new(run, path) }]
            }
            _ => checkpoint.next.iter().map(|step| ThreadTask::new(run, step)).collect(),
        })
    }
}
