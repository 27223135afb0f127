//! One branch's view of the state, and how views part and merge.

use std::collections::HashSet;
use std::sync::Arc;

use crate::panic::catch_panic;
use crate::state::State;
use crate::walk::StepId;

#[derive(Clone)]
pub(crate) struct Branch<S: State> {
    /// Shared with running tasks and sibling branches, and copied only if written while shared.
    pub state: Arc<S>,
    /// The latest steps in the state, in the order in which they were merged.
    pub heads: Arc<[StepId]>,
    /// The edge taken at each fork since the run last had a single branch. It orders merges.
    turns: Vec<usize>,
    /// The updates applied over the same stretch, which the other branches may lack.
    unshared: Vec<(StepId, Arc<S::Update>)>,
}

impl<S: State> Branch<S> {
    pub fn new(state: S) -> Self {
        Self { state: Arc::new(state), heads: [].into(), turns: Vec::new(), unshared: Vec::new() }
    }

    /// The branch that leaves a fork by its edge number `turn`.
    pub fn fork(&self, turn: usize) -> Self {
        let mut branch = self.clone();
        branch.turns.push(turn);
        branch
    }

    /// Drops what was kept for merging, once no other branch is left.
    pub fn become_trunk(&mut self) {
        self.turns.clear();
        self.unshared.clear();
    }

    /// Applies the updates of one visit to a node, in the order given.
    pub fn apply(&mut self, updates: Vec<(StepId, S::Update)>) -> Result<(), String> {
        if updates.is_empty() {
            return Ok(());
        }
        let heads = updates.iter().map(|(step, _)| *step).collect();
        for (step, update) in updates {
            if !self.turns.is_empty() {
                self.unshared.push((step, Arc::new(update.clone())));
            }
            self.reduce(update)?;
        }
        self.heads = heads;
        Ok(())
    }

    /// Merges branches in their declared order: each adds the updates that the earlier ones lack.
    ///
    /// The branch comes back even when the reducer panics, so that a failed run has a state.
    pub fn merge(mut branches: Vec<Self>) -> (Self, Result<(), String>) {
        branches.sort_by(|a, b| a.turns.cmp(&b.turns));
        let mut merged = branches.remove(0);
        if branches.is_empty() {
            return (merged, Ok(()));
        }
        let mut seen: HashSet<_> = merged.unshared.iter().map(|(step, _)| *step).collect();
        let mut heads = merged.heads.to_vec();
        let mut missing = Vec::new();
        for branch in branches {
            heads.extend_from_slice(&branch.heads);
            missing.extend(branch.unshared.into_iter().filter(|(step, _)| seen.insert(*step)));
        }
        let result = missing.iter().try_for_each(|(_, update)| merged.reduce((**update).clone()));
        if result.is_ok() {
            let mut listed = HashSet::new();
            merged.heads = heads.into_iter().filter(|head| listed.insert(*head)).collect();
            merged.unshared.extend(missing);
        }
        (merged, result)
    }

    fn reduce(&mut self, update: S::Update) -> Result<(), String> {
        catch_panic(|| Arc::make_mut(&mut self.state).apply(update))
            .map_err(|panic| format!("the reducer {panic}"))
    }
}
