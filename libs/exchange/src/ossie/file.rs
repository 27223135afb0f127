//! The shape of an Ossie document.

use serde::Deserialize;
use serde_json::Value;

use crate::document::{one_or_many, texts};
use crate::model::{Carried, Entries, Wording};

/// The dialects that are SQL, the most portable first.
const DIALECTS: [&str; 8] = [
    "OSSIE_SQL_2026",
    "ANSI_SQL",
    "POSTGRES",
    "POSTGRESQL",
    "DUCKDB",
    "SNOWFLAKE",
    "DATABRICKS",
    "BIGQUERY",
];

#[derive(Deserialize)]
pub struct SemanticModel {
    pub datasets: Vec<DatasetEntry>,
    #[serde(default)]
    pub relationships: Vec<Relationship>,
    #[serde(default)]
    pub metrics: Vec<MetricEntry>,
    #[serde(flatten)]
    pub common: Common,
}

#[derive(Deserialize)]
pub struct Common {
    pub name: String,
    description: Option<String>,
    #[serde(default)]
    ai_context: Value,
    #[serde(default, rename = "custom_extensions", alias = "nonportable_extensions")]
    pub extensions: Vec<Extension>,
    #[serde(flatten)]
    pub unknown: Entries,
}

#[derive(Deserialize)]
pub struct Extension {
    pub vendor_name: String,
    #[serde(default)]
    data: Value,
}

#[derive(Deserialize)]
pub struct DatasetEntry {
    source: Value,
    #[serde(default, deserialize_with = "one_or_many")]
    pub primary_key: Vec<String>,
    #[serde(default)]
    pub unique_keys: Vec<Vec<String>>,
    #[serde(default)]
    pub fields: Vec<FieldEntry>,
    #[serde(default)]
    pub metrics: Vec<MetricEntry>,
    #[serde(flatten)]
    pub common: Common,
}

#[derive(Deserialize)]
pub struct FieldEntry {
    pub expression: Expression,
    pub dimension: Option<Entries>,
    #[serde(default)]
    pub datatype: String,
    #[serde(flatten)]
    pub common: Common,
}

#[derive(Deserialize)]
pub struct Relationship {
    pub from: String,
    pub to: String,
    #[serde(deserialize_with = "one_or_many")]
    pub from_columns: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub to_columns: Vec<String>,
    #[serde(flatten)]
    pub common: Common,
}

#[derive(Deserialize)]
pub struct MetricEntry {
    pub expression: Expression,
    #[serde(flatten)]
    pub common: Common,
}

#[derive(Deserialize)]
pub struct Expression(Value);

impl SemanticModel {
    pub fn dataset(&self, name: &str) -> Carried<&DatasetEntry> {
        let found = self.datasets.iter().find(|it| it.common.name == name);
        found.ok_or_else(|| format!("there is no dataset `{name}`"))
    }
}

impl Common {
    pub fn wording(&self) -> Wording {
        let instructions = self.ai_context.get("instructions").unwrap_or(&self.ai_context);
        let parts: Vec<_> = self.description.iter().cloned().chain(texts(instructions)).collect();
        let description = Some(parts.join(" ")).filter(|it| !it.is_empty());
        Wording { names: texts(&self.ai_context["synonyms"]), description }
    }
}

impl Extension {
    /// Before 0.3 it was JSON inside a string.
    pub fn data(&self) -> Value {
        let inside = self.data.as_str().and_then(|text| serde_json::from_str(text).ok());
        inside.unwrap_or_else(|| self.data.clone())
    }
}

impl DatasetEntry {
    pub fn source(&self) -> Carried<&str> {
        let forms = [&self.source, &self.source["identifier"], &self.source["query"]];
        (forms.into_iter().find_map(Value::as_str))
            .ok_or_else(|| "its source is neither a table nor a query".into())
    }
}

impl Expression {
    pub fn sql(&self) -> Carried<&str> {
        let Self(it) = self;
        let lists = [it, &it["dialects"], &it["nonportable_dialects"]];
        let entries = || lists.into_iter().filter_map(Value::as_array).flatten();
        let in_dialect = |dialect: &&str| {
            let is_it = |entry: &&Value| {
                entry["dialect"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(dialect))
            };
            entries().find(is_it)?["expression"].as_str()
        };
        (it.as_str().or(it["sql"].as_str()).or_else(|| DIALECTS.iter().find_map(in_dialect)))
            .ok_or_else(|| "it has no expression in SQL".into())
    }
}
