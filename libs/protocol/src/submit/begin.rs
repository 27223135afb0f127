//! Turns a request whose turn has come into a host's order.

use askgraph_runtime::{Ending, RunId, RunStatus, StepPath};
use serde_json::Value;
use uuid::Uuid;

use super::busy;
use crate::conversation::{Checkpoint, Conversation};
use crate::error::{Error, Result};
use crate::host::{Action, Host, Order};
use crate::request::RunRequest;
use crate::service::Visit;
use crate::snapshot::interrupt_id;
use crate::ticket::{CheckpointId, Stage, Ticket};

const MOST_EARLIER: usize = 16;

impl<H: Host> Visit<H> {
    pub(super) async fn begin(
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
    pub(super) async fn order(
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

fn not_waiting() -> Error {
    Error::conflict("The thread is not waiting for an answer.")
}
