//! The one object that every front end returns, whatever the outcome.

mod markdown;
mod part;
mod spans;

use std::fmt::Display;
use std::sync::Arc;

use askgraph_analysis::{Chart, Column, Summary};
use askgraph_attribution::Attribution;
use askgraph_lineage::Trace;
use askgraph_llm::CallLog;
use askgraph_reconcile::Reconciliation;
use askgraph_runtime::{Ending, RunId, RunRecord, RuntimeError, Store};
use askgraph_semantic::contract::Contract;
use askgraph_semantic::issue::Issue;
use askgraph_semantic::language::Language;
use askgraph_semantic::table::Row;
use askgraph_sources::Fault;
use askgraph_state::{GraphState, ReadAs, Snapshot, Status};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::part::ReplyPart;
pub use self::spans::Span;
use self::spans::spans;
use crate::AgentError;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reply {
    pub status: Status,
    /// Why it failed, as a code that does not change with the wording of `answer`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<&'static str>,
    /// `None` where the request was turned away before a run began.
    pub run_id: Option<RunId>,
    pub session_id: Option<String>,
    pub answer: String,
    /// A model's words about a governed answer. The table bears out every figure in them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commentary: Option<String>,
    pub columns: Vec<Column>,
    #[serde(serialize_with = "askgraph_semantic::table::as_plain_json")]
    #[schemars(with = "Vec<Vec<serde_json::Value>>")]
    pub rows: Vec<Row>,
    pub truncated: bool,
    /// The statements that the rows were computed from.
    pub sql: Vec<String>,
    /// The rows come from SQL that a person or a model wrote, and not from a contract.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exploratory: bool,
    /// That SQL as it was written, to be corrected and sent again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub logical_sql: Vec<String>,
    /// The code, written by a model, that made the rows from those of `sql`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub python: Vec<String>,
    pub fingerprint: Option<String>,
    pub data_hash: Option<String>,
    #[schemars(with = "String")]
    pub language: Language,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub today: Option<Date>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read_as: Vec<ReadAs>,
    /// The question in pieces, of which the bound ones point into `read_as`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<Span>,
    /// Of a follow-up: the run whose answer it builds on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follows: Option<RunId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart: Option<Chart>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    pub lineage: Option<Arc<Trace>>,
    /// Of a "why" question.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    pub attribution: Option<Arc<Attribution>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    pub reconciliation: Option<Arc<Reconciliation>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    pub summary: Option<Summary>,
    /// Of a follow-up: the chat's last rows, and whether it was answered from them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    pub snapshot: Option<Snapshot>,
    /// Of an explained question.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    pub contract: Option<Contract>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<Choice>,
    /// The node that stopped the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<serde_json::Value>")]
    pub issues: Vec<Issue>,
    /// What went wrong with a source, if that is why the run failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub fault: Option<Fault>,
    /// The answer to each of several questions, or each result that an expert drew on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<ReplyPart>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<serde_json::Value>")]
    pub model_calls: Vec<CallLog>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Choice {
    pub id: String,
    pub label: String,
    pub recommended: bool,
}

impl Reply {
    pub fn failed(cause: &impl Display) -> Self {
        Self {
            status: Status::Failed,
            error: None,
            run_id: None,
            session_id: None,
            answer: cause.to_string(),
            columns: Vec::new(),
            rows: Vec::new(),
            truncated: false,
            sql: Vec::new(),
            exploratory: false,
            logical_sql: Vec::new(),
            python: Vec::new(),
            fingerprint: None,
            data_hash: None,
            language: Language::default(),
            today: None,
            read_as: Vec::new(),
            spans: Vec::new(),
            follows: None,
            chart: None,
            lineage: None,
            attribution: None,
            reconciliation: None,
            summary: None,
            snapshot: None,
            contract: None,
            warnings: Vec::new(),
            options: Vec::new(),
            node: None,
            issues: Vec::new(),
            fault: None,
            commentary: None,
            parts: Vec::new(),
            model_calls: Vec::new(),
        }
    }

    pub fn with_error(self, code: &'static str) -> Self {
        Self { error: Some(code), ..self }
    }

    /// That of a run which has stopped.
    pub(crate) async fn stored(
        store: &Store,
        run: &RunRecord,
    ) -> Result<Option<Self>, RuntimeError> {
        let Some(ending) = store.ending(run.id).await? else { return Ok(None) };
        Ok(Some(Self::ended(ending, store.state(run.id).await?).of_run(run)))
    }

    pub(crate) fn of_run(self, run: &RunRecord) -> Self {
        Self { run_id: Some(run.id), session_id: run.thread.clone(), ..self }
    }

    pub(crate) fn ended(ending: Ending, state: GraphState) -> Self {
        match ending {
            Ending::Finished | Ending::Paused(_) => Self::of(state),
            Ending::Cancelled => Self::failed(&"The run was cancelled.").with_error("cancelled"),
            Ending::Failed { node, message, .. } => {
                let failed = Self::failed(&format!("The step `{node}` failed: {message}"));
                Self { node: Some(node), ..failed.with_error("step_failed") }
            }
        }
    }

    /// The status that the reply has, which is kept where lists of runs can read it.
    pub(crate) fn verdict(state: &GraphState, ending: &Ending) -> Option<String> {
        let status = match ending {
            Ending::Finished => state.response.as_ref().map_or(Status::Failed, |it| it.status),
            Ending::Paused(_) => Status::NeedsInput,
            Ending::Failed { .. } => Status::Failed,
            Ending::Cancelled => return None,
        };
        Some(serde_json::to_value(status).ok()?.as_str()?.to_owned())
    }

    fn of(state: GraphState) -> Self {
        let mut reply = Self::failed(&"The run stopped before it had an answer.");
        let (sql, logical_sql, exploratory) =
            (state.sql(), state.logical_sql(), state.is_exploratory());
        let (python, spans) = (state.python(), spans(&state));
        reply.parts = ReplyPart::all(&state);
        let model = state.model.unwrap_or_default();
        (reply.commentary, reply.model_calls) = (model.commentary, model.calls);
        (reply.language, reply.warnings) = (state.language, state.warnings);
        reply.today = state.clock.map(|clock| clock.today);
        if let Some(response) = state.response {
            (reply.status, reply.answer) = (response.status, response.answer);
            (reply.fingerprint, reply.data_hash) = (response.fingerprint, response.data_hash);
        }
        if let Some(halt) = state.halt {
            (reply.node, reply.issues, reply.fault) = (Some(halt.node), halt.issues, halt.fault);
        } else if !state.held.is_empty() {
            reply.await_approval(state.held);
        } else if let Some(clarification) = state.clarification {
            (reply.status, reply.answer) =
                (Status::NeedsInput, clarification.issue.message.clone());
            reply.issues.push(clarification.issue);
            reply.options = (clarification.options.into_iter())
                .map(|offer| Choice {
                    id: offer.id,
                    label: offer.label,
                    recommended: offer.recommended,
                })
                .collect();
        } else if let Some(presentation) = state.presentation {
            let table = state.table.map(Arc::unwrap_or_clone).unwrap_or_default();
            (reply.columns, reply.rows, reply.truncated) =
                (table.columns, table.rows, table.truncated);
            (reply.sql, reply.logical_sql, reply.exploratory) = (sql, logical_sql, exploratory);
            (reply.read_as, reply.chart) = (presentation.read_as, presentation.chart);
            (reply.python, reply.spans) = (python, spans);
            reply.follows = state.parent.map(|parent| parent.run);
            reply.lineage = state.lineage;
            reply.attribution = state.attribution;
            reply.reconciliation = state.reconciliation;
            (reply.summary, reply.snapshot) = (state.summary, state.snapshot);
            reply.contract = state.contract.filter(|_| state.explain_only);
        }
        reply.error =
            (reply.status == Status::Failed).then(|| error_code(reply.fault, state.is_sql));
        reply
    }
}

impl From<AgentError> for Reply {
    fn from(error: AgentError) -> Self {
        Self::failed(&error).with_error(error.code())
    }
}

pub(crate) fn error_code(fault: Option<Fault>, is_sql: bool) -> &'static str {
    match fault {
        Some(Fault::Statement | Fault::Overflow) if is_sql => "bad_sql",
        Some(Fault::Address | Fault::Unreadable | Fault::Locked) => "source_unavailable",
        Some(Fault::Timeout) => "timeout",
        Some(Fault::Statement) => "statement_rejected",
        Some(Fault::Overflow) => "overflow",
        None => "step_failed",
    }
}
