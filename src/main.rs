//! The `askgraph` command. It parses arguments and prints; the agent decides everything else.

mod arguments;
mod artifacts;
mod ask;
mod attribution;
mod audit;
mod backup;
mod check;
mod cluster;
mod completions;
mod eval;
mod export;
mod init;
mod knowledge;
mod learning;
mod lineage;
mod mcp;
mod memory;
mod output;
mod reconcile;
mod runs;
mod secret;
mod serve;
mod signals;
mod sql;
mod telemetry;
mod tokens;
mod uploads;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use askgraph_agent::{Agent, AgentError, Key, Reply, Storage, stop_queries};
use askgraph_runtime::RuntimeError;
use clap::Parser;

use arguments::{Arguments, Command};

const KEY: &str = "ASKGRAPH_RUNS_KEY";

type Outcome = Result<ExitCode, Box<dyn std::error::Error>>;

/// Scans and checkpoints allocate from many threads at once.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// As the main thread has. The deepest definitions that a project may hold need over the usual 2 MiB.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime = builder.enable_all().thread_stack_size(STACK_BYTES).build();
    runtime.expect("the runtime's threads can be started").block_on(start())
}

async fn start() -> ExitCode {
    // Programs that pass `--json` get one object even when the arguments themselves are wrong.
    let json = std::env::args_os().any(|argument| argument == "--json");
    let outcome = match Arguments::try_parse() {
        Ok(arguments) => run(arguments).await,
        Err(error) if json && error.use_stderr() => Err(error.to_string().trim().into()),
        Err(error) => error.exit(),
    };
    stop_queries().await;
    outcome.unwrap_or_else(|error| {
        if json {
            output::json(&Reply::failed(&error));
        } else {
            output::aside(&format!("error: {error}"));
        }
        ExitCode::FAILURE
    })
}

async fn run(Arguments { home, command }: Arguments) -> Outcome {
    let command = match command {
        Command::Stored(arguments::Stored::Reconcile(it)) if !it.needs_home() => {
            tokio::spawn(stop_when_interrupted());
            return reconcile::run(None, it).await;
        }
        Command::Stored(command) => command,
        Command::Move(it) => {
            return cluster::move_to(&home_folder(home)?, storage()?, key()?, it).await;
        }
        Command::Init(init) => return init::run(init).await,
        Command::Export(export) => return export::run(export),
        Command::Lineage(lineage) => return lineage::run(lineage),
        Command::Courier => return telemetry::deliver(),
        Command::Completions { shell } => return Ok(completions::run(shell)),
        Command::Schema => {
            output::pretty_json(&askgraph_agent::project_schema());
            return Ok(ExitCode::SUCCESS);
        }
        Command::Graph => {
            output::line(askgraph_agent::workflow_as_mermaid().trim_end());
            return Ok(ExitCode::SUCCESS);
        }
    };
    let home = home_folder(home)?;
    let telemetry = telemetry::start(matches!(
        command,
        arguments::Stored::Serve(_) | arguments::Stored::Mcp(_) | arguments::Stored::Worker(_)
    ));
    let agent = Arc::new(open_agent(&home).await?.with_telemetry(telemetry));
    if matches!(
        command,
        arguments::Stored::Ask(_)
            | arguments::Stored::Sql(_)
            | arguments::Stored::Check(_)
            | arguments::Stored::Eval(_)
    ) {
        tokio::spawn(stop_when_interrupted());
    }
    let outcome = match command {
        arguments::Stored::Ask(ask) => ask::run(&agent, ask, false).await,
        arguments::Stored::Explain(ask) => ask::run(&agent, ask, true).await,
        arguments::Stored::Sql(sql) => sql::run(&agent, sql).await,
        arguments::Stored::Reconcile(it) => reconcile::run(Some(&agent), it).await,
        arguments::Stored::Check(check) => check::run(&agent, check).await,
        arguments::Stored::Eval(eval) => eval::run(&agent, *eval, &home).await,
        arguments::Stored::Serve(serve) => serve::run(agent.clone(), serve).await,
        arguments::Stored::Mcp(viewer) => mcp::run(agent.clone(), viewer).await,
        arguments::Stored::Worker(it) => cluster::work(agent.clone(), it).await,
        arguments::Stored::Knowledge(command) => knowledge::run(&agent, command).await,
        arguments::Stored::Skills(command) => knowledge::skills(&agent, command).await,
        arguments::Stored::Feedback(it) => learning::feedback(&agent, it).await,
        arguments::Stored::Review(it) => learning::review(&agent, it).await,
        arguments::Stored::Rules(it) => learning::rules(&agent, it).await,
        arguments::Stored::Memory(it) => memory::run(&agent, it).await,
        arguments::Stored::Artifacts(it) => artifacts::run(&agent, it).await,
        arguments::Stored::Token(it) => tokens::run(&agent, it).await,
        arguments::Stored::Uploads(it) => uploads::run(&agent, it).await,
        arguments::Stored::Secret(it) => secret::run(&agent, it).await,
        arguments::Stored::Audit(it) => audit::run(&agent, it).await,
        arguments::Stored::Backup(it) => backup::run(&agent, it).await,
        arguments::Stored::Runs(runs) => runs::run(&agent, runs).await,
    };
    agent.close().await;
    outcome
}

/// A database server would go on with its query after this process has ended.
async fn stop_when_interrupted() {
    if tokio::signal::ctrl_c().await.is_ok() {
        stop_queries().await;
        std::process::exit(130);
    }
}

fn home_folder(given: Option<PathBuf>) -> Result<PathBuf, &'static str> {
    arguments::home_folder(given).ok_or("Set ASKGRAPH_HOME to a folder for the runs.")
}

fn key() -> Result<Option<Key>, RuntimeError> {
    std::env::var_os(KEY).map(|key| key.to_string_lossy().parse()).transpose()
}

fn storage() -> Result<Storage, AgentError> {
    let address = std::env::var_os("ASKGRAPH_STORE").filter(|it| !it.is_empty());
    address.map_or(Ok(Storage::Sqlite), |it| Storage::postgres(&it.to_string_lossy()))
}

async fn open_agent(home: &Path) -> Result<Agent, String> {
    let opened = async { Agent::open_in(home, storage()?, key()?).await };
    opened.await.map_err(|error| match error {
        AgentError::Runtime(
            RuntimeError::InvalidKey
            | RuntimeError::KeyNeeded
            | RuntimeError::WrongKey
            | RuntimeError::NotEncrypted,
        ) => format!("{error}. See {KEY} and ASKGRAPH_HOME."),
        AgentError::Postgres(_) => format!("{error} See ASKGRAPH_STORE."),
        error => error.to_string(),
    })
}
