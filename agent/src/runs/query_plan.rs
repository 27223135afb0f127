//! How a run came from the question's words to its rows, as one record.

use askgraph_llm::CallLog;
use askgraph_runtime::{RunId, RunStatus};
use askgraph_semantic::contract::Contract;
use askgraph_semantic::issue::Issue;
use askgraph_state::{GraphState, ReadAs, Status};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::StoredRun;
use crate::AgentError;

/// The steps that may stop a question.
const GATES: &str =
    "intent skill_audit discovery confirm validate consent guard approve result_validation";

#[derive(Debug, Serialize, JsonSchema)]
pub struct QueryPlan {
    /// The run's.
    pub id: RunId,
    pub session_id: Option<String>,
    pub question: String,
    pub run_status: RunStatus,
    /// That of the reply, once there is a last one.
    pub status: Option<Status>,
    /// Each condition of the question: its words, what they were bound to, and where that came from.
    pub ledger: Vec<Value>,
    /// The ledger in words.
    pub read_as: Vec<ReadAs>,
    #[schemars(with = "Option<Value>")]
    pub contract: Option<Contract>,
    /// The queries that the contract was compiled to.
    pub plan: Value,
    /// In the order in which the run came to them. A compacted run no longer has them.
    pub gates: Vec<GatePassage>,
    /// The rules that the question or its result broke.
    #[schemars(with = "Vec<Value>")]
    pub issues: Vec<Issue>,
    pub sql: Vec<String>,
    /// Exploratory SQL as it was written.
    pub logical_sql: Vec<String>,
    pub evidence: Evidence,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct GatePassage {
    pub node: String,
    pub step: String,
    pub passed: bool,
    pub note: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Evidence {
    pub fingerprint: Option<String>,
    pub data_hash: Option<String>,
    pub row_count: Option<usize>,
    pub truncated: bool,
    /// The day that was taken as today, and its time zone.
    pub clock: Value,
    /// What the skill audit found.
    pub checks: Value,
    /// The earlier run whose rows a follow-up could use, and whether it did.
    pub snapshot: Value,
    #[schemars(with = "Vec<Value>")]
    pub model_calls: Vec<CallLog>,
}

impl StoredRun<'_> {
    pub async fn query_plan(&self) -> Result<QueryPlan, AgentError> {
        let state: GraphState = self.store.state(self.record.id).await?;
        let (sql, logical_sql) = (state.sql(), state.logical_sql());
        let status = state.response.as_ref().map(|it| it.status);
        let (fingerprint, data_hash) =
            state.response.map(|it| (it.fingerprint, it.data_hash)).unwrap_or_default();
        let halt = state.halt.into_iter().flat_map(|halt| halt.issues);
        Ok(QueryPlan {
            id: self.record.id,
            session_id: self.record.thread.clone(),
            question: state.question,
            run_status: self.record.status,
            status,
            ledger: state.proposal.iter().flat_map(|it| &it.ledger).map(|it| json!(it)).collect(),
            read_as: state.presentation.map(|it| it.read_as).unwrap_or_default(),
            contract: state.contract,
            plan: json!(state.plan),
            gates: self.gates().await?,
            issues: halt.chain(state.clarification.map(|it| it.issue)).collect(),
            sql,
            logical_sql,
            evidence: Evidence {
                fingerprint,
                data_hash,
                row_count: state.table.as_ref().map(|it| it.rows.len()),
                truncated: state.table.is_some_and(|it| it.truncated),
                clock: json!(state.clock),
                checks: json!(state.checks),
                snapshot: json!(state.snapshot),
                model_calls: state.model.map(|it| it.calls).unwrap_or_default(),
            },
        })
    }

    async fn gates(&self) -> Result<Vec<GatePassage>, AgentError> {
        let steps = if self.record.compacted { Vec::new() } else { self.checkpoints().await? };
        let is_gate =
            |node: &str| GATES.split(' ').any(|gate| node.rsplit('/').next() == Some(gate));
        let gates =
            steps.into_iter().filter(|it| is_gate(&it.summary.node)).map(|it| GatePassage {
                passed: it.update["halt"].is_null() && it.update["clarification"].is_null(),
                node: it.summary.node,
                step: it.summary.step,
                note: it.summary.note,
            });
        Ok(gates.collect())
    }
}
