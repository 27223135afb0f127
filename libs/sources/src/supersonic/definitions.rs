//! A catalogue as datasets and metrics of a project: a dataset for each model.

use std::collections::HashSet;

use askgraph_draft::quoted;
use askgraph_semantic::phrase_key::spaced;
use serde_json::{Map, Value, json};

use super::catalogue::{Catalogue, Dimension, Item, Metric};

/// What a project's served sources add to it.
#[derive(Default, serde::Serialize)]
pub struct Definitions {
    datasets: Map<String, Value>,
    metrics: Map<String, Value>,
    /// Why a source's catalogue is missing.
    pub unread: Vec<String>,
    /// The ids of the datasets and metrics that the project has, in lower case.
    #[serde(skip)]
    taken: HashSet<String>,
}

impl Definitions {
    pub fn beside<'a>(ids: impl Iterator<Item = &'a String>) -> Self {
        Self { taken: ids.map(|id| id.to_lowercase()).collect(), ..Self::default() }
    }

    /// The first of these ids that is free.
    fn claim(&mut self, ids: impl IntoIterator<Item = String>) -> Option<String> {
        ids.into_iter().map(|id| id_of(&id)).find(|id| self.taken.insert(id.to_lowercase()))
    }

    pub(super) fn add(&mut self, source: &str, catalogue: &Catalogue) {
        for (number, model) in &catalogue.models {
            let named = Some(format!("{source}_{}", model.name)).filter(|_| !model.name.is_empty());
            let Some(id) =
                self.claim(named.into_iter().chain([format!("{source}_model_{number}")]))
            else {
                continue;
            };
            let times = || {
                model
                    .dimensions
                    .iter()
                    .filter(|it| it.is_time && it.model == *number || it.is_partition)
            };
            let time = times()
                .find(|it| it.is_partition)
                .or(times().next().filter(|_| times().count() == 1));
            let fields: Map<_, _> =
                model.dimensions.iter().map(|it| (id_of(&it.item.code), field(it))).collect();
            let dataset = json!({
                "source": source, "table": number.to_string(), "fields": fields,
                "time": time.map(|it| id_of(&it.item.code)),
            });
            for it in model.metrics.iter().filter(|it| !it.item.code.is_empty()) {
                let code = &it.item.code;
                let own =
                    self.claim([code.clone(), format!("{source}_{code}"), format!("{id}_{code}")]);
                self.metrics.extend(own.map(|own| (own, metric(&id, it))));
            }
            self.datasets.insert(id, dataset);
        }
    }

    /// For someone who writes roles or metrics over them.
    pub(super) fn outline(&self) -> String {
        let datasets = self.datasets.iter().map(|(id, it)| {
            let fields = it["fields"].as_object().into_iter().flat_map(Map::keys);
            format!("dataset {id}: {}", fields.cloned().collect::<Vec<_>>().join(", "))
        });
        let metrics = self
            .metrics
            .iter()
            .map(|(id, it)| format!("metric {id}: {}", it["names"][0].as_str().unwrap_or(id)));
        datasets
            .chain(metrics)
            .map(|line| askgraph_draft::yaml::comment(&format!("  {line}")) + "\n")
            .collect()
    }
}

fn id_of(code: &str) -> String {
    code.replace(|it: char| !it.is_alphanumeric(), "_")
}

fn names(item: &Item) -> Vec<String> {
    let mut seen = HashSet::new();
    item.names
        .iter()
        .cloned()
        .chain([spaced(&item.code)])
        .filter(|it| !it.is_empty() && seen.insert(it.clone()))
        .collect()
}

fn field(dimension: &Dimension) -> Value {
    let role = match dimension {
        Dimension { is_time: true, .. } => "time",
        Dimension { is_key: true, .. } => "id",
        _ => "dimension",
    };
    let values = dimension.values.iter().filter(|it| !it.aliases.is_empty());
    let values: Map<_, _> = values.map(|it| (it.shown.clone(), json!(it.aliases))).collect();
    let item = &dimension.item;
    json!({
        "column": item.code, "role": role, "names": names(item), "values": values,
        "description": Some(&item.description).filter(|it| !it.is_empty()),
    })
}

fn metric(dataset: &str, Metric { item, kind, format, .. }: &Metric) -> Value {
    let kind = kind.as_ref().map(|kind| format!(", '{kind}'")).unwrap_or_default();
    json!({
        "expr": format!("MEASURE({}.{}{kind})", quoted(dataset), quoted(&item.code)),
        "names": names(item), "format": format,
        "description": Some(&item.description).filter(|it| !it.is_empty()),
    })
}
