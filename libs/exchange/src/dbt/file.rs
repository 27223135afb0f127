//! The shape of dbt's `semantic_manifest.json`.

use serde::Deserialize;
use serde_json::Value;

use crate::document::{flag, texts};
use crate::model::Wording;

#[derive(Deserialize)]
pub struct Manifest {
    pub semantic_models: Vec<SemanticModel>,
    #[serde(default)]
    pub metrics: Vec<MetricEntry>,
    #[serde(default)]
    pub saved_queries: Vec<Common>,
}

#[derive(Deserialize)]
pub struct Common {
    pub name: String,
    label: Option<String>,
    description: Option<String>,
    #[serde(default)]
    config: Value,
}

#[derive(Deserialize)]
pub struct SemanticModel {
    pub node_relation: NodeRelation,
    #[serde(default)]
    pub defaults: Defaults,
    pub primary_entity: Option<String>,
    #[serde(default)]
    pub entities: Vec<Element>,
    #[serde(default)]
    pub dimensions: Vec<Element>,
    #[serde(default)]
    pub measures: Vec<Measure>,
    #[serde(flatten)]
    pub common: Common,
}

#[derive(Deserialize)]
pub struct NodeRelation {
    pub alias: String,
    pub schema_name: Option<String>,
    pub relation_name: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct Defaults {
    pub agg_time_dimension: Option<String>,
}

/// An entity or a dimension.
#[derive(Deserialize)]
pub struct Element {
    #[serde(rename = "type")]
    kind: String,
    pub expr: Option<String>,
    #[serde(default, deserialize_with = "flag")]
    pub is_partition: bool,
    #[serde(default)]
    type_params: Value,
    #[serde(flatten)]
    pub common: Common,
}

#[derive(Deserialize)]
pub struct Measure {
    pub expr: Option<String>,
    #[serde(flatten)]
    pub aggregation: Aggregation,
    #[serde(flatten)]
    pub common: Common,
}

#[derive(Deserialize)]
pub struct Aggregation {
    pub agg: String,
    pub agg_time_dimension: Option<String>,
    pub non_additive_dimension: Option<NonAdditive>,
    /// Where a metric holds its own aggregation, as it does from dbt 1.12 on.
    pub semantic_model: Option<String>,
}

#[derive(Deserialize)]
pub struct NonAdditive {
    pub name: String,
    #[serde(default)]
    pub window_choice: String,
    #[serde(default)]
    pub window_groupings: Vec<String>,
}

#[derive(Deserialize)]
pub struct MetricEntry {
    #[serde(rename = "type")]
    pub kind: String,
    pub type_params: Parameters,
    #[serde(default)]
    pub filter: Filter,
    #[serde(flatten)]
    pub common: Common,
}

#[derive(Deserialize)]
pub struct Parameters {
    pub measure: Option<Input>,
    pub numerator: Option<Input>,
    pub denominator: Option<Input>,
    pub expr: Option<String>,
    #[serde(default)]
    pub metrics: Vec<Input>,
    pub metric_aggregation_params: Option<Aggregation>,
    pub fill_nulls_with: Option<String>,
    #[serde(default, deserialize_with = "flag")]
    pub join_to_timespine: bool,
    #[serde(default, deserialize_with = "flag")]
    pub is_private: bool,
}

/// A measure or a metric, as another metric uses it.
#[derive(Deserialize)]
pub struct Input {
    pub name: String,
    pub alias: Option<String>,
    #[serde(default)]
    pub filter: Filter,
    pub fill_nulls_with: Option<String>,
    #[serde(default, deserialize_with = "flag")]
    pub join_to_timespine: bool,
    pub offset_window: Option<Value>,
    pub offset_to_grain: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    #[serde(default)]
    where_filters: Vec<Template>,
    /// Before dbt 1.7 there was only one.
    where_sql_template: Option<String>,
}

#[derive(Deserialize)]
struct Template {
    where_sql_template: String,
}

impl Filter {
    pub fn templates(&self) -> impl Iterator<Item = &String> {
        self.where_filters.iter().map(|it| &it.where_sql_template).chain(&self.where_sql_template)
    }
}

impl Common {
    pub fn wording(&self) -> Wording {
        let synonyms = texts(&self.config["meta"]["synonyms"]);
        let names = self.label.iter().cloned().chain(synonyms).collect();
        Wording { names, description: self.description.clone() }
    }
}

impl Element {
    pub fn is(&self, kind: &str) -> bool {
        self.kind.eq_ignore_ascii_case(kind)
    }

    pub fn is_unique(&self) -> bool {
        self.is("primary") || self.is("unique")
    }

    pub fn granularity(&self) -> String {
        self.type_params["time_granularity"].as_str().unwrap_or("day").to_lowercase()
    }

    /// It says from when or until when a version of a row holds.
    pub fn is_validity(&self) -> bool {
        self.type_params.get("validity_params").is_some()
    }
}

impl SemanticModel {
    pub fn entity(&self, name: &str) -> Option<&Element> {
        self.entities.iter().find(|it| it.common.name.eq_ignore_ascii_case(name))
    }

    pub fn dimension(&self, name: &str) -> Option<&Element> {
        self.dimensions.iter().find(|it| it.common.name.eq_ignore_ascii_case(name))
    }
}
