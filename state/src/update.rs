//! What a step changes. This is all that its checkpoint holds.

use std::sync::Arc;

use askgraph_analysis::{DataEnd, Findings, Summary, Table};
use askgraph_attribution::Attribution;
use askgraph_graph::State;
use askgraph_lineage::Trace;
use askgraph_reconcile::{Outcome, Reconciliation};
use askgraph_semantic::contract::Contract;
use askgraph_semantic::plan::{Lessons, Plan};
use askgraph_semantic::proposal::Proposal;
use askgraph_semantic::query::Query;
use askgraph_semantic::resolver::{Clarification, Decision, Discovered, Intent, Reading};
use serde::{Deserialize, Serialize};

use crate::{
    Check, Clock, Consulted, Executed, Explored, GraphState, Guidance, Halt, Held, LooseReading,
    Output, Parent, Presentation, Reconciling, Response, Snapshot,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Update {
    /// What the node decided, and why. It is for people, and is not part of the state.
    pub note: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<Clock>,
    #[serde(skip_serializing_if = "Guidance::is_empty")]
    pub guidance: Guidance,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intent: Option<Intent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier: Option<Proposal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Parent>,
    /// Appended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reading: Option<Reading>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discovered: Option<Discovered>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clarification: Option<Clarification>,
    /// Appended. It closes the clarification.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readings: Option<Vec<LooseReading>>,
    /// Applied in order, before the rest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub model: Vec<Consulted>,
    /// It begins an attempt, so it clears what the last one left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contract: Option<Contract>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Plan>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Snapshot>,
    /// Appended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub statements: Vec<String>,
    /// Appended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Executed>,
    /// Appended to the results.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub derived: Vec<Executed>,
    /// Appended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub further: Vec<Query>,
    /// Appended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lessons: Option<Lessons>,
    /// Appended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub held: Vec<Held>,
    /// Appended. It empties `held`, and is itself empty for a rejection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved: Option<Vec<String>>,
    /// Appended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub explored: Vec<Explored>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<Arc<Table>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub findings: Option<Findings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<Summary>,
    /// Appended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<Output>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lineage: Option<Arc<Trace>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribution: Option<Arc<Attribution>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reconciling: Option<Reconciling>,
    /// Appended to the outcomes of `reconciling`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compared: Option<Arc<Outcome>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reconciliation: Option<Arc<Reconciliation>>,
    /// Appended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub data_ends: Vec<DataEnd>,
    /// Appended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub presentation: Option<Presentation>,
    /// Of parallel steps that halt, the first in the plan's order is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub halt: Option<Halt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<Response>,
}

impl Update {
    pub fn noting(note: impl Into<String>) -> Self {
        Self { note: note.into(), ..Self::default() }
    }
}

impl State for GraphState {
    type Update = Update;

    fn apply(&mut self, update: Update) {
        update.model.into_iter().for_each(|change| self.consult(change));
        if let Some(readings) = update.readings {
            self.readings = readings;
        }
        if update.contract.is_some() {
            (self.plan, self.table, self.findings, self.halt) = (None, None, None, None);
            self.results.clear();
            self.snapshot = None;
            self.data_ends.clear();
        }
        if !update.guidance.is_empty() {
            self.warnings.extend_from_slice(&update.guidance.warnings);
            if let Some(rewriting) = &update.guidance.rewriting {
                (self.question, self.is_sql) = (rewriting.question.clone(), rewriting.is_sql);
            }
            self.guidance = update.guidance;
        }
        if let Some(decision) = update.decision {
            if let Decision::Reword(question) = &decision {
                self.question.clone_from(question);
            }
            self.clarification = None;
            self.decisions.push(decision);
        }
        if let (Some(halt), Some(_)) = (&mut self.halt, &update.lessons) {
            halt.retrying = true;
        }
        if let Some(hashes) = update.approved {
            self.held.clear();
            self.approved.extend(hashes);
        }
        self.held.extend(update.held);
        self.explored.extend(update.explored);
        self.halt = self.halt.take().or(update.halt);
        self.statements.extend(update.statements);
        self.checks.extend(update.checks);
        self.results.extend(update.result.into_iter().chain(update.derived));
        self.further.extend(update.further);
        self.lessons.extend(update.lessons);
        self.data_ends.extend(update.data_ends);
        self.outputs.extend(update.outputs);
        self.warnings.extend(update.warnings);
        replace(&mut self.clock, update.clock);
        replace(&mut self.intent, update.intent);
        replace(&mut self.earlier, update.earlier);
        replace(&mut self.reading, update.reading);
        replace(&mut self.discovered, update.discovered);
        replace(&mut self.clarification, update.clarification);
        replace(&mut self.proposal, update.proposal);
        replace(&mut self.contract, update.contract);
        replace(&mut self.plan, update.plan);
        replace(&mut self.table, update.table);
        replace(&mut self.findings, update.findings);
        replace(&mut self.lineage, update.lineage);
        replace(&mut self.attribution, update.attribution);
        replace(&mut self.parent, update.parent);
        replace(&mut self.reconciling, update.reconciling);
        if let Some(reconciling) = &mut self.reconciling {
            reconciling.outcomes.extend(update.compared);
        }
        replace(&mut self.reconciliation, update.reconciliation);
        replace(&mut self.snapshot, update.snapshot);
        replace(&mut self.summary, update.summary);
        replace(&mut self.presentation, update.presentation);
        replace(&mut self.response, update.response);
    }
}

fn replace<T>(field: &mut Option<T>, new: Option<T>) {
    *field = new.or(field.take());
}
