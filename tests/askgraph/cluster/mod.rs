//! Servers and workers as processes, on the PostgreSQL and Temporal that `.ci/services` starts.
//! Each has a home folder of its own, as on a machine of its own.

mod faults;
mod golden;
mod moving;
mod sharing;
mod workers;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use askgraph_llm::testing::{Scripted, StandIn, read_request};
use axum::body::Body;
use futures_util::{StreamExt, stream};
use reqwest::{Client, Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::http::send;
use crate::place::Place;
use crate::waiting::eventually;

/// Each test starts several processes, and the one that kills the services takes every turn.
static TURN: Semaphore = Semaphore::const_new(TURNS as usize);
const TURNS: u32 = 3;
const TOKEN: &str = "secret";
const SECRETS_KEY: &str = "0707070707070707070707070707070707070707070707070707070707070707";
/// The grammar does not know it, so it goes to the model.
pub const SLOW_QUESTION: &str = "turnover";

pub struct Cluster {
    pub place: Place,
    pub store: String,
    pub variables: Vec<(&'static str, String)>,
    pub model: StandIn,
    model_ms: Arc<AtomicU64>,
    logs: Mutex<Vec<String>>,
    client: Client,
    _turn: SemaphorePermit<'static>,
}

pub struct Process {
    child: Child,
    /// A server's address, or a worker's task queue.
    pub name: String,
    client: Client,
}

fn variable(name: &str) -> String {
    std::env::var(name).expect("run this through .ci/services")
}

impl Cluster {
    pub async fn new() -> Self {
        Self::at(Place::with_project().await, 1).await
    }

    pub async fn at(place: Place, turns: u32) -> Self {
        let _turn = TURN.acquire_many(turns).await.unwrap();
        let model_ms = Arc::new(AtomicU64::new(0));
        let model = slow_model(model_ms.clone()).await;
        let store = format!("{}?schema=t{}", variable("ASKGRAPH_TEST_STORE"), fastrand::u64(..));
        let variables = vec![
            ("ASKGRAPH_STORE", store.clone()),
            ("ASKGRAPH_TEMPORAL", variable("ASKGRAPH_TEST_TEMPORAL")),
            ("ASKGRAPH_TOKEN", TOKEN.into()),
            ("ASKGRAPH_SECRETS_KEY", SECRETS_KEY.into()),
            ("ASKGRAPH_LLM_URL", model.url()),
            ("ASKGRAPH_LLM_MODEL", "slow".into()),
        ];
        #[allow(deprecated, reason = "the product uses ring too")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client =
            Client::builder().no_proxy().timeout(Duration::from_secs(100)).build().unwrap();
        Self { place, store, variables, model, model_ms, logs: Mutex::default(), client, _turn }
    }

    pub fn slow_down(&self, each_call: Duration) {
        self.model_ms.store(each_call.as_millis() as u64, Ordering::SeqCst);
    }

    pub fn add_to_project(&self, more: &str) {
        let file = self.place.path("askgraph.yaml");
        std::fs::write(&file, std::fs::read_to_string(&file).unwrap() + more).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.place.command(arguments);
        command.env("ASKGRAPH_HOME", self.place.path(&format!("home-{}", fastrand::u64(..))));
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        let output = self.command(arguments).arg("--json").output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub fn server(&self) -> Process {
        self.start(self.command(&["serve", "--listen", "127.0.0.1:0"]))
    }

    pub fn worker(&self, options: &[&str]) -> Process {
        self.start(self.command(&[&["worker"], options].concat()))
    }

    pub fn start(&self, mut command: Command) -> Process {
        let name = format!("{}.log", fastrand::u64(..));
        let log = std::fs::File::create(self.place.path(&name)).unwrap();
        self.logs.lock().unwrap().push(name);
        let mut child = command.stderr(log).spawn().unwrap();
        let mut first = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut first).unwrap();
        let name = first.split_whitespace().nth(2).expect("it did not start").to_owned();
        Process { child, name, client: self.client.clone() }
    }

    pub fn logs(&self) -> String {
        let read = |name: &String| std::fs::read_to_string(self.place.path(name)).unwrap();
        Vec::from_iter(self.logs.lock().unwrap().iter().map(read)).join("--\n")
    }

    /// The service script starts it again a second later.
    pub fn crash(&self, service: &str, signal: &str) {
        let pid = format!("{}/{service}.pid", variable("ASKGRAPH_TEST_PIDS"));
        kill(signal, std::fs::read_to_string(pid).unwrap().trim());
    }

    pub fn temporal(&self, arguments: &[&str]) -> Value {
        let mut command = Command::new(variable("ASKGRAPH_TEST_TEMPORAL_CLI"));
        command.args(arguments).args([
            "--address",
            &variable("ASKGRAPH_TEST_TEMPORAL"),
            "-o",
            "json",
        ]);
        serde_json::from_slice(&command.output().unwrap().stdout).unwrap_or_default()
    }

    /// Waits until the model has been asked again.
    pub async fn model_is_asked(&self, calls_before: usize) {
        eventually("a call of the model", async || self.model.received().len() > calls_before)
            .await;
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.logs());
        }
    }
}

impl Process {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.request_as(TOKEN, method, path)
    }

    pub fn request_as(&self, token: &str, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.name)).bearer_auth(token)
    }

    pub async fn get(&self, path: &str) -> Value {
        send(self.request(Method::GET, path)).await.1
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        send(self.request(Method::POST, path).json(&body)).await.1
    }

    pub async fn ask(&self, question: &str, session: &str) -> Value {
        let body = json!({"question": question, "session_id": session, "today": "2024-04-10"});
        self.post("/api/chat/query", body).await
    }

    /// Gives the run's route once it is accepted, and hangs up.
    pub async fn submit(&self, question: &str, session: &str) -> String {
        let body = json!({"question": question, "session_id": session, "today": "2024-04-10"});
        let request = self.request(Method::POST, "/api/chat/query/stream").json(&body);
        let response = request.send().await.unwrap();
        response.headers()["location"].to_str().unwrap().trim_end_matches("/stream").to_owned()
    }

    pub async fn reply(&self, run: &str) -> Value {
        let mut events =
            crate::http::events(self.request(Method::GET, &format!("{run}/stream"))).await;
        events.swap_remove(events.len() - 2)
    }

    pub fn signal(&self, signal: &str) {
        kill(signal, &self.child.id().to_string());
    }

    pub async fn exit_code(&mut self) -> Option<i32> {
        eventually("the end of a process", async || self.child.try_wait().unwrap().is_some()).await;
        self.child.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn kill(signal: &str, pid: &str) {
    let mut kill = Command::new("sh");
    assert!(kill.args(["-c", &format!("kill -{signal} {pid}")]).status().unwrap().success());
}

pub fn route_of(reply: &Value) -> String {
    format!("/api/runs/{}", reply["run_id"].as_str().unwrap_or_else(|| panic!("{reply}")))
}

/// It reads the slow question as `takings`.
async fn slow_model(ms: Arc<AtomicU64>) -> StandIn {
    StandIn::start(move |received| {
        let tools = read_request(&received.body).unwrap().tools;
        let offers = |name| tools.iter().any(|tool| tool.name == name);
        let entry = json!({"words": SLOW_QUESTION, "kind": "measure", "name": "takings"});
        let turn = if offers("route") {
            Scripted::call("route", json!({"tasks": []}))
        } else if offers("propose_ledger") {
            Scripted::call("propose_ledger", json!({"entries": [entry], "leave_out": []}))
        } else {
            Scripted::text(" ")
        };
        let pause = tokio::time::sleep(Duration::from_millis(ms.load(Ordering::SeqCst)));
        turn.respond_to(&received.body).map(|body| {
            let late = async move {
                pause.await;
                body.into_data_stream()
            };
            Body::from_stream(stream::once(late).flatten())
        })
    })
    .await
}
