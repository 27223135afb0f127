//! Takes a request for a run, and makes room for it in the thread.

mod begin;
mod edit;
mod queue;
mod waiting;

use axum::http::StatusCode;
use jiff::Timestamp;
use uuid::Uuid;

pub(crate) use self::edit::Edit;
use crate::conversation::Turn;
use crate::error::{Error, Result};
use crate::host::{Assistant, Host, Key};
use crate::once::Ids;
use crate::request::{IfMissing, RunRequest, Strategy};
use crate::service::Visit;
use crate::thread::Thread;
use crate::ticket::{Stage, Ticket};

const MOST_QUEUED: usize = 64;
const LONGEST_MESSAGE_ID: usize = 200;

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
        let ticket = Ticket {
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
            Strategy::Enqueue => return self.enqueue(thread, ticket, request).await,
            Strategy::Interrupt | Strategy::Rollback => {
                for turn in active.into_iter().rev() {
                    self.stop(thread, turn, ticket.strategy == Strategy::Rollback).await?;
                }
                conversation = self.read(thread).await?;
            }
        }
        self.begin(thread, &conversation, ticket, &request).await
    }
}

impl Ticket {
    fn new(assistant: String, request: &RunRequest) -> Self {
        let key = request.key.as_ref().map(Key::mark);
        Self { id: Uuid::now_v7(), assistant, created_at: Timestamp::now(), key, ..Self::default() }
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
