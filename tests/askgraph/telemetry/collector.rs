//! A collector that keeps what it is sent.

use std::time::Duration;

use axum::Router;
use axum::http::HeaderMap;
use axum::routing::post;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

pub struct Collector {
    pub url: String,
    requests: UnboundedReceiver<(HeaderMap, String)>,
}

pub struct Request {
    pub headers: HeaderMap,
    pub body: String,
    pub spans: Vec<Value>,
}

impl Collector {
    /// One that hangs takes each request and never answers it.
    pub async fn start(hangs: bool) -> Self {
        let (sender, requests) = unbounded_channel();
        let keep = move |headers, body| async move {
            let _ = sender.send((headers, body));
            if hangs {
                sender.closed().await;
            }
            "{}"
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let routes = Router::new().route("/v1/traces", post(keep));
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self { url, requests }
    }

    pub fn variables(&self) -> [(&str, &str); 2] {
        [("OTEL_EXPORTER_OTLP_ENDPOINT", &self.url), ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")]
    }

    pub async fn next(&mut self) -> Request {
        let next = tokio::time::timeout(Duration::from_secs(60), self.requests.recv());
        let (headers, body) = next.await.unwrap().unwrap();
        let json: Value = serde_json::from_str(&body).unwrap();
        let spans = json["resourceSpans"][0]["scopeSpans"][0]["spans"].as_array().unwrap().clone();
        Request { headers, body, spans }
    }

    pub fn is_empty(&self) -> bool {
        self.requests.is_empty()
    }
}
