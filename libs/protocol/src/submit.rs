//! Takes a request for a run: makes room in the thread, and turns the request into a host's order.

use std::pin::pin;
use std::time::Duration;

use askgraph_runtime::{Ending, EventKind, RunId, RunStatus, StepPath};
use axum::http::StatusCode;
use futures_util::future::select;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::conversation::{Checkpoint, Conversation, Turn};
use crate::error::{Error, Result};
use crate::host::{Action, Assistant, Host, Key, Order};
use crate::once::Ids;
use crate::request::{IfMissing, RunRequest, Strategy};
use crate::service::Visit;
use crate::snapshot::interrupt_id;
use crate::thread::Thread;
use crate::ticket::{CheckpointId, Stage, Ticket};

/// How often a queued run, and whoever waits for it, looks whether its turn has come.
const QUEUE_POLL: Duration = Duration::from_millis(100);
const QUEUE_LEASE: SignedDuration = SignedDuration::from_secs(60);
const MOST_QUEUED: usize = 64;
const MOST_EARLIER: usize = 16;
const LONGEST_MESSAGE_ID: usize = 200;

/// A change of state, made as a fork.
pub(crate) struct Edit {
    pub checkpoint: Option<CheckpointId>,
    pub as_node: Option<String>,
    pub patch: Map<String, Value>,
}

/// Spawns `work`, so that a client who goes away cannot leave it half done.
async fn detached<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work)
        .await
        .map_err(|cause| Error::new(StatusCode::INTERNAL_SERVER_ERROR, cause))?
}

impl<H: Host> Visit<H> {
    /// With no thread, the run gets one of its own.
    pub async fn submit(&self, thread: Option<String>, request: RunRequest) -> Result<Ids> {
        request.check()?;
        let (visit, assistant) = (self.clone(), self.assistant(&request.assistant_id).await?);
        detached(async move {
            let key = request.key.clone();
            visit.once(key.as_ref(), visit.submit_anew(thread, assistant, request)).await
        })
        .await
    }

    async fn submit_anew(
        &self,
        thread: Option<String>,
        assistant: Assistant,
        request: RunRequest,
    ) -> Result<Ids> {
        let is_stateless = thread.is_none();
        let id = Thread::new(thread)?.id;
        let _door = self.enter(&id).await;
        if !is_stateless {
            self.file_under(&id, &assistant, &request).await?;
        }
        let ticket = self.admit(&id, assistant.name, request).await?;
        Ok((id, ticket))
    }

    /// Returns the run that the edit began.
    pub async fn edit(&self, thread: String, edit: Edit, key: Option<Key>) -> Result<Ids> {
        if !self.host().may_edit(&self.caller) {
            return Err(Error::new(StatusCode::FORBIDDEN, "Only an administrator may edit state."));
        }
        let visit = self.clone();
        detached(async move {
            let request = RunRequest::default().under(key);
            visit.once(request.key.as_ref(), visit.edit_anew(thread, edit, &request)).await
        })
        .await
    }

    async fn edit_anew(&self, thread: String, edit: Edit, request: &RunRequest) -> Result<Ids> {
        let _door = self.enter(&thread).await;
        let conversation = self.conversation(&thread).await?;
        if conversation.turns.iter().any(Turn::is_active) {
            return Err(busy());
        }
        let at = conversation.get(conversation.named(edit.checkpoint)?);
        let at = at.ok_or(Error::conflict("There is no state to edit before the first run."))?;
        let step = match edit.as_node {
            Some(node) => self.step_of(at, &node).await?,
            None => at.step.clone(),
        };
        let assistant = conversation.turn(at.turn)?.ticket.assistant.clone();
        let mut ticket = Ticket { is_edit: true, ..Ticket::new(assistant, request) };
        let action = Action::Fork { run: at.run, step, edit: Some(edit.patch) };
        let run = self.order(&thread, &ticket, request, action).await?;
        ticket.stage = Stage::Begun { run, after: 0 };
        self.threads().save_ticket(&thread, &ticket).await?;
        Ok((thread, ticket.id))
    }

    /// Stops a queued or running run. The caller has [entered](Self::enter) the thread.
    pub async fn stop(&self, thread: &str, turn: &Turn, rolls_back: bool) -> Result<()> {
        let threads = self.threads();
        let saved = threads.ticket(thread, turn.ticket.id).await?;
        match (&turn.ticket.stage, saved) {
            (Stage::Begun { run, .. }, saved) => {
                match self.host().cancel(&self.caller, *run).await {
                    // It has ended by itself just now.
                    Err(error) if error.status == StatusCode::CONFLICT => {}
                    other => other?,
                }
                if rolls_back {
                    let ticket = saved.unwrap_or_else(|| turn.ticket.clone());
                    threads.save_ticket(thread, &Ticket { is_rolled_back: true, ..ticket }).await?;
                }
                Ok(())
            }
            _ if rolls_back => threads.drop_ticket(thread, turn.ticket.id).await,
            _ => {
                let cancelled = Ticket { stage: Stage::Cancelled, ..turn.ticket.clone() };
                threads.save_ticket(thread, &cancelled).await
            }
        }
    }

    /// Waits until the run has left the queue.
    pub async fn begun(&self, thread: &str, run: Uuid) -> Result<Conversation> {
        while self.threads().ticket(thread, run).await?.is_some_and(|ticket| ticket.is_queued()) {
            tokio::time::sleep(QUEUE_POLL).await;
        }
        loop {
            let conversation = self.read(thread).await?;
            let turn = conversation.turn(run)?;
            let Some((ahead, own)) = turn.behind.zip(turn.running()) else {
                return Ok(conversation);
            };
            let ahead = pin!(self.next_ending(ahead.0, ahead.1));
            let own = pin!(self.next_ending(own.0, own.1));
            if select(ahead, own).await.factor_first().0.is_none() {
                tokio::time::sleep(QUEUE_POLL).await;
            }
        }
    }

    /// Waits until the run has stopped.
    pub async fn stopped(&self, thread: &str, run: Uuid) -> Result<Conversation> {
        // Waiting first spares most requests one reading of the thread.
        let ticket = self.threads().ticket(thread, run).await?;
        if let Some(Stage::Begun { run, after }) = ticket.map(|it| it.stage) {
            self.next_ending(run, after).await;
        }
        let conversation = self.begun(thread, run).await?;
        let Some((run, after)) = conversation.turn(run)?.running() else { return Ok(conversation) };
        self.next_ending(run, after).await;
        self.read(thread).await
    }

    /// A run whose events cannot be read has no ending, and its record says why.
    async fn next_ending(&self, run: RunId, after: u64) -> Option<(u64, Ending)> {
        let mut events = self.host().store().events(run, after);
        loop {
            let event = events.next().await.ok()??;
            if let EventKind::RunStopped { ending } = event.kind {
                return Some((event.seq, ending));
            }
        }
    }

    async fn file_under(
        &self,
        id: &str,
        assistant: &Assistant,
        request: &RunRequest,
    ) -> Result<()> {
        let mut thread = match (self.find_thread(id).await?, request.if_not_exists) {
            (Some(thread), _) => thread,
            (None, Some(IfMissing::Create)) => Thread::new(Some(id.to_owned()))?,
            (None, _) => return Err(Error::not_found("thread", id)),
        };
        let keys = assistant.metadata();
        if keys.iter().all(|(key, value)| thread.metadata.get(key) == Some(value)) {
            return Ok(());
        }
        thread.metadata.extend(keys);
        self.host().save_thread(&self.caller, &thread).await
    }

    async fn admit(&self, thread: &str, assistant: String, request: RunRequest) -> Result<Uuid> {
        let mut ticket = Ticket {
            metadata: request.metadata.clone().unwrap_or_default(),
            strategy: request.multitask_strategy.unwrap_or_default(),
            modes: request.modes(),
            shows_subgraphs: request.stream_subgraphs == Some(true),
            message_id: message_id(&request)?,
            ..Ticket::new(assistant, &request)
        };
        let mut conversation = self.read(thread).await?;
        conversation.named(request.checkpoint()?)?;
        let active: Vec<_> = conversation.turns.iter().filter(|turn| turn.is_active()).collect();
        match ticket.strategy {
            _ if active.is_empty() => {}
            // An answer that waited would land on a question that its sender has not seen.
            _ if request.command.is_some() => return Err(busy()),
            Strategy::Reject => return Err(busy()),
            Strategy::Enqueue if active.len() > MOST_QUEUED => {
                let detail = format!("A thread may have {MOST_QUEUED} runs waiting.");
                return Err(Error::new(StatusCode::TOO_MANY_REQUESTS, detail));
            }
            // Only an input can wait in the host's queue, and any other wait could be lost.
            Strategy::Enqueue if self.host().keeps_a_queue() => {
                if request.input().is_none() {
                    return Err(busy());
                }
            }
            Strategy::Enqueue => {
                ticket.stage = Stage::Queued { until: Timestamp::now() + QUEUE_LEASE };
                self.threads().save_ticket(thread, &ticket).await?;
                tokio::spawn(self.clone().queue(thread.to_owned(), ticket.id, request));
                return Ok(ticket.id);
            }
            Strategy::Interrupt | Strategy::Rollback => {
                for turn in active.into_iter().rev() {
                    self.stop(thread, turn, ticket.strategy == Strategy::Rollback).await?;
                }
                conversation = self.read(thread).await?;
            }
        }
        self.begin(thread, &conversation, ticket, &request).await
    }

    async fn queue(self, thread: String, ticket: Uuid, request: RunRequest) {
        loop {
            tokio::time::sleep(QUEUE_POLL).await;
            match self.try_turn(&thread, ticket, &request).await {
                Ok(false) => {}
                Ok(true) => return,
                Err(error) => return tracing::warn!(%ticket, %error, "a queued run was dropped"),
            }
        }
    }

    /// Whether the ticket has left the queue.
    async fn try_turn(&self, thread: &str, id: Uuid, request: &RunRequest) -> Result<bool> {
        let (_door, threads) = (self.enter(thread).await, self.threads());
        let mut queue = threads.tickets(thread).await?;
        queue.retain(Ticket::is_queued);
        let Some(place) = queue.iter().position(|it| it.id == id) else { return Ok(true) };
        let mut ticket = queue.swap_remove(place);
        let latest = threads.runs(thread, 1).await?;
        if place > 0 || latest.iter().any(|run| run.status == RunStatus::Running) {
            let now = Timestamp::now();
            if matches!(ticket.stage, Stage::Queued { until } if until < now + QUEUE_LEASE / 2) {
                ticket.stage = Stage::Queued { until: now + QUEUE_LEASE };
                threads.save_ticket(thread, &ticket).await?;
            }
            return Ok(false);
        }
        let conversation = self.read(thread).await?;
        let stage = match self.begin(thread, &conversation, ticket.clone(), request).await {
            Ok(begun) if begun == id => return Ok(true),
            Ok(_) => Stage::Idle,
            Err(error) => Stage::Refused(error.detail),
        };
        threads.save_ticket(thread, &Ticket { stage, ..ticket }).await.map(|()| true)
    }

    async fn begin(
        &self,
        thread: &str,
        conversation: &Conversation,
        mut ticket: Ticket,
        request: &RunRequest,
    ) -> Result<Uuid> {
        let id = conversation.named(request.checkpoint()?)?;
        let (at, is_head) = (conversation.get(id), id == conversation.head());
        let answer = request.command.as_ref().and_then(|command| command.resume.as_ref());
        // The thread's head moves on while a run waits, and the run follows wherever it ends.
        let follows_head =
            request.checkpoint()?.is_none() && conversation.turns.iter().any(|it| it.is_running);
        ticket.parent = Some(id).filter(|_| !follows_head);
        let action = match (request.input(), answer, at) {
            (Some(input), ..) => {
                let mut earlier: Vec<_> = conversation.lineage(id).map(|it| it.run).collect();
                earlier.dedup();
                earlier.truncate(MOST_EARLIER);
                let after =
                    at.map(|it| (it.run, (!it.is_end && !follows_head).then(|| it.step.clone())));
                let input = self.without_known(input.clone(), thread, conversation, id).await?;
                Some(Action::Start { input, after, earlier })
            }
            (None, Some(answer), Some(at)) if at.ending.iter().any(|it| !it.gates().is_empty()) => {
                let answers = answers(answer, at)?;
                if is_head && at.is_waiting() {
                    Some(Action::Resume { run: at.run, answers })
                } else if request.checkpoint()?.is_some() {
                    return self.answer_again(thread, at, ticket, request, answers).await;
                } else {
                    return Err(not_waiting());
                }
            }
            (None, Some(_), _) => return Err(not_waiting()),
            (None, None, None) => return Err(Error::invalid("The first run needs an `input`.")),
            (None, None, Some(at)) => going_on(at, is_head),
        };
        ticket.stage = match action {
            None => Stage::Idle,
            Some(action) => {
                ticket.is_repeat = matches!(action, Action::Fork { .. })
                    && at.is_some_and(|it| it.ending.is_none());
                let run = self.order(thread, &ticket, request, action).await?;
                match at.filter(|it| it.run == run) {
                    // It asked back just now, and the host took the input for the answer.
                    Some(_) if follows_head => {
                        let latest = self.read(thread).await?.turns.pop();
                        return Ok(latest.ok_or_else(busy)?.ticket.id);
                    }
                    // A recovered run goes on as the one that was cut off.
                    Some(at) if !at.is_end => return Ok(at.turn),
                    // The host took the input for an answer, and is asking again.
                    Some(at) if self.is_still_at(at).await? => Stage::Idle,
                    at => Stage::Begun { run, after: at.map_or(0, |it| it.stopped_at) },
                }
            }
        };
        self.threads().save_ticket(thread, &ticket).await?;
        Ok(ticket.id)
    }

    async fn is_still_at(&self, stop: &Checkpoint) -> Result<bool> {
        Ok(self.host().store().events(stop.run, stop.stopped_at).next().await?.is_none())
    }

    /// Another answer to a gate of the past: a fork asks again, and is answered.
    async fn answer_again(
        &self,
        thread: &str,
        at: &Checkpoint,
        mut ticket: Ticket,
        request: &RunRequest,
        answers: Vec<(StepPath, Value)>,
    ) -> Result<Uuid> {
        let fork = Action::Fork { run: at.run, step: at.step.clone(), edit: None };
        let run = self.order(thread, &ticket, request, fork).await?;
        let conversation = self.read(thread).await?;
        let kept = conversation.checkpoints.iter().find(|it| it.run == run).map_or(0, |it| it.seq);
        let (after, _) = self.next_ending(run, kept).await.ok_or_else(not_waiting)?;
        // The key has been spent on the fork.
        let request = request.clone().under(None);
        self.order(thread, &ticket, &request, Action::Resume { run, answers }).await?;
        ticket.stage = Stage::Begun { run, after };
        self.threads().save_ticket(thread, &ticket).await?;
        Ok(ticket.id)
    }

    /// Returns once the run is on disk.
    async fn order(
        &self,
        thread: &str,
        ticket: &Ticket,
        request: &RunRequest,
        action: Action,
    ) -> Result<RunId> {
        let (break_before, break_after) = request.breakpoints();
        let (assistant, thread) = (ticket.assistant.clone(), thread.to_owned());
        let (context, key) = (request.context(), request.key.clone());
        let order = Order { assistant, thread, action, context, break_before, break_after, key };
        let run = self.host().begin(&self.caller, order).await?;
        self.host().store().events(run, 0).next().await?;
        Ok(run)
    }

    /// Some clients send the whole conversation with each new message.
    async fn without_known(
        &self,
        mut input: Value,
        thread: &str,
        conversation: &Conversation,
        at: CheckpointId,
    ) -> Result<Value> {
        if let Some(Value::Array(messages)) = input.get_mut("messages")
            && messages.len() > 1
        {
            let values = self.reader(thread, conversation).values(at).await?;
            let known: Vec<_> =
                values.messages().iter().filter_map(|it| it.envelope().id).collect();
            let newest = messages.pop();
            messages.retain(|message| !known.iter().any(|id| message["id"] == **id));
            messages.extend(newest);
        }
        Ok(input)
    }

    /// The latest step of a node, up to a checkpoint.
    async fn step_of(&self, at: &Checkpoint, node: &str) -> Result<StepPath> {
        let events = self.host().store().saved_events(at.run).await?;
        let steps = events.into_iter().filter_map(|event| match event.kind {
            EventKind::StepFinished { path, .. } if event.seq <= at.seq => Some(path),
            _ => None,
        });
        let mut steps = [StepPath::start()].into_iter().chain(steps);
        steps.rfind(|step| step.qualified_node() == node).ok_or_else(|| {
            Error::invalid(format!(
                "`as_node` must have run by that checkpoint, and `{node}` has not. An edit follows \
                 a step, and cannot stand in for one."
            ))
        })
    }
}

impl Ticket {
    fn new(assistant: String, request: &RunRequest) -> Self {
        let key = request.key.as_ref().map(Key::mark);
        Self { id: Uuid::now_v7(), assistant, created_at: Timestamp::now(), key, ..Self::default() }
    }
}

/// What a run with no input does from a checkpoint, if anything is left to do there.
fn going_on(at: &Checkpoint, is_head: bool) -> Option<Action> {
    let fork = Action::Fork { run: at.run, step: at.step.clone(), edit: None };
    match (&at.ending, at.status) {
        (Some(Ending::Finished), _) => None,
        _ if !is_head => Some(fork),
        (Some(Ending::Paused(pause)), RunStatus::Paused) if pause.breakpoints.is_empty() => None,
        (_, RunStatus::Cancelled) => Some(fork),
        _ => Some(Action::Continue(at.run)),
    }
}

fn answers(resume: &Value, at: &Checkpoint) -> Result<Vec<(StepPath, Value)>> {
    let gates = at.ending.as_ref().map_or(&[][..], Ending::gates);
    let is_id = |key: &String| key.len() == 32 && key.bytes().all(|it| it.is_ascii_hexdigit());
    match (resume.as_object().filter(|it| !it.is_empty() && it.keys().all(is_id)), gates) {
        (Some(by_id), _) => (by_id.iter())
            .map(|(id, answer)| {
                let gate = gates.iter().find(|gate| interrupt_id(at.run, &gate.path) == *id);
                let unknown = || Error::conflict(format!("No interrupt `{id}` is waiting."));
                Ok((gate.ok_or_else(unknown)?.path.clone(), answer.clone()))
            })
            .collect(),
        (None, [gate]) => Ok(vec![(gate.path.clone(), resume.clone())]),
        (None, _) => {
            Err(Error::invalid("Several interrupts are waiting: answer them by their ids."))
        }
    }
}

fn message_id(request: &RunRequest) -> Result<Option<String>> {
    let newest = request.input().and_then(|input| input["messages"].as_array()?.last());
    match newest.and_then(|message| message["id"].as_str()) {
        Some(id) if id.len() > LONGEST_MESSAGE_ID => {
            Err(Error::invalid(format!("A message's id has at most {LONGEST_MESSAGE_ID} bytes.")))
        }
        id => Ok(id.map(str::to_owned)),
    }
}

fn busy() -> Error {
    Error::conflict("The thread is busy with another run. Wait for it, or cancel it.")
}

fn not_waiting() -> Error {
    Error::conflict("The thread is not waiting for an answer.")
}
