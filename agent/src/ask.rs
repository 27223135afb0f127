//! Starts a run for a question, or goes on with one that stopped.

use askgraph_nodes::{Env, World};
use askgraph_policies::Caller;
use askgraph_runtime::{Ending, Event, Launch, RunHandle, RunId};
use askgraph_state::GraphState;
use jiff::civil::Date;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::projects::{LOCATION, OpenProject, TEXT};
use crate::{Agent, AgentError, Progress, ProjectChoice, Reply};

/// In characters.
pub const LONGEST_QUESTION: usize = 2_000;
const LONGEST_SESSION_NAME: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Question {
    pub text: String,
    /// Follow-ups look back within one session. Without a name the question begins a new one.
    pub session: Option<String>,
    pub today: Option<Date>,
    pub caller: Caller,
    /// Give the ledger, the contract and the SQL, and run no query but the value lookups.
    pub explain_only: bool,
}

/// A run in progress. Dropping this does not stop it.
pub struct Pending {
    handle: RunHandle<GraphState>,
    session: String,
    events: Option<UnboundedReceiver<Event>>,
}

impl Agent {
    /// With `watch`, the run reports each step through [`Pending::progress`].
    pub async fn ask(
        &self,
        project: &ProjectChoice,
        question: Question,
        watch: bool,
    ) -> Result<Pending, AgentError> {
        question.check()?;
        let Question { text, session, today, caller, explain_only } = question;
        let project = self.project(project).await?;
        let session = session.unwrap_or_else(|| uuid::Uuid::now_v7().to_string());
        let (launch, events) = self.launch(&project, caller.clone(), &session, watch);
        let handle = (launch.thread(&session).principal(caller.principal()).title(text.trim()))
            .attach(TEXT, project.text.clone())
            .attach(LOCATION, project.location.clone())
            .start(GraphState { explain_only, ..GraphState::new(text.trim(), today) });
        Ok(Pending { handle, session, events })
    }

    /// Answers a run's clarification with an option's id. With none, it goes on with a run whose
    /// process died. Either way the run continues as the caller who began it.
    pub async fn resume(
        &self,
        run: RunId,
        option_id: Option<&str>,
        watch: bool,
    ) -> Result<Pending, AgentError> {
        let record = self.store.run(run).await?;
        let project = self.unchanged_project(run).await?;
        let (principal, session) =
            record.principal.zip(record.thread).ok_or(AgentError::ForeignRun(run))?;
        let (launch, events) =
            self.launch(&project, Caller::from_principal(&principal), &session, watch);
        let handle = match option_id {
            Some(option_id) => launch.resume(run, option_id).await?,
            None => launch.recover(run).await?,
        };
        Ok(Pending { handle, session, events })
    }

    fn launch(
        &self,
        open: &OpenProject,
        caller: Caller,
        session: &str,
        watch: bool,
    ) -> (Launch<GraphState, Env, World>, Option<UnboundedReceiver<Event>>) {
        let scope = caller.principal();
        let env = Env { project: open.project.clone(), caller };
        let world = World {
            sources: open.sources.clone(),
            store: self.store.clone(),
            session: session.to_owned(),
        };
        let launch = self.workflow.run(env, world).store(&self.store).scope(scope);
        match watch.then(unbounded_channel) {
            Some((sender, receiver)) => (launch.events(sender), Some(receiver)),
            None => (launch, None),
        }
    }
}

impl Question {
    fn check(&self) -> Result<(), AgentError> {
        let found = self.text.chars().count();
        let is_bad_name = |name: &String| {
            !(1..=LONGEST_SESSION_NAME).contains(&name.chars().count())
                || name.contains(char::is_control)
        };
        if self.text.trim().is_empty() {
            Err(AgentError::EmptyQuestion)
        } else if found > LONGEST_QUESTION {
            Err(AgentError::LongQuestion { found, most: LONGEST_QUESTION })
        } else if self.session.as_ref().is_some_and(is_bad_name) {
            Err(AgentError::SessionName { most: LONGEST_SESSION_NAME })
        } else if self.today.is_some_and(|today| !(1000..=9000).contains(&today.year())) {
            Err(AgentError::Today)
        } else {
            Ok(())
        }
    }
}

impl Pending {
    pub fn run_id(&self) -> RunId {
        self.handle.id()
    }

    /// The next thing that happened, once it is on disk. `None` after the last, or if unwatched.
    pub async fn progress(&mut self) -> Option<Progress> {
        self.events.as_mut()?.recv().await.map(Progress::from)
    }

    /// Waits until the run has stopped and is saved.
    pub async fn reply(self) -> Reply {
        let run_id = self.run_id();
        let reply = match self.handle.outcome().await {
            Ok(outcome) => match outcome.ending {
                Ending::Failed { node, message, .. } => Reply::broken(node, &message),
                Ending::Finished | Ending::Paused { .. } => Reply::of(outcome.state),
            },
            Err(error) => Reply::failed(&error),
        };
        Reply { run_id: Some(run_id), session_id: Some(self.session), ..reply }
    }
}
