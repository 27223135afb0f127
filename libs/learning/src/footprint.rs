//! The parts of a project whose data a stored run holds.

use std::collections::HashSet;

use askgraph_runtime::{RunId, RunStatus, RuntimeError, Store};
use askgraph_semantic::proposal::Proposal;
use askgraph_state::{Consultation, GraphState};
use serde_json::Value;

pub(crate) struct Footprint {
    pub ledger: Proposal,
    /// Its ledgers, plan and lookups, and those of the run whose rows it was offered.
    parts: Vec<Value>,
}

impl Footprint {
    /// `None` unless the grammar alone answered it from one plan. Any other run may hold data that
    /// its state does not account for: in a prompt, a suggestion, or the steps before a fork.
    pub async fn of(store: &Store, run: RunId) -> Result<Option<Self>, RuntimeError> {
        let Some(state) = finished(store, run).await?.filter(is_plain) else { return Ok(None) };
        let mut parts = vec![parts_of(&state)];
        if let Some(snapshot) = &state.snapshot {
            let origin = finished(store, snapshot.run_id).await?;
            parts.push(origin.as_ref().and_then(parts_of));
        }
        let parts: Option<_> = parts.into_iter().collect();
        Ok(state.proposal.zip(parts).map(|(ledger, parts)| Self { ledger, parts }))
    }

    /// Every text in them, so that no kind of entry can be overlooked. Its ids are among these.
    pub fn names(&self) -> HashSet<&str> {
        let (mut names, mut left) = (HashSet::new(), Vec::from_iter(&self.parts));
        while let Some(part) = left.pop() {
            match part {
                Value::String(text) => names.extend([text.as_str()]),
                Value::Array(items) => left.extend(items),
                Value::Object(fields) => left.extend(fields.values()),
                _ => {}
            }
        }
        names
    }
}

async fn finished(store: &Store, run: RunId) -> Result<Option<GraphState>, RuntimeError> {
    let read = async {
        let record = store.run(run).await?;
        match record.status == RunStatus::Finished && record.forked_from.is_none() {
            true => store.state(run).await.map(Some),
            false => Ok(None),
        }
    };
    match read.await {
        Err(RuntimeError::RunNotFound(_) | RuntimeError::Unreadable { .. }) => Ok(None),
        state => state,
    }
}

fn is_plain(state: &GraphState) -> bool {
    state.plan.is_some()
        && state.halt.is_none()
        && state.model.as_ref().is_none_or(|it| *it == Consultation::default())
        && state.decisions.is_empty()
        && state.discovered.as_ref().is_some_and(|it| it.near.is_empty())
        && state.attribution.is_none()
        && state.further.is_empty()
        && state.lineage.is_none()
        && state.reconciling.is_none()
}

fn parts_of(state: &GraphState) -> Option<Value> {
    let GraphState { proposal, earlier, plan, discovered, .. } = state;
    serde_json::to_value((proposal, earlier, plan, discovered)).ok()
}
