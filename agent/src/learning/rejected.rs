//! The answers that people gave a thumb down, with all that is needed to ask them again.

use askgraph_learning::{Lesson, ReviewStatus, Synonym};
use askgraph_policies::Caller;
use askgraph_runtime::{RunFilter, RunId, RuntimeError};
use jiff::civil::Date;

use super::Notebook;
use crate::{AgentError, StoredRun};

/// A follow-up may rest on a chain of others.
const MOST_TURNS_BEFORE: u32 = 20;

#[derive(Clone, Debug)]
pub struct Rejected {
    pub run_id: RunId,
    pub question: String,
    /// The questions that it follows up, oldest first.
    pub before: Vec<String>,
    pub today: Option<Date>,
    pub caller: Caller,
    pub agent: Option<String>,
    /// Of the rows that it gave, if it answered.
    pub data_hash: Option<String>,
    pub correction: Option<String>,
    /// The question as the correction puts it, or a SELECT over the project's datasets.
    pub solution: Option<String>,
}

impl Notebook<'_> {
    /// Oldest first. A run that has been removed since is left out.
    pub async fn rejected(&self) -> Result<Vec<Rejected>, AgentError> {
        let mut items = self.review_items(None).await?;
        items.retain(|item| item.status != ReviewStatus::Rejected.as_str());
        let mut all: Vec<Rejected> = Vec::new();
        for (run_id, correction) in self.open.learning.thumbs_down().await? {
            let run = match self.agent.run(&self.caller, run_id).await {
                Err(AgentError::Runtime(RuntimeError::RunNotFound(_))) => continue,
                run => run?,
            };
            let (state, question) = (run.typed_state(None).await?, run.record.title.clone());
            let synonym = correction.as_deref().and_then(Synonym::parse);
            let solution = items.iter().rev().find_map(|item| match &item.body.lesson {
                Lesson::Example(it) if it.question == question && correction.is_some() => {
                    Some(it.solution.clone())
                }
                Lesson::Synonym(it) if synonym.as_ref() == Some(it) => {
                    it.applied_to(&question, &self.open.project)
                }
                _ => None,
            });
            // Of several people's verdicts on one run, a correction says most.
            all.retain(|it| it.run_id != run_id || correction.is_none());
            if all.iter().all(|it| it.run_id != run_id) {
                all.push(Rejected {
                    run_id,
                    question,
                    before: if state.earlier.is_some() { run.before().await? } else { Vec::new() },
                    today: state.clock.map(|clock| clock.today),
                    caller: run.caller()?,
                    agent: run.agent_name().await?,
                    data_hash: state.response.and_then(|it| it.data_hash),
                    correction,
                    solution,
                });
            }
        }
        Ok(all)
    }
}

impl StoredRun<'_> {
    /// Back to the last answered question that stood alone.
    async fn before(&self) -> Result<Vec<String>, AgentError> {
        let filter = RunFilter {
            thread: self.record.thread.clone(),
            principal: self.record.principal.clone(),
            before: Some(self.record.id),
            limit: MOST_TURNS_BEFORE,
            ..RunFilter::default()
        };
        let mut questions = Vec::new();
        for run in self.store.runs(&filter).await? {
            let state: askgraph_state::GraphState = self.store.state(run.id).await?;
            if state.table.is_some() && state.halt.is_none() {
                questions.insert(0, run.title);
                if state.earlier.is_none() && state.contract.is_some() {
                    break;
                }
            }
        }
        Ok(questions)
    }
}
