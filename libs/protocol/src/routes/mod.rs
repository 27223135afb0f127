//! The routes, and what their searches share.

mod assistants;
mod runs;
mod state;
mod threads;

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use aide::transform::TransformOperation;
use axum::Json;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::host::Host;
use crate::service::{Service, Visit};

const LARGEST_PAGE: usize = 1_000;

type Routes<H> = ApiRouter<Arc<Service<H>>>;
type Object = Map<String, Value>;

#[derive(Deserialize, JsonSchema)]
struct ThreadPath {
    thread_id: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SortOrder {
    Asc,
    Desc,
}

/// The protocol's routes, described for OpenAPI. Mount them at the server's root, inside a layer
/// that puts the [caller](Host::Caller) in each request's extensions.
pub fn routes<H: Host, S>(host: H) -> ApiRouter<S> {
    let ok = async |_: Visit<H>| Json(json!({"ok": true}));
    let info = async |_: Visit<H>| {
        Json(json!({
            "version": env!("CARGO_PKG_VERSION"),
            "flags": {"assistants": true, "crons": false, "langsmith": false},
            "host": {"kind": "self-hosted"},
        }))
    };
    ApiRouter::new()
        .api_route("/ok", get_with(ok, about("ok", "Whether the server answers")))
        .api_route("/info", get_with(info, about("info", "The server's version and features")))
        .merge(assistants::routes())
        .merge(threads::routes())
        .merge(state::routes())
        .merge(runs::routes())
        .with_state(Service::new(host))
}

fn about(id: &str, summary: &str) -> impl FnOnce(TransformOperation) -> TransformOperation {
    move |it| it.id(&format!("langgraph_{id}")).summary(summary).tag("LangGraph protocol")
}

fn page<T>(all: Vec<T>, limit: Option<usize>, offset: Option<usize>) -> Result<Vec<T>> {
    match limit.unwrap_or(10) {
        limit @ 1..=LARGEST_PAGE => {
            Ok(all.into_iter().skip(offset.unwrap_or(0)).take(limit).collect())
        }
        _ => Err(Error::invalid(format!("`limit` is from 1 to {LARGEST_PAGE}."))),
    }
}

/// Whether `whole` has each key of `part`, with a value that holds the part's.
fn holds(whole: &Object, part: Option<&Object>) -> bool {
    part.into_iter().flatten().all(|(key, wanted)| whole.get(key).is_some_and(|it| has(it, wanted)))
}

fn has(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => holds(whole, Some(part)),
        (Value::Array(whole), Value::Array(part)) => {
            part.iter().all(|wanted| whole.iter().any(|item| has(item, wanted)))
        }
        _ => whole == part,
    }
}
