//! Completes a project file with the catalogues of its served sources.

use std::path::Path;
use std::time::{Duration, Instant};

use askgraph_semantic::project::Outline;
use askgraph_sources::supersonic::{Definitions, LIFE, PAUSE, SuperSonic};
use askgraph_sources::{Setting, SourceError};

/// Every question waits for a catalogue, so a server that hangs is given up on soon.
const TIMEOUT: Duration = Duration::from_secs(10);

/// A project file that is good for a short while.
pub(crate) struct Served {
    file: String,
    outline: Outline,
    servers: Vec<(String, SuperSonic)>,
    /// The text to load, and until when it holds.
    latest: tokio::sync::Mutex<Option<(Completed, Instant)>>,
}

#[derive(Clone)]
pub(crate) struct Completed {
    pub text: std::sync::Arc<str>,
    /// Why a source's definitions are not in it.
    pub failure: Option<SourceError>,
}

impl Served {
    /// `None` where the file has no served source. Nothing is sent yet.
    pub fn of(file: &str, facts: Option<&Path>) -> Result<Option<Self>, SourceError> {
        let Some(outline) = Outline::of(file) else { return Ok(None) };
        let servers = outline.served().map(|(name, address)| {
            let setting = Setting { name: Some(name.into()), timeout: TIMEOUT, zone: None };
            let server = SuperSonic::new(&setting.filled(address)?, setting)?;
            facts.inspect(|folder| server.keep_in(folder));
            Ok((name.to_owned(), server))
        });
        let servers = servers.collect::<Result<_, SourceError>>()?;
        Ok(Some(Self { file: file.into(), outline, servers, latest: Default::default() }))
    }

    /// Has each server say what it holds now. Gives why some did not.
    pub async fn read_again(&self) -> Vec<String> {
        let mut failures = Vec::new();
        for (_, server) in &self.servers {
            failures.extend(server.read_again().await.err().map(|it| it.message));
        }
        failures
    }

    /// A source that cannot be read is passed over, unless the project has nothing else.
    pub async fn completed(&self) -> Result<Completed, SourceError> {
        let mut latest = self.latest.lock().await;
        if let Some((completed, _)) = latest.as_ref().filter(|(_, until)| Instant::now() < *until) {
            return Ok(completed.clone());
        }
        let (mut definitions, mut failures) = (Definitions::beside(self.outline.ids()), Vec::new());
        for (name, server) in &self.servers {
            failures.extend(server.define(name, &mut definitions).await.err());
        }
        if failures.len() == self.servers.len() && !self.outline.has_datasets() {
            return Err(failures.remove(0));
        }
        definitions.unread = failures.iter().map(ToString::to_string).collect();
        let text = Outline::completed(&self.file, &serde_json::json!(definitions).to_string());
        let life = if failures.is_empty() { LIFE } else { PAUSE };
        let completed = Completed { text: text.into(), failure: failures.pop() };
        *latest = Some((completed.clone(), Instant::now() + life));
        Ok(completed)
    }
}
