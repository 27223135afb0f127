//! The agents of a project: which ones a caller may use, and the project as each of them has it.

use std::collections::HashMap;
use std::sync::Arc;

use askgraph_policies::Caller;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{AgentSettings, Project};
use parking_lot::Mutex;
use serde::Serialize;

use crate::projects::OpenProject;
use crate::{Agent, AgentError, ProjectChoice};

/// What a user may know of an agent.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct AgentCard {
    pub id: String,
    /// The id, where the project gives no title.
    pub title: String,
    pub description: Option<String>,
    /// It answers this caller where no agent is named.
    pub is_default: bool,
    pub has_a_model: bool,
}

/// By the agent's name. Each is made when it is first needed.
#[derive(Default)]
pub(crate) struct Views(Mutex<HashMap<String, Arc<Project>>>);

impl Agent {
    /// The agents that the caller may use, with their default first.
    pub async fn agents(
        &self,
        project: &ProjectChoice,
        caller: &Caller,
    ) -> Result<Vec<AgentCard>, AgentError> {
        let open = self.project(project).await?;
        open.scope(caller, Language::default())?;
        Ok(open.cards(caller))
    }
}

impl OpenProject {
    pub(crate) fn cards(&self, caller: &Caller) -> Vec<AgentCard> {
        let card = |(at, agent): (usize, &AgentSettings)| AgentCard {
            id: agent.name.clone(),
            title: agent.title.clone().unwrap_or_else(|| agent.name.clone()),
            description: agent.description.clone(),
            is_default: at == 0,
            has_a_model: self.has_a_model(Some(&agent.name)),
        };
        caller.agents(&self.project).into_iter().enumerate().map(card).collect()
    }

    /// The caller's agent of this name, or their default.
    pub(crate) fn agent_for(
        &self,
        caller: &Caller,
        name: Option<&str>,
    ) -> Result<&AgentSettings, AgentError> {
        caller.agent(&self.project, name).map_err(|cause| match name {
            Some(_) => AgentError::UnknownAgent(cause),
            None => AgentError::NotAdmitted(
                "No agent is granted to you. An administrator can grant one.".into(),
            ),
        })
    }

    /// The project with the agent's words. A scope in it holds only what the agent covers.
    pub(crate) fn view(&self, agent: &AgentSettings) -> Arc<Project> {
        if !agent.has_its_own_view() {
            return self.project.clone();
        }
        let mut views = self.views.0.lock();
        let make = || {
            let project = Project::parse(&self.own_text());
            let mut project = project.expect("it was read before, and only passwords are left out");
            project.sources.clone_from(&self.project.sources);
            Arc::new(project.for_agent(agent))
        };
        views.entry(agent.name.clone()).or_insert_with(make).clone()
    }
}
