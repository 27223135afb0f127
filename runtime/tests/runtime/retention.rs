use std::time::Duration;

use askgraph_runtime::{END, Ending, Fork, Retention, RunFilter, RuntimeError, START, TestKit};

use crate::support::*;

const DAY: Duration = Duration::from_secs(86_400);

#[tokio::test(start_paused = true)]
async fn a_run_goes_only_if_it_meets_every_rule() {
    let (kit, plain) = (TestKit::new(), chain(Flow::builder().pure("a", says("a")), &["a"]));
    let gated = chain(with_gate(Flow::builder(), "ask"), &["ask"]);
    for (title, flow, thread) in
        [("0", &gated, "x"), ("1", &plain, "x"), ("2", &plain, "y"), ("3", &plain, "x")]
    {
        kit.run(flow, ())
            .title(title)
            .thread(thread)
            .start(Trail(vec![title.into()]))
            .outcome()
            .await
            .unwrap();
        tokio::time::sleep(DAY).await;
    }
    let (store, none) = (kit.store(), Retention::default);
    for (retention, expected) in [
        (none(), ""),
        (Retention { older_than: Some(2 * DAY), ..none() }, "21"),
        (Retention { keep_per_thread: Some(1), ..none() }, "1"),
        (
            Retention {
                older_than: Some(4 * DAY),
                keep_per_thread: Some(1),
                include_unfinished: true,
            },
            "0",
        ),
    ] {
        let titles: String =
            store.expired(&retention).await.unwrap().into_iter().map(|it| it.title).collect();
        assert_eq!(titles, expected, "{retention:?}");
    }
    assert_eq!(store.prune(&Retention { older_than: Some(2 * DAY), ..none() }).await.unwrap(), 2);
    assert_eq!(store.runs(&RunFilter::default()).await.unwrap().len(), 2);
    assert_eq!(store.thread_state::<Trail>("x").await.unwrap().unwrap().text(), "3 a");
    assert_eq!(store.thread_state::<Trail>("y").await.unwrap(), None);
}

#[tokio::test]
async fn compaction_keeps_the_result_and_a_fork_outlives_its_origin() {
    let builder = Flow::builder().node("step", fetch).edge(START, "step");
    let (flow, (place, store)) =
        (builder.retry_or("step", "step", 399, END).build().unwrap(), new_store().await);
    let outcome = run(&flow, &store).await;
    let id = outcome.run_id;
    let fork =
        done(flow.run((), World::new()).store(&store).fork(Fork::after(id, path("step#2"))).await)
            .await;
    store.compact::<Trail>(id).await.unwrap();
    assert_eq!(store.state::<Trail>(id).await.unwrap(), outcome.state);
    assert_eq!(store.ending(id).await.unwrap(), Some(Ending::Finished));
    assert!(matches!(flow.replay(&store, id, &()).await, Err(RuntimeError::Compacted(_))));

    store.delete(id).await.unwrap();
    check_record(&flow, &store, &fork).await;
    store.vacuum().await.unwrap();
    let full = place.file.metadata().unwrap().len();
    store.compact::<Trail>(fork.run_id).await.unwrap();
    store.vacuum().await.unwrap();
    assert!(place.file.metadata().unwrap().len() * 2 < full);
}
