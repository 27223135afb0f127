//! Questions to begin with. Each is made of the project's names, and has passed every gate for
//! this caller without a model.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use askgraph_policies::Scope;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{Project, Sense};
use askgraph_semantic::proposal::Measure;
use askgraph_semantic::say;
use askgraph_state::{GraphState, Status};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

use super::Catalogue;
use crate::AgentError;

const LIFE: Duration = Duration::from_secs(3600);
/// For the one query, which shows whether the data is recent.
const PATIENCE: Duration = Duration::from_secs(2);
const MOST_TRIES: usize = 4;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Examples {
    pub en: Vec<String>,
    pub zh: Vec<String>,
}

/// By agent and rights.
#[derive(Default)]
pub(super) struct Known(Mutex<HashMap<String, Made>>);

type Made = (Weak<Project>, Instant, Examples);

impl Catalogue<'_> {
    pub(super) async fn examples(&self, scope: &Scope<'_>) -> Result<Examples, AgentError> {
        let known = || self.agent.shelves.examples.0.lock();
        let key = format!("{:?}", (&self.env.agent.name, scope.role(), scope.row_rules()));
        let project = Arc::downgrade(&self.open.project);
        known().retain(|_, (project, made, _)| project.strong_count() > 0 && made.elapsed() < LIFE);
        if let Some((.., examples)) = known().get(&key).filter(|it| it.0.ptr_eq(&project)) {
            return Ok(examples.clone());
        }
        let measures = self.measures(scope);
        let is_recent = match measures.first() {
            Some(lead) => self.has_a_figure_for_last_month(lead).await,
            None => false,
        };
        let examples = Examples {
            en: self.passing(self.drafts(&measures, is_recent, Language::English, scope)).await?,
            zh: self.passing(self.drafts(&measures, is_recent, Language::Chinese, scope)).await?,
        };
        // None pass while a source is down, and that is not worth keeping.
        if !examples.en.is_empty() {
            known().insert(key, (project, Instant::now(), examples.clone()));
        }
        Ok(examples)
    }

    fn measures(&self, scope: &Scope) -> Vec<Measure> {
        let measures = self.known(scope).filter_map(|sense| match sense {
            Sense::Metric(id) => Some(Measure::Metric(id)),
            Sense::Dataset(id) => Some(Measure::Count(id)),
            _ => None,
        });
        measures.filter(|measure| scope.may_measure(measure)).take(MOST_TRIES).collect()
    }

    /// For each kind of question, some wordings to try in turn.
    fn drafts(
        &self,
        measures: &[Measure],
        is_recent: bool,
        language: Language,
        scope: &Scope,
    ) -> Vec<Vec<String>> {
        let (project, describer) = (self.project(), Describer { language, ..self.describer() });
        let Some(lead) = measures.first() else { return Vec::new() };
        let mut names: Vec<_> = measures.iter().map(|it| describer.measure(it)).collect();
        let name = names[0].clone();
        let of_each = |names: &[String], word: &dyn Fn(&String) -> String| -> Vec<String> {
            names.iter().take(MOST_TRIES).map(word).collect()
        };
        let fields = self.dimensions(&lead.datasets(project), scope);
        let fields = fields.into_iter().filter(|(_, overlaps)| !overlaps).map(|(id, _)| id);
        let (labels, kinds): (Vec<_>, Vec<_>) = fields.partition(|id| project.is_label(id));
        let kinds: Vec<_> = kinds.into_iter().map(|id| describer.field(id)).collect();
        let things =
            labels.into_iter().map(|id| project[&project[id].dataset].naming.title(language));
        let things: Vec<_> = things.collect();
        let (month, half) = match is_recent {
            true => language.pick((" last month", " in the last 6 months"), ("上月", "最近6个月")),
            false => ("", ""),
        };
        let total = of_each(&names, &|it| say!(language, "{it}{month}", "{month}{it}是多少"));
        names.rotate_left(1);
        let mut drafts = vec![
            total,
            of_each(&kinds, &|it| say!(language, "{name} by {it}{month}", "{month}各{it}的{name}")),
            of_each(&names, &|it| say!(language, "{it} by month{half}", "{half}每月的{it}")),
            of_each(&things, &|it| {
                say!(language, "top 5 {it} by {name}{month}", "{month}{name}最高的5个{it}")
            }),
        ];
        if is_recent {
            drafts.push(vec![say!(
                language,
                "{name} last month vs the month before",
                "上月{name}环比"
            )]);
            drafts.push(vec![say!(
                language,
                "why did {name} change last month?",
                "上月{name}为什么变化？"
            )]);
        } else {
            let others = kinds.get(1..).unwrap_or_default();
            drafts.push(of_each(others, &|it| {
                say!(language, "share of {name} by {it}", "各{it}的{name}占比")
            }));
        }
        drafts
    }

    async fn passing(&self, drafts: Vec<Vec<String>>) -> Result<Vec<String>, AgentError> {
        let mut passed = Vec::new();
        for wordings in drafts {
            for text in wordings {
                if self.answered(&text, true).await?.is_some() {
                    let mut letters = text.chars();
                    let first = letters.next().map(|it| it.to_ascii_uppercase());
                    passed.push(first.into_iter().chain(letters).collect());
                    break;
                }
            }
        }
        Ok(passed)
    }

    async fn has_a_figure_for_last_month(&self, measure: &Measure) -> bool {
        let name = Describer { language: Language::English, ..self.describer() }.measure(measure);
        let text = format!("{name} last month");
        let Ok(Ok(Some(state))) = tokio::time::timeout(PATIENCE, self.answered(&text, false)).await
        else {
            return false;
        };
        let mut cells = state.table.iter().flat_map(|table| table.rows.iter().flatten());
        cells.any(|cell| cell.number().is_some_and(|it| it != 0.0))
    }

    /// Nothing is saved.
    async fn answered(
        &self,
        text: &str,
        explain_only: bool,
    ) -> Result<Option<GraphState>, AgentError> {
        let (caller, agent) = (self.env.caller.clone(), Some(self.env.agent.name.as_str()));
        let (env, world) = self.agent.setting(&self.open, caller, agent, "")?;
        let trial = GraphState { explain_only, ..GraphState::new(text, None) };
        let state = self.agent.workflow.run(env, world).start(trial).outcome().await?.state;
        let wanted = if explain_only { Status::Explained } else { Status::Answered };
        let is_answered = state.response.as_ref().is_some_and(|it| it.status == wanted);
        Ok(is_answered.then_some(state))
    }
}
