//! Runs that evaluate the agent. They take the path of any question, but are kept in a store of
//! their own, so that they reach nobody's sessions, memory, rules or gaps.

use std::sync::Arc;

use askgraph_learning::ScratchMemory;
use askgraph_llm::Models;
use askgraph_policies::Caller;
use askgraph_runtime::{Fork, RunId, StandIn};
use askgraph_semantic::project::Project;
use askgraph_semantic::table::Row;
use askgraph_state::GraphState;
use serde_json::Value;

use crate::ask::new_session;
use crate::runs::{owner_only, step_path};
use crate::storage::Part;
use crate::{Agent, AgentError, Pending, ProjectChoice, StoredRun};

#[derive(Clone, Default)]
pub(crate) struct Rehearsal {
    pub memory: ScratchMemory,
    pub stand_in: Option<StandIn>,
}

impl Agent {
    /// The agent for one case of an evaluation. It reads what was learned, and what it is told to
    /// remember lasts as long as it does. A reference query can read anything, so it is the owner's.
    pub async fn rehearsal(
        &self,
        caller: &Caller,
        stand_in: Option<StandIn>,
    ) -> Result<Self, AgentError> {
        owner_only(caller, "evaluate")?;
        let rehearsal = Some(Rehearsal { stand_in, ..Rehearsal::default() });
        Ok(Self { rehearsal, ..self.of_rehearsals().await?.clone() })
    }

    /// Where the project's sets of cases and their reports are kept.
    pub async fn evaluation_records(
        &self,
        project: &ProjectChoice,
        caller: &Caller,
    ) -> Result<askgraph_store::Records, AgentError> {
        owner_only(caller, "evaluate")?;
        Ok(self.project(project).await?.learning.records().clone())
    }

    async fn of_rehearsals(&self) -> Result<&Self, AgentError> {
        if self.rehearsal.is_some() {
            return Ok(self);
        }
        let open = || async {
            let store = self.storage.runs(&self.home, Part::Evaluations, self.key.clone()).await?;
            let (rehearsal, rehearsals) = (Some(Rehearsal::default()), Arc::default());
            Ok::<_, AgentError>(Self { store, rehearsal, rehearsals, ..self.clone() })
        };
        self.rehearsals.get_or_try_init(open).await
    }

    /// The agent that holds an evaluation's run, where the owner names one.
    pub(crate) async fn holder(&self, reader: &Caller, id: RunId) -> Result<&Self, AgentError> {
        if reader.is_admin()
            && self.rehearsal.is_none()
            && self.storage.may_have(&self.home, Part::Evaluations)
            && self.store.run(id).await.is_err()
        {
            let rehearsals = self.of_rehearsals().await?;
            if rehearsals.store.run(id).await.is_ok() {
                return Ok(rehearsals);
            }
        }
        Ok(self)
    }

    fn in_rehearsal(&self) -> Result<(), AgentError> {
        self.rehearsal.as_ref().map(drop).ok_or(AgentError::NoRehearsal)
    }

    pub async fn project_of(&self, project: &ProjectChoice) -> Result<Arc<Project>, AgentError> {
        self.in_rehearsal()?;
        Ok(self.project(project).await?.project.clone())
    }

    /// With no password in it.
    pub async fn text_of(&self, project: &ProjectChoice) -> Result<String, AgentError> {
        self.in_rehearsal()?;
        Ok(String::from_utf8_lossy(self.project(project).await?.text.bytes()).into_owned())
    }

    /// Those of one of the project's agents.
    pub async fn models(
        &self,
        project: &ProjectChoice,
        agent: Option<&str>,
    ) -> Result<Result<Models, String>, AgentError> {
        self.in_rehearsal()?;
        let open = self.project(project).await?;
        let agent = open.project.agent(agent).map_err(AgentError::UnknownAgent)?;
        Ok(open.models[&agent.name].clone())
    }

    /// Runs an evaluator's query, in the source's own SQL. The project's first source is the default.
    pub async fn reference(
        &self,
        project: &ProjectChoice,
        source: Option<&str>,
        sql: &str,
    ) -> Result<Vec<Row>, AgentError> {
        self.in_rehearsal()?;
        let open = self.project(project).await?;
        let first = open.project.sources.keys().next().map_or("", String::as_str);
        Ok(open.sources.open(source.unwrap_or(first))?.reference(sql).await?)
    }
}

impl StoredRun<'_> {
    /// The state after a step, or else the latest.
    pub async fn typed_state(&self, step: Option<&str>) -> Result<GraphState, AgentError> {
        Ok(match step {
            Some(step) => self.store.state_after(self.record.id, &step_path(step)?).await?,
            None => self.store.state(self.record.id).await?,
        })
    }

    /// Goes on from a step as if it had left the state so, to see whether the rest is sound.
    /// Any field may be patched, so only an evaluation's run allows it.
    pub async fn fork_with_output(&self, step: &str, patch: Value) -> Result<Pending, AgentError> {
        self.agent.in_rehearsal()?;
        let (project, session) = (self.unchanged_project().await?, new_session());
        let fork = Fork::after(self.record.id, step_path(step)?).edit(patch);
        let launch = self.launch(&project, &session).await?.thread(&session);
        let fork = fork.reusing(|kind| matches!(kind, "clock" | "session"));
        Ok(Pending::new(launch.fork(fork).await?, session, false))
    }
}
