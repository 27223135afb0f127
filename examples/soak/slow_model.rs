//! A stand-in for a language model that takes its time over the first call of each run.

use std::sync::Arc;
use std::time::Duration;

use askgraph_llm::Message;
use askgraph_llm::testing::{Scripted, read_request};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;

/// The grammar declines it, so it goes to the model, whose expert then asks for the takings by town.
pub const SLOW_QUESTION: &str = "dig into the takings";

pub struct SlowModel {
    pub url: String,
    /// While this is false, first calls wait. Each that waits holds a receiver.
    pub is_answering: Arc<watch::Sender<bool>>,
}

impl SlowModel {
    pub async fn start(delay: Duration, is_answering: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free loopback port");
        let url = format!("http://{}/v1", listener.local_addr().expect("a bound address"));
        let is_answering = Arc::new(watch::Sender::new(is_answering));
        let gate = is_answering.clone();
        let answer = async move |Json(body): Json<Value>| {
            let request = read_request(&body).unwrap_or_default();
            let offers = |tool: &str| request.tools.iter().any(|it| it.name == tool);
            let turn = if offers("route") {
                _ = gate.subscribe().wait_for(|open| *open).await;
                tokio::time::sleep(delay).await;
                Scripted::call(
                    "route",
                    json!({"tasks": [{"expert": "analysis", "words": SLOW_QUESTION}]}),
                )
            } else if !offers("finish") {
                Scripted::text("Yes.")
            } else if matches!(request.messages.last(), Some(Message::Tool { .. })) {
                Scripted::call("finish", json!({"status": "DONE"}))
            } else {
                Scripted::call("ask", json!({"question": "takings by town"}))
            };
            turn.respond_to(&body)
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        Self { url, is_answering }
    }

    pub fn variables(&self) -> [(&str, &str); 2] {
        [("ASKGRAPH_LLM_URL", &self.url), ("ASKGRAPH_LLM_MODEL", "slow")]
    }

    /// The calls that wait for [`is_answering`](Self::is_answering), and whose connections are open.
    pub fn waiting(&self) -> usize {
        self.is_answering.receiver_count()
    }
}
