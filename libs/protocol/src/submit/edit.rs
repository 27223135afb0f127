//! A change of state by hand, which becomes a fork.

use askgraph_runtime::{EventKind, StepPath};
use axum::http::StatusCode;
use serde_json::{Map, Value};

use super::{busy, detached};
use crate::conversation::{Checkpoint, Turn};
use crate::error::{Error, Result};
use crate::host::{Action, Host, Key};
use crate::once::Ids;
use crate::request::RunRequest;
use crate::service::Visit;
use crate::ticket::{CheckpointId, Stage, Ticket};

pub(crate) struct Edit {
    pub checkpoint: Option<CheckpointId>,
    pub as_node: Option<String>,
    pub patch: Map<String, Value>,
}

impl<H: Host> Visit<H> {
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
