//! The state of one question, the updates that nodes return, and how one folds into the other.
//!
//! The state never holds the caller's identity, a connection or an authorized plan.

mod artifact;
mod consultation;
mod guidance;
mod parts;
mod reconciling;
mod request;
mod update;

use std::sync::Arc;

use askgraph_analysis::{DataEnd, Findings, Summary, Table};
use askgraph_attribution::Attribution;
use askgraph_lineage::Trace;
use askgraph_reconcile::Reconciliation;
use askgraph_semantic::contract::Contract;
use askgraph_semantic::language::Language;
use askgraph_semantic::plan::{Lessons, Plan};
use askgraph_semantic::proposal::Proposal;
use askgraph_semantic::query::Query;
use askgraph_semantic::resolver::{Clarification, Decision, Discovered, Intent, Reading};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub use artifact::{About, Artifact, ArtifactId, Content, Output, Parent, Snapshot};
pub use consultation::{
    Basis, Briefing, Consultation, Consulted, LooseReading, Observation, Part, Proposed, Within,
    Workbench,
};
pub use guidance::{Guidance, Rewriting, Taught};
pub use parts::{
    Check, Clock, Executed, Explored, Halt, Held, Mark, Presentation, ReadAs, Response, Status,
};
pub use reconciling::Reconciling;
pub use request::{
    Clause, ContractRequest, FilterRequest, Movement, Operand, Operator, OrderRequest,
};
pub use update::Update;

/// Fields are in the order in which the workflow fills them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GraphState {
    pub question: String,
    /// The day that the caller asked to be taken as today.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_of: Option<Date>,
    pub language: Language,
    /// Stop before any query that would answer it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub explain_only: bool,
    /// The question is a person's SQL.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_sql: bool,
    /// The question was stated by names, and its text is written from this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<ContractRequest>,
    /// In a chat that branches, the runs that lead to this one, newest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<Vec<askgraph_runtime::RunId>>,
    /// The run whose answer the question works on, where that need not be the chat's last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follows: Option<askgraph_runtime::RunId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<Within>,
    /// `None` where the run has no language model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<Consultation>,

    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<Clock>,
    #[serde(skip_serializing_if = "Guidance::is_empty")]
    pub guidance: Guidance,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intent: Option<Intent>,
    /// The reading of the question that this one follows up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier: Option<Proposal>,
    /// The answer to that question.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Parent>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,

    #[serde(skip_serializing_if = "Option::is_none")]
    pub reading: Option<Reading>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discovered: Option<Discovered>,
    /// The open question to the user.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clarification: Option<Clarification>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<Decision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
    /// An evaluator gave the proposal, so it is not held against the question's words.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_given: bool,
    /// What the proposal takes on a model's word.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<LooseReading>,

    #[serde(skip_serializing_if = "Option::is_none")]
    pub contract: Option<Contract>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Plan>,
    /// The rows that a follow-up could have been answered from, and whether it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Snapshot>,
    /// The statements of an explained run, which are not executed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub statements: Vec<String>,
    /// What an analysis went on to ask, after the plan's own queries.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub further: Vec<Query>,
    /// One for each of the plan's queries, in its order, and then for each further one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<Executed>,
    /// What reflection passed on to each further attempt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lessons: Vec<Lessons>,

    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub held: Vec<Held>,
    /// The hashes of the statements that the owner approved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approved: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub explored: Vec<Explored>,

    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<Arc<Table>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub findings: Option<Findings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<Summary>,
    /// The tables and files that steps made besides the answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<Output>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lineage: Option<Arc<Trace>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribution: Option<Arc<Attribution>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reconciling: Option<Reconciling>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reconciliation: Option<Arc<Reconciliation>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub data_ends: Vec<DataEnd>,
    /// Values outside their metric's range.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub presentation: Option<Presentation>,

    /// Why the run cannot go on as planned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub halt: Option<Halt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<Response>,
}

impl GraphState {
    pub fn new(question: &str, as_of: Option<Date>) -> Self {
        let language = Language::of(question);
        Self { question: question.to_owned(), as_of, language, ..Self::default() }
    }

    /// The snapshot that the rows were computed from, where no query was made for them.
    pub fn reused(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref().filter(|snapshot| snapshot.reused)
    }

    /// In the order of `results`.
    pub fn queries(&self) -> impl Iterator<Item = Query> {
        self.plan.iter().flat_map(Plan::queries).chain(self.further.iter().cloned())
    }
}
