use askgraph_runtime::backend::{FORMAT_VERSION, MemoryBackend, SqliteBackend, conformance};
use askgraph_runtime::{
    Attachment, END, Key, RunFilter, RuntimeError, START, State, Store, Workflow,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[tokio::test]
async fn a_file_from_a_newer_release_is_refused() {
    let (place, store) = new_store().await;
    store.close().await;
    sql(&place.file, &format!("PRAGMA user_version = {}", FORMAT_VERSION + 1)).await;
    let error = Store::open(&place.file).await.unwrap_err();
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
    let (place, store) = new_store().await;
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
    assert_eq!(sql(&place.file, "SELECT count(*) FROM blobs").await, Some(2));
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
    let (place, store) = new_store().await;
    let snapshots = || sql(&place.file, "SELECT count(*) FROM log WHERE label = '*' AND seq > 1");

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
    sql(&place.file, "UPDATE log SET body = x'00' WHERE seq < 100").await;
    assert_eq!(store.state::<Sum>(id).await.unwrap().0, 600);
}

#[tokio::test]
async fn a_damaged_checkpoint_is_named_and_harms_no_other_run() {
    let builder = Flow::builder().pure("a", says("a")).pure("big", |_, _| Ok("x".repeat(5000)));
    let flow = chain(with_gate(builder, "ask"), &["a", "big", "ask"]);
    let damages = [
        (
            "UPDATE log SET body = CAST(replace(CAST(body AS TEXT), '\"a\"', '\"b\"') AS BLOB) WHERE seq = 2",
            2,
        ),
        ("UPDATE log SET body = (SELECT body FROM log WHERE seq = 3) WHERE seq = 2", 2),
        ("UPDATE log SET label = 'b' WHERE seq = 2", 2),
        ("DELETE FROM log WHERE seq = 2", 2),
        ("DELETE FROM log WHERE seq >= 3", 3),
        ("UPDATE blobs SET bytes = substr(bytes, 2)", 3),
    ];
    for (damage, at) in damages {
        let (place, store) = new_store().await;
        let damaged = run(&flow, &store).await.run_id;
        sql(&place.file, damage).await;
        let errors = [
            store.state::<Trail>(damaged).await.err(),
            store.export(damaged).await.err(),
            flow.replay(&store, damaged, &()).await.err(),
            flow.run((), World::new()).store(&store).resume(damaged, 1).await.err(),
        ];
        for error in errors {
            assert!(
                matches!(error, Some(RuntimeError::Unreadable { seq, .. }) if seq == at),
                "{damage}: {error:?}"
            );
        }
        check_record(&flow, &store, &run(&flow, &store).await).await;
        assert_eq!(store.runs(&RunFilter::default()).await.unwrap().len(), 2);
        store.cancel(damaged).await.unwrap();
        store.delete(damaged).await.unwrap();
    }
}

#[tokio::test]
async fn an_encrypted_store_shows_no_content_and_opens_with_its_key_alone() {
    let ((_folder, file), key) = (new_file(), Key::generate());
    let store = Store::open_with_key(&file, Some(key.clone())).await.unwrap();
    let builder = Flow::builder()
        .pure("small", says("secret"))
        .pure("large", |_, _| Ok("secret".repeat(999)));
    let flow = chain(with_gate(builder, "ask"), &["small", "large", "ask"]);
    let launch = flow
        .run((), World::new())
        .store(&store)
        .title("secret")
        .attach("a", Attachment::new("secret"));
    let id = launch.start(Trail(vec!["secret".into()])).outcome().await.unwrap().run_id;
    store.memory("notes").put("one", "secret", None).await.unwrap();
    store.close().await;
    assert!(!std::fs::read(&file).unwrap().windows(6).any(|bytes| bytes == b"secret"));

    assert!(matches!(Store::open(&file).await, Err(RuntimeError::KeyNeeded)));
    assert!(matches!(
        Store::open_with_key(&file, Some(Key::generate())).await,
        Err(RuntimeError::WrongKey)
    ));
    let store = Store::open_with_key(&file, Some(key.clone())).await.unwrap();
    check_record(&flow, &store, &answer(&flow, &store, id, 1).await).await;
    assert_eq!(store.run(id).await.unwrap().title, "secret");
    assert_eq!(store.attachment(id, "a").await.unwrap().unwrap().bytes(), b"secret");
    sql(&file, "UPDATE log SET body = (SELECT body FROM log WHERE seq = 1) WHERE seq = 2").await;
    assert!(matches!(store.steps(id).await, Err(RuntimeError::Unreadable { seq: 2, .. })));

    let (plain, _store) = new_store().await;
    assert!(matches!(
        Store::open_with_key(&plain.file, Some(key)).await,
        Err(RuntimeError::NotEncrypted)
    ));
}

#[tokio::test]
async fn every_backend_conforms() {
    let (memory, (_folder, file)) = (MemoryBackend::default(), new_file());
    conformance::check(async || memory.sibling()).await;
    conformance::check(async || SqliteBackend::open(&file).await.unwrap()).await;
}
