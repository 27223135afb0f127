//! The console's files. They hold no data, so anyone may fetch them.

use axum::Router;
use axum::extract::Path;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH, REFERRER_POLICY,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use rust_embed::Embed;
use tower_http::compression::CompressionLayer;

/// Only the console's own files run, and the browser refuses to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; \
    img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types default";

#[derive(Embed)]
#[folder = "console"]
struct Files;

/// `/` and everything under `/console`. It needs no state, so any server of the API can merge it.
pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let start = get(async || Redirect::to("/console/"));
    let page = get(async |headers: HeaderMap| file("index.html", &headers));
    let named = get(async |Path(path): Path<String>, headers: HeaderMap| file(&path, &headers));
    Router::new()
        .route("/", start.clone())
        .route("/console", start)
        .route("/console/", page.clone())
        .route("/console/{*page}", page)
        .route("/console/files/{*path}", named)
        .route_layer(CompressionLayer::new())
}

fn file(path: &str, request: &HeaderMap) -> Response {
    let Some(file) = Files::get(path) else {
        let message = match Files::get("index.html") {
            Some(_) => "The console has no such file.",
            None => "A debug build reads the console from its source folder, which is gone.",
        };
        return (StatusCode::NOT_FOUND, message).into_response();
    };
    let hash = blake3::Hash::from_bytes(file.metadata.sha256_hash()).to_hex();
    // The tag is weak because it stands for the compressed bytes too.
    let tag = format!("W/\"{}\"", &hash[..32]);
    let headers = [
        (ETAG, tag.as_str()),
        (CACHE_CONTROL, "no-cache"),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
    ];
    let held = request.get(IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
    if held.is_some_and(|tags| tags.split(',').any(|one| one.trim() == tag)) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    let kind = match file.metadata.mimetype() {
        text if text.starts_with("text/") => format!("{text}; charset=utf-8"),
        other => other.to_owned(),
    };
    (headers, [(CONTENT_TYPE, kind)], file.data).into_response()
}
