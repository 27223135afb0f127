//! The files that were uploaded to a chat, as further sources and datasets.
//!
//! Their definitions follow the project's text, so that a run's one record holds both.

use std::ops::Range;

use indexmap::IndexMap;
use serde::Deserialize;

use super::file::{
    DatasetEntry, FilterEntry, JoinEntry, MetricEntry, ProjectFile, ShortOrFull, Text,
};
use super::{DatasetId, Project, ProjectError, Sense, from_yaml};
use crate::text::tokenize;

const DIVIDER: &str = "\n--- # uploaded to the chat\n";

#[derive(Debug, Default, Deserialize)]
pub struct Uploads {
    /// For each of their sources, what its file was called.
    pub files: IndexMap<String, String>,
    /// The question names one, so a name that the project has too is the upload's.
    pub come_first: bool,
}

#[derive(Deserialize)]
struct Definitions {
    uploads: Uploads,
    sources: IndexMap<Text, String>,
    datasets: IndexMap<Text, DatasetEntry>,
    joins: Vec<JoinEntry>,
    metrics: IndexMap<Text, MetricEntry>,
    filters: IndexMap<Text, FilterEntry>,
}

impl Uploads {
    /// The text to load. `definitions` is JSON with `uploads` and the sections that they add to.
    pub fn appended(text: &str, definitions: &str) -> String {
        format!("{text}{DIVIDER}{definitions}")
    }

    /// The project's own text, and the definitions after it.
    pub fn split(text: &str) -> (&str, Option<&str>) {
        text.rsplit_once(DIVIDER).map_or((text, None), |(own, more)| (own, Some(more)))
    }

    /// Whether the upload that these bytes name is one side of two, as in "sales vs budget", and
    /// not where the figures come from, as in "sales in budget".
    pub fn is_set_beside(question: &str, name: &Range<usize>) -> bool {
        const JOINTS: &str = "vs versus against and than compared 和 与 跟 同 及 比";
        let is_in = |list: &str, word: Option<&str>| list.split(' ').any(|it| Some(it) == word);
        let tokens = tokenize(question);
        let words = || tokens.iter().filter(|it| !is_in("the my our .", Some(it.text.as_str())));
        let before: Vec<_> = words().filter(|it| it.span.end <= name.start).collect();
        // An opening 对比 joins nothing.
        let opens = before.iter().all(|it| is_in("请 对 比", Some(it.text.as_str())));
        let before = before.last().filter(|_| !opens).map(|it| it.text.as_str());
        let after = words().find(|it| it.span.start >= name.end).map(|it| it.text.as_str());
        let compares = is_in("compare reconcile", before) && is_in("with to", after);
        is_in(JOINTS, before)
            || is_in("with to , 、", before)
            || compares
            || is_in(JOINTS, after) && !is_in("in of from", before)
    }

    /// Those that a project's text ends with.
    pub fn of(text: &str) -> Option<Self> {
        Some(from_yaml::<Definitions>(Self::split(text).1?).ok()?.uploads)
    }
}

/// Every role and agent is granted them, and nothing else of a role changes: they join no governed dataset.
pub(super) fn add(definitions: &str, file: &mut ProjectFile) -> Result<Uploads, ProjectError> {
    let Definitions { uploads, sources, datasets, joins, metrics, filters } =
        from_yaml(definitions)?;
    let roles = file.roles.values_mut().map(|it| (&mut it.datasets, &mut it.metrics));
    let agents = file.agents.values_mut().flatten().map(|it| (&mut it.datasets, &mut it.metrics));
    for (its_datasets, its_metrics) in roles.chain(agents) {
        its_datasets.iter_mut().for_each(|granted| granted.extend(datasets.keys().cloned()));
        its_metrics.iter_mut().for_each(|granted| granted.extend(metrics.keys().cloned()));
    }
    file.sources.extend(sources.into_iter().map(|(name, it)| (name, ShortOrFull::Short(it))));
    file.datasets.get_or_insert_default().extend(datasets);
    file.joins.extend(joins);
    file.metrics.extend(metrics);
    file.filters.extend(filters);
    Ok(uploads)
}

impl Project {
    /// The name of the file that the dataset was uploaded in.
    pub fn upload_of(&self, dataset: &DatasetId) -> Option<&String> {
        self.uploads.files.get(&self[dataset].source)
    }

    pub fn is_uploaded(&self, sense: &Sense) -> bool {
        sense.homes(self).iter().any(|dataset| self.upload_of(dataset).is_some())
    }
}
