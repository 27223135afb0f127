//! What has to do with one dataset, found without a pass over the whole project.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::{Aggregate, DatasetId, Metric, MetricId, Project};

/// Positions in the project's `datasets` and `metrics`.
#[derive(Debug, Default)]
pub(super) struct Kin {
    /// The datasets that read each table. Those that read none are under `None`.
    readers: HashMap<Option<String>, Vec<usize>>,
    /// Each metric and its aggregate that is of the dataset, or reads one of its fields.
    aggregates: HashMap<DatasetId, Vec<(usize, usize)>>,
}

impl Project {
    /// The dataset and each one that may read one of its tables, in the project's order.
    pub fn kin(&self, id: &DatasetId) -> Vec<&DatasetId> {
        let readers = self.tables_read_by(id).flat_map(|table| &self.known_kin().readers[&table]);
        let mut readers: Vec<_> = readers.copied().collect();
        readers.sort_unstable();
        readers.dedup();
        readers.into_iter().filter_map(|at| Some(self.datasets.get_index(at)?.0)).collect()
    }

    /// The aggregates that read the dataset or its [`kin`](Self::kin), each with its metric.
    pub fn aggregates_near(&self, id: &DatasetId) -> Vec<(&MetricId, &Metric, &Aggregate)> {
        let places = self.kin(id).into_iter().filter_map(|it| self.known_kin().aggregates.get(it));
        let aggregates = places.flatten().filter_map(|&(metric, at)| {
            let (id, metric) = self.metrics.get_index(metric)?;
            Some((id, metric, &metric.aggregates[at]))
        });
        aggregates.collect()
    }

    fn tables_read_by(&self, id: &DatasetId) -> impl Iterator<Item = Option<String>> + use<'_> {
        let tables = &self[id].lineage().tables;
        tables.iter().cloned().map(Some).chain(tables.is_empty().then_some(None))
    }

    /// Not for a project that is still being loaded.
    fn known_kin(&self) -> &Kin {
        self.kin.get_or_init(|| {
            let mut kin = Kin::default();
            for (at, id) in self.datasets.keys().enumerate() {
                for table in self.tables_read_by(id) {
                    kin.readers.entry(table).or_default().push(at);
                }
            }
            for (place, metric) in self.metrics.values().enumerate() {
                for (at, aggregate) in metric.aggregates.iter().enumerate() {
                    let read = aggregate.argument.fields.iter().map(|it| &self[it].dataset);
                    for id in read.chain([&aggregate.dataset]).collect::<IndexSet<_>>() {
                        kin.aggregates.entry(id.clone()).or_default().push((place, at));
                    }
                }
            }
            kin
        })
    }
}
