//! What a project holds, as one caller and one agent see it.
//!
//! What they may not know is absent, and reads as if it did not exist. Values and rows come through
//! authorized plans, so row rules and masks apply.

mod bootstrap;
mod completions;
mod datasets;
mod examples;
mod metrics;
mod search;
mod value_list;
mod values;

use std::sync::Arc;

use askgraph_lineage::Trace;
use askgraph_nodes::Env;
use askgraph_policies::{Caller, Scope};
use askgraph_provenance::{Warehouse, trace};
use askgraph_semantic::describe::Describer;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{Naming, Project, Sense};
use askgraph_semantic::resolver::{Side, Tracing};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::bootstrap::Bootstrap;
pub use self::completions::Completions;
pub use self::datasets::{DatasetDetail, DatasetEntry, FieldEntry, Sample};
pub use self::metrics::{FilterEntry, MetricDetail, MetricEntry};
pub use self::search::SearchHits;
pub use self::values::Values;
use crate::projects::OpenProject;
use crate::{Agent, AgentError, ProjectChoice};

pub struct Catalogue<'a> {
    agent: &'a Agent,
    open: Arc<OpenProject>,
    env: Env,
    language: Language,
}

/// What is costly to learn, and is kept between requests.
#[derive(Default)]
pub(crate) struct Shelves {
    values: values::Lists,
    examples: examples::Known,
}

/// A metric, dataset, field or filter.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Named {
    pub kind: NameKind,
    /// A field's is `dataset.field`.
    pub id: String,
    /// In the language that was asked for, where the project has a name in it.
    pub name: String,
    /// Everything that a question may call it.
    pub names: Vec<String>,
    pub description: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NameKind {
    Metric,
    Dataset,
    Field,
    Filter,
    Value,
}

impl Agent {
    pub async fn catalogue(
        &self,
        project: &ProjectChoice,
        caller: &Caller,
        agent: Option<&str>,
        language: Language,
    ) -> Result<Catalogue<'_>, AgentError> {
        let open = self.project(project).await?;
        let (env, _) = self.setting(&open, caller.clone(), agent, "")?;
        Ok(Catalogue { agent: self, open, env, language })
    }
}

impl Catalogue<'_> {
    /// With what any of the caller's agents covers, and for an administrator with everything.
    pub fn of_every_agent(mut self) -> Self {
        self.env.project = self.open.project.clone();
        self
    }

    fn project(&self) -> &Project {
        &self.env.project
    }

    fn scope(&self) -> Result<Scope<'_>, AgentError> {
        Scope::of(&self.env.caller, self.project(), self.language)
            .map_err(|issue| AgentError::NotAdmitted(issue.message))
    }

    fn describer(&self) -> Describer<'_> {
        Describer { project: self.project(), language: self.language }
    }

    fn known<'s>(&'s self, scope: &'s Scope) -> impl Iterator<Item = Sense> + 's {
        let project = self.project();
        (project.metrics.keys().cloned().map(Sense::Metric))
            .chain(project.datasets.keys().cloned().map(Sense::Dataset))
            .chain(project.fields.keys().cloned().map(Sense::Field))
            .chain(project.filters.keys().cloned().map(Sense::Filter))
            .filter(|sense| scope.may_know(sense))
    }

    fn naming<'s>(&'s self, sense: &'s Sense) -> (NameKind, &'s str, &'s Naming) {
        let project = self.project();
        match sense {
            Sense::Metric(id) => (NameKind::Metric, id.as_str(), &project[id].naming),
            Sense::Dataset(id) => (NameKind::Dataset, id.as_str(), &project[id].naming),
            Sense::Field(id) => (NameKind::Field, id.as_str(), &project[id].naming),
            Sense::Filter(id) => (NameKind::Filter, id.as_str(), &project[id].naming),
        }
    }

    fn agents_words_for<'s>(&'s self, sense: &'s Sense) -> impl Iterator<Item = String> + 's {
        let words = self.env.agent.vocabulary.iter();
        words.filter(move |(_, meant)| *meant == sense).map(|(word, _)| word.clone())
    }

    fn named(&self, sense: &Sense) -> Named {
        let (kind, id, naming) = self.naming(sense);
        Named {
            kind,
            id: id.to_owned(),
            name: naming.title(self.language),
            names: naming.all().chain(self.agents_words_for(sense)).collect(),
            description: naming.description.clone(),
        }
    }

    /// Scripts name tables that no role was granted, so only an administrator's trace follows them.
    async fn lineage(&self, sense: Sense, scope: &Scope<'_>) -> Option<Trace> {
        let warehouse = match self.env.caller.is_admin() {
            true => {
                Some(Warehouse::read(self.project(), &self.open.sources, &self.open.folder).await)
            }
            false => None,
        };
        let tracing =
            Tracing { name: None, senses: vec![sense], is_stored: false, side: Side::Upstream };
        trace(&tracing, self.project(), &|it| scope.may_know(it), warehouse.as_ref())
    }
}

fn absent(kind: &'static str, id: &str) -> AgentError {
    AgentError::NoSuch(kind, crate::cut(id, 100))
}
