//! A user's results, read from their stored runs.

use askgraph_analysis::Column;
use askgraph_nodes::artifacts_of;
use askgraph_policies::Caller;
use askgraph_runtime::{RunFilter, RunId, RuntimeError};
use askgraph_semantic::table::Row;
use askgraph_state::{About, Artifact, ArtifactId};
use schemars::JsonSchema;
use serde::Serialize;

use crate::ask::Manner;
use crate::{Agent, AgentError, Pending, ProjectChoice, Question};

#[derive(Debug, Serialize, JsonSchema)]
pub struct ArtifactPage {
    pub artifacts: Vec<About>,
    /// Where there may be more, the `before` that gives them.
    pub next_before: Option<RunId>,
}

/// An artifact as callers get it. A file has no columns and no rows.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ArtifactView<'a> {
    #[serde(flatten)]
    about: &'a About,
    columns: &'a [Column],
    #[serde(serialize_with = "askgraph_semantic::table::as_plain_json")]
    #[schemars(with = "Vec<Vec<serde_json::Value>>")]
    rows: &'a [Row],
}

impl<'a> From<&'a Artifact> for ArtifactView<'a> {
    fn from(Artifact { about, content }: &'a Artifact) -> Self {
        let table = content.table().map(|table| (&table.columns[..], &table.rows[..]));
        let (columns, rows) = table.unwrap_or_default();
        Self { about, columns, rows }
    }
}

impl Agent {
    /// Those of the reader's own runs that match, newest first. What their rights of today no longer
    /// allow is left out.
    pub async fn artifacts(
        &self,
        reader: &Caller,
        filter: RunFilter,
    ) -> Result<ArtifactPage, AgentError> {
        let filter = RunFilter { principal: Some(reader.principal()), ..filter };
        let runs = self.store.runs(&filter).await?;
        let mut artifacts = Vec::new();
        for run in &runs {
            match self.artifacts_in(reader, run.id).await {
                Err(AgentError::RightsChanged(_) | AgentError::ProjectUnreadable { .. }) => {}
                found => artifacts.extend(found?.into_iter().map(|it| it.about)),
            }
        }
        let last = runs.last().filter(|_| runs.len() == filter.limit as usize);
        Ok(ArtifactPage { artifacts, next_before: last.map(|run| run.id) })
    }

    pub async fn artifact(&self, reader: &Caller, id: &str) -> Result<Artifact, AgentError> {
        let missing = || AgentError::NoArtifact(id.to_owned());
        let id: ArtifactId = id.parse().map_err(|_| missing())?;
        let all = self.artifacts_in(reader, id.run).await?;
        all.into_iter().find(|it| it.about.id == id).ok_or_else(missing)
    }

    /// Asks a follow-up, such as "top 3", of this answer and not of its chat's last. It passes every
    /// gate, and its table is the artifact's next version.
    pub async fn transform(
        &self,
        project: &ProjectChoice,
        caller: &Caller,
        id: &str,
        instruction: String,
    ) -> Result<Pending, AgentError> {
        let About { run_id, session_id: session, contract, .. } =
            self.artifact(caller, id).await?.about;
        if contract.is_none() || id != run_id.to_string() {
            return Err(AgentError::NotTransformable(id.to_owned()));
        }
        let run = self.run(caller, run_id).await?;
        let (agent, today) = (run.agent_name().await?, run.typed_state(None).await?.as_of);
        let caller = caller.clone();
        let question =
            Question { text: instruction, session, today, caller, agent, ..Question::default() };
        self.begin(project, question, Manner { is_sql: false, follows: Some(run_id) }, false).await
    }

    async fn artifacts_in(&self, reader: &Caller, id: RunId) -> Result<Vec<Artifact>, AgentError> {
        match self.run(reader, id).await {
            Ok(run) if run.record.principal == Some(reader.principal()) => {
                Ok(artifacts_of(&self.store, &run.record).await?)
            }
            Ok(_) | Err(AgentError::Runtime(RuntimeError::RunNotFound(_))) => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }
}
