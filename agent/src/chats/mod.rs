//! A user's chats.
//!
//! A chat is the runs that a user has under one session name, so asking writes nothing more for it,
//! and a session that the command began is a chat too. Even an administrator has only their own.

mod messages;
pub(crate) mod turns;
pub(crate) mod typed_answer;

use std::cmp::Reverse;
use std::collections::HashMap;

use askgraph_policies::Caller;
use askgraph_runtime::{RunFilter, RunId, RunRecord, RunStatus, RuntimeError};
use askgraph_semantic::text::cut;
use askgraph_store::ChatLabels;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::messages::{Message, MessagePage};
use crate::ask::{check_session, new_session};
use crate::{Agent, AgentError};

const LONGEST_TITLE: usize = 200;
const RUNS_PER_READ: u32 = 500;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Chat {
    /// The `session_id` of its questions.
    pub id: String,
    /// The one that it was given, or else its first question. An empty chat may have an empty one.
    pub title: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    pub message_count: usize,
    /// Whether a question is being answered, or waits for its turn.
    pub running: bool,
    /// Whether the last question waits for a choice or an approval.
    pub waiting: bool,
    pub last_run_id: Option<RunId>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChatPage {
    /// The one with the latest question comes first.
    pub sessions: Vec<Chat>,
    pub next_before: Option<RunId>,
}

#[derive(Serialize, Deserialize)]
struct Label {
    id: String,
    title: Option<String>,
    created_at: Timestamp,
    /// Places a chat with no runs among the others.
    position: RunId,
}

impl Agent {
    pub async fn chats(
        &self,
        caller: &Caller,
        before: Option<RunId>,
        limit: u32,
    ) -> Result<ChatPage, AgentError> {
        let limit = limit as usize;
        let labels: Vec<Label> = self.labels(caller).all().await?;
        let labels: HashMap<_, _> = labels.iter().map(|label| (&label.id, label)).collect();
        let mut positions = self.latest_runs(caller, before, limit).await?;
        for (id, label) in &labels {
            positions.entry((*id).clone()).or_insert(label.position);
        }
        let mut page: Vec<_> =
            positions.into_iter().filter(|(_, at)| before.is_none_or(|it| *at < it)).collect();
        page.sort_by_key(|(_, position)| Reverse(*position));
        let is_cut = page.len() > limit;
        page.truncate(limit);
        let mut sessions = Vec::new();
        for (id, _) in &page {
            sessions.extend(self.summary(caller, id, labels.get(id).copied()).await?);
        }
        Ok(ChatPage { sessions, next_before: page.last().filter(|_| is_cut).map(|(_, at)| *at) })
    }

    pub async fn chat(&self, caller: &Caller, id: &str) -> Result<Chat, AgentError> {
        let missing = || AgentError::NoSuch("chat", id.to_owned());
        check_session(Some(id)).map_err(|_| missing())?;
        let label = self.labels(caller).get(id).await?;
        self.summary(caller, id, label.as_ref()).await?.ok_or_else(missing)
    }

    /// A question begins a chat too. This makes one that has none yet.
    pub async fn create_chat(
        &self,
        caller: &Caller,
        id: Option<String>,
        title: Option<&str>,
    ) -> Result<Chat, AgentError> {
        check_session(id.as_deref())?;
        let (id, title) = (id.unwrap_or_else(new_session), title.map(checked_title).transpose()?);
        let _held = self.line(caller.principal(), &id).lock().await;
        match self.chat(caller, &id).await {
            Err(AgentError::NoSuch(..)) => {}
            found => return found.and(Err(AgentError::ChatExists(id))),
        }
        let label = Label { id, title, created_at: Timestamp::now(), position: RunId::generate() };
        self.label(caller, label).await
    }

    pub async fn rename_chat(
        &self,
        caller: &Caller,
        id: &str,
        title: &str,
    ) -> Result<Chat, AgentError> {
        let title = Some(checked_title(title)?);
        let _held = self.line(caller.principal(), id).lock().await;
        let Chat { id, created_at, last_run_id, .. } = self.chat(caller, id).await?;
        let position = match self.labels(caller).get::<Label>(&id).await? {
            Some(label) => label.position,
            None => last_run_id.unwrap_or_else(RunId::generate),
        };
        self.label(caller, Label { id, title, created_at, position }).await
    }

    /// Stops what is running in it, and removes its runs and uploads. The audit trail stays.
    pub async fn delete_chat(&self, caller: &Caller, id: &str) -> Result<(), AgentError> {
        let detail = json!({"runs": self.chat(caller, id).await?.message_count});
        self.audited(caller, ("chat.delete", id, detail), self.clear_chat(caller, id)).await
    }

    pub(crate) async fn clear_chat(&self, caller: &Caller, id: &str) -> Result<(), AgentError> {
        let line = self.line(caller.principal(), id);
        let _held = line.lock().await;
        self.chat(caller, id).await?;
        let runs = line.runs(None, u32::MAX).await?;
        // The newest first, so that none gets its turn meanwhile.
        for run in runs.iter().filter(|run| !run.status.has_ended()) {
            match self.store.cancel(run.id).await {
                Ok(()) | Err(RuntimeError::RunEnded { .. } | RuntimeError::RunNotFound(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        self.remove_runs(runs.iter().map(|run| run.id).collect()).await?;
        for upload in self.uploads(caller, id).await? {
            self.remove_upload(caller, id, &upload.id).await?;
        }
        self.labels(caller).remove(id).await?;
        Ok(())
    }

    /// Each chat's latest run, for every chat down to `limit` and one more below `before`.
    ///
    /// It reads from the newest run on, so a page holds even if the run `before` has been removed.
    async fn latest_runs(
        &self,
        caller: &Caller,
        before: Option<RunId>,
        limit: usize,
    ) -> Result<HashMap<String, RunId>, AgentError> {
        let principal = Some(caller.principal());
        let mut filter = RunFilter { principal, limit: RUNS_PER_READ, ..RunFilter::default() };
        let (mut latest, mut wanted) = (HashMap::new(), 0);
        while wanted <= limit {
            let runs = self.store.runs(&filter).await?;
            let Some(last) = runs.last() else { break };
            filter.before = Some(last.id);
            for RunRecord { id, thread, .. } in runs {
                let Some(thread) = thread else { continue };
                latest.entry(thread).or_insert_with(|| {
                    wanted += usize::from(before.is_none_or(|before| id < before));
                    id
                });
            }
        }
        Ok(latest)
    }

    async fn summary(
        &self,
        caller: &Caller,
        id: &str,
        label: Option<&Label>,
    ) -> Result<Option<Chat>, AgentError> {
        let mut runs = self.line(caller.principal(), id).runs(None, u32::MAX).await?;
        let (title, oldest) = (label.and_then(|it| it.title.clone()), runs.len().saturating_sub(1));
        if title.is_none() && !caller.is_admin() {
            self.close_titles(caller, &mut runs[oldest..]).await?;
        }
        let created_at = match label.map(|it| it.created_at).or(runs.last().map(|it| it.started_at))
        {
            None => self.uploads(caller, id).await?.first().map(|it| it.uploaded_at),
            known => known,
        };
        Ok(created_at.map(|created_at| Chat {
            id: id.to_owned(),
            title: title
                .or(runs.last().map(|it| cut(&it.title, LONGEST_TITLE)))
                .unwrap_or_default(),
            created_at,
            updated_at: runs.iter().map(|it| it.updated_at).max().unwrap_or(created_at),
            message_count: runs.len(),
            running: runs.iter().any(|it| it.status == RunStatus::Running),
            waiting: runs.first().is_some_and(|it| it.status == RunStatus::Paused),
            last_run_id: runs.first().map(|it| it.id),
        }))
    }

    async fn label(&self, caller: &Caller, label: Label) -> Result<Chat, AgentError> {
        self.labels(caller).put(&label.id, &label).await?;
        self.chat(caller, &label.id).await
    }

    fn labels(&self, caller: &Caller) -> ChatLabels {
        ChatLabels::new(self.database.clone(), caller.principal())
    }
}

fn checked_title(title: &str) -> Result<String, AgentError> {
    let title = title.trim();
    match (1..=LONGEST_TITLE).contains(&title.chars().count()) && !title.contains(char::is_control)
    {
        true => Ok(title.to_owned()),
        false => Err(AgentError::ChatTitle { most: LONGEST_TITLE }),
    }
}
