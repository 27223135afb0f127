//! Serves a graph of your own to `langgraph-sdk` and chat UIs. It drafts a notice word by word,
//! waits for a review, and publishes it.
//!
//! `TOKEN=secret cargo run --example serve_graph`

use std::error::Error;
use std::time::Duration;

use askgraph_protocol::Graph;
use askgraph_runtime::{BuildError, Context, END, NodeResult, START, State, Store, Workflow};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Desk {
    messages: Vec<Value>,
    draft: String,
    approved: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Drafted { id: String, text: String },
    Approved(bool),
    Said(String),
}

impl State for Desk {
    type Update = Change;

    fn apply(&mut self, change: Change) {
        match change {
            Change::Drafted { id, text } => {
                self.messages.push(json!({"type": "ai", "id": id, "content": text}));
                self.draft = text;
            }
            Change::Approved(approved) => self.approved = approved,
            Change::Said(text) => {
                let id = format!("said-{}", self.messages.len());
                self.messages.push(json!({"type": "ai", "id": id, "content": text}));
            }
        }
    }
}

/// All that a client may set. It cannot approve its own draft by sending `approved`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Input {
    messages: Vec<Value>,
}

async fn draft(desk: &Desk, _: &(), context: &Context) -> NodeResult<Desk> {
    let asked = desk.messages.last().and_then(|message| message["content"].as_str());
    let text = asked.ok_or("the last message has no text")?.to_uppercase();
    let id = format!("draft-{}", desk.messages.len());
    for word in text.split_inclusive(' ') {
        tokio::time::sleep(Duration::from_millis(20)).await;
        context.emit_chunk(&id, word)?;
    }
    context.emit("drafted", &json!({"characters": text.chars().count()}))?;
    Ok(Change::Drafted { id, text })
}

pub fn graph(store: &Store) -> Result<Graph<Desk>, BuildError> {
    let workflow = Workflow::<Desk>::builder()
        .reading("draft", draft)
        .gate("review", |desk, _| json!({"draft": desk.draft}), |_, _, it| Ok(Change::Approved(it)))
        .pure("publish", |desk, _| {
            let outcome = if desk.approved { "Published" } else { "Dropped" };
            Ok(Change::Said(format!("{outcome}: {}", desk.draft)))
        })
        .chain([START, "draft", "review", "publish", END])
        .build()?;
    Ok(Graph::new("desk", workflow, store, |before: Option<Desk>, input: Input| {
        let messages = [before.unwrap_or_default().messages, input.messages].concat();
        Desk { messages, ..Desk::default() }
    }))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let token = std::env::var("TOKEN").map_err(|_| "Set TOKEN to the clients' API key.")?;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:2024").await?;
    println!("Listening on http://{}", listener.local_addr()?);
    Ok(graph(&Store::in_memory())?.serve(listener, &token).await?)
}
