//! SuperSonic, a server of metrics. It runs no SQL of ours: a plan becomes a [`Request`], and that
//! becomes calls whose replies are checked against it.

mod cache;
mod call;
mod catalogue;
mod client;
mod condition;
mod dates;
mod definitions;
mod engine;
mod figures;
mod filters;
mod refusal;
mod request;
mod values;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use askgraph_semantic::table::{Row, Value, digest};
use serde::{Deserialize, Serialize};

use crate::{Fault, Setting, SourceError};
pub use cache::LIFE;
use cache::{Cache, Kept};
use catalogue::{Catalogue, Dimension, Metric, Model};
use client::Client;
use dates::Span;
pub use definitions::Definitions;
pub use refusal::{Lack, Stop};
pub use request::Request;
use request::Wanted;

const AT_ONCE: usize = 4;
const MOST_ROWS: usize = 100_000;
/// The code of the variant's date, which its catalogue does not name.
const DATE: &str = "date";
/// A server that was down is left alone this long, so that other questions do not wait for it.
pub const PAUSE: Duration = Duration::from_secs(10);

pub struct SuperSonic {
    client: Client,
    folder: OnceLock<PathBuf>,
    catalogue: Cache<Catalogue>,
    spans: Cache<Span>,
    values: Cache<Vec<Value>>,
}

/// The last catalogue that was read, and why the last try failed, if it did.
#[derive(Default, Serialize, Deserialize)]
struct Reading {
    catalogue: Option<Catalogue>,
    failure: Option<SourceError>,
}

/// One request on its way.
struct Visit<'a> {
    server: &'a SuperSonic,
    has_indicators: bool,
    model: &'a Model,
    request: &'a Request,
}

impl SuperSonic {
    /// `address` is what follows `supersonic:`. Nothing is sent yet.
    pub fn new(address: &str, setting: Setting) -> Result<Self, SourceError> {
        let (folder, catalogue, spans, values) = Default::default();
        Ok(Self { client: Client::new(address, setting)?, folder, catalogue, spans, values })
    }

    /// Keeps the catalogue and the ends of the data under `folder`, for other commands.
    pub fn keep_in(&self, folder: &Path) {
        self.folder.get_or_init(|| folder.join("supersonic"));
    }

    fn kept(&self, key: &impl Serialize) -> Option<Kept> {
        Some(Kept(self.folder.get()?.join(digest(&(self.client.identity(), key)))))
    }

    /// While the server is down the last catalogue serves, so that its words stay known.
    async fn catalogue(&self) -> Result<Arc<Catalogue>, SourceError> {
        let learn = async {
            let kept = self.kept(&"catalogue");
            let last = kept.as_ref().and_then(Kept::read::<Reading>);
            let (mut reading, age) = last.unwrap_or((Reading::default(), Duration::MAX));
            if age >= if reading.failure.is_some() { PAUSE } else { LIFE } {
                match Catalogue::read(&self.client).await {
                    Ok(catalogue) => {
                        reading = Reading { catalogue: Some(catalogue), failure: None }
                    }
                    Err(failure) => reading.failure = Some(failure),
                }
                kept.and_then(|kept| kept.write(&reading));
            }
            let unread = || self.client.error(Fault::Unreadable, "has no catalogue");
            reading.catalogue.ok_or_else(|| reading.failure.unwrap_or_else(unread))
        };
        self.catalogue.recall(&(), learn).await
    }

    /// Asks for the catalogue now, and keeps it for whoever next opens the server.
    pub async fn read_again(&self) -> Result<(), SourceError> {
        let reading =
            Reading { catalogue: Some(Catalogue::read(&self.client).await?), failure: None };
        self.kept(&"catalogue").and_then(|kept| kept.write(&reading));
        Ok(())
    }

    /// Adds its datasets and metrics as those of the source `name`.
    pub async fn define(
        &self,
        name: &str,
        definitions: &mut Definitions,
    ) -> Result<(), SourceError> {
        let catalogue = self.catalogue().await?;
        if catalogue.models.is_empty() {
            return Err(self
                .client
                .error(Fault::Unreadable, "has no metric online for this account"));
        }
        definitions.add(name, &catalogue);
        Ok(())
    }

    /// The text of a project file in which the server is at `address`.
    pub(crate) async fn draft(&self, address: &str) -> Result<String, SourceError> {
        let mut definitions = Definitions::default();
        self.define("bi", &mut definitions).await?;
        Ok(format!(
            "# SuperSonic's metrics and dimensions are read from it, so none is declared here.\n\
             sources:\n  bi: {}\n\n# Roles and metrics of your own can name what it has now:\n{}",
            askgraph_draft::yaml::scalar(address),
            definitions.outline(),
        ))
    }

    /// In the shape that the request's query has from any other source. Figures are never cached.
    pub async fn rows(&self, request: &Request) -> Result<Vec<Row>, Stop> {
        let catalogue = self.catalogue().await?;
        let model = request.model.parse::<u64>().ok().and_then(|id| catalogue.models.get(&id));
        let gone = || {
            self.client.error(Fault::Statement, &format!("has no model {} online", request.model))
        };
        let (has_indicators, model) = (catalogue.has_indicators, model.ok_or_else(gone)?);
        let visit = Visit { server: self, has_indicators, model, request };
        match &request.wanted {
            Wanted::Figures(figures) => visit.figures(figures).await,
            Wanted::Values { limit: 0, .. } => visit.filters(&request.rules).map(|_| Vec::new()),
            Wanted::Values { dimension, limit } => Ok(visit
                .values(dimension)
                .await?
                .into_iter()
                .take(*limit)
                .map(|it| vec![it])
                .collect()),
            Wanted::Span(time) => {
                let span = visit.span(time, &visit.carrier(std::slice::from_ref(time))?).await?;
                let day = |day: Option<jiff::civil::Date>| {
                    day.map_or(Value::Null, |it| Value::Text(it.to_string()))
                };
                Ok(vec![vec![day(span.first), day(span.last), Value::Null]])
            }
        }
    }
}

impl Visit<'_> {
    fn metric(&self, code: &str) -> Result<&Metric, Stop> {
        let found = self.model.metrics.iter().find(|it| it.item.code == code);
        found.ok_or_else(|| self.failure(&format!("has no metric `{code}` online")))
    }

    fn dimension(&self, code: &str) -> Result<&Dimension, Stop> {
        (self.model.dimension(code))
            .ok_or_else(|| self.failure(&format!("has no dimension `{code}` online")))
    }

    /// One of these dimensions that the metric does not have.
    fn lacking<'d>(&self, metric: &Metric, dimensions: &'d [String]) -> Option<&'d String> {
        dimensions.iter().find(|it| metric.dimensions.as_ref().is_some_and(|own| !own.contains(it)))
    }

    /// A metric to ask for where only dimensions are wanted, since a query must have one.
    fn carrier(&self, dimensions: &[String]) -> Result<String, Lack> {
        let ruled = self.request.rules.iter().flat_map(|it| it.dimensions()).map(str::to_owned);
        let needed: Vec<_> = dimensions.iter().cloned().chain(ruled).collect();
        let found = self.model.metrics.iter().find(|it| self.lacking(it, &needed).is_none());
        found.map(|it| it.item.code.clone()).ok_or(Lack::Rows)
    }
}
