//! Against the server that `.ci/services` starts.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use askgraph_postgres::{Address, PostgresBackend, PostgresError, copy_from_sqlite};
use askgraph_runtime::backend::conformance;
use askgraph_runtime::{
    Attachment, Context, END, Ending, NodeResult, RunFilter, RunId, RunStatus, START, State, Store,
    Workflow,
};
use futures_util::TryStreamExt;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use sqlx::{ConnectOptions, Executor};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{RwLock, Semaphore};
use url::Url;

/// The test that kills the server has it to itself.
static SERVER: RwLock<()> = RwLock::const_new(());

#[derive(Clone, Default, Serialize, Deserialize)]
struct Count(u32);

impl State for Count {
    type Update = u32;
    fn apply(&mut self, more: u32) {
        self.0 += more;
    }
}

async fn wait(_: &Count, _: &(), ctx: &Context<Semaphore>) -> NodeResult<Count> {
    Ok(ctx.effect("wait", "", |door| async move { door.acquire().await.map_or(1, |_| 1) }).await?)
}

/// Counts to three, and waits for the semaphore after the first step.
fn workflow() -> Workflow<Count, (), Semaphore> {
    let nodes = Workflow::builder().pure("one", |_, _| Ok(1)).node("two", wait).node("three", wait);
    nodes.chain([START, "one", "two", "three", END]).build().unwrap()
}

fn new_url() -> Url {
    let server = std::env::var("ASKGRAPH_TEST_STORE").expect("run this through .ci/services");
    format!("{server}?sslmode=disable&schema=t{}", uuid::Uuid::new_v4().simple()).parse().unwrap()
}

fn address(url: &Url) -> Address {
    url.as_str().parse().unwrap()
}

async fn open(url: &Url) -> Store {
    Store::with_backend(PostgresBackend::open(&address(url)).await.unwrap(), None).await.unwrap()
}

async fn run_once(store: &Store) -> RunId {
    let launch = workflow().run((), Semaphore::new(1)).store(store);
    let outcome =
        launch.attach("shared", Attachment::new("text")).start(Count(0)).outcome().await.unwrap();
    assert_eq!((outcome.ending, outcome.state.0), (Ending::Finished, 3));
    outcome.run_id
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn it_keeps_the_promises_of_a_backend() {
    let (_server, address) = (SERVER.read().await, address(&new_url()));
    conformance::check(async || PostgresBackend::open(&address).await.unwrap()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn stores_open_together_and_keep_a_shared_blob_while_runs_come_and_go() {
    let (_server, url) = (SERVER.read().await, new_url());
    let stores = join_all((0..4).map(|_| open(&url))).await;
    join_all(stores.iter().map(async |store| {
        for _ in 0..25 {
            let run = run_once(store).await;
            assert_eq!(store.attachment(run, "shared").await.unwrap().unwrap().bytes(), b"text");
            store.delete(run).await.unwrap();
        }
    }))
    .await;
    let pool = address(&url).pool(1);
    let left =
        sqlx::query_scalar("SELECT (SELECT count(*) FROM blobs) + (SELECT count(*) FROM log)");
    assert_eq!(left.fetch_one(&pool).await.ok(), Some(0i64));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn runs_that_start_together_share_commits() {
    let (_server, url) = (SERVER.read().await, new_url());
    let store = open(&url).await;
    join_all((0..200).map(|_| run_once(&store))).await;
    let commits = sqlx::query_scalar("SELECT number FROM commits");
    let commits: i64 = commits.fetch_one(&address(&url).pool(1)).await.unwrap();
    assert!(commits < 50, "200 runs took {commits} commits");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn text_with_nul_reads_back() {
    let (_server, store) = (SERVER.read().await, open(&new_url()).await);
    let odd = "a\0b\u{1}0\u{1}";
    let launch = workflow().run((), Semaphore::new(1)).store(&store).thread(odd).title(odd);
    launch.start(Count(0)).outcome().await.unwrap();
    let found = store.runs(&RunFilter { thread: Some(odd.into()), ..RunFilter::default() }).await;
    assert_eq!(found.unwrap()[0].title, odd);
    store.memory(odd).put(odd, &1, None).await.unwrap();
    assert_eq!(store.memory(odd).list::<u8>("a\0").await.unwrap(), [(odd.to_owned(), 1)]);
}

/// Passes everything on, but cuts the line in place of the answer to every other commit.
async fn forgetful_relay(url: &Url) -> (Url, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (mut through, port) = (url.clone(), url.port().unwrap());
    through.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    let commits = Arc::new(AtomicUsize::new(0));
    let relay = move |mut client: TcpStream, commits: Arc<AtomicUsize>| async move {
        let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
        let (mut up, mut down, mut cuts) = (vec![0; 1 << 16], vec![0; 1 << 16], false);
        loop {
            tokio::select! {
                read = client.read(&mut up) => {
                    let sent = &up[..read?];
                    if sent.is_empty() {
                        return std::io::Result::Ok(());
                    }
                    cuts = sent.windows(10).any(|it| it == b"\"last_seq\"")
                        && commits.fetch_add(1, Ordering::SeqCst).is_multiple_of(2);
                    server.write_all(sent).await?;
                }
                read = server.read(&mut down) => match read? {
                    length if length > 0 && !cuts => client.write_all(&down[..length]).await?,
                    _ => return Ok(()),
                },
            }
        }
    };
    let counted = commits.clone();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(relay(client, counted.clone()));
        }
    });
    (through, commits)
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_commit_whose_answer_is_lost_counts_once() {
    let (_server, url) = (SERVER.read().await, new_url());
    let (through, sendings) = forgetful_relay(&url).await;
    let run = run_once(&open(&through).await).await;
    assert!(sendings.load(Ordering::SeqCst) >= 6);
    assert_eq!(open(&url).await.steps(run).await.unwrap().len(), 3);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn runs_and_their_followers_outlast_a_crash_of_the_server() {
    let (_server, url) = (SERVER.write().await, new_url());
    let (owner, other, door) = (open(&url).await, open(&url).await, Arc::new(Semaphore::new(0)));
    let handle = workflow().run((), door.clone()).store(&owner).start(Count(0));
    let run = handle.id();
    handle.events().unwrap().next().await.unwrap();
    let follower = tokio::spawn(other.events(run, 0).into_stream().try_collect::<Vec<_>>());

    let pid = std::env::var("ASKGRAPH_TEST_PIDS").unwrap() + "/store.pid";
    let pid = std::fs::read_to_string(pid).unwrap();
    let mut kill = std::process::Command::new("sh");
    assert!(kill.args(["-c", &format!("kill -QUIT {pid}")]).status().unwrap().success());
    // Past the time in which owners are presumed to live, so the lock must have been taken again.
    tokio::time::sleep(Duration::from_secs(13)).await;
    assert_eq!(other.run(run).await.unwrap().status, RunStatus::Running);

    door.close();
    assert_eq!(handle.outcome().await.unwrap().state.0, 3);
    let own: Vec<_> = owner.events(run, 0).into_stream().try_collect().await.unwrap();
    assert_eq!(follower.await.unwrap().unwrap(), own);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_newer_schema_and_another_programs_are_refused() {
    let (_server, address) = (SERVER.read().await, address(&new_url()));
    address.migrate(&["CREATE TABLE one (a TEXT)"]).await.unwrap();
    let older = address.migrate(&[]).await;
    assert!(matches!(older, Err(PostgresError::NewerFormat { found: 1, supported: 0, .. })));
    address.pool(1).execute("DROP TABLE askgraph_format").await.unwrap();
    assert!(matches!(PostgresBackend::open(&address).await, Err(PostgresError::Foreign(_))));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_file_is_copied_whole_or_not_at_all() {
    let (_server, url, folder) = (SERVER.read().await, new_url(), tempfile::tempdir().unwrap());
    let path = folder.path().join("runs.sqlite");
    let (files, target) = ([(&*path, address(&url))], open(&url).await);
    let source = Store::open(&path).await.unwrap();
    let run = run_once(&source).await;
    assert!(matches!(copy_from_sqlite(&files).await, Err(PostgresError::Source { .. })));
    source.close().await;

    let change = async |sql: &'static str| {
        let options = sqlx::sqlite::SqliteConnectOptions::new().filename(&path);
        let mut file = options.connect().await.unwrap();
        file.execute(sql).await.unwrap();
        sqlx::Connection::close(file).await.unwrap();
    };
    change("CREATE TABLE unforeseen (a TEXT)").await;
    assert!(matches!(copy_from_sqlite(&files).await, Err(PostgresError::NoPlace(_))));
    assert!(target.run(run).await.is_err());
    change("DROP TABLE unforeseen").await;

    for _ in 0..2 {
        copy_from_sqlite(&files).await.unwrap();
    }
    assert_eq!(target.state::<Count>(run).await.unwrap().0, 3);
    let later = run_once(&target).await;
    let runs = target.runs(&RunFilter::default()).await.unwrap();
    assert_eq!(Vec::from_iter(runs.iter().map(|it| it.id)), [later, run]);
    assert!(matches!(copy_from_sqlite(&files).await, Err(PostgresError::Differs { .. })));
}

#[test]
fn an_address_is_checked_and_never_shows_its_password() {
    let shown = "postgres://ann:hunter2@db:6432/app".parse::<Address>().unwrap();
    assert_eq!(format!("{shown:?}"), "postgres://db:6432/app?schema=askgraph");
    for wrong in [
        "mysql://ann:hunter2@db/app",
        "postgres://ann:hunter2@db/app?sslmod=require",
        "postgres://ann:hunter2@db/app?sslmode=always",
        "postgres://ann:hunter2@db/app?schema=a\"b",
        "postgres://ann:1?hunter2@db/app",
    ] {
        let error = wrong.parse::<Address>().unwrap_err().to_string();
        assert!(!error.contains("hunter2"), "{error}");
    }
}
