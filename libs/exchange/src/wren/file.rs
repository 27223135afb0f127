//! The shape of WrenAI's `mdl.json`.

use serde::Deserialize;
use serde_json::Value;

use crate::document::{flag, one_or_many, texts};
use crate::model::{Entries, Wording};

#[derive(Deserialize)]
pub struct Manifest {
    pub models: Vec<ModelEntry>,
    #[serde(default)]
    pub relationships: Vec<Relationship>,
    #[serde(default)]
    pub cubes: Vec<Cube>,
    /// What cubes were called at first.
    #[serde(default)]
    pub metrics: Vec<Cube>,
    #[serde(flatten)]
    pub others: Entries,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelEntry {
    pub name: String,
    pub ref_sql: Option<String>,
    #[serde(default)]
    pub table_reference: Value,
    #[serde(default)]
    pub columns: Vec<Column>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub primary_key: Vec<String>,
    #[serde(default)]
    pub row_level_access_controls: Vec<RowRule>,
    #[serde(default)]
    pub properties: Properties,
    #[serde(flatten)]
    pub others: Entries,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Column {
    pub name: String,
    #[serde(default, rename = "type")]
    pub declared_type: String,
    pub relationship: Option<String>,
    #[serde(default, deserialize_with = "flag")]
    pub is_calculated: bool,
    #[serde(default, deserialize_with = "flag")]
    pub is_hidden: bool,
    expression: Option<String>,
    pub column_level_access_control: Option<Threshold>,
    /// The first forms of the rules for columns and for rows.
    pub cls: Option<Threshold>,
    pub rls: Option<Threshold>,
    #[serde(default)]
    pub properties: Properties,
    #[serde(flatten)]
    pub others: Entries,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RowRule {
    #[serde(default, alias = "requiredVariables")]
    pub required_properties: Vec<Property>,
    pub condition: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Threshold {
    pub name: String,
    #[serde(default)]
    pub required_properties: Vec<Property>,
    pub operator: String,
    #[serde(default)]
    pub threshold: Value,
}

#[derive(Deserialize)]
pub struct Property {
    pub name: String,
    #[serde(default, deserialize_with = "flag")]
    pub required: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Relationship {
    pub name: String,
    pub models: [String; 2],
    pub join_type: String,
    pub condition: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cube {
    pub name: String,
    #[serde(alias = "baseModel")]
    pub base_object: String,
    #[serde(default, alias = "measure")]
    pub measures: Vec<Column>,
    #[serde(default, alias = "dimension")]
    pub dimensions: Vec<Column>,
    #[serde(default)]
    pub time_dimensions: Vec<Column>,
    #[serde(default)]
    pub time_grain: Vec<TimeGrain>,
    #[serde(default)]
    pub hierarchies: Entries,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TimeGrain {
    pub ref_column: String,
}

#[derive(Default, Deserialize)]
pub struct Properties(Value);

impl Properties {
    pub fn wording(&self) -> Wording {
        let names = ["displayName", "alias", "synonyms"].iter().flat_map(|key| texts(&self.0[key]));
        Wording { names: names.collect(), description: texts(&self.0["description"]).pop() }
    }
}

impl Column {
    pub fn expression(&self) -> Option<&str> {
        self.expression.as_deref().filter(|it| !it.trim().is_empty())
    }

    pub fn thresholds(&self) -> impl Iterator<Item = &Threshold> {
        self.column_level_access_control.iter().chain(&self.cls)
    }
}

impl ModelEntry {
    pub fn column(&self, name: &str) -> Option<&Column> {
        let exact = self.columns.iter().find(|it| it.name == name);
        exact.or_else(|| self.columns.iter().find(|it| it.name.eq_ignore_ascii_case(name)))
    }
}
