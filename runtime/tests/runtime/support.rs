use std::path::{Path, PathBuf};
use std::sync::Mutex;

use askgraph_runtime::{
    Context, END, Ending, Event, EventStream, NodeResult, Outcome, RunHandle, RunId, RuntimeError,
    START, State, StepPath, Store, Workflow, WorkflowBuilder,
};
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Row};
use tempfile::TempDir;
use tokio::sync::{Notify, Semaphore};

/// A state in which the order of updates shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trail(pub Vec<String>);

impl Trail {
    pub fn text(&self) -> String {
        self.0.join(" ")
    }
}

impl State for Trail {
    type Update = String;
    fn apply(&mut self, update: String) {
        assert_ne!(update, "poison", "bad update");
        self.0.push(update);
    }
}

/// A world that remembers its calls, and can hold one of them until the test releases it.
pub struct World {
    calls: Mutex<Vec<String>>,
    held: Option<&'static str>,
    pub is_holding: Notify,
    release: Semaphore,
}

impl World {
    pub fn new() -> Self {
        let (is_holding, release) = (Notify::new(), Semaphore::new(0));
        Self { calls: Mutex::default(), held: None, is_holding, release }
    }

    pub fn holding(request: &'static str) -> Self {
        Self { held: Some(request), ..Self::new() }
    }

    pub fn release(&self) {
        self.release.close();
    }

    pub fn calls(&self) -> Vec<String> {
        self.calls.lock().unwrap().clone()
    }

    async fn call(&self, request: &str) -> String {
        self.calls.lock().unwrap().push(request.to_owned());
        if self.held == Some(request) {
            self.is_holding.notify_one();
            self.release.acquire().await.unwrap_err();
        }
        request.to_uppercase()
    }
}

pub async fn call(ctx: &Context<World>, request: &str) -> NodeResult<Trail> {
    Ok(ctx.effect("call", request, |world| async move { world.call(request).await }).await?)
}

/// A node that calls the world with its own path.
pub async fn fetch(_: &Trail, _: &(), ctx: &Context<World>) -> NodeResult<Trail> {
    call(ctx, &ctx.path().to_string()).await
}

pub fn says(word: &'static str) -> impl Fn(&Trail, &()) -> NodeResult<Trail> {
    move |_, _| Ok(word.to_owned())
}

pub type Flow = Workflow<Trail, (), World>;
pub type Builder = WorkflowBuilder<Trail, (), World>;

/// Links the nodes from the start to the end, and builds the workflow.
pub fn chain(builder: Builder, nodes: &[&str]) -> Flow {
    builder.chain([&[START], nodes, &[END]].concat()).build().unwrap()
}

/// Adds a gate that shows the trail, and accepts a number under ten.
pub fn with_gate(builder: Builder, name: &str) -> Builder {
    builder.gate(
        name,
        |trail, _| trail.text(),
        |_, _, digit: u32| if digit < 10 { Ok(digit.to_string()) } else { Err("too big".into()) },
    )
}

pub fn new_file() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("home/runs.db");
    (folder, file)
}

pub struct Place {
    pub file: PathBuf,
    _folder: TempDir,
}

pub async fn new_store() -> (Place, Store) {
    let (folder, file) = new_file();
    let store = Store::open(&file).await.unwrap();
    (Place { file, _folder: folder }, store)
}

pub fn path(text: &str) -> StepPath {
    text.parse().unwrap()
}

pub async fn done<S: State>(run: Result<RunHandle<S>, RuntimeError>) -> Outcome<S> {
    run.unwrap().outcome().await.unwrap()
}

/// The step at fault and its message.
pub fn failure<S>(outcome: &Outcome<S>) -> String {
    let Ending::Failed { path, message, .. } = &outcome.ending else {
        panic!("{:?}", outcome.ending)
    };
    format!("{path}: {message}")
}

/// Checks that the store has the outcome's state, and that a replay comes to the same.
pub async fn check_record(flow: &Flow, store: &Store, outcome: &Outcome<Trail>) {
    assert_eq!(store.state::<Trail>(outcome.run_id).await.unwrap(), outcome.state);
    let replay = flow.replay(store, outcome.run_id, &()).await.unwrap();
    assert_eq!((replay.divergence(), &replay.state), (None, &outcome.state));
}

pub async fn run(flow: &Flow, store: &Store) -> Outcome<Trail> {
    flow.run((), World::new()).store(store).start(Trail::default()).outcome().await.unwrap()
}

pub async fn answer(flow: &Flow, store: &Store, id: RunId, digit: u32) -> Outcome<Trail> {
    let run = flow.run((), World::new()).store(store).resume(id, digit).await.unwrap();
    run.outcome().await.unwrap()
}

pub async fn paths(store: &Store, run: RunId) -> String {
    let steps = store.steps(run).await.unwrap();
    steps.iter().map(|step| step.path.to_string()).collect::<Vec<_>>().join(" ")
}

pub async fn drain(events: EventStream) -> Vec<Event> {
    events.into_stream().try_collect().await.unwrap()
}

/// Runs SQL on the file behind the store's back, and returns the first number that it selects.
pub async fn sql(file: &Path, sql: &str) -> Option<i64> {
    let options = SqliteConnectOptions::new().filename(file).create_if_missing(true);
    let mut connection = options.connect().await.unwrap();
    let rows = sqlx::query(AssertSqlSafe(sql)).fetch_all(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    rows.first().and_then(|row| row.try_get(0).ok())
}

/// A number that depends on the whole text and its order.
pub fn digest(text: &str) -> u64 {
    text.bytes().fold(7, |sum, byte| (sum * 31 + u64::from(byte)) % 9973)
}
