//! A server that answers each request with a function of it.

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

#[derive(Clone, Debug)]
pub struct Received {
    /// How many requests came before this one.
    pub number: usize,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

/// It takes no new connection once dropped.
pub struct StandIn {
    url: String,
    received: Arc<Mutex<Vec<Received>>>,
    server: JoinHandle<()>,
}

impl StandIn {
    pub async fn start(answer: impl FnMut(&Received) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free loopback port");
        let url = format!("http://{}/v1", listener.local_addr().expect("a bound address"));
        let received = Arc::<Mutex<Vec<Received>>>::default();
        let (log, answer) = (received.clone(), Arc::new(Mutex::new(answer)));
        let handle = move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| async move {
            let mut answer = answer.lock();
            let request =
                Received { number: log.lock().len(), path: uri.to_string(), headers, body };
            log.lock().push(request.clone());
            answer(&request)
        };
        let routes = Router::new().fallback(handle).layer(DefaultBodyLimit::disable());
        let server = tokio::spawn(async { axum::serve(listener, routes).await.expect("serving") });
        Self { url, received, server }
    }

    /// It ends in `/v1`.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().clone()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.server.abort();
    }
}

/// An error in OpenAI's form.
pub fn error_response(status: u16, message: &str) -> Response {
    let status = StatusCode::from_u16(status).expect("an HTTP status");
    (status, Json(json!({"error": {"message": message}}))).into_response()
}

/// These events, and the mark that ends a stream.
pub fn event_stream(events: impl IntoIterator<Item = Value>) -> Response {
    let events: String = events.into_iter().map(|event| format!("data: {event}\n\n")).collect();
    ([(CONTENT_TYPE, "text/event-stream")], events + "data: [DONE]\n\n").into_response()
}
