//! Rebuilds a state from the latest snapshot and the updates after it, without the graph.

use askgraph_graph::{State, StepId, StepPath};

use super::Store;
use super::log::Effects;
use crate::backend::RunRow;
use crate::entry::{Head, Saved, WHOLE_STATE};
use crate::error::RuntimeError;
use crate::records::{RunFilter, RunStatus};
use crate::run_id::RunId;

impl Store {
    /// The state that the run's [`Outcome`](crate::Outcome) had.
    ///
    /// For a run that has not stopped, it holds all the updates so far in the order saved.
    pub async fn state<S: State>(&self, run: RunId) -> Result<S, RuntimeError> {
        let row = self.run_row(run).await?;
        let base = self.base(run, u64::MAX).await?;
        let entries = self.log_from(&row, base, Effects::Skip).await?;
        latest(&entries)
    }

    /// The state in which the run last stopped, and the entry that stopped it.
    pub(super) async fn state_at_stop<S: State>(
        &self,
        row: &RunRow,
    ) -> Result<(S, Saved), RuntimeError> {
        let (run, stop) = (row.record.id, row.last_stop);
        let base = self.base(run, stop).await?;
        let entries = self.entries(run, base..=stop, Effects::Skip).await?;
        let last = entries.last().filter(|last| last.seq == stop).cloned();
        let last = last.ok_or_else(|| RuntimeError::missing(run, stop))?;
        Ok((latest(&entries)?, last))
    }

    /// The state of the thread's newest finished run, from which a conversation's next turn starts.
    pub async fn thread_state<S: State>(&self, thread: &str) -> Result<Option<S>, RuntimeError> {
        let (thread, status) = (Some(thread.to_owned()), Some(RunStatus::Finished));
        match self
            .runs(&RunFilter { thread, status, limit: 1, ..RunFilter::default() })
            .await?
            .pop()
        {
            Some(run) => self.state(run.id).await.map(Some),
            None => Ok(None),
        }
    }

    /// The state that the step at `path` saw, with the step's own update applied.
    ///
    /// [`StepPath::start`] gives the initial state. Inside a subgraph that has a state of its own,
    /// `S` is the type of that state.
    pub async fn state_after<S: State>(
        &self,
        run: RunId,
        path: &StepPath,
    ) -> Result<S, RuntimeError> {
        self.state_at(run, self.find_step(run, path).await?).await
    }

    /// The state that the step at `path` saw.
    pub async fn state_before<S: State>(
        &self,
        run: RunId,
        path: &StepPath,
    ) -> Result<S, RuntimeError> {
        let step = self.entry(run, self.find_step(run, path).await?).await?;
        self.state_at(run, step.entry.head.parent().first().copied().unwrap_or(1)).await
    }

    async fn find_step(&self, run: RunId, path: &StepPath) -> Result<u64, RuntimeError> {
        let row = self.run_row(run).await?;
        if row.record.compacted {
            return Err(RuntimeError::Compacted(run));
        }
        if *path == StepPath::start() {
            return Ok(1);
        }
        if let Some(seq) = self.0.backend.find(run, &path.to_string(), u64::MAX).await? {
            return Ok(seq);
        }
        // The step may be absent because its row is damaged, which is the better thing to say.
        self.log_from(&row, 1, Effects::Skip).await?;
        Err(RuntimeError::StepNotFound { run, path: path.clone() })
    }

    /// The state after the step or join `seq`.
    pub(super) async fn state_at<S: State>(&self, run: RunId, seq: u64) -> Result<S, RuntimeError> {
        let base = self.base(run, seq).await?;
        let entries = self.entries(run, base..=seq, Effects::Skip).await?;
        if entries.is_empty() {
            return Err(RuntimeError::missing(run, base));
        }
        rebuild(&entries, &[seq])
    }

    /// Like `state_at`, from a state known earlier. It gives `None` if some branch that leads to `seq`
    /// goes around that one.
    pub(super) async fn state_since<S: State>(
        &self,
        run: RunId,
        (known, state): (StepId, &S),
        seq: u64,
    ) -> Result<Option<S>, RuntimeError> {
        let entries = self.entries(run, known..=seq, Effects::Skip).await?;
        if entries.is_empty() {
            return Ok(None);
        }
        let lineage = Lineage::of(&entries, &[seq])?;
        (!lineage.goes_around_first).then(|| lineage.apply(state.clone())).transpose()
    }

    async fn base(&self, run: RunId, at_most: u64) -> Result<u64, RuntimeError> {
        Ok(self.0.backend.find(run, WHOLE_STATE, at_most).await?.unwrap_or(1))
    }
}

fn latest<S: State>(entries: &[Saved]) -> Result<S, RuntimeError> {
    match entries.last().map(|last| &last.entry.head) {
        Some(Head::Stopped { heads: Some(heads) }) => rebuild(entries, heads),
        _ => {
            let is_outermost = |saved: &&Saved| matches!(&saved.entry.head, Head::Step(step) if step.path.within.is_none());
            let steps: Vec<_> = entries.iter().filter(is_outermost).map(|it| it.seq).collect();
            rebuild(entries, &steps)
        }
    }
}

enum Move<'a> {
    Visit(StepId),
    Apply(&'a Saved),
}

/// The first entry holds a whole state, and stands for everything before it.
fn rebuild<S: State>(entries: &[Saved], heads: &[StepId]) -> Result<S, RuntimeError> {
    let lineage = Lineage::of(entries, heads)?;
    lineage.apply(lineage.base.output()?)
}

/// Some heads and their ancestors, parents first, which is the order in which the run merged them.
struct Lineage<'a> {
    /// The first entry, or the entering of a subgraph with a state of its own.
    base: &'a Saved,
    steps: Vec<&'a Saved>,
    goes_around_first: bool,
}

impl<'a> Lineage<'a> {
    fn of(entries: &'a [Saved], heads: &[StepId]) -> Result<Self, RuntimeError> {
        let first = &entries[0];
        let mut lineage = Self { base: first, steps: Vec::new(), goes_around_first: false };
        let mut is_visited = vec![false; entries.len()];
        let mut moves: Vec<_> = heads.iter().rev().copied().map(Move::Visit).collect();
        while let Some(next) = moves.pop() {
            let seq = match next {
                Move::Apply(step) => {
                    lineage.steps.push(step);
                    continue;
                }
                Move::Visit(seq) if seq <= first.seq => {
                    lineage.goes_around_first |= seq < first.seq;
                    continue;
                }
                Move::Visit(seq) => seq,
            };
            let index = (seq - first.seq) as usize;
            let saved = entries.get(index).ok_or_else(|| RuntimeError::missing(first.run, seq))?;
            if std::mem::replace(&mut is_visited[index], true) {
                continue;
            }
            match &saved.entry.head {
                Head::Step(step) => {
                    moves.extend([Move::Apply(saved), Move::Visit(step.parent.unwrap_or(1))])
                }
                Head::Join { steps } => moves.extend(steps.iter().rev().copied().map(Move::Visit)),
                Head::Entered { .. } if saved.entry.output.is_some() => lineage.base = saved,
                Head::Entered { parent, .. } => moves.extend(parent.map(Move::Visit)),
                _ => return Err(saved.unreadable("it is not a step")),
            }
        }
        Ok(lineage)
    }

    fn apply<S: State>(&self, mut state: S) -> Result<S, RuntimeError> {
        self.steps.iter().try_for_each(|step| step.apply_to(&mut state))?;
        Ok(state)
    }
}
