use askgraph_runtime::{RunFilter, RunId, RunStatus, RuntimeError};

use crate::support::*;

fn flow() -> Flow {
    chain(Flow::builder().pure("a", says("a")).reading("b", fetch), &["a", "b"])
}

#[tokio::test]
async fn runs_are_listed_newest_first_by_thread_and_principal_in_pages() {
    let (_folder, store) = new_store().await;
    for number in 0..6 {
        let launch = flow().run((), World::new()).store(&store).title(number.to_string());
        let launch =
            launch.thread(["even", "odd"][number % 2]).principal(["ann", "bo"][number / 3]);
        launch.start(Trail::default()).outcome().await.unwrap();
    }
    let titles = async |filter: RunFilter| -> String {
        store.runs(&filter).await.unwrap().into_iter().map(|run| run.title).collect()
    };
    let all = RunFilter::default;
    let (odd, bo) = (|| Some("odd".to_owned()), || Some("bo".to_owned()));
    assert_eq!(titles(all()).await, "543210");
    assert_eq!(titles(RunFilter { thread: odd(), ..all() }).await, "531");
    assert_eq!(titles(RunFilter { principal: bo(), ..all() }).await, "543");
    assert_eq!(titles(RunFilter { thread: odd(), principal: bo(), ..all() }).await, "53");

    let last = store.runs(&RunFilter { limit: 2, ..all() }).await.unwrap().remove(1);
    assert_eq!((last.status, last.graph.as_str()), (RunStatus::Finished, flow().fingerprint()));
    assert_eq!(titles(RunFilter { before: Some(last.id), limit: 2, ..all() }).await, "32");
}

#[tokio::test]
async fn steps_carry_their_updates_and_effects() {
    let (_folder, store) = new_store().await;
    let id = run(&flow(), &store).await.run_id;
    let steps = store.steps(id).await.unwrap();
    assert!(steps[0].update == "a" && steps[0].effects.is_empty());
    let [effect] = &steps[1].effects[..] else { panic!("{steps:?}") };
    assert!(effect.kind == "call" && effect.request == "b" && effect.response == "B");
    assert_eq!(store.state_after::<Trail>(id, &steps[0].path).await.unwrap().text(), "a");
    let missing = store.state_after::<Trail>(id, &"a#1".parse().unwrap()).await;
    assert!(matches!(missing, Err(RuntimeError::StepNotFound { .. })));
}

#[tokio::test]
async fn an_unknown_run_is_a_typed_error_everywhere() {
    assert!(matches!("nope".parse::<RunId>(), Err(RuntimeError::InvalidRunId(_))));
    let (_folder, store) = new_store().await;
    let id = flow().run((), World::new()).start(Trail::default()).id();
    let errors = [
        store.run(id).await.err(),
        store.steps(id).await.err(),
        store.ending(id).await.err(),
        store.state::<Trail>(id).await.err(),
        store.state_after::<Trail>(id, &"a".parse().unwrap()).await.err(),
        store.attachment(id, "project").await.err(),
        flow().replay(&store, id, &()).await.err(),
        flow().run((), World::new()).store(&store).resume(id, 1).await.err(),
    ];
    for error in errors {
        assert!(matches!(error, Some(RuntimeError::RunNotFound(_))), "{error:?}");
    }
}
