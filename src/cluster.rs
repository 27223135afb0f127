//! `askgraph worker` and `askgraph move`, and a server's link to its workers.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use askgraph_agent::{Agent, Key, Storage, move_home};
use clap::Args;
use serde_json::json;

use crate::arguments::Keep;
use crate::{Outcome, output};

const TEMPORAL: &str = "ASKGRAPH_TEMPORAL";

#[derive(Args)]
#[cfg_attr(not(feature = "temporal"), allow(dead_code, reason = "the help still shows them"))]
pub struct Worker {
    /// How many runs it takes at once
    #[arg(long, default_value_t = 64, value_name = "NUMBER", value_parser = clap::value_parser!(u16).range(1..))]
    slots: u16,
    /// How long runs get to finish after SIGTERM or Ctrl-C. Other workers go on with the rest
    #[arg(long, default_value_t = 25, value_name = "SECONDS")]
    grace: u16,
    /// Serve /metrics for Prometheus here, with no sign-in
    #[arg(long, value_name = "ADDRESS:PORT")]
    metrics: Option<std::net::SocketAddr>,
    #[command(flatten)]
    keep: Keep,
}

#[derive(Args)]
pub struct Move {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn move_to(home: &Path, storage: Storage, key: Option<Key>, asked: Move) -> Outcome {
    let copied = move_home(home, &storage, key).await?;
    if asked.json {
        let tables = copied.iter().map(|it| (it.table.clone(), json!(it.rows)));
        output::json(&json!({"tables": serde_json::Map::from_iter(tables)}));
    } else {
        copied.iter().for_each(|it| output::line(&format!("{:>10}  {}", it.rows, it.table)));
        output::line("Every table reads the same in PostgreSQL. The home was left as it was.");
    }
    let keys = home.join(askgraph_agent::KEY_FILE);
    if keys.exists() {
        let keys = keys.display();
        output::aside(&format!("Give every process the key in {keys} as ASKGRAPH_SECRETS_KEY."));
    }
    Ok(ExitCode::SUCCESS)
}

pub fn temporal() -> Option<String> {
    let address = std::env::var_os(TEMPORAL).filter(|it| !it.is_empty())?;
    Some(address.to_string_lossy().into_owned())
}

#[cfg(feature = "temporal")]
pub async fn hand_over(agent: &Agent, address: &str) -> Result<(), Box<dyn std::error::Error>> {
    let temporal = askgraph_worker::Temporal::connect(address, agent).await?;
    output::aside(&format!("Runs go to the workers of the task queue {}.", temporal.task_queue()));
    Ok(())
}

#[cfg(feature = "temporal")]
pub async fn work(agent: Arc<Agent>, Worker { slots, grace, metrics, keep }: Worker) -> Outcome {
    use askgraph_worker::{Temporal, WorkerSettings};

    let address = temporal().ok_or(format!("Set {TEMPORAL} to Temporal's host:port."))?;
    agent.be_a_worker();
    let temporal = Temporal::connect(&address, &agent).await?;
    if let Some(address) = metrics {
        let listener = tokio::net::TcpListener::bind(address).await;
        let listener = listener.map_err(|cause| format!("Cannot listen on {address}: {cause}."))?;
        output::aside(&format!("Metrics are at http://{}/metrics", listener.local_addr()?));
        tokio::spawn(askgraph_server::serve_metrics(agent.clone(), listener));
    }
    let mut signals = crate::signals::Signals::new()?;
    let (stop, stopping) = tokio::sync::oneshot::channel();
    let settings = WorkerSettings {
        slots: slots.into(),
        grace: std::time::Duration::from_secs(grace.into()),
        keeping: keep.into(),
    };
    let ready =
        || output::line(&format!("Working on {} with {slots} slots", temporal.task_queue()));
    let impatient = async {
        signals.next().await;
        output::aside(&format!("Stopping within {grace} s. Another signal stops at once."));
        _ = stop.send(());
        // A Temporal that is away would keep the worker from saying goodbye.
        let longest = std::time::Duration::from_secs(u64::from(grace) + 5);
        _ = tokio::time::timeout(longest, signals.next()).await;
    };
    tokio::select! {
        worked = temporal.work(&agent, settings, ready, async { _ = stopping.await }) => worked?,
        () = agent.keep_pruning(None, output::aside) => {}
        () = impatient => {}
    }
    agent.abandon_runs().await;
    Ok(ExitCode::SUCCESS)
}

#[cfg(not(feature = "temporal"))]
const LEFT_OUT: &str = "This build has no workers. Build it with `--features temporal`.";

#[cfg(not(feature = "temporal"))]
pub async fn hand_over(_: &Agent, _: &str) -> Result<(), Box<dyn std::error::Error>> {
    Err(format!("{TEMPORAL} is set. {LEFT_OUT}").into())
}

#[cfg(not(feature = "temporal"))]
pub async fn work(_: Arc<Agent>, _: Worker) -> Outcome {
    Err(LEFT_OUT.into())
}
