//! Decides whether an effect is performed or answered from the record, and journals it.

use std::sync::{Arc, OnceLock};

use askgraph_graph::Fault;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tracing::Instrument;

use crate::backend::ItemWrite;
use crate::clock::Timing;
use crate::context::Context;
use crate::entry::{EffectHead, Source};
use crate::error::RuntimeError;
use crate::history::RecordedEffect;
use crate::journal::Journal;
use crate::json::Json;
use crate::lock::lock;
use crate::testing::Script;

pub(crate) enum Mode<W> {
    Live(Live<W>),
    Replay { divergence: OnceLock<RuntimeError> },
}

pub(crate) struct Live<W> {
    pub journal: Arc<Journal>,
    pub outside: Outside<W>,
    pub is_mutating: bool,
    /// Another attempt may want the results, even with no store.
    pub may_retry: bool,
}

pub(crate) enum Outside<W> {
    World(Arc<W>),
    Behind(crate::StandIn, Arc<W>),
    Script(Arc<Script>),
}

impl<W> Clone for Outside<W> {
    fn clone(&self) -> Self {
        match self {
            Self::World(world) => Self::World(world.clone()),
            Self::Behind(stand_in, world) => Self::Behind(stand_in.clone(), world.clone()),
            Self::Script(script) => Self::Script(script.clone()),
        }
    }
}

pub(crate) struct Performed<T> {
    pub result: Result<T, Fault>,
    /// A change to a shared item, which commits together with the effect's entry.
    pub item: Option<ItemWrite>,
}

/// The effects known to one attempt. Each answers at most one call.
pub(crate) struct Ledger {
    unused: Vec<RecordedEffect>,
    used: Vec<RecordedEffect>,
}

impl Ledger {
    pub fn new(unused: Vec<RecordedEffect>) -> Self {
        Self { unused, used: Vec::new() }
    }
}

impl<W> Context<W> {
    pub(crate) async fn journaled<'a, T, F>(
        &'a self,
        kind: &str,
        request: &(impl Serialize + ?Sized),
        perform: impl FnOnce(&'a Live<W>) -> F,
    ) -> Result<T, RuntimeError>
    where
        T: Serialize + DeserializeOwned,
        F: Future<Output = Performed<T>>,
    {
        if let Mode::Live(live @ Live { may_retry: false, journal, .. }) = &self.mode
            && journal.lease.is_none()
        {
            return perform(live).await.result.map_err(RuntimeError::EffectFailed);
        }
        let request = Json::encode("an effect's request", request)?;
        if let Some(effect) = self.take_recorded(kind, &request) {
            let unreadable = |message| RuntimeError::unreadable(self.run_id, effect.seq, message);
            return match effect.head.failed {
                true => Err(effect
                    .response
                    .decode()
                    .map_or_else(unreadable, RuntimeError::EffectFailed)),
                false => effect.response.decode().map_err(unreadable),
            };
        }
        let live = match &self.mode {
            Mode::Live(live) => live,
            Mode::Replay { divergence } => {
                let (path, kind) = (self.path.clone(), kind.to_owned());
                return Err(divergence
                    .get_or_init(|| RuntimeError::EffectDiverged { path, kind })
                    .clone());
            }
        };
        // What the effect logs then names its run.
        let span = tracing::info_span!("effect", run_id = %self.run_id, step = %self.path);
        let stopwatch = live.journal.clock().stopwatch();
        let Performed { result, item } = perform(live).instrument(span).await;
        let timing = stopwatch.stop();
        let response = match &result {
            Ok(value) => Json::encode("an effect's result", value)?,
            Err(fault) => Json::encode("an effect's failure", fault)?,
        };
        let (path, kind, attempt) = (self.path.clone(), kind.to_owned(), self.attempt);
        let head =
            EffectHead { path, kind, attempt, failed: result.is_err(), source: Source::Performed };
        let (scope, duration_us) = (self.scope.clone(), timing.duration_us);
        let must_be_saved = live.is_mutating || item.is_some();
        let seq = self.record(
            live,
            RecordedEffect { seq: 0, head, scope, request, response, duration_us },
            timing,
            item,
        );
        // A crash can then repeat only the effects whose results the node has not yet seen.
        if must_be_saved {
            live.journal.durable(seq).await?;
        }
        result.map_err(RuntimeError::EffectFailed)
    }

    /// The first effect that a replay could not supply, even if the node ignored the error.
    pub(crate) fn divergence(&self) -> Option<&RuntimeError> {
        match &self.mode {
            Mode::Replay { divergence } => divergence.get(),
            Mode::Live(_) => None,
        }
    }

    /// What the next attempt may reuse, in the order of the calls.
    pub(crate) fn take_effects(&self) -> Vec<RecordedEffect> {
        let Ledger { unused, used, .. } = &mut *lock(&self.ledger);
        used.drain(..).chain(unused.drain(..)).collect()
    }

    fn take_recorded(&self, kind: &str, request: &Json) -> Option<RecordedEffect> {
        let mut ledger = lock(&self.ledger);
        let candidates = ledger.unused.iter().enumerate().filter(|(_, effect)| {
            effect.scope == self.scope
                && (!effect.head.failed || effect.head.attempt == self.attempt)
                && effect.answers(kind, request)
        });
        // What this run did itself answers the earlier calls, and offers the later ones.
        let (position, _) = candidates.min_by_key(|(_, it)| it.head.source == Source::Offered)?;
        let mut effect = ledger.unused.remove(position);
        match &self.mode {
            Mode::Live(live) if effect.head.source == Source::Offered => {
                drop(ledger);
                (effect.head.source, effect.head.attempt) = (Source::Reused, self.attempt);
                self.record(live, effect.clone(), live.journal.clock().now().into(), None);
            }
            _ => ledger.used.push(effect.clone()),
        }
        Some(effect)
    }

    fn record(
        &self,
        live: &Live<W>,
        mut effect: RecordedEffect,
        timing: Timing,
        item: Option<ItemWrite>,
    ) -> u64 {
        if let Some(lease) = &live.journal.lease {
            effect.seq = lease.append_with_item(&effect.to_entry(timing.started_at), item);
        }
        let seq = effect.seq;
        if live.may_retry {
            lock(&self.ledger).used.push(effect);
        }
        seq
    }
}
