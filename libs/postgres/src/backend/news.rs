//! Wakes those who follow a run when any process has committed to it.
//!
//! The notification follows the commit and is no part of it: PostgreSQL lets only one transaction
//! that notifies commit at a time. So one can be lost, and followers also look now and then.

use std::collections::HashMap;
use std::time::Duration;

use askgraph_runtime::RunId;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use sqlx::{PgPool, query};
use tokio::sync::{mpsc, watch};

use crate::patience::within;

const LONGEST_SILENCE: Duration = Duration::from_secs(2);
/// A payload must be shorter than 8,000 bytes.
const RUNS_PER_NOTIFICATION: usize = 200;

#[derive(Default)]
pub(super) struct News {
    /// Dropping a run's sender wakes its followers.
    followed: Mutex<HashMap<RunId, watch::Sender<()>>>,
    is_wanted: watch::Sender<bool>,
}

impl News {
    pub fn of(&self, run: RunId) -> BoxFuture<'static, ()> {
        self.is_wanted.send_if_modified(|is_wanted| !std::mem::replace(is_wanted, true));
        let mut follower = self.followed.lock().entry(run).or_default().subscribe();
        Box::pin(async move { drop(follower.changed().await) })
    }

    pub async fn is_wanted(&self) {
        let _ = self.is_wanted.subscribe().wait_for(|is_wanted| *is_wanted).await;
    }

    pub fn wake(&self, payload: &str) {
        let mut followed = self.followed.lock();
        for run in payload.split(' ').filter_map(|run| run.parse::<RunId>().ok()) {
            followed.remove(&run);
        }
    }

    pub fn wake_all(&self) {
        self.followed.lock().clear();
    }

    /// Tells every process of the runs in `changed`, up to a `None`.
    pub async fn spread(
        &self,
        mut changed: mpsc::UnboundedReceiver<Option<RunId>>,
        pool: &PgPool,
        channel: &str,
    ) {
        let (mut runs, mut ticks) = (Vec::new(), tokio::time::interval(LONGEST_SILENCE));
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        while !changed.is_closed() || !changed.is_empty() {
            tokio::select! {
                _ = ticks.tick() => self.wake_all(),
                _ = changed.recv_many(&mut runs, RUNS_PER_NOTIFICATION) => {}
            }
            if runs.contains(&None) {
                changed.close();
            }
            let ids = Vec::from_iter(runs.drain(..).flatten().map(|run| run.to_string()));
            if !ids.is_empty() {
                let notify = query("SELECT pg_notify($1, $2)").bind(channel).bind(ids.join(" "));
                let _ = within(LONGEST_SILENCE, notify.execute(pool)).await;
            }
        }
        self.wake_all();
    }
}
