//! A chat's questions, each with its reply.

use askgraph_policies::Caller;
use askgraph_runtime::{Ending, RunId, RunRecord, RunStatus, RuntimeError};
use askgraph_state::GraphState;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Agent, AgentError, CLOSED_TITLE, Reply, Thumb};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Message {
    pub run_id: RunId,
    pub question: String,
    #[schemars(with = "String")]
    pub asked_at: Timestamp,
    pub status: RunStatus,
    /// It is being answered, or waits for its turn. Follow it at `/api/runs/{run_id}/stream`.
    pub running: bool,
    /// The reply asked back, and can no longer be answered.
    pub superseded: bool,
    /// `None` until the run has stopped.
    pub reply: Option<Reply>,
    /// Your feedback on it.
    pub thumb: Option<Thumb>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MessagePage {
    /// The latest ones, in the order in which they were asked.
    pub messages: Vec<Message>,
    /// Whether any question of the chat is running, on this page or not.
    pub running: bool,
    pub next_before: Option<RunId>,
}

impl Agent {
    pub async fn messages(
        &self,
        caller: &Caller,
        chat: &str,
        before: Option<RunId>,
        limit: u32,
    ) -> Result<MessagePage, AgentError> {
        self.chat(caller, chat).await?;
        let mut runs = self.line(caller.principal(), chat).runs(None, u32::MAX).await?;
        let running = runs.iter().any(|run| run.status == RunStatus::Running);
        if let Some(before) = before {
            let skipped = runs.iter().position(|run| run.id == before).map(|at| at + 1);
            runs.drain(..skipped.unwrap_or_else(|| runs.partition_point(|run| run.id > before)));
        }
        let is_cut = runs.len() > limit as usize;
        runs.truncate(limit as usize);
        let next_before = runs.last().filter(|_| is_cut).map(|run| run.id);
        let mut messages = Vec::new();
        for run in runs.into_iter().rev() {
            match self.message(caller, run.id).await {
                Ok(message) => messages.push(message),
                Err(AgentError::Runtime(RuntimeError::RunNotFound(_))) => {}
                // One run that is closed or damaged does not take the chat with it.
                Err(error) => {
                    let reply = Reply::from(error).of_run(&run);
                    let title =
                        if caller.is_admin() { run.title.clone() } else { CLOSED_TITLE.into() };
                    messages.push(Message::new(RunRecord { title, ..run }, Some(reply)));
                }
            }
        }
        Ok(MessagePage { messages, running, next_before })
    }

    async fn message(&self, caller: &Caller, id: RunId) -> Result<Message, AgentError> {
        let run = self.run(caller, id).await?;
        let thumb = run.thumb().await?;
        if run.record.status == RunStatus::Cancelled {
            let state: GraphState = run.store.state(id).await?;
            if state.clarification.is_some() && state.response.is_none() {
                let asked = Reply::ended(Ending::Paused(Default::default()), state);
                let reply = Reply { options: Vec::new(), ..asked.of_run(&run.record) };
                return Ok(Message {
                    superseded: true,
                    thumb,
                    ..Message::new(run.record, Some(reply))
                });
            }
        }
        let reply = match run.record.status.has_stopped() {
            true => Reply::stored(&run.store, &run.record).await?,
            false => None,
        };
        Ok(Message { thumb, ..Message::new(run.record, reply) })
    }
}

impl Message {
    fn new(run: RunRecord, reply: Option<Reply>) -> Self {
        let RunRecord { id: run_id, title: question, started_at: asked_at, status, .. } = run;
        let running = status == RunStatus::Running;
        Self { run_id, question, asked_at, status, running, superseded: false, reply, thumb: None }
    }
}
