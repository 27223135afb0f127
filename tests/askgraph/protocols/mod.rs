//! The LangGraph protocol and MCP, over plain HTTP here and through the official clients in `clients`.

mod chats;
mod clients;
#[allow(dead_code, reason = "its `main` is for the command line")]
#[path = "../../../examples/serve_graph.rs"]
mod example;
mod graph;
mod mcp;

use reqwest::{Client, Method, RequestBuilder};
use serde_json::{Value, json};

use crate::http::{Server, send};
use crate::place::Place;

const OWNER: &str = "secret";
const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  visits: {time: day, fields: {day: {role: time}, town: , spend: {role: measure}}}
  ticks: {fields: {tick: {role: measure}}}
metrics:
  takings: {expr: SUM(visits.spend), names: [income], format: amount}
  tips: {expr: takings / 10, names: [income], format: amount}
  eternity: {expr: SUM(ticks.tick)}
roles:
  local: {rows: {visits: 'town = :town'}}
users:
  old: {role: local, attributes: {town: Oldtown}}
";
/// A sum over `ticks` runs until it is cancelled.
const DATA: &str = "CREATE TABLE visits (day, town, spend);
    INSERT INTO visits VALUES ('2024-03-01', 'Oldtown', 1200), ('2024-04-01', 'Oldtown', 30),
                              ('2024-04-01', 'Newtown', 7);
    CREATE VIEW ticks AS WITH RECURSIVE n (tick) AS (SELECT 0 UNION ALL SELECT 0 FROM n) SELECT * FROM n";

/// A real server, with the owner and one user.
struct Team {
    server: Server,
    place: Place,
    owner: Visitor,
    user: Visitor,
}

#[derive(Clone)]
struct Visitor {
    url: String,
    token: String,
}

/// A server-sent event's name, id and data.
type Frame = (String, String, Value);

impl Team {
    async fn start() -> Self {
        let place = Place::with(PROJECT, DATA).await;
        let token = place.run(&["token", "create", "old"]).1.trim().to_owned();
        Self::serve(place, token)
    }

    fn serve(place: Place, token: String) -> Self {
        let server = Server::start(&place, Some(OWNER));
        let url = server.get("").build().unwrap().url().as_str().trim_end_matches('/').to_owned();
        let owner = Visitor { url: url.clone(), token: OWNER.into() };
        Self { server, place, owner, user: Visitor { url, token } }
    }

    fn restarted(self) -> Self {
        drop(self.server);
        Self::serve(self.place, self.user.token)
    }
}

impl Visitor {
    /// Of the example's graph, served in this process.
    async fn of_the_example() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let graph = example::graph(&askgraph_runtime::Store::in_memory()).unwrap();
        tokio::spawn(graph.serve(listener, OWNER));
        Self { url, token: OWNER.into() }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        #[allow(deprecated, reason = "the product uses ring too")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder().no_proxy().build().unwrap();
        client.request(method, format!("{}{path}", self.url)).header("x-api-key", &self.token)
    }

    async fn get(&self, path: &str) -> (u16, Value) {
        send(self.request(Method::GET, path)).await
    }

    async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        send(self.request(Method::POST, path).json(&body)).await
    }

    /// The path of a new thread.
    async fn thread(&self) -> String {
        format!(
            "/threads/{}",
            self.post("/threads", json!({})).await.1["thread_id"].as_str().unwrap()
        )
    }

    async fn wait(&self, thread: &str, body: Value) -> Value {
        let (status, values) = self.post(&format!("{thread}/runs/wait"), body).await;
        assert_eq!(status, 200, "{values}");
        values
    }

    /// The path of a run in the background.
    async fn start(&self, thread: &str, body: Value) -> String {
        let (status, run) = self.post(&format!("{thread}/runs"), body).await;
        assert_eq!(status, 200, "{run}");
        format!("{thread}/runs/{}", run["run_id"].as_str().unwrap())
    }

    async fn history(&self, thread: &str) -> Vec<Value> {
        let (_, states) = self.post(&format!("{thread}/history"), json!({"limit": 100})).await;
        states.as_array().unwrap().clone()
    }
}

async fn frames(request: RequestBuilder) -> Vec<Frame> {
    let text = request.send().await.unwrap().text().await.unwrap();
    let frame = |block: &str| {
        let field =
            |name| block.lines().find_map(|line| line.strip_prefix(name)).map(str::to_owned);
        let data = serde_json::from_str(&field("data: ")?).unwrap();
        Some((field("event: ")?, field("id: ").unwrap_or_default(), data))
    };
    text.split("\n\n").filter_map(frame).collect()
}

/// A run's body, with one message from the user.
fn saying(assistant: &str, text: &str) -> Value {
    json!({"assistant_id": assistant, "input": {"messages": [{"type": "human", "content": text}]}})
}

fn with(mut body: Value, key: &str, value: Value) -> Value {
    body[key] = value;
    body
}

/// The first line of each message.
fn transcript(values: &Value) -> Vec<&str> {
    let messages = values["messages"].as_array().into_iter().flatten();
    messages.map(|it| it["content"].as_str().unwrap().lines().next().unwrap()).collect()
}
