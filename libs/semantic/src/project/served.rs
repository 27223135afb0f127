//! Datasets and metrics that a server defines and computes.
//!
//! Their definitions follow the project file's own text, so that a run's one record holds both.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::file::{DatasetEntry, MetricEntry, ProjectFile, Text};
use super::{Aggregate, DatasetId, MetricId, Project, ProjectError, from_yaml};

const SCHEME: &str = "supersonic:";
/// Between the file's text and the definitions.
const DIVIDER: &str = "\n--- # read from the sources that serve metrics\n";

#[derive(Default, Deserialize)]
struct Definitions {
    datasets: IndexMap<Text, DatasetEntry>,
    metrics: IndexMap<Text, MetricEntry>,
    unread: Vec<String>,
}

/// What must be known of a project file before its served sources are read.
#[derive(Deserialize)]
pub struct Outline {
    sources: IndexMap<String, Address>,
    datasets: Option<IndexMap<String, IgnoredAny>>,
    metrics: Option<IndexMap<String, IgnoredAny>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Address {
    Plain(String),
    Other(IgnoredAny),
}

impl Outline {
    /// `None` where the file has no served source.
    pub fn of(yaml: &str) -> Option<Self> {
        let outline: Self = yaml.contains(SCHEME).then(|| from_yaml(yaml).ok())??;
        (outline.served().count() > 0).then_some(outline)
    }

    /// Each served source's name, and its address after the scheme.
    pub fn served(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sources.iter().filter_map(|(name, address)| match address {
            Address::Plain(address) => Some((name.as_str(), address.strip_prefix(SCHEME)?)),
            Address::Other(_) => None,
        })
    }

    pub fn has_datasets(&self) -> bool {
        self.datasets.as_ref().is_some_and(|it| !it.is_empty())
    }

    /// Those of its datasets and metrics.
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        self.datasets.iter().chain(&self.metrics).flat_map(IndexMap::keys)
    }

    /// The project file's own text, and the definitions after it.
    pub fn split(text: &str) -> (&str, Option<&str>) {
        text.rsplit_once(DIVIDER).map_or((text, None), |(own, more)| (own, Some(more)))
    }

    /// The text to load. `definitions` is JSON with `datasets`, `metrics` and `unread`.
    pub fn completed(yaml: &str, definitions: &str) -> String {
        format!("{yaml}{DIVIDER}{definitions}")
    }
}

/// The file with the definitions in it, and why any are missing.
pub(super) fn read(text: &str) -> Result<(ProjectFile, Vec<String>), ProjectError> {
    let (yaml, Some(definitions)) = Outline::split(text) else {
        return Ok((from_yaml(text)?, Vec::new()));
    };
    let (mut file, served): (ProjectFile, Definitions) =
        (from_yaml(yaml)?, from_yaml(definitions)?);
    file.datasets.get_or_insert_default().extend(served.datasets);
    file.metrics.extend(served.metrics);
    Ok((file, served.unread))
}

impl super::Source {
    pub fn is_served(&self) -> bool {
        self.address.starts_with(SCHEME)
    }
}

impl Project {
    pub fn is_served(&self, dataset: &DatasetId) -> bool {
        self.sources.get(&self[dataset].source).is_some_and(super::Source::is_served)
    }

    /// Whether a server computes the metric, or a part of it.
    pub fn holds_served(&self, metric: &MetricId) -> bool {
        self.datasets_of(metric).iter().any(|dataset| self.is_served(dataset))
    }
}

impl Aggregate {
    /// The server's name for it, where a server computes it. Its `function` then only says what
    /// kind of figure it is.
    pub fn served(&self) -> Option<&str> {
        self.argument.sole_column()
    }
}
