//! A stored run's trace, and the watching of runs as they happen.

use std::sync::Arc;

use askgraph_nodes::Env;
use askgraph_runtime::Attachment;
use askgraph_telemetry::{Detail, Parent, RunTrace, Subject, Telemetry, Watcher};

use crate::{Agent, AgentError, StoredRun};

const CALLERS_SPAN: &str = "traceparent";

impl Agent {
    /// Every run from now on is reported to `telemetry`, which [`close`](Self::close) closes.
    pub fn with_telemetry(self, telemetry: Option<Telemetry>) -> Self {
        Self { telemetry, ..self }
    }

    pub fn telemetry(&self) -> Option<&Telemetry> {
        self.telemetry.as_ref()
    }

    /// The caller's span, for the worker that gets a run. With none it is empty, or a fork would
    /// keep its origin's.
    pub(crate) fn span_for_a_worker(&self) -> Option<(&'static str, Attachment)> {
        let parent = self.store.is_supervised().then(Parent::current)?;
        Some((CALLERS_SPAN, Attachment::new(parent.map(|it| it.to_lines()).unwrap_or_default())))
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
    /// What `work` launches continues the trace of the request that began this run.
    pub(crate) async fn in_its_trace<T>(
        &self,
        work: impl Future<Output = Result<T, AgentError>>,
    ) -> Result<T, AgentError> {
        let span = self.store.attachment(self.record.id, CALLERS_SPAN).await?;
        match span.and_then(|it| Parent::from_lines(&String::from_utf8_lossy(it.bytes()))) {
            Some(parent) => parent.around(work).await,
            None => work.await,
        }
    }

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
