//! Begins a new run from a step of a stored one.

use askgraph_graph::{Change, State, StepPath};
use serde_json::Value;

use crate::entry::{Cause, Entry, Head, Saved, Source};
use crate::error::RuntimeError;
use crate::history::History;
use crate::json::Json;
use crate::launch::Launch;
use crate::outcome::RunHandle;
use crate::records::{ForkPoint, RunRecord};
use crate::restore::check;
use crate::resume::{detached, save};
use crate::run_id::RunId;
use crate::supervision::hand_over;

/// Where a fork leaves its origin, and what it changes. See [`Launch::fork`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Fork {
    origin: ForkPoint,
    edits: Vec<Value>,
    reuses: fn(&str) -> bool,
}

impl Fork {
    /// Keeps `run` up to and including `step`. With [`StepPath::start`] it keeps the initial state.
    pub fn after(run: RunId, step: StepPath) -> Self {
        Self { origin: ForkPoint { run, step }, edits: Vec::new(), reuses: |_| true }
    }

    /// Changes the state after the step by a JSON merge patch (RFC 7396), before its edges are
    /// followed. A patch that does not fit the state is [refused](RuntimeError::InvalidEdit).
    pub fn edit(mut self, patch: Value) -> Self {
        self.edits.push(patch);
        self
    }

    /// Says which kinds of effect the later steps may take from the origin, where they ask for the
    /// same again. By default that is all of them, so a fork does not pay twice.
    pub fn reusing(self, reuses: fn(&str) -> bool) -> Self {
        Self { reuses, ..self }
    }

    /// The origin's log as far as the fork keeps it, with the edits.
    fn kept_log<S: State>(&self, origin: &History, id: RunId) -> Result<Vec<Saved>, RuntimeError> {
        let ForkPoint { run, step } = &self.origin;
        let last = match origin.step(step) {
            _ if *step == StepPath::start() => origin.saved(1),
            Some(saved) => saved,
            None => return Err(RuntimeError::StepNotFound { run: *run, path: step.clone() }),
        };
        let mut edited = last.entry.clone();
        if last.seq == 1 {
            let mut state: S = last.output()?;
            for patch in &self.edits {
                Change::Edit(patch.clone())
                    .apply_to(&mut state)
                    .map_err(RuntimeError::InvalidEdit)?;
            }
            edited.output = Some(Json::encode("the state", &state)?);
        } else if !self.edits.is_empty() {
            edited.input =
                Some(Json::encode("the edit", &[last.edits()?, self.edits.clone()].concat())?);
        }
        let before = origin.log[..last.seq as usize - 1].iter().map(|saved| saved.entry.clone());
        Ok((1..)
            .zip(before.chain([edited]))
            .map(|(seq, entry)| Saved { run: id, seq, entry })
            .collect())
    }

    /// Adds the effects that the origin performed later, or was itself still offered.
    fn offer_effects(
        &self,
        origin: &History,
        kept: u64,
        fork: &mut History,
    ) -> Result<(), RuntimeError> {
        let mut offers: Vec<_> = (origin.traces.values().flat_map(|trace| &trace.effects))
            .filter(|it| it.seq > kept || it.head.source == Source::Offered)
            .filter(|it| !it.head.failed && it.scope == fork.scope && (self.reuses)(&it.head.kind))
            .cloned()
            .collect();
        offers.sort_unstable_by_key(|offer| offer.seq);
        offers.into_iter().try_for_each(|mut offer| {
            offer.head.source = Source::Offered;
            fork.push(offer.to_entry(origin.saved(offer.seq).entry.timing.started_at))
        })
    }
}

impl<S: State, E: Send + Sync + 'static, W: Send + Sync + 'static> Launch<S, E, W> {
    /// Starts a new run that shares the past of another up to one step. The origin is untouched.
    ///
    /// Later steps run again, and later gates ask again. The fork takes its origin's thread,
    /// principal, title, scope and attachments, unless this launch has its own.
    ///
    /// ```
    /// # use askgraph_runtime::{END, Fork, START, State, Store, Workflow};
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Bill { total: u32 }
    /// # impl State for Bill { type Update = u32; fn apply(&mut self, it: u32) { self.total += it } }
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let workflow = Workflow::<Bill>::builder()
    ///     .pure("price", |_, _| Ok(100))
    ///     .pure("tax", |bill, _| Ok(bill.total / 10))
    ///     .chain([START, "price", "tax", END])
    ///     .build()?;
    /// let store = Store::in_memory();
    /// let first = workflow.run((), ()).store(&store).start(Bill { total: 0 }).outcome().await?;
    ///
    /// let fork = Fork::after(first.run_id, "price".parse()?).edit(serde_json::json!({"total": 200}));
    /// let second = workflow.run((), ()).store(&store).fork(fork).await?.outcome().await?;
    /// assert_eq!((first.state.total, second.state.total), (110, 220));
    /// # Ok(()) }
    /// ```
    pub async fn fork(self, fork: Fork) -> Result<RunHandle<S>, RuntimeError> {
        detached(fork.origin.run, self.branch_off(fork)).await
    }

    async fn branch_off(mut self, fork: Fork) -> Result<RunHandle<S>, RuntimeError> {
        self.check_breakpoints()?;
        let store = self.store.take().ok_or(RuntimeError::NoStore)?;
        let row = store.run_row(fork.origin.run).await?;
        let origin = store.history(&row).await?;
        let RunRecord { thread, principal, title, scope, .. } = row.record;
        let id = self.filing.id.unwrap_or_else(RunId::generate);
        let scope = self.scope.take().unwrap_or(scope);

        let mut history = History::new(id, fork.kept_log::<S>(&origin, id)?)?;
        let (kept, graph) = (history.last_seq(), self.workflow.fingerprint().to_owned());
        let head = Head::Resumed { scope: scope.clone(), graph, cause: Cause::Fork };
        history.push(Entry::new(head, store.clock().now(), None))?;
        fork.offer_effects(&origin, kept, &mut history)?;
        check(&self.workflow, &self.env, &history, &origin.graph, [].into_iter()).map_err(
            |error| match error {
                RuntimeError::GraphChanged { reason, .. } => {
                    RuntimeError::GraphChanged { run: origin.run, reason }
                }
                other => other,
            },
        )?;

        let mut attachments = store.attachments(origin.run).await?;
        attachments.append(&mut self.filing.attachments);
        self.filing.title.get_or_insert(title);
        let mut record = self.new_record(id, &scope, &store);
        (record.thread, record.principal) =
            (record.thread.or(thread), record.principal.or(principal));
        record.forked_from = Some(fork.origin);
        let lease = store.create(record.clone(), attachments);
        if store.is_supervised() {
            save(&lease.supervised(), &history, 0).await?;
            return hand_over(store, &record, kept).await;
        }
        save(&lease, &history, 0).await?;
        self.go_on(lease, history, kept)
    }
}
