//! A stored run's trace, and the watching of runs as they happen.

use std::sync::Arc;

use askgraph_nodes::Env;
use askgraph_telemetry::{Detail, RunTrace, Subject, Telemetry, Watcher};

use crate::{Agent, AgentError, StoredRun};

impl Agent {
    /// Every run from now on is reported to `telemetry`, which [`close`](Self::close) closes.
    pub fn with_telemetry(self, telemetry: Option<Telemetry>) -> Self {
        Self { telemetry, ..self }
    }

    pub fn telemetry(&self) -> Option<&Telemetry> {
        self.telemetry.as_ref()
    }

    pub(crate) fn watcher(&self, env: &Env, session: &str) -> Option<Watcher> {
        Some(self.telemetry()?.watcher(Subject {
            project: env.project.clone(),
            agent: env.agent.name.clone(),
            session: session.to_owned(),
            principal: env.caller.principal(),
        }))
    }
}

impl StoredRun<'_> {
    /// With `content` it also holds the question, the nodes' notes, literals and error messages.
    pub async fn trace(&self, content: bool) -> Result<RunTrace, AgentError> {
        let timelines = self.store.timelines(self.record.id).await?;
        let project = Arc::new(self.recorded_project().await?);
        let agent = project.agent(self.agent_name().await?.as_deref());
        let subject = Subject {
            agent: agent.map_err(AgentError::UnknownAgent)?.name.clone(),
            session: self.record.thread.clone().unwrap_or_default(),
            principal: self.caller()?.principal(),
            project,
        };
        let detail = if content { Detail::Content } else { Detail::Shapes };
        Ok(RunTrace::new(self.record.clone(), &timelines, &subject, detail))
    }
}
