//! Chats, streams, retries and shutdown, and the documents that describe the API.

mod chats;
mod documents;
#[path = "../../../examples/soak/load.rs"]
mod load;
mod retries;
#[path = "../../../examples/soak/slow_model.rs"]
mod slow_model;
mod streams;
#[path = "../../../examples/soak/target.rs"]
mod target;
mod workspaces;

use std::time::Duration;

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use self::slow_model::SlowModel;
use crate::http::{Server, send};
use crate::place::Place;
use crate::waiting::eventually;

const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  visits: {time: day, fields: {day: {role: time}, town: , spend: {role: measure}}}
metrics:
  takings: {expr: SUM(visits.spend), names: [income]}
  tips: {expr: takings / 10, names: [income]}
roles:
  clerk: {}
users:
  ann: {role: clerk}
";
const DATA: &str = "CREATE TABLE visits (day, town, spend);
    INSERT INTO visits VALUES ('2024-03-01', 'Oldtown', 4000), ('2024-04-02', 'Oldtown', 300),
                              ('2024-03-05', 'Newtown', 70)";

struct Shop {
    place: Place,
    server: Server,
    model: Option<SlowModel>,
}

impl Shop {
    async fn open() -> Self {
        Self::new(PROJECT, None).await
    }

    /// Its model says nothing until [`let_the_model_answer`](Self::let_the_model_answer).
    async fn with_a_model() -> Self {
        Self::new(PROJECT, Some(SlowModel::start(Duration::ZERO, false).await)).await
    }

    async fn new(project: &str, model: Option<SlowModel>) -> Self {
        let place = Place::with(project, DATA).await;
        Self { server: serve(&place, &model), place, model }
    }

    fn another_server(&self) -> Server {
        serve(&self.place, &self.model)
    }

    fn crash_and_restart(&mut self) {
        self.server.stop();
        self.server = self.another_server();
    }

    fn let_the_model_answer(&self) {
        self.model.as_ref().unwrap().is_answering.send_replace(true);
    }

    async fn until_model_calls(&self, count: usize) {
        eventually("calls of the model", async || self.model.as_ref().unwrap().waiting() == count)
            .await;
    }

    fn as_ann(&self) -> impl Fn(Method, &str) -> RequestBuilder {
        let token = self.place.run(&["token", "create", "ann"]).1;
        move |method, path| self.server.anonymous(method, path).bearer_auth(token.trim())
    }

    async fn get(&self, path: &str) -> Value {
        let (code, body) = send(self.server.get(path)).await;
        assert_eq!(code, 200, "{path}: {body}");
        body
    }

    async fn ask(&self, chat: &str, question: &str) -> Value {
        send(self.server.post("/api/chat/query", asking(chat, question))).await.1
    }

    /// Returns once the run is saved, with its address. The connection is dropped.
    async fn ask_and_leave(&self, chat: &str, question: &str) -> String {
        let events = load::read(self.stream(chat, question).await, 1).await;
        run_of(&events[0])
    }

    async fn stream(&self, chat: &str, question: &str) -> Response {
        self.server.post("/api/chat/query/stream", asking(chat, question)).send().await.unwrap()
    }

    async fn reply_of(&self, run: &str) -> Value {
        reply_in(self.server.get(&format!("{run}/stream")).send().await.unwrap()).await
    }

    async fn run_count(&self) -> usize {
        self.get("/api/runs").await["runs"].as_array().unwrap().len()
    }
}

fn serve(place: &Place, model: &Option<SlowModel>) -> Server {
    let variables: Vec<_> = model.iter().flat_map(SlowModel::variables).collect();
    Server::with_arguments(place, Some("secret"), &variables, &["--heartbeat", "1", "--grace", "2"])
}

fn asking(chat: &str, question: &str) -> Value {
    json!({"question": question, "session_id": chat, "today": "2024-05-10"})
}

fn run_of(reply: &Value) -> String {
    format!("/api/runs/{}", reply["run_id"].as_str().unwrap())
}

async fn reply_in(stream: Response) -> Value {
    load::read(stream, usize::MAX).await.into_iter().rfind(|it| it["type"] == "final").unwrap()
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_short_soak_loses_and_repeats_nothing() {
    let (length, delay) = (Duration::from_secs(2), Duration::from_millis(300));
    let settings = load::Settings { streams: 30, chats: 2, length, delay };
    assert!(load::soak(env!("CARGO_BIN_EXE_askgraph").as_ref(), settings).await >= 34);
}
