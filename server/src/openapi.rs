//! The OpenAPI document, and what routes use to describe themselves in it.

use std::borrow::Cow;
use std::sync::Arc;

use aide::OperationOutput;
use aide::generate::in_context;
use aide::openapi::{MediaType, OpenApi, Operation, ReferenceOr, Response, StatusCode};
use aide::transform::{TransformOpenApi, TransformOperation};
use askgraph_agent::Reply;
use axum::Json;
use axum::routing::{MethodRouter, get};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde_json::{Value, from_value, json};

use crate::Server;

const FAILURE: &str = "Failure";
const PROTOCOL_FAILURE: &str = "ProtocolFailure";
const TOKEN: &str = "token";
const COOKIE: &str = "cookie";

/// Names an operation: `get_with(list, about("runs", "list_runs", "List runs"))`.
pub fn about(
    tag: &'static str,
    id: &'static str,
    summary: &'static str,
) -> impl FnOnce(TransformOperation<'_>) -> TransformOperation<'_> {
    move |operation| operation.tag(tag).id(id).summary(summary)
}

/// The same for an operation that gives a file of one of these media types.
pub fn about_file(
    tag: &'static str,
    id: &'static str,
    summary: &'static str,
    media_types: &'static [&'static str],
) -> impl FnOnce(TransformOperation<'_>) -> TransformOperation<'_> {
    move |mut operation| {
        let responses = &mut operation.inner_mut().responses.get_or_insert_default().responses;
        responses.insert(StatusCode::Code(200), ReferenceOr::Item(content(summary, media_types)));
        operation.with(about(tag, id, summary))
    }
}

pub fn content(description: &str, media_types: &[&str]) -> Response {
    let content = media_types.iter().map(|name| ((*name).to_owned(), MediaType::default()));
    Response { description: description.to_owned(), content: content.collect(), ..<_>::default() }
}

/// An object whose keys the document does not list.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Object<T>(pub T);

impl<T> JsonSchema for Object<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Object".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object"})
    }
}

/// Declares a reply that is one list of such objects under a key.
macro_rules! list {
    ($name:ident { $key:ident: $item:ty }) => {
        #[derive(serde::Serialize, schemars::JsonSchema)]
        struct $name {
            #[schemars(with = "Vec<crate::openapi::Object<()>>")]
            $key: Vec<$item>,
        }
    };
}

pub(crate) use list;

pub fn needs_a_token(operation: &mut Operation) {
    operation.security = [TOKEN, COOKIE].map(|it| [(it.to_owned(), Vec::new())].into()).into();
}

pub fn add_header(operation: &mut Operation, name: &str, description: &str, schema: Value) {
    let header =
        json!({"in": "header", "name": name, "description": description, "schema": schema});
    operation.parameters.push(from_value(header).expect("it is a parameter"));
}

/// Adds what holds for every route.
pub fn complete(api: TransformOpenApi<'_>) -> TransformOpenApi<'_> {
    let token = json!({"type": "http", "scheme": "bearer",
        "description": "The owner's token, an API token, or a token from the OIDC issuer."});
    let cookie = json!({"type": "apiKey", "in": "cookie", "name": "askgraph_session",
        "description": "Set by signing in. Its name also has the port, and a prefix under HTTPS. \
            A request other than GET must send `X-Askgraph-Request: 1` with it."});
    let scheme = |json| from_value(json).expect("it is a security scheme");
    let mut api = (api.title("askgraph").version(env!("CARGO_PKG_VERSION")))
        .description("Ask about your data, and get an answer that you can prove.")
        .security_scheme(TOKEN, scheme(token))
        .security_scheme(COOKIE, scheme(cookie));
    let document = api.inner_mut();
    let failure = Response {
        description:
            "`status` is `failed`, `error` is a stable code, and `answer` names the cause."
                .to_owned(),
        ..in_context(|it| Json::<Reply>::operation_response(it, &mut <_>::default()))
            .unwrap_or_default()
    };
    let responses = &mut document.components.get_or_insert_default().responses;
    responses.insert(FAILURE.to_owned(), ReferenceOr::Item(failure));
    let theirs = content("An error, in the form that the protocol's own clients read.", &[]);
    responses.insert(PROTOCOL_FAILURE.to_owned(), ReferenceOr::Item(theirs));
    let paths = &mut document.paths.get_or_insert_default().paths;
    // OpenAPI has no parameter that takes the rest of a path.
    *paths = paths.drain(..).map(|(path, item)| (path.replace("{*", "{"), item)).collect();
    for (path, item) in paths.iter_mut().filter_map(|(path, it)| Some((path, it.as_item_mut()?))) {
        let is_ours = ["/api/", "/metrics", "/signin"].iter().any(|it| path.starts_with(it));
        let failure = if is_ours { FAILURE } else { PROTOCOL_FAILURE };
        let methods =
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
        for operation in methods.into_iter().flatten() {
            let reference = format!("#/components/responses/{failure}");
            operation.responses.get_or_insert_default().default =
                Some(ReferenceOr::ref_(&reference));
        }
    }
    api
}

/// It says nothing of the project, so it needs no token.
pub fn serve(document: OpenApi) -> MethodRouter<Arc<Server>> {
    let document = Arc::new(document);
    get(async move || Json(document))
}
