//! What a run has asked of a language model, and what came of it.

use std::ops::Range;
use std::sync::Arc;

use askgraph_analysis::{Chart, Table};
use askgraph_knowledge::Subagent;
use askgraph_llm::{Allowance, CallLog, Message};
use askgraph_prompts::errands::Errand;
use askgraph_prompts::experts::{Expert, Report};
use askgraph_semantic::query::Query;
use askgraph_semantic::time::Window;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ArtifactId, GraphState, Halt, Status};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Consultation {
    /// A share of the run's budget, for a part of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub purse: Option<Allowance>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<CallLog>,
    /// Why the grammar alone did not answer. It stands if the model does no better.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declined: Option<Halt>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errands: Vec<Errand>,
    /// Who is at work. With none it is the planner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expert: Option<Expert>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<Subagent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub briefing: Option<Arc<Briefing>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conversation: Vec<Message>,
    /// Set while the state's proposal is the model's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposed: Option<Proposed>,
    /// What this turn's tool calls gave, until the model is told.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub observations: Vec<Observation>,
    /// The results that an expert may cite, numbered from 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Part>,
    /// The SQL that is the answer, once the owner approves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
    /// What the answer must say, whoever words the rest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// The model's own words about a governed answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commentary: Option<String>,
    /// The answers to a request's separate questions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    pub context: String,
    /// Those of the datasets in the context.
    pub sources: Vec<String>,
    pub subagents: Vec<Subagent>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub python: Option<Workbench>,
}

/// What an expert that has Python is told of it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Workbench {
    pub rules: Vec<String>,
    /// The chat's tables that its code may name, numbered from 1.
    pub earlier: Vec<ArtifactId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proposed {
    /// The words that the model says have no bearing on the answer.
    pub left_out: Vec<Range<usize>>,
    /// The user has seen what is in doubt, and agreed.
    pub agreed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub call: String,
    pub failed: bool,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Part>,
}

/// The answer to one question within a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub question: String,
    pub status: Status,
    pub answer: String,
    pub basis: Basis,
    pub table: Arc<Table>,
    pub sql: Vec<String>,
    /// What the model wrote, over the logical datasets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub logical_sql: Option<String>,
    /// The code that made the table from the rows of `sql`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub python: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// Those that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub periods: Vec<Window>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chart: Option<Chart>,
}

/// Where a result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Governed,
    Exploratory,
    Python,
    Operations,
    Documents,
}

/// The request that a nested workflow answers a piece of. Nobody can be asked back from there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Within {
    pub request: String,
    /// The tool call that it answers.
    pub call: Option<String>,
}

/// A word of the user's, and the name that a model took it for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LooseReading {
    pub words: String,
    pub meant: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consulted {
    Called(CallLog),
    /// It sets the grammar's refusal aside.
    Routed(Vec<Errand>),
    /// So does this, and it sets any ledger aside too.
    HandedTo(Expert),
    Briefed(Arc<Briefing>),
    /// It begins a conversation.
    Opened(Vec<Message>),
    Said(Message),
    Proposed(Vec<Range<usize>>),
    /// It sends the ledger back to the model.
    Objected(Vec<Message>),
    Agreed,
    Observed(Observation),
    /// It turns the observations into these messages, and keeps their evidence.
    Told(Vec<Message>),
    Submitted(String),
    Reported(Report),
    Noticed(Vec<String>),
    Commented(String),
    Answered(Part),
    /// It replaces any other reason to stop.
    GaveUp(Halt),
}

impl GraphState {
    pub(crate) fn consult(&mut self, change: Consulted) {
        let model = self.model.get_or_insert_default();
        match change {
            Consulted::Called(call) => model.calls.push(call),
            Consulted::Routed(errands) => {
                model.declined = self.halt.take();
                model.errands = errands;
            }
            Consulted::HandedTo(expert) => {
                model.declined = model.declined.take().or(self.halt.take());
                (model.expert, model.proposed) = (Some(expert), None);
                (self.proposal, self.contract, self.plan) = (None, None, None);
            }
            Consulted::Briefed(briefing) => model.briefing = Some(briefing),
            Consulted::Opened(messages) => model.conversation = messages,
            Consulted::Said(message) => model.conversation.push(message),
            Consulted::Proposed(left_out) => {
                model.proposed = Some(Proposed { left_out, agreed: false });
            }
            Consulted::Objected(messages) => {
                model.conversation.extend(messages);
                (model.proposed, self.halt) = (None, None);
                (self.proposal, self.contract, self.plan) = (None, None, None);
            }
            Consulted::Agreed => {
                model.proposed.iter_mut().for_each(|proposed| proposed.agreed = true);
                self.clarification = None;
            }
            Consulted::Observed(observation) => model.observations.push(observation),
            Consulted::Told(messages) => {
                model.conversation.extend(messages);
                model.evidence.extend(model.observations.drain(..).filter_map(|it| it.evidence));
            }
            Consulted::Submitted(sql) => model.submitted = Some(sql),
            Consulted::Reported(report) => model.report = Some(report),
            Consulted::Noticed(notices) => model.notices.extend(notices),
            Consulted::Commented(text) => model.commentary = Some(text),
            Consulted::Answered(part) => model.parts.push(part),
            Consulted::GaveUp(halt) => (self.halt, self.clarification) = (Some(halt), None),
        }
    }

    /// What the workflow came to, as a part of another.
    pub fn as_part(&self) -> Part {
        let cited = self.model.as_ref().and_then(Consultation::cited);
        let response = self.response.as_ref();
        let periods = self.contract.iter().flat_map(|it| [it.period, it.earlier_period()]);
        Part {
            question: self.question.clone(),
            status: response.map_or(Status::Failed, |it| it.status),
            answer: response.map(|it| it.answer.clone()).unwrap_or_default(),
            basis: match cited {
                Some(part) if part.basis == Basis::Python => Basis::Python,
                _ if self.is_exploratory() => Basis::Exploratory,
                Some(part) => part.basis,
                None => Basis::Governed,
            },
            table: self.table.clone().filter(|_| self.halt.is_none()).unwrap_or_default(),
            sql: if self.halt.is_none() { self.sql() } else { Vec::new() },
            logical_sql: self.logical_sql().pop(),
            python: self.python().pop(),
            notices: Vec::new(),
            chart: self.presentation.as_ref().and_then(|it| it.chart.clone()),
            periods: periods.flatten().collect(),
        }
    }

    /// Whether a person or a model, and not a contract, decided what the rows are.
    pub fn is_exploratory(&self) -> bool {
        let chose_the_question = (self.model.iter().filter_map(Consultation::cited))
            .any(|part| part.basis == Basis::Governed);
        self.is_sql
            || !self.explored.is_empty()
            || chose_the_question
            || self
                .answering_parts()
                .any(|part| matches!(part.basis, Basis::Exploratory | Basis::Python))
    }

    /// The statements that the answer's rows were computed from.
    pub fn sql(&self) -> Vec<String> {
        let ran = self.queries().zip(&self.results);
        let answering = ran.filter(|(query, _)| matches!(query, Query::Aggregation(_)));
        (self.statements.iter())
            .chain(answering.map(|(_, it)| &it.sql))
            .chain(self.explored.iter().map(|it| &it.sql))
            .chain(self.answering_parts().flat_map(|part| &part.sql))
            .cloned()
            .collect()
    }

    /// Those among them that were written over datasets, as they were written.
    pub fn logical_sql(&self) -> Vec<String> {
        let of_parts = self.answering_parts().filter_map(|part| part.logical_sql.as_ref());
        self.explored.iter().map(|it| &it.logical).chain(of_parts).cloned().collect()
    }

    /// The code that made the answer's rows from those of its statements.
    pub fn python(&self) -> Vec<String> {
        self.answering_parts().filter_map(|part| part.python.clone()).collect()
    }

    fn answering_parts(&self) -> impl Iterator<Item = &Part> {
        self.model.iter().flat_map(|model| model.cited().into_iter().chain(&model.parts))
    }
}

impl Consultation {
    /// The result that an expert gave as its answer.
    pub fn cited(&self) -> Option<&Part> {
        match self.report.as_ref()?.result {
            Some(number) => self.evidence.get(number.checked_sub(1)?),
            None => self.evidence.last(),
        }
    }
}
