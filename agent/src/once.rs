//! Makes a request safe to send again.
//!
//! Before it starts or resumes a run, a request notes that run under its key. A repeat reads from
//! the run itself whether that came to pass, so a crash at any point neither loses nor doubles it.

use std::sync::Arc;

use askgraph_policies::Caller;
use askgraph_runtime::{RunId, RunRecord, RunStatus, RuntimeError};
use askgraph_store::IdempotencyKey;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::chats::turns::until_saved;
use crate::{Agent, AgentError, Pending};

const LONGEST_KEY: usize = 255;

pub(crate) struct Ticket {
    key: IdempotencyKey,
    request: String,
}

#[derive(Serialize, Deserialize)]
struct Claim {
    request: String,
    run: RunId,
    /// When the run that is to be resumed last changed. `None` for a new run.
    stopped_at: Option<Timestamp>,
}

impl Agent {
    /// Lets `begin` ask, resume or fork with the agent that it is given, unless the caller has
    /// already done so under `key`. Then they get that run. `request` stands for all that they sent.
    pub async fn once<F>(
        &self,
        caller: &Caller,
        key: &str,
        request: String,
        begin: impl FnOnce(Self) -> F,
    ) -> Result<Pending, AgentError>
    where
        F: Future<Output = Result<Pending, AgentError>>,
    {
        let ticket = Arc::new(self.ticket_for(caller, key, request)?);
        let _held = self.key_locks.lock(&caller.principal(), key).await;
        if let Some(pending) = self.begun(caller, &ticket).await? {
            return Ok(pending);
        }
        let outcome = begin(Self { ticket: Some(ticket.clone()), ..self.clone() }).await;
        match &outcome {
            Ok(pending) if !pending.is_new() => return outcome,
            Ok(pending) => until_saved(&self.store, pending.run_id()).await,
            Err(_) => {}
        }
        // Another process may have had the same request, and only one of the two has the run.
        self.begun(caller, &ticket).await?.map_or(outcome, Ok)
    }

    /// The run that [`once`](Self::once) would give again, if there is one.
    pub async fn begun_under(
        &self,
        caller: &Caller,
        key: &str,
        request: String,
    ) -> Result<Option<Pending>, AgentError> {
        self.begun(caller, &self.ticket_for(caller, key, request)?).await
    }

    fn ticket_for(
        &self,
        caller: &Caller,
        key: &str,
        request: String,
    ) -> Result<Ticket, AgentError> {
        if !(1..=LONGEST_KEY).contains(&key.len()) {
            return Err(AgentError::IdempotencyKey { most: LONGEST_KEY });
        }
        let (database, now) = (self.database.clone(), Timestamp::now());
        Ok(Ticket { key: IdempotencyKey::new(database, &caller.principal(), key, now), request })
    }

    async fn begun(&self, caller: &Caller, ticket: &Ticket) -> Result<Option<Pending>, AgentError> {
        let Some(claim) = ticket.key.claimed().await? else { return Ok(None) };
        let Claim { run, stopped_at, .. } = ticket.same_request(claim)?;
        let run = match self.run(caller, run).await {
            Err(AgentError::Runtime(RuntimeError::RunNotFound(_))) => return Ok(None),
            run => run?,
        };
        if stopped_at == Some(run.record.updated_at) {
            return Ok(None);
        }
        if run.record.status == RunStatus::Interrupted {
            // If this fails, someone else has the run, or its reply says what is wrong.
            drop(run.resume(None, false).await);
        }
        if run.record.status == RunStatus::Running {
            // The first request may have got no further than saving it.
            self.store.dispatch(&run.record).await?;
        }
        Ok(Some(run.join()))
    }

    /// The id for a run that is about to start, where the request has a key.
    pub(crate) async fn claimed_run(&self) -> Result<Option<RunId>, AgentError> {
        let Some(ticket) = &self.ticket else { return Ok(None) };
        ticket.claim(RunId::generate(), None).await.map(Some)
    }

    pub(crate) async fn note_resuming(&self, run: &RunRecord) -> Result<(), AgentError> {
        let Some(ticket) = &self.ticket else { return Ok(()) };
        ticket.claim(run.id, Some(run.updated_at)).await.map(drop)
    }
}

impl Ticket {
    async fn claim(&self, run: RunId, stopped_at: Option<Timestamp>) -> Result<RunId, AgentError> {
        let claim = Claim { request: self.request.clone(), run, stopped_at };
        let claim = self.same_request(self.key.claim(claim).await?)?;
        if claim.stopped_at == stopped_at { Ok(claim.run) } else { Err(AgentError::KeyReused) }
    }

    fn same_request(&self, claim: Claim) -> Result<Claim, AgentError> {
        if claim.request == self.request { Ok(claim) } else { Err(AgentError::KeyReused) }
    }
}
