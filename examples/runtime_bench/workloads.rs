//! The workloads. Each checks its result.

use std::sync::Arc;
use std::time::Instant;

use askgraph_runtime::{RunHandle, RunId, State, Store, Workflow};
use serde_json::{Value, json};

use crate::graphs::{self, CHAIN_NODES, Chat, Counter, Gathered, text};
use crate::{Fallible, Mode, USAGE};

const STATE_BYTES: usize = 2048;
const MESSAGE_BYTES: usize = 1024;
const PAUSED_AT_ONCE: usize = 500;

pub struct Bench {
    pub mode: Mode,
    pub store: Option<Store>,
    /// `None` is the warm-up.
    pub scale: Option<usize>,
}

impl Bench {
    pub async fn run(&self, workload: &str) -> Fallible<Value> {
        let size = |full: usize| self.scale.map_or(2, |scale| full * scale);
        let seconds = match workload {
            "chain" => self.chains(size(200), 1).await?,
            "concurrent" => self.chains(1, size(256)).await?,
            "fanout" => self.fan_out(size(1000)).await?,
            "loop" => self.chat(size(1000)).await?.1,
            "history" => self.history(size(1000)).await?,
            "paused" => return self.paused(size(100_000 / PAUSED_AT_ONCE)).await,
            _ => return Err(USAGE.into()),
        };
        Ok(json!({"wall_s": seconds}))
    }

    fn start<S: State, E: Send + Sync + 'static>(
        &self,
        workflow: &Workflow<S, E>,
        env: impl Into<Arc<E>>,
        state: S,
    ) -> RunHandle<S> {
        let launch = workflow.run(env, ());
        match &self.store {
            Some(store) => launch.store(store).start(state),
            None => launch.start(state),
        }
    }

    async fn chains(&self, rounds: usize, at_once: usize) -> Fallible<f64> {
        let workflow = graphs::chain(self.mode)?;
        let state = Counter { payload: text(STATE_BYTES, 0), count: 0 };
        let began = Instant::now();
        for _ in 0..rounds {
            let runs: Vec<_> =
                (0..at_once).map(|_| self.start(&workflow, (), state.clone())).collect();
            for run in runs {
                check(run.outcome().await?.state.count == CHAIN_NODES, "every node ran once")?;
            }
        }
        Ok(began.elapsed().as_secs_f64())
    }

    async fn fan_out(&self, width: usize) -> Fallible<f64> {
        let workflow = graphs::fan_out(self.mode)?;
        let began = Instant::now();
        let outcome =
            self.start(&workflow, (), Gathered { width, results: Vec::new() }).outcome().await?;
        let seconds = began.elapsed().as_secs_f64();
        check(outcome.state.results.into_iter().eq(0..width), "every task ran once")?;
        if let Some(store) = &self.store {
            check(store.steps(outcome.run_id).await?.len() == width + 1, "every task was saved")?;
        }
        Ok(seconds)
    }

    async fn chat(&self, steps: usize) -> Fallible<(RunId, f64)> {
        let workflow = graphs::chat(self.mode)?;
        let lines = Arc::new(Vec::from_iter((0..steps).map(|seed| text(MESSAGE_BYTES, seed))));
        let began = Instant::now();
        let run = self.start(&workflow, lines.clone(), Chat { steps, messages: Vec::new() });
        let outcome = run.outcome().await?;
        let seconds = began.elapsed().as_secs_f64();
        check(outcome.state.messages == *lines, "one message a step")?;
        Ok((outcome.run_id, seconds))
    }

    /// Reads back the state after every step of a loop.
    async fn history(&self, steps: usize) -> Fallible<f64> {
        let store = self.needed_store()?;
        let (run, _) = self.chat(steps).await?;
        let began = Instant::now();
        let (mut states, mut messages) = (store.states::<Chat>(run, 0), 0);
        while let Some(step) = states.next().await? {
            messages += step.state.messages.len();
        }
        let seconds = began.elapsed().as_secs_f64();
        check(messages == steps * (steps + 1) / 2, "every state is complete")?;
        Ok(seconds)
    }

    /// Leaves runs paused at a gate, and reports the memory after a tenth of them and after all.
    async fn paused(&self, rounds: usize) -> Fallible<Value> {
        let (store, workflow) = (self.needed_store()?, graphs::gate()?);
        let state = Counter { payload: text(STATE_BYTES, 0), count: 0 };
        let (began, mut oldest, mut early) = (Instant::now(), None, None);
        for round in 1..=rounds {
            let runs: Vec<_> =
                (0..PAUSED_AT_ONCE).map(|_| self.start(&workflow, (), state.clone())).collect();
            for run in runs {
                oldest.get_or_insert(run.id());
                check(run.outcome().await?.ending.gates().len() == 1, "every run paused")?;
            }
            early = early.or_else(|| resident_kib().filter(|_| round * 10 >= rounds));
        }
        let report = json!({
            "wall_s": began.elapsed().as_secs_f64(),
            "runs": rounds * PAUSED_AT_ONCE,
            "rss_kib_at_a_tenth": early,
            "rss_kib": resident_kib(),
        });
        let resumed =
            workflow.run((), ()).store(store).resume(oldest.ok_or("no run began")?, 7).await?;
        check(resumed.outcome().await?.state.count == 7, "the oldest run resumes")?;
        Ok(report)
    }

    fn needed_store(&self) -> Fallible<&Store> {
        Ok(self.store.as_ref().ok_or("this workload needs a store")?)
    }
}

fn check(holds: bool, what: &str) -> Fallible<()> {
    if holds { Ok(()) } else { Err(format!("wrong result: expected that {what}").into()) }
}

/// Known on Linux only.
fn resident_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))?
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}
