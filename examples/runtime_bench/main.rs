//! Times one workload through the public API, on a fresh file in the temporary folder.
//!
//! ```sh
//! cargo run --release --example runtime_bench -- WORKLOAD MODE [SCALE]
//! ```
//!
//! `bench/compare.py` runs the same workloads on LangGraph. `SCALE` multiplies the size.

mod graphs;
mod workloads;

use std::process::ExitCode;

use askgraph_runtime::Store;
use serde_json::{Value, json};

use crate::workloads::Bench;

const USAGE: &str = "usage: runtime_bench chain|concurrent|fanout|loop|history|paused \
                     strict|pipelined|none [SCALE]";

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Each step is on disk before the next starts.
    Strict,
    /// The nodes are declared pure, so they run ahead of the disk. Every step is still saved.
    Pipelined,
    /// Pure nodes and no store.
    None,
}

#[tokio::main]
async fn main() -> ExitCode {
    // Runs are started from a task, as they are in a server.
    match tokio::spawn(measure()).await.unwrap_or_else(|panic| Err(panic.into())) {
        Ok(report) => {
            println!("{report}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

async fn measure() -> Fallible<Value> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (workload, mode, scale) = match &arguments[..] {
        [workload, mode] => (workload, mode, 1),
        [workload, mode, scale] => {
            (workload, mode, scale.parse().ok().filter(|&it| it > 0).ok_or(USAGE)?)
        }
        _ => return Err(USAGE.into()),
    };
    let mode = match mode.as_str() {
        "strict" => Mode::Strict,
        "pipelined" => Mode::Pipelined,
        "none" => Mode::None,
        _ => return Err(USAGE.into()),
    };
    let folder = tempfile::tempdir()?;
    let mut report = Value::Null;
    // The warm-up has a file of its own, so the measured one holds only measured runs.
    for (name, scale) in [("warm-up.db", None), ("bench.db", Some(scale))] {
        let file = folder.path().join(name);
        let store = if mode == Mode::None { None } else { Some(Store::open(&file).await?) };
        let bench = Bench { mode, store, scale };
        report = bench.run(workload).await?;
        if let Some(store) = bench.store {
            store.close().await;
        }
        report["db_bytes"] = json!(file.metadata().map_or(0, |data| data.len()));
    }
    Ok(report)
}
