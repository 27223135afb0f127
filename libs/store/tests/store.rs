//! The file's life, and sharing it.

use std::path::Path;
use std::sync::Arc;

use askgraph_runtime::Store;
use askgraph_store::{Database, ItemFilter, NewItem, Records, StoreError};
use futures_util::future::join_all;
use jiff::Timestamp;

fn records(folder: &Path, project: &str) -> Records {
    let database = Database::new(folder.join("records.sqlite"), Store::in_memory().sealer());
    Records::new(Arc::new(database), project)
}

async fn add(records: Records, topic: String) -> i64 {
    let item =
        NewItem { kind: "k", status: "new", author: "ann", topic: &topic, cue: "c", body: &topic };
    records.add_item(item, ["new", "kept"], Timestamp::UNIX_EPOCH).await.unwrap()
}

#[tokio::test]
async fn reading_makes_no_file_and_projects_stay_apart() {
    let folder = tempfile::tempdir().unwrap();
    let (one, other) = (records(folder.path(), "one"), records(folder.path(), "other"));
    assert!(one.items::<String>(ItemFilter::default()).await.unwrap().is_empty());
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    add(one.clone(), "x".into()).await;
    assert_eq!(one.items_cued::<String>(&["c".into()], "new").await.unwrap()[0].body, "x");
    assert!(other.items::<String>(ItemFilter::default()).await.unwrap().is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn writers_that_start_together_lose_and_repeat_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let writers =
        (0..16).map(|at| tokio::spawn(add(records(folder.path(), "p"), (at / 2).to_string())));
    let mut ids: Vec<_> = join_all(writers).await.into_iter().map(Result::unwrap).collect();
    assert!(ids.chunks(2).all(|pair| pair[0] == pair[1]), "{ids:?}");
    ids.sort_unstable();
    ids.dedup();
    assert_eq!(ids, [1, 2, 3, 4, 5, 6, 7, 8]);
}

#[tokio::test]
async fn a_newer_format_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    add(records(folder.path(), "p"), "x".into()).await;
    let url = format!("sqlite:{}", folder.path().join("records.sqlite").display());
    let pool = sqlx::SqlitePool::connect(&url).await.unwrap();
    sqlx::query("PRAGMA user_version = 99").execute(&pool).await.unwrap();
    let read = records(folder.path(), "p").item::<String>(1).await;
    assert!(matches!(read, Err(StoreError::NewerFormat { found: 99, .. })));
}

#[tokio::test]
async fn a_server_sees_at_once_what_another_process_adds() {
    let folder = tempfile::tempdir().unwrap();
    let database = Database::new(folder.path().join("records.sqlite"), Store::in_memory().sealer());
    database.share().await.unwrap();
    let (server, cues) = (Records::new(Arc::new(database), "p"), ["b".into(), "c".into()]);
    assert!(server.items_cued::<String>(&cues, "new").await.unwrap().is_empty());
    add(records(folder.path(), "p"), "x".into()).await;
    assert_eq!(server.items_cued::<String>(&cues, "new").await.unwrap()[0].body, "x");
    assert!(server.items_cued::<String>(&cues, "kept").await.unwrap().is_empty());
}
