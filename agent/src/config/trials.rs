//! Tries sources, models and metrics for real, and shows what a source holds.

use std::sync::Arc;
use std::time::{Duration, Instant};

use askgraph_llm::{Allowance, Message, Models, Request};
use askgraph_semantic::phrase_key::{loose_key, spaced};
use askgraph_semantic::project::{AgentSettings, MetricId, Sense};
use askgraph_sources::Database;
use askgraph_state::GraphState;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::save::{Edit, Intent};
use super::{ConfigError, Configuration, Saved, Saving, Section, Tree};
use crate::ask::new_session;
use crate::projects::{Makings, OpenProject};
use crate::{AgentError, Reply};

/// Someone is waiting at a form.
const PATIENCE: Duration = Duration::from_secs(60);
/// A model may reason before it answers.
const TEST_TOKENS: u64 = 2_000;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Tested {
    pub ok: bool,
    /// What was found, or why it failed.
    pub message: String,
    pub milliseconds: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TableInfo {
    pub name: String,
    pub is_view: bool,
    pub comment: Option<String>,
    /// Those that are published over it.
    pub datasets: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ColumnInfo {
    pub name: String,
    #[serde(rename = "type")]
    pub declared_type: String,
    pub comment: Option<String>,
    pub is_required: bool,
    pub is_key: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CatalogueSync {
    /// The file loads, and each server of metrics answered.
    pub ok: bool,
    pub problems: Vec<String>,
    pub metrics: usize,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

async fn tested(test: impl Future<Output = Result<String, String>>) -> Tested {
    let start = Instant::now();
    let outcome = tokio::time::timeout(PATIENCE, test).await;
    let outcome = outcome
        .unwrap_or_else(|_| Err(format!("There was no answer within {} s.", PATIENCE.as_secs())));
    let milliseconds = start.elapsed().as_millis() as u64;
    Tested { ok: outcome.is_ok(), message: outcome.unwrap_or_else(|it| it), milliseconds }
}

impl Configuration<'_> {
    pub(super) fn source(&self, id: &str) -> Result<(), ConfigError> {
        let is_there = self.open.project.sources.contains_key(id);
        is_there.then_some(()).ok_or_else(|| ConfigError::Missing("source", id.to_owned()))
    }

    pub(super) fn database(&self, id: &str) -> Result<Arc<Database>, AgentError> {
        self.source(id)?;
        self.open.sources.open(id).map_err(ConfigError::of_loading)
    }

    pub async fn databases(&self, source: &str) -> Result<Vec<String>, AgentError> {
        self.database(source)?.databases().await.map_err(ConfigError::of_loading)
    }

    pub async fn tables(&self, source: &str) -> Result<Vec<TableInfo>, AgentError> {
        let tables = self.database(source)?.tables().await.map_err(ConfigError::of_loading)?;
        let info = |table: askgraph_draft::Table| {
            let over_it =
                self.published(source).filter(|(it, _)| it.eq_ignore_ascii_case(&table.name));
            let datasets = over_it.map(|(_, id)| id.to_string()).collect();
            TableInfo { name: table.name, is_view: table.is_view, comment: table.comment, datasets }
        };
        Ok(tables.into_iter().map(info).collect())
    }

    pub async fn columns(&self, source: &str, table: &str) -> Result<Vec<ColumnInfo>, AgentError> {
        let table = self.database(source)?.table(table).await.map_err(ConfigError::of_loading)?;
        let info = |it: askgraph_draft::Column| ColumnInfo {
            is_key: table.primary_key.contains(&it.name),
            name: it.name,
            declared_type: it.declared_type,
            comment: it.comment,
            is_required: it.is_required,
        };
        Ok(table.columns.into_iter().map(info).collect())
    }

    /// The project with this entry as it is given, or else as it is saved.
    async fn trying(
        &self,
        section: Section,
        id: &str,
        definition: Option<Tree>,
    ) -> Result<Arc<OpenProject>, AgentError> {
        let action = format!("config.{}.test", section.noun());
        let Some(definition) = definition else {
            self.entry(section, id)?;
            self.agent.audit(&self.caller, &action, id, json!({"saved": true})).await;
            return Ok(self.open.clone());
        };
        self.agent.audit(&self.caller, &action, id, json!({"saved": false})).await;
        let saving = Saving { dry_run: true, ..Saving::default() };
        let change = |edit: &mut Edit| self.put(edit, section, id, definition);
        let (_, [_, tried]) = self.apply(Intent { action, subject: id }, &saving, change).await?;
        Ok(tried)
    }

    pub async fn test_source(
        &self,
        id: &str,
        definition: Option<Tree>,
    ) -> Result<Tested, AgentError> {
        let open = self.trying(Section::Sources, id, definition).await?;
        let test = async {
            let tables = async { open.sources.open(id)?.tables().await };
            Ok(match tables.await.map_err(|it| it.message)?.len() {
                _ if open.project.sources[id].is_served() => {
                    "It answers with its catalogue.".into()
                }
                1 => "It answers, and has 1 table.".into(),
                count => format!("It answers, and has {count} tables."),
            })
        };
        Ok(tested(test).await)
    }

    /// Sends one short request, which holds nothing of the project.
    pub async fn test_model(
        &self,
        id: &str,
        definition: Option<Tree>,
        embedding: Option<bool>,
    ) -> Result<Tested, AgentError> {
        let open = self.trying(Section::Models, id, definition).await?;
        let embeds = || open.project.agents.values().any(|it| it.embedding.as_deref() == Some(id));
        let test = async {
            let client = Models::named(&open.project, id, &|name| open.makings.variable(name))?;
            if embedding.unwrap_or_else(embeds) {
                let vectors = client.embed(&["test".to_owned()]).await.map_err(|it| it.message)?;
                return Ok(format!("It gives vectors of {} numbers.", vectors.concat().len()));
            }
            let request = Request {
                messages: vec![Message::User("Reply with the word OK.".into())],
                tools: Vec::new(),
            };
            let done = client
                .complete(&request, Allowance { tokens: TEST_TOKENS, cost: None }, &mut |_| {})
                .await;
            done.turn.map(|_| "It answers.".into()).map_err(|it| it.message)
        };
        Ok(tested(test).await)
    }

    /// Names the words that it shares with other things and, in a dry run, asks for its value.
    pub(super) async fn describe_metric(
        &self,
        open: &OpenProject,
        id: &str,
        saved: &mut Saved,
    ) -> Result<(), AgentError> {
        let metric = MetricId::new(id);
        for name in open.project[&metric].naming.all() {
            for sense in open.project.senses_of(&loose_key(&name)) {
                if let Sense::Metric(other) = sense
                    && *other != metric
                {
                    saved.notes.push(format!("“{name}” also names the metric `{other}`, so a question with it is asked about."));
                }
            }
        }
        if saved.dry_run {
            let vocabulary = [(spaced(id), Sense::Metric(metric))].into();
            let own = AgentSettings { name: String::new(), vocabulary, ..AgentSettings::default() };
            let (mut env, world) =
                self.agent.setting(open, self.caller.clone(), None, &new_session())?;
            env.project = open.view(&own);
            let run = self.agent.workflow.run(env, world).start(GraphState::new(&spaced(id), None));
            let outcome = run.outcome().await?;
            saved.preview = Some(Reply::ended(outcome.ending, outcome.state));
        }
        Ok(())
    }

    /// Reads the catalogues of the servers of metrics now, and not when they next run out.
    pub async fn sync_catalogues(&self) -> Result<CatalogueSync, AgentError> {
        let (projects, live) = (&self.agent.projects, &*self.live);
        let _turn = live.turn.lock().await;
        let before = projects.look(live).await?;
        let (mut after, mut problems) =
            (before.clone(), Vec::from_iter(live.state().problem.clone()));
        if let Makings { written, secrets, served: Some(served) } = &before.makings {
            problems.extend(served.read_again().await);
            let makings = Makings::of(written, (**secrets).clone(), projects.facts.as_deref())?;
            match projects.load(live, makings, Some(&before)).await {
                Ok(open) => after = live.state().serving.insert(open).clone(),
                Err(error) => problems.push(error.to_string()),
            }
        }
        let only_in = |one: &OpenProject, other: &OpenProject| -> Vec<_> {
            let ids =
                one.project.metrics.keys().filter(|id| !other.project.metrics.contains_key(*id));
            ids.map(ToString::to_string).collect()
        };
        let (added, removed) = (only_in(&after, &before), only_in(&before, &after));
        let detail = json!({"added": added, "removed": removed});
        self.agent.audit(&self.caller, "config.metric.sync", "", detail).await;
        Ok(CatalogueSync {
            ok: problems.is_empty(),
            problems,
            metrics: after.project.metrics.len(),
            added,
            removed,
        })
    }
}
