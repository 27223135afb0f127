//! Reads JSON or YAML, and tells the format by what it holds.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::{Format, ImportError};

pub fn read(text: &str) -> Result<(Format, Value), ImportError> {
    let mut document = parse(text)?;
    level(&mut document);
    let has = |key: &str| document.get(key).is_some();
    let format = if document.pointer("/metadata/dbt_schema_version").is_some() {
        return Err(ImportError::Unknown(" Give the semantic_manifest.json that lies beside it."));
    } else if has("semantic_models") {
        Format::Dbt
    } else if has("semantic_model") || document["datasets"].is_array() {
        Format::Ossie
    } else if has("models") && (has("catalog") || has("schema") || has("relationships")) {
        Format::Wren
    } else if has("sources") && has("datasets") {
        return Err(ImportError::Unknown(" It is a project file already: pass it to --project."));
    } else {
        return Err(ImportError::Unknown(""));
    };
    Ok((format, document))
}

fn parse(text: &str) -> Result<Value, ImportError> {
    if text.trim_start().starts_with('{') {
        return serde_json::from_str(text)
            .map_err(|cause| ImportError::Syntax { language: "JSON", cause: cause.to_string() });
    }
    askgraph_semantic::project::from_yaml(text)
        .map_err(|cause| ImportError::Syntax { language: "YAML", cause: cause.to_string() })
}

/// A null is a missing key, and a number is text: a column may well be called 2024.
fn level(value: &mut Value) {
    match value {
        Value::Number(number) => *value = number.to_string().into(),
        Value::Array(items) => items.iter_mut().for_each(level),
        Value::Object(entries) => {
            entries.retain(|_, value| !value.is_null());
            // An extension's `data` is its vendor's own.
            entries.iter_mut().filter(|(key, _)| *key != "data").for_each(|(_, it)| level(it));
        }
        _ => {}
    }
}

pub fn typed<T: DeserializeOwned>(format: Format, document: Value) -> Result<T, ImportError> {
    serde_path_to_error::deserialize(document)
        .map_err(|cause| ImportError::Shape { format, cause: cause.to_string() })
}

/// Whether a value switches anything on.
pub fn is_set(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !["", "0", "false", "none"].contains(&&*text.to_lowercase()),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
    }
}

/// Some tools write a boolean as 0 or 1.
pub fn flag<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
    Value::deserialize(from).map(|value| is_set(&value))
}

/// One text, or the texts of a list.
pub fn texts(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let texts = items.iter().filter_map(Value::as_str).map(str::trim);
    texts.filter(|text| !text.is_empty()).map(str::to_owned).collect()
}

pub fn one_or_many<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Value::deserialize(from).map(|value| texts(&value))
}
