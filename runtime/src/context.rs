//! A step's only door to the outside world.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use askgraph_graph::{NodeKind, StepPath};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::RuntimeError;
use crate::history::RecordedEffect;
use crate::journal::{Journal, Stopwatch};
use crate::json;
use crate::run_id::RunId;

/// Given to async nodes, so that they can run effects against the world `W`.
pub struct Context<W = ()> {
    run_id: RunId,
    path: StepPath,
    scope: Arc<str>,
    /// Effects that an earlier attempt at this step journaled. Each is used at most once.
    recorded: Mutex<VecDeque<RecordedEffect>>,
    mode: Mode<W>,
}

enum Mode<W> {
    Live { world: Arc<W>, journal: Arc<Journal>, kind: NodeKind, last_effect: AtomicU64 },
    Replay { divergence: OnceLock<RuntimeError> },
}

impl<W> Context<W> {
    pub(crate) fn live(
        journal: Arc<Journal>,
        world: Arc<W>,
        kind: NodeKind,
        path: StepPath,
        recorded: Vec<RecordedEffect>,
    ) -> Self {
        Self {
            run_id: journal.run_id,
            path,
            scope: journal.scope.clone(),
            recorded: Mutex::new(recorded.into()),
            mode: Mode::Live { world, journal, kind, last_effect: AtomicU64::new(0) },
        }
    }

    pub(crate) fn replaying(
        run_id: RunId,
        scope: Arc<str>,
        path: StepPath,
        recorded: Vec<RecordedEffect>,
    ) -> Self {
        let mode = Mode::Replay { divergence: OnceLock::new() };
        Self { run_id, path, scope, recorded: Mutex::new(recorded.into()), mode }
    }

    /// The run that this step belongs to.
    pub fn run_id(&self) -> RunId {
        self.run_id
    }

    /// This step. With the run's id it makes an idempotency key that a crash does not change.
    pub fn path(&self) -> &StepPath {
        &self.path
    }

    /// Runs `perform` and journals its result, or returns the result journaled before.
    ///
    /// A journaled result is used when the step, `kind`, `request` and the run's scope all match.
    /// Otherwise a recovered run performs the effect again, and a replay reports a divergence. So
    /// `request` should hold everything that the result depends on. Make `T` a `Result` to journal
    /// a failure.
    pub async fn effect<T, F>(
        &self,
        kind: &str,
        request: &(impl Serialize + ?Sized),
        perform: impl FnOnce(Arc<W>) -> F,
    ) -> Result<T, RuntimeError>
    where
        T: Serialize + DeserializeOwned,
        F: Future<Output = T>,
    {
        if let Mode::Live { world, journal, .. } = &self.mode
            && !journal.is_stored()
        {
            return Ok(perform(world.clone()).await);
        }
        let request = json::encode("an effect's request", request)?;
        if let Some(effect) = self.take_recorded(kind, &request) {
            return effect.response.decode();
        }
        match &self.mode {
            Mode::Replay { divergence } => {
                let error =
                    RuntimeError::EffectDiverged { path: self.path.clone(), kind: kind.to_owned() };
                Err(divergence.get_or_init(|| error).clone())
            }
            Mode::Live { world, journal, kind: node_kind, last_effect } => {
                // Of a mutating node's effects in sequence, a crash can then repeat only the last.
                if *node_kind == NodeKind::Mutating {
                    journal.durable(last_effect.load(Ordering::Relaxed)).await?;
                }
                let stopwatch = Stopwatch::start();
                let value = perform(world.clone()).await;
                let timing = stopwatch.stop();
                let response = json::encode("an effect's result", &value)?;
                let seq = journal.effect(&self.path, kind, request, response, timing);
                last_effect.fetch_max(seq, Ordering::Relaxed);
                Ok(value)
            }
        }
    }

    /// The first effect that a replay could not supply, even if the node ignored the error.
    pub(crate) fn divergence(&self) -> Option<&RuntimeError> {
        match &self.mode {
            Mode::Replay { divergence } => divergence.get(),
            Mode::Live { .. } => None,
        }
    }

    fn take_recorded(&self, kind: &str, request: &str) -> Option<RecordedEffect> {
        let mut recorded = self.recorded.lock().unwrap_or_else(PoisonError::into_inner);
        let position = recorded.iter().position(|effect| {
            effect.kind == kind && effect.scope == self.scope && effect.request.equals(request)
        })?;
        recorded.remove(position)
    }
}
