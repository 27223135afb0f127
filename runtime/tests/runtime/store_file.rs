use askgraph_runtime::{
    Attachment, END, FORMAT_VERSION, RuntimeError, START, State, Store, Workflow,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[tokio::test]
async fn a_file_from_a_newer_release_is_refused() {
    let (_folder, store) = new_store().await;
    store.close().await;
    sql(store.path(), &format!("PRAGMA user_version = {}", FORMAT_VERSION + 1)).await;
    let error = Store::open(store.path()).await.unwrap_err();
    assert!(
        matches!(error, RuntimeError::NewerFormat { found, .. } if found == FORMAT_VERSION + 1)
    );
}

#[tokio::test]
async fn other_files_are_refused_and_left_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let (text, database) = (folder.path().join("notes.txt"), folder.path().join("shop.db"));
    std::fs::write(&text, "not a database\n".repeat(100)).unwrap();
    sql(&database, "CREATE TABLE orders (id)").await;
    for file in [text, database] {
        let before = std::fs::read(&file).unwrap();
        assert!(matches!(Store::open(&file).await, Err(RuntimeError::NotAStore { .. })));
        assert_eq!(std::fs::read(&file).unwrap(), before);
    }
    assert!(matches!(Store::open(folder.path()).await, Err(RuntimeError::File { .. })));
}

#[tokio::test]
async fn attachments_and_large_values_are_stored_once() {
    let (_folder, store) = new_store().await;
    let project = Attachment::new("metrics: []\n".repeat(10_000));
    let flow = chain(Flow::builder().pure("big", |_, _| Ok("大".repeat(9_000))), &["big"]);
    for _ in 0..3 {
        let launch = flow.run((), World::new()).store(&store).attach("project", project.clone());
        let outcome = launch.start(Trail::default()).outcome().await.unwrap();
        let id = outcome.run_id;
        assert_eq!(store.attachment(id, "project").await.unwrap().as_ref(), Some(&project));
        assert_eq!(store.attachment(id, "other").await.unwrap(), None);
        assert_eq!(store.state::<Trail>(id).await.unwrap(), outcome.state);
    }
    assert_eq!(sql(store.path(), "SELECT count(*) FROM blobs").await, Some(2));
}

#[tokio::test]
async fn snapshots_are_taken_only_when_they_shorten_reading() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Sum(u32);
    impl State for Sum {
        type Update = u32;
        fn apply(&mut self, amount: u32) {
            self.0 += amount;
        }
    }
    let (_folder, store) = new_store().await;
    let snapshots = || sql(store.path(), "SELECT count(*) FROM log WHERE kind = 'snapshot'");

    let growing = Flow::builder().pure("add", |_, _| Ok("x".repeat(1000))).edge(START, "add");
    run(&growing.retry_or("add", "add", 499, END).build().unwrap(), &store).await;
    assert_eq!(snapshots().await, Some(0));

    let steady = Workflow::<Sum>::builder().pure("add", |_, _| Ok(1)).edge(START, "add");
    let steady = steady.retry_or("add", "add", 599, END).build().unwrap();
    let id = steady.run((), ()).store(&store).start(Sum(0)).outcome().await.unwrap().run_id;
    assert_eq!(snapshots().await, Some(2));
    for step in [0, 254, 255, 256, 257, 599] {
        let path = format!("add#{step}").parse().unwrap();
        assert_eq!(store.state_after::<Sum>(id, &path).await.unwrap().0, step + 1);
    }
    // Reading the latest state must not need the early steps.
    sql(store.path(), "UPDATE log SET output = '?' WHERE seq < 100").await;
    assert_eq!(store.state::<Sum>(id).await.unwrap().0, 600);
}

#[tokio::test]
async fn a_damaged_checkpoint_is_named_and_other_runs_still_read() {
    let (_folder, store) = new_store().await;
    let flow = chain(Flow::builder().pure("a", says("a")), &["a"]);
    let damaged = run(&flow, &store).await.run_id;
    sql(store.path(), "UPDATE log SET output = '{' WHERE kind = 'step'").await;
    let intact = run(&flow, &store).await.run_id;
    let error = store.state::<Trail>(damaged).await.unwrap_err();
    assert!(matches!(error, RuntimeError::Unreadable { seq: 2, .. }), "{error}");
    assert_eq!(paths(&store, intact).await, "a");
}

/// The rows are spelled out as SQL, so that a change in how format 1 is read shows here.
#[tokio::test]
async fn a_run_paused_in_format_1_resumes() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("runs.db");
    sql(&file, include_str!("../../src/store/migrations/0001_runs.sql")).await;
    sql(&file, include_str!("format_1.sql")).await;

    let store = Store::open(&file).await.unwrap();
    let id = "01900000-0000-7000-8000-000000000000".parse().unwrap();
    let builder = Flow::builder().node("before", fetch);
    let builder = builder.pure_fan_out("each", |_, _| vec!["x", "y"], |_, _, item| Ok(item.into()));
    let flow = chain(with_gate(builder, "ask"), &["before", "each", "ask"]);
    assert_eq!(store.state::<Trail>(id).await.unwrap().text(), "BEFORE x y");
    assert_eq!(answer(&flow, &store, id, 1).await.state.text(), "BEFORE x y 1");
    assert_eq!(flow.replay(&store, id, &()).await.unwrap().divergence(), None);
}
