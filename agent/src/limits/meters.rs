//! Every counter behind the limits. They are this process's own, and `shared` adds other servers'.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use askgraph_policies::Caller;
use askgraph_semantic::project::Allowance;
use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};

/// How long what was read from the project or the records is relied on.
const ALLOWANCE_LIFE: Duration = Duration::from_secs(1);
const TOKENS_LIFE: Duration = Duration::from_secs(10);
/// Where workers spend the tokens, the records are all that a server has.
const SHARED_TOKENS_LIFE: Duration = Duration::from_secs(1);
const STORED_RUNS_LIFE: Duration = Duration::from_millis(250);
/// A flood of requests must not become a flood of writes.
const NOTED_REFUSALS: Quota = Quota::per_minute(NonZeroU32::new(60).unwrap());

/// By principal.
pub(super) type Tally = HashMap<String, u32>;

#[derive(Default)]
pub(crate) struct Meters {
    by_principal: Mutex<HashMap<String, Meter>>,
    runs_begun: AtomicU64,
}

/// One person's.
#[derive(Clone, Default)]
pub(crate) struct Meter(Arc<Mutex<Counts>>);

#[derive(Default)]
struct Counts {
    allowance: Option<(Allowance, Instant)>,
    requests: Option<(u32, DefaultDirectRateLimiter)>,
    /// The requests admitted here that other servers have not been told of.
    untold: u32,
    /// Those admitted elsewhere that `requests` has not had room for yet.
    owed: u32,
    held: [u32; 2],
    streams_elsewhere: u32,
    /// The runs in the shared store when it was last asked, with those begun here since.
    stored_runs: Option<(u32, Instant)>,
    /// Since the beginning of a day, and when the records were last asked.
    tokens: Option<(Timestamp, u64, Instant)>,
    /// For each kind of error, with how many have not been noted.
    refusals: HashMap<String, (DefaultDirectRateLimiter, u64)>,
}

#[derive(Clone, Copy)]
pub(super) enum Holding {
    Run,
    Stream,
}

/// A place among a person's runs or streams, which is free again once this is dropped.
pub struct Held(Meter, Holding);

impl Meters {
    /// An administrator who views as a user still counts as themselves.
    pub fn of(&self, caller: &Caller) -> Meter {
        self.all().entry(caller.actor().principal()).or_default().clone()
    }

    /// Each person's requests since the last call, and their open streams.
    pub(super) fn tell(&self) -> (Tally, Tally) {
        let (mut requests, mut streams) = (Tally::new(), Tally::new());
        for (principal, meter) in self.all().iter() {
            let mut counts = meter.counts();
            let own = [std::mem::take(&mut counts.untold), counts.held[Holding::Stream as usize]];
            for (tally, count) in [&mut requests, &mut streams].into_iter().zip(own) {
                tally.extend((count > 0).then(|| (principal.clone(), count)));
            }
        }
        (requests, streams)
    }

    /// The same, from all other servers.
    pub(super) fn hear(&self, requests: &Tally, streams: &Tally) {
        let mut all = self.all();
        for principal in streams.keys() {
            all.entry(principal.clone()).or_default();
        }
        for (principal, meter) in all.iter() {
            let mut counts = meter.counts();
            counts.streams_elsewhere = streams.get(principal).copied().unwrap_or_default();
            counts.owed += requests.get(principal).unwrap_or(&0);
            counts.pay();
        }
    }

    fn all(&self) -> MutexGuard<'_, HashMap<String, Meter>> {
        self.by_principal.lock()
    }

    pub fn runs_begun(&self) -> u64 {
        self.runs_begun.load(Ordering::Relaxed)
    }

    pub(super) fn begin_run(&self) {
        self.runs_begun.fetch_add(1, Ordering::Relaxed);
    }
}

impl Meter {
    pub(super) fn allowance(&self) -> Option<Allowance> {
        Some(self.counts().allowance.filter(|(_, read)| read.elapsed() < ALLOWANCE_LIFE)?.0)
    }

    pub(super) fn allow(&self, allowance: Allowance) {
        self.counts().allowance = Some((allowance, Instant::now()));
    }

    /// A second's worth may come at once. The error is how long to wait.
    pub(super) fn request(&self, per_second: u32) -> Result<(), Duration> {
        let mut counts = self.counts();
        counts.requests.take_if(|(rate, _)| *rate != per_second);
        let quota = || {
            Quota::per_second(NonZeroU32::new(per_second.min(1_000_000)).unwrap_or(NonZeroU32::MIN))
        };
        counts.pay();
        let (_, limiter) =
            counts.requests.get_or_insert_with(|| (per_second, RateLimiter::direct(quota())));
        limiter.check().map_err(|until| until.wait_time_from(limiter.clock().now()))?;
        counts.untold = counts.untold.saturating_add(1);
        Ok(())
    }

    pub(super) fn hold(&self, what: Holding, most: u32) -> Option<Held> {
        let mut counts = self.counts();
        let most = match what {
            Holding::Stream => most.saturating_sub(counts.streams_elsewhere),
            Holding::Run => most,
        };
        let held = &mut counts.held[what as usize];
        (*held < most).then(|| *held += 1)?;
        Some(Held(self.clone(), what))
    }

    /// Counts a run that begins. `None` where the store must be asked, as it must near the limit.
    pub(super) fn stored_runs(&self, most: u32) -> Option<u32> {
        let mut counts = self.counts();
        let (runs, read) = counts.stored_runs.as_mut()?;
        *runs += 1;
        (read.elapsed() < STORED_RUNS_LIFE && *runs < most / 2).then_some(*runs)
    }

    pub(super) fn learn_stored_runs(&self, runs: u32) -> u32 {
        self.counts().stored_runs.insert((runs, Instant::now())).0
    }

    /// `None` where the records must be asked.
    pub(super) fn tokens(&self, day: Timestamp, is_shared: bool) -> Option<u64> {
        let life = if is_shared { SHARED_TOKENS_LIFE } else { TOKENS_LIFE };
        let known = self.counts().tokens;
        Some(known.filter(|(of, _, read)| *of == day && read.elapsed() < life)?.1)
    }

    /// The records may still lack what was just spent, so the count never falls within a day.
    pub(super) fn learn_tokens(&self, day: Timestamp, recorded: u64) -> u64 {
        let mut counts = self.counts();
        let own = counts.tokens.filter(|(of, ..)| *of == day).map_or(0, |(_, spent, _)| spent);
        counts.tokens.insert((day, own.max(recorded), Instant::now())).1
    }

    pub(super) fn spend(&self, tokens: u64) {
        self.counts().tokens.iter_mut().for_each(|(_, spent, _)| *spent += tokens);
    }

    /// `None` where this one is only counted. Else how many of its kind were, since the last.
    pub fn note_refusal(&self, kind: &str) -> Option<u64> {
        let mut counts = self.counts();
        let new = || (RateLimiter::direct(NOTED_REFUSALS), 0);
        let (limiter, unlisted) = counts.refusals.entry(kind.to_owned()).or_insert_with(new);
        if limiter.check().is_ok() {
            return Some(std::mem::take(unlisted));
        }
        *unlisted += 1;
        None
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock()
    }
}

impl Counts {
    /// A debt is forgiven beyond two seconds' worth, so that a burst does not shut anyone out for long.
    fn pay(&mut self) {
        let Some((rate, limiter)) = &self.requests else {
            self.owed = 0;
            return;
        };
        while self.owed > 0 && limiter.check().is_ok() {
            self.owed -= 1;
        }
        self.owed = self.owed.min(rate.saturating_mul(2));
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.counts().held[self.1 as usize] -= 1;
    }
}
