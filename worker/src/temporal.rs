//! The connection to Temporal, and the names under which one home's work goes there.

use std::error::Error;
use std::time::Duration;

use askgraph_agent::Agent;
use askgraph_runtime::backend::async_trait;
use askgraph_runtime::{RunRecord, Supervisor};
use temporalio_client::envconfig::LoadClientConfigProfileOptions;
use temporalio_client::{
    Client, ClientOptions, Connection, ConnectionOptions, RetryOptions, WorkflowStartOptions,
};
use temporalio_common::envconfig::load_client_config_profile;
use tokio::time::timeout;

use crate::WorkerError;
use crate::chat::Chat;

/// A request waits this long for a Temporal that is restarting.
const PATIENCE: Duration = Duration::from_secs(30);
const CONNECTING: Duration = Duration::from_secs(5);
/// What a chat loses when its workflow is given to a worker that has frozen.
const WORKFLOW_TASK: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub struct Temporal {
    pub(crate) client: Client,
    address: String,
    /// Several homes can share a namespace, since each has a task queue of its own.
    pub(crate) queue: String,
    /// It never leaves the store, so nobody with Temporal alone can test guesses at a chat's name.
    secret: [u8; 32],
}

impl Temporal {
    /// From now on `agent` runs nothing itself, and hands its runs to workers.
    ///
    /// The namespace, TLS and an API key come from Temporal's usual `TEMPORAL_*` variables.
    pub async fn connect(address: &str, agent: &Agent) -> Result<Self, WorkerError> {
        let secret = *blake3::hash(agent.shared_id().await?.as_bytes()).as_bytes();
        let client = client(address).await.map_err(|cause| unusable(address, &*cause))?;
        let queue = format!("askgraph-{}", &blake3::hash(&secret).to_hex()[..12]);
        let temporal = Self { client, address: address.into(), queue, secret };
        agent.hand_runs_to(temporal.clone());
        Ok(temporal)
    }

    pub fn task_queue(&self) -> &str {
        &self.queue
    }

    pub(crate) fn unusable(&self, cause: &dyn Error) -> WorkerError {
        unusable(&self.address, cause)
    }

    fn start_of(&self, run: &RunRecord) -> WorkflowStartOptions {
        let mut chat = blake3::Hasher::new_keyed(&self.secret);
        for part in [&run.principal, &run.thread] {
            // No UTF-8 text holds the byte FF, so the parts cannot run into each other.
            chat.update(part.as_deref().unwrap_or_default().as_bytes()).update(b"\xff");
        }
        let id = format!("chat-{}", &chat.finalize().to_hex()[..32]);
        WorkflowStartOptions::new(&self.queue, id).task_timeout(WORKFLOW_TASK).build()
    }
}

#[async_trait]
impl Supervisor for Temporal {
    async fn dispatch(&self, run: &RunRecord) -> Result<(), String> {
        let options = self.start_of(run);
        let signal = self.client.signal_with_start_workflow(
            Chat::run,
            Vec::new(),
            Chat::ask,
            run.id,
            options,
        );
        match timeout(PATIENCE, signal).await {
            Ok(Ok(_)) => return Ok(()),
            Ok(Err(error)) => tracing::warn!(run_id = %run.id, %error, "Temporal refused a run."),
            Err(_) => tracing::warn!(run_id = %run.id, "Temporal did not answer."),
        }
        Err("Temporal is not available".into())
    }

    /// If this is lost, the chat waits for the worker's heartbeats to be missed.
    async fn cancel(&self, run: &RunRecord) {
        let (signal, options) = (Chat::cancel, self.start_of(run));
        let signal =
            self.client.signal_with_start_workflow(Chat::run, Vec::new(), signal, run.id, options);
        let _ = timeout(CONNECTING, signal).await;
    }
}

async fn client(address: &str) -> Result<Client, Box<dyn Error>> {
    // An error means that it is installed already.
    #[allow(deprecated, reason = "sqlx and reqwest use ring too")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let only_variables = LoadClientConfigProfileOptions::builder().disable_file(true).build();
    let mut profile = load_client_config_profile(only_variables, None)?;
    profile.address = Some(address.into());
    let namespace = profile.namespace.take().unwrap_or_else(|| "default".into());
    let mut options = ConnectionOptions::try_from(profile)?;
    options.connect_timeout = Some(CONNECTING);
    options.retry_options = RetryOptions::builder()
        .max_interval(Duration::from_secs(1))
        .max_elapsed_time(Some(PATIENCE))
        .max_retries(0)
        .build();
    Ok(Client::new(Connection::connect(options).await?, ClientOptions::new(namespace).build())?)
}

fn unusable(address: &str, cause: &dyn Error) -> WorkerError {
    let root = std::iter::successors(Some(cause), |it| (*it).source()).last().unwrap_or(cause);
    WorkerError::Temporal { address: address.into(), cause: root.to_string() }
}
