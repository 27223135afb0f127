//! A run that a caller waits for.

use askgraph_runtime::{EventStream, RunHandle, RunId, RunRecord, RuntimeError, Store};
use askgraph_state::GraphState;

use crate::chats::turns::until_stopped;
use crate::{AgentError, Progress, Reply, StoredRun};

/// A run in progress. Dropping this does not stop it.
pub struct Pending {
    pub(crate) source: Source,
    session: Option<String>,
    events: Option<EventStream>,
    is_new: bool,
}

pub(crate) enum Source {
    Own(RunHandle<GraphState>),
    /// Another request set it going, perhaps in another process, and it may have stopped since.
    Joined(Store, Box<RunRecord>),
}

impl StoredRun<'_> {
    /// Waits for the run wherever it is. Its progress begins with its first event.
    pub fn join(&self) -> Pending {
        Pending {
            source: Source::Joined(self.store.clone(), Box::new(self.record.clone())),
            session: self.record.thread.clone(),
            events: Some(self.store.events(self.record.id, 0)),
            is_new: false,
        }
    }
}

impl Pending {
    pub(crate) fn new(handle: RunHandle<GraphState>, session: String, watch: bool) -> Self {
        let events = watch.then(|| handle.events().ok()).flatten();
        Self { source: Source::Own(handle), session: Some(session), events, is_new: true }
    }

    pub(crate) fn resumed(self) -> Self {
        Self { is_new: false, ..self }
    }

    /// Whether the request made this run. A typed answer goes on with the run that asked.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    pub fn run_id(&self) -> RunId {
        match &self.source {
            Source::Own(handle) => handle.id(),
            Source::Joined(_, record) => record.id,
        }
    }

    pub fn session_id(&self) -> Option<&str> {
        self.session.as_deref()
    }

    /// The next thing that happened, once it is on disk. `None` after the last, or if unwatched.
    pub async fn progress(&mut self) -> Option<Progress> {
        // Whatever keeps the events from being read is in the reply, if it harmed the run.
        Progress::next(self.events.as_mut()?).await.ok()?
    }

    /// Waits until the run has stopped and is saved.
    pub async fn reply(self) -> Reply {
        self.reply_seeing(|_| {}).await
    }

    /// The same, with a look at the last state.
    pub async fn reply_seeing(self, look: impl FnOnce(&GraphState)) -> Reply {
        let run = self.run_id();
        let end = match self.source {
            Source::Own(handle) => handle.outcome().await.map(|it| (it.ending, it.state)),
            Source::Joined(store, _) => {
                until_stopped(&store, run).await;
                let stored = async {
                    let ending = store.ending(run).await?.ok_or(RuntimeError::Interrupted(run))?;
                    Ok((ending, store.state(run).await?))
                };
                stored.await
            }
        };
        let reply = match end {
            Ok((ending, state)) => {
                look(&state);
                Reply::ended(ending, state)
            }
            Err(error) => AgentError::from(error).into(),
        };
        Reply { run_id: Some(run), session_id: self.session, ..reply }
    }
}
