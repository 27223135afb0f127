//! One branch's view of the state, and how views part and merge.

use std::collections::HashSet;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::change::{Change, Changes};
use crate::panic::catch_panic;
use crate::state::State;
use crate::walk::StepId;

/// The branches that meet at a node, of which there is nearly always one.
pub(crate) type Branches<S> = SmallVec<[Branch<S>; 1]>;

#[derive(Clone)]
pub(crate) struct Branch<S: State> {
    /// Shared with running tasks and sibling branches, and copied only if written while shared.
    pub state: Arc<S>,
    /// The latest steps in the state, in the order in which they were merged.
    pub heads: Arc<[StepId]>,
    /// The edge taken at each fork since the run last had a single branch. It orders merges.
    turns: Vec<usize>,
    /// The updates applied over the same stretch, which the other branches may lack.
    unshared: Vec<(StepId, Arc<Changes<S::Update>>)>,
}

impl<S: State> Branch<S> {
    pub fn new(state: S, heads: Arc<[StepId]>) -> Self {
        Self { state: Arc::new(state), heads, turns: Vec::new(), unshared: Vec::new() }
    }

    /// The changes kept for merging, in the order in which they were applied.
    pub fn unshared_changes(&self) -> Changes<S::Update> {
        self.unshared.iter().flat_map(|(_, changes)| changes.iter().cloned()).collect()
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

    /// Applies the changes of one step. The caller moves the heads once the whole visit is in.
    pub fn apply(&mut self, step: StepId, changes: Changes<S::Update>) -> Result<(), String> {
        if !self.turns.is_empty() {
            self.unshared.push((step, Arc::new(changes.clone())));
        }
        changes.into_iter().try_for_each(|change| self.reduce(change))
    }

    /// Merges branches in their declared order: each adds the updates that the earlier ones lack.
    ///
    /// The branch comes back even when the reducer panics, so that a failed run has a state.
    pub fn merge(mut branches: Branches<S>) -> (Self, Result<(), String>) {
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
        let mut changes = missing.iter().flat_map(|(_, changes)| changes.iter().cloned());
        let result = changes.try_for_each(|change| merged.reduce(change));
        if result.is_ok() {
            let mut listed = HashSet::new();
            merged.heads = heads.into_iter().filter(|head| listed.insert(*head)).collect();
            merged.unshared.extend(missing);
        }
        (merged, result)
    }

    fn reduce(&mut self, change: Change<S::Update>) -> Result<(), String> {
        let state = catch_panic(|| Arc::make_mut(&mut self.state));
        change.apply_to(state.map_err(|panic| format!("cloning the state {panic}"))?)
    }
}
