//! The metrics and dimensions that a server has online, by model, from either of its two APIs.

use std::collections::BTreeMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::{Api, Client};
use super::{AT_ONCE, DATE};
use crate::{Fault, SourceError};

const PAGE: usize = 500;
const MOST_METRICS: usize = 20_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Catalogue {
    pub has_indicators: bool,
    pub models: BTreeMap<u64, Model>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Model {
    pub name: String,
    pub domain: Option<u64>,
    pub metrics: Vec<Metric>,
    pub dimensions: Vec<Dimension>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Item {
    pub id: u64,
    /// What the server calls `bizName`.
    pub code: String,
    /// The display name comes first.
    pub names: Vec<String>,
    pub description: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Metric {
    pub item: Item,
    /// `sum`, `count` or `count_distinct`, where its definition is plainly one of them.
    pub kind: Option<String>,
    pub format: Value,
    /// The only dimensions that it has, where the server says.
    pub dimensions: Option<Vec<String>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Dimension {
    pub item: Item,
    pub model: u64,
    pub is_time: bool,
    pub is_partition: bool,
    pub is_key: bool,
    /// The time dimension of its own model, which a search for its values must name.
    pub dated_by: Option<String>,
    pub defaults: Vec<String>,
    pub values: Vec<Renamed>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Renamed {
    pub stored: String,
    pub shown: String,
    pub aliases: Vec<String>,
}

impl Catalogue {
    pub async fn read(client: &Client) -> Result<Self, SourceError> {
        let has_indicators = match client.api {
            Some(api) => api == Api::Indicators,
            None => match client.call::<Value>("asset/indicatorType/query?status=1", None).await {
                Err(error) if error.fault != Fault::Statement => return Err(error),
                types => types.is_ok(),
            },
        };
        let mut models =
            if has_indicators { indicators(client).await? } else { metrics(client).await? };
        for model in models.values_mut() {
            // A run goes on only under the same catalogue, so the server's order must not matter.
            model.metrics.sort_by_key(|it| it.item.id);
        }
        Ok(Self { has_indicators, models })
    }
}

impl Model {
    pub fn dimension(&self, code: &str) -> Option<&Dimension> {
        self.dimensions.iter().find(|it| it.item.code == code)
    }

    /// Of two with one code the first counts, since a filter can name nothing else.
    fn add(&mut self, dimension: Dimension) {
        if self.dimension(&dimension.item.code).is_none() && !dimension.item.code.is_empty() {
            self.dimensions.push(dimension);
        }
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

fn number(value: &Value) -> u64 {
    text(value).parse().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn texts(value: &Value) -> Vec<String> {
    items(value).iter().map(text).filter(|it| !it.is_empty()).collect()
}

fn is_online(entry: &Value) -> bool {
    entry["status"].is_null() || number(&entry["status"]) == 1
}

/// The variant writes `metricName` where the other writes `name`.
fn item(entry: &Value, [id, code, name]: [&str; 3]) -> Item {
    let aliases = text(&entry["alias"]);
    let names = [text(&entry[name])]
        .into_iter()
        .chain(aliases.split([',', '，']).map(|it| it.trim().into()));
    Item {
        id: number(&entry[id]),
        code: text(&entry[code]),
        names: names.filter(|it| !it.is_empty()).collect(),
        description: text(&entry["description"]),
    }
}

async fn pages(client: &Client, path: &str, mut body: Value) -> Result<Vec<Value>, SourceError> {
    let mut all = Vec::new();
    for page in 1_u64.. {
        (body["current"], body["pageSize"]) = (page.into(), PAGE.into());
        let reply: Value = client.call(path, Some(&body)).await?;
        let lists = ["list", "records", "resultList", "rows"].map(|key| &reply[key]);
        let list = items(lists.into_iter().find(|it| it.is_array()).unwrap_or(&reply));
        all.extend_from_slice(list);
        let total = number(&reply["total"]).max(number(&reply["totalCount"])) as usize;
        if total.max(all.len()) > MOST_METRICS {
            let cause =
                format!("has over {MOST_METRICS} metrics. Add `?domain=NUMBER` to its address");
            return Err(client.error(Fault::Address, &cause));
        }
        if list.is_empty() || all.len() >= total && (total > 0 || list.len() < PAGE) {
            break;
        }
    }
    Ok(all.into_iter().filter(is_online).collect())
}

async fn metrics(client: &Client) -> Result<BTreeMap<u64, Model>, SourceError> {
    const KEYS: [&str; 3] = ["id", "bizName", "name"];
    let mut models = BTreeMap::<_, Model>::new();
    for entry in pages(client, "metric/queryMetric", json!({"domainIds": client.domains})).await? {
        let model = models.entry(number(&entry["modelId"])).or_default();
        (model.name, model.domain) = (text(&entry["modelBizName"]), entry["domainId"].as_u64());
        let (kind, format) = (kind(&entry), format(&entry));
        model.metrics.push(Metric { item: item(&entry, KEYS), kind, format, dimensions: None });
    }
    let ids: Vec<u64> = models.keys().copied().collect();
    let clusters = stream::iter(ids).map(|id| async move {
        client.call(&format!("dimension/getDimensionInModelCluster/{id}"), None).await
    });
    let clusters: Vec<Vec<Value>> = clusters.buffered(AT_ONCE).try_collect().await?;
    for ((id, model), mut cluster) in models.iter_mut().zip(clusters) {
        cluster.retain(is_online);
        cluster.sort_by_key(|it| (number(&it["modelId"]) != *id, number(&it["id"])));
        let kind = |entry: &Value| text(&entry["type"]).to_lowercase();
        for entry in &cluster {
            let mut times = cluster
                .iter()
                .filter(|it| it["modelId"] == entry["modelId"] && kind(it).contains("time"));
            let dimension = Dimension {
                item: item(entry, KEYS),
                model: number(&entry["modelId"]),
                is_time: kind(entry).contains("time"),
                is_partition: kind(entry) == "partition_time",
                is_key: kind(entry).ends_with("_key"),
                dated_by: times.next().map(|it| text(&it["bizName"])),
                defaults: texts(&entry["defaultValues"]),
                values: items(&entry["dimValueMaps"]).iter().filter_map(renamed).collect(),
            };
            // Another model's partition says when its own rows were loaded.
            if dimension.model == *id || !dimension.is_partition {
                model.add(dimension);
            }
        }
    }
    Ok(models)
}

fn renamed(entry: &Value) -> Option<Renamed> {
    let filled = |key: &str| Some(text(&entry[key])).filter(|it| !it.is_empty());
    let stored = filled("techName").or_else(|| filled("value"))?;
    Some(Renamed {
        shown: filled("bizName").unwrap_or(stored.clone()),
        stored,
        aliases: texts(&entry["alias"]),
    })
}

/// A default aggregation says nothing of a formula, so the formula has to be one aggregate.
fn kind(entry: &Value) -> Option<String> {
    let (by_measure, by_field) =
        (&entry["metricDefineByMeasureParams"], &entry["metricDefineByFieldParams"]);
    let kind = match (text(&entry["metricDefineType"]).as_str(), items(&by_measure["measures"])) {
        ("MEASURE", [only]) if only["bizName"] == text(&by_measure["expr"]) => text(&only["agg"]),
        ("FIELD", _) => {
            let formula = text(&by_field["expr"]).to_lowercase();
            let (function, inside) = formula.strip_suffix(')')?.split_once('(')?;
            let distinct = if inside.trim().starts_with("distinct ") { "_distinct" } else { "" };
            Some(format!("{}{distinct}", function.trim())).filter(|_| !inside.contains(')'))?
        }
        _ => return None,
    };
    Some(kind.to_lowercase()).filter(|it| ["sum", "count", "count_distinct"].contains(&it.as_str()))
}

fn format(entry: &Value) -> Value {
    let decimals = entry["dataFormat"]["decimalPlaces"].as_u64().filter(|it| *it <= 12);
    match (text(&entry["dataFormatType"]).as_str(), entry["dataFormat"]["needMultiply100"] == true)
    {
        ("percent", true) => json!({"type": "percent", "decimals": decimals}),
        ("percent", false) => json!({"unit": "%", "decimals": decimals}),
        ("decimal", _) => json!({"decimals": decimals}),
        _ => Value::Null,
    }
}

async fn indicators(client: &Client) -> Result<BTreeMap<u64, Model>, SourceError> {
    let listed = pages(client, "asset/indicator/query", json!({})).await?;
    let details = stream::iter(listed).map(|entry| async move {
        if entry["metrics"].is_array() && entry["dimensions"].is_array() {
            return Ok(entry);
        }
        let id: String =
            url::form_urlencoded::byte_serialize(text(&entry["id"]).as_bytes()).collect();
        client.call(&format!("asset/indicator/detail/{id}"), None).await
    });
    let mut details: Vec<Value> = details.buffered(AT_ONCE).try_collect().await?;
    details.sort_by_key(|it| text(&it["id"]));
    let mut models = BTreeMap::new();
    for indicator in &details {
        for entry in items(&indicator["metrics"]) {
            add_indicator(indicator, entry, models.entry(number(&entry["modelId"])).or_default());
        }
    }
    Ok(models)
}

fn add_indicator(indicator: &Value, entry: &Value, model: &mut Model) {
    let own = items(&indicator["models"]).iter().find(|it| it["modelId"] == entry["modelId"]);
    model.name = text(&own.unwrap_or(entry)["modelBizName"]);
    // This API does not say which dimension is the date, and takes a period beside its filters.
    let date = Item { code: DATE.into(), names: vec!["日期".into()], ..Item::default() };
    model.add(Dimension { item: date, is_time: true, is_partition: true, ..Dimension::default() });
    let mut codes = vec![DATE.to_owned()];
    for it in items(&indicator["dimensions"]) {
        let item = item(it, ["dimensionId", "dimensionBizName", "dimensionName"]);
        codes.push(item.code.clone());
        model.add(Dimension { item, model: number(&it["modelId"]), ..Dimension::default() });
    }
    let mut item = item(entry, ["metricId", "metricBizName", "metricName"]);
    if items(&indicator["metrics"]).len() == 1 {
        item.names.push(text(&indicator["name"]));
        let about = [&indicator["businessCaliber"], &indicator["description"]].map(text);
        item.description = about.join(" ").trim().to_owned();
    }
    match model.metrics.iter_mut().find(|it| it.item.code == item.code) {
        Some(known) => known.dimensions.get_or_insert_default().extend(codes),
        None => model.metrics.push(Metric { item, dimensions: Some(codes), ..Metric::default() }),
    }
}
