//! Runs Python that a model wrote, in bubblewrap, with nothing but its inputs.
//!
//! It never runs that code outside the sandbox, and trusts nothing that comes back.

#[cfg(target_os = "linux")]
mod filter;
mod job;
#[cfg(target_os = "linux")]
mod process;
mod python;
mod settings;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::{OnceCell, Semaphore};

pub use job::{Chart, Failure, FailureKind, Frame, Input, MOST_ROWS, Made};
use python::Python;
pub use settings::Settings;

/// Each may take all the memory that it is allowed.
const AT_ONCE: usize = 4;
const TIME_TO_START: Duration = Duration::from_secs(30);

/// It looks for Python and bubblewrap when it is first used.
pub struct Sandbox {
    /// The error says why it is off.
    settings: Result<Settings, String>,
    ready: OnceCell<(Python, Abilities)>,
    turns: Semaphore,
}

/// What code can count on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Abilities {
    pub version: String,
    /// Such as `pandas 2.2.3`.
    pub libraries: Vec<String>,
    pub seconds: u64,
    pub megabytes: u64,
}

impl Sandbox {
    pub fn new(settings: Result<Settings, String>) -> Self {
        Self { settings, ready: OnceCell::new(), turns: Semaphore::new(AT_ONCE) }
    }

    /// The error says why no code can be run.
    pub async fn abilities(&self) -> Result<Abilities, String> {
        Ok(self.ready().await?.1.clone())
    }

    /// Dropping the future kills the code.
    pub async fn run(&self, code: &str, inputs: &[Input<'_>]) -> Result<Made, Failure> {
        let ready = self.ready().await;
        let (python, _) = ready.map_err(|why| Failure::new(FailureKind::Unavailable, why))?;
        let _turn = self.turns.acquire().await;
        process::run(python, python.settings.time, code, inputs).await
    }

    /// A failure is not kept, so a server needs no restart once its cause is gone.
    async fn ready(&self) -> Result<&(Python, Abilities), String> {
        let settings = self.settings.as_ref().map_err(Clone::clone)?;
        self.ready.get_or_try_init(|| try_out(settings)).await
    }
}

async fn try_out(settings: &Settings) -> Result<(Python, Abilities), String> {
    let python = Python::locate(settings, TIME_TO_START).await?;
    let listing = process::run(&python, TIME_TO_START, include_str!("../python/libraries.py"), &[]);
    let made = listing.await.map_err(|Failure { kind, message }| match kind {
        FailureKind::Unavailable => message,
        _ => format!(
            "The sandbox does not work here. It needs bubblewrap 0.8 or later, and the right to \
             create user namespaces. {message}"
        ),
    })?;
    let cells = made.tables.iter().flat_map(|table| table.rows.iter().flatten());
    let abilities = Abilities {
        version: format!("{}.{}", python.version.0, python.version.1),
        libraries: cells.map(ToString::to_string).collect(),
        seconds: settings.time.as_secs(),
        megabytes: settings.megabytes,
    };
    Ok((python, abilities))
}

impl Abilities {
    pub fn has(&self, library: &str) -> bool {
        self.libraries.iter().any(|it| it.split(' ').next() == Some(library))
    }
}

#[cfg(not(target_os = "linux"))]
mod process {
    use super::*;

    pub async fn run(_: &Python, _: Duration, _: &str, _: &[Input<'_>]) -> Result<Made, Failure> {
        Err(Failure::new(FailureKind::Unavailable, "The sandbox, bubblewrap, needs Linux."))
    }
}
