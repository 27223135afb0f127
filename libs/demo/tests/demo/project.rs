//! The project file describes the generated database, in both languages and without ambiguity.

use std::collections::{BTreeMap, BTreeSet};

use askgraph_demo::PROJECT;
use serde_json::Value;

use crate::Demo;

fn project() -> Value {
    serde_saphyr::from_str(PROJECT).unwrap()
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().map(|text| text.as_str().unwrap())
}

#[tokio::test]
async fn every_column_and_value_that_it_names_exists() {
    let (project, mut demo) = (project(), Demo::standard().await);
    assert_eq!(entries(&project["datasets"]).count(), 36);
    for (_, dataset) in entries(&project["datasets"]) {
        let table = dataset["table"].as_str().unwrap();
        for (id, field) in entries(&dataset["fields"]) {
            let column = field["column"].as_str().unwrap_or(id);
            let stored = format!("SELECT DISTINCT {column} FROM {table} ORDER BY 1");
            if field["values"].is_null() {
                assert_eq!(demo.count(&format!("(SELECT {column} FROM {table} LIMIT 1)")).await, 1);
            } else {
                let mut listed: Vec<_> =
                    entries(&field["values"]).map(|(v, _)| v.clone()).collect();
                listed.sort();
                assert_eq!(demo.column::<String>(&stored).await, listed, "{table}.{column}");
            }
        }
    }
}

#[test]
fn every_reference_resolves() {
    let project = project();
    let has_field =
        |dataset: &str, field: &str| project["datasets"][dataset]["fields"][field].is_object();
    let is_field = |path: &str| path.split_once('.').is_some_and(|(d, f)| has_field(d, f));
    let is_metric = |id: &str| project["metrics"][id].is_object();

    for (id, dataset) in entries(&project["datasets"]) {
        let named = ["time", "label"].into_iter().filter_map(|key| dataset[key].as_str());
        assert!(named.chain(texts(&dataset["key"])).all(|field| has_field(id, field)), "{id}");
    }
    for join in project["joins"].as_array().unwrap() {
        let (target, key) = join["to"].as_str().unwrap().split_once('.').unwrap();
        assert!(is_field(join["from"].as_str().unwrap()), "{join}");
        assert!(texts(&project["datasets"][target]["key"]).eq([key]), "{join}");
    }
    let metrics = entries(&project["metrics"]).map(|(_, metric)| &metric["expr"]);
    for sql in metrics.chain(entries(&project["filters"]).map(|(_, filter)| &filter["where"])) {
        let words = sql.as_str().unwrap().split([' ', '(', ')']);
        let mut references = words.filter(|word| word.starts_with(char::is_lowercase));
        assert!(references.all(|word| is_field(word) || is_metric(word)), "{sql}");
    }
    for (id, role) in entries(&project["roles"]) {
        assert!(texts(&role["datasets"]).all(|d| project["datasets"][d].is_object()), "{id}");
        assert!(texts(&role["metrics"]).all(is_metric), "{id}");
        assert!(entries(&role["columns"]).all(|(path, _)| is_field(path)), "{id}");
    }
}

#[test]
fn everything_has_a_chinese_name_and_only_revenue_is_ambiguous() {
    let project = project();
    let mut meanings: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let mut declare = |meaning: String, id: &str, names: &Value| {
        assert!(texts(names).any(|name| !name.is_ascii()), "{meaning} has no Chinese name");
        for name in texts(names).chain([id]) {
            let name = name.to_lowercase().replace('_', " ").trim_end_matches('s').to_owned();
            meanings.entry(name).or_default().insert(meaning.clone());
        }
    };
    for section in ["datasets", "metrics", "filters"] {
        for (id, item) in entries(&project[section]) {
            declare(format!("{section}.{id}"), id, &item["names"]);
            for (field_id, field) in entries(&item["fields"]).filter(|(_, f)| f["role"] != "id") {
                declare(format!("{id}.{field_id}"), field_id, &field["names"]);
                for (value, names) in entries(&field["values"]) {
                    declare(format!("{id}.{field_id} = {value}"), value, names);
                }
            }
        }
    }
    // A dataset and a metric may share a name, since its place in the question tells them apart.
    let is_ambiguous = |meanings: &BTreeSet<String>| {
        let sections = meanings.iter().map(|meaning| meaning.split('.').next().unwrap());
        meanings.len() > 1 && !sections.eq(["datasets", "metrics"])
    };
    let ambiguous = meanings.iter().filter(|(_, meanings)| is_ambiguous(meanings));
    assert_eq!(ambiguous.map(|(name, _)| name).collect::<Vec<_>>(), ["revenue", "收入"]);
}
