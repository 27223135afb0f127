//! One model on one server, and what has been learned of it.

use std::fmt;
use std::time::Duration;

use askgraph_semantic::project::ModelSettings;
use parking_lot::Mutex;

use crate::breaker::Breaker;
use crate::dialect::Dialect;
use crate::fault::Fault;
use crate::retries::Retries;
use crate::transport::Transport;
use crate::{CallLog, Failure, budget};

pub struct Client {
    pub(crate) settings: ModelSettings,
    pub(crate) transport: Transport,
    pub(crate) breaker: Mutex<Breaker>,
    pub(crate) dialect: Mutex<Dialect>,
}

impl Client {
    pub(crate) fn new(settings: ModelSettings, key: Option<String>) -> Result<Self, String> {
        let idle = Duration::from_secs_f64(settings.idle_seconds);
        Ok(Self {
            transport: Transport::new(&settings.url, key, idle)?,
            breaker: Mutex::default(),
            dialect: Mutex::new(Dialect::of(&settings)),
            settings,
        })
    }

    /// The provider's name for the model.
    pub fn name(&self) -> &str {
        &self.settings.model
    }

    pub fn context_tokens(&self) -> Option<u32> {
        self.settings.context_tokens
    }

    pub(crate) fn has_price(&self) -> bool {
        self.settings.price.is_some()
    }

    /// Ends a call: tells the breaker, completes the log and takes the key out of the message.
    pub(crate) fn settle<T>(
        &self,
        result: Result<T, Fault>,
        retries: &Retries,
        call: &mut CallLog,
    ) -> Result<T, Failure> {
        retries.report(result.as_ref().err());
        call.model = self.name().into();
        call.cost = self.settings.price.map(|price| budget::cost(price, call));
        call.milliseconds = retries.elapsed().as_millis() as u64;
        call.attempts = retries.attempts();
        call.outcome = result.as_ref().map_or_else(|it| it.kind.as_str(), |_| "ok").into();
        tracing::info!(
            model = call.model,
            input_tokens = call.input_tokens,
            output_tokens = call.output_tokens,
            estimated = call.estimated,
            cost = call.cost,
            milliseconds = call.milliseconds,
            attempts = call.attempts,
            outcome = call.outcome,
            "model call"
        );
        result.map_err(|fault| fault.into_failure(self.transport.key()))
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Client").field("model", &self.name()).finish_non_exhaustive()
    }
}
