//! Streams that read a run's log as it grows.
//!
//! A stream pulls from the store and holds one page. So a run never waits for a reader, nothing
//! piles up for a slow one, and only what is on disk is ever seen.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use askgraph_graph::{State, StepId, StepPath};
use futures_util::Stream;
use futures_util::future::BoxFuture;
use tokio::sync::watch;

use super::Store;
use super::lease::Progress;
use super::log::Effects;
use crate::backend::RunRow;
use crate::entry::{Head, Saved};
use crate::error::RuntimeError;
use crate::event::Event;
use crate::records::RunStatus;
use crate::run_id::RunId;

const PAGE_ENTRIES: u64 = 256;

impl Store {
    /// The run's events with a `seq` above `after`: first those that are saved, then new ones as
    /// they are, until the run has stopped. Pass 0 for all, or the last `seq` seen to rejoin.
    ///
    /// The run may be in another process.
    pub fn events(&self, run: RunId, after: u64) -> EventStream {
        EventStream(Follower::new(self, run, after))
    }

    /// The events that the run has so far, without waiting for more.
    pub async fn saved_events(&self, run: RunId) -> Result<Vec<Event>, RuntimeError> {
        let row = self.run_row(run).await?;
        if row.record.compacted {
            return Err(RuntimeError::Compacted(run));
        }
        let log = self.log_from(&row, 1, Effects::Skip).await?;
        log.iter().filter_map(|saved| Event::of(saved).transpose()).collect()
    }

    /// Like [`events`](Self::events), but gives the whole state after each step of the outermost
    /// graph. On a run that has stopped, this is its history.
    pub fn states<S: State>(&self, run: RunId, after: u64) -> StateStream<S> {
        StateStream {
            follower: Follower::new(self, run, after),
            latest: None,
            before_fan_out: None,
            last_join: None,
            joins: HashSet::new(),
        }
    }
}

/// A run's events, in order, with no gap and no repeat. See [`Store::events`].
#[derive(Debug)]
pub struct EventStream(Follower);

impl EventStream {
    /// The next event, or `None` once the run has stopped and all have been read.
    ///
    /// If the run's process dies, the saved events are followed by
    /// [`Interrupted`](RuntimeError::Interrupted). Dropping the future loses no event.
    pub async fn next(&mut self) -> Result<Option<Event>, RuntimeError> {
        while let Some(saved) = self.0.peek().await? {
            let event = Event::of(saved)?;
            self.0.advance();
            if event.is_some() {
                return Ok(event);
            }
        }
        Ok(None)
    }

    /// The same events as a [`Stream`], which ends after an error.
    pub fn into_stream(self) -> impl Stream<Item = Result<Event, RuntimeError>> + Send {
        futures_util::stream::try_unfold(self, |mut events| async move {
            Ok(events.next().await?.map(|event| (event, events)))
        })
    }

    /// Ends at the next pause too, even if someone continues the run at once.
    pub(crate) fn until_next_stop(mut self) -> Self {
        self.0.ends_at_stop = true;
        self
    }
}

/// The states of a run, step by step. See [`Store::states`].
#[derive(Debug)]
pub struct StateStream<S> {
    follower: Follower,
    latest: Option<(StepId, Arc<S>)>,
    /// The state that the tasks of the latest fan-out saw, by their parent.
    before_fan_out: Option<(Option<StepId>, Arc<S>)>,
    /// With this, a loop around parallel branches is not read from its start at every turn.
    last_join: Option<(StepId, Arc<S>)>,
    /// The join entries that no step has followed yet.
    joins: HashSet<StepId>,
}

/// The state after one step, as [`Store::state_after`] gives it.
#[derive(Clone, Debug)]
pub struct StepState<S> {
    /// The step's place in the run's log.
    pub seq: u64,
    /// The step.
    pub path: StepPath,
    /// Drop this before asking for the next, and the next is made without a copy.
    pub state: Arc<S>,
}

impl<S: State> StateStream<S> {
    /// The next state, with the same promises as [`EventStream::next`].
    pub async fn next(&mut self) -> Result<Option<StepState<S>>, RuntimeError> {
        let (saved, step) = loop {
            let Some(saved) = self.follower.peek().await? else { return Ok(None) };
            match &saved.entry.head {
                Head::Step(step) if step.path.within.is_none() => {
                    break (saved.clone(), step.clone());
                }
                Head::Join { .. } => {
                    self.joins.insert(saved.seq);
                }
                _ => {}
            }
            self.follower.advance();
        };
        let mut state = self.state_before(step.parent).await?;
        self.before_fan_out = step.path.branch.map(|_| (step.parent, state.clone()));
        saved.apply_to(Arc::make_mut(&mut state))?;
        self.follower.advance();
        self.latest = Some((saved.seq, state.clone()));
        Ok(Some(StepState { seq: saved.seq, path: step.path, state }))
    }

    async fn state_before(&mut self, parent: Option<StepId>) -> Result<Arc<S>, RuntimeError> {
        let latest = self.latest.take().filter(|(seq, _)| Some(*seq) == parent);
        let shared = self.before_fan_out.take().filter(|(before, _)| *before == parent);
        if let Some(state) = latest.map(|(_, state)| state).or(shared.map(|(_, state)| state)) {
            return Ok(state);
        }
        let (Follower { store, run, .. }, seq) = (&self.follower, parent.unwrap_or(1));
        let shortcut = match &self.last_join {
            Some((join, state)) => store.state_since(*run, (*join, &**state), seq).await?,
            None => None,
        };
        let state = Arc::new(match shortcut {
            Some(state) => state,
            None => store.state_at(*run, seq).await?,
        });
        if self.joins.remove(&seq) {
            self.last_join = Some((seq, state.clone()));
        }
        Ok(state)
    }
}

#[derive(Debug)]
struct Follower {
    store: Store,
    run: RunId,
    /// The last entry fetched.
    fetched: u64,
    page: VecDeque<Saved>,
    ends_at_stop: bool,
    has_ended: bool,
}

enum Standing {
    Here(watch::Receiver<Progress>),
    Stored(BoxFuture<'static, ()>, Box<RunRow>),
}

impl Follower {
    fn new(store: &Store, run: RunId, after: u64) -> Self {
        let (store, page) = (store.clone(), VecDeque::new());
        Self { store, run, fetched: after, page, ends_at_stop: false, has_ended: false }
    }

    async fn peek(&mut self) -> Result<Option<&Saved>, RuntimeError> {
        while self.page.is_empty() && !self.has_ended {
            self.fetch().await?;
        }
        Ok(self.page.front().filter(|_| !self.has_ended))
    }

    fn advance(&mut self) {
        let head = self.page.pop_front().map(|saved| saved.entry.head);
        self.has_ended = self.ends_at_stop && matches!(head, Some(Head::Stopped { .. }));
    }

    /// Fills the page, or ends the stream, or waits until it is worth trying again.
    async fn fetch(&mut self) -> Result<(), RuntimeError> {
        let (store, run) = (&self.store, self.run);
        // How the run stands is read first, so that no entry can slip in behind an ending.
        let standing = match store.running(run).map(|lease| lease.saved.subscribe()) {
            Some(progress) => Standing::Here(progress),
            None => {
                Standing::Stored(store.0.backend.news(run), Box::new(store.run_row(run).await?))
            }
        };
        if matches!(&standing, Standing::Stored(_, row) if row.record.compacted) {
            return Err(RuntimeError::Compacted(run));
        }
        let seqs = self.fetched.saturating_add(1)..=self.fetched.saturating_add(PAGE_ENTRIES);
        self.page = store.entries(run, seqs, Effects::Skip).await?.into();
        if let Some(last) = self.page.back() {
            self.fetched = last.seq;
            return Ok(());
        }
        match standing {
            // An error here means that the run has left this store, and the next round reads why.
            Standing::Here(mut progress) => drop(progress.changed().await),
            Standing::Stored(news, row) => match row.record.status {
                RunStatus::Running => news.await,
                RunStatus::Interrupted => return Err(RuntimeError::Interrupted(run)),
                _ if self.fetched < row.last_stop => {
                    return Err(RuntimeError::missing(run, self.fetched + 1));
                }
                _ => self.has_ended = true,
            },
        }
        Ok(())
    }
}
