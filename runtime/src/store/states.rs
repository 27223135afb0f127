//! Rebuilds a state from the latest snapshot and the updates after it, without the graph.

use std::collections::HashMap;

use askgraph_graph::{State, StepId, StepPath, catch_panic};

use super::Store;
use super::entry::EntryKind;
use super::log::{StoredEntry, unreadable};
use crate::error::RuntimeError;
use crate::run_id::RunId;

const SINCE_SNAPSHOT: &str = "
    AND seq <= ?2 AND kind != 'effect' AND seq >= (
        SELECT seq FROM log
        WHERE run = (SELECT key FROM runs WHERE id = ?1) AND seq <= ?2
            AND kind IN ('started', 'snapshot')
        ORDER BY seq DESC LIMIT 1)
    ORDER BY seq";

impl Store {
    /// The state that the run's [`Outcome`](crate::Outcome) had.
    ///
    /// For a run that has not stopped, it holds all the updates so far in the order saved.
    pub async fn state<S: State>(&self, run: RunId) -> Result<S, RuntimeError> {
        let entries = self.entries(run, SINCE_SNAPSHOT, None).await?;
        let heads = match entries.last() {
            Some(last) if last.kind.final_status().is_some() => last.parent.into_iter().collect(),
            _ => entries.iter().map(|entry| entry.seq).collect(),
        };
        rebuild(run, entries, heads)
    }

    /// The state that the step at `path` saw, with the step's own update applied.
    pub async fn state_after<S: State>(
        &self,
        run: RunId,
        path: &StepPath,
    ) -> Result<S, RuntimeError> {
        let seq: Option<i64> = sqlx::query_scalar(
            "SELECT seq FROM log WHERE run = (SELECT key FROM runs WHERE id = ?)
                AND kind = 'step' AND node = ? AND iteration = ? AND branch IS ? LIMIT 1",
        )
        .bind(run.to_string())
        .bind(path.node.clone())
        .bind(path.iteration)
        .bind(path.branch)
        .fetch_optional(&self.0.readers)
        .await?;
        let Some(seq) = seq else {
            self.run(run).await?;
            return Err(RuntimeError::StepNotFound { run, path: path.clone() });
        };
        rebuild(run, self.entries(run, SINCE_SNAPSHOT, Some(seq)).await?, vec![seq as StepId])
    }
}

enum Move {
    Visit(StepId),
    Apply(Box<StoredEntry>),
}

/// Applies `heads` and their ancestors, parents first, which is the order in which the run merged
/// them. The first entry is the snapshot, and stands for everything before it.
fn rebuild<S: State>(
    run: RunId,
    entries: Vec<StoredEntry>,
    heads: Vec<StepId>,
) -> Result<S, RuntimeError> {
    let mut entries = entries.into_iter();
    let mut snapshot = entries.next().ok_or(RuntimeError::RunNotFound(run))?;
    let mut state: S = snapshot.take_output()?.decode()?;
    let mut unvisited: HashMap<_, _> = entries.map(|entry| (entry.seq, Some(entry))).collect();

    let mut moves: Vec<_> = heads.into_iter().rev().map(Move::Visit).collect();
    while let Some(next) = moves.pop() {
        match next {
            Move::Visit(seq) if seq <= snapshot.seq => {}
            Move::Visit(seq) => {
                let slot = unvisited.get_mut(&seq);
                match slot.ok_or_else(|| unreadable(run, seq, "it is missing"))?.take() {
                    Some(step) if step.kind == EntryKind::Step => {
                        let parent = step.parent;
                        moves.push(Move::Apply(Box::new(step)));
                        moves.extend(parent.map(Move::Visit));
                    }
                    Some(mut join) if join.kind == EntryKind::Join => {
                        let parents: Vec<StepId> = join.take_output()?.decode()?;
                        moves.extend(parents.into_iter().rev().map(Move::Visit));
                    }
                    _ => {}
                }
            }
            Move::Apply(mut step) => {
                let update = step.take_output()?.decode()?;
                catch_panic(|| state.apply(update))
                    .map_err(|panic| unreadable(run, step.seq, format!("the reducer {panic}")))?;
            }
        }
    }
    Ok(state)
}
