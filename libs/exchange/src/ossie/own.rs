//! askgraph's extension, which holds what Ossie itself cannot, so that a project comes back whole.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::file::{Common, DatasetEntry};
use crate::document::{self, texts};
use crate::model::{Dataset, Entries, Field, Join, Metric, Model, Role};
use crate::{Format, ImportError, sql};

pub const VENDOR: &str = "ASKGRAPH";

/// On a dataset, field, relationship or metric.
#[derive(Serialize, Deserialize)]
pub struct Item {
    /// The SQL that Ossie itself was given.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub exported_as: String,
    pub entry: Entries,
}

/// On the model: the parts that Ossie has no place for at all.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Rest {
    pub settings: Entries,
    /// By `dataset.field`.
    pub fields: IndexMap<String, Entries>,
    pub joins: Vec<Entries>,
    pub metrics: IndexMap<String, Entries>,
    pub filters: IndexMap<String, Entries>,
    pub roles: IndexMap<String, Entries>,
}

pub fn extension(data: &impl Serialize) -> Value {
    json!([{"vendor_name": VENDOR, "data": serde_json::to_string(data).unwrap_or_default()}])
}

fn data(common: &Common) -> Option<Value> {
    common.extensions.iter().find(|it| it.vendor_name == VENDOR).map(|it| it.data())
}

/// An edit that another tool made to the SQL wins over the keys that `define` it here.
pub fn entry(common: &Common, sql: &str, define: &[&str]) -> Option<Entries> {
    let Item { exported_as, mut entry } = serde_json::from_value(data(common)?).ok()?;
    entry.retain(|key, _| exported_as == sql || !define.contains(&key.as_str()));
    Some(entry)
}

pub fn restore_dataset(written: &DatasetEntry, dataset: &mut Dataset) {
    let source = written.source().unwrap_or_default();
    let Some(mut more) = entry(&written.common, source, &["table", "sql", "where"]) else { return };
    let mut take = |key: &str| more.remove(key).as_ref().map(texts).unwrap_or_default();
    (dataset.label, dataset.time) = (take("label").pop(), take("time").pop());
    if dataset.key.is_empty() {
        dataset.key = take("key");
    }
    more.remove("key");
    (dataset.more, dataset.is_settled) = (more, true);
}

pub fn restore_field(common: &Common, sql: &str, field: &mut Field) {
    if let Some(more) = entry(common, sql, &["expr", "column"]) {
        take_field(more, field);
    }
}

fn take_field(mut more: Entries, field: &mut Field) {
    field.role = more.remove("role").and_then(|role| serde_json::from_value(role).ok());
    if let Some(Value::String(column)) = more.remove("column") {
        field.expression = sqlparser::ast::Expr::Identifier(sql::exact(&column));
    }
    field.more = more;
}

pub fn restore(common: &Common, model: &mut Model) -> Result<(), ImportError> {
    let Some(data) = data(common) else { return Ok(()) };
    let mut rest: Rest = document::typed(Format::Ossie, data)?;
    // Someone else's file must not name a model or a folder for the project to use.
    rest.settings
        .retain(|key, _| ["timezone", "fiscal_year", "limits", "users"].contains(&key.as_str()));
    for (id, more) in rest.fields {
        let (dataset, name) = id.split_once('.').unwrap_or_default();
        if let Some(dataset) = model.datasets.get_mut(dataset) {
            let mut field = Field::new(name, sql::raw("NULL"));
            take_field(more, &mut field);
            dataset.add(field);
        }
    }
    for mut more in rest.joins {
        let [from, to] = ["from", "to"].map(|key| more.remove(key).as_ref().map(texts));
        let [(from, from_fields), (to, to_fields)] = [from, to].map(|side| {
            let pairs = side.iter().flatten().filter_map(|field| field.split_once('.'));
            let (datasets, fields): (Vec<_>, Vec<_>) =
                pairs.map(|(dataset, field)| (dataset.to_owned(), field.to_owned())).unzip();
            (datasets.into_iter().next().unwrap_or_default(), fields)
        });
        let on = from_fields.into_iter().zip(to_fields).collect();
        model.joins.push(Join { name: String::new(), from, to, on, more });
    }
    for (id, more) in rest.metrics {
        model.metrics.entry(id).or_insert(Metric { more, ..Metric::default() });
    }
    let roles = rest.roles.into_iter().map(|(id, more)| (id, Role { more, ..Role::default() }));
    (model.roles, model.filters, model.settings) = (roles.collect(), rest.filters, rest.settings);
    Ok(())
}
