//! Limits across the servers that share a store.
//!
//! Runs are counted in the store, so a server's death changes nothing. A write for each request
//! would cost more than most requests do, so servers tell each other of those a few times a second.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use askgraph_policies::Caller;
use askgraph_runtime::{RunFilter, RunStatus, RuntimeError};
use serde::{Deserialize, Serialize};

use super::meters::{Meter, Tally};
use crate::{Agent, AgentError};

const MEMORY: &str = "limits";
const ROUND: Duration = Duration::from_millis(200);
/// A server that misses a few rounds still hears of their requests.
const ROUNDS_KEPT: usize = 4;
/// A dead server's streams count for this long.
const REPORT_LIFE: Duration = Duration::from_secs(3);

#[derive(Default, Serialize, Deserialize)]
struct Report {
    /// Each with its round's number.
    requests: VecDeque<(u64, Tally)>,
    streams: Tally,
}

impl Agent {
    /// For as long as a server runs. It ends at once unless the store is shared.
    pub async fn share_limits(&self) {
        let (name, mut report) = (uuid::Uuid::new_v4().to_string(), Report::default());
        let mut heard = HashMap::new();
        for round in (1..).take_while(|_| self.storage.is_shared()) {
            let (requests, streams) = self.meters.tell();
            let has_news =
                !(requests.is_empty() && streams.is_empty() && report.streams.is_empty());
            report.streams = streams;
            report.requests.push_front((round, requests));
            report.requests.truncate(ROUNDS_KEPT);
            if let Err(error) = self.exchange(&name, has_news.then_some(&report), &mut heard).await
            {
                tracing::debug!(%error, "Other servers' requests were not counted.");
            }
            tokio::time::sleep(ROUND).await;
        }
    }

    /// `heard` has the last round that was counted for each server.
    async fn exchange(
        &self,
        name: &str,
        own: Option<&Report>,
        heard: &mut HashMap<String, u64>,
    ) -> Result<(), RuntimeError> {
        let memory = self.store.memory(MEMORY);
        if let Some(report) = own {
            memory.put(name, report, Some(REPORT_LIFE)).await?;
        }
        let reports: Vec<(String, Report)> = memory.list("").await?;
        let (mut requests, mut streams, before) =
            (Tally::new(), Tally::new(), std::mem::take(heard));
        for (server, report) in reports.into_iter().filter(|(server, _)| server != name) {
            let last = before.get(&server).copied().unwrap_or_default();
            heard.insert(server, report.requests.front().map_or(last, |(round, _)| *round));
            let new = report.requests.into_iter().filter(|(round, _)| *round > last);
            for (principal, count) in new.flat_map(|(_, tally)| tally) {
                *requests.entry(principal).or_default() += count;
            }
            for (principal, count) in report.streams {
                *streams.entry(principal).or_default() += count;
            }
        }
        self.meters.hear(&requests, &streams);
        Ok(())
    }

    /// How many runs this process may hold for the caller, who may have `most` in all.
    pub(super) async fn room_for_runs(
        &self,
        caller: &Caller,
        meter: &Meter,
        most: u32,
    ) -> Result<u32, AgentError> {
        if !self.storage.is_shared() {
            return Ok(most);
        }
        let stored = match meter.stored_runs(most) {
            Some(stored) => stored,
            None => {
                let (principal, status) = (Some(caller.principal()), Some(RunStatus::Running));
                let running = RunFilter { principal, status, limit: most, ..RunFilter::default() };
                meter.learn_stored_runs(self.store.runs(&running).await?.len() as u32)
            }
        };
        // A run for a worker is held here only until it is saved. Any other is among those stored.
        Ok(if self.store.is_supervised() || stored >= most {
            most.saturating_sub(stored)
        } else {
            most
        })
    }
}
